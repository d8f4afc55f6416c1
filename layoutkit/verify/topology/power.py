"""Pole networks and what they power, and what circuit wires join."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from networkx.utils import UnionFind

from layoutkit.blueprint.unmodelled import FOREIGN_QUALITY
from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM_FLOOR
from layoutkit.game.prototypes import SurfaceCondition
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout, Wire
from layoutkit.verify.topology.grid import entities_around
from layoutkit.verify.topology.outside import HUB
from layoutkit.verify.topology.quality import at_quality

_GENERATING_TYPES = ("generator", "burner-generator", "solar-panel", "fusion-generator", "electric-energy-interface")


class Power(NamedTuple):
    networks: tuple[tuple[int, ...], ...]  # the poles of each; only wires in the blueprint join poles
    networks_of: Mapping[int, list[int]]  # for each consumer or generator that a pole covers
    generators: tuple[int, ...]  # all of them, covered or not
    overstretched: tuple[Wire, ...]  # copper wires too long to exist


def read_power(layout: Layout, game: Game, at: Mapping[Tile, int]) -> Power:
    entities = layout.entities
    groups = UnionFind()
    overstretched = []
    kinds = {i: at_quality(game, game.poles[e.name], e.quality) for i, e in enumerate(entities) if e.name in game.poles}
    for wire in layout.wires:
        a, b = entities[wire.a], entities[wire.b]
        if wire.colour == "copper" and wire.a in kinds and wire.b in kinds:
            if math.dist(a.centre, b.centre) <= min(kinds[wire.a].wire_reach, kinds[wire.b].wire_reach):
                groups.union(wire.a, wire.b)
            else:
                overstretched.append(wire)
        elif wire.colour == "copper":
            groups.union(wire.a, wire.b)  # through a power switch, which is taken to be closed
    networks: dict[int, list[int]] = {}
    for index in kinds:
        networks.setdefault(groups[index], []).append(index)

    generating = {name for name, kind in game.entities.items() if kind.type in _GENERATING_TYPES}
    electric = generating | {name for name, kind in game.entities.items() if kind.energy.source == "electric"}
    generators = tuple(index for index, entity in enumerate(entities) if entity.name in generating)
    networks_of: dict[int, list[int]] = {}
    if is_platform(layout, game) or has_unknown_poles(layout, game):
        networks_of = {index: [0] for index, entity in enumerate(entities) if entity.name in electric}
        return Power((tuple(kinds),), networks_of, generators, ())
    for number, poles in enumerate(networks.values()):
        covered: set[int] = set()
        for pole in poles:
            reach = kinds[pole].supply_distance
            covered |= entities_around(at, entities[pole], reach, reach)
        for index in sorted(covered):
            if entities[index].name in electric:
                networks_of.setdefault(index, []).append(number)
    return Power(tuple(map(tuple, networks.values())), networks_of, generators, tuple(overstretched))


def is_platform(layout: Layout, game: Game) -> bool:
    """Whether it has a platform's floor or hub, or something that works on no planet."""
    if game.platform is None:
        return False
    kinds = [game.entities[name] for name in {entity.name for entity in layout.entities} & game.entities.keys()]
    return PLATFORM_FLOOR in layout.floor or any(
        kind.type == HUB
        or (
            suits(kind.surface_conditions, game.platform)
            and not any(suits(kind.surface_conditions, p.properties) for p in game.planets.values())
        )
        for kind in kinds
    )


def suits(conditions: Iterable[SurfaceCondition], surface: Mapping[str, float]) -> bool:
    values = ((surface.get(test.property, 0), test) for test in conditions)
    return all((t.min is None or value >= t.min) and (t.max is None or value <= t.max) for value, t in values)


def has_unknown_poles(layout: Layout, game: Game) -> bool:
    """A mod's pole shows by its copper wire or its name. With no other poles, any unknown entity may be one."""
    wired = {end for wire in layout.wires if wire.colour == "copper" for end in (wire.a, wire.b)}
    poles = [entity for entity in layout.entities if entity.name in game.poles]
    unknown = ((index, entity.name) for index, entity in enumerate(layout.entities) if entity.name not in game.entities)
    return any(FOREIGN_QUALITY in pole.unmodelled for pole in poles) or any(
        not poles or index in wired or "pole" in name or "substation" in name for index, name in unknown
    )


def read_circuits(layout: Layout) -> dict[int, list[list[int]]]:
    """For each entity with a red or green wire, the members of each circuit that it is on."""
    circuits: dict[int, list[list[int]]] = {}
    for colour in ("red", "green"):
        wires = [wire for wire in layout.wires if wire.colour == colour]
        groups = UnionFind()
        for wire in wires:
            groups.union(wire.a, wire.b)
        members: dict[int, list[int]] = {}
        for index in sorted({end for wire in wires for end in (wire.a, wire.b)}):
            circuit = members.setdefault(groups[index], [])
            circuit.append(index)
            circuits.setdefault(index, []).append(circuit)
    return circuits
