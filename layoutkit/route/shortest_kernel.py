"""The compiled part of `shortest`. A state is `4 * place + heading`: a place that is about to be entered."""

import numpy as np
from numpy.typing import NDArray

from layoutkit.grid.board import NO_BELT, NO_BELT_TUNNEL
from layoutkit.grid.limits import MAX_TILES
from layoutkit.grid.search import BUCKETS, MAX_NODES, UNBOUNDED
from layoutkit.jit.decorators import entry, jitable, kernel
from layoutkit.jit.records import Array, Int16, Int32, record, sized

_Rows = NDArray[np.int64]
_GOAL = -1  # in `known`
_MOST_PUSHED = 512  # from one state


@record
class GroundNode:
    state: Int32
    cost: Int32
    parent: Int32  # for a start, the complement of its row
    queued_next: Int32
    x: Int32
    y: Int32
    span: Int16  # of the tunnel that led here


@record
class OpenGround:
    piece: int
    curve: int
    tunnel: int
    reach: int
    stride: int
    weight: int  # of the estimate, in hundredths
    work: int  # expansions left
    bound: int  # at a weight of 100, no belt costs less
    left: int  # of the box round the goals' last pieces
    top: int
    right: int
    bottom: int
    last_headings: int  # a bit for that of the goals, if they agree
    count: int
    lowest: int
    highest: int
    nodes: Array[GroundNode] = sized(MAX_NODES)
    buckets: Array[Int32] = sized(BUCKETS)  # the newest node of each priority, plus one
    known: Array[Int32] = sized(4 * MAX_TILES)  # by state: the least cost so far, plus one; zeros between searches


@jitable
def _push(ground: OpenGround, parent: int, state: int, x: int, y: int, cost: int, span: int) -> None:
    """The estimate is the distance left, and a curve for each further heading that must yet be taken."""
    known, priority = ground.known[state], cost
    if known != _GOAL or parent < 0:
        if 0 < known <= cost + 1:
            return
        if parent >= 0:
            ground.known[state] = cost + 1
        north, east = max(y - ground.bottom, 0), max(ground.left - x, 0)
        south, west = max(ground.top - y, 0), max(x - ground.right, 0)
        ways = (
            ground.last_headings | 1 << (state & 3) | (north > 0) | (east > 0) << 1 | (south > 0) << 2 | (west > 0) << 3
        )
        turns = (ways & 1) + (ways >> 1 & 1) + (ways >> 2 & 1) + (ways >> 3) - 1
        priority += (north + east + south + west + 1) * ground.piece * ground.weight // 100 + turns * ground.curve
    priority, node = min(priority, BUCKETS - 1), ground.nodes[ground.count]
    node.state, node.cost, node.parent, node.x, node.y, node.span = state, cost, parent, x, y, span
    ground.count += 1
    node.queued_next, ground.buckets[priority] = ground.buckets[priority], ground.count
    ground.lowest, ground.highest = min(ground.lowest, priority), max(ground.highest, priority)


@jitable
def _step(heading: int) -> tuple[int, int]:
    return (heading & 1) * (2 - heading), (~heading & 1) * (heading - 1)


@kernel
def _expand(
    ground: OpenGround, barred: NDArray[np.uint8], base_cost: NDArray[np.int16], index: int, turns: bool, digs: bool
) -> None:
    node = ground.nodes[index]
    place, arrives = node.state >> 2, node.state & 3
    cost = node.cost + int(base_cost[place]) + ground.piece
    for option in range(3 if turns else 1):  # straight on, right, left
        heading = (arrives + (3 if option == 2 else option)) & 3
        dx, dy = _step(heading)
        onto = place + dx + dy * ground.stride
        if not barred[onto] & NO_BELT or ground.known[4 * onto + heading] == _GOAL:
            _push(
                ground, index, 4 * onto + heading, node.x + dx, node.y + dy, cost + (ground.curve if option else 0), 0
            )
    dx, dy = _step(arrives)
    forward, no_tunnel = dx + dy * ground.stride, NO_BELT_TUNNEL << (arrives & 1)
    # A tunnel that begins or ends under an empty tile is no better than a shorter one.
    if not digs or barred[place] & no_tunnel or not (barred[place + forward] & NO_BELT or base_cost[place + forward]):
        return
    for span in range(1, ground.reach + 1):
        far = place + span * forward
        if barred[far] & no_tunnel:
            return
        if span > 1 and not barred[far] & NO_BELT and (barred[far - forward] & NO_BELT or base_cost[far - forward]):
            state, total = (
                4 * (far + forward) + arrives,
                cost + ground.tunnel + span * ground.piece + int(base_cost[far]),
            )
            if not barred[far + forward] & NO_BELT or ground.known[state] == _GOAL:
                _push(ground, index, state, node.x + (span + 1) * dx, node.y + (span + 1) * dy, total, span)


