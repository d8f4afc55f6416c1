"""Finds and rips what no longer fits together, after a cut or a fresh load."""

from layoutkit.grid.board import BELT, PIPE, PLAIN, exits, far_end, next_tile
from layoutkit.jit.decorators import entry, kernel
from layoutkit.place.kernels.pieces import opening_tile
from layoutkit.place.kernels.state import END_EDGE, Placer
from layoutkit.place.kernels.transaction import END_OF_LINE, begin_move, rip, rip_under, still_reaches, touch_line


@kernel
def _branch_is_whole(state: Placer, index: int) -> bool:
    """Whether a pipe branch still starts at its block or port, and ends at the pipe that it joins."""
    board, solution = state.board, state.solution
    line = solution.lines[index]
    first, last = solution.steps[line.first_step], solution.steps[line.first_step + max(line.step_count - 1, 0)]
    if line.step_count == 0 or (index != line.root and next_tile(board, last) != line.sink.tile):
        return False
    if line.source.kind == END_EDGE:
        return first.kind == PLAIN and exits(board, first.tile, first.arrives ^ 2, line.source.sides)
    block, shape = solution.blocks[line.source.block], state.instance.shapes[line.source.block]
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.instance.openings[which]
        pose = opening.poses[block.orientation]
        faces = opening.net == line.net and pose.heading == first.arrives
        if faces and opening_tile(board, block, pose) + board.ahead[first.arrives] == first.tile:
            return True
    return False


@kernel
def _rip_broken_ends_and_stops(state: Placer, index: int) -> None:
    board, solution = state.board, state.solution
    line = solution.lines[index]
    first, last = solution.steps[line.first_step], solution.steps[line.first_step + line.step_count - 1]
    straight = first.kind == PLAIN and first.arrives == first.leaves
    if line.source.kind == END_EDGE and not (
        straight and exits(board, first.tile, first.arrives ^ 2, line.source.sides)
    ):
        rip(state, index, 0, 1)
    if line.sink.kind == END_EDGE and not (
        last.kind == PLAIN and exits(board, last.tile, last.leaves, line.sink.sides)
    ):
        rip(state, index, line.step_count - 2, END_OF_LINE)
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = solution.stops[which]
        step = solution.steps[line.first_step + stop.step]
        on_step = stop.belt == step.tile or stop.belt == far_end(board, step)
        if step.ripped:
            rip(state, index, stop.step, stop.step)
        elif not still_reaches(state, line, stop) or (
            stop.inserter >= 0 and (board.barred[stop.inserter] or not on_step)
        ):
            rip(state, index, stop.step - 1, stop.step + 1)


@kernel
def _rip_broken_steps(state: Placer, index: int) -> None:
    line, steps, which = state.solution.lines[index], state.solution.steps, 0
    while which < line.step_count:  # ripping a pipe branch empties it
        step = steps[line.first_step + which]
        if step.ripped:
            rip(state, index, which, which)
        elif which + 1 < line.step_count:
            after = steps[line.first_step + which + 1]
            if not after.ripped and (next_tile(state.board, step) != after.tile or step.leaves != after.arrives):
                rip(state, index, which - 1, which + 2)
        which += 1


@entry
def rip_broken(state: Placer) -> None:
    """Begin a forced transaction, for the next `negotiate` to complete."""
    solution = state.solution
    begin_move(state)
    for index in range(state.instance.line_count):
        line = solution.lines[index]
        if line.medium == PIPE and index == line.root:
            touch_line(state, index)  # rerouting a net also finds the branches whose pipe to join has gone
        if line.medium == PIPE and not _branch_is_whole(state, index):
            rip(state, index, 0, END_OF_LINE)
        _rip_broken_steps(state, index)
        if line.medium == BELT:
            _rip_broken_ends_and_stops(state, index)
    for index in range(state.instance.block_count):
        if solution.blocks[index].present:
            rip_under(state, solution.blocks[index])
    state.transaction.forced = True
