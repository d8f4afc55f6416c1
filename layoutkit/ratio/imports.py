"""What a planet lacks, and in what form it is brought there."""

from collections.abc import Collection
from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Planet
from layoutkit.game.quality import plain
from layoutkit.game.recycling import FEW_PRODUCTS
from layoutkit.game.spoiling import perishables
from layoutkit.ratio.equip import can_craft
from layoutkit.ratio.problem import RatioProblem

_JOURNEY_MINUTES = 120  # what spoils sooner is not brought from another planet


def additives(game: Game, problem: RatioProblem, planet: Planet) -> set[str]:
    """What only a named machine takes, and only a little of beside a local ore: calcite, for foundries on Nauvis."""
    local, mined = {*planet.resources, *problem.inputs}, mined_items(game)
    return {
        small.item
        for name in problem.machines
        for recipe in game.recipes.values()
        if not recipe.hidden and can_craft(game, game.machines[name], recipe)
        for small in recipe.ingredients
        if small.item in mined and not game.items[small.item].fluid
        if any(a.item in local and a.item in mined and a.amount > small.amount for a in recipe.ingredients)
        if not any(
            can_craft(game, other, recipe) for other in game.machines.values() if plain(other.name) != plain(name)
        )
    }


def mined_items(game: Game) -> set[str]:
    return {product.item for resource in game.resources.values() for product in resource.products}


def importable(game: Game, problem: RatioProblem, at_hand: Collection[str]) -> tuple[set[str], set[str]]:
    """The raw items and the made ones that may be brought in. A target is neither.

    A resource that falls into many products, as scrap does, is not shipped. What can be made only from it is.
    """
    raw = _raw_items(game)
    named = {*problem.recipes, *(problem.only_recipes or ())}
    unshipped = set()
    for item in raw.difference(at_hand) & mined_items(game):
        uses = [r for r in game.recipes.values() if not r.hidden and any(a.item == item for a in r.ingredients)]
        if uses and all(len(use.products) > FEW_PRODUCTS and use.name not in named for use in uses):
            unshipped.add(item)
    made = _made_from(game, raw) - _made_from(game, (raw - unshipped).union(at_hand)) - raw if unshipped else set()
    direct = {
        product.item
        for recipe in game.recipes.values()
        if any(amount.item in unshipped for amount in recipe.ingredients)
        for product in recipe.products
    }
    if not (made & direct).isdisjoint(problem.targets):  # there is no other way to make it
        unshipped, made = set(), set()
    crafted_here = {product.item for name in named for product in game.recipes[name].products}
    goods = {item for item in made - crafted_here if not (game.items[item].fluid or game.items[item].spoils)}
    goods |= _kept_produce(game, frozenset(raw.union(at_hand))) - crafted_here
    return set(raw - unshipped).difference(at_hand, problem.targets), goods.difference(problem.targets)


@lru_cache(maxsize=64)
def _kept_produce(game: Game, items: frozenset[str]) -> frozenset[str]:
    """What is made of things that spoil, cannot be made of these items, and keeps long enough for a journey."""
    recipes = (r for r in game.recipes.values() if not r.hidden and perishables(game, (a.item for a in r.ingredients)))
    produce = (game.items[product.item] for recipe in recipes for product in recipe.products)
    keeping = {item.name for item in produce if not item.fluid and not 0 < item.spoil_minutes < _JOURNEY_MINUTES}
    return frozenset(keeping - _made_from(game, items))


@lru_cache(maxsize=16)
def _raw_items(game: Game) -> frozenset[str]:
    """What is mined, pumped or boiled anywhere, or made by no recipe."""
    made = {product.item for recipe in game.recipes.values() if not recipe.hidden for product in recipe.products}
    # A fluid can travel only if some recipe gives it back, as from a barrel.
    found = {item for planet in game.planets.values() for item in planet.resources}
    stranded = {item for item in found - made if game.items[item].fluid}
    boiled = {box.filter for kind in game.boilers.values() for box in kind.fluid_boxes if box.filter}
    raw = ((game.items.keys() - made) | found | boiled) - stranded
    return frozenset(item for item in raw if not game.items[item].spoils)


@lru_cache(maxsize=64)
def _made_from(game: Game, items: frozenset[str]) -> frozenset[str]:
    """These items, and all that recipes make of them."""
    had, size = set(items), -1
    while size < len(had):
        size = len(had)
        for recipe in game.recipes.values():
            if not recipe.hidden and all(amount.item in had for amount in recipe.ingredients):
                had.update(product.item for product in recipe.products)
    return frozenset(had)
