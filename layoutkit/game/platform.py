"""A space platform as one more planet, whose resources are asteroid chunks, so that no stage needs a rule for it."""

from collections.abc import Iterable
from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Planet, Recipe, SurfaceCondition

PLATFORM = "space-platform"
PLATFORM_FLOOR = "space-platform-foundation"


def suits(planet: Planet, conditions: Iterable[SurfaceCondition]) -> bool:
    return all(
        (c.min is None or planet.properties[c.property] >= c.min)
        and (c.max is None or planet.properties[c.property] <= c.max)
        for c in conditions
    )


@lru_cache(maxsize=16)
def with_platform(game: Game) -> Game:
    """Its resources are what only machines on a platform take, and give back a part of."""
    if game.platform is None or PLATFORM in game.planets:
        return game
    chunks = {
        taken.item
        for recipe in game.recipes.values()
        for taken in recipe.ingredients
        if not recipe.hidden and any(taken.item == product.item for product in recipe.products)
        if not _runs_on_a_planet(game, recipe)
    }
    platform = Planet(name=PLATFORM, properties=game.platform, resources=tuple(sorted(chunks)))
    return game.changed(planets=game.planets | {PLATFORM: platform})


def is_made_only_in_space(game: Game, item: str) -> bool:
    makers = [r for r in game.recipes.values() if not r.hidden and any(product.item == item for product in r.products)]
    is_found = any(item in planet.resources for planet in game.planets.values())
    return bool(game.platform and makers) and not is_found and not any(_runs_on_a_planet(game, r) for r in makers)


def _runs_on_a_planet(game: Game, recipe: Recipe) -> bool:
    return any(
        suits(planet, (*recipe.surface_conditions, *machine.surface_conditions))
        for machine in game.machines.values()
        if not set(machine.categories).isdisjoint(recipe.categories)
        for planet in game.planets.values()
    )
