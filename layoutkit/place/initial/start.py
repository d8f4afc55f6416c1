"""The first, loose placement: blocks on a grid, with room for lines between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np

from layoutkit.jit.records import as_numpy, blank
from layoutkit.model.control import Control
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.scheme import Beacons, BlockPort, Line, PipeNet
from layoutkit.place.initial.anneal import Slots, anneal
from layoutkit.place.initial.beacons import shelves_with_beacons
from layoutkit.place.problem import PlacementProblem

_SPARE_SLOTS = 1.05
_WIDER_AT_FIRST = 1.2  # than a stack
_DIRECT_PULL = 3.0  # a line that may become one inserter saves most if its blocks are neighbours
_PIPE_PULL = 0.7  # a tour overstates the length of a tree
_COLDEST = 0.7
_STEPS = 1200  # times the number of blocks to the power 1.7
_STAGES = 16  # with a look at the clock between them


@dataclass(frozen=True, slots=True)
class StartOptions:
    """One way to begin."""

    seed: int
    aspect: float = 1.0  # width over height
    care: float = 1.0  # scales the annealing
    looseness: int = 0  # extra tiles between blocks


@dataclass(frozen=True, slots=True)
class LooseStart:
    width: int
    height: int
    corners: tuple[Tile, ...]
    orders: tuple[tuple[int, ...], ...]  # for each line, its stops in the order of their visits
    pipe_orders: tuple[tuple[int, ...], ...] = ()  # for each net, its blocks in the order in which they join it
    beacons: tuple[tuple[Beacons, Tile], ...] = ()
    orientations: tuple[int, ...] = ()  # where they are not all 0
    obstacles: tuple[Rect, ...] = ()
    origin: Tile | None = None  # the map tile of the north-west corner, where the layout has a place on a map


def loose_start(
    problem: PlacementProblem, options: StartOptions, control: Control, margin: int | None = None
) -> LooseStart:
    blocks = problem.scheme.blocks
    gap = 2 + options.looseness, 3 + options.looseness
    sizes = [(2, 2) if problem.is_belt(block) else block.parts.size for block in blocks]  # room to turn
    pitch = [round(sum(size[axis] for size in sizes) / len(sizes)) + gap[axis] for axis in (0, 1)]
    if any(block.beacons for block in blocks):
        pitch[1] += 4
    grid = _grid(problem, options.aspect, pitch)
    slots = _annealed(problem, options, control, pitch, grid)
    seats = [(slots.blocks[index].column, slots.blocks[index].row) for index in range(len(blocks))]
    orders, first = [], 0
    for line in problem.scheme.lines:
        by_rank = [index for _, index in sorted((stop.rank, index) for index, stop in enumerate(line.stops))]
        own = first + isinstance(line.source, BlockPort)
        orders.append(tuple(by_rank[visit - own] for visit in as_numpy(slots.order)[own : own + len(by_rank)]))
        first += len(line.visits())
    margin = 2 + options.looseness + (2 if len(blocks) < 4 else 0) if margin is None else margin
    beacons: list[tuple[Beacons, Tile]] = []
    if any(block.beacons for block in blocks):
        (width, height), corners, beacons = shelves_with_beacons(
            problem.spec.game, blocks, seats, margin, options.looseness
        )
    else:
        (xs, width), (ys, height) = (_spread(seats, sizes, axis, gap[axis], margin) for axis in (0, 1))
        corners = list(zip(xs, ys, strict=True))
    pipes = pipe_orders(problem, corners)
    return LooseStart(width, height, tuple(corners), tuple(orders), pipes, tuple(beacons), _downstream(problem))


def pipe_orders(problem: PlacementProblem, corners: Sequence[Tile]) -> tuple[tuple[int, ...], ...]:
    return tuple(_nearest_first(problem.users(net), corners) for net in range(len(problem.scheme.nets)))


def pull_of(line: Line) -> float:
    return _DIRECT_PULL * (0.6 if line.direct_far else 1) if line.direct_near or line.direct_far else 1


def _nearest_first(blocks: Sequence[int], corners: Sequence[Tile]) -> tuple[int, ...]:
    """The order in which Prim's algorithm joins them."""
    away, order = dict.fromkeys(blocks, math.inf), []
    while away:
        block = min(away, key=away.__getitem__)
        order += [block] * blocks.count(block)
        del away[block]
        away = {other: min(known, math.dist(corners[block], corners[other])) for other, known in away.items()}
    return tuple(order)


