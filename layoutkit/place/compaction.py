"""One run of the search: reach a legal layout, then cut it smaller for as long as it can be made legal again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from layoutkit.model.control import Control
from layoutkit.place.initial.floor_plan import floor_plans
from layoutkit.place.initial.start import LooseStart, StartOptions, loose_start
from layoutkit.place.load import require_capacity
from layoutkit.place.local_search import LocalSearch, local_search
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.snapshot import SavedSolution, restore, save
from layoutkit.place.tuning import Tuning

_PATIENCE = 0.25  # of a first placement's work, without fewer overlaps than before
_FEWEST_TRIALS, _MOST_TRIALS = 2, 24  # cuts to choose from
_FINISHING_ROUNDS = 4
_MOST_SETBACKS = 3
_PAST_THE_STACK = 8  # columns that one too many counts for, since the whole stack grows with it


@dataclass(frozen=True, slots=True)
class Attempt:
    """A working layout, and what is needed to make it smaller."""

    problem: PlacementProblem
    tuning: Tuning
    start: LooseStart
    layout: SavedSolution
    failures: int = 0  # cuts in a row that could not be legalised
    recent_work: float = 0.0  # that the latest cuts took to legalise
    repair_scale: float = 1.0  # of the work that a cut gets
    unframed: bool = False  # it could not be set on its pins

    @property
    def excess(self) -> tuple[int, int]:
        """The columns and the rows by which it passes the frame's limits."""
        frame, layout = self.problem.spec.frame, self.layout
        return (
            max(0, layout.width - (frame.max_width or layout.width)),
            max(0, layout.height - (frame.max_height or layout.height)),
        )

    @property
    def size(self) -> int:
        """The area that counts."""
        width, free = self.layout.width, self.problem.spec.frame.stack_width
        return self.layout.height * (free + _PAST_THE_STACK * max(width - free, 0) if free else width)

    @property
    def standing(self) -> tuple[int, int]:
        """The lower, the better."""
        return sum(self.excess), self.tuning.tile * self.size + self.layout.objective


def first_work(problem: PlacementProblem) -> int:
    """The work after which the tightest start is given up. It is the unit of the retry budget."""
    return 60_000 * (len(problem.scheme.blocks) + 20)


def first_attempts(
    problem: PlacementProblem, tuning: Tuning, options: StartOptions, control: Control
) -> Iterator[Attempt | None]:
    """A loose layout that works, or None. Each further one has more room, and gets more work."""
    require_capacity(problem)
    starts = floor_plans(problem, problem.rows, options, control) if problem.rows else _grids(problem, options, control)
    for looseness, (posed, start) in enumerate(starts):
        with local_search(posed, tuning, start, options.seed, control) as search:
            work = first_work(problem) * (1 + looseness)
            legal = not control.stopped and search.route_broken() and search.legalise(work, patience=work * _PATIENCE)
            attempt = Attempt(posed, tuning, start, search.keep()) if legal else None
        yield attempt


def _grids(
    problem: PlacementProblem, options: StartOptions, control: Control
) -> Iterator[tuple[PlacementProblem, LooseStart]]:
    for looseness in count():
        loosened = replace(options, looseness=looseness, seed=options.seed + 7919 * looseness)
        yield problem, loose_start(problem, loosened, control)


def compacted(attempt: Attempt, work: int, seed: int, control: Control) -> Attempt:
    """Each step shortens the routes, removes a row or column by seam carving, and legalises.

    A cut may cost more in tunnels and curves than its area is worth. After a few such, the search goes back.
    """
    best, setbacks = attempt, 0
    with local_search(attempt.problem, attempt.tuning, attempt.start, seed, control) as search:
        end = search.spent + work
        while search.spent < end and not control.stopped:
            attempt = _shortened(search, attempt)
            setbacks = setbacks + 1 if attempt.layout.area < best.layout.area else 0
            if attempt.standing < best.standing:
                best, setbacks = attempt, 0
            elif setbacks >= _MOST_SETBACKS:
                attempt, setbacks = replace(attempt, layout=best.layout, failures=2), 0
            attempt = _cut(search, attempt, end)
    return attempt if attempt.standing <= best.standing else replace(attempt, layout=best.layout)


