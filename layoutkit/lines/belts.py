"""Equips a belt's load: its belt tier, its lanes and its inserters."""

from collections.abc import Iterator
from dataclasses import replace

from layoutkit.game.prototypes import Belt
from layoutkit.lines.groups import BeltLoad, LineFlow, Transfer
from layoutkit.model.layout import Side
from layoutkit.model.scheme import DeadEnd, EdgePort, Line, PortFlow, Stop
from layoutkit.rules.throughput import InserterRate, Swing, TransportRates, fits

_SIDES: tuple[Side, Side] = ("left", "right")
_CATCH = 2  # a loop's inserters take this much faster than it drops, since what they miss is lost to it
# On a belt this full an inserter waits for gaps, so a slow long-handed one needs this much more speed.
_CROWDED = 0.8
_WAITING = 1.5


def equip(load: BeltLoad, transport: TransportRates, *, premixed: bool) -> Line:
    """The line on the cheapest belt that needs no more inserters than the best."""
    own = {item: transport.of(item.items) for item in load}
    places = max(_lane_load(item, len(load), own[item], premixed) / own[item].pile for item in load)
    transport, tiers = transport.of(name for item in load for name in item.items), transport.catalogue.belts
    belts = [belt for belt in tiers if fits(places, transport.flat.lane(belt)) and not load[0].merges] or tiers[-1:]
    if not transport.catalogue.filters:
        belts = [belt for belt in belts if not any(t.filters for t in _joined(load, transport, belt))] or belts
    belt = min(belts, key=lambda belt: _inserter_count(own, transport, belt))
    lanes: tuple[Side | None, ...] = _SIDES if len(load) == 2 else (None,)
    drops = [stop for item, lane in zip(load, lanes, strict=True) for stop in _drops(item, lane, own[item], belt)]
    entering = tuple(
        PortFlow(i.items[0], i.enters, lane, i.peak) for i, lane in zip(load, lanes, strict=True) if i.enters
    )
    leaving = tuple(PortFlow(name, rate) for item in load for name, rate in item.leaves.items())
    line = Line(
        tuple(name for item in load for name in item.items),
        belt.name,
        (*drops, *_takes(load, drops, transport, belt)),
        source=EdgePort(entering) if entering else DeadEnd(),
        sink=EdgePort(leaving) if leaving else DeadEnd(),
    )
    flow = load[0].per_minute
    if transport.catalogue.max_tunnel == 0 and len(load) == 1 and not load[0].ordered:
        line = replace(line, lift=transport.cheapest(flow, "lift", 2, belt))
    if (
        len(line.stops) == 2
        and len(drops) == 1
        and line.stops[0].block != line.stops[1].block
        and not (entering or leaving)
    ):
        near, far = (transport.cheapest(flow, "direct", reach, mixed=bool(drops[0].filters)) for reach in (1, 2))
        line = replace(line, direct_near=near, direct_far=far)
    return line


def _lane_load(item: LineFlow, items: int, transport: TransportRates, premixed: bool) -> float:
    """Both lanes are counted on only where one lane of the best belt is too little, or at a premixed port."""
    spread = items == 1 and ((item.enters and premixed) or not fits(item.per_minute, transport.lane()))
    if spread and not premixed and item.enters and fits(item.enters, transport.full_lane()):
        return transport.lane()  # it may come on one lane, which only the best belt carries
    return item.per_minute / 2 if spread else item.per_minute


def _inserter_count(own: dict[LineFlow, TransportRates], transport: TransportRates, belt: Belt) -> int:
    load = list(own)
    drops = sum(own[item].count(drop.per_minute, "drop", belt) for item in load for drop in item.drops)
    return drops + sum(
        transport.count(take.per_minute, "take", belt, mixed=len(load) > 1) for take in _joined(load, transport, belt)
    )


def _drops(item: LineFlow, lane: Side | None, transport: TransportRates, belt: Belt) -> Iterator[Stop]:
    if lane is None and not fits(item.per_minute, transport.lane(belt)):
        yield from _drops_on_both_lanes(item, transport, belt)
        return
    lane = lane or (_SIDES[0] if item.ordered else None)
    for drop in item.drops:
        for flow in _inserter_flows(drop.per_minute, transport.most("drop", belt, mixed=bool(drop.filters))):
            yield _drop(drop, flow, lane, transport, belt)


