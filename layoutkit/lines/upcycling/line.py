"""Closes an upcycling loop round the crafters of a scheme.

    crafters -> sorters for the target -> recyclers -> a sorter for each ingredient and quality -> crafters

What no crafter takes leaves by a port, so the recyclers never wait for the crafters, and the loop cannot lock.
An item that is recycled into itself goes straight back to the target's sorters, ahead of anything new.
"""

from collections.abc import Sequence
from dataclasses import replace

from layoutkit.game.prototypes import Belt
from layoutkit.game.quality import plain
from layoutkit.lines.belts import equip
from layoutkit.lines.groups import LineFlow, MachineGroup, Transfer
from layoutkit.lines.merging import Merger, carried
from layoutkit.lines.recycling import blocks
from layoutkit.lines.recycling.recyclers import Recyclers
from layoutkit.lines.recycling.rows import lay_rows
from layoutkit.lines.upcycling.loop import Loop
from layoutkit.model.layout import Layout
from layoutkit.model.scheme import Block, BlockPort, Coupling, EdgePort, Line, PortFlow, Scheme, Stop
from layoutkit.rules.geometry import part
from layoutkit.rules.throughput import TransportRates, whole

_GROUP = "upcycling"
_MOST_UNLOADING = 4  # inserters at one crafter
_HEADROOM = 1.5  # times the mean, that the inserters of a chest carry
_SMALL_BURST = 4  # items from one recycling, which the belt behind a sorter holds
_CHEST_INSERTERS = 2  # that fill one; as many empty it


def with_loop(scheme: Scheme, loop: Loop, groups: Sequence[MachineGroup], transport: TransportRates) -> Scheme:
    """In `scheme`, the crafters' product leaves by ports, and what comes back enters by ports."""
    builder = _Builder(scheme, loop, groups, transport)
    builder.close()
    closed = replace(scheme, blocks=tuple(builder.blocks), lines=tuple(builder.lines))
    leftovers = (flow.item for port, leaves in closed.ports() if leaves for flow in port.flows if not flow.per_minute)
    return replace(closed, couplings=(Coupling((loop.target,), (*_surplus_of(scheme),), (*leftovers,)),))


def _surplus_of(scheme: Scheme) -> list[str]:
    return [item for coupling in scheme.couplings for item in coupling.surplus]


