"""What modules, beacons and research do to a machine."""

import math
from collections import Counter
from collections.abc import Sequence
from ctypes import c_float
from dataclasses import dataclass
from fractions import Fraction

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Machine, Module, Prototype, Recipe
from layoutkit.game.quality import chance_per_effect, effect_step, plain
from layoutkit.model.quantity import exact

_FLOOR = Fraction(1, 5)  # modules cannot take speed or consumption below a fifth


@dataclass(frozen=True, slots=True)
class Effects:
    speed: Fraction  # multiplies the machine's own speed
    productivity: Fraction  # the bonus: 2/5 is 40% more
    consumption: Fraction  # multiplies its working power
    quality: Fraction  # the chance that a craft rises in quality


def machine_effects(
    game: Game,
    machine: Prototype,
    recipe: Recipe | None = None,
    modules: Sequence[str] = (),
    beacons: Sequence[tuple[str, Sequence[str]]] = (),
    research: float = 0,
    *,
    rounded: bool = True,
) -> Effects:
    """The effects on a crafting machine, drill or lab.

    `beacons` holds the name and modules of each beacon in reach. `research` is the recipe's or mining productivity.
    The game rounds what the beacons add up to; without `rounded` it is left as calculators have it.
    """
    reaching = beacons if not isinstance(machine, Machine) or machine.uses_beacons else ()

    def bonus(kind: str, allowed: bool = True) -> Fraction:
        own = exact(getattr(machine.base_effect, kind)) if isinstance(machine, Machine) else Fraction(0)
        if not allowed or kind not in machine.allowed_effects:
            return own
        received, step = _from_beacons(game, reaching, kind), effect_step(game)
        if rounded:
            received = math.floor(received / step + Fraction(1, 2)) * step
        return own + _summed(game, modules, kind) + received

    productivity = max(Fraction(0), bonus("productivity", not recipe or recipe.allow_productivity) + exact(research))
    return Effects(
        speed=max(_FLOOR, 1 + bonus("speed")),
        productivity=min(productivity, exact(recipe.max_productivity)) if recipe else productivity,
        consumption=max(_FLOOR, 1 + bonus("consumption")),
        quality=min(max(Fraction(0), bonus("quality") * chance_per_effect(game)), Fraction(1)),
    )


def _summed(game: Game, modules: Sequence[str], kind: str) -> Fraction:
    return sum((exact(getattr(game.modules[module].effect, kind)) for module in modules), Fraction(0))


def _from_beacons(game: Game, beacons: Sequence[tuple[str, Sequence[str]]], kind: str) -> Fraction:
    """Each beacon works out what it sends in single precision, and cuts that down to a whole step."""
    total, step, counts = Fraction(0), effect_step(game), Counter(plain(name) for name, _ in beacons)
    for (name, modules), number in Counter((name, tuple(modules)) for name, modules in beacons).items():
        beacon = game.beacons[name]
        sent = math.trunc(_single(float(_summed(game, modules, kind) / step) * _single(beacon.effectivity)))
        total += number * sent * step * exact(beacon.profile[min(counts[plain(name)], len(beacon.profile)) - 1])
    return total


def _single(number: float) -> float:
    return c_float(number).value


def crafts_per_minute(machine: Machine, recipe: Recipe, effects: Effects) -> Fraction:
    """How often a machine at full speed uses up one set of ingredients. A silo builds no faster than it launches."""
    crafts = _unhindered_crafts(machine, recipe, effects)
    if machine.launch_seconds:
        return min(crafts, 60 / exact(machine.launch_seconds) / rockets_per_craft(machine, effects))
    return crafts


def _unhindered_crafts(machine: Machine, recipe: Recipe, effects: Effects) -> Fraction:
    return 60 * exact(machine.speed) * effects.speed / exact(recipe.seconds)


def working_watts(machine: Machine, recipe: Recipe, effects: Effects) -> Fraction:
    """The mean draw at full speed. A silo draws more for each launch, and nothing while it waits for one."""
    crafts = crafts_per_minute(machine, recipe, effects)
    busy = crafts / _unhindered_crafts(machine, recipe, effects)
    launches = crafts * rockets_per_craft(machine, effects) if machine.parts_per_rocket else 0
    return exact(machine.energy.watts) * effects.consumption * busy + exact(machine.launch_joules) * launches / 60


def rockets_per_craft(silo: Machine, effects: Effects) -> Fraction:
    return (1 + effects.productivity) / silo.parts_per_rocket


def expected_use(ingredient: Amount, effects: Effects) -> Fraction:
    """The mean amount of an ingredient in one set. Productivity makes more rockets, and each takes its cargo."""
    return exact(ingredient.amount) * (1 + effects.productivity if ingredient.cargo else 1)


def expected_yield(product: Amount, effects: Effects) -> Fraction:
    """The mean amount of a product for one set of ingredients. Productivity skips the catalyst."""
    amount = exact(product.amount)
    extra = max(Fraction(0), amount - exact(product.catalyst)) * effects.productivity
    return (amount + extra) * exact(product.probability)


def takes_module(holder: Prototype, module: Module, recipe: Recipe | None = None) -> bool:
    """Whether a machine or beacon accepts a module. Only the module's benefits need to be allowed."""
    effect = module.effect
    if effect.productivity > 0 and recipe and not recipe.allow_productivity:
        return False
    benefits = {
        "speed": effect.speed,
        "productivity": effect.productivity,
        "quality": effect.quality,
        "consumption": -effect.consumption,
    }
    return holder.module_slots > 0 and all(kind in holder.allowed_effects for kind in benefits if benefits[kind] > 0)
