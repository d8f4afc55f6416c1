"""Gives everything that can spoil a way out, onto waste lines.

| Where | The way out |
|---|---|
| A machine | An inserter that is filtered to its waste |
| An input | A splitter that takes out what arrives spoiled |
| The end of a line | An inserter that is filtered to what its item spoils into, and a chest |
| The end of a fuel's line | A steady draw into a chest, where the fuel spoils |
| The end of a line of eggs, or of what is bred | A sink for all that its machines leave |
| An output that must not back up | A splitter, which sends what the port does not take to a sink |
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from layoutkit.game.platform import PLATFORM
from layoutkit.game.prototypes import Item
from layoutkit.lines import junctions
from layoutkit.lines.belts import equip, metered_stop
from layoutkit.lines.flowsheet import Flowsheet, Stage, given
from layoutkit.lines.groups import LineFlow, MachineGroup, Transfer
from layoutkit.lines.junctions import LEFT_IN, LEFT_OUT, PASSAGE_IN, PASSAGE_OUT, RIGHT_OUT
from layoutkit.lines.merging import Builder, carried, port_flow
from layoutkit.lines.recycling import blocks as recycling
from layoutkit.lines.spoiling.fuel import ITEMS_PER_STOP, bleed_for
from layoutkit.lines.spoiling.meters import meters_for
from layoutkit.lines.spoiling.sinks import WASTE, Sinks, after_last, stops_for
from layoutkit.model.layout import Layout
from layoutkit.model.quantity import summed
from layoutkit.model.ratios import Ratios
from layoutkit.model.scheme import Block, BlockPort, DeadEnd, EdgePort, Line, PortFlow, Scheme, Stop
from layoutkit.rules.geometry import part
from layoutkit.rules.throughput import TransportRates, fits

_FLUSH = 2  # times as fast as a full line spoils, or what follows would spoil while it waits
_LEAST_FLUSH = 40  # a minute
_MACHINE_FLUSH = 100  # a minute
_BRIEF_MINUTES = 10
_FLEETING_MINUTES = 2
_CHEST_LOAD = 0.75  # of what its inserter takes, so that the belt before a chest often runs empty
_EVENING = 1.1  # times as fast as it is filled, a chest is emptied
_MOST_DROPS = 40  # on one waste line
_CHEST_LIVES = 3  # a chest holds what comes in so many spoil times
_SPARE_EGGS = 1.1  # times what its machines use, a port brings
_CRAFTS_IN_A_LIFE = 4  # of an egg, by each machine that holds it
_SURGE = 1.3  # of a steady flow, that a sink must take


def is_fleeting(item: Item) -> bool:
    """Whether it spoils so soon that it must ride the fastest belts, and wait nowhere."""
    return 0 < item.spoil_minutes < _FLEETING_MINUTES


def with_outlets(
    scheme: Scheme,
    sheet: Flowsheet,
    groups: Sequence[MachineGroup],
    transport: TransportRates,
    ratios: Ratios,
) -> Scheme:
    """`scheme` has ordinary ports. Surplus that keeps gets a port, and the rest is destroyed."""
    outlets = _Outlets(scheme, sheet, groups, transport, burns=ratios.planet != PLATFORM)
    for line in scheme.lines:
        outlets.lay(line)
    outlets.lay_waste({item: float(rate) for item, rate in ratios.surplus.items() if not sheet.game.items[item].spoils})
    return replace(scheme, blocks=tuple(outlets.blocks), lines=tuple(outlets.lines))


class _Outlets(Builder):
    def __init__(
        self,
        scheme: Scheme,
        sheet: Flowsheet,
        groups: Sequence[MachineGroup],
        transport: TransportRates,
        *,
        burns: bool,
    ) -> None:
        super().__init__(replace(scheme, lines=()), transport)
        self._sheet, self._items, self._sinks = sheet, sheet.game.items, Sinks(self, transport, burns=burns)
        self._groups = {block: group for group in groups for block in group.blocks}
        self._wanted = summed([{f.item: f.per_minute} for end, leaves in scheme.ports() if leaves for f in end.flows])
        self._lines_at = Counter(
            (block, line.items) for line in scheme.lines for block in {s.block for s in line.stops if not s.drops}
        )
        self._waste: list[tuple[Transfer, dict[str, float]]] = []  # each drop, with what comes of it on average
        for block, group in self._groups.items():
            if waste := {item: rate * group.share for item, rate in group.stage.waste.items()}:
                rate = max(sum(group.stage.waste.values()), self._flush_of(group.stage))
                self._waste.append((Transfer(block, rate, filters=(*waste,)), waste))

    def _flush_of(self, stage: Stage) -> float:
        """An idle machine takes in what is about to spoil, and so can get all that spoils on its lines."""
        is_brief = any(0 < self._items[item].spoil_minutes < _BRIEF_MINUTES for item in stage.step.ingredients)
        return min(_MACHINE_FLUSH, self._transport.most("drop")) if is_brief and not stage.flat_out else 0

    def lay(self, line: Line) -> None:
        item = self._items[line.items[0]]
        if is_fleeting(item):
            line = replace(line, belt=self._catalogue.belts[-1].name)
        if item.hatches and isinstance(line.source, EdgePort):
            self.lines.append(self._passing(line))
            return
        if item.spoils and isinstance(line.source, EdgePort):
            line = self._sifted(line)
        if isinstance(line.sink, EdgePort) and (unstoppable := self._unstoppable(item.name)):
            line = self._overflowing(line, unstoppable * carried(line.sink, item.name) / self._wanted[item.name])
        elif item.spoils and isinstance(line.sink, DeadEnd):
            line = self._with_fuel_first(self._drained(_on_one_lane(line)))
        self.lines.append(line)

    def _with_fuel_first(self, line: Line) -> Line:
        """Where supply runs short, the chain of the fuel must get it. Gives the part of the line after its machines."""
        takers = {stop.block for stop in line.stops if not stop.drops and stop.block in self._groups}
        first = {block for block in takers if self._groups[block].stage.makes_fuel}
        is_fuel = any(line.items[0] in self._groups[block].stage.step.fuel for block in takers)
        if is_fuel or not first or first == takers:
            return line
        ahead = tuple(stop for stop in line.stops if stop.drops or stop.block in first)
        behind = tuple(stop for stop in line.stops if not stop.drops and stop.block not in first)
        return replace(self._beyond(replace(line, stops=ahead)), stops=behind, sink=line.sink)

    def _unstoppable(self, item: str) -> float:
        """What is made of an item by machines that breed, that hold eggs, or that such machines would wait for."""
        stages = self._sheet.stages
        holders = [stage for stage in stages if any(self._items[taken.item].hatches for taken in stage.takes)]
        return sum(
            given([stage], channel) * stage.top_speed
            for stage in stages
            if stage.flat_out or stage in holders or (holders and stage.has_joint_products)
            for channel in stage.gives
            if channel.item == item
        )

    def _passing(self, line: Line) -> Line:
        """Eggs from a port. The last machine gets what the others leave, which must be enough to keep it crafting."""
        egg, needed = self._items[line.items[0]], port_flow(line.source, line.items[0]).per_minute
        *others, last = {block: self._groups[block].stage.step for _, block in line.visits()}.values()
        least = min(_CRAFTS_IN_A_LIFE / egg.spoil_minutes / float(last.crafts_per_minute), 1)
        busy = float(sum(step.taken(egg.name) for step in others)) + least * float(last.taken(egg.name))
        rate = max(_SPARE_EGGS * needed, busy)
        line = replace(line, source=EdgePort((PortFlow(egg.name, rate, peak=rate),)))
        return self._sinks.ended(self._beyond(line), {egg.name: rate * _SURGE - needed})

    def _sifted(self, line: Line) -> Line:
        result = str(self._items[line.items[0]].spoils_into)
        block = self._splitter(line)
        splitter = replace(self.blocks[block].parts.entities[0], filters=(result,), output_priority="right")
        self.blocks[block] = replace(self.blocks[block], parts=Layout((splitter,)))
        stub = Line((result,), line.belt, (), BlockPort(block, RIGHT_OUT))
        self.lines.append(replace(line, stops=(), sink=BlockPort(block, LEFT_IN)))
        self.lines.append(self._into_chest(stub, result, _LEAST_FLUSH, _LEAST_FLUSH / _FLUSH))
        return replace(line, source=BlockPort(block, LEFT_OUT))

    def _overflowing(self, line: Line, per_minute: float) -> Line:
        item, block = self._items[line.items[0]], self._splitter(line)
        self.lines.append(replace(line, sink=BlockPort(block, LEFT_IN)))
        most = 2 * self._sheet.game.belts[line.belt].lane_per_minute
        overflow = Line(line.items, line.belt, (), BlockPort(block, RIGHT_OUT))
        self.lines.append(self._sinks.ended(overflow, {item.name: min(per_minute * _SURGE, most)}))
        return Line(line.items, line.belt, (), BlockPort(block, LEFT_OUT), line.sink)

    def _drained(self, line: Line) -> Line:
        item = self._items[line.items[0]]
        makers = [self._groups[stop.block].stage for stop in line.stops if stop.drops]
        takers = {stop.block: self._groups[stop.block] for stop in line.stops if not stop.drops}
        if any(stage.flat_out for stage in makers):
            return self._evened(line)
        if any(stage.makes_fuel and self._sheet.is_live_fuel(c) for stage in makers for c in stage.gives):
            steady = sum(
                group.share * float(group.stage.step.taken(item.name)) / self._lines_at[block, line.items]
                for block, group in takers.items()
                if group.stage.flat_out and item.name in group.stage.step.ingredients
            )
            if (bleed := bleed_for(item, len(takers), steady)) > 0:
                return self._bled(line, bleed)
        lanes = len({stop.lane for stop in line.stops if stop.drops}) or 2
        spoiling = lanes * ITEMS_PER_STOP * len({stop.block for stop in line.stops}) / item.spoil_minutes
        return self._into_chest(line, str(item.spoils_into), max(_FLUSH * spoiling, _LEAST_FLUSH), spoiling)

    def _evened(self, line: Line) -> Line:
        """Breeders that finish together give a burst, most of which would pass the machines that use it.

        So their belts end at chests of one slot, and meters let those out evenly. Gives the belt that these fill.
        """
        item, belt = line.items[0], self._sheet.game.belts[line.belt]
        groups = {stop.block: self._groups[stop.block] for stop in line.stops if stop.drops}
        gains = {n: g.share * g.stage.top_speed * float(g.stage.step.net(item)) for n, g in groups.items()}
        most = _CHEST_LOAD * self._transport.most("take", belt) / self._transport.margins.inserter
        runs: list[list[int]] = [[]]
        for block in gains:
            if runs[-1] and not fits(sum(gains[n] for n in (*runs[-1], block)), most):
                runs.append([])
            runs[-1].append(block)
        drops: list[Stop] = []
        for run in runs:
            gain, own = sum(gains[n] for n in run), replace(line, stops=tuple(s for s in line.stops if s.block in run))
            chest, flow = self._chest(own, 1, bar=1), max(gain, most) / _CHEST_LOAD * self._transport.margins.inserter
            takes = stops_for(self._transport, own, Transfer(chest, flow))
            self.lines.append(replace(self._beyond(own), stops=takes))
            meters = meters_for(self._transport, gain * _EVENING, spare=int(len(takes) == 1)).inserters
            drops += (metered_stop(chest, kind, 0, drops=True) for kind in meters)
        onward = replace(line, stops=(*drops, *(stop for stop in line.stops if stop.block not in gains)))
        return self._sinks.ended(self._beyond(onward), {item: sum(gains.values()) * _SURGE})

    def _beyond(self, line: Line) -> Line:
        """Lays a line, and gives the belt that goes on. An inserter on the tile of its last could beat that to it."""
        block = self.add(junctions.passage(self._sheet.game.belts[line.belt], line.items, self._group_of(line)))
        self.lines.append(replace(line, sink=BlockPort(block, PASSAGE_IN), direct_near=None, direct_far=None))
        return Line(line.items, line.belt, (), BlockPort(block, PASSAGE_OUT))

    def _into_chest(self, line: Line, result: str, flush: float, mean: float) -> Line:
        """Two inserters are the most that fit on each side of it."""
        flush = min(flush, 2 * self._transport.most("take", self._sheet.game.belts[line.belt]))
        chest = self._chest(line, 1)
        self._waste.append((Transfer(chest, flush), {result: mean}))
        stops = stops_for(self._transport, line, Transfer(chest, flush, after_last(line), (result,)))
        return replace(line, stops=(*line.stops, *stops), direct_near=None, direct_far=None)

    def _bled(self, line: Line, per_minute: float) -> Line:
        item, stops = self._items[line.items[0]], list(line.stops)
        inserters = meters_for(self._transport, per_minute, spare=1).inserters
        slow = sum(kind.singly_per_minute for kind in inserters) <= self._transport.most("drop") and len(inserters) < 3
        for meters in [inserters] if slow else [(kind,) for kind in inserters]:
            rate = sum(kind.singly_per_minute for kind in meters)
            chest = self._chest(line, _CHEST_LIVES * rate * item.spoil_minutes / item.stack_size)
            self._waste.append((Transfer(chest, rate, filters=(str(item.spoils_into),)), {str(item.spoils_into): rate}))
            stops += (metered_stop(chest, kind, after_last(line), drops=False) for kind in meters)
        return replace(line, stops=tuple(stops), direct_near=None, direct_far=None)

    def lay_waste(self, surplus: Mapping[str, float]) -> None:
        lines: list[list[tuple[Transfer, dict[str, float]]]] = [[]]
        for drop in self._waste:
            flow = sum(rate for _, mean in (*lines[-1], drop) for rate in mean.values())
            if lines[-1] and (len(lines[-1]) == _MOST_DROPS or not fits(flow * _SURGE, self._transport.lane())):
                lines.append([])
            lines[-1].append(drop)
        total = summed([mean for _, mean in self._waste])
        for drops in filter(None, lines):
            mean = summed([mean for _, mean in drops])
            load = LineFlow((*mean,), sum(mean.values()) * _SURGE, [drop for drop, _ in drops])
            line = equip([load], self._transport, premixed=False)
            for item in (item for item in surplus if item in mean):
                line = self._sorted(line, PortFlow(item, surplus[item] * mean[item] / total[item]))
            self.lines.append(self._sinks.ended(line, {item: rate * _SURGE for item, rate in mean.items()}))

    def _sorted(self, line: Line, flow: PortFlow) -> Line:
        """The port gets what it takes of one item. Gives the line that goes on."""
        belt = self._sheet.game.belts[line.belt]
        block = self.add(recycling.sorter(self._catalogue, belt, flow.item, WASTE, overflows=True))
        self.lines.append(replace(line, sink=BlockPort(block, recycling.MIXED_IN)))
        slowest = self._transport.belt_for_either_lane(flow.per_minute).name
        self.lines.append(Line((flow.item,), slowest, (), BlockPort(block, recycling.SORTED_OUT), EdgePort((flow,))))
        return Line(line.items, line.belt, (), BlockPort(block, recycling.MIXED_OUT))

    def _splitter(self, line: Line) -> int:
        belt = self._sheet.game.belts[line.belt]
        block = junctions.splitter(self._catalogue, belt, line.items[0], self._group_of(line), 2, prefers_left=True)
        return self.add(block)

    def _chest(self, line: Line, slots: float, bar: int | None = None) -> int:
        kind = self._catalogue.chest(slots)
        return self.add(Block(self._group_of(line), Layout((replace(part(kind, (0, 0)), bar=bar),))))

    def _group_of(self, line: Line) -> str:
        return next((self.blocks[block].group for _, block in reversed(line.visits())), WASTE)


def _on_one_lane(line: Line) -> Line:
    """Inserters prefer one lane, and what lay on the other would only go stale."""
    if any(stop.lane for stop in line.stops):
        return line
    return replace(line, stops=tuple(replace(stop, lane="left") if stop.drops else stop for stop in line.stops))
