"""The moves of the local search. Each rips lines and may move blocks; it gives False if it does not apply."""

from layoutkit.compiled import kernel
from layoutkit.place.pieces import lay_block, middle
from layoutkit.place.rip import END_OF_LINE, rip, rip_region, rip_under, still_reaches, touch, touch_block
from layoutkit.place.state import MOVES, SOLID, Record, State, below
from layoutkit.route.board import BLOCK, DIRECT, OWNER, SURFACE, distance, far_end, tile_at

REROUTE, REGION, SHIFT, SWAP, JUMP, RESTOP, REVERSE, TURN, BEACON = range(MOVES)
_MOST_SHIFTED = 8


@kernel
def _nearest_step(state: State, line: Record, tile: int, first: int, last: int, noise: int) -> int:
    nearest, least = first, END_OF_LINE
    for which in range(first, last + 1):
        step = state.drawing.steps[line.first_step + which]
        away = 2 * min(distance(state.board, step.tile, tile), distance(state.board, far_end(state.board, step), tile))
        if away < least:
            away += below(state, noise)
            if away < least:
                nearest, least = which, away
    return nearest


@kernel
def _reroute(state: State, index: int, tile: int) -> None:
    line = state.drawing.lines[index]
    at, sided = _nearest_step(state, line, tile, 0, line.step_count - 1, 2), False
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = state.drawing.stops[which]
        at = stop.step if stop.inserter == tile else at
        sided |= stop.lane >= 0
    window = 5 if below(state, 4) else 14
    rip(state, index, at - 1 - below(state, window), at + 1 + below(state, window))
    if sided and line.stop_count <= 8 and below(state, 6) == 0:
        rip(state, index, 0, END_OF_LINE)
        line.flipped = not line.flipped


@kernel
def _block_near(state: State, tile: int, radius: int) -> int:
    board = state.board
    for _ in range(12):
        x = board.x[tile] + below(state, 2 * radius + 1) - radius
        y = board.y[tile] + below(state, 2 * radius + 1) - radius
        if 0 <= x < board.width and 0 <= y < board.height and board.layers[BLOCK, tile_at(board, x, y)]:
            index: int = board.layers[BLOCK, tile_at(board, x, y)] - 1
            return index
    return -1


@kernel
def _same_rank(state: State, line: Record, which: int) -> tuple[int, int]:
    """The first and last of the stops among which a stop may take any place."""
    stops, low, high = state.drawing.stops, which, which
    while low > line.first_stop and stops[low - 1].rank == stops[which].rank:
        low -= 1
    while high + 1 < line.first_stop + line.stop_count and stops[high + 1].rank == stops[which].rank:
        high += 1
    return low, high


@kernel
def _step_of(state: State, line: Record, which: int) -> int:
    """The step of a stop, or the line's first or last step for a stop past either end."""
    if which < line.first_stop:
        return 0
    step: int = state.drawing.stops[which].step if which < line.first_stop + line.stop_count else line.step_count - 1
    return step


@kernel
def _restop(state: State, index: int, which: int) -> None:
    """Take a stop out of its line, and put it in again where the line passes closest to its block."""
    drawing = state.drawing
    line, stops = drawing.lines[index], drawing.stops
    first, last = _step_of(state, line, which - 1), _step_of(state, line, which + 1)
    if line.first_stop < which < line.first_stop + line.stop_count - 1:
        first, last = max(first, stops[which].step - 8), min(last, stops[which].step + 8)
    rip(state, index, first, last)
    low, high = _same_rank(state, line, which)
    centre = middle(state.board, drawing.blocks[stops[which].block])
    at = _nearest_step(state, line, centre, _step_of(state, line, low - 1), _step_of(state, line, high + 1), 5)
    spare, tie = len(stops) - 1, below(state, 2)
    stops[spare] = stops[which]
    while which > low and stops[which - 1].step >= at + tie:
        stops[which] = stops[which - 1]
        which -= 1
    while which < high and stops[which + 1].step < at + tie:
        stops[which] = stops[which + 1]
        which += 1
    stops[which] = stops[spare]
    stops[which].step = at
    rip(state, index, at - 1 - below(state, 4), at + 1 + below(state, 4))


@kernel
def _reverse(state: State, index: int, which: int) -> bool:
    line, stops = state.drawing.lines[index], state.drawing.stops
    low, high = _same_rank(state, line, which)
    other = min(max(which + (2 * below(state, 2) - 1) * (1 + below(state, 1 + below(state, 7))), low), high)
    if other == which:
        return False
    low, high, spare = min(which, other), max(which, other), len(stops) - 1
    rip(state, index, _step_of(state, line, low - 1), _step_of(state, line, high + 1))
    for count in range(low, high + 1):
        stops[count].step = stops[low].step
    while low < high:
        stops[spare] = stops[low]
        stops[low] = stops[high]
        stops[high] = stops[spare]
        low, high = low + 1, high - 1
    return True


