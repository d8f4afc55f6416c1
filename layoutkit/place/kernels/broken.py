"""Finds and rips what no longer fits together, after a cut or a fresh load."""

from layoutkit.grid.board import BELT, PIPE, far_end, next_tile
from layoutkit.jit.decorators import entry, kernel
from layoutkit.place.kernels.ends import meets_sink, meets_source
from layoutkit.place.kernels.state import Placer
from layoutkit.place.kernels.transaction import END_OF_LINE, begin_move, rip, rip_under, still_reaches, touch_line


@kernel
def _branch_is_whole(state: Placer, index: int) -> bool:
    """Whether a pipe branch still starts at its block or port, and ends at the pipe that it joins."""
    line = state.solution.lines[index]
    if line.step_count == 0:
        return False
    last = state.solution.steps[line.first_step + line.step_count - 1]
    return (index == line.root or next_tile(state.board, last) == line.sink.tile) and meets_source(state, line)


@kernel
def _rip_broken_ends_and_stops(state: Placer, index: int) -> None:
    board, solution = state.board, state.solution
    line = solution.lines[index]
    if not meets_source(state, line):
        rip(state, index, 0, 1)
    if not meets_sink(state, line):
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
