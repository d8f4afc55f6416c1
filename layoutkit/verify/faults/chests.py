"""A mall's chests that do not keep their stock, or that neither the player nor robots can get at."""

import math
from collections.abc import Iterator

import numpy as np

from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity
from layoutkit.model.masks import FAR, Mask, steps_from, tiles_within, window
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import finding
from layoutkit.verify.topology.read import Topology

_REACH = 9  # tiles; the game allows 10, and nobody stands exactly in the middle of a tile


def chest_faults(topology: Topology, factory: Factory) -> Iterator[Finding]:
    if not factory.stock:
        return
    game, layout = topology.game, topology.layout
    left, top, _, _ = layout.bounds
    walked, networks = _walked(topology), _logistic_networks(topology)
    for port in factory.outputs:
        tile, wanted = (port.x, port.y), factory.stock.get(port.item)
        if wanted is None:
            continue
        chest = layout.entities[topology.at[tile]] if tile in topology.at else None
        if chest is None or chest.name not in game.chests:
            yield finding("chest", tile, f"No chest stands here to keep the {port.item}. Put one here.")
            continue
        kind = topology.kind(topology.at[tile], game.chests)
        held = min(kind.slots, kind.slots if chest.bar is None else chest.bar) * game.items[port.item].stack_size
        if held < wanted:
            yield finding("chest", tile, f"This chest takes {held:,} of the {wanted:,} {port.item}. Open more slots.")
        x, y = port.x - left + 1, port.y - top + 1
        if not any(math.dist(stand, (x, y)) <= _REACH for stand in tiles_within(walked, (x, y, x, y), _REACH)):
            yield finding("chest", tile, f"Nobody can walk within reach of this {port.item}. Leave a way in.")
        if kind.logistic_mode and not (networks and any(_covers(topology, each, chest) for each in networks[0])):
            yield finding("chest", tile, f"The mall's robots cannot reach this {port.item}. Add a linked roboport.")


def _walked(topology: Topology) -> Mask:
    """Where one can walk to from outside, with a border of one tile. All but belts are taken to fill their tiles."""
    (left, top, _, _), (width, height) = topology.layout.bounds, topology.layout.size
    passable = np.ones((width + 2, height + 2), np.bool_)
    outside = passable.copy()
    outside[1:-1, 1:-1] = False
    for entity in topology.layout.shifted(1 - left, 1 - top).entities:
        passable[window(entity.bounds)] = entity.name in topology.game.belts
    return steps_from(passable, outside) < FAR


def _radius(topology: Topology, entity: Entity) -> float:
    kind = topology.game.others.get(entity.name)
    return kind.logistic_radius if kind else 0


def _distance(a: Entity, b: Entity) -> float:
    return max(abs(p - q) for p, q in zip(a.centre, b.centre, strict=True))


def _covers(topology: Topology, roboport: Entity, chest: Entity) -> bool:
    return _distance(roboport, chest) < _radius(topology, roboport)


def _logistic_networks(topology: Topology) -> list[set[Entity]]:
    """Of powered roboports, the largest first. Two link where their squares touch."""
    entities = topology.layout.entities
    radii = {e: radius for n, e in enumerate(entities) if (radius := _radius(topology, e)) and topology.is_powered(n)}
    networks: list[set[Entity]] = []
    for new, radius in radii.items():
        linked = [each for each in networks if any(_distance(new, old) <= radius + radii[old] for old in each)]
        networks = [*(each for each in networks if each not in linked), {new}.union(*linked)]
    return sorted(networks, key=len, reverse=True)
