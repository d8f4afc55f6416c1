"""The loose placement from which a search starts."""