@kernel
def _reorder(state: State, block: int, index: int, reverse: bool) -> bool:
    """Change where a line visits a block. The line is `index` if that serves it, or else any of the block's."""
    shape, chosen, which = state.shapes[block], -1, -1
    if shape.link_count:
        chosen = state.links[shape.first_link + below(state, shape.link_count)]
    for link in range(shape.first_link, shape.first_link + shape.link_count):
        if state.links[link] == index and below(state, 2):
            chosen = index
    if chosen < 0:
        return False
    line = state.drawing.lines[chosen]
    for other in range(line.first_stop, line.first_stop + line.stop_count):
        if state.drawing.stops[other].block == block and (which < 0 or below(state, 2)):
            which = other
    if which < 0:
        return False
    if reverse:
        return _reverse(state, chosen, which)
    _restop(state, chosen, which)
    return True


@kernel
def _send(state: State, index: int, x: int, y: int, turn: int) -> bool:
    """Take a block off the board and give it a new place, if that lies on the map. `_land` puts it down."""
    board, shape, block = state.board, state.shapes[index], state.drawing.blocks[index]
    width, height = (shape.height, shape.width) if turn & 1 else (shape.width, shape.height)
    if x < 0 or y < 0 or x + width > board.width or y + height > board.height or state.moved_count == _MOST_SHIFTED:
        return False
    touch_block(state, index)
    if block.present:
        lay_block(state, index, -1)
    block.corner, block.turn, block.width, block.height = tile_at(board, x, y), turn, width, height
    return True


@kernel
def _land(state: State, far: bool) -> None:
    """Put down the blocks that were sent, and rip what they cover and what no longer reaches them."""
    drawing = state.drawing
    for place in range(state.moved_count):
        lay_block(state, state.moved[place], 1)
    for place in range(state.moved_count):
        block = state.moved[place]
        shape = state.shapes[block]
        for link in range(shape.first_link, shape.first_link + shape.link_count):
            index = state.links[link]
            line = drawing.lines[index]
            if line.net >= 0:
                rip(state, index, 0, END_OF_LINE)
            for which in range(line.first_stop, line.first_stop + line.stop_count):
                stop = drawing.stops[which]
                if stop.block != block or (stop.placed and still_reaches(state, line, stop)):
                    continue
                if far:
                    _restop(state, index, which)
                elif stop.placed:
                    rip(state, index, stop.step - 1 - below(state, 3), stop.step + 1 + below(state, 3))
        rip_under(state, drawing.blocks[block])
    # Putting a stop in elsewhere renumbers its line's stops, so the pass above may have missed one.
    for place in range(state.touched_count if far else 0):
        line = drawing.lines[state.touched[place]]
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            stop = drawing.stops[which]
            if stop.placed and not still_reaches(state, line, stop):
                rip(state, state.touched[place], stop.step - 2, stop.step + 2)


@kernel
def _send_by(state: State, index: int, across: int, down: int) -> bool:
    block = state.drawing.blocks[index]
    if not block.present:
        return True
    return _send(state, index, state.board.x[block.corner] + across, state.board.y[block.corner] + down, block.turn)


