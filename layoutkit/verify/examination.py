"""One layout looked at once: where its items get to, its troubles and its flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from layoutkit.game.pack import Game
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Layout
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.doubts import Unrated, find_unrated, sift
from layoutkit.verify.faults.heat import frozen
from layoutkit.verify.faults.power import unpowered
from layoutkit.verify.faults.troubles import CLOSING, Trouble, find_troubles
from layoutkit.verify.faults.valves import shut_valves
from layoutkit.verify.flow.loops import Loops, find_loops
from layoutkit.verify.flow.program import Exceptions, Flow, solve_flow
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.infer.complete import Completed, complete
from layoutkit.verify.topology.read import Topology


@dataclass(frozen=True)
class Examination:
    layout: Layout
    game: Game
    stated: Factory
    control: Control = UNWATCHED

    @cached_property
    def completed(self) -> Completed:
        return complete(self.layout, self.game, self.stated, self.control)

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
    def _sifted(self) -> tuple[list[Trouble], list[Trouble]]:
        # Only a declared output can get the wrong item.
        found = (t for t in find_troubles(self.spread, self.factory) if t.kind != "stray" or self.stated.outputs)
        return sift(self.spread, self.completed.unknowns, found)

    @property
    def troubles(self) -> list[Trouble]:
        """Those that are sure."""
        return self._sifted[0]

    @property
    def doubts(self) -> list[Trouble]:
        return self._sifted[1]

    @cached_property
    def unrated(self) -> Unrated:
        return find_unrated(self.spread, self.factory, self.completed.unknowns, self.doubts)

    @cached_property
    def rated(self) -> Factory:
        """The factory without the outputs whose rate cannot be known."""
        factory, unknown = self.factory, self.unrated.items
        outputs = tuple(port for port in factory.outputs if port.item not in unknown)
        in_place = {item: rate for item, rate in factory.made_in_place.items() if item not in unknown}
        return factory.model_copy(update={"outputs": outputs, "made_in_place": in_place})

    @cached_property
    def valves(self) -> dict[int, Finding]:
        return dict(shut_valves(self.spread, self.completed.unknowns))

    @cached_property
    def loops(self) -> Loops:
        return find_loops(self.spread, self.factory)

    @cached_property
    def flow(self) -> Flow:
        return self._solve({*unpowered(self.topology), *self.valves, *self.loops.stalled}, frozen(self.topology))

    @cached_property
    def flow_if_running(self) -> Flow:
        """The flow once the faults of power, heat, valves and starters are mended."""
        stopped = unpowered(self.topology) or frozen(self.topology) or self.valves or self.loops.stalled
        return self._solve(set()) if stopped else self.flow

    def _solve(self, halted: set[int], cold: Sequence[int] = ()) -> Flow:
        closed = {trouble.node for trouble in self.troubles if trouble.kind in CLOSING}
        tiles = (tile for index in cold for tile in self.layout.entities[index].tiles())
        closed.update(node for tile in tiles for node in self.spread.network.nodes_at(tile))
        exceptions = Exceptions(closed, {*halted, *cold}, self.unrated.nodes, self.unrated.items)
        return solve_flow(self.spread, self.rated, exceptions, self.control)
