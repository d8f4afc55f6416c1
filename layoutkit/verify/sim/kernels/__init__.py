"""The compiled rules of the game. Each actor, when it runs, books its own next wake; an early wake is harmless."""