@kernel
def _shift(state: State, first: int) -> bool:
    """Move a block by a tile. It pushes the blocks in its way, and may pull those that it feeds directly."""
    board, drawing = state.board, state.drawing
    across, down = 2 * below(state, 2) - 1, 2 * below(state, 2) - 1
    axis = 0 if state.tuning.keep_rows else below(state, 11)
    across, down = across if axis < 5 or axis == 10 else 0, down if axis >= 5 else 0
    pulls, fits, place = below(state, 2), _send_by(state, first, across, down), 0
    while fits and place < state.moved_count:
        block, shape = drawing.blocks[state.moved[place]], state.shapes[state.moved[place]]
        place += 1
        for count in range(block.width * block.height):
            other = board.layers[BLOCK, block.corner + count // block.width * board.stride + count % block.width] - 1
            fits = fits and (other < 0 or _send_by(state, other, across, down))
        for link in range(shape.first_link, shape.first_link + (shape.link_count if pulls else 0)):
            line = drawing.lines[state.links[link]]
            if line.net < 0 and drawing.steps[line.first_step].kind == DIRECT and below(state, 4):
                for which in range(line.first_stop, line.first_stop + 2):
                    fits = fits and _send_by(state, drawing.stops[which].block, across, down)
    return fits


@kernel
def _trade_stops(state: State, a: int, b: int) -> None:
    """Where a line serves two blocks alike, each takes over the other's inserter."""
    shape, stops = state.shapes[a], state.drawing.stops
    for link in range(shape.first_link, shape.first_link + shape.link_count):
        line = state.drawing.lines[state.links[link]]
        end = line.first_stop + line.stop_count
        for one in range(line.first_stop, end):
            for other in range(line.first_stop, end if stops[one].block == a else 0):
                mine, theirs = stops[one], stops[other]
                if theirs.block != b or mine.rank != theirs.rank or mine.lane != theirs.lane:
                    continue
                if mine.drops == theirs.drops and mine.near == theirs.near and mine.far == theirs.far:
                    touch(state, state.links[link])
                    mine.block, theirs.block, mine.source, theirs.source = -1 - b, -1 - a, theirs.source, mine.source
                    break
        for one in range(line.first_stop, end):
            stops[one].block = max(stops[one].block, -1 - stops[one].block)


@kernel
def _swap(state: State, a: int) -> bool:
    board, blocks = state.board, state.drawing.blocks
    b = _block_near(state, middle(board, blocks[a]), 4 + below(state, 6))
    if b < 0 or b == a or (state.shapes[a].beacon_reach and state.shapes[b].beacon_reach):
        return False
    here, there = blocks[a].corner, blocks[b].corner
    _trade_stops(state, a, b)
    if not _send(state, a, board.x[there], board.y[there], below(state, state.shapes[a].turns)):
        return False
    return _send(state, b, board.x[here], board.y[here], below(state, state.shapes[b].turns))


@kernel
def _jump(state: State, index: int, near: int) -> bool:
    """Move a block to a fairly empty spot, close to tile `near` or to a block that shares a line with it."""
    board, drawing, shape = state.board, state.drawing, state.shapes[index]
    for attempt in range(30):
        anchor, radius, turn = near, 3 + below(state, 4), below(state, shape.turns)
        if shape.link_count and below(state, 2):
            line = drawing.lines[state.links[shape.first_link + below(state, shape.link_count)]]
            if line.stop_count:
                anchor = drawing.blocks[drawing.stops[line.first_stop + below(state, line.stop_count)].block].corner
        x = board.x[anchor] + below(state, 2 * radius + 1) - radius
        y = board.y[anchor] + (0 if state.tuning.keep_rows else below(state, 2 * radius + 1) - radius)
        width, height = (shape.height, shape.width) if turn & 1 else (shape.width, shape.height)
        if x < 0 or y < 0 or x + width > board.width or y + height > board.height:
            continue
        taken, corner = 0, tile_at(board, x, y)
        for count in range(width * height):
            tile = corner + count // width * board.stride + count % width
            if board.layers[BLOCK, tile] != index + 1:
                taken += board.layers[SURFACE, tile] * (SOLID if board.layers[BLOCK, tile] else 1)
        if taken <= 2 + attempt // 8 and corner != drawing.blocks[index].corner:
            return _send(state, index, x, y, turn)
    return False


@kernel
def _drop_or_add_beacon(state: State, index: int) -> bool:
    blocks = state.drawing.blocks
    if state.shapes[index].beacon_reach:
        touch_block(state, index)
        lay_block(state, index, -1)
        return True
    for spare in range(state.first_beacon, state.block_count):
        if not blocks[spare].present and state.shapes[spare].beacon_kind == state.shapes[index].beacon_kind:
            return _jump(state, spare, blocks[index].corner)
    return False


@kernel
def propose(state: State, kind: int, line: int, tile: int) -> bool:
    """Make a move of a kind near a tile. `line` is one that clashes there, or -1."""
    board = state.board
    x, y = board.x[tile], board.y[tile]
    if kind == REROUTE:
        line = line if line >= 0 else board.layers[OWNER, tile] - 1
        if line >= 0:
            _reroute(state, line, tile)
        return line >= 0
    if kind == REGION:
        if line >= 0 and state.drawing.lines[line].net >= 0:
            rip(state, line, 0, END_OF_LINE)
        left, top = x - below(state, 3), y - below(state, 3)
        rip_region(state, left, top, x + below(state, 3), y + below(state, 3), 1 + below(state, 2))
        return True
    index = _block_near(state, tile, 2 + below(state, 3))
    if index < 0:
        return False
    block, shape = state.drawing.blocks[index], state.shapes[index]
    corner = block.corner
    if kind in (RESTOP, REVERSE):
        return _reorder(state, index, line, kind == REVERSE)
    if kind == SHIFT:
        sent = _shift(state, index)
    elif kind == SWAP:
        sent = _swap(state, index)
    elif kind == JUMP:
        sent = _jump(state, index, corner)
    elif kind == TURN:
        sent = shape.turns > 1 and _send(state, index, board.x[corner], board.y[corner], below(state, shape.turns))
    else:
        sent = _drop_or_add_beacon(state, index)
    if sent and not (kind == BEACON and shape.beacon_reach):
        _land(state, distance(board, corner, block.corner) > 3 or kind == SWAP)
    return sent
