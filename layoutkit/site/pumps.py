"""Pumps that split a pipeline which is too long to flow."""

from collections.abc import Collection, Iterable, Iterator

import networkx as nx

from layoutkit.game.entities import part
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.site.ground import NoRoomError
from layoutkit.site.hauls import Pipeline
from layoutkit.site.kit import Kit
from layoutkit.site.pipework import Pipes, heading, is_plain, pipe_graph


def with_pumps(kit: Kit, line: Pipeline, at: Pipes) -> tuple[Pipes, list[Entity]]:
    """The pipes that stay, and a pump in place of two of them as often as the game's limit demands."""
    limit = kit.game.pipeline_extent - 1
    if _extent(line.corners(at)) <= limit:
        return at, []
    tree = nx.bfs_tree(pipe_graph(kit, at), line.sinks[0])
    for stride in (limit * 7 // 8, limit // 2, limit // 4):
        cuts = list(_cuts(kit, tree, at, line, stride))
        replaced = {tile for cut in cuts for tile in cut}
        segments = nx.weakly_connected_components(tree.subgraph(at.keys() - replaced))
        if all(_extent(line.corners(segment)) + 2 <= limit for segment in segments):
            pumps = [part(kit.of_type("pump"), min(cut), heading(*cut), line.fluid) for cut in cuts]
            return {tile: pipe for tile, pipe in at.items() if tile not in replaced}, pumps
    raise NoRoomError(
        f"The {line.fluid} pipeline is too long to flow, and has no straight part where a pump would help."
    )


def _extent(tiles: Iterable[Tile]) -> int:
    return int(max(max(values) - min(values) + 1 for values in zip(*tiles, strict=True)))


def _cuts(kit: Kit, tree: nx.DiGraph, at: Pipes, line: Pipeline, stride: int) -> Iterator[tuple[Tile, Tile]]:
    """From the tips inwards, the first pair of pipes that can be a pump once a branch spans `stride` tiles.

    A pair is given in the order of flow. That order is known only for a branch of sources alone, or of sinks alone.
    """
    ends = {tile: {"source"} for tile in line.sources} | {tile: {"sink"} for tile in line.sinks}
    corners: dict[Tile, list[Tile]] = {}
    roles: dict[Tile, set[str]] = {}
    for tile in nx.dfs_postorder_nodes(tree, line.sinks[0]):
        branches = list(tree.successors(tile))
        corners[tile] = line.corners([tile, *(corner for branch in branches for corner in corners[branch])])
        roles[tile] = ends.get(tile, set()).union(*(roles[branch] for branch in branches))
        if _extent(corners[tile]) >= stride and len(roles[tile]) == 1 and _fits_pump(kit, tree, at, tile, ends):
            yield (branches[0], tile) if "source" in roles[tile] else (tile, branches[0])
            corners[tile] = [tile]


def _fits_pump(kit: Kit, tree: nx.DiGraph, at: Pipes, tile: Tile, ends: Collection[Tile]) -> bool:
    """Whether the pipe and the one past it are plain, and lie in a straight line with no branch."""
    before, past = list(tree.predecessors(tile)), list(tree.successors(tile))
    if not before or len(past) != 1 or tree.out_degree(past[0]) != 1 or tile in ends or past[0] in ends:
        return False
    row = [before[0], tile, past[0], *tree.successors(past[0])]
    plain = all(is_plain(kit, at[t]) for t in row[1:3])
    return plain and _extent(row) == len(row)
