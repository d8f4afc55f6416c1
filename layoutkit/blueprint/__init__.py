"""Blueprint strings in and out."""
