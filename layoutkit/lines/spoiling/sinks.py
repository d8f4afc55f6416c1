"""Where waste ends: in heating towers if it burns, and else in recyclers."""

from collections.abc import Mapping
from dataclasses import replace

from layoutkit.game.prototypes import Belt, Machine, Other
from layoutkit.game.recycling import can_multiply, is_recycler, recycling_recipes
from layoutkit.game.spoiling import hatching
from layoutkit.lines import junctions
from layoutkit.lines.belts import equip
from layoutkit.lines.groups import LineFlow, Transfer
from layoutkit.lines.merging import Builder
from layoutkit.lines.recycling import blocks as recycling
from layoutkit.lines.recycling.passes import MOST_PASSES, recycled, rounds_of_loop
from layoutkit.lines.recycling.recyclers import Recyclers
from layoutkit.lines.recycling.rows import lay_rows
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.layout import Layout
from layoutkit.model.scheme import Block, BlockPort, Line, Stop
from layoutkit.rules.geometry import part
from layoutkit.rules.throughput import TransportRates, fits, whole

WASTE = "waste"  # the group of these blocks
_MOST_STOPS = 6  # at one tower
_LONGEST_LOOP = 10  # recyclers; more stand in rows before it
_MISSED = 0.2  # of what burns, the share that passes the towers


class Sinks:
    """Adds to a scheme. Towers are used only if it `burns`."""

    def __init__(self, builder: Builder, transport: TransportRates, *, burns: bool) -> None:
        self._builder, self._transport, self._catalogue = builder, transport, transport.catalogue
        self._game, self._burns = transport.catalogue.game, burns
        self._towers: dict[int, tuple[int, float]] = {}  # by block: its stops, and the share of its time

    def ended(self, line: Line, per_minute: Mapping[str, float]) -> Line:
        """The line, with an end that takes all of this."""
        fuels = self._tower().energy.fuel_categories if self._burns else ()
        burnt = {item: rate for item, rate in per_minute.items() if self._game.items[item].fuel_category in fuels}
        line = replace(line, direct_near=None, direct_far=None)
        if burnt:
            line = replace(line, stops=(*line.stops, *self._burning(self._tower(), line, burnt)))
        if burnt.keys() == per_minute.keys():
            return line
        left = {item: rate * (_MISSED if item in burnt else 1) for item, rate in per_minute.items()}
        return replace(line, sink=self._recycling(self._game.belts[line.belt], left))

    def _tower(self) -> Other:
        kinds = (kind for kind in self._game.reactors.values() if kind.heat and not kind.heat.neighbour_bonus)
        return self._catalogue.plainest(kinds, "heating tower")

    def _burning(self, tower: Other, line: Line, per_minute: Mapping[str, float]) -> list[Stop]:
        assert tower.heat
        watts = sum(rate * self._game.items[item].fuel_joules / 60 for item, rate in per_minute.items())
        busy = watts * tower.energy.effectivity / tower.heat.watts / self._transport.margins.inserter
        flow, belt = sum(per_minute.values()), self._game.belts[line.belt]
        count = max(whole(busy), whole(self._transport.count(flow, "take", belt) / _MOST_STOPS))
        rank, stops = after_last(line), list[Stop]()
        for _ in range(count):
            own = stops_for(self._transport, line, Transfer(0, flow / count, rank))
            block = self._tower_with_room(tower, len(own), busy / count)
            stops += [replace(stop, block=block) for stop in own]
        return stops

    def _tower_with_room(self, tower: Other, stops: int, busy: float) -> int:
        roomy = (n for n, (had, was) in self._towers.items() if had + stops <= _MOST_STOPS and fits(was + busy, 1))
        if (block := next(roomy, None)) is None:
            block = self._builder.add(Block(WASTE, Layout((part(tower, (0, 0)),))))
        had, was = self._towers.get(block, (0, 0))
        self._towers[block] = had + stops, was + busy
        return block

    def _recycling(self, belt: Belt, per_minute: Mapping[str, float], depth: int = 0) -> BlockPort:
        """Rows of recyclers until no item can come back as several, and then a loop. Gives where they are fed."""
        recycler: Machine = self._catalogue.plainest(filter(is_recycler, self._game.machines.values()), "recycler")
        recipes = recycling_recipes(self._game, recycler)
        if kept := [item for item in per_minute if item not in recipes or depth == MOST_PASSES]:
            raise InfeasibleError(
                f"Left-over {kept[0]} can be neither burnt nor recycled away. Add a target that uses it up.", (kept[0],)
            )
        recyclers = Recyclers(recycler, (), recipes, self._transport)
        made = {item: float(rate) for item, rate in recycled(recipes, per_minute).items()}
        if len(made) > 1 and not fits(sum(made.values()), self._transport.lane()):
            return self._halved(belt, per_minute, depth)
        if made.keys() <= per_minute.keys() and not any(can_multiply(recipes[item]) for item in per_minute):
            feeds = recyclers.for_mixed(rounds_of_loop(recipes, per_minute), belt)
            if len(feeds) <= _LONGEST_LOOP:
                kind, eggs = recycling.RowKind(WASTE, recycler, (), belt, belt), hatching(self._game, per_minute)
                loop = recycling.recycler_loop(self._catalogue, kind, feeds, hatches=bool(eggs))
                return BlockPort(self._builder.add(loop), recycling.FEED_IN)
        onward = self._transport.belt_for_either_lane(sum(made.values()))
        kind, feeds = recycling.RowKind(WASTE, recycler, (), belt, onward), recyclers.for_mixed(per_minute, belt)
        start, end = lay_rows(self._builder, self._catalogue, kind, feeds, (*per_minute,), (*made,))
        self._builder.lines.append(Line((*made,), onward.name, (), end, self._recycling(onward, made, depth + 1)))
        return start

    def _halved(self, belt: Belt, per_minute: Mapping[str, float], depth: int) -> BlockPort:
        """For what falls into more than the one lane that recyclers unload on."""
        block = junctions.splitter(self._catalogue, belt, next(iter(per_minute)), WASTE, 2, prefers_left=False)
        splitter = self._builder.add(block)
        for way in (junctions.LEFT_OUT, junctions.RIGHT_OUT):
            start = self._recycling(belt, {item: rate / 2 for item, rate in per_minute.items()}, depth)
            self._builder.lines.append(Line((*per_minute,), belt.name, (), BlockPort(splitter, way), start))
        return BlockPort(splitter, junctions.LEFT_IN)


def after_last(line: Line) -> int:
    return 1 + max((stop.rank for stop in line.stops), default=0)


def stops_for(transport: TransportRates, line: Line, take: Transfer) -> tuple[Stop, ...]:
    """The inserters of one more take from a line, whose belt is chosen."""
    only = TransportRates(replace(transport.catalogue, belt=line.belt), transport.margins)
    return equip([LineFlow(line.items, take.per_minute, takes=[take], merges=True)], only, premixed=False).stops
