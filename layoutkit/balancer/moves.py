"""The changes that the search tries. Each takes things off the board and alters them; `anneal` puts them back."""

from layoutkit.balancer.state import (
    NONE,
    BalancerState,
    LaidUnit,
    first_tile,
    goal_tile,
    half_tile,
    stamp_strand,
    stamp_unit,
)
from layoutkit.grid.board import BLOCK, OUTSIDE, distance
from layoutkit.jit.decorators import kernel
from layoutkit.jit.rng import one_in, rand_int, rand_offset, rand_sign, weighted_choice

_REROUTE, _NUDGE, _SNAP, _PUSH, _REWIRE, _FLIP, _SLIDE_PORTS = range(7)
_WEIGHTS = (10, 24, 24, 12, 18, 8, 2)
_MOST_PUSHED = 6


@kernel
def rip(state: BalancerState, index: int) -> None:
    if index != NONE and not state.is_ripped[index]:
        state.before.strands[index] = state.now.strands[index]
        state.is_ripped[index], state.ripped[state.ripped_count] = True, index
        state.ripped_count += 1
        stamp_strand(state, index, -1)


@kernel
def _lift_alone(state: BalancerState, index: int) -> LaidUnit:
    if not state.is_lifted[index]:
        state.before.units[index] = state.now.units[index]
        state.is_lifted[index], state.lifted[state.lifted_count] = True, index
        state.lifted_count += 1
        stamp_unit(state, index, -1)
    return state.now.units[index]


@kernel
def _lift(state: BalancerState, index: int) -> LaidUnit:
    """Take a unit off the board, with its strands."""
    unit = _lift_alone(state, index)
    for side in range(2):
        rip(state, unit.takes[side])
        rip(state, unit.gives[side])
    return unit


@kernel
def _flip(state: BalancerState, index: int, outputs: bool) -> None:
    """Let the two inputs of a splitter change sides, or its two outputs."""
    unit = _lift_alone(state, index)
    strands = unit.gives if outputs else unit.takes
    strands[0], strands[1] = strands[1], strands[0]
    for side in range(2):
        rip(state, strands[side])
        if strands[side] != NONE and outputs:
            state.now.strands[strands[side]].tail_side = side
        elif strands[side] != NONE:
            state.now.strands[strands[side]].head_side = side


@kernel
def _untwist(state: BalancerState, index: int, outputs: bool) -> None:
    """Give the strands of a splitter that has moved the sides that are nearer to their other ends."""
    board, unit = state.board, state.now.units[index]
    gain = 0
    for side in range(2):
        number = unit.gives[side] if outputs else unit.takes[side]
        if number != NONE:
            strand = state.now.strands[number]
            other = goal_tile(state, strand) if outputs else first_tile(state, strand)
            gain += distance(board, other, half_tile(board, unit, side))
            gain -= distance(board, other, half_tile(board, unit, 1 - side))
    if gain > 0 or (gain == 0 and one_in(state.rng, 2)):
        _flip(state, index, outputs)


@kernel
def _put_at(state: BalancerState, index: int, tile: int, heading: int) -> bool:
    """Move a splitter. One that stands in its way takes its old place."""
    board = state.board
    if board.barred[tile] == OUTSIDE:
        return False
    unit = _lift(state, index)
    old_tile, old_heading = unit.tile, unit.heading
    unit.tile, unit.heading = tile, heading
    other = max(board.layers[BLOCK, tile], board.layers[BLOCK, half_tile(board, unit, 1)]) - 1
    if other >= state.ports:
        displaced = _lift(state, other)
        displaced.tile, displaced.heading = old_tile, old_heading
    for place in range(state.lifted_count):
        _untwist(state, state.lifted[place], True)
        _untwist(state, state.lifted[place], False)
    return True


@kernel
def _any_heading(state: BalancerState, likely: int) -> int:
    return rand_int(state.rng, 4) if one_in(state.rng, 3) else likely


