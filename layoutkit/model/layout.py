"""Entities on the grid: what a blueprint holds, in tiles."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import Literal

from layoutkit.model.geometry import Direction, Rect, Tile

Side = Literal["left", "right"]
"""As seen along the travel."""


@dataclass(frozen=True, slots=True)
class Condition:
    """An entity runs only while `signal comparator constant` holds on its circuit wires."""

    signal: str
    comparator: str
    constant: int


@dataclass(frozen=True, slots=True)
class Entity:
    """One entity. `x`, `y` is its north-west tile, and the size is as it stands, after turning.

    `direction` has the game's meaning: an inserter's points at its pickup, a pipe-to-ground's at its surface opening,
    and both ends of a belt tunnel carry the direction of travel.
    """

    name: str
    x: int
    y: int
    width: int = 1
    height: int = 1
    direction: Direction = Direction.NORTH
    mirror: bool = False
    recipe: str | None = None  # a furnace's is only a note for pictures, and is never exported
    modules: tuple[str, ...] = ()
    tunnel: Literal["input", "output"] | None = None
    filters: tuple[str, ...] = ()
    blacklist: bool = False
    input_priority: Side | None = None
    output_priority: Side | None = None
    hand_limit: int | None = None
    bar: int | None = None  # the slots of a chest that inserters may fill
    condition: Condition | None = None
    marker: tuple[str, int] | None = None  # the item and rate a minute that a port's marker shows
    marker_lane: Side | None = None  # and the lane, where the item must keep to one
    shows: tuple[str, ...] = ()  # as read: the icon of a display panel, or what a chest requests
    carries: tuple[str, ...] = ()  # a note for pictures: the items or fluid on a belt or pipe
    unmodelled: tuple[str, ...] = ()  # settings that were read but that we do not model, in a player's words
    quality: str = "normal"  # as read; a planner puts it in the name instead, as in beacon@rare
    module_qualities: tuple[str, ...] = ()  # one for each module; empty where all are normal

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def bounds(self) -> Rect:
        return self.x, self.y, self.x + self.width - 1, self.y + self.height - 1

    def tiles(self) -> Iterator[Tile]:
        return ((x, y) for y in range(self.y, self.y + self.height) for x in range(self.x, self.x + self.width))


_rest_of = attrgetter(*(field.name for field in fields(Entity)[3:]))  # `replace` takes twice as long


@dataclass(frozen=True, slots=True)
class Wire:
    """A wire between two entities, given by their places in `Layout.entities`."""

    a: int
    b: int
    colour: Literal["copper", "red", "green"] = "copper"


@dataclass(frozen=True)
class Layout:
    entities: tuple[Entity, ...]
    wires: tuple[Wire, ...] = ()
    label: str = ""
    description: str = ""
    icons: tuple[str, ...] = ()
    on_map: bool = False  # its coordinates are the map's, and its blueprint snaps to them
    tiles_by: tuple[int, int] | None = None  # the grid to which its copies snap as they are dragged
    floor: tuple[str, ...] = ()  # the kinds of tile under it; only a platform's foundation is written

    @cached_property
    def bounds(self) -> Rect:
        return (
            min(e.x for e in self.entities),
            min(e.y for e in self.entities),
            max(e.x + e.width for e in self.entities) - 1,
            max(e.y + e.height for e in self.entities) - 1,
        )

    @property
    def size(self) -> tuple[int, int]:
        left, top, right, bottom = self.bounds
        return right - left + 1, bottom - top + 1

    def keeping(self, entities: Sequence[Entity | None]) -> "Layout":
        """With these in place of its own, one for one. None leaves out an entity, which may have no wire."""
        places = list(accumulate(entity is not None for entity in entities))
        wires = tuple(Wire(places[wire.a] - 1, places[wire.b] - 1, wire.colour) for wire in self.wires)
        return replace(self, entities=tuple(filter(None, entities)), wires=wires)

    def shifted(self, dx: int, dy: int) -> "Layout":
        if not (dx or dy):
            return self
        return replace(self, entities=tuple(Entity(e.name, e.x + dx, e.y + dy, *_rest_of(e)) for e in self.entities))


def merged(layouts: Iterable[Layout]) -> Layout:
    """All the entities and wires of several layouts, which share one coordinate system."""
    entities: list[Entity] = []
    wires: list[Wire] = []
    for layout in layouts:
        wires += [Wire(w.a + len(entities), w.b + len(entities), w.colour) for w in layout.wires]
        entities += layout.entities
    return Layout(tuple(entities), tuple(wires))
