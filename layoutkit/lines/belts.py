"""Equips a haul: its belt tier, its lanes and its inserters."""

from collections.abc import Iterator
from dataclasses import replace

from layoutkit.game.prototypes import Belt
from layoutkit.lines.carriers import Carriers, Move
from layoutkit.lines.crews import Cargo, Haul, Transfer
from layoutkit.lines.margins import fits
from layoutkit.model.layout import Side
from layoutkit.model.scheme import Flow, Line, Stop

_SIDES: tuple[Side, Side] = ("left", "right")
_CATCH = 2  # a loop's inserters take this much faster than it drops, since what they miss is lost to it
# On a belt this full an inserter waits for gaps, so a slow long-handed one needs this much more speed.
_CROWDED = 0.8
_WAITING = 1.5


def equip(haul: Haul, carriers: Carriers, *, lifts: bool) -> Line:
    """The line on the cheapest belt that needs no more inserters than the best."""
    load = max(_lane_load(cargo, len(haul), carriers) for cargo in haul)
    belts = [belt for belt in carriers.belts if fits(load, carriers.lane(belt))] or [carriers.best_belt]
    if not carriers.filters:
        belts = [belt for belt in belts if not any(t.filters for t in _joined(haul, carriers, belt))] or belts
    belt = min(belts, key=lambda belt: _inserter_count(haul, carriers, belt))
    lanes: tuple[Side | None, ...] = _SIDES if len(haul) == 2 else (None,)
    drops = [stop for cargo, lane in zip(haul, lanes, strict=True) for stop in _drops(cargo, lane, carriers, belt)]
    line = Line(
        tuple(item for cargo in haul for item in cargo.items),
        belt.name,
        (*drops, *_takes(haul, drops, carriers, belt)),
        enters=tuple(Flow(c.items[0], c.enters, lane) for c, lane in zip(haul, lanes, strict=True) if c.enters),
        leaves=tuple(Flow(item, rate) for cargo in haul for item, rate in cargo.leaves.items()),
    )
    flow = haul[0].per_minute
    if lifts and len(haul) == 1 and not haul[0].ordered:
        line = replace(line, lift=carriers.cheapest(flow, "lift", 2, belt))
    if (
        len(line.stops) == 2
        and len(drops) == 1
        and line.stops[0].block != line.stops[1].block
        and not line.leaves
        and not line.enters
    ):
        near, far = (carriers.cheapest(flow, "direct", reach, mixed=bool(drops[0].filters)) for reach in (1, 2))
        line = replace(line, direct_near=near, direct_far=far)
    return line


def _lane_load(cargo: Cargo, items: int, carriers: Carriers) -> float:
    """A port fills both lanes. Producers are told their lanes only where one lane of the best belt is too little."""
    spread = items == 1 and (cargo.enters or not fits(cargo.per_minute, carriers.lane()))
    return cargo.per_minute / 2 if spread else cargo.per_minute


def _inserter_count(haul: Haul, carriers: Carriers, belt: Belt) -> int:
    drops = sum(carriers.count(drop.per_minute, "drop", belt) for cargo in haul for drop in cargo.drops)
    return drops + sum(
        carriers.count(take.per_minute, "take", belt, mixed=len(haul) > 1) for take in _joined(haul, carriers, belt)
    )


def _drops(cargo: Cargo, lane: Side | None, carriers: Carriers, belt: Belt) -> Iterator[Stop]:
    if lane is None and not fits(cargo.per_minute, carriers.lane(belt)):
        yield from _drops_on_both_lanes(cargo, carriers, belt)
        return
    lane = lane or (_SIDES[0] if cargo.ordered else None)
    for drop in cargo.drops:
        for flow in _loads(drop.per_minute, carriers.most("drop", belt, mixed=bool(drop.filters))):
            yield _drop(drop, flow, lane, carriers, belt)


def _drops_on_both_lanes(cargo: Cargo, carriers: Carriers, belt: Belt) -> Iterator[Stop]:
    """Each inserter goes to the lighter lane. One that fits on neither is split between them."""
    room = dict.fromkeys(_SIDES, carriers.lane(belt))
    crowded = cargo.per_minute > _CROWDED * 2 * belt.lane_per_minute
    for drop in cargo.drops:
        for flow in _loads(drop.per_minute, carriers.most("drop", belt, mixed=bool(drop.filters))):
            lighter, heavier = sorted(_SIDES, key=lambda side: -room[side])
            excess = 0 if fits(flow, room[lighter]) else (flow - room[lighter] + room[heavier]) / 2
            for lane, part in ((lighter, flow - excess), (heavier, excess)):
                if part > 0:
                    room[lane] -= part
                    stop = _drop(drop, part, lane, carriers, belt)
                    too_slow = crowded and stop.near and not carriers.cheapest(_WAITING * part, "drop", 2, belt)
                    yield replace(stop, far=None) if too_slow else stop


def _drop(drop: Transfer, flow: float, lane: Side | None, carriers: Carriers, belt: Belt) -> Stop:
    near, far = _arms(flow, "drop", carriers, belt, bool(drop.filters))
    return Stop(drop.block, True, near, far, drop.rank, lane, drop.filters, drop.blacklist)


def _takes(haul: Haul, drops: list[Stop], carriers: Carriers, belt: Belt) -> Iterator[Stop]:
    mixed = len(haul) > 1
    for take in _joined(haul, carriers, belt):
        flow = take.per_minute
        if take.catches:
            own = [stop for stop in drops if stop.block == take.block]
            fastest = (max(carriers.rating(n, "drop", belt) for n in (stop.near, stop.far) if n) for stop in own)
            flow = _CATCH * sum(fastest)
        for load in _loads(flow, carriers.most("take", belt, mixed=mixed)):
            yield Stop(take.block, False, *_arms(load, "take", carriers, belt, mixed), take.rank, filters=take.filters)


def _joined(haul: Haul, carriers: Carriers, belt: Belt) -> Iterator[Transfer]:
    """The takes. A machine gets both items by one inserter, or else each by inserters that are filtered to it.

    An inserter that brings two items can be left holding one that a second inserter has just filled the machine with.
    """
    by_block: dict[int, list[tuple[Cargo, Transfer]]] = {}
    for cargo in haul:
        for take in cargo.takes:
            by_block.setdefault(take.block, []).append((cargo, take))
    for block, takes in by_block.items():
        flow, rank = sum(take.per_minute for _, take in takes), max(take.rank for _, take in takes)
        if len(takes) == 1:
            yield takes[0][1]
        elif len(haul) == 1 or carriers.takes_both(flow, belt):
            yield Transfer(block, flow, rank)
        else:
            yield from (Transfer(block, take.per_minute, rank, cargo.items) for cargo, take in takes)


def _loads(flow: float, most: float) -> Iterator[float]:
    """Full loads first, so that the last inserter can be a cheap or long-handed one."""
    while not fits(flow, most):
        yield most
        flow -= most
    yield flow


def _arms(flow: float, move: Move, carriers: Carriers, belt: Belt, mixed: bool) -> tuple[str | None, str | None]:
    return carriers.cheapest(flow, move, 1, belt, mixed=mixed), carriers.cheapest(flow, move, 2, belt, mixed=mixed)
