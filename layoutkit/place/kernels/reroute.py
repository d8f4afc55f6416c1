"""Routes again whatever a move ripped, within the objective that the move may reach."""

from layoutkit.grid.belts import LONG_APART, LONG_TOUCHING, SHORT, find_belt
from layoutkit.grid.board import (
    BELT,
    DIRECT,
    PIPE,
    PLAIN,
    SURFACE,
    PathStep,
    distance,
    next_tile,
    side_tile,
)
from layoutkit.grid.occupancy import congestion_cost, lay, mixing_cost
from layoutkit.grid.pipes import add_pipe_start, add_to_tree, clear_tree, find_pipe, in_tree
from layoutkit.grid.search import ANY, AT_TILE, EITHER_LANE, OPEN, UNBOUNDED
from layoutkit.grid.sides import usable_span
from layoutkit.jit.decorators import kernel
from layoutkit.jit.rng import rand_int
from layoutkit.place.kernels.ends import pose_belt_end, pose_edge, serves_branch
from layoutkit.place.kernels.pieces import covers, gap_between, lay_stop, opening_tile
from layoutkit.place.kernels.state import END_DEAD, END_EDGE, LOOK_AHEAD, Placer, RoutedLine
from layoutkit.place.kernels.transaction import END_OF_LINE, rip

_FORCED_EXPANSIONS = 400_000
_ROOT_TRIALS = 8  # tiles of a side on which a net that only passes through may begin


@kernel
def _find_direct(state: Placer, line: RoutedLine, step: PathStep) -> int:
    """Put the cheapest single inserter that could replace a line into `step`. Gives its cost."""
    board, solution, best = state.board, state.solution, UNBOUNDED
    source = solution.blocks[solution.stops[line.first_stop].block]
    target = solution.blocks[solution.stops[line.first_stop + 1].block]
    if gap_between(board, source, target) > 3:
        return best
    for heading in range(4):
        forward, sideways = board.ahead[heading], board.stride if heading & 1 else 1
        depth, breadth = (source.width, source.height) if heading & 1 else (source.height, source.width)
        edge = source.corner + ((depth - 1) * forward if forward > 0 else 0)
        for stance in range(SHORT if line.direct_near else LONG_TOUCHING, (LONG_APART if line.direct_far else 0) + 1):
            reach, own_cost = (1, board.costs.inserter) if stance == SHORT else (2, board.costs.long_inserter)
            for along in range(breadth):
                tile = edge + along * sideways + (2 if stance == LONG_APART else 1) * forward
                if board.barred[tile] or not covers(board, target, tile + reach * forward):
                    continue
                cost = own_cost + congestion_cost(board, SURFACE, tile)
                if cost < best and covers(board, source, tile - reach * forward):
                    best, step.tile, step.leaves, step.reach = cost, tile, heading, reach
    step.arrives, step.kind = step.leaves, DIRECT
    return best


@kernel
def _bound_search(state: Placer, limit: int) -> None:
    query, forced = state.search.query, state.transaction.forced
    query.max_cost = UNBOUNDED if forced else limit - state.board.objective
    query.max_expansions = _FORCED_EXPANSIONS if forced else state.settings.max_expansions
    query.over_blocks = forced


@kernel
def _pose_gap(state: Placer, line: RoutedLine, first: int, last: int, first_stop: int, stop_count: int) -> None:
    """Write the query for the gap from step `first` to step `last`."""
    query, solution = state.search.query, state.solution
    start, goal = query.start, query.goal
    if first > 0:
        before = solution.steps[line.first_step + first - 1]
        start.kind, start.tile, start.heading, start.phase = AT_TILE, next_tile(state.board, before), before.leaves, ANY
    else:
        pose_belt_end(state, line.source, start, False)
    if last + 1 < line.step_count:
        after = solution.steps[line.first_step + last + 1]
        goal.kind, goal.tile, goal.heading = AT_TILE, after.tile, after.arrives
    else:
        pose_belt_end(state, line.sink, goal, True)
    query.stop_count, query.lifts = stop_count, line.lifts
    query.reach, query.cheap_reach = state.instance.belt_reach, line.cheap_reach
    for which in range(stop_count):
        stop, asked = solution.stops[first_stop + which], query.stops[which]
        block = solution.blocks[stop.block]
        asked.corner, asked.width, asked.height = block.corner, block.width, block.height
        asked.drops, asked.near, asked.far = stop.drops, stop.near, stop.far
        asked.lane = 1 - stop.lane if stop.lane != EITHER_LANE and line.flipped else stop.lane


