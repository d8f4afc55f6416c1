"""A launch as two ordinary recipes, so that ratios and belts need no rule of their own for it.

The silo's recipe is its rocket part with a share of the cargo added, and makes a share of a loaded rocket. The landing
pad's recipe turns that rocket into the launch products. The rocket is an item that `stays`: no belt carries it.
"""

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Item, Machine, Prototype, Recipe

LANDING_PAD = "cargo-landing-pad"
"""The type of entity that launch products arrive in, and the category of its recipes. A surface can have only one."""

_LANDING_SECONDS = 0.1  # a pad takes what comes; only the inserters round it limit it


def with_launches(game: Game) -> Game:
    """The game with both recipes for each cargo that gives launch products, and with its landing pads as machines."""
    cargoes = [item for item in game.items.values() if item.launch_products]
    pads = [kind for kind in game.others.values() if kind.type == LANDING_PAD]
    silos = [
        silo
        for silo in game.machines.values()
        if silo.parts_per_rocket and silo.fixed_recipe in game.recipes and not silo.launches_to_platforms
    ]
    if not (cargoes and pads and silos):
        return game
    launches = [_launch(game, silo, cargo, named=len(silos) > 1) for cargo in cargoes for silo in silos]
    return game.changed(
        items=game.items | {_rocket(c): Item(name=_rocket(c), stays=True, shown_as=(c.name,)) for c in cargoes},
        recipes=game.recipes | {recipe.name: recipe for recipe in (*launches, *map(_landing, cargoes))},
        machines=game.machines | {pad.name: _as_machine(pad) for pad in pads},
        others={name: kind for name, kind in game.others.items() if kind.type != LANDING_PAD},
    )


def _rocket(cargo: Item) -> str:
    return f"rocket-with-{cargo.name}"


def _launch(game: Game, silo: Machine, cargo: Item, *, named: bool) -> Recipe:
    part = game.recipes[silo.fixed_recipe or ""]
    share = 1 / silo.parts_per_rocket
    return part.model_copy(
        update={
            "name": f"{cargo.name}-launch-from-{silo.name}" if named else f"{cargo.name}-launch",
            "ingredients": (*part.ingredients, Amount(item=cargo.name, amount=share, cargo=True)),
            "products": (Amount(item=_rocket(cargo), amount=share),),
            "set_as": part.name,
        }
    )


def _landing(cargo: Item) -> Recipe:
    return Recipe(
        name=f"{cargo.name}-landing",
        categories=(LANDING_PAD,),
        seconds=_LANDING_SECONDS,
        ingredients=(Amount(item=_rocket(cargo), amount=1),),
        products=cargo.launch_products,
    )


def _as_machine(pad: Prototype) -> Machine:
    return Machine(**{f: getattr(pad, f) for f in Prototype.model_fields}, speed=1, categories=(LANDING_PAD,))
