"""The board and the A* searches that the router and the placer share."""
