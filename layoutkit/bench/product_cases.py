"""A request for each product of a game, at a seeded random rate."""

import math
import random
from collections.abc import Sequence
from typing import Any

from layoutkit.game.load import load_game
from layoutkit.game.names import resolve_item
from layoutkit.game.pack import Game
from layoutkit.game.platform import with_platform
from layoutkit.model.request import Request, make_request
from layoutkit.ratio.resolve import resolve_request
from layoutkit.spec import FactorySpec

_BISECTIONS = 40


def products_of(game: Game) -> list[str]:
    """Every recipe's result, but for raw resources and products that never leave their machine."""
    raw = {item for planet in with_platform(game).planets.values() for item in planet.resources}
    made = {product.item for recipe in game.recipes.values() if not recipe.hidden for product in recipe.products}
    return sorted(item for item in made - raw if not game.items[item].stays)


def choose_products(game_name: str, names: Sequence[str], targets: int, seed: int) -> list[list[str]]:
    """The named products or else all, alone or in random groups of `targets`."""
    game = load_game(game_name)
    items = list(dict.fromkeys(resolve_item(game, name) for name in names)) or products_of(game)
    if targets > 1:
        random.Random(seed).shuffle(items)
    return [items[first : first + targets] for first in range(0, len(items), targets)]


def request_for(items: Sequence[str], machines: tuple[int, int], seed: int, **options: Any) -> Request:
    """A request whose ratios need a random number of machines in the range, or as few as its recipes allow."""
    chance = random.Random(f"{seed} {' '.join(items)}")
    shares = {item: chance.uniform(0.2, 1) for item in items}
    game, unit = resolve_request(make_request(shares, seed=seed, **options))
    spec = FactorySpec.of(game, unit)
    loads = [float(step.count) for step in spec.ratios.machines.values()]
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
