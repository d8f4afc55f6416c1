"""What follows from an item spoiling."""

from collections.abc import Iterable

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Prototype, Recipe
from layoutkit.game.quality import plain


def perishables(game: Game, items: Iterable[str]) -> list[str]:
    return [item for item in dict.fromkeys(items) if game.items[plain(item)].spoils]


def hatching(game: Game, items: Iterable[str]) -> list[str]:
    return [item for item in perishables(game, items) if game.items[plain(item)].hatches]


def burns_perishables(game: Game, machine: Prototype) -> bool:
    """Whether it is a burner that has no fuel that keeps."""
    fuels = [item for item in game.items.values() if item.fuel_category in machine.energy.fuel_categories]
    return machine.energy.source == "burner" and bool(fuels) and all(item.spoils for item in fuels)


def bred_by(game: Game, recipe: Recipe) -> list[str]:
    """What spoils, and takes some of itself to make. Once none is left, no more can be made."""
    made = {product.item for product in recipe.products}
    return perishables(
        game, (amount.item for amount in recipe.ingredients if amount.item in made and not recipe.hidden)
    )
