"""Cuts one column or row out of a layout, along a seam that breaks little, and rips what it broke.

For a cut along `axis` 0 the layout loses a column: `u` is x and `v` is y. For axis 1 they swap.
"""

from layoutkit.compiled import entry, kernel
from layoutkit.place.pieces import opening_tile
from layoutkit.place.rip import END_OF_LINE, begin_move, rip, rip_under, still_reaches, touch
from layoutkit.place.state import Record, State, uniform
from layoutkit.route.board import DIRECT, PLAIN, TUNNEL, Board, far_end, next_tile, tile_at
from layoutkit.route.frontier import exits

# Rows of `state.real`: the harm of deleting a tile, of shearing it from the next in v, and the best seam to it.
_DELETE, _SHEAR, _TOTAL = 0, 1, 2
# Rows of `state.whole`: where the best seam to a tile came from, the chosen u for each v, and new step numbers.
_FROM, _SEAM, _RENUMBERED = 0, 1, 2


@kernel
def _u(board: Board, axis: int, tile: int) -> int:
    value: int = board.y[tile] if axis else board.x[tile]
    return value


@kernel
def _tie(state: State, axis: int, a: int, b: int, harm: float) -> None:
    """Two tiles in line should stay in line."""
    if _u(state.board, axis, a) == _u(state.board, axis, b):
        for tile in range(min(a, b), max(a, b), 1 if axis else state.board.stride):
            state.real[_SHEAR, tile] += harm


@kernel
def _weigh_harm(state: State, axis: int) -> None:
    board, drawing, harm = state.board, state.drawing, state.real
    for tile in range(board.tiles):
        harm[_DELETE, tile] = harm[_SHEAR, tile] = 0
    for index in range(state.block_count):
        block = drawing.blocks[index]
        for count in range(block.width * block.height if block.present else 0):
            across, down = count % block.width, count // block.width
            harm[_DELETE, block.corner + down * board.stride + across] += 4
            if across + 1 < block.width if axis else down + 1 < block.height:
                harm[_SHEAR, block.corner + down * board.stride + across] += 4
    for index in range(state.line_count):
        line = drawing.lines[index]
        for which in range(line.first_step, line.first_step + line.step_count):
            step = drawing.steps[which]
            if step.kind == DIRECT:
                harm[_DELETE, step.tile] += 8
                _tie(state, axis, step.tile - board.ahead[step.leaves], next_tile(board, step), 0.7)
                continue
            if not _runs_across(step, axis):
                harm[_DELETE, step.tile] += 2
            if step.span:
                harm[_DELETE, far_end(board, step)] += 2
            _tie(state, axis, step.tile, next_tile(board, step), 2.5)
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            stop = drawing.stops[which]
            if stop.inserter >= 0:
                harm[_DELETE, stop.inserter] += 4
                _tie(state, axis, stop.belt, 2 * stop.inserter - stop.belt, 0.5)


@kernel
def _runs_across(step: Record, axis: int) -> bool:
    """Whether a step is a straight piece that the cut can simply remove."""
    straight: bool = step.kind == PLAIN and step.arrives == step.leaves and step.leaves & 1 != axis
    return straight


@kernel
def _choose_seam(state: State, axis: int, bend: float, noise: float) -> None:
    """The least harmful path from one side to the other, by dynamic programming. A sidestep costs `bend`."""
    board, harm, came_from = state.board, state.real, state.whole[_FROM]
    breadth, length = (board.height, board.width) if axis else (board.width, board.height)
    du, dv = (board.stride, 1) if axis else (1, board.stride)
    first = tile_at(board, 0, 0)
    for v in range(length):
        row = first + v * dv
        for u in range(breadth):
            harm[_TOTAL, row + u * du] = harm[_TOTAL, row + u * du - dv] if v else uniform(state) * noise * length / 4
            came_from[row + u * du] = u
        for count in range(2 * (breadth - 1) if v else 0):
            tile = row + (count + 1 if count < breadth - 1 else 2 * breadth - 3 - count) * du
            other = tile + (-du if count < breadth - 1 else du)
            total = harm[_TOTAL, other] + bend + (harm[_SHEAR, tile - dv] + harm[_SHEAR, other - dv]) / 2
            if total < harm[_TOTAL, tile]:
                harm[_TOTAL, tile], came_from[tile] = total, came_from[other]
        for u in range(breadth):
            harm[_TOTAL, row + u * du] += harm[_DELETE, row + u * du] * (1 + uniform(state) * noise)
    row, best = first + (length - 1) * dv, 0
    for u in range(breadth):
        best = u if harm[_TOTAL, row + u * du] < harm[_TOTAL, row + best * du] else best
    for v in range(length - 1, -1, -1):
        state.whole[_SEAM, v] = best
        best = came_from[first + v * dv + best * du]


@kernel
def _past_seam(state: State, axis: int, tile: int) -> int:
    """How far a tile lies beyond the seam."""
    beyond: int = _u(state.board, axis, tile) - state.whole[_SEAM, _u(state.board, 1 - axis, tile)]
    return beyond


@kernel
def _moved(state: State, axis: int, tile: int) -> int:
    """Where a tile goes. The board already has its new size."""
    board = state.board
    falls_off = _u(board, axis, tile) == (board.height if axis else board.width)
    moved: int = tile - (board.stride if axis else 1) if falls_off or _past_seam(state, axis, tile) > 0 else tile
    return moved


