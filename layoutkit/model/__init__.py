"""The values that stages exchange."""
