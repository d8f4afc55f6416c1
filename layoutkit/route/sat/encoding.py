"""The exact SAT encoding of a routing task: a variable for each move of each net."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from layoutkit.route.sat.formula import Formula
from layoutkit.route.sat.graph import Graph
from layoutkit.route.sat.moves import ROOT, sinks_of
from layoutkit.route.task import Path, Step, Task


class Encoding:
    """Assume the literals of `wanted` to ask for those nets. Clashes on the places in `waived` are let pass."""

    def __init__(self, task: Task, graphs: Sequence[Graph], formula: Formula, waived: Container[int] = ()) -> None:
        self._task, self._graphs, self._formula, self._waived = task, graphs, formula, waived
        self.wanted = formula.variables(len(graphs))
        self._taken = [formula.variables(len(graph.moves)) for graph in graphs]
        self.penalties: list[tuple[int, int]] = []  # literals and their weights
        for graph, wanted, taken in zip(graphs, self.wanted, self._taken, strict=True):
            formula.check()
            self._join_ends(graph, wanted, taken)
        self._forbid_overlaps()
        self._keep_fluids_apart()
        self._guard_dead_ends()
        self._limit_tunnels()

    def paths(self) -> list[Path]:
        """The routes in the solver's model, without the loose loops that it may also hold."""
        true = self._formula.true_variables()
        paths: list[Path] = []
        for graph, taken in zip(self._graphs, self._taken, strict=True):
            into = {move.head: move for move, literal in zip(graph.moves, taken, strict=True) if literal in true}
            steps = []
            for node in sinks_of(graph.demand):
                branch = []
                while move := into.pop(node, None):
                    branch.append(move.step)
                    node = move.tail
                steps += [step for step in reversed(branch) if step]
            paths.append(steps)
        return paths

    def _join_ends(self, graph: Graph, wanted: int, taken: range) -> None:
        entering, leaving = defaultdict(list), defaultdict(list)
        for index, move in enumerate(graph.moves):
            entering[move.head].append(index)
            leaving[move.tail].append(index)
        sinks = sinks_of(graph.demand)
        # A tree is one path to each sink, over the moves that are taken.
        flows = [self._flow_within(taken, shares) for shares in graph.shares] or [taken]
        for sink, flow in zip(sinks, flows, strict=False):
            self._formula.check()
            self._formula.add([-wanted, *(flow[i] for i in leaving[ROOT])])
            self._formula.add([-wanted, *(flow[i] for i in entering[sink])])
            self._continue(flow, entering, leaving, (sink,))
            self._continue(flow, leaving, entering, (ROOT,))
        if graph.shares:
            self._continue(taken, leaving, entering, (ROOT,))
        # No node is entered twice, which would let a route end in a loop.
        for indices in (leaving[ROOT], *entering.values()):
            self._formula.at_most(1, [taken[i] for i in indices])
        self.penalties += zip(taken, graph.loss, strict=True)

    def _continue(
        self, flow: range, arriving: dict[int, list[int]], departing: dict[int, list[int]], ends: Container[int]
    ) -> None:
        add = self._formula.add
        for node, indices in arriving.items():
            if node not in ends:
                onward = [flow[i] for i in departing.get(node, ())]
                for index in indices:
                    add([-flow[index], *onward])

    def _flow_within(self, taken: range, shares: Sequence[int]) -> range:
        flow = self._formula.variables(len(taken))
        for built, used, share in zip(taken, flow, shares, strict=True):
            self._formula.add([-used, built])
            if share > 0:
                (unused,) = self._formula.variables(1)
                self._formula.add([-built, used, unused])
                self.penalties.append((unused, share))
            else:
                self.penalties.append((used, -share))
        return flow

    def _steps(self, fluid: bool) -> Iterator[tuple[int, int, Step]]:
        """The net, literal and step of each move that builds belts, or of each that builds pipes."""
        for net, (graph, taken) in enumerate(zip(self._graphs, self._taken, strict=True)):
            self._formula.check()
            if graph.demand.is_fluid == fluid:
                for move, literal in zip(graph.moves, taken, strict=True):
                    if move.step:
                        yield net, literal, move.step

    def _forbid_overlaps(self) -> None:
        """One piece to a tile, and one tunnel of each kind and axis under it."""
        ahead = self._task.terrain.ahead
        users: dict[tuple[int, int], list[int]] = defaultdict(list)
        for fluid in (False, True):
            for _, literal, (place, _, heading, span) in self._steps(fluid):
                users[0, place].append(literal)
                if span:
                    far, layer = place + span * ahead[heading], 1 + 2 * fluid + heading % 2
                    users[0, far].append(literal)
                    # Tunnels that overlap on more than an end share an edge, which goes by its lower place.
                    for under in range(min(place, far), max(place, far), abs(ahead[heading])):
                        users[layer, under].append(literal)
        for (_, place), literals in users.items():
            if place not in self._waived:
                self._formula.at_most(1, literals)

    def _keep_fluids_apart(self) -> None:
        """No plain pipe stands beside another net's. A pipe-to-ground opens only onto its own net."""
        piped: dict[int, dict[int, int]] = defaultdict(dict)
        for net, literal, (place, _, _, span) in self._steps(fluid=True):
            if not span and place not in self._waived:
                if net not in piped[place]:
                    (piped[place][net],) = self._formula.variables(1)
                self._formula.add([-literal, piped[place][net]])
        for place, nets in piped.items():
            for forward in self._task.terrain.ahead[1:3]:
                for other, theirs in piped.get(place + forward, {}).items():
                    for net, ours in nets.items():
                        if net != other:
                            self._formula.add([-ours, -theirs])

    def _guard_dead_ends(self) -> None:
        guards = defaultdict(list)
        for graph, taken in zip(self._graphs, self._taken, strict=True):
            for move, literal in zip(graph.moves, taken, strict=True):
                if move.guards is not None and move.guards not in self._waived:
                    guards[move.guards].append(literal)
        ahead = self._task.terrain.ahead
        for _, literal, (place, _, heading, span) in self._steps(fluid=False):
            for end in {place, place + span * ahead[heading]}:
                for guard in guards.get(end, ()):
                    self._formula.add([-guard, -literal])

    def _limit_tunnels(self) -> None:
        everyones = []
        for graph, taken in zip(self._graphs, self._taken, strict=True):
            tunnels = [literal for move, literal in zip(graph.moves, taken, strict=True) if move.step and move.step[3]]
            everyones += tunnels
            if graph.demand.max_tunnels is not None:
                self._formula.at_most(graph.demand.max_tunnels, tunnels)
        if self._task.max_tunnels is not None:
            self._formula.at_most(self._task.max_tunnels, everyones)
