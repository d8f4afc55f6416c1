"""A routing problem as both solvers see it: numbered places, whole costs, and every port resolved to tiles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from layoutkit.grid.board import BELT, PIPE
from layoutkit.route.terrain import Terrain, WholeCosts

Step = tuple[int, int, int, int]
"""A place, the headings on the way in and out, and the distance to the far end of a tunnel, or 0."""

Path = Sequence[Step]
"""A belt's steps in order of travel, one branch after another, or those of a tree of pipes."""


class BeltJunction(NamedTuple):
    """Where a belt net forks or merges. A splitter's halves, `place` and `other`, are straight steps of the path."""

    place: int
    other: int | None  # None for a side-load
    cost: int  # on top of its steps
    taps: bool = False  # whether it replaces the standing belt on `place`


class Start(NamedTuple):
    """A belt may enter `place` along `heading`. Its first piece is straight unless it `turns`."""

    place: int
    heading: int
    turns: bool = False
    digs: bool = True  # whether that piece may be a tunnel's entrance
    tap: BeltJunction | None = None  # the splitter that feeds it
    inline: bool = False  # whether more of the net may come from behind, as past an inserter


class Goal(NamedTuple):
    """A belt may end by pointing at `place` along `heading`. If `guarded`, no new belt may stand there."""

    place: int
    heading: int
    guarded: bool = True
    inline: bool = False  # whether the belt may run on to another end, as past an inserter


@dataclass(frozen=True, slots=True)
class Demand:
    """One net: belts from a start of each source to a goal of each sink, or pipes to a place of each terminal."""

    name: str
    reach: int  # of a tunnel, centre to centre
    sources: tuple[tuple[Start, ...], ...] = ()
    sinks: tuple[tuple[Goal, ...], ...] = ()
    terminals: tuple[tuple[int, ...], ...] = ()
    opened: Mapping[int, int] = field(default_factory=dict)  # the bars that are lifted from its own ends, by place
    max_tunnels: int | None = None
    lane_turn: int = 0  # quarter turns to the right, of the side-load that puts it all on one lane; 0 for none
    side_loads: bool = False  # whether its sources may merge onto one lane
    needs_straights: bool = False  # for pumps

    @property
    def starts(self) -> tuple[Start, ...]:
        """Of its first source."""
        return self.sources[0] if self.sources else ()

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.sinks[0] if self.sinks else ()

    @property
    def has_junctions(self) -> bool:
        return len(self.sources) + len(self.sinks) > 2 or bool(self.lane_turn) or any(s.tap for s in self.starts)

    @property
    def is_fluid(self) -> bool:
        return bool(self.terminals)

    @property
    def medium(self) -> int:
        return PIPE if self.terminals else BELT

    def end_places(self, terrain: Terrain) -> tuple[tuple[int, ...], ...]:
        """For each end, the places on which its piece may stand."""
        firsts = ((start.place for start in source) for source in self.sources)
        lasts = ((goal.place - terrain.ahead[goal.heading] for goal in sink) for sink in self.sinks)
        return self.terminals or tuple(tuple(dict.fromkeys(places)) for places in (*firsts, *lasts))


@dataclass(frozen=True, slots=True)
class Task:
    terrain: Terrain
    costs: WholeCosts
    demands: tuple[Demand, ...]
    max_tunnels: int | None = None  # over all nets

    def places(self, path: Path) -> Iterator[int]:
        """Where a path's pieces stand."""
        ahead = self.terrain.ahead
        for place, _, leaves, span in path:
            yield place
            if span:
                yield place + span * ahead[leaves]

    def cost(self, path: Path) -> int:
        piece, curve, underground = self.costs[:3]
        extras = sum(span * piece + underground if span else curve * (a != b) for _, a, b, span in path)
        return piece * len(path) + extras + int(self.terrain.base_cost[list(self.places(path))].sum())


@dataclass(frozen=True, slots=True)
class SolverOutcome:
    """What a solver found. With no paths, `clashing` nets are proven to clash only if `proven`."""

    paths: Sequence[Path] | None = None
    lower_bound: int = 0
    clashing: tuple[int, ...] = ()
    proven: bool = False  # that the paths are optimal, or that there are none
    junctions: Mapping[int, Sequence[BeltJunction]] = field(default_factory=dict)  # by net
    finished: Mapping[int, Path] = field(default_factory=dict)  # with no `paths`: those nets that are done
