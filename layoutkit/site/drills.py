"""The CP-SAT model that chooses the drills for one belt."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ortools.sat.python import cp_model

from layoutkit.model.masks import FAR, tiles_of
from layoutkit.site.lattice import SIDES, Lattice

Cell = tuple[int, int]  # column and row
Place = tuple[int, int, int]  # a cell and a side

# Costs, in tiles of belt.
_DRILL = 20
_MINE_ROW = 12  # for the turn that joins a straight belt to the next
_FEEDER = 16  # for the same on a fuel belt
_UNITS = 1000  # of one drill's rate


@dataclass(frozen=True, slots=True)
class Quota:
    """What a belt must carry. Both figures count in drills."""

    total: float
    per_lane: float  # the most that one lane takes
    lanes: tuple[str, ...]

    @property
    def drills(self) -> int:
        return max(1, math.ceil(self.total - 1e-9))


@dataclass(frozen=True, slots=True)
class Choice:
    belts: frozenset[Cell]
    drills: frozenset[Place]


def choose_drills(lattice: Lattice, used: Collection[Cell], quota: Quota, fuelled: bool) -> Choice | None:
    """The cheapest drills and belts that meet the quota, or None where the lattice has too few places left."""
    places = _best_places(lattice, used, quota)
    model = cp_model.CpModel()
    belts = {place[:2]: model.new_bool_var("") for place in places}
    drills = {place: model.new_bool_var("") for place in places}
    for place, drill in drills.items():
        model.add_implication(drill, belts[place[:2]])
    _load_lanes(model, lattice, drills, quota)
    cost = [lattice.size * belt for belt in belts.values()]
    cost += [(_DRILL + int(lattice.costs[side][c, r])) * drill for (c, r, side), drill in drills.items()]
    cost += _mine_row_costs(model, lattice, belts)
    if fuelled:
        cost += [_FEEDER * _stops(model, drill, drills.get((c - 1, r, s))) for (c, r, s), drill in drills.items()]
    model.minimize(sum(cost))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = 0.2
    solver.parameters.relative_gap_limit = 0.03
    solver.parameters.linearization_level = 2
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    return Choice(
        frozenset(cell for cell, belt in belts.items() if solver.value(belt)),
        frozenset(place for place, drill in drills.items() if solver.value(drill)),
    )


def _best_places(lattice: Lattice, used: Collection[Cell], quota: Quota) -> list[Place]:
    """A few times as many places as the quota needs, so that the model stays small on a large patch."""
    places = [
        (column, row, side)
        for side in SIDES
        for column, row in tiles_of(lattice.costs[side] < FAR)
        if (column, row) not in used and lattice.lane(row, side) in quota.lanes
    ]
    places.sort(key=lambda place: (lattice.distance[place[:2]] + lattice.costs[place[2]][place[:2]], place))
    return places[: 4 * quota.drills + 24]


def _load_lanes(
    model: cp_model.CpModel, lattice: Lattice, drills: Mapping[Place, cp_model.IntVar], quota: Quota
) -> None:
    """Drills count only until their lane is full."""
    loads = []
    for lane in quota.lanes:
        loads.append(model.new_int_var(0, math.ceil(quota.per_lane * _UNITS), lane))
        model.add(loads[-1] <= _UNITS * sum(d for (_, r, side), d in drills.items() if lattice.lane(r, side) == lane))
    model.add(sum(loads) >= math.ceil(quota.total * _UNITS - 1e-6))
    model.add(sum(drills.values()) >= quota.drills)


def _mine_row_costs(
    model: cp_model.CpModel, lattice: Lattice, belts: Mapping[Cell, cp_model.IntVar]
) -> list[cp_model.LinearExpr]:
    """A straight belt pays for the way to each of its ends, and stops only where it has room to turn."""
    costs = []
    for (column, row), belt in belts.items():
        for may_end, step in zip(lattice.ends, (-1, 1), strict=True):
            stops = _stops(model, belt, belts.get((column + step, row)))
            costs.append((_MINE_ROW + int(lattice.distance[column, row])) // 2 * stops)
            if not may_end[column, row]:
                model.add(stops == 0)
    return costs


def _stops(model: cp_model.CpModel, here: cp_model.IntVar, beside: cp_model.IntVar | None) -> cp_model.IntVar:
    """True where a run of chosen places goes no further."""
    if beside is None:
        return here
    stops = model.new_bool_var("")
    model.add(stops >= here - beside)
    return stops
