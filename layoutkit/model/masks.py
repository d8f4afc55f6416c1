"""Maps as arrays, indexed `[x, y]`."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from layoutkit.model.geometry import Rect, Tile

Mask = NDArray[np.bool_]
Field = NDArray[np.int32]

FAR = 1_000_000  # the distance to what cannot be reached


def window(rect: Rect, margin: int = 0) -> tuple[slice, slice]:
    left, top, right, bottom = rect
    return (
        slice(max(0, left - margin), max(0, right + margin + 1)),
        slice(max(0, top - margin), max(0, bottom + margin + 1)),
    )


def tiles_of(mask: Mask) -> Iterator[Tile]:
    return ((x, y) for x, y in np.argwhere(mask).tolist())


def tiles_within(mask: Mask, rect: Rect, margin: int) -> Iterator[Tile]:
    """The mask's tiles in a rectangle that is grown by `margin`."""
    columns, rows = window(rect, margin)
    return ((x + columns.start, y + rows.start) for x, y in tiles_of(mask[columns, rows]))


def mask_of(tiles: Iterable[Tile], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, np.bool_)
    for tile in tiles:
        mask[tile] = True
    return mask


def count_in(values: Mask | Field, width: int, height: int, margin: int = 0) -> NDArray[np.int64]:
    """For each tile, the sum over the rectangle whose north-west corner it is, grown by `margin`."""
    across, down = width + 2 * margin, height + 2 * margin
    padded = np.pad(values, ((margin + 1, width + margin - 1), (margin + 1, height + margin - 1)))
    sums: NDArray[np.int64] = padded.cumsum(0, np.int64).cumsum(1)
    return sums[across:, down:] - sums[:-across, down:] - sums[across:, :-down] + sums[:-across, :-down]


def corners_within(mask: Mask, width: int, height: int) -> Mask:
    """The north-west corners of the rectangles that lie wholly within the mask."""
    inside: Mask = count_in(mask, width, height) == width * height
    return inside


def steps_from(passable: Mask, sources: Mask, goals: Mask | None = None) -> Field:
    """Breadth-first search: the steps from the nearest source to each tile. With `goals`, as far as the nearest one."""
    unseen = np.pad(passable, 1)
    steps = np.full(unseen.shape, FAR, np.int32)
    neighbours = np.array([-1, 1, -unseen.shape[1], unseen.shape[1]])
    front, distance = np.flatnonzero(np.pad(sources, 1) & unseen), 0
    ends = None if goals is None else np.pad(goals, 1)
    while front.size:
        steps.flat[front], unseen.flat[front] = distance, False
        if ends is not None and ends.flat[front].any():
            break
        front = (front[:, None] + neighbours).ravel()
        front = np.unique(front[unseen.flat[front]])
        distance += 1
    return steps[1:-1, 1:-1]
