"""What belt A* and pipe A* share: queueing nodes, taking the best, and tracing the path back."""

from layoutkit.grid.board import LIFT, PLAIN, TUNNEL, Board
from layoutkit.grid.limits import MAX_STEPS
from layoutkit.grid.search import BUCKETS, BUILT, DONE, MAX_NODES, STRAIGHT, Frontier, Search
from layoutkit.jit.decorators import inlined, kernel

_SUPERSEDED = -2  # the state of a node for which a cheaper one was queued


@kernel
def begin(search: Search) -> None:
    frontier = search.frontier
    for priority in range(frontier.lowest_used, frontier.highest + 1):
        frontier.buckets[priority] = 0
    frontier.searches += 1
    frontier.node_count, frontier.cut_short = 0, False
    frontier.lowest = frontier.lowest_used = BUCKETS
    frontier.highest = -1
    frontier.max_cost, frontier.expansions_left = search.query.max_cost, search.query.max_expansions


@inlined
def push(
    board: Board, queue: Frontier, parent: int, tile: int, heading: int, phase: int, served: int, cost: int, rest: int
) -> int:
    """Queue a state unless it is too dear, or known at no more cost. Gives the new node, or -1."""
    index = queue.node_count
    if cost + rest > queue.max_cost:
        return -1
    if index == MAX_NODES:
        queue.cut_short = True
        return -1
    state = -1
    if phase == DONE:
        queue.max_cost = cost
    else:
        state = ((served * board.tiles + tile) * 4 + heading) * 3 + min(phase, STRAIGHT)
        known = queue.best[state]
        if known < index and queue.nodes[known].state == state:
            if queue.nodes[known].cost <= cost:
                return -1
            queue.nodes[known].state = _SUPERSEDED
        queue.best[state] = index
    node = queue.nodes[index]
    node.state, node.tile, node.cost, node.parent, node.inserter = state, tile, cost, parent, -1
    node.heading, node.phase, node.served, node.span = heading, phase, served, 0
    priority = min(cost + rest * board.costs.weight // 100, BUCKETS - 1)
    node.queued_next = queue.buckets[priority]
    queue.buckets[priority] = queue.node_count = index + 1
    queue.lowest = min(queue.lowest, priority)
    queue.lowest_used = min(queue.lowest_used, priority)
    queue.highest = max(queue.highest, priority)
    return index


@kernel
def pop(queue: Frontier) -> int:
    """The most promising node, or -1 once there is none or the expansions are spent."""
    while queue.lowest <= queue.highest:
        index = queue.buckets[queue.lowest] - 1
        if index < 0:
            queue.lowest += 1
            continue
        node = queue.nodes[index]
        queue.buckets[queue.lowest] = node.queued_next
        if node.state != _SUPERSEDED:
            if queue.expansions_left <= 0 and node.phase != DONE:
                queue.cut_short = True
                return -1
            queue.expansions_left -= 1
            queue.expanded += 1
            return index
    return -1


@kernel
def trace(search: Search, last: int) -> bool:
    """Turn the nodes that lead to `last` into the path found. False if it is too long to hold."""
    nodes, found = search.frontier.nodes, search.found
    count, index = 0, last
    while nodes[index].parent >= 0:
        node = nodes[index]
        if node.inserter < 0 and nodes[node.parent].phase != BUILT:
            count += 1
        index = node.parent
    # Nodes dearer than the last bucket all share it, and so come out in no order.
    search.frontier.cut_short |= count > MAX_STEPS or nodes[last].cost >= BUCKETS
    if count > MAX_STEPS:
        return False
    found.cost, found.step_count, index = nodes[last].cost, count, last
    while nodes[index].parent >= 0:
        node = nodes[index]
        before = nodes[node.parent]
        if node.inserter >= 0:
            stop = found.stops[before.served]
            stop.belt, stop.inserter, stop.step = node.tile, node.inserter, count - (1 if node.phase == BUILT else 0)
        elif before.phase != BUILT:
            count -= 1
            step = found.steps[count]
            step.tile, step.arrives, step.leaves, step.span = before.tile, before.heading, node.heading, abs(node.span)
            step.kind = PLAIN if node.span == 0 else TUNNEL if node.span > 0 else LIFT
            step.upgraded = node.span > search.query.cheap_reach
            step.dead_end = step.ripped = False
        index = node.parent
    return True
