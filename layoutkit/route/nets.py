"""`route_nets`: many belts and pipes at once."""

from functools import cache, partial
from typing import Any

from layoutkit.jit.announcer import compiles
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.routing_input import ProblemSource, read_problem
from layoutkit.route.answer import answer
from layoutkit.route.combined import solve_by_search
from layoutkit.route.negotiated.router import load_kernels
from layoutkit.route.prepare import prepare
from layoutkit.route.result import RoutingResult
from layoutkit.route.sat.exact import solve_exactly
from layoutkit.route.sat.formula import SatBudget

_COMPILING = "First run: compiling the router. This takes about ten seconds, once."
_load_once = cache(load_kernels)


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
    control = control or Control()
    if problem.method != "sat":
        compiles(_load_once, partial(control.report, _COMPILING))
    control = control.within(problem.time_limit)  # compiling is no part of it
    if problem.method == "sat":
        outcome = solve_exactly(prepared.task, SatBudget(control))
    else:
        outcome = solve_by_search(
            prepared.task, control, problem.weight, problem.seed, with_sat=problem.method == "auto"
        )
    return answer(prepared, outcome, problem.game)
