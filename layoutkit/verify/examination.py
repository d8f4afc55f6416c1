"""One layout looked at once: where its items get to, its troubles and its flow."""

from dataclasses import dataclass
from functools import cached_property

from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Layout
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.power import unpowered
from layoutkit.verify.faults.troubles import CLOSING, Trouble, find_troubles
from layoutkit.verify.faults.valves import shut_valves
from layoutkit.verify.flow.loops import Loops, find_loops
from layoutkit.verify.flow.program import Flow, solve_flow
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.infer.complete import Completed, complete
from layoutkit.verify.topology.read import Topology


@dataclass(frozen=True)
class Examination:
    layout: Layout
    game: Game
    stated: Factory

    @cached_property
    def completed(self) -> Completed:
        return complete(self.layout, self.game, self.stated)

    @property
    def factory(self) -> Factory:
        return self.completed.factory

    @property
    def spread(self) -> Spread:
        return self.completed.spread

    @property
    def topology(self) -> Topology:
        return self.spread.network.topology

    @cached_property
    def troubles(self) -> list[Trouble]:
        # Only a declared output can get the wrong item.
        return [t for t in find_troubles(self.spread, self.factory) if t.kind != "stray" or self.stated.outputs]

    @cached_property
    def valves(self) -> dict[int, Finding]:
        return dict(shut_valves(self.spread))

    @cached_property
    def loops(self) -> Loops:
        return find_loops(self.spread, self.factory)

    @cached_property
    def flow(self) -> Flow:
        return self._solve({*unpowered(self.topology), *self.valves, *self.loops.stalled})

    @cached_property
    def flow_if_running(self) -> Flow:
        """The flow once the faults of power, valves and starters are mended."""
        return self._solve(set()) if unpowered(self.topology) or self.valves or self.loops.stalled else self.flow

    def _solve(self, halted: set[int]) -> Flow:
        closed = {trouble.node for trouble in self.troubles if trouble.kind in CLOSING}
        return solve_flow(self.spread, self.factory, closed, halted)