def finished(attempt: Attempt, work: int, seed: int, control: Control) -> Attempt:
    """The same area, made easier on the eye and cheaper to build."""
    layout = attempt.layout
    with local_search(attempt.problem, attempt.tuning.for_finishing(), attempt.start, seed, control) as search:
        for _ in range(0 if control.stopped else _FINISHING_ROUNDS):
            restore(search.state, layout, claim_fixtures=True)  # or the lines would straighten out over their holes
            search.optimise(work // _FINISHING_ROUNDS)
            if search.legalise(work // _FINISHING_ROUNDS // 4):
                layout = search.keep()
    return replace(attempt, layout=layout)


def _repair_work(attempt: Attempt) -> float:
    return attempt.tuning.repair_work * math.sqrt(len(attempt.problem.scheme.blocks)) * attempt.repair_scale


def _shortened(search: LocalSearch, attempt: Attempt) -> Attempt:
    """The more work the last cuts took to legalise, the more goes into this."""
    tuning, blocks = attempt.tuning, len(attempt.problem.scheme.blocks)
    restore(search.state, attempt.layout)
    search.optimise(int(tuning.least_optimising * blocks + tuning.optimising_share * attempt.recent_work))
    return replace(attempt, layout=search.keep()) if search.legalise(_repair_work(attempt) / 2) else attempt


def _cut(search: LocalSearch, attempt: Attempt, end: int) -> Attempt:
    tuning, repair = attempt.tuning, _repair_work(attempt)
    trial, began = _best_cut(search, attempt), search.spent
    if trial is None:
        return replace(attempt, failures=attempt.failures + 1, recent_work=repair)
    restore(search.state, trial)
    repair = min(repair, max(end - search.spent, repair / 4))
    legal = search.legalise(repair) or (search.fewest_overlaps <= 2 and search.spent < end and search.legalise(repair))
    attempt = replace(attempt, recent_work=(attempt.recent_work + search.spent - began) / 2)
    if legal:
        return replace(attempt, layout=search.keep(), failures=0)
    return replace(attempt, failures=attempt.failures + 1, repair_scale=attempt.repair_scale * tuning.repair_growth)


def _best_cut(search: LocalSearch, attempt: Attempt) -> SavedSolution | None:
    """Of several cuts, the one that adds least to the objective for the area that it saves."""
    layout, chance, best, least = attempt.layout, search.random, None, math.inf
    sides, too_long = (layout.width, layout.height), attempt.excess
    present = [block for block in layout.blocks if block.present]
    longest = max(block.width for block in present), max(block.height for block in present)
    shortest = max(longest[0], attempt.problem.spec.frame.stack_width or 0), longest[1]
    axes = [axis for axis in (0, 1) if sides[axis] > shortest[axis] and (too_long[axis] or not any(too_long))]
    end = search.spent + attempt.tuning.trial_share * attempt.recent_work
    for trial in range(_MOST_TRIALS if axes else 0):
        if trial >= _FEWEST_TRIALS and best and search.spent > end:
            break
        axis = axes[trial % len(axes)]
        bend = 0.02 + 0.6 * chance.random() ** 3
        restore(search.state, layout)
        if search.cut(axis, bend, 0.15 + 1.2 * chance.random()):
            harm = (search.state.board.objective - layout.objective) / sides[1 - axis] + 20
            harm /= _PAST_THE_STACK if attempt.problem.spec.frame.stack_width and not axis else 1
            harm *= 1 + 0.3 * min(attempt.failures, 2) * chance.random()
            if harm < least:
                best, least = save(search.state), harm
    return best
