"""One run of the search: reach a layout in which nothing overlaps, then cut it smaller for as long as it heals."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from layoutkit.compiled import blank
from layoutkit.model.control import Control
from layoutkit.place.anneal import SLOTS, anneal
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
from layoutkit.place.windows import settle_windows
from layoutkit.route.board import reset

_SLICE = 400_000  # work between two looks at the clock
_FIRST_WORK = 60_000  # for each block, before a start is given up as too tight
_SAT_WORK = 20_000  # about what a call of the solver takes, on average
_MOST_LOOSENESS = 6
_STRAIGHT = 1e4  # a price for bending that no seam pays
_FEWEST_TRIALS, _MOST_TRIALS = 2, 24  # cuts to choose from
_FINISHING_ROUNDS = 4
_idle_states: list[State] = []


@dataclass(frozen=True, slots=True)
class Attempt:
    """A working layout, and what is needed to squeeze it further."""

    problem: PlacementProblem
    tuning: Tuning
    start: Start
    layout: Snapshot
    failures: int = 0  # cuts in a row that did not heal
    strain: float = 0.0  # the work that the latest cuts took to heal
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


def load_kernels() -> None:
    """Load the compiled search, or compile it on the first run."""
    with _workspace() as state:
        state.block_count = state.line_count = state.fixture_count = state.forced = 0
        reset(state.board, 2, 2, 0)
        cut(state, 0, 0.0, 0.0)
        redraw(state)
        place_fixtures(state)
        rip_broken(state)
        improve(state, 0, True)
    anneal(blank(SLOTS), 0, 1.0, 1.0)


def first_attempt(problem: PlacementProblem, tuning: Tuning, seed: Seed, control: Control) -> Attempt | None:
    """A loose layout that works. Where none comes, the grid is loosened."""
    for looseness in range(seed.looseness, _MOST_LOOSENESS + 1):
        if control.stopped:
            break
        start = loose_start(problem, replace(seed, looseness=looseness, number=seed.number + 7919 * looseness), control)
        with _workspace() as state:
            search = _Search(state, problem, tuning, start, seed.number, control)
            work = _FIRST_WORK * (search.blocks + 20) * (1 + looseness)
            if not control.stopped and search.mend() and (search.settle(work) or search.ask_sat()):
                return Attempt(problem, tuning, start, search.keep())
    return None


def squeezed(attempt: Attempt, work: int, seed: int, control: Control) -> Attempt:
    with _workspace() as state:
        search = _Search(state, attempt.problem, attempt.tuning, attempt.start, seed, control)
        end = search.spent + work
        while search.spent < end and not control.stopped:
            attempt = search.squeeze_once(attempt, end)
    return attempt


def finished(attempt: Attempt, work: int, seed: int, control: Control) -> Attempt:
    """The same area, made easier on the eye and cheaper to build."""
    layout = attempt.layout
    with _workspace() as state:
        search = _Search(state, attempt.problem, attempt.tuning.for_finishing(), attempt.start, seed, control)
        for _ in range(0 if control.stopped else _FINISHING_ROUNDS):
            fixtures = layout.fixtures.copy()
            fixtures["claimed"] = True  # or the lines would straighten out over their holes
            restore(state, replace(layout, fixtures=fixtures))
            search.wander(work // _FINISHING_ROUNDS)
            if search.settle(work // _FINISHING_ROUNDS // 4):
                layout = search.keep()
    return replace(attempt, layout=layout)


@contextmanager
def _workspace() -> Iterator[State]:
    """A state for one thread. They are large, so those that are done with are used again."""
    try:
        state = _idle_states.pop()
    except IndexError:
        state = blank(STATE)
    yield state
    _idle_states.append(state)


class _Search:
    """A state, loaded with one problem."""

    def __init__(
        self, state: State, problem: PlacementProblem, tuning: Tuning, start: Start, seed: int, control: Control
    ) -> None:
        self.state, self.problem, self.tuning, self.control = state, problem, tuning, control
        self.blocks = len(problem.scheme.blocks)
        self.random = random.Random(seed)
        self.overhead = 0  # the work done outside the move loop
        self.fewest_clashes = math.inf  # in the latest negotiation
        load(state, problem, start)
        tuning.apply(state)
        state.random = self.random.getrandbits(62)
        calm(state)

    @property
    def spent(self) -> int:
        return int(self.state["search"]["expanded"] + WORK_PER_MOVE * self.state["moves"]) + self.overhead

    def keep(self) -> Snapshot:
        calm(self.state)
        return take(self.state)

    def mend(self) -> bool:
        rip_broken(self.state)
        return improve(self.state, 0, True)

    def wander(self, work: int) -> None:
        """Make moves anywhere, which shortens the lines and so frees tiles."""
        end = self.spent + work
        while self.spent < end and not self.control.stopped:
            improve(self.state, min(end - self.spent, _SLICE), False)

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

    def ask_sat(self) -> bool:
        """Hand the last few overlaps of a stuck negotiation to SAT."""
        if "sat" in self.problem.request.without or self.control.stopped:
            return False
        self.overhead += _SAT_WORK
        return settle_windows(self.state, self.control) and self.settle(_SAT_WORK)

    def squeeze_once(self, attempt: Attempt, end: int) -> Attempt:
        """Polish, cut and heal. While cuts heal easily, little is spent on preparing them."""
        tuning = self.tuning
        repair = tuning.repair_work * math.sqrt(self.blocks) * attempt.patience
        restore(self.state, attempt.layout)
        self.wander(int(tuning.least_polish * self.blocks + tuning.polish_share * attempt.strain))
        if self.settle(repair / 2):
            attempt = replace(attempt, layout=self.keep())
        trial, began = self._best_cut(attempt), self.spent
        if trial is None:
            return replace(attempt, failures=attempt.failures + 1, strain=repair)
        restore(self.state, trial)
        repair = min(repair, max(end - self.spent, repair / 4))
        healed = self.settle(repair) or (self.fewest_clashes <= 2 and self.spent < end and self.settle(repair))
        healed = healed or self.ask_sat()
        attempt = replace(attempt, strain=(attempt.strain + self.spent - began) / 2)
        if healed:
            return replace(attempt, layout=self.keep(), failures=0)
        return replace(attempt, failures=attempt.failures + 1, patience=attempt.patience * tuning.repair_growth)

    def _best_cut(self, attempt: Attempt) -> Snapshot | None:
        """Of several cuts, the one that adds least energy for the area that it saves."""
        layout, best, least = attempt.layout, None, math.inf
        sides, too_long = (layout.width, layout.height), _excess(self.problem, layout)
        longest = [max(layout.blocks[side][layout.blocks["present"]]) for side in ("width", "height")]
        axes = [axis for axis in (0, 1) if sides[axis] > longest[axis] and (too_long[axis] or not any(too_long))]
        end = self.spent + self.tuning.trial_share * attempt.strain
        for trial in range(_MOST_TRIALS if axes else 0):
            if trial >= _FEWEST_TRIALS and best and self.spent > end:
                break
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
