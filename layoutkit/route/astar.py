"""Weighted A* for one belt, which chooses its tunnels and the inserters of its stops as it goes.

Any belt tile from which an inserter reaches a stop's block serves that stop. With no stops it is a plain belt router.
"""

from layoutkit.compiled import kernel
from layoutkit.route.board import (
    BELT_TUNNEL,
    BELTS,
    BLOCK,
    DEAD_END,
    LIFT_SPAN,
    NO_BELT,
    NO_BELT_TUNNEL,
    OUTSIDE,
    SURFACE,
    Board,
    distance,
    price,
)
from layoutkit.route.frontier import (
    ABOVE_GROUND,
    ANY,
    AT_SIDE,
    AT_STOP,
    AT_TILE,
    BUILT,
    DONE,
    MAX_AIMS,
    OPEN,
    PORT,
    STRAIGHT,
    UNBOUNDED,
    Search,
    begin,
    exits,
    pop,
    push,
    side_length,
    side_tile,
    trace,
)


@kernel
def _rent(board: Board, tile: int) -> int:
    """What a belt pays to stand on a tile, on top of its own cost."""
    rent: int = price(board, SURFACE, tile) + price(board, DEAD_END, tile) + board.toll[tile]
    return rent


@kernel
def _own_trail(board: Board, search: Search, tile: int) -> int:
    """The price of running into the path that is being expanded."""
    return 2 * board.prices[SURFACE, tile] if search.trail[tile] == search.expanded & 0x3FFFFFFF else 0


@kernel
def _estimate(board: Board, search: Search, served: int, tile: int) -> int:
    """The likely cost of the rest, for a belt that has paid its rent on `tile` and has `served` stops behind it."""
    x, y, per_tile, goal = board.x[tile], board.y[tile], board.costs.estimate, search.goal
    best: int = UNBOUNDED
    if served < search.stop_count:
        known = search.estimates[served * board.tiles + tile]
        if known.epoch != search.epoch:
            stop = search.stops[served]
            for index in range(stop.aim_count):
                aim = stop.aims[index]
                tiles = abs(x - aim.x) + abs(y - aim.y)
                best = min(best, aim.rest + tiles * per_tile + (aim.rent if tiles else 0))
            known.epoch, known.value = search.epoch, best
        best = known.value
    elif goal.kind == AT_TILE:
        best = distance(board, tile, goal.tile) * per_tile
    elif goal.kind == AT_SIDE:
        north, east = y if goal.sides & 1 else best, board.width - 1 - x if goal.sides & 2 else best
        south, west = board.height - 1 - y if goal.sides & 4 else best, x if goal.sides & 8 else best
        best = min(min(north, east), min(south, west)) * per_tile
    else:
        best = 0
    return best


@kernel
def _find_aims(board: Board, search: Search, index: int, budget: int) -> int:
    """List the tiles that would serve a stop for at most `budget`. Gives the least that an inserter costs there."""
    stop, cheapest = search.stops[index], UNBOUNDED
    stop.aim_count = 0
    for outward in range(4):
        forward, sideways = board.ahead[outward], 1 if outward & 1 == 0 else board.stride
        depth, breadth = (stop.width, stop.height) if outward & 1 else (stop.height, stop.width)
        edge = stop.corner + ((depth - 1) * forward if forward > 0 else 0)
        # A short inserter touches the block; a long one touches it or stands one tile off.
        for variant in range(0 if stop.near else 1, 3 if stop.far else 1):
            if variant == 1 and depth == 1:
                continue
            for along in range(breadth):
                inserter = edge + along * sideways + (2 if variant == 2 else 1) * forward
                belt = inserter + (2 if variant else 1) * forward
                if board.barred[belt] & NO_BELT or board.barred[inserter] or stop.aim_count == MAX_AIMS:
                    continue
                if not search.over_blocks and (board.layers[BLOCK, inserter] or board.layers[BLOCK, belt]):
                    continue
                cost = (board.costs.long_inserter if variant else board.costs.inserter) + price(
                    board, SURFACE, inserter
                )
                rent = _rent(board, belt)
                if cost + rent <= budget:
                    aim = stop.aims[stop.aim_count]
                    aim.tile, aim.inserter, aim.outward, aim.cost, aim.rent = belt, inserter, outward, cost, rent
                    aim.x, aim.y, aim.rest = (
                        board.x[belt],
                        board.y[belt],
                        cost + _estimate(board, search, index + 1, belt),
                    )
                    stop.aim_count += 1
                    cheapest = min(cheapest, cost)
    return cheapest


