"""The places that drills could take on a patch: rows of belt with a drill on either side."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Drill, Resource
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.masks import FAR, Field, Mask, corners_within, count_in
from layoutkit.site.ground import BORDER, Ground

SIDES = (0, 1)  # north or west of the belt, then south or east of it
END_ROOM = 2  # free tiles past the end of a belt, where it turns
_THIN_ORE = 80  # the cost in belts of a drill with next to no ore under it, which soon runs out


@dataclass(frozen=True, slots=True)
class Lattice:
    """A cell is one drill's length of belt. The arrays are indexed [column, row], and a row is one belt."""

    axis: Direction  # east or south: the way that columns count
    size: int  # of a drill
    along: range  # where each column starts
    across: range  # where each row's belt runs
    costs: tuple[NDArray[np.int64], NDArray[np.int64]]  # of the drill on each side, or FAR where none can stand
    distance: Field
    ends: tuple[Mask, Mask]  # whether a belt may stop at the cell's low end, and at its high end

    def tile(self, along: int, across: int) -> Tile:
        return (along, across) if self.axis == Direction.EAST else (across, along)

    def towards(self, side: int) -> Direction:
        """The way from the belt to a side."""
        high = Direction.SOUTH if self.axis == Direction.EAST else Direction.EAST
        return high if side else high.opposite

    def heading(self, row: int) -> Direction:
        """Rows take turns, so that one belt can wind through several."""
        return self.axis.opposite if row % 2 else self.axis

    def lane(self, row: int, side: int) -> str:
        """A drill loads the lane that is nearer to it."""
        return "right" if self.towards(side) == self.heading(row).turned(1) else "left"

    def drill_corner(self, column: int, row: int, side: int) -> Tile:
        return self.tile(self.along[column], self.across[row] + (1 if side else -self.size))

    @property
    def places(self) -> int:
        return sum(int((costs < FAR).sum()) for costs in self.costs)

    def cost_of(self, drills: int) -> int:
        """Roughly what the best places for so many drills cost."""
        costs = np.sort(np.concatenate([(costs + self.distance).ravel() for costs in self.costs]))
        return int(costs[:drills].sum()) + FAR * max(0, drills - len(costs))


def lattices(ground: Ground, game: Game, resource: Resource, drill: Drill, distance: Field) -> Iterator[Lattice]:
    """Each way to lay the rows over the resource."""
    size = drill.width
    burner = drill.energy.source == "burner"
    # Behind a drill stand its inserter and fuel belt, or else a strip that two rows share for poles and pipes.
    behind = 2 if burner else 1 if resource.fluid else 0
    pitch = 2 * (size + behind) + (1 if behind else 2)
    all_costs = _drill_costs(ground, game, resource, drill)
    for axis in (Direction.EAST, Direction.SOUTH):
        order = (0, 1) if axis == Direction.EAST else (1, 0)
        costs, open_, steps = all_costs.transpose(order), ground.open.transpose(order), distance.transpose(order)
        us, vs = np.nonzero(costs < FAR)
        if not len(us):
            return
        belts, ends, backs = (
            corners_within(open_, size, 1),
            corners_within(open_, END_ROOM, 1),
            corners_within(open_, size, size + behind),
        )
        # The outermost strip: all of it for a fuel belt, or one tile of it for a pole.
        length = size + 2 * END_ROOM if burner else size + 2
        outer = np.roll(count_in(open_, length, 1) >= (length if burner else 1), (length - size) // 2, 0)
        strip = size + max(1, behind)
        for shift_along, shift_across in product(range(size), range(pitch)):
            along = range(us.min() + shift_along, us.max() + 1, size)
            last = min(vs.max() + size + 1, costs.shape[1] - BORDER)
            across = range(max(vs.min() - 1, BORDER) + shift_across, last, pitch)
            u, v = np.ix_(np.array(along, int), np.array(across, int))
            usable = belts[u, v] & (steps[u, v] < FAR)
            low = np.where(usable & backs[u, v - size - behind] & outer[u, v - strip], costs[u, v - size], FAR)
            high = np.where(usable & backs[u, v + 1] & outer[u, v + strip], costs[u, v + 1], FAR)
            yield Lattice(
                axis, size, along, across, (low, high), steps[u, v], (ends[u - END_ROOM, v], ends[u + size, v])
            )


def _drill_costs(ground: Ground, game: Game, resource: Resource, drill: Drill) -> NDArray[np.int64]:
    """For each north-west corner, FAR unless a drill there stands on open ground and mines this resource alone."""
    size, reach = drill.width, math.ceil(drill.radius - drill.width / 2)
    allowed = corners_within(ground.open, size, size)
    for name, deposit in ground.deposits.items():
        if name != resource.name and game.resources[name].category in drill.categories:
            allowed &= count_in(deposit, size, size, reach) == 0
    share = count_in(ground.deposits[resource.name], size, size, reach) / (size + 2 * reach) ** 2
    return np.where(allowed & (share > 0), _THIN_ORE * (1 - share) ** 2, FAR).astype(np.int64)
