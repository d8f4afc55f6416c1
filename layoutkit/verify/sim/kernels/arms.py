"""Inserters."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import begin, still_busy, wake
from layoutkit.verify.sim.kernels.lanes import arrival, await_gap, count_up_to, item_at, offer, position, remove
from layoutkit.verify.sim.kernels.stores import burn, deposit, kindle, slot_for, wants, withdraw
from layoutkit.verify.sim.state import MIXED, SPACING, TINY, ZERO, Arm, Tap, World

PATIENCE = 16  # ticks that a part-filled hand waits over a belt; assumed, as the game's figure is not published
_LOOKAHEAD = 16  # items of a mixed lane that are searched for one worth waking for


@kernel
def run_arm(w: World, actor: int, arm: Arm) -> None:
    if still_busy(w, actor):
        return
    if arm.dropping:
        _drop(w, actor, arm)
        return
    if arm.burner >= 0 and not kindle(w, w.holders[arm.burner], arm.joules):
        return
    taken = _take_from_holder(w, arm) if arm.source >= 0 else _take_from_belt(w, arm)
    if taken and arm.held == taken and _is_own_fuel(w, arm, arm.item):
        arm.held -= deposit(w, arm.burner, arm.item, taken)
        begin(w, actor, float(arm.swing))
    elif arm.held > 0:
        _fill_or_leave(w, actor, arm, taken)


@kernel
def _fill_or_leave(w: World, actor: int, arm: Arm, taken: int) -> None:
    if taken:
        arm.leaves = w.tick + (PATIENCE if arm.source < 0 else 0)
    if arm.held >= min(arm.hand, w.stack_sizes[arm.item]) or (w.tick >= arm.leaves and not arm.fills_hand):
        for tap in range(arm.first_tap, arm.end_tap):
            w.taps[tap].waiting = 0
        if arm.burner >= 0:
            burn(w, w.holders[arm.burner], arm.joules)
        arm.dropping = 1
        begin(w, actor, float(arm.swing))
    elif taken:
        begin(w, actor, float(arm.grab))
    elif not arm.fills_hand:
        wake(w, actor, arm.leaves)


@kernel
def _drop(w: World, actor: int, arm: Arm) -> None:
    if arm.drop_tap >= 0:
        tap = w.taps[arm.drop_tap]
        if offer(w, tap, arm.item, w.tracks[tap.track].speed) >= 0:
            arm.held -= 1
        if arm.held > 0:
            await_gap(w, tap, tap.high)
    else:
        arm.held -= deposit(w, arm.target, arm.item, arm.held)
    if arm.held == 0:
        arm.dropping = 0
        begin(w, actor, float(arm.swing))


@kernel
def _is_own_fuel(w: World, arm: Arm, item: int) -> bool:
    """A burner inserter helps itself when its fuel slot is empty."""
    if arm.burner < 0:
        return False
    slot = slot_for(w, w.holders[arm.burner], item)
    return slot >= 0 and w.slots[slot].count == 0


@kernel
def _would_take(w: World, arm: Arm, item: int) -> bool:
    if arm.held > 0:
        return item == arm.item
    if _is_own_fuel(w, arm, item):
        return True
    listed = arm.first_filter == arm.end_filter
    for link in range(arm.first_filter, arm.end_filter):
        listed |= w.links[link] == item
    return listed != (arm.blacklist == 1) and (arm.drop_tap >= 0 or wants(w, arm.target, item))


@kernel
def _take_from_holder(w: World, arm: Arm) -> int:
    holder = w.holders[arm.source]
    for index in range(holder.first_slot, holder.end_slot):
        slot = w.slots[index]
        if slot.takeable and slot.count >= 1 - TINY and _would_take(w, arm, slot.item):
            count = min(min(arm.hand, w.stack_sizes[slot.item]) - arm.held, int(slot.count + TINY))
            withdraw(w, slot, count)
            arm.item = slot.item
            arm.held += count
            return count
    return 0


@kernel
def _take_from_belt(w: World, arm: Arm) -> int:
    for tap in range(arm.first_tap, arm.end_tap):
        if _take_from_lane(w, arm, w.taps[tap]):
            return 1
    return 0


@kernel
def _take_from_lane(w: World, arm: Arm, tap: Tap) -> bool:
    """Take the rearmost item that the hand can catch on its tile, or else book a wake for the next to come."""
    track = w.tracks[tap.track]
    tap.waiting = 0
    mixed = track.only == MIXED
    if track.only == -1 or not (mixed or _would_take(w, arm, track.only)):
        return False
    behind = count_up_to(w, track, tap.high - 1)
    index = behind - 1
    while index >= 0 and position(w, track, index) >= tap.low:
        item = item_at(w, track, index)
        if not mixed or _would_take(w, arm, item):
            if max(position(w, track, index) - track.speed * (arm.grab - 1), SPACING * index) < tap.low:
                wake(w, tap.actor, w.tick + arm.grab)  # it gets away, unless the lane backs up
                break
            remove(w, track, index, ZERO)
            arm.item = item
            arm.held += 1
            return True
        index -= 1
    tap.waiting = 1
    index = behind
    while mixed and index < min(track.count, behind + _LOOKAHEAD) and not _would_take(w, arm, item_at(w, track, index)):
        index += 1
    if index < track.count and SPACING * index < tap.high:
        wake(w, tap.actor, arrival(w, track, position(w, track, index) - tap.high + 1))
    return False
