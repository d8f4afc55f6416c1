"""Labs as crafting machines, so that no stage needs a rule of its own for them."""

from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Item, Machine, Prototype, Recipe
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Research

RESEARCH = "research"
"""The name of the recipe that labs run, and of its product."""


@lru_cache(maxsize=16)
def with_research(game: Game, research: Research | None) -> Game:
    """The game with each lab that takes these packs as a machine, fixed to a recipe that turns them into research."""
    if research is None:
        return game
    labs = [lab for lab in game.labs.values() if set(research.packs) <= set(lab.inputs)]
    if not labs:
        raise InputError(f"No lab takes {', '.join(research.packs)}. Labs take only science packs.")
    machines = {
        lab.name: Machine(
            **{field: getattr(lab, field) for field in Prototype.model_fields},
            speed=lab.speed,
            categories=(RESEARCH,),
            fixed_recipe=RESEARCH,
        )
        for lab in labs
        if lab.pack_drain == 1  # a lab that spares packs would need a recipe of its own
    }
    recipe = Recipe(
        name=RESEARCH,
        categories=(RESEARCH,),
        seconds=research.seconds,
        ingredients=tuple(Amount(item=pack, amount=1) for pack in research.packs),
        products=(Amount(item=RESEARCH, amount=1),),
        allow_productivity=True,
    )
    return game.changed(
        items=game.items | {RESEARCH: Item(name=RESEARCH, stays=True)},
        recipes=game.recipes | {RESEARCH: recipe},
        machines=game.machines | machines,
        labs={name: lab for name, lab in game.labs.items() if name not in machines},
    )
