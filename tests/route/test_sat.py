"""The SAT solver's limits, its minimiser, and its windows."""

from itertools import combinations, product
from random import Random

import pytest

from layoutkit import RoutingProblem
from layoutkit.bench.routing.instances import Instance
from layoutkit.model.control import Control
from layoutkit.model.errors import TimedOutError
from layoutkit.route.answer import answer
from layoutkit.route.prepare import prepare
from layoutkit.route.sat.exact import solve_exactly
from layoutkit.route.sat.formula import Formula, Minimiser, SatBudget
from layoutkit.route.sat.windows import settle_window, window_round
from layoutkit.route.task import SolverOutcome
from layoutkit.verify.routes import check_routes
from tests.route.maps import belt


def test_the_clock_stops_a_single_call_that_would_run_for_ages():
    formula = Formula(SatBudget(Control().within(0.05)))
    pigeons = [formula.variables(20) for _ in range(21)]
    for holes in pigeons:
        formula.add(list(holes))
    for hole in zip(*pigeons, strict=True):
        formula.at_most(1, hole)

    with pytest.raises(TimedOutError):
        formula.solve([])


def test_work_that_runs_out_proves_nothing_but_keeps_its_bound():
    task = prepare(Instance("crossing", 12, 4, 0).problem()).task

    outcome = solve_exactly(task, SatBudget(Control(), 1_000_000))

    assert not outcome.proven
    assert 0 < task.costs.cost(outcome.lower_bound) <= 88  # a cost that has been reached


@pytest.mark.parametrize("seed", range(10))
def test_the_minimiser_finds_the_lightest_vertex_cover(seed):
    random, formula = Random(seed), Formula(SatBudget(Control()))
    weights = {vertex: random.randint(1, 9) for vertex in formula.variables(9)}
    edges = random.sample(list(combinations(weights, 2)), 18)
    for edge in edges:
        formula.add(edge)
    seen = [100]

    def found():
        seen.append(sum(weights.get(variable, 0) for variable in formula.true_variables()))
        return min(seen)

    Minimiser(formula, weights.items(), 0).run(100, found)

    covers = (bits for bits in product((0, 1), repeat=9) if all(bits[a - 1] or bits[b - 1] for a, b in edges))
    assert min(seen) == min(sum(w * bit for w, bit in zip(weights.values(), bits, strict=True)) for bits in covers)


def test_a_window_settles_a_clash_and_leaves_the_rest_alone():
    nets = [belt([0, 10, "east"], [20, 10, "east"]), {"item": "water", "tiles": [[10, 0], [10, 20]]}]
    problem = RoutingProblem.model_validate({"area": [0, 0, 20, 20], "nets": nets})
    prepared = prepare(problem)
    place = prepared.task.terrain.place
    crossed = {0: [(place((x, 10)), 1, 1, 0) for x in range(21)], 1: [(place((10, y)), 0, 0, 0) for y in range(21)]}
    window = window_round(prepared.task.terrain, place((10, 10)), 2)

    settled = settle_window(prepared.task, crossed, window, (), SatBudget(Control()))

    assert check_routes(problem, answer(prepared, SolverOutcome(list(settled.values()))).entities).ok
    assert all(step[0] in window for net in crossed for step in set(settled[net]) ^ set(crossed[net]))
