"""How high the items on each run of a belt may be piled."""

from layoutkit.model.factory import Factory
from layoutkit.verify.flow.network import Network
from layoutkit.verify.topology.piles import pile_built


def piles_by_run(network: Network, factory: Factory) -> list[int]:
    """The highest pile that can reach each run. Piles never merge, and an inserter takes them apart."""
    topology, piles = network.topology, [1] * len(network.runs.starts)
    sources = [
        (node, port.pile) for port in factory.inputs for node in network.port_nodes(port) if network.is_lane(node)
    ]
    drops = {index: ends.drop for index, ends in topology.inserters.items()} | dict(topology.drill_outputs)
    sources += [
        (network.runs.dropped_on(end.tile, end.lane, end.position), pile_built(topology, index, factory))
        for index, end in drops.items()
        if end.lane is not None
    ]
    while sources:
        run, pile = sources.pop()
        if pile > piles[run]:
            piles[run] = pile
            onward = (network.arcs[number] for number in network.leaving[run])
            sources += [(arc.head, pile) for arc in onward if arc.mover is None and network.is_lane(arc.head)]
    return piles
