"""Which pole networks make their own power, and what they need before any work is done."""

from collections.abc import Iterator
from typing import NamedTuple

from layoutkit.model.factory import Factory
from layoutkit.verify.topology.read import Topology


class Grid(NamedTuple):
    members: list[int]  # its consumers and engines
    idle_watts: float


def steam_grids(topology: Topology, factory: Factory) -> Iterator[Grid]:
    """The networks that live on their own steam engines. All others are taken to be connected from outside."""
    if factory.site and factory.site.power == "external":
        return
    game, entities = topology.game, topology.layout.entities
    members: dict[int, list[int]] = {}
    for index, networks in topology.power.networks_of.items():
        members.setdefault(networks[0], []).append(index)
    generators = set(topology.power.generators)
    for group in members.values():
        sources = {entities[index].name for index in group if index in generators}
        if sources <= game.generators.keys() and (sources or factory.site):
            energies = [(entities[index].name, topology.kind(index, game.entities).energy) for index in group]
            yield Grid(group, sum(energy.drain + energy.watts * (name in game.beacons) for name, energy in energies))
