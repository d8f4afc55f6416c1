"""Gives each possible source one item, so that as many needs as possible are met: a small integer program."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from ortools.linear_solver import pywraplp

from layoutkit.model.control import Control
from layoutkit.verify.flow.solving import solve

# By falling weight: meet every need, stay at the edge, use what is made, obey signs, bring enough, fill whole belts.
_MET, _INSIDE, _WANTED, _SIGNED, _ENOUGH, _WHOLE_BELT, _USED = 1000, -200, 100, 40, 10, 0.6, -0.25

Need = tuple[int, str]  # a worker's intake and an item
Pick = tuple[int, str]  # an offer and an item


class WantedItem(NamedTuple):
    per_minute: float
    only_for: Pick | None = None  # a furnace needs an item only if it is given the job that uses it


class Offer(NamedTuple):
    """Lanes that run together, with the furnaces or drills that load them; or a chest."""

    meets: Sequence[Need]
    per_minute: float
    signed: Set[str]
    liking: Mapping[str, float]  # for all that its furnaces or drills can make
    inside: bool  # not open to the outside
    single: bool  # it can carry only one item


def match(
    offers: Mapping[int, Offer], demands: Mapping[Need, WantedItem], belts: Iterable[tuple[int, int]], control: Control
) -> list[Pick]:
    """`belts` holds the pairs of offers that are the two lanes of one belt."""
    program = _MatchingProgram(offers)
    program.meet_needs(demands)
    for left, right in belts:
        program.prefer_whole_belt(left, right)
    return program.solve(control)


class _MatchingProgram:
    def __init__(self, offers: Mapping[int, Offer]) -> None:
        self.offers = offers
        self.solver = pywraplp.Solver.CreateSolver("SCIP")
        self.picks: dict[int, dict[str, pywraplp.Variable]] = {}
        for number, offer in offers.items():
            items = sorted({item for _, item in offer.meets} | offer.liking.keys())
            self.picks[number] = {item: self.variable(self.worth(offer, item), whole=True) for item in items}
            if offer.single:
                self.at_most(1, [(variable, 1) for variable in self.picks[number].values()])

    def worth(self, offer: Offer, item: str) -> float:
        if item in offer.liking:
            return offer.liking[item] + _WANTED * any(item == wanted for _, wanted in offer.meets)
        return _USED + _INSIDE * offer.inside + _SIGNED * (item in offer.signed)

    def variable(self, worth: float, *, whole: bool = False) -> pywraplp.Variable:
        variable = self.solver.Var(0, 1, whole, "")
        self.solver.Objective().SetCoefficient(variable, worth)
        return variable

    def at_most(self, most: float, terms: Iterable[tuple[pywraplp.Variable, float]]) -> None:
        row = self.solver.RowConstraint(-math.inf, most, "")
        for variable, weight in terms:
            row.SetCoefficient(variable, row.GetCoefficient(variable) + weight)

    def meet_needs(self, demands: Mapping[Need, WantedItem]) -> None:
        loads: defaultdict[Pick, list[tuple[pywraplp.Variable, float]]] = defaultdict(list)
        for (item, numbers, only_for), rates in _alike(self.offers, demands).items():
            met = self.variable(_MET * len(rates))
            self.at_most(0, [(met, 1), *((self.picks[number][item], -1) for number in numbers)])
            if only_for:  # a furnace takes whatever it can smelt, so nothing may reach it but what its job needs
                for number in numbers:
                    self.at_most(0, [(self.picks[number][item], 1), (self.picks[only_for[0]][only_for[1]], -1)])
            # Whether a furnace gets enough says nothing about which job it was meant for.
            shares = {number: self.variable(_ENOUGH) for number in numbers if not only_for}
            self.at_most(0, [(met, -1), *((share, 1) for share in shares.values())])
            for number, share in shares.items():
                self.at_most(0, [(share, 1), (self.picks[number][item], -1)])
                loads[number, item].append((share, sum(rates) / self.offers[number].per_minute))
        for load in loads.values():
            self.at_most(1, load)

    def prefer_whole_belt(self, left: int, right: int) -> None:
        for item in sorted(self.picks[left].keys() & self.picks[right].keys()):
            both = self.variable(_WHOLE_BELT - _INSIDE * (self.offers[left].inside and self.offers[right].inside))
            for number in (left, right):
                self.at_most(0, [(both, 1), (self.picks[number][item], -1)])

    def solve(self, control: Control) -> list[Pick]:
        self.solver.Objective().SetMaximization()
        self.solver.SetSolverSpecificParametersAsString("limits/nodes = 200\nseparating/maxroundsroot = 3")
        exact = pywraplp.MPSolverParameters()
        exact.SetDoubleParam(exact.RELATIVE_MIP_GAP, 0)
        solve(self.solver, control, exact)
        return [(n, item) for n, picks in self.picks.items() for item in picks if picks[item].solution_value() > 0.5]


def _alike(
    offers: Mapping[int, Offer], demands: Mapping[Need, WantedItem]
) -> dict[tuple[str, tuple[int, ...], Pick | None], list[float]]:
    """The rates of the needs for one item that the same offers can meet."""
    met_by: defaultdict[Need, list[int]] = defaultdict(list)
    for number, offer in offers.items():
        for need in offer.meets:
            met_by[need].append(number)
    groups: dict[tuple[str, tuple[int, ...], Pick | None], list[float]] = {}
    for need, numbers in met_by.items():
        groups.setdefault((need[1], tuple(numbers), demands[need].only_for), []).append(demands[need].per_minute)
    return groups
