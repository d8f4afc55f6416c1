"""What is wrong with a layout, where, and what to do about it."""
