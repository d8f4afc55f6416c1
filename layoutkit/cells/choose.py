"""Chooses each repeat's cell and the length of its rows, so that all of them are likely to pack well together."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from layoutkit.cells.repeats import Repeat, repeats_in
from layoutkit.cells.rewrite import RowScheme, with_rows
from layoutkit.cells.row import Row, rows_of
from layoutkit.cells.shapes import patterns_for
from layoutkit.model.control import Control
from layoutkit.model.scheme import Scheme
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.poles import NoPoleError

# Estimates, in tiles unless they count bends: tunnels and curves. They only choose which schemes the placer tries.
_FREE_SWELLING, _FREE_GAP = 1.15, 2.5  # a free machine takes its own tiles times the one, and the other on top
_FREE_STOP, _FREE_PIPE, _FREE_BEACON = 2.7, 4, 6
_FREE_BENDS, _FREE_PIPE_BENDS = 1.2, 1.7  # for each of its stops, and of its pipes
_TURNING_BENDS = 2.5  # where a line turns back along a row
_ROW_ENDS = 3  # columns for the lines at both ends of a row
_LONGEST_RATIO = 6  # of the factory's sides; a longer strip fits no base
_FEW_ROWS = 4
_WIDTHS_TRIED = 12


@dataclass(frozen=True, slots=True)
class _RowChoice:
    """Rows for one repeat, or none, which leaves its machines free."""

    rows: tuple[Row, ...]
    sizes: tuple[tuple[int, int], ...]
    loose: float  # the area that can settle into any gap
    penalty: float


class RowRoom(NamedTuple):
    longest: int
    is_paid_for: bool = False  # whether shorter rows would save nothing


def schemes_with_rows(
    catalogue: Catalogue, schemes: Sequence[Scheme], bend_tiles: float, room: RowRoom, count: int, control: Control
) -> list[RowScheme]:
    """The most promising few. A bend is worth `bend_tiles` of area."""
    repeats = [repeats_in(scheme) for scheme in schemes]
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # CP-SAT releases the GIL
        solving: list[Iterator[list[_RowChoice]]] = [
            pool.map(list, [control.watching(_options(catalogue, scheme, r, bend_tiles, room.longest)) for r in own])
            for scheme, own in zip(schemes, repeats, strict=True)
        ]
    ranked = sorted(
        (
            (estimate, number, rows)
            for number, scheme in enumerate(schemes)
            for estimate, rows in _choices(scheme, repeats[number], list(solving[number]), bend_tiles, room)
        ),
        key=lambda choice: choice[:2],
    )

    def built() -> Iterator[RowScheme]:
        for _, number, rows in control.watching(ranked):
            with suppress(NoPoleError):
                yield with_rows(catalogue, schemes[number], rows)

    return list(islice(built(), count))


def _choices(
    scheme: Scheme, repeats: Sequence[Repeat], options: Sequence[Sequence[_RowChoice]], bend_tiles: float, room: RowRoom
) -> Iterator[tuple[float, list[Row]]]:
    """For each width, coordinate descent over the repeats' options."""
    longest = room.longest
    repeated = {block for repeat in repeats for side in repeat.sides for unit in side for block in unit.blocks}
    rest = _free(scheme, [block for block in range(len(scheme.blocks)) if block not in repeated], bend_tiles)
    side = math.sqrt(rest.loose + sum(each[0].loose for each in options))
    lengths = {length for each in options for option in each for length, _ in option.sizes}
    lengths |= {min(round(side * stretch), longest) for stretch in (1, 1.4, 2)}
    lengths = {longest} if room.is_paid_for else lengths
    seen: list[list[int]] = []
    for width in sorted(lengths, key=lambda length: (abs(math.log(length / side / 1.4)), length))[:_WIDTHS_TRIED]:
        fitting = [[n for n, o in enumerate(each) if all(w <= width for w, _ in o.sizes)] for each in options]
        chosen = [min(ns, key=lambda n: _own_cost(each[n])) for ns, each in zip(fitting, options, strict=True)]

        def estimate(choice: Sequence[int], width: float = width) -> float:
            return _estimate([rest, *(each[n] for each, n in zip(options, choice, strict=True))], width, room)

        for place in (*range(len(options)), *range(len(options))):
            chosen = min(([*chosen[:place], n, *chosen[place + 1 :]] for n in fitting[place]), key=estimate)
        if chosen not in seen and any(chosen):
            seen.append(chosen)
            yield estimate(chosen), [row for each, n in zip(options, chosen, strict=True) for row in each[n].rows]


