"""The router's entry points to the board and to A*. A path is an array with one `Step` to a row."""

import numpy as np
from numpy.typing import NDArray

from layoutkit.grid.belts import find_belt
from layoutkit.grid.board import BELT, DEAD_END, PIPE, PIPE_JOINT, PLAIN, SURFACE, TUNNEL, Board, PathStep
from layoutkit.grid.occupancy import joint_tile, lay, nets_mix, overuses, spill_cost, tunnel_resource
from layoutkit.grid.pipes import add_pipe_start, add_to_tree, clear_tree, find_pipe
from layoutkit.grid.search import AT_TILE, LISTED, MAX_LISTED, PORT, Search
from layoutkit.jit.decorators import entry, kernel
from layoutkit.jit.records import record

Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]  # one for each row

MAX_OVERLAP_COST = 30_000


@record
class Workbench:
    """All that the kernels work on, as one record: each further argument would slow every call."""

    board: Board
    search: Search
    step: PathStep  # the one being laid
    cost: int  # of the latest path
    exhaustive: bool  # whether the latest search saw all that it needed to


@kernel
def _copy_path(bench: Workbench, path: Rows) -> int:
    found = bench.search.found
    for row in range(found.step_count):
        step = found.steps[row]
        path[row, 0], path[row, 1], path[row, 2], path[row, 3] = step.tile, step.arrives, step.leaves, step.span
    bench.cost = found.cost
    return found.step_count


@entry
def seek_belt(bench: Workbench, starts: Rows, goals: Rows, path: Rows) -> int:
    """The cheapest belt from any start to any goal, within the query's limits. Gives its number of rows, or -1.

    A start is a place, a heading, a phase and a cost. A goal is a place, a heading, whether it is guarded, and a cost.
    """
    board, search, query = bench.board, bench.search, bench.search.query
    query.start.kind = query.goal.kind = LISTED
    query.start_count, query.goal_count = min(len(starts), MAX_LISTED), min(len(goals), MAX_LISTED)
    for row in range(query.start_count):
        start = query.starts[row]
        start.tile, start.heading, start.phase, start.cost = (
            starts[row, 0],
            starts[row, 1],
            starts[row, 2],
            starts[row, 3],
        )
    for row in range(query.goal_count):
        goal = query.goals[row]
        goal.tile, goal.heading = goals[row, 0], goals[row, 1]
        goal.cost = goals[row, 3] + (spill_cost(board, goal.tile) if goals[row, 2] else 0)
    count = _copy_path(bench, path) if len(goals) and find_belt(board, search) else -1
    query.max_expansions, bench.exhaustive = search.frontier.expansions_left, not search.frontier.cut_short
    return count


@entry
def seek_branch(bench: Workbench, net: int, firsts: Rows, tree: Rows, path: Rows) -> int:
    """The cheapest pipes from a plain one on any of `firsts` up to any place of `tree`. Gives their rows, or -1."""
    search, query = bench.search, bench.search.query
    clear_tree(search.tree)
    for place in tree:
        add_to_tree(search.tree, place)
    query.start.kind, query.start.phase, query.pipe_start_count = AT_TILE, PORT, 0
    for place in firsts:
        for heading in range(2):  # a pipe leaves by three sides, so it is entered from two
            add_pipe_start(query, place, heading)
    count = _copy_path(bench, path) if find_pipe(bench.board, search, net) else -1
    for row in range(count):
        if path[row, 3] == 0:
            path[row, 1] = path[row, 2] = 0
    query.max_expansions, bench.exhaustive = search.frontier.expansions_left, not search.frontier.cut_short
    return count


@entry
def lay_path(bench: Workbench, net: int, medium: int, dead_ends: Flags, path: Rows, sign: int) -> int:
    """Put a path on the board (`sign` 1), or take it off (-1). Gives the overlaps that are then on the board."""
    step = bench.step
    for row in range(len(path)):
        step.tile, step.arrives, step.leaves, step.span = path[row, 0], path[row, 1], path[row, 2], path[row, 3]
        step.kind, step.dead_end = TUNNEL if step.span else PLAIN, dead_ends[row]
        lay(bench.board, net, medium, net, step, sign)
    return bench.board.overlaps


@entry
def path_cost(bench: Workbench, base_cost: NDArray[np.int16], underground: int, path: Rows) -> tuple[int, int]:
    """A path's true cost, which negotiation distorts on the board, and its number of tunnels."""
    board = bench.board
    cost = tunnels = 0
    for row in range(len(path)):
        place, leaves, span = path[row, 0], path[row, 2], path[row, 3]
        cost += board.costs.piece * (span + 1) + (board.costs.curve if path[row, 1] != leaves else 0)
        cost += int(base_cost[place])
        if span:
            cost += underground + int(base_cost[place + span * board.ahead[leaves]])
            tunnels += 1
    return cost, tunnels


@kernel
def _blame(board: Board, resource: int, place: int, rise: int, places: Rows, count: int) -> int:
    board.overlap_costs[resource, place] = min(board.overlap_costs[resource, place] + 2 * rise, MAX_OVERLAP_COST)
    board.base_cost[place] = min(board.base_cost[place] + rise, MAX_OVERLAP_COST)
    places[min(count, len(places) - 1)] = place
    return count + 1


@entry
def find_overlaps(bench: Workbench, medium: int, dead_ends: Flags, path: Rows, rise: int, places: Rows) -> int:
    """List the places where a path that is laid overlaps, and make each dearer by `rise`. Gives their number."""
    board, count = bench.board, 0
    for row in range(len(path)):
        first, leaves, span = path[row, 0], path[row, 2], path[row, 3]
        tunnels, place = tunnel_resource(medium, leaves), first
        for along in range(span + 1):
            place = first + along * board.ahead[leaves]
            if along == 0 or along == span:
                if overuses(board, SURFACE, place):
                    count = _blame(board, SURFACE, place, rise, places, count)
                if medium == BELT and overuses(board, DEAD_END, place):
                    count = _blame(board, DEAD_END, place, rise, places, count)
            if span and overuses(board, tunnels, place):
                count = _blame(board, tunnels, place, rise, places, count)
        for side in range(4 if medium == PIPE and not span else 0):
            if nets_mix(board, place, side):
                count = _blame(board, PIPE_JOINT + (side & 1), joint_tile(board, place, side), rise, places, count)
        if dead_ends[row] and overuses(board, DEAD_END, place + board.ahead[leaves]):
            count = _blame(board, DEAD_END, place + board.ahead[leaves], rise, places, count)
    return min(count, len(places))
