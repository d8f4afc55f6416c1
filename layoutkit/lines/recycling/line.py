"""Joins recycling lines to a scheme, in place of the ports of what they give.

A line is one mixed lane: rows of recyclers, with sorters between them, and a loop at its end.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from layoutkit.game.prototypes import Belt
from layoutkit.lines.flowsheet import FactorySection
from layoutkit.lines.manifold import PortRules, with_ordinary_ports
from layoutkit.lines.margins import margins_for
from layoutkit.lines.merging import Merger, carried
from layoutkit.lines.recycling import blocks
from layoutkit.lines.recycling.blocks import RowKind
from layoutkit.lines.recycling.demand import Demand, demand_of, without_recyclers
from layoutkit.lines.recycling.passes import Passes, plan_passes, rounds_of_loop
from layoutkit.lines.recycling.recyclers import Recyclers
from layoutkit.lines.recycling.rows import lay_rows
from layoutkit.model.scheme import BlockPort, EdgePort, Line, PortFlow, Scheme
from layoutkit.rules.throughput import TransportRates, whole
from layoutkit.spec import FactorySpec

_SPARE_SCRAP = (1.08, 1.15, 1.3)  # by caution; products come by chance, and a full belt loses what luck brings


def fewest_copies(spec: FactorySpec) -> int:
    """Into how many parts to split a factory, so that one line serves each, and one lane each item that it gives."""
    demand, ratios = demand_of(spec, [spec.ratios]), spec.ratios
    if demand is None:
        return 1
    others = without_recyclers(spec.game, demand, FactorySection({}, ratios, ratios)).ratios.machines.values()
    drawn = (
        sum(step.taken(item) * step.count for step in others) + (ratios.targets | ratios.surplus).get(item, 0)
        for item in demand.wanted
    )
    transport = TransportRates(spec.catalogue, margins_for(0, ratios))
    return max(whole(max(drawn) / transport.lane()), _sized(demand, spec, transport, 0)[2])


def _sized(demand: Demand, spec: FactorySpec, transport: TransportRates, caution: int) -> tuple[Passes, float, int]:
    """With the scrap to take, and the number of lines."""
    most = _most_scrap(demand, spec)
    passes = plan_passes(demand, most)
    scrap = min(passes.scrap * _SPARE_SCRAP[min(caution, len(_SPARE_SCRAP) - 1)], max(most, passes.scrap))
    lanes = max(0.5, *(sum(belt.values()) for belt in passes.belts))  # for one scrap, which itself rides on both
    return passes, scrap, whole(scrap * lanes / transport.lane())


def _most_scrap(demand: Demand, spec: FactorySpec) -> float:
    return float(spec.production.supply.get(demand.scrap, math.inf))


def with_recycling(
    scheme: Scheme, demand: Demand, spec: FactorySpec, transport: TransportRates, caution: int
) -> Scheme:
    """`scheme` has ordinary ports, and takes what the recyclers give as inputs."""
    passes, scrap, count = _sized(demand, spec, transport, caution)
    builder = _Builder(scheme, demand, transport)
    feeds = tuple(builder.lay_line(passes, scrap / count, _most_scrap(demand, spec) / count) for _ in range(count))
    for item in demand.wanted:
        builder.hand_over(item)
    rules = PortRules(Counter((pin.item, pin.leaves) for pin in spec.frame.pins), spec.frame.own_belts)
    fed = with_ordinary_ports(Scheme(tuple(builder.blocks), feeds), transport, rules)
    return replace(scheme, blocks=fed.blocks, lines=(*builder.lines, *fed.lines))


class _Builder(Merger):
    def __init__(self, scheme: Scheme, demand: Demand, transport: TransportRates) -> None:
        super().__init__(scheme, transport)
        recycler = self._catalogue.game.machines[demand.sorting.machine]
        self._demand, self._recyclers = demand, Recyclers(recycler, demand.sorting.modules, demand.chain, transport)
        self._sorted: dict[str, list[tuple[int, BlockPort]]] = defaultdict(list)  # with the pass of each
        self._count = 0

    def lay_line(self, passes: Passes, scrap: float, most_scrap: float) -> Line:
        """Gives the belt that feeds it."""
        self._count += 1
        feed_belt = self._transport.belt_for_either_lane(scrap)
        sorting = self._catalogue.game.recipes[self._demand.sorting.recipe]
        feeds, taken = self._recyclers.for_scrap(sorting, scrap, feed_belt)
        belts = [{item: taken * amount for item, amount in belt.items()} for belt in passes.belts]
        tiers = [self._transport.belt_for_either_lane(sum(belt.values())) for belt in belts]
        start, end = lay_rows(
            self, self._catalogue, self._row_kind(0, feed_belt, tiers[0]), feeds, (self._demand.scrap,), tuple(belts[0])
        )
        for number, (belt, tier) in enumerate(zip(belts, tiers, strict=True)):
            end = self._sort(end, number, [item for after, item in passes.sorters if after == number], belt, tier)
            if number + 1 < len(belts):
                kind = self._row_kind(number + 1, tier, tiers[number + 1])
                onward, products = lay_rows(
                    self, self._catalogue, kind, self._recyclers.for_mixed(belt, tier), (*belt,), (*belts[number + 1],)
                )
            else:
                onward, products = self._loop(number + 1, belt), end
            self.lines.append(Line(tuple(belt), tier.name, (), end, onward))
            end = products
        flow = PortFlow(self._demand.scrap, min(taken, most_scrap), peak=min(taken, most_scrap))
        return Line((flow.item,), feed_belt.name, (), EdgePort((flow,)), start)

    def _group(self, number: int) -> str:
        return f"{self._demand.sorting.recipe} {self._count}, pass {number + 1}"

    def _row_kind(self, number: int, feed_belt: Belt, product_belt: Belt) -> RowKind:
        return RowKind(self._group(number), self._recyclers.kind, self._recyclers.modules, feed_belt, product_belt)

    def _sort(
        self, end: BlockPort, number: int, items: Sequence[str], belt: Mapping[str, float], tier: Belt
    ) -> BlockPort:
        """A lone item may back up, and so save scrap. Of several, the users of one may be waiting for another."""
        overflows = len(self._demand.wanted) > 1
        for item in items:
            block = self.add(blocks.sorter(self._catalogue, tier, item, self._group(number), overflows=overflows))
            self.lines.append(Line(tuple(belt), tier.name, (), end, BlockPort(block, blocks.MIXED_IN)))
            self._sorted[item].append((number, BlockPort(block, blocks.SORTED_OUT)))
            end = BlockPort(block, blocks.MIXED_OUT)
        return end

    def _loop(self, number: int, belt: Mapping[str, float]) -> BlockPort:
        total = rounds_of_loop(self._demand.chain, belt)
        tier = self._transport.belt_for_either_lane(sum(total.values()))
        kind, feeds = self._row_kind(number, tier, tier), self._recyclers.for_mixed(total, tier)
        return BlockPort(self.add(blocks.recycler_loop(self._catalogue, kind, feeds)), blocks.FEED_IN)

    def hand_over(self, item: str) -> None:
        """What is crafted or supplied only makes up what the sorters leave short."""
        users, makers = self.open_lines(item)
        leaving, supplied = (float(rates.get(item, 0)) for rates in (self._demand.leaving, self._demand.supplied))
        link = self.link(item, sum(carried(line.source, item) for line in users) + leaving)
        if leaving:
            users.append(replace(link, sink=EdgePort((PortFlow(item, leaving),))))
        if supplied:
            makers.append(replace(link, source=EdgePort((PortFlow(item, supplied, peak=supplied),))))
        # A late pass gives what would only be destroyed; an early one, what could still become something else.
        ends = [end for _, end in sorted(self._sorted[item], key=lambda pair: -pair[0])]
        self.serve(users, [*ends, *(self.on_one_lane(line, link) for line in makers)], link)
