"""The compiled local search: its state, its moves, and the cut that makes a layout smaller."""
