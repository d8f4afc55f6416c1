"""Exact routing by SAT."""
