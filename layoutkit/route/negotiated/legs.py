"""What growing a belt tree needs of the board: one leg at a time, and what a tile would cost."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from layoutkit.grid.board import BELT, BELTS, DEAD_END, NO_BELT, OUTSIDE, SURFACE
from layoutkit.grid.search import ANY, PORT, STRAIGHT
from layoutkit.jit.records import as_numpy
from layoutkit.route.negotiated import kernels
from layoutkit.route.negotiated.kernels import Flags, Rows, Workbench
from layoutkit.route.task import Start, Step, Task

Choice = tuple[int, int, int, int]
"""A start or a goal, as `seek_belt` takes it."""


def start_row(start: Start, cost: int = 0) -> Choice:
    return start.place, start.heading, ANY if start.turns else STRAIGHT if start.digs else PORT, cost


class Legs:
    """The net's own ends are barred to every leg but their own."""

    def __init__(self, bench: Workbench, rows: Rows, task: Task, net: int) -> None:
        self.task, self.demand, self.ahead = task, task.demands[net], task.terrain.ahead
        self.searches = 0
        self.ends = {end[0] for end in self.demand.end_places(task.terrain) if len(end) == 1}
        self._bench, self._rows, self._net, board = bench, rows, net, bench.board
        self._barred, self._base_cost = board.barred, board.base_cost
        self._users, self._overlap_costs = as_numpy(board.layers), as_numpy(board.overlap_costs)
        self._stride = task.terrain.stride

    def distance(self, a: int, b: int) -> int:
        return abs(a // self._stride - b // self._stride) + abs(a % self._stride - b % self._stride)

    def is_free(self, place: int, opened: Collection[int] = ()) -> bool:
        return not self._barred[place] & NO_BELT and (place not in self.ends or place in opened)

    def may_spill_on(self, place: int) -> bool:
        return self._barred[place] != OUTSIDE and not self.task.terrain.belts[place] and place not in self.ends

    def piece_cost(self, place: int) -> int:
        crowd = self._overlap_cost(SURFACE, SURFACE, place) + self._overlap_cost(DEAD_END, DEAD_END, place)
        return self.task.costs.piece + self._base_cost[place] + crowd

    def spill_cost(self, place: int) -> int:
        return self._overlap_cost(BELTS, DEAD_END, place)

    def _overlap_cost(self, layer: int, resource: int, place: int) -> int:
        users: int = self._users.item(layer, place)
        return users and users * int(self._overlap_costs.item(resource, place))

    def seek(self, starts: Iterable[Choice], goals: Iterable[Choice], opened: Collection[int]) -> list[Step] | None:
        closed = {place: self._barred[place] for place in self.ends if place not in opened}
        for place in closed:
            self._barred[place] |= NO_BELT
        firsts, lasts = (np.array(list(each), np.int64).reshape(-1, 4) for each in (starts, goals))
        count = kernels.seek_belt(self._bench, firsts, lasts, self._rows)
        for place, before in closed.items():
            self._barred[place] = before
        self.searches += 1
        return None if count < 0 else list(map(tuple, self._rows[:count].tolist()))

    @contextmanager
    def beside(self, steps: Sequence[Step], dead_ends: Collection[int] = ()) -> Iterator[tuple[int, int]]:
        """With steps on the board for the while. Gives what they add to its objective, and to its overlaps."""
        board, (rows, flags) = self._bench.board, as_rows(steps, dead_ends)
        objective, overlaps = board.objective, board.overlaps
        kernels.lay_path(self._bench, self._net, BELT, flags, rows, 1)
        try:
            yield board.objective - objective, board.overlaps - overlaps
        finally:
            kernels.lay_path(self._bench, self._net, BELT, flags, rows, -1)

    def onward(self, step: Step) -> tuple[int, int]:
        """The place that a step points at, and its heading."""
        place, _, heading, span = step
        return place + (span + 1) * self.ahead[heading], heading


def as_rows(steps: Sequence[Step], dead_ends: Collection[int]) -> tuple[Rows, Flags]:
    flags = np.zeros(len(steps), bool)
    flags[list(dead_ends)] = True
    return np.array(steps, np.int64).reshape(-1, 4), flags
