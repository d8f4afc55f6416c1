"""The move loop. Overlaps that stay grow dearer round by round, until one of the rivals finds another way."""

from layoutkit.compiled import entry, kernel
from layoutkit.place.mend import mend
from layoutkit.place.moves import propose
from layoutkit.place.pieces import beacon_faults, lay_fixture, middle
from layoutkit.place.rip import begin_move, undo_move
from layoutkit.place.state import MAX_CLASHES, MOVES, SOLID, Record, State, below, slack, uniform
from layoutkit.route.board import (
    BELT_TUNNEL,
    BLOCK,
    DEAD_END,
    LIFT,
    OWNER,
    PIPE_TUNNEL,
    PLAIN,
    RESOURCES,
    SURFACE,
    TUNNEL,
    clashing,
    far_end,
    next_tile,
    seam_clashes,
    tile_at,
)

WORK_PER_MOVE = 25  # a move's own cost, in expanded nodes, which are the unit of work
_HIGHEST_PRICE = 1500
_MOVES_PER_ROUND = 20


@kernel
def _note(state: State, line: int, tile: int) -> None:
    if state.clash_count < MAX_CLASHES:
        clash = state.clashes[state.clash_count]
        clash.line, clash.tile = line, tile
        state.clash_count += 1


@kernel
def _faded(state: State, price: int, base: int, clashes: bool) -> int:
    price = min(price + (state.tuning.history if clashes else 0), _HIGHEST_PRICE)
    return base + int((price - base) * state.tuning.fading + uniform(state))


@kernel
def _reprice(state: State) -> None:
    """Find the overused tiles, raise their prices, and let all prices fade."""
    board, base = state.board, state.tuning.price
    for index in range(state.block_count):
        block = state.drawing.blocks[index]
        # A block that left may have wiped the name of another that it overlapped.
        for down in range(block.height if block.present else 0):
            for across in range(block.width):
                board.layers[BLOCK, block.corner + down * board.stride + across] = index + 1
        if state.shapes[index].beacons_needed:
            faulty = beacon_faults(state, index) > 0
            state.beacon_prices[index] = _faded(state, state.beacon_prices[index], SOLID * base, faulty)
            if faulty:
                _note(state, -1, middle(board, block))
    for tile in range(tile_at(board, 0, 0), tile_at(board, 0, board.height)):
        bits = clashing(board, tile, SOLID)
        state.clash_bits[tile] = bits
        if bits:
            _note(state, -1, tile)
        if bits or state.has_history[tile]:
            state.has_history[tile] = False
            for resource in range(RESOURCES):
                price = _faded(state, board.prices[resource, tile], base, (bits >> resource) & 1 == 1)
                board.prices[resource, tile] = price
                state.has_history[tile] |= price > base


@kernel
def _note_standing(state: State, index: int, tile: int) -> None:
    state.board.layers[OWNER, tile] = index + 1
    if state.clash_bits[tile] & (1 << SURFACE | 1 << DEAD_END):
        _note(state, index, tile)


@kernel
def _note_step(state: State, index: int, net: int, step: Record) -> None:
    board, forward = state.board, state.board.ahead[step.leaves]
    _note_standing(state, index, step.tile)
    if step.span:
        _note_standing(state, index, far_end(board, step))
    if step.kind == TUNNEL:
        resource = (BELT_TUNNEL if net < 0 else PIPE_TUNNEL) + (step.leaves & 1)
        for along in range(step.span + 1):
            if (state.clash_bits[step.tile + along * forward] >> resource) & 1:
                _note(state, index, step.tile + along * forward)
    elif step.kind == LIFT:
        _note_standing(state, index, step.tile + 2 * forward)
        if (state.clash_bits[step.tile + forward] >> DEAD_END) & 1:
            _note(state, index, step.tile)
    elif step.kind == PLAIN and net >= 0:
        for heading in range(4):
            if seam_clashes(board, step.tile, heading):
                _note(state, index, step.tile)
    if step.dead_end and (state.clash_bits[next_tile(board, step)] >> DEAD_END) & 1:
        _note(state, index, step.tile)


@kernel
def _find_clashes(state: State) -> None:
    """List each overlap, once for its tile and once for each line that has a part in it."""
    drawing = state.drawing
    state.clash_count = 0
    _reprice(state)
    for index in range(state.line_count):
        line = drawing.lines[index]
        for which in range(line.first_step, line.first_step + line.step_count):
            _note_step(state, index, line.net, drawing.steps[which])
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            if drawing.stops[which].inserter >= 0:
                _note_standing(state, index, drawing.stops[which].inserter)
    # A pole that cannot win its tile gives up now and then, and claims another.
    for index in range(state.fixture_count):
        fixture = state.fixtures[index]
        if fixture.claimed and state.clash_bits[fixture.corner] & 1 and below(state, 6) == 0:
            lay_fixture(state.board, fixture, -1)


@kernel
def _propose_any(state: State) -> bool:
    board, weights = state.board, state.tuning.move_weights
    line, tile = -1, tile_at(board, below(state, board.width), below(state, board.height))
    if board.clashes and state.clash_count and uniform(state) < state.tuning.focus:
        clash = state.clashes[below(state, state.clash_count)]
        line, tile = clash.line, clash.tile
    total, kind = 0, 0
    for index in range(MOVES):
        total += weights[index]
    draw = below(state, total)
    while draw >= weights[kind]:
        draw -= weights[kind]
        kind += 1
    return propose(state, kind, line, tile)


@entry
def improve(state: State, work: int, until_clear: bool) -> bool:
    """Make moves until the work is spent or, if `until_clear`, nothing overlaps.

    With `state.forced` it first routes whatever is ripped, and gives False if that cannot be done.
    """
    board, left = state.board, 0
    end = state.search.expanded + WORK_PER_MOVE * state.moves + work
    state.fewest_clashes = board.clashes
    while state.forced or (
        state.search.expanded + WORK_PER_MOVE * state.moves < end and (board.clashes or not until_clear)
    ):
        if not state.forced:
            if left == 0:
                _find_clashes(state)
                left = _MOVES_PER_ROUND + state.clash_count + (0 if board.clashes else state.block_count)
            left -= 1
            state.moves += 1
            begin_move(state)
        if not ((state.forced or _propose_any(state)) and mend(state, state.energy_before + slack(state))):
            if state.forced:
                return False
            undo_move(state)
        state.forced = False
        state.fewest_clashes = min(state.fewest_clashes, board.clashes)
    return True
