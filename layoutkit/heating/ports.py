"""Ports on the edge of a layout that may grow: each gets a lead outwards, which is cut back once the edge is known."""

from collections.abc import Iterable
from dataclasses import dataclass

from layoutkit.heating.plot import Plot
from layoutkit.model.factory import Port
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity


@dataclass(frozen=True, slots=True)
class Lead:
    """The way from a port's tile to the outside."""

    tile: Tile
    outwards: Direction
    pieces: tuple[Entity, ...]


def sides_at(tile: Tile, bounds: Rect) -> list[Direction]:
    left, top, right, bottom = bounds
    return [
        side
        for side, is_on in zip(
            Direction, (tile[1] == top, tile[0] == right, tile[1] == bottom, tile[0] == left), strict=True
        )
        if is_on
    ]


def outwards_of(plot: Plot, port: Port, bounds: Rect, usual: Direction | None, *, leaves: bool) -> Direction:
    entity = plot.at[port.x, port.y]
    if entity.name in plot.game.belts:
        return entity.direction if leaves else entity.direction.opposite
    if plot.type_at((port.x, port.y)) == "pipe-to-ground":
        return entity.direction
    return min(sides_at((port.x, port.y), bounds), key=lambda side: side != usual)


def add_lead(plot: Plot, tile: Tile, outwards: Direction, *, leaves: bool) -> Lead:
    """As far as the plot's limits."""
    entity, pieces, ahead = plot.at[tile], list[Entity](), outwards.ahead(tile)
    belt = plot.catalogue.tier_of(entity) if entity.name in plot.game.belts else None
    while plot.holds(ahead):
        pieces += plot.catalogue.run(belt, ahead, outwards if leaves else outwards.opposite, entity.carries)
        ahead = outwards.ahead(ahead)
    plot.add(pieces)
    return Lead(tile, outwards, tuple(pieces))


def cut_back(plot: Plot, leads: Iterable[Lead]) -> dict[Tile, Tile]:
    """To the plot's limits. Gives the tile to which each port has moved."""
    moved = {}
    for lead in leads:
        plot.remove(piece for piece in lead.pieces if not plot.holds((piece.x, piece.y)))
        tiles = [lead.tile, *((piece.x, piece.y) for piece in lead.pieces)]
        moved[lead.tile] = [tile for tile in tiles if plot.holds(tile)][-1]
    return moved
