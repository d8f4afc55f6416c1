"""Routes again whatever a move ripped, within the energy that the move may cost."""

from layoutkit.compiled import kernel
from layoutkit.place.pieces import covers, gap_between, lay_stop, opening_tile
from layoutkit.place.rip import END_OF_LINE, rip
from layoutkit.place.state import Record, State, below
from layoutkit.route.astar import find_belt
from layoutkit.route.board import (
    DIRECT,
    MAX_TILES,
    PLAIN,
    SEAM,
    SURFACE,
    distance,
    joins_other_net,
    lay,
    next_tile,
    price,
    seam_tile,
)
from layoutkit.route.frontier import ANY, AT_SIDE, AT_STOP, AT_TILE, MAX_STOPS, OPEN, UNBOUNDED, side_length, side_tile
from layoutkit.route.pipes import begin_net, find_pipe, offer

_LOOK_AHEAD = 3  # a gap that must be routed is searched this many stops at a time, and all but the last are kept
_FORCED_PATIENCE = 400_000


@kernel
def _find_direct(state: State, line: Record, step: Record) -> int:
    """Put the cheapest single inserter that could replace a line into `step`. Gives its cost."""
    board, drawing, best = state.board, state.drawing, UNBOUNDED
    source = drawing.blocks[drawing.stops[line.first_stop].block]
    target = drawing.blocks[drawing.stops[line.first_stop + 1].block]
    if gap_between(board, source, target) > 3:
        return best
    for heading in range(4):
        forward, sideways = board.ahead[heading], board.stride if heading & 1 else 1
        depth, breadth = (source.width, source.height) if heading & 1 else (source.height, source.width)
        edge = source.corner + ((depth - 1) * forward if forward > 0 else 0)
        for variant in range(0 if line.direct_near else 1, 3 if line.direct_far else 1):
            reach = 2 if variant else 1
            for along in range(breadth):
                tile = edge + along * sideways + (2 if variant == 2 else 1) * forward
                if board.barred[tile] or not covers(board, target, tile + reach * forward):
                    continue
                cost = (board.costs.long_inserter if variant else board.costs.inserter) + price(board, SURFACE, tile)
                if cost < best and covers(board, source, tile - reach * forward):
                    best, step.tile, step.leaves, step.reach = cost, tile, heading, reach
    step.arrives, step.kind, step.span, step.dead_end = step.leaves, DIRECT, 0, False
    return best


@kernel
def _ask(state: State, line: Record, first: int, last: int, first_stop: int, stop_count: int) -> None:
    """Pose the search for the gap from step `first` to step `last`."""
    search, drawing = state.search, state.drawing
    start, goal = search.start, search.goal
    start.kind, start.sides = AT_SIDE if line.enters else AT_STOP, line.enters
    goal.kind, goal.sides = AT_SIDE if line.leaves else AT_STOP, line.leaves
    if first > 0:
        before = drawing.steps[line.first_step + first - 1]
        start.kind, start.tile, start.heading, start.phase = AT_TILE, next_tile(state.board, before), before.leaves, ANY
    if last + 1 < line.step_count:
        after = drawing.steps[line.first_step + last + 1]
        goal.kind, goal.tile, goal.heading = AT_TILE, after.tile, after.arrives
    search.stop_count, search.lifts = stop_count, line.lifts
    search.reach, search.cheap_reach = state.belt_reach, line.cheap_reach
    for which in range(stop_count):
        stop, asked = drawing.stops[first_stop + which], search.stops[which]
        block = drawing.blocks[stop.block]
        asked.corner, asked.width, asked.height = block.corner, block.width, block.height
        asked.drops, asked.near, asked.far = stop.drops, stop.near, stop.far
        asked.lane = 1 - stop.lane if stop.lane >= 0 and line.flipped else stop.lane


