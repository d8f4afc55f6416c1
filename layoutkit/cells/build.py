"""Builds a row: some periods of its cell, with trimmed ends, as one rigid block."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from layoutkit.cells.problem import PlacedInserter, PlacedTrack
from layoutkit.cells.row import Pass, Row
from layoutkit.cells.shapes import can_flip
from layoutkit.game.prototypes import Belt
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import window
from layoutkit.model.scheme import Block, Line, Opening
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import (
    UPSIDE_DOWN,
    beacon_reaches,
    oriented_direction,
    oriented_entity,
    part,
)
from layoutkit.rules.poles import connect, cover, pruned, unpowered


class PassEnds(NamedTuple):
    """Whether a line comes from elsewhere, and whether it goes on."""

    fed: bool
    continues: bool


class BuiltRow(NamedTuple):
    block: Block
    ports: dict[tuple[Pass, bool], int]  # the opening at which each pass enters, and (with True) leaves


def build_row(
    catalogue: Catalogue, row: Row, lines: Sequence[Line], fluids: Sequence[str], ends: Mapping[Pass, PassEnds]
) -> BuiltRow:
    """Raises NoPoleError where its poles cannot be joined."""
    return _RowBuilder(catalogue, row).built(lines, fluids, ends)


class _RowBuilder:
    def __init__(self, catalogue: Catalogue, row: Row) -> None:
        self._catalogue, self._row, self._cell = catalogue, row, row.pattern.cell
        self._beacons = next((block.beacons for block in row.shape.blocks if block.beacons), None)
        self._band = catalogue.game.beacons[self._beacons.name].width if self._beacons else 0
        self._top = self._band * self._cell.bands[0]
        self._shared = sum(track.shared for track in self._cell.tracks)
        self._pitch = self._cell.height - self._shared + self._band * self._cell.bands[1]  # from one half to the next
        self._height = row.pattern.height
        self._entities: list[Entity] = []
        self._openings: list[Opening] = []
        self._needs: list[tuple[Entity, int]] = []  # machines, and their beacons
        self._served: dict[tuple[int, int], list[int]] = defaultdict(list)  # the columns, by track and half
        self._stubs: list[tuple[int | None, Tile, Direction, int]] = []  # a track, a port, and how far apart they are

    def built(self, lines: Sequence[Line], fluids: Sequence[str], ends: Mapping[Pass, PassEnds]) -> BuiltRow:
        row, cell = self._row, self._cell
        for half, units in enumerate(row.halves):
            for place in range(len(units)):
                self._add_unit(half, place // row.pattern.units * cell.period, place % row.pattern.units)
        self._entities += self._needed_beacons()
        last = max(Layout(tuple(self._entities)).bounds[2], self._length - 1 if self._is_whole else 0)
        poles = [pole for pole in self._stamped_poles() if pole.bounds[2] <= last]
        left, _, right, _ = Layout((*self._entities, *poles)).bounds
        for track in cell.tracks:
            while self._is_hidden(track, left):
                left -= 1
            while self._is_hidden(track, right):
                right += 1
        ports: dict[tuple[Pass, bool], Opening] = {}
        for way in row.passes():
            ports |= self._add_belt(way, lines[way.line], ends[way], (left, right))
        for number, net in enumerate(row.pattern.nets, len(row.shape.roles)):
            self._add_pipes(number, net, fluids[net], (left, right))
        return self._as_block(poles, ports)

    def _y(self, half: int, y: int) -> int:
        if half and self._row.pattern.doubling == "mirrored":
            return self._height - 1 - self._top - y
        return self._top + y + half * self._pitch

    def _in_half(self, half: int, entity: Entity) -> Entity:
        if half and self._row.pattern.doubling == "mirrored":
            flipped = oriented_entity(entity, (self._cell.period, 1), UPSIDE_DOWN)
            return replace(flipped, x=entity.x, y=self._y(half, entity.y + entity.height - 1))
        return replace(entity, y=self._y(half, entity.y))

    def _facing(self, half: int, side: Direction) -> Direction:
        return oriented_direction(side, UPSIDE_DOWN) if half and self._row.pattern.doubling == "mirrored" else side

    def _add_unit(self, half: int, start: int, unit: int) -> None:
        shape, cell = self._row.shape, self._cell
        for number, block in enumerate(shape.blocks, unit * len(shape.blocks)):
            (x, y), pose = cell.machines[number]
            posed = oriented_entity(block.parts.entities[0], block.parts.size, pose.orientation)
            self._entities.append(machine := self._in_half(half, replace(posed, x=start + x, y=y)))
            self._needs.append((machine, block.beacons.count if block.beacons else 0))
            for port in pose.ports:
                self._openings.append(
                    Opening(start + x + port.x, self._y(half, y + port.y), self._facing(half, port.side))
                )
            for _, port, distance in (stub for stub in cell.stubs if stub.machine == number):
                tile = start + x + port.x, self._y(half, y + port.y)
                self._stubs.append((port.track, tile, self._facing(half, port.side), distance))
        inserters = iter(cell.inserters[unit * (len(shape.taps) + len(shape.links)) :])
        for (role, stop), placed in zip(shape.taps, inserters, strict=False):
            self._served[role, half].append(start + placed.outward.ahead(placed.tile, placed.reach)[0])
            swapped = half and self._shared == 2 and cell.tracks[role].shared
            name = stop.near if (placed.reach == 1) != bool(swapped) else stop.far
            self._add_inserter(half, start, placed, str(name), stop.drops, stop.filters, stop.blacklist)
        for line, placed in zip(shape.links, inserters, strict=False):
            name, drop = line.direct_near if placed.reach == 1 else line.direct_far, line.stops[0]
            self._add_inserter(half, start, placed, str(name), True, drop.filters, drop.blacklist)

    def _add_inserter(
        self,
        half: int,
        start: int,
        placed: PlacedInserter,
        name: str,
        drops: bool,
        filters: tuple[str, ...],
        blacklist: bool,
    ) -> None:
        pickup, (x, y) = placed.outward.opposite if drops else placed.outward, placed.tile
        inserter = Entity(name, start + x, y, direction=pickup, filters=filters, blacklist=blacklist)
        self._entities.append(self._in_half(half, inserter))

    def _needed_beacons(self) -> list[Entity]:
        """Whole bands, less those that no machine needs. The outermost go first."""
        if not self._beacons:
            return []
        cell, kind, length = self._cell, self._catalogue.game.beacons[self._beacons.name], self._length
        bands = [
            Entity(kind.name, x, y, kind.width, kind.height, modules=self._beacons.modules)
            for y, present in zip((-kind.height, cell.height), cell.bands, strict=True)
            for x in range(cell.band_offset - 3 * kind.width, length + 2 * kind.width, kind.width)
            if present
        ]
        halves = (self._in_half(half, beacon) for half in range(len(self._row.halves)) for beacon in bands)
        beacons = list({(beacon.x, beacon.y): beacon for beacon in halves}.values())
        reached = {b: [n for n, (m, _) in enumerate(self._needs) if beacon_reaches(kind, b, m)] for b in beacons}
        spare = [sum(n in each for each in reached.values()) - need for n, (_, need) in enumerate(self._needs)]
        for beacon in sorted(beacons, key=lambda beacon: (len(reached[beacon]), -abs(beacon.centre[0] - length / 2))):
            if all(spare[number] > 0 for number in reached[beacon]):
                for number in reached.pop(beacon):
                    spare[number] -= 1
        return list(reached)

    @property
    def _is_whole(self) -> bool:
        return len(self._row.halves[0]) % self._row.pattern.units == 0

    @property
    def _length(self) -> int:
        return self._row.periods * self._cell.period

    def _stamped_poles(self) -> Iterator[Entity]:
        kind = self._catalogue.game.poles[self._catalogue.pole]
        for half in range(len(self._row.halves)):
            for start in range(0, self._length, self._cell.period):
                yield from (self._in_half(half, part(kind, (start + x, y))) for x, y in self._cell.poles)

    def _is_hidden(self, track: PlacedTrack, x: int) -> bool:
        return 0 <= x < self._length and track.hidden[0] <= x % self._cell.period < track.hidden[1]

    def _add_track(
        self, track: PlacedTrack, y: int, columns: range, belt: Belt | None, carries: tuple[str, ...]
    ) -> list[Entity]:
        """Along these columns, which begin and end on the surface."""
        heading = Direction.EAST if columns.step > 0 else Direction.WEST
        surface, pieces = [x for x in columns if not self._is_hidden(track, x)], list[Entity]()
        spans = {a: abs(b - a) for a, b in pairwise(surface) if abs(b - a) > 1}
        for x in surface:
            if not pieces or pieces[-1].x != x:
                pieces += self._catalogue.run(belt, (x, y), heading, carries, spans.get(x, 0))
        for x, span in spans.items():
            self._mark_tunnel((x, y), heading, span, belt)
        self._entities += pieces
        return pieces

    def _mark_tunnel(self, tile: Tile, heading: Direction, span: int, belt: Belt | None) -> None:
        tiles = (heading.ahead(tile, along) for along in range(span + 1))
        self._openings += [Opening(*each, heading, kind="belt-tunnel" if belt else "pipe-tunnel") for each in tiles]

    def _add_belt(
        self, way: Pass, line: Line, ends: PassEnds, edges: tuple[int, int]
    ) -> dict[tuple[Pass, bool], Opening]:
        track, step = self._cell.tracks[way.role], way.heading.step[0]
        y = self._y(0 if track.shared else way.halves[0], track.y)
        served = sorted(x for half in way.halves for x in self._served[way.role, half])[::step]
        first, last = edges[::step][0] if ends.fed else served[0], edges[::step][1] if ends.continues else served[-1]
        belt = self._catalogue.game.belts[line.belt]
        pieces = self._add_track(track, y, range(first, last + step, step), belt, line.items)
        way_in = Opening(first, y, way.heading.opposite, kind="belt")
        way_out = Opening(last, y, way.heading, kind="belt" if ends.continues else "dead-end")
        sides = (
            Opening(piece.x, y, side, kind="belt") for piece in pieces for side in (Direction.NORTH, Direction.SOUTH)
        )
        self._openings += [way_in, way_out, *sides]
        return {(way, False): way_in, (way, True): way_out}

    def _add_pipes(self, number: int, net: int, fluid: str, edges: tuple[int, int]) -> None:
        """Each half's pipe is a joint of its own, unless they share one."""
        track, catalogue = self._cell.tracks[number], self._catalogue
        for half in range(1 if track.shared else len(self._row.halves)):
            joined = [port[0] for own, port, _, _ in self._stubs if own == number]
            # One along the edge can be met anywhere, and one inside only at its ends.
            inside = self._y(half, track.y) not in (0, self._height - 1)
            columns = range(edges[0], edges[1] + 1) if inside else range(min(joined), max(joined) + 1)
            for piece in self._add_track(track, self._y(half, track.y), columns, None, (fluid,)):
                sides = Direction if piece.name == catalogue.pipe.name else [piece.direction]
                self._openings += [Opening(piece.x, piece.y, side, net, joint=half) for side in sides]
        for _, port, side, distance in (stub for stub in self._stubs if stub[0] == number and stub[3] > 1):
            tile, span = side.ahead(port), distance - 2
            self._entities += catalogue.run(None, tile, side, (fluid,), span)
            if span:
                self._mark_tunnel(tile, side, span, None)
            else:
                self._openings += [Opening(*tile, way) for way in Direction]

    def _as_block(self, poles: list[Entity], ports: Mapping[tuple[Pass, bool], Opening]) -> BuiltRow:
        shape = self._row.shape
        left, top, _, _ = (whole := Layout((*self._entities, *poles))).bounds
        layout = _powered(self._catalogue, whole.shifted(-left, -top), len(self._entities))
        x, y, _, _ = layout.bounds
        layout, left, top = layout.shifted(-x, -y), left + x, top + y
        outer = (opening for opening in self._openings if _matters(opening, (left, top), layout.size))
        kept = {old: Opening(old.x - left, old.y - top, old.direction, old.net, old.kind, old.joint) for old in outer}
        block = Block(shape.blocks[0].group, layout, tuple(kept.values()), can_flip(self._catalogue, shape))
        numbers = {opening: number for number, opening in enumerate(kept)}
        return BuiltRow(block, {key: numbers[opening] for key, opening in ports.items() if opening in kept})


def _matters(opening: Opening, corner: Tile, size: Tile) -> bool:
    """Lines meet a block only at its edge, or under it."""
    x, y = opening.direction.ahead((opening.x - corner[0], opening.y - corner[1]))
    return opening.kind in ("belt-tunnel", "pipe-tunnel") or not (0 <= x < size[0] and 0 <= y < size[1])


def _powered(catalogue: Catalogue, layout: Layout, first_pole: int) -> Layout:
    """The cell's poles, less those that are not needed, and with more where an end or a wire calls for them."""
    game, kind = catalogue.game, catalogue.game.poles[catalogue.pole]
    others, poles = layout.entities[:first_pole], list(layout.entities[first_pole:])
    free = np.full(layout.size, kind.width == 1)
    for entity in layout.entities:
        free[window(entity.bounds)] = False
    for pole in cover(game, kind, unpowered(game, poles, others), free, ~free):
        free[pole.x, pole.y] = False
        poles.append(pole)
    joined = connect(game, kind, Layout(tuple(poles)), free, np.ones_like(free))
    return Layout((*others, *pruned(game, joined.entities, others)))
