"""Troubles that a part outside the model may explain. They are notes, and what depends on them has no rate."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from layoutkit.model.factory import Factory, Port
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.spoiling import spoilt_tide
from layoutkit.verify.faults.troubles import FUEL, ORE, Trouble
from layoutkit.verify.faults.words import finding, listed
from layoutkit.verify.flow.spread import Spread, Tide
from layoutkit.verify.flow.unknowns import Unknowns, downstream

_STOPPING = ("starved", "stuck", "undelivered")


class Unrated(NamedTuple):
    """What depends on a part outside the model."""

    nodes: Set[int]
    feeding: Set[int]  # those, and the nodes that lead to them
    items: Set[str]  # that are made or delivered there
    inputs: Set[Port]
    power: bool


def sift(spread: Spread, unknowns: Unknowns, troubles: Iterable[Trouble]) -> tuple[list[Trouble], list[Trouble]]:
    """The troubles that are sure, and the others."""
    spoilt = spoilt_tide(spread)
    sure: list[Trouble] = []
    doubts: list[Trouble] = []
    for trouble in (trouble for trouble in troubles if not _only_burns_waste(spread, spoilt, trouble)):
        (doubts if _is_open(spread, unknowns, trouble) or _spoiling_explains(spread, spoilt, trouble) else sure).append(
            trouble
        )
    return sure, doubts


def _is_open(spread: Spread, unknowns: Unknowns, trouble: Trouble) -> bool:
    items, node = spread.network.topology.game.items, trouble.node
    fluid = any(items[item].fluid for item in trouble.items if item in items)
    match trouble.kind:
        case "starved" | "undelivered":
            return node in unknowns.fed[fluid] or (not fluid and node in unknowns.served)
        case "stuck":
            by_chance = node in unknowns.fed[fluid] or node in unknowns.switched  # a furnace may never get the item
            return by_chance or node in unknowns.emptied[fluid] or (not fluid and node in unknowns.cleared)
        case "plugged" | "two-ores" | "stray":
            return node in unknowns.fed[fluid] or node in unknowns.switched or node in unknowns.emptied[fluid]
        case "mixed-fluids":
            segment = spread.network.topology.fluids.segments[node - spread.network.segment_node(0)]
            piped = {port.fluid for port in segment.ports if port.fluid}
            return len(piped) < 2 and (node in unknowns.fed[True] or node in unknowns.switched)
        case "long-pipeline":
            return False


def _only_burns_waste(spread: Spread, spoilt: Tide, trouble: Trouble) -> bool:
    """Whether it is a heating tower that heats nothing, and waits for something to spoil."""
    topology = spread.network.topology
    if trouble.items != (FUEL,) or not spoilt.present[trouble.node]:
        return False
    index = topology.at[trouble.tile]
    return (
        index in topology.heat.neighbours and [index] in map(list, topology.heat.members) and not topology.heat.freezing
    )


def _spoiling_explains(spread: Spread, spoilt: Tide, trouble: Trouble) -> bool:
    arriving = spoilt.present[trouble.node]
    if trouble.kind == "stuck":
        item = spread.network.topology.game.items[trouble.items[0]]
        return item.spoils and any(spread.network.leaving[trouble.node]) and item.spoils_into in _wanted(spread, spoilt)
    if trouble.kind == "plugged":  # it may rot away, and be taken off
        return spread.network.topology.game.items[trouble.items[0]].spoils
    if trouble.kind in ("starved", "undelivered"):
        return bool(arriving) if trouble.items[0] in (FUEL, ORE) else trouble.items[0] in arriving
    return False


def _wanted(spread: Spread, spoilt: Tide) -> set[str]:
    takers = (*(worker.intake for worker in spread.network.workers.values()), *spread.drains)
    return set[str]().union(*(spoilt.present[node] for node in takers))


def find_unrated(spread: Spread, factory: Factory, unknowns: Unknowns, doubts: Sequence[Trouble]) -> Unrated:
    network = spread.network
    nodes = downstream(network, [*unknowns.sources, *(doubt.node for doubt in doubts if doubt.kind in _STOPPING)])
    power = any(worker.duties.watts < 0 and worker.outlet in nodes for worker in network.workers.values())
    if power:  # any machine may live on those engines
        nodes = downstream(network, [*nodes, *(worker.intake for worker in network.workers.values())])
    items = {port.item for port in factory.outputs if not nodes.isdisjoint(network.port_nodes(port, leaving=True))}
    for worker in network.workers.values():
        if worker.outlet in nodes:
            items |= spread.present[worker.outlet]
    feeding = downstream(network, nodes, backwards=True)
    inputs = {port for port in factory.inputs if not feeding.isdisjoint(network.port_nodes(port))}
    return Unrated(nodes, feeding, items, inputs, power)


def doubt_notes(doubts: Sequence[Trouble]) -> Iterator[Finding]:
    questions = {
        ("starved", "undelivered"): "Whether {} arrives here",
        ("stuck",): "Where {} goes from here",
        ("plugged", "two-ores", "stray", "mixed-fluids"): "Whether {} keep out of each other's way here",
    }
    for kinds, question in questions.items():
        if own := [doubt for doubt in doubts if doubt.kind in kinds]:
            asked = question.format(listed(item for doubt in own for item in doubt.items))
            yield finding("unknown", own[0].tile, f"{asked} depends on what is not modelled.")


def unrated_sentence(unrated: Unrated) -> str | None:
    names = [*unrated.items, *["power"] * unrated.power]
    return f"No rate is given for {listed(names)}, since it depends on what is not modelled." if names else None
