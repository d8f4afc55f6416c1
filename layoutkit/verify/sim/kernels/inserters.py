"""Inserters."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import begin, still_busy, wake
from layoutkit.verify.sim.kernels.lanes import (
    arrival,
    await_gap,
    count_up_to,
    expiry_at,
    item_at,
    offer,
    position,
    take_from_pile,
)
from layoutkit.verify.sim.kernels.stores import burn, deposit, expiry_of, kindle, slot_for, wants, withdraw
from layoutkit.verify.sim.state import MIXED, SPACING, TINY, InserterRow, Tap, World

PATIENCE = 16  # ticks that a part-filled hand waits over a belt; assumed, as the game's figure is not published
_LOOKAHEAD = 16  # items of a mixed lane that are searched for one worth waking for


@kernel
def run_inserter(w: World, actor: int, inserter: InserterRow) -> None:
    if still_busy(w, actor):
        return
    if inserter.dropping:
        _drop(w, actor, inserter)
        return
    if inserter.burner >= 0 and not kindle(w, w.holders[inserter.burner], inserter.joules):
        return
    taken = _take_from_holder(w, inserter) if inserter.source >= 0 else _take_from_belt(w, inserter)
    if taken and inserter.held == taken and _is_own_fuel(w, inserter, inserter.item):
        inserter.held -= deposit(w, inserter.burner, inserter.item, taken, inserter.expiry)
        begin(w, actor, float(inserter.swing))
    elif inserter.held > 0:
        _fill_or_leave(w, actor, inserter, taken)


@kernel
def _fill_or_leave(w: World, actor: int, inserter: InserterRow, taken: int) -> None:
    if taken:
        inserter.leaves = w.tick + (PATIENCE if inserter.source < 0 else 0)
    if inserter.held >= min(inserter.hand, w.stack_sizes[inserter.item]) or (
        w.tick >= inserter.leaves and not inserter.fills_hand
    ):
        for tap in range(inserter.first_tap, inserter.end_tap):
            w.taps[tap].waiting = 0
        if inserter.burner >= 0:
            burn(w, w.holders[inserter.burner], inserter.joules)
        inserter.dropping = 1
        begin(w, actor, float(inserter.swing))
    elif taken:
        begin(w, actor, float(inserter.grab))
    elif not inserter.fills_hand:
        wake(w, actor, inserter.leaves)


@kernel
def _drop(w: World, actor: int, inserter: InserterRow) -> None:
    if inserter.drop_tap >= 0:
        tap = w.taps[inserter.drop_tap]
        pile = min(inserter.pile, inserter.held)
        if pile and offer(w, tap, inserter.item, pile, inserter.expiry, w.tracks[tap.track].speed) >= 0:
            inserter.held -= pile
        if inserter.held > 0:
            await_gap(w, tap, tap.high)
    else:
        inserter.held -= deposit(w, inserter.target, inserter.item, inserter.held, inserter.expiry)
    if inserter.held == 0:
        inserter.dropping = 0
        begin(w, actor, float(inserter.swing))


@kernel
def _is_own_fuel(w: World, inserter: InserterRow, item: int) -> bool:
    """A burner inserter helps itself when its fuel slot is empty."""
    if inserter.burner < 0:
        return False
    slot = slot_for(w, w.holders[inserter.burner], item)
    return slot >= 0 and w.slots[slot].count == 0


@kernel
def _would_take(w: World, inserter: InserterRow, item: int) -> bool:
    if inserter.held > 0:
        return item == inserter.item
    if _is_own_fuel(w, inserter, item):
        return True
    listed = inserter.first_filter == inserter.end_filter
    for link in range(inserter.first_filter, inserter.end_filter):
        listed |= w.links[link] == item
    return listed != (inserter.blacklist == 1) and (inserter.drop_tap >= 0 or wants(w, inserter.target, item))


@kernel
def _hold(inserter: InserterRow, item: int, count: int, expiry: int) -> None:
    if expiry and inserter.held:
        expiry = (inserter.expiry * inserter.held + expiry * count) // (inserter.held + count)
    inserter.item, inserter.expiry = item, expiry
    inserter.held += count


@kernel
def _take_from_holder(w: World, inserter: InserterRow) -> int:
    holder = w.holders[inserter.source]
    for index in range(holder.first_slot, holder.end_slot):
        slot = w.slots[index]
        if slot.takeable and slot.count >= 1 - TINY and _would_take(w, inserter, slot.item):
            count = min(min(inserter.hand, w.stack_sizes[slot.item]) - inserter.held, int(slot.count + TINY))
            _hold(inserter, slot.item, count, expiry_of(w, slot))
            withdraw(w, slot, count)
            return count
    return 0


@kernel
def _take_from_belt(w: World, inserter: InserterRow) -> int:
    for tap in range(inserter.first_tap, inserter.end_tap):
        taken = _take_from_lane(w, inserter, w.taps[tap])
        if taken:
            return taken
    return 0


@kernel
def _take_from_lane(w: World, inserter: InserterRow, tap: Tap) -> int:
    """Take from the rearmost pile that the hand can catch on its tile, or else book a wake for the next to come."""
    track = w.tracks[tap.track]
    tap.waiting = 0
    mixed = track.only == MIXED
    if track.only == -1 or not (mixed or _would_take(w, inserter, track.only)):
        return 0
    behind = count_up_to(w, track, tap.high - 1)
    index = behind - 1
    while index >= 0 and position(w, track, index) >= tap.low:
        item = item_at(w, track, index)
        if not mixed or _would_take(w, inserter, item):
            if max(position(w, track, index) - track.speed * (inserter.grab - 1), SPACING * index) < tap.low:
                wake(w, tap.actor, w.tick + inserter.grab)  # it gets away, unless the lane backs up
                break
            expiry = expiry_at(w, track, index)
            taken = take_from_pile(w, track, index, min(inserter.hand, w.stack_sizes[item]) - inserter.held)
            _hold(inserter, item, taken, expiry)
            return taken
        index -= 1
    tap.waiting = 1
    index = behind
    while (
        mixed
        and index < min(track.count, behind + _LOOKAHEAD)
        and not _would_take(w, inserter, item_at(w, track, index))
    ):
        index += 1
    if index < track.count and SPACING * index < tap.high:
        wake(w, tap.actor, arrival(w, track, position(w, track, index) - tap.high + 1))
    return 0
