"""The tables of a running factory.

Each dataclass is a row. The builder fills lists of them, and `World` holds them as arrays inside one record,
which kernels take by pointer. Rows name each other by number, and -1 is none. A span is `first_x` up to `end_x`.
"""

from dataclasses import dataclass

from layoutkit.jit.records import Array, Int8, Int16, record, sized

TICKS_PER_SECOND = 60
SPACING = 64  # units between items on a lane
NEVER = 1 << 60
TINY = 1e-6
WHEEL = 512  # ticks in one turn of the timing wheel
_MAX_ACTORS, _MAX_CELLS, _MAX_ITEMS = 900_000, 30_000_000, 1 << 15
MIXED = -2  # in Track.only

PASS, SPLIT, DRAIN, FEED, MACHINE, INSERTER, SEGMENT, GRID, HEAT, FROST, SPOILING = range(11)  # kinds of actor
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
    frozen: int = 0  # the frozen entities that hold it still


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
    piled: int = 0  # whether it has ever carried a pile; until then its cells of `heaped` are 0
    first_expiry: int = 0  # none of its items spoils sooner; 0 until one that spoils comes, as are its `expiries`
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
    pile: int = 1  # that a feed brings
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
    shut: int = 0  # a port that gives or takes nothing for now
    interval: float = 0  # the ticks that a port on a belt takes for each item, where its rate is limited
    ready_at: float = 0  # the tick from which it may pass the next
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
class JobRow:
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
    shared_as: int = -1  # the item whose qualities all share one slot in the game, and lie side by side here
    starts_at: float = -1  # the freshness of a product that does not get it from the ingredients
    count: float = 0
    total: float = 0
    moment: float = 0
    expiry: float = 0  # the tick on which its stack spoils, or 0
    used_expiry: float = 0  # of the ingredient in the craft under way
    freshness: float = 0  # of all that an output has taken, summed


@dataclass(slots=True)
class InserterRow:
    """An inserter, or a drill's output, which is an inserter that takes no time."""

    hand: int = 1
    swing: int = 0  # ticks, one way
    grab: int = 0  # ticks between two items off a belt
    fills_hand: int = 0
    pile: int = 1  # the most that it puts on one place of a belt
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
    actor: int = -1
    item: int = -1
    held: int = 0
    expiry: int = 0  # the tick on which its hand spoils, or 0
    dropping: int = 0
    leaves: int = 0  # the tick on which a part-filled hand stops waiting


@dataclass(slots=True)
class SegmentRow:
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
class GridRow:
    """An electric network. An engine's slot has its steam a tick as `amount` and the joules in a unit as `limit`."""

    satisfaction: float
    drain: float = 0  # joules a tick
    exports: int = 0  # it is wired to an outside that takes, or gives, any amount
    first_engine: int = 0  # spans of `links`, which name slots and then actors
    first_member: int = 0
    end_member: int = 0
    asked: float = 0  # joules so far
    generated: float = 0
    load: float = 0  # joules a tick that it must give, with what its own members draw
    behind: float = 0  # joules of it that are owed
    short_at: int = 0  # the last tick on which it fell short
    solar: float = 0  # joules a tick at noon
    day: int = 1  # ticks
    first_noon: float = 0  # in days, as are the next two
    dark_from: float = 0  # after noon
    twilight: float = 0
    capacity: float = 0  # joules, of its accumulators
    flow: float = 0  # and joules a tick
    stored: float = 0


@dataclass(slots=True)
class HeatCell:
    """A heat pipe, or the heat side of a reactor or a heat exchanger."""

    temperature: float
    capacity: float  # joules a degree
    least: float  # the temperature below which its holder draws nothing
    most: float
    network: int
    kept_at: float = 0  # the temperature of a port
    holder: int = -1
    joules: float = 0  # a tick, that its holder gives while it works; negative where it draws
    bonus: float = 0  # the share more for each neighbour that works
    first_neighbour: int = 0  # a span of `links`, which name holders
    end_neighbour: int = 0
    gain: float = 0  # joules on each tick of this step
    inflow: float = 0  # joules on this tick


@dataclass(slots=True)
class HeatLink:
    a: int
    b: int
    conductance: float  # joules a tick, for each degree past the gradient
    gradient: float


@dataclass(slots=True)
class HeatNetwork:
    first_cell: int
    end_cell: int = 0
    first_link: int = 0  # a span of `heat_links`
    end_link: int = 0
    wanting_at: int = -1  # the last tick on which something got less heat than it wanted


@dataclass(slots=True)
class Freezable:
    joules: float  # a tick, that keep it warm
    thaws_at: float
    first_cell: int  # spans of `links`, which name the heat cells beside it and then the actors that freeze with it
    first_actor: int
    end_actor: int
    frozen: int = 1


@record
class World:
    """Its tables have room for a factory at the limits of verify/limits.py, going by the rows that plans need."""

    tick: int
    events: int  # runs of actors so far: the measure of work done
    words: int  # in one row of the wheel
    booked: Array[bool] = sized(WHEEL)  # whether a row of the wheel has a bit set
    wheel: Array[int] = sized(WHEEL * (_MAX_ACTORS // 64 + 1))  # a bit for each actor, for each tick modulo WHEEL
    track_count: int
    slot_count: int
    inserter_count: int
    stack_sizes: Array[int] = sized(_MAX_ITEMS)
    spoil_ticks: Array[int] = sized(_MAX_ITEMS)
    spoils_into: Array[int] = sized(_MAX_ITEMS)
    spoiled: Array[float] = sized(_MAX_ITEMS)  # so far
    links: Array[int] = sized(2_500_000)
    marks: Array[int] = sized(_MAX_CELLS)
    cargo: Array[Int16] = sized(_MAX_CELLS)
    heaped: Array[Int8] = sized(_MAX_CELLS)  # the items that lie on top of the first
    expiries: Array[int] = sized(_MAX_CELLS)  # the tick on which a pile spoils, or 0
    actors: Array[Actor] = sized(_MAX_ACTORS)
    tracks: Array[Track] = sized(400_000)
    taps: Array[Tap] = sized(900_000)
    junctions: Array[Junction] = sized(300_000)
    holders: Array[Holder] = sized(150_000)
    jobs: Array[JobRow] = sized(300_000)
    slots: Array[Slot] = sized(900_000)
    inserters: Array[InserterRow] = sized(400_000)
    segments: Array[SegmentRow] = sized(80_000)
    valves: Array[Valve] = sized(200_000)
    grids: Array[GridRow] = sized(10_000)
    cells: Array[HeatCell] = sized(300_000)
    heat_links: Array[HeatLink] = sized(600_000)
    heat_networks: Array[HeatNetwork] = sized(50_000)
    freezables: Array[Freezable] = sized(300_000)


TABLES = (
    "actors",
    "tracks",
    "taps",
    "junctions",
    "holders",
    "jobs",
    "slots",
    "inserters",
    "segments",
    "valves",
    "grids",
    "cells",
    "heat_links",
    "heat_networks",
    "freezables",
)
