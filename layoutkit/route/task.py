"""A routing problem as both solvers see it: numbered places, whole costs, and every port resolved to tiles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from layoutkit.grid.board import BELT, PIPE
from layoutkit.route.terrain import Terrain, WholeCosts

Step = tuple[int, int, int, int]
"""A place, the headings on the way in and out, and the distance to the far end of a tunnel, or 0."""

Path = Sequence[Step]
"""A belt's steps in order of travel, or those of a tree of pipes."""


class Start(NamedTuple):
    """A belt may enter `place` along `heading`. Its first piece is straight unless it `turns`."""

    place: int
    heading: int
    turns: bool = False
    digs: bool = True  # whether that piece may be a tunnel's entrance


class Goal(NamedTuple):
    """A belt may end by pointing at `place` along `heading`. If `guarded`, no new belt may stand there."""

    place: int
    heading: int
    guarded: bool = True


@dataclass(frozen=True, slots=True)
class Demand:
    """One net: a belt from one of its starts to one of its goals, or pipes that join one place of each terminal."""

    name: str
    reach: int  # of a tunnel, centre to centre
    starts: tuple[Start, ...] = ()
    goals: tuple[Goal, ...] = ()
    terminals: tuple[tuple[int, ...], ...] = ()
    opened: Mapping[int, int] = field(default_factory=dict)  # the bars that are lifted from its own ends, by place
    max_tunnels: int | None = None

    @property
    def is_fluid(self) -> bool:
        return bool(self.terminals)

    @property
    def medium(self) -> int:
        return PIPE if self.terminals else BELT

    def end_places(self, terrain: Terrain) -> tuple[tuple[int, ...], ...]:
        """For each end, the places on which its piece may stand."""
        last = dict.fromkeys(goal.place - terrain.ahead[goal.heading] for goal in self.goals)
        return self.terminals or (tuple({start.place for start in self.starts}), tuple(last))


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
