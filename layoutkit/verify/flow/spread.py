"""Which items can be at each node, and which of them have somewhere to go."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from operator import mul

from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.jobs import Job
from layoutkit.verify.flow.network import Network, Worker
from layoutkit.verify.flow.piles import piles_by_run

_NOTHING: frozenset[str] = frozenset()
Seeds = Iterable[tuple[int, Set[str]]]


@dataclass(frozen=True, slots=True)
class Spread:
    """Every machine is taken to work here, so that one fault does not look like a hundred."""

    network: Network
    present: Sequence[Set[str]]  # by node
    useful: Sequence[Set[str]]  # those that can go on from there to a machine or an output
    inlets: Mapping[int, list[tuple[str, Tile]]]  # what inputs feed into a node, and where
    drains: Set[int]  # the nodes that outputs empty
    capacities: Sequence[float]  # of each run of a lane, with its piles

    def jobs(self, worker: Worker) -> list[Job]:
        return taken_up(worker, self.present[worker.intake])

    def carried(self, arc: int) -> Set[str]:
        return self.network.passed(self.network.arcs[arc], self.present[self.network.arcs[arc].tail])

    def delivered(self, arc: int) -> Set[str]:
        return self.carried(arc) & self.useful[self.network.arcs[arc].head]

    def idle_inserters(self) -> set[int]:
        """Those that move nothing of use."""
        working = {arc.mover for number, arc in enumerate(self.network.arcs) if self.delivered(number)}
        return self.network.topology.inserters.keys() - working


def spread_items(network: Network, factory: Factory) -> Spread:
    present = spread_forwards(network, input_seeds(network, factory))
    drains = {node for port in factory.outputs for node in network.nodes_at((port.x, port.y), leaving=True)}
    takers = [*(worker.intake for worker in network.workers.values()), *drains]
    inlets: dict[int, list[tuple[str, Tile]]] = {}
    for port in factory.inputs:
        for node in network.port_nodes(port):
            inlets.setdefault(node, []).append((port.item, (port.x, port.y)))
    capacities = list(map(mul, network.runs.capacities, piles_by_run(network, factory)))
    return Spread(network, present, spread_backwards(network, present, takers), inlets, drains, capacities)


def input_seeds(network: Network, factory: Factory) -> Seeds:
    return [(node, {port.item}) for port in factory.inputs for node in network.port_nodes(port)]


def taken_up(worker: Worker, arriving: Set[str]) -> list[Job]:
    duties = worker.duties
    return [job for job in duties.jobs if not duties.chooses or job.needs.keys() <= arriving]


def spread_forwards(network: Network, seeds: Seeds) -> list[Set[str]]:
    """Where things get to if every machine with a recipe works, and every furnace that is given something to smelt."""
    tide = Tide(network)
    tide.pour(seeds)
    while tide.pour(products_of(network.workers.values(), tide.present)):
        pass
    return [tide.present.get(node, _NOTHING) for node in range(len(network.tiles))]


def products_of(workers: Iterable[Worker], present: Sequence[Set[str]] | Mapping[int, Set[str]]) -> Seeds:
    return [(w.outlet, job.gives.keys()) for w in workers for job in taken_up(w, present[w.intake])]


def spread_backwards(
    network: Network, present: Sequence[Set[str]], takers: Iterable[int], choosy: Seeds = ()
) -> list[Set[str]]:
    """`takers` take whatever reaches them, and the `choosy` only some of it."""
    useful: list[Set[str]] = [_NOTHING] * len(present)
    pending = [(node, present[node]) for node in takers] + list(choosy)
    while pending:
        node, items = pending.pop()
        if new := items - useful[node]:
            useful[node] = useful[node] | new
            arcs = (network.arcs[number] for number in network.entering[node])
            pending += [(arc.tail, network.passed(arc, new & present[arc.tail])) for arc in arcs]
    return useful


class Tide:
    """Items that run along every arc that passes them."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.present: defaultdict[int, Set[str]] = defaultdict(frozenset)  # sparse, as many tides stay local

    def pour(self, seeds: Seeds) -> list[int]:
        """Returns the nodes that gained something."""
        network, present = self._network, self.present
        pending, gained = list(seeds), []
        while pending:
            node, items = pending.pop()
            if new := frozenset(items - present[node]):
                present[node] = present[node] | new if present[node] else new
                gained.append(node)
                arcs = (network.arcs[number] for number in network.leaving[node])
                pending += [(arc.head, network.passed(arc, new)) for arc in arcs]
        return gained


def reached(network: Network, nodes: Iterable[int], *, backwards: bool = False) -> set[int]:
    """The nodes that arcs lead to from `nodes`, whatever they carry."""
    arcs = network.entering if backwards else network.leaving
    seen = set(nodes)
    pending = list(seen)
    while pending:
        for number in arcs[pending.pop()]:
            other = network.arcs[number].tail if backwards else network.arcs[number].head
            if other not in seen:
                seen.add(other)
                pending.append(other)
    return seen
