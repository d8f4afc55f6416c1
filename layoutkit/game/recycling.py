"""What recyclers make of an item, and of all that it falls into."""

import math
from collections.abc import Iterable

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Machine, Recipe

FEW_PRODUCTS = 2  # which can be kept in step by their order on the belts; more must be sorted


def is_recycler(machine: Machine) -> bool:
    """It follows whatever it is given, and unloads by itself."""
    return machine.type == "furnace" and machine.drop is not None


def recycling_recipes(game: Game, recycler: Machine) -> dict[str, Recipe]:
    """By the item that each takes."""
    fitting = (r for r in reversed(game.recipes.values()) if not set(r.categories).isdisjoint(recycler.categories))
    return {recipe.ingredients[0].item: recipe for recipe in fitting if len(recipe.ingredients) == 1}


def recycling_chain(game: Game, recycler: Machine, items: Iterable[str]) -> dict[str, Recipe] | None:
    """The recipes that grind these items to nothing, by the item that each takes. None if something would be left."""
    recipes, waiting = recycling_recipes(game, recycler), list(items)
    chain: dict[str, Recipe] = {}
    for item in waiting:  # grows as products are found
        if item not in recipes or game.items[item].spoils or recipes[item].ingredients[0].amount != 1:
            return None
        chain[item] = recipes[item]
        waiting += dict.fromkeys(p.item for p in recipes[item].products if p.item not in waiting)
    return chain


def can_multiply(recipe: Recipe) -> bool:
    """Whether one item may come back as several."""
    return sum(math.ceil(product.amount) for product in recipe.products) > 1
