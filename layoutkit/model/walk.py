"""An order in which a character on foot can build entities with little walking."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from layoutkit.model.layout import Entity

_Path = NDArray[np.complex128]  # a position is x + yj

_PASSES = 4  # later passes of 2-opt gain almost nothing


def walking_stops(
    entities: Sequence[Entity], start: tuple[float, float] | None = None, cell: int = 8
) -> list[list[Entity]]:
    """Entities in groups whose centres share a square of `cell` tiles, with the groups in the order of a short walk.

    The default square lies within a character's reach from anywhere near its middle. The walk begins near `start`, or
    at the north-west corner. Within a group, entities follow a serpentine through its rows.
    """
    if not entities:
        return []
    left, top = min(entity.x for entity in entities), min(entity.y for entity in entities)
    squares: dict[tuple[float, float], list[Entity]] = defaultdict(list)
    for entity in entities:
        x, y = entity.centre
        squares[(y - top) // cell, (x - left) // cell].append(entity)
    groups = [sorted(group, key=_serpentine) for _, group in sorted(squares.items())]
    middles = [sum(complex(*entity.centre) for entity in group) / len(group) for group in groups]
    points = np.array([complex(*(start or (left, top))), *middles])
    return [groups[stop - 1] for stop in _untangled(points, _nearest_first(points))[1:]]


def walking_order(entities: Sequence[Entity], start: tuple[float, float] | None = None) -> list[Entity]:
    """The entities of `walking_stops`, one after another."""
    return [entity for group in walking_stops(entities, start) for entity in group]


def _serpentine(entity: Entity) -> tuple[int, float]:
    x, y = entity.centre
    band = math.floor(y / 2)
    return band, -x if band % 2 else x


def _nearest_first(points: _Path) -> NDArray[np.intp]:
    order = np.arange(len(points))
    for done in range(1, len(points)):
        nearest = done + int(np.abs(points[order[done:]] - points[order[done - 1]]).argmin())
        order[[done, nearest]] = order[[nearest, done]]
    return order


def _untangled(points: _Path, order: NDArray[np.intp]) -> NDArray[np.intp]:
    """2-opt on an open path with a fixed start: reverse a stretch wherever that shortens the walk."""
    for _ in range(_PASSES):
        for first in range(1, len(order) - 1):
            before, rest = points[order[first - 1]], points[order[first:]]
            gain = abs(rest[0] - before) - np.abs(rest - before)
            gain[:-1] += np.abs(np.diff(rest)) - np.abs(rest[1:] - rest[0])
            if gain.max() > 1e-9:
                stretch = slice(first, first + int(gain.argmax()) + 1)
                order[stretch] = order[stretch][::-1]
    return order
