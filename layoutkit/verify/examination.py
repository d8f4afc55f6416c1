"""One layout looked at once: its network, where its items get to, and its troubles."""

from dataclasses import dataclass
from functools import cached_property

from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Layout
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.power import unpowered
from layoutkit.verify.faults.standing import shut_valves
from layoutkit.verify.faults.troubles import CLOSING, Trouble, find_troubles
from layoutkit.verify.flow.loops import Loops, find_loops
from layoutkit.verify.flow.network import build_network
from layoutkit.verify.flow.program import Flow, solve_flow
from layoutkit.verify.flow.spread import Spread, spread_items
from layoutkit.verify.topology.read import Topology, read_topology


@dataclass(frozen=True)
class Examination:
    factory: Factory
    spread: Spread

    @property
    def topology(self) -> Topology:
        return self.spread.network.topology

    @cached_property
    def troubles(self) -> list[Trouble]:
        return find_troubles(self.spread, self.factory)

    @cached_property
    def valves(self) -> dict[int, Finding]:
        return dict(shut_valves(self.spread))

    @cached_property
    def loops(self) -> Loops:
        return find_loops(self.spread, self.factory)

    @cached_property
    def flow(self) -> Flow:
        closed = {trouble.node for trouble in self.troubles if trouble.kind in CLOSING}
        halted = {*unpowered(self.topology), *self.valves, *self.loops.stalled}
        return solve_flow(self.spread, self.factory, closed, halted)


def examine(layout: Layout, game: Game, factory: Factory) -> Examination:
    network = build_network(read_topology(layout, game, factory.site), factory)
    return Examination(factory, spread_items(network, factory))
