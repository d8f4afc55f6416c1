"""The first placement of a scheme with rows, whose blocks differ too much in size for a grid of slots."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby, pairwise
from typing import NamedTuple

import numpy as np

from layoutkit.cells.rewrite import RowScheme
from layoutkit.jit.records import blank
from layoutkit.model.control import Control
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.scheme import Beacons, Block, BlockPort, DeadEnd, Line, Opening, PipeNet, Scheme
from layoutkit.place.initial.sequence_pair import NO_HEADING, POSES, FloorPlan, anneal_floor
from layoutkit.place.initial.start import LooseStart, StartOptions, loose_start, pipe_orders, pull_of
from layoutkit.place.problem import PlacementProblem
from layoutkit.rules.geometry import MIRRORED, oriented_direction, oriented_tile
from layoutkit.spec import Frame

_HEAT = 1 / 6  # at first, a move may waste about this share of the largest block
_CROWDS = (30, 110)  # blocks
_STEPS = 500  # times the number of blocks to the power 1.5
_STAGES = 8  # with a look at the clock between them
_TILE_COST = 0.45  # against a tile of belt
_BEND = 3.0
_COLDEST = 0.8
_PIPE_PULL = 0.5
_SHARED_ASPECTS = (1.0, 2.0, 0.6)
_UNLIMITED = 1_000_000
_SHRINKS_TO, _SURELY_SHRINKS_TO = 0.85, 0.95  # of a floor plan's sides, when it is compacted


class _Plot(NamedTuple):
    """A block with the room round it. Free machines with beacons have one together, so that they can share those."""

    size: Tile
    poses: list[tuple[int, Tile]]  # its orientation, and its corner within the plot
    beacons: Sequence[tuple[Beacons, Tile]] = ()
    box: int = 0


def floor_plans(
    problem: PlacementProblem, rows: RowScheme, options: StartOptions, control: Control
) -> Iterator[tuple[PlacementProblem, LooseStart]]:
    """One plan, and then the same with more and more room.

    It also chooses which way each line runs along a row, and so changes the problem.
    """
    blocks, frame, plan = problem.scheme.blocks, problem.spec.frame, blank(FloorPlan)
    beaconed = [index for index, block in enumerate(blocks) if block.beacons]
    others = [index for index, block in enumerate(blocks) if not block.beacons]
    boxes = plan.box_count = len(others) + bool(beaconed)
    plan.tile_cost = _TILE_COST * options.aspect
    longest = problem.spec.game.pipeline_extent if problem.scheme.nets else _UNLIMITED
    plan.max_width, plan.max_height = (min(int((side or longest) / _SHRINKS_TO), longest) for side in frame.limits)
    if frame.stack_width:
        plan.least_width = plan.max_width = min(int(frame.stack_width / _SURELY_SHRINKS_TO), longest)
    plan.together, plan.rng.state = frame.together and frame.sides is not None, options.seed * 7919 % 2**62 + 1
    for index, place in enumerate(random.Random(options.seed).sample(range(boxes), boxes)):
        plan.first_order[index], plan.boxes[index].second_place = index, place
    numbers = {course: number for number, course in enumerate(dict.fromkeys(rows.passing.values()), 1)}
    links = Counter(block for line in problem.scheme.lines for _, block in line.visits())
    links.update(block for net in range(len(problem.scheme.nets)) for block in problem.users(net))
    for looseness in count():
        found = {n: _plot(problem, blocks[n], links[n], looseness)._replace(box=box) for box, n in enumerate(others)}
        if beaconed:
            found |= _shared_plot(problem, beaconed, len(others), replace(options, looseness=looseness), control)
        plots = [found[index] for index in range(len(blocks))]
        _describe(plan, problem, plots, {port: numbers[course] for port, course in rows.passing.items()})
        steps = int(options.care * _STEPS * boxes**1.5 / _STAGES)
        hottest = max(plan.tile_cost * max(math.prod(plot.size) for plot in plots) * _HEAT, _COLDEST)
        stages = list(pairwise(np.geomspace(hottest, _COLDEST, _STAGES + 1).tolist()))
        for hot, cold in stages[-2:] if looseness else stages:
            anneal_floor(plan, 0 if control.stopped else steps, hot, cold)
        turned = rows.turned_round(problem.spec.catalogue, [each for each, n in numbers.items() if plan.reversed[n]])
        yield problem.with_rows(turned), _start(problem, plan, plots, 1 + looseness)


def _describe(
    plan: FloorPlan, problem: PlacementProblem, plots: Sequence[_Plot], courses: Mapping[BlockPort, int]
) -> None:
    plan.line_count = plan.waypoint_count = 0
    for plot in plots:
        box = plan.boxes[plot.box]
        (box.width, box.height), box.poses = plot.size, len(plot.poses)
    for line in problem.scheme.lines:
        _add_line(plan, problem, plots, line, line.visits(), courses)
    for number, net in enumerate(problem.scheme.nets):
        _add_line(plan, problem, plots, net, [(0, user) for user in problem.users(number)], courses)


def _shared_plot(
    problem: PlacementProblem, members: Sequence[int], box: int, options: StartOptions, control: Control
) -> dict[int, _Plot]:
    """Arranged as a factory of their own would be."""
    scheme, numbers = problem.scheme, {old: new for new, old in enumerate(members)}
    stops = (
        tuple(replace(s, block=numbers[s.block]) for s in line.stops if s.block in numbers) for line in scheme.lines
    )
    lines = (
        replace(line, stops=own, source=DeadEnd(), sink=DeadEnd())
        for line, own in zip(scheme.lines, stops, strict=True)
        if own
    )
    nets = tuple(PipeNet(net.fluid) for net in scheme.nets)
    alone = PlacementProblem(
        replace(problem.spec, frame=Frame(None)), Scheme(tuple(scheme.blocks[n] for n in members), tuple(lines), nets)
    )
    start = loose_start(
        alone, replace(options, aspect=_SHARED_ASPECTS[options.seed % len(_SHARED_ASPECTS)]), control, 0
    )
    return {
        old: _Plot((start.width, start.height), [(0, corner)], start.beacons if old == members[0] else (), box)
        for old, corner in zip(members, start.corners, strict=True)
    }


def _plot(problem: PlacementProblem, block: Block, links: int, looseness: int) -> _Plot:
    if problem.is_row(block):
        across = int(problem.spec.frame.rows_run_down)
        ways = [turn + across + flip for flip in ((0, MIRRORED) if block.can_mirror else (0,)) for turn in (0, 2)]
        passing = sum(len(problem.scheme.blocks) > count for count in _CROWDS)  # for other lines to find a way past
        room = (1 + min(links, 6) + passing + looseness, 1 + passing + looseness)[:: -1 if across else 1]
        width, height = block.parts.size[:: -1 if across else 1]
        return _Plot((width + room[0], height + room[1]), [(way, (room[0] // 2, room[1] // 2)) for way in ways])
    if problem.is_belt(block):
        return _Plot((3 + looseness, 3 + looseness), [(way, (1, 1)) for way in Direction])
    width, height = block.parts.size
    gap = 2 + links // 4 + looseness
    return _Plot((width + gap, height + gap), [(0, (gap // 2, gap // 2))])


def _add_line(
    plan: FloorPlan,
    problem: PlacementProblem,
    plots: Sequence[_Plot],
    line: Line | PipeNet,
    visits: Sequence[tuple[float, int]],
    courses: Mapping[BlockPort, int],
) -> None:
    if not visits:
        return
    itinerary, place = plan.lines[plan.line_count], plan.waypoint_count
    itinerary.first, itinerary.last = place, place + len(visits) - 1
    itinerary.weight, itinerary.bend = (pull_of(line), _BEND) if isinstance(line, Line) else (_PIPE_PULL, 0)
    itinerary.source_sides, itinerary.sink_sides = (
        problem.sides_of(line.source, False),
        problem.sides_of(line.sink, True),
    )
    for rank, group in groupby(visits, key=lambda visit: visit[0]):
        equals, low = [block for _, block in group], place
        for index in equals:
            waypoint, block = plan.waypoints[place], problem.scheme.blocks[index]
            waypoint.box, waypoint.low, waypoint.high, plan.order[place] = (
                plots[index].box,
                low,
                low + len(equals) - 1,
                place,
            )
            end = line.source if rank == -math.inf else line.sink if rank == math.inf else None
            opening = block.openings[end.opening] if isinstance(end, BlockPort) else None
            waypoint.course = courses.get(end, 0) if isinstance(end, BlockPort) else 0
            for pose, (way, (left, top)) in enumerate(plots[index].poses):
                for which, own in ((pose, opening), (pose + POSES, opening and _at_the_other_end(block, opening))):
                    x, y, heading = _meeting(block, way, own)
                    waypoint.x[which], waypoint.y[which] = left + x, top + y
                    waypoint.heading[which] = NO_HEADING if heading is None else heading.turned(2 * (rank > 0))
            place += 1
    plan.line_count, plan.waypoint_count = plan.line_count + 1, place


def _at_the_other_end(row: Block, opening: Opening) -> Opening:
    return replace(opening, x=row.parts.size[0] - 1 - opening.x, direction=opening.direction.opposite)


def _meeting(block: Block, orientation: int, own: Opening | None) -> tuple[int, int, Direction | None]:
    """The tile outside an opening, and the way out of it. A stop meets its block in the middle."""
    width, height = block.parts.size
    if own is None:
        return *oriented_tile((width // 2, height // 2), (width, height), orientation), None
    outwards = oriented_direction(own.direction, orientation)
    return *outwards.ahead(oriented_tile((own.x, own.y), (width, height), orientation)), outwards


def _start(problem: PlacementProblem, plan: FloorPlan, plots: Sequence[_Plot], margin: int) -> LooseStart:
    corners, orientations, beacons = [], [], []
    for plot in plots:
        box = plan.boxes[plot.box]
        (way, (x, y)), left, top = plot.poses[box.pose], int(box.x) + margin, int(box.y) + margin
        corners.append((left + x, top + y))
        orientations.append(way)
        beacons += [(kind, (left + x, top + y)) for kind, (x, y) in plot.beacons]
    orders, first = [], 0
    for line in problem.scheme.lines:
        by_rank = sorted(range(len(line.stops)), key=lambda index: line.stops[index].rank)
        own = first + isinstance(line.source, BlockPort)
        orders.append(tuple(by_rank[plan.order[place] - own] for place in range(own, own + len(by_rank))))
        first += len(line.visits())
    size = int(plan.width) + 2 * margin, int(plan.height) + 2 * margin
    return LooseStart(
        *size, tuple(corners), tuple(orders), pipe_orders(problem, corners), tuple(beacons), tuple(orientations)
    )