@kernel
def _splice(state: State, index: int, first: int, last: int, first_stop: int, served: int, waiting: int) -> bool:
    """Lay the search's answer in a gap. If stops are left `waiting`, a gap of one step stays for them."""
    search, drawing = state.search, state.drawing
    line, kept = drawing.lines[index], search.step_count
    growth = kept + (1 if waiting else 0) - (last - first + 1)
    if line.step_count + growth > line.step_room:
        return False
    tail = line.step_count - last - 1
    for count in range(tail if growth else 0):
        which = line.first_step + (line.step_count - 1 - count if growth > 0 else last + 1 + count)
        drawing.steps[which + growth] = drawing.steps[which]
    line.step_count += growth
    for which in range(kept):
        drawing.steps[line.first_step + first + which] = search.steps[which]
        lay(state.board, index, line.net, search.steps[which], 1)
    if waiting:
        drawing.steps[line.first_step + first + kept] = search.steps[kept - 1]
        drawing.steps[line.first_step + first + kept].ripped = True
    for which in range(line.first_stop + line.stop_count - first_stop):
        stop = drawing.stops[first_stop + which]
        if which < served:
            found = search.stops[which]
            stop.step, stop.belt, stop.inserter = first + found.step, found.belt, found.inserter
            lay_stop(state.board, index, stop, 1)
        else:
            stop.step = first + kept if which < served + waiting else stop.step + growth
    return True


@kernel
def _next_gap(state: State, index: int) -> tuple[int, int, int, int]:
    """A line's first gap: its first and last step, first stop, and number of stops. The first step is -1 if none."""
    drawing = state.drawing
    line = drawing.lines[index]
    while True:
        first = 0
        while first < line.step_count and not drawing.steps[line.first_step + first].ripped:
            first += 1
        if first == line.step_count:
            return -1, 0, 0, 0
        last, first_stop, count, end = first, line.first_stop + 0, 0, line.first_stop + line.stop_count
        while last + 1 < line.step_count and drawing.steps[line.first_step + last + 1].ripped:
            last += 1
        while first_stop < end and drawing.stops[first_stop].step < first:
            first_stop += 1
        while first_stop + count < end and drawing.stops[first_stop + count].step <= last:
            count += 1
        # A line without a port begins and ends at a stop, so a gap at either end must take that stop in.
        at_head, at_tail = first == 0 and not line.enters, last == line.step_count - 1 and not line.leaves
        if count or not (at_head or at_tail):
            return first, last, first_stop, count
        at = drawing.stops[line.first_stop if at_head else end - 1].step
        rip(state, index, min(first, at), max(last, at))


@kernel
def _mend_belt(state: State, index: int, limit: int) -> bool:
    board, search, line = state.board, state.search, state.drawing.lines[index]
    while True:
        first, last, first_stop, count = _next_gap(state, index)
        if first < 0:
            return True
        asked = min(count, _LOOK_AHEAD) if state.forced else count
        if asked > MAX_STOPS or asked * board.tiles > MAX_TILES:
            return False
        search.limit = UNBOUNDED if state.forced else limit - board.energy
        search.patience = _FORCED_PATIENCE if state.forced else state.tuning.patience
        direct, single = UNBOUNDED, state.undo.steps[len(state.undo.steps) - 1]
        if (line.direct_near or line.direct_far) and last - first + 1 == line.step_count:
            direct = _find_direct(state, line, single)
        has_direct = direct < UNBOUNDED and direct <= search.limit
        search.limit = min(search.limit, direct - 1)
        _ask(state, line, first, last, first_stop, asked)
        if asked < count:
            search.goal.kind = OPEN
        served = asked
        if search.limit >= asked * board.costs.inserter and find_belt(board, search):
            if asked < count:
                search.step_count = search.stops[asked - 2].step + 1
                served -= search.stops[asked - 1].step >= search.step_count
        elif has_direct:
            search.step_count, search.steps[0] = 1, single
            search.steps[0].ripped = False
            for which in range(2):
                search.stops[which].step, search.stops[which].inserter = 0, -1
        else:
            return False
        if not _splice(state, index, first, last, first_stop, served, count - served):
            return False


@kernel
def _list_openings(state: State, line: Record) -> None:
    """The tiles on which a branch may leave its block become the starts of the search."""
    board, starts = state.board, state.search.stops[0]
    starts.aim_count = 0
    if line.block < 0:
        # Only a net that passes straight through has a port for its root. A few tiles of the side will do.
        for side in range(4):
            for _ in range(8 if (line.enters >> side) & 1 else 0):
                aim = starts.aims[starts.aim_count]
                aim.tile, aim.outward = side_tile(board, side, below(state, side_length(board, side))), side ^ 2
                starts.aim_count += 1
        return
    block, shape = state.drawing.blocks[line.block], state.shapes[line.block]
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.openings[which]
        if opening.net == line.net:
            aim = starts.aims[starts.aim_count]
            aim.outward = opening.heading[block.turn]
            aim.tile = opening_tile(board, block, opening) + board.ahead[aim.outward]
            starts.aim_count += 1


