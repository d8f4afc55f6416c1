"""What each machine is set to make. A silo that launches by itself makes loaded rockets, and the pad unpacks them."""

from collections.abc import Set

from layoutkit.blueprint.unmodelled import CIRCUIT_RECIPE
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Machine, Recipe
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.layout import Layout


def furnace_recipes(game: Game, furnace: str) -> dict[str, Recipe]:
    """What a furnace does with each item that it accepts."""
    fitting = [r for r in game.recipes.values() if len(r.ingredients) == 1 and _crafts(game.machines[furnace], r)]
    return {recipe.ingredients[0].item: recipe for recipe in reversed(fitting)}


def read_recipes(layout: Layout, game: Game, supplied: Set[str]) -> dict[int, Recipe]:
    """By machine. `supplied` are the items that come from outside."""
    recipes: dict[int, Recipe] = {}
    pads = []
    for index, entity in enumerate(layout.entities):
        machine = game.machines.get(entity.name)
        if machine is None or machine.type == "furnace" or CIRCUIT_RECIPE in entity.unmodelled:
            continue
        recipe = game.recipes.get(entity.recipe or "")
        if machine.fixed_recipe and not (recipe and recipe.set_as == machine.fixed_recipe):
            recipe = game.recipes.get(machine.fixed_recipe)
        if machine.type == LANDING_PAD:
            pads.append(index)
        elif recipe and _crafts(machine, recipe):
            recipes[index] = recipe
    if silos := [index for index, recipe in recipes.items() if recipe.set_as]:
        at_hand = {product.item for recipe in recipes.values() for product in recipe.products} | set(supplied)
        recipes |= {index: _launch(game, recipes[index], at_hand) for index in silos}
        recipes |= dict.fromkeys(pads[:1], landing_of(game, recipes[silos[0]]))
    return recipes


def landing_of(game: Game, launch: Recipe) -> Recipe:
    rocket = launch.products[0].item
    return next(r for r in game.recipes.values() if LANDING_PAD in r.categories and r.ingredients[0].item == rocket)


def _crafts(machine: Machine, recipe: Recipe) -> bool:
    return any(category in machine.categories for category in recipe.categories)


def _launch(game: Game, usual: Recipe, at_hand: Set[str]) -> Recipe:
    """A blueprint does not say what a silo sends up, so it is whichever cargo the factory has."""
    launches = (usual, *(recipe for recipe in game.recipes.values() if recipe.set_as == usual.set_as))
    return next((r for r in launches if any(a.cargo and a.item in at_hand for a in r.ingredients)), usual)
