"""The machine, modules and beacons that a request gives a recipe, and what one such machine does."""

from collections.abc import Iterable
from fractions import Fraction

from layoutkit.game.cost import build_costs
from layoutkit.game.effects import (
    crafts_per_minute,
    expected_use,
    expected_yield,
    machine_effects,
    takes_module,
    working_watts,
)
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Machine, Module, Prototype, Recipe
from layoutkit.game.quality import plain, qualified, quality_ladder
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.game.spoiling import burns_perishables, perishables
from layoutkit.model.errors import InputError
from layoutkit.model.quantity import exact
from layoutkit.model.ratios import RecipeStep
from layoutkit.model.request import BeaconChoice, RecipeChoice
from layoutkit.model.scheme import Beacons
from layoutkit.ratio.problem import RatioProblem

_NO_CHOICE = RecipeChoice()


def can_craft(game: Game, machine: Machine, recipe: Recipe) -> bool:
    def fits(amounts: Iterable[Amount], role: str) -> bool:
        fluids = sum(game.items[amount.item].fluid for amount in amounts)
        return fluids <= sum(box.role == role for box in machine.fluid_boxes)

    return (
        not set(machine.categories).isdisjoint(recipe.categories)
        and machine.fixed_recipe in (None, recipe.set_as or recipe.name)
        and fits(recipe.ingredients, "input")
        and fits(recipe.products, "output")
    )


def machines_for(game: Game, problem: RatioProblem, recipe: Recipe) -> list[Machine]:
    """The machines that may craft a recipe: the preferred ones in their order, then the rest from the cheapest."""
    if chosen := problem.recipes.get(recipe.name, _NO_CHOICE).machine:
        return [game.machines[chosen]]
    costs = build_costs(game)
    able = {name for name, machine in game.machines.items() if can_craft(game, machine, recipe)}
    able = {name for name in able if plain(name) not in problem.unavailable} or able
    plainest = sorted({*map(plain, able)}, key=lambda name: (costs.get(name, float("inf")), name))
    by_cost = [
        name if game.machines[name].type == LANDING_PAD else qualified(name, problem.quality) for name in plainest
    ]
    machines = [game.machines[name] for name in dict.fromkeys((*problem.machines, *by_cost)) if name in able]
    # A biochamber's productivity is what gains seeds. Where nothing spoils, it is not worth its fuel.
    is_organic = bool(perishables(game, (amount.item for amount in recipe.ingredients)))

    def rank(machine: Machine) -> tuple[bool, bool]:
        is_named = machine.name in problem.named_machines
        return not is_named, not is_named and burns_perishables(game, machine) != is_organic

    return sorted(machines, key=rank) if any(burns_perishables(game, m) for m in machines) else machines


def fuels_of(game: Game, machine: Prototype) -> list[str]:
    """What a burner machine can burn. What spoils counts only if there is nothing else."""
    fuels = [i for i in game.items.values() if i.fuel_joules and i.fuel_category in machine.energy.fuel_categories]
    fuels = [item for item in fuels if item.name == plain(item.name)]
    return [item.name for item in [item for item in fuels if not item.spoils] or fuels]


def modules_for(game: Game, problem: RatioProblem, recipe: Recipe, machine: Machine) -> tuple[str, ...]:
    """A recipe's own modules must all fit. Of those for the whole request, a machine takes the first that it can."""
    own = problem.recipes.get(recipe.name, _NO_CHOICE).modules
    if own is not None:
        return fitted_modules(game, own, machine, recipe)
    offered = _slot_list(problem.modules, machine)
    return tuple(name for name in offered if accepts_module(machine, game.modules[name], recipe))[
        : machine.module_slots
    ]


def accepts_module(holder: Prototype, module: Module, recipe: Recipe | None) -> bool:
    return takes_module(holder, module, recipe) and (module.effect.quality <= 0 or not recipe or recipe.allow_quality)


def fitted_modules(
    game: Game, modules: tuple[str, ...] | str, holder: Prototype, recipe: Recipe | None = None
) -> tuple[str, ...]:
    """One name for each slot used, or an InputError."""
    names = _slot_list(modules, holder)
    subject = f"{holder.name} for {recipe.name}" if recipe else holder.name
    if len(names) > holder.module_slots:
        raise InputError(
            f"The {subject} has {holder.module_slots} module slots and cannot take {len(names)} x {names[0]}. "
            "List fewer modules, or choose a machine with more slots."
        )
    for name in names:
        module = game.modules[plain(name)]
        if not accepts_module(holder, module, recipe):
            cause = f"the recipe allows no {module.category}" if takes_module(holder, module) else "no such effect"
            raise InputError(f"The {subject} cannot take {name}: {cause}. Choose another module, or none.")
    return names


def _slot_list(modules: tuple[str, ...] | str, holder: Prototype) -> tuple[str, ...]:
    return (modules,) * max(1, holder.module_slots) if isinstance(modules, str) else modules


def beacons_for(problem: RatioProblem, recipe: Recipe, machine: Machine) -> Beacons | None:
    own = problem.recipes.get(recipe.name, _NO_CHOICE).beacons
    choice: BeaconChoice | None = own or problem.beacons
    if choice is None or not choice.count:
        return None
    if machine.uses_beacons and machine.allowed_effects:
        return Beacons(choice.name or "", choice.count, tuple(choice.modules))
    if own:
        raise InputError(f"Beacons do not work on the {machine.name} for {recipe.name}. Choose another machine.")
    return None


def rounds_beacons(game: Game) -> bool:
    """The base game's ratios are those that calculators publish, which leave out its rounding of half a percent."""
    return len(quality_ladder(game)) > 1


def one_machine(game: Game, problem: RatioProblem, recipe: Recipe, machine: Machine, fuel: str | None) -> RecipeStep:
    modules = modules_for(game, problem, recipe, machine)
    beacons = beacons_for(problem, recipe, machine)
    in_reach = [(beacons.name, beacons.modules)] * beacons.count if beacons else []
    research = problem.recipe_productivity.get(recipe.name, 0)
    effects = machine_effects(game, machine, recipe, modules, in_reach, research, rounded=rounds_beacons(game))
    crafts = crafts_per_minute(machine, recipe, effects)
    watts = working_watts(machine, recipe, effects)
    products = [(product.item, crafts * expected_yield(product, effects)) for product in recipe.products]
    burnt = {}
    if fuel:
        burnt[fuel] = 60 * watts / exact(machine.energy.effectivity) / exact(game.items[fuel].fuel_joules)
        if ash := game.items[fuel].burnt_result:
            products.append((ash, burnt[fuel]))
    return RecipeStep(
        recipe=recipe.name,
        machine=machine.name,
        count=Fraction(1),
        modules=modules,
        beacons=beacons,
        productivity=effects.productivity,
        quality_chance=effects.quality,
        crafts_per_minute=crafts,
        ingredients=_summed((amount.item, crafts * expected_use(amount, effects)) for amount in recipe.ingredients),
        products=_summed(products),
        fuel=burnt,
        working_watts=float(watts) if machine.energy.source == "electric" else 0,
        drain_watts=machine.energy.drain,
    )


def _summed(rates: Iterable[tuple[str, Fraction]]) -> dict[str, Fraction]:
    totals: dict[str, Fraction] = {}
    for item, rate in rates:
        if rate:
            totals[item] = totals.get(item, 0) + rate
    return totals