def _downstream(problem: PlacementProblem) -> tuple[int, ...]:
    """Splitters and side-loads begin facing away from the inputs."""
    sides = problem.spec.frame.sides
    heading = sides[0].opposite if sides else Direction.EAST
    return tuple(heading if problem.is_belt(block) else 0 for block in problem.scheme.blocks)


def _grid(problem: PlacementProblem, aspect: float, pitch: Sequence[int]) -> tuple[int, int]:
    """Columns and rows. Squeezing takes about a third off each side, and the result must fit the frame."""
    count, frame = len(problem.scheme.blocks), problem.spec.frame
    wanted = count * _SPARE_SLOTS if count > 4 else count
    rows = min(max(1, round(math.sqrt(wanted * pitch[0] / pitch[1] / aspect))), count)
    if frame.stack_width:
        rows = math.ceil(wanted / max(1, round(_WIDER_AT_FIRST * frame.stack_width / pitch[0])))
    if frame.max_width:
        rows = max(rows, math.ceil(wanted / max(1, int(1.05 * frame.max_width / pitch[0]))))
    if frame.max_height:
        most = max(1, int(1.05 * frame.max_height / pitch[1]))
        if rows > most and frame.max_width:
            most = max(1, round(math.sqrt(wanted * pitch[0] / pitch[1] * frame.max_height / frame.max_width)))
        rows = min(rows, most)
    return math.ceil(wanted / rows), rows


def _annealed(
    problem: PlacementProblem, options: StartOptions, control: Control, pitch: Sequence[int], grid: tuple[int, int]
) -> Slots:
    slots, (columns, rows), count = blank(Slots), grid, len(problem.scheme.blocks)
    seats, hottest = [divmod(index, rows) for index in range(count)], 6 + math.sqrt(count)
    slots.pitch_x, slots.pitch_y = pitch
    slots.columns, slots.rows, slots.block_count = columns, rows, len(seats)
    slots.rng.state = options.seed * 7919 % 2**62 + 1
    _add_tours(slots, problem)
    as_numpy(slots.holder)[: columns * rows] = -1
    for index, (column, row) in enumerate(seats):
        slots.blocks[index].column, slots.blocks[index].row = column, row
        slots.holder[row * columns + column] = index
    steps = int(options.care * _STEPS * len(seats) ** 1.7 / _STAGES)
    for hot, cold in pairwise(np.geomspace(hottest, _COLDEST, _STAGES + 1).tolist()):
        anneal(slots, 0 if control.stopped else steps, hot, cold)
    return slots


def _add_tours(slots: Slots, problem: PlacementProblem) -> None:
    scheme = problem.scheme
    slots.middle_ports = problem.spec.frame.together and problem.spec.frame.sides is not None
    tours: list[tuple[list[tuple[float, int]], Line | PipeNet, float]] = []
    tours += [(line.visits(), line, pull_of(line)) for line in scheme.lines]
    tours += [([(0, user) for user in problem.users(index)], net, _PIPE_PULL) for index, net in enumerate(scheme.nets)]
    for index in range(len(scheme.blocks)):
        slots.blocks[index].first_visit = -1
    place = 0
    for index, (stops, ends, pull) in enumerate(tours):
        tour = slots.tours[index]
        tour.first, tour.last, tour.weight = place, place + len(stops) - 1, pull
        tour.source_sides, tour.sink_sides = problem.sides_of(ends.source, False), problem.sides_of(ends.sink, True)
        for _, equals in groupby(stops, key=lambda stop: stop[0]):
            blocks, low = [block for _, block in equals], place
            for block in blocks:
                visit, seat = slots.visits[place], slots.blocks[block]
                visit.block, visit.tour, visit.place, visit.next_of_block = block, index, place, seat.first_visit
                visit.low, visit.high = low, low + len(blocks) - 1
                slots.order[place] = seat.first_visit = place
                place += 1
    slots.visit_count = place


def _spread(
    seats: Sequence[Tile], sizes: Sequence[tuple[int, int]], axis: int, gap: int, margin: int
) -> tuple[list[int], int]:
    """Each block's position along an axis, and the whole length. A column or row is as wide as its widest block."""
    widths = [0] * (max(seat[axis] for seat in seats) + 1)
    for seat, size in zip(seats, sizes, strict=True):
        widths[seat[axis]] = max(widths[seat[axis]], size[axis] + gap)
    offsets = list(accumulate(widths, initial=margin))
    return [offsets[seat[axis]] for seat in seats], offsets[-1] - gap + margin
