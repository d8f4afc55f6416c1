"""Finds holes for the port markers and the poles. Where they are too few, a fixture claims tiles and negotiates."""

from layoutkit.compiled import entry, kernel
from layoutkit.place.pieces import lay_fixture
from layoutkit.place.state import MAX_FIXTURES, Record, State, uniform
from layoutkit.route.board import BELTS, BLOCK, DIRECT, LIFT, SURFACE, distance, tile_at

_MARKER_RADIUS = 2

# Rows of `state.whole`: the unpowered consumers that a pole on a tile would reach, and what is known of the tile.
_GAIN, _FLAGS = 0, 1
_WIRED, _TAKEN, _WAS_CLAIMED = 1, 2, 4


@kernel
def _add_consumer(state: State, count: int, tile: int, width: int, height: int) -> int:
    """Note the rectangle of the corners from which a pole powers a consumer. Gives the new count."""
    board, box, margin = state.board, state.rectangles[count], state.pole_margin
    box[0], box[1] = board.x[tile] - margin - state.pole_size + 1, board.y[tile] - margin - state.pole_size + 1
    box[0], box[1] = max(box[0], 0), max(box[1], 0)
    box[2] = min(board.x[tile] + width - 1 + margin, board.width - state.pole_size)
    box[3] = min(board.y[tile] + height - 1 + margin, board.height - state.pole_size)
    _spread(state, count, 1)
    return count + 1


@kernel
def _spread(state: State, consumer: int, sign: int) -> None:
    box = state.rectangles[consumer]
    box[4] = sign > 0
    for y in range(box[1], box[3] + 1):
        for x in range(box[0], box[2] + 1):
            state.whole[_GAIN, tile_at(state.board, x, y)] += sign


