"""The records that the placement kernels work on."""

from layoutkit.grid.board import Board, PathStep
from layoutkit.grid.limits import MAX_TILES, padded_tiles, search_fits
from layoutkit.grid.search import Search
from layoutkit.jit.records import Array, Float32, Int8, Int32, UInt8, record, sized
from layoutkit.jit.rng import Rng

MAX_BLOCKS = 8192
MAX_LINES = 16384
MAX_STOPS_IN_ALL = 32768
MAX_OPENINGS = 16 * MAX_BLOCKS
MAX_STEPS_IN_ALL = 2_000_000
MAX_FIXTURES = 8192
MAX_CONSUMERS = 2 * MAX_STOPS_IN_ALL
MAX_LISTED_OVERLAPS = 4096
MAX_MOVED = 8  # blocks in one move
LOOK_AHEAD = 3  # a gap that must be routed is searched this many stops at a time, and all but the last are kept
ORIENTATIONS = 8  # four facings clockwise, then the same four mirrored first
MIRRORED = 4

MOVES = 9
REROUTE, REGION, SHIFT, SWAP, JUMP, REINSERT, REVERSE, TURN, BEACON = range(MOVES)

# Kinds of line end.
END_DEAD = 0  # a belt begins or ends at a stop
END_EDGE = 1  # a port on one of the map's `sides`
END_BLOCK = 2  # on a `block`: a belt at one `opening`, or a pipe branch at any that its net has
END_TREE = 3  # a pipe branch ends on `tile`, where an earlier branch of its net has a pipe

# Kinds of opening, as `Opening` has them, and the corner of a pole that a block brings with it.
FLUID, SPILL, BELT_TILE, BELT_END, BELT_TUNNEL, PIPE_TUNNEL, POLE = range(7)


def counts_fit(blocks: int, lines: int, stops: int, openings: int) -> bool:
    return blocks <= MAX_BLOCKS and lines <= MAX_LINES and stops <= MAX_STOPS_IN_ALL and openings <= MAX_OPENINGS


def map_fits(width: int, height: int, steps: int) -> bool:
    return steps <= MAX_STEPS_IN_ALL and search_fits(padded_tiles(width, height), LOOK_AHEAD)


@record
class PoweredPart:
    """Of a block, from its north-west tile. It has no width if nothing needs power."""

    x: Int32
    y: Int32
    width: Int32
    height: Int32


@record
class BlockShape:
    width: Int32  # facing north
    height: Int32
    orientations: Int32  # how many of the ORIENTATIONS it may take; 0 for a block that never moves
    powered: Array[PoweredPart] = sized(ORIENTATIONS)
    obstacle: bool  # it may be a belt, for all that is known
    aligns: bool  # whether standing in line with others is rewarded
    first_opening: Int32
    opening_count: Int32
    first_link: Int32  # into `links`: the belts and pipe branches that serve it
    link_count: Int32
    beacon_kind: Int32  # of the beacons that it needs, or of the beacon that it is; 0 for none
    beacons_needed: Int32
    beacon_reach: Int32  # 0 unless it is a beacon


@record
class OpeningPose:
    x: Int32
    y: Int32
    heading: Int32


@record
class BlockOpening:
    net: Int32
    joint: Int32
    kind: Int32
    poses: Array[OpeningPose] = sized(ORIENTATIONS)


@record
class PlacementInstance:
    """The problem. The search never changes it."""

    block_count: int
    first_beacon: int  # beacons are the last blocks
    line_count: int
    step_count: int  # how much of a solution's `steps` is given out to lines
    stop_count: int
    belt_reach: int
    pipe_reach: int
    pole_size: int
    pole_margin: int  # tiles that a pole powers past its edge
    wire_reach: float
    inserters_need_power: bool
    port_pitch: int  # the tiles of its side that each port adds to the span of all; 0 where they may lie anywhere
    port_count: int
    ports: Array[Int32] = sized(2 * MAX_LINES)  # on the edge: twice the line, plus one at its sink
    shapes: Array[BlockShape] = sized(MAX_BLOCKS)
    openings: Array[BlockOpening] = sized(MAX_OPENINGS)
    links: Array[Int32] = sized(MAX_STOPS_IN_ALL + MAX_LINES)


@record
class PlacedBlock:
    corner: Int32  # its north-west tile
    orientation: Int32
    width: Int32
    height: Int32
    present: bool  # a beacon that is not needed is absent


@record
class PlacedStop:
    block: Int32
    number: Int32  # its place among the stops of the scheme's line
    rank: Int32
    step: Int32
    belt: Int32
    inserter: Int32  # -1 where the whole line is one inserter
    lane: Int8
    drops: bool
    near: bool
    far: bool
    placed: bool


