"""Races schemes and seeds on all cores. Rounds are measured in work, so the result is the same on any machine."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

from layoutkit.model.control import Control
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.squeeze import Attempt, finished, first_attempt, squeezed
from layoutkit.place.start import Seed
from layoutkit.place.tuning import DENSE, TIDY

_ASPECTS = (1.0, 1.5, 0.67)
_FEWEST_FOR_DISTRICTS = 30  # blocks; with fewer, annealing alone finds as good a start
_FITTING_ROUNDS = 10  # that a layout still too wide or tall gets, whatever the effort
_FINISHING_WORK = {"quick": 4_000, "normal": 12_000, "thorough": 60_000}  # for each block
_TRIES_PER_SCHEME = 3  # whether a tight scheme keeps its rate can depend on the layout
_MOST_THREADS = 8


@dataclass(frozen=True, slots=True)
class _Round:
    runners: int
    survivors: int  # of the round before; each runs on at least once
    work: int  # for each runner


def race(problems: Sequence[PlacementProblem], control: Control) -> Iterator[Attempt]:
    """The winner, and then, should it fail its proof, the runners-up. Nothing if no layout came in time."""
    request, blocks, tries = problems[0].request, len(problems[0].scheme.blocks), Counter[int]()
    catching_up = 2 * _rounds(request.effort, blocks)[-1].work
    for place, attempt in enumerate(_ranked(problems, control)):
        tries[id(attempt.problem)] += 1
        if tries[id(attempt.problem)] <= _TRIES_PER_SCHEME:
            attempt = squeezed(attempt, catching_up, request.seed, control) if place else attempt
            yield finished(attempt, _FINISHING_WORK[request.effort] * blocks, request.seed, control)


def _ranked(problems: Sequence[PlacementProblem], control: Control) -> list[Attempt]:
    """The best layout that came of each start, the smallest first."""
    request, blocks = problems[0].request, len(problems[0].scheme.blocks)
    rounds = _rounds(request.effort, blocks)
    fitting = _Round(2, 2, 40_000 * (blocks + 20))
    best: dict[int, Attempt] = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "layoutkit") as pool:
        control.report(f"Squeezing, round 1 of {len(rounds)}")
        field = _heats(pool, problems, rounds[0], control)
        for number, turn in enumerate([*rounds[1:], *[fitting] * _FITTING_ROUNDS], 2):
            best |= {id(attempt.start): attempt for attempt in reversed(field)}
            if not field or control.stopped or (turn is fitting and not field[0].excess):
                break
            size = f"{field[0].layout.width} x {field[0].layout.height}"
            control.report(f"Squeezing, round {number} of {max(len(rounds), number)}: {size} tiles so far")
            leaders, seed = field[: turn.survivors], (request.seed * 100 + number) * 100
            runs = [(leaders[place % len(leaders)], turn.work, seed + place) for place in range(turn.runners)]
            field = _run(pool, [partial(squeezed, *run, control) for run in runs])
    best |= {id(attempt.start): attempt for attempt in reversed(field)}
    return sorted(best.values(), key=_standing)


def _heats(pool: Executor, problems: Sequence[PlacementProblem], turn: _Round, control: Control) -> list[Attempt]:
    """The first round. Each start is squeezed at once, so that a good layout is there if time runs out.

    Schemes take turns; those that got no turn have one if all others failed.
    """
    request = problems[0].request
    quick, tuning = request.effort == "quick", TIDY if request.style == "tidy" else DENSE

    def begin(number: int) -> Attempt | None:
        lap, problem = number // len(problems), problems[number % len(problems)]
        # The first start does without CP-SAT, which takes long to import.
        districts = (
            "cp-sat" not in request.without and number > 0 and len(problem.scheme.blocks) >= _FEWEST_FOR_DISTRICTS
        )
        seed = Seed(request.seed * 100 + number, _ASPECTS[lap % len(_ASPECTS)], 0.4 if quick else 1, districts)
        attempt = first_attempt(problem, tuning, seed, control)
        return attempt and squeezed(attempt, turn.work, seed.number, control)

    field = _run(pool, [partial(begin, number) for number in range(turn.runners)])
    for number in range(turn.runners, len(problems)):
        field = field or _run(pool, [partial(begin, number)])
    return field


def _run(pool: Executor, jobs: Sequence[Callable[[], Attempt | None]]) -> list[Attempt]:
    futures = [pool.submit(job) for job in jobs]
    while wait(futures, timeout=0.1).not_done:
        pass  # on Windows, a wait without a timeout would hold up Ctrl-C
    return sorted(filter(None, (future.result() for future in futures)), key=_standing)


def _standing(attempt: Attempt) -> tuple[int, int, int]:
    return attempt.excess, attempt.layout.area, attempt.layout.energy


def _rounds(effort: str, blocks: int) -> list[_Round]:
    """Many starts get a little work each, and the best of them the rest. Rounds suit an even number of cores."""
    if effort == "quick":
        return [_Round(1, 1, 12_000 * (blocks + 10))]
    total = int((6 if effort == "thorough" else 1) * 330_000 * (blocks + 15) * (1 + blocks / 600))
    heats = (8 if blocks < 30 else 6 if blocks < 80 else 4 if blocks < 200 else 2) * (3 if effort == "thorough" else 1)
    semis = max(2, heats // 4 * 2)
    return [
        _Round(heats, heats, total * 3 // 10 // heats),
        _Round(semis, semis, total * 2 // 10 // semis),
        _Round(2, 2, total // 12),
        *[_Round(2, 1, total // 18)] * 3,
    ]
