"""A balancer's layout as a value, and how it is first drawn, and stretched or squeezed into another frame."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import networkx as nx

from layoutkit.balancer.network import SplitterNetwork
from layoutkit.model.geometry import Direction, Tile


class Spot(NamedTuple):
    """Where a port stands, or the left half of a splitter."""

    tile: Tile
    heading: Direction = Direction.NORTH

    def half(self, side: int) -> Tile:
        return self.heading.turned(1).ahead(self.tile, side)


class PathPiece(NamedTuple):
    """One belt, or with a `span` a tunnel."""

    tile: Tile
    heading: Direction
    span: int


class Wiring(NamedTuple):
    """A strand between sides of two spots, with its path if it has one."""

    tail: int
    tail_side: int
    head: int
    head_side: int
    group: int
    path: tuple[PathPiece, ...] | None = None


@dataclass(frozen=True, slots=True)
class Drawing:
    """Items enter on the last row, and leave on the first."""

    width: int
    height: int
    inputs: int
    outputs: int
    spots: tuple[Spot, ...]  # the inputs, the outputs, and then the splitters
    wirings: tuple[Wiring, ...]

    @property
    def area(self) -> int:
        return self.width * self.height


def loose_drawing(network: SplitterNetwork, spacing: int, random: Random) -> Drawing:
    """Splitters in rows by their distance from the ports, with room between them and no belts yet."""
    ports = network.inputs + network.outputs
    ends = [(ports + t if t >= 0 else ~t, ports + h if h >= 0 else network.inputs + ~h) for t, h, _ in network.strands]
    graph = nx.DiGraph(ends)
    after = nx.multi_source_dijkstra_path_length(graph, set(range(network.inputs)))
    before = nx.multi_source_dijkstra_path_length(graph.reverse(), set(range(network.inputs, ports)))
    order = sorted(range(ports, len(graph)), key=lambda unit: (after[unit] - before[unit], random.random()))
    across = (max(network.inputs, network.outputs) + 1) // 2
    rows = [order[first : first + across] for first in range(0, len(order), across)]
    width, height = across * (1 + spacing) + 2 * spacing, (len(rows) + 1) * (spacing + 1) + 1
    spots = {port: Spot(((width - network.inputs) // 2 + port, height - 1)) for port in range(network.inputs)}
    spots |= {network.inputs + n: Spot(((width - network.outputs) // 2 + n, 0)) for n in range(network.outputs)}
    for number, row in enumerate(rows, 1):
        left, y = (width - len(row) * (1 + spacing)) // 2, height - 1 - number * (spacing + 1)
        spots |= {unit: Spot((left + place * (1 + spacing), y)) for place, unit in enumerate(row)}
    wirings = (
        Wiring(tail, [t for t, _ in ends[:n]].count(tail), head, [h for _, h in ends[:n]].count(head), strand.group)
        for n, ((tail, head), strand) in enumerate(zip(ends, network.strands, strict=True))
    )
    return Drawing(width, height, network.inputs, network.outputs, tuple(spots[u] for u in sorted(spots)), (*wirings,))


def resized(drawing: Drawing, axis: int, line: int, change: int) -> Drawing:
    """Without a column (`axis` 0) or a row, or with one more before it. Paths that this breaks are dropped."""

    def moved(tile: Tile) -> Tile:
        shift = change if tile[axis] >= line + (change < 0) else 0
        return (tile[0] + shift, tile[1]) if axis == 0 else (tile[0], tile[1] + shift)

    width, height = drawing.width + change * (axis == 0), drawing.height + change * (axis == 1)
    spots = [Spot(moved(spot.tile), spot.heading) for spot in drawing.spots]
    for first, count, y in ((0, drawing.inputs, height - 1), (drawing.inputs, drawing.outputs, 0)):
        left = min(drawing.spots[port].tile for port in range(first, first + count))[0]
        shift = max(min(moved((left + count // 2, y))[0] - count // 2, width - count), 0) - left
        for port in range(first, first + count):
            spots[port] = Spot((drawing.spots[port].tile[0] + shift, y))
    dropped = line if change < 0 else None
    wirings = []
    for wiring in drawing.wirings:
        path = [_moved_piece(piece, moved) for piece in wiring.path or () if piece.tile[axis] != dropped]
        inside = all(
            0 <= x < width and 0 <= y < height for s in path for x, y in (s.tile, s.heading.ahead(s.tile, s.span))
        )
        wirings.append(wiring._replace(path=tuple(path) if inside and _is_whole(path, wiring, spots) else None))
    return Drawing(width, height, drawing.inputs, drawing.outputs, tuple(spots), tuple(wirings))


def _moved_piece(piece: PathPiece, moved: Callable[[Tile], Tile]) -> PathPiece:
    near, far = moved(piece.tile), moved(piece.heading.ahead(piece.tile, piece.span))
    span = abs(far[0] - near[0]) + abs(far[1] - near[1])
    # A longer tunnel may be out of reach, so it is left as it was, which breaks its path.
    return PathPiece(near, piece.heading, min(span, piece.span))


def _is_whole(path: list[PathPiece], wiring: Wiring, spots: list[Spot]) -> bool:
    tail, head = spots[wiring.tail], spots[wiring.head]
    heading = tail.heading
    tile = heading.ahead(tail.half(wiring.tail_side))
    for piece in path:
        if piece.tile != tile or piece.span == 1 or piece.heading == heading.opposite:
            return False
        if piece.span and piece.heading != heading:
            return False
        tile, heading = piece.heading.ahead(tile, piece.span + 1), piece.heading
    return tile == head.half(wiring.head_side) and heading == head.heading
