"""The tiles that an entity drops on or takes pipes at."""

import math

from layoutkit.game.prototypes import Offset, Prototype
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity


def tile_at(entity: Entity, offset: Offset) -> Tile:
    """The tile under an offset that the game gives for an entity facing north."""
    dx, dy = offset
    for _ in range(entity.direction):
        dx, dy = -dy, dx
    return _from_centre(entity, (dx, dy))


def openings(entity: Entity, kind: Prototype, role: str | None = None) -> list[tuple[Tile, Direction]]:
    """Where a pipe must stand to join each fluid connection, and the way from the entity to it."""
    found = []
    for connection in (c for box in kind.fluid_boxes if role in (None, box.role) for c in box.connections):
        if connection.offsets:
            inside = _from_centre(entity, connection.offsets[entity.direction])
        else:
            inside = tile_at(entity, connection.offset)
        outwards = entity.direction.turned(connection.direction)
        found.append((outwards.ahead(inside), outwards))
    return found


def _from_centre(entity: Entity, offset: Offset) -> Tile:
    return math.floor(entity.centre[0] + offset[0]), math.floor(entity.centre[1] + offset[1])
