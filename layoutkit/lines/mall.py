"""The schemes of a mall. All its lines back up and its chests fill, so producers are shared and nobody needs a turn."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from layoutkit.game.prototypes import Chest
from layoutkit.lines.belts import equip
from layoutkit.lines.bus import Consumer, Items, Supply, choose_covers
from layoutkit.lines.flowsheet import FactorySection, draw_flowsheet
from layoutkit.lines.groups import BeltLoad, LineFlow, MachineGroup, Member, Transfer
from layoutkit.lines.manifold import PortRules, with_ordinary_ports
from layoutkit.lines.margins import margins_for
from layoutkit.lines.nets import plumb
from layoutkit.lines.sizing import SchemeStyle, Sizing
from layoutkit.model.errors import InputError
from layoutkit.model.layout import Layout
from layoutkit.model.mall import Mall
from layoutkit.model.scheme import Block, ChestPort, Line, Scheme, Stop
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part
from layoutkit.rules.roboports import roboport_of
from layoutkit.rules.throughput import Swing, TransportRates, fits, whole
from layoutkit.spec import FactorySpec

_DIRECT = (3, 1)  # by scheme, the most consumers that one machine serves by inserters alone
_MOST_TAKERS = 40  # on one belt; more would be slow to route
_SLIVER = 1e-6
_OWN_DROPS, _SHARED_DROPS, _TAKES = range(3)  # ranks
_REFILL_PACE = 3  # times the pace of the first filling


def mall_schemes(spec: FactorySpec, mall: Mall, caution: int) -> list[Scheme]:
    transport = TransportRates(spec.catalogue, margins_for(0, spec.ratios))
    section = FactorySection(dict(spec.production.targets), spec.ratios, spec.ratios)
    sheet = draw_flowsheet(spec.game, [section], circuits=False)
    sizing = Sizing(sheet, transport, SchemeStyle())
    found = []
    for direct in _DIRECT[min(caution, 1) :]:
        allocation = _Allocation(sizing, direct)
        blocks, nets = plumb(sizing, allocation.groups)
        lines = [equip(load, transport, premixed=spec.frame.premixed) for load in allocation.loads]
        lines += [_to_chest(transport, mall, item, allocation.last_maker(item)) for item in mall.stock]
        lines = [_for_refills(line, transport, allocation.group_of) for line in lines]
        if mall.robots:
            blocks.append(Block("roboport", Layout((part(roboport_of(spec.catalogue), (0, 0)),))))
        scheme = Scheme(tuple(blocks), tuple(lines), tuple(nets))
        found.append(scheme if spec.frame.premixed else with_ordinary_ports(scheme, transport, PortRules({})))
    return list(dict.fromkeys(found))


class _Allocation:
    """One group for each recipe, and the belts between them."""

    def __init__(self, sizing: Sizing, direct: int) -> None:
        self._sizing, self._direct, sheet = sizing, direct, sizing.sheet
        counts = [sizing.machines(stage, stage.load) for stage in sheet.stages]
        self.groups = [
            MachineGroup(stage, range(end - count, end), stage.load, stage.load, count, stage.load / count, 0)
            for stage, count, end in zip(sheet.stages, counts, accumulate(counts), strict=True)
        ]
        self.group_of = {block: group for group in self.groups for block in group.blocks}
        self._makers: dict[str, list[Member]] = defaultdict(list)
        for group in self.groups:
            for channel in sheet.solids(group.stage.gives):
                self._makers[channel.item] += [Member(block, group) for block in group.blocks]
        self.loads = [load for items, takers in self._belts().items() for load in self._loads(items, takers)]
        for item, makers in self._makers.items():
            _deal_drops(makers, [flow for load in self.loads for flow in load if flow.items == (item,)])

    def last_maker(self, item: str) -> int:
        return self._makers[item][-1].block

    def _takes(self, group: MachineGroup) -> dict[str, float]:
        """Of one machine."""
        return {c.item: group.share * rate for c, rate in self._sizing.sheet.solids(group.stage.takes).items()}

    def _belts(self) -> dict[Items, list[Member]]:
        sizing, transport = self._sizing, self._sizing.transport
        consumers = [
            Consumer(
                {item: rate * len(group.blocks) for item, rate in self._takes(group).items()},
                len(group.blocks),
                room=sizing.room(group.stage) - 2,  # for its chest, and for what feeds onward
                takes_anything=group.stage.machine.type == "furnace" or bool(group.stage.step.fuel),
                most_mixed=transport.most("take", transport.catalogue.belts[-1], mixed=True),
            )
            for group in self.groups
        ]
        made = {item: max(makers[0].group.stage.gives.values()) for item, makers in self._makers.items()}
        belts: dict[Items, list[Member]] = defaultdict(list)
        for group, cover in zip(
            self.groups, choose_covers(consumers, Supply(made, sizing.lane, self._direct)), strict=True
        ):
            for items in cover:
                belts[items] += [Member(block, group) for block in group.blocks]
        return belts

    def _loads(self, items: Items, takers: list[Member]) -> Iterator[BeltLoad]:
        for run in self._runs(items, takers):
            load = []
            for item in items:
                takes = [Transfer(b, rate, _TAKES) for b, group in run if (rate := self._takes(group).get(item))]
                flow = sum(take.per_minute for take in takes)
                entering = 0 if item in self._makers else flow
                load += [LineFlow((item,), flow, takes=takes, enters=entering, peak=entering)] * bool(takes)
            yield load

    def _runs(self, items: Items, takers: list[Member]) -> list[list[Member]]:
        """First fit, in the order of the recipes, which keeps related ones on one belt."""
        if len(items) == 1 and len(self._makers.get(items[0], ())) == 1 and len(takers) <= self._direct:
            return [[taker] for taker in takers]
        capacity = self._sizing.belt if len(items) == 1 else self._sizing.lane
        longest = whole(len(takers) / whole(len(takers) / _MOST_TAKERS))
        runs: list[list[Member]] = []

        def has_room(run: list[Member]) -> bool:
            flows = (sum(self._takes(group).get(item, 0) for _, group in run) for item in items)
            return len(run) <= longest and fits(max(flows), capacity)

        for taker in takers:
            if (run := next((run for run in runs if has_room([*run, taker])), None)) is None:
                runs.append(run := [])
            run.append(taker)
        return runs


def _deal_drops(makers: Sequence[Member], flows: Sequence[LineFlow]) -> None:
    """Lays the machines' work beside the belts' needs, end to end. What is left of the last machine is the chest's.

    A full belt lets in only its first producer, so one that also works for another belt drops last.
    """
    ends = list(accumulate(group.share * max(group.stage.gives.values()) for _, group in makers))
    start = 0.0
    for flow in flows:
        for (block, _), first, last in zip(makers, [0, *ends], ends, strict=False):
            overlap = min(last, start + flow.per_minute) - max(first, start)
            if overlap > _SLIVER * flow.per_minute:
                shared = len(makers) > 1 and not fits(last - first, overlap)
                flow.drops.append(Transfer(block, overlap, _SHARED_DROPS if shared else _OWN_DROPS))
        start += flow.per_minute


def _to_chest(transport: TransportRates, mall: Mall, item: str, block: int) -> Line:
    catalogue = transport.catalogue
    stacks = mall.stock[item] // catalogue.game.items[item].stack_size
    chest = replace(part(_chest(catalogue, item, stacks, robots=mall.robots), (0, 0), carries=item), bar=stacks)
    near, far = (transport.cheapest(0, "drop", reach) for reach in (1, 2))
    return Line((item,), catalogue.belts[0].name, (Stop(block, True, near, far, 0),), sink=ChestPort(item, chest))


def _chest(catalogue: Catalogue, item: str, stacks: int, *, robots: bool) -> Chest:
    """The cheapest that is large enough, and if there is a choice, not one of what has to be gathered by hand."""
    game, mode = catalogue.game, "passive-provider" if robots else None
    mined = {product.item for resource in game.resources.values() for product in resource.products}
    crafted = {p.item: recipe for recipe in game.recipes.values() if not recipe.hidden for p in recipe.products}
    kinds = [
        chest
        for name, chest in game.chests.items()
        if name in crafted
        and chest.logistic_mode == mode
        and chest.width == chest.height == 1
        and chest.slots >= stacks
    ]
    if not kinds:
        raise InputError(f"{game.name} has no such chest for {stacks} stacks of {item}. Ask for fewer.")
    automated = [
        kind for kind in kinds if all(a.item in mined or a.item in crafted for a in crafted[kind.name].ingredients)
    ]
    return catalogue.plainest(automated or kinds, "chest")


def _for_refills(line: Line, transport: TransportRates, group_of: Mapping[int, MachineGroup]) -> Line:
    """With inserters for a machine that works flat out. Long-handed ones save area, so less is asked of them."""
    belt, mixed = transport.catalogue.game.belts[line.belt], len(line.items) > 1

    def inserters(stop: Stop, swing: Swing, near: str | None, far: str | None) -> tuple[str | None, str | None]:
        stage, share = group_of[stop.block].stage, min(1, _REFILL_PACE * group_of[stop.block].share)
        flow = sum(rate for c, rate in (stage.gives if stop.drops else stage.takes).items() if c.item in line.items)
        near = near and transport.nearest(flow, swing, 1, belt, mixed=mixed)
        # Where the long-handed inserter is the fastest, nothing is gained by keeping it out.
        wanted = min(share * flow, transport.rating(near, swing, belt)) if near else 0
        return near, far and transport.cheapest(wanted, swing, 2, belt, mixed=mixed) and far

    stops = []
    for stop in line.stops:
        near, far = inserters(stop, "drop" if stop.drops else "take", stop.near, stop.far)
        stops.append(replace(stop, near=near, far=far))
    near, far = inserters(stops[-1], "direct", line.direct_near, line.direct_far)
    return replace(line, stops=tuple(stops), direct_near=near, direct_far=far)
