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
from layoutkit.route.shortest import cheapest_belt, least_belt_cost
from layoutkit.route.task import Path, SolverOutcome, Task

# Work is counted in expansions for A* and in propagations for SAT, so that results repeat.
_ATTEMPTS = 6
_STALLS = 4  # in the first attempt; each further one has twice as many
_BOUND_WORK = 600_000  # for each net, on the empty map
_ALL_BOUNDS_WORK = 40_000_000
_SLOWER = 4  # an expansion on the board takes as long as so many on the empty map
_TREE_SHARES = 6  # a tree is grown greedily, so it is polished as much as so many plain nets
_POLISH_MOVES = 60  # for each net
_POLISH_WORK = 200_000  # for each net
_POLISH_SHARES = 100  # further nets add no work
_RADII = (3, 5, 7)
_WINDOW_WORK = 8_000_000
_PROOF_WORK = 4_000_000
_PROVABLE = 1200  # tiles times nets


def solve_by_search(task: Task, control: Control, weight: float, seed: int, *, with_sat: bool) -> SolverOutcome:
    nets = range(len(task.demands))
    lone = len(nets) == 1 and not task.demands[0].is_fluid and not task.demands[0].has_junctions
    if lone and with_sat and (exact := cheapest_belt(task, task.demands[0], weight)):
        return exact
    router = Router(task, weight, seed)
    if lone and not with_sat and (plain := _one_belt(router)):
        return plain
    floors, regions = [], Regions(task)
    for net in nets:
        floor, settled = (0, False) if control.stopped else _floor(router, net)
        if floor == UNBOUNDED or (not settled and not control.stopped and regions.cuts_off(task.demands[net])):
            return SolverOutcome(clashing=(net,), proven=True)
        floors.append(floor)
    try:
        outcome = _legalise(router, control, with_sat)
    except TimedOutError:
        return _unfinished(router)
    if outcome.proven:
        return outcome
    if outcome.paths is None:
        return _unfinished(router)
    shares = min(sum(_TREE_SHARES if demand.has_junctions else 1 for demand in task.demands), _POLISH_SHARES)
    polish(router, control, floors, 1 if with_sat else weight, _POLISH_MOVES * shares, _POLISH_WORK * shares)
    bound, (width, height) = max(sum(floors), outcome.lower_bound), task.terrain.size
    if with_sat and router.cost > bound and width * height * len(nets) <= _PROVABLE and _is_encodable(task):
        exact = solve_exactly(task, SatBudget(control, _PROOF_WORK), router.paths())
        return replace(exact, lower_bound=max(bound, exact.lower_bound))
    return SolverOutcome(router.paths(), bound, proven=router.cost <= bound, junctions=router.junctions())


def _floor(router: Router, net: int, work: int | None = None) -> tuple[int, bool]:
    """A net's lower bound, and whether the search for it saw all that it needed to."""
    task = router.task
    work = work or min(_BOUND_WORK, _ALL_BOUNDS_WORK // len(task.demands))
    if task.demands[net].is_fluid:
        return router.least_cost(net, work // _SLOWER), router.exhaustive
    return least_belt_cost(task, task.demands[net], work)


def _is_encodable(task: Task) -> bool:
    return not any(demand.has_junctions for demand in task.demands)


def _unfinished(router: Router) -> SolverOutcome:
    """Keep the nets that are done: drop the one with most overlaps, until none has any."""
    overlaps = {net: len(router.overlap_places(net)) for net in troubled(router)}
    for net in sorted(overlaps, key=overlaps.__getitem__, reverse=True):
        if router.overlap_places(net) or net in router.over_limit():
            router.rip(net)
    rest = tuple(net for net in range(len(router.task.demands)) if net not in router.laid)
    finished = {net: router.path(net) for net in sorted(router.laid)}
    if not rest:
        return SolverOutcome(router.paths(), junctions=router.junctions())
    stuck = tuple(sorted({*overlaps, *rest}))
    return SolverOutcome(clashing=stuck, junctions=router.junctions(), finished=finished)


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
        if stuck[0] not in router.laid and _floor(router, stuck[0], UNBOUNDED)[0] == UNBOUNDED:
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
    stuck = [net for net in stuck if not task.demands[net].has_junctions]
    if 0 < len(stuck) < len(task.demands):
        part = replace(task, demands=tuple(task.demands[net] for net in stuck))
        outcome = solve_exactly(part, SatBudget(control, work), any_will_do=True)
        if outcome.clashing:
            return SolverOutcome(clashing=tuple(stuck[net] for net in outcome.clashing), proven=True)
    return solve_exactly(task, SatBudget(control, work), any_will_do=True) if _is_encodable(task) else SolverOutcome()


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
    router.lay(net, router.measured(net, np.array(path, np.int64)))
