"""How fast a machine crafts and an engine generates where it stands."""

from typing import NamedTuple

from layoutkit.game.prototypes import Amount, Recipe
from layoutkit.verify.topology.read import Topology


class Craft(NamedTuple):
    seconds: float
    ingredients: tuple[Amount, ...]
    productivity: float
    watts: float


def craft_of(topology: Topology, index: int, recipe: Recipe, research: float) -> Craft:
    """A silo builds its next rocket while one leaves, so it slows down only if it would be done before the launch."""
    machine, boost = topology.kind(index, topology.game.machines), topology.boost(index, recipe, research)
    seconds = recipe.seconds / (machine.speed * boost.speed)
    watts = machine.energy.watts * boost.consumption
    if machine.parts_per_rocket:
        rockets = (1 + boost.productivity) / machine.parts_per_rocket
        joules = watts * seconds + machine.launch_joules * rockets
        seconds = max(seconds, machine.launch_seconds * rockets)
        watts = joules / seconds
    ingredients = tuple(
        used.model_copy(update={"amount": used.amount * (1 + boost.productivity)}) if used.cargo else used
        for used in recipe.ingredients
    )
    return Craft(seconds, ingredients, boost.productivity, watts)
