"""A quick proof that a net is cut off, for maps too large to search to the end."""

import numpy as np
from numpy.typing import NDArray

from layoutkit.grid.board import NO_BELT, NO_PIPE, OUTSIDE
from layoutkit.jit.decorators import entry
from layoutkit.route.task import Demand, Task

_UNSEEN, _BLOCKED, _EDGE = 0, -1, -2


class Regions:
    """Free tiles share a region if a piece or a tunnel could lead from one to the other, whatever their headings."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._labels: dict[tuple[bool, int], NDArray[np.int32]] = {}

    def cuts_off(self, demand: Demand) -> bool:
        labels = self._labelled(demand.is_fluid, max(demand.reach, 1))
        ends = demand.end_places(self._task.terrain)
        return not set.intersection(*({int(labels[place]) for place in end} for end in ends))

    def _labelled(self, fluid: bool, reach: int) -> NDArray[np.int32]:
        if (fluid, reach) not in self._labels:
            terrain = self._task.terrain
            labels = np.where(terrain.barred & (NO_PIPE if fluid else NO_BELT), _BLOCKED, _UNSEEN).astype(np.int32)
            labels[terrain.barred == OUTSIDE] = _EDGE
            labels[[place for demand in self._task.demands for place in demand.opened]] = _UNSEEN
            flood(labels, np.empty_like(labels), terrain.stride, reach)
            self._labels[fluid, reach] = labels
        return self._labels[fluid, reach]


@entry
def flood(labels: NDArray[np.int32], stack: NDArray[np.int32], stride: int, reach: int) -> None:
    """Label each unseen place with the first place of its region."""
    for first in range(len(labels)):
        if labels[first] != _UNSEEN:
            continue
        labels[first], stack[0], size = first, first, 1
        while size:
            size -= 1
            place = stack[size]
            for forward in (-stride, 1, stride, -1):
                for distance in range(1, reach + 1):
                    other = place + distance * forward
                    if labels[other] == _UNSEEN:
                        labels[other], stack[size] = first, other
                        size += 1
                    if labels[other] != _BLOCKED:
                        break
