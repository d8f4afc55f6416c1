"""Names and recipes, for a model that remembers another version of the game."""

import re

import layoutkit
from layoutkit import Game, InputError
from layoutkit_mcp.answers import LookUpAnswer, RecipeEntry


def look_up(game: Game, text: str) -> LookUpAnswer:
    recipes = {name: recipe for name, recipe in game.recipes.items() if not recipe.hidden}
    names = sorted(game.items.keys() | recipes.keys())
    name = layoutkit.match_name(text, game.items) or layoutkit.match_name(text, game.recipes)
    words = re.findall(r"[^\W_]+", text[:100].lower())
    similar = [other for other in names if other != name and words and all(word in other for word in words)]
    if name is None and not similar:
        hint = layoutkit.suggestion("-".join(words), names) or "Try one word of its name."
        raise InputError(f"{game.name} has nothing called '{text[:100]}'. {hint}")
    item = game.items.get(name or "")
    placed = game.entities.get(item.places or "") if item else None
    making = [r.name for r in recipes.values() if r.name == name or any(a.item == name for a in r.products)]
    return LookUpAnswer(
        name=name,
        kind=name and ("recipe" if item is None else "fluid" if item.fluid else "item"),
        size=(placed.width, placed.height) if placed else None,
        recipes=[_entry(game, recipe) for recipe in making],
        used_in=[recipe.name for recipe in recipes.values() if any(a.item == name for a in recipe.ingredients)],
        similar=similar,
    )


def _entry(game: Game, name: str) -> RecipeEntry:
    recipe = game.recipes[name]
    return RecipeEntry(
        name=name,
        seconds=recipe.seconds,
        ingredients={amount.item: amount.amount for amount in recipe.ingredients},
        products={amount.item: amount.amount * amount.probability for amount in recipe.products},
        machines=[machine.name for machine in game.machines.values() if {*machine.categories} & {*recipe.categories}],
    )
