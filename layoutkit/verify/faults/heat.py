"""What needs heat and gets none."""

from collections.abc import Iterator

from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.standing import Complaint, grouped
from layoutkit.verify.topology.read import Topology


def heat_faults(topology: Topology) -> list[Finding]:
    return grouped(_cold_boilers(topology))


def _cold_boilers(topology: Topology) -> Iterator[Complaint]:
    heat, entities = topology.heat, topology.layout.entities
    fired = {heat.network_of[reactor] for reactor in heat.neighbours} | set(heat.granted)
    for index, number in heat.network_of.items():
        if number not in fired and entities[index].name in topology.game.boilers:
            message = f"No heat reaches this {entities[index].name}. Join it to a reactor with heat pipes."
            yield "no-heat", entities[index], message
