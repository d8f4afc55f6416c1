"""One tree of heat pipes that passes everything which freezes: a Steiner heuristic by farthest insertion.

Each step takes the frozen entity that is farthest from the tree, and joins it by the cheapest path. Tiles beside other
frozen entities are cheaper, so the long first paths run along the belts, and the last ones are stubs.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from layoutkit.heating.plot import Plot
from layoutkit.heating.tunnels import dig_at
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity
from layoutkit.rules.geometry import heat_openings, part
from layoutkit.rules.heat import warming_tiles

# What a tile of a path costs.
_PIPE, _TURN = 1.0, 0.4
_WARMING, _LEAST = 0.3, 0.3  # less for each frozen entity beside it, down to the least
_NEW_TUNNEL, _LONGER_TUNNEL, _MOVED_POLE = 5.0, 1.5, 10.0
_CLAIMED = 0.15  # for one that was cleared for heat already
_CLASH, _CLASH_WITH_INSERTER, _CLASH_WITH_BLOCK, _REFUSED = 15.0, 22.0, 45.0, 40.0
_OUTSIDE = 3.0  # for each tile past the layout's edge
_SHORTCUT_TILE, _LEAST_SAVING, _PIPES_PER_SHORTCUT = 3, 12, 50  # in tiles of the way that heat takes
_MOST_SETBACKS = 8  # paths to one entity that their own tunnels may block


class FrozenError(NoSolutionError):
    """No heat pipe gets to an entity."""

    def __init__(self, entity: Entity) -> None:
        super().__init__(f"no heat pipe gets to the {entity.name} on [{entity.x}, {entity.y}]")
        self.entity = entity


class Bargain(NamedTuple):
    """Where the placer can move things aside, and how earlier rounds went."""

    bounds: Rect
    claimed: Set[Tile]
    refusals: Mapping[Tile, int]


class HeatTree:
    def __init__(self, plot: Plot, inside: Rect, control: Control, bargain: Bargain | None = None) -> None:
        """Tiles that are not `inside` make the factory larger. With a `bargain`, pipes may lie over other things."""
        self._bargain = bargain
        self.clashes: set[Tile] = set()
        self._plot, self._inside, self._control = plot, inside, control
        self._pipe = plot.catalogue.heat_pipe
        self.pipes: dict[Tile, Entity] = {}
        self.spared: dict[Tile, Entity] = {}  # what is left frozen for now
        self._joints: set[Tile] = set()  # where a new pipe would join a source
        self._sources: set[Tile] = set()
        self._warm = Counter[Tile]()  # the pipes and sources that reach each tile
        self._freezes = {name for name, kind in plot.game.entities.items() if kind.heating_watts}
        self._around = list(warming_tiles(part(self._pipe, (0, 0)), self._pipe))
        self._fixed: set[Tile] = set()

    def add_source(self, source: Entity) -> None:
        """A heating tower that stands on the plot."""
        joints = [side.ahead(tile) for tile, side in heat_openings(source, self._plot.game.entities[source.name])]
        self._joints.update(joints)
        self._sources.update(source.tiles())
        self._warm.update(warming_tiles(source, self._pipe))

    def adopt(self, pipe: Entity) -> None:
        """A heat pipe that stands on the plot, and is joined to a source."""
        self.pipes[pipe.x, pipe.y] = pipe
        self._fixed.add((pipe.x, pipe.y))
        self._warm.update(self._near((pipe.x, pipe.y)))

    def keep(self) -> None:
        """No pipe that is laid by now will be pruned."""
        self._fixed.update(self.pipes)

    def link(self, source: Entity) -> None:
        """Joins a tower that stands on the plot to the tree, so that they share the load."""
        self.join(
            [side.ahead(tile) for tile, side in heat_openings(source, self._plot.game.entities[source.name])], source
        )

    def _near(self, tile: Tile) -> list[Tile]:
        return [(tile[0] + dx, tile[1] + dy) for dx, dy in self._around]

    def join(self, tiles: Sequence[Tile], entity: Entity) -> Tile:
        """Brings the tree to one of these tiles for good, or else starts it on the first."""
        if not (self.pipes or self._joints):
            self._lay(tiles[0])
        for _ in range(_MOST_SETBACKS):
            if reached := next((tile for tile in tiles if tile in self.pipes), None):
                self._fixed.add(reached)
                return reached
            self._lay_path(tiles, entity)
        raise FrozenError(entity)

    def grow(self) -> None:
        """Raises FrozenError."""
        while frozen := [entity for entity in self._plot if self._is_frozen(entity)]:
            centres = np.array([entity.centre for entity in frozen])
            away = _distances(centres, [*self.pipes, *self._sources])
            while away.max() >= 0:
                self._control.check()
                entity, before = frozen[farthest := int(away.argmax())], len(self.pipes)
                self.thaw(entity)
                away = np.minimum(away, _distances(centres, list(self.pipes)[before:]))
                away[farthest] = -1

    def add_shortcuts(self) -> None:
        """Heat loses a degree a tile, so a long way round takes long to thaw. Loops shorten the longest ways."""
        for _ in range(len(self.pipes) // _PIPES_PER_SHORTCUT):
            (depths, _), (shorter, came_from) = self._depths(new_pipes=False), self._depths(new_pipes=True)
            end = max(depths, key=lambda tile: depths[tile] - shorter[tile])
            if depths[end] - shorter[end] < _LEAST_SAVING:
                return
            for tile in reversed(list(_traced(came_from, end))):
                if tile not in self.pipes and not (self._can_clear(tile) and self._lay(tile)):
                    break

    def _depths(self, *, new_pipes: bool) -> tuple[dict[Tile, int], dict[Tile, Tile | None]]:
        """From the nearest source, along the pipes, and perhaps along new ones."""
        roots = self._joints & self.pipes.keys() if self._joints else self._fixed
        queue: list[tuple[int, Tile, Tile | None]] = [(0, tile, None) for tile in sorted(roots)]
        depths: dict[Tile, int] = {}
        came_from: dict[Tile, Tile | None] = {}
        while queue:
            depth, tile, before = heapq.heappop(queue)
            if tile in depths:
                continue
            depths[tile], came_from[tile] = depth, before
            for ahead in (way.ahead(tile) for way in Direction if way.ahead(tile) not in depths):
                if ahead in self.pipes:
                    heapq.heappush(queue, (depth + 1, ahead, tile))
                elif new_pipes and self._can_clear(ahead):
                    heapq.heappush(queue, (depth + _SHORTCUT_TILE * (1 + (ahead in self._plot.at)), ahead, tile))
        return depths, came_from

    def _can_clear(self, tile: Tile) -> bool:
        return self._plot.is_free(tile) or dig_at(self._plot, tile) is not None

    def prune(self) -> None:
        """Takes away the ends that warm nothing which others do not."""
        pending = list(self.pipes)
        while pending:
            tile = pending.pop()
            if tile in self.pipes and tile not in self._fixed and self._is_spare(tile):
                pipe = self.pipes.pop(tile)
                self._plot.remove([] if tile in self.clashes else [pipe])
                self.clashes.discard(tile)
                self._warm.subtract(self._near(tile))
                pending += [way.ahead(tile) for way in Direction]

    def _is_spare(self, tile: Tile) -> bool:
        """Whether its neighbours stay joined round it, and all beside it stays warm."""
        x, y = tile
        ring = [(x + dx, y + dy) for dx, dy in ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))]
        laid = [each in self.pipes for each in ring]
        arms = sum(laid[n] and not (laid[n - 1] and laid[n - 2]) for n in range(0, len(ring), 2))
        if arms + (tile in self._joints) > 1:
            return False
        self._warm.subtract(self._near(tile))
        is_needed = self._frozen_beside(tile)
        self._warm.update(self._near(tile))
        return not is_needed

    def thaw(self, entity: Entity) -> None:
        for _ in range(_MOST_SETBACKS):
            if self._plot.at.get((entity.x, entity.y)) is not entity or not self._is_frozen(entity):
                return
            self._lay_path(list(warming_tiles(entity, self._pipe)), entity)
        raise FrozenError(entity)

    def _is_frozen(self, entity: Entity) -> bool:
        if entity.name not in self._freezes or self._warm.get((entity.x, entity.y)) or self.is_spared(entity):
            return False
        return entity.width * entity.height == 1 or not any(map(self._warm.get, entity.tiles()))

    def is_spared(self, entity: Entity) -> bool:
        return self.spared.get((entity.x, entity.y)) is entity

    def _frozen_beside(self, tile: Tile) -> int:
        near = (self._plot.at.get(each) for each in self._near(tile) if not self._warm.get(each))
        return len({id(entity) for entity in near if entity and self._is_frozen(entity)})

    def _lay_path(self, ends: Sequence[Tile], entity: Entity) -> None:
        """From the tree outwards, for as long as one tunnel leaves room for the next."""
        path = self._cheapest_path(ends)
        if path is None:
            raise FrozenError(entity)
        for tile in path:
            if not self._lay(tile):
                return

    def _lay(self, tile: Tile) -> bool:
        plot, pipe = self._plot, part(self._pipe, tile)
        if plot.type_at(tile) == "electric-pole" and tile not in plot.kept:
            plot.remove([plot.at[tile]])
        elif dig := dig_at(plot, tile):
            plot.remove(dig.old)
            plot.add(dig.new)
        if tile not in plot.at:
            plot.add([pipe])
        elif self._can_clash(tile):
            self.clashes.add(tile)
        else:
            return False
        self.pipes[tile] = pipe
        self._warm.update(self._near(tile))
        return True

    def _can_clash(self, tile: Tile) -> bool:
        if self._bargain is None or tile not in self._plot.at or tile in self._sources or tile in self.pipes:
            return False
        left, top, right, bottom = self._bargain.bounds
        return left <= tile[0] <= right and top <= tile[1] <= bottom

    def _cheapest_path(self, ends: Iterable[Tile]) -> list[Tile] | None:
        """Dijkstra's search from the ends to the tree. The path comes with its tile beside the tree first."""
        costs: dict[Tile, float] = {}

        def cost_of(tile: Tile) -> float:
            if tile not in costs:
                costs[tile] = self._cost(tile)
            return costs[tile]

        order = count()
        queue: list[tuple[float, int, Tile, int, Tile | None]]
        queue = sorted((cost_of(end), next(order), end, -1, None) for end in ends if cost_of(end) < math.inf)
        came_from: dict[Tile, Tile | None] = {}
        while queue:
            cost, _, tile, heading, before = heapq.heappop(queue)
            if tile in came_from:
                continue
            came_from[tile] = before
            if tile in self._joints or any(way.ahead(tile) in self.pipes for way in Direction):
                return list(_traced(came_from, tile))
            for way in Direction:
                if (ahead := way.ahead(tile)) not in came_from and (step := cost_of(ahead)) < math.inf:
                    heapq.heappush(
                        queue, (cost + step + _TURN * (heading not in (-1, way)), next(order), ahead, way, tile)
                    )
        return None

    def _cost(self, tile: Tile) -> float:
        plot, (left, top, right, bottom), (x, y) = self._plot, self._inside, tile
        if plot.is_free(tile):
            clearing = 0.0
        elif plot.type_at(tile) == "electric-pole" and tile not in plot.kept:
            clearing = _MOVED_POLE
        elif dig := dig_at(plot, tile):
            clearing = _NEW_TUNNEL if dig.is_new else _LONGER_TUNNEL
        elif self._can_clash(tile):
            name = plot.at[tile].name
            is_line = name in plot.game.belts or plot.type_at(tile) in ("pipe", "pipe-to-ground")
            clearing = _CLASH if is_line else _CLASH_WITH_INSERTER if name in plot.game.inserters else _CLASH_WITH_BLOCK
        else:
            return math.inf
        if self._bargain and clearing:
            clearing += _REFUSED * self._bargain.refusals.get(tile, 0)
        elif self._bargain and tile in self._bargain.claimed:
            return _CLAIMED
        warming = _WARMING * self._frozen_beside(tile)
        return max(_LEAST, _PIPE - warming) + clearing + _OUTSIDE * max(0, left - x, x - right, top - y, y - bottom)


def _traced(came_from: dict[Tile, Tile | None], tile: Tile | None) -> Iterator[Tile]:
    while tile:
        yield tile
        tile = came_from[tile]


def _distances(centres: NDArray[np.float64], tiles: Sequence[Tile]) -> NDArray[np.float64]:
    """From each centre to the nearest tile."""
    nearest = np.full(len(centres), np.inf)
    for tile in tiles:
        nearest = np.minimum(nearest, np.abs(centres - tile).sum(axis=1))
    return nearest
