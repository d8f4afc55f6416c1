"""Electric poles: what they power, which reach each other, and how to make one network of a layout."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Pole
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.layout import Entity, Layout, Wire
from layoutkit.model.masks import FAR, Field, Mask, count_in, mask_of, steps_from, tiles_within, window
from layoutkit.rules.geometry import part

_MOST_TRIED = 200_000  # places, in the search for one line of poles


class NoPoleError(NoSolutionError):
    """There is no free tile for a pole that `entity` needs: to power it or, if it is a pole, to join it to the rest."""

    def __init__(self, entity: Entity) -> None:
        super().__init__(f"No pole can reach the {entity.name} on [{entity.x}, {entity.y}].")
        self.entity = entity


def needs_power(game: Game, name: str) -> bool:
    return game.entities[name].energy.source == "electric"


def supply_margin(kind: Pole) -> int:
    """The whole tiles that a pole powers past its edge."""
    return math.floor(kind.supply_distance - kind.width / 2)


def wire_graph(game: Game, poles: Sequence[Entity]) -> nx.Graph:
    """Joins the numbers of the poles that reach each other. An edge's weight is its length."""
    graph = nx.empty_graph(len(poles))
    if poles:
        points, reaches = shapely.points([pole.centre for pole in poles]), _reaches(game, poles)
        for a, b in sorted(shapely.STRtree(points).query(points, "dwithin", reaches).T.tolist()):
            length = math.dist(poles[a].centre, poles[b].centre)
            if a < b and length <= min(reaches[a], reaches[b]):
                graph.add_edge(a, b, weight=length)
    return graph


def _reaches(game: Game, poles: Iterable[Entity]) -> list[float]:
    return [game.poles[pole.name].wire_reach for pole in poles]


def wired(game: Game, layout: Layout) -> Layout:
    """With a minimum spanning tree of wires between its poles, in place of the copper that was there."""
    places = [place for place, entity in enumerate(layout.entities) if entity.name in game.poles]
    graph = wire_graph(game, [layout.entities[place] for place in places])
    copper = [Wire(places[a], places[b]) for a, b in nx.minimum_spanning_edges(graph, data=False)]
    return replace(layout, wires=(*(wire for wire in layout.wires if wire.colour != "copper"), *copper))


def pruned(game: Game, poles: Sequence[Entity], entities: Iterable[Entity], fixed: int = 0) -> list[Entity]:
    """Without the poles that neither power an entity nor hold the network together. The first `fixed` stay."""
    powers: list[list[int]] = [[] for _ in poles]
    for pole, consumer in _supplied(game, poles, [entity for entity in entities if needs_power(game, entity.name)]):
        powers[pole].append(consumer)
    sources, graph = Counter(consumer for each in powers for consumer in each), wire_graph(game, poles)
    for pole in sorted(range(fixed, len(poles)), key=lambda pole: len(powers[pole])):
        if all(sources[consumer] > 1 for consumer in powers[pole]) and not _holds_together(graph, pole):
            sources.subtract(powers[pole])
            graph.remove_node(pole)
    return [poles[number] for number in graph]


def _holds_together(graph: nx.Graph, pole: int) -> bool:
    """Whether some of its neighbours reach each other only through it."""
    neighbours = list(graph[pole])
    others = nx.restricted_view(graph, [pole], [])
    return not all(graph.has_edge(a, b) or nx.has_path(others, a, b) for a, b in pairwise(neighbours))


def unpowered(game: Game, poles: Sequence[Entity], entities: Iterable[Entity]) -> list[Entity]:
    consumers = [entity for entity in entities if needs_power(game, entity.name)]
    supplied = {consumer for _, consumer in _supplied(game, poles, consumers)}
    return [entity for number, entity in enumerate(consumers) if number not in supplied]


def _supplied(game: Game, poles: Sequence[Entity], consumers: Sequence[Entity]) -> list[list[int]]:
    """The number of each pole with that of each consumer that it powers."""
    margins = np.array([supply_margin(game.poles[pole.name]) for pole in poles])
    pairs: list[list[int]] = shapely.STRtree(_squares(consumers, 0)).query(_squares(poles, margins)).T.tolist()
    return pairs


def _squares(entities: Sequence[Entity], margin: ArrayLike) -> NDArray[np.object_]:
    """A little smaller than their tiles, so that two which only touch do not meet."""
    left, top, right, bottom = np.reshape([entity.bounds for entity in entities], (-1, 4)).T
    return np.asarray(shapely.box(left - margin, top - margin, right + margin + 0.5, bottom + margin + 0.5))


def cover(game: Game, kind: Pole, entities: Iterable[Entity], free: Mask, built: Mask) -> list[Entity]:
    """Greedy set cover: poles of one tile that power each electric entity, each where it powers most of those left."""
    return cover_all(kind, [entity for entity in entities if needs_power(game, entity.name)], free, built)


