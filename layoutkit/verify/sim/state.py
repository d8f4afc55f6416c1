"""The tables of a running factory.

Each dataclass is a row. The builder fills lists of them, and `World` holds them as arrays inside one numpy record,
which kernels take by pointer. Rows name each other by number, and -1 is none. A span is `first_x` up to `end_x`.
"""

from dataclasses import dataclass, fields
from typing import cast

import numpy as np
from numpy.typing import NDArray

TICKS_PER_SECOND = 60
SPACING = 64  # units between items on a lane
NEVER = 1 << 60
TINY = 1e-6
WHEEL = 512  # ticks in one turn of the timing wheel
MIXED = -2  # in Track.only
# Given a plain number as an argument, numba would compile the callee once more for that value.
ZERO, ONE = cast(int, np.int64(0)), cast(int, np.int64(1))

PASS, SPLIT, DRAIN, FEED, MACHINE, ARM, SEGMENT, GRID = range(8)  # kinds of actor
CRAFTER, CHEST, GROUND, SOURCE, SINK = range(5)  # kinds of holder
INGREDIENT, FUEL, PRODUCT, STOCK = range(4)  # roles of a slot
STARVED, WORKING, BLOCKED = range(3)  # states of a crafter
UNLIMITED, UNPOWERED = range(2)  # the two grids that every world has
BELOW, EQUAL, ABOVE = 1, 2, 4  # bits of Valve.opens


@dataclass(slots=True)
class Actor:
    """Whatever can be woken. Those due on one tick run in the order of their numbers."""

    kind: int
    row: int  # in the table of its kind
    grid: int = UNLIMITED
    joules: float = 0  # a tick, while it has work left
    due: int = NEVER
    left: float = 0  # ticks of work at full power, as of `since`
    since: int = 0
    pace: float = 0  # the share of full power that it has had since then


@dataclass(slots=True)
class Track:
    """One lane of a run of belts at one speed. Its items lie front first in `marks` and `cargo`, from `head` on.

    Nothing is moved as time passes: item i stands at max(mark - speed * tick, SPACING * i) from the track's end.
    Nor is a queue rewritten when it starts again: from item `queue` on, a mark is at least `queue_mark` + SPACING * i.
    """

    speed: int
    length: int = 0
    first_cell: int = 0
    end_cell: int = 0
    head: int = 0
    count: int = 0
    queue: int = 0
    queue_mark: int = 0
    only: int = -1  # the one item that it has ever carried, or MIXED
    exit: int = -1  # the actor that takes items off its end
    first_picker: int = 0  # spans of `links`, which name taps
    first_dropper: int = 0
    end_dropper: int = 0


@dataclass(slots=True)
class Tap:
    """Where an actor meets a track. A picker reaches from `low` up to `high`; a dropper aims at `low`, and its item
    may land as far back as `high`."""

    actor: int
    track: int
    low: int
    high: int
    waiting: int = 0  # for a dropper, the removals ahead of it that are worth a new try


@dataclass(slots=True)
class Junction:
    """What joins tracks to each other or to the outside. Sides are 0 for left and 1 for right."""

    track: int = -1
    right_track: int = -1
    tap: int = -1  # a splitter's right output is the next tap
    store: int = -1  # a drain's holder or a feed's slot
    input_priority: int = -1
    output_priority: int = -1
    filter: int = -1
    next_input: int = 0
    next_output: int = 0


@dataclass(slots=True)
class Holder:
    """Anything with slots. Drills, boilers and labs are crafters too."""

    kind: int
    actor: int = -1
    first_slot: int = 0
    end_slot: int = 0
    first_job: int = 0
    end_job: int = 0
    job: int = 0
    first_feeder: int = 0  # spans of `links`, which name actors
    first_taker: int = 0
    end_taker: int = 0
    stacks: int = 0  # of a chest
    burns: int = 0
    joules: float = 0  # left of the fuel that is burning
    alight: int = -1  # the slot that it came from
    glutted: int = 0  # its products have piled up, so inserters bring no ingredients
    state: int = STARVED
    lacks: int = -1  # the slot that last starved it; -1 for fuel
    clog: int = -1  # the slot that last blocked it
    since: int = 0
    working: float = 0  # ticks, up to `since`
    blocked: float = 0


@dataclass(slots=True)
class Job:
    """A recipe in one machine. A furnace has several."""

    first_slot: int
    first_product: int
    end_slot: int
    ticks: float
    joules: float  # of fuel, a craft


