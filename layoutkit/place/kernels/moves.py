"""Starts a move of a given kind. It rips lines and may move blocks; `reroute` then completes it."""

from layoutkit.grid.board import OWNER, PIPE, distance
from layoutkit.jit.decorators import kernel
from layoutkit.jit.rng import rand_int
from layoutkit.place.kernels.block_moves import add_beacon, block_near, jump, land, remove_beacon, shift, swap, turn
from layoutkit.place.kernels.line_moves import choose_stop, reinsert_stop, reverse_stops, rip_near
from layoutkit.place.kernels.state import JUMP, REGION, REINSERT, REROUTE, REVERSE, SHIFT, SWAP, TURN, Placer
from layoutkit.place.kernels.transaction import END_OF_LINE, rip, rip_region

_NEAR = 3  # tiles; a block that goes further takes a new place in the order of its lines


@kernel
def propose(state: Placer, kind: int, line: int, tile: int) -> bool:
    """Begin a move near a tile, or give False if that kind does not apply. `line` overlaps there, or is -1."""
    board, rng = state.board, state.rng
    if kind == REROUTE:
        line = line if line >= 0 else board.layers[OWNER, tile] - 1
        if line >= 0:
            rip_near(state, line, tile)
        return line >= 0
    if kind == REGION:
        if line >= 0 and state.solution.lines[line].medium == PIPE:
            rip(state, line, 0, END_OF_LINE)
        x, y = board.x[tile], board.y[tile]
        left, top = x - rand_int(rng, 3), y - rand_int(rng, 3)
        rip_region(state, left, top, x + rand_int(rng, 3), y + rand_int(rng, 3), 1 + rand_int(rng, 2))
        return True
    index = block_near(state, tile, 2 + rand_int(rng, 3))
    if index < 0:
        return False
    if kind in (REINSERT, REVERSE):
        chosen, stop = choose_stop(state, index, line)
        if stop >= 0 and kind == REINSERT:
            reinsert_stop(state, chosen, stop)
        return stop >= 0 and (kind == REINSERT or reverse_stops(state, chosen, stop))
    return _move_block(state, kind, index)


@kernel
def _move_block(state: Placer, kind: int, index: int) -> bool:
    block = state.solution.blocks[index]
    corner = block.corner
    if kind == SHIFT:
        sent = shift(state, index)
    elif kind == SWAP:
        sent = swap(state, index)
    elif kind == JUMP:
        sent = jump(state, index, corner)
    elif kind == TURN:
        sent = turn(state, index)
    elif state.instance.shapes[index].beacon_reach:
        return remove_beacon(state, index)
    else:
        sent = add_beacon(state, index)
    if sent:
        land(state, kind == SWAP or distance(state.board, corner, block.corner) > _NEAR)
    return sent
