"""Spoiling. Each stack, hand and pile has the tick of its expiry, and once a second all that is past it turns."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import rouse, wake
from layoutkit.verify.sim.kernels.lanes import item_at, mix, pile_at, remove
from layoutkit.verify.sim.kernels.stores import note_glut, rouse_feeders, rouse_takers, slot_for, stock, tally
from layoutkit.verify.sim.state import CRAFTER, NEVER, PRODUCT, TINY, Holder, InserterRow, Slot, Track, World

STEP = 60  # ticks
_ROWS_PER_EVENT = 64


@kernel
def run_spoiling(w: World, actor: int) -> None:
    if w.tick % STEP == 0:
        for number in range(w.track_count):
            if 0 < w.tracks[number].first_expiry <= w.tick:
                _spoil_on_track(w, w.tracks[number])
        for number in range(w.slot_count):
            slot = w.slots[number]
            if 0 < slot.expiry <= w.tick and slot.count > 0 and not slot.endless:
                _spoil_in_slot(w, slot)
        for number in range(w.inserter_count):
            if w.inserters[number].held > 0 and 0 < w.inserters[number].expiry <= w.tick:
                _spoil_in_hand(w, w.inserters[number])
        w.events += (w.track_count + w.slot_count + w.inserter_count) // _ROWS_PER_EVENT
    wake(w, actor, w.tick - w.tick % STEP + STEP)


@kernel
def _turn(w: World, item: int, count: float) -> int:
    """Counts what has spoiled, and gives what it has become: -1 for what hatches."""
    w.spoiled[item] += count
    return w.spoils_into[item]


@kernel
def _expiry_of_new(w: World, item: int) -> int:
    return w.tick + w.spoil_ticks[item] if item >= 0 and w.spoil_ticks[item] else 0


@kernel
def _spoil_on_track(w: World, track: Track) -> None:
    track.first_expiry, turned = NEVER, False
    for index in range(track.count - 1, -1, -1):
        expiry = w.expiries[track.head + index]
        if 0 < expiry <= w.tick:
            result, turned = _turn(w, item_at(w, track, index), float(pile_at(w, track, index))), True
            expiry = _expiry_of_new(w, result)
            if result < 0:
                remove(w, track, index, 0)
            else:
                mix(w, track, result)
                w.cargo[track.head + index], w.expiries[track.head + index] = result, expiry
        if expiry:
            track.first_expiry = min(track.first_expiry, expiry)
    if turned:
        for link in range(track.first_picker, track.first_dropper):
            wake(w, w.taps[w.links[link]].actor, w.tick)
        if track.exit >= 0:
            wake(w, track.exit, w.tick)


@kernel
def _trash_slot(w: World, holder: Holder, item: int) -> int:
    for index in range(holder.first_slot, holder.end_slot):
        if w.slots[index].role == PRODUCT and w.slots[index].amount == 0 and w.slots[index].item == item:
            return index
    return -1


@kernel
def _spoil_in_slot(w: World, slot: Slot) -> None:
    """In a machine it goes to the trash. Elsewhere it stays where it is."""
    holder, count = w.holders[slot.holder], float(int(slot.count + TINY))
    result = _turn(w, slot.item, count)
    slot.count = slot.expiry = 0
    if result >= 0 and count > 0:
        index = _trash_slot(w, holder, result)
        index = slot_for(w, holder, result) if index < 0 else index
        if index >= 0:
            _leave(w, w.slots[index], result, count)
    if holder.actor >= 0:
        rouse(w, holder.actor)
    if holder.glutted:
        note_glut(w, holder)
    rouse_feeders(w, holder)
    rouse_takers(w, holder)


@kernel
def _leave(w: World, slot: Slot, item: int, count: float) -> None:
    slot.item = item
    if slot.role == PRODUCT or slot.endless:
        tally(w, slot, count)
    if not slot.endless:
        stock(slot, count, float(_expiry_of_new(w, item)))


@kernel
def _spoil_in_hand(w: World, inserter: InserterRow) -> None:
    """The hand sets out at once. What it was bringing to a machine goes to that machine's trash."""
    result = _turn(w, inserter.item, float(inserter.held))
    inserter.expiry, inserter.dropping = _expiry_of_new(w, result), 1
    if result < 0:
        inserter.held = 0
    else:
        inserter.item = result
        if inserter.target >= 0 and w.holders[inserter.target].kind == CRAFTER:
            machine = w.holders[inserter.target]
            index = _trash_slot(w, machine, result)
            if index >= 0:
                _leave(w, w.slots[index], result, float(inserter.held))
                inserter.held = 0
                rouse_takers(w, machine)
    rouse(w, inserter.actor)
