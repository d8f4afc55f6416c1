"""Putting items on a track and taking them off, and waking whoever waits for either."""

import numpy as np

from layoutkit.compiled import kernel
from layoutkit.verify.sim.kernels.clock import wake
from layoutkit.verify.sim.state import MIXED, NEVER, SPACING, Tap, Track, World


@kernel
def position(w: World, track: Track, index: int) -> int:
    return max(w.marks[track.head + index] - track.speed * w.tick, SPACING * index)


@kernel
def item_at(w: World, track: Track, index: int) -> int:
    return track.only if track.only != MIXED else np.int64(w.cargo[track.head + index])  # type: ignore[return-value]


@kernel
def arrival(w: World, track: Track, distance: int) -> int:
    """The tick by which a free item has moved so far."""
    return w.tick + (distance + track.speed - 1) // track.speed


@kernel
def count_up_to(w: World, track: Track, limit: int) -> int:
    """How many items stand at `limit` or ahead of it."""
    size = min(track.count, limit // SPACING + 1)
    mark = limit + track.speed * w.tick
    if size <= 0 or w.marks[track.head + size - 1] <= mark:
        return max(size, 0)
    low = track.head
    while size > 1:
        half = size >> 1
        low += half if w.marks[low + half - 1] <= mark else 0
        size -= half
    return low - track.head


@kernel
def offer(w: World, tap: Tap, item: int, lead: int) -> int:
    """Try to put an item on at a tap, `lead` units past it if there is room. Gives where it landed, or -1.

    It takes the first spot clear of everything ahead, and so squeezes into any gap that is wider than the spacing.
    """
    track = w.tracks[tap.track]
    index = count_up_to(w, track, tap.low)
    spot = max(tap.low - lead, 0)
    if index > 0:
        spot = max(spot, position(w, track, index - 1) + SPACING)
    while index < track.count and spot <= tap.high and position(w, track, index) <= spot:
        spot = position(w, track, index) + SPACING
        index += 1
    if spot > tap.high or 2 * track.count + 2 >= track.end_cell - track.first_cell:
        return -1
    tap.waiting = 0
    _insert(w, track, index, spot, item)
    return spot


@kernel
def await_gap(w: World, tap: Tap, limit: int) -> None:
    """Sleep until the end of the packed run of items at a tap has passed, so that an item could land by `limit`."""
    track = w.tracks[tap.track]
    last = max(count_up_to(w, track, tap.low) - 1, 0)
    slack = position(w, track, last) - SPACING * last
    size = track.count - last
    while size > 1:
        half = size >> 1
        last += half if position(w, track, last + half) - SPACING * (last + half) <= slack else 0
        size -= half
    tap.waiting = last + 1 - limit // SPACING
    if tap.waiting <= 0:
        tap.waiting = NEVER
        wake(w, tap.actor, arrival(w, track, slack + SPACING * (last + 1) - limit))


@kernel
def remove(w: World, track: Track, index: int, lead: int) -> None:
    """Take an item off. The queue behind it starts to move, and has already gone `lead` units."""
    spot = position(w, track, index)
    mark = track.speed * w.tick - lead + SPACING * index
    _hold_back(w, track.head + index + 1, track.head + track.count, mark + SPACING)
    if 2 * index < track.count:
        _shift_back(w, track, track.head, index)
        track.head += 1
    else:
        _shift_forward(w, track, track.head + index + 1, track.count - index - 1)
    track.count -= 1
    if index == 0 and track.count > 0 and track.exit >= 0:
        wake(w, track.exit, arrival(w, track, position(w, track, index)))
    for link in range(track.first_picker if track.only == MIXED else track.first_dropper, track.end_dropper):
        tap = w.taps[w.links[link]]
        if tap.waiting > 0:
            tap.waiting -= 1
            if tap.waiting == 0:
                wake(w, tap.actor, w.tick)
            elif spot > tap.low - SPACING:
                wake(w, tap.actor, arrival(w, track, spot - tap.high - SPACING))


@kernel
def _insert(w: World, track: Track, index: int, spot: int, item: int) -> None:
    news = track.only != item and track.only != MIXED
    if news:
        for cell in range(track.head, track.head + track.count):
            w.cargo[cell] = track.only
        track.only = item if track.only == -1 else MIXED
    if track.head == track.first_cell or track.head + track.count == track.end_cell:
        _recentre(w, track)
    if 2 * index < track.count:
        _shift_forward(w, track, track.head, index)
        track.head -= 1
    else:
        _shift_back(w, track, track.head + index, track.count - index)
    track.count += 1
    cell = track.head + index
    w.marks[cell] = spot + track.speed * w.tick
    w.cargo[cell] = item
    squeezed = _hold_back(w, cell + 1, track.head + track.count, w.marks[cell] + SPACING)
    if index == 0 and track.exit >= 0:
        wake(w, track.exit, arrival(w, track, spot))
    for link in range(track.first_picker, track.first_dropper):
        tap = w.taps[w.links[link]]
        if news or (tap.waiting > 0 and (squeezed or spot >= tap.low)):
            wake(w, tap.actor, arrival(w, track, spot - tap.high + 1))


@kernel
def _hold_back(w: World, cell: int, end: int, mark: int) -> bool:
    """Keep the items from `cell` on no further forward than a packed run that starts at `mark`."""
    if cell >= end or w.marks[cell] >= mark:
        return False
    held, size = 0, end - cell
    if w.marks[end - 1] < mark + SPACING * (size - 1):
        held, size = size - 1, 1
    while size > 1:
        half = size >> 1
        held += half if w.marks[cell + held + half] < mark + SPACING * (held + half) else 0
        size -= half
    for step in range(held + 1):
        w.marks[np.uint64(cell + step)] = mark + SPACING * step  # an unsigned index lets the loop be vectorised
    return True


@kernel
def _shift_forward(w: World, track: Track, cell: int, count: int) -> None:
    for source in range(cell, cell + count):
        w.marks[np.uint64(source - 1)] = w.marks[np.uint64(source)]
    if track.only == MIXED:
        for source in range(cell, cell + count):
            w.cargo[source - 1] = w.cargo[source]


@kernel
def _shift_back(w: World, track: Track, cell: int, count: int) -> None:
    for step in range(count):
        w.marks[np.uint64(cell + count - step)] = w.marks[np.uint64(cell + count - step - 1)]
    if track.only == MIXED:
        for step in range(count):
            w.cargo[cell + count - step] = w.cargo[cell + count - step - 1]


@kernel
def _recentre(w: World, track: Track) -> None:
    head = (track.first_cell + track.end_cell - track.count) // 2
    for step in range(track.count):
        index = step if head < track.head else track.count - 1 - step
        w.marks[head + index] = w.marks[track.head + index]
        w.cargo[head + index] = w.cargo[track.head + index]
    track.head = head
