"""Which heat pipes, reactors and heat exchangers join, and what they keep from freezing."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from networkx.utils import UnionFind

from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory, HeatPort
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.grid import ahead, entities_around, point_of, tile_of
from layoutkit.verify.topology.power import suits

_ENDLESS_HEAT = "heat-interface"


class HeatNetworks(NamedTuple):
    members: tuple[tuple[int, ...], ...]  # the entities of each network
    network_of: Mapping[int, int]
    links: tuple[tuple[int, int], ...]  # a pair of entities for each two connections that face each other
    neighbours: Mapping[int, list[int]]  # by reactor: those of its kind that share a whole side with it
    ports: Mapping[int, HeatPort]  # by heat pipe
    granted: Set[int]  # the networks that are taken to get enough heat from outside
    freezing: str | None  # the planet, if things freeze there
    warmers: Mapping[int, list[int]]  # for each entity that could freeze: the heat pipes and reactors beside it

    @property
    def fired(self) -> set[int]:
        """The networks that have a source of heat."""
        return {*self.granted, *(self.network_of[index] for index in (*self.neighbours, *self.ports))}

    def is_modelled(self, entity: int) -> bool:
        return entity in self.network_of and self.network_of[entity] not in self.granted

    def has_endless_heat(self, network: int) -> bool:
        return network in self.granted or any(self.network_of[index] == network for index in self.ports)


def read_heat(layout: Layout, game: Game, at: Mapping[Tile, int], factory: Factory | None) -> HeatNetworks:
    """A blueprint with no source of heat gets that from outside. One that has a source must join all its parts to it.

    So must a plan for a planet that freezes: one that states its rates also states where its heat comes from.
    """
    entities = layout.entities
    names = {name for name, kind in game.entities.items() if kind.heat}
    heated = [index for index, entity in enumerate(entities) if entity.name in names]
    links = _links(layout, game, heated)
    groups = UnionFind()
    for a, b in links:
        groups.union(a, b)
    networks: dict[int, list[int]] = {}
    for index in heated:
        networks.setdefault(groups[index], []).append(index)
    members = tuple(map(tuple, networks.values()))
    network_of = {index: number for number, group in enumerate(members) for index in group}
    neighbours = {index: _neighbours(layout, at, index) for index in heated if entities[index].name in game.reactors}
    stated = ((at.get((port.x, port.y), -1), port) for port in (factory.heat_ports if factory else ()))
    ports = {index: port for index, port in stated if index in network_of}
    freezing = _freezing_planet(layout, game, factory) if factory else None
    is_plan = factory and freezing and any(port.per_minute for port in (*factory.inputs, *factory.outputs))
    granted = {network_of[index] for index in heated if game.entities[entities[index].name].type == _ENDLESS_HEAT}
    if not (neighbours or ports or is_plan):
        granted = set(range(len(members)))
    warmers = _warmers(layout, game, at, heated) if freezing else {}
    return HeatNetworks(members, network_of, links, neighbours, ports, granted, freezing, warmers)


def _links(layout: Layout, game: Game, heated: list[int]) -> tuple[tuple[int, int], ...]:
    openings = {opening: index for index in heated for opening in _openings(layout.entities[index], game)}
    facing = ((index, openings.get((ahead(tile, side), (side + 2) % 4))) for (tile, side), index in openings.items())
    return tuple((a, b) for a, b in facing if b is not None and a < b)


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


def _freezing_planet(layout: Layout, game: Game, factory: Factory) -> str | None:
    """Where none is stated, the recipes may leave no choice."""
    planets = [game.planets[factory.planet]] if factory.planet in game.planets else list(game.planets.values())
    if not any(planet.freezes for planet in planets):
        return None
    if factory.planet is None:
        recipes = [game.recipes[name] for name in {entity.recipe for entity in layout.entities} if name in game.recipes]
        planets = [p for p in planets if all(suits(recipe.surface_conditions, p.properties) for recipe in recipes)]
    return planets[0].name if planets and all(planet.freezes for planet in planets) else None


def _warmers(layout: Layout, game: Game, at: Mapping[Tile, int], heated: list[int]) -> dict[int, list[int]]:
    freezes = {name for name, kind in game.entities.items() if kind.heating_watts}
    warmers: dict[int, list[int]] = {n: [] for n, entity in enumerate(layout.entities) if entity.name in freezes}
    for index in heated:
        entity = layout.entities[index]
        if (heat := game.entities[entity.name].heat) and heat.radius:
            for other in entities_around(at, entity, entity.width / 2 + heat.radius, entity.height / 2 + heat.radius):
                warmers.get(other, []).append(index)
    return warmers
