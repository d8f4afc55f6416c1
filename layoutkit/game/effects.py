"""What modules, beacons and research do to a machine."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Machine, Module, Prototype, Recipe
from layoutkit.model.quantity import exact

_FLOOR = Fraction(1, 5)  # modules cannot take speed or consumption below a fifth


@dataclass(frozen=True, slots=True)
class Effects:
    speed: Fraction  # multiplies the machine's own speed
    productivity: Fraction  # the bonus: 2/5 is 40% more
    consumption: Fraction  # multiplies its working power


def machine_effects(
    game: Game,
    machine: Prototype,
    recipe: Recipe | None = None,
    modules: Sequence[str] = (),
    beacons: Sequence[tuple[str, Sequence[str]]] = (),
    research: float = 0,
) -> Effects:
    """The effects on a crafting machine, drill or lab.

    `beacons` holds the name and modules of each beacon in reach. `research` is the recipe's or mining productivity.
    """
    shares: list[tuple[str, Fraction]] = [(module, Fraction(1)) for module in modules]
    if not isinstance(machine, Machine) or machine.uses_beacons:
        shares += _beacon_shares(game, beacons)

    def bonus(kind: str, allowed: bool = True) -> Fraction:
        own = exact(getattr(machine.base_effect, kind)) if isinstance(machine, Machine) else Fraction(0)
        if not allowed or kind not in machine.allowed_effects:
            return own
        return own + sum(exact(getattr(game.modules[module].effect, kind)) * share for module, share in shares)

    productivity = max(Fraction(0), bonus("productivity", not recipe or recipe.allow_productivity) + exact(research))
    return Effects(
        speed=max(_FLOOR, 1 + bonus("speed")),
        productivity=min(productivity, exact(recipe.max_productivity)) if recipe else productivity,
        consumption=max(_FLOOR, 1 + bonus("consumption")),
    )


def _beacon_shares(game: Game, beacons: Sequence[tuple[str, Sequence[str]]]) -> list[tuple[str, Fraction]]:
    shares = []
    for name, count in Counter(name for name, _ in beacons).items():
        kind = game.beacons[name]
        share = exact(kind.effectivity) * exact(kind.profile[min(count, len(kind.profile)) - 1])
        held = Counter(module for beacon, modules in beacons if beacon == name for module in modules)
        shares += [(module, share * number) for module, number in held.items()]
    return shares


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
