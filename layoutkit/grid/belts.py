"""Weighted A* for one belt, which chooses its tunnels and the inserters of its stops as it goes.

Any belt tile from which an inserter reaches a stop's block serves that stop. With no stops it is a plain belt router.
"""

from layoutkit.grid.board import (
    BELT,
    BLOCK,
    DEAD_END,
    LIFT_SPAN,
    NO_BELT,
    NO_BELT_TUNNEL,
    OUTSIDE,
    SURFACE,
    Board,
    distance,
    side_tile,
)
from layoutkit.grid.frontier import begin, pop, push, trace
from layoutkit.grid.limits import search_fits
from layoutkit.grid.occupancy import congestion_cost, spill_cost, tunnel_resource
from layoutkit.grid.search import (
    ABOVE_GROUND,
    ANY,
    AT_SIDE,
    AT_STOP,
    AT_TILE,
    BUILT,
    DONE,
    EITHER_LANE,
    LISTED,
    MAX_SPOTS,
    OPEN,
    PORT,
    RIGHT,
    STRAIGHT,
    UNBOUNDED,
    Search,
)
from layoutkit.grid.sides import leaves_at, tiles_to_side, usable_span
from layoutkit.jit.decorators import inlined, kernel

# Where an inserter stands: a short one touches its block; a long one touches it, or stands one tile off.
SHORT, LONG_TOUCHING, LONG_APART = range(3)

_MARK_BITS = 0x3FFFFFFF


@kernel
def _occupancy_cost(board: Board, tile: int) -> int:
    """What a belt pays to stand on a tile, on top of its own cost."""
    return congestion_cost(board, SURFACE, tile) + congestion_cost(board, DEAD_END, tile) + board.base_cost[tile]


@kernel
def _own_trail_cost(board: Board, search: Search, tile: int) -> int:
    """For running into the path that is being expanded."""
    on_trail = search.belt.trail[tile] == search.frontier.expanded & _MARK_BITS
    return 2 * board.overlap_costs[SURFACE, tile] if on_trail else 0


@inlined
def _estimate(board: Board, search: Search, served: int, tile: int) -> int:
    """The likely cost of the rest, for a belt that has paid to stand on `tile` and has `served` stops behind it."""
    x, y, per_tile, goal = board.x[tile], board.y[tile], board.costs.estimate, search.query.goal
    best = UNBOUNDED
    if served < search.query.stop_count:
        known, number = search.belt.estimates[served * board.tiles + tile], search.frontier.searches & _MARK_BITS
        if known.search != number:
            stop, nearest = search.belt.stops[served], UNBOUNDED
            for index in range(stop.count):
                spot = stop.spots[index]
                tiles = abs(x - spot.x) + abs(y - spot.y)
                best = min(best, spot.rest + tiles * per_tile + (spot.belt_cost if tiles else 0))
                nearest = min(nearest, tiles)
            known.search, known.value, known.is_spot = number, best, nearest == 0
        best = known.value
    elif goal.kind == AT_TILE:
        best = distance(board, tile, goal.tile) * per_tile
    elif goal.kind == LISTED:
        box = search.belt
        best = (max(box.left - x, x - box.right, 0) + max(box.top - y, y - box.bottom, 0) + 1) * per_tile
    elif goal.kind == AT_SIDE:
        best = tiles_to_side(board, goal, tile) * per_tile
    else:
        best = 0
    return best


@inlined
def _find_spots(board: Board, search: Search, index: int, budget: int) -> int:
    """List the ways to serve a stop for at most `budget`. Gives the least that an inserter costs there."""
    stop, listed, cheapest = search.query.stops[index], search.belt.stops[index], UNBOUNDED
    listed.count = 0
    for outward in range(4):
        forward, sideways = board.ahead[outward], 1 if outward & 1 == 0 else board.stride
        depth, breadth = (stop.width, stop.height) if outward & 1 else (stop.height, stop.width)
        edge = stop.corner + ((depth - 1) * forward if forward > 0 else 0)
        for stance in range(SHORT if stop.near else LONG_TOUCHING, (LONG_APART if stop.far else SHORT) + 1):
            if stance == LONG_TOUCHING and depth == 1:
                continue
            own_cost = board.costs.inserter if stance == SHORT else board.costs.long_inserter
            for along in range(breadth):
                inserter = edge + along * sideways + (2 if stance == LONG_APART else 1) * forward
                belt = inserter + (1 if stance == SHORT else 2) * forward
                if board.barred[belt] & NO_BELT or board.barred[inserter] or listed.count == MAX_SPOTS:
                    continue
                if not search.query.over_blocks and (board.layers[BLOCK, inserter] or board.layers[BLOCK, belt]):
                    continue
                cost, belt_cost = own_cost + congestion_cost(board, SURFACE, inserter), _occupancy_cost(board, belt)
                if cost + belt_cost <= budget:
                    spot = listed.spots[listed.count]
                    spot.belt, spot.inserter, spot.outward = belt, inserter, outward
                    spot.x, spot.y = board.x[belt], board.y[belt]
                    spot.inserter_cost, spot.belt_cost = cost, belt_cost
                    spot.rest = cost + _estimate(board, search, index + 1, belt)
                    listed.count += 1
                    cheapest = min(cheapest, cost)
    return cheapest


