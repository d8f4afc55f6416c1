"""Simulated annealing of a floor plan, kept as a sequence pair: two orders of the boxes.

A box that comes before another in both orders lies west of it. If it does so only in the first, it lies north.
"""

import math

from layoutkit.jit.decorators import entry, kernel
from layoutkit.jit.records import Array, Int32, record, sized
from layoutkit.jit.rng import Rng, acceptable_rise, one_in, rand_int
from layoutkit.place.kernels.state import MAX_BLOCKS, MAX_LINES, MAX_STOPS_IN_ALL

POSES = 4
NO_HEADING = -1
_OVER_THE_LIMIT = 4  # what a tile beyond the frame's limits costs, against one within
_SQUARE_ENOUGH = 3  # the ratio of the sides beyond which a strip is harder to find room for
_STRETCHED = 0.06


@record
class FloorBox:
    width: Int32
    height: Int32
    x: Int32
    y: Int32
    pose: Int32
    poses: Int32  # how many it may take
    second_place: Int32


@record
class Waypoint:
    """Where a line meets a box, in each pose. At a block's opening it also has a heading."""

    box: Int32
    low: Int32  # it may change places with the waypoints from this one
    high: Int32  # to this one
    course: Int32  # into `reversed`, where its line may run either way along a row; otherwise 0
    x: Array[Int32] = sized(2 * POSES)  # and then, in each pose again, for a course that is reversed
    y: Array[Int32] = sized(2 * POSES)
    heading: Array[Int32] = sized(2 * POSES)


@record
class Itinerary:
    first: Int32
    last: Int32
    source_sides: Int32  # where its ports may lie, a bit for each heading; 0 for no port
    sink_sides: Int32
    weight: float
    bend: float  # the cost of a curve


@record
class FloorPlan:
    box_count: int
    line_count: int
    waypoint_count: int
    width: int
    height: int
    max_width: int
    max_height: int
    least_width: int  # that is paid for in any case
    tile_cost: float
    together: bool  # whether the ports of a side must lie near each other
    rng: Rng
    boxes: Array[FloorBox] = sized(MAX_BLOCKS)
    first_order: Array[Int32] = sized(MAX_BLOCKS)
    reach: Array[Int32] = sized(MAX_BLOCKS + 1)  # a Fenwick tree, by place in the second order
    reversed: Array[bool] = sized(2 * MAX_LINES)
    lines: Array[Itinerary] = sized(MAX_LINES)
    waypoints: Array[Waypoint] = sized(MAX_STOPS_IN_ALL + 2 * MAX_LINES)
    order: Array[Int32] = sized(MAX_STOPS_IN_ALL + 2 * MAX_LINES)


@kernel
def _pack(plan: FloorPlan, vertically: bool) -> int:
    """Push every box as far west, or north, as those before it allow. Gives the extent."""
    count, extent = plan.box_count, 0
    for place in range(count + 1):
        plan.reach[place] = 0
    for place in range(count):
        box = plan.boxes[plan.first_order[place]]
        key = count - 1 - box.second_place if vertically else box.second_place + 0
        start, node = 0, key
        while node > 0:
            start, node = max(start, plan.reach[node]), node & (node - 1)
        if vertically:
            box.y = start
        else:
            box.x = start
        end, node = start + (box.height if vertically else box.width), key + 1
        while node <= count:
            plan.reach[node], node = max(plan.reach[node], end), node + (node & -node)
        extent = max(extent, end)
    return extent


@kernel
def _where(plan: FloorPlan, place: int) -> tuple[int, int, int]:
    waypoint = plan.waypoints[plan.order[place]]
    box = plan.boxes[waypoint.box]
    pose = box.pose + POSES * plan.reversed[waypoint.course]
    return box.x + waypoint.x[pose], box.y + waypoint.y[pose], waypoint.heading[pose]


@kernel
def _progress(heading: int, across: int, down: int) -> int:
    return (across if heading & 1 else down) * (1 if heading in (1, 2) else -1)


@kernel
def _curves(leaves: int, arrives: int, across: int, down: int) -> int:
    """About the fewest on the way from one waypoint to the next."""
    backwards = 0
    for heading in (leaves, arrives):
        backwards += heading != NO_HEADING and _progress(heading, across, down) < 0
    if leaves == NO_HEADING or arrives == NO_HEADING:
        return 2 * backwards
    if leaves == arrives:
        return 4 if backwards else 1
    return 2 if leaves == arrives ^ 2 else 1 + 2 * min(backwards, 1)


