"""Poles and their wires, on the ground that the belts and pipes leave."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from layoutkit.game.prototypes import Pole
from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.masks import FAR, Mask, corners_within, count_in, mask_of, steps_from, tiles_within
from layoutkit.route.standing import Standing
from layoutkit.route.terrain import Terrain
from layoutkit.rules.geometry import part
from layoutkit.rules.poles import NoPoleError, cover_all, joining_poles, keep_clear, supply_margin, wire_graph

PoleWire = tuple[Entity, Entity]


class PowerGrid:
    """The standing poles and the new ones. Inside, tiles count from the map's corner, as masks do."""

    def __init__(self, terrain: Terrain, standing: Standing, free: Mask) -> None:
        self._game, self._standing, self._terrain, self._free = standing.game, standing, terrain, free.copy()
        self._corner = terrain.bounds[:2]
        numbers = [number for number, entity in enumerate(standing.entities) if entity.name in self._game.poles]
        self._old = [self._inside(standing.entities[number]) for number in numbers]
        self._new: list[Entity] = []
        # Poles that are built by hand wire themselves to those in reach. A blueprint says which of its own are wired.
        drawn = {frozenset((wire.a, wire.b)) for wire in standing.wires if wire.colour == "copper"}
        self._old_wires = [
            (a, b)
            for a, b in wire_graph(self._game, self._old).edges
            if max(numbers[a], numbers[b]) >= standing.drawn or frozenset((numbers[a], numbers[b])) in drawn
        ]

    @property
    def has_poles(self) -> bool:
        return bool(self._old or self._new)

    def serve(self, name: str, kind: Pole, tiles: Iterable[Tile], pumps: Sequence[Entity] = ()) -> list[Entity]:
        """New poles that make one network of those on or over the tiles and pumps, and of the nearest that stands.

        Raises NoPoleError if it finds none, and InfeasibleError if the free ground allows none.
        """
        poles, free = [*self._old, *self._new], corners_within(self._free, kind.width, kind.height)
        serving, bare = set[Entity](), list[Entity]()
        for wanted in (*(self._to_cover(name, kind, tile, free) for tile in tiles), *map(self._inside, pumps)):
            over = [pole for pole in poles if self._powers(pole, wanted.bounds)]
            serving.update(sorted(over, key=lambda pole: math.dist(pole.centre, wanted.centre))[:1])
            bare += [] if over else [wanted]
        for wanted in bare:
            if not _has_spot(kind, wanted, free):
                raise InfeasibleError(f"no {kind.name} can stand near enough to {list(self._outside_tile(wanted))}")
        added = cover_all(kind, bare, free, mask_of(((e.x, e.y) for e in bare if self._holds(e)), free.shape))
        keep_clear(free, kind, added)
        networks = self._networks(added)
        chosen = [network for network in networks if not {*serving, *added}.isdisjoint(network)]
        if self._old and not any(pole in self._old for network in chosen for pole in network):
            feeds = filter(self._holds, self._old)
            nearest = min(feeds, key=lambda pole: math.dist(pole.centre, chosen[0][0].centre), default=None)
            chosen += [network for network in networks if nearest in network]
        added += self._joined(kind, chosen, free)
        keep_clear(free, kind, added)
        added += self._bridges(kind, chosen, added, free)
        self._new += added
        for pole in added:
            self._free[pole.x : pole.x + pole.width, pole.y : pole.y + pole.height] = False
        return [self._outside(pole) for pole in added]

    def wires(self) -> list[PoleWire]:
        """The shortest that join each new pole to all that it can reach."""
        poles, graph = [*self._old, *self._new], self._graph([])
        graph.add_edges_from(self._old_wires, weight=0)
        edges = (sorted(edge) for edge in nx.minimum_spanning_edges(graph, data=False))
        return [(self._outside(poles[a]), self._outside(poles[b])) for a, b in edges if b >= len(self._old)]

    def _graph(self, added: Sequence[Entity]) -> nx.Graph:
        graph = wire_graph(self._game, [*self._old, *self._new, *added])
        graph.remove_edges_from([edge for edge in graph.edges if max(edge) < len(self._old)])
        graph.add_edges_from(self._old_wires)
        return graph

    def _networks(self, added: Sequence[Entity]) -> list[list[Entity]]:
        poles = [*self._old, *self._new, *added]
        return [[poles[number] for number in sorted(group)] for group in nx.connected_components(self._graph(added))]

    def _to_cover(self, name: str, kind: Pole, tile: Tile, free: Mask) -> Entity:
        """The tile itself or, where no pole can reach so far into an entity, any part of that."""
        if not self._terrain.holds(tile):
            left, top, right, bottom = self._terrain.bounds
            raise InputError(
                f"Net {name}: its tile {list(tile)} is outside the map. "
                f"Keep x from {left} to {right} and y from {top} to {bottom}."
            )
        spot, entity = self._inside(Entity("tile", *tile)), self._standing.at.get(tile)
        if entity and (entity.name in self._game.poles or not _has_spot(kind, spot, free)):
            return self._inside(entity)
        return spot

    def _powers(self, pole: Entity, area: Rect) -> bool:
        (left, top, right, bottom), margin = pole.bounds, supply_margin(self._game.poles[pole.name])
        return (
            left - margin <= area[2]
            and area[0] <= right + margin
            and top - margin <= area[3]
            and area[1] <= bottom + margin
        )

    def _joined(self, kind: Pole, networks: list[list[Entity]], free: Mask) -> list[Entity]:
        networks = [[pole for pole in network if self._holds(pole)] for network in networks]
        if len(networks) < 2:
            return []
        if not all(networks):
            raise InfeasibleError("a pole that it needs is outside the map")
        masks = [mask_of(((pole.x, pole.y) for pole in network), free.shape) for network in networks]
        passable = count_in(free | np.any(masks, 0), 1, 1, math.ceil(kind.wire_reach / 2)) > 0
        try:
            return joining_poles(self._game, kind, networks, free, passable)
        except NoPoleError as error:
            for mask, network in zip(masks, networks, strict=True):
                if steps_from(passable, mask, others := np.any(masks, 0) & ~mask)[others].min() == FAR:
                    tile = list(self._outside_tile(network[0]))
                    raise InfeasibleError(f"no wire of a {kind.name} spans the blocked ground round {tile}") from None
            raise NoPoleError(self._outside(error.entity)) from None

    def _bridges(self, kind: Pole, networks: list[list[Entity]], added: list[Entity], free: Mask) -> list[Entity]:
        """A blueprint cannot wire two standing poles that are in reach of each other, but a pole between them does."""
        bridges: list[Entity] = []
        while True:
            apart = [n for n in self._networks([*added, *bridges]) if any(other[0] in n for other in networks)]
            if len(apart) < 2:
                return bridges
            pairs = ((a, b) for one, other in combinations(apart, 2) for a in one for b in other)
            pair = min(pairs, key=lambda pair: math.dist(pair[0].centre, pair[1].centre))
            spots = (part(kind, tile) for tile in tiles_within(free, pair[0].bounds, math.ceil(kind.wire_reach)))
            bridge = next((spot for spot in spots if wire_graph(self._game, [spot, *pair]).degree[0] == 2), None)
            if bridge is None:
                raise NoPoleError(self._outside(pair[0]))
            bridges.append(bridge)
            keep_clear(free, kind, [bridge])

    def _holds(self, entity: Entity) -> bool:
        return self._terrain.holds(self._outside_tile(entity))

    def _inside(self, entity: Entity) -> Entity:
        return replace(entity, x=entity.x - self._corner[0], y=entity.y - self._corner[1])

    def _outside_tile(self, entity: Entity) -> Tile:
        return entity.x + self._corner[0], entity.y + self._corner[1]

    def _outside(self, entity: Entity) -> Entity:
        x, y = self._outside_tile(entity)
        return replace(entity, x=x, y=y)


def _has_spot(kind: Pole, wanted: Entity, free: Mask) -> bool:
    left, top, right, bottom = wanted.bounds
    corners = left - kind.width + 1, top - kind.height + 1, right, bottom
    return any(True for _ in tiles_within(free, corners, supply_margin(kind)))
