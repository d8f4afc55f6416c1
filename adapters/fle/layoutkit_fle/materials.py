"""What it takes to get items that are not in stock."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from layoutkit import Game, Recipe

_BY_HAND, _SMELTING = "crafting", "smelting"


@dataclass
class Shopping:
    """Counts of what is still to get, by how it is got."""

    mined: Counter[str] = field(default_factory=Counter)
    smelted: Counter[str] = field(default_factory=Counter)
    manufactured: Counter[str] = field(default_factory=Counter)  # by a machine that needs power
    unobtainable: Counter[str] = field(default_factory=Counter)
    crafts: list[tuple[str, int]] = field(default_factory=list)  # ingredients first

    @property
    def raw(self) -> Counter[str]:
        return self.mined + self.smelted + self.manufactured + self.unobtainable


def recipe_of(game: Game, item: str) -> Recipe | None:
    recipe = game.recipes.get(item)
    return recipe if recipe and not recipe.hidden else None


def shopping(game: Game, wanted: Mapping[str, int], stock: Mapping[str, int], locked: Collection[str] = ()) -> Shopping:
    """Uses the stock first, for the wanted items and then for their ingredients. `locked` recipes are not used."""
    left, result = Counter(stock) - Counter(wanted), Shopping()

    def get(item: str, count: int) -> None:
        recipe = recipe_of(game, item)
        if item in game.resources:
            result.mined[item] += count
        elif recipe is None or recipe.name in locked:
            result.unobtainable[item] += count
        elif _BY_HAND not in recipe.categories:
            (result.smelted if _SMELTING in recipe.categories else result.manufactured)[item] += count
        else:
            each = int(recipe.products[0].amount)
            crafts = math.ceil(count / each)
            for ingredient in recipe.ingredients:
                use(ingredient.item, int(ingredient.amount) * crafts)
            result.crafts.append((item, crafts * each))
            left[item] += crafts * each - count

    def use(item: str, count: int) -> None:
        held = min(left[item], count)
        left[item] -= held
        if count > held:
            get(item, count - held)

    for item, count in (Counter(wanted) - Counter(stock)).items():
        use(item, count)
    return result


def furnace_work(game: Game, smelted: Mapping[str, int]) -> Counter[str]:
    """The counts given, and those of whatever is smelted on the way, as iron is for steel."""
    total = Counter(smelted)
    for item, count in smelted.items():
        ingredient = game.recipes[item].ingredients[0]
        if ingredient.item not in game.resources:
            total += furnace_work(game, {ingredient.item: count * int(ingredient.amount)})
    return total
