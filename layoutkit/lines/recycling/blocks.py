"""The blocks of a recycling line. Each faces north, and keeps what it passes on to the right lane.

A recycler unloads by itself onto the belt that it faces, so recyclers stand in a row, with its belts and its poles.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from layoutkit.game.prototypes import Belt, Machine, Pole
from layoutkit.game.quality import plain
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.scheme import Block, Opening
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part
from layoutkit.rules.poles import supply_margin

NORTH, EAST, SOUTH, WEST = Direction
FEED_IN, FEED_OUT, PRODUCTS_IN, PRODUCTS_OUT = range(4)  # the openings of a row
MIXED_IN, MIXED_OUT, SORTED_OUT = range(3)  # and of a sorter


class Feed(NamedTuple):
    """The inserters of one recycler."""

    inserter: str
    number: int = 1
    hand_limit: int | None = None


@dataclass(frozen=True, slots=True)
class RowKind:
    """What the rows of one pass have in common."""

    group: str
    recycler: Machine
    modules: tuple[str, ...]
    feed_belt: Belt
    product_belt: Belt


def recycler_row(catalogue: Catalogue, kind: RowKind, feeds: Sequence[Feed], *, last: bool) -> Block:
    """From the west: the feed running north, inserters, recyclers, and their products running south."""
    parts, length, end = _row_parts(catalogue, kind, feeds, last=last)
    east = kind.recycler.height + 2
    ends = (
        Opening(0, length - 1, SOUTH, kind="belt"),
        Opening(0, end, NORTH, kind="dead-end" if last else "belt"),
        Opening(east, 0, NORTH, kind="belt"),
        Opening(east, length - 1, SOUTH, kind="belt"),
    )
    return _block(catalogue, kind.group, parts, ends)


def recycler_loop(catalogue: Catalogue, kind: RowKind, feeds: Sequence[Feed], *, hatches: bool = False) -> Block:
    """A row whose products come round to its own feed, ahead of anything new."""
    parts, length, end = _row_parts(catalogue, kind, feeds, last=True)
    east, belt = kind.recycler.height + 2, kind.product_belt
    splitter = replace(part(catalogue.splitter(kind.feed_belt), (0, length)), input_priority="right")
    if hatches:  # a filter that nothing passes keeps eggs out of the side that leads nowhere
        splitter = replace(splitter, filters=(plain(kind.recycler.name),), output_priority="right")
    parts += [
        splitter,
        part(kind.feed_belt, (0, length + 1)),
        part(belt, (east, length), SOUTH),
        *(part(belt, (x, length + 1), WEST if x > 1 else NORTH) for x in range(1, east + 1)),
    ]
    ends = (Opening(0, length + 1, SOUTH, kind="belt"), Opening(0, end, NORTH, kind="dead-end"))
    return _block(catalogue, kind.group, parts, ends)


def sorter(catalogue: Catalogue, belt: Belt, item: str, group: str, *, overflows: bool) -> Block:
    """A splitter that takes one item off a mixed belt. If it `overflows`, a second puts back what is not drawn."""
    splitter = replace(part(catalogue.splitter(belt), (0, 0)), output_priority="right")
    parts, depth = [replace(splitter, filters=(item,))], 0
    if overflows:
        depth = 2
        parts = [replace(parts[0], y=depth), replace(splitter, x=1, y=1), part(belt, (1, 0), WEST)]
        parts += [part(belt, tile) for tile in ((0, 1), (0, 0), (2, 0))]
    ends = (
        Opening(0, depth, SOUTH, kind="belt"),
        Opening(0, 0, NORTH, kind="belt"),
        Opening(1 + overflows, 0, NORTH, kind="belt"),
    )
    return _block(catalogue, group, parts, ends)


def _block(catalogue: Catalogue, group: str, parts: Sequence[Entity], ends: Sequence[Opening]) -> Block:
    """Every tile of belt is an opening, so that no other belt points at it."""
    named = {(end.x, end.y) for end in ends}
    tiles = (tile for each in parts if each.name in catalogue.game.belts for tile in each.tiles() if tile not in named)
    return Block(group, Layout(tuple(parts)), (*ends, *(Opening(*tile, WEST, kind="belt") for tile in tiles)))


def _row_parts(
    catalogue: Catalogue, kind: RowKind, feeds: Sequence[Feed], *, last: bool
) -> tuple[list[Entity], int, int]:
    """And the length, and where the feed ends. Each recycler's inserters stand on the side of its pole."""
    width, most_inserters = kind.recycler.width, max(feed.number for feed in feeds)
    pole = catalogue.game.poles[catalogue.pole]
    pole = pole if supply_margin(pole) >= most_inserters else catalogue.slim_pole
    parts: list[Entity] = []
    y = 0
    for before, after in _round_poles(feeds, _served_each_way(pole, width, most_inserters)):
        for place, feed in enumerate((*before, *after), 1):
            first = y + width - feed.number if place <= len(before) else y
            inserter = Entity(feed.inserter, 1, first, direction=WEST, hand_limit=feed.hand_limit)
            parts.append(replace(part(kind.recycler, (2, y), EAST), modules=kind.modules))
            parts += [replace(inserter, y=row) for row in range(first, first + feed.number)]
            y += width
            if place == len(before):
                parts.append(part(pole, (1, y)))
                y += pole.height
    # What got past the last inserter would lie there for good, and an egg would hatch.
    end = min(each.y for each in parts if each.name in catalogue.game.inserters) if last else 0
    parts += [part(kind.feed_belt, (0, row)) for row in range(end, y)]
    parts += [part(kind.product_belt, (kind.recycler.height + 2, row), SOUTH) for row in range(y)]
    return parts, y, end


def _served_each_way(pole: Pole, width: int, inserters: int) -> int:
    """The recyclers on one side of a pole that it powers, with the next pole in reach."""
    return max(
        1, min((supply_margin(pole) - inserters) // width + 1, int(pole.wire_reach - pole.height) // (2 * width))
    )


def _round_poles(feeds: Sequence[Feed], each_way: int) -> Iterator[tuple[Sequence[Feed], Sequence[Feed]]]:
    """The recyclers before each pole, and those after it."""
    for first in range(0, len(feeds), 2 * each_way):
        served = feeds[first : first + 2 * each_way]
        yield served[: (len(served) + 1) // 2], served[(len(served) + 1) // 2 :]