@kernel
def _mark_goals(board: Board, search: Search) -> None:
    box = search.belt
    box.left, box.top, box.right, box.bottom = board.width, board.height, 0, 0
    for index in range(search.query.goal_count):
        goal = search.query.goals[index]
        box.goal_marks[goal.tile], last = search.frontier.searches & _MARK_BITS, goal.tile - board.ahead[goal.heading]
        box.left, box.right = min(box.left, board.x[last]), max(box.right, board.x[last])
        box.top, box.bottom = min(box.top, board.y[last]), max(box.bottom, board.y[last])


@kernel
def _reach_listed(board: Board, search: Search, parent: int, tile: int, heading: int, cost: int) -> None:
    for index in range(search.query.goal_count):
        goal = search.query.goals[index]
        if goal.tile == tile and goal.heading == heading:
            total = cost + goal.cost + _own_trail_cost(board, search, tile)
            push(board, search.frontier, parent, tile, heading, DONE, 0, total, 0)


@inlined
def _arrive(board: Board, search: Search, parent: int, tile: int, heading: int, phase: int, cost: int) -> int:
    """Queue a belt piece on a tile, or the goal if this is it. Gives the new node, or -1."""
    frontier, goal = search.frontier, search.query.goal
    served = frontier.nodes[parent].served if parent >= 0 else 0
    if goal.kind == AT_TILE and tile == goal.tile:
        if heading == goal.heading and served == search.query.stop_count and phase != BUILT:
            return push(board, frontier, parent, tile, heading, DONE, served, cost, 0)
        return -1
    listed = goal.kind == LISTED and search.belt.goal_marks[tile] == frontier.searches & _MARK_BITS
    if listed and parent >= 0 and phase != BUILT:
        _reach_listed(board, search, parent, tile, heading, cost)
    if board.barred[tile] & NO_BELT:
        return -1
    cost += _occupancy_cost(board, tile) + (_own_trail_cost(board, search, tile) if parent >= 0 else 0)
    if cost > frontier.max_cost:
        return -1
    rest = _estimate(board, search, served, tile)
    if phase == BUILT:
        rest = max(rest - board.costs.estimate, 0)
    return push(board, frontier, parent, tile, heading, phase, served, cost, rest)


@kernel
def _queue_starts(board: Board, search: Search) -> None:
    start, first_stop = search.query.start, search.belt.stops[0]
    if start.kind == AT_TILE:
        _arrive(board, search, -1, start.tile, start.heading, start.phase, 0)
    for index in range(search.query.start_count if start.kind == LISTED else 0):
        listed = search.query.starts[index]
        _arrive(board, search, -1, listed.tile, listed.heading, listed.phase, listed.cost)
    for side in range(4):
        if start.kind == AT_SIDE:
            first, stop = usable_span(board, start, side)
            for along in range(first, stop):
                _arrive(board, search, -1, side_tile(board, side, along), side ^ 2, PORT, 0)
        elif start.kind == AT_STOP:
            for index in range(first_stop.count):
                spot = first_stop.spots[index]
                if side != spot.outward ^ 2:
                    _arrive(board, search, -1, spot.belt, side, STRAIGHT, 0)


@kernel
def _mark_trail(search: Search, index: int) -> None:
    mark = search.frontier.expanded & _MARK_BITS
    for _ in range(search.query.trail_length):
        node = search.frontier.nodes[index]
        search.belt.trail[node.tile if node.inserter < 0 else node.inserter] = mark
        index = node.parent
        if index < 0:
            break


@inlined
def _serve(board: Board, search: Search, index: int) -> None:
    """Queue each inserter that would serve the next stop from a node's tile."""
    frontier = search.frontier
    node = frontier.nodes[index]
    stop, listed = search.query.stops[node.served], search.belt.stops[node.served]
    for which in range(listed.count):
        spot = listed.spots[which]
        if spot.belt != node.tile:
            continue
        phase, turn = node.phase, (spot.outward - node.heading) & 3
        if stop.drops and stop.lane != EITHER_LANE:
            # Only a drop from the side onto a straight piece is sure of its lane: the far one.
            if turn != (1 if stop.lane == RIGHT else 3):
                continue
            phase = STRAIGHT if phase == ANY else PORT if phase == ABOVE_GROUND else phase
        elif stop.drops and turn & 1 == 0:
            # Drops along a plain belt were measured in the game; drops along a tunnel's end were not.
            if phase == BUILT:
                continue
            phase = ABOVE_GROUND if phase == ANY else PORT if phase == STRAIGHT else phase
        cost = node.cost + spot.inserter_cost + _own_trail_cost(board, search, spot.inserter)
        rest = spot.rest - spot.inserter_cost
        child = push(board, frontier, index, node.tile, node.heading, phase, node.served + 1, cost, rest)
        if child >= 0:
            frontier.nodes[child].inserter = spot.inserter


