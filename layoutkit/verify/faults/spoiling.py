"""Where what has spoiled gets to, and the places that it cannot leave. They do no harm while everything moves."""

from collections.abc import Iterator, Set

from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.standing import Complaint, grouped
from layoutkit.verify.faults.words import listed
from layoutkit.verify.flow.spread import Spread, Tide

SPOILING = "spoiling"  # the kind of these notes


def spoilt_tide(spread: Spread) -> Tide:
    """What spoils in a machine leaves it with the products."""
    network, items = spread.network, spread.network.topology.game.items
    results = {name: item.spoils_into for name, item in items.items() if item.spoils_into}
    outlets = {worker.intake: worker.outlet for worker in network.workers.values()}
    tide = Tide(network)
    for node, present in enumerate(spread.present if results else ()):
        held = {results[item] for item in present if item in results}
        tide.pour([(outlets.get(node, node), held | {results[item] for item in held if item in results})])
    return tide


def spoiling_notes(spread: Spread) -> list[Finding]:
    return grouped((*_machines(spread), *_dead_ends(spread)))


def _results(spread: Spread, items: Set[str]) -> set[str]:
    return {result for item in items if (result := spread.network.topology.game.items[item].spoils_into)}


def _leaving(spread: Spread, node: int, items: Set[str]) -> set[str]:
    network = spread.network
    return set[str]().union(*(network.passed(network.arcs[number], items) for number in network.leaving[node]))


def _machines(spread: Spread) -> Iterator[Complaint]:
    topology = spread.network.topology
    for index, worker in spread.network.workers.items():
        entity = topology.layout.entities[index]
        results = _results(spread, spread.present[worker.intake] | spread.present[worker.outlet])
        if entity.name in topology.game.machines and (kept := results - _leaving(spread, worker.outlet, results)):
            yield SPOILING, entity, f"No inserter takes {listed(kept)} out of this, so it can stop for good once idle."


def _dead_ends(spread: Spread) -> Iterator[Complaint]:
    network, topology = spread.network, spread.network.topology
    for node, tile in enumerate(network.runs.starts):
        items = {item for item in spread.useful[node] if topology.game.items[item].spoils}
        arcs = [network.arcs[number] for number in network.leaving[node]] if items else []
        if not arcs or node in spread.drains or any(arc.mover is None for arc in arcs):
            continue
        entity, results = topology.layout.entities[topology.at[tile]], _results(spread, items)
        if kept := results - _leaving(spread, node, results):
            yield (
                SPOILING,
                entity,
                f"Nothing takes {listed(kept)} off this belt, so it is plugged once it stands still.",
            )
        crafters = {worker.intake for i, worker in network.workers.items() if i in topology.recipes}
        for egg in (item for item in sorted(items) if topology.game.items[item].hatches):
            if all(arc.head in crafters for arc in arcs if network.passed(arc, {egg})):
                yield SPOILING, entity, f"Nothing destroys the {egg} at the end of this belt, so it can hatch there."