@kernel
def _snap(state: BalancerState, index: int, number: int) -> bool:
    """Move a splitter to the other end of one of its strands: right up to it, or a belt or two away."""
    board, rng, strand = state.board, state.rng, state.now.strands[number]
    follows = strand.head == index
    other = state.now.units[strand.tail if follows else strand.head]
    way = 1 if follows else -1
    tile = half_tile(board, other, strand.tail_side if follows else strand.head_side) + way * board.ahead[other.heading]
    heading = other.heading
    for _ in range(rand_int(rng, 3)):
        heading = (heading + rand_offset(rng, 1)) & 3
        tile += way * board.ahead[heading]
    return _put_at(state, index, tile - rand_int(rng, 2) * board.ahead[(heading + 1) & 3], heading)


@kernel
def _push(state: BalancerState, index: int) -> bool:
    """Move a splitter by one tile, with those in its way and, perhaps, those that it is joined to without a belt."""
    board, rng = state.board, state.rng
    shift, drags = board.ahead[rand_int(rng, 4)], not one_in(rng, 3)
    _lift(state, index)
    place = 0
    while place < state.lifted_count:
        unit = state.now.units[state.lifted[place]]
        unit.tile += shift
        place += 1
        for side in range(2):
            other = board.layers[BLOCK, half_tile(board, unit, side)] - 1
            if other >= state.ports:
                _lift(state, other)
            for number in (unit.takes[side], unit.gives[side]):
                if drags and number != NONE and state.now.strands[number].count == 0:
                    for end in (state.now.strands[number].tail, state.now.strands[number].head):
                        if end >= state.ports:
                            _lift(state, end)
    return place <= _MOST_PUSHED


@kernel
def _rewire(state: BalancerState, first: int) -> bool:
    """Let two strands that carry the same swap their tails. Of two that are drawn, the nearer is taken."""
    strands = state.now.strands
    a, second, nearest, drawn = strands[first], NONE, 0, 0
    for _ in range(2 * state.strand_count):
        number = rand_int(state.rng, state.strand_count)
        if strands[number].group == a.group and strands[number].tail != a.tail:
            away = distance(state.board, first_tile(state, strands[number]), goal_tile(state, a))
            if second == NONE or away < nearest:
                second, nearest = number, away
            drawn += 1
            if drawn == 2:
                break
    if second == NONE:
        return False
    b = strands[second]
    rip(state, first)
    rip(state, second)
    _lift_alone(state, a.tail).gives[a.tail_side] = second
    _lift_alone(state, b.tail).gives[b.tail_side] = first
    a.tail, b.tail, a.tail_side, b.tail_side = b.tail, a.tail, b.tail_side, a.tail_side
    return True


@kernel
def _slide_ports(state: BalancerState) -> None:
    """The inputs stay side by side, and so do the outputs. The one at one end goes round to the other, or all move."""
    board, units, rng = state.board, state.now.units, state.rng
    first, last = (0, state.inputs) if one_in(rng, 2) else (state.inputs, state.ports)
    shift, all_move = rand_sign(rng), one_in(rng, 2)
    rear = first
    for port in range(first, last):
        if shift * board.x[units[port].tile] < shift * board.x[units[rear].tile]:
            rear = port
    for port in range(first, last):
        if all_move or port == rear:
            _lift(state, port).tile += shift * (1 if all_move else last - first)


@kernel
def propose(state: BalancerState) -> bool:
    """Make one change, most often near an overlap. False if it came to nothing."""
    board, rng = state.board, state.rng
    number = rand_int(rng, state.strand_count)
    if state.troubled_count and one_in(rng, 2):
        number = state.troubled[rand_int(rng, state.troubled_count)]
    strand = state.now.strands[number]
    index = strand.tail if strand.head < state.ports or (strand.tail >= state.ports and one_in(rng, 2)) else strand.head
    unit, kind = state.now.units[index], weighted_choice(rng, _WEIGHTS)
    if kind == _REROUTE or index < state.ports:
        rip(state, number)
        rip(state, state.troubled[rand_int(rng, state.troubled_count)] if state.troubled_count else NONE)
    elif kind == _NUDGE:
        tile = unit.tile + rand_offset(rng, 2) + rand_offset(rng, 2) * board.stride
        return _put_at(state, index, tile, _any_heading(state, unit.heading))
    elif kind == _SNAP:
        return _snap(state, index, number)
    elif kind == _PUSH:
        return _push(state, index)
    elif kind == _REWIRE:
        return _rewire(state, number)
    elif kind == _FLIP:
        _flip(state, index, strand.tail == index)
    else:
        _slide_ports(state)
    return True
