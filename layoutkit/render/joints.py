"""How entities meet their neighbours, as far as it shows in a picture: curves, tunnels and pipe joints."""

import math
from collections.abc import Iterator, Sequence

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Connection, Prototype
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.render.shapes import turn


class Joints:
    def __init__(self, entities: Sequence[Entity], game: Game) -> None:
        self._game = game
        self._feeders: dict[Tile, Direction] = {}  # belt pieces that give to the tile ahead
        self._ends: dict[Tile, Entity] = {}  # of tunnels, for belts and for pipes
        self._openings: set[tuple[Tile, int]] = set()
        self._heat_openings: set[tuple[Tile, int]] = set()
        for entity in entities:
            kind = game.entities.get(entity.name)
            if kind is None:
                continue
            if entity.name in game.belts and entity.tunnel != "input":
                self._feeders.update(dict.fromkeys(entity.tiles(), entity.direction))
            if kind.type in ("underground-belt", "pipe-to-ground"):
                self._ends[entity.x, entity.y] = entity
            self._openings.update(self._fluid_openings(entity, kind))
            self._heat_openings.update(
                _opening(entity, joint) for joint in (kind.heat.connections if kind.heat else ())
            )

    def bend(self, belt: Entity) -> int:
        """1 for a belt that curves in from its right, -1 from its left, 0 for a straight one."""
        left, behind, right = (self._fed_from(belt, belt.direction.turned(quarters)) for quarters in (3, 2, 1))
        return 0 if behind else right - left

    def pipe_sides(self, pipe: Entity) -> tuple[int, ...]:
        """Of a pipe or a heat pipe."""
        openings = self._heat_openings if self._game.entities[pipe.name].heat else self._openings
        return tuple(side for side in Direction if (side.ahead((pipe.x, pipe.y)), side.opposite) in openings)

    def tunnel_length(self, end: Entity, heading: Direction, longest: int) -> int:
        """The distance to the other end of the tunnel that leaves `end` along `heading`, or 0 without one."""
        for distance in range(1, longest + 1):
            other = self._ends.get(heading.ahead((end.x, end.y), distance))
            if other and other.name == end.name and other.direction % 2 == heading % 2:
                return distance if other.direction == heading and other.tunnel != "input" else 0
        return 0

    def _fed_from(self, belt: Entity, side: Direction) -> bool:
        return self._feeders.get(side.ahead((belt.x, belt.y))) == side.opposite

    def _fluid_openings(self, entity: Entity, kind: Prototype) -> Iterator[tuple[Tile, int]]:
        if kind.type in ("pipe", "pipe-to-ground"):
            sides = list(Direction) if kind.type == "pipe" else [entity.direction]
            yield from (((entity.x, entity.y), side) for side in sides)
            return
        for fluid_box in kind.fluid_boxes:
            if self._in_use(entity, fluid_box.role):
                yield from (_opening(entity, joint) for joint in fluid_box.connections)

    def _in_use(self, entity: Entity, role: str) -> bool:
        if entity.name not in self._game.machines:
            return True
        recipe = self._game.recipes.get(entity.recipe or "")
        amounts = () if recipe is None else recipe.ingredients if role == "input" else recipe.products
        return any(self._game.items[amount.item].fluid for amount in amounts)


def _opening(entity: Entity, joint: Connection) -> tuple[Tile, int]:
    (x, y), facing = entity.centre, entity.direction
    dx, dy = joint.offsets[facing] if joint.offsets else turn(joint.offset, facing, entity.mirror)
    side = -joint.direction if entity.mirror else joint.direction
    return (math.floor(x + dx), math.floor(y + dy)), (side + facing) % 4
