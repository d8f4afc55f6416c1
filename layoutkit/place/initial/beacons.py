"""A first placement in which every block has its beacons: shelves of blocks between shared rows of beacons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Beacon
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile
from layoutkit.model.scheme import Beacons, Block
from layoutkit.rules.geometry import beacons_in_line

_AISLE = 2  # free tiles between a block and its beacons: an inserter and a belt


@dataclass(frozen=True, slots=True)
class _ShelfCell:
    """The room of one block on a shelf. Beacons stand on a lattice of their own size above and below it."""

    width: int
    height: int
    x: int
    y: int
    posts: bool = False  # whether beacons also stand at both its sides; `width` includes the left ones


def shelves_with_beacons(
    game: Game, blocks: Sequence[Block], seats: Sequence[Tile], margin: int, looseness: int
) -> tuple[tuple[int, int], list[Tile], list[tuple[Beacons, Tile]]]:
    """The map's size, each block's corner, and the beacons. Blocks keep the order of their `seats`."""
    cells = [_cell(b, game.beacons[b.beacons.name] if b.beacons else None, looseness) for b in blocks]

    def shelf_of(index: int) -> tuple[int, str, int, bool]:
        wanted = blocks[index].beacons
        return (
            seats[index][1],
            repr((wanted.name, wanted.modules) if wanted else ""),
            cells[index].height,
            cells[index].posts,
        )

    corners: list[Tile] = [(0, 0)] * len(blocks)
    beacons: dict[Tile, Beacons] = {}
    top, width, above = margin, 0, None
    for _, members in groupby(sorted(range(len(blocks)), key=lambda i: (shelf_of(i), seats[i])), key=shelf_of):
        shelf = list(members)
        wanted, cell = blocks[shelf[0]].beacons, cells[shelf[0]]
        kind = Beacons(wanted.name, 0, wanted.modules) if wanted else None
        side = game.beacons[kind.name].width if kind else 0
        # Shelves share the row of beacons between them, unless it would weaken one of them.
        top += 0 if kind == above else side + (_AISLE + 1 if kind and above else 0)
        left = margin + side
        for index in shelf:
            corners[index] = left + cells[index].x, top + cells[index].y
            left += cells[index].width
        if kind:
            posts = [corners[index][0] - cells[index].x for index in shelf] + [left] if cell.posts else []
            beacons |= dict.fromkeys(_frame(margin, left + side, top, cell.height, side, posts), kind)
        top, width, above = top + cell.height + side, max(width, left + side + margin), kind
    return (width, top + margin), corners, [(kind, tile) for tile, kind in beacons.items()]


def _frame(left: int, right: int, top: int, height: int, side: int, posts: Sequence[int]) -> Iterator[Tile]:
    yield from ((x, y) for y in (top - side, top + height) for x in range(left, right, side))
    yield from ((x, y) for x in posts for y in range(top, top + height - side + 1, side))


def _cell(block: Block, beacon: Beacon | None, looseness: int) -> _ShelfCell:
    width, height = block.parts.size
    if beacon is None or block.beacons is None:
        return _ShelfCell(width + 3 + looseness, height + 2 * _AISLE, 1, _AISLE)
    side, reach = beacon.width, int(beacon.supply_distance)
    aisle = min(_AISLE, reach - 1)

    offset = max(range(side), key=lambda offset: beacons_in_line(offset, width, side, reach))
    if 2 * beacons_in_line(offset, width, side, reach) >= block.beacons.count:
        return _ShelfCell(-(-(width + 2 + looseness) // side) * side, height + 2 * aisle, offset, aisle)
    across, down = ((length + 2 * aisle) // side * side for length in (width, height))
    most = 2 * (across + down) // side + 4
    if block.beacons.count > most:
        name = block.parts.entities[0].name
        raise InputError(
            f"At most {most} beacons reach a {name} with room for its belts, not {block.beacons.count}. Ask for fewer."
        )
    return _ShelfCell(side + across, down, side + (across - width) // 2, (down - height) // 2, posts=True)
