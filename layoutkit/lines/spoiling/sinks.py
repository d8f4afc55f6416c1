"""Where waste ends: in heating towers if it burns, and else in recyclers."""

from collections.abc import Mapping
from dataclasses import replace

from layoutkit.game.prototypes import Machine, Other
from layoutkit.game.recycling import is_recycler, recycling_recipes
from layoutkit.lines.belts import equip
from layoutkit.lines.groups import LineFlow, Transfer
from layoutkit.lines.recycling import blocks as recycling
from layoutkit.lines.recycling.recyclers import Recyclers
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.layout import Layout
from layoutkit.model.scheme import Block, BlockPort, Line, Stop
from layoutkit.rules.geometry import part
from layoutkit.rules.throughput import TransportRates, fits, whole

WASTE = "waste"  # the group of these blocks
_MOST_STOPS = 6  # at one tower
_MISSED = 0.2  # of what burns, the share that passes the towers
_PASSES = 4 / 3  # through a recycler, of an item that comes back as itself


class Sinks:
    """Adds to `blocks`."""

    def __init__(self, blocks: list[Block], transport: TransportRates) -> None:
        self._blocks, self._transport, self._catalogue = blocks, transport, transport.catalogue
        self._game = transport.catalogue.game
        self._towers: dict[int, tuple[int, float]] = {}  # by block: its stops, and the share of its time

    def ended(self, line: Line, per_minute: Mapping[str, float]) -> Line:
        """The line, with an end that takes all of this."""
        tower = self._tower()
        burnt = {
            i: r for i, r in per_minute.items() if self._game.items[i].fuel_category in tower.energy.fuel_categories
        }
        line = replace(line, direct_near=None, direct_far=None)
        if burnt:
            line = replace(line, stops=(*line.stops, *self._burning(tower, line, burnt)))
        if burnt.keys() == per_minute.keys():
            return line
        left = {item: rate * (_MISSED if item in burnt else 1) for item, rate in per_minute.items()}
        return replace(line, sink=BlockPort(self._recycling(line, left), recycling.FEED_IN))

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
        if (block := next(roomy, len(self._blocks))) == len(self._blocks):
            self._blocks.append(Block(WASTE, Layout((part(tower, (0, 0)),))))
        had, was = self._towers.get(block, (0, 0))
        self._towers[block] = had + stops, was + busy
        return block

    def _recycling(self, line: Line, per_minute: Mapping[str, float]) -> int:
        recycler: Machine = self._catalogue.plainest(filter(is_recycler, self._game.machines.values()), "recycler")
        recipes, belt = recycling_recipes(self._game, recycler), self._game.belts[line.belt]
        if kept := [i for i in per_minute if i not in recipes or [p.item for p in recipes[i].products] != [i]]:
            raise InfeasibleError(
                f"Left-over {kept[0]} can be neither burnt nor recycled away. Add a target that uses it up.", (kept[0],)
            )
        passing = {item: rate * _PASSES for item, rate in per_minute.items()}
        feeds = Recyclers(recycler, (), recipes, self._transport).for_mixed(passing, belt)
        kind = recycling.RowKind(WASTE, recycler, (), belt, belt)
        self._blocks.append(recycling.recycler_loop(self._catalogue, kind, feeds))
        return len(self._blocks) - 1


def after_last(line: Line) -> int:
    return 1 + max((stop.rank for stop in line.stops), default=0)


def stops_for(transport: TransportRates, line: Line, take: Transfer) -> tuple[Stop, ...]:
    """The inserters of one more take from a line, whose belt is chosen."""
    only = TransportRates(replace(transport.catalogue, belt=line.belt), transport.margins)
    return equip([LineFlow(line.items, take.per_minute, takes=[take], merges=True)], only, premixed=False).stops
