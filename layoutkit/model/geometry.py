"""Tiles and directions. x grows east and y south."""

from collections.abc import Iterable
from enum import IntEnum

Tile = tuple[int, int]
Rect = tuple[int, int, int, int]
"""Left, top, right and bottom, both ends included."""


class Direction(IntEnum):
    """Quarter turns clockwise from north. A 2.0 blueprint stores four times this value."""

    NORTH = 0
    EAST = 1
    SOUTH = 2
    WEST = 3

    @property
    def step(self) -> Tile:
        return ((0, -1), (1, 0), (0, 1), (-1, 0))[self]

    @property
    def opposite(self) -> "Direction":
        return self.turned(2)

    def turned(self, quarters: int) -> "Direction":
        return Direction((self + quarters) % 4)

    def ahead(self, tile: Tile, distance: int = 1) -> Tile:
        dx, dy = self.step
        return tile[0] + dx * distance, tile[1] + dy * distance


def heading_between(start: Tile, stop: Tile) -> Direction:
    """From a tile to its neighbour."""
    return next(way for way in Direction if way.ahead(start) == stop)


def bounding(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
