"""The default method: negotiate with A*, hand what sticks to SAT, polish, and prove what is cheap to prove."""

from dataclasses import replace

import numpy as np

from layoutkit.grid.search import UNBOUNDED
from layoutkit.model.control import Control
from layoutkit.model.errors import TimedOutError
from layoutkit.route.negotiated.negotiate import negotiate, troubled
from layoutkit.route.negotiated.polish import polish
from layoutkit.route.negotiated.regions import Regions
from layoutkit.route.negotiated.router import Router
from layoutkit.route.sat.exact import solve_exactly
from layoutkit.route.sat.formula import SatBudget
from layoutkit.route.sat.windows import settle_window, window_round
from layoutkit.route.task import Path, SolverOutcome, Task

# Work is counted in expansions for A* and in propagations for SAT, so that results repeat.
_ATTEMPTS = 6
_STALLS = 4  # in the first attempt; each further one has twice as many
_BOUND_WORK = 150_000  # for each net
_POLISH_MOVES = 60  # for each net
_POLISH_WORK = 200_000  # for each net
_POLISH_SHARES = 100  # further nets add no work
_RADII = (3, 5, 7)
_WINDOW_WORK = 8_000_000
_PROOF_WORK = 4_000_000
_PROVABLE = 1200  # tiles times nets


def solve_by_search(task: Task, control: Control, weight: float, seed: int, *, with_sat: bool) -> SolverOutcome:
    router = Router(task, weight, seed)
    nets = range(len(task.demands))
    if len(nets) == 1 and not with_sat and not task.demands[0].is_fluid and (plain := _one_belt(router)):
        return plain
    floors, regions = [], Regions(task)
    for net in nets:
        floor = 0 if control.stopped else router.least_cost(net, _BOUND_WORK)
        if floor == UNBOUNDED or (not router.exhaustive and regions.cuts_off(task.demands[net])):
            return SolverOutcome(clashing=(net,), proven=True)
        floors.append(floor)
    try:
        outcome = _legalise(router, control, with_sat)
    except TimedOutError:
        return SolverOutcome(clashing=(*troubled(router), *(net for net in nets if net not in router.laid)))
    if outcome.paths is None or outcome.proven:
        return outcome
    shares = min(len(nets), _POLISH_SHARES)
    polish(router, control, floors, 1 if with_sat else weight, _POLISH_MOVES * shares, _POLISH_WORK * shares)
    bound, (width, height) = max(sum(floors), outcome.lower_bound), task.terrain.size
    if with_sat and router.cost > bound and width * height * len(nets) <= _PROVABLE:
        exact = solve_exactly(task, SatBudget(control, _PROOF_WORK), router.paths())
        return replace(exact, lower_bound=max(bound, exact.lower_bound))
    return SolverOutcome(router.paths(), bound, proven=router.cost <= bound)


def _one_belt(router: Router) -> SolverOutcome | None:
    """A single search, unless it runs out of memory, or its belt runs into itself or digs too often."""
    laid = router.find(0, router.weight)
    if laid is None:
        return SolverOutcome(clashing=(0,), proven=True) if router.exhaustive else None
    router.lay(0, laid)
    if troubled(router):
        router.rip(0)
        return None
    exact = router.weight == 1 and router.exhaustive
    return SolverOutcome(router.paths(), laid.cost if exact else 0, proven=exact)


def _legalise(router: Router, control: Control, with_sat: bool) -> SolverOutcome:
    """Leave routes that do not overlap on the board. A* and SAT take turns, each with more work than before."""
    stuck: list[int] = []
    for attempt in range(_ATTEMPTS):
        unstick = (lambda: _settle_windows(router, control)) if with_sat else None
        stuck = negotiate(router, control, _STALLS << attempt, unstick)
        if not stuck:
            return SolverOutcome(router.paths())
        if stuck[0] not in router.laid and router.least_cost(stuck[0], UNBOUNDED) == UNBOUNDED:
            return SolverOutcome(clashing=(stuck[0],), proven=True)
        control.report(f"Still stuck: {', '.join(router.task.demands[net].name for net in stuck[:8])}")
        if with_sat:
            exact = _ask_sat(router.task, stuck, control, 4 * _WINDOW_WORK * 3**attempt)
            for net, path in enumerate(exact.paths or ()):
                _replace(router, net, path)
            if exact.paths or exact.proven:
                return exact
    return SolverOutcome(clashing=tuple(stuck))


def _ask_sat(task: Task, stuck: list[int], control: Control, work: int) -> SolverOutcome:
    """The stuck nets alone make a smaller formula, and are often enough to show that there is no answer."""
    if len(stuck) < len(task.demands):
        part = replace(task, demands=tuple(task.demands[net] for net in stuck))
        outcome = solve_exactly(part, SatBudget(control, work), any_will_do=True)
        if outcome.clashing:
            return SolverOutcome(clashing=tuple(stuck[net] for net in outcome.clashing), proven=True)
    return solve_exactly(task, SatBudget(control, work), any_will_do=True)


def _settle_windows(router: Router, control: Control) -> None:
    """Settle one overlap after another, each in the smallest window that will do, until one defeats SAT."""
    budget = SatBudget(control, _WINDOW_WORK)
    while overlaps := sorted({place for net in router.laid for place in router.overlap_places(net)}):
        centre, before = router.random.choice(overlaps), router.overlaps
        paths = {net: router.path(net) for net in router.laid}
        for radius in _RADII:
            window = window_round(router.task.terrain, centre, radius)
            core = window_round(router.task.terrain, centre, radius - 2)
            if settled := settle_window(router.task, paths, window, set(overlaps) - core, budget):
                for net, path in settled.items():
                    _replace(router, net, path)
                break
        if router.overlaps >= before:
            return


def _replace(router: Router, net: int, path: Path) -> None:
    if net in router.laid:
        router.rip(net)
    router.lay(net, router.measured(np.array(path, np.int64)))
