"""The board: a map with who uses each tile, and a journal by which changes are undone.

A tile is one number, and a heading counts quarter turns from north.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from layoutkit.grid.limits import MARGIN, MAX_TILES, padded_tiles
from layoutkit.jit.decorators import jitable, kernel
from layoutkit.jit.records import Array, Int8, Int16, Int32, Matrix, UInt8, as_numpy, record, sized

MAX_JOURNAL = 200_000

# What a line is made of.
BELT, PIPE = range(2)

# Resources, each a layer that counts its users. Those with two layers have one for each axis: add `heading & 1`.
SURFACE = 0
TUNNELS = 1  # two layers for each medium
DEAD_END = 5  # counts the belts that end by pointing at a tile; they overlap with the belts on it
PIPE_JOINT = 6  # the edge north or west of a tile, across which two pipe nets would join
RESOURCES = 8
# Further layers.
BELTS = 8
OPENINGS = 9  # four layers, by heading: the pipes that open to that side of a tile
OPENING_NETS = 13  # four layers: the sum of their nets
OWNER = 17  # one of the lines on a tile, plus one
BLOCK = 18  # one of the blocks on a tile, plus one
CORNERS = 19  # blocks whose north-west tile this is
LAYERS = 20
BLOCK_USERS = 3  # a block counts as this many users of each of its tiles, so that lines give way before blocks do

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


@record
class PathStep:
    tile: Int32
    arrives: Int8  # the heading on the way in
    leaves: Int8
    kind: Int8
    span: Int8  # from `tile` to the far end
    reach: Int8
    upgraded: bool  # a tunnel of a better tier than its belt
    dead_end: bool
    ripped: bool  # off the board, and waiting to be routed again


@record
class StepCosts:
    piece: Int32
    curve: Int32
    pipe_bend: Int32  # steers the search only
    tunnel: Int32  # for a pair, on top of `tunnel_tile` for each tile that it spans, both ends included
    tunnel_tile: Int32
    inserter: Int32
    long_inserter: Int32
    upgrade: Int32  # for a tunnel of a better tier than its belt
    estimate: Int32  # what A* expects each remaining tile to cost
    weight: Int32  # of that estimate, in hundredths


@record
class JournalEntry:
    tile: Int32
    layer: Int16
    old: Int16


@record
class Board:
    width: int
    height: int
    stride: int
    tiles: int
    objective: int  # the cost of all that is laid, with each overlap at the cost that it had at the time
    overlaps: int
    changes: int  # to the layers, since this was last set to 0
    costs: StepCosts
    ahead: Array[int] = sized(4)  # what to add to a tile for one step along a heading
    x: Array[Int32] = sized(MAX_TILES)
    y: Array[Int32] = sized(MAX_TILES)
    barred: Array[UInt8] = sized(MAX_TILES)
    base_cost: Array[Int16] = sized(MAX_TILES)  # added to each piece on the surface
    layers: Matrix[Int16] = sized(LAYERS, MAX_TILES)
    overlap_costs: Matrix[Int16] = sized(RESOURCES, MAX_TILES)
    journal: Array[JournalEntry] = sized(MAX_JOURNAL)


def reset(board: Board, width: int, height: int) -> None:
    """Make the board an empty map, on which overlaps are free."""
    stride, tiles = width + 2 * MARGIN, padded_tiles(width, height)
    board.width, board.height, board.stride, board.tiles = width, height, stride, tiles
    board.objective = board.overlaps = board.changes = 0
    as_numpy(board.ahead)[:] = -stride, 1, stride, -1
    rows, columns = np.divmod(np.arange(tiles), stride)
    as_numpy(board.x)[:tiles], as_numpy(board.y)[:tiles] = columns - MARGIN, rows - MARGIN
    as_numpy(board.barred)[:tiles] = OUTSIDE
    as_map(board, board.barred)[:] = 0
    as_numpy(board.base_cost)[:tiles] = 0
    as_numpy(board.layers)[:, :tiles] = as_numpy(board.overlap_costs)[:, :tiles] = 0


def as_map(board: Board, values: Array[int]) -> NDArray[Any]:
    """A view of one value a tile, indexed by [y, x]."""
    rows = as_numpy(values)[: board.tiles].reshape(-1, board.stride)
    return rows[MARGIN : MARGIN + board.height, MARGIN : MARGIN + board.width]


@jitable
def tile_at(board: Board, x: int, y: int) -> int:
    return (y + MARGIN) * board.stride + x + MARGIN


@kernel
def distance(board: Board, a: int, b: int) -> int:
    return abs(board.x[a] - board.x[b]) + abs(board.y[a] - board.y[b])


@kernel
def far_end(board: Board, step: PathStep) -> int:
    return step.tile + step.span * board.ahead[step.leaves]


@kernel
def next_tile(board: Board, step: PathStep) -> int:
    return step.tile + (step.span + 1) * board.ahead[step.leaves]


@kernel
def side_length(board: Board, side: int) -> int:
    return board.height if side & 1 else board.width


@kernel
def side_tile(board: Board, side: int, along: int) -> int:
    if side & 1:
        return tile_at(board, board.width - 1 if side == 1 else 0, along)
    return tile_at(board, along, board.height - 1 if side == 2 else 0)


@kernel
def exits(board: Board, tile: int, heading: int, sides: int) -> bool:
    """Whether one step from a tile leaves the map through one of `sides`, which has a bit for each heading."""
    return (sides >> heading) & 1 != 0 and board.barred[tile + board.ahead[heading]] == OUTSIDE


@kernel
def put(board: Board, layer: int, tile: int, value: int) -> None:
    if board.changes < MAX_JOURNAL:
        change = board.journal[board.changes]
        change.tile, change.layer, change.old = tile, layer, board.layers[layer, tile]
    board.changes += 1
    board.layers[layer, tile] = value


@kernel
def roll_back(board: Board) -> bool:
    """Undo the changes to the layers. False, with nothing undone, if the journal could not hold them all."""
    if board.changes > MAX_JOURNAL:
        return False
    for index in range(board.changes - 1, -1, -1):
        change = board.journal[index]
        board.layers[change.layer, change.tile] = change.old
    board.changes = 0
    return True
