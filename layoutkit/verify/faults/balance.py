"""Whether a blueprint of belts and splitters alone is a balancer."""

import math
from collections import defaultdict
from collections.abc import Iterator

from layoutkit.model.factory import Factory
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import finding
from layoutkit.verify.flow.spread import Spread

_MOST_STEPS = 2_000_000
_TRACE = 1e-9


def balance_notes(spread: Spread, factory: Factory) -> Iterator[Finding]:
    """Lightly loaded, a balancer gives all outputs the same, however unequal its inputs."""
    network = spread.network
    splitters = [network.topology.layout.entities[index] for index in network.topology.belts.splitters]
    if (
        network.workers
        or network.movers
        or len(factory.outputs) < 2
        or not splitters
        or any(s.filters for s in splitters)
    ):
        return
    loads = {node: 1 / math.sqrt(n + 1) for n, port in enumerate(factory.inputs) for node in network.port_nodes(port)}
    arrived = _run_out(spread, loads)
    if arrived is None:
        return
    shares = {(p.x, p.y): sum(arrived[node] for node in network.port_nodes(p, leaving=True)) for p in factory.outputs}
    least, most = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    if math.isclose(shares[least], shares[most], rel_tol=1e-5):
        message = f"It spreads each input evenly over its {len(shares)} outputs, so long as none backs up."
        yield finding("balanced", least, message)
    else:
        message = f"It does not balance: this output can get less than the one at {most}. Check the splitters."
        yield finding("unbalanced", least, message)


def _run_out(spread: Spread, loads: dict[int, float]) -> dict[int, float] | None:
    """Hands the loads on until all have left. None if that takes too long."""
    network, topology = spread.network, spread.network.topology
    arrived: defaultdict[int, float] = defaultdict(float)
    steps = 0
    while loads and steps < _MOST_STEPS:
        steps += len(loads)
        moved: defaultdict[int, float] = defaultdict(float)
        for node, load in loads.items():
            arcs = [network.arcs[number] for number in network.leaving[node] if spread.delivered(number)]
            if len(arcs) == 2 and (side := topology.layout.entities[topology.at[arcs[0].tile]].output_priority):
                arcs = [arcs[side == "right"]]
            for arc in arcs:
                moved[arc.head] += load / len(arcs)
            arrived[node] += 0 if arcs else load
        loads = moved if sum(moved.values()) > _TRACE else {}
    return None if loads else arrived
