"""What lies between whole belts of one item and a factory's lines: splitters and side-loads.

Lines back up, so a splitter gives each what it draws and needs no ratio.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from layoutkit.game.prototypes import Belt
from layoutkit.lines import junctions
from layoutkit.lines.junctions import LEFT_IN, LEFT_OUT, OUT, RIGHT_IN, RIGHT_OUT
from layoutkit.lines.merging import Builder
from layoutkit.model.scheme import BlockPort, DeadEnd, EdgePort, Line, PortFlow, Scheme, Terminal
from layoutkit.rules.throughput import TransportRates, fits, whole

_MOST_STOPS = 64  # on lines that are joined end to end; more would be slow to route
_ROUNDING = 1e-7


@dataclass(frozen=True, slots=True)
class OpenLine:
    """A line of one item that has yet to get its source, or its sink."""

    line: Line
    per_minute: float
    peak: float

    @property
    def item(self) -> str:
        return self.line.items[0]


@dataclass(frozen=True, slots=True)
class PortRules:
    """How the lines of a scheme share ports."""

    pinned: Mapping[tuple[str, bool], int]  # the belts that the user has placed, by item and whether they are outputs
    apart: Container[str] = ()  # the inputs whose lines keep a port each
    in_series: bool = True  # whether a belt may pass one line's machines on its way to another's
    unmerged: Container[str] = ()  # the outputs whose lines keep a port each
    in_order: bool = False  # whether only lines that follow each other may share a belt, as they lie far apart


def with_ordinary_ports(scheme: Scheme, transport: TransportRates, rules: PortRules) -> Scheme:
    """The scheme with one item to each input belt, on either lane or both, and with as few belts as will do."""
    manifold = _Manifold(scheme, transport, rules)
    fed: dict[str, list[OpenLine]] = defaultdict(list)
    drained: dict[str, list[OpenLine]] = defaultdict(list)
    for line in scheme.lines:
        entering, leaving = (end.flows if isinstance(end, EdgePort) else () for end in (line.source, line.sink))
        if entering and not leaving:
            for feed in manifold.feeds_of(line, entering):
                fed[feed.item].append(feed)
        elif len(leaving) == 1 and not entering and leaving[0].item not in rules.unmerged:
            drained[leaving[0].item].append(OpenLine(line, leaving[0].per_minute, leaving[0].per_minute))
        else:
            manifold.lines.append(line)
    for item, feeds in fed.items():
        belt = 2 * transport.of((item,)).full_lane() * transport.margins.port
        for sharing in [[feed] for feed in feeds] if item in rules.apart else [feeds]:
            fewest = whole(sum(feed.peak for feed in sharing) / belt)
            manifold.feed(sharing, max(fewest, rules.pinned.get((item, False), 0)), belt)
    for item, outlets in drained.items():
        belt = 2 * transport.of((item,)).full_lane() * transport.margins.port
        fewest = whole(sum(outlet.per_minute for outlet in outlets) / belt)
        manifold.drain(outlets, max(fewest, rules.pinned.get((item, True), 0)), belt / 2)
    return replace(scheme, blocks=tuple(manifold.blocks), lines=tuple(manifold.lines))


def _packed(lines: Sequence[OpenLine], count: int, capacity: float) -> list[list[OpenLine]] | None:
    """Bin packing, the heaviest first: into the lightest bin or, if that fails, into the fullest that has room."""
    for choose in (min, max):
        bins: list[list[OpenLine]] = [[] for _ in range(count)]
        for line in sorted(lines, key=lambda line: -line.peak):
            roomy = [held for held in bins if fits(_peak(held) + line.peak, capacity)]
            if not roomy:
                break
            choose(roomy, key=_peak).append(line)
        else:
            return [held for held in bins if held]
    return None


def _brought(feeds: Sequence[OpenLine], share: float) -> list[PortFlow | None]:
    """The belt that enters at each line, with at most `share`. None where the earlier ones have enough left for it."""
    flows: dict[int, PortFlow] = {}
    for place, feed in enumerate(feeds):
        if not flows or not fits(feed.peak, sum(share - flow.peak for flow in flows.values())):
            flows[place] = PortFlow(feed.item, feed.per_minute, None, feed.peak)
            continue
        wanted = feed.peak
        for giver, flow in flows.items():
            given = min(wanted, share - flow.peak)
            rate = flow.per_minute + feed.per_minute * given / (feed.peak or 1)
            flows[giver], wanted = replace(flow, per_minute=rate, peak=flow.peak + given), wanted - given
    return [flows.get(place) for place in range(len(feeds))]


def _peak(lines: Sequence[OpenLine]) -> float:
    return sum(line.peak for line in lines)


def _tree(lines: Sequence[OpenLine], join: Callable[[OpenLine, OpenLine], OpenLine]) -> OpenLine:
    """Huffman's: the two lightest are joined first, so that few belts carry much."""
    waiting = list(lines)
    while len(waiting) > 1:
        lightest, second, *rest = sorted(waiting, key=lambda line: line.peak)
        waiting = [*rest, join(lightest, second)]
    return waiting[0]


