"""Simulated annealing of which grid slot each block takes, together with the order in which lines visit them."""

from layoutkit.jit.decorators import entry, kernel
from layoutkit.jit.records import Array, Int32, record, sized
from layoutkit.jit.rng import Rng, acceptable_rise, one_in, rand_int, rand_offset
from layoutkit.place.kernels.state import MAX_BLOCKS, MAX_LINES, MAX_STOPS_IN_ALL

_MAX_VISITS = MAX_STOPS_IN_ALL + MAX_LINES


@record
class Tour:
    """A line or a pipe net, as a run of `order`."""

    first: Int32
    last: Int32
    source_sides: Int32  # where its ports may lie, a bit for each heading; 0 for no port
    sink_sides: Int32
    weight: float


@record
class Visit:
    block: Int32
    tour: Int32
    place: Int32  # in `order`
    low: Int32  # it may move between these places
    high: Int32
    next_of_block: Int32


@record
class Seat:
    column: Int32
    row: Int32
    first_visit: Int32


@record
class Slots:
    columns: int
    rows: int
    pitch_x: int
    pitch_y: int
    block_count: int
    visit_count: int
    middle_ports: bool  # whether ports lie near the middle of their sides, to be together
    rng: Rng
    blocks: Array[Seat] = sized(MAX_BLOCKS)
    holder: Array[Int32] = sized(4 * MAX_BLOCKS)  # the block in each slot, or -1
    tours: Array[Tour] = sized(MAX_LINES)
    visits: Array[Visit] = sized(_MAX_VISITS)
    order: Array[Int32] = sized(_MAX_VISITS)


@kernel
def _leg(slots: Slots, tour: Tour, before: int, after: int) -> float:
    """The cost of going between the visits at two places. A place past either end of the tour is its port."""
    cost = 0.0
    if tour.first <= before and after <= tour.last:
        a = slots.blocks[slots.visits[slots.order[before]].block]
        b = slots.blocks[slots.visits[slots.order[after]].block]
        return (abs(a.column - b.column) * slots.pitch_x + abs(a.row - b.row) * slots.pitch_y) * tour.weight
    sides = tour.source_sides if before < tour.first else tour.sink_sides
    if sides:
        block = slots.blocks[slots.visits[slots.order[after if before < tour.first else before]].block]
        x, y = block.column * slots.pitch_x, block.row * slots.pitch_y
        width, height = (slots.columns - 1) * slots.pitch_x, (slots.rows - 1) * slots.pitch_y
        aside_x, aside_y = (abs(x - width // 2), abs(y - height // 2)) if slots.middle_ports else (0, 0)
        north, east = y + aside_x if sides & 1 else 1e6, width - x + aside_y if sides & 2 else 1e6
        south, west = height - y + aside_x if sides & 4 else 1e6, x + aside_y if sides & 8 else 1e6
        cost = min(min(north, east), min(south, west)) * tour.weight
    return cost


@kernel
def _block_cost(slots: Slots, block: int) -> float:
    cost, index = 0.0, slots.blocks[block].first_visit if block >= 0 else -1
    while index >= 0:
        visit = slots.visits[index]
        tour = slots.tours[visit.tour]
        cost += _leg(slots, tour, visit.place - 1, visit.place) + _leg(slots, tour, visit.place, visit.place + 1)
        index = visit.next_of_block
    return cost


@kernel
def _seat(slots: Slots, block: int, column: int, row: int) -> None:
    slots.holder[row * slots.columns + column] = block
    if block >= 0:
        slots.blocks[block].column, slots.blocks[block].row = column, row


@kernel
def _try_slot(slots: Slots, slack: float) -> None:
    block, radius = (
        rand_int(slots.rng, slots.block_count),
        max(slots.columns, slots.rows) if one_in(slots.rng, 4) else 2,
    )
    old_column, old_row = slots.blocks[block].column, slots.blocks[block].row
    column, row = old_column + rand_offset(slots.rng, radius), old_row + rand_offset(slots.rng, radius)
    if 0 <= column < slots.columns and 0 <= row < slots.rows:
        other = slots.holder[row * slots.columns + column]
        before = _block_cost(slots, block) + _block_cost(slots, other)
        _seat(slots, block, column, row)
        _seat(slots, other, old_column, old_row)
        if _block_cost(slots, block) + _block_cost(slots, other) > before + slack:
            _seat(slots, other, column, row)
            _seat(slots, block, old_column, old_row)


@kernel
def _reverse(slots: Slots, low: int, high: int) -> None:
    while low < high:
        a, b = slots.order[low], slots.order[high]
        slots.order[low], slots.order[high], slots.visits[a].place, slots.visits[b].place = b, a, high, low
        low, high = low + 1, high - 1


@kernel
def _try_order(slots: Slots, slack: float) -> None:
    """2-opt and or-opt: reverse a run of visits, or move a visit from one end of the run to the other."""
    visit = slots.visits[rand_int(slots.rng, slots.visit_count)]
    other, tour = visit.low + rand_int(slots.rng, visit.high - visit.low + 1), slots.tours[visit.tour]
    low, high = min(visit.place, other), max(visit.place, other)
    if low == high:
        return
    before = _leg(slots, tour, low - 1, low) + _leg(slots, tour, high, high + 1) + slack
    if not one_in(slots.rng, 2):
        if _leg(slots, tour, low - 1, high) + _leg(slots, tour, low, high + 1) <= before:
            _reverse(slots, low, high)
    elif low == visit.place:
        after = _leg(slots, tour, low - 1, low + 1) + _leg(slots, tour, high, low) + _leg(slots, tour, low, high + 1)
        if after <= before + _leg(slots, tour, low, low + 1):
            _reverse(slots, low + 1, high)
            _reverse(slots, low, high)
    else:
        after = _leg(slots, tour, low - 1, high) + _leg(slots, tour, high, low) + _leg(slots, tour, high - 1, high + 1)
        if after <= before + _leg(slots, tour, high - 1, high):
            _reverse(slots, low, high - 1)
            _reverse(slots, low, high)


@entry
def anneal(slots: Slots, steps: int, hottest: float, coldest: float) -> None:
    temperature, cooling = hottest, (coldest / hottest) ** (1 / max(steps, 1))
    for _ in range(steps):
        temperature *= cooling
        slack = acceptable_rise(slots.rng, temperature)
        if slots.visit_count and one_in(slots.rng, 4):
            _try_order(slots, slack)
        else:
            _try_slot(slots, slack)
