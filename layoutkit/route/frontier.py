"""The working memory of one A* search: the question, the open nodes, and the answer.

A node is a state (stops served, tile, heading, phase), with the cost of reaching it.
"""

from typing import Any

from layoutkit.compiled import bundle, kernel
from layoutkit.route.board import LIFT, MAX_TILES, OUTSIDE, PLAIN, STEP, TUNNEL, Board, tile_at

Search = Any

MAX_STOPS = 12
MAX_AIMS = 160
MAX_STEPS = 100_000
UNBOUNDED = 1 << 29
_MAX_NODES = 6_000_000
_BUCKETS = 1 << 20
_STATES_PER_TILE = 12

# Phases: what the piece on a node's tile may still become.
ANY = 0
BUILT = 1  # it is the far end of a tunnel or lift
STRAIGHT = 2  # a straight piece or an entrance
PORT = 3  # a plain piece, and straight if it is a belt
ABOVE_GROUND = 4  # a plain piece, straight or curved
DONE = 5

# Kinds of end.
AT_TILE = 0  # a start enters `tile` along `heading`, and so does a goal, which lays nothing there
AT_SIDE = 1  # a plain piece on one of the map's `sides`, which has a bit for each heading
AT_STOP = 2  # on the first or the last stop's tile; the last one is a dead end
OPEN = 3  # a goal only: on the last stop's tile, with room to go on

END = bundle(kind="i4", tile="i4", heading="i4", phase="i4", sides="i4")

# A tile that would serve a stop, or end a pipe. `rest` estimates all that follows once a piece stands there.
AIM = bundle(tile="i4", inserter="i4", cost="i4", rent="i4", rest="i4", x="i2", y="i2", outward="i2")

STOP = bundle(
    corner="i4",  # of the block that it serves
    width="i4",
    height="i4",
    drops="?",
    near="?",
    far="?",
    lane="i1",  # 0 for left, 1 for right, -1 for either
    belt="i4",  # the answer: the tile served, the inserter's tile, and the index of the step
    inserter="i4",
    step="i4",
    aim_count="i4",
    aims=(AIM, MAX_AIMS),
)

_NODE = bundle(
    state="i4", tile="i4", cost="i4", parent="i4", inserter="i4", queued_next="i4",
    heading="i1", phase="i1", served="i1", span="i1",
)  # fmt: skip

SEARCH = bundle(
    start=END,
    goal=END,
    stop_count="i8",
    stops=(STOP, MAX_STOPS),
    reach="i8",  # of a tunnel, centre to centre; 0 for none
    cheap_reach="i8",  # a longer tunnel takes a better tier of belt
    lifts="?",
    over_blocks="?",  # whether inserters and tunnel ends may be put on blocks, at a price
    memory="i8",  # how many of its latest nodes a path keeps clear of
    limit="i8",  # dearer paths are not wanted
    patience="i8",  # nodes to expand before giving up; what is left of it afterwards
    cost="i8",  # the answer
    step_count="i8",
    steps=(STEP, MAX_STEPS),
    expanded="i8",  # over all searches
    epoch="i8",
    node_count="i8",
    lowest="i8",
    highest="i8",
    floor="i8",
    nodes=(_NODE, _MAX_NODES),
    buckets=("i4", _BUCKETS),  # the newest node of each priority, plus one
    best=("i4", _STATES_PER_TILE * MAX_TILES),  # the cheapest node of each state; stale ones fail to point back
    estimates=(bundle(epoch="i4", value="i4"), MAX_TILES),
    trail=("i4", MAX_TILES),  # marks the tiles of the path being expanded
    joinable=("i4", MAX_TILES),  # tiles at which a pipe may end hold `net_mark`
    net_mark="i8",
    offered_count="i8",
    offered=("i4", MAX_STEPS),
)


@kernel
def begin(search: Search) -> None:
    for priority in range(search.floor, search.highest + 1):
        search.buckets[priority] = 0
    search.epoch += 1
    search.node_count = 0
    search.lowest = search.floor = _BUCKETS
    search.highest = -1


@kernel
def push(
    board: Board, search: Search, parent: int, tile: int, heading: int, phase: int, served: int, cost: int, rest: int
) -> int:
    """Queue a state unless it is too dear, or known at no more cost. Gives the new node, or -1."""
    index: int = search.node_count
    if cost + rest > search.limit or index == _MAX_NODES:
        return -1
    state = -1
    if phase == DONE:
        search.limit = cost
    else:
        state = ((served * board.tiles + tile) * 4 + heading) * 3 + min(phase, STRAIGHT)
        known = search.best[state]
        if known < index and search.nodes[known].state == state:
            if search.nodes[known].cost <= cost:
                return -1
            search.nodes[known].state = -2
        search.best[state] = index
    node = search.nodes[index]
    node.state, node.tile, node.cost, node.parent, node.inserter = state, tile, cost, parent, -1
    node.heading, node.phase, node.served, node.span = heading, phase, served, 0
    priority = min(cost + rest * board.costs.weight // 100, _BUCKETS - 1)
    node.queued_next = search.buckets[priority]
    search.buckets[priority] = search.node_count = index + 1
    search.lowest = min(search.lowest, priority)
    search.floor = min(search.floor, priority)
    search.highest = max(search.highest, priority)
    return index


@kernel
def pop(search: Search) -> int:
    """The most promising node, or -1 once there is none or patience is spent."""
    while search.lowest <= search.highest:
        index: int = search.buckets[search.lowest] - 1
        if index < 0:
            search.lowest += 1
            continue
        node = search.nodes[index]
        search.buckets[search.lowest] = node.queued_next
        if node.state != -2:
            if search.patience <= 0 and node.phase != DONE:
                return -1
            search.patience -= 1
            search.expanded += 1
            return index
    return -1


@kernel
def side_length(board: Board, side: int) -> int:
    length: int = board.height if side & 1 else board.width
    return length


@kernel
def side_tile(board: Board, side: int, along: int) -> int:
    if side & 1:
        return tile_at(board, board.width - 1 if side == 1 else 0, along)
    return tile_at(board, along, board.height - 1 if side == 2 else 0)


@kernel
def exits(board: Board, tile: int, heading: int, sides: int) -> bool:
    """Whether one step from a tile leaves the map through one of `sides`."""
    leaves: bool = (sides >> heading) & 1 != 0 and board.barred[tile + board.ahead[heading]] == OUTSIDE
    return leaves


@kernel
def trace(search: Search, last: int) -> None:
    """Turn the nodes that lead to `last` into the answer. A lift's span is negative in its node."""
    count, index = 0, last
    while search.nodes[index].parent >= 0:
        node = search.nodes[index]
        if node.inserter < 0 and search.nodes[node.parent].phase != BUILT:
            count += 1
        index = node.parent
    search.cost, search.step_count, index = search.nodes[last].cost, count, last
    while search.nodes[index].parent >= 0:
        node = search.nodes[index]
        before = search.nodes[node.parent]
        if node.inserter >= 0:
            stop = search.stops[before.served]
            stop.belt, stop.inserter, stop.step = node.tile, node.inserter, count - (1 if node.phase == BUILT else 0)
        elif before.phase != BUILT:
            count -= 1
            step = search.steps[min(count, MAX_STEPS - 1)]
            step.tile, step.arrives, step.leaves, step.span = before.tile, before.heading, node.heading, abs(node.span)
            step.kind = PLAIN if node.span == 0 else TUNNEL if node.span > 0 else LIFT
            step.upgraded = node.span > search.cheap_reach
            step.dead_end = step.ripped = False
        index = node.parent
