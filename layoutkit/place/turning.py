"""Where the parts of a block go when it is turned. Turns 0 to 3 are clockwise; 4 to 7 mirror the block first."""

from dataclasses import replace

from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity


def turned_tile(tile: Tile, size: tuple[int, int], turn: int) -> Tile:
    (x, y), (width, height) = tile, size
    if turn >= 4:
        x = width - 1 - x
    for _ in range(turn % 4):
        x, y, width, height = height - 1 - y, x, height, width
    return x, y


def turned_direction(direction: Direction, turn: int) -> Direction:
    return Direction((turn + (-direction if turn >= 4 else direction)) % 4)


def turned_part(part: Entity, size: tuple[int, int], turn: int) -> Entity:
    ax, ay = turned_tile((part.x, part.y), size, turn)
    bx, by = turned_tile((part.x + part.width - 1, part.y + part.height - 1), size, turn)
    return replace(
        part,
        x=min(ax, bx),
        y=min(ay, by),
        width=abs(ax - bx) + 1,
        height=abs(ay - by) + 1,
        direction=turned_direction(part.direction, turn),
        mirror=part.mirror != (turn >= 4),
    )
