"""Weighted A* for one branch of a pipe net, which ends at any plain pipe that the net already has.

Call `clear_tree`, then `add_to_tree` for each such pipe.
"""

from layoutkit.grid.board import (
    BLOCK,
    NO_OPEN_PIPE,
    NO_PIPE,
    NO_PIPE_TUNNEL,
    PIPE,
    SURFACE,
    Board,
    distance,
    side_tile,
)
from layoutkit.grid.frontier import begin, pop, push, trace
from layoutkit.grid.occupancy import congestion_cost, mixing_cost, tunnel_resource
from layoutkit.grid.search import (
    ANY,
    AT_SIDE,
    BUILT,
    DONE,
    MAX_PIPE_STARTS,
    NEAREST_PIPES,
    PORT,
    UNBOUNDED,
    PipeTree,
    Query,
    Search,
)
from layoutkit.grid.sides import tiles_to_side, usable_span
from layoutkit.jit.decorators import kernel


@kernel
def clear_tree(tree: PipeTree) -> None:
    tree.mark, tree.count = tree.mark % UNBOUNDED + 1, 0


@kernel
def in_tree(tree: PipeTree, tile: int) -> bool:
    return tree.marks[tile] == tree.mark


@kernel
def add_to_tree(tree: PipeTree, tile: int) -> None:
    if not in_tree(tree, tile):
        tree.marks[tile], tree.tiles[tree.count] = tree.mark, tile
        tree.count += 1


@kernel
def add_pipe_start(query: Query, tile: int, heading: int) -> None:
    """Any one start will do, so those past the limit are left out."""
    if query.pipe_start_count < MAX_PIPE_STARTS:
        start = query.pipe_starts[query.pipe_start_count]
        start.tile, start.heading = tile, heading
        query.pipe_start_count += 1


@kernel
def _from_start(board: Board, query: Query, tile: int) -> int:
    if query.start.kind == AT_SIDE:
        return tiles_to_side(board, query.start, tile)
    return distance(board, tile, query.pipe_starts[0].tile)


@kernel
def _choose_nearest(board: Board, search: Search) -> None:
    """An insertion sort that keeps only the tree's pipes nearest to the start."""
    tree = search.tree
    tree.nearest_count = 0
    for index in range(tree.count):
        away, place = _from_start(board, search.query, tree.tiles[index]), tree.nearest_count
        while place > 0 and tree.nearest[place - 1].distance > away:
            tree.nearest[place] = tree.nearest[place - 1]
            place -= 1
        tree.nearest[place].tile, tree.nearest[place].distance = tree.tiles[index], away
        tree.nearest_count = min(tree.nearest_count + 1, NEAREST_PIPES)


@kernel
def _arrive(board: Board, search: Search, parent: int, tile: int, heading: int, phase: int, cost: int) -> int:
    frontier, tree = search.frontier, search.tree
    if in_tree(tree, tile):
        return -1 if phase == BUILT else push(board, frontier, parent, tile, heading, DONE, 0, cost, 0)
    cost += congestion_cost(board, SURFACE, tile) + board.base_cost[tile]
    if board.barred[tile] & NO_PIPE or cost > frontier.max_cost:
        return -1
    tiles = UNBOUNDED
    for index in range(tree.nearest_count):
        tiles = min(tiles, distance(board, tile, tree.nearest[index].tile))
    rest = (tiles - 1 if phase == BUILT else tiles) * board.costs.estimate
    return push(board, frontier, parent, tile, heading, phase, 0, cost, rest)


@kernel
def _advance(board: Board, search: Search, index: int, net: int) -> None:
    node = search.frontier.nodes[index]
    cost = node.cost
    if node.phase != BUILT:
        if board.barred[node.tile] & NO_OPEN_PIPE:
            return
        cost += board.costs.piece + mixing_cost(board, node.tile, net)
    for option in range(1 if node.phase == BUILT else 3):  # straight on, right, left
        heading = (node.heading + (3 if option == 2 else option)) & 3
        bend = board.costs.pipe_bend if option else 0
        _arrive(board, search, index, node.tile + board.ahead[heading], heading, ANY, cost + bend)


@kernel
def _tunnel(board: Board, search: Search, index: int) -> None:
    frontier = search.frontier
    node = frontier.nodes[index]
    resource, cost = tunnel_resource(PIPE, node.heading), node.cost + board.costs.tunnel
    for span in range(search.query.reach + 1):
        tile = node.tile + span * board.ahead[node.heading]
        cost += board.costs.tunnel_tile + congestion_cost(board, resource, tile)
        if board.barred[tile] & (NO_PIPE_TUNNEL << (node.heading & 1)) or cost > frontier.max_cost:
            break
        if span and not board.layers[BLOCK, tile]:
            child = _arrive(board, search, index, tile, node.heading, BUILT, cost)
            if child >= 0:
                frontier.nodes[child].span = span


@kernel
def find_pipe(board: Board, search: Search, net: int) -> bool:
    """Answer `search.query` in `search.found`, without changing the board."""
    query = search.query
    begin(search)
    if search.tree.count == 0:
        return False
    _choose_nearest(board, search)
    if query.start.kind == AT_SIDE:
        for side in range(4):
            first, stop = usable_span(board, query.start, side)
            for along in range(first, stop):
                _arrive(board, search, -1, side_tile(board, side, along), side ^ 2, PORT, 0)
    else:
        for index in range(query.pipe_start_count):
            start = query.pipe_starts[index]
            _arrive(board, search, -1, start.tile, start.heading, query.start.phase, 0)
    while True:
        index = pop(search.frontier)
        if index < 0:
            return False
        node = search.frontier.nodes[index]
        if node.phase == DONE:
            search.found.joins = node.tile
            return trace(search, index)
        _advance(board, search, index, net)
        if node.phase == ANY:
            _tunnel(board, search, index)
