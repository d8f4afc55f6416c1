"""Seam carving: takes one column or row out of a layout, along the path that breaks least.

For a cut along `axis` 0 the layout loses a column: `u` is x and `v` is y. For axis 1 they swap.
"""

from layoutkit.grid.board import DIRECT, PIPE, PLAIN, TUNNEL, Board, PathStep, far_end, next_tile, tile_at
from layoutkit.jit.decorators import entry, kernel
from layoutkit.jit.rng import uniform
from layoutkit.place.kernels.pieces import centre_tile
from layoutkit.place.kernels.state import Placer, RoutedLine

# The harm of deleting a tile that holds each of these, or of shifting one part of it against the rest.
_BLOCK_HARM, _INSERTER_HARM, _DIRECT_HARM, _PIECE_HARM = 4, 4, 8, 2
_LINE_SHEAR, _DIRECT_SHEAR, _INSERTER_SHEAR = 2.5, 0.7, 0.5


@kernel
def _u(board: Board, axis: int, tile: int) -> int:
    return board.y[tile] if axis else board.x[tile]


@kernel
def _tie(state: Placer, axis: int, a: int, b: int, harm: float) -> None:
    """Two tiles in line should stay in line."""
    if _u(state.board, axis, a) == _u(state.board, axis, b):
        for tile in range(min(a, b), max(a, b), 1 if axis else state.board.stride):
            state.seam.tiles[tile].shear += harm


@kernel
def _runs_across(step: PathStep, axis: int) -> bool:
    """Whether a step is a straight piece that the cut can simply remove."""
    return step.kind == PLAIN and step.arrives == step.leaves and step.leaves & 1 != axis


@kernel
def _weigh_harm(state: Placer, axis: int) -> None:
    board, solution, harm = state.board, state.solution, state.seam.tiles
    for tile in range(board.tiles):
        harm[tile].delete = harm[tile].shear = 0
    for index in range(state.instance.block_count):
        block = solution.blocks[index]
        for count in range(block.width * block.height if block.present else 0):
            across, down = count % block.width, count // block.width
            under = harm[block.corner + down * board.stride + across]
            under.delete += _BLOCK_HARM
            if across + 1 < block.width if axis else down + 1 < block.height:
                under.shear += _BLOCK_HARM
    for index in range(state.instance.line_count):
        line = solution.lines[index]
        for which in range(line.first_step, line.first_step + line.step_count):
            step = solution.steps[which]
            if step.kind == DIRECT:
                harm[step.tile].delete += _DIRECT_HARM
                _tie(state, axis, step.tile - board.ahead[step.leaves], next_tile(board, step), _DIRECT_SHEAR)
                continue
            if not _runs_across(step, axis):
                harm[step.tile].delete += _PIECE_HARM
            if step.span:
                harm[far_end(board, step)].delete += _PIECE_HARM
            _tie(state, axis, step.tile, next_tile(board, step), _LINE_SHEAR)
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            stop = solution.stops[which]
            if stop.inserter >= 0:
                harm[stop.inserter].delete += _INSERTER_HARM
                _tie(state, axis, stop.belt, 2 * stop.inserter - stop.belt, _INSERTER_SHEAR)