class _Manifold(Builder):
    def __init__(self, scheme: Scheme, transport: TransportRates, rules: PortRules) -> None:
        super().__init__(replace(scheme, lines=()), transport)
        self._rules = rules

    def feeds_of(self, line: Line, flows: Sequence[PortFlow]) -> list[OpenLine]:
        """What must be fed for a line that was to begin at a port. An item with a lane of its own is side-loaded."""
        lanes = tuple(flow.lane for flow in flows if flow.lane)
        if not lanes:
            return [OpenLine(line, flows[0].per_minute, flows[0].peak)]
        belt = self._transport.catalogue.game.belts[line.belt]
        block = self.add(junctions.side_loads(belt, line.items, self._group_of(line), lanes))
        self.lines.append(replace(line, source=BlockPort(block, OUT)))
        ends = (BlockPort(block, LEFT_IN if lane == "left" else RIGHT_IN) for lane in lanes)
        return [self._link(f.item, f.per_minute, f.peak, sink=end) for f, end in zip(flows, ends, strict=True)]

    def feed(self, feeds: Sequence[OpenLine], belts: int, capacity: float) -> None:
        if self._rules.in_order and len(feeds) > belts:
            self._feed_from_leftovers(feeds, belts)
            return
        bins = _packed(feeds, belts, capacity)
        if bins is None or len(bins) < belts:
            self._feed_by_chain(feeds, belts)
            return
        for held in bins:
            whole_belt = self._shared(held)
            self._lay(
                whole_belt, source=EdgePort((PortFlow(whole_belt.item, whole_belt.per_minute, None, _peak(held)),))
            )

    def _shared(self, feeds: Sequence[OpenLine]) -> OpenLine:
        """One belt for all of these. Where it can, it passes machines on its way, which saves a splitter."""
        passing: list[OpenLine] = []
        others: list[OpenLine] = []
        for feed in feeds:
            stops = len(feed.line.stops) + sum(len(other.line.stops) for other in passing)
            can_pass = self._rules.in_series and isinstance(feed.line.sink, DeadEnd) and stops <= _MOST_STOPS
            (passing if can_pass else others).append(feed)
        rest = [_tree(others, self._split_between)] if others else []
        if passing and rest and rest[0].line.stops:
            return self._split_between(self._one_after_another(passing), rest[0])
        return self._one_after_another([*passing, *rest])

    def _one_after_another(self, feeds: Sequence[OpenLine]) -> OpenLine:
        if len(feeds) == 1:
            return feeds[0]
        joined = self._link(
            feeds[0].item, sum(feed.per_minute for feed in feeds), _peak(feeds), sink=feeds[-1].line.sink
        )
        belt = max((joined, *feeds), key=lambda feed: self._belt_of(feed).speed).line.belt
        stops = tuple(stop for feed in feeds for stop in feed.line.stops)
        return replace(joined, line=replace(joined.line, belt=belt, stops=stops))

    def _split_between(self, a: OpenLine, b: OpenLine) -> OpenLine:
        both = self._link(a.item, a.per_minute + b.per_minute, a.peak + b.peak)
        block = self._splitter(both, self._group_of(b.line), 2)
        self._lay(self._as_fast_as_needed(a), source=BlockPort(block, LEFT_OUT))
        self._lay(self._as_fast_as_needed(b), source=BlockPort(block, RIGHT_OUT))
        return replace(both, line=replace(both.line, sink=BlockPort(block, LEFT_IN)))

    def _feed_by_chain(self, feeds: Sequence[OpenLine], belts: int) -> None:
        """Each line is served first at its splitter, and what it leaves joins the next belt at the next splitter."""
        item, share, ends = feeds[0].item, _peak(feeds) / belts, list(accumulate(feed.peak for feed in feeds))

        def port(number: int) -> OpenLine:
            overlaps = (
                min(end, (number + 1) * share) - max(end - f.peak, number * share)
                for f, end in zip(feeds, ends, strict=True)
            )
            rate = sum(
                max(overlap, 0) * feed.per_minute / feed.peak for overlap, feed in zip(overlaps, feeds, strict=True)
            )
            return self._link(item, rate, share, source=EdgePort((PortFlow(item, rate, None, share),)))

        streams: list[OpenLine] = []
        opened = 0
        for feed, end in zip(feeds, ends, strict=True):
            needed, group = whole(end / share), self._group_of(feed.line)
            streams += map(port, range(opened, needed))
            opened, left_over = needed, needed * share - end
            goes_on = left_over > _ROUNDING * share
            while len(streams) > (2 if goes_on else 1):
                streams[:2] = self._through_splitter(streams[:2], [_peak(streams[:2])], group)
            if goes_on:
                served, *streams = self._through_splitter(streams, [feed.peak, left_over], group)
            else:
                served, streams = streams[0], []
            self._lay(self._as_fast_as_needed(feed), source=served.line.source)

    def _feed_from_leftovers(self, feeds: Sequence[OpenLine], belts: int) -> None:
        """Most lines get a belt each, and are served first at its splitter. What those leave feeds the others.

        Machines drain one lane first, so that a long chain of splitters loses much. Side-loads take from either lane.
        """
        item, share = feeds[0].item, max(_peak(feeds) / belts, *(feed.peak for feed in feeds))
        lane, brought = self._transport.of((item,)).full_lane(), _brought(feeds, share)
        last = max(place for place, flow in enumerate(brought) if flow is None)
        streams: list[OpenLine] = []
        for place, (feed, flow) in enumerate(zip(feeds, brought, strict=True)):
            if flow:
                source = self._link(item, flow.per_minute, flow.peak, source=EdgePort((flow,)))
            else:
                lanes = self._lanes_by_chain(streams, lane) if len(streams) > 1 else streams
                source, streams = _tree(lanes, self._side_by_side), []
            if place < last and (left_over := source.peak - feed.peak) > _ROUNDING * share:
                source, rest = self._through_splitter([source], [feed.peak, left_over], self._group_of(feed.line))
                can_join = streams and fits(streams[-1].peak + rest.peak, lane)
                streams.append(self._side_by_side(streams.pop(), rest) if can_join else rest)
            self._lay(self._as_fast_as_needed(feed), source=source.line.source)

    def drain(self, outlets: Sequence[OpenLine], belts: int, lane: float) -> None:
        """A side-load takes from both lanes of its feeder, so each lane of an output belt is filled by itself."""
        if len(outlets) > belts:
            bins = None if self._rules.in_order else _packed(outlets, 2 * belts, lane)
            lanes = [_tree(held, self._side_by_side) for held in bins] if bins else self._lanes_by_chain(outlets, lane)
            outlets = [_tree(lanes[first : first + 2], self._side_by_side) for first in range(0, len(lanes), 2)]
        for outlet in outlets:
            self._lay(outlet, sink=EdgePort((PortFlow(outlet.item, outlet.per_minute),)))

    def _side_by_side(self, a: OpenLine, b: OpenLine) -> OpenLine:
        """A belt with one of these on each lane."""
        belt = self._belt_for(a.item, max(a.peak, b.peak))
        block = self.add(junctions.side_loads(belt, (a.item,), self._group_of(a.line), ("left", "right")))
        self._lay(a, sink=BlockPort(block, LEFT_IN))
        self._lay(b, sink=BlockPort(block, RIGHT_IN))
        both = a.per_minute + b.per_minute
        return OpenLine(Line((a.item,), belt.name, (), source=BlockPort(block, OUT)), both, both)

    def _lanes_by_chain(self, outlets: Sequence[OpenLine], lane: float) -> list[OpenLine]:
        """Full lanes, and then the rest. What a lane cannot take overflows at its splitter, and goes on to the next.

        No stream may be heavier than a lane, or the overflow could fill one lane of its belt and hold up the other.
        """
        waiting: list[OpenLine] = []
        lanes: list[OpenLine] = []
        for outlet in outlets:
            halves, group = [outlet.peak / 2] * 2, self._group_of(outlet.line)
            waiting += (
                [outlet] if fits(outlet.peak, lane) else self._through_splitter([outlet], halves, group, evenly=True)
            )
        stream, *waiting = waiting
        for outlet in waiting:
            total = stream.peak + outlet.peak
            if not fits(lane, stream.peak) and fits(total, lane):
                stream = self._side_by_side(stream, outlet)
            elif fits(lane, stream.peak):
                lanes, stream = [*lanes, stream], outlet
            else:
                full, stream = self._through_splitter(
                    [stream, outlet], [lane, total - lane], self._group_of(outlet.line)
                )
                lanes.append(full)
        return [*lanes, stream]

    def _through_splitter(
        self, streams: Sequence[OpenLine], parts: Sequence[float], group: str, *, evenly: bool = False
    ) -> list[OpenLine]:
        """The lines that leave a splitter which takes these streams. The first of the `parts` is served first."""
        item = streams[0].item
        block = self._splitter(self._link(item, 0, _peak(streams)), group, len(parts), prefers_left=not evenly)
        for stream, way in zip(streams, (LEFT_IN, RIGHT_IN), strict=False):
            self._lay(stream, sink=BlockPort(block, way))
        ends = (BlockPort(block, way) for way in (LEFT_OUT, RIGHT_OUT))
        return [self._link(item, rate, rate, source=end) for rate, end in zip(parts, ends, strict=False)]

    def _splitter(self, passing: OpenLine, group: str, outputs: int, *, prefers_left: bool = False) -> int:
        catalogue, belt = self._transport.catalogue, self._belt_of(passing)
        return self.add(junctions.splitter(catalogue, belt, passing.item, group, outputs, prefers_left=prefers_left))

    def _link(
        self, item: str, per_minute: float, peak: float, source: Terminal | None = None, sink: Terminal | None = None
    ) -> OpenLine:
        belt = self._belt_for(item, peak)
        return OpenLine(Line((item,), belt.name, (), source or DeadEnd(), sink or DeadEnd()), per_minute, peak)

    def _as_fast_as_needed(self, feed: OpenLine) -> OpenLine:
        """Behind a splitter, others may have emptied one lane."""
        belt = max(self._belt_of(feed), self._belt_for(feed.item, feed.peak), key=lambda belt: belt.speed)
        return replace(feed, line=replace(feed.line, belt=belt.name))

    def _lay(self, open_line: OpenLine, source: Terminal | None = None, sink: Terminal | None = None) -> None:
        line = replace(open_line.line, source=source or open_line.line.source, sink=sink or open_line.line.sink)
        if self._transport.catalogue.max_tunnel == 0 and not line.lift and all(not stop.drops for stop in line.stops):
            line = replace(line, lift=self._transport.cheapest(open_line.peak, "lift", 2, self._belt_of(open_line)))
        self.lines.append(line)

    def _belt_for(self, item: str, per_minute: float) -> Belt:
        return self._transport.of((item,)).belt_for_either_lane(per_minute)

    def _belt_of(self, open_line: OpenLine) -> Belt:
        return self._transport.catalogue.game.belts[open_line.line.belt]

    def _group_of(self, line: Line) -> str:
        return next((self.blocks[block].group for _, block in line.visits()), line.items[0])
