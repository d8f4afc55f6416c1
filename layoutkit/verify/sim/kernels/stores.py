"""What machines, chests and the outside accept, and what putting in and taking out sets going."""

import math

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import rouse
from layoutkit.verify.sim.state import (
    CHEST,
    CRAFTER,
    FUEL,
    GROUND,
    INGREDIENT,
    PRODUCT,
    SINK,
    TINY,
    Holder,
    Slot,
    World,
)


@kernel
def tally(w: World, slot: Slot, amount: float) -> None:
    slot.total += amount
    slot.moment += amount * w.tick


@kernel
def expiry_of(w: World, slot: Slot) -> int:
    """Of what is taken from a slot. The outside gives fresh items."""
    if slot.endless and w.spoil_ticks[slot.item]:
        return w.tick + w.spoil_ticks[slot.item]
    return int(slot.expiry)


@kernel
def stock(slot: Slot, count: float, expiry: float) -> None:
    """Merged stacks take the mean freshness."""
    slot.count += count
    slot.expiry = slot.expiry + (expiry - slot.expiry) * count / slot.count if expiry and count else 0.0


@kernel
def wants(w: World, number: int, item: int) -> bool:
    """Whether an inserter would set out with an item for this holder."""
    holder = w.holders[number]
    index = slot_for(w, holder, item)
    if index < 0:
        return False
    if holder.kind != CRAFTER:
        return holder.kind == GROUND or _room(w, holder, item) > 0
    slot = w.slots[index]
    return slot.count < slot.limit and (slot.role == FUEL or not holder.glutted)


@kernel
def slot_for(w: World, holder: Holder, item: int) -> int:
    found = -1
    for index in range(holder.first_slot, holder.end_slot):
        slot = w.slots[index]
        if holder.kind != CRAFTER:
            if slot.item == item:
                return index
            if found < 0 and slot.count == 0 and slot.total == 0 and not (slot.endless and holder.kind == CHEST):
                found = index
        elif slot.item == item and slot.role != PRODUCT and not _taken_by_another(w, holder, slot):
            found = index
            if slot.count < slot.limit:
                break
    return found


@kernel
def _taken_by_another(w: World, holder: Holder, slot: Slot) -> bool:
    """All fuels share one slot in the game, and so do all that a furnace can smelt."""
    if slot.count > 0 or (slot.role == INGREDIENT and holder.end_job - holder.first_job < 2):
        return False
    for index in range(holder.first_slot, holder.end_slot):
        if w.slots[index].role == slot.role and w.slots[index].count > 0:
            return True
    return False


@kernel
def _room(w: World, holder: Holder, item: int) -> int:
    if holder.kind == GROUND:
        return 1 - int(w.slots[holder.first_slot].count)
    if holder.kind != CHEST:
        return w.stack_sizes[item] if holder.kind == CRAFTER or (holder.kind == SINK and not holder.shut) else 0
    room = holder.stacks * w.stack_sizes[item]
    for index in range(holder.first_slot, holder.end_slot):
        slot = w.slots[index]
        if slot.endless:
            if slot.item == item:
                return 0 if holder.shut or slot.takeable else w.stack_sizes[item]
        elif slot.item == item:
            room -= int(slot.count)
        elif slot.count > 0:
            room -= math.ceil(slot.count / w.stack_sizes[slot.item]) * w.stack_sizes[item]
    return room


@kernel
def deposit(w: World, number: int, item: int, count: int, expiry: int) -> int:
    """Put in as many as fit, and say how many that was."""
    holder = w.holders[number]
    index = slot_for(w, holder, item)
    count = min(count, _room(w, holder, item))
    if index < 0 or count <= 0:
        return 0
    slot = w.slots[index]
    slot.item = item
    if slot.endless:
        tally(w, slot, float(count))
        if expiry:
            slot.freshness += count * max(expiry - w.tick, 0) / w.spoil_ticks[item]
        return count
    stock(slot, float(count), float(expiry))
    if holder.actor >= 0:
        rouse(w, holder.actor)
    if slot.takeable:
        rouse_takers(w, holder)
    return count


@kernel
def withdraw(w: World, slot: Slot, count: int) -> None:
    if slot.endless:
        tally(w, slot, float(count))
        return
    holder = w.holders[slot.holder]
    slot.count = max(slot.count - count, 0.0)
    if holder.actor >= 0:
        rouse(w, holder.actor)
    if holder.glutted:
        note_glut(w, holder)
        if not holder.glutted:
            rouse_feeders(w, holder)
    elif slot.role != PRODUCT:
        rouse_feeders(w, holder)


@kernel
def note_glut(w: World, holder: Holder) -> None:
    job = w.jobs[holder.job]
    holder.glutted = 0
    for index in range(job.first_product, job.end_slot):
        if w.slots[index].count >= w.slots[index].limit - TINY:
            holder.glutted, holder.clog = 1, index


@kernel
def kindle(w: World, holder: Holder, joules: float) -> bool:
    """Burn fuel until so much energy is at hand."""
    for index in range(holder.first_slot, holder.end_slot):
        slot = w.slots[index]
        while holder.joules < joules and slot.role == FUEL and slot.count >= 1:
            if 0 <= holder.alight != index:  # what is left of another fuel will be counted as this one
                tally(w, w.slots[holder.alight], holder.joules / w.slots[holder.alight].amount)
                tally(w, slot, -holder.joules / slot.amount)
            slot.count -= 1
            holder.joules += slot.amount
            holder.alight = index
            rouse_feeders(w, holder)
    return holder.joules >= joules


@kernel
def burn(w: World, holder: Holder, joules: float) -> None:
    """Fuel counts as used while it burns, so that a slow burner which nothing refuels is seen to run down."""
    holder.joules -= joules
    if holder.alight >= 0:
        tally(w, w.slots[holder.alight], joules / w.slots[holder.alight].amount)


@kernel
def rouse_feeders(w: World, holder: Holder) -> None:
    for link in range(holder.first_feeder, holder.first_taker):
        rouse(w, w.links[link])


@kernel
def rouse_takers(w: World, holder: Holder) -> None:
    for link in range(holder.first_taker, holder.end_taker):
        rouse(w, w.links[link])
