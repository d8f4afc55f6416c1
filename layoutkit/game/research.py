"""Labs as crafting machines, so that no stage needs a rule of its own for them."""

from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Item, Lab, Machine, Prototype, Recipe
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Research

RESEARCH = "research"
"""The name of the recipe that labs run, and of its product."""


@lru_cache(maxsize=16)
def with_research(game: Game, research: Research | None) -> Game:
    """The game with each lab that takes these packs as a machine, fixed to a recipe that turns them into research.

    A lab that drains packs at another rate than `research` says gets a hidden recipe of its own.
    """
    if research is None:
        return game
    labs = [lab for lab in game.labs.values() if set(research.packs) <= set(lab.inputs)]
    if not labs:
        raise InputError(f"No lab takes {', '.join(research.packs)}. Labs take only science packs.")
    recipes = {lab.name: _recipe(research, lab) for lab in labs}
    machines = {
        lab.name: Machine(
            **{field: getattr(lab, field) for field in Prototype.model_fields},
            speed=lab.speed,
            categories=(RESEARCH,),
            fixed_recipe=recipes[lab.name].name,
        )
        for lab in labs
    }
    return game.changed(
        items=game.items | {RESEARCH: Item(name=RESEARCH, stays=True, shown_as=research.packs)},
        recipes=game.recipes | {recipe.name: recipe for recipe in recipes.values()},
        machines=game.machines | machines,
        labs={name: lab for name, lab in game.labs.items() if name not in machines},
    )


def _recipe(research: Research, lab: Lab) -> Recipe:
    """One craft uses up one of each pack, however many units that makes."""
    planned = lab.pack_drain == research.pack_drain
    return Recipe(
        name=RESEARCH if planned else f"{RESEARCH}-in-{lab.name}",
        categories=(RESEARCH,),
        seconds=research.seconds / lab.pack_drain,
        ingredients=tuple(Amount(item=pack, amount=1) for pack in research.packs),
        products=(Amount(item=RESEARCH, amount=1 / lab.pack_drain),),
        allow_productivity=True,
        hidden=not planned,
    )
