"""What passes each belt, pipe, chest, inserter and pump."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from layoutkit.model.factory import Port
from layoutkit.model.geometry import Tile
from layoutkit.verify.activity.traffic import Traffic
from layoutkit.verify.flow.network import Arc
from layoutkit.verify.flow.spread import Spread

Rates = dict[str, float]


def summed(parts: Iterable[Mapping[str, float]]) -> Rates:
    total: Rates = {}
    for rates in parts:
        for item, rate in rates.items():
            total[item] = total.get(item, 0) + rate
    return total


class Passing:
    def __init__(self, spread: Spread, traffic: Traffic, inputs: Sequence[Port]) -> None:
        self._spread, network = spread, spread.network
        self._traffic = traffic
        self._arcs_of: dict[int, list[int]] = defaultdict(list)  # by inserter or pump
        self._entering: dict[int, list[Rates]] = defaultdict(list)  # by node
        self._put_on: dict[tuple[int, Tile], list[Rates]] = defaultdict(list)  # by lane and tile
        self._taken_off: dict[tuple[int, Tile], list[Rates]] = defaultdict(list)
        self._drill_at = {network.workers[i].outlet: i for i in network.topology.drill_outputs if i in network.workers}
        for port, given in zip(inputs, traffic.given, strict=False):
            for node, rate in zip(network.port_nodes(port), given, strict=True):
                self._enter(node, (port.x, port.y), {port.item: rate})
        for number, arc in enumerate(network.arcs):
            if arc.mover is not None:
                self._arcs_of[arc.mover].append(number)
            if rates := traffic.along.get(number):
                self._enter(arc.head, self._landing(arc), rates)
                if arc.mover is not None and arc.mover in network.topology.inserters:
                    self._taken_off[arc.tail, network.topology.inserters[arc.mover].pickup.tile].append(rates)
        self._on_lane = self._follow_lanes()

    def lanes(self, tile: Tile) -> list[Rates]:
        """On the left and the right lane, before any inserter takes from this tile."""
        return [self._on_lane[node, tile] for node in self._spread.network.runs.into[tile]]

    def through(self, node: int) -> Rates:
        return summed([self._nothing(node), *self._entering.get(node, ())])

    def moved_by(self, mover: int) -> Rates:
        """One that moves nothing of use still has the items that it would pick up."""
        arcs = self._arcs_of.get(mover, ())
        moved = summed(self._traffic.along.get(number, {}) for number in arcs)
        return moved or {item: 0 for number in arcs for item in sorted(self._spread.carried(number))}

    def nodes_of(self, mover: int) -> list[int]:
        return [self._spread.network.arcs[number].head for number in self._arcs_of.get(mover, ())]

    def _enter(self, node: int, tile: Tile, rates: Rates) -> None:
        self._entering[node].append(rates)
        self._put_on[node, tile].append(rates)

    def _landing(self, arc: Arc) -> Tile:
        """The tile on which an arc puts items, where it leads to a lane."""
        network = self._spread.network
        topology = network.topology
        if arc.mover is not None and arc.mover in topology.inserters:
            return topology.inserters[arc.mover].drop.tile
        if arc.tail in self._drill_at:
            return topology.drill_outputs[self._drill_at[arc.tail]].tile
        link = topology.belts.links.get(arc.tile)
        return link.target if link and arc.head in network.runs.into[link.target] else arc.tile

    def _nothing(self, node: int) -> Rates:
        return dict.fromkeys(sorted(self._spread.present[node]), 0)

    def _follow_lanes(self) -> dict[tuple[int, Tile], Rates]:
        runs = self._spread.network.runs
        stops = sorted((node, runs.order[tile], tile) for tile, nodes in runs.into.items() for node in nodes)
        on_lane = {}
        for node, run in groupby(stops, key=lambda stop: stop[0]):
            rates = self._nothing(node)
            for _, _, tile in run:
                if added := self._put_on.get((node, tile)):
                    rates = summed([rates, *added])
                on_lane[node, tile] = rates
                if gone := summed(self._taken_off.get((node, tile), ())):
                    rates = {item: max(0, round(rate - gone.get(item, 0), 6)) for item, rate in rates.items()}
        return on_lane
