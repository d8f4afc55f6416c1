"""A layout as a network of lanes, pipes and machines: what can be where, and how much can flow."""
