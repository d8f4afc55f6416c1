"""The map as arrays, and what has been built on it so far.

Arrays are indexed `[x, y]`. Everything in this package works in the arrays' coordinates, and the finished plan is
moved by `origin`.
"""

from collections.abc import Collection, Iterable, Set
from copy import copy

import numpy as np

from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import Mask, corners_within, count_in, tiles_of, window
from layoutkit.model.site import Site
from layoutkit.route.standing import Standing
from layoutkit.site.base import touched_tiles, tunnelled_tiles

BORDER = 12  # barred tiles round the area, so that a look at a neighbour needs no bounds check
MAX_TILES = 2048 * 2048
_ELBOW_ROOM = 300  # how far past the outermost resource or water anything is built


class NoRoomError(NoSolutionError):
    """Something did not fit, or could not be joined up. Another arrangement still may."""


class Ground:
    """`barred` tiles can never be built on, and `taken` ones are. The gaps within a building, `indoors`, are left to
    poles; `kept` tiles to poles, belts and pipes; and `reserved` ones to belts and pipes.
    """

    def __init__(self, site: Site, game: Game, pins: Collection[Tile] = (), base: Layout | None = None) -> None:
        base = base or Layout(())
        left, top, right, bottom = area = _useful_area(site, [*pins, *((e.x, e.y) for e in base.entities)])
        self.origin = left - BORDER, top - BORDER
        self.shape = right - left + 1 + 2 * BORDER, bottom - top + 1 + 2 * BORDER
        self.water = self._mask(site.water)
        self.land = self._mask([area]) & ~self.water & ~self._mask(site.blocked)
        # The Factorio Learning Environment builds nothing on a tile with water to its east or south.
        self.barred = ~self.land | (count_in(self.water, 2, 2) > 0)
        self.taken, self.indoors, self.kept, self.reserved = (self._mask([]) for _ in range(4))
        self.deposits: dict[str, Mask] = {}
        self.yields: dict[Tile, float] = {}
        for patch in site.resources:
            mask = self._mask([*patch.rects, *((x, y, x, y) for x, y in patch.tiles)])
            self.deposits[patch.name] = self.deposits.get(patch.name, mask) | mask
            if game.items[game.resources[patch.name].products[0].item].fluid:
                self.yields |= dict.fromkeys(tiles_of(mask), patch.well_yield)
        near = (e for e in base.shifted(-self.origin[0], -self.origin[1]).entities if any(map(self.holds, e.tiles())))
        self.standing = Standing(list(near), game)
        self._keep_off(self.standing, {self.in_arrays(pin) for pin in pins})

    def _keep_off(self, standing: Standing, pins: Set[Tile]) -> None:
        """Buildings keep a tile away from what stands. The router knows how near a line may come."""
        self.take(standing.entities, 1)
        unknown = [tile for tile, entity in standing.at.items() if entity.name not in standing.game.entities]
        for tile in filter(self.holds, (*unknown, *(touched_tiles(standing) - pins))):
            self.barred[tile] = self.kept[window((*tile, *tile), 1)] = True
        for tile in filter(self.holds, tunnelled_tiles(standing)):
            self.kept[tile] = True

    def holds(self, tile: Tile) -> bool:
        return 0 <= tile[0] < self.shape[0] and 0 <= tile[1] < self.shape[1]

    def is_buildable(self, tile: Tile) -> bool:
        return self.holds(tile) and not self.barred[tile]

    def cleared(self) -> "Ground":
        """The same map, to build on afresh."""
        other = copy(self)
        other.indoors, other.reserved = self._mask([]), self._mask([])
        other.barred, other.taken, other.kept = self.barred.copy(), self.taken.copy(), self.kept.copy()
        return other

    @property
    def free(self) -> Mask:
        """Where a belt or pipe may go."""
        return ~(self.barred | self.taken | self.indoors)

    @property
    def open(self) -> Mask:
        """Where a building may go."""
        return self.free & ~(self.kept | self.reserved)

    def take(self, entities: Iterable[Entity], margin: int = 0) -> None:
        for entity in entities:
            self.taken[window(entity.bounds)] = True
            self.kept[window(entity.bounds, margin)] = True

    def reserve(self, tile: Tile, outwards: Direction, depth: int = 2) -> None:
        """Leave a way open from a tile where a line starts or stops."""
        for distance in range(depth):
            x, y = outwards.ahead(tile, distance)
            self.reserved[x, y] = True
            self.kept[window((x, y, x, y), 1)] = True

    def on_map(self, tile: Tile) -> Tile:
        return tile[0] + self.origin[0], tile[1] + self.origin[1]

    def in_arrays(self, tile: Tile) -> Tile:
        return tile[0] - self.origin[0], tile[1] - self.origin[1]

    def _mask(self, rects: Iterable[Rect]) -> Mask:
        mask = np.zeros(self.shape, np.bool_)
        x, y = self.origin
        for left, top, right, bottom in rects:
            mask[window((left - x, top - y, right - x, bottom - y))] = True
        return mask


def _useful_area(site: Site, pins: Iterable[Tile]) -> Rect:
    """The part of the area that is near anything of use."""
    rects = [*site.water, *(rect for patch in site.resources for rect in patch.rects)]
    rects += [(x, y, x, y) for patch in site.resources for x, y in patch.tiles]
    rects += [(x, y, x, y) for x, y in pins]
    left, top, right, bottom = site.area
    inside = [r for r in rects if r[0] <= right and r[2] >= left and r[1] <= bottom and r[3] >= top]
    lefts, tops, rights, bottoms = zip(*inside or [(left, top, left, top)], strict=True)
    left, top = max(left, min(lefts) - _ELBOW_ROOM), max(top, min(tops) - _ELBOW_ROOM)
    right, bottom = min(right, max(rights) + _ELBOW_ROOM), min(bottom, max(bottoms) + _ELBOW_ROOM)
    if (right - left + 1) * (bottom - top + 1) > MAX_TILES:
        raise InputError(
            f"The site's resources and water are spread over {right - left + 1:,} x {bottom - top + 1:,} tiles, and "
            f"the limit is {MAX_TILES:,} tiles. Narrow its `area` to the patches that the factory should use."
        )
    return left, top, right, bottom


def crossable(barred: Mask, gap: int) -> Mask:
    """The open tiles, and the obstacles that a tunnel or wire over `gap` tiles gets past."""

    def thick(width: int, height: int) -> Mask:
        corners = corners_within(barred, width, height)
        covered: Mask = count_in(corners[::-1, ::-1], width, height)[::-1, ::-1] > 0
        return covered

    passable = np.zeros_like(barred)
    inner = slice(BORDER, -BORDER), slice(BORDER, -BORDER)
    passable[inner] = ~(thick(gap + 1, 1) & thick(1, gap + 1))[inner]
    return passable
