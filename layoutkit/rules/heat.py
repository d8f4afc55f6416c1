"""What heat pipes keep from freezing, how far they carry heat, and how long they take to warm."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import networkx as nx

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Prototype
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity

_COLD = 15  # degrees, of whatever is newly built
_WATTS_PER_DEGREE = 15e6  # that a heat pipe passes on, for each degree past its gradient


def seconds_to_warm(game: Game, entities: Iterable[Entity], degrees: float, watts: float) -> float:
    """For so much heat to bring all of these that store any to a temperature."""
    stores = (game.entities[entity.name].heat for entity in entities)
    return sum(heat.joules_per_degree for heat in stores if heat) * (degrees - _COLD) / watts


def heating_watts(game: Game, entities: Iterable[Entity]) -> float:
    return sum(game.entities[entity.name].heating_watts for entity in entities)


def warming_tiles(entity: Entity, heat_pipe: Prototype) -> Iterator[Tile]:
    """The tiles on which a heat pipe keeps an entity from freezing. A corner counts."""
    reach = math.floor(heat_pipe.heat.radius) if heat_pipe.heat else 0
    left, top, right, bottom = entity.bounds
    for y in range(top - reach, bottom + reach + 1):
        for x in range(left - reach, right + reach + 1):
            if not (left <= x <= right and top <= y <= bottom):
                yield x, y


def degrees_needed(game: Game, entities: Sequence[Entity], inlet: Tile) -> float:
    """At one heat pipe, for all that are joined to it to thaw what stands beside them."""
    kinds = {(e.x, e.y): game.entities[e.name] for e in entities if game.entities[e.name].type == "heat-pipe"}
    pipe = kinds[inlet]
    assert pipe.heat
    graph = nx.Graph((tile, way.ahead(tile)) for tile in kinds for way in Direction if way.ahead(tile) in kinds)
    graph.add_node(inlet)
    parents = dict(nx.bfs_predecessors(graph, inlet))
    order = {tile: place for place, tile in enumerate([inlet, *parents])}
    watts: dict[Tile, float] = defaultdict(float)
    for entity in entities:
        if beside := [tile for tile in warming_tiles(entity, pipe) if tile in order]:
            watts[max(beside, key=order.__getitem__)] += game.entities[entity.name].heating_watts
    drops: dict[Tile, float] = defaultdict(float)
    for tile, parent in reversed(parents.items()):
        watts[parent] += watts[tile]
        drops[parent] = max(drops[parent], drops[tile] + pipe.heat.gradient + watts[tile] / _WATTS_PER_DEGREE)
    return game.freezing_temperature + drops[inlet]
