"""What research has not yet given."""

from collections.abc import Collection, Mapping

from layoutkit.game.pack import Game
from layoutkit.game.research import RESEARCH


def locked_recipes(game: Game, unlocked: Collection[str] | None) -> frozenset[str]:
    """A hidden recipe has no research of its own, and labs need none. None stands for all."""
    if unlocked is None:
        return frozenset()
    known = {*unlocked, RESEARCH}
    return frozenset(r.name for r in game.recipes.values() if not r.hidden and (r.set_as or r.name) not in known)


def locked_items(game: Game, unlocked: Collection[str] | None) -> frozenset[str]:
    """Those that only locked recipes make."""
    locked, made = locked_recipes(game, unlocked), dict[bool, set[str]]({True: set(), False: set()})
    for recipe in game.recipes.values() if locked else ():
        if not recipe.hidden:
            made[recipe.name in locked].update(product.item for product in recipe.products)
    return frozenset(made[True] - made[False])


def unavailable(game: Game, unlocked: Collection[str] | None, inventory: Mapping[str, int] | None) -> frozenset[str]:
    """What can be neither crafted nor taken from the inventory."""
    return frozenset(item for item in locked_items(game, unlocked) if not (inventory or {}).get(item))
