"""What the game does to a blueprint from before 2.0 as it imports it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from layoutkit.game.pack import Game
from layoutkit.model.layout import Entity, Wire

FILTER_INSERTERS = ("filter-inserter", "stack-filter-inserter")

_RENAMED = {
    "filter-inserter": "fast-inserter",
    "stack-inserter": "bulk-inserter",
    "stack-filter-inserter": "bulk-inserter",
    "straight-rail": "legacy-straight-rail",
    "curved-rail": "legacy-curved-rail",
    "empty-barrel": "barrel",
    "used-up-uranium-fuel-cell": "depleted-uranium-fuel-cell",
}
_RENAMED_FAMILIES = (
    (re.compile(r"^logistic-chest-(.+)"), r"\1-chest"),
    (re.compile(r"^effectivity-module"), "efficiency-module"),
    (re.compile(r"^fill-(.+-barrel)"), r"\1"),
)


def modern_name(name: str) -> str:
    for pattern, replacement in _RENAMED_FAMILIES:
        name = pattern.sub(replacement, name)
    return _RENAMED.get(name, name)


def automatic_wires(entities: Sequence[Entity], game: Game) -> Iterator[Wire]:
    """Before 1.1 a blueprint stored no copper wires, and poles joined whatever they could reach."""
    reaches = {i: game.poles[e.name].wire_reach for i, e in enumerate(entities) if e.name in game.poles}
    cell = max([1, *reaches.values()])
    seen: defaultdict[tuple[int, int], dict[tuple[float, float], int]] = defaultdict(dict)
    for i, reach in reaches.items():
        centre = entities[i].centre
        column, row = int(centre[0] // cell), int(centre[1] // cell)
        for near in product(range(column - 1, column + 2), range(row - 1, row + 2)):
            for other, j in seen[near].items():
                if math.dist(centre, other) <= min(reach, reaches[j]):
                    yield Wire(j, i)
        seen[column, row][centre] = i
