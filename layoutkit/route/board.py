"""The board: who uses each tile, and what it costs to use it too.

Overlaps are priced, not forbidden, so that lines can negotiate. Every change goes into a journal and can be undone.
A tile is one number, and a heading counts quarter turns from north.
"""

from typing import Any

import numpy as np

from layoutkit.compiled import bundle, kernel

Board = Any
Step = Any

MAX_TILES = 1_100_000
MARGIN = 6  # tiles round the map, so that no look at a neighbour needs a bounds check
_MAX_JOURNAL = 200_000

# Resources, each a layer that counts its users. Those with two layers have one for each axis: add `heading & 1`.
SURFACE = 0
BELT_TUNNEL = 1
PIPE_TUNNEL = 3
DEAD_END = 5  # counts the belts that end by pointing at a tile; they clash with the belts on it
SEAM = 6  # the edge north or west of a tile, across which two pipe nets would join
RESOURCES = 8
# Further layers.
BELTS = 8
OPENINGS = 9  # four layers, by heading: the pipes that open to that side of a tile
OPENING_NETS = 13  # four layers: the sum of their nets
OWNER = 17  # one of the lines on a tile, plus one
BLOCK = 18  # one of the blocks on a tile, plus one
CORNERS = 19  # blocks whose north-west tile this is
LAYERS = 20

# Bits of `barred`: what may never stand on a tile, or pass under it.
NO_BELT = 1
NO_PIPE = 2
NO_OPEN_PIPE = 4  # a pipe-to-ground still may
NO_BELT_TUNNEL = 8  # shift left by the axis
NO_PIPE_TUNNEL = 32  # shift left by the axis
OUTSIDE = 255

# Kinds of step.
PLAIN = 0
TUNNEL = 1
LIFT = 2  # a belt ends, and a long-handed inserter puts its items on another, LIFT_SPAN tiles ahead
DIRECT = 3  # an inserter between two blocks; its `span` is 0 and its `reach` 1 or 2
LIFT_SPAN = 4

STEP = bundle(
    tile="i4",
    arrives="i1",  # the heading on the way in
    leaves="i1",
    kind="i1",
    span="i1",  # from `tile` to the far end
    reach="i1",
    upgraded="?",  # a tunnel of a better tier than its belt
    dead_end="?",
    ripped="?",  # off the board, and waiting to be routed again
)

COSTS = bundle(
    piece="i4",
    curve="i4",
    tunnel="i4",  # for a pair, on top of `tunnel_tile` for each tile that it spans, both ends included
    tunnel_tile="i4",
    inserter="i4",
    long_inserter="i4",
    estimate="i4",  # what A* expects each remaining tile to cost
    weight="i4",  # of that estimate, in hundredths
    upgrade="i4",  # for a tunnel of a better tier than its belt
)

BOARD = bundle(
    width="i8",
    height="i8",
    stride="i8",
    tiles="i8",
    energy="i8",  # the cost of all that is laid, with overlaps at the price that they had at the time
    clashes="i8",
    written="i8",
    costs=COSTS,
    ahead=("i8", 4),  # what to add to a tile for one step along a heading
    x=("i2", MAX_TILES),
    y=("i2", MAX_TILES),
    barred=("u1", MAX_TILES),
    toll=("i2", MAX_TILES),  # added to each piece on the surface
    layers=("i2", (LAYERS, MAX_TILES)),
    prices=("i2", (RESOURCES, MAX_TILES)),
    journal=(bundle(tile="i4", layer="i2", old="i2"), _MAX_JOURNAL),
)


def tiles_needed(width: int, height: int) -> int:
    return (width + 2 * MARGIN) * (height + 2 * MARGIN)


def reset(board: Board, width: int, height: int, price: int) -> None:
    """Make the board an empty map, on which every overlap has one price."""
    stride, tiles = width + 2 * MARGIN, tiles_needed(width, height)
    board.width, board.height, board.stride, board.tiles = width, height, stride, tiles
    board.energy = board.clashes = board.written = 0
    board.ahead[:] = -stride, 1, stride, -1
    rows, columns = np.divmod(np.arange(tiles), stride)
    board.x[:tiles], board.y[:tiles] = columns - MARGIN, rows - MARGIN
    board.barred[:tiles] = OUTSIDE
    as_map(board, board.barred)[:] = 0
    board.toll[:tiles] = 0
    board.layers[:, :tiles] = 0
    board.prices[:, :tiles] = price


def as_map(board: Board, values: Any) -> Any:
    """A view of one value a tile, indexed by [y, x]."""
    rows = values[: board.tiles].reshape(-1, board.stride)
    return rows[MARGIN : MARGIN + board.height, MARGIN : MARGIN + board.width]


@kernel
def tile_at(board: Board, x: int, y: int) -> int:
    tile: int = (y + MARGIN) * board.stride + x + MARGIN
    return tile


@kernel
def distance(board: Board, a: int, b: int) -> int:
    tiles: int = abs(board.x[a] - board.x[b]) + abs(board.y[a] - board.y[b])
    return tiles


@kernel
def far_end(board: Board, step: Step) -> int:
    tile: int = step.tile + step.span * board.ahead[step.leaves]
    return tile


@kernel
def next_tile(board: Board, step: Step) -> int:
    tile: int = step.tile + (step.span + 1) * board.ahead[step.leaves]
    return tile


@kernel
def put(board: Board, layer: int, tile: int, value: int) -> None:
    # A change too large for the journal is one that nobody undoes.
    record = board.journal[min(board.written, _MAX_JOURNAL - 1)]
    record.tile, record.layer, record.old = tile, layer, board.layers[layer, tile]
    board.written += 1
    board.layers[layer, tile] = value


