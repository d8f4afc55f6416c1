"""A large layout as a book of square pieces that snap into line."""

from collections import defaultdict

from layoutkit.blueprint.write import write_book
from layoutkit.game.pack import Game
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout, Wire

MOST_ON_A_PAGE = 1000
_LEAST_FOR_A_BOOK = 2 * MOST_ON_A_PAGE
_WIDEST_GRID = 96


def book_of(layout: Layout, game: Game) -> str | None:
    """None for a layout that is small enough to paste in one go."""
    if len(layout.entities) < _LEAST_FOR_A_BOOK:
        return None
    grid, pages = paginate(layout)
    how = f"Each page fills one square of a {grid} x {grid} grid and snaps to it. Paste them by row and column."
    return write_book(pages, game, layout.label, f"{how}\n{layout.description}", grid)


def paginate(layout: Layout, most: int = MOST_ON_A_PAGE) -> tuple[int, list[Layout]]:
    """The widest grid whose every square has at most so many entities, and the squares, row by row.

    A wire between two squares comes with both its ends, so a few poles are pasted twice.
    """
    left, top, _, _ = layout.bounds
    if not layout.on_map:
        layout = layout.shifted(-(left // 2) * 2, -(top // 2) * 2)  # by even steps, which a landing pad needs
    for grid in range(_WIDEST_GRID, 0, -4):
        members, wires = _squares(layout, grid)
        if all(len(held) <= most for held in members.values()):
            break
    first_row, first_column = map(min, zip(*members, strict=True))
    return grid, [
        _page(layout, (row - first_row, column - first_column), members[row, column], wires[row, column])
        for row, column in sorted(members)
    ]


def _squares(layout: Layout, grid: int) -> tuple[dict[Tile, set[int]], dict[Tile, list[Wire]]]:
    """Keyed by row and column."""
    homes = [(entity.y // grid, entity.x // grid) for entity in layout.entities]
    members: dict[Tile, set[int]] = defaultdict(set)
    wires: dict[Tile, list[Wire]] = defaultdict(list)
    for place, home in enumerate(homes):
        members[home].add(place)
    for wire in layout.wires:
        # A page snaps by its north-west corner, so it may reach over its square only to the south and east.
        square = min(homes[wire.a][0], homes[wire.b][0]), min(homes[wire.a][1], homes[wire.b][1])
        members[square] |= {wire.a, wire.b}
        wires[square].append(wire)
    return members, wires


def _page(layout: Layout, square: Tile, members: set[int], wires: list[Wire]) -> Layout:
    numbers = {place: number for number, place in enumerate(sorted(members))}
    return Layout(
        tuple(layout.entities[place] for place in numbers),
        tuple(Wire(numbers[wire.a], numbers[wire.b], wire.colour) for wire in wires),
        label=f"Row {square[0] + 1}, column {square[1] + 1}",
        icons=layout.icons,
        floor=layout.floor,
    )
