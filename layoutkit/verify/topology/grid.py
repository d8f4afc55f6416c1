"""Where things stand, and where their offsets point."""

import math
from collections.abc import Iterator, Mapping

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Offset
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout

STEPS: tuple[Tile, ...] = ((0, -1), (1, 0), (0, 1), (-1, 0))
_LOOSE_TYPES = {"rail", "wagon", "locomotive", "car", "vehicle", "robot", "gate", "mine"}


def occupants(layout: Layout, game: Game) -> dict[Tile, int]:
    """The entity on each tile. Where two overlap, the later one; but rails and vehicles give way to all else."""
    loose = loose_entities(game)
    at: dict[Tile, int] = {}
    below: dict[Tile, int] = {}
    for index, entity in enumerate(layout.entities):
        if entity.name in loose:
            below.update(dict.fromkeys(entity.tiles(), index))
        elif entity.width == entity.height == 1:
            at[entity.x, entity.y] = index
        else:
            at.update(dict.fromkeys(entity.tiles(), index))
    return below | at if below else at


def loose_entities(game: Game) -> set[str]:
    """These lie across each other by design, or off the grid."""
    return {name for name, kind in game.others.items() if set(kind.type.split("-")) & _LOOSE_TYPES}


def ahead(tile: Tile, direction: int, distance: int = 1) -> Tile:
    dx, dy = STEPS[direction % 4]
    return tile[0] + dx * distance, tile[1] + dy * distance


def point_of(entity: Entity, offset: Offset) -> Offset:
    """The map position of a prototype's offset. Mirroring comes before turning."""
    dx, dy = offset
    if entity.mirror:
        dx = -dx
    for _ in range(entity.direction):
        dx, dy = -dy, dx
    x, y = entity.centre
    return x + dx, y + dy


def tile_of(point: Offset) -> Tile:
    return math.floor(point[0]), math.floor(point[1])


def tiles_around(entity: Entity, half_width: float, half_height: float) -> Iterator[Tile]:
    """The tiles that overlap a rectangle centred on an entity."""
    x, y = entity.centre
    columns = range(math.floor(x - half_width), math.ceil(x + half_width))
    rows = range(math.floor(y - half_height), math.ceil(y + half_height))
    return ((column, row) for row in rows for column in columns)


def entities_around(at: Mapping[Tile, int], entity: Entity, half_width: float, half_height: float) -> set[int]:
    return {at[tile] for tile in tiles_around(entity, half_width, half_height) if tile in at}
