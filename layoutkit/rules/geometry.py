"""Where an entity stands, reaches and opens, and where all that goes when it is turned or mirrored."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Beacon, Connection, Drill, Inserter, Machine, Offset, Prototype
from layoutkit.game.quality import plain
from layoutkit.model.factory import Draft
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout, Side

MIRRORED = 4  # orientations 0 to 3 are quarter turns clockwise; those from this one on mirror first
UPSIDE_DOWN = MIRRORED + 2  # north and south change places, and east and west do not
_FACELESS = (
    "pipe", "electric-pole", "container", "logistic-container", "beacon", "heat-pipe", "reactor", "solar-panel",
    "accumulator",
)  # fmt: skip


class FluidOpening(NamedTuple):
    """Where a fluid box would join a pipe: on `tile` of its entity, towards `side`."""

    entity: Entity
    box: int
    tile: Tile
    side: Direction
    flow: str

    @property
    def outside(self) -> Tile:
        return self.side.ahead(self.tile)


def part(kind: Prototype, tile: Tile, direction: Direction = Direction.NORTH, carries: str | None = None) -> Entity:
    return Entity(kind.name, *tile, *footprint(kind, direction), direction, carries=(carries,) if carries else ())


def footprint(kind: Prototype, direction: Direction) -> tuple[int, int]:
    return (kind.height, kind.width) if direction % 2 else (kind.width, kind.height)


def pickup_tile(entity: Entity, kind: Prototype | None) -> Tile | None:
    return _tile_at(entity, kind.pickup, entity.direction) if isinstance(kind, Inserter) else None


def drop_tile(entity: Entity, kind: Prototype | None) -> Tile | None:
    """Of an inserter, a drill, or a machine that unloads by itself."""
    drop = kind.drop if isinstance(kind, Inserter | Drill | Machine) else None
    return _tile_at(entity, drop, entity.direction) if drop and any(drop) else None


def inserter_reach(kind: Inserter) -> int | None:
    """How many tiles it reaches, if that is the same behind and ahead."""
    reach = round(-kind.pickup[1])
    return reach if round(kind.drop[1]) == reach else None


def fluid_openings(entity: Entity, kind: Prototype, role: str | None = None) -> Iterator[FluidOpening]:
    for number, box in enumerate(kind.fluid_boxes):
        for connection in box.connections if role in (None, box.role) else ():
            side = entity.direction.turned(-connection.direction if entity.mirror else connection.direction)
            yield FluidOpening(entity, number, _connection_tile(entity, connection), side, connection.flow)


def heat_openings(entity: Entity, kind: Prototype) -> Iterator[tuple[Tile, Direction]]:
    """The tiles of an entity on which it would join a heat pipe, each with the side."""
    for connection in kind.heat.connections if kind.heat else ():
        side = entity.direction.turned(-connection.direction if entity.mirror else connection.direction)
        yield _connection_tile(entity, connection), side


def _connection_tile(entity: Entity, connection: Connection) -> Tile:
    if not connection.offsets:
        return _tile_at(entity, connection.offset, entity.direction)
    # These offsets are turned already. Mirroring flips across the facing, which is a half turn more when it is east.
    return _tile_at(entity, connection.offsets[entity.direction], 2 if entity.mirror and entity.direction % 2 else 0)


def _tile_at(entity: Entity, offset: Offset, quarters: int) -> Tile:
    x, y = -offset[0] if entity.mirror else offset[0], offset[1]
    dx, dy = ((x, y), (-y, x), (-x, -y), (y, -x))[quarters]
    return math.floor(entity.centre[0] + dx), math.floor(entity.centre[1] + dy)


def beacon_reaches(kind: Beacon, beacon: Entity, machine: Entity) -> bool:
    (left, top, right, bottom), other = beacon.bounds, machine.bounds
    return max(other[0] - right, left - other[2], other[1] - bottom, top - other[3]) <= int(kind.supply_distance)


def beacons_in_line(past: int, length: int, side: int, reach: int) -> int:
    """Of an unbroken line of beacons, how many reach a machine that starts `past` tiles after one of them does."""
    starts = range(-reach * side, length + (reach + 1) * side, side)
    return sum(max(x - past - length, past - x - side) < reach for x in starts)


def oriented_tile(tile: Tile, size: tuple[int, int], orientation: int) -> Tile:
    """Of a rectangle at (0, 0)."""
    (x, y), (width, height) = tile, size
    if orientation >= MIRRORED:
        x = width - 1 - x
    for _ in range(orientation % 4):
        x, y, width, height = height - 1 - y, x, height, width
    return x, y


def oriented_direction(direction: Direction, orientation: int) -> Direction:
    return Direction((orientation + (-direction if orientation >= MIRRORED else direction)) % 4)


def other_side(side: Side | None) -> Side | None:
    return side and ("left" if side == "right" else "right")


def oriented_entity(entity: Entity, size: tuple[int, int], orientation: int) -> Entity:
    ax, ay = oriented_tile((entity.x, entity.y), size, orientation)
    bx, by = oriented_tile((entity.x + entity.width - 1, entity.y + entity.height - 1), size, orientation)
    return replace(
        entity,
        x=min(ax, bx),
        y=min(ay, by),
        width=abs(ax - bx) + 1,
        height=abs(ay - by) + 1,
        direction=oriented_direction(entity.direction, orientation),
        mirror=entity.mirror != (orientation >= MIRRORED),
        input_priority=other_side(entity.input_priority) if orientation >= MIRRORED else entity.input_priority,
        output_priority=other_side(entity.output_priority) if orientation >= MIRRORED else entity.output_priority,
    )


def at_origin(draft: Draft) -> Draft:
    left, top, _, _ = draft.layout.bounds
    return draft.shifted(-left, -top)


def grid_shift(layout: Layout, game: Game) -> tuple[int, int, int]:
    """How far east and south a layout must move, and the step by which it may move on.

    The game builds some entities, such as a landing pad, only on every second tile.
    """
    entity = max(layout.entities, key=lambda entity: game.entities[entity.name].build_grid)
    step = game.entities[entity.name].build_grid
    return -entity.x % step, -entity.y % step, step


def turned(draft: Draft, game: Game) -> Draft:
    """A quarter turn clockwise, with the north-west corner at the origin."""
    draft = at_origin(draft)
    size = draft.layout.size
    entities = (as_stored(oriented_entity(entity, size, 1), game) for entity in draft.layout.entities)
    return draft.with_layout(replace(draft.layout, entities=tuple(entities)), lambda tile: oriented_tile(tile, size, 1))


def as_stored(entity: Entity, game: Game) -> Entity:
    """The game stores no direction for what looks the same from every side, and only two for tanks and engines.

    Only a machine with fluids differs from its mirror image.
    """
    kind, recipe = game.entities[entity.name], game.recipes.get(plain(entity.recipe or ""))
    if recipe and any(game.items[amount.item].fluid for amount in (*recipe.ingredients, *recipe.products)):
        return entity
    if kind.type in ("storage-tank", "generator"):
        return replace(entity, direction=Direction(entity.direction % 2), mirror=False)
    is_square = isinstance(kind, Machine) and kind.width == kind.height and not any(kind.drop or ())
    faceless = kind.type in _FACELESS
    return replace(entity, direction=Direction.NORTH if is_square or faceless else entity.direction, mirror=False)
