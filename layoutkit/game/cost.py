"""What things cost to build."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM_FLOOR
from layoutkit.game.quality import plain
from layoutkit.model.layout import Layout

_FLUID_PER_ITEM = 10
_DEEPEST_CHAIN = 50


@lru_cache(maxsize=16)
def build_costs(game: Game) -> dict[str, float]:
    """Roughly the raw resources in one of each item, by its cheapest recipe. Ten units of fluid count as one ore.

    What no recipe makes from raw resources costs infinitely much.
    """
    recipes = [recipe for recipe in game.recipes.values() if not recipe.hidden]
    made = {product.item for recipe in recipes for product in recipe.products}
    found = {item for planet in game.planets.values() for item in planet.resources}
    raw = found | ({amount.item for recipe in recipes for amount in recipe.ingredients} - made)
    costs = {
        name: (1 / _FLUID_PER_ITEM if item.fluid else 1.0) if name in raw else float("inf")
        for name, item in game.items.items()
    }
    for _ in range(_DEEPEST_CHAIN):
        settled = True
        for recipe in recipes:
            total = sum(costs[amount.item] * amount.amount for amount in recipe.ingredients)
            for product in recipe.products:
                if (
                    product.item not in raw
                    and total < 0.99 * costs[product.item] * product.amount * product.probability
                ):
                    costs[product.item] = total / (product.amount * product.probability)
                    settled = False
        if settled:
            break
    return costs


def bill_of(game: Game, layout: Layout) -> dict[str, int]:
    """The items that build a layout, modules included."""
    placed_by = {item.places: item.name for item in game.items.values() if item.places}
    items = Counter(e.name if e.name in game.items else placed_by.get(e.name, e.name) for e in layout.entities)
    items.update(module for entity in layout.entities for module in entity.modules)
    if PLATFORM_FLOOR in layout.floor:
        items[PLATFORM_FLOOR] += math.prod(layout.size)
    return dict(items.most_common())


def priced(game: Game, bill: Mapping[str, int]) -> dict[str, float]:
    """The raw resources in each entry of a bill that has a cost, at normal quality."""
    costs = build_costs(game)
    return {name: costs[plain(name)] * n for name, n in bill.items() if costs.get(plain(name), math.inf) < math.inf}
