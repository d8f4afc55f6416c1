"""Seeded frames with pinned ports and obstacles, each a little larger than the factory needs by itself."""

import math
import random
import time
from typing import Any

from layoutkit.bench.product_cases import products_of, request_for
from layoutkit.game.load import load_game
from layoutkit.model.errors import LayoutkitError
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.request import Request, make_request
from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_factory
from layoutkit.plan.result import Plan

_ROOM = 1.5  # the frame's area, obstacles included, over the free layout's
_BLOCKED_SHARE = 0.06
_LARGEST_OBSTACLE = 4  # tiles a side
_MACHINES = (3, 30)


class FrameTrial(Value):
    seed: int
    item: str
    width: int
    height: int
    pins: int
    obstacles: int
    cpu_seconds: float
    error: str | None = None

    def __str__(self) -> str:
        frame = f"{self.width} x {self.height}, {self.pins} pins, {self.obstacles} obstacles"
        return f"{self.seed:3} {self.item:32} {frame:34} {self.cpu_seconds:5.1f} s  {self.error or 'planned'}"


def try_frame(seed: int, **options: Any) -> FrameTrial:
    request = seeded_frame(seed, **options)
    assert request.site
    began, error = time.process_time(), None
    try:
        plan_factory(request)
    except LayoutkitError as failure:
        error = str(failure)
    left, top, right, bottom = request.site.area
    return FrameTrial(
        seed=seed,
        item=next(iter(request.targets)),
        width=right - left + 1,
        height=bottom - top + 1,
        pins=len(request.port_tiles),
        obstacles=len(request.site.blocked),
        cpu_seconds=time.process_time() - began,
        error=error,
    )


def seeded_frame(seed: int, **options: Any) -> Request:
    """Any product, with each port pinned anywhere on the edge of a frame of any likely shape."""
    chance = random.Random(f"frame {seed}")
    request = request_for([chance.choice(products_of(load_game()))], _MACHINES, seed, **options)
    free = plan_factory(request)
    width = max(7, round(math.sqrt(_ROOM * free.area * free.width / free.height * chance.uniform(0.7, 1.4))))
    height = max(7, math.ceil(_ROOM * free.area / width))
    pins = _pins(chance, free, width, height)
    site = {"area": (0, 0, width - 1, height - 1), "blocked": _obstacles(chance, width, height, [p[1] for p in pins])}
    tiles = [{"item": item, "x": x, "y": y, "direction": heading} for item, (x, y), heading in pins]
    return make_request(request, site=site, port_tiles=tiles)


def _pins(chance: random.Random, free: Plan, width: int, height: int) -> list[tuple[str, Tile, Direction]]:
    pins: list[tuple[str, Tile, Direction]] = []
    for port in (*free.inputs, *free.outputs):
        while True:
            side, x, y = chance.choice(list(Direction)), chance.randrange(1, width - 1), chance.randrange(1, height - 1)
            tile = ((x, 0), (width - 1, y), (x, height - 1), (0, y))[side]
            if all(math.dist(tile, other) >= 2 for _, other, _ in pins):
                break
        pins.append((port.item, tile, side if port in free.outputs else side.opposite))
    return pins


def _obstacles(chance: random.Random, width: int, height: int, pins: list[Tile]) -> list[Rect]:
    obstacles: list[Rect] = []
    room = _BLOCKED_SHARE * width * height
    for _ in range(width * height):
        across, down = (chance.randint(1, _LARGEST_OBSTACLE) for _ in range(2))
        left, top = chance.randint(0, width - across), chance.randint(0, height - down)
        clear = not any(left - 2 <= x <= left + across + 1 and top - 2 <= y <= top + down + 1 for x, y in pins)
        if clear and across * down <= room:
            obstacles.append((left, top, left + across - 1, top + down - 1))
            room -= across * down
    return obstacles
