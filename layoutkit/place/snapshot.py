"""A solution, kept apart from the state in which it was made."""

from dataclasses import dataclass

from layoutkit.grid.board import BLOCK_USERS, PathStep
from layoutkit.grid.limits import MARGIN
from layoutkit.jit.records import Array, as_numpy, clear, copied, copy_into
from layoutkit.model.geometry import Tile
from layoutkit.place.kernels.pieces import redraw
from layoutkit.place.kernels.state import Fixture, PlacedBlock, PlacedStop, Placer, RoutedLine


@dataclass(frozen=True, slots=True)
class SavedSolution:
    width: int
    height: int
    stride: int
    objective: int
    blocks: Array[PlacedBlock]
    lines: Array[RoutedLine]
    stops: Array[PlacedStop]
    steps: Array[PathStep]
    fixtures: Array[Fixture]

    @property
    def area(self) -> int:
        return self.width * self.height

    def tile(self, number: int) -> Tile:
        y, x = divmod(number, self.stride)
        return x - MARGIN, y - MARGIN


def save(state: Placer) -> SavedSolution:
    board, instance, solution = state.board, state.instance, state.solution
    return SavedSolution(
        board.width,
        board.height,
        board.stride,
        board.objective,
        copied(solution.blocks, instance.block_count),
        copied(solution.lines, instance.line_count),
        copied(solution.stops, instance.stop_count),
        copied(solution.steps, instance.step_count),
        copied(solution.fixtures, solution.fixture_count),
    )


def restore(state: Placer, saved: SavedSolution, *, claim_fixtures: bool = False) -> None:
    """Put a solution back into a state that has its problem loaded, and forget all past overlaps."""
    solution = state.solution
    state.board.width, state.board.height, solution.fixture_count = saved.width, saved.height, len(saved.fixtures)
    copy_into(solution.blocks, saved.blocks)
    copy_into(solution.lines, saved.lines)
    copy_into(solution.stops, saved.stops)
    copy_into(solution.steps, saved.steps)
    copy_into(solution.fixtures, saved.fixtures)
    for index in range(solution.fixture_count if claim_fixtures else 0):
        solution.fixtures[index].claimed = True
    reset_history(state)


def reset_history(state: Placer) -> None:
    """Forget past overlaps, and count the solution afresh."""
    negotiation, tiles, cost = state.negotiation, state.board.tiles, state.settings.overlap_cost
    as_numpy(state.board.overlap_costs)[:, :tiles] = cost
    as_numpy(negotiation.beacon_costs)[: state.instance.block_count] = BLOCK_USERS * cost
    clear(negotiation.has_history, tiles)
    clear(negotiation.overused, tiles)
    negotiation.overlap_count, state.transaction.forced = 0, False
    redraw(state)
