"""Sets of tiles and the rectangles that cover them."""

from collections.abc import Iterable

from layoutkit import Entity, Rect, Tile

FULL_WELL = 300_000
"""The amount of a well whose yield is 100%."""


def tiles_in(rects: Iterable[Rect]) -> set[Tile]:
    return {(x, y) for x0, y0, x1, y1 in rects for x in range(x0, x1 + 1) for y in range(y0, y1 + 1)}


def tiles_of(entities: Iterable[Entity]) -> set[Tile]:
    return {tile for entity in entities for tile in entity.tiles()}


def rects_of(tiles: Iterable[Tile]) -> tuple[Rect, ...]:
    """Rectangles that cover exactly these tiles: runs along x, stacked where they have the same ends."""
    runs: list[Rect] = []
    for x, y in sorted(set(tiles), key=lambda tile: tile[::-1]):
        left = runs.pop()[0] if runs and runs[-1][2:] == (x - 1, y) else x
        runs.append((left, y, x, y))
    tops: dict[tuple[int, int, int], int] = {}
    for left, y, right, _ in runs:
        tops[left, right, y] = tops.pop((left, right, y - 1), y)
    return tuple((left, top, right, bottom) for (left, right, bottom), top in tops.items())


def bounds_of(tiles: Iterable[Tile], margin: int = 0) -> Rect:
    xs, ys = zip(*tiles, strict=True)
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


def widened(tiles: Iterable[Tile]) -> set[Tile]:
    """The tiles with their eight neighbours."""
    return tiles_in((x - 1, y - 1, x + 1, y + 1) for x, y in tiles)


def inside(tiles: Iterable[Tile], area: Rect) -> set[Tile]:
    return {(x, y) for x, y in tiles if area[0] <= x <= area[2] and area[1] <= y <= area[3]}
