"""Reads the text of factorio-mcp's `scan_area`.

A scan hides what stands on ore, and gives no well's yield or belt's load. So the answers of `can_place`, a dry run and
`inspect_entity` may be added after it.
"""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from layoutkit import Direction, InputError, Tile

LAND, WATER, UNEXPLORED, CLIFF, TREE, ROCK, SELF, PLAYER, ENEMY, UNNAMED = ".~?cTR@PE*"
ARROWS = dict(zip("^>v<", Direction, strict=True))
HIDING = (SELF, PLAYER, UNNAMED)  # what lies beneath these cannot be seen
_FIXED = {LAND, WATER, UNEXPLORED, CLIFF, TREE, ROCK, SELF, PLAYER, ENEMY, UNNAMED, *ARROWS}

_HEADER = re.compile(r"Scanned (\d{1,4})x(\d{1,4}) tiles from map \((-?\d{1,7})(?:\.0)?, ?(-?\d{1,7})(?:\.0)?\)")
_ROW = re.compile(r"(-?\d{1,7}) (\S+)")
_MEANING = re.compile(r"([A-Za-z]) = (\S+).*")
_POINT = r"\((-?\d{1,7}(?:\.\d+)?), (-?\d{1,7}(?:\.\d+)?)\)"
_INSERTER = re.compile(rf"([\w-]+) at {_POINT}[a-z ]*: picks from \S+ at {_POINT}")
_DRILL = re.compile(rf"([\w-]+) at {_POINT} facing (north|east|south|west): outputs onto")
_BLOCKER = re.compile(rf"blocked by ([\w-]+) at {_POINT}")
_AMOUNT = re.compile(rf"\(resource\) at {_POINT}.*Resource amount left: (\d[\d,]{{0,14}})")
_INSPECTED = re.compile(rf"^[\w-]+ \([\w-]+\) at {_POINT}(.*)", re.MULTILINE)
_LOAD = re.compile(r"(?:On the belt|Fluids:)(?:[^.]|\.\d)*|\(mining [\w-]+\)")
_LOADED = re.compile(r"([a-z][\w-]*)(?:@\w+)?(?: x?\d|\)$)")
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
    hidden: dict[Tile, str] = field(default_factory=dict)  # the symbols of obstacles that a resource hides
    amounts: dict[Tile, int] = field(default_factory=dict)  # of the resources that were inspected
    loads: dict[Tile, tuple[str, ...]] = field(default_factory=dict)  # what inspected belts, pipes and drills move

    @property
    def area(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + len(self.rows[0]) - 1, self.top + len(self.rows) - 1

    @property
    def is_built_on(self) -> bool:
        return any(self.building(symbol) or symbol in (*ARROWS, UNNAMED) for symbol in set("".join(self.rows)))

    def cells(self) -> Iterator[tuple[Tile, str]]:
        for y, row in enumerate(self.rows, self.top):
            yield from (((x, y), symbol) for x, symbol in enumerate(row, self.left))

    def looks(self) -> dict[Tile, str]:
        """The name of the building on each tile, or else its symbol. A resource is land."""
        return {tile: LAND if self.resource(s) else self.building(s) or s for tile, s in self.cells()}

    def without(self, tiles: Collection[Tile]) -> "Scan":
        """With no building on these tiles, for those that are described elsewhere."""

        def cell(tile: Tile, symbol: str) -> str:
            return LAND if tile in tiles and (self.building(symbol) or symbol in (*ARROWS, *HIDING)) else symbol

        rows = tuple(
            "".join(cell((x, y), symbol) for x, symbol in enumerate(row, self.left))
            for y, row in enumerate(self.rows, self.top)
        )
        return replace(self, rows=rows, listed=tuple(e for e in self.listed if _tile(e.x, e.y) not in tiles))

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
    scan = Scan(left, top, rows, names, tuple(_listed(lines[end:])))
    ore = {tile for tile, symbol in scan.cells() if scan.resource(symbol)}
    blockers = {_tile(x, y): name for name, x, y in _BLOCKER.findall(text)}
    return replace(
        scan,
        hidden={tile: _obstacle_symbol(name) for tile, name in blockers.items() if tile in ore},
        amounts={_tile(x, y): int(amount.replace(",", "")) for x, y, amount in _AMOUNT.findall(text)},
        loads={_tile(x, y): load for x, y, said in _INSPECTED.findall(text) if (load := _load(said))},
    )


def _load(said: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for part in _LOAD.findall(said) for item in _LOADED.findall(part)))


def _tile(x: float | str, y: float | str) -> Tile:
    return math.floor(float(x)), math.floor(float(y))


def _obstacle_symbol(name: str) -> str:
    """What is neither tree nor rock gets a cliff's, which is the widest."""
    return TREE if "tree" in name or "trunk" in name else ROCK if "rock" in name else CLIFF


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