@kernel
def _splice(state: Placer, index: int, first: int, last: int, first_stop: int, served: int, waiting: int) -> bool:
    """Lay the path found in a gap. If stops are left `waiting`, a gap of one step stays for them."""
    found, solution = state.search.found, state.solution
    line, kept = solution.lines[index], found.step_count
    growth = kept + (1 if waiting else 0) - (last - first + 1)
    if not (1 if line.medium == BELT else 0) <= line.step_count + growth <= line.step_room:
        return False
    tail = line.step_count - last - 1
    for count in range(tail if growth else 0):
        which = line.first_step + (line.step_count - 1 - count if growth > 0 else last + 1 + count)
        solution.steps[which + growth] = solution.steps[which]
    line.step_count += growth
    for which in range(kept):
        solution.steps[line.first_step + first + which] = found.steps[which]
        lay(state.board, index, line.medium, line.net, found.steps[which], 1)
    if waiting:
        solution.steps[line.first_step + first + kept] = found.steps[kept - 1]
        solution.steps[line.first_step + first + kept].ripped = True
    for which in range(line.first_stop + line.stop_count - first_stop):
        stop = solution.stops[first_stop + which]
        if which < served:
            answer = found.stops[which]
            stop.step, stop.belt, stop.inserter = first + answer.step, answer.belt, answer.inserter
            lay_stop(state.board, index, stop, 1)
        else:
            stop.step = first + kept if which < served + waiting else stop.step + growth
    return True


@kernel
def _next_gap(state: Placer, index: int) -> tuple[int, int, int, int]:
    """A line's first gap: its first and last step, first stop, and number of stops. The first step is -1 if none."""
    solution = state.solution
    line = solution.lines[index]
    while True:
        first = 0
        while first < line.step_count and not solution.steps[line.first_step + first].ripped:
            first += 1
        if first == line.step_count:
            return -1, 0, 0, 0
        last, passed, count = first, 0, 0
        while last + 1 < line.step_count and solution.steps[line.first_step + last + 1].ripped:
            last += 1
        while passed < line.stop_count and solution.stops[line.first_stop + passed].step < first:
            passed += 1
        while passed + count < line.stop_count and solution.stops[line.first_stop + passed + count].step <= last:
            count += 1
        # A dead end lies at a stop, so a gap there must take that stop in.
        at_head = first == 0 and line.source.kind == END_DEAD
        at_tail = last == line.step_count - 1 and line.sink.kind == END_DEAD
        if count or not (at_head or at_tail):
            return first, last, line.first_stop + passed, count
        at = solution.stops[line.first_stop + (0 if at_head else line.stop_count - 1)].step
        rip(state, index, min(first, at), max(last, at))


@kernel
def _reroute_belt(state: Placer, index: int, limit: int) -> bool:
    board, search, line = state.board, state.search, state.solution.lines[index]
    query, found = search.query, search.found
    while True:
        first, last, first_stop, count = _next_gap(state, index)
        if first < 0:
            return True
        asked = min(count, LOOK_AHEAD) if state.transaction.forced else count
        if asked > len(query.stops):
            return False
        _bound_search(state, limit)
        direct = UNBOUNDED
        if (line.direct_near or line.direct_far) and last - first + 1 == line.step_count:
            direct = _find_direct(state, line, state.scratch.direct)
        has_direct = direct < UNBOUNDED and direct <= query.max_cost
        query.max_cost = min(query.max_cost, direct - 1)
        _pose_gap(state, line, first, last, first_stop, asked)
        if asked < count:
            query.goal.kind = OPEN
        served = asked
        if query.max_cost >= asked * board.costs.inserter and find_belt(board, search):
            if asked < count:
                found.step_count = found.stops[asked - 2].step + 1
                served -= found.stops[asked - 1].step >= found.step_count
        elif has_direct:
            found.step_count, found.steps[0] = 1, state.scratch.direct
            for which in range(2):
                found.stops[which].step, found.stops[which].inserter = 0, -1
        else:
            return False
        if not _splice(state, index, first, last, first_stop, served, count - served):
            return False


