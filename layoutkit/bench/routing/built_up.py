"""Instances among existing entities: a town of small works, whose ports the nets join."""

from collections import defaultdict
from random import Random
from typing import Any

from layoutkit.bench.routing.planted import ITEMS

Json = dict[str, Any]

LOT = 8  # tiles along the side of each works


def built_up(size: int, nets: int, random: Random) -> Json:
    town = _Town(random)
    works = (town.assembler, town.assembler, town.mine, town.belt, town.belt, town.plant, town.tank, town.copse)
    lots = [(x, y) for y in range(0, size - LOT + 1, LOT) for x in range(0, size - LOT + 1, LOT)]
    random.shuffle(lots)
    for number, (x, y) in enumerate(lots):
        works[number % len(works)](x + random.randrange(2), y + random.randrange(2))
    fluid = [{"item": "water", "tiles": town.take("water", 3)}] if len(town.ports["water"]) > 1 else []
    count = nets - len(fluid)
    pairs = zip(town.take("from", count), town.take("to", count), strict=False)
    belts = [{"item": ITEMS[number % len(ITEMS)], "from": a, "to": b} for number, (a, b) in enumerate(pairs)]
    ground = {"area": [0, 0, size - 1, size - 1], "clearable": town.trees, "clear": True}
    return {**ground, "existing": town.entities, "nets": belts + fluid}


class _Town:
    """Each works lies within 7 tiles of the corner that it is given, with its ports."""

    def __init__(self, random: Random) -> None:
        self.entities: list[Json] = []
        self.trees: list[list[int]] = []
        self.ports: dict[str, list[Json]] = defaultdict(list)
        self._random = random

    def take(self, role: str, count: int) -> list[Json]:
        return self._random.sample(self.ports[role], min(count, len(self.ports[role])))

    def assembler(self, x: int, y: int) -> None:
        row = y + 2 + self._random.randrange(3)
        self._add("assembling-machine-2", x + 2, y + 2, recipe="iron-gear-wheel")
        self._add("inserter", x + 1, row, "west")
        self._add("inserter", x + 3, y + 5, "north")
        self._add("small-electric-pole", x + 2, y + 5)
        self.ports["to"].append({"pickup": [x + 1, row]})
        self.ports["from"].append({"drop": [x + 3, y + 5]})

    def mine(self, x: int, y: int) -> None:
        self._add("electric-mining-drill", x + 2, y + 2, self._facing())
        self.ports["from"].append({"drop": [x + 3, y + 3]})

    def belt(self, x: int, y: int) -> None:
        """Two lines that cross, one under the other."""
        for along in range(1, 6):
            self._add("transport-belt", x + along, y + 3, "east")
        self._add("underground-belt", x + 3, y + 1, "south", tunnel="input")
        self._add("underground-belt", x + 3, y + 5, "south", tunnel="output")
        self.ports["to"].append({"belt": [x + self._random.choice((1, 4)), y + 3]})
        self.ports["from"].append({"belt": [x + 5, y + 3]})

    def plant(self, x: int, y: int) -> None:
        self._add("chemical-plant", x + 2, y + 2, self._facing(), recipe="heavy-oil-cracking")
        self.ports["water"].append({"fluid": [x + 3, y + 3]})

    def tank(self, x: int, y: int) -> None:
        self._add("storage-tank", x + 2, y + 1, carries=["water"])
        for along in range(1, 6):
            self._add("pipe", x + along, y + 6, carries=["steam"])
        self.ports["water"].append({"fluid": [x + 3, y + 2]})

    def copse(self, x: int, y: int) -> None:
        self.trees += [[x + dx, y + dy] for dx in range(1, 7) for dy in range(1, 7) if self._random.random() < 0.6]

    def _facing(self) -> str:
        return self._random.choice(("north", "east", "south", "west"))

    def _add(self, name: str, x: int, y: int, direction: str = "north", **more: object) -> None:
        self.entities.append({"name": name, "x": x, "y": y, "direction": direction, **more})
