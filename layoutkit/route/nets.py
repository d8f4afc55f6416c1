"""`route_nets`: many belts and pipes at once."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from layoutkit.jit.announcer import compiles
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.routing_input import ProblemSource, read_problem
from layoutkit.route.answer import answer
from layoutkit.route.combined import solve_by_search
from layoutkit.route.negotiated.router import load_kernels
from layoutkit.route.prepare import Prepared, prepare
from layoutkit.route.result import RoutingResult
from layoutkit.route.sat.exact import solve_exactly
from layoutkit.route.sat.formula import SatBudget
from layoutkit.route.task import SolverOutcome
from layoutkit.route.terrain import NO_PIECE
from layoutkit.route.wiring import Poles, place_poles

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
    task, control = prepared.task, control or Control()
    if problem.method == "sat" and (forked := [demand.name for demand in task.demands if demand.has_junctions]):
        raise InputError(
            f'Net {forked[0]} needs a splitter or a side-load, which "sat" does not lay. Use method "auto".'
        )
    alone = place_poles(prepared, {})
    if alone.proven:
        number, message = next(iter(alone.failures.items()))
        return RoutingResult(
            status="infeasible", message=message, clashing=(problem.net_names[number],), game=problem.game
        )
    if problem.method != "sat" and task.demands:
        compiles(_load_once, partial(control.report, _COMPILING))
    control = control.within(problem.time_limit)  # compiling is no part of it
    result = answer(prepared, _solve(prepared, control))
    if any(problem.net_names[number] in result.unrouted for number in alone.placed) and not control.stopped:
        again = _with_room_for(prepared, alone)
        second = answer(again, _solve(again, control))
        return second if second.solved else result
    return result


def _solve(prepared: Prepared, control: Control) -> SolverOutcome:
    problem, task = prepared.problem, prepared.task
    if not task.demands:
        return SolverOutcome((), proven=True)
    if problem.method == "sat":
        outcome = solve_exactly(task, SatBudget(control))
    else:
        outcome = solve_by_search(task, control, problem.weight, problem.seed, with_sat=problem.method == "auto")
    # What holds with ground set aside need not hold without.
    return replace(outcome, lower_bound=0, proven=False) if prepared.is_narrowed else outcome


def _with_room_for(prepared: Prepared, poles: Poles) -> Prepared:
    """For when belts and pipes have taken the ground that poles need."""
    terrain = replace(prepared.task.terrain, barred=prepared.task.terrain.barred.copy())
    places = terrain.places(tile for placed in poles.placed.values() for pole in placed for tile in pole.tiles())
    terrain.barred[places] |= NO_PIECE
    return replace(prepared, task=replace(prepared.task, terrain=terrain), kept_for_poles=tuple(places))
