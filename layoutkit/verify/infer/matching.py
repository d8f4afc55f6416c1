"""Gives each possible source one item, so that as many needs as possible are met: a small integer program."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from ortools.linear_solver import pywraplp

# In falling order of weight: meet every need, stay at the edge, obey signs, bring enough, fill whole belts.
_MET, _INSIDE, _SIGNED, _ENOUGH, _WHOLE_BELT, _USED = 1000, -200, 40, 10, 1, -0.25

Need = tuple[int, str]  # a worker's intake and an item


class Offer(NamedTuple):
    """Lanes that run together, and so must carry one item."""

    meets: Sequence[Need]
    per_minute: float
    signed: Set[str]
    inside: bool  # not open to the outside
    made: bool  # by furnaces or drills that are there anyway


def match(offers: Sequence[Offer], demands: Mapping[Need, float], belts: Iterable[tuple[int, int]]) -> dict[int, str]:
    """The item for each offer that is used. `belts` holds the pairs of offers that are two lanes of one belt."""
    solver = pywraplp.Solver.CreateSolver("SCIP")
    solver.SetSolverSpecificParametersAsString("limits/nodes = 200\nseparating/maxroundsroot = 3")
    picks = [{item: solver.BoolVar("") for item in sorted({item for _, item in o.meets})} for o in offers]
    worth = []
    for offer, pick in zip(offers, picks, strict=True):
        solver.Add(solver.Sum(pick.values()) <= 1)
        base = -_INSIDE / 2 if offer.made else _USED + _INSIDE * offer.inside
        worth += [(base + _SIGNED * (item in offer.signed)) * variable for item, variable in pick.items()]

    loads: defaultdict[tuple[int, str], list[pywraplp.Variable]] = defaultdict(list)
    for (item, numbers), (count, demand) in _alike(offers, demands).items():
        met = solver.NumVar(0, 1, "")
        solver.Add(met <= solver.Sum(picks[number][item] for number in numbers))
        shares = [solver.NumVar(0, 1, "") for _ in numbers]
        solver.Add(solver.Sum(shares) <= 1)
        for number, share in zip(numbers, shares, strict=True):
            loads[number, item].append(share * (demand / offers[number].per_minute))
        worth += [_MET * count * met, _ENOUGH * solver.Sum(shares)]
    for (number, item), load in loads.items():
        solver.Add(solver.Sum(load) <= picks[number][item])

    for left, right in belts:
        for item in sorted(picks[left].keys() & picks[right].keys()):
            both = solver.NumVar(0, 1, "")
            solver.Add(both <= picks[left][item])
            solver.Add(both <= picks[right][item])
            worth.append((_WHOLE_BELT - _INSIDE * (offers[left].inside and offers[right].inside)) * both)
    solver.Maximize(solver.Sum(worth))
    exact = pywraplp.MPSolverParameters()
    exact.SetDoubleParam(exact.RELATIVE_MIP_GAP, 0)
    solver.Solve(exact)
    return {
        n: item for n, pick in enumerate(picks) for item, variable in pick.items() if variable.solution_value() > 0.5
    }


def _alike(
    offers: Sequence[Offer], demands: Mapping[Need, float]
) -> dict[tuple[str, tuple[int, ...]], tuple[int, float]]:
    """The number and total rate of the needs for one item that the same offers can meet."""
    met_by: defaultdict[Need, list[int]] = defaultdict(list)
    for number, offer in enumerate(offers):
        for need in offer.meets:
            met_by[need].append(number)
    groups: dict[tuple[str, tuple[int, ...]], tuple[int, float]] = {}
    for need, numbers in met_by.items():
        count, demand = groups.get((need[1], tuple(numbers)), (0, 0.0))
        groups[need[1], tuple(numbers)] = count + 1, demand + demands[need]
    return groups
