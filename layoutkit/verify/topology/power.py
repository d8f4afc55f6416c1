"""Pole networks and what they power, and what circuit wires join."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout, Wire
from layoutkit.verify.topology.grid import Groups, entities_around
from layoutkit.verify.topology.quality import at_quality

_GENERATING_TYPES = ("generator", "burner-generator", "solar-panel", "fusion-generator", "electric-energy-interface")


class Power(NamedTuple):
    networks: tuple[tuple[int, ...], ...]  # the poles of each; only wires in the blueprint join poles
    networks_of: Mapping[int, list[int]]  # for each consumer or generator that a pole covers
    generators: tuple[int, ...]  # all of them, covered or not
    overstretched: tuple[Wire, ...]  # copper wires too long to exist


def read_power(layout: Layout, game: Game, at: Mapping[Tile, int]) -> Power:
    entities = layout.entities
    groups = Groups(len(entities))
    overstretched = []
    kinds = {i: at_quality(game, game.poles[e.name], e.quality) for i, e in enumerate(entities) if e.name in game.poles}
    for wire in layout.wires:
        a, b = entities[wire.a], entities[wire.b]
        if wire.colour == "copper" and wire.a in kinds and wire.b in kinds:
            if math.dist(a.centre, b.centre) <= min(kinds[wire.a].wire_reach, kinds[wire.b].wire_reach):
                groups.join(wire.a, wire.b)
            else:
                overstretched.append(wire)
    networks: dict[int, list[int]] = {}
    for index in kinds:
        networks.setdefault(groups.find(index), []).append(index)

    generating = {name for name, kind in game.entities.items() if kind.type in _GENERATING_TYPES}
    electric = generating | {name for name, kind in game.entities.items() if kind.energy.source == "electric"}
    networks_of: dict[int, list[int]] = {}
    for number, poles in enumerate(networks.values()):
        covered: set[int] = set()
        for pole in poles:
            reach = kinds[pole].supply_distance
            covered |= entities_around(at, entities[pole], reach, reach)
        for index in sorted(covered):
            if entities[index].name in electric:
                networks_of.setdefault(index, []).append(number)
    generators = tuple(index for index, entity in enumerate(entities) if entity.name in generating)
    return Power(tuple(map(tuple, networks.values())), networks_of, generators, tuple(overstretched))


def read_circuits(layout: Layout) -> dict[int, list[list[int]]]:
    """For each entity with a red or green wire, the members of each circuit that it is on."""
    circuits: dict[int, list[list[int]]] = {}
    for colour in ("red", "green"):
        wires = [wire for wire in layout.wires if wire.colour == colour]
        groups = Groups(len(layout.entities) if wires else 0)
        for wire in wires:
            groups.join(wire.a, wire.b)
        members: dict[int, list[int]] = {}
        for index in sorted({end for wire in wires for end in (wire.a, wire.b)}):
            circuit = members.setdefault(groups.find(index), [])
            circuit.append(index)
            circuits.setdefault(index, []).append(circuit)
    return circuits
