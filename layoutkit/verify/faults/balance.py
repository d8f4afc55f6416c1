"""Whether a blueprint of belts and splitters alone is a balancer."""

import math
from collections import defaultdict
from collections.abc import Mapping

from networkx.utils import UnionFind

from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import finding
from layoutkit.verify.flow.spread import Spread

_MOST_STEPS = 2_000_000
_TRACE = 1e-9


def judge_balance(spread: Spread, factory: Factory) -> tuple[list[Finding], list[Finding]]:
    """A fault or a note. Lightly loaded, a balancer gives all outputs the same, however unequal its inputs."""
    network = spread.network
    splitters = [network.topology.layout.entities[index] for index in network.topology.belts.splitters]
    if (
        network.workers
        or network.movers
        or not factory.inputs
        or network.topology.outside.movers
        or len(factory.outputs) < 2
        or not splitters
        or any(s.filters for s in splitters)
    ):
        return [], []
    loads = {node: 1 / math.sqrt(n + 1) for n, port in enumerate(factory.inputs) for node in network.port_nodes(port)}
    arrived = _run_out(spread, loads)
    if arrived is None:
        return [], []
    shares = {(p.x, p.y): sum(arrived[node] for node in network.port_nodes(p, leaving=True)) for p in factory.outputs}
    least, most = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    if math.isclose(shares[least], shares[most], rel_tol=1e-5):
        message = f"It spreads each input evenly over its {len(shares)} outputs, so long as none backs up."
        return [], [finding("balanced", least, message)]
    belts = network.topology.belts
    lone = [tile for tile, piece in belts.pieces.items() if piece.kind == "entrance" and tile not in belts.partners]
    remedy = f"The underground belt at {lone[0]} reaches no exit." if lone else "Check the splitters."
    message = f"It does not balance: this output can get less than the one at {most}. {remedy}"
    found = [finding("unbalanced", least, message)]
    return (found, []) if _is_meant_to_balance(spread, shares) else ([], found)


def _is_meant_to_balance(spread: Spread, shares: Mapping[Tile, float]) -> bool:
    """One web of splitters whose outputs leave side by side. A tap turns aside, and an overflow is left dry."""
    network, belts = spread.network, spread.network.topology.belts
    groups = UnionFind()
    for arc in network.arcs:
        groups.union(arc.tail, arc.head)
    for left, right in network.runs.out_of.values():
        groups.union(left, right)
    if not shares.keys() <= belts.pieces.keys() or len({groups[network.runs.out_of[t][0]] for t in shares}) > 1:
        return False
    if "balanc" in network.topology.layout.label.lower():
        return True
    rows = {(belts.pieces[tile].direction, tile[1 - belts.pieces[tile].direction % 2]) for tile in shares}
    return len(rows) == 1 and len(belts.splitters) > 1 and min(shares.values()) > _TRACE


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
