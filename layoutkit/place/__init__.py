"""Placement, and the search that squeezes a layout."""