@kernel
def _kept_inside(board: Board, corner: int, width: int, height: int) -> int:
    x, y = min(board.x[corner], board.width - width), min(board.y[corner], board.height - height)
    return tile_at(board, max(x, 0), max(y, 0))


@kernel
def _move_line(state: State, axis: int, line: Record) -> None:
    board, drawing, kept = state.board, state.drawing, 0
    renumbered = state.whole[_RENUMBERED]
    for which in range(line.step_count):
        renumbered[which] = 0
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        renumbered[drawing.stops[which].step] = 1
    for which in range(line.step_count):
        step, serves = drawing.steps[line.first_step + which], renumbered[which]
        renumbered[which] = kept
        spared = serves or kept + line.step_count - which == 1 or step.dead_end
        if not spared and _runs_across(step, axis) and _past_seam(state, axis, step.tile) == 0:
            continue
        end = _moved(state, axis, far_end(board, step))
        step.tile = _moved(state, axis, step.tile)
        if step.kind == TUNNEL and step.span > 2 and end == far_end(board, step) - board.ahead[step.leaves]:
            step.span -= 1
        step.ripped = end != far_end(board, step)
        drawing.steps[line.first_step + kept] = step
        kept += 1
    line.step_count = kept
    if line.net >= 0 and not board.barred[line.joins]:
        line.joins = _moved(state, axis, line.joins)
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = drawing.stops[which]
        stop.step = renumbered[stop.step]
        if stop.inserter >= 0:
            offset = stop.inserter - stop.belt
            stop.belt = _moved(state, axis, stop.belt)
            stop.inserter = stop.belt + offset


@entry
def cut(state: State, axis: int, bend: float, noise: float) -> None:
    """Take a column or row out of the drawing. Follow it with `redraw`, then `rip_broken`."""
    board, drawing = state.board, state.drawing
    _weigh_harm(state, axis)
    _choose_seam(state, axis, bend, noise)
    board.width, board.height = board.width - (1 - axis), board.height - axis
    for index in range(state.block_count):
        block = drawing.blocks[index]
        if block.present:
            centre = block.corner + block.height // 2 * board.stride + block.width // 2
            corner = block.corner + _moved(state, axis, centre) - centre
            block.corner = _kept_inside(board, corner, block.width, block.height)
    for index in range(state.fixture_count):
        fixture = state.fixtures[index]
        fixture.corner = _kept_inside(board, _moved(state, axis, fixture.corner), fixture.size, fixture.size)
    for index in range(state.line_count):
        _move_line(state, axis, drawing.lines[index])


@kernel
def _branch_is_whole(state: State, index: int) -> bool:
    """Whether a pipe branch still starts at its block or port, and ends at the pipe that it joins."""
    board, drawing = state.board, state.drawing
    line = drawing.lines[index]
    first, last = drawing.steps[line.first_step], drawing.steps[line.first_step + max(line.step_count - 1, 0)]
    if line.step_count == 0 or (index != line.root and next_tile(board, last) != line.joins):
        return False
    if line.block < 0:
        return first.kind == PLAIN and exits(board, first.tile, first.arrives ^ 2, line.enters)
    block, shape = drawing.blocks[line.block], state.shapes[line.block]
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.openings[which]
        faces = opening.net == line.net and opening.heading[block.turn] == first.arrives
        if faces and opening_tile(board, block, opening) + board.ahead[first.arrives] == first.tile:
            return True
    return False


@kernel
def _rip_broken_belt(state: State, index: int) -> None:
    board, drawing = state.board, state.drawing
    line = drawing.lines[index]
    first, last = drawing.steps[line.first_step], drawing.steps[line.first_step + line.step_count - 1]
    is_port = first.kind == PLAIN and first.arrives == first.leaves
    if line.enters and not (is_port and exits(board, first.tile, first.arrives ^ 2, line.enters)):
        rip(state, index, 0, 1)
    if line.leaves and not (last.kind == PLAIN and exits(board, last.tile, last.leaves, line.leaves)):
        rip(state, index, line.step_count - 2, END_OF_LINE)
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = drawing.stops[which]
        step = drawing.steps[line.first_step + stop.step]
        on_belt = stop.belt in (step.tile + 0, far_end(board, step)) and not board.barred[stop.inserter]
        if step.ripped or not (still_reaches(state, line, stop) and (stop.inserter < 0 or on_belt)):
            rip(state, index, stop.step - (0 if step.ripped else 1), stop.step + (0 if step.ripped else 1))


@entry
def rip_broken(state: State) -> None:
    """Rip all that no longer fits together, so that the next `improve` routes it."""
    board, drawing = state.board, state.drawing
    begin_move(state)
    for index in range(state.line_count):
        line = drawing.lines[index]
        if line.net >= 0 and index == line.root:
            touch(state, index)  # mending a net also finds the branches whose pipe to join has gone
        if line.net >= 0 and not _branch_is_whole(state, index):
            rip(state, index, 0, END_OF_LINE)
        for which in range(line.step_count):
            if which >= line.step_count:
                break
            step = drawing.steps[line.first_step + which]
            after = drawing.steps[line.first_step + which + 1]
            if which + 1 < line.step_count and not (step.ripped or after.ripped):
                if next_tile(board, step) != after.tile or step.leaves != after.arrives:
                    rip(state, index, which - 1, which + 2)
            elif step.ripped:
                rip(state, index, which, which)
        if line.net < 0:
            _rip_broken_belt(state, index)
    for index in range(state.block_count):
        if drawing.blocks[index].present:
            rip_under(state, drawing.blocks[index])
    state.forced = True
