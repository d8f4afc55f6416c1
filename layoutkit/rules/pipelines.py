"""Which pipes join, and the pumps that split a pipeline which is too long to flow."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import networkx as nx

from layoutkit.game.pack import Game
from layoutkit.model.geometry import Direction, Rect, Tile, bounding, heading_between
from layoutkit.model.layout import Entity
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part

Pipes = dict[Tile, Entity]


@dataclass(frozen=True, slots=True)
class Pipeline:
    """One tree of pipes. `buildings` holds the bounds of the further pipes that an end leads to."""

    fluid: str
    sources: tuple[Tile, ...]
    sinks: tuple[Tile, ...]
    buildings: Mapping[Tile, Rect] = field(default_factory=dict)


def is_plain(game: Game, pipe: Entity) -> bool:
    return game.pipes[pipe.name].type == "pipe"


def extent(rect: Rect) -> int:
    """The game stops a pipeline whose bounds are wider or taller than `Game.pipeline_extent`."""
    return max(rect[2] - rect[0], rect[3] - rect[1]) + 1


def pipe_graph(game: Game, pipes: Mapping[Tile, Entity]) -> nx.Graph:
    """Which pipes and pipes-to-ground join, above ground or below."""

    def opens(tile: Tile, way: Direction) -> bool:
        return tile in pipes and (is_plain(game, pipes[tile]) or pipes[tile].direction == way)

    graph = nx.empty_graph(pipes)
    for tile, pipe in pipes.items():
        joined = [way for way in Direction if opens(tile, way) and opens(way.ahead(tile), way.opposite)]
        graph.add_edges_from((tile, way.ahead(tile)) for way in joined)
        below = (pipe.direction.ahead(tile, -step) for step in range(1, game.pipes[pipe.name].max_distance + 1))
        partners = (t for t in below if opens(t, pipe.direction.opposite) and pipes[t].name == pipe.name)
        if partner := next(partners, None):
            graph.add_edge(tile, partner)
    return graph


def pumps_for(
    catalogue: Catalogue, line: Pipeline, pipes: Pipes, limit: int, allowed: Callable[[Entity], bool] = lambda _: True
) -> list[Entity] | None:
    """Pumps, each in place of two pipes, that leave no part of the pipeline an extent above `limit`.

    They go as far from the tips as they can. None if some part that is too long has no place for one.
    """
    if extent(_bounds(line, pipes)) <= limit:
        return []
    root = line.sources[0] if len(line.sources) == 1 < len(line.sinks) else line.sinks[0]
    tree = nx.bfs_tree(pipe_graph(catalogue.game, pipes), root)
    tips_first = list(nx.dfs_postorder_nodes(tree, root))
    sites = {tile: pump for tile, pump in _pump_sites(catalogue, line, pipes, tree, tips_first) if allowed(pump)}
    pumps: list[Entity] = []
    spans: dict[Tile, Rect] = {}  # of what hangs on each pipe with no pump between
    for tile in tips_first:
        spans[tile] = _span(line, tree, spans, tile)
        while extent(spans[tile]) > limit - 2:  # a pump at either end reaches one tile further
            usable = [site for site in nx.dfs_preorder_nodes(tree, tile) if site in sites]
            if not usable:
                return None
            site = max(usable, key=lambda site: extent(spans[site]))
            pumps.append(sites.pop(site))
            tree.remove_edges_from(list(tree.out_edges(site)))
            for above in reversed(nx.shortest_path(tree, tile, site)):
                spans[above] = _span(line, tree, spans, above)
                if set(pumps[-1].tiles()) & set(sites[above].tiles() if above in sites else ()):
                    del sites[above]
    return pumps


def without(pipes: Pipes, pumps: Iterable[Entity]) -> Pipes:
    replaced = {tile for pump in pumps for tile in pump.tiles()}
    return {tile: pipe for tile, pipe in pipes.items() if tile not in replaced}


def _bounds(line: Pipeline, tiles: Iterable[Tile]) -> Rect:
    return bounding(rect for tile in tiles for rect in ((*tile, *tile), line.buildings.get(tile)) if rect)


def _span(line: Pipeline, tree: nx.DiGraph, spans: Mapping[Tile, Rect], tile: Tile) -> Rect:
    return bounding([_bounds(line, [tile]), *(spans[branch] for branch in tree.successors(tile))])


def _pump_sites(
    catalogue: Catalogue, line: Pipeline, pipes: Pipes, tree: nx.DiGraph, tips_first: Iterable[Tile]
) -> Iterable[tuple[Tile, Entity]]:
    """Each pipe that could make a pump with the next: both plain, in a straight line with no branch and no end.

    The way of the flow is known only for a branch of sources alone, or of sinks alone.
    """
    ends = {tile: {"source"} for tile in line.sources} | {tile: {"sink"} for tile in line.sinks}
    roles: dict[Tile, set[str]] = {}
    for tile in tips_first:
        before, past = list(tree.predecessors(tile)), list(tree.successors(tile))
        roles[tile] = ends.get(tile, set()).union(*(roles[branch] for branch in past))
        if not before or len(past) != 1 or tree.out_degree(past[0]) != 1 or len(roles[tile]) != 1:
            continue
        pair, row = (tile, past[0]), [before[0], tile, past[0], *tree.successors(past[0])]
        plain = all(is_plain(catalogue.game, pipes[each]) and each not in ends for each in pair)
        if plain and extent(bounding((*each, *each) for each in row)) == len(row):
            heading = heading_between(*(reversed(pair) if "source" in roles[tile] else pair))
            yield tile, part(catalogue.pump, min(pair), heading, line.fluid)
