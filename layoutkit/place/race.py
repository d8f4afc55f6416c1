"""Races schemes and seeds on all cores. Rounds are measured in work, so the result is the same on any machine."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache

from layoutkit.model.control import Control
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.squeeze import Attempt, finished, first_attempt, squeezed
from layoutkit.place.start import Seed
from layoutkit.place.tuning import DENSE, TIDY

_ASPECTS = (1.0, 1.5, 0.67)
_EXTRA_ROUNDS = 12  # that a layout still too wide or tall gets, whatever the effort


@dataclass(frozen=True, slots=True)
class Solvers:
    """The benchmark switches these off, to show what each earns."""

    districts: bool = True
    windows: bool = True


@dataclass(frozen=True, slots=True)
class _Round:
    runners: int
    work: int  # for each of them


@cache
def _pool() -> ThreadPoolExecutor:
    """One pool for all races, since each of its threads keeps a large workspace."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 8), thread_name_prefix="layoutkit")


def race(problems: Sequence[PlacementProblem], control: Control, solvers: Solvers) -> list[Attempt]:
    """The best layout of each scheme that got one, the smallest first. Empty if none came in time."""
    request, blocks = problems[0].request, len(problems[0].scheme.blocks)
    rounds, tuning = _rounds(request.effort, blocks), TIDY if request.style == "tidy" else DENSE

    def begin(number: int) -> Attempt | None:
        lap = number // len(problems)
        seed = Seed(
            request.seed * 1000 + number,
            aspect=_ASPECTS[lap % len(_ASPECTS)],
            care=0.4 if request.effort == "quick" else 1,
        )
        return first_attempt(problems[number % len(problems)], tuning, seed, control)

    entrants = rounds[0].runners if rounds else 1
    field = [attempt for attempt in _pool().map(begin, range(entrants)) if attempt]
    for number in range(entrants, len(problems)):
        field = field or [attempt for attempt in [begin(number)] if attempt]
    best: dict[int, Attempt] = {}
    for index in range(len(rounds) + _EXTRA_ROUNDS):
        field.sort(key=_standing)
        if not field or control.stopped or (index >= len(rounds) and not field[0].excess):
            break
        best |= {id(attempt.problem): attempt for attempt in reversed(field)}
        control.report(f"Squeezing: {field[0].layout.width} x {field[0].layout.height} tiles so far")
        turn = rounds[index] if index < len(rounds) else _Round(2, 20_000 * (blocks + 20))
        seeds = [(request.seed * 1000 + index) * 1000 + runner for runner in range(turn.runners)]
        field = list(
            _pool().map(squeezed, _chosen(field, turn), [turn.work] * len(seeds), seeds, [control] * len(seeds))
        )
    field.sort(key=_standing)
    if field and rounds:
        field[0] = finished(field[0], 6000 * blocks, request.seed, control)
    best |= {id(attempt.problem): attempt for attempt in reversed(field)}
    return sorted(best.values(), key=_standing)


def _standing(attempt: Attempt) -> tuple[int, int, int]:
    return attempt.excess, attempt.layout.area, attempt.layout.energy


def _chosen(field: Sequence[Attempt], turn: _Round) -> list[Attempt]:
    """The leaders run on. Where places are left, they run more than once."""
    return [replace(field[place % len(field)]) for place in range(turn.runners)]


def _rounds(effort: str, blocks: int) -> list[_Round]:
    if effort == "quick":
        return []
    total = int((5 if effort == "thorough" else 1) * 250_000 * (blocks + 5))
    heats = (6 if blocks < 60 else 4 if blocks < 150 else 2) * (2 if effort == "thorough" else 1)
    return [_Round(heats, total // 3 // heats), *[_Round(2, total // 12)] * 4]