@inlined
def _advance(board: Board, search: Search, index: int) -> None:
    """Queue the ways on from a plain piece, or from the far end of a tunnel."""
    frontier, goal = search.frontier, search.query.goal
    node = frontier.nodes[index]
    finished = node.served == search.query.stop_count
    for option in range(3 if node.phase in (ANY, ABOVE_GROUND) else 1):  # straight on, right, left
        heading = (node.heading + (3 if option == 2 else option)) & 3
        tile = node.tile + board.ahead[heading]
        cost = node.cost + (0 if node.phase == BUILT else board.costs.piece) + (board.costs.curve if option else 0)
        if finished and goal.kind == AT_STOP:
            # A dead end that points off the map would spill onto whatever a player lays there.
            cost += spill_cost(board, tile) + (board.costs.piece // 2 if board.barred[tile] == OUTSIDE else 0)
            push(board, frontier, index, tile, heading, DONE, node.served, cost, 0)
        elif finished and goal.kind == OPEN:
            if not board.barred[tile] & NO_BELT:
                push(board, frontier, index, tile, heading, DONE, node.served, cost + _occupancy_cost(board, tile), 0)
        elif finished and goal.kind == AT_SIDE and node.phase != BUILT and leaves_at(board, goal, node.tile, heading):
            push(board, frontier, index, tile, heading, DONE, node.served, cost, 0)
        else:
            _arrive(board, search, index, tile, heading, ANY, cost)


@inlined
def _leap(board: Board, search: Search, index: int) -> None:
    """Queue the tunnels and the lift that could begin on a node's tile."""
    frontier, query, costs = search.frontier, search.query, board.costs
    node = frontier.nodes[index]
    forward, resource = board.ahead[node.heading], tunnel_resource(BELT, node.heading)
    cost = node.cost + costs.tunnel
    for span in range(query.reach + 1):
        tile = node.tile + span * forward
        cost += costs.tunnel_tile + congestion_cost(board, resource, tile)
        cost += costs.upgrade if span == query.cheap_reach + 1 else 0
        if board.barred[tile] & (NO_BELT_TUNNEL << (node.heading & 1)) or cost > frontier.max_cost:
            break
        if span > 1 and not board.layers[BLOCK, tile]:
            child = _arrive(board, search, index, tile, node.heading, BUILT, cost)
            if child >= 0:
                frontier.nodes[child].span = span
    inserter = node.tile + 2 * forward
    if query.lifts and not board.barred[inserter]:
        cost = node.cost + costs.piece * (LIFT_SPAN + 1) + costs.long_inserter
        cost += congestion_cost(board, SURFACE, inserter) + spill_cost(board, node.tile + forward)
        child = _arrive(board, search, index, node.tile + LIFT_SPAN * forward, node.heading, BUILT, cost)
        if child >= 0:
            frontier.nodes[child].span = -LIFT_SPAN


@kernel
def find_belt(board: Board, search: Search) -> bool:
    """Answer `search.query` in `search.found`, without changing the board."""
    query, frontier = search.query, search.frontier
    begin(search)
    if not search_fits(board.tiles, query.stop_count):
        frontier.cut_short = True
        return False
    budget = query.max_cost - (query.stop_count - 1) * board.costs.inserter
    for index in range(query.stop_count - 1, -1, -1):
        budget -= _find_spots(board, search, index, budget) - board.costs.inserter
        if search.belt.stops[index].count == 0:
            return False
    if query.goal.kind == LISTED:
        _mark_goals(board, search)
    _queue_starts(board, search)
    while True:
        index = pop(frontier)
        if index < 0:
            return False
        node = frontier.nodes[index]
        if node.phase == DONE:
            traced = trace(search, index)
            if traced and query.goal.kind == AT_STOP:
                search.found.steps[search.found.step_count - 1].dead_end = True
            return traced
        _mark_trail(search, index)
        # A lift drops past the middle of its tile, where another inserter would miss the items.
        can_serve = node.served < query.stop_count and node.span >= 0
        if can_serve and search.belt.estimates[node.served * board.tiles + node.tile].is_spot:
            _serve(board, search, index)
        if node.served == 0 and query.start.kind == AT_STOP:
            continue
        _advance(board, search, index)
        ends_here = node.served == query.stop_count and query.goal.kind in (AT_STOP, OPEN)
        if node.phase in (ANY, STRAIGHT) and not ends_here:
            _leap(board, search, index)
