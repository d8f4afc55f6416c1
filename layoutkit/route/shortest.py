"""The cheapest belt on a map that no other net shares: exact A*, for one net and for lower bounds.

With nothing to negotiate it needs no board, and most tunnels can be ruled out, so it is several times as fast.
"""

import math
import threading
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from layoutkit.grid.limits import MAX_STEPS
from layoutkit.grid.search import UNBOUNDED
from layoutkit.jit.records import blank
from layoutkit.route.shortest_kernel import OpenGround, find_cheapest
from layoutkit.route.task import Demand, Goal, Path, SolverOutcome, Start, Task

_SMALL_MAP = 20_000  # tiles, on which the optimum is always sought
_EXACT_WORK = 20_000  # expansions that a proof of the optimum may always take
_GREED = 0.9  # of what the weight adds: this search is quick, so it can afford to look a little wider
_records = threading.local()


class _Found(NamedTuple):
    bound: int  # UNBOUNDED where there is no belt
    path: Path | None  # None if there is none, or the search was cut short
    work: int


def load_kernel() -> None:
    rows = np.zeros((0, 5), np.int64)
    find_cheapest(blank(OpenGround), np.zeros(0, np.uint8), np.zeros(0, np.int16), rows, rows, rows)


def cheapest_belt(task: Task, demand: Demand, weight: float) -> SolverOutcome | None:
    """Solves a task of one plain belt, unless the belt that is found runs into itself or digs too often.

    It is optimal unless that would take far longer than a search at `weight` does.
    """
    search = partial(_search, task, demand, demand.starts, demand.goals)
    is_small = math.prod(task.terrain.size) <= _SMALL_MAP
    bound, path, _ = search(UNBOUNDED if is_small or weight == 1 else _EXACT_WORK)
    proven = path is not None
    if path is None and bound < UNBOUNDED and weight > 1:
        rough = search(UNBOUNDED, 1 + _GREED * (weight - 1))
        exact = search(2 * rough.work) if rough.path and rough.work > _EXACT_WORK else _Found(bound, None, 0)
        bound, path = UNBOUNDED if rough.bound == UNBOUNDED else exact.bound, exact.path or rough.path
    if bound == UNBOUNDED:
        return SolverOutcome(clashing=(0,), proven=True)
    if path is None:
        return None
    ahead, tunnels = task.terrain.ahead, [step for step in path if step[3]]
    if any(most is not None and len(tunnels) > most for most in (task.max_tunnels, demand.max_tunnels)):
        return None
    place, _, heading, span = path[-1]
    used = [step[0] for step in path] + [at + n * ahead[way] for at, _, way, n in tunnels]
    used.append(place + (span + 1) * ahead[heading])
    used += [~(2 * (at + n * ahead[way]) + way % 2) for at, _, way, last in tunnels for n in range(last + 1)]
    return (
        SolverOutcome([path], bound, proven=proven or task.cost(path) <= bound) if len(set(used)) == len(used) else None
    )


def least_belt_cost(task: Task, demand: Demand, work: int) -> tuple[int, bool]:
    """A lower bound, which is UNBOUNDED if the net has no route, and whether all its searches ran to the end.

    A tree costs no less than its dearest way from a source to a sink, nor than half the box round its ends.
    """
    costs, pairs = task.costs, list(product(demand.sources, demand.sinks))
    found = [_search(task, demand, source, sink, work // len(pairs)) for source, sink in pairs]
    dearest, settled = max(each.bound for each in found), all(each.path for each in found)
    if dearest == UNBOUNDED or len(pairs) == 1:
        return dearest, settled
    ends = [[task.terrain.tile(place) for place in end] for end in demand.end_places(task.terrain)]
    sides = (max(min(t[a] for t in end) for end in ends) - min(max(t[a] for t in end) for end in ends) for a in (0, 1))
    spread = (1 + sum(max(side, 0) for side in sides)) * costs.piece
    forks = max(sum(not sink[0].inline for sink in demand.sinks) - 1, 0)
    # A way through a splitter may step aside there, for which a plain belt would pay two curves.
    gain = costs.splitter - 2 * costs.curve
    return max(dearest + gain * (forks if gain > 0 else len(ends)), spread + forks * costs.splitter), settled


def _search(
    task: Task, demand: Demand, starts: tuple[Start, ...], goals: tuple[Goal, ...], work: int, weight: float = 1
) -> _Found:
    if not hasattr(_records, "ground"):
        _records.ground, _records.rows = blank(OpenGround), np.zeros((MAX_STEPS, 4), np.int64)
    ground, terrain, barred = _records.ground, task.terrain, task.terrain.barred.copy()
    for place, lifted in demand.opened.items():
        barred[place] &= 255 ^ lifted
    ground.piece, ground.curve, ground.tunnel = task.costs[:3]
    ground.stride, ground.reach, ground.work = terrain.stride, demand.reach, work
    ground.weight = round(100 * weight)
    firsts = {start.place for start in starts}
    listed = [(*start[:4], _tap_cost(task, start)) for start in starts]
    lasts = np.array([goal[:2] for goal in goals if firsts != {goal.place}], np.int64).reshape(-1, 2)
    count = find_cheapest(ground, barred, terrain.base_cost, np.array(listed, np.int64), lasts, _records.rows)
    path = list(zip(*_records.rows[:count].T.tolist(), strict=True)) if count else None
    return _Found(ground.bound, path, work - ground.work)


def _tap_cost(task: Task, start: Start) -> int:
    if start.tap is None or start.tap.other is None:
        return 0
    return start.tap.cost + task.cost([(start.tap.place, 0, 0, 0), (start.tap.other, 0, 0, 0)])
