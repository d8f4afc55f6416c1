"""Puts rows into a scheme. Each line is cut where it passes along one, and its pieces end at the row's openings."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from layoutkit.cells.build import BuiltRow, PassEnds, build_row
from layoutkit.cells.row import Pass, Row
from layoutkit.model.scheme import BlockPort, DeadEnd, Line, Scheme, Stop, Terminal
from layoutkit.rules.catalogue import Catalogue


class _RowPass(NamedTuple):
    row: int
    way: Pass


@dataclass(frozen=True, slots=True)
class RowScheme:
    """A scheme whose last blocks are rows, and what it was made from."""

    scheme: Scheme
    source: Scheme
    rows: tuple[Row, ...]
    passing: Mapping[BlockPort, tuple[int, int]]  # at each opening of a row: that row, and the line of `source`
    built: dict[Row, BuiltRow] = field(compare=False)  # these rows, and all that were made of them by turning lines

    @property
    def share(self) -> float:
        """Of the source's blocks, those that stand in rows."""
        return 1 - (len(self.scheme.blocks) - len(self.rows)) / len(self.source.blocks)

    def turned_round(self, catalogue: Catalogue, passes: Collection[tuple[int, int]]) -> "RowScheme":
        """With these lines running the other way along these rows. Every block and line keeps its number."""
        own = (frozenset(line for row, line in passes if row == number) for number in range(len(self.rows)))
        rows = [replace(row, westward=row.westward ^ lines) for row, lines in zip(self.rows, own, strict=True)]
        return with_rows(catalogue, self.source, rows, self.built) if passes else self


def with_rows(
    catalogue: Catalogue, scheme: Scheme, rows: Sequence[Row], known: dict[Row, BuiltRow] | None = None
) -> RowScheme:
    """Raises NoPoleError for one that cannot be powered."""
    units = [unit for row in rows for half in row.halves for unit in half]
    in_rows, links = {block for unit in units for block in unit.blocks}, {n for unit in units for n in unit.links}
    renumbered = {old: new for new, old in enumerate(n for n in range(len(scheme.blocks)) if n not in in_rows)}
    passes: dict[int, list[_RowPass]] = defaultdict(list)
    for number, row in enumerate(rows):
        for way in row.passes():
            passes[way.line].append(_RowPass(number, way))
    lines = {n: _renumbered(line, renumbered) for n, line in enumerate(scheme.lines) if n not in links}
    visits = {number: _in_order(line, passes[number], rows) for number, line in lines.items()}
    ends: list[dict[Pass, PassEnds]] = [{} for _ in rows]
    for number, line in lines.items():
        for place, visit in enumerate(visits[number]):
            if isinstance(visit, _RowPass):
                fed, goes_on = place > 0 or line.source != DeadEnd(), place + 1 < len(visits[number])
                ends[visit.row][visit.way] = PassEnds(fed, goes_on or line.sink != DeadEnd())
    fluids = [net.fluid for net in scheme.nets]
    known = {} if known is None else known
    for row, own in zip(rows, ends, strict=True):
        known[row] = known.get(row) or build_row(catalogue, row, scheme.lines, fluids, own)
    built = [known[row] for row in rows]
    ports = {
        (_RowPass(number, way), leaves): BlockPort(len(renumbered) + number, opening)
        for number, each in enumerate(built)
        for (way, leaves), opening in each.ports.items()
    }
    blocks, pieces = [scheme.blocks[old] for old in renumbered], list[Line]()
    for number, line in lines.items():
        pieces += _pieces(line, visits[number], ports) if passes[number] else [line]
    result = replace(scheme, blocks=(*blocks, *(each.block for each in built)), lines=tuple(pieces))
    passing = {port: (visit.row, visit.way.line) for (visit, _), port in ports.items()}
    return RowScheme(result, scheme, tuple(rows), passing, known)


def _renumbered(line: Line, blocks: dict[int, int]) -> Line:
    """Without the stops of the blocks that have gone into rows."""
    source, sink = (
        replace(e, block=blocks[e.block]) if isinstance(e, BlockPort) else e for e in (line.source, line.sink)
    )
    stops = tuple(replace(stop, block=blocks[stop.block]) for stop in line.stops if stop.block in blocks)
    return replace(line, stops=stops, source=source, sink=sink)


def _in_order(line: Line, passes: Sequence[_RowPass], rows: Sequence[Row]) -> list[Stop | _RowPass]:
    """Within a rank, rows drop first and take last. The line can then begin and end inside them."""

    def turn(visit: Stop | _RowPass) -> tuple[int, int]:
        if isinstance(visit, Stop):
            return visit.rank, 1
        role = rows[visit.row].shape.roles[visit.way.role]
        return role.rank, 0 if role.drops else 2

    return sorted([*line.stops, *passes], key=turn)


def _pieces(
    line: Line, visits: Sequence[Stop | _RowPass], ports: dict[tuple[_RowPass, bool], BlockPort]
) -> Iterator[Line]:
    source: Terminal | None = line.source
    stops: list[Stop] = []
    for visit in visits:
        if isinstance(visit, Stop):
            stops.append(visit)
            continue
        if source and (stops or source != DeadEnd()):
            yield replace(line, stops=tuple(stops), source=source, sink=ports[visit, False])
        source, stops = ports.get((visit, True)), []
    if source and (stops or line.sink != DeadEnd()):
        yield replace(line, stops=tuple(stops), source=source)
