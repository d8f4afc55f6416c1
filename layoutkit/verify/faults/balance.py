"""Whether a blueprint of belts and splitters alone is a balancer."""

from collections.abc import Mapping
from typing import NamedTuple

from networkx.utils import UnionFind

from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.verdict import BalancerVerdict, Finding
from layoutkit.verify.balance.decide import decide_balance
from layoutkit.verify.balance.graph import port_tiles, read_graph
from layoutkit.verify.balance.shares import outputs_alike, port_shares, total
from layoutkit.verify.faults.words import finding
from layoutkit.verify.flow.spread import Spread

_MOST_SPLITTERS = 1000


class BalanceFindings(NamedTuple):
    faults: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()
    balance: BalancerVerdict | None = None


def judge_balance(spread: Spread, factory: Factory, control: Control) -> BalanceFindings:
    """One that fails even under a light load is at fault, if it is meant to balance. All else is a note."""
    network = spread.network
    splitters = [network.topology.layout.entities[index] for index in network.topology.belts.splitters]
    if (
        network.workers
        or network.movers
        or network.topology.outside.movers
        or not 0 < len(splitters) <= _MOST_SPLITTERS
        or any(port.item in splitter.filters for splitter in splitters for port in factory.inputs)
        or (graph := read_graph(network.topology, factory)) is None
        or len(graph.inputs) == len(graph.outputs) == 1
    ):
        return BalanceFindings()
    balance, outputs = decide_balance(graph, control), port_tiles(factory)[1]
    shares = port_shares(graph, control)
    if shares is None or outputs_alike(graph, shares):
        kind = "unbalanced" if balance.output_balanced is False else "balanced"
        lightly = " It balances only under a light load." if shares and kind == "unbalanced" else ""
        return BalanceFindings((), (finding(kind, outputs[0], f"{balance}{lightly}"),), balance)
    arriving = {tile: total(shares[edge] for edge in port) for tile, port in zip(outputs, graph.outputs, strict=True)}
    by_input = ({tile: own.get(n, 0) for tile, own in arriving.items()} for n in range(len(graph.inputs)))
    worst = max(by_input, key=lambda given: max(given.values()) - min(given.values()))
    least, most = min(worst, key=worst.__getitem__), max(worst, key=worst.__getitem__)
    belts = network.topology.belts
    lone = [tile for tile, piece in belts.pieces.items() if piece.kind == "entrance" and tile not in belts.partners]
    remedy = f"The underground belt at {lone[0]} reaches no exit." if lone else "Check the splitters."
    message = f"It does not balance: this output can get less than the one at {most}. {remedy}"
    found = (finding("unbalanced", least, message),)
    meant = _is_meant_to_balance(spread, {tile: bool(own) for tile, own in arriving.items()})
    return BalanceFindings(found, (), balance) if meant else BalanceFindings((), found, balance)


def _is_meant_to_balance(spread: Spread, fed: Mapping[Tile, bool]) -> bool:
    """One web of splitters whose outputs leave side by side. A tap turns aside, and an overflow is left dry."""
    network, belts = spread.network, spread.network.topology.belts
    groups = UnionFind()
    for arc in network.arcs:
        groups.union(arc.tail, arc.head)
    for left, right in network.runs.out_of.values():
        groups.union(left, right)
    if len({groups[network.runs.out_of[t][0]] for t in fed}) > 1:
        return False
    if "balanc" in network.topology.layout.label.lower():
        return True
    rows = {(belts.pieces[tile].direction, tile[1 - belts.pieces[tile].direction % 2]) for tile in fed}
    return len(rows) == 1 and len(belts.splitters) > 1 and all(fed.values())
