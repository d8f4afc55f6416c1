"""Repeating cells, solved exactly by CP-SAT, and the rows that are made of them."""
