"""The move loop: simulated annealing, with PathFinder's negotiated congestion.

Overlaps that stay grow dearer round by round, until one of the rivals finds another way.
"""

from layoutkit.grid.board import (
    BLOCK,
    BLOCK_USERS,
    DEAD_END,
    LIFT,
    OWNER,
    PIPE,
    PLAIN,
    RESOURCES,
    SURFACE,
    TUNNEL,
    PathStep,
    far_end,
    next_tile,
    tile_at,
)
from layoutkit.grid.occupancy import nets_mix, overuses, tunnel_resource
from layoutkit.jit.decorators import entry, jitable, kernel
from layoutkit.jit.rng import acceptable_rise, one_in, rand_int, uniform, weighted_choice
from layoutkit.place.kernels.moves import propose
from layoutkit.place.kernels.pieces import beacon_faults, centre_tile, lay_fixture
from layoutkit.place.kernels.reroute import reroute
from layoutkit.place.kernels.state import Negotiation, Placer
from layoutkit.place.kernels.transaction import begin_move, undo_move

_WORK_PER_MOVE = 25  # a move's own cost, in expanded nodes
_HIGHEST_COST = 1500  # of an overlap
_MOVES_PER_ROUND = 20
_FIXTURE_YIELDS = 6  # a fixture that overlaps gives up its claim in one of this many rounds


@jitable
def work_done(state: Placer) -> int:
    """In expanded nodes, which are the unit of work."""
    return state.search.frontier.expanded + _WORK_PER_MOVE * state.negotiation.moves


@kernel
def _note(negotiation: Negotiation, line: int, tile: int) -> None:
    """Moves aim at a random one of the list, so those past its end can wait for a later round."""
    if negotiation.overlap_count < len(negotiation.overlaps):
        overlap = negotiation.overlaps[negotiation.overlap_count]
        overlap.line, overlap.tile = line, tile
        negotiation.overlap_count += 1


@kernel
def _next_cost(state: Placer, cost: int, base: int, overlaps: bool) -> int:
    cost = min(cost + (state.settings.history_cost if overlaps else 0), _HIGHEST_COST)
    return base + int((cost - base) * state.settings.fading + uniform(state.rng))


@kernel
def _update_history(state: Placer) -> None:
    """Find the overused tiles, raise their costs, and let all costs fade."""
    board, negotiation, base = state.board, state.negotiation, state.settings.overlap_cost
    for index in range(state.instance.block_count):
        block = state.solution.blocks[index]
        # A block that left may have wiped the name of another that it overlapped.
        for down in range(block.height if block.present else 0):
            for across in range(block.width):
                board.layers[BLOCK, block.corner + down * board.stride + across] = index + 1
        if state.instance.shapes[index].beacons_needed:
            faulty, cost = beacon_faults(state, index) > 0, negotiation.beacon_costs[index]
            negotiation.beacon_costs[index] = _next_cost(state, cost, BLOCK_USERS * base, faulty)
            if faulty:
                _note(negotiation, -1, centre_tile(board, block))
    for tile in range(tile_at(board, 0, 0), tile_at(board, 0, board.height)):
        bits = 0
        for resource in range(RESOURCES):
            bits |= 1 << resource if overuses(board, resource, tile) else 0
        negotiation.overused[tile] = bits
        if bits:
            _note(negotiation, -1, tile)
        if bits or negotiation.has_history[tile]:
            negotiation.has_history[tile] = False
            for resource in range(RESOURCES):
                cost = _next_cost(state, board.overlap_costs[resource, tile], base, (bits >> resource) & 1 == 1)
                board.overlap_costs[resource, tile] = cost
                negotiation.has_history[tile] |= cost > base


@kernel
def _note_standing(state: Placer, index: int, tile: int) -> None:
    state.board.layers[OWNER, tile] = index + 1
    if state.negotiation.overused[tile] & (1 << SURFACE | 1 << DEAD_END):
        _note(state.negotiation, index, tile)


@kernel
def _note_step(state: Placer, index: int, medium: int, step: PathStep) -> None:
    board, negotiation, forward = state.board, state.negotiation, state.board.ahead[step.leaves]
    _note_standing(state, index, step.tile)
    if step.span:
        _note_standing(state, index, far_end(board, step))
    if step.kind == TUNNEL:
        for along in range(step.span + 1):
            if (negotiation.overused[step.tile + along * forward] >> tunnel_resource(medium, step.leaves)) & 1:
                _note(negotiation, index, step.tile + along * forward)
    elif step.kind == LIFT:
        _note_standing(state, index, step.tile + 2 * forward)
        if (negotiation.overused[step.tile + forward] >> DEAD_END) & 1:
            _note(negotiation, index, step.tile)
    elif step.kind == PLAIN and medium == PIPE:
        for heading in range(4):
            if nets_mix(board, step.tile, heading):
                _note(negotiation, index, step.tile)
    if step.dead_end and (negotiation.overused[next_tile(board, step)] >> DEAD_END) & 1:
        _note(negotiation, index, step.tile)


@kernel
def _begin_round(state: Placer) -> int:
    """List each overlap, once for its tile and once for each line that has a part in it. Gives the round's moves."""
    solution, negotiation = state.solution, state.negotiation
    negotiation.overlap_count = 0
    _update_history(state)
    for index in range(state.instance.line_count):
        line = solution.lines[index]
        for which in range(line.first_step, line.first_step + line.step_count):
            _note_step(state, index, line.medium, solution.steps[which])
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            if solution.stops[which].inserter >= 0:
                _note_standing(state, index, solution.stops[which].inserter)
    for index in range(solution.fixture_count):
        fixture = solution.fixtures[index]
        contested = fixture.claimed and negotiation.overused[fixture.corner] & (1 << SURFACE) != 0
        if contested and one_in(state.rng, _FIXTURE_YIELDS):
            lay_fixture(state.board, fixture, -1)
    return _MOVES_PER_ROUND + negotiation.overlap_count + (0 if state.board.overlaps else state.instance.block_count)


@kernel
def _propose_any(state: Placer) -> bool:
    board, negotiation, rng = state.board, state.negotiation, state.rng
    line, tile = -1, tile_at(board, rand_int(rng, board.width), rand_int(rng, board.height))
    if board.overlaps and negotiation.overlap_count and uniform(rng) < state.settings.focus:
        overlap = negotiation.overlaps[rand_int(rng, negotiation.overlap_count)]
        line, tile = overlap.line, overlap.tile
    return propose(state, weighted_choice(rng, state.settings.move_weights), line, tile)


@entry
def negotiate(state: Placer, work: int, until_legal: bool) -> bool:
    """Make moves until the work is spent or, if `until_legal`, nothing overlaps.

    A forced transaction is completed first. False if that cannot be done, or if a move could not be undone on the
    board, which then needs a `redraw`. Both share this one call of `reroute`, so that it is compiled once.
    """
    board, move, negotiation = state.board, state.transaction, state.negotiation
    end, moves_left = work_done(state) + work, 0
    negotiation.fewest_overlaps = board.overlaps
    while move.forced or (work_done(state) < end and (board.overlaps or not until_legal)):
        if not move.forced:
            moves_left = (moves_left or _begin_round(state)) - 1
            negotiation.moves += 1
            begin_move(state)
        kept = (move.forced or _propose_any(state)) and reroute(
            state, move.objective_before + int(acceptable_rise(state.rng, state.settings.temperature))
        )
        if not kept and (move.forced or not undo_move(state)):
            return False
        move.forced = False
        negotiation.fewest_overlaps = min(negotiation.fewest_overlaps, board.overlaps)
    return True
