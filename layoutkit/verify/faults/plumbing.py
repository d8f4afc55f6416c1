"""Slips in the pipework, each with the one edit that would undo it."""

from collections.abc import Iterator
from dataclasses import replace

from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.verify.faults.suspects import GLARING, ODD, POSSIBLE, Suspect, way
from layoutkit.verify.faults.words import described, middle
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import Topology


def pipe_suspects(topology: Topology) -> Iterator[Suspect]:
    game, fluids = topology.game, topology.fluids
    openings = _free_openings(topology)
    pipe = next((name for name, kind in game.pipes.items() if kind.type == "pipe"), None)
    for tile, parts in openings.items() if pipe else ():
        if len(set(parts)) > 1:
            message = "A pipe is missing here, so the fluid gets no further. Add one."
            yield Suspect(GLARING, "pipe-gap", tile, message, None, Entity(str(pipe), *tile))
    for index in fluids.segment_of:
        if game.pipes[topology.layout.entities[index].name].max_distance:
            yield from _tunnel_end(topology, index, openings)
    for index, ports in fluids.ports.items():
        entity = topology.layout.entities[index]
        if entity.name in game.pumps:
            message = f"This {entity.name} is the wrong way round. Turn it to pump {way(entity.direction + 2)}."
            turned = replace(entity, direction=entity.direction.opposite)
            yield Suspect(POSSIBLE, "pump-direction", middle(entity), message, index, turned)
        elif entity.name not in game.others and ports:
            yield from _turned_machine(index, entity, ODD if any(port.segment is None for port in ports) else POSSIBLE)


def _free_openings(topology: Topology) -> dict[Tile, list[object]]:
    """The empty tiles on which a pipe would join something, with what it would join."""
    openings: dict[Tile, list[object]] = {}
    for index, segment in topology.fluids.segment_of.items():
        entity = topology.layout.entities[index]
        sides = [entity.direction] if topology.game.pipes[entity.name].max_distance else list(Direction)
        for tile in {ahead(tile, side) for tile in entity.tiles() for side in sides}:
            openings.setdefault(tile, []).append(segment)
    for ports in topology.fluids.ports.values():
        for port in ports:
            openings.setdefault(port.outside, []).append(port if port.segment is None else port.segment)
    return {tile: parts for tile, parts in openings.items() if tile not in topology.at}


def _tunnel_end(topology: Topology, index: int, openings: dict[Tile, list[object]]) -> Iterator[Suspect]:
    entity = topology.layout.entities[index]
    place, paired = (entity.x, entity.y), index in topology.fluids.partners
    for distance in range(1, topology.game.pipes[entity.name].max_distance + 1):
        tile = ahead(place, entity.direction.opposite, distance)
        if topology.at.get(tile, -1) == topology.fluids.partners.get(index):
            break
        if tile in openings:
            message = (
                f"This pipe-to-ground lacks its other end. Add one at {tile}, open to the {way(entity.direction + 2)}."
            )
            partner = replace(entity, x=tile[0], y=tile[1], direction=entity.direction.opposite)
            yield Suspect(POSSIBLE if paired else GLARING, "unpaired-pipe", place, message, None, partner)
    for turn in () if paired else (2, 1, 3):
        turned = replace(entity, direction=entity.direction.turned(turn))
        message = (
            f"This pipe-to-ground faces the wrong way, and has no other end. Open it to the {way(turned.direction)}."
        )
        yield Suspect(ODD, "unpaired-pipe", place, message, index, turned)


def _turned_machine(index: int, entity: Entity, oddness: int) -> Iterator[Suspect]:
    cause = f"The pipes miss the ports of this {described(entity)}."
    for turn in (2, 1, 3) if entity.width == entity.height else (2,):
        turned = replace(entity, direction=entity.direction.turned(turn))
        message = f"{cause} Turn it to face {way(turned.direction)}."
        yield Suspect(oddness, "missed-port", middle(entity), message, index, turned)
    message = f"{cause} Flip it, so that left and right change places."
    yield Suspect(oddness, "missed-port", middle(entity), message, index, replace(entity, mirror=not entity.mirror))
