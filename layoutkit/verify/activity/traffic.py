"""Which way items go, given what every machine and port takes and gives.

It is a minimum-cost maximum flow. A lane or an inserter costs more the fuller it is, so those side by side share work.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from layoutkit.verify.flow.spread import Spread

_UNITS = 10_000  # to an item a minute, since the solver takes whole numbers
_AMPLE = 1e7  # a minute
_LOADS = (0, 1 / 32, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)  # between these, the cost of one more item stays the same
# Simulated rates do not balance exactly. The last parts of each rate cost most, so that all bear some of the gap.
_PARTS = ((0.9, 0), (0.07, 100_000), (0.02, 200_000), (0.01, 300_000))
_DISCARD_COST = 1_000_000
_SOURCE, _SINK = 0, 1


class Terminal(NamedTuple):
    """Where an item enters or leaves the network, by any of `nodes`."""

    nodes: Sequence[int]
    item: str
    per_minute: float
    optional: bool = False  # a source that gives only as much as is asked of it


@dataclass(frozen=True, slots=True)
class Traffic:
    along: dict[int, dict[str, float]]  # by arc
    given: list[list[float]]  # by source, and by each of its nodes
    taken: list[list[float]]  # by sink, likewise


def route_traffic(spread: Spread, sources: Sequence[Terminal], sinks: Sequence[Terminal]) -> Traffic:
    """As much as can get from the sources to the sinks."""
    graph, network = _CostGraph(spread), spread.network
    given = [graph.attach(source, entering=True) for source in sources]
    taken = [graph.attach(sink, entering=False) for sink in sinks]
    wanted = {(node, sink.item) for sink in sinks for node in sink.nodes}
    for node in sorted(spread.drains):  # an output takes away whatever reaches it
        for item in sorted(spread.present[node]):
            if (node, item) not in wanted:
                graph.link(graph.ends(node, item)[1], _SINK, _AMPLE, _DISCARD_COST)

    # Arcs with the same two ends share their flow by their capacities.
    parallel: dict[tuple[int, int, str], dict[int, float]] = defaultdict(dict)
    for number, arc in enumerate(network.arcs):
        capacity = arc.limit if arc.mover is None else network.movers[arc.mover].per_minute
        for item in sorted(spread.delivered(number)):
            parallel[arc.tail, arc.head, item][number] = min(capacity, _AMPLE)
    links = [
        graph.limited(graph.ends(tail, item)[1], graph.ends(head, item)[0], sum(capacities.values()))
        for (tail, head, item), capacities in parallel.items()
    ]

    flows = graph.solve()

    def rate(link: slice) -> float:
        return sum(flows[link]) / _UNITS

    along: dict[int, dict[str, float]] = defaultdict(dict)
    for ((_, _, item), capacities), link in zip(parallel.items(), links, strict=True):
        load = rate(link) / sum(capacities.values())
        for number, capacity in capacities.items():
            along[number][item] = load * capacity
    return Traffic(dict(along), [list(map(rate, own)) for own in given], [list(map(rate, own)) for own in taken])


class _CostGraph:
    """One copy of the network for each item."""

    def __init__(self, spread: Spread) -> None:
        self._capacities = spread.capacities
        self._vertices = _SINK + 1
        self._ends: dict[tuple[int, str], tuple[int, int]] = {}
        self._links: list[tuple[int, int, int, int]] = []

    def vertex(self) -> int:
        self._vertices += 1
        return self._vertices - 1

    def ends(self, node: int, item: str) -> tuple[int, int]:
        """The vertices by which an item enters and leaves a node. A lane has its capacity between the two."""
        if (node, item) not in self._ends:
            first = last = self.vertex()
            if node < len(self._capacities):
                last = self.vertex()
                self.limited(first, last, self._capacities[node])
            self._ends[node, item] = first, last
        return self._ends[node, item]

    def link(self, tail: int, head: int, per_minute: float, cost: int = 0) -> slice:
        self._links.append((tail, head, math.ceil(min(per_minute, _AMPLE) * _UNITS), cost))
        return slice(len(self._links) - 1, len(self._links))

    def limited(self, tail: int, head: int, per_minute: float) -> slice:
        if per_minute >= _AMPLE:
            return self.link(tail, head, per_minute, 1)
        first = len(self._links)
        for low, high in pairwise(_LOADS):
            self.link(tail, head, (high - low) * per_minute, round(32 * (low + high)))
        return slice(first, len(self._links))

    def metered(self, tail: int, head: int, per_minute: float) -> None:
        for share, cost in _PARTS:
            self.link(tail, head, share * per_minute, cost)

    def attach(self, terminal: Terminal, *, entering: bool) -> list[slice]:
        hub = self.vertex()
        ends = [self.ends(node, terminal.item) for node in terminal.nodes]
        if not entering:
            self.metered(hub, _SINK, terminal.per_minute)
            return [self.link(last, hub, _AMPLE) for _, last in ends]
        (self.limited if terminal.optional else self.metered)(_SOURCE, hub, terminal.per_minute)
        return [self.link(hub, first, _AMPLE) for first, _ in ends]

    def solve(self) -> list[int]:
        """The flow on each link."""
        if not self._links:
            return []
        tails, heads, capacities, costs = np.array(self._links, dtype=np.int64).T
        solver = SimpleMinCostFlow()
        links = solver.add_arcs_with_capacity_and_unit_cost(tails, heads, capacities, costs)
        offered = int(capacities[tails == _SOURCE].sum())
        solver.set_node_supply(_SOURCE, offered)
        solver.set_node_supply(_SINK, -offered)
        if (status := solver.solve_max_flow_with_min_cost()) != solver.OPTIMAL:
            raise RuntimeError(f"The flow of items could not be traced: {status}.")
        return list(solver.flows(links).tolist())
