"""Pumps that split a pipeline which is too long to flow."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import networkx as nx

from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.site.ground import NoRoomError
from layoutkit.site.hauls import Pipeline
from layoutkit.site.kit import Kit
from layoutkit.site.parts import part


def with_pumps(kit: Kit, line: Pipeline, pipes: Sequence[Entity]) -> list[Entity]:
    """The routed pipes, with a pump in place of two of them as often as the game's limit demands."""
    limit = kit.game.pipeline_extent - 1
    at = {(pipe.x, pipe.y): pipe for pipe in pipes}
    if _extent(line.corners(at)) <= limit:
        return list(pipes)
    tree = _tree(kit, at, line.sinks[0])
    for stride in (limit * 7 // 8, limit // 2, limit // 4):
        cuts = list(_cuts(kit, tree, at, line, stride))
        replaced = {tile for cut in cuts for tile in cut}
        segments = nx.weakly_connected_components(tree.subgraph(at.keys() - replaced))
        if all(_extent(line.corners(segment)) + 2 <= limit for segment in segments):
            pumps = [part(kit.of_type("pump"), min(cut), _heading(*cut), line.fluid) for cut in cuts]
            return [pipe for tile, pipe in at.items() if tile not in replaced] + pumps
    raise NoRoomError(
        f"The {line.fluid} pipeline is too long to flow, and has no straight part where a pump would help."
    )


def _extent(tiles: Iterable[Tile]) -> int:
    return max(max(values) - min(values) + 1 for values in zip(*tiles, strict=True))


def _tree(kit: Kit, at: dict[Tile, Entity], root: Tile) -> nx.DiGraph:
    def opens(tile: Tile, way: Direction) -> bool:
        return tile in at and (not kit.game.pipes[at[tile].name].max_distance or at[tile].direction == way)

    graph = nx.Graph()
    for tile, pipe in at.items():
        graph.add_edges_from(
            (tile, w.ahead(tile)) for w in Direction if opens(tile, w) and opens(w.ahead(tile), w.opposite)
        )
        below = (pipe.direction.ahead(tile, -step) for step in range(1, kit.game.pipes[pipe.name].max_distance + 1))
        partners = (t for t in below if opens(t, pipe.direction.opposite) and at[t].name == pipe.name)
        if partner := next(partners, None):
            graph.add_edge(tile, partner)
    return nx.bfs_tree(graph, root)


def _cuts(
    kit: Kit, tree: nx.DiGraph, at: dict[Tile, Entity], line: Pipeline, stride: int
) -> Iterator[tuple[Tile, Tile]]:
    """From the tips inwards, the first pair of pipes that can be a pump once a branch spans `stride` tiles.

    A pair is given in the order of flow. That order is known only for a branch of sources alone, or of sinks alone.
    """
    ends = dict.fromkeys(line.sources, "source") | dict.fromkeys(line.sinks, "sink")
    corners: dict[Tile, list[Tile]] = {}
    roles: dict[Tile, set[str]] = {}
    for tile in nx.dfs_postorder_nodes(tree, line.sinks[0]):
        branches = list(tree.successors(tile))
        corners[tile] = line.corners([tile, *(corner for branch in branches for corner in corners[branch])])
        roles[tile] = {role for branch in branches for role in roles[branch]} | (
            {ends[tile]} if tile in ends else set()
        )
        if _extent(corners[tile]) >= stride and len(roles[tile]) == 1 and _fits_pump(kit, tree, at, tile, ends):
            yield (branches[0], tile) if "source" in roles[tile] else (tile, branches[0])
            corners[tile] = [tile]


def _fits_pump(kit: Kit, tree: nx.DiGraph, at: dict[Tile, Entity], tile: Tile, ends: Collection[Tile]) -> bool:
    """Whether the pipe and the one past it are plain, and lie in a straight line with no branch."""
    before, past = list(tree.predecessors(tile)), list(tree.successors(tile))
    if not before or len(past) != 1 or tree.out_degree(past[0]) != 1 or tile in ends or past[0] in ends:
        return False
    row = [before[0], tile, past[0], *tree.successors(past[0])]
    plain = not any(kit.game.pipes[at[t].name].max_distance for t in row[1:3])
    return plain and _extent(row) == len(row)


def _heading(start: Tile, stop: Tile) -> Direction:
    return next(way for way in Direction if way.ahead(start) == stop)
