"""The records of one A* search: the query, the path found, and the working memory in between.

A node is a state (stops served, tile, heading, phase), with the cost of reaching it.
"""

from layoutkit.grid.board import PathStep
from layoutkit.grid.limits import MAX_STEPS, MAX_STOPS, MAX_TILES
from layoutkit.jit.records import Array, Int8, Int32, record, sized

UNBOUNDED = 1 << 29
MAX_SPOTS = 160  # for one stop; a block so large that it has more loses the rest
MAX_PIPE_STARTS = 160
MAX_LISTED = 1024  # starts, or goals
MAX_NODES = 6_000_000
BUCKETS = 1 << 20
STATES_PER_TILE = 12  # four headings, and three phases that are told apart
NEAREST_PIPES = 8  # that the estimate steers by

# Phases: what the piece on a node's tile may still become.
ANY = 0
BUILT = 1  # it is the far end of a tunnel or lift
STRAIGHT = 2  # a straight piece or an entrance
PORT = 3  # a plain piece, and straight if it is a belt
ABOVE_GROUND = 4  # a plain piece, straight or curved
DONE = 5

# Kinds of endpoint.
AT_TILE = 0  # a start enters `tile` along `heading`, and so does a goal, which lays nothing there
AT_SIDE = 1  # a plain piece on one of the map's `sides`, which has a bit for each heading
AT_STOP = 2  # on the first or the last stop's tile; the last one is a dead end
OPEN = 3  # a goal only: on the last stop's tile, with room to go on
LISTED = 4  # as AT_TILE, on any of the query's `starts` or `goals`

LEFT, RIGHT, EITHER_LANE = 0, 1, -1


@record
class Endpoint:
    kind: Int32
    tile: Int32
    heading: Int32
    phase: Int32
    sides: Int32
    skip_first: Array[Int32] = sized(4)  # the tiles at the north or west end of each side that are not to be used
    skip_last: Array[Int32] = sized(4)


@record
class ListedEnd:
    tile: Int32
    heading: Int32
    phase: Int32
    cost: Int32  # of choosing it


@record
class StopQuery:
    """A block that the belt must pass, with an inserter between them."""

    corner: Int32
    width: Int32
    height: Int32
    drops: bool
    near: bool  # whether a short inserter will do
    far: bool  # whether a long-handed one will
    lane: Int8  # that a drop must land on


@record
class PipeStart:
    tile: Int32
    heading: Int32  # on which the fluid enters it


@record
class Query:
    start: Endpoint
    goal: Endpoint  # of a belt; a pipe ends on its tree
    reach: int  # of a tunnel, centre to centre; 0 for none
    cheap_reach: int  # a longer tunnel takes a better tier of belt
    lifts: bool
    over_blocks: bool  # whether inserters and their belts may overlap blocks
    trail_length: int  # how many of its latest nodes a belt keeps clear of
    max_cost: int
    max_expansions: int
    stop_count: int
    stops: Array[StopQuery] = sized(MAX_STOPS)
    start_count: int
    starts: Array[ListedEnd] = sized(MAX_LISTED)
    goal_count: int
    goals: Array[ListedEnd] = sized(MAX_LISTED)
    pipe_start_count: int
    pipe_starts: Array[PipeStart] = sized(MAX_PIPE_STARTS)  # where a pipe that starts AT_TILE may do so


@record
class ServedStop:
    belt: Int32
    inserter: Int32
    step: Int32


@record
class FoundPath:
    cost: int
    joins: int  # the tile of the tree on which a pipe ends
    step_count: int
    stops: Array[ServedStop] = sized(MAX_STOPS)
    steps: Array[PathStep] = sized(MAX_STEPS)


@record
class SearchNode:
    state: Int32
    tile: Int32
    cost: Int32
    parent: Int32
    inserter: Int32  # the tile of the inserter that was added to reach this node, or -1
    queued_next: Int32
    heading: Int8
    phase: Int8
    served: Int8
    span: Int8  # of the tunnel that led here; negative for a lift


@record
class Frontier:
    """The open nodes, in a bucket queue (Dial's algorithm)."""

    max_cost: int  # falls to the cost of the best path so far
    expansions_left: int
    cut_short: bool  # the latest search ran out of expansions or room, so its answer proves nothing
    expanded: int  # over all searches: the unit in which work is counted
    searches: int
    node_count: int
    lowest: int  # no bucket below it holds a node
    highest: int
    lowest_used: int
    nodes: Array[SearchNode] = sized(MAX_NODES)
    buckets: Array[Int32] = sized(BUCKETS)  # the newest node of each priority, plus one
    best: Array[Int32] = sized(STATES_PER_TILE * MAX_TILES)  # by state; a stale one fails to point back


@record
class InserterSpot:
    """A way to serve a stop."""

    belt: Int32
    inserter: Int32
    outward: Int32  # the heading from the block to the belt
    x: Int32  # of the belt
    y: Int32
    inserter_cost: Int32
    belt_cost: Int32
    rest: Int32  # estimates all that follows once a piece stands there, the inserter included


@record
class StopSpots:
    count: int
    spots: Array[InserterSpot] = sized(MAX_SPOTS)


@record
class KnownEstimate:
    search: Int32  # the number of the search for which it holds
    value: Int32
    is_spot: bool  # whether the next stop can be served from this tile


@record
class BeltScratch:
    stops: Array[StopSpots] = sized(MAX_STOPS)
    estimates: Array[KnownEstimate] = sized(MAX_TILES)  # by stops served and tile
    trail: Array[Int32] = sized(MAX_TILES)  # marks the tiles of the path being expanded
    goal_marks: Array[Int32] = sized(MAX_TILES)  # the number of the latest search that listed a goal on a tile
    left: int  # of the box round the last pieces of the listed goals
    top: int
    right: int
    bottom: int


@record
class NearPipe:
    tile: Int32
    distance: Int32


@record
class PipeTree:
    """The plain pipes that a net has so far, on any of which a branch may end."""

    mark: int
    count: int
    nearest_count: int
    nearest: Array[NearPipe] = sized(NEAREST_PIPES + 1)  # to the start; the last is room for one to drop out
    tiles: Array[Int32] = sized(MAX_TILES)
    marks: Array[Int32] = sized(MAX_TILES)  # by tile: `mark` where it is in the tree


@record
class Search:
    query: Query
    found: FoundPath
    frontier: Frontier
    belt: BeltScratch
    tree: PipeTree
