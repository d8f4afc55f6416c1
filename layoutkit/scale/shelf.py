"""A shelf: a row of parts under a bus of its own, which runs from west to east.

Taps run straight between the parts and their trunks, and every trunk in between dives under them. An input trunk has a
splitter for each tap but its last. One row stays free under the bus for the nearest trunk's splitters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part
from layoutkit.scale.cells import CROSSING, TAP_PITCH, FannedPart
from layoutkit.scale.fittings import longest_pipe
from layoutkit.scale.trunks import Trunk, TrunkLoading, trunks_for

# Next to its port each trunk dives once, which leaves a hole for the port's marker.
_END = CROSSING + TAP_PITCH
_EAST = Direction.EAST


@dataclass(frozen=True, slots=True)
class Shelf:
    """The parts' top row is y = 0."""

    cells: tuple[tuple[int, FannedPart], ...]  # each with its x
    trunks: tuple[Trunk, ...]
    gaps: tuple[int, ...]  # columns that no tap takes and where belts dive, to leave room for pumps and their poles
    width: int

    @property
    def bus_height(self) -> int:
        return 2 + max(trunk.row for trunk in self.trunks)

    @property
    def ports(self) -> int:
        return sum(not trunk.joins for trunk in self.trunks)

    @property
    def height(self) -> int:
        return self.bus_height + max(cell.height for _, cell in self.cells)


def shelve(catalogue: Catalogue, cells: Sequence[FannedPart], loading: TrunkLoading) -> Shelf:
    has_pipes = any(tap.belt is None for cell in cells for tap in cell.taps)
    x = max(0, _END - cells[0].taps[0].x)
    placed: list[tuple[int, FannedPart]] = []
    gaps: list[int] = []
    for cell in cells:
        x += _gap_between(placed[-1][1], cell) if placed else 0
        if placed and has_pipes and x + cell.width > (gaps[-1] if gaps else 0) + _gap_spacing(catalogue):
            gaps.append(x + 1)
            x += TAP_PITCH
        placed.append((x, cell))
        x += cell.width
    taps = [replace(tap, x=left + tap.x) for left, cell in placed for tap in cell.taps]
    trunks = trunks_for(catalogue, taps, loading)
    last = max(trunk.joins or taps[-1].x for trunk in trunks)
    return Shelf(tuple(placed), tuple(trunks), tuple(gaps), max(x, last + _END))


def _gap_between(west: FannedPart, east: FannedPart) -> int:
    """Belts and pipes at the edges must not meet, and no beacon may reach a machine that was not sized for it."""
    return max(1, west.beacon_reach[1] - east.clearance[0], east.beacon_reach[0] - west.clearance[1])


def _gap_spacing(catalogue: Catalogue) -> int:
    return longest_pipe(catalogue) - 3 * _END


def draw_bus(catalogue: Catalogue, shelf: Shelf, width: int) -> Draft:
    """The trunks, taps and ports of a shelf in a factory of this width."""
    gaps = list(shelf.gaps)
    while width - (last := gaps[-1] if gaps else 0) > _gap_spacing(catalogue) + _END:
        column = min(last + _gap_spacing(catalogue), width - _END)
        joins = [trunk.joins for trunk in shelf.trunks if trunk.joins]
        while any(abs(column - x) < TAP_PITCH for x in joins):
            column -= 1
        gaps.append(column)
    entities = [
        entity
        for trunk in shelf.trunks
        for entity in (*_trunk(catalogue, trunk, shelf, gaps, width), *_columns(catalogue, trunk))
    ]
    inputs = [port for trunk in shelf.trunks if trunk.enters for port in _ports(trunk, 0)]
    outputs = [
        port for trunk in shelf.trunks if not trunk.enters and not trunk.joins for port in _ports(trunk, width - 1)
    ]
    peaks = tuple(sum(tap.peak for tap in trunk.taps) for trunk in shelf.trunks if trunk.enters)
    return Draft(Layout(tuple(entities)), tuple(inputs), tuple(outputs), peaks=peaks)


def _y(trunk: Trunk) -> int:
    return -2 - trunk.row


def _trunk(catalogue: Catalogue, trunk: Trunk, shelf: Shelf, gaps: Sequence[int], width: int) -> Iterator[Entity]:
    y, item, belt = _y(trunk), trunk.taps[0].item, trunk.belt
    first, last = (0, trunk.taps[-1].x) if trunk.enters else (trunk.taps[0].x, trunk.joins or width - 1)
    if trunk.far_lane:
        first -= 1  # with a belt behind it the first tap side-loads too, and leaves the far lane free
    crossed = {tap.x for other in shelf.trunks if other.row > trunk.row for tap in other.taps}
    joining = (other.far_lane for other in shelf.trunks if other.row < trunk.row and other.far_lane)
    crossed |= {far.joins for far in joining if far.joins and far.row > trunk.row}
    crossed |= {CROSSING, width - CROSSING, *(gaps if belt else ())}
    splitters = {tap.x - 1 for tap in trunk.taps[:-1]} if trunk.enters else set()
    x = first
    while x <= last:
        if x + 2 in crossed and x + CROSSING <= last:
            yield from catalogue.run(belt, (x, y), _EAST, (item,), CROSSING)
            x += CROSSING
        elif belt and x in splitters:
            # The tap is served first and backs up, so the rest goes on.
            yield replace(part(catalogue.splitter(belt), (x, y), _EAST, item), output_priority="right")
        else:
            yield catalogue.piece(belt, (x, y), Direction.SOUTH if x == last < width - 1 else _EAST, item)
        x += 1


def _columns(catalogue: Catalogue, trunk: Trunk) -> Iterator[Entity]:
    for tap in trunk.taps:
        yield from (catalogue.piece(tap.belt, (tap.x, y), tap.heading, tap.item) for y in range(_y(trunk) + 1, 0))
    if (far := trunk.far_lane) and far.joins:
        for y in range(_y(far) + 1, _y(trunk)):
            yield catalogue.piece(far.belt, (far.joins, y), Direction.SOUTH, far.taps[0].item)


def _ports(trunk: Trunk, x: int) -> list[Port]:
    rates: dict[str, float] = {}
    taps = (*trunk.taps, *(trunk.far_lane.taps if trunk.far_lane else ()))
    for port in (port for tap in taps for port in tap.ports):
        rates[port.item] = rates.get(port.item, 0) + (port.per_minute or 0)
    return [Port(item=item, x=x, y=_y(trunk), per_minute=rate) for item, rate in rates.items()]
