"""Where inserters pick up, and where they and drills drop."""

from collections.abc import Mapping
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Offset
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.verify.topology.belts import LEFT, RIGHT, TILE, Piece
from layoutkit.verify.topology.grid import STEPS, point_of, tile_of

_SPLITTERS_TAKE_AT_INPUT = (2, 1)  # the game version from which every drop on a splitter is split


class ReachedTile(NamedTuple):
    """A tile that is reached. On a belt, `lane` is the lane of a drop, or the one that a pickup tries first."""

    tile: Tile
    entity: int | None  # None for bare ground
    lane: int | None = None
    position: int = 0  # of a drop; on a splitter, 128 and more is its input half


class InserterEnds(NamedTuple):
    pickup: ReachedTile
    drop: ReachedTile


def pickup_end(entity: Entity, offset: Offset, at: Mapping[Tile, int], pieces: Mapping[Tile, Piece]) -> ReachedTile:
    tile = tile_of(point_of(entity, offset))
    piece = pieces.get(tile)
    if piece is None:
        return ReachedTile(tile, at.get(tile))
    _, across = _seen_from(piece, entity.centre)
    return ReachedTile(tile, piece.entity, RIGHT if piece.inner is None and across > 0 else LEFT)


def drop_end(
    entity: Entity, offset: Offset, at: Mapping[Tile, int], pieces: Mapping[Tile, Piece], game: Game
) -> ReachedTile:
    point = point_of(entity, offset)
    tile = tile_of(point)
    piece = pieces.get(tile)
    if piece is None:
        return ReachedTile(tile, at.get(tile))
    along, across = _seen_from(piece, point)
    if piece.inner is not None:
        inwards = along + (across if piece.inner == RIGHT else -across)
        lane = piece.inner if inwards > 0 else 1 - piece.inner
        return ReachedTile(tile, piece.entity, lane, piece.length(lane) // 2)
    position = round(TILE * (0.5 - along))
    if piece.kind == "splitter" and game.version[:2] >= _SPLITTERS_TAKE_AT_INPUT:
        position = max(position, TILE // 2)
    return ReachedTile(tile, piece.entity, LEFT if across < 0 else RIGHT, position)


def _seen_from(piece: Piece, point: Offset) -> Offset:
    """How far a point lies ahead of a piece's centre, and how far to its right."""
    dx, dy = point[0] - piece.tile[0] - 0.5, point[1] - piece.tile[1] - 0.5
    forward_x, forward_y = STEPS[piece.direction]
    return round(dx * forward_x + dy * forward_y, 6), round(dy * forward_x - dx * forward_y, 6)
