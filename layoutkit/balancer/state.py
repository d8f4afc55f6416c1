"""A balancer on the board: its splitters and ports, and the belts between them. Items flow north."""

from layoutkit.grid.belts import find_belt
from layoutkit.grid.board import BELT, BLOCK, BLOCK_USERS, OUTSIDE, SURFACE, Board, PathStep, distance, put
from layoutkit.grid.occupancy import lay, use
from layoutkit.grid.search import ANY, AT_TILE, Search
from layoutkit.jit.decorators import kernel
from layoutkit.jit.records import Array, Int32, record, sized
from layoutkit.jit.rng import Rng

MAX_UNITS = 160
MAX_STRANDS = 256
MAX_STRAND_STEPS = 120
UNROUTED = -1  # as a strand's count of steps
UNROUTED_COST = 400
NONE = -1


@record
class LaidUnit:
    """A splitter, or the one belt of a port. Side 0 is its left half."""

    tile: Int32
    heading: Int32
    halves: Int32
    takes: Array[Int32] = sized(2)  # the strand on each side, or NONE
    gives: Array[Int32] = sized(2)


@record
class LaidStrand:
    tail: Int32  # a unit
    tail_side: Int32
    head: Int32
    head_side: Int32
    group: Int32
    count: Int32
    steps: Array[PathStep] = sized(MAX_STRAND_STEPS)


@record
class Arrangement:
    units: Array[LaidUnit] = sized(MAX_UNITS)  # the inputs, the outputs, and then the splitters
    strands: Array[LaidStrand] = sized(MAX_STRANDS)


@record
class BalancerState:
    board: Board
    search: Search
    rng: Rng
    inputs: int
    ports: int
    unit_count: int
    strand_count: int
    now: Arrangement
    piece: PathStep  # half a unit, as it is laid
    # The move in hand: what it has taken off the board, and how that was before.
    before: Arrangement
    lifted_count: int
    ripped_count: int
    lifted: Array[Int32] = sized(MAX_UNITS)
    ripped: Array[Int32] = sized(MAX_STRANDS)
    is_lifted: Array[bool] = sized(MAX_UNITS)
    is_ripped: Array[bool] = sized(MAX_STRANDS)
    troubled_count: int
    troubled: Array[Int32] = sized(MAX_STRANDS)  # the strands that overlapped at the last look


@kernel
def half_tile(board: Board, unit: LaidUnit, side: int) -> int:
    return unit.tile + side * board.ahead[(unit.heading + 1) & 3]


@kernel
def has_room(state: BalancerState, unit: LaidUnit) -> bool:
    """Whether a unit is clear of the others. A splitter has the frame before and behind it, so it spills on nothing."""
    board = state.board
    forward = board.ahead[unit.heading] * (unit.halves - 1)
    for side in range(unit.halves):
        tile = half_tile(board, unit, side)
        if not 0 <= tile < board.tiles or board.barred[tile] == OUTSIDE or board.layers[BLOCK, tile]:
            return False
        if board.barred[tile + forward] == OUTSIDE or board.barred[tile - forward] == OUTSIDE:
            return False
    return True


@kernel
def stamp_unit(state: BalancerState, index: int, sign: int) -> None:
    """An output that no strand takes is a dead end, which no belt may stand ahead of."""
    board, unit, piece = state.board, state.now.units[index], state.piece
    for side in range(unit.halves):
        piece.tile, piece.arrives, piece.leaves = half_tile(board, unit, side), unit.heading, unit.heading
        piece.dead_end = unit.halves == 2 and unit.gives[side] == NONE
        lay(board, NONE, BELT, 0, piece, sign)
        use(board, SURFACE, piece.tile, -sign)  # it counts as a block there, and not as a belt besides
        use(board, SURFACE, piece.tile, sign * BLOCK_USERS)
        put(board, BLOCK, piece.tile, index + 1 if sign > 0 else 0)


@kernel
def stamp_strand(state: BalancerState, index: int, sign: int) -> None:
    board, strand = state.board, state.now.strands[index]
    if strand.count == UNROUTED:
        board.objective += sign * UNROUTED_COST
        board.overlaps += sign
    for step in range(strand.count):
        lay(board, index, BELT, 0, strand.steps[step], sign)


@kernel
def first_tile(state: BalancerState, strand: LaidStrand) -> int:
    tail = state.now.units[strand.tail]
    return half_tile(state.board, tail, strand.tail_side) + state.board.ahead[tail.heading]


@kernel
def goal_tile(state: BalancerState, strand: LaidStrand) -> int:
    return half_tile(state.board, state.now.units[strand.head], strand.head_side)


@kernel
def least_cost(state: BalancerState, index: int) -> int:
    strand = state.now.strands[index]
    return distance(state.board, first_tile(state, strand), goal_tile(state, strand)) * state.board.costs.estimate


@kernel
def route_strand(state: BalancerState, index: int, max_cost: int) -> bool:
    """Find and lay a strand that is off the board. False, with nothing laid, if it would cost more than `max_cost`."""
    strand, query, found = state.now.strands[index], state.search.query, state.search.found
    start, goal = query.start, query.goal
    start.kind, start.tile, start.phase = AT_TILE, first_tile(state, strand), ANY
    goal.kind, goal.tile = AT_TILE, goal_tile(state, strand)
    start.heading, goal.heading = state.now.units[strand.tail].heading, state.now.units[strand.head].heading
    query.max_cost = max_cost
    if find_belt(state.board, state.search) and found.step_count <= MAX_STRAND_STEPS:
        strand.count = found.step_count
        for step in range(found.step_count):
            strand.steps[step] = found.steps[step]
    elif max_cost >= UNROUTED_COST:
        strand.count = UNROUTED
    else:
        return False
    stamp_strand(state, index, 1)
    return True