@kernel
def _list_consumers(state: State) -> int:
    board, drawing, count = state.board, state.drawing, 0
    for index in range(state.block_count):
        block = drawing.blocks[index]
        plug = state.shapes[index].plug[block.turn]
        if block.present and plug[2]:
            count = _add_consumer(state, count, block.corner + plug[1] * board.stride + plug[0], plug[2], plug[3])
    for index in range(state.line_count if state.inserters_need_power else 0):
        line = drawing.lines[index]
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            if drawing.stops[which].inserter >= 0:
                count = _add_consumer(state, count, drawing.stops[which].inserter, 1, 1)
        for which in range(line.first_step, line.first_step + line.step_count):
            step = drawing.steps[which]
            if step.kind == DIRECT or step.kind == LIFT:
                count = _add_consumer(state, count, step.tile + step.span // 2 * board.ahead[step.leaves], 1, 1)
    return count


@kernel
def _rent(state: State, corner: int, size: int) -> int:
    """What a fixture would pay for a square: 0 for a hole, and -1 where it may not stand."""
    board, rent = state.board, 0
    for count in range(size * size):
        tile = corner + count // size * board.stride + count % size
        if board.barred[tile] or board.layers[BLOCK, tile] or state.whole[_FLAGS, tile] & _TAKEN:
            return -1
        if board.layers[SURFACE, tile]:
            # A belt gives way more easily than an inserter.
            rent += board.prices[SURFACE, tile] * (2 if board.layers[BELTS, tile] else 3)
    return rent


@kernel
def _place(state: State, corner: int, size: int, port: int) -> None:
    fixture = state.fixtures[state.fixture_count]
    fixture.corner, fixture.size, fixture.port = corner, size, port
    fixture.claimed = _rent(state, corner, size) > 0 or state.whole[_FLAGS, corner] & _WAS_CLAIMED != 0
    state.fixture_count += 1
    for count in range(size * size):
        state.whole[_FLAGS, corner + count // size * state.board.stride + count % size] |= _TAKEN


@kernel
def _port_tile(state: State, line: Record, leaving: bool) -> int:
    if line.step_count == 0:
        joined: int = line.joins
        return joined
    tile: int = state.drawing.steps[line.first_step + (line.step_count - 1 if leaving else 0)].tile
    return tile


@kernel
def _place_marker(state: State, index: int, leaving: bool) -> bool:
    board, port, best, least = state.board, _port_tile(state, state.drawing.lines[index], leaving), -1, 1e9
    for down in range(-_MARKER_RADIUS, _MARKER_RADIUS + 1):
        for across in range(-_MARKER_RADIUS, _MARKER_RADIUS + 1):
            tile = port + down * board.stride + across
            rent = _rent(state, tile, 1)
            score = distance(board, port, tile) + rent * (0.5 + uniform(state))
            if rent >= 0 and tile != port and score < least:
                best, least = tile, score
    if best >= 0:
        _place(state, best, 1, 2 * index + leaving)
    return best >= 0


@kernel
def _place_pole(state: State, corner: int, consumers: int) -> None:
    board, reach = state.board, int(state.pole_reach)
    x, y = board.x[corner], board.y[corner]
    _place(state, corner, state.pole_size, -1)
    for consumer in range(consumers):
        box = state.rectangles[consumer]
        if box[4] and box[0] <= x <= box[2] and box[1] <= y <= box[3]:
            _spread(state, consumer, -1)
    for other_y in range(max(y - reach, 0), min(y + reach + 1, board.height)):
        for other_x in range(max(x - reach, 0), min(x + reach + 1, board.width)):
            if (other_x - x) ** 2 + (other_y - y) ** 2 <= state.pole_reach**2:
                state.whole[_FLAGS, tile_at(board, other_x, other_y)] |= _WIRED


@kernel
def _next_pole(state: State, target: int, first_pole: int) -> int:
    """Within reach of the wires: the hole that powers most, or a hole that leads on to `target`, or a tile to claim."""
    board, best, most, nearest = state.board, -1, 0.0, 1 << 29
    for index in range(first_pole, state.fixture_count):
        nearest = min(nearest, distance(board, state.fixtures[index].corner, target))
    for tile in range(tile_at(board, 0, 0), tile_at(board, 0, board.height)):
        gain, flags = state.whole[_GAIN, tile], state.whole[_FLAGS, tile]
        if (not flags & _WIRED and state.fixture_count > first_pole) or (gain == 0 and most > 1000):
            continue
        rent, progress = _rent(state, tile, state.pole_size), nearest - distance(board, tile, target)
        if rent < 0 or (gain == 0 and progress <= 0):
            continue
        if rent == 0:
            score = 1000.0 + gain + (0.5 if flags & _WAS_CLAIMED else 0.0) if gain else 100 + min(progress, 99)
        else:
            score = min((gain + min(progress, 9) / 100) * (0.5 + uniform(state)) / rent, 99.0)
        if score > most:
            best, most = tile, score
    return best


@entry
def place_fixtures(state: State) -> bool:
    """Choose all markers and poles anew. False if some found no place at all; claims show as clashes on the board."""
    board, complete = state.board, True
    for tile in range(board.tiles):
        state.whole[_GAIN, tile] = state.whole[_FLAGS, tile] = 0
    for index in range(state.fixture_count):
        if state.fixtures[index].claimed:
            lay_fixture(board, state.fixtures[index], -1)
            state.whole[_FLAGS, state.fixtures[index].corner] = _WAS_CLAIMED
    state.fixture_count = 0
    for index in range(state.line_count):
        for leaving in range(2):
            for _ in range(state.drawing.lines[index].markers[leaving]):
                complete &= _place_marker(state, index, leaving == 1)
    consumers, first_pole = _list_consumers(state), state.fixture_count
    for consumer in range(consumers):
        box = state.rectangles[consumer]
        while box[4] and complete:
            corner = _next_pole(state, tile_at(board, (box[0] + box[2]) // 2, (box[1] + box[3]) // 2), first_pole)
            complete = corner >= 0 and state.fixture_count < MAX_FIXTURES
            if complete:
                _place_pole(state, corner, consumers)
    for index in range(state.fixture_count):
        if state.fixtures[index].claimed:
            lay_fixture(board, state.fixtures[index], 1)
    return complete
