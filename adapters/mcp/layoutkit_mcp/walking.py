"""An order of building, and places to stand, that never wall the character in.

factorio-mcp walks only until a step is within reach, and may then build shut the way that it came. So the order is
found backwards: the finished factory is taken down from wherever the outside can be walked to. Built in reverse, every
place to stand is still open to the outside when its entities stand.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import layoutkit
from layoutkit import Direction, Entity, Game, Tile

_REACH = 9  # the game allows 10, and a walk ends up to a tile from its goal
_MARGIN = 2
_AROUND = sorted(
    ((dx, dy) for dx in range(-_REACH, _REACH + 1) for dy in range(-_REACH, _REACH + 1)), key=lambda d: math.hypot(*d)
)


@dataclass(frozen=True, slots=True)
class BuildStop:
    stand: Tile | None  # None where the character may walk as it likes
    entities: tuple[Entity, ...]


def build_stops(
    first: Sequence[Entity], rest: Sequence[Entity], last: Sequence[Entity], game: Game, obstacles: Collection[Tile]
) -> list[BuildStop]:
    """`last` is built last only as far as it can still be reached then."""
    ground = _Walkable([*first, *rest, *last], game, obstacles)
    if ground.has_no_pocket():
        return [BuildStop(None, tuple(layoutkit.walking_order(part))) for part in (first, rest, last) if part]
    stops, too_far = _take_down(ground, last)
    for part in ([*rest, *too_far], first):
        more, too_far = _take_down(ground, part)
        stops += more + [BuildStop(None, tuple(too_far))] * bool(too_far)
    return stops[::-1]


class _Walkable:
    """The tiles that can be walked to from outside. Belts can be crossed; all else is taken to fill its tiles."""

    def __init__(self, entities: Sequence[Entity], game: Game, obstacles: Collection[Tile]) -> None:
        left, top, right, bottom = layoutkit.Layout(tuple(entities)).bounds
        self._xs, self._ys = range(left - _MARGIN, right + _MARGIN + 1), range(top - _MARGIN, bottom + _MARGIN + 1)
        self._built = {tile for entity in entities for tile in entity.tiles()}
        self._solid = {tile for entity in entities if entity.name not in game.belts for tile in entity.tiles()}
        self._obstacles, self._open = obstacles, set[Tile]()
        self._flood((x, y) for x in self._xs for y in (self._ys[0], self._ys[-1]))
        self._flood((x, y) for x in (self._xs[0], self._xs[-1]) for y in self._ys)

    def has_no_pocket(self) -> bool:
        """Whether every tile on or beside a building has a way out, however much is built."""
        beside = {side.ahead(tile) for tile in self._solid for side in Direction} - self._solid
        shut = any(tile not in self._open and tile not in self._obstacles for tile in beside)
        return not shut and all(map(self._borders_open, self._solid))

    def place_near(self, entity: Entity) -> Tile | None:
        """Never on a belt, which would carry the character off."""
        x, y = map(math.floor, entity.centre)
        tiles = ((x + dx, y + dy) for dx, dy in _AROUND)
        return next((t for t in tiles if t in self._open and t not in self._built and _reaches(t, entity)), None)

    def remove(self, entities: Iterable[Entity]) -> None:
        tiles = {tile for entity in entities for tile in entity.tiles()}
        self._built -= tiles
        self._solid -= tiles
        self._flood(filter(self._borders_open, tiles))

    def _borders_open(self, tile: Tile) -> bool:
        return any(side.ahead(tile) in self._open for side in Direction)

    def _flood(self, starts: Iterable[Tile]) -> None:
        waiting = list(starts)
        while waiting:
            x, y = tile = waiting.pop()
            is_shut = tile in self._solid or tile in self._obstacles
            if tile not in self._open and not is_shut and x in self._xs and y in self._ys:
                self._open.add(tile)
                waiting += (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)


def _take_down(ground: _Walkable, entities: Sequence[Entity]) -> tuple[list[BuildStop], list[Entity]]:
    """The stops, the last to be built first, and the entities that no place reaches."""
    left = dict.fromkeys(reversed(layoutkit.walking_order(entities)))
    by_centre = defaultdict(list)
    for entity in left:
        by_centre[tuple(map(math.floor, entity.centre))].append(entity)

    def in_reach(stand: Tile) -> Iterator[Entity]:
        near = (entity for dx, dy in _AROUND for entity in by_centre.get((stand[0] + dx, stand[1] + dy), ()))
        return (entity for entity in near if entity in left and _reaches(stand, entity))

    stops: list[BuildStop] = []
    while stand := next(filter(None, map(ground.place_near, left)), None):
        stops.append(BuildStop(stand, tuple(in_reach(stand))))
        ground.remove(stops[-1].entities)
        for entity in stops[-1].entities:
            del left[entity]
    return stops, list(left)


def _reaches(stand: Tile, entity: Entity) -> bool:
    return math.dist((stand[0] + 0.5, stand[1] + 0.5), entity.centre) <= _REACH