class _Builder(Merger):
    def __init__(self, scheme: Scheme, loop: Loop, groups: Sequence[MachineGroup], transport: TransportRates) -> None:
        super().__init__(scheme, transport)
        self._loop, self._game, self._item = loop, transport.catalogue.game, plain(loop.target)
        self._crafters = [group for group in groups if any(channel.item == self._item for channel in group.stage.gives)]
        self._returning = {block for group in self._crafters if group.stage.is_returning for block in group.blocks}
        self._belt = transport.belt_for_either_lane(float(sum(loop.passing.values())))

    def close(self) -> None:
        loop = self._loop
        self.lines = [line for line in self.lines if not carried(line.sink, self._item)]
        crafted, link = self._crafted(), Line((*loop.passing,), self._belt.name, ())
        if not loop.recyclers:
            self._leave(self._past_outputs(crafted), loop.lower)
            return
        feed, returns = self._recyclers()
        if loop.is_of_itself:
            crafted = replace(link, source=self.merged([returns, self.on_one_lane(crafted, link)], link))
        else:
            self._sort_returns(returns)
        onward = self._past_outputs(crafted)
        self.lines.append(replace(onward, sink=feed))

    def _crafted(self) -> Line:
        """Better ingredients drop first. A machine holds one quality at a time, so it is unloaded item by item."""
        loop = self._loop
        if not self._crafters:
            flows = tuple(PortFlow(item, float(rate), peak=float(rate)) for item, rate in loop.crafted.items())
            return Line((*loop.crafted,), self._belt.name, (), EdgePort(flows))
        singly, stops = self._transport.singly(), list[Stop]()
        for group in self._crafters:
            rate = sum(rate for channel, rate in group.stage.gives.items() if channel.item == self._item)
            rates = singly if singly.count(rate * group.share, "drop") <= _MOST_UNLOADING else self._transport
            drops = [Transfer(block, rate * group.share, int(block not in self._returning)) for block in group.blocks]
            stops += equip([LineFlow((self._item,), 0, drops)], rates, premixed=False).stops
        return Line((*loop.crafted,), self._belt.name, tuple(stops))

    def _past_outputs(self, line: Line) -> Line:
        """The target, and each better quality, is sorted out to a port. Gives the belt that goes on."""
        loop = self._loop
        for item in (item for item in loop.passing if item not in loop.lower):
            line, branch = self._sorted(line, item, overflows=False)
            rate = float(loop.passing[item]) if item == loop.target else 0
            self.lines.append(replace(self.link(item, rate), source=branch, sink=EdgePort((PortFlow(item, rate),))))
        return replace(line, items=loop.lower)

    def _sorted(self, line: Line, item: str, *, overflows: bool) -> tuple[Line, BlockPort]:
        """Lays a line up to a sorter. Gives the belt that goes on, and where the item comes out."""
        block = self.add(blocks.sorter(self._catalogue, self._game.belts[line.belt], item, _GROUP, overflows=overflows))
        self.lines.append(replace(line, sink=BlockPort(block, blocks.MIXED_IN)))
        return Line(line.items, line.belt, (), BlockPort(block, blocks.MIXED_OUT)), BlockPort(block, blocks.SORTED_OUT)

    def _leave(self, line: Line, items: Sequence[str]) -> None:
        """By a port that promises no rate."""
        self.lines.append(replace(line, sink=EdgePort(tuple(PortFlow(item, 0) for item in items))))

    def _recyclers(self) -> tuple[BlockPort, BlockPort]:
        loop = self._loop
        step = next(iter(loop.recyclers.values()))
        machine, recipes = self._game.machines[step.machine], {self._item: self._game.recipes[step.recipe]}
        fed = float(sum(loop.passing[item] for item in loop.lower))
        feeds = Recyclers(machine, step.modules, recipes, self._transport).for_qualities(self._item, fed, self._belt)
        onward = self._transport.belt_for_either_lane(float(sum(loop.returned.values())))
        kind = blocks.RowKind(_GROUP, machine, step.modules, self._belt, self._belt if loop.is_of_itself else onward)
        return lay_rows(self, self._catalogue, kind, feeds, loop.lower, (*loop.returned,))

    def _sort_returns(self, returns: BlockPort) -> None:
        returned = self._loop.returned
        belt = self._transport.belt_for_either_lane(float(sum(returned.values())))
        line = Line((*returned,), belt.name, (), returns)
        for item, rate in returned.items():
            users = [user for user in self.lines if user.items == (item,) and self._takes_back(user)]
            if users:
                self.lines = [other for other in self.lines if other not in users]
                line, branch = self._sorted(line, item, overflows=True)
                stops = tuple(stop for user in users for stop in user.stops)
                self._feed(replace(self.link(item, float(rate)), stops=stops, source=branch), float(rate), belt)
        self._leave(line, tuple(returned))

    def _takes_back(self, line: Line) -> bool:
        return isinstance(line.source, EdgePort) and any(stop.block in self._returning for stop in line.stops)

    def _feed(self, line: Line, per_minute: float, belt: Belt) -> None:
        """Chests keep an ingredient until the others have come, and take in a burst that would overflow its sorter."""
        (item,), loop = line.items, self._loop
        recipe = self._game.recipes[next(iter(loop.recyclers.values())).recipe]
        is_bursty = any(product.item == plain(item) and product.amount > _SMALL_BURST for product in recipe.products)
        if not is_bursty and len(recipe.products) == 1:
            self.lines.append(line)
            return
        given = min(_HEADROOM * per_minute, self._transport.lane())
        taken = max(given, belt.lane_per_minute * self._transport.margins.inserter * is_bursty)
        count = whole(self._transport.count(taken, "take") / _CHEST_INSERTERS)
        chest = Block(self.blocks[line.stops[0].block].group, Layout((part(self._catalogue.chest(), (0, 0)),)))
        chests = [self.add(chest) for _ in range(count)]
        filling, emptying = (
            equip([load], self._transport, premixed=False)
            for load in (
                LineFlow(line.items, taken, takes=[Transfer(block, taken / count) for block in chests]),
                LineFlow(line.items, given, drops=[Transfer(block, given / count) for block in chests]),
            )
        )
        self.lines += [replace(filling, source=line.source), replace(emptying, stops=(*emptying.stops, *line.stops))]
