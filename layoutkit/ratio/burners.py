"""The choice of a building that no recipe names, and of what it burns."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeVar

from layoutkit.game.cost import build_costs
from layoutkit.game.pack import Game
from layoutkit.game.platform import suits
from layoutkit.game.prototypes import Planet, Prototype
from layoutkit.model.errors import InputError
from layoutkit.model.quantity import exact
from layoutkit.ratio.equip import fuels_of
from layoutkit.ratio.problem import RatioProblem

_Kind = TypeVar("_Kind", bound=Prototype)


def plainest(game: Game, planet: Planet, kinds: Iterable[_Kind]) -> _Kind | None:
    """The cheapest that works on a planet."""
    costs = build_costs(game)
    able = (kind for kind in kinds if suits(planet, kind.surface_conditions))
    return min(able, key=lambda kind: (costs.get(kind.name, math.inf), kind.name), default=None)


def burnt(game: Game, problem: RatioProblem, burner: Prototype, watts: float) -> dict[str, Fraction]:
    """What one burns a minute: the fuel asked for, else one that is supplied, else the cheapest for its energy."""
    fuels, costs = fuels_of(game, burner), build_costs(game)
    if not fuels or (problem.fuel and problem.fuel not in fuels):
        choices = ", ".join(fuels) or "none"
        raise InputError(f"A {burner.name} cannot burn {problem.fuel or 'anything'}. Its fuels are: {choices}.")
    mined = {product.item for resource in game.resources.values() for product in resource.products}

    def rank(item: str) -> tuple[bool, bool, float]:
        return item not in problem.inputs, item not in mined, costs.get(item, math.inf) / game.items[item].fuel_joules

    fuel = problem.fuel or min(fuels, key=rank)
    return {fuel: 60 * exact(watts) / exact(game.items[fuel].fuel_joules) / exact(burner.energy.effectivity)}
