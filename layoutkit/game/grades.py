"""Items and recipes of a higher quality, as prototypes of their own: `iron-plate@rare`. Fluids have no quality."""

from collections.abc import Iterable
from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Item
from layoutkit.game.quality import plain, qualified, quality_factor, quality_ladder


def has_grades(game: Game, item: str) -> bool:
    return not (game.items[item].fluid or game.items[item].stays)


def names_a_quality(items: Iterable[str]) -> bool:
    return any(item != plain(item) for item in items)


@lru_cache(maxsize=16)
def is_graded(game: Game) -> bool:
    """Whether it tells the qualities of items apart."""
    return names_a_quality(game.items)


@lru_cache(maxsize=8)
def with_graded_items(game: Game) -> Game:
    def graded(item: Item, quality: str) -> Item:
        changes = {
            "name": qualified(item.name, quality),
            "spoil_ticks": round(item.spoil_ticks * quality_factor(game.qualities[quality])),
            "spoils_into": item.spoils_into and qualified(item.spoils_into, quality),
        }
        return item.model_copy(update={**changes, "places": None, "launch_products": ()})

    solids = [item for name, item in game.items.items() if has_grades(game, name) and name == plain(name)]
    items = (graded(item, quality) for quality in quality_ladder(game)[1:] for item in solids)
    return game.changed(items=game.items | {item.name: item for item in items})


@lru_cache(maxsize=8)
def with_graded_recipes(game: Game) -> Game:
    """With the items too. A recipe that is set to a quality takes and gives only items of that."""

    def at(amounts: Iterable[Amount], quality: str) -> tuple[Amount, ...]:
        return tuple(
            a.model_copy(update={"item": qualified(a.item, quality)}) if has_grades(game, a.item) else a
            for a in amounts
        )

    settable = [
        recipe
        for name, recipe in game.recipes.items()
        if name == plain(name) and not recipe.set_as and any(has_grades(game, a.item) for a in recipe.ingredients)
    ]
    recipes = {
        (name := qualified(recipe.name, quality)): recipe.model_copy(
            update={
                "name": name,
                "ingredients": at(recipe.ingredients, quality),
                "products": at(recipe.products, quality),
            }
        )
        for quality in quality_ladder(game)[1:]
        for recipe in settable
    }
    return with_graded_items(game).changed(recipes=game.recipes | recipes)
