"""One move as a transaction: rip parts of lines off the board, move blocks, and undo it all if it does not pay."""

from layoutkit.compiled import kernel
from layoutkit.place.pieces import covers, lay_stop
from layoutkit.place.state import Record, State, below
from layoutkit.route.board import DIRECT, OWNER, far_end, lay, roll_back, tile_at

END_OF_LINE = 1 << 29
_SHORT_LINE = 10  # steps; a shorter line between two blocks is always routed whole


@kernel
def begin_move(state: State) -> None:
    for index in range(state.touched_count):
        state.is_touched[state.touched[index]] = False
    state.touched_count = state.moved_count = state.board.written = 0
    state.energy_before, state.clashes_before = state.board.energy, state.board.clashes


@kernel
def _copy_line(source: Record, target: Record, index: int) -> None:
    line = source.lines[index]
    target.lines[index] = line
    for which in range(line.first_step, line.first_step + line.step_count):
        target.steps[which] = source.steps[which]
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        target.stops[which] = source.stops[which]


@kernel
def touch(state: State, index: int) -> None:
    """Remember a line as it is, before the move first changes it."""
    if not state.is_touched[index]:
        state.is_touched[index] = True
        state.touched[state.touched_count] = index
        state.touched_count += 1
        _copy_line(state.drawing, state.undo, index)


@kernel
def touch_block(state: State, index: int) -> None:
    state.moved[state.moved_count] = index
    state.moved_count += 1
    state.undo.blocks[index] = state.drawing.blocks[index]


@kernel
def undo_move(state: State) -> None:
    roll_back(state.board)
    for index in range(state.touched_count):
        _copy_line(state.undo, state.drawing, state.touched[index])
    for index in range(state.moved_count):
        state.drawing.blocks[state.moved[index]] = state.undo.blocks[state.moved[index]]
    state.board.energy, state.board.clashes = state.energy_before, state.clashes_before


@kernel
def rip(state: State, index: int, first: int, last: int) -> None:
    """Take a line's steps from `first` to `last` off the board, with their inserters. A pipe branch goes whole."""
    touch(state, index)
    drawing = state.drawing
    line = drawing.lines[index]
    if line.net >= 0 or (line.stop_count <= 2 and line.step_count < _SHORT_LINE):
        first, last = 0, END_OF_LINE
    for which in range(max(first, 0), min(last + 1, line.step_count)):
        step = drawing.steps[line.first_step + which]
        if not step.ripped:
            lay(state.board, index, line.net, step, -1)
            step.ripped = True
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = drawing.stops[which]
        if stop.placed and first <= stop.step <= last:
            lay_stop(state.board, index, stop, -1)
    if line.net >= 0:
        line.step_count, line.pending = 0, True


@kernel
def _within(state: State, tile: int, left: int, top: int, right: int, bottom: int) -> bool:
    inside: bool = left <= state.board.x[tile] <= right and top <= state.board.y[tile] <= bottom
    return inside


@kernel
def rip_region(state: State, left: int, top: int, right: int, bottom: int, margin: int) -> None:
    """Rip whatever stands in a rectangle, and about `margin` steps before and after it."""
    board, drawing = state.board, state.drawing
    for y in range(max(top, 0), min(bottom + 1, board.height)):
        for x in range(max(left, 0), min(right + 1, board.width)):
            index = board.layers[OWNER, tile_at(board, x, y)] - 1
            if index < 0:
                continue
            line = drawing.lines[index]
            for which in range(line.step_count + line.stop_count):
                if which < line.step_count:
                    step, at = drawing.steps[line.first_step + which], which
                    hit = not step.ripped and (
                        _within(state, step.tile, left, top, right, bottom)
                        or _within(state, far_end(board, step), left, top, right, bottom)
                    )
                elif line.net < 0:
                    stop = drawing.stops[line.first_stop + which - line.step_count]
                    hit = stop.placed and stop.inserter >= 0 and _within(state, stop.inserter, left, top, right, bottom)
                    at = stop.step
                else:
                    break
                if hit:
                    rip(state, index, at - margin - below(state, 2), at + margin + below(state, 2))


@kernel
def rip_under(state: State, block: Record) -> None:
    x, y = state.board.x[block.corner], state.board.y[block.corner]
    rip_region(state, x, y, x + block.width - 1, y + block.height - 1, 1)


@kernel
def still_reaches(state: State, line: Record, stop: Record) -> bool:
    """Whether a stop's inserter has a hand in its block."""
    step = state.drawing.steps[line.first_step]
    if step.kind == DIRECT:
        hand = step.tile + (-step.reach if stop.drops else step.reach) * state.board.ahead[step.leaves]
    else:
        hand = 2 * stop.inserter - stop.belt
    return covers(state.board, state.drawing.blocks[stop.block], hand)
