"""What the generator knows of the game, each rule once. The checker keeps its own."""
