"""A map in the board's own terms: what each tile bars, and what it adds to the cost of a piece."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from layoutkit.grid.board import NO_BELT, NO_BELT_TUNNEL, NO_OPEN_PIPE, NO_PIPE, NO_PIPE_TUNNEL, OUTSIDE
from layoutkit.grid.limits import MARGIN
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.routing import CLEARABLE, WALL, Costs, RoutingProblem
from layoutkit.route.standing import Standing

NO_PIECE = NO_BELT | NO_PIPE | NO_OPEN_PIPE


class WholeCosts(NamedTuple):
    """Costs as whole numbers of a `unit`, which is in hundredths."""

    piece: int
    curve: int
    underground: int
    clear: int
    beside_belt: int
    splitter: int
    tap_shift: int
    unit: int

    @classmethod
    def of(cls, costs: Costs) -> "WholeCosts":
        given = (costs.piece, costs.curve, costs.underground, costs.clear, costs.beside_belt)
        hundredths = [round(100 * cost) for cost in (*given, costs.splitter, costs.tap_shift)]
        unit = gcd(10, *hundredths)
        return cls._make([*(cost // unit for cost in hundredths), unit])

    def cost(self, units: int) -> float:
        return units * self.unit / 100


@dataclass(frozen=True, slots=True)
class Terrain:
    """Arrays have one value for each place: a tile as the board numbers it, with a margin round the map."""

    bounds: Rect
    barred: NDArray[np.uint8]
    base_cost: NDArray[np.int16]
    solid: NDArray[np.bool_]  # blocked by the map itself
    clearable: NDArray[np.bool_]
    belts: NDArray[np.bool_]  # that stand already

    @classmethod
    def empty(cls, bounds: Rect) -> "Terrain":
        size = (bounds[2] - bounds[0] + 1 + 2 * MARGIN) * (bounds[3] - bounds[1] + 1 + 2 * MARGIN)
        barred = np.full(size, OUTSIDE, np.uint8)
        terrain = cls(bounds, barred, np.zeros(size, np.int16), *(np.zeros(size, bool) for _ in range(3)))
        terrain.as_map(barred)[:] = 0
        return terrain

    @property
    def size(self) -> tuple[int, int]:
        left, top, right, bottom = self.bounds
        return right - left + 1, bottom - top + 1

    @property
    def stride(self) -> int:
        return self.bounds[2] - self.bounds[0] + 1 + 2 * MARGIN

    @property
    def ahead(self) -> tuple[int, int, int, int]:
        """What to add to a place for one step along each heading."""
        return -self.stride, 1, self.stride, -1

    def holds(self, tile: Tile) -> bool:
        left, top, right, bottom = self.bounds
        return left <= tile[0] <= right and top <= tile[1] <= bottom

    def place(self, tile: Tile) -> int:
        return (tile[1] - self.bounds[1] + MARGIN) * self.stride + tile[0] - self.bounds[0] + MARGIN

    def places(self, tiles: Iterable[Tile]) -> list[int]:
        """Of those tiles that lie on the map."""
        return [self.place(tile) for tile in tiles if self.holds(tile)]

    def tile(self, place: int) -> Tile:
        row, column = divmod(place, self.stride)
        return column - MARGIN + self.bounds[0], row - MARGIN + self.bounds[1]

    def as_map(self, values: NDArray[np.generic]) -> NDArray[np.generic]:
        """A view without the margin, indexed by row and column."""
        return values.reshape(-1, self.stride)[MARGIN:-MARGIN, MARGIN:-MARGIN]


def survey(problem: RoutingProblem, standing: Standing, costs: WholeCosts) -> Terrain:
    """The terrain on which no route can disturb what stands. Tunnels are left to `bar_tunnels`."""
    terrain = Terrain.empty(problem.bounds)
    _mark_ground(terrain, problem)
    barred, places = terrain.barred, terrain.places
    barred |= (terrain.solid if problem.clear else terrain.solid | terrain.clearable).view(np.uint8) * NO_PIECE
    if problem.clear:
        terrain.base_cost[terrain.clearable] = costs.clear
    if not standing.entities:
        return terrain
    terrain.belts[places(standing.belts)] = True
    barred[places(standing.at)] |= NO_PIECE
    barred[places(standing.working)] |= NO_PIECE
    barred[places(standing.feeders)] |= NO_BELT
    barred[places(standing.openings)] |= NO_OPEN_PIPE
    terrain.base_cost[places({way.ahead(tile) for tile in standing.belts for way in Direction})] += costs.beside_belt
    return terrain


def bar_tunnels(terrain: Terrain, standing: Standing, tunnels: Collection[str]) -> None:
    """`tunnels` names the kinds that routes may dig."""
    for end in standing.entities:
        if end.name in tunnels:
            bit = NO_BELT_TUNNEL if end.name in standing.game.belts else NO_PIPE_TUNNEL
            terrain.barred[terrain.places(standing.underground(end))] |= bit << (end.direction % 2)


def _mark_ground(terrain: Terrain, problem: RoutingProblem) -> None:
    solid, (x, y, _, _) = terrain.as_map(terrain.solid), terrain.bounds
    if problem.grid:
        cells = np.frombuffer("".join(problem.grid).encode("ascii"), np.uint8).reshape(solid.shape)
        solid[:] = cells == ord(WALL)
        terrain.as_map(terrain.clearable)[:] = cells == ord(CLEARABLE)
    terrain.clearable[terrain.places(problem.clearable)] = True
    for left, top, right, bottom in problem.avoid:
        solid[max(top - y, 0) : max(bottom - y + 1, 0), max(left - x, 0) : max(right - x + 1, 0)] = True