@kernel
def _arrive(board: Board, search: Search, parent: int, tile: int, heading: int, phase: int, cost: int) -> int:
    """Queue a belt piece on a tile, or the goal if this is it. Gives the new node, or -1."""
    served, goal = search.nodes[parent].served if parent >= 0 else 0, search.goal
    if goal.kind == AT_TILE and tile == goal.tile:
        if heading == goal.heading and served == search.stop_count and phase != BUILT:
            return push(board, search, parent, tile, heading, DONE, served, cost, 0)
        return -1
    if board.barred[tile] & NO_BELT:
        return -1
    cost += _rent(board, tile) + (_own_trail(board, search, tile) if parent >= 0 else 0)
    if cost > search.limit:
        return -1
    rest = _estimate(board, search, served, tile)
    if phase == BUILT:
        rest = max(rest - board.costs.estimate, 0)
    return push(board, search, parent, tile, heading, phase, served, cost, rest)


@kernel
def _queue_starts(board: Board, search: Search) -> None:
    start = search.start
    if start.kind == AT_TILE:
        _arrive(board, search, -1, start.tile, start.heading, start.phase, 0)
    for side in range(4):
        if start.kind == AT_SIDE and (start.sides >> side) & 1:
            for along in range(side_length(board, side)):
                _arrive(board, search, -1, side_tile(board, side, along), side ^ 2, PORT, 0)
        elif start.kind == AT_STOP:
            for index in range(search.stops[0].aim_count):
                aim = search.stops[0].aims[index]
                if side != aim.outward ^ 2:
                    _arrive(board, search, -1, aim.tile, side, STRAIGHT, 0)


@kernel
def _mark_trail(search: Search, index: int) -> None:
    mark = search.expanded & 0x3FFFFFFF
    for _ in range(search.memory):
        node = search.nodes[index]
        search.trail[node.tile if node.inserter < 0 else node.inserter] = mark
        index = node.parent
        if index < 0:
            break


@kernel
def _serve(board: Board, search: Search, index: int) -> None:
    """Queue each inserter that would serve the next stop from a node's tile."""
    node = search.nodes[index]
    stop = search.stops[node.served]
    for which in range(stop.aim_count):
        aim = stop.aims[which]
        if aim.tile != node.tile:
            continue
        phase = node.phase
        turn = (aim.outward - node.heading) & 3
        if stop.drops and stop.lane >= 0:
            # Only a drop from the side onto a straight piece is sure of its lane: the far one.
            if turn != (1 if stop.lane else 3):
                continue
            phase = STRAIGHT if phase == ANY else PORT if phase == ABOVE_GROUND else phase
        elif stop.drops and turn & 1 == 0:
            # Drops along a plain belt were measured in the game; drops along a tunnel's end were not.
            if phase == BUILT:
                continue
            phase = ABOVE_GROUND if phase == ANY else PORT if phase == STRAIGHT else phase
        cost = node.cost + aim.cost + _own_trail(board, search, aim.inserter)
        served = node.served + 1
        child = push(board, search, index, node.tile, node.heading, phase, served, cost, aim.rest - aim.cost)
        if child >= 0:
            search.nodes[child].inserter = aim.inserter


