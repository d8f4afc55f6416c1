"""One run of the search: reach a layout in which nothing overlaps, then cut it smaller for as long as it heals."""

import math
import random
import threading
from dataclasses import dataclass, replace

from layoutkit.compiled import blank
from layoutkit.model.control import Control
from layoutkit.place.cut import cut, rip_broken
from layoutkit.place.fixtures import place_fixtures
from layoutkit.place.load import load
from layoutkit.place.negotiate import WORK_PER_MOVE, improve
from layoutkit.place.pieces import redraw
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.snapshot import Snapshot, calm, restore, take
from layoutkit.place.start import Seed, Start, loose_start
from layoutkit.place.state import STATE, State
from layoutkit.place.tuning import Tuning

_SLICE = 400_000  # work between two looks at the clock
_FIRST_WORK = 60_000  # for each block, before a start is given up as too tight
_MOST_LOOSENESS = 6
_STRAIGHT = 1e4  # a price for bending that no seam pays
_workspaces = threading.local()


@dataclass(frozen=True, slots=True)
class Attempt:
    """A working layout, and what is needed to squeeze it further."""

    problem: PlacementProblem
    tuning: Tuning
    start: Start
    layout: Snapshot
    failures: int = 0  # cuts in a row that did not heal
    patience: float = 1.0  # scales the work that a cut gets

    @property
    def excess(self) -> int:
        """The columns and rows by which it passes the request's limits."""
        return sum(_excess(self.problem, self.layout))


def _excess(problem: PlacementProblem, layout: Snapshot) -> tuple[int, int]:
    request = problem.request
    return (
        max(0, layout.width - (request.max_width or layout.width)),
        max(0, layout.height - (request.max_height or layout.height)),
    )


def first_attempt(problem: PlacementProblem, tuning: Tuning, seed: Seed, control: Control) -> Attempt | None:
    """A loose layout that works. Where none comes, the grid is loosened."""
    for looseness in range(seed.looseness, _MOST_LOOSENESS + 1):
        if control.stopped:
            break
        start = loose_start(problem, replace(seed, looseness=looseness, number=seed.number + 101 * looseness))
        search = _Search(problem, tuning, start, seed.number, control)
        if search.mend() and search.settle(_FIRST_WORK * (search.blocks + 20) * (1 + looseness)):
            return Attempt(problem, tuning, start, search.keep())
    return None


def squeezed(attempt: Attempt, work: int, seed: int, control: Control) -> Attempt:
    search = _Search(attempt.problem, attempt.tuning, attempt.start, seed, control)
    end = search.spent + work
    while search.spent < end and not control.stopped:
        attempt = search.squeeze_once(attempt, end)
    return attempt


def finished(attempt: Attempt, work: int, seed: int, control: Control) -> Attempt:
    """The same area, made easier on the eye and cheaper to build."""
    search = _Search(attempt.problem, attempt.tuning.for_finishing(), attempt.start, seed, control)
    layout, rounds = attempt.layout, 4
    for _ in range(rounds):
        if control.stopped:
            break
        restore(search.state, replace(layout, fixtures=_all_claimed(layout)))
        improve(search.state, work // rounds, False)
        if search.settle(work // rounds // 4):
            layout = search.keep()
    return replace(attempt, layout=layout)


def _all_claimed(layout: Snapshot) -> object:
    fixtures = layout.fixtures.copy()
    fixtures["claimed"] = True
    return fixtures


class _Search:
    """This thread's state, loaded with one problem."""

    def __init__(self, problem: PlacementProblem, tuning: Tuning, start: Start, seed: int, control: Control) -> None:
        if not hasattr(_workspaces, "state"):
            _workspaces.state = blank(STATE)
        self.state: State = _workspaces.state
        self.problem, self.tuning, self.control = problem, tuning, control
        self.blocks = len(problem.scheme.blocks)
        self.random = random.Random(seed)
        self.overhead = 0
        load(self.state, problem, start)
        tuning.apply(self.state)
        self.state.random = self.random.getrandbits(62)
        calm(self.state)

    @property
    def spent(self) -> int:
        return int(self.state["search"]["expanded"] + WORK_PER_MOVE * self.state["moves"]) + self.overhead

    def keep(self) -> Snapshot:
        calm(self.state)
        return take(self.state)

    def mend(self) -> bool:
        rip_broken(self.state)
        return improve(self.state, 0, True)

    def settle(self, work: float) -> bool:
        """Negotiate until nothing overlaps and all has power."""
        state, end = self.state, self.spent + int(work)
        self.fewest_clashes = math.inf
        while True:
            if state["board"]["clashes"] == 0:
                self.overhead += int(state["board"]["tiles"]) + 500
                if place_fixtures(state) and state["board"]["clashes"] == 0:
                    return True
            if self.spent >= end or self.control.stopped:
                return False
            until_clear = bool(state["board"]["clashes"])
            improve(state, min(end - self.spent, _SLICE if until_clear else 200 * self.blocks), until_clear)
            self.fewest_clashes = min(self.fewest_clashes, state["fewest_clashes"])

    def squeeze_once(self, attempt: Attempt, end: int) -> Attempt:
        tuning = self.tuning
        repair = tuning.repair_work * math.sqrt(self.blocks) * attempt.patience
        restore(self.state, attempt.layout)
        improve(self.state, tuning.polish_per_block * self.blocks * (3 if attempt.failures else 1), False)
        if self.settle(repair / 2):
            attempt = replace(attempt, layout=self.keep())
        trial = self._best_cut(attempt)
        if trial is not None:
            restore(self.state, trial)
            repair = min(repair, max(end - self.spent, repair / 4))
            if self.settle(repair) or (self.fewest_clashes <= 2 and self.spent < end and self.settle(repair)):
                return replace(attempt, layout=self.keep(), failures=0)
        return replace(attempt, failures=attempt.failures + 1, patience=attempt.patience * tuning.repair_growth)

    def _best_cut(self, attempt: Attempt) -> Snapshot | None:
        """Of several cuts, the one that adds least energy for the area that it saves."""
        layout, best, least = attempt.layout, None, math.inf
        sides, too_long = (layout.width, layout.height), _excess(self.problem, layout)
        longest = [max(layout.blocks[side][layout.blocks["present"]]) for side in ("width", "height")]
        axes = [axis for axis in (0, 1) if sides[axis] > longest[axis] and (too_long[axis] or not any(too_long))]
        for trial in range(self.tuning.trial_cuts if axes else 0):
            axis = axes[trial % len(axes)]
            bend = _STRAIGHT if self.tuning.keep_rows and axis else 0.02 + 0.6 * self.random.random() ** 3
            restore(self.state, layout)
            cut(self.state, axis, bend, 0.15 + 1.2 * self.random.random())
            redraw(self.state)
            self.overhead += int(self.state["board"]["tiles"]) + 1000
            if self.mend():
                harm = (self.state["board"]["energy"] - layout.energy) / sides[1 - axis] + 20
                harm *= 1 + 0.3 * min(attempt.failures, 2) * self.random.random()
                if harm < least:
                    best, least = take(self.state), harm
        return best
