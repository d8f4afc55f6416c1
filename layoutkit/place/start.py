"""The first, loose placement: blocks on a grid, with room for lines between them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np

from layoutkit.compiled import blank
from layoutkit.model.control import Control
from layoutkit.model.geometry import Tile
from layoutkit.model.scheme import Beacons
from layoutkit.place.anneal import SLOTS, Slots, anneal
from layoutkit.place.beacons import shelves_with_beacons
from layoutkit.place.problem import PlacementProblem

_SPARE_SLOTS = 1.05
_DIRECT_PULL = 3.0  # a line that may become one inserter saves most if its blocks are neighbours
_PIPE_PULL = 0.7  # a chain overstates the length of a tree
_DISTRICT_HEAT = 10.0  # blocks still trade places with their neighbours, but districts keep theirs
_COLDEST = 0.7
_STEPS = 1200  # times the number of blocks to the power 1.7
_STAGES = 16  # with a look at the clock between them


@dataclass(frozen=True, slots=True)
class Seed:
    """One way to begin."""

    number: int
    aspect: float = 1.0  # width over height
    care: float = 1.0  # scales the annealing
    districts: bool = False  # whether to try also a start in which CP-SAT gives each group a rectangle
    looseness: int = 0  # extra tiles between blocks


@dataclass(frozen=True, slots=True)
class Start:
    width: int
    height: int
    corners: tuple[Tile, ...]
    orders: tuple[tuple[int, ...], ...]  # for each line, its stops in the order of their visits
    beacons: tuple[tuple[Beacons, Tile], ...] = ()


def loose_start(problem: PlacementProblem, seed: Seed, control: Control) -> Start:
    blocks = problem.scheme.blocks
    gap = 2 + seed.looseness, 3 + seed.looseness
    sizes = [block.parts.size for block in blocks]
    pitch = [round(sum(size[axis] for size in sizes) / len(sizes)) + gap[axis] for axis in (0, 1)]
    if any(block.beacons for block in blocks):
        pitch[1] += 4
    grid = _grid(problem, seed.aspect, pitch)
    trials = [_annealed(problem, seed, control, pitch, grid, *first) for first in _first_seats(problem, seed, *grid)]
    _, slots = min(trials, key=lambda trial: trial[0])
    seats = [(int(block.column), int(block.row)) for block in slots.blocks[: len(blocks)]]
    orders, first = [], 0
    for line in problem.scheme.lines:
        by_rank = [index for _, index in sorted((stop.rank, index) for index, stop in enumerate(line.stops))]
        orders.append(tuple(by_rank[visit - first] for visit in slots.order[first : first + len(by_rank)]))
        first += len(by_rank)
    margin = 2 + seed.looseness + (2 if len(blocks) < 4 else 0)
    if any(block.beacons for block in blocks):
        size, corners, beacons = shelves_with_beacons(problem, seats, margin, seed.looseness)
        return Start(*size, tuple(corners), tuple(orders), tuple(beacons))
    (xs, width), (ys, height) = (_spread(seats, sizes, axis, gap[axis], margin) for axis in (0, 1))
    return Start(width, height, tuple(zip(xs, ys, strict=True)), tuple(orders))


def _grid(problem: PlacementProblem, aspect: float, pitch: Sequence[int]) -> tuple[int, int]:
    """Columns and rows. Squeezing takes about a third off each side, and the result must fit the request's limits."""
    count, request = len(problem.scheme.blocks), problem.request
    wanted = count * _SPARE_SLOTS if count > 4 else count
    rows = min(max(1, round(math.sqrt(wanted * pitch[0] / pitch[1] / aspect))), count)
    if request.max_width:
        rows = max(rows, math.ceil(wanted / max(1, int(1.05 * request.max_width / pitch[0]))))
    if request.max_height:
        most = max(1, int(1.05 * request.max_height / pitch[1]))
        if rows > most and request.max_width:
            most = max(1, round(math.sqrt(wanted * pitch[0] / pitch[1] * request.max_height / request.max_width)))
        rows = min(rows, most)
    return math.ceil(wanted / rows), rows


