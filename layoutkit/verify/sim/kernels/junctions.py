"""Items leaving one track for another, for a splitter's outputs or for the outside, and items coming in."""

import math

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import wake
from layoutkit.verify.sim.kernels.lanes import arrival, await_gap, expiry_at, item_at, mark_of, offer, pile_at, remove
from layoutkit.verify.sim.kernels.stores import deposit, expiry_of, tally
from layoutkit.verify.sim.state import Holder, Junction, Tap, Track, World

_CATCHING_UP = 1800  # ticks; the belt outside a port whose rate is limited evens out a pause of this long


@kernel
def run_pass(w: World, junction: Junction) -> None:
    track = w.tracks[junction.track]
    while _front_has_arrived(w, track) and _hand_on(w, track, w.taps[junction.tap]):
        pass


@kernel
def run_drain(w: World, junction: Junction) -> None:
    track, port = w.tracks[junction.track], w.holders[junction.store]
    while _front_has_arrived(w, track) and _is_ready(w, port, track.exit):
        pile = pile_at(w, track, 0)
        if not deposit(w, junction.store, item_at(w, track, 0), pile, expiry_at(w, track, 0)):
            break
        port.ready_at += port.interval * pile
        remove(w, track, 0, _overshoot(w, track))


@kernel
def run_feed(w: World, junction: Junction) -> None:
    """Queue a few items behind the start of a lane, and sleep until they are used up."""
    tap, slot = w.taps[junction.tap], w.slots[junction.store]
    port, pile = w.holders[slot.holder], min(junction.pile, w.stack_sizes[slot.item])
    while _is_ready(w, port, tap.actor):
        if offer(w, tap, slot.item, pile, expiry_of(w, slot), w.tracks[tap.track].speed) < 0:
            await_gap(w, tap, tap.low)
            break
        port.ready_at += port.interval * pile
        tally(w, slot, float(pile))


@kernel
def _is_ready(w: World, port: Holder, actor: int) -> bool:
    """Whether a port may pass an item now. If its rate holds it back, the actor is woken when it may."""
    port.ready_at = max(port.ready_at, w.tick - _CATCHING_UP)
    if port.ready_at > w.tick and not port.shut:
        wake(w, actor, math.ceil(port.ready_at))
    return port.ready_at <= w.tick and not port.shut


@kernel
def run_splitter(w: World, junction: Junction) -> None:
    """One lane of a splitter."""
    refusals = 0
    side = junction.input_priority if junction.input_priority >= 0 else junction.next_input
    while refusals < 2:
        track = w.tracks[junction.right_track if side else junction.track]
        if _front_has_arrived(w, track) and _split(w, junction, track):
            junction.next_input = 1 - side
        else:
            refusals += 1
            side = 1 - side


@kernel
def _split(w: World, junction: Junction, track: Track) -> bool:
    side = junction.output_priority if junction.output_priority >= 0 else junction.next_output
    if junction.filter >= 0 and item_at(w, track, 0) != junction.filter:
        side = 1 - side
    for _ in range(1 if junction.filter >= 0 else 2):
        if _hand_on(w, track, w.taps[junction.tap + side]):
            junction.next_output = 1 - side
            return True
        side = 1 - side
    return False


@kernel
def _front_has_arrived(w: World, track: Track) -> bool:
    """If it is still on its way, the track's exit is woken for it."""
    if track.count == 0:
        return False
    distance = mark_of(w, track, 0) - track.speed * w.tick
    if distance > 0:
        wake(w, track.exit, arrival(w, track, distance))
    return distance <= 0


@kernel
def _overshoot(w: World, track: Track) -> int:
    """The movement of this tick that the front item has left at the track's end."""
    return min(track.speed * w.tick - mark_of(w, track, 0), track.speed)


@kernel
def _hand_on(w: World, track: Track, tap: Tap) -> bool:
    lead = _overshoot(w, track)
    spot = offer(w, tap, item_at(w, track, 0), pile_at(w, track, 0), expiry_at(w, track, 0), lead)
    if spot < 0:
        await_gap(w, tap, tap.high)
        return False
    remove(w, track, 0, min(lead, tap.high - spot))
    return True
