"""The beacons on each machine, and what they and its modules do to it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Effect, Recipe
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.grid import entities_around
from layoutkit.verify.topology.quality import at_quality, module_effect, rounded, sent_by_beacon

_SLOWEST = 0.2  # the game's floor on speed and on consumption


class Boost(NamedTuple):
    """`speed` and `consumption` are factors; `productivity` is the extra share, 0 for none."""

    speed: float = 1
    productivity: float = 0
    consumption: float = 1
    quality: float = 0  # the sum of the effects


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
    # The game will not put a productivity module into a machine whose recipe forbids it.
    own = [e for e in _module_effects(game, entity) if e.productivity <= 0 or not recipe or recipe.allow_productivity]
    if machine := game.machines.get(entity.name):
        own.append(machine.base_effect)
    received = []
    for beacon in beacons:
        profile = game.beacons[beacon.name].profile
        sent = _sent(game, beacon.name, beacon.quality, beacon.modules, beacon.module_qualities)
        received.append((profile[min(count, len(profile)) - 1] if profile else 1, sent))

    def total(field: str) -> float:
        from_beacons = rounded(game, sum(share * getattr(effect, field) for share, effect in received))
        return float(sum(getattr(effect, field) for effect in own) + from_beacons)

    productivity = max(0.0, research + total("productivity"))
    return Boost(
        max(_SLOWEST, 1 + total("speed")),
        min(productivity, recipe.max_productivity) if recipe else productivity,
        max(_SLOWEST, 1 + total("consumption")),
        max(0.0, total("quality")),
    )


def _module_effects(game: Game, entity: Entity) -> list[Effect]:
    held = zip(entity.modules, entity.module_qualities or repeat("normal"), strict=False)
    effects = [module_effect(game, name, quality) for name, quality in held if name in game.modules]
    return effects[: game.entities[entity.name].module_slots]


@lru_cache(maxsize=256)
def _sent(game: Game, name: str, quality: str, modules: tuple[str, ...], qualities: tuple[str, ...]) -> Effect:
    """What one beacon sends out."""
    kind = at_quality(game, game.beacons[name], quality)
    held = _module_effects(game, Entity(name, 0, 0, modules=modules, module_qualities=qualities))
    passed = [effect for effect in held if effect.productivity <= 0 or "productivity" in kind.allowed_effects]
    sums = {field: sum(getattr(effect, field) for effect in passed) for field in Boost._fields}
    return Effect(**{field: sent_by_beacon(game, total, kind.effectivity) for field, total in sums.items()})