@kernel
def roll_back(board: Board) -> None:
    """Undo the changes to the layers since `written` was last set to 0."""
    for index in range(min(board.written, _MAX_JOURNAL) - 1, -1, -1):
        record = board.journal[index]
        board.layers[record.layer, record.tile] = record.old
    board.written = 0


@kernel
def price(board: Board, resource: int, tile: int) -> int:
    """What one more user of a resource pays for those already there."""
    cost: int = board.layers[resource, tile] * board.prices[resource, tile]
    return cost


@kernel
def _charge(board: Board, resource: int, tile: int, clashes: int) -> None:
    board.energy += clashes * board.prices[resource, tile]
    board.clashes += clashes


@kernel
def use(board: Board, resource: int, tile: int, users: int) -> None:
    """Add users to a resource, or take them away."""
    before = board.layers[resource, tile]
    _charge(board, resource, tile, users * min(before, before + users))
    put(board, resource, tile, before + users)


@kernel
def seam_tile(board: Board, tile: int, heading: int) -> int:
    """The tile under which the price of a tile's edge is kept."""
    kept: int = max(tile, tile + board.ahead[heading])
    return kept


@kernel
def joins_other_net(board: Board, tile: int, heading: int, net: int) -> bool:
    other, back = tile + board.ahead[heading], heading ^ 2
    joins: bool = board.layers[OPENING_NETS + back, other] != board.layers[OPENINGS + back, other] * net
    return joins


@kernel
def seam_clashes(board: Board, tile: int, heading: int) -> int:
    other, back, layers = tile + board.ahead[heading], heading ^ 2, board.layers
    here = layers[OPENING_NETS + heading, tile] * layers[OPENINGS + back, other]
    return 1 if here != layers[OPENING_NETS + back, other] * layers[OPENINGS + heading, tile] else 0


@kernel
def open_side(board: Board, tile: int, heading: int, net: int, sign: int) -> None:
    """Open one side of a tile to a pipe net (`sign` 1), or close it again (-1)."""
    before = seam_clashes(board, tile, heading)
    put(board, OPENINGS + heading, tile, board.layers[OPENINGS + heading, tile] + sign)
    put(board, OPENING_NETS + heading, tile, board.layers[OPENING_NETS + heading, tile] + sign * net)
    _charge(board, SEAM + (heading & 1), seam_tile(board, tile, heading), seam_clashes(board, tile, heading) - before)


@kernel
def stand(board: Board, line: int, tile: int, sign: int) -> None:
    """Put something of a line's on a tile (`sign` 1), or take it off (-1)."""
    use(board, SURFACE, tile, sign)
    board.energy += sign * board.toll[tile]
    if sign > 0 or board.layers[OWNER, tile] == line + 1:
        put(board, OWNER, tile, line + 1 if sign > 0 else 0)


@kernel
def _count_against(board: Board, layer: int, rival: int, tile: int, sign: int) -> None:
    put(board, layer, tile, board.layers[layer, tile] + sign)
    _charge(board, DEAD_END, tile, sign * board.layers[rival, tile])


@kernel
def lay(board: Board, line: int, net: int, step: Step, sign: int) -> None:
    """Put a step on the board (`sign` 1), or take it off (-1). `net` is -1 for a belt."""
    costs, forward = board.costs, board.ahead[step.leaves]
    if step.kind == DIRECT:
        stand(board, line, step.tile, sign)
        board.energy += sign * (costs.inserter if step.reach == 1 else costs.long_inserter)
        return
    for end in range(2 if step.span else 1):
        tile = step.tile + end * step.span * forward
        stand(board, line, tile, sign)
        if net < 0:
            _count_against(board, BELTS, DEAD_END, tile, sign)
    if step.kind == TUNNEL:
        board.energy += sign * (costs.tunnel + costs.tunnel_tile * (step.span + 1) + costs.upgrade * step.upgraded)
        resource = (BELT_TUNNEL if net < 0 else PIPE_TUNNEL) + (step.leaves & 1)
        for along in range(step.span + 1):
            use(board, resource, step.tile + along * forward, sign)
    elif step.kind == LIFT:
        board.energy += sign * (costs.piece * (LIFT_SPAN + 1) + costs.long_inserter)
        stand(board, line, step.tile + 2 * forward, sign)
        _count_against(board, DEAD_END, BELTS, step.tile + forward, sign)
    elif net < 0:
        board.energy += sign * (costs.piece + (costs.curve if step.arrives != step.leaves else 0))
    else:
        board.energy += sign * costs.piece
        for heading in range(4):
            open_side(board, step.tile, heading, net, sign)
    if step.dead_end:
        _count_against(board, DEAD_END, BELTS, next_tile(board, step), sign)


@kernel
def clashing(board: Board, tile: int, solid: int) -> int:
    """A bit for each resource that is overused on a tile. A block counts as `solid` users of the surface."""
    layers = board.layers
    found = 1 << SURFACE if layers[SURFACE, tile] > (solid if layers[BLOCK, tile] else 1) else 0
    for resource in range(BELT_TUNNEL, DEAD_END):
        if layers[resource, tile] > 1:
            found |= 1 << resource
    if layers[DEAD_END, tile] and layers[BELTS, tile]:
        found |= 1 << DEAD_END
    if layers[OPENINGS, tile]:
        found |= seam_clashes(board, tile, 0) << SEAM
    if layers[OPENINGS + 3, tile]:
        found |= seam_clashes(board, tile, 3) << (SEAM + 1)
    return found
