"""The kernels' state, loaded with one problem, and the steps of a search as Python calls them."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager

from layoutkit.grid.board import reset
from layoutkit.jit.records import blank
from layoutkit.model.control import Control
from layoutkit.place.initial.anneal import Slots, anneal
from layoutkit.place.initial.sequence_pair import FloorPlan, anneal_floor
from layoutkit.place.initial.start import LooseStart
from layoutkit.place.kernels.broken import rip_broken
from layoutkit.place.kernels.cut import cut
from layoutkit.place.kernels.fixtures import place_fixtures
from layoutkit.place.kernels.negotiate import negotiate, work_done
from layoutkit.place.kernels.pieces import redraw
from layoutkit.place.kernels.state import Placer
from layoutkit.place.load import load
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.snapshot import SavedSolution, reset_history, save
from layoutkit.place.tuning import Tuning

_SLICE = 400_000  # work between two looks at the clock
_GREEDS = (1, 2, 4, 8)
_NEARLY_LEGAL = 3  # overlaps
_idle_states: list[Placer] = []


def load_move_loop() -> None:
    """Load it compiled, with the kernels that share its code, or compile them on the first run."""
    negotiate(blank(Placer), 0, True)
    with _workspace() as state:
        state.instance.block_count = state.instance.line_count = state.solution.fixture_count = 0
        reset(state.board, 2, 2)
        cut(state, 0, 0.0, 0.0)
        redraw(state)
        place_fixtures(state)
        rip_broken(state)
        state.transaction.forced = False


def load_annealers() -> None:
    anneal(blank(Slots), 0, 1.0, 1.0)
    anneal_floor(blank(FloorPlan), 0, 1.0, 1.0)


@contextmanager
def _workspace() -> Iterator[Placer]:
    """A state for one thread. They are large, so those that are done with are used again."""
    try:
        state = _idle_states.pop()
    except IndexError:
        state = blank(Placer)
    yield state
    _idle_states.append(state)


@contextmanager
def local_search(
    problem: PlacementProblem, tuning: Tuning, start: LooseStart, seed: int, control: Control
) -> Iterator["LocalSearch"]:
    with _workspace() as state:
        load(state, problem, start)
        tuning.apply(state)
        yield LocalSearch(state, seed, control)


class LocalSearch:
    def __init__(self, state: Placer, seed: int, control: Control) -> None:
        self.state, self.control, self.random = state, control, random.Random(seed)
        self.fewest_overlaps = math.inf  # in the latest `legalise`
        self._overhead = 0  # the work done outside the move loop
        state.rng.state = self.random.getrandbits(62)
        reset_history(state)

    @property
    def spent(self) -> int:
        return work_done(self.state) + self._overhead

    def keep(self) -> SavedSolution:
        reset_history(self.state)
        return save(self.state)

    def route_broken(self) -> bool:
        """Route all that does not fit together, over whatever is in the way. False if some line has no route at all."""
        costs = self.state.board.costs
        weight = int(costs.weight)
        for greed in _GREEDS:  # on a large, crowded map A* may run out of nodes
            costs.weight, began = weight * greed, self.spent
            rip_broken(self.state)
            if (routed := negotiate(self.state, 0, True)) or self.spent - began < _SLICE:
                break
        costs.weight = weight
        return routed

    def cut(self, axis: int, bend: float, noise: float) -> bool:
        """Remove a column (`axis` 0) or a row, and route what that broke."""
        cut(self.state, axis, bend, noise)
        redraw(self.state)
        self._overhead += self.state.board.tiles + 1000
        return self.route_broken()

    def optimise(self, work: int) -> None:
        """Make moves anywhere, which shortens the lines and so frees tiles."""
        end = self.spent + work
        while self.spent < end and not self.control.stopped:
            self._negotiate(min(end - self.spent, _SLICE), until_legal=False)

    def legalise(self, work: float, patience: float = math.inf) -> bool:
        """Negotiate until nothing overlaps and all has power. Give up after `patience` work with no progress."""
        state, board, end = self.state, self.state.board, self.spent + int(work)
        self.fewest_overlaps, progressed = math.inf, self.spent
        while True:
            if board.overlaps == 0:
                self._overhead += board.tiles + 500
                if place_fixtures(state) and board.overlaps == 0:
                    return True
            stalled = self.spent >= progressed + patience and self.fewest_overlaps > _NEARLY_LEGAL
            if self.spent >= end or stalled or self.control.stopped:
                return False
            # With no overlap but no room for a pole, a short spell of moves may open a hole.
            spell = _SLICE if board.overlaps else 200 * state.instance.first_beacon
            self._negotiate(min(end - self.spent, spell), until_legal=board.overlaps > 0)
            if state.negotiation.fewest_overlaps < self.fewest_overlaps:
                self.fewest_overlaps, progressed = state.negotiation.fewest_overlaps, self.spent

    def _negotiate(self, work: int, *, until_legal: bool) -> None:
        if not negotiate(self.state, work, until_legal):
            redraw(self.state)