def cover_all(kind: Pole, consumers: Sequence[Entity], free: Mask, built: Mask) -> list[Entity]:
    """The same for a pole of any size, and whatever the entities are. `free` holds the corners where it may stand."""
    reached: dict[Tile, set[int]] = defaultdict(set)
    for number, consumer in enumerate(consumers):
        spots = list(tiles_within(free, _corners_on(kind, consumer), supply_margin(kind)))
        if not spots:
            raise NoPoleError(consumer)
        for tile in spots:
            reached[tile].add(number)

    left = set(range(len(consumers)))
    # Of equal spots the most central goes first, as it is the likeliest to be within wire reach of the next.
    crowd = count_in(built, 1, 1, math.floor(kind.wire_reach))
    queue = sorted((-len(numbers), -int(crowd[tile]), tile) for tile, numbers in reached.items())
    poles: list[Entity] = []
    taken: set[Tile] = set()
    while left:
        if not queue:
            raise NoPoleError(consumers[min(left)])
        promised, rank, tile = heapq.heappop(queue)
        if not promised or not taken.isdisjoint(part(kind, tile).tiles()):
            continue
        if len(reached[tile] & left) == -promised:
            poles.append(part(kind, tile))
            taken.update(poles[-1].tiles())
            left -= reached[tile]
        else:
            heapq.heappush(queue, (-len(reached[tile] & left), rank, tile))
    return poles


def _corners_on(kind: Pole, entity: Entity) -> Rect:
    """The north-west corners of the poles that would overlap an entity."""
    left, top, right, bottom = entity.bounds
    return left - kind.width + 1, top - kind.height + 1, right, bottom


def keep_clear(free: Mask, kind: Pole, entities: Iterable[Entity]) -> None:
    """Take from `free` the corners at which a pole would overlap one of the entities."""
    for entity in entities:
        free[window(_corners_on(kind, entity))] = False


def connect(game: Game, kind: Pole, layout: Layout, free: Mask, passable: Mask) -> Layout:
    """The layout as one wired network, with lines of one-tile poles on `free` tiles where they are needed.

    `passable` leaves out the ground that is too wide for a wire to cross, and steers the lines round it.
    """
    poles = [entity for entity in layout.entities if entity.name in game.poles]
    networks = [[poles[n] for n in sorted(group)] for group in nx.connected_components(wire_graph(game, poles))]
    return wired(
        game, replace(layout, entities=(*layout.entities, *joining_poles(game, kind, networks, free, passable)))
    )


def joining_poles(game: Game, kind: Pole, networks: list[list[Entity]], free: Mask, passable: Mask) -> list[Entity]:
    """The lines of poles that make one network of several. `free` holds the corners where a pole may stand."""
    free, added = free.copy(), []
    while len(networks) > 1:
        goals, *others = sorted(networks, key=len)
        starts = [pole for network in others for pole in network]
        ends = (mask_of(((pole.x, pole.y) for pole in side), free.shape) for side in (goals, starts))
        start, *line = _line_of_poles(game, kind, starts, goals, free, steps_from(passable, *ends))
        keep_clear(free, kind, line)
        added += line
        networks = [[*network, *line, *goals] if start in network else network for network in others]
    return added


def _is_clear(pole: Entity, line: Sequence[Entity]) -> bool:
    """Poles of one tile never overlap, as each tile is tried once."""
    return pole.width == pole.height == 1 or all(
        abs(pole.x - other.x) >= pole.width or abs(pole.y - other.y) >= pole.height for other in line[1:]
    )


def _line_of_poles(
    game: Game, kind: Pole, starts: Sequence[Entity], goals: Sequence[Entity], free: Mask, distance: Field
) -> list[Entity]:
    """Greedy best-first search by `distance` to the goals: one of `starts`, then new poles until one reaches a goal."""
    centres, reaches = np.array([goal.centre for goal in goals]), np.array(_reaches(game, goals))

    def rank(pole: Entity) -> tuple[bool, int, float]:
        gaps = np.hypot(*(centres - pole.centre).T) - np.minimum(reaches, game.poles[pole.name].wire_reach)
        return bool(gaps.min() > 0), int(distance[pole.x, pole.y]), float(gaps.min())

    nearest = min(starts, key=lambda pole: distance[pole.x, pole.y])
    near = [pole for pole in starts if math.dist(pole.centre, nearest.centre) <= 4 * kind.wire_reach]
    lines, unseen = [[pole] for pole in near], free.copy()
    queue = sorted((rank(pole), number) for number, pole in enumerate(near))
    while queue and len(lines) < _MOST_TRIED + len(near) and distance[nearest.x, nearest.y] < FAR:
        (short_of_goal, _, _), number = heapq.heappop(queue)
        line = lines[number]
        if not short_of_goal:
            return line
        reach = min(kind.wire_reach, game.poles[line[-1].name].wire_reach)
        for tile in list(tiles_within(unseen, line[-1].bounds, math.ceil(reach))):
            if math.dist(line[-1].centre, (pole := part(kind, tile)).centre) <= reach and _is_clear(pole, line):
                unseen[tile] = False
                heapq.heappush(queue, (rank(pole), len(lines)))
                lines.append([*line, pole])
    raise NoPoleError(goals[0])
