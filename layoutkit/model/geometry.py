"""Tiles and directions. x grows east and y south."""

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