@kernel
def _advance(board: Board, search: Search, index: int) -> None:
    """Queue the ways on from a plain piece, or from the far end of a tunnel."""
    node, goal = search.nodes[index], search.goal
    finished = node.served == search.stop_count
    for option in range(3 if node.phase in (ANY, ABOVE_GROUND) else 1):
        heading = (node.heading + (3 if option == 2 else option)) & 3
        tile = node.tile + board.ahead[heading]
        cost = node.cost + (0 if node.phase == BUILT else board.costs.piece) + (board.costs.curve if option else 0)
        if finished and goal.kind == AT_STOP:
            cost += board.layers[BELTS, tile] * board.prices[DEAD_END, tile]
            # A dead end that points off the map would spill onto whatever a player lays there.
            cost += board.costs.piece // 2 if board.barred[tile] == OUTSIDE else 0
            push(board, search, index, tile, heading, DONE, node.served, cost, 0)
        elif finished and goal.kind == OPEN:
            if not board.barred[tile] & NO_BELT:
                push(board, search, index, tile, heading, DONE, node.served, cost + _rent(board, tile), 0)
        elif finished and goal.kind == AT_SIDE and node.phase != BUILT and exits(board, node.tile, heading, goal.sides):
            push(board, search, index, tile, heading, DONE, node.served, cost, 0)
        else:
            _arrive(board, search, index, tile, heading, ANY, cost)


@kernel
def _leap(board: Board, search: Search, index: int) -> None:
    """Queue the tunnels and the lift that could begin on a node's tile."""
    node, costs = search.nodes[index], board.costs
    axis, forward = node.heading & 1, board.ahead[node.heading]
    cost = node.cost + costs.tunnel
    for span in range(search.reach + 1):
        tile = node.tile + span * forward
        cost += costs.tunnel_tile + price(board, BELT_TUNNEL + axis, tile)
        cost += costs.upgrade if span == search.cheap_reach + 1 else 0
        if board.barred[tile] & (NO_BELT_TUNNEL << axis) or cost > search.limit:
            break
        if span > 1 and not board.layers[BLOCK, tile]:
            child = _arrive(board, search, index, tile, node.heading, BUILT, cost)
            if child >= 0:
                search.nodes[child].span = span
    inserter = node.tile + 2 * forward
    if search.lifts and not board.barred[inserter]:
        cost = node.cost + costs.piece * (LIFT_SPAN + 1) + costs.long_inserter + price(board, SURFACE, inserter)
        cost += board.layers[BELTS, node.tile + forward] * board.prices[DEAD_END, node.tile + forward]
        child = _arrive(board, search, index, node.tile + LIFT_SPAN * forward, node.heading, BUILT, cost)
        if child >= 0:
            search.nodes[child].span = -LIFT_SPAN


@kernel
def find_belt(board: Board, search: Search) -> bool:
    """Answer the question in `search`, without changing the board."""
    begin(search)
    budget = search.limit - (search.stop_count - 1) * board.costs.inserter
    for index in range(search.stop_count - 1, -1, -1):
        budget -= _find_aims(board, search, index, budget) - board.costs.inserter
        if search.stops[index].aim_count == 0:
            return False
    _queue_starts(board, search)
    while True:
        index = pop(search)
        if index < 0:
            return False
        node = search.nodes[index]
        if node.phase == DONE:
            trace(search, index)
            if search.goal.kind == AT_STOP:
                search.steps[search.step_count - 1].dead_end = True
            return True
        _mark_trail(search, index)
        # A lift drops past the middle of its tile, where another inserter would miss the items.
        if node.served < search.stop_count and node.span >= 0:
            _serve(board, search, index)
        if node.served == 0 and search.start.kind == AT_STOP:
            continue
        _advance(board, search, index)
        ends_here = node.served == search.stop_count and search.goal.kind >= AT_STOP
        if node.phase in (ANY, STRAIGHT) and not ends_here:
            _leap(board, search, index)
