"""Works back from the targets, giving each run of consumers its own producers."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import networkx as nx

from layoutkit.lines.flowsheet import RETURNED, Channel, Stage
from layoutkit.lines.groups import BeltLoad, Draw, LineFlow, MachineGroup, Member, Transfer
from layoutkit.lines.pairs import Pair, choose_pairs
from layoutkit.lines.pooled import deal, pooled_loads, rest_loads
from layoutkit.lines.runs import Divider, Run, Unit
from layoutkit.lines.sizing import Sizing
from layoutkit.lines.spoiling.fuel import fuel_loads
from layoutkit.rules.throughput import fits, whole

_TIGHT = 0.93  # of a machine's time
_FEWEST_TO_FILL = 8  # machines on a belt; fewer drop such large loads that they leave gaps


class MachineAllocation:
    """The groups of a flowsheet and the loads between them."""

    def __init__(self, sizing: Sizing) -> None:
        self._sizing, self._sheet = sizing, sizing.sheet
        self.groups: list[MachineGroup] = []
        self.loads: list[BeltLoad] = []
        self._neighbours: Counter[int] = Counter()
        self._cuts: set[int] = set()  # the blocks at which a group or a line begins
        self._paired: dict[Pair, list[tuple[Run, BeltLoad]]] = {}
        self._drawn_per_need: dict[Stage, float] = {}
        solids = self._sheet.solids(dict.fromkeys(self._sheet.channels(), 0))
        dedicated = self._dedicated(list(solids))
        self._makers: dict[Channel, Stage | None] = {**dedicated, **{c: None for c in solids if c.supplied}}
        self._pairs = choose_pairs(
            sizing,
            {c: maker for c, maker in self._makers.items() if not self._sheet.spoils(c) and c.branch != RETURNED},
        )
        for stage in self._sheet.stages:
            if stage not in dedicated.values():
                self._add_group(stage, stage.load, stage.load * stage.pace, stage.load)
        for channel, maker in dedicated.items():
            self._serve_port(channel, maker)
            self._serve(channel)
        for channel in solids:
            if channel.supplied:
                self._serve(channel)
            elif self._sheet.is_live_fuel(channel):
                self.loads += fuel_loads(sizing, channel, self.groups)
            elif channel not in dedicated:
                self.loads += pooled_loads(sizing, channel, self.groups)
        self.loads += rest_loads(sizing, self.groups)
        self._pass_through()

    def _load_drawn(self, group: MachineGroup) -> float:
        """The most that one machine of a group draws for: its part of its stage's, with any overrun."""
        stage = group.stage
        if stage not in self._drawn_per_need:
            need = sum(other.need for other in self.groups if other.stage is stage)
            self._drawn_per_need[stage] = stage.load * self._overrun(stage.section) / need
        return group.share * self._drawn_per_need[stage]

    def _dedicated(self, solids: list[Channel]) -> dict[Channel, Stage]:
        """The channels whose only source makes nothing else, outside any loop of such. Consumers come first."""
        sole = {}
        for channel in solids:
            makers = self._sheet.makers(channel)
            if any(maker.is_landing_pad for maker in makers):
                continue  # there is only one, so it serves every line
            if self._sheet.is_live_fuel(channel):
                continue  # every burner is on its lines
            if any(maker.flat_out for maker in makers):
                continue  # they run whatever is drawn
            if len(makers) == 1 and len(makers[0].gives) == 1 and channel not in self._sheet.surplus:
                sole[channel] = makers[0]
        graph = nx.DiGraph()
        graph.add_nodes_from(sole)
        graph.add_edges_from((made, used) for made, maker in sole.items() for used in maker.takes if used in sole)
        looped = [channel for loop in nx.strongly_connected_components(graph) if len(loop) > 1 for channel in loop]
        graph.remove_nodes_from([*looped, *nx.nodes_with_selfloops(graph)])
        return {channel: sole[channel] for channel in nx.topological_sort(graph)}

    def _add_group(
        self, stage: Stage, need: float, actual: float, peak: float, count: int = 0, serves: Sequence[MachineGroup] = ()
    ) -> MachineGroup:
        count = count or self._sizing.machines(stage, need)
        first = self.groups[-1].blocks.stop if self.groups else 0
        urgency = max([need / count, *(group.urgency for group in serves)])
        pulse = max([60 / (need * float(stage.step.crafts_per_minute)), *(group.pulse for group in serves)])
        group = MachineGroup(
            stage, range(first, first + count), need, actual, min(peak, count * stage.top_speed), urgency, pulse
        )
        self.groups.append(group)
        self._cuts.add(first)
        return group

    def _add_makers(self, channel: Channel, maker: Stage, members: list[Member]) -> MachineGroup:
        draw, rate = Draw(channel, members), maker.gives[channel]
        actual, serves = _actual_draw(channel, members) / rate, [group for _, group in members]
        return self._add_group(maker, draw.need / rate, actual, draw.peak / rate, serves=serves)

    def _serve_port(self, channel: Channel, maker: Stage) -> None:
        """A port has producers of its own, since it would take whatever a consumer on its belt let pass."""
        flow = self._sheet.wanted.get(channel)
        if not flow:
            return
        rate, crowding = maker.gives[channel], self._sizing.crowding(maker)
        count = self._sizing.machines(maker, flow / rate)
        lines, heaviest = self._output_lines(channel.item, flow, count, crowding)
        if filled := self._filled_belts(channel.item, flow, count, lines):
            (lines, count), heaviest, crowding = filled, math.inf, 1
        drops: list[list[Transfer]] = [[] for _ in range(lines)]
        if count >= lines and fits(whole(count / lines) * flow / count, heaviest):
            for line in range(lines):
                size = (count + line) // lines
                load = flow * size / count / rate
                drops[line] = self._drops(channel, self._add_group(maker, load, load, math.inf, size))
        else:
            group = self._add_group(maker, flow / rate, flow / rate, math.inf, count)
            dealt = list(deal(group.blocks, lines))
            shared = {block for block, times in Counter(block for block, _, _ in dealt).items() if times > 1}
            # A machine that serves two belts drops last, so that it is the one to give way on a full belt.
            for block, line, portion in dealt:
                drops[line].append(
                    Transfer(block, portion * flow, int(block in shared), self._sheet.filters(maker, channel))
                )
        merges = self._sizing.style.ports is not None and lines > self._belts_for(channel.item, flow)
        for own in drops:
            part = sum(drop.per_minute for drop in own)
            self.loads.append(
                [
                    LineFlow(
                        (channel.item,),
                        crowding * part,
                        own,
                        leaves={channel.item: part},
                        fills=bool(filled),
                        merges=merges,
                    )
                ]
            )

    def _belts_for(self, item: str, flow: float) -> int:
        """That leave the factory."""
        ports = self._sizing.style.ports
        return max(whole(flow / self._sizing.port_lane / 2), ports.pinned.get((item, True), 0) if ports else 0)

    def _filled_belts(self, item: str, flow: float, machines: int, lines: int) -> tuple[int, int] | None:
        """Fewer lines, if a row can fill both lanes of each, and the machines that make its two sides equal."""
        belts = self._belts_for(item, flow)
        if not self._sizing.style.fills_belts or belts >= lines or machines < _FEWEST_TO_FILL * belts:
            return None
        return belts, 2 * belts * whole(machines / belts / 2)

    def _output_lines(self, item: str, flow: float, machines: int, crowding: float) -> tuple[int, float]:
        """How many lines take a target to its ports, and the most that one may carry.

        Inserters are not trusted to fill a belt. Where they would have to, each lane gets a line that is side-loaded.
        """
        sizing, ports = self._sizing, self._sizing.style.ports
        lines = fewest = whole(crowding * flow / sizing.belt)
        while not fits(crowding * whole(machines / lines) * flow / machines, sizing.belt):
            lines += 1
        if ports is None:
            return lines, sizing.belt / crowding
        lane, belts = sizing.port_lane, self._belts_for(item, flow)
        if fewest <= belts:
            return belts, sizing.belt / crowding
        per_lane = whole(fewest / belts / 2)
        return 2 * belts * per_lane, min(lane / per_lane, sizing.belt / crowding)

    def _serve(self, channel: Channel) -> None:
        divider = Divider(self._sizing, {channel: self._makers[channel]}, self._neighbours, self._cuts)
        for run in divider.divide(self._units(channel)):
            maker = self._makers[channel]
            if maker and run.direct:
                self._join_directly(channel, maker, run.members)
                continue
            load = next((unit.load for unit in run.units if unit.load is not None), [])
            if not load:
                self.loads.append(load)
            load.append(self._line_flow(channel, maker, run.members))

    def _units(self, channel: Channel) -> list[Unit]:
        """The channel's consumers in a row. Single ones lie beside the lightest paired run, which they may join."""
        paired, pairing = [], set()
        for pair, stages in self._pairs.items():
            if channel in pair:
                partner = pair[pair[0] == channel]
                paired += [Unit(tuple(run.members), load, partner) for run, load in self._paired_runs(pair)]
                pairing |= set(stages)
        paired.sort(key=lambda unit: Draw(channel, unit.members).need)
        stages = sorted(set(self._sheet.users(channel)) - pairing, key=self._row_order)
        return [*paired[1:2], *(Unit((member,)) for member in self._members(stages)), *paired[:1], *paired[2:]]

    def _row_order(self, stage: Stage) -> tuple[int, bool, int, int]:
        """Those that would help themselves to a second item come first, far from the paired run."""
        return stage.section, stage.machine.type != "furnace", -len(stage.takes), self._sheet.stages.index(stage)

    def _paired_runs(self, pair: Pair) -> list[tuple[Run, BeltLoad]]:
        if pair not in self._paired:
            divider = Divider(
                self._sizing, {channel: self._makers[channel] for channel in pair}, self._neighbours, self._cuts
            )
            runs = divider.divide([Unit((member,)) for member in self._members(self._pairs[pair])])
            self._paired[pair] = [(run, []) for run in runs]
        return self._paired[pair]

    def _members(self, stages: list[Stage]) -> list[Member]:
        groups = [group for stage in stages for group in self.groups if group.stage is stage]
        return [Member(block, group) for group in groups for block in group.blocks]

    def _overrun(self, section: int) -> float:
        """How far above its plan a section can run: until its tightest stage is flat out."""
        if section not in self._sheet.unchecked:
            return 1
        capacity: Counter[Stage] = Counter()
        for group in self.groups:
            if group.stage.section == section and not group.stage.spare:
                capacity[group.stage] += len(group.blocks)
        return min((count * stage.top_speed / stage.load for stage, count in capacity.items()), default=1)

    def _line_flow(self, channel: Channel, maker: Stage | None, members: list[Member]) -> LineFlow:
        need = Draw(channel, members).need
        takes = [Transfer(block, group.share * group.stage.takes[channel], rank=1) for block, group in members]
        for take, (_, group) in zip(takes, members, strict=True):
            if self._sheet.game.items[channel.item].hatches:  # they pass two abreast, and what is missed is lost
                take.per_minute = max(take.per_minute, 2 * self._sizing.transport.most("take"))
            take.rank += self._sheet.spoils(channel) and not group.stage.makes_fuel
            take.meters = group.stage.meters if channel.item in group.stage.step.fuel else ()
        if not maker:
            enters = _actual_draw(channel, members)
            greedy = max(need, sum(self._load_drawn(group) * group.stage.takes[channel] for _, group in members))
            # With one target, whatever a line takes beyond its share becomes that target all the same.
            peak = greedy if len(self._sheet.wanted) > 1 else enters
            return LineFlow((channel.item,), greedy, takes=takes, enters=enters, peak=peak)
        makers = self._add_makers(channel, maker, members)
        if not fits(sum(group.stage.takes[channel] for _, group in members), len(makers.blocks) * maker.gives[channel]):
            keenest = min(group.priority for _, group in members)
            for take, (_, group) in zip(takes, members, strict=True):
                take.rank += group.priority - keenest
        return LineFlow((channel.item,), need * self._sizing.crowding(maker), self._drops(channel, makers), takes)

    def _drops(self, channel: Channel, group: MachineGroup) -> list[Transfer]:
        flow, filters = group.share * group.stage.gives[channel], self._sheet.filters(group.stage, channel)
        return [Transfer(block, flow, filters=filters) for block in group.blocks]

    def _join_directly(self, channel: Channel, maker: Stage, members: list[Member]) -> None:
        group = self._add_makers(channel, maker, members)
        dealt = list(deal(group.blocks, len(members)))
        takers = Counter(block for block, _, _ in dealt)
        is_tight = self._sizing.style.for_rows and group.share > _TIGHT and max(takers.values()) > 1
        for block, place, portion in dealt:
            taker = members[place]
            flow = portion * len(members) * taker.group.share * taker.group.stage.takes[channel]
            self._neighbours.update((block, taker.block))
            # Each link must also do as a short belt, where the machines cannot stand side by side.
            links = max(self._sizing.transport.count(flow, move) for move in ("drop", "take"))
            links = max(links, whole(flow / self._sizing.lane))
            # Or a shared producer would fill the taker first, and hold up one that has no other.
            links = max(links, 2 if is_tight and takers[block] == 1 else 1)
            link = LineFlow(
                (channel.item,),
                flow / links,
                [Transfer(block, flow / links, filters=self._sheet.filters(maker, channel))],
                [Transfer(taker.block, flow / links, 1)],
            )
            self.loads += [[replace(link)] for _ in range(links)]

    def _pass_through(self) -> None:
        for item, flow in self._sheet.passing.items():
            channel = Channel(item, 0)
            if not self._sheet.is_fluid(channel):
                lines = whole(flow * self._sizing.crowding(None) / self._sizing.belt)
                self.loads += [
                    [LineFlow((channel.item,), flow / lines, enters=flow / lines, leaves={item: flow / lines})]
                ] * lines


def _actual_draw(channel: Channel, members: Sequence[Member]) -> float:
    return sum(group.actual / len(group.blocks) * group.stage.takes[channel] for _, group in members)
