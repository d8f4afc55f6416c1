"""A portfolio of runs, thinned by successive halving: many schemes and seeds get a little work, and the best the rest.

Runs go side by side on all cores. Rounds are measured in work, so the result is the same on any machine.
"""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial

from layoutkit.model.control import Control
from layoutkit.place.compaction import Attempt, compacted, finished, first_attempts, first_work
from layoutkit.place.framing import in_frame
from layoutkit.place.initial.start import StartOptions
from layoutkit.place.pinned import towards_pins
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.tuning import DENSE, TIDY

_ASPECTS = (1.0, 1.5, 0.67)
_BEACONED_ASPECTS = (12.0, 1.0, 2.5, 12.0)  # a long shelf has few ends, where beacons reach little
_FITTING_ROUNDS = 10  # that a layout still too wide or tall may get
_FINISHING_WORK = {"quick": 4_000, "normal": 12_000, "thorough": 60_000}  # for each block
_TRIES_PER_SCHEME = 3  # whether a tight scheme keeps its rate can depend on the layout
_MOST_LOOSENESS, _MOST_ROOM_FOR_ROWS = 6, 3  # extra tiles between blocks
_MOST_THREADS = 8
_FEW_STARTS, _DENSE_WORK = 6, 0.58
_WORTH_A_ROUND = 0.005  # of the area


@dataclass(frozen=True, slots=True)
class _Round:
    runs: int
    survivors: int  # of the round before; each runs on at least once
    work: int  # for each run


def portfolio_cost(problem: PlacementProblem) -> float:
    """What placing a problem from scratch takes out of the retry budget."""
    return 1 + sum(turn.runs * turn.work for turn in _rounds(problem)) / first_work(problem)


def best_layouts(groups: Sequence[Sequence[PlacementProblem]], control: Control) -> Iterator[Attempt]:
    """The best, and then, should it fail its proof, the next best. Nothing if no layout came in time."""
    search, pinned, tries = groups[0][0].spec.search, bool(groups[0][0].spec.frame.pins), Counter[int]()
    posed = ([towards_pins(each) if pinned else each for each in group] for group in groups)
    for place, attempt in enumerate(sorted((a for group in posed for a in _ranked(group, control)), key=_standing)):
        blocks, catching_up = len(attempt.problem.scheme.blocks), 2 * _rounds(attempt.problem)[-1].work
        source = id(attempt.problem.rows.source if attempt.problem.rows else attempt.problem)
        tries[source] += 1
        if tries[source] > _TRIES_PER_SCHEME:
            continue
        if place:
            if not control.retries.take(catching_up / first_work(attempt.problem)):
                return
            attempt = compacted(attempt, catching_up, search.seed, control)
        if pinned and not any(attempt.excess):
            if not (framed := in_frame(attempt, search.seed + 10 * place, control)):
                yield replace(attempt, unframed=True)
                continue
            attempt = framed
        yield finished(attempt, _FINISHING_WORK[search.effort] * (blocks + 5), search.seed, control)


def _ranked(problems: Sequence[PlacementProblem], control: Control) -> list[Attempt]:
    """The best layout that came of each start, the smallest first."""
    rounds, unit = _rounds(problems[0]), first_work(problems[0])
    fitting = _Round(2, 2, unit * 2 // 3)
    best: dict[int, Attempt] = {}
    excesses: list[int] = []
    sizes: list[int] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "layoutkit") as pool:
        control.report(f"Squeezing, round 1 of {len(rounds)}")
        candidates = _initial_runs(pool, problems, rounds[0], control)
        for number, turn in enumerate([*rounds[1:], *[fitting] * _FITTING_ROUNDS], 2):
            best |= {id(attempt.start): attempt for attempt in reversed(candidates)}
            if not candidates or control.stopped:
                break
            sizes.append(candidates[0].size)
            if _has_stalled(sizes, problems[0]) and not any(candidates[0].excess):
                break
            if turn is fitting:
                excesses.append(sum(candidates[0].excess))
                if not (_may_come_to_fit(excesses) and control.retries.take(turn.work / unit)):
                    break
            size = f"{candidates[0].layout.width} x {candidates[0].layout.height}"
            control.report(f"Squeezing, round {number} of {max(len(rounds), number)}: {size} tiles so far")
            leaders, seed = candidates[: turn.survivors], (problems[0].spec.search.seed * 100 + number) * 100
            runs = [(leaders[place % len(leaders)], turn.work, seed + place) for place in range(turn.runs)]
            candidates = _run(pool, [partial(compacted, *run, control) for run in runs])
    best |= {id(attempt.start): attempt for attempt in reversed(candidates)}
    return sorted(best.values(), key=_standing)