@kernel
def _choose_seam(state: Placer, axis: int, bend: float, noise: float) -> None:
    """The least harmful path from one side to the other, by dynamic programming. A sidestep costs `bend`."""
    board, harm = state.board, state.seam.tiles
    breadth, length = (board.height, board.width) if axis else (board.width, board.height)
    du, dv = (board.stride, 1) if axis else (1, board.stride)
    first = tile_at(board, 0, 0)
    for v in range(length):
        row = first + v * dv
        for u in range(breadth):
            here = harm[row + u * du]
            here.total = harm[row + u * du - dv].total if v else uniform(state.rng) * noise * length / 4
            here.came_from = u
        for count in range(2 * (breadth - 1) if v else 0):  # one sweep each way
            tile = row + (count + 1 if count < breadth - 1 else 2 * breadth - 3 - count) * du
            other = tile + (-du if count < breadth - 1 else du)
            total = harm[other].total + bend + (harm[tile - dv].shear + harm[other - dv].shear) / 2
            if total < harm[tile].total:
                harm[tile].total, harm[tile].came_from = total, harm[other].came_from
        for u in range(breadth):
            harm[row + u * du].total += harm[row + u * du].delete * (1 + uniform(state.rng) * noise)
    row, best = first + (length - 1) * dv, 0
    for u in range(breadth):
        best = u if harm[row + u * du].total < harm[row + best * du].total else best
    for v in range(length - 1, -1, -1):
        state.seam.path[v] = best
        best = harm[first + v * dv + best * du].came_from


@kernel
def _past_seam(state: Placer, axis: int, tile: int) -> int:
    """How far a tile lies beyond the seam."""
    return _u(state.board, axis, tile) - state.seam.path[_u(state.board, 1 - axis, tile)]


@kernel
def _moved(state: Placer, axis: int, tile: int) -> int:
    """Where a tile goes. The board already has its new size."""
    board = state.board
    falls_off = _u(board, axis, tile) == (board.height if axis else board.width)
    return tile - (board.stride if axis else 1) if falls_off or _past_seam(state, axis, tile) > 0 else tile


@kernel
def _kept_inside(board: Board, corner: int, width: int, height: int) -> int:
    x, y = min(board.x[corner], board.width - width), min(board.y[corner], board.height - height)
    return tile_at(board, max(x, 0), max(y, 0))


@kernel
def _move_line(state: Placer, axis: int, line: RoutedLine) -> None:
    board, solution, seam, kept = state.board, state.solution, state.seam, 0
    for which in range(line.step_count):
        seam.serves[which] = False
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        seam.serves[solution.stops[which].step] = True
    for which in range(line.step_count):
        step = solution.steps[line.first_step + which]
        seam.renumbered[which] = kept
        spared = seam.serves[which] or kept + line.step_count - which == 1 or step.dead_end
        if not spared and _runs_across(step, axis) and _past_seam(state, axis, step.tile) == 0:
            continue
        end = _moved(state, axis, far_end(board, step))
        step.tile = _moved(state, axis, step.tile)
        if step.kind == TUNNEL and step.span > 2 and end == far_end(board, step) - board.ahead[step.leaves]:
            step.span -= 1
        step.ripped = end != far_end(board, step)
        solution.steps[line.first_step + kept] = step
        kept += 1
    line.step_count = kept
    if line.medium == PIPE and not board.barred[line.sink.tile]:
        line.sink.tile = _moved(state, axis, line.sink.tile)
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = solution.stops[which]
        stop.step = seam.renumbered[stop.step]
        if stop.inserter >= 0:
            offset = stop.inserter - stop.belt
            stop.belt = _moved(state, axis, stop.belt)
            stop.inserter = stop.belt + offset


@entry
def cut(state: Placer, axis: int, bend: float, noise: float) -> None:
    """Take a column or row out of the solution. Follow it with `redraw`, then `rip_broken`."""
    board, solution = state.board, state.solution
    _weigh_harm(state, axis)
    _choose_seam(state, axis, bend, noise)
    board.width, board.height = board.width - (1 - axis), board.height - axis
    for index in range(state.instance.block_count):
        block = solution.blocks[index]
        if block.present:
            centre = centre_tile(board, block)
            corner = block.corner + _moved(state, axis, centre) - centre
            block.corner = _kept_inside(board, corner, block.width, block.height)
    for index in range(solution.fixture_count):
        fixture = solution.fixtures[index]
        fixture.corner = _kept_inside(board, _moved(state, axis, fixture.corner), fixture.size, fixture.size)
    for index in range(state.instance.line_count):
        _move_line(state, axis, solution.lines[index])
