"""Typed game data, and the names that people type."""
