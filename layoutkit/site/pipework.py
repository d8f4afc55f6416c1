"""Routed pipes made into what a player would lay: straight, and underground so that one can walk across."""

from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

import networkx as nx

from layoutkit.model.geometry import Direction, Tile, heading_between
from layoutkit.model.masks import Mask
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part
from layoutkit.rules.pipelines import Pipes, is_plain, pipe_graph

_LONGEST_SHORTCUT = 80  # tiles; bounds the search along a very long pipe
_SHORTEST_BURIED = 6


def straightened(
    catalogue: Catalogue, pipes: Pipes, ends: Collection[Tile], free: Mask, wet: Collection[Tile]
) -> Pipes:
    """Staircases become single corners, on `free` tiles that touch nothing `wet` and no other part of these pipes."""
    pipes = dict(pipes)
    # A pipe-to-ground opens to one side only, so the pipe before it stays.
    chains = [
        [tile for tile in chain if is_plain(catalogue.game, pipes[tile])] for chain in _chains(catalogue, pipes, ends)
    ]
    for chain in chains:
        start = 0
        while start < len(chain) - 2:
            stop, way = _shortcut(chain, start, pipes, free, wet)
            fluid = pipes[chain[start]].carries[0]
            for tile in chain[start + 1 : stop]:
                del pipes[tile]
            pipes |= {tile: part(catalogue.pipe, tile, carries=fluid) for tile in way}
            start = stop
    return pipes


def _shortcut(chain: list[Tile], start: int, pipes: Pipes, free: Mask, wet: Collection[Tile]) -> tuple[int, list[Tile]]:
    """The furthest place in the chain that one corner reaches from `start`, and the tiles between."""
    for stop in range(min(len(chain) - 1, start + _LONGEST_SHORTCUT), start + 1, -1):
        old = set(chain[start : stop + 1])
        for way in _corners(chain[start], chain[stop]):
            beside = {side.ahead(tile) for tile in way for side in Direction} - old
            if all(free[t] or t in old for t in way) and not any(t in wet or t in pipes for t in beside):
                return stop, way
    return start + 1, []


def _corners(a: Tile, b: Tile) -> Iterator[list[Tile]]:
    def between(p: Tile, q: Tile) -> list[Tile]:
        return [
            (x, y)
            for x in range(min(p[0], q[0]), max(p[0], q[0]) + 1)
            for y in range(min(p[1], q[1]), max(p[1], q[1]) + 1)
        ]

    for corner in ((a[0], b[1]), (b[0], a[1])):
        yield [tile for tile in dict.fromkeys(between(a, corner) + between(corner, b)) if tile not in (a, b)]


def buried(catalogue: Catalogue, pipes: Pipes, ends: Collection[Tile], tunnelled: Collection[Tile]) -> Pipes:
    """Straight runs go underground, except over `tunnelled` tiles, where they could take another tunnel's partner."""
    kind = catalogue.pipe_tunnel
    pipes = dict(pipes)
    for chain in list(_chains(catalogue, pipes, ends)):
        steps = [heading_between(a, b) for a, b in pairwise(chain)]
        through = [
            (t, a if a == b and t not in tunnelled else None)
            for t, (a, b) in zip(chain[1:], pairwise(steps), strict=False)
        ]
        for way, group in groupby(through, key=lambda entry: entry[1]):
            run = [tile for tile, _ in group]
            for first in range(0, len(run), kind.max_distance + 1):
                span = run[first : first + kind.max_distance + 1]
                if way is not None and len(span) >= _SHORTEST_BURIED:
                    fluid = pipes[span[0]].carries[0]
                    for tile in span:
                        del pipes[tile]
                    pipes[span[0]], pipes[span[-1]] = catalogue.run(None, span[0], way, (fluid,), len(span) - 1)
    return pipes


def under_tunnels(catalogue: Catalogue, pipes: Pipes) -> Iterator[Tile]:
    for (ax, ay), (bx, by) in map(sorted, pipe_graph(catalogue.game, pipes).edges):
        yield from ((x, y) for x in range(ax, bx + 1) for y in range(ay, by + 1) if (x, y) not in pipes)


def _chains(catalogue: Catalogue, pipes: Pipes, ends: Collection[Tile]) -> Iterator[list[Tile]]:
    """Each row of plain pipes with no branch and no end, in order, with the piece that it meets at either side."""
    graph = pipe_graph(catalogue.game, pipes)
    inner = {tile for tile, pipe in pipes.items() if is_plain(catalogue.game, pipe) and graph.degree(tile) == 2} - set(
        ends
    )
    for row in sorted(nx.connected_components(graph.subgraph(inner)), key=min):
        tips = sorted({other for tile in row for other in graph[tile]} - row)
        if len(tips) == 2:
            chain = [tips[0], min(row & graph[tips[0]].keys())]
            while chain[-1] != tips[1]:
                chain.append(next(other for other in graph[chain[-1]] if other != chain[-2]))
            yield chain