def _first_seats(problem: PlacementProblem, seed: Seed, columns: int, rows: int) -> Iterator[tuple[list[Tile], float]]:
    """Where annealing may begin, and how hot. Districts mostly end with shorter lines, but not always."""
    count = len(problem.scheme.blocks)
    yield [(index // rows, index % rows) for index in range(count)], 6 + math.sqrt(count)
    if seed.districts:
        from layoutkit.place.districts import seats_by_district  # CP-SAT takes long to import

        if seats := seats_by_district(problem, columns, rows, seed.number):
            yield seats, _DISTRICT_HEAT


def _annealed(
    problem: PlacementProblem,
    seed: Seed,
    control: Control,
    pitch: Sequence[int],
    grid: tuple[int, int],
    seats: Sequence[Tile],
    hottest: float,
) -> tuple[float, Slots]:
    """The length of the lines, and the slots that give it."""
    slots, (columns, rows) = blank(SLOTS), grid
    slots.pitch_x, slots.pitch_y = pitch
    slots.columns, slots.rows, slots.block_count = columns, rows, len(seats)
    slots.random = seed.number * 7919 % 2**62 + 1
    _add_chains(slots, problem)
    slots.holder[: columns * rows] = -1
    for index, (column, row) in enumerate(seats):
        slots.blocks[index].column, slots.blocks[index].row = column, row
        slots.holder[row * columns + column] = index
    steps = int(seed.care * _STEPS * len(seats) ** 1.7 / _STAGES)
    for hot, cold in pairwise(np.geomspace(hottest, _COLDEST, _STAGES + 1).tolist()):
        length = anneal(slots, 0 if control.stopped else steps, hot, cold)
    return length, slots


def _add_chains(slots: Slots, problem: PlacementProblem) -> None:
    scheme, (enters, leaves) = problem.scheme, problem.sides
    chains: list[tuple[list[tuple[int, int]], bool, bool, float]] = []
    for line in scheme.lines:
        pull = _DIRECT_PULL * (0.6 if line.direct_far else 1) if line.direct_near or line.direct_far else 1
        stops = sorted(((stop.rank, stop.block) for stop in line.stops), key=lambda stop: stop[0])
        chains.append((stops, bool(line.enters), bool(line.leaves), pull))
    for index, net in enumerate(scheme.nets):
        users = [(0, user) for user in problem.users(index)]
        chains.append((users, net.enters > 0, net.leaves > 0, _PIPE_PULL))
    latest, place = [-1] * len(scheme.blocks), 0
    for index, (stops, has_input, has_output, pull) in enumerate(chains):
        slots.chains[index] = (place, place + len(stops) - 1, enters * has_input, leaves * has_output, pull)
        for _, equals in groupby(stops, key=lambda stop: stop[0]):
            blocks, low = [block for _, block in equals], place
            for block in blocks:
                slots.visits[place] = (block, index, place, low, low + len(blocks) - 1, latest[block])
                slots.order[place] = latest[block] = place
                place += 1
    slots.visit_count = place
    slots.blocks["first_visit"][: len(latest)] = latest


def _spread(
    seats: Sequence[Tile], sizes: Sequence[tuple[int, int]], axis: int, gap: int, margin: int
) -> tuple[list[int], int]:
    """Each block's position along an axis, and the whole length. A column or row is as wide as its widest block."""
    widths = [0] * (max(seat[axis] for seat in seats) + 1)
    for seat, size in zip(seats, sizes, strict=True):
        widths[seat[axis]] = max(widths[seat[axis]], size[axis] + gap)
    offsets = list(accumulate(widths, initial=margin))
    return [offsets[seat[axis]] for seat in seats], offsets[-1] - gap + margin
