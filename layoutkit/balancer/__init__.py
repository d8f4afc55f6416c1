"""Belt balancers: a network of splitters is worked out, and then laid out by search."""
