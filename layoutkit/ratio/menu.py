"""What a request may draw on, on one planet: the items that can be brought in, and the recipes that can run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from layoutkit.game.cost import build_costs
from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM, suits
from layoutkit.game.prototypes import Machine, Planet, Recipe
from layoutkit.game.spoiling import bred_by, burns_perishables, perishables
from layoutkit.model.errors import InputError
from layoutkit.model.ratios import RecipeStep
from layoutkit.ratio.equip import can_craft, fuels_of, machines_for, one_machine
from layoutkit.ratio.imports import additives, importable, mined_items
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.waste import destroyers, sorting_step

HOME = "nauvis"  # the planet that every game starts on

# Prices are in ores, and far enough apart that each class is used only where the cheaper ones will not do.
_PUMPED = 1e-5  # from a lake or sea, which never runs out
_SUPPLIED_SHARE = 0.01  # of what it would cost to make
_FOREIGN = 1000.0  # not found on this planet: another planet's ore, wood, steam


@dataclass(frozen=True, slots=True)
class Bar:
    """Why a recipe cannot run. `refused` marks a mechanic that is never planned."""

    reason: str
    refused: bool = False
    locked: bool = False  # research would lift it


@dataclass(frozen=True, slots=True)
class Menu:
    planet: Planet
    prices: Mapping[str, float]  # of each item that may enter
    foreign: frozenset[str]
    goods: frozenset[str]  # those of `foreign` that are made, on another planet
    steps: Mapping[str, RecipeStep]  # one machine of each recipe that could help
    barred: Mapping[str, Bar]  # the recipes that would help, but cannot run
    destroyers: Mapping[str, RecipeStep]  # by each item that comes of sorting scrap: the recycler that gets rid of it
    mixes_qualities: bool = False
    perishables: frozenset[str] = frozenset()  # among the items of `steps`


def menu_for(game: Game, problem: RatioProblem, planet: Planet) -> Menu:
    at_hand = prices_at_hand(game, problem, planet)
    raw, goods = importable(game, problem, at_hand)
    goods |= set(problem.imports)
    foreign = raw | goods
    makers = _makers(game, problem, planet)
    steps: dict[str, RecipeStep] = {}
    barred: dict[str, Bar] = {}
    wanted = [*problem.targets, *(problem.surplus or ())]
    ingredients = _chain(wanted, makers, at_hand)
    for item in wanted:  # grows as recipes are found
        for recipe in makers.get(item, ()) if item not in at_hand and item not in goods else ():
            if recipe.name in steps or recipe.name in barred:
                continue
            machine = machine_or_bar(game, problem, planet, recipe)
            if isinstance(machine, Bar):
                barred[recipe.name] = machine
                continue
            fuel = _fuel(game, problem, machine, at_hand, ingredients)
            step = steps[recipe.name] = one_machine(game, problem, recipe, machine, fuel)
            wanted += [name for name in (*step.ingredients, *step.fuel) if name not in wanted]
    prices = {item: at_hand.get(item, _FOREIGN) for item in wanted if item in at_hand or item in foreign}
    waste = destroyers(game, problem, sorting_step(game, steps.values(), prices))
    spoiling = frozenset(perishables(game, (*wanted, *(item for step in steps.values() for item in step.products))))
    return Menu(planet, prices, frozenset(foreign), frozenset(goods), steps, barred, waste, perishables=spoiling)


def prices_at_hand(game: Game, problem: RatioProblem, planet: Planet) -> dict[str, float]:
    costs = build_costs(game)
    mined = mined_items(game)
    local = (*planet.resources, *additives(game, problem, planet))
    prices = {item: costs[item] if item in mined or planet.name == PLATFORM else _PUMPED for item in local}
    supplied = {i: _SUPPLIED_SHARE * prices[i] if i in prices else supplied_price(game, i) for i in problem.inputs}
    return prices | supplied


def supplied_price(game: Game, item: str) -> float:
    return _SUPPLIED_SHARE * min(build_costs(game)[item], _FOREIGN)


def _makers(game: Game, problem: RatioProblem, planet: Planet) -> dict[str, list[Recipe]]:
    """The recipes for each item. A hidden one counts where it is named, or goes on from a local resource's recipe.

    So recyclers take scrap's products further apart where scrap is mined, and nowhere else.
    """
    named = {*problem.recipes, *(problem.only_recipes or ())}
    follows = {
        (category, product.item)
        for recipe in game.recipes.values()
        if not recipe.hidden and all(amount.item in planet.resources for amount in recipe.ingredients)
        for machine in game.machines.values()
        if machine.type == "furnace" and can_craft(game, machine, recipe)
        for category in machine.categories
        for product in recipe.products
    }
    makers: dict[str, list[Recipe]] = {}
    for recipe in game.recipes.values():
        taken = {amount.item for amount in recipe.ingredients}
        goes_on = any((category, item) in follows for category in recipe.categories for item in taken)
        if not recipe.hidden or recipe.name in named or goes_on:
            for product in recipe.products:
                if not recipe.hidden or product.item not in taken:
                    makers.setdefault(product.item, []).append(recipe)
    return makers


def _chain(targets: Iterable[str], makers: Mapping[str, list[Recipe]], at_hand: Mapping[str, float]) -> set[str]:
    """The targets, and everything that some way of making them takes."""
    seen, waiting = set(targets), list(targets)
    while waiting:
        item = waiting.pop()
        if item not in at_hand:
            new = {amount.item for recipe in makers.get(item, ()) for amount in recipe.ingredients} - seen
            seen |= new
            waiting += new
    return seen


def machine_or_bar(game: Game, problem: RatioProblem, planet: Planet, recipe: Recipe) -> Machine | Bar:
    if problem.only_recipes is not None and recipe.name not in problem.only_recipes:
        return Bar("is not among only_recipes")
    if recipe.name in problem.locked:
        return Bar("is not researched", locked=True)
    for amount in (*recipe.ingredients, *recipe.products):
        if game.items[amount.item].spoils and not game.items[amount.item].spoil_ticks:
            return Bar(f"involves {amount.item}, whose spoil time this pack lacks: make the pack again", refused=True)
    if live := _live_feed(game, problem, recipe):
        return Bar(f"makes fuel of {live}, and runs only if that is supplied or the recipe is named")
    machines = [m for m in machines_for(game, problem, recipe) if m.energy.source != "other"]
    if not machines:
        return Bar("has no machine that runs on electricity or fuel")
    fuelled = [m for m in machines if m.energy.source != "burner" or fuels_of(game, m)]
    if not fuelled:
        return Bar(f"needs a {machines[0].name}, for which there is no fuel")

    def standing(place: Planet) -> list[Machine]:
        return [m for m in fuelled if suits(place, (*recipe.surface_conditions, *m.surface_conditions))]

    if here := standing(planet):
        # Nothing that spoils is imported only to fuel a machine that another could stand in for.
        is_fed = perishables(game, (*planet.resources, *problem.inputs, *(a.item for a in recipe.ingredients)))
        return next((machine for machine in here if is_fed or not burns_perishables(game, machine)), here[0])
    if elsewhere := [place.name for place in game.planets.values() if standing(place)]:
        return Bar(f"runs only on {' or '.join(elsewhere)}, not on {planet.name}")
    return Bar(f"runs only in space, with `planet` set to {PLATFORM}")


def _live_feed(game: Game, problem: RatioProblem, recipe: Recipe) -> str | None:
    """An egg or an animal that a recipe turns into a fuel that spoils."""
    makes_fuel = any(game.items[p.item].spoils and game.items[p.item].fuel_joules for p in recipe.products)
    if not makes_fuel or recipe.name in (*problem.recipes, *(problem.only_recipes or ())):
        return None
    bred = {item for other in game.recipes.values() for item in bred_by(game, other)}
    taken = (a.item for a in recipe.ingredients if a.item not in (*problem.inputs, *bred_by(game, recipe)))
    return next((item for item in taken if game.items[item].hatches or item in bred), None)


def _fuel(
    game: Game, problem: RatioProblem, machine: Machine, at_hand: Mapping[str, float], ingredients: set[str]
) -> str | None:
    """The fuel asked for; else one that is supplied for no other purpose; else a local one; else the cheapest."""
    if machine.energy.source != "burner":
        return None
    fuels = fuels_of(game, machine)
    is_fed = all(game.items[item].spoils for item in fuels)  # a fuel for furnaces or towers is not meant for it
    if problem.fuel and (problem.fuel in fuels or not is_fed):
        if problem.fuel not in fuels:
            raise InputError(f"A {machine.name} cannot burn {problem.fuel}. Choose one of {', '.join(fuels)}.")
        return problem.fuel
    costs = build_costs(game)
    mined = mined_items(game)
    return min(
        fuels,
        key=lambda item: (
            item not in problem.inputs or item in ingredients,
            item not in mined,
            item not in at_hand,
            costs[item] / game.items[item].fuel_joules,
        ),
    )
