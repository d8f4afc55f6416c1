"""Simulated annealing in a fixed frame. Belts may overlap, at a cost that rises wherever they keep doing so."""

from layoutkit.balancer.moves import propose, rip
from layoutkit.balancer.state import (
    NONE,
    UNROUTED,
    UNROUTED_COST,
    BalancerState,
    has_room,
    least_cost,
    route_strand,
    stamp_strand,
    stamp_unit,
)
from layoutkit.grid.board import BELT, BLOCK, DEAD_END, SURFACE, TUNNELS, Board, PathStep, far_end, roll_back
from layoutkit.grid.occupancy import overuses, tunnel_resource
from layoutkit.jit.decorators import entry, kernel
from layoutkit.jit.rng import acceptable_rise, rand_int

_PLACES_TRIED = 400  # for a splitter that has lost its own
_MOVE_WORK = 25  # a move costs as much as this many expansions before its first search
_MAX_OVERLAP_COST = 100  # keeps any path cheaper than none
LEAST_OVERLAP_COST = 14
_RISE = 2  # of the cost of an overlap, each round
_ROUND = 8  # moves for each strand
_FADING_ROUND = 4  # in one of so many, the cost of past overlaps falls


@kernel
def _overlaps(board: Board, step: PathStep) -> bool:
    for end in range(2):
        tile = far_end(board, step) if end else step.tile
        if overuses(board, SURFACE, tile) or overuses(board, DEAD_END, tile):
            return True
    for along in range(step.span + 1 if step.span else 0):
        if overuses(board, tunnel_resource(BELT, step.leaves), step.tile + along * board.ahead[step.leaves]):
            return True
    return False


@kernel
def _rip_covered(state: BalancerState) -> None:
    """Rip up the strands on which a unit has just come down."""
    board = state.board
    for index in range(state.strand_count):
        strand = state.now.strands[index]
        for place in range(0 if state.is_ripped[index] else strand.count):
            step = strand.steps[place]
            near, far = board.layers[BLOCK, step.tile], board.layers[BLOCK, far_end(board, step)]
            if (near and state.is_lifted[near - 1]) or (far and state.is_lifted[far - 1]):
                rip(state, index)
                break


@kernel
def _put_back(state: BalancerState, ceiling: int) -> bool:
    """Lay all that a move took off. False as soon as the objective must pass the ceiling."""
    board = state.board
    for place in range(state.lifted_count):
        if not has_room(state, state.now.units[state.lifted[place]]):
            return False
        stamp_unit(state, state.lifted[place], 1)
    if state.lifted_count:
        _rip_covered(state)
    rest = 0
    for place in range(state.ripped_count):
        other = rand_int(state.rng, place + 1)
        rest += least_cost(state, state.ripped[place])
        state.ripped[place], state.ripped[other] = state.ripped[other], state.ripped[place]
    for place in range(state.ripped_count):
        if board.objective + rest > ceiling:
            return False
        rest -= least_cost(state, state.ripped[place])
        if not route_strand(state, state.ripped[place], ceiling - board.objective - rest):
            return False
    return board.objective <= ceiling


@kernel
def _try_move(state: BalancerState, temperature: float) -> None:
    board = state.board
    objective, overlaps, board.changes = board.objective, board.overlaps, 0
    state.lifted_count = state.ripped_count = 0
    kept = propose(state) and _put_back(state, objective + int(acceptable_rise(state.rng, temperature)))
    if not kept:
        roll_back(board)
        board.objective, board.overlaps = objective, overlaps
    for place in range(state.lifted_count):
        index = state.lifted[place]
        state.is_lifted[index] = False
        if not kept:
            state.now.units[index] = state.before.units[index]
    for place in range(state.ripped_count):
        index = state.ripped[place]
        state.is_ripped[index] = False
        if not kept:
            state.now.strands[index] = state.before.strands[index]


@kernel
def _reprice(state: BalancerState, rise: int, fades: bool) -> None:
    """Make each overlap dearer, let old ones be forgotten, and list the strands that are in one."""
    board = state.board
    for tile in range(board.tiles):
        for resource in (SURFACE, TUNNELS, TUNNELS + 1, DEAD_END):
            cost = board.overlap_costs[resource, tile]
            if overuses(board, resource, tile):
                board.overlap_costs[resource, tile] = min(cost + rise, _MAX_OVERLAP_COST)
            elif fades and cost > LEAST_OVERLAP_COST:
                board.overlap_costs[resource, tile] = cost - 1 - (cost - LEAST_OVERLAP_COST) // 8
    state.troubled_count = 0
    for index in range(state.strand_count):
        strand = state.now.strands[index]
        troubled = strand.count == UNROUTED
        for place in range(strand.count):
            troubled = troubled or _overlaps(board, strand.steps[place])
        if troubled:
            state.troubled[state.troubled_count] = index
            state.troubled_count += 1


@entry
def set_up(state: BalancerState) -> bool:
    """Lay the arrangement on an empty board, and route the strands that have no path. False if a unit has no room.

    A splitter that has no room looks for some, further and further away.
    """
    board = state.board
    for index in range(state.unit_count):
        unit = state.now.units[index]
        wanted = unit.tile
        for attempt in range(_PLACES_TRIED):
            if has_room(state, unit):
                break
            radius = min(1 + attempt // 16, 5)
            unit.tile = wanted + rand_int(state.rng, 2 * radius + 1) - radius
            unit.tile += (rand_int(state.rng, 2 * radius + 1) - radius) * board.stride
            unit.heading = rand_int(state.rng, 4) if attempt > _PLACES_TRIED // 4 else unit.heading
            for side in range(2):
                for number in (unit.takes[side], unit.gives[side]):
                    if number != NONE:
                        state.now.strands[number].count = UNROUTED
        if not has_room(state, unit):
            return False
        stamp_unit(state, index, 1)
    for index in range(state.strand_count):
        stamp_strand(state, index, 1)
    for index in range(state.strand_count):
        if state.now.strands[index].count == UNROUTED:
            stamp_strand(state, index, -1)
            route_strand(state, index, 10 * UNROUTED_COST)
    state.troubled_count = 0
    return True


@entry
def anneal(state: BalancerState, work: int, temperature: float, stops: bool) -> int:
    """Make moves until the work is spent or, if it `stops`, until nothing overlaps. Gives the work spent."""
    frontier = state.search.frontier
    start, moves, period = frontier.expanded, 0, _ROUND * state.strand_count
    while frontier.expanded - start + moves * _MOVE_WORK < work and (state.board.overlaps or not stops):
        if moves % period == 0:
            _reprice(state, _RISE if stops else 0, moves // period % _FADING_ROUND == 0)
        _try_move(state, temperature)
        moves += 1
    return frontier.expanded - start + moves * _MOVE_WORK
