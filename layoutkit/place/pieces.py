"""Puts blocks, inserters and fixtures on the board (`sign` 1) and takes them off (-1), keeping its energy exact."""

from layoutkit.compiled import entry, kernel
from layoutkit.place.state import SOLID, Record, State
from layoutkit.route.board import (
    BLOCK,
    CORNERS,
    LAYERS,
    MARGIN,
    OUTSIDE,
    SURFACE,
    Board,
    distance,
    lay,
    open_side,
    put,
    stand,
    use,
)


@kernel
def covers(board: Board, block: Record, tile: int) -> bool:
    across, down = board.x[tile] - board.x[block.corner], board.y[tile] - board.y[block.corner]
    inside: bool = 0 <= across < block.width and 0 <= down < block.height
    return inside


@kernel
def middle(board: Board, block: Record) -> int:
    tile: int = block.corner + block.height // 2 * board.stride + block.width // 2
    return tile


@kernel
def gap_between(board: Board, a: Record, b: Record) -> int:
    """The free tiles between two blocks, along the axis on which they lie further apart."""
    across, down = board.x[b.corner] - board.x[a.corner], board.y[b.corner] - board.y[a.corner]
    gap: int = max(max(across - a.width, -across - b.width), max(down - a.height, -down - b.height))
    return gap


@kernel
def beacon_faults(state: State, index: int) -> int:
    """How many beacons a block lacks, plus those of another kind, which would weaken its own."""
    shape, blocks = state.shapes[index], state.drawing.blocks
    if shape.beacons_needed == 0 or not blocks[index].present:
        return 0
    lacking, foreign = shape.beacons_needed + 0, 0
    for other in range(state.first_beacon, state.block_count):
        beacon = state.shapes[other]
        if blocks[other].present and gap_between(state.board, blocks[index], blocks[other]) < beacon.beacon_reach:
            if beacon.beacon_kind == shape.beacon_kind:
                lacking -= 1
            else:
                foreign += 1
    faults: int = max(lacking, 0) + foreign
    return faults


@kernel
def _charge_beacon_faults(state: State, index: int, sign: int) -> None:
    """Count the faults of a block, or of all the blocks that a beacon reaches."""
    board, blocks, reach = state.board, state.drawing.blocks, state.shapes[index].beacon_reach
    for other in range(0 if reach else index, state.first_beacon if reach else index + 1):
        if other == index or gap_between(board, blocks[index], blocks[other]) < reach:
            faults = sign * beacon_faults(state, other)
            board.energy += faults * state.beacon_prices[other]
            board.clashes += faults


@kernel
def opening_tile(board: Board, block: Record, opening: Record) -> int:
    tile: int = block.corner + opening.y[block.turn] * board.stride + opening.x[block.turn]
    return tile


@kernel
def lay_block(state: State, index: int, sign: int) -> None:
    board, block, shape = state.board, state.drawing.blocks[index], state.shapes[index]
    for count in range(2):
        block.present = (sign > 0) == (count == 1)
        if shape.beacon_kind:
            _charge_beacon_faults(state, index, 2 * count - 1)
    if shape.beacon_reach:
        board.energy += sign * state.tuning.beacon
    for down in range(block.height):
        for across in range(block.width):
            tile = block.corner + down * board.stride + across
            use(board, SURFACE, tile, sign * SOLID)
            if sign > 0 or board.layers[BLOCK, tile] == index + 1:
                put(board, BLOCK, tile, index + 1 if sign > 0 else 0)
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.openings[which]
        tile, heading = opening_tile(board, block, opening), opening.heading[block.turn]
        if opening.net < 0:  # it spills products
            use(board, SURFACE, tile + board.ahead[heading], sign)
        else:
            open_side(board, tile, heading, opening.net, sign)
    if state.tuning.alignment:
        put(board, CORNERS, block.corner, board.layers[CORNERS, block.corner] + sign)
        for heading in range(4):
            for away in range(2, MARGIN + 1):
                neighbours = board.layers[CORNERS, block.corner + away * board.ahead[heading]]
                board.energy -= sign * state.tuning.alignment * neighbours


@kernel
def lay_stop(board: Board, line: int, stop: Record, sign: int) -> None:
    if stop.inserter >= 0:
        stand(board, line, stop.inserter, sign)
        is_long = distance(board, stop.inserter, stop.belt) > 1
        board.energy += sign * (board.costs.long_inserter if is_long else board.costs.inserter)
    stop.placed = sign > 0


@kernel
def lay_fixture(board: Board, fixture: Record, sign: int) -> None:
    for down in range(fixture.size):
        for across in range(fixture.size):
            use(board, SURFACE, fixture.corner + down * board.stride + across, sign)
    fixture.claimed = sign > 0


@entry
def redraw(state: State) -> None:
    """Count the whole drawing afresh, on a board of the present width and height."""
    board, drawing = state.board, state.drawing
    for tile in range(board.tiles):
        inside = 0 <= board.x[tile] < board.width and 0 <= board.y[tile] < board.height
        board.barred[tile] = 0 if inside else OUTSIDE
    for layer in range(LAYERS):
        for tile in range(board.tiles):
            board.layers[layer, tile] = 0
    board.energy = board.clashes = 0
    # A block must not count for beacons until it is laid.
    for index in range(state.block_count):
        state.undo.blocks[index].present = drawing.blocks[index].present
        drawing.blocks[index].present = False
    for index in range(state.block_count - 1, -1, -1):
        if state.undo.blocks[index].present:
            lay_block(state, index, 1)
    for index in range(state.line_count):
        line = drawing.lines[index]
        for which in range(line.first_step, line.first_step + line.step_count):
            if not drawing.steps[which].ripped:
                lay(board, index, line.net, drawing.steps[which], 1)
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            if drawing.stops[which].placed:
                lay_stop(board, index, drawing.stops[which], 1)
    for index in range(state.fixture_count):
        if state.fixtures[index].claimed:
            lay_fixture(board, state.fixtures[index], 1)