@kernel
def _find_root(state: State, net: int) -> bool:
    """A net's first branch is one pipe, at the cheapest opening of its block."""
    board, search, best = state.board, state.search, UNBOUNDED
    step = search.steps[0]
    for which in range(search.stops[0].aim_count):
        aim = search.stops[0].aims[which]
        cost = price(board, SURFACE, aim.tile) + below(state, 2)
        for heading in range(4):
            if joins_other_net(board, aim.tile, heading, net):
                cost += board.prices[SEAM + (heading & 1), seam_tile(board, aim.tile, heading)]
        if cost < best and not board.barred[aim.tile]:
            best, step.tile, step.arrives, step.leaves = cost, aim.tile, aim.outward, aim.outward
    search.step_count, step.kind, step.span, step.dead_end, step.ripped = 1, PLAIN, 0, False, False
    return best < UNBOUNDED


@kernel
def _mend_net(state: State, root: int, limit: int) -> bool:
    """Route each branch that was ripped, or whose pipe to join is gone."""
    board, search, drawing = state.board, state.search, state.drawing
    begin_net(search)
    for index in range(root, state.line_count):
        line = drawing.lines[index]
        if line.net != drawing.lines[root].net:
            break
        if line.pending or (index > root and search.joinable[line.joins] != search.net_mark):
            rip(state, index, 0, END_OF_LINE)
            search.start.kind, search.start.sides = AT_TILE if line.block >= 0 else AT_SIDE, line.enters
            search.start.phase, search.reach, search.cheap_reach = ANY, state.pipe_reach, state.pipe_reach
            search.limit = UNBOUNDED if state.forced else limit - board.energy
            search.patience = _FORCED_PATIENCE if state.forced else state.tuning.patience
            if line.block >= 0 or index == root:
                _list_openings(state, line)
            if not (_find_root(state, line.net) if index == root else find_pipe(board, search, line.net)):
                return False
            if not _splice(state, index, 0, -1, line.first_stop, 0, 0):
                return False
            line.pending, line.joins = False, search.goal.tile
        for which in range(line.first_step, line.first_step + line.step_count):
            if drawing.steps[which].kind == PLAIN:
                offer(search, drawing.steps[which].tile)
    return True


@kernel
def _least_cost(state: State, line: Record) -> int:
    """About the least that mending a belt can cost."""
    board, drawing, cost, resumes = state.board, state.drawing, 0, -1
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        if not drawing.stops[which].placed:
            cost += board.costs.inserter // (2 if line.direct_near or line.direct_far else 1)
    for which in range(line.first_step + 1, line.first_step + line.step_count):
        step, before = drawing.steps[which], drawing.steps[which - 1]
        if step.ripped and not before.ripped:
            resumes = next_tile(board, before)
        elif before.ripped and not step.ripped and resumes >= 0:
            cost += board.costs.estimate * distance(board, resumes, step.tile)
    return cost


@kernel
def mend(state: State, limit: int) -> bool:
    """Route all that is ripped, in a random order. Fails if the energy would pass `limit`, unless `state.forced`."""
    count, rest = state.touched_count, 0
    state.search.over_blocks = state.forced
    for place in range(count):
        other = below(state, place + 1)
        state.touched[place], state.touched[other] = state.touched[other], state.touched[place]
    for place in range(count):
        state.bounds[place] = _least_cost(state, state.drawing.lines[state.touched[place]])
        rest += state.bounds[place]
    for place in range(count):
        index = state.touched[place]
        line = state.drawing.lines[index]
        rest -= state.bounds[place]
        if line.net >= 0:
            if (line.pending or (state.forced and index == line.root)) and not _mend_net(
                state, line.root, limit - rest
            ):
                return False
            continue
        for attempt in range(2):
            if _mend_belt(state, index, limit - rest):
                break
            if attempt or not state.forced:
                return False
            rip(state, index, 0, END_OF_LINE)
    fits: bool = state.forced or state.board.energy <= limit
    return fits
