"""The live map, as a site on which FLE's tools can build."""

import math
from dataclasses import replace

from layoutkit import InputError, Patch, Rect, Site, Tile, write_blueprint
from layoutkit_fle.ground import bounds_of, inside, rects_of, tiles_in
from layoutkit_fle.survey import Surveyor

SIGHT = 120
"""How far from the character resources are looked for."""
_ELBOW_ROOM = 28
_LONGEST_SIDE = 1024


def live_site(surveyor: Surveyor, area: Rect | None = None) -> Site:
    """By default the area holds the resources and the buildings in sight, with some open ground round them."""
    area = _chosen_area(surveyor) if area is None else checked_area(area)
    left, top, right, bottom = area
    terrain, scene = surveyor.terrain(area), surveyor.scene(area)
    beyond = (right + 1, top, right + 1, bottom + 1), (left, bottom + 1, right, bottom + 1)
    water = terrain.water.union(*(surveyor.terrain(edge).water for edge in beyond))
    blocked = refused_shore(water) | (water - terrain.open_water) | set(scene.obstacles)
    cargo = surveyor.cargo(area) if scene.standing else {}
    return Site(
        area=area,
        resources=terrain.resources,
        water=rects_of(terrain.open_water),
        blocked=rects_of(inside(blocked - terrain.open_water, area)),
        blueprint=write_blueprint(scene.layout(surveyor.game), surveyor.game) if scene.standing else None,
        existing=tuple(replace(scene.at[tile], carries=items) for tile, items in cargo.items() if tile in scene.at),
    )


def checked_area(area: Rect) -> Rect:
    left, top, right, bottom = area if _is_rect(area) else (0, 0, -1, -1)
    if not (0 <= right - left < _LONGEST_SIDE and 0 <= bottom - top < _LONGEST_SIDE):
        raise InputError(f"Give the area as [left, top, right, bottom] in whole tiles, at most {_LONGEST_SIDE} a side.")
    return left, top, right, bottom


def refused_shore(water: set[Tile]) -> set[Tile]:
    """Land on which FLE places nothing, because its water check reaches one tile too far east and south."""
    return tiles_in((x - 1, y - 1, x, y) for x, y in water) - water


def patch_tiles(patch: Patch) -> set[Tile]:
    return tiles_in(patch.rects) | set(patch.tiles)


def sight(surveyor: Surveyor, reach: int = SIGHT) -> Rect:
    x, y = surveyor.state().position
    return bounds_of([(math.floor(x), math.floor(y))], reach)


def _is_rect(area: object) -> bool:
    return isinstance(area, list | tuple) and len(area) == 4 and all(isinstance(edge, int) for edge in area)


def _chosen_area(surveyor: Surveyor) -> Rect:
    seen = sight(surveyor)
    terrain = surveyor.terrain(seen)
    ore = {tile for patch in terrain.resources for tile in patch_tiles(patch)}
    built = surveyor.scene(seen).at.keys()
    if not (ore or built):
        raise InputError(f"No resource lies within {SIGHT} tiles of the character. Move closer, or give an `area`.")
    left, top, right, bottom = bounds_of(ore or built)
    middle = (left + right) / 2, (top + bottom) / 2
    shore = sorted(terrain.open_water, key=lambda tile: (math.dist(tile, middle), tile))[:30]
    core = bounds_of([*ore, *shore, *built])
    obstacles = set(surveyor.scene(bounds_of([core[:2], core[2:]], _ELBOW_ROOM)).obstacles)
    return _grown(core, obstacles)


def _grown(area: Rect, obstacles: set[Tile]) -> Rect:
    """Each side moves outwards until it meets a line that is more obstacle than ground."""
    edges = list(area)
    for _ in range(_ELBOW_ROOM):
        for side, step in enumerate((-1, -1, 1, 1)):
            line = list(edges)
            line[side % 2] = line[side % 2 + 2] = edges[side] + step
            tiles = tiles_in([(line[0], line[1], line[2], line[3])])
            if 2 * len(tiles & obstacles) < len(tiles):
                edges[side] += step
    return edges[0], edges[1], edges[2], edges[3]
