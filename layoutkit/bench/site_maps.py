"""Seeded maps with ragged patches, lakes and cliffs, and something to build on each."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from random import Random
from typing import Any

from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.site import Patch, Site

_ORES = ("iron-ore", "copper-ore", "coal", "stone", "uranium-ore")
_JOBS: tuple[dict[str, Any], ...] = (
    {"targets": {"electronic-circuit": 120}},
    {"targets": {"automation-science-pack": 20}, "tier": "early"},
    {"targets": {"plastic-bar": 120}, "mining_productivity": 0.2},
    {"targets": {"iron-ore": 1200}},
    {"targets": {"uranium-ore": 90}},
    {"targets": {"automation-science-pack": 30, "logistic-science-pack": 30}},
    {"targets": {"coal": 200}, "tier": "early"},
    {"targets": {"advanced-circuit": 30}, "tier": "late", "capacity_level": 7},
    {"targets": {"steel-plate": 20, "stone-brick": 40}, "tier": "early"},
    {"targets": {"lubricant": 300}},
    {"targets": {"military-science-pack": 20}},
    {"targets": {"sulfuric-acid": 600}, "max_tunnel": 0, "circuits": False, "mirror": False},
)


def seeded_request(seed: int) -> dict[str, Any]:
    """The jobs take turns. Every fifth map is so wide that its oil needs pumps."""
    return {**_JOBS[seed % len(_JOBS)], "site": seeded_site(seed, oil_distance=380 if seed % 5 == 2 else 0)}


def seeded_site(seed: int, oil_distance: int = 0) -> Site:
    """Patches lie anywhere, and may touch. `oil_distance` widens the map and moves the oil that much further east."""
    random = Random(seed)
    left, top = random.randint(-300, 100), random.randint(-300, 100)
    width, height = random.randint(160, 220), random.randint(140, 190)
    centres = _apart(random, (left + 22, top + 22, left + width - 23, top + height - 23), len(_ORES) + 3, 30)
    water = {tile for _ in range(2) for tile in _blob(random, centres.pop(), random.uniform(8, 15))}
    oil_x, oil_y = centres.pop()
    area = left, top, left + width + oil_distance - 1, top + height - 1
    cliffs = {tile for _ in range((width + oil_distance) * height // 3000) for tile in _cliff(random, area)}
    used = set(water)
    patches = []
    for ore, centre in zip(_ORES, centres, strict=True):
        tiles = {tile for tile in _blob(random, centre, random.uniform(13, 18)) if random.random() > 0.04} - used
        used |= tiles
        patches.append(Patch.model_validate({"name": ore, "rects": _rects(tiles)}))
    field = oil_x + oil_distance - 14, oil_y - 14, oil_x + oil_distance + 14, oil_y + 14
    for well in _apart(random, field, 12, 5):
        if well not in used:
            richness = round(random.uniform(0.6, 2.2), 2)
            patches.append(Patch.model_validate({"name": "crude-oil", "tiles": (well,), "yield": richness}))
    return Site(area=area, resources=tuple(patches), water=_rects(water), blocked=_rects(cliffs - water))


def _apart(random: Random, rect: Rect, count: int, gap: float) -> list[Tile]:
    tiles: list[Tile] = []
    while len(tiles) < count:
        tile = random.randint(rect[0], rect[2]), random.randint(rect[1], rect[3])
        if all(math.dist(tile, other) >= gap for other in tiles):
            tiles.append(tile)
    return tiles


def _blob(random: Random, centre: Tile, radius: float) -> set[Tile]:
    """A disc with a wavy, frayed edge."""
    waves = [(order, random.uniform(0, 0.35 / order), random.uniform(0, math.tau)) for order in (2, 3, 5, 7)]
    span = range(-math.ceil(1.5 * radius), math.ceil(1.5 * radius) + 1)

    def edge(angle: float) -> float:
        return radius * (1 + sum(size * math.sin(order * angle + phase) for order, size, phase in waves))

    return {
        (centre[0] + dx, centre[1] + dy)
        for dx in span
        for dy in span
        if math.hypot(dx, dy) <= edge(math.atan2(dy, dx)) + random.uniform(-0.6, 0.6)
    }


def _cliff(random: Random, area: Rect) -> Iterator[Tile]:
    """A wall three tiles thick that wanders in steps of four, as the game's cliffs do."""
    x, y = random.randint(area[0], area[2]), random.randint(area[1], area[3])
    heading = Direction(random.randrange(4))
    for _ in range(random.randint(4, 12)):
        way = heading.turned(random.choice((0, 0, 1)))
        for _ in range(4):
            x, y = way.ahead((x, y))
            yield from ((x + dx, y + dy) for dx in range(3) for dy in range(3))


def _rects(tiles: Iterable[Tile]) -> tuple[Rect, ...]:
    """The tiles as runs along each row."""
    ordered = enumerate(sorted(tiles, key=lambda tile: (tile[1], tile[0])))
    runs = ([tile for _, tile in run] for _, run in groupby(ordered, lambda t: (t[1][1], t[1][0] - t[0])))
    return tuple((*run[0], *run[-1]) for run in runs)
