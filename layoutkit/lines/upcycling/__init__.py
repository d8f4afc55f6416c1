"""Upcycling loops: a target's crafters, the recyclers for what they make too low, and the sorters between them."""