def _has_stalled(sizes: Sequence[int], problem: PlacementProblem) -> bool:
    """Whether the latest rounds gained next to no area. Free machines often gain again, which only dense waits for."""
    search, patience = problem.spec.search, 1 if problem.rows else 2
    is_hasty = search.effort != "thorough" and (search.style == "tidy" or problem.rows is not None)
    return is_hasty and len(sizes) > patience and sizes[-1] > (1 - _WORTH_A_ROUND) * sizes[-1 - patience]


def _may_come_to_fit(excesses: Sequence[int]) -> bool:
    """Whether, at the pace of the last two rounds, those that are left would do."""
    gained = excesses[-3] - excesses[-1] if len(excesses) > 2 else math.inf
    return 0 < excesses[-1] <= max(gained * (_FITTING_ROUNDS - len(excesses)) / 2, 1)


def _initial_runs(
    pool: Executor, problems: Sequence[PlacementProblem], turn: _Round, control: Control
) -> list[Attempt]:
    """Each start is compacted at once, so that a good layout is there if time runs out.

    Schemes take turns. While too few starts have worked, the others are tried again with more room, and so are the
    schemes that got no turn.
    """
    search = problems[0].spec.search
    care, tuning = 0.4 if search.effort == "quick" else 1, TIDY if search.style == "tidy" else DENSE
    starts: dict[int, Iterator[Attempt | None]] = {}
    for number in range(max(turn.runs, len(problems))):
        lap, problem = number // len(problems), problems[number % len(problems)]
        aspects = _BEACONED_ASPECTS if any(block.beacons for block in problem.scheme.blocks) else _ASPECTS
        options = StartOptions(search.seed * 100 + number, aspects[lap % len(aspects)], care)
        starts[number] = first_attempts(problem, tuning, options, control)

    def begin(number: int) -> Attempt | None:
        if attempt := next(starts[number]):
            del starts[number]
        return attempt and compacted(attempt, turn.work, search.seed * 100 + number, control)

    candidates = _run(pool, [partial(begin, number) for number in range(turn.runs)])
    for looseness in range(1, 1 + (_MOST_ROOM_FOR_ROWS if problems[0].rows else _MOST_LOOSENESS)):
        enough = len(candidates) >= min(turn.runs, 2 if looseness == 1 else 1)
        if enough or control.stopped:
            break
        unit = first_work(problems[0]) * min(turn.runs, 2) / (1 + looseness)  # two starts run side by side
        waiting = list(starts)[: max(len(problems), min(turn.runs, 2))]
        again = [n for n in waiting if control.retries.take(first_work(problems[n % len(problems)]) / unit)]
        candidates += _run(pool, [partial(begin, number) for number in again])
    return sorted(candidates, key=_standing)


def _run(pool: Executor, jobs: Sequence[Callable[[], Attempt | None]]) -> list[Attempt]:
    futures = [pool.submit(job) for job in jobs]
    while wait(futures, timeout=0.1).not_done:
        pass  # on Windows, a wait without a timeout would hold up Ctrl-C
    return sorted(filter(None, (future.result() for future in futures)), key=_standing)


def _standing(attempt: Attempt) -> tuple[int, int, int]:
    """Only a premixed factory may buy area with more ports."""
    ports = 0 if attempt.problem.spec.frame.premixed else len(attempt.problem.scheme.ports())
    excess, score = attempt.standing
    return excess, ports, score


def _rounds(problem: PlacementProblem) -> list[_Round]:
    """Rounds suit an even number of cores."""
    effort, blocks = problem.spec.search.effort, len(problem.scheme.blocks)
    rows = len(problem.rows.rows) if problem.rows else 0
    if effort == "quick":
        starts = 2 if problem.spec.ratios.perishables else 1  # what a layout wastes shows only in its proof
        return [_Round(starts, starts, 12_000 * (blocks + 10 * rows + 10))]
    beacons = sum(block.beacons.count for block in problem.scheme.blocks if block.beacons) / 3
    size = blocks + beacons + 2 * rows + 15
    total = int(
        (6 if effort == "thorough" else 1) * problem.spec.search.work_share * 330_000 * size * (1 + blocks / 600)
    )
    weight = (blocks + 3 * rows) / problem.spec.search.work_share
    starts = (8 if weight < 30 else 6 if weight < 80 else 4 if weight < 200 else 2) * (3 if effort == "thorough" else 1)
    if problem.spec.search.style == "dense" and effort == "normal" and not (rows or beacons) and starts <= _FEW_STARTS:
        # A large layout gains more from going on with the leader, again and again, than from its rivals.
        total = int(total * _DENSE_WORK)
        return [_Round(starts, starts, total // 4 // starts), *[_Round(2, 1, total * 3 // 64)] * 8]
    second = max(2, starts // 4 * 2)
    return [
        _Round(starts, starts, total * 3 // 10 // starts),
        _Round(second, second, total * 2 // 10 // second),
        _Round(2, 2, total // 12),
        *[_Round(2, 1, total // 18)] * 3,
    ]
