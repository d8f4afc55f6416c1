"""The map as arrays, and what has been built on it so far.

Arrays are indexed `[x, y]`. Everything in this package works in the arrays' coordinates, and the finished plan is
moved by `origin`.
"""

from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np
from numpy.typing import NDArray

from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.site import Site

Mask = NDArray[np.bool_]
Field = NDArray[np.int32]

FAR = 1_000_000  # the distance to what cannot be reached
BORDER = 12  # barred tiles round the area, so that a look at a neighbour needs no bounds check
MAX_TILES = 2048 * 2048
_ELBOW_ROOM = 300  # how far past the outermost resource or water anything is built


class NoRoomError(NoSolutionError):
    """Something did not fit, or could not be joined up. Another arrangement still may."""


class Ground:
    """`barred` tiles can never be built on, and `taken` ones are. The gaps within a building, `indoors`, are left to
    poles; `kept` tiles to poles, belts and pipes; and `reserved` ones to belts and pipes.
    """

    def __init__(self, site: Site, game: Game) -> None:
        left, top, right, bottom = area = _useful_area(site)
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

    def cleared(self) -> "Ground":
        """The same map with nothing on it."""
        other = copy(self)
        other.taken, other.indoors, other.kept, other.reserved = (self._mask([]) for _ in range(4))
        other.barred = self.barred.copy()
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
            rect = entity.x, entity.y, entity.x + entity.width - 1, entity.y + entity.height - 1
            self.taken[window(rect)] = True
            self.kept[window(rect, margin)] = True

    def reserve(self, tile: Tile, outwards: Direction, depth: int = 2) -> None:
        """Leave a way open from a tile where a line starts or stops."""
        for distance in range(depth):
            x, y = outwards.ahead(tile, distance)
            self.reserved[x, y] = True
            self.kept[window((x, y, x, y), 1)] = True

    def on_map(self, tile: Tile) -> Tile:
        return tile[0] + self.origin[0], tile[1] + self.origin[1]

    def _mask(self, rects: Iterable[Rect]) -> Mask:
        mask = np.zeros(self.shape, np.bool_)
        x, y = self.origin
        for left, top, right, bottom in rects:
            mask[window((left - x, top - y, right - x, bottom - y))] = True
        return mask


def _useful_area(site: Site) -> Rect:
    """The part of the area that is near anything of use."""
    rects = [*site.water, *(rect for patch in site.resources for rect in patch.rects)]
    rects += [(x, y, x, y) for patch in site.resources for x, y in patch.tiles]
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


def window(rect: Rect, margin: int = 0) -> tuple[slice, slice]:
    left, top, right, bottom = rect
    return (
        slice(max(0, left - margin), max(0, right + margin + 1)),
        slice(max(0, top - margin), max(0, bottom + margin + 1)),
    )


def tiles_of(mask: Mask) -> Iterator[Tile]:
    return ((x, y) for x, y in np.argwhere(mask).tolist())


def count_in(values: Mask | Field, width: int, height: int, margin: int = 0) -> NDArray[np.int64]:
    """For each tile, the sum over the rectangle whose north-west corner it is, grown by `margin`."""
    across, down = width + 2 * margin, height + 2 * margin
    padded = np.pad(values, ((margin + 1, width + margin - 1), (margin + 1, height + margin - 1)))
    sums: NDArray[np.int64] = padded.cumsum(0, np.int64).cumsum(1)
    return sums[across:, down:] - sums[:-across, down:] - sums[across:, :-down] + sums[:-across, :-down]


def fits(mask: Mask, width: int, height: int) -> Mask:
    """The north-west corners of the rectangles that lie wholly within the mask."""
    inside: Mask = count_in(mask, width, height) == width * height
    return inside


def crossable(barred: Mask, gap: int) -> Mask:
    """The open tiles, and the obstacles that a tunnel or wire over `gap` tiles gets past."""

    def thick(width: int, height: int) -> Mask:
        corners = fits(barred, width, height)
        covered: Mask = count_in(corners[::-1, ::-1], width, height)[::-1, ::-1] > 0
        return covered

    passable = np.zeros_like(barred)
    inner = slice(BORDER, -BORDER), slice(BORDER, -BORDER)
    passable[inner] = ~(thick(gap + 1, 1) & thick(1, gap + 1))[inner]
    return passable


def spread(passable: Mask, sources: Mask, goals: Mask | None = None) -> Field:
    """The steps from the nearest source to each tile. With `goals`, only as far out as the nearest of them."""
    steps = np.full(passable.size, FAR, np.int32)
    unseen = passable.flatten()
    neighbours = np.array([-1, 1, -passable.shape[1], passable.shape[1]])
    front = np.flatnonzero(sources & passable)
    distance = 0
    while front.size:
        steps[front], unseen[front] = distance, False
        if goals is not None and goals.flat[front].any():
            break
        front = (front[:, None] + neighbours).ravel()
        front = np.unique(front[unseen[front]])
        distance += 1
    return steps.reshape(passable.shape)


def mask_of(tiles: Iterable[Tile], shape: tuple[int, int]) -> Mask:
    mask = np.zeros(shape, np.bool_)
    for tile in tiles:
        mask[tile] = True
    return mask
