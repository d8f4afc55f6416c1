"""What must be carried across the map, before it is routed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Side
from layoutkit.rules.geometry import part


@dataclass(frozen=True, slots=True)
class LinkEnd:
    """A free tile where a long line starts or stops, and the way that its load travels there."""

    tile: Tile
    heading: Direction


@dataclass(frozen=True, slots=True)
class BaseEnd(LinkEnd):
    """A standing belt, which a line splits off or feeds."""

    per_minute: float = 0
    lane: Side | None = None


@dataclass(frozen=True, slots=True)
class StraightBelt:
    """A straight belt that a line must follow, past drills or their inserters."""

    first: Tile
    last: Tile
    heading: Direction

    @property
    def entry(self) -> LinkEnd:
        return LinkEnd(self.heading.ahead(self.first, -1), self.heading)

    @property
    def exit(self) -> LinkEnd:
        return LinkEnd(self.heading.ahead(self.last), self.heading)

    @property
    def length(self) -> int:
        return steps_between(self.first, self.last) + 1

    def reversed(self) -> "StraightBelt":
        return StraightBelt(self.last, self.first, self.heading.opposite)

    def entities(self, belt: Belt, item: str) -> list[Entity]:
        return [part(belt, self.heading.ahead(self.first, step), self.heading, item) for step in range(self.length)]


@dataclass(frozen=True, slots=True)
class Need:
    """What one belt must bring to an inlet, or past the inserters of burner drills."""

    item: str
    per_minute: float
    inlet: LinkEnd | None = None
    lane: Side | None = None
    feeders: tuple[StraightBelt, ...] = ()
    for_boilers: bool = False

    @property
    def destination(self) -> Tile:
        return self.inlet.tile if self.inlet and not self.feeders else self.feeders[0].first


@dataclass(frozen=True, slots=True)
class BeltLine:
    """One belt from `outlet`, along each stretch in turn, to `inlet`."""

    item: str
    belt: Belt
    stretches: tuple[StraightBelt, ...] = ()
    outlet: LinkEnd | None = None
    inlet: LinkEnd | None = None
    to_boilers: bool = False

    def gaps(self) -> Iterator[tuple[LinkEnd, LinkEnd]]:
        """The parts that are left to the router."""
        ends = [self.outlet, *(end for stretch in self.stretches for end in (stretch.entry, stretch.exit)), self.inlet]
        return ((start, stop) for start, stop in zip(ends[::2], ends[1::2], strict=True) if start and stop)


def with_priority(splitter: Entity, replaced: Tile, first: Literal["branch", "line"] | None) -> Entity:
    """The splitter of a tap, set to serve its branch or the standing line first."""
    line_is_left = splitter.direction.turned(1).ahead(replaced) in splitter.tiles()
    return replace(splitter, output_priority=first and ("left" if line_is_left == (first == "line") else "right"))


def steps_between(a: Tile, b: Tile) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def gap_length(stretches: Iterable[StraightBelt]) -> int:
    return sum(steps_between(a.exit.tile, b.entry.tile) for a, b in pairwise(stretches))


def nearest_first(start: Tile, stretches: Iterable[StraightBelt]) -> list[StraightBelt]:
    """An order, and a direction for each stretch, that keeps the belt between them short."""
    left = [way for stretch in stretches for way in (stretch, stretch.reversed())]
    ordered: list[StraightBelt] = []
    while left:
        here = ordered[-1].exit.tile if ordered else start
        ordered.append(min(left, key=lambda stretch: steps_between(here, stretch.entry.tile)))
        left = [stretch for stretch in left if stretch not in (ordered[-1], ordered[-1].reversed())]
    return ordered


def port_ends(draft: Draft, game: Game) -> dict[Port, LinkEnd]:
    """The tile outside each port that is a belt or a pipe."""
    left, top, right, bottom = draft.layout.bounds
    at = {(entity.x, entity.y): entity for entity in draft.layout.entities}
    ends = {}
    for port in (*draft.inputs, *draft.outputs):
        tile, enters = (port.x, port.y), port in draft.inputs
        kind = game.entities[at[tile].name].type if tile in at else None
        if kind == "pipe":
            to_edge = port.y - top, right - port.x, bottom - port.y, port.x - left
            outwards = min((Direction.WEST, Direction.EAST, Direction.NORTH, Direction.SOUTH), key=to_edge.__getitem__)
        elif kind in ("pipe-to-ground", "transport-belt", "underground-belt"):
            outwards = at[tile].direction.opposite if enters and kind != "pipe-to-ground" else at[tile].direction
        else:
            continue
        ends[port] = LinkEnd(outwards.ahead(tile), outwards.opposite if enters else outwards)
    return ends
