"""One move as a transaction: rip parts of lines off the board, move blocks, and undo it all if it does not pay."""

from layoutkit.grid.board import DIRECT, OWNER, PIPE, Board, far_end, roll_back, tile_at
from layoutkit.grid.occupancy import lay
from layoutkit.jit.decorators import kernel
from layoutkit.jit.rng import rand_int
from layoutkit.place.kernels.pieces import covers, lay_stop
from layoutkit.place.kernels.state import PlacedBlock, PlacedStop, Placer, RoutedLine, Solution

END_OF_LINE = 1 << 29
_SHORT_LINE = 10  # steps; a shorter line between two blocks is always routed whole


@kernel
def begin_move(state: Placer) -> None:
    move, board = state.transaction, state.board
    for index in range(move.touched_count):
        move.is_touched[move.touched[index]] = False
    move.touched_count = move.moved_count = board.changes = 0
    move.objective_before, move.overlaps_before = board.objective, board.overlaps


@kernel
def _copy_line(source: Solution, target: Solution, index: int) -> None:
    line = source.lines[index]
    target.lines[index] = line
    for which in range(line.first_step, line.first_step + line.step_count):
        target.steps[which] = source.steps[which]
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        target.stops[which] = source.stops[which]


@kernel
def touch_line(state: Placer, index: int) -> None:
    """Remember a line as it is, before the move first changes it."""
    move = state.transaction
    if not move.is_touched[index]:
        move.is_touched[index] = True
        move.touched[move.touched_count] = index
        move.touched_count += 1
        _copy_line(state.solution, move.before, index)


@kernel
def touch_block(state: Placer, index: int) -> bool:
    """Remember a block as it is. False if the move has as many as it may."""
    move = state.transaction
    if move.moved_count == len(move.moved):
        return False
    move.moved[move.moved_count] = index
    move.moved_count += 1
    move.before.blocks[index] = state.solution.blocks[index]
    return True


@kernel
def undo_move(state: Placer) -> bool:
    """Put the solution back, and the board too. False if the move outgrew the journal: the board needs a `redraw`."""
    move, board = state.transaction, state.board
    for index in range(move.touched_count):
        _copy_line(move.before, state.solution, move.touched[index])
    for index in range(move.moved_count):
        state.solution.blocks[move.moved[index]] = move.before.blocks[move.moved[index]]
    board.objective, board.overlaps = move.objective_before, move.overlaps_before
    return roll_back(board)


@kernel
def rip(state: Placer, index: int, first: int, last: int) -> None:
    """Take a line's steps from `first` to `last` off the board, with their inserters. A pipe branch goes whole."""
    touch_line(state, index)
    solution = state.solution
    line = solution.lines[index]
    if line.medium == PIPE or (line.stop_count <= 2 and line.step_count < _SHORT_LINE):
        first, last = 0, END_OF_LINE
    for which in range(max(first, 0), min(last + 1, line.step_count)):
        step = solution.steps[line.first_step + which]
        if not step.ripped:
            lay(state.board, index, line.medium, line.net, step, -1)
            step.ripped = True
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = solution.stops[which]
        if stop.placed and first <= stop.step <= last:
            lay_stop(state.board, index, stop, -1)
    if line.medium == PIPE:
        line.step_count, line.pending = 0, True


@kernel
def rip_around(state: Placer, index: int, step: int, least: int, spread: int) -> None:
    """Rip a step, and on either side of it `least` more, plus a random number below `spread`."""
    before = least + rand_int(state.rng, spread)
    rip(state, index, step - before, step + least + rand_int(state.rng, spread))


@kernel
def _within(board: Board, tile: int, left: int, top: int, right: int, bottom: int) -> bool:
    return left <= board.x[tile] <= right and top <= board.y[tile] <= bottom


@kernel
def rip_region(state: Placer, left: int, top: int, right: int, bottom: int, margin: int) -> None:
    """Rip whatever stands in a rectangle, and about `margin` steps before and after it."""
    board, solution = state.board, state.solution
    for y in range(max(top, 0), min(bottom + 1, board.height)):
        for x in range(max(left, 0), min(right + 1, board.width)):
            index = board.layers[OWNER, tile_at(board, x, y)] - 1
            if index < 0:
                continue
            line = solution.lines[index]
            for which in range(line.step_count):
                step = solution.steps[line.first_step + which]
                if not step.ripped and (
                    _within(board, step.tile, left, top, right, bottom)
                    or _within(board, far_end(board, step), left, top, right, bottom)
                ):
                    rip_around(state, index, which, margin, 2)
            for which in range(line.first_stop, line.first_stop + line.stop_count):
                stop = solution.stops[which]
                if stop.placed and stop.inserter >= 0 and _within(board, stop.inserter, left, top, right, bottom):
                    rip_around(state, index, stop.step, margin, 2)


@kernel
def rip_under(state: Placer, block: PlacedBlock) -> None:
    x, y = state.board.x[block.corner], state.board.y[block.corner]
    rip_region(state, x, y, x + block.width - 1, y + block.height - 1, 1)


@kernel
def still_reaches(state: Placer, line: RoutedLine, stop: PlacedStop) -> bool:
    """Whether a stop's inserter has a hand in its block."""
    step = state.solution.steps[line.first_step]
    if step.kind == DIRECT:
        hand = step.tile + (-step.reach if stop.drops else step.reach) * state.board.ahead[step.leaves]
    else:
        hand = 2 * stop.inserter - stop.belt
    return covers(state.board, state.solution.blocks[stop.block], hand)
