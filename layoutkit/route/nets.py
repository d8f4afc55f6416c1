"""`route_nets`: many belts and pipes at once."""

from functools import cache
from typing import Any

from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError
from layoutkit.route.answer import answer
from layoutkit.route.combined import solve_by_search
from layoutkit.route.exact import solve_exactly
from layoutkit.route.prepare import prepare
from layoutkit.route.read import ProblemSource, read_problem
from layoutkit.route.result import RoutingResult
from layoutkit.route.router import Router
from layoutkit.route.sat import Budget

load_kernels = cache(Router.compile)


def route_nets(problem: ProblemSource, *, control: Control | None = None, **changes: Any) -> RoutingResult:
    """Route every net of a problem, given as a value, its fields, JSON text or a path. Keywords override its fields.

    Raises InputError for a problem that is wrongly stated. Where there are no routes, the result's status says why.

    >>> net = {"item": "iron-plate", "from": [0, 0, "east"], "to": [4, 0, "east"]}
    >>> route_nets({"grid": ["..#.."], "nets": [net]}).cost
    9.0
    """
    problem = read_problem(problem, **changes)
    try:
        prepared = prepare(problem)
    except InfeasibleError as error:
        return RoutingResult(status="infeasible", message=str(error), clashing=error.clashing, game=problem.game)
    if problem.method != "sat":
        load_kernels()  # the first run compiles them, which is no part of the time limit
    control = (control or Control()).within(problem.time_limit)
    if problem.method == "sat":
        outcome = solve_exactly(prepared.task, Budget(control))
    else:
        outcome = solve_by_search(
            prepared.task, control, problem.weight, problem.seed, with_sat=problem.method == "auto"
        )
    return answer(prepared, outcome, problem.game)
