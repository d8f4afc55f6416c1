"""Which machine feeds which, over which lane."""
