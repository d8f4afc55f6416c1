"""The stand-in's pathfinder: A* between tile centres, with diagonal steps as in the game."""

import heapq
import math
from collections.abc import Callable
from functools import cache

from layoutkit import Tile

_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
_MOST_TILES = 30_000
_GREED = 1.5


def find_path(start: Tile, goal: Tile, is_free: Callable[[int, int], bool]) -> list[Tile] | None:
    """The tiles from `start` to `goal`. A start that is not free is left by any way that is."""
    free = cache(is_free)
    if not free(*goal):
        return None
    came_from = {start: start}
    frontier = [(0.0, 0.0, start)]
    while frontier and goal not in came_from and len(came_from) < _MOST_TILES:
        _, walked, (x, y) = heapq.heappop(frontier)
        for dx, dy in _STEPS:
            tile = x + dx, y + dy
            cuts_corner = dx and dy and not (free(x + dx, y) and free(x, y + dy))
            if tile not in came_from and free(*tile) and not cuts_corner:
                came_from[tile] = x, y
                further = walked + math.hypot(dx, dy)
                heapq.heappush(frontier, (further + _GREED * math.dist(tile, goal), further, tile))
    if goal not in came_from:
        return None
    path = [goal]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]
