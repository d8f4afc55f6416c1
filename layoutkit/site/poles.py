"""Poles for everything outside the core, and the lines of poles that make one network of it all."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np
import shapely

from layoutkit.game.entities import part
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Pole
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout, Wire
from layoutkit.site.ground import FAR, Field, Ground, NoRoomError, count_in, crossable, mask_of, spread, window


def cover(ground: Ground, game: Game, kind: Pole, entities: Iterable[Entity]) -> list[Entity]:
    """Poles that reach each electric entity, each where it reaches the most of those still left."""
    electric = [entity for entity in entities if game.entities[entity.name].energy.source == "electric"]
    usable = ~(ground.barred | ground.taken | ground.reserved)
    reach = math.ceil(kind.supply_distance - 0.5)
    reached: dict[Tile, set[int]] = defaultdict(set)
    for number, e in enumerate(electric):
        around = Entity(e.name, e.x - reach, e.y - reach, e.width + 2 * reach, e.height + 2 * reach)
        spots = [tile for tile in around.tiles() if usable[tile]]
        if not spots:
            raise NoRoomError(f"The site has no room for a pole by the {e.name} at {ground.on_map((e.x, e.y))}.")
        for tile in spots:
            reached[tile].add(number)

    left = set(range(len(electric)))
    # Of equal spots the most central goes first, as it is the likeliest to be within wire reach of the next.
    crowd = count_in(ground.taken, 1, 1, math.floor(kind.wire_reach))
    queue = sorted((-len(numbers), -int(crowd[tile]), tile) for tile, numbers in reached.items())
    poles = []
    while left:
        promised, rank, tile = heapq.heappop(queue)
        if len(reached[tile] & left) == -promised:
            poles.append(part(kind, tile))
            left -= reached[tile]
        else:
            heapq.heappush(queue, (-len(reached[tile] & left), rank, tile))
    ground.take(poles)
    return poles


def connect(ground: Ground, game: Game, kind: Pole, layout: Layout) -> Layout:
    """The layout with more poles where they are needed, all wired into one network."""
    poles = [entity for entity in layout.entities if entity.name in game.poles]
    passable = crossable(ground.barred, math.floor(kind.wire_reach) - 1)
    added: list[Entity] = []
    while poles and len(networks := list(nx.connected_components(_within_reach(game, poles)))) > 1:
        smallest = min(networks, key=len)
        ours = [poles[number] for number in sorted(smallest)]
        others = [pole for number, pole in enumerate(poles) if number not in smallest]
        distance = spread(passable, *(mask_of(((p.x, p.y) for p in side), ground.shape) for side in (ours, others)))
        line = _line_of_poles(ground, game, kind, min(others, key=lambda p: distance[p.x, p.y]), ours, distance)
        poles, added = poles + line, added + line
    return _wired(game, replace(layout, entities=(*layout.entities, *added)))


def _line_of_poles(
    ground: Ground, game: Game, kind: Pole, start: Entity, goals: Sequence[Entity], distance: Field
) -> list[Entity]:
    """Poles from `start`, each as much nearer to the goals as its wire allows, until one reaches them."""
    line: list[Entity] = []
    last, nearest = start, int(distance[start.x, start.y])
    while not any(_reaches(game, last, goal) for goal in goals):
        around = window((last.x, last.y, last.x, last.y), math.ceil(kind.wire_reach))
        nearer = ~(ground.barred[around] | ground.taken[around]) & (distance[around] < nearest)
        tiles = [(x + around[0].start, y + around[1].start) for x, y in np.argwhere(nearer).tolist()]
        goal = min(goals, key=lambda pole: math.dist(pole.centre, last.centre))
        spots = [pole for tile in tiles if _reaches(game, last, pole := part(kind, tile))]
        if not spots or nearest >= FAR:
            raise NoRoomError(
                f"No line of poles gets from {ground.on_map((start.x, start.y))} to the rest of the factory. "
                "Widen the `area`, or clear a way through the water or blocked ground."
            )
        last = min(spots, key=lambda pole: (not _reaches(game, pole, goal), distance[pole.x, pole.y]))
        nearest = int(distance[last.x, last.y])
        ground.take([last])
        line.append(last)
    return line


def _reaches(game: Game, a: Entity, b: Entity) -> bool:
    return math.dist(a.centre, b.centre) <= min(game.poles[a.name].wire_reach, game.poles[b.name].wire_reach)


def _within_reach(game: Game, poles: Sequence[Entity]) -> nx.Graph:
    points = shapely.points([pole.centre for pole in poles])
    longest = max(game.poles[pole.name].wire_reach for pole in poles)
    graph = nx.empty_graph(len(poles))
    for a, b in sorted(shapely.STRtree(points).query(points, "dwithin", longest).T.tolist()):
        if a < b and _reaches(game, poles[a], poles[b]):
            graph.add_edge(a, b, weight=math.dist(poles[a].centre, poles[b].centre))
    return graph


def _wired(game: Game, layout: Layout) -> Layout:
    """The shortest wires that join the poles, in place of the copper that was there."""
    places = [place for place, entity in enumerate(layout.entities) if entity.name in game.poles]
    if not places:
        return layout
    graph = _within_reach(game, [layout.entities[place] for place in places])
    copper = [Wire(places[a], places[b]) for a, b in nx.minimum_spanning_edges(graph, data=False)]
    return replace(layout, wires=(*(wire for wire in layout.wires if wire.colour != "copper"), *copper))
