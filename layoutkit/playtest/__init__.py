"""Runs a factory in the player's own Factorio, and sets the game's rates beside the simulator's."""
