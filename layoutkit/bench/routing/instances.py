"""The benchmark's instances. Each is made from its name, so the set is the same everywhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from layoutkit.bench.routing.branching import balancer, taps, trees
from layoutkit.bench.routing.built_up import built_up
from layoutkit.bench.routing.planted import ITEMS, Plantation
from layoutkit.model.geometry import Direction
from layoutkit.model.routing import RoutingProblem

Json = dict[str, Any]

TIME_LIMIT = 20  # seconds for each instance


def maze(size: int, nets: int, random: Random) -> Json:
    """One belt from corner to corner. Corridors and walls are two tiles wide."""
    rooms, pitch = (size + 1) // 4, 4
    free = [[False] * size for _ in range(size)]
    trail, seen = [(0, 0)], {(0, 0)}
    while trail:
        room = trail[-1]
        beside = [other for way in Direction if min(other := way.ahead(room)) >= 0 and max(other) < rooms]
        fresh = [other for other in beside if other not in seen]
        other = random.choice(fresh or beside)
        if fresh or random.random() < 0.1:  # a few loops give it more than one way
            (left, right), (top, bottom) = sorted((room[0], other[0])), sorted((room[1], other[1]))
            for y in range(top * pitch, bottom * pitch + 2):
                free[y][left * pitch : right * pitch + 2] = [True] * ((right - left) * pitch + 2)
        if fresh:
            seen.add(other)
            trail.append(other)
        else:
            trail.pop()
    last = (rooms - 1) * pitch + 1
    net = {"item": ITEMS[0], "from": [0, 0, "east"], "to": [last, last, "east"]}
    return {"grid": ["".join("#."[cell] for cell in row) for row in free], "nets": [net]}


def closed_maze(size: int, nets: int, random: Random) -> Json:
    return {**maze(size, nets, random), "max_tunnel": 0}


def crossing(size: int, nets: int, random: Random) -> Json:
    """Belts from the west side to the east in reversed order, so that each crosses every other."""
    west, east = ([i * size // nets + random.randrange(2) for i in range(nets)] for _ in range(2))
    belts = [
        {"item": ITEMS[i % len(ITEMS)], "from": [0, west[i], "east"], "to": [size - 1, east[-1 - i], "east"]}
        for i in range(nets)
    ]
    return {"grid": ["." * size] * size, "nets": belts}


def plantation(size: int, belts: int, fluids: int, random: Random) -> Plantation:
    planted = Plantation(size, random)
    for number in range(fluids):
        planted.plant_pipes(min(size, 40) * 3 // 4, branches=1 - number % 2)
    for number in range(belts):
        planted.plant_belt(max(min(size, 32) * 2 * (belts - number) // belts, 6))  # shorter as room runs out
    return planted


def dense(size: int, nets: int, random: Random) -> Json:
    return plantation(size, nets, 0, random).problem(walls=0.4)


def pipes(size: int, nets: int, random: Random) -> Json:
    return plantation(size, nets // 2, nets - nets // 2, random).problem(walls=0.2)


_FAMILIES: Mapping[str, Callable[[int, int, Random], Json]] = {
    "maze": maze, "closed-maze": closed_maze, "crossing": crossing, "dense": dense, "pipes": pipes, "factory": built_up,
    "tree": trees, "tap": taps, "balancer": balancer,
}  # fmt: skip
# The size, the nets to aim for, and how many seeds.
_SHAPES = {
    "maze": ((16, 1, 2), (32, 1, 2), (64, 1, 2), (128, 1, 2), (256, 1, 2), (512, 1, 2)),
    "closed-maze": ((16, 1, 1), (32, 1, 1), (64, 1, 1), (128, 1, 1), (256, 1, 2), (512, 1, 2)),
    "crossing": ((8, 2, 3), (8, 3, 4), (12, 3, 3), (12, 4, 2), (16, 6, 2), (32, 12, 3), (64, 24, 2), (128, 32, 1)),
    "dense": ((8, 8, 6), (10, 10, 5), (12, 12, 5), (16, 18, 4), (24, 36, 2), (32, 50, 2), (64, 120, 1), (128, 160, 1)),
    "pipes": ((8, 3, 6), (10, 4, 5), (12, 5, 5), (16, 7, 3), (32, 14, 2), (64, 28, 1), (256, 60, 1)),
    "factory": ((16, 3, 5), (24, 4, 5), (32, 8, 4), (64, 16, 3), (128, 24, 2), (256, 24, 1), (512, 24, 1)),
    "tree": ((16, 2, 4), (24, 4, 3), (32, 8, 2), (64, 16, 1)),
    "tap": ((20, 3, 4), (32, 6, 3), (48, 10, 2), (64, 16, 1)),
    "balancer": ((18, 3, 2), (18, 4, 2), (32, 6, 2), (40, 8, 2), (112, 16, 1)),
}
FAMILIES = tuple(_FAMILIES)


@dataclass(frozen=True, slots=True)
class Instance:
    family: str
    size: int
    nets: int
    seed: int

    @property
    def name(self) -> str:
        return f"{self.family}-{self.size}-{self.nets}-{self.seed}"

    def problem(self) -> RoutingProblem:
        fields = _FAMILIES[self.family](self.size, self.nets, Random(self.name))
        return RoutingProblem.model_validate({**fields, "time_limit": TIME_LIMIT})


INSTANCES = tuple(
    Instance(family, size, nets, seed)
    for family, shapes in _SHAPES.items()
    for size, nets, seeds in shapes
    for seed in range(seeds)
)
