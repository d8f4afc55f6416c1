"""What quality makes of an entity and of a module."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar, cast

import numpy as np

from layoutkit.game.grades import has_grades, is_graded
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import (
    Amount,
    Beacon,
    Boiler,
    Effect,
    Generator,
    Inserter,
    Machine,
    Other,
    Pole,
    Prototype,
    Recipe,
)
from layoutkit.game.quality import plain, qualified, quality_ladder, quality_of

_Kind = TypeVar("_Kind", bound=Prototype)

_GAIN_PER_LEVEL = 0.3
_FURTHER_STEP = 0.1  # the chance that a craft which has risen one quality rises again
_CHANCE_PER_EFFECT = 0.1  # before effects became fine
_FINE_EFFECTS = (2, 1)  # the game version from which effects are kept to 0.01%, and no longer to whole percents


def at_quality(game: Game, kind: _Kind, quality: str) -> _Kind:
    """The prototype with the figures of a quality. One that the game lacks counts as normal."""
    grade = game.qualities.get(quality)
    return cast(_Kind, _improved(kind, grade.level, grade.beacon_power)) if grade and grade.level else kind


def module_effect(game: Game, module: str, quality: str) -> Effect:
    """Quality raises a module's benefits, and leaves its penalties."""
    effect, grade = game.modules[module].effect, game.qualities.get(quality)
    if not grade or not grade.level:
        return effect
    factor = 1 + _GAIN_PER_LEVEL * grade.level
    gains = {"speed": 1, "productivity": 1, "consumption": -1, "quality": 1}
    benefits = {name: getattr(effect, name) for name, sign in gains.items() if sign * getattr(effect, name) > 0}
    return effect.model_copy(update={name: cut_down(game, value * factor) for name, value in benefits.items()})


def by_quality(game: Game, recipe: Recipe, effect: float, highest: str | None) -> tuple[Amount, ...]:
    """A recipe's products, each at every quality that it can reach. Only a graded game tells these apart."""
    chance = min(effect * (1 if game.version[:2] >= _FINE_EFFECTS else _CHANCE_PER_EFFECT), 1)
    if chance <= 0 or not recipe.allow_quality or not is_graded(game):
        return recipe.products
    ladder = quality_ladder(game)
    first = ladder.index(quality_of(recipe.name))
    ladder = ladder[first : max(ladder.index(highest or ladder[-1]), first) + 1]
    at_least = [1, *(chance * _FURTHER_STEP**step for step in range(len(ladder) - 1)), 0]
    products: list[Amount] = []
    for product in recipe.products:
        if not has_grades(game, product.item):
            products.append(product)
            continue
        for quality, (share, above) in zip(ladder, pairwise(at_least), strict=True):
            changes = {
                "item": qualified(plain(product.item), quality),
                "probability": product.probability * (share - above),
            }
            products.append(product.model_copy(update=changes))
    return tuple(products)


def cut_down(game: Game, effect: float) -> float:
    """An effect as the game stores it."""
    return math.trunc(round(effect * _steps(game), 6)) / _steps(game)


def sent_by_beacon(game: Game, effect: float, strength: float) -> float:
    """The game multiplies in single precision, and cuts the result down."""
    return math.trunc(float(np.float32(round(effect * _steps(game))) * np.float32(strength))) / _steps(game)


def rounded(game: Game, effect: float) -> float:
    """What all the beacons send to a machine is rounded once, half up."""
    return math.floor(round(effect * _steps(game), 6) + 0.5) / _steps(game)


def _steps(game: Game) -> int:
    return 10_000 if game.version[:2] >= _FINE_EFFECTS else 100


@lru_cache(maxsize=256)
def _improved(kind: Prototype, level: int, beacon_power: float) -> Prototype:
    factor = 1 + _GAIN_PER_LEVEL * level

    def scaled(*names: str) -> dict[str, Any]:
        return {name: getattr(kind, name) * factor for name in names}

    def drawing(share: float) -> dict[str, Any]:
        return {"energy": kind.energy.model_copy(update={"watts": kind.energy.watts * share})}

    match kind:
        case Machine():
            changes = scaled("speed")
        case Inserter():
            changes = scaled("rotation_speed", "extension_speed")
        case Pole():
            changes = {"supply_distance": kind.supply_distance + level, "wire_reach": kind.wire_reach + 2 * level}
        case Beacon():
            changes = {"effectivity": kind.effectivity + kind.effectivity_per_level * level, **drawing(beacon_power)}
        case Boiler():
            changes = scaled("input_per_tick", "output_per_tick") | drawing(factor)
        case Generator():
            changes = scaled("per_tick", "max_watts")
        case Other(type="reactor") if kind.heat:
            changes = {"heat": kind.heat.model_copy(update={"watts": kind.heat.watts * factor})}
        case Other(type="solar-panel"):
            changes = scaled("max_watts")
        case Other(type="accumulator"):
            changes = {"stored_joules": kind.stored_joules * (1 + level)}
        case _:
            changes = scaled("per_tick") if kind.type == "offshore-pump" else {}
    return kind.model_copy(update=changes)