@dataclass(slots=True)
class Slot:
    """One item or fluid in a holder. `total` counts what it made or used up, and `moment` sums each such amount times
    its tick, which gives the mean of `total` over any stretch of time."""

    holder: int
    item: int
    role: int
    amount: float = 0  # a craft; for fuel, the joules in one item
    limit: float = 0  # at which inserters stop feeding
    capacity: float = 0  # at which a product halts its machine, or a fluid box is full
    takeable: int = 0
    endless: int = 0  # it is the outside, and its count never changes
    valve: int = -1  # the first of a chain
    count: float = 0
    total: float = 0
    moment: float = 0


@dataclass(slots=True)
class Arm:
    """An inserter, or a drill's chute, which is an arm that takes no time."""

    hand: int = 1
    swing: int = 0  # ticks, one way
    grab: int = 0  # ticks between two items off a belt
    fills_hand: int = 0
    source: int = -1
    first_tap: int = 0
    end_tap: int = 0
    target: int = -1
    drop_tap: int = -1
    first_filter: int = 0  # a span of `links`, which name items
    end_filter: int = 0
    blacklist: int = 0
    burner: int = -1  # the holder of its own fuel
    joules: float = 0  # of fuel, a cycle
    item: int = -1
    held: int = 0
    dropping: int = 0
    leaves: int = 0  # the tick on which a part-filled hand stops waiting


@dataclass(slots=True)
class Segment:
    actor: int
    volume: float
    first_inlet: int = 0  # spans of valves
    first_outlet: int = 0
    end_outlet: int = 0
    restless: int = 0  # a valve of it depends on something that does not wake it
    level: float = 0


@dataclass(slots=True)
class Valve:
    """A connection between a segment and a slot. It may depend on the level of a `watched` segment."""

    segment: int
    slot: int
    per_tick: float
    next: int = -1  # of the same slot
    grid: int = UNLIMITED
    watched: int = -1
    share: float = 0  # of the watched level, that the wired tanks hold
    constant: int = 0
    opens: int = BELOW | EQUAL | ABOVE
    flow: float = 0  # the most that it can pass in this step


@dataclass(slots=True)
class Grid:
    """An electric network. An engine's slot has its steam a tick as `amount` and the joules in a unit as `limit`."""

    satisfaction: float
    drain: float = 0  # joules a tick
    exports: int = 0  # it is wired to an outside that takes, or gives, any amount
    first_engine: int = 0  # spans of `links`, which name slots and then actors
    first_member: int = 0
    end_member: int = 0
    asked: float = 0  # joules so far
    generated: float = 0


class World:
    """The fields of the record. The system gives it memory only where it is touched."""

    tick: int
    events: int  # runs of actors so far: the measure of work done
    closed: int  # the outputs take nothing
    words: int  # in one row of the wheel
    booked: NDArray[np.uint8]  # whether a row of the wheel has a bit set
    wheel: NDArray[np.int64]  # a bit for each actor, for each tick modulo WHEEL
    stack_sizes: list[int]
    links: list[int]
    marks: list[int]
    cargo: NDArray[np.int16]
    actors: list[Actor]
    tracks: list[Track]
    taps: list[Tap]
    junctions: list[Junction]
    holders: list[Holder]
    jobs: list[Job]
    slots: list[Slot]
    arms: list[Arm]
    segments: list[Segment]
    valves: list[Valve]
    grids: list[Grid]


# Room for a factory at the limits of verify/limits.py, with the rows for each machine that plans are seen to need.
TABLES: dict[str, tuple[type, int]] = {
    "actors": (Actor, 900_000),
    "tracks": (Track, 400_000),
    "taps": (Tap, 900_000),
    "junctions": (Junction, 300_000),
    "holders": (Holder, 150_000),
    "jobs": (Job, 300_000),
    "slots": (Slot, 900_000),
    "arms": (Arm, 400_000),
    "segments": (Segment, 80_000),
    "valves": (Valve, 200_000),
    "grids": (Grid, 10_000),
}
CELLS = 30_000_000


def _row_type(row: type) -> np.dtype[np.void]:
    return np.dtype([(field.name, np.float64 if field.type is float else np.int64) for field in fields(row)])


WORLD = np.dtype(
    [
        *((name, np.int64) for name in ("tick", "events", "closed", "words")),
        ("booked", np.uint8, WHEEL),
        ("stack_sizes", np.int64, np.iinfo(np.int16).max + 1),
        ("wheel", np.int64, WHEEL * (TABLES["actors"][1] // 64 + 1)),
        ("links", np.int64, 2_500_000),
        ("marks", np.int64, CELLS),
        ("cargo", np.int16, CELLS),
        *((name, _row_type(row), size) for name, (row, size) in TABLES.items()),
    ],
    align=True,
)
