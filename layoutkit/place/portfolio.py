"""A portfolio of runs, thinned by successive halving: many schemes and seeds get a little work, and the best the rest.

Runs go side by side on all cores. Rounds are measured in work, so the result is the same on any machine.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial

from layoutkit.model.control import Control
from layoutkit.place.compaction import Attempt, compacted, finished, first_attempt, first_work
from layoutkit.place.framing import in_frame
from layoutkit.place.initial.start import StartOptions
from layoutkit.place.pinned import towards_pins
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.tuning import DENSE, TIDY

_ASPECTS = (1.0, 1.5, 0.67)
_FEWEST_FOR_DISTRICTS = 30  # blocks; with fewer, annealing alone finds as good a start
_FITTING_ROUNDS = 10  # that a layout still too wide or tall may get
_FINISHING_WORK = {"quick": 4_000, "normal": 12_000, "thorough": 60_000}  # for each block
_TRIES_PER_SCHEME = 3  # whether a tight scheme keeps its rate can depend on the layout
_MOST_THREADS = 8


@dataclass(frozen=True, slots=True)
class _Round:
    runs: int
    survivors: int  # of the round before; each runs on at least once
    work: int  # for each run


def portfolio_cost(problem: PlacementProblem) -> float:
    """What placing a problem from scratch takes out of the retry budget."""
    return 1 + sum(turn.runs * turn.work for turn in _rounds(problem)) / first_work(problem)


def best_layouts(problems: Sequence[PlacementProblem], control: Control) -> Iterator[Attempt]:
    """The smallest, and then, should it fail its proof, the next best. Nothing if no layout came in time."""
    search, blocks, tries = problems[0].spec.search, len(problems[0].scheme.blocks), Counter[int]()
    catching_up = 2 * _rounds(problems[0])[-1].work
    pinned = bool(problems[0].spec.frame.pins)
    for place, attempt in enumerate(_ranked([towards_pins(each) if pinned else each for each in problems], control)):
        tries[id(attempt.problem)] += 1
        if tries[id(attempt.problem)] > _TRIES_PER_SCHEME:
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
        yield finished(attempt, _FINISHING_WORK[search.effort] * blocks, search.seed, control)


def _ranked(problems: Sequence[PlacementProblem], control: Control) -> list[Attempt]:
    """The best layout that came of each start, the smallest first."""
    rounds, unit = _rounds(problems[0]), first_work(problems[0])
    fitting = _Round(2, 2, unit * 2 // 3)
    best: dict[int, Attempt] = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "layoutkit") as pool:
        control.report(f"Squeezing, round 1 of {len(rounds)}")
        candidates = _initial_runs(pool, problems, rounds[0], control)
        for number, turn in enumerate([*rounds[1:], *[fitting] * _FITTING_ROUNDS], 2):
            best |= {id(attempt.start): attempt for attempt in reversed(candidates)}
            if not candidates or control.stopped:
                break
            if turn is fitting and not (any(candidates[0].excess) and control.retries.take(turn.work / unit)):
                break
            size = f"{candidates[0].layout.width} x {candidates[0].layout.height}"
            control.report(f"Squeezing, round {number} of {max(len(rounds), number)}: {size} tiles so far")
            leaders, seed = candidates[: turn.survivors], (problems[0].spec.search.seed * 100 + number) * 100
            runs = [(leaders[place % len(leaders)], turn.work, seed + place) for place in range(turn.runs)]
            candidates = _run(pool, [partial(compacted, *run) for run in runs], control)
    best |= {id(attempt.start): attempt for attempt in reversed(candidates)}
    return sorted(best.values(), key=_standing)


def _initial_runs(
    pool: Executor, problems: Sequence[PlacementProblem], turn: _Round, control: Control
) -> list[Attempt]:
    """Each start is compacted at once, so that a good layout is there if time runs out.

    Schemes take turns; those that got no turn have one if all others failed.
    """
    search = problems[0].spec.search
    care, tuning = 0.4 if search.effort == "quick" else 1, TIDY if search.style == "tidy" else DENSE

    def begin(number: int, control: Control) -> Attempt | None:
        lap, problem = number // len(problems), problems[number % len(problems)]
        # The first start does without CP-SAT, which takes long to import.
        districts = search.cp_sat and number > 0 and len(problem.scheme.blocks) >= _FEWEST_FOR_DISTRICTS
        options = StartOptions(search.seed * 100 + number, _ASPECTS[lap % len(_ASPECTS)], care, districts)
        attempt = first_attempt(problem, tuning, options, control)
        return attempt and compacted(attempt, turn.work, options.seed, control)

    candidates = _run(pool, [partial(begin, number) for number in range(turn.runs)], control)
    for number in range(turn.runs, len(problems)):
        if not candidates and control.retries.take(1):
            candidates = _run(pool, [partial(begin, number)], control)
    return candidates


def _run(pool: Executor, jobs: Sequence[Callable[[Control], Attempt | None]], control: Control) -> list[Attempt]:
    branches = [control.branch() for _ in jobs]
    futures = [pool.submit(job, branch) for job, branch in zip(jobs, branches, strict=True)]
    while wait(futures, timeout=0.1).not_done:
        pass  # on Windows, a wait without a timeout would hold up Ctrl-C
    control.retries.settle(branch.retries for branch in branches)
    return sorted(filter(None, (future.result() for future in futures)), key=_standing)


def _standing(attempt: Attempt) -> tuple[int, int, int, int]:
    """Only a premixed factory may buy area with more ports."""
    ports = 0 if attempt.problem.spec.frame.premixed else len(attempt.problem.scheme.ports())
    return sum(attempt.excess), ports, attempt.layout.area, attempt.layout.objective


def _rounds(problem: PlacementProblem) -> list[_Round]:
    """Rounds suit an even number of cores."""
    effort, blocks = problem.spec.search.effort, len(problem.scheme.blocks)
    if effort == "quick":
        return [_Round(1, 1, 12_000 * (blocks + 10))]
    total = int((6 if effort == "thorough" else 1) * 330_000 * (blocks + 15) * (1 + blocks / 600))
    starts = (8 if blocks < 30 else 6 if blocks < 80 else 4 if blocks < 200 else 2) * (3 if effort == "thorough" else 1)
    second = max(2, starts // 4 * 2)
    return [
        _Round(starts, starts, total * 3 // 10 // starts),
        _Round(second, second, total * 2 // 10 // second),
        _Round(2, 2, total // 12),
        *[_Round(2, 1, total // 18)] * 3,
    ]