@kernel
def _to_edge(plan: FloorPlan, line: Itinerary, place: int, sides: int, outwards: int) -> float:
    """`outwards` is 2 where the line runs towards the waypoint, and 0 where it runs away from it."""
    x, y, heading = _where(plan, place)
    least = 1e9 if sides else 0.0
    for side in range(4):
        if (sides >> side) & 1:
            away = (y, plan.width - x, plan.height - y, x)[side]
            aside = abs(y - plan.height // 2) if side & 1 else abs(x - plan.width // 2)
            turns = 0 if heading in (NO_HEADING, side ^ outwards) else 2 - ((heading ^ side) & 1)
            least = min(least, away + (aside / 2 if plan.together else 0.0) + turns * line.bend)
    return least


@kernel
def _cost(plan: FloorPlan) -> float:
    plan.width, plan.height = _pack(plan, False), _pack(plan, True)
    beyond = max(plan.width - plan.max_width, 0) * plan.height + max(plan.height - plan.max_height, 0) * plan.width
    width = max(plan.width, plan.least_width)
    short, long = min(width, plan.height), max(width, plan.height)
    stretched = max(long - _SQUARE_ENOUGH * short, 0) * math.sqrt(short * long) * _STRETCHED * (plan.least_width == 0)
    cost = plan.tile_cost * (short * long + _OVER_THE_LIMIT * beyond + stretched)
    for index in range(plan.line_count):
        line = plan.lines[index]
        length = _to_edge(plan, line, line.first, line.source_sides, 2) + _to_edge(
            plan, line, line.last, line.sink_sides, 0
        )
        x, y, leaves = _where(plan, line.first)
        for place in range(line.first + 1, line.last + 1):
            next_x, next_y, arrives = _where(plan, place)
            length += abs(next_x - x) + abs(next_y - y) + line.bend * _curves(leaves, arrives, next_x - x, next_y - y)
            x, y, leaves = next_x, next_y, arrives
        cost += line.weight * length
    return cost


@kernel
def _move_in_first(plan: FloorPlan, old: int, new: int) -> None:
    order, step = plan.first_order, 1 if new > old else -1
    for place in range(old, new, step):
        order[place], order[place + step] = order[place + step], order[place]


@kernel
def _move_in_second(plan: FloorPlan, old: int, new: int) -> None:
    for index in range(plan.box_count):
        box = plan.boxes[index]
        if box.second_place == old:
            box.second_place = new
        elif min(old, new) <= box.second_place <= max(old, new):
            box.second_place += 1 if new < old else -1


@kernel
def _try_move(plan: FloorPlan, limit: float) -> float:
    """Gives the new cost, or -1 where the move was undone."""
    rng, kind = plan.rng, rand_int(plan.rng, 8)
    here, there = rand_int(rng, plan.box_count), rand_int(rng, plan.box_count)
    a, b = plan.boxes[plan.first_order[here]], plan.boxes[plan.first_order[there]]
    pose, mine, theirs = a.pose + 0, a.second_place + 0, b.second_place + 0
    one = other = rand_int(rng, plan.waypoint_count)
    if kind == 0 or one_in(rng, 3):
        a.pose = rand_int(rng, a.poses)
    waypoint = plan.waypoints[plan.order[one]]
    course = waypoint.course + 0 if kind == 1 or one_in(rng, 8) else 0
    if kind == 1:
        other = waypoint.low + rand_int(rng, waypoint.high - waypoint.low + 1)
    # A box goes next to another: in both orders, or in one. Or the two change places.
    new_first = there if kind in (2, 3, 4, 5) else here
    new_second = theirs if kind in (2, 3, 4, 6) else mine
    for undoing in range(2):
        plan.reversed[course] = course > 0 and not plan.reversed[course]
        plan.order[one], plan.order[other] = plan.order[other], plan.order[one]
        _move_in_first(plan, new_first if undoing else here, here if undoing else new_first)
        _move_in_second(plan, new_second if undoing else mine, mine if undoing else new_second)
        if kind == 7:
            plan.first_order[here], plan.first_order[there] = plan.first_order[there], plan.first_order[here]
            a.second_place, b.second_place = b.second_place, a.second_place
        cost = 0.0 if undoing else _cost(plan)
        if not undoing and cost <= limit:
            return cost
    a.pose = pose
    return -1.0


@entry
def anneal_floor(plan: FloorPlan, steps: int, hottest: float, coldest: float) -> float:
    """Gives the cost afterwards, and leaves the boxes packed."""
    temperature, cooling, cost = hottest, (coldest / hottest) ** (1 / max(steps, 1)), _cost(plan)
    for _ in range(steps):
        temperature *= cooling
        after = _try_move(plan, cost + acceptable_rise(plan.rng, temperature))
        cost = cost if after < 0 else after
    return _cost(plan)