@kernel
def _trace(ground: OpenGround, last: int, path: _Rows) -> int:
    count, index = 0, last
    while ground.nodes[index].parent >= 0:
        count, index = count + 1, ground.nodes[index].parent
    if count > len(path):
        return 0
    index = last
    for row in range(count - 1, -1, -1):
        node = ground.nodes[index]
        index = node.parent
        before = ground.nodes[index].state
        path[row, 0], path[row, 1], path[row, 2], path[row, 3] = before >> 2, before & 3, node.state & 3, node.span
    return count


@kernel
def _aim(ground: OpenGround, goals: _Rows) -> None:
    ground.left = ground.top = UNBOUNDED
    ground.right = ground.bottom = 0
    ground.last_headings = 15
    for row in range(len(goals)):
        place, heading = goals[row, 0], goals[row, 1]
        dx, dy = _step(heading)
        x, y = place % ground.stride - dx, place // ground.stride - dy
        ground.left, ground.top = min(ground.left, x), min(ground.top, y)
        ground.right, ground.bottom = max(ground.right, x), max(ground.bottom, y)
        ground.known[4 * place + heading] = _GOAL
        ground.last_headings &= 1 << heading


@entry
def find_cheapest(
    ground: OpenGround,
    barred: NDArray[np.uint8],
    base_cost: NDArray[np.int16],
    starts: _Rows,
    goals: _Rows,
    path: _Rows,
) -> int:
    """Sets `bound`, and gives the rows of a path that costs so much, or 0 if it has none.

    A start is a place, a heading, whether it may turn and dig, and a cost. A goal is a place and a heading.
    """
    _aim(ground, goals)
    ground.count, ground.lowest, ground.highest, ground.bound = 0, BUCKETS, -1, UNBOUNDED
    for row in range(len(starts) if len(goals) else 0):
        place = starts[row, 0]
        if not barred[place] & NO_BELT:
            _push(
                ground,
                ~row,
                4 * place + starts[row, 1],
                place % ground.stride,
                place // ground.stride,
                starts[row, 4],
                0,
            )
    rows, first = 0, ground.lowest
    while ground.lowest <= ground.highest:
        index = ground.buckets[ground.lowest] - 1
        if index < 0:
            ground.lowest += 1
            continue
        node, first = ground.nodes[index], min(first, ground.lowest)
        ground.buckets[ground.lowest], known = node.queued_next, ground.known[node.state]
        cut_short = ground.work <= 0 or ground.lowest == BUCKETS - 1 or ground.count > MAX_NODES - _MOST_PUSHED
        if cut_short or (known == _GOAL and node.parent >= 0):
            ground.bound, rows = ground.lowest, 0 if cut_short else _trace(ground, index, path)
            break
        if node.parent < 0:
            _expand(ground, barred, base_cost, index, starts[~node.parent, 2] != 0, starts[~node.parent, 3] != 0)
        elif known == node.cost + 1:
            ground.work -= 1
            _expand(ground, barred, base_cost, index, True, True)
    for priority in range(first, ground.highest + 1):
        ground.buckets[priority] = 0
    for index in range(ground.count):
        ground.known[ground.nodes[index].state] = 0
    for row in range(len(goals)):
        ground.known[4 * goals[row, 0] + goals[row, 1]] = 0
    return rows
