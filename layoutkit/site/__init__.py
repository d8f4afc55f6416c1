"""Mines, power and long lines on a real map."""
