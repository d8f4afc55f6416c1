"""Putting items on a track and taking them off, and waking whoever waits for either."""

from layoutkit.jit.bits import unsigned
from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import wake
from layoutkit.verify.sim.state import MIXED, NEVER, SPACING, Tap, Track, World


@kernel
def mark_of(w: World, track: Track, index: int) -> int:
    return max(w.marks[unsigned(track.head + index)], track.queue_mark + SPACING * index if index >= track.queue else 0)


@kernel
def position(w: World, track: Track, index: int) -> int:
    return max(mark_of(w, track, index) - track.speed * w.tick, SPACING * index)


@kernel
def item_at(w: World, track: Track, index: int) -> int:
    return track.only if track.only != MIXED else w.cargo[track.head + index]


@kernel
def pile_at(w: World, track: Track, index: int) -> int:
    return 1 + w.heaped[track.head + index] if track.piled else 1


@kernel
def expiry_at(w: World, track: Track, index: int) -> int:
    return w.expiries[track.head + index] if track.first_expiry else 0


@kernel
def arrival(w: World, track: Track, distance: int) -> int:
    """The tick by which a free item has moved so far."""
    return w.tick + (distance + track.speed - 1) // track.speed


@kernel
def count_up_to(w: World, track: Track, limit: int) -> int:
    """How many items stand at `limit` or ahead of it."""
    size = min(track.count, limit // SPACING + 1)
    mark = limit + track.speed * w.tick
    if size <= 0 or mark_of(w, track, size - 1) <= mark:
        return max(size, 0)
    low = 0
    while size > 1:
        half = size >> 1
        low += half if mark_of(w, track, low + half - 1) <= mark else 0
        size -= half
    return low


@kernel
def offer(w: World, tap: Tap, item: int, pile: int, expiry: int, lead: int) -> int:
    """Try to put a pile on at a tap, `lead` units past it if there is room. Gives where it landed, or -1.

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
    _insert(w, track, index, spot, item, pile, expiry)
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
    _restart_queue(w, track, index, track.speed * w.tick - lead)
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
def take_from_pile(w: World, track: Track, index: int, most: int) -> int:
    """Gives how many were taken. The rest of a pile stays where it is."""
    pile = pile_at(w, track, index)
    if pile > most:
        w.heaped[track.head + index] = pile - most - 1
        return most
    remove(w, track, index, 0)
    return pile


@kernel
def mix(w: World, track: Track, item: int) -> bool:
    """Readies a track to carry an item, and says whether that changed it."""
    news = track.only != item and track.only != MIXED
    if news:
        for cell in range(track.head, track.head + track.count):
            w.cargo[cell] = track.only
        track.only = item if track.only == -1 else MIXED
    return news


@kernel
def _insert(w: World, track: Track, index: int, spot: int, item: int, pile: int, expiry: int) -> None:
    news = mix(w, track, item)
    if track.head == track.first_cell or track.head + track.count == track.end_cell:
        _recentre(w, track)
    if 2 * index < track.count:
        _shift_forward(w, track, track.head, index)
        track.head -= 1
    else:
        _shift_back(w, track, track.head + index, track.count - index)
    track.count += 1
    if index <= track.queue:
        track.queue += 1
        track.queue_mark -= SPACING
    cell = track.head + index
    w.marks[cell] = spot + track.speed * w.tick
    w.cargo[cell] = item
    if pile > 1 or track.piled:
        w.heaped[cell], track.piled = pile - 1, 1
    if expiry or track.first_expiry:
        w.expiries[cell], track.first_expiry = expiry, min(expiry or NEVER, track.first_expiry or NEVER)
    squeezed = _hold_back(w, track, index + 1, track.count, w.marks[cell] - SPACING * index)
    if index == 0 and track.exit >= 0:
        wake(w, track.exit, arrival(w, track, spot))
    for link in range(track.first_picker, track.first_dropper):
        tap = w.taps[w.links[link]]
        if news or (tap.waiting > 0 and (squeezed or spot >= tap.low)):
            wake(w, tap.actor, arrival(w, track, spot - tap.high + 1))


@kernel
def _restart_queue(w: World, track: Track, index: int, mark: int) -> None:
    """Before item `index` goes: no item i behind it has got further than to `mark` + SPACING * i."""
    if index >= track.queue:
        for ahead in range(track.queue, index):
            w.marks[unsigned(track.head + ahead)] = mark_of(w, track, ahead)
        track.queue, track.queue_mark = index, max(mark, track.queue_mark) + SPACING
    elif mark >= track.queue_mark:
        track.queue, track.queue_mark = index, mark + SPACING
    else:
        _hold_back(w, track, index + 1, track.queue, mark)
        track.queue, track.queue_mark = track.queue - 1, track.queue_mark + SPACING


@kernel
def _hold_back(w: World, track: Track, first: int, end: int, mark: int) -> bool:
    """Write down that no item i of a span has got further than `mark` + SPACING * i. Says whether any had."""
    index = first
    while index < end and mark_of(w, track, index) < mark + SPACING * index:
        w.marks[unsigned(track.head + index)] = mark + SPACING * index
        index += 1
    return index > first


@kernel
def _shift_forward(w: World, track: Track, cell: int, count: int) -> None:
    for source in range(cell, cell + count):
        w.marks[unsigned(source - 1)] = w.marks[unsigned(source)]
    if track.only == MIXED:
        for source in range(cell, cell + count):
            w.cargo[source - 1] = w.cargo[source]
    if track.piled:
        for source in range(cell, cell + count):
            w.heaped[source - 1] = w.heaped[source]
    if track.first_expiry:
        for source in range(cell, cell + count):
            w.expiries[source - 1] = w.expiries[source]


@kernel
def _shift_back(w: World, track: Track, cell: int, count: int) -> None:
    for step in range(count):
        w.marks[unsigned(cell + count - step)] = w.marks[unsigned(cell + count - step - 1)]
    if track.only == MIXED:
        for step in range(count):
            w.cargo[cell + count - step] = w.cargo[cell + count - step - 1]
    if track.piled:
        for step in range(count):
            w.heaped[cell + count - step] = w.heaped[cell + count - step - 1]
    if track.first_expiry:
        for step in range(count):
            w.expiries[cell + count - step] = w.expiries[cell + count - step - 1]


@kernel
def _recentre(w: World, track: Track) -> None:
    head = (track.first_cell + track.end_cell - track.count) // 2
    for step in range(track.count):
        index = step if head < track.head else track.count - 1 - step
        w.marks[head + index] = w.marks[track.head + index]
        w.cargo[head + index] = w.cargo[track.head + index]
        if track.piled:
            w.heaped[head + index] = w.heaped[track.head + index]
        if track.first_expiry:
            w.expiries[head + index] = w.expiries[track.head + index]
    track.head = head
