"""A row before it is built: its units, and the passes that lines make along it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from layoutkit.cells.repeats import Repeat, UnitPlace, UnitShape
from layoutkit.cells.shapes import RowPattern
from layoutkit.model.geometry import Direction


class Pass(NamedTuple):
    """A line's way along a row, for one role."""

    line: int
    role: int
    halves: tuple[int, ...]  # those that it serves
    heading: Direction


@dataclass(frozen=True, slots=True)
class Row:
    shape: UnitShape
    pattern: RowPattern
    halves: tuple[tuple[UnitPlace, ...], ...]
    westward: frozenset[int] = frozenset()  # the lines that run against the others

    @property
    def periods(self) -> int:
        return math.ceil(len(self.halves[0]) / self.pattern.units)

    def passes(self) -> Iterator[Pass]:
        """In the order of travel. A line that serves both halves turns back at the end where it is least in the way."""
        for way in self._eastward_passes():
            yield way._replace(heading=way.heading.opposite) if way.line in self.westward else way

    def _eastward_passes(self) -> Iterator[Pass]:
        for number, role in enumerate(self.shape.roles):
            lines = [half[0].lines[number] for half in self.halves]
            if len(set(lines)) == len(lines):
                yield from (Pass(line, number, (half,), Direction.EAST) for half, line in enumerate(lines))
            elif self.pattern.cell.tracks[number].shared:
                yield Pass(lines[0], number, (0, 1), Direction.EAST)
            else:
                first = Direction.WEST if role.drops else Direction.EAST
                yield from (Pass(lines[0], number, (0,), first), Pass(lines[0], number, (1,), first.opposite))


def rows_of(repeat: Repeat, pattern: RowPattern, count: int) -> list[Row]:
    """The repeat in this many rows of like length, or in none where a half would stay empty."""
    sides = repeat.sides
    if len(sides) < pattern.halves:
        middle = (repeat.count + 1) // 2
        sides = sides[0][:middle], sides[0][middle:]
    length = math.ceil(len(sides[0]) / count / pattern.units) * pattern.units
    rows = [
        Row(repeat.shape, pattern, tuple(side[first : first + length] for side in sides))
        for first in range(0, len(sides[0]), length)
    ]
    return rows if len(rows) == count and all(rows[-1].halves) else []
