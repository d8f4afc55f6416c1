"""The beacons on each machine, and what they and its modules do to it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Recipe
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.grid import entities_around

_SLOWEST = 0.2  # the game's floor on speed and on consumption


class Boost(NamedTuple):
    """`speed` and `consumption` are factors; `productivity` is the extra share, 0 for none."""

    speed: float = 1
    productivity: float = 0
    consumption: float = 1


def read_beacons(layout: Layout, game: Game, at: Mapping[Tile, int]) -> dict[int, list[int]]:
    """The beacons that reach each entity that can feel them."""
    feeling = {name for name, kind in game.machines.items() if kind.uses_beacons and kind.module_slots}
    feeling |= {name for name, kind in (*game.drills.items(), *game.labs.items()) if kind.module_slots}
    beacons: dict[int, list[int]] = {}
    for index, entity in enumerate(layout.entities):
        if beacon := game.beacons.get(entity.name):
            reach = beacon.supply_distance
            for other in entities_around(at, entity, entity.width / 2 + reach, entity.height / 2 + reach):
                if layout.entities[other].name in feeling:
                    beacons.setdefault(other, []).append(index)
    return beacons


def boost_of(
    game: Game, entity: Entity, beacons: Sequence[Entity], count: int, recipe: Recipe | None, research: float
) -> Boost:
    """The effect of an entity's modules and of its working `beacons`, out of `count` that reach it."""
    slots = game.entities[entity.name].module_slots
    modules = [game.modules[name].effect for name in entity.modules[:slots] if name in game.modules]
    # The game will not put a productivity module into a machine whose recipe forbids it.
    effects = [(1.0, e) for e in modules if e.productivity <= 0 or recipe is None or recipe.allow_productivity]
    if machine := game.machines.get(entity.name):
        effects.append((1.0, machine.base_effect))
    for beacon in beacons:
        kind = game.beacons[beacon.name]
        share = kind.effectivity * (kind.profile[min(count, len(kind.profile)) - 1] if kind.profile else 1)
        passed = [game.modules[name].effect for name in beacon.modules[: kind.module_slots] if name in game.modules]
        effects += [(share, e) for e in passed if e.productivity <= 0 or "productivity" in kind.allowed_effects]
    productivity = max(0.0, research + sum(share * effect.productivity for share, effect in effects))
    return Boost(
        max(_SLOWEST, 1 + sum(share * effect.speed for share, effect in effects)),
        min(productivity, recipe.max_productivity) if recipe else productivity,
        max(_SLOWEST, 1 + sum(share * effect.consumption for share, effect in effects)),
    )
