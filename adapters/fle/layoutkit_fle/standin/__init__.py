"""A game for FLE to talk to where Factorio is not at hand."""
