"""Drops the poles that are not needed, and wires the rest into one network."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import networkx as nx

from layoutkit.game.pack import Game
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout, Wire


def wired_poles(game: Game, name: str, corners: Sequence[Tile], layout: Layout) -> Layout:
    """The poles at `corners` power all of `layout` and lie within reach of each other; a subset of them does too."""
    pole = game.poles[name]
    margin = math.floor(pole.supply_distance - pole.width / 2)
    consumer_at = {
        tile: index
        for index, entity in enumerate(layout.entities)
        if game.entities[entity.name].energy.source == "electric"
        for tile in entity.tiles()
    }
    powers: dict[Tile, set[int]] = defaultdict(set)
    for x, y in corners:
        supplied = Entity(name, x - margin, y - margin, pole.width + 2 * margin, pole.height + 2 * margin)
        powers[x, y] = {consumer_at[tile] for tile in supplied.tiles() if tile in consumer_at}
    graph = nx.Graph()
    graph.add_nodes_from(corners)
    pairs = ((a, b, math.dist(a, b)) for a, b in combinations(corners, 2))
    graph.add_weighted_edges_from(pair for pair in pairs if pair[2] <= pole.wire_reach)
    sources = Counter(consumer for consumers in powers.values() for consumer in consumers)
    for corner in sorted(corners, key=lambda corner: len(powers[corner])):
        if all(sources[consumer] > 1 for consumer in powers[corner]) and corner not in nx.articulation_points(graph):
            sources.subtract(powers[corner])
            graph.remove_node(corner)
    number = {corner: index for index, corner in enumerate(graph)}
    return Layout(
        tuple(Entity(name, x, y, pole.width, pole.height) for x, y in number),
        tuple(Wire(number[a], number[b]) for a, b in nx.minimum_spanning_edges(graph, data=False)),
    )
