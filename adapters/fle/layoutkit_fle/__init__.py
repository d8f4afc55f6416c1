"""layoutkit for the Factorio Learning Environment."""
