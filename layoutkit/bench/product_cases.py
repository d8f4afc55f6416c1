"""A request for each product of a game, at a seeded random rate."""

import math
import random
from collections.abc import Sequence
from typing import Any

from layoutkit.game.pack import Game
from layoutkit.model.request import Request, make_request
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve

_BISECTIONS = 40


def products_of(game: Game) -> list[str]:
    """Every recipe's result, but for fluids that are pumped and products that never leave their machine."""
    pumped = {item for planet in game.planets.values() for item in planet.resources if game.items[item].fluid}
    made = {product.item for recipe in game.recipes.values() if not recipe.hidden for product in recipe.products}
    return sorted(item for item in made - pumped if not game.items[item].stays)


def request_for(items: Sequence[str], machines: tuple[int, int], seed: int, **options: Any) -> Request:
    """A request whose ratios need a random number of machines in the range, or as few as its recipes allow."""
    chance = random.Random(f"{seed} {' '.join(items)}")
    shares = {item: chance.uniform(0.2, 1) for item in items}
    game, unit = resolve_request(make_request(shares, seed=seed, **options))
    loads = [float(step.count) for step in solve(game, unit).machines.values()]
    fewest, most = max(machines[0], len(loads)), max(machines[1], len(loads))
    count = chance.randint(fewest, most)
    scale = chance.uniform(_scale_for(loads, count - 1), _scale_for(loads, count)) if loads else 60
    return unit.changed(targets={item: float(f"{share * scale:.4g}") for item, share in shares.items()})


def _scale_for(loads: list[float], machines: int) -> float:
    """The largest multiple of the loads that this many whole machines can carry."""
    low, high = 0.0, machines / sum(loads)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(math.ceil(load * middle) for load in loads) <= machines else (low, middle)
    return low
