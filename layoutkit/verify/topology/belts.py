"""The belt graph: one piece per tile, and where each of its lanes leads."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.grid import ahead

LEFT, RIGHT = 0, 1
TILE = 256  # units; a position on a lane counts them from the downstream edge of its tile
INNER_CURVE, OUTER_CURVE = 106, 295
REAR_ENTRY, FRONT_ENTRY = 188, 67  # where the two lanes of a side-load land

Kind = Literal["belt", "entrance", "exit", "splitter"]


class Piece(NamedTuple):
    """A belt, a tunnel end, or one half of a splitter."""

    entity: int
    tile: Tile
    direction: Direction
    kind: Kind
    speed: int  # units a tick
    inner: int | None = None  # on a curve, the inner lane

    def length(self, lane: int) -> int:
        if self.inner is None:
            return TILE
        return INNER_CURVE if lane == self.inner else OUTER_CURVE


class Landing(NamedTuple):
    lane: int
    position: int


class Link(NamedTuple):
    """How a piece hands its items on. `lanes` has the landing of its left and its right lane; a hood blocks one."""

    target: Tile
    kind: Literal["straight", "side", "tunnel"]  # "straight" includes the way into a curve
    lanes: tuple[Landing | None, Landing | None]


class Belts(NamedTuple):
    pieces: Mapping[Tile, Piece]
    links: Mapping[Tile, Link]  # by the tile that hands on; a dead end has none
    feeders: Mapping[Tile, list[Tile]]  # the links, backwards
    partners: Mapping[Tile, Tile]  # both ends of each tunnel that pairs
    splitters: Mapping[int, tuple[Tile, Tile]]  # the left and the right half, by entity


def read_belts(layout: Layout, game: Game, fed: Iterable[Tile], control: Control) -> Belts:
    pieces: dict[Tile, Piece] = {}
    splitters: dict[int, tuple[Tile, Tile]] = {}
    for index, entity in enumerate(control.watching(layout.entities)):
        if (belt := game.belts.get(entity.name)) is None:
            continue
        speed = round(belt.speed * TILE)
        if entity.width * entity.height == 2:
            splitters[index] = _halves(entity)
            pieces.update({tile: Piece(index, tile, entity.direction, "splitter", speed) for tile in splitters[index]})
        else:
            kind: Kind = "belt" if not belt.max_distance or belt.type == "transport-belt" else _end(entity)
            pieces[entity.x, entity.y] = Piece(index, (entity.x, entity.y), entity.direction, kind, speed)
    _bend_curves(pieces, fed)
    control.check()
    partners = _pair_tunnels(pieces, layout, game)
    links = {tile: link for tile, piece in control.watching(pieces.items()) if (link := _link(piece, pieces, partners))}
    feeders: dict[Tile, list[Tile]] = {}
    for tile, link in control.watching(links.items()):
        feeders.setdefault(link.target, []).append(tile)
    return Belts(pieces, links, feeders, partners, splitters)


def _end(entity: Entity) -> Kind:
    return "exit" if entity.tunnel == "output" else "entrance"


def _halves(splitter: Entity) -> tuple[Tile, Tile]:
    first, second = splitter.tiles()
    return (first, second) if splitter.direction in (Direction.NORTH, Direction.EAST) else (second, first)


def _bend_curves(pieces: dict[Tile, Piece], fed: Iterable[Tile]) -> None:
    """A belt curves when one side feeds it and nothing else does."""
    arrivals: dict[Tile, list[int]] = {tile: [0] for tile in fed}
    for tile, piece in pieces.items():
        target = pieces.get(ahead(tile, piece.direction))
        if target and target.kind == "belt" and piece.kind != "entrance":
            turn = (target.direction - piece.direction) % 4
            if turn != 2:
                arrivals.setdefault(target.tile, []).append(turn)
    for tile, turns in arrivals.items():
        if turns in ([1], [3]):
            pieces[tile] = pieces[tile]._replace(inner=RIGHT if turns == [1] else LEFT)


def _pair_tunnels(pieces: Mapping[Tile, Piece], layout: Layout, game: Game) -> dict[Tile, Tile]:
    """The first end of the same tier along an entrance's line takes the pairing or breaks it."""
    partners: dict[Tile, Tile] = {}
    for tile, piece in pieces.items():
        if piece.kind != "entrance":
            continue
        name = layout.entities[piece.entity].name
        for distance in range(1, game.belts[name].max_distance + 1):
            other = pieces.get(ahead(tile, piece.direction, distance))
            if other and layout.entities[other.entity].name == name and other.direction % 2 == piece.direction % 2:
                if other.kind == "exit" and other.direction == piece.direction:
                    partners[tile], partners[other.tile] = other.tile, tile
                break
    return partners


_STRAIGHT_ON = (Landing(LEFT, TILE), Landing(RIGHT, TILE))


def _link(piece: Piece, pieces: Mapping[Tile, Piece], partners: Mapping[Tile, Tile]) -> Link | None:
    if piece.kind == "entrance":
        return Link(partners[piece.tile], "tunnel", _STRAIGHT_ON) if piece.tile in partners else None
    target = pieces.get(ahead(piece.tile, piece.direction))
    if target is None:
        return None
    turn = (target.direction - piece.direction) % 4
    if turn == 0:
        return None if target.kind == "exit" else Link(target.tile, "straight", _STRAIGHT_ON)
    if turn == 2 or target.kind == "splitter":
        return None
    if target.inner is not None:
        return Link(target.tile, "straight", (Landing(LEFT, target.length(LEFT)), Landing(RIGHT, target.length(RIGHT))))
    near = RIGHT if turn == 1 else LEFT
    rear = None if target.kind == "exit" else Landing(near, REAR_ENTRY)
    front = None if target.kind == "entrance" else Landing(near, FRONT_ENTRY)
    return Link(target.tile, "side", (rear, front) if near == RIGHT else (front, rear))
