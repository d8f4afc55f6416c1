"""CP-SAT chooses the shelves: how many of each kind of row, so that every copy stands once and the area is least."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from layoutkit.rules.catalogue import Catalogue
from layoutkit.scale.cells import FannedPart
from layoutkit.scale.shelf import Shelf, shelve
from layoutkit.scale.trunks import TrunkLoading

Row = tuple[int, ...]
"""The parts on a shelf, from west to east."""

_WIDTHS_TRIED = 14
_MOST_PAIRED_ROWS = 1500
_THINNESS_COST = 0.02  # times the square of the doublings from a square outline
_TILES_PER_PORT = 100  # what it is worth to have one belt fewer to connect
_SOLVER_WORK = 0.3  # in deterministic seconds, for one width


def arrange(
    catalogue: Catalogue,
    cells: Sequence[FannedPart],
    copies: Sequence[int],
    gap: int,
    loading: TrunkLoading,
    limits: tuple[float, float],
) -> list[Shelf] | None:
    """The shelves from north to south, or None if none were found within the limits on width and height."""
    widths = _widths(cells, copies, gap, limits)
    shelves = {
        row: shelve(catalogue, [cells[part] for part in row], loading) for row in _rows(cells, copies, gap, widths[-1])
    }
    found = []
    for width in widths:
        rows = _lowest({row: shelf.height + gap for row, shelf in shelves.items() if shelf.width <= width}, copies)
        if rows and sum(shelves[row].height + gap for row in rows) - gap <= limits[1]:
            found.append([shelves[row] for row in rows])
    return min(found, key=lambda option: _cost(option, gap), default=None)


def _size(shelves: Sequence[Shelf], gap: int) -> tuple[int, int]:
    return max(shelf.width for shelf in shelves), sum(shelf.height + gap for shelf in shelves)


def _widths(cells: Sequence[FannedPart], copies: Sequence[int], gap: int, limits: tuple[float, float]) -> list[int]:
    """From one part to a shelf, up to a factory that is wider than tall, or as wide as its height forces it to be."""
    area = sum(cell.width * cell.height * count for cell, count in zip(cells, copies, strict=True))
    narrowest = max(cell.width for cell in cells) + 14
    one_shelf = sum((cell.width + gap + 1) * count for cell, count in zip(cells, copies, strict=True)) + 14
    widest = min(limits[0], one_shelf, max(narrowest, 1.6 * math.sqrt(area), 4 * area / limits[1]))
    step = (widest / narrowest) ** (1 / (_WIDTHS_TRIED - 1))
    return sorted({min(round(narrowest * step**place), int(widest)) for place in range(_WIDTHS_TRIED)})


def _rows(cells: Sequence[FannedPart], copies: Sequence[int], gap: int, width: int) -> list[Row]:
    """Each run of neighbours in the order of height, which alone makes an answer, and mixes of any two parts."""
    by_height = sorted(range(len(cells)), key=lambda part: -cells[part].height)
    most = [min(count, width // (cell.width + gap) + 1) for cell, count in zip(cells, copies, strict=True)]

    def fits(row: Row) -> bool:
        return sum(cells[part].width + gap for part in row) - gap <= width

    def runs() -> Iterator[Row]:
        queue = tuple(part for part in by_height for _ in range(most[part]))
        for start in range(len(queue)):
            for end in range(start + 1, len(queue) + 1):
                if not fits(queue[start:end]):
                    break
                yield queue[start:end]

    mixes = (
        (a,) * of_a + (b,) * of_b
        for a, b in combinations(by_height, 2)
        for of_a, of_b in product(range(1, most[a] + 1), range(1, most[b] + 1))
    )
    return list(dict.fromkeys((*runs(), *sorted(filter(fits, mixes), key=len)[:_MOST_PAIRED_ROWS])))


def _lowest(heights: dict[Row, int], copies: Sequence[int]) -> list[Row]:
    from ortools.sat.python import cp_model  # which takes long to import

    model = cp_model.CpModel()
    held = {row: Counter(row) for row in heights}
    uses = {row: model.new_int_var(0, min(copies[p] // n for p, n in held[row].items()), "") for row in heights}
    for part, count in enumerate(copies):
        model.add(sum(held[row][part] * uses[row] for row in heights if part in held[row]) == count)
    model.minimize(sum(height * uses[row] for row, height in heights.items()))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = _SOLVER_WORK
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return []
    return [row for row in heights for _ in range(solver.value(uses[row]))]


def _cost(shelves: Sequence[Shelf], gap: int) -> float:
    width, height = _size(shelves, gap)
    tiles = width * height + _TILES_PER_PORT * sum(shelf.ports for shelf in shelves)
    return tiles * (1 + _THINNESS_COST * math.log2(width / height) ** 2)
