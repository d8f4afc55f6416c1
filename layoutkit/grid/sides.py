"""The tiles on the map's sides where a path may begin or end."""

from layoutkit.grid.board import Board, exits, side_length
from layoutkit.grid.search import UNBOUNDED, Endpoint
from layoutkit.jit.decorators import kernel


@kernel
def along_side(board: Board, side: int, tile: int) -> int:
    return board.y[tile] if side & 1 else board.x[tile]


@kernel
def usable_span(board: Board, end: Endpoint, side: int) -> tuple[int, int]:
    """The first tile along a side that the endpoint allows, and the one past its last."""
    if not (end.sides >> side) & 1:
        return 0, 0
    return end.skip_first[side], side_length(board, side) - end.skip_last[side]


@kernel
def tiles_to_side(board: Board, end: Endpoint, tile: int) -> int:
    """To the nearest tile that the endpoint allows."""
    x, y, best = board.x[tile], board.y[tile], UNBOUNDED
    for side in range(4):
        first, stop = usable_span(board, end, side)
        if first < stop:
            along = y if side & 1 else x
            away = y if side == 0 else board.width - 1 - x if side == 1 else board.height - 1 - y if side == 2 else x
            best = min(best, away + max(max(first - along, along - stop + 1), 0))
    return best


@kernel
def leaves_at(board: Board, end: Endpoint, tile: int, heading: int) -> bool:
    if not exits(board, tile, heading, end.sides):
        return False
    first, stop = usable_span(board, end, heading)
    return first <= along_side(board, heading, tile) < stop
