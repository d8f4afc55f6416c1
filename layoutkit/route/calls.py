"""The A* kernel's entry points for nets without stops. A path is an array with one `Step` to a row.

The board and the search come as arrays of one record, which numba takes from Python far sooner than the record itself.
"""

from typing import Any

from layoutkit.compiled import entry, kernel
from layoutkit.route.astar import find_belt
from layoutkit.route.board import (
    BELT_TUNNEL,
    BELTS,
    DEAD_END,
    PIPE_TUNNEL,
    PLAIN,
    SEAM,
    SURFACE,
    TUNNEL,
    Board,
    lay,
    seam_clashes,
    seam_tile,
)
from layoutkit.route.frontier import AT_TILE, MAX_STEPS, PORT, Search
from layoutkit.route.pipes import begin_net, find_pipe, offer

Array = Any

# What a search is asked, and what it answers, as places in one array.
REACH, TUNNEL_PRICE, WEIGHT, MEMORY, LIMIT, PATIENCE, COST, NODES = range(8)
MAX_PRICE = 30_000


@kernel
def _ask(board: Board, search: Search, query: Array) -> None:
    board.costs.tunnel, board.costs.weight = query[TUNNEL_PRICE], query[WEIGHT]
    search.reach, search.memory, search.patience = query[REACH], query[MEMORY], query[PATIENCE]
    search.start.kind = search.goal.kind = AT_TILE
    search.limit, search.stop_count, query[NODES] = query[LIMIT], 0, 0


@kernel
def _answer(search: Search, query: Array, path: Array) -> int:
    count: int = min(search.step_count, MAX_STEPS)
    for row in range(count):
        step = search.steps[row]
        path[row, 0], path[row, 1], path[row, 2], path[row, 3] = step.tile, step.arrives, step.leaves, step.span
    query[COST] = search.cost
    return count


@entry
def seek_belt(boards: Array, searches: Array, query: Array, starts: Array, goals: Array, path: Array) -> int:
    """The cheapest belt from any start to any goal. Gives its number of rows, or -1.

    A start is a place, a heading and a phase. A goal is a place, a heading, and whether it is guarded.
    """
    board, search = boards[0], searches[0]
    _ask(board, search, query)
    count, limit, start, goal = -1, query[LIMIT], search.start, search.goal
    for first in range(len(starts)):
        for last in range(len(goals)):
            start.tile, start.heading, start.phase = starts[first, 0], starts[first, 1], starts[first, 2]
            goal.tile, goal.heading = goals[last, 0], goals[last, 1]
            spill = goals[last, 2] * board.layers[BELTS, goal.tile] * board.prices[DEAD_END, goal.tile]
            search.limit = limit - spill
            if start.tile != goal.tile and find_belt(board, search):
                count, limit = _answer(search, query, path), search.cost + spill - 1
            query[NODES] = max(query[NODES], search.node_count)
    query[PATIENCE] = search.patience
    return count


@entry
def seek_branch(boards: Array, searches: Array, query: Array, net: int, firsts: Array, tree: Array, path: Array) -> int:
    """The cheapest pipes from a plain one on any of `firsts` up to any place of `tree`. Gives their rows, or -1."""
    board, search = boards[0], searches[0]
    _ask(board, search, query)
    begin_net(search)
    for place in tree:
        offer(search, place)
    # A pipe leaves by three sides, so it is entered from two.
    search.start.phase, search.stops[0].aim_count = PORT, 2 * len(firsts)
    for index in range(2 * len(firsts)):
        aim = search.stops[0].aims[index]
        aim.tile, aim.outward = firsts[index // 2], index % 2
    count = _answer(search, query, path) if find_pipe(board, search, net) else -1
    for row in range(count):
        if path[row, 3] == 0:
            path[row, 1] = path[row, 2] = 0
    query[PATIENCE], query[NODES] = search.patience, search.node_count
    return count


@entry
def lay_path(boards: Array, searches: Array, net: int, fluid: bool, guarded: bool, path: Array, sign: int) -> int:
    """Put a path on the board (`sign` 1), or take it off (-1). Gives the clashes that are then on the board."""
    board, search = boards[0], searches[0]
    step = search.steps[0]
    for row in range(len(path)):
        step.tile, step.arrives, step.leaves, step.span = path[row, 0], path[row, 1], path[row, 2], path[row, 3]
        step.kind, step.dead_end = TUNNEL if step.span else PLAIN, guarded and row == len(path) - 1
        lay(board, net, net if fluid else -1, step, sign)
    board.written = 0
    clashes: int = board.clashes
    return clashes


@entry
def path_cost(boards: Array, toll: Array, underground: int, path: Array) -> tuple[int, int]:
    """A path's true cost, which the board's prices distort, and its number of tunnels."""
    board = boards[0]
    cost = tunnels = 0
    for row in range(len(path)):
        place, leaves, span = path[row, 0], path[row, 2], path[row, 3]
        cost += board.costs.piece * (span + 1) + toll[place] + (board.costs.curve if path[row, 1] != leaves else 0)
        if span:
            cost += underground + toll[place + span * board.ahead[leaves]]
            tunnels += 1
    return cost, tunnels


@kernel
def _blame(board: Board, resource: int, place: int, rise: int, places: Array, count: int) -> int:
    board.prices[resource, place] = min(board.prices[resource, place] + 2 * rise, MAX_PRICE)
    board.toll[place] = min(board.toll[place] + rise, MAX_PRICE)
    places[min(count, len(places) - 1)] = place
    return count + 1


@entry
def find_clashes(boards: Array, fluid: bool, guarded: bool, path: Array, rise: int, places: Array) -> int:
    """List the places where a path that is laid clashes, and make each dearer by `rise`. Gives their number."""
    board = boards[0]
    count, layers = 0, board.layers
    for row in range(len(path)):
        leaves, span = path[row, 2], path[row, 3]
        tunnels = (PIPE_TUNNEL if fluid else BELT_TUNNEL) + (leaves & 1)
        for along in range(span + 1):
            place = path[row, 0] + along * board.ahead[leaves]
            if along == 0 or along == span:
                if layers[SURFACE, place] > 1:
                    count = _blame(board, SURFACE, place, rise, places, count)
                if layers[DEAD_END, place] and not fluid:
                    count = _blame(board, DEAD_END, place, rise, places, count)
            if span and layers[tunnels, place] > 1:
                count = _blame(board, tunnels, place, rise, places, count)
        for side in range(4 if fluid and not span else 0):
            if seam_clashes(board, place, side):
                count = _blame(board, SEAM + (side & 1), seam_tile(board, place, side), rise, places, count)
        if guarded and row == len(path) - 1 and layers[BELTS, place + board.ahead[leaves]]:
            count = _blame(board, DEAD_END, place + board.ahead[leaves], rise, places, count)
    return min(count, len(places))
