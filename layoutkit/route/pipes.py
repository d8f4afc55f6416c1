"""Weighted A* for one branch of a pipe net, which ends at any plain pipe that the net already has.

Call `begin_net`, then `offer` each such pipe. Put the branch's possible first tiles in the aims of stop 0, each with
the heading on which the fluid enters it, or set the start to AT_SIDE.
"""

from layoutkit.compiled import kernel
from layoutkit.route.board import (
    BLOCK,
    NO_OPEN_PIPE,
    NO_PIPE,
    NO_PIPE_TUNNEL,
    PIPE_TUNNEL,
    SEAM,
    SURFACE,
    Board,
    distance,
    joins_other_net,
    price,
    seam_tile,
)
from layoutkit.route.frontier import (
    ANY,
    AT_SIDE,
    BUILT,
    DONE,
    MAX_STEPS,
    PORT,
    UNBOUNDED,
    Search,
    begin,
    pop,
    push,
    side_length,
    side_tile,
    trace,
)

_NEAREST = 8  # pipes that the estimate steers by


@kernel
def begin_net(search: Search) -> None:
    search.net_mark += 1
    search.offered_count = 0


@kernel
def offer(search: Search, tile: int) -> None:
    search.joinable[tile] = search.net_mark
    if search.offered_count < MAX_STEPS:
        search.offered[search.offered_count] = tile
        search.offered_count += 1


@kernel
def _from_start(board: Board, search: Search, tile: int) -> int:
    if search.start.kind != AT_SIDE:
        return distance(board, tile, search.stops[0].aims[0].tile)
    best = UNBOUNDED
    for side in range(4):
        if (search.start.sides >> side) & 1:
            best = min(
                best, distance(board, tile, side_tile(board, side, board.y[tile] if side & 1 else board.x[tile]))
            )
    return best


@kernel
def _choose_nearest(board: Board, search: Search) -> None:
    """Keep the pipes nearest to the start in the aims of stop 1, nearest first."""
    kept = search.stops[1]
    kept.aim_count = 0
    for index in range(search.offered_count):
        tile = search.offered[index]
        away, place = _from_start(board, search, tile), kept.aim_count
        while place > 0 and kept.aims[place - 1].cost > away:
            kept.aims[place] = kept.aims[place - 1]
            place -= 1
        kept.aims[place].tile, kept.aims[place].cost = tile, away
        kept.aim_count = min(kept.aim_count + 1, _NEAREST)


@kernel
def _arrive(board: Board, search: Search, parent: int, tile: int, heading: int, phase: int, cost: int) -> int:
    if search.joinable[tile] == search.net_mark:
        return -1 if phase == BUILT else push(board, search, parent, tile, heading, DONE, 0, cost, 0)
    cost += price(board, SURFACE, tile) + board.toll[tile]
    if board.barred[tile] & NO_PIPE or cost > search.limit:
        return -1
    tiles = UNBOUNDED
    for index in range(search.stops[1].aim_count):
        tiles = min(tiles, distance(board, tile, search.stops[1].aims[index].tile))
    rest = (tiles - 1 if phase == BUILT else tiles) * board.costs.estimate
    return push(board, search, parent, tile, heading, phase, 0, cost, rest)


@kernel
def _advance(board: Board, search: Search, index: int, net: int) -> None:
    node = search.nodes[index]
    cost = node.cost
    if node.phase != BUILT:
        if board.barred[node.tile] & NO_OPEN_PIPE:
            return
        cost += board.costs.piece
        for heading in range(4):
            if joins_other_net(board, node.tile, heading, net):
                cost += board.prices[SEAM + (heading & 1), seam_tile(board, node.tile, heading)]
    for option in range(1 if node.phase == BUILT else 3):
        heading = (node.heading + (3 if option == 2 else option)) & 3
        _arrive(board, search, index, node.tile + board.ahead[heading], heading, ANY, cost)


@kernel
def _tunnel(board: Board, search: Search, index: int) -> None:
    node = search.nodes[index]
    axis, cost = node.heading & 1, node.cost + board.costs.tunnel
    for span in range(search.reach + 1):
        tile = node.tile + span * board.ahead[node.heading]
        cost += board.costs.tunnel_tile + price(board, PIPE_TUNNEL + axis, tile)
        if board.barred[tile] & (NO_PIPE_TUNNEL << axis) or cost > search.limit:
            break
        if span and not board.layers[BLOCK, tile]:
            child = _arrive(board, search, index, tile, node.heading, BUILT, cost)
            if child >= 0:
                search.nodes[child].span = span


@kernel
def find_pipe(board: Board, search: Search, net: int) -> bool:
    """Answer the question in `search`, without changing the board. The pipe that was joined is `search.goal.tile`."""
    if search.offered_count == 0:
        return False
    begin(search)
    _choose_nearest(board, search)
    if search.start.kind == AT_SIDE:
        for side in range(4):
            for along in range(side_length(board, side) if (search.start.sides >> side) & 1 else 0):
                _arrive(board, search, -1, side_tile(board, side, along), side ^ 2, PORT, 0)
    else:
        for index in range(search.stops[0].aim_count):
            aim = search.stops[0].aims[index]
            _arrive(board, search, -1, aim.tile, aim.outward, search.start.phase, 0)
    while True:
        index = pop(search)
        if index < 0:
            return False
        node = search.nodes[index]
        if node.phase == DONE:
            trace(search, index)
            search.goal.tile = node.tile
            return True
        _advance(board, search, index, net)
        if node.phase == ANY:
            _tunnel(board, search, index)
