"""Fluid segments. A pump is a slot with a valve on each side."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import rouse, wake
from layoutkit.verify.sim.kernels.stores import tally
from layoutkit.verify.sim.state import ABOVE, BELOW, EQUAL, TINY, SegmentRow, Slot, Valve, World

STEP = 10  # ticks between two exchanges; every box holds several steps' worth
_SUCTION = 1e3  # an output port draws so much harder than an empty box, and leaves its neighbours next to nothing


@kernel
def stir(w: World, slot: Slot) -> None:
    """Wake the segments that a slot opens on."""
    number = slot.valve
    while number >= 0:
        wake(w, w.segments[w.valves[number].segment].actor, _next_step(w))
        number = w.valves[number].next


@kernel
def _next_step(w: World) -> int:
    return w.tick - w.tick % STEP + STEP


@kernel
def run_segment(w: World, segment: SegmentRow) -> None:
    """Boxes that draw share a shortage by how empty they are, and boxes that give share the room by what they hold."""
    offered = 0.0
    for number in range(segment.first_inlet, segment.first_outlet):
        valve = w.valves[number]
        valve.flow = min(w.slots[valve.slot].count, _throughput(w, valve))
        offered += valve.flow
    asked = pull = 0.0
    for number in range(segment.first_outlet, segment.end_outlet):
        valve = w.valves[number]
        slot = w.slots[valve.slot]
        valve.flow = min(slot.capacity - slot.count, _throughput(w, valve))
        if valve.flow > 0:
            asked += valve.flow
            pull += _pull(slot)
    available = segment.level + offered
    given = 0.0
    for number in range(segment.first_outlet, segment.end_outlet):
        valve = w.valves[number]
        slot = w.slots[valve.slot]
        if valve.flow > 0:
            amount = min(valve.flow, slot.capacity - slot.count)
            if asked > available:
                amount = min(amount, available * _pull(slot) / pull)
            given += _move(w, slot, amount)
    taken = min(offered, segment.volume - segment.level + given)
    if taken > 0:
        for number in range(segment.first_inlet, segment.first_outlet):
            valve = w.valves[number]
            _move(w, w.slots[valve.slot], -valve.flow * taken / offered)
    segment.level = max(segment.level + max(taken, 0.0) - given, 0.0)
    if segment.restless or given + taken > TINY / 1000:
        wake(w, segment.actor, _next_step(w))


@kernel
def _pull(slot: Slot) -> float:
    return _SUCTION if slot.endless else 1 - slot.count / slot.capacity


@kernel
def _throughput(w: World, valve: Valve) -> float:
    if w.slots[valve.slot].endless and w.holders[w.slots[valve.slot].holder].shut:
        return 0.0
    if valve.watched >= 0:
        signal = int(w.segments[valve.watched].level * valve.share)
        if not valve.opens & (BELOW if signal < valve.constant else ABOVE if signal > valve.constant else EQUAL):
            return 0.0
    return valve.per_tick * STEP * w.grids[valve.grid].satisfaction


@kernel
def _move(w: World, slot: Slot, amount: float) -> float:
    if slot.endless:
        tally(w, slot, abs(amount))
        return amount
    slot.count += amount
    if abs(amount) > TINY / 1000:
        stir(w, slot)
        if w.holders[slot.holder].actor >= 0:
            rouse(w, w.holders[slot.holder].actor)
    return amount
