"""Frees a tile by sending the straight belt or pipe on it underground."""

from typing import NamedTuple

from layoutkit.heating.plot import Plot
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.rules.geometry import drop_tile

_BELTS, _PIPES = ("transport-belt", "underground-belt"), ("pipe", "pipe-to-ground")


class Dig(NamedTuple):
    old: tuple[Entity, ...]
    new: tuple[Entity, ...]
    is_new: bool  # and no tunnel that is only made longer


def dig_at(plot: Plot, tile: Tile) -> Dig | None:
    """The shortest tunnel that leaves the tile bare, and changes nothing of what flows."""
    kind = plot.type_at(tile)
    if kind in _BELTS:
        return _Run(plot, plot.at[tile].direction, is_belt=True).dig(tile)
    if kind in _PIPES:
        runs = (_Run(plot, heading, is_belt=False) for heading in (Direction.EAST, Direction.SOUTH))
        return next(filter(None, (run.dig(tile) for run in runs)), None)
    return None


class _Run:
    """The pieces in one straight line, seen along a heading."""

    def __init__(self, plot: Plot, heading: Direction, *, is_belt: bool) -> None:
        self._plot, self._heading, self._is_belt = plot, heading, is_belt
        self._plain, self._tunnel = _BELTS if is_belt else _PIPES
        self._reach = plot.catalogue.belt_reach if is_belt else plot.catalogue.pipe_tunnel.max_distance

    def dig(self, tile: Tile) -> Dig | None:
        plot, heading = self._plot, self._heading
        if not self._can_go(tile):
            return None
        before, after = self._end(tile, heading.opposite), self._end(tile, heading)
        if not (before and after):
            return None
        first, last = before[-1], after[-1]
        span = abs(last[0] - first[0]) + abs(last[1] - first[1])
        own = dict.fromkeys((*before, tile, *after))
        if span > self._reach or self._meets_a_tunnel(first, span, set(own)) or self._is_dropped_into(first):
            return None
        old, catalogue = tuple(plot.at[each] for each in own), plot.catalogue
        belt = min(map(catalogue.tier_of, old), key=lambda tier: tier.speed) if self._is_belt else None
        new = catalogue.run(belt, first, heading, old[0].carries, span)
        if plot.game.entities[new[0].name].type != self._tunnel:
            return None
        return Dig(old, new, all(plot.type_at(each) == self._plain for each in own))

    def _end(self, tile: Tile, way: Direction) -> list[Tile]:
        """The pieces from a tile as far as the end that the tunnel would have on one side of it."""
        if self._dives(tile, way):
            partner = self._partner(tile, way)
            return [partner] if partner else []
        beside = way.ahead(tile)
        if self._dives(beside, way):
            partner = self._partner(beside, way) if self._can_go(beside) else None
            return [beside, partner] if partner else []
        is_plain = self._plot.type_at(beside) == self._plain
        return [beside] if is_plain and self._is_straight(beside) and beside not in self._plot.kept else []

    def _can_go(self, tile: Tile) -> bool:
        return self._is_straight(tile) and tile not in self._plot.worked and tile not in self._plot.kept

    def _is_straight(self, tile: Tile) -> bool:
        """Whether it lies along the line, and nothing joins it from a side."""
        plot, heading = self._plot, self._heading
        sides = (heading.turned(1), heading.turned(-1))
        if self._is_belt:
            return plot.at[tile].direction == heading and not any(self._feeds(s.ahead(tile), s.opposite) for s in sides)
        if plot.type_at(tile) == self._tunnel:
            return plot.at[tile].direction % 2 == heading % 2
        return not any((tile, side) in plot.wet or self._opens(side.ahead(tile), side.opposite) for side in sides)

    def _feeds(self, tile: Tile, way: Direction) -> bool:
        entity = self._plot.at.get(tile)
        return bool(
            entity and entity.name in self._plot.game.belts and entity.direction == way and entity.tunnel != "input"
        )

    def _opens(self, tile: Tile, way: Direction) -> bool:
        kind = self._plot.type_at(tile)
        return kind == self._plain or (kind == self._tunnel and self._plot.at[tile].direction == way)

    def _dives(self, tile: Tile, way: Direction) -> bool:
        """Whether a tunnel leaves this tile in one way along the line."""
        if self._plot.type_at(tile) != self._tunnel:
            return False
        end = self._plot.at[tile]
        if not self._is_belt:
            return end.direction == way.opposite
        return end.direction == self._heading and (end.tunnel == "input") == (way == self._heading)

    def _partner(self, tile: Tile, way: Direction) -> Tile | None:
        for distance in range(1, self._reach + 1):
            other = way.ahead(tile, distance)
            if self._dives(other, way.opposite) and self._plot.at[other].name == self._plot.at[tile].name:
                return other
        return None

    def _meets_a_tunnel(self, first: Tile, span: int, own: set[Tile]) -> bool:
        """Another in the same line could pair with the new ends."""
        plot, heading = self._plot, self._heading
        for step in range(-self._reach, span + 1):
            tile = heading.ahead(first, step)
            if tile in own or plot.type_at(tile) != self._tunnel or plot.at[tile].direction % 2 != heading % 2:
                continue
            end = plot.at[tile]
            digs = end.direction if end.tunnel == "input" else end.direction.opposite
            between = (heading.ahead(tile, distance) for distance in range(1, -step))
            closed = any(
                plot.type_at(t) == self._tunnel
                and plot.at[t].name == end.name
                and plot.at[t].direction % 2 == heading % 2
                for t in between
            )
            if step >= 0 or (digs == heading and not closed):
                return True
        return False

    def _is_dropped_into(self, entrance: Tile) -> bool:
        """A drop along the line of an entrance is not known to work."""
        plot = self._plot
        return any(
            drop_tile(worker, plot.game.entities[worker.name]) == entrance and worker.direction % 2 == self._heading % 2
            for worker in plot.worked.get(entrance, ())
        )
