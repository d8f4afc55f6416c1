"""What lies under drills and before offshore pumps."""

from collections import Counter
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Resource
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.site import Patch, Site
from layoutkit.verify.topology.grid import ahead, tiles_around


class Deposit(NamedTuple):
    resource: Resource
    tiles: int  # a drill on mixed ore gives each in proportion to these
    well_yield: float


def read_deposits(layout: Layout, game: Game, site: Site) -> dict[int, list[Deposit]]:
    """What each drill can mine. A drill with nothing under it is left out."""
    drills = [index for index, entity in enumerate(layout.entities) if entity.name in game.drills]
    ground = {tile: n for n, patch in enumerate(site.resources) for tile in _tiles(patch)} if drills else {}
    deposits: dict[int, list[Deposit]] = {}
    for index in drills:
        entity = layout.entities[index]
        drill = game.drills[entity.name]
        under = Counter(ground[tile] for tile in tiles_around(entity, drill.radius, drill.radius) if tile in ground)
        for number, tiles in under.items():
            patch = site.resources[number]
            resource = game.resources.get(patch.name)
            if resource and resource.category in drill.categories:
                deposits.setdefault(index, []).append(Deposit(resource, tiles, patch.well_yield))
    return deposits


def faces_water(pump: Entity, site: Site) -> bool:
    x, y = ahead((pump.x, pump.y), pump.direction)
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in site.water)


def _tiles(patch: Patch) -> list[Tile]:
    filled = [(x, y) for x0, y0, x1, y1 in patch.rects for x in range(x0, x1 + 1) for y in range(y0, y1 + 1)]
    return [*filled, *patch.tiles]
