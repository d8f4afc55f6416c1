"""Chooses the colours in item_colours.json: `python -m layoutkit.render.palette`.

Items get the colour that players know where there is one. The others are kept farthest from those that they are likely
to meet in a factory. A run keeps the colours that the table has already, and adds those of new items.
"""

import colorsys
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from layoutkit.game.load import GAMES, load_game
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Recipe
from layoutkit.game.research import RESEARCH
from layoutkit.render.colours import EMPTY, FAULT, hex_colour, perceived
from layoutkit.render.looks import TABLE
from layoutkit.render.shapes import Colour

_FAMILIAR = {
    "iron-ore": "#5f87a8", "iron-plate": "#b4c8dc", "copper-ore": "#b5623c", "copper-plate": "#f58a4b",
    "copper-cable": "#ffc48c", "coal": "#85808c", "stone": "#b39f6e", "steel-plate": "#7fa8a3",
    "pipe": "#9488f2", "plastic-bar": "#f7f4ee", "sulfur": "#eef06a", "uranium-ore": "#8bd42a",
    "electronic-circuit": "#3fbf5a", "advanced-circuit": "#e5484d", "processing-unit": "#5b6cf0",
    "water": "#3b9df5", "steam": "#d9dde3", "crude-oil": "#8a6a8f", "heavy-oil": "#c4501f", "light-oil": "#f0b429",
    "petroleum-gas": "#c583e0", "lubricant": "#2f9e6e", "sulfuric-acid": "#c3d12e",
    "automation-science-pack": "#ff7a7a", "logistic-science-pack": "#8af09a", "military-science-pack": "#a3a3c2",
    "chemical-science-pack": "#52d6f2", "production-science-pack": "#a95cf5", "utility-science-pack": "#ffdc73",
}  # fmt: skip

_CANDIDATES = [
    hex_colour(255 * channel for channel in colorsys.hls_to_rgb(hue / 72, lightness, saturation))
    for lightness in (0.45, 0.52, 0.6, 0.68, 0.75, 0.82)
    for saturation in (0.25, 0.4, 0.55, 0.7)
    for hue in range(72)
]
_DARKEST = 0.58  # in Oklab: a port's label and a belt's chevrons are dark
_STRANGERS = 3  # items that never meet may be so many times closer


def extended(table: Mapping[str, Colour]) -> dict[str, Colour]:
    """With a colour for every item of every shipped game. Those that most factories need choose first."""
    factories = [items for name in GAMES for items in _factories(load_game(name))]
    commonness = Counter(item for items in factories for item in items)
    candidates = [colour for colour in _CANDIDATES if perceived(colour)[0] >= _DARKEST]
    points = np.array([perceived(colour) for colour in candidates])
    chosen = _FAMILIAR | dict(table)
    for item in sorted(commonness.keys() - chosen.keys(), key=lambda item: (-commonness[item], item)):
        met = set[str]().union(*(items for items in factories if item in items))
        taken = np.array([perceived(colour) for colour in (EMPTY, FAULT, *chosen.values())])
        weights = [1, 1, *(1 if other in met else _STRANGERS for other in chosen)]
        gaps = np.linalg.norm(points[:, None] - taken, axis=2) * weights
        chosen[item] = candidates[int(gaps.min(axis=1).argmax())]
    return chosen


def _factories(game: Game) -> Iterator[set[str]]:
    """The items in a factory for each product, and in one for each lab's science packs."""
    makers: dict[str, Recipe] = {}
    for recipe in sorted(game.recipes.values(), key=lambda recipe: (recipe.hidden, len(recipe.ingredients))):
        for product in () if recipe.hidden else recipe.products:
            if product.item == recipe.name or product.item not in makers:
                makers[product.item] = recipe
    mined = {item for planet in game.planets.values() for item in planet.resources}
    for targets in (*([item] for item in game.items), *([RESEARCH, *lab.inputs] for lab in game.labs.values())):
        items, pending = set[str](), list(targets)
        while pending:
            if (item := pending.pop()) not in items and item in makers and item not in mined:
                pending += [amount.item for amount in (*makers[item].ingredients, *makers[item].products)]
            items.add(item)
        yield items


if __name__ == "__main__":
    path = Path(__file__).with_name(TABLE)
    colours = extended(json.loads(path.read_text(encoding="utf-8")) if path.exists() else {})
    path.write_text(json.dumps(colours, indent=0) + "\n", encoding="utf-8")
