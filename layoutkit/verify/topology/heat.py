"""Which heat pipes, reactors and heat exchangers join, and which reactors are neighbours."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from networkx.utils import UnionFind

from layoutkit.game.pack import Game
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.grid import ahead, point_of, tile_of

_ENDLESS_HEAT = "heat-interface"


class HeatNetworks(NamedTuple):
    members: tuple[tuple[int, ...], ...]  # the entities of each network
    network_of: Mapping[int, int]
    links: tuple[tuple[int, int], ...]  # a pair of entities for each two connections that face each other
    neighbours: Mapping[int, list[int]]  # by reactor: those of its kind that share a whole side with it
    granted: Set[int]  # the networks that are taken to get enough heat from outside

    def is_modelled(self, entity: int) -> bool:
        return entity in self.network_of and self.network_of[entity] not in self.granted


def read_heat(layout: Layout, game: Game, at: Mapping[Tile, int]) -> HeatNetworks:
    """A blueprint with no reactor gets its heat from outside. One that has some must join all its parts to them."""
    entities = layout.entities
    names = {name for name, kind in game.entities.items() if kind.heat}
    heated = [index for index, entity in enumerate(entities) if entity.name in names]
    openings = {opening: index for index in heated for opening in _openings(entities[index], game)}
    facing = ((index, openings.get((ahead(tile, side), (side + 2) % 4))) for (tile, side), index in openings.items())
    links = tuple((a, b) for a, b in facing if b is not None and a < b)
    groups = UnionFind()
    for a, b in links:
        groups.union(a, b)
    networks: dict[int, list[int]] = {}
    for index in heated:
        networks.setdefault(groups[index], []).append(index)
    members = tuple(map(tuple, networks.values()))
    network_of = {index: number for number, group in enumerate(members) for index in group}
    neighbours = {index: _neighbours(layout, at, index) for index in heated if entities[index].name in game.reactors}
    endless = {network_of[index] for index in heated if game.entities[entities[index].name].type == _ENDLESS_HEAT}
    return HeatNetworks(members, network_of, links, neighbours, endless if neighbours else set(range(len(members))))


def _openings(entity: Entity, game: Game) -> Iterator[tuple[Tile, int]]:
    heat = game.entities[entity.name].heat
    for connection in heat.connections if heat else ():
        side = -connection.direction if entity.mirror else connection.direction
        yield tile_of(point_of(entity, connection.offset)), (side + entity.direction) % 4


def _neighbours(layout: Layout, at: Mapping[Tile, int], index: int) -> list[int]:
    own = layout.entities[index]
    corners = (ahead((own.x, own.y), side, own.width if side % 2 else own.height) for side in range(4))
    found = ((corner, layout.entities[at[corner]]) for corner in corners if corner in at)
    return [at[corner] for corner, other in found if other.name == own.name and (other.x, other.y) == corner]
