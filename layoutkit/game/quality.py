"""Buildings and modules of a higher quality, as prototypes of their own, so that no stage needs a rule for them.

Such a prototype is named like `beacon@rare`. A name with no quality is the normal thing.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Beacon, Inserter, Machine, Module, Pole, Quality
from layoutkit.model.quantity import exact

NORMAL = "normal"

_GAIN_PER_LEVEL = Fraction(3, 10)
_WIRE_PER_LEVEL = 2
_FINE_EFFECTS = (2, 1)  # the game version from which effects are kept to 0.01%, and a quality effect is its chance
_TABLES = ("machines", "modules", "beacons", "inserters", "poles")


def plain(name: str) -> str:
    """Without its quality."""
    return name.partition("@")[0]


def quality_of(name: str, otherwise: str = NORMAL) -> str:
    return name.partition("@")[2] or otherwise


def qualified(name: str, quality: str) -> str:
    """At a quality, unless the name has its own."""
    quality = quality_of(name, quality)
    return plain(name) if quality == NORMAL else f"{plain(name)}@{quality}"


def quality_ladder(game: Game) -> list[str]:
    """From normal upwards. The game's placeholder for an unknown quality has no level, and is left out."""
    better = sorted((grade for grade in game.qualities.values() if grade.level), key=lambda grade: grade.level)
    return [NORMAL, *(grade.name for grade in better)]


def quality_factor(grade: Quality) -> Fraction:
    """By which it scales most things."""
    return 1 + _GAIN_PER_LEVEL * grade.level


def effect_step(game: Game) -> Fraction:
    """The game keeps every effect as a multiple of this."""
    return Fraction(1, 10_000 if game.version[:2] >= _FINE_EFFECTS else 100)


def chance_per_effect(game: Game) -> Fraction:
    return Fraction(1, 1 if game.version[:2] >= _FINE_EFFECTS else 10)


@lru_cache(maxsize=16)
def with_qualities(game: Game, qualities: tuple[str, ...]) -> Game:
    """The game with each machine, module, beacon, inserter and pole at these qualities too."""
    grades = [game.qualities[name] for name in qualities if name != NORMAL]
    if not grades:
        return game
    tables = {table: getattr(game, table) for table in _TABLES}
    return game.changed(**{table: kinds | _improved(game, kinds.values(), grades) for table, kinds in tables.items()})


def _improved(game: Game, kinds: Iterable[Any], grades: list[Quality]) -> dict[str, Any]:
    named = ((qualified(kind.name, grade.name), kind, grade) for kind in kinds for grade in grades)
    return {name: kind.model_copy(update={"name": name, **_gains(game, kind, grade)}) for name, kind, grade in named}


def _gains(game: Game, kind: Machine | Module | Beacon | Inserter | Pole, grade: Quality) -> dict[str, Any]:
    level, factor = grade.level, quality_factor(grade)
    match kind:
        case Machine():
            return {"speed": float(exact(kind.speed) * factor)}
        case Inserter():
            return {name: float(exact(getattr(kind, name)) * factor) for name in ("rotation_speed", "extension_speed")}
        case Pole():
            reach = kind.wire_reach + _WIRE_PER_LEVEL * level
            return {"supply_distance": kind.supply_distance + level, "wire_reach": reach}
        case Beacon():
            return {
                "effectivity": float(exact(kind.effectivity) + exact(kind.effectivity_per_level) * level),
                "energy": kind.energy.model_copy(update={"watts": kind.energy.watts * grade.beacon_power}),
            }
        case Module():
            step, good = effect_step(game), {"speed": 1, "productivity": 1, "quality": 1, "consumption": -1}
            effects = {name: exact(getattr(kind.effect, name)) for name in good}
            benefits = {n: float(math.trunc(e * factor / step) * step) for n, e in effects.items() if e * good[n] > 0}
            return {"effect": kind.effect.model_copy(update=benefits)}
