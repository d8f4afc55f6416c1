"""Factories in which things spoil: what must keep moving, and the way out for all that has spoiled."""