def _options(
    catalogue: Catalogue, scheme: Scheme, repeat: Repeat, bend_tiles: float, longest: int
) -> Iterator[_RowChoice]:
    """The first leaves its machines free."""
    yield _free(scheme, [block for side in repeat.sides for unit in side for block in unit.blocks], bend_tiles)
    for pattern in patterns_for(catalogue, scheme, repeat, 2 * bend_tiles):
        for count in range(
            1, 1 + max(min(repeat.count // 4, 4), math.ceil(repeat.count * pattern.cell.period / longest))
        ):
            rows = rows_of(repeat, pattern, count)
            sizes = tuple(
                (row.periods * pattern.cell.period + pattern.overhang + _ROW_ENDS, pattern.height) for row in rows
            )
            if rows and sizes[0][0] <= longest:
                ways = [way.line for row in rows for way in row.passes()]
                if not catalogue.belt_reach and _turns_round_another(rows[0]):
                    continue
                extras = sum(row.periods for row in rows) * (pattern.cell.cost - pattern.cell.period * pattern.height)
                yield _RowChoice(
                    tuple(rows), sizes, 0, extras + bend_tiles * _TURNING_BENDS * (len(ways) - len(set(ways)))
                )


def _turns_round_another(row: Row) -> bool:
    lines = [way.line for way in row.passes()]
    return len(set(lines)) < len(lines)


def _free(scheme: Scheme, blocks: Sequence[int], bend_tiles: float) -> _RowChoice:
    own = set(blocks)
    stops = sum(stop.block in own for line in scheme.lines for stop in line.stops)
    pipes = sum(len({opening.net for opening in scheme.blocks[number].openings} - {None}) for number in blocks)
    area = (
        _FREE_STOP * stops
        + _FREE_PIPE * pipes
        + sum(
            _FREE_SWELLING * math.prod(block.parts.size)
            + _FREE_GAP
            + (_FREE_BEACON * block.beacons.count if block.beacons else 0)
            for block in (scheme.blocks[number] for number in blocks)
        )
    )
    return _RowChoice((), (), area, bend_tiles * (_FREE_BENDS * stops + _FREE_PIPE_BENDS * pipes))


def _own_cost(option: _RowChoice) -> float:
    return option.loose + option.penalty + sum(map(math.prod, option.sizes))


def _estimate(options: Sequence[_RowChoice], width: float, room: RowRoom) -> float:
    """First-fit shelves, the tallest first. What is loose fills a part of their gaps."""
    shelves: list[list[int]] = []
    sizes = sorted((size for option in options for size in option.sizes), key=lambda size: (-size[1], -size[0]))
    for length, height in sizes:
        if shelf := next((shelf for shelf in shelves if shelf[0] + length <= width), None):
            shelf[0] += length
        else:
            shelves.append([length, height])
    across, down = max((length for length, _ in shelves), default=0), sum(height for _, height in shelves)
    solid, loose = sum(map(math.prod, sizes)), sum(option.loose for option in options)
    across = round(width) if room.is_paid_for else across
    gaps = max(across * down - solid - loose, (across * down - solid) / 2)
    area = solid + loose + gaps * min(1, _FEW_ROWS / max(len(sizes), 1)) ** 2  # many pack better than on shelves
    stretch = 1 if room.is_paid_for else math.pow(max(1, across**2 / area / _LONGEST_RATIO), 0.2)
    return area * stretch + sum(option.penalty for option in options)