@record
class LineEnd:
    kind: Int32
    sides: Int32  # a bit for each heading
    block: Int32
    opening: Int32  # into `openings`
    tile: Int32
    markers: Int32  # how many a port takes


@record
class RoutedLine:
    """A belt, or a branch of a pipe net. A net's branches stand together; each ends on a pipe of an earlier one."""

    medium: Int32
    source: LineEnd
    sink: LineEnd
    first_step: Int32
    step_count: Int32
    step_room: Int32
    first_stop: Int32
    stop_count: Int32
    cheap_reach: Int32  # of a tunnel of the belt's own tier
    flipped: bool  # left and right lanes are swapped
    direct_near: bool
    direct_far: bool
    lifts: bool
    net: Int32
    root: Int32  # the first branch of its net
    pending: bool  # a branch waits to be routed


@record
class Fixture:
    """A pole, with `port` -1, or a marker: `port` is twice its line, plus one at the sink."""

    corner: Int32
    size: Int32
    port: Int32
    claimed: bool  # it holds its tiles against the lines


@record
class Solution:
    """All that the search changes."""

    fixture_count: int
    blocks: Array[PlacedBlock] = sized(MAX_BLOCKS)
    lines: Array[RoutedLine] = sized(MAX_LINES)
    stops: Array[PlacedStop] = sized(MAX_STOPS_IN_ALL)
    steps: Array[PathStep] = sized(MAX_STEPS_IN_ALL)
    fixtures: Array[Fixture] = sized(MAX_FIXTURES)


@record
class Transaction:
    """The move under way."""

    forced: bool  # what is ripped must be routed, at any cost
    objective_before: int
    overlaps_before: int
    touched_count: int
    moved_count: int
    moved: Array[Int32] = sized(MAX_MOVED)  # blocks
    touched: Array[Int32] = sized(MAX_LINES)
    is_touched: Array[bool] = sized(MAX_LINES)
    before: Solution  # holds only what was moved or touched


@record
class Overlap:
    line: Int32  # one that has a part in it, or -1
    tile: Int32


@record
class Negotiation:
    moves: int  # made so far, over all problems
    fewest_overlaps: int
    overlap_count: int
    overlaps: Array[Overlap] = sized(MAX_LISTED_OVERLAPS)
    overused: Array[UInt8] = sized(MAX_TILES)  # a bit for each resource
    has_history: Array[bool] = sized(MAX_TILES)
    beacon_costs: Array[Int32] = sized(MAX_BLOCKS)  # of each beacon that a block lacks


@record
class Settings:
    """`Tuning` says what each means."""

    overlap_cost: int
    history_cost: int
    fading: float
    temperature: float
    focus: float
    max_expansions: int
    beacon: int
    alignment: int
    move_weights: Array[int] = sized(MOVES)


@record
class SeamTile:
    delete: Float32  # the harm of deleting it
    shear: Float32  # the harm of shearing it from the next tile along the seam
    total: Float32  # of the best seam that ends here
    came_from: Int32


@record
class SeamScratch:
    tiles: Array[SeamTile] = sized(MAX_TILES)
    path: Array[Int32] = sized(MAX_TILES)  # the column that goes from each row, or the row from each column
    serves: Array[bool] = sized(MAX_STEPS_IN_ALL)  # by step of one line: whether a stop is on it
    renumbered: Array[Int32] = sized(MAX_STEPS_IN_ALL)


@record
class Consumer:
    """The rectangle of the corners from which a pole powers something."""

    left: Int32
    top: Int32
    right: Int32
    bottom: Int32
    unpowered: bool


@record
class PoleSite:
    gain: Int32  # the unpowered consumers that a pole here would reach
    wired: bool
    taken: bool
    was_claimed: bool


@record
class PowerScratch:
    consumer_count: int
    pole_count: int
    poles: Array[Int32] = sized(MAX_FIXTURES + MAX_OPENINGS)  # the corners of those that are wired so far
    joined: Array[bool] = sized(MAX_BLOCKS)  # whether a block's own poles are among them
    consumers: Array[Consumer] = sized(MAX_CONSUMERS)
    sites: Array[PoleSite] = sized(MAX_TILES)


@record
class MoveScratch:
    direct: PathStep  # the single inserter that could replace a line
    held_stop: Array[PlacedStop] = sized(1)  # while two change places
    was_present: Array[bool] = sized(MAX_BLOCKS)
    least_costs: Array[Int32] = sized(MAX_LINES)  # of rerouting each touched line


@record
class Placer:
    board: Board
    search: Search
    rng: Rng
    settings: Settings
    instance: PlacementInstance
    solution: Solution
    transaction: Transaction
    negotiation: Negotiation
    scratch: MoveScratch
    seam: SeamScratch
    power: PowerScratch
