"""What already stands on a map, as far as a new belt or pipe could disturb it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Connection, Offset, Prototype
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity

_Box = tuple[Entity, int]


class Opening(NamedTuple):
    """Where a fluid box would join a pipe: on `tile` of its entity, towards `side`."""

    entity: Entity
    box: int
    tile: Tile
    side: Direction

    @property
    def outside(self) -> Tile:
        return self.side.ahead(self.tile)


class Standing:
    """Foreign entities, built or only planned, indexed by the tiles that they affect."""

    def __init__(self, entities: Sequence[Entity], game: Game) -> None:
        self.game = game
        self.entities = [_sized(entity, game) for entity in entities]
        self.at = {tile: entity for entity in self.entities for tile in entity.tiles()}
        self.belts = {tile: entity for tile, entity in self.at.items() if entity.name in game.belts}
        self.feeders: dict[Tile, list[Direction]] = {}  # the headings of the belts that point at a tile
        for tile, belt in self.belts.items():
            if not self.is_tunnel(belt) or belt.tunnel == "output":
                self.feeders.setdefault(belt.direction.ahead(tile), []).append(belt.direction)
        self.working = {tile: entity for entity in self.entities for tile in self._working_tiles(entity)}
        self.fluids = {(e, box): fluid for e in self.entities for box, fluid in _open_boxes(e, game).items()}
        self.openings: dict[Tile, list[Opening]] = {}  # by the tile that they open onto
        for entity, box in self.fluids:
            for opening in _openings(entity, box, game.entities[entity.name]):
                self.openings.setdefault(opening.outside, []).append(opening)
        self._spread_fluids()

    def is_tunnel(self, entity: Entity) -> bool:
        kind = self.game.entities.get(entity.name)
        return kind is not None and kind.type in ("underground-belt", "pipe-to-ground")

    def pickup(self, entity: Entity) -> Tile | None:
        inserter = self.game.inserters.get(entity.name)
        return _tile_at(entity, inserter.pickup) if inserter else None

    def drop(self, entity: Entity) -> Tile | None:
        kind = self.game.inserters.get(entity.name) or self.game.drills.get(entity.name)
        return _tile_at(entity, kind.drop) if kind and any(kind.drop) else None

    def underground(self, end: Entity) -> list[Tile]:
        """The tiles from a tunnel end to the next end of its kind, or all on which its partner could yet stand."""
        kind = self.game.belts.get(end.name) or self.game.pipes[end.name]
        digs = end.direction if end.name in self.game.belts and end.tunnel != "output" else end.direction.opposite
        tiles = [(end.x, end.y)]
        for _ in range(kind.max_distance):
            tiles.append(digs.ahead(tiles[-1]))
            other = self.at.get(tiles[-1])
            if other and other.name == end.name and other.direction % 2 == digs % 2:
                break
        return tiles

    def _working_tiles(self, entity: Entity) -> list[Tile]:
        kind = self.game.entities.get(entity.name)
        if kind and kind.type.startswith("loader"):
            return [way.ahead(tile) for tile in entity.tiles() for way in (entity.direction, entity.direction.opposite)]
        return [tile for tile in (self.pickup(entity), self.drop(entity)) if tile]

    def _spread_fluids(self) -> None:
        """Give each box of unknown fluid that of the boxes piped to it."""
        joined: dict[_Box, list[_Box]] = defaultdict(list)
        for a, b in self._joints():
            joined[a].append(b)
        known = [box for box, fluid in self.fluids.items() if fluid]
        while known:
            box = known.pop()
            for other in joined[box]:
                if not self.fluids[other]:
                    self.fluids[other] = self.fluids[box]
                    known.append(other)

    def _joints(self) -> Iterator[tuple[_Box, _Box]]:
        for opening in (opening for onto_tile in self.openings.values() for opening in onto_tile):
            entity = opening.entity
            for other in self.openings.get(opening.tile, ()):
                if other.side == opening.side.opposite:
                    yield (entity, opening.box), (other.entity, other.box)
            if self.is_tunnel(entity):
                partner = self.at.get(self.underground(entity)[-1])
                if partner and partner.name == entity.name and partner.direction == entity.direction.opposite:
                    yield (entity, 0), (partner, 0)


def _sized(entity: Entity, game: Game) -> Entity:
    kind = game.entities.get(entity.name)
    if kind is None:
        return entity
    width, height = (kind.height, kind.width) if entity.direction % 2 else (kind.width, kind.height)
    return entity if (entity.width, entity.height) == (width, height) else replace(entity, width=width, height=height)


def _tile_at(entity: Entity, offset: Offset, quarters: int | None = None) -> Tile:
    x, y = -offset[0] if entity.mirror else offset[0], offset[1]
    dx, dy = ((x, y), (-y, x), (-x, -y), (y, -x))[entity.direction if quarters is None else quarters]
    return math.floor(entity.centre[0] + dx), math.floor(entity.centre[1] + dy)


def _open_boxes(entity: Entity, game: Game) -> dict[int, str | None]:
    """The fluid of each box that takes a pipe, where it is known. A machine with no recipe may yet open any."""
    kind = game.entities.get(entity.name)
    if kind is None or not kind.fluid_boxes:
        return {}
    recipe = game.recipes.get(entity.recipe or "")
    if recipe is None:
        noted = entity.carries[0] if entity.carries and len(kind.fluid_boxes) == 1 else None
        return {number: box.filter or noted for number, box in enumerate(kind.fluid_boxes)}
    fluids: dict[int, str | None] = {}
    for role, amounts in (("input", recipe.ingredients), ("output", recipe.products)):
        boxes = [number for number, box in enumerate(kind.fluid_boxes) if box.role == role]
        wet = [amount for amount in amounts if game.items[amount.item].fluid]
        for place, box in enumerate(boxes):
            for order, amount in enumerate(wet):
                if amount.box == place or (amount.box is None and (order == place or len(wet) == 1)):
                    fluids[box] = amount.item
    return fluids


def _openings(entity: Entity, box: int, kind: Prototype) -> Iterator[Opening]:
    for connection in kind.fluid_boxes[box].connections:
        side = entity.direction.turned(-connection.direction if entity.mirror else connection.direction)
        yield Opening(entity, box, _connection_tile(entity, connection), side)


def _connection_tile(entity: Entity, connection: Connection) -> Tile:
    if not connection.offsets:
        return _tile_at(entity, connection.offset)
    # These offsets are turned already. Mirroring flips across the facing, which is a half turn more when it is east.
    return _tile_at(entity, connection.offsets[entity.direction], 2 if entity.mirror and entity.direction % 2 else 0)