def _drops_on_both_lanes(item: LineFlow, transport: TransportRates, belt: Belt) -> Iterator[Stop]:
    """Each inserter goes to the lighter lane. One that fits on neither is split between them."""
    room = dict.fromkeys(_SIDES, transport.lane(belt))
    crowded = item.per_minute > _CROWDED * 2 * transport.full_lane(belt)
    for drop in item.drops:
        for flow in _inserter_flows(drop.per_minute, transport.most("drop", belt, mixed=bool(drop.filters))):
            lighter, heavier = sorted(_SIDES, key=lambda side: -room[side])
            excess = 0 if fits(flow, room[lighter]) else (flow - room[lighter] + room[heavier]) / 2
            for lane, part in ((lighter, flow - excess), (heavier, excess)):
                if part > 0:
                    room[lane] -= part
                    stop = _drop(drop, part, lane, transport, belt)
                    too_slow = crowded and stop.near and not transport.cheapest(_WAITING * part, "drop", 2, belt)
                    yield replace(stop, far=None, far_pair=None) if too_slow else stop


def _drop(drop: Transfer, flow: float, lane: Side | None, transport: TransportRates, belt: Belt) -> Stop:
    near, far = _inserters(flow, "drop", transport, belt, bool(drop.filters))
    pair = None if far else transport.cheapest(flow / 2, "drop", 2, belt, mixed=bool(drop.filters))
    return Stop(drop.block, True, near, far, drop.rank, lane, drop.filters, drop.blacklist, pair)


def _takes(load: BeltLoad, drops: list[Stop], transport: TransportRates, belt: Belt) -> Iterator[Stop]:
    mixed = len(load) > 1
    for take in _joined(load, transport, belt):
        flow = take.per_minute
        if take.meters:
            yield from (metered_stop(take.block, kind, take.rank, drops=False) for kind in take.meters)
            continue
        if take.catches:
            own = [stop for stop in drops if stop.block == take.block]
            fastest = (max(transport.rating(n, "drop", belt) for n in (stop.near, stop.far) if n) for stop in own)
            flow = _CATCH * sum(fastest)
        for part in _inserter_flows(flow, transport.most("take", belt, mixed=mixed)):
            near, far = _inserters(part, "take", transport, belt, mixed)
            pair = None if far or (mixed and not take.filters) else transport.cheapest(part / 2, "take", 2, belt)
            yield Stop(take.block, False, near, far, take.rank, filters=take.filters, far_pair=pair)


def metered_stop(block: int, kind: InserterRate, rank: int, *, drops: bool) -> Stop:
    """By this very inserter, one item at a time."""
    near, far = (kind.name if kind.reach == reach else None for reach in (1, 2))
    return Stop(block, drops, near, far, rank, hand_limit=1)


def _joined(load: BeltLoad, transport: TransportRates, belt: Belt) -> Iterator[Transfer]:
    """The takes. A machine gets both items by one inserter, or else each by inserters that are filtered to it.

    An inserter that brings two items can be left holding one that a second inserter has just filled the machine with.
    """
    by_block: dict[int, list[tuple[LineFlow, Transfer]]] = {}
    for item in load:
        for take in item.takes:
            by_block.setdefault(take.block, []).append((item, take))
    for block, takes in by_block.items():
        flow, rank = sum(take.per_minute for _, take in takes), max(take.rank for _, take in takes)
        if len(takes) == 1:
            yield takes[0][1]
        elif len(load) == 1 or transport.takes_both(flow, belt):
            yield Transfer(block, flow, rank)
        else:
            yield from (Transfer(block, take.per_minute, rank, item.items) for item, take in takes)


def _inserter_flows(flow: float, most: float) -> Iterator[float]:
    """Full loads first, so that the last inserter can be a cheap or long-handed one."""
    while not fits(flow, most):
        yield most
        flow -= most
    yield flow


def _inserters(
    flow: float, swing: Swing, transport: TransportRates, belt: Belt, mixed: bool
) -> tuple[str | None, str | None]:
    return transport.cheapest(flow, swing, 1, belt, mixed=mixed), transport.cheapest(flow, swing, 2, belt, mixed=mixed)
