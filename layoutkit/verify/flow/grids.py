"""Which pole networks make their own power, and what they need before any work is done."""

from collections.abc import Iterator
from typing import NamedTuple

from layoutkit.model.factory import Factory
from layoutkit.verify.topology.read import Topology
from layoutkit.verify.topology.sun import MEAN_LIGHT, modelled_panels, solar_field


class Grid(NamedTuple):
    members: list[int]  # its consumers and engines
    idle_watts: float
    solar_watts: float  # day and night under a stated load, and else on average


def steam_grids(topology: Topology, factory: Factory) -> Iterator[Grid]:
    """The networks that live on their own engines or panels. All others are taken to be connected from outside."""
    if factory.site and factory.site.power == "external":
        return
    game, entities = topology.game, topology.layout.entities
    members: dict[int, list[int]] = {}
    for index, networks in topology.power.networks_of.items():
        members.setdefault(networks[0], []).append(index)
    generators, panels = set(topology.power.generators), modelled_panels(topology, factory)
    for group in members.values():
        sources = {entities[index].name for index in group if index in generators and index not in panels}
        sunny = not panels.isdisjoint(group)
        if sources <= game.generators.keys() and (sources or sunny or factory.site):
            energies = [(entities[index].name, topology.kind(index, game.entities).energy) for index in group]
            idle = sum(energy.drain + energy.watts * (name in game.beacons) for name, energy in energies)
            field = solar_field(topology, factory, group if sunny else ())
            yield Grid(group, idle, field.steady_watts if factory.load_watts else MEAN_LIGHT * field.peak_watts)
