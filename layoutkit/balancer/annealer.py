"""Python's side of the search: puts a drawing on the board, anneals it, and reads it back."""

from layoutkit.balancer.anneal import LEAST_OVERLAP_COST, anneal, set_up
from layoutkit.balancer.drawing import Drawing, PathPiece, Spot, Wiring
from layoutkit.balancer.state import NONE, UNROUTED, BalancerState
from layoutkit.grid.board import PLAIN, TUNNEL, reset, tile_at
from layoutkit.grid.search import UNBOUNDED
from layoutkit.jit.records import as_numpy, blank
from layoutkit.model.control import Control
from layoutkit.model.geometry import Direction, Tile

_SLICE = 2_000_000  # of work between two looks at the clock
_LOAD_WORK = 600  # for each strand: what Python takes to redraw it, in expansions
_WAYS = tuple(Direction)


def load_kernels() -> None:
    """Load the kernels, which are compiled on first use."""
    state = blank(BalancerState)
    set_up(state)
    anneal(state, 0, 1.0, True)


class Annealer:
    """Holds one drawing at a time. `work` counts all that it has done, in expansions of A*."""

    def __init__(self, reach: int, seed: int, control: Control) -> None:
        self.work = 0
        self._state, self._control = blank(BalancerState), control
        self._state.rng.state = seed % (1 << 62)
        costs, query = self._state.board.costs, self._state.search.query
        # A tile underground costs less than one on the surface, where room is short.
        costs.piece, costs.curve, costs.tunnel, costs.tunnel_tile = 4, 1, 2, 3
        costs.estimate, costs.weight = costs.tunnel_tile, 100
        query.reach = query.cheap_reach = reach

    @property
    def is_legal(self) -> bool:
        return not self._state.board.overlaps

    def load(self, drawing: Drawing) -> int | None:
        """Gives its cost, with its overlaps, or None if its splitters do not fit."""
        state, board = self._state, self._state.board
        reset(board, drawing.width, drawing.height)
        as_numpy(board.overlap_costs)[:, : board.tiles] = LEAST_OVERLAP_COST
        state.inputs, state.ports = drawing.inputs, drawing.inputs + drawing.outputs
        state.unit_count, state.strand_count = len(drawing.spots), len(drawing.wirings)
        for index, spot in enumerate(drawing.spots):
            unit = state.now.units[index]
            unit.tile, unit.heading, unit.halves = tile_at(board, *spot.tile), spot.heading, 1 + (index >= state.ports)
            unit.takes[0] = unit.takes[1] = unit.gives[0] = unit.gives[1] = NONE
        for index, wiring in enumerate(drawing.wirings):
            self._load_strand(index, wiring, drawing.spots[wiring.tail].heading)
        state.search.query.max_expansions = UNBOUNDED
        self.work += _LOAD_WORK * len(drawing.wirings)
        return board.objective if set_up(state) else None

    def _load_strand(self, index: int, wiring: Wiring, heading: Direction) -> None:
        now = self._state.now
        strand = now.strands[index]
        strand.tail, strand.tail_side, strand.head, strand.head_side, strand.group = wiring[:5]
        now.units[wiring.tail].gives[wiring.tail_side] = now.units[wiring.head].takes[wiring.head_side] = index
        strand.count = UNROUTED if wiring.path is None else len(wiring.path)
        for step, piece in zip(strand.steps, wiring.path or (), strict=False):
            step.tile, step.arrives, step.leaves = tile_at(self._state.board, *piece.tile), heading, piece.heading
            step.kind, step.span, heading = TUNNEL if piece.span else PLAIN, piece.span, piece.heading

    def run(self, work: int, temperature: float, *, until_legal: bool) -> None:
        while work > 0 and not (until_legal and self.is_legal) and not self._control.stopped:
            spent = anneal(self._state, min(work, _SLICE), temperature, until_legal)
            self.work, work = self.work + spent, work - spent

    def drawing(self) -> Drawing:
        state = self._state
        units = (state.now.units[index] for index in range(state.unit_count))
        spots = tuple(Spot(self._tile(unit.tile), _WAYS[unit.heading]) for unit in units)
        wirings = []
        for strand in (state.now.strands[index] for index in range(state.strand_count)):
            steps = (strand.steps[place] for place in range(strand.count))
            path = tuple(PathPiece(self._tile(step.tile), _WAYS[step.leaves], step.span) for step in steps)
            ends = strand.tail, strand.tail_side, strand.head, strand.head_side
            wirings.append(Wiring(*ends, strand.group, None if strand.count == UNROUTED else path))
        outputs = state.ports - state.inputs
        return Drawing(state.board.width, state.board.height, state.inputs, outputs, spots, tuple(wirings))

    def _tile(self, place: int) -> Tile:
        return self._state.board.x[place], self._state.board.y[place]
