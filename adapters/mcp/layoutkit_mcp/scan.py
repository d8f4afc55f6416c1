"""Reads the text of factorio-mcp's `scan_area`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from layoutkit import Direction, InputError, Tile

LAND, WATER, UNEXPLORED, CLIFF, TREE, ROCK, SELF, PLAYER, ENEMY, UNNAMED = ".~?cTR@PE*"
ARROWS = dict(zip("^>v<", Direction, strict=True))
_FIXED = {LAND, WATER, UNEXPLORED, CLIFF, TREE, ROCK, SELF, PLAYER, ENEMY, UNNAMED, *ARROWS}

_HEADER = re.compile(r"Scanned (\d{1,4})x(\d{1,4}) tiles from map \((-?\d{1,7})(?:\.0)?, ?(-?\d{1,7})(?:\.0)?\)")
_ROW = re.compile(r"(-?\d{1,7}) (\S+)")
_MEANING = re.compile(r"([A-Za-z]) = (\S+).*")
_POINT = r"\((-?\d+(?:\.\d+)?), (-?\d+(?:\.\d+)?)\)"
_INSERTER = re.compile(rf"([\w-]+) at {_POINT}[a-z ]*: picks from \S+ at {_POINT}")
_DRILL = re.compile(rf"([\w-]+) at {_POINT} facing (north|east|south|west): outputs onto")
_WHOLE = "Pass the whole text that scan_area returned."


@dataclass(frozen=True, slots=True)
class Listed:
    """An inserter or drill from the lists under the grid. `x`, `y` is its centre."""

    name: str
    x: float
    y: float
    direction: Direction


@dataclass(frozen=True, slots=True)
class Scan:
    left: int
    top: int
    rows: tuple[str, ...]
    names: dict[str, str]  # by letter: upper case for a resource, lower case for a building
    listed: tuple[Listed, ...] = ()

    @property
    def area(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + len(self.rows[0]) - 1, self.top + len(self.rows) - 1

    def cells(self) -> Iterator[tuple[Tile, str]]:
        for y, row in enumerate(self.rows, self.top):
            yield from (((x, y), symbol) for x, symbol in enumerate(row, self.left))

    def building(self, symbol: str) -> str | None:
        return self.names.get(symbol) if symbol.islower() else None

    def resource(self, symbol: str) -> str | None:
        return self.names.get(symbol) if symbol.isupper() else None


def read_scan(text: str) -> Scan:
    header = _HEADER.search(text)
    if not header:
        raise InputError(f"The scan has no line like 'Scanned 31x31 tiles from map (-15, -15)'. {_WHOLE}")
    width, height, left, top = map(int, header.groups())
    lines = [line.strip() for line in text[header.end() :].splitlines()]
    end = lines.index("Legend:") if "Legend:" in lines else len(lines)
    rows = _grid(lines[:end], width, height, top)
    names: dict[str, str] = {}
    for meaning in filter(None, map(_MEANING.fullmatch, lines[end:])):
        if meaning[1] not in _FIXED:
            names.setdefault(meaning[1], meaning[2])  # chat may follow, and must not redefine a letter
    if unknown := set("".join(rows)) - _FIXED - names.keys():
        raise InputError(f"The scan's legend does not explain {', '.join(sorted(unknown))}. {_WHOLE}")
    return Scan(left, top, rows, names, tuple(_listed(lines[end:])))


def _grid(lines: list[str], width: int, height: int, top: int) -> tuple[str, ...]:
    rows = [(int(row[1]), row[2]) for row in map(_ROW.fullmatch, lines) if row]
    if len(rows) > 1 and len(rows[0][1]) < width and rows[1][0] - rows[0][0] > 1:
        raise InputError("The scan is downsampled, which hides obstacles. Call scan_area again with scale: 1.")
    if not rows or [y for y, _ in rows] != list(range(top, top + height)):
        raise InputError(f"The scan should have {height} rows numbered from {top}, but has {len(rows)}. {_WHOLE}")
    for y, cells in rows:
        if len(cells) != width:
            raise InputError(f"Row {y} of the scan has {len(cells)} tiles, not {width}. {_WHOLE}")
    return tuple(cells for _, cells in rows)


def _listed(lines: list[str]) -> Iterator[Listed]:
    for line in lines:
        if inserter := _INSERTER.match(line):
            x, y, pickup_x, pickup_y = map(float, inserter.groups()[1:])
            quarters = round(math.atan2(pickup_x - x, y - pickup_y) / (math.pi / 2))
            yield Listed(inserter[1], x, y, Direction(quarters % 4))
        elif drill := _DRILL.match(line):
            yield Listed(drill[1], float(drill[2]), float(drill[3]), Direction[drill[4].upper()])
