"""Puts blocks, inserters and fixtures on the board (`sign` 1) and takes them off (-1), keeping its objective exact."""

from layoutkit.grid.board import BELT, BLOCK, BLOCK_USERS, CORNERS, LAYERS, OUTSIDE, PIPE, SURFACE, Board, distance, put
from layoutkit.grid.limits import MARGIN
from layoutkit.grid.occupancy import lay, mark_belt, mark_dead_end, open_side, stand, tunnel_resource, use
from layoutkit.jit.decorators import entry, kernel
from layoutkit.place.kernels.state import (
    BELT_END,
    BELT_TUNNEL,
    FLUID,
    PIPE_TUNNEL,
    POLE,
    SPILL,
    Fixture,
    OpeningPose,
    PlacedBlock,
    PlacedStop,
    Placer,
)


@kernel
def covers(board: Board, block: PlacedBlock, tile: int) -> bool:
    across, down = board.x[tile] - board.x[block.corner], board.y[tile] - board.y[block.corner]
    return 0 <= across < block.width and 0 <= down < block.height


@kernel
def centre_tile(board: Board, block: PlacedBlock) -> int:
    return block.corner + block.height // 2 * board.stride + block.width // 2


@kernel
def opening_tile(board: Board, block: PlacedBlock, pose: OpeningPose) -> int:
    return block.corner + pose.y * board.stride + pose.x


@kernel
def gap_between(board: Board, a: PlacedBlock, b: PlacedBlock) -> int:
    """The free tiles between two blocks, along the axis on which they lie further apart."""
    across, down = board.x[b.corner] - board.x[a.corner], board.y[b.corner] - board.y[a.corner]
    return max(max(across - a.width, -across - b.width), max(down - a.height, -down - b.height))


@kernel
def beacon_faults(state: Placer, index: int) -> int:
    """How many beacons a block lacks, plus those of another kind, which would weaken its own."""
    instance, blocks = state.instance, state.solution.blocks
    shape = instance.shapes[index]
    if shape.beacons_needed == 0 or not blocks[index].present:
        return 0
    own = foreign = 0
    for other in range(instance.first_beacon, instance.block_count):
        beacon = instance.shapes[other]
        if blocks[other].present and gap_between(state.board, blocks[index], blocks[other]) < beacon.beacon_reach:
            if beacon.beacon_kind == shape.beacon_kind:
                own += 1
            else:
                foreign += 1
    return max(shape.beacons_needed - own, 0) + foreign


@kernel
def _charge_beacon_faults(state: Placer, index: int, sign: int) -> None:
    """Count the faults of a block, or of all the blocks that a beacon reaches."""
    board, blocks, reach = state.board, state.solution.blocks, state.instance.shapes[index].beacon_reach
    for other in range(0 if reach else index, state.instance.first_beacon if reach else index + 1):
        if other == index or gap_between(board, blocks[index], blocks[other]) < reach:
            faults = sign * beacon_faults(state, other)
            board.objective += faults * state.negotiation.beacon_costs[other]
            board.overlaps += faults


@kernel
def lay_block(state: Placer, index: int, sign: int) -> None:
    board, block, shape = state.board, state.solution.blocks[index], state.instance.shapes[index]
    if shape.beacon_kind:
        block.present = sign < 0
        _charge_beacon_faults(state, index, -1)
    block.present = sign > 0
    if shape.beacon_kind:
        _charge_beacon_faults(state, index, 1)
    if shape.beacon_reach:
        board.objective += sign * state.settings.beacon
    for down in range(block.height):
        for across in range(block.width):
            tile = block.corner + down * board.stride + across
            use(board, SURFACE, tile, sign * BLOCK_USERS)
            if shape.obstacle:
                mark_belt(board, tile, sign)
            if sign > 0 or board.layers[BLOCK, tile] == index + 1:
                put(board, BLOCK, tile, index + 1 if sign > 0 else 0)
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.instance.openings[which]
        pose = opening.poses[block.orientation]
        tile = opening_tile(board, block, pose)
        if opening.kind == FLUID:
            open_side(board, tile, pose.heading, opening.net, sign)
        elif opening.kind == SPILL:
            use(board, SURFACE, tile + board.ahead[pose.heading], sign)
        elif opening.kind in (BELT_TUNNEL, PIPE_TUNNEL):
            use(board, tunnel_resource(BELT if opening.kind == BELT_TUNNEL else PIPE, pose.heading), tile, sign)
        elif opening.kind != POLE:
            mark_belt(board, tile, sign)
        if opening.kind == BELT_END:
            mark_dead_end(board, tile + board.ahead[pose.heading], sign)
    if state.settings.alignment and shape.aligns:
        put(board, CORNERS, block.corner, board.layers[CORNERS, block.corner] + sign)
        for heading in range(4):
            for away in range(2, MARGIN + 1):
                neighbours = board.layers[CORNERS, block.corner + away * board.ahead[heading]]
                board.objective -= sign * state.settings.alignment * neighbours


@kernel
def lay_stop(board: Board, line: int, stop: PlacedStop, sign: int) -> None:
    if stop.inserter >= 0:
        stand(board, line, stop.inserter, sign)
        is_long = distance(board, stop.inserter, stop.belt) > 1
        board.objective += sign * (board.costs.long_inserter if is_long else board.costs.inserter)
    stop.placed = sign > 0


@kernel
def lay_fixture(board: Board, fixture: Fixture, sign: int) -> None:
    for down in range(fixture.size):
        for across in range(fixture.size):
            use(board, SURFACE, fixture.corner + down * board.stride + across, sign)
    fixture.claimed = sign > 0


@entry
def redraw(state: Placer) -> None:
    """Count the whole solution afresh, on a board of the present width and height."""
    board, instance, solution = state.board, state.instance, state.solution
    for tile in range(board.tiles):
        inside = 0 <= board.x[tile] < board.width and 0 <= board.y[tile] < board.height
        board.barred[tile] = 0 if inside else OUTSIDE
    for layer in range(LAYERS):
        for tile in range(board.tiles):
            board.layers[layer, tile] = 0
    board.objective = board.overlaps = 0
    # A block must not count for beacons until it is laid.
    for index in range(instance.block_count):
        state.scratch.was_present[index] = solution.blocks[index].present
        solution.blocks[index].present = False
    for index in range(instance.block_count - 1, -1, -1):
        if state.scratch.was_present[index]:
            lay_block(state, index, 1)
    for index in range(instance.line_count):
        line = solution.lines[index]
        for which in range(line.first_step, line.first_step + line.step_count):
            if not solution.steps[which].ripped:
                lay(board, index, line.medium, line.net, solution.steps[which], 1)
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            if solution.stops[which].placed:
                lay_stop(board, index, solution.stops[which], 1)
    for index in range(solution.fixture_count):
        if solution.fixtures[index].claimed:
            lay_fixture(board, solution.fixtures[index], 1)
