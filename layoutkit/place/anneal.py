"""Anneals which grid slot each block takes, together with the order in which lines visit them."""

import math
from typing import Any

from layoutkit.compiled import bundle, entry, kernel
from layoutkit.place.state import MAX_BLOCKS, MAX_LINES, MAX_STOPS_IN_ALL, below, uniform

Slots = Any

_MAX_VISITS = MAX_STOPS_IN_ALL + MAX_LINES

# A line or a pipe net, as a run of `order`. A visit may move between places `low` and `high`.
CHAIN = bundle(first="i4", last="i4", enters="i4", leaves="i4", weight="f8")
VISIT = bundle(block="i4", chain="i4", place="i4", low="i4", high="i4", next_of_block="i4")

SLOTS = bundle(
    columns="i8",
    rows="i8",
    pitch_x="i8",
    pitch_y="i8",
    block_count="i8",
    visit_count="i8",
    random="i8",
    blocks=(bundle(column="i4", row="i4", first_visit="i4"), MAX_BLOCKS),
    holder=("i4", 4 * MAX_BLOCKS),  # the block in each slot, or -1
    chains=(CHAIN, MAX_LINES),
    visits=(VISIT, _MAX_VISITS),
    order=("i4", _MAX_VISITS),
)


@kernel
def _leg(slots: Slots, chain: Any, before: int, after: int) -> float:
    """The cost of going between the visits at two places. A place past either end of the chain is its port."""
    cost: float = 0.0
    if chain.first <= before and after <= chain.last:
        a = slots.blocks[slots.visits[slots.order[before]].block]
        b = slots.blocks[slots.visits[slots.order[after]].block]
        cost = abs(a.column - b.column) * slots.pitch_x + abs(a.row - b.row) * slots.pitch_y
        return float(cost * chain.weight)
    sides = chain.enters if before < chain.first else chain.leaves
    if sides:
        block = slots.blocks[slots.visits[slots.order[after if before < chain.first else before]].block]
        north = block.row * slots.pitch_y if sides & 1 else 1e6
        east = (slots.columns - 1 - block.column) * slots.pitch_x if sides & 2 else 1e6
        south = (slots.rows - 1 - block.row) * slots.pitch_y if sides & 4 else 1e6
        west = block.column * slots.pitch_x if sides & 8 else 1e6
        cost = min(min(north, east), min(south, west)) * chain.weight
    return cost


@kernel
def _block_cost(slots: Slots, block: int) -> float:
    cost, index = 0.0, slots.blocks[block].first_visit if block >= 0 else -1
    while index >= 0:
        visit = slots.visits[index]
        chain = slots.chains[visit.chain]
        cost += _leg(slots, chain, visit.place - 1, visit.place) + _leg(slots, chain, visit.place, visit.place + 1)
        index = visit.next_of_block
    return cost


@kernel
def _seat(slots: Slots, block: int, column: int, row: int) -> None:
    slots.holder[row * slots.columns + column] = block
    if block >= 0:
        slots.blocks[block].column, slots.blocks[block].row = column, row


@kernel
def _try_slot(slots: Slots, slack: float) -> None:
    block, radius = below(slots, slots.block_count), 2 if below(slots, 4) else max(slots.columns, slots.rows)
    old_column, old_row = slots.blocks[block].column, slots.blocks[block].row
    column, row = old_column + below(slots, 2 * radius + 1) - radius, old_row + below(slots, 2 * radius + 1) - radius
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
    """Reverse a run of visits, or move its first to its end."""
    visit = slots.visits[below(slots, slots.visit_count)]
    other, chain = visit.low + below(slots, visit.high - visit.low + 1), slots.chains[visit.chain]
    low, high = min(visit.place + 0, other), max(visit.place + 0, other)
    if low == high:
        return
    before = _leg(slots, chain, low - 1, low) + _leg(slots, chain, high, high + 1) + slack
    if below(slots, 2):
        if _leg(slots, chain, low - 1, high) + _leg(slots, chain, low, high + 1) <= before:
            _reverse(slots, low, high)
    elif low == visit.place:
        after = _leg(slots, chain, low - 1, low + 1) + _leg(slots, chain, high, low) + _leg(slots, chain, low, high + 1)
        if after <= before + _leg(slots, chain, low, low + 1):
            _reverse(slots, low + 1, high)
            _reverse(slots, low, high)
    else:
        after = (
            _leg(slots, chain, low - 1, high) + _leg(slots, chain, high, low) + _leg(slots, chain, high - 1, high + 1)
        )
        if after <= before + _leg(slots, chain, high - 1, high):
            _reverse(slots, low, high - 1)
            _reverse(slots, low, high)


@entry
def anneal(slots: Slots, steps: int, hottest: float, coldest: float) -> float:
    """Gives the weighted length of all chains afterwards."""
    temperature, cooling = hottest, (coldest / hottest) ** (1 / max(steps, 1))
    for _ in range(steps):
        temperature *= cooling
        slack = -temperature * math.log(uniform(slots))
        if slots.visit_count and below(slots, 4) == 0:
            _try_order(slots, slack)
        else:
            _try_slot(slots, slack)
    length = 0.0
    for place in range(slots.visit_count):
        chain = slots.chains[slots.visits[slots.order[place]].chain]
        length += _leg(slots, chain, place - 1, place)
        length += _leg(slots, chain, place, place + 1) if place == chain.last else 0.0
    return length
