"""The layoutkit command."""