@kernel
def _list_pipe_starts(state: Placer, line: RoutedLine) -> None:
    """The tiles on which a branch may leave its block."""
    board, query, source = state.board, state.search.query, line.source
    query.pipe_start_count = 0
    if source.kind == END_EDGE:
        for side in range(4):
            first, stop = usable_span(board, query.start, side)
            for _ in range(_ROOT_TRIALS if first < stop else 0):
                add_pipe_start(query, side_tile(board, side, first + rand_int(state.rng, stop - first)), side ^ 2)
        return
    block, shape = state.solution.blocks[source.block], state.instance.shapes[source.block]
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.instance.openings[which]
        pose = opening.poses[block.orientation]
        if serves_branch(state, opening, line):
            add_pipe_start(query, opening_tile(board, block, pose) + board.ahead[pose.heading], pose.heading)


@kernel
def _find_root(state: Placer, net: int) -> bool:
    """A net's first branch is one pipe, on the cheapest of its starts."""
    board, query, found, best = state.board, state.search.query, state.search.found, UNBOUNDED
    step = found.steps[0]
    for which in range(query.pipe_start_count):
        start = query.pipe_starts[which]
        cost = congestion_cost(board, SURFACE, start.tile) + mixing_cost(board, start.tile, net)
        cost += rand_int(state.rng, 2)
        if cost < best and not board.barred[start.tile]:
            best, step.tile, step.arrives, step.leaves = cost, start.tile, start.heading, start.heading
    found.step_count, found.joins = 1, step.tile
    step.kind, step.span, step.dead_end, step.ripped = PLAIN, 0, False, False
    return best < UNBOUNDED


@kernel
def _reroute_net(state: Placer, root: int, limit: int) -> bool:
    """Route each branch that was ripped, or whose pipe to join is gone."""
    search, query, solution = state.search, state.search.query, state.solution
    clear_tree(search.tree)
    for index in range(root, state.instance.line_count):
        line = solution.lines[index]
        if line.root != root:
            break
        if line.pending or (index > root and not in_tree(search.tree, line.sink.tile)):
            rip(state, index, 0, END_OF_LINE)
            from_edge = line.source.kind == END_EDGE
            query.start.kind, query.start.phase = AT_TILE, ANY
            if from_edge:
                pose_edge(state, line.source, query.start)
            query.reach = query.cheap_reach = state.instance.pipe_reach
            _bound_search(state, limit)
            if index == root or not from_edge:
                _list_pipe_starts(state, line)
            if not (_find_root(state, line.net) if index == root else find_pipe(state.board, search, line.net)):
                return False
            if not _splice(state, index, 0, -1, line.first_stop, 0, 0):
                return False
            line.pending, line.sink.tile = False, search.found.joins
        for which in range(line.first_step, line.first_step + line.step_count):
            if solution.steps[which].kind == PLAIN:
                add_to_tree(search.tree, solution.steps[which].tile)
    return True


@kernel
def _least_cost(state: Placer, line: RoutedLine) -> int:
    """About the least that rerouting a belt can cost."""
    board, solution, cost, resumes = state.board, state.solution, 0, -1
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        if not solution.stops[which].placed:
            cost += board.costs.inserter // (2 if line.direct_near or line.direct_far else 1)
    for which in range(line.first_step + 1, line.first_step + line.step_count):
        step, before = solution.steps[which], solution.steps[which - 1]
        if step.ripped and not before.ripped:
            resumes = next_tile(board, before)
        elif before.ripped and not step.ripped and resumes >= 0:
            cost += board.costs.estimate * distance(board, resumes, step.tile)
    return cost


@kernel
def reroute(state: Placer, limit: int) -> bool:
    """Route all that is ripped, in a random order. Unless forced, it fails once the objective must pass `limit`."""
    move, least_costs = state.transaction, state.scratch.least_costs
    count, rest = move.touched_count, 0
    for place in range(count):
        other = rand_int(state.rng, place + 1)
        move.touched[place], move.touched[other] = move.touched[other], move.touched[place]
    for place in range(count):
        least_costs[place] = _least_cost(state, state.solution.lines[move.touched[place]])
        rest += least_costs[place]
    for place in range(count):
        index = move.touched[place]
        line = state.solution.lines[index]
        rest -= least_costs[place]
        if line.medium == PIPE:
            needed = line.pending or (move.forced and index == line.root)
            if needed and not _reroute_net(state, line.root, limit - rest):
                return False
        elif not _reroute_belt(state, index, limit - rest):
            if not move.forced:
                return False
            rip(state, index, 0, END_OF_LINE)
            if not _reroute_belt(state, index, limit - rest):
                return False
    return move.forced or state.board.objective <= limit
