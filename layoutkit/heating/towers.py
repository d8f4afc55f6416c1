"""Where a heating tower stands, with its inserter and its belt of fuel from the edge."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from layoutkit.heating.plot import Plot
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.geometry import Direction, Rect, Tile, bounding
from layoutkit.model.layout import Entity
from layoutkit.model.ratios import Heating
from layoutkit.rules.fuelling import belt_for_fuel, fuel_inserter
from layoutkit.rules.geometry import heat_openings, part

_DEEPEST = 9  # tiles from the plot's limit
_OPEN_SIDE = 6  # tiles of area that each free connection is worth


class FuelledTower(NamedTuple):
    tower: Entity
    inserter: Entity
    belt: Entity  # the last piece of its belt


def fuelled_tower(plot: Plot, heating: Heating, inside: Rect, side: Direction) -> FuelledTower:
    """The place by one side that adds least to the area `inside`, and then the one nearest the middle."""
    left, top, right, bottom = inside

    def rank(option: FuelledTower) -> tuple[int, float]:
        west, north, east, south = bounding([inside, *(entity.bounds for entity in option)])
        openings = heat_openings(option.tower, plot.game.entities[option.tower.name])
        taken = {(entity.x, entity.y) for entity in option}
        free = sum(
            plot.is_free(way.ahead(tile)) and way.ahead(tile) not in taken for tile, way in openings if way != side
        )
        area = (east - west + 1) * (south - north + 1) - _OPEN_SIDE * free if free else 1 << 40
        return area, math.dist(option.tower.centre, ((left + right) / 2, (top + bottom) / 2))

    best = min(_options(plot, heating, side), key=rank, default=None)
    if best is None:
        raise NoSolutionError(f"there is no room for a {heating.tower}")
    return best


def _options(plot: Plot, heating: Heating, side: Direction) -> Iterator[FuelledTower]:
    kind, burnt = plot.game.reactors[heating.tower], float(heating.fuel_per_minute)
    belt = belt_for_fuel(plot.catalogue, burnt)
    inserter = fuel_inserter(plot.catalogue, kind, heating.fuel, burnt, belt)
    left, top, right, bottom = plot.limits
    for corner in product(range(left, right + 1), range(top, bottom + 1)):
        if plot.holds(side.ahead(corner, _DEEPEST)):
            continue
        tower = part(kind, corner)
        own = set(tower.tiles())
        if not all(map(plot.is_free, own)):
            continue
        for tile, way in product(sorted(own), (side, side.turned(1), side.turned(-1))):
            arm, pickup = way.ahead(tile), way.ahead(tile, 2)
            if arm not in own and plot.is_free(arm) and plot.holds(pickup) and _has_lane(plot, pickup, side):
                yield FuelledTower(tower, part(inserter, arm, way), part(belt, pickup, side.opposite, heating.fuel))


def _has_lane(plot: Plot, last: Tile, side: Direction) -> bool:
    """Whether a belt from the limit to this tile would meet no other."""
    lane = [tile for step in range(2 * _DEEPEST) if plot.holds(tile := side.ahead(last, step))]
    near = (way.ahead(tile) for tile in lane for way in Direction)
    return all(map(plot.is_free, lane)) and not any(t in plot.at and plot.at[t].name in plot.game.belts for t in near)
