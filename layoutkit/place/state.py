"""The records that the placement kernels work on, and their random numbers."""

import math
from typing import Any

from layoutkit.compiled import bundle, kernel
from layoutkit.route.board import BOARD, MAX_TILES, STEP
from layoutkit.route.frontier import SEARCH

State = Any
Record = Any

MAX_BLOCKS = 8192
MAX_LINES = 16384
MAX_STOPS_IN_ALL = 32768
MAX_STEPS_IN_ALL = 2_000_000
MAX_FIXTURES = 8192
MAX_CLASHES = 4096
SOLID = 3  # a block counts as this many users of each of its tiles, so that lines give way before blocks do
TURNS = 8  # four facings, then the same four mirrored
MOVES = 9

# What never changes about a block. Arrays of TURNS hold a value for each way that it can be turned.
SHAPE = bundle(
    width="i4",  # facing north
    height="i4",
    turns="i4",  # how many of the TURNS it may take
    plug=("i2", (TURNS, 4)),  # x, y, width and height of the part that needs power
    first_opening="i4",
    opening_count="i4",
    first_link="i4",  # into `links`: the lines and pipe branches that serve it
    link_count="i4",
    beacon_kind="i4",  # of the beacons that it needs, or of the beacon that it is
    beacons_needed="i4",
    beacon_reach="i4",  # 0 unless it is a beacon
)
OPENING = bundle(net="i4", x=("i2", TURNS), y=("i2", TURNS), heading=("i1", TURNS))

BLOCK_RECORD = bundle(corner="i4", turn="i4", width="i4", height="i4", present="?")

STOP_RECORD = bundle(
    block="i4",
    source="i4",  # its place among the stops of the scheme's line
    rank="i4",
    step="i4",
    belt="i4",
    inserter="i4",  # -1 where the whole line is one inserter
    lane="i1",
    drops="?",
    near="?",
    far="?",
    placed="?",
)

# A belt, or a branch of a pipe net. A net's branches stand together; each ends on a pipe of an earlier one.
LINE = bundle(
    net="i4",  # -1 for a belt
    first_step="i4",
    step_count="i4",
    step_room="i4",
    first_stop="i4",
    stop_count="i4",
    enters="i4",  # the sides on which its port may lie, a bit each; a branch to any port uses this one
    leaves="i4",
    markers=("i2", 2),  # how many its input and its output port take
    block="i4",  # where a branch starts, or -1 at a port
    joins="i4",  # the tile on which a branch ends
    root="i4",  # the first branch of its net
    cheap_reach="i4",  # of a tunnel of the belt's own tier
    flipped="?",  # left and right lanes are swapped
    direct_near="?",
    direct_far="?",
    lifts="?",
    pending="?",  # a branch waits to be routed
)

# All that the search changes. `drawing` is the live one; `undo` keeps the old values of the lines being changed.
DRAWING = bundle(
    blocks=(BLOCK_RECORD, MAX_BLOCKS),
    lines=(LINE, MAX_LINES),
    stops=(STOP_RECORD, MAX_STOPS_IN_ALL),
    steps=(STEP, MAX_STEPS_IN_ALL),
)

# A pole, with `port` -1, or a marker: `port` is twice its line, plus one at the output.
FIXTURE = bundle(corner="i4", size="i4", port="i4", claimed="?")

TUNING = bundle(
    price="i8",  # of an overlap with no history
    history="i8",  # added to that price each round that the overlap stays
    fading="f8",  # the share of the added price that outlasts a round
    temperature="f8",
    focus="f8",  # the share of moves that aim at an overlap
    patience="i8",  # nodes for one A* search within a move
    beacon="i8",  # the cost of a beacon
    alignment="i8",  # the reward for two neighbouring blocks in line
    keep_rows="?",
    move_weights=("i8", MOVES),
)

STATE = bundle(
    board=BOARD,
    search=SEARCH,
    tuning=TUNING,
    drawing=DRAWING,
    undo=DRAWING,
    block_count="i8",
    first_beacon="i8",  # beacons are the last blocks
    line_count="i8",
    step_pool="i8",  # how much of `steps` and `stops` is given out to lines
    stop_pool="i8",
    shapes=(SHAPE, MAX_BLOCKS),
    openings=(OPENING, 8 * MAX_BLOCKS),
    links=("i4", MAX_STOPS_IN_ALL + MAX_LINES),
    belt_reach="i8",
    pipe_reach="i8",
    pole_size="i8",
    pole_margin="i8",  # tiles that a pole powers past its edge
    pole_reach="f8",
    inserters_need_power="?",
    random="i8",
    moves="i8",
    forced="?",  # what is ripped must be routed, at any cost
    # The move under way.
    energy_before="i8",
    clashes_before="i8",
    touched_count="i8",
    touched=("i4", MAX_LINES),
    is_touched=("u1", MAX_LINES),
    bounds=("i4", MAX_LINES),
    moved_count="i8",
    moved=("i4", 64),
    # Negotiation.
    clash_count="i8",
    clashes=(bundle(line="i4", tile="i4"), MAX_CLASHES),
    clash_bits=("u1", MAX_TILES),
    has_history=("u1", MAX_TILES),
    fewest_clashes="i8",
    beacon_prices=("i4", MAX_BLOCKS),
    # Poles and markers. A claimed one holds its tiles against the lines.
    fixture_count="i8",
    fixtures=(FIXTURE, MAX_FIXTURES),
    # Working space.
    rectangles=("i4", (MAX_BLOCKS + MAX_STOPS_IN_ALL, 5)),
    whole=("i4", (3, MAX_TILES)),
    real=("f4", (3, MAX_TILES)),
)


@kernel
def below(state: State, bound: int) -> int:
    """A random whole number from 0 up to, but not including, `bound`."""
    state.random = state.random * 6364136223846793005 + 1442695040888963407
    number: int = ((state.random >> 33) & 0x7FFFFFFF) * bound >> 31
    return number


@kernel
def uniform(state: State) -> float:
    """A random number above 0 and below 1."""
    return (below(state, 1 << 30) + 0.5) / (1 << 30)


@kernel
def slack(state: State) -> int:
    """How much worse the next move may make things. Drawn first, so that it can bound the A*."""
    return int(-state.tuning.temperature * math.log(uniform(state)))
