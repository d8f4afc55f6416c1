"""Moves that take blocks off the board and give them new places. Each gives False if it does not apply."""

from layoutkit.grid.board import BELT, BLOCK, BLOCK_USERS, DIRECT, PIPE, SURFACE, tile_at
from layoutkit.grid.search import EITHER_LANE
from layoutkit.jit.decorators import kernel
from layoutkit.jit.rng import one_in, rand_int, rand_offset, rand_sign, weighted_choice
from layoutkit.place.kernels.line_moves import reinsert_stop
from layoutkit.place.kernels.pieces import centre_tile, lay_block
from layoutkit.place.kernels.state import END_BLOCK, MIRRORED, PlacedStop, Placer
from layoutkit.place.kernels.transaction import (
    END_OF_LINE,
    rip,
    rip_around,
    rip_under,
    still_reaches,
    touch_block,
    touch_line,
)

_HORIZONTAL, _VERTICAL, _DIAGONAL = range(3)
_SHIFT_WEIGHTS = (5, 5, 1)
_PROBES = 12  # random tiles that are looked at for a block
_JUMP_TRIALS = 30
_TILES_PER_MOVE = 40  # moving a block of this many is as much work as a whole move


@kernel
def block_near(state: Placer, tile: int, radius: int) -> int:
    board = state.board
    for _ in range(_PROBES):
        x = board.x[tile] + rand_offset(state.rng, radius)
        y = board.y[tile] + rand_offset(state.rng, radius)
        if 0 <= x < board.width and 0 <= y < board.height and board.layers[BLOCK, tile_at(board, x, y)]:
            return board.layers[BLOCK, tile_at(board, x, y)] - 1
    return -1


@kernel
def send(state: Placer, index: int, x: int, y: int, orientation: int) -> bool:
    """Take a block off the board and give it a new place, if that lies on the map. `land` puts it down."""
    board, shape, block = state.board, state.instance.shapes[index], state.solution.blocks[index]
    width, height = (shape.height, shape.width) if orientation & 1 else (shape.width, shape.height)
    on_map = x >= 0 and y >= 0 and x + width <= board.width and y + height <= board.height
    if not (on_map and shape.orientations and touch_block(state, index)):
        return False
    if block.present:
        lay_block(state, index, -1)
    state.negotiation.moves += width * height // _TILES_PER_MOVE
    block.corner, block.orientation, block.width, block.height = tile_at(board, x, y), orientation, width, height
    return True


@kernel
def _rip_ends_on(state: Placer, index: int, block: int, far: bool) -> None:
    """Rip the ends of a belt that lie on a block which has moved."""
    line, spread = state.solution.lines[index], 12 if far else 4
    if line.source.kind == END_BLOCK and line.source.block == block:
        rip(state, index, 0, 1 + rand_int(state.rng, spread))
        if line.flipped != (state.solution.blocks[block].orientation >= MIRRORED):
            line.flipped = not line.flipped
            for which in range(line.first_stop, line.first_stop + line.stop_count):
                if state.solution.stops[which].lane != EITHER_LANE:
                    rip(state, index, 0, state.solution.stops[which].step + 1)
    if line.sink.kind == END_BLOCK and line.sink.block == block:
        rip(state, index, line.step_count - 2 - rand_int(state.rng, spread), END_OF_LINE)


@kernel
def land(state: Placer, far: bool) -> None:
    """Put down the blocks that were sent, and rip what they cover and what no longer reaches them."""
    solution, move = state.solution, state.transaction
    for place in range(move.moved_count):
        lay_block(state, move.moved[place], 1)
    for place in range(move.moved_count):
        block = move.moved[place]
        shape = state.instance.shapes[block]
        for link in range(shape.first_link, shape.first_link + shape.link_count):
            index = state.instance.links[link]
            line = solution.lines[index]
            if line.medium == PIPE:
                rip(state, index, 0, END_OF_LINE)
            else:
                _rip_ends_on(state, index, block, far)
            for which in range(line.first_stop, line.first_stop + line.stop_count):
                stop = solution.stops[which]
                if stop.block != block or (stop.placed and still_reaches(state, line, stop)):
                    continue
                if far:
                    reinsert_stop(state, index, which)
                elif stop.placed:
                    rip_around(state, index, stop.step, 1, 3)
        rip_under(state, solution.blocks[block])
    # Putting a stop in elsewhere renumbers its line's stops, so the pass above may have missed one.
    for place in range(move.touched_count if far else 0):
        line = solution.lines[move.touched[place]]
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            stop = solution.stops[which]
            if stop.placed and not still_reaches(state, line, stop):
                rip(state, move.touched[place], stop.step - 2, stop.step + 2)


@kernel
def _send_by(state: Placer, index: int, across: int, down: int) -> bool:
    board, block = state.board, state.solution.blocks[index]
    if not block.present:  # it was sent already
        return True
    return send(state, index, board.x[block.corner] + across, board.y[block.corner] + down, block.orientation)


@kernel
def shift(state: Placer, first: int) -> bool:
    """Move a block by a tile. It pushes the blocks in its way, and may pull those that it feeds directly."""
    board, solution, move, rng = state.board, state.solution, state.transaction, state.rng
    across, down = rand_sign(rng), rand_sign(rng)
    kind = weighted_choice(rng, _SHIFT_WEIGHTS)
    across, down = 0 if kind == _VERTICAL else across, 0 if kind == _HORIZONTAL else down
    pulls, fits, place = not one_in(rng, 2), _send_by(state, first, across, down), 0
    while fits and place < move.moved_count:
        block, shape = solution.blocks[move.moved[place]], state.instance.shapes[move.moved[place]]
        place += 1
        for count in range(block.width * block.height):
            other = board.layers[BLOCK, block.corner + count // block.width * board.stride + count % block.width] - 1
            fits = fits and (other < 0 or _send_by(state, other, across, down))
        for link in range(shape.first_link, shape.first_link + (shape.link_count if pulls else 0)):
            line = solution.lines[state.instance.links[link]]
            if line.medium == BELT and solution.steps[line.first_step].kind == DIRECT and not one_in(rng, 4):
                for which in range(line.first_stop, line.first_stop + 2):
                    fits = fits and _send_by(state, solution.stops[which].block, across, down)
    return fits


@kernel
def _alike(a: PlacedStop, b: PlacedStop) -> bool:
    return a.rank == b.rank and a.lane == b.lane and a.drops == b.drops and a.near == b.near and a.far == b.far


@kernel
def _trade_stops(state: Placer, a: int, b: int) -> None:
    """Where a line serves two blocks alike, each takes over the other's inserter."""
    shape, stops = state.instance.shapes[a], state.solution.stops
    for link in range(shape.first_link, shape.first_link + shape.link_count):
        index = state.instance.links[link]
        line = state.solution.lines[index]
        end = line.first_stop + line.stop_count
        # A stop that has been traded holds its block's complement until all are done, so that it is traded once.
        for one in range(line.first_stop, end):
            for other in range(line.first_stop, end if stops[one].block == a else 0):
                mine, theirs = stops[one], stops[other]
                if theirs.block == b and _alike(mine, theirs):
                    touch_line(state, index)
                    mine.block, theirs.block, mine.number, theirs.number = ~b, ~a, theirs.number, mine.number
                    break
        for one in range(line.first_stop, end):
            stops[one].block = max(stops[one].block, -1 - stops[one].block)


@kernel
def swap(state: Placer, a: int) -> bool:
    """Trade places with a block nearby."""
    board, blocks, shapes, rng = state.board, state.solution.blocks, state.instance.shapes, state.rng
    b = block_near(state, centre_tile(board, blocks[a]), 4 + rand_int(rng, 6))
    if b < 0 or b == a or (shapes[a].beacon_reach and shapes[b].beacon_reach):
        return False
    here, there = blocks[a].corner, blocks[b].corner
    _trade_stops(state, a, b)
    if not send(state, a, board.x[there], board.y[there], rand_int(rng, shapes[a].orientations)):
        return False
    return send(state, b, board.x[here], board.y[here], rand_int(rng, shapes[b].orientations))


@kernel
def turn(state: Placer, index: int) -> bool:
    board, corner, ways = state.board, state.solution.blocks[index].corner, state.instance.shapes[index].orientations
    return ways > 1 and send(state, index, board.x[corner], board.y[corner], rand_int(state.rng, ways))


@kernel
def jump(state: Placer, index: int, near: int) -> bool:
    """Move a block to a fairly empty spot, close to tile `near` or to a block that shares a line with it."""
    board, solution, shape, rng = state.board, state.solution, state.instance.shapes[index], state.rng
    for trial in range(_JUMP_TRIALS):
        anchor, radius, orientation = near, 3 + rand_int(rng, 4), rand_int(rng, shape.orientations)
        if shape.link_count and not one_in(rng, 2):
            line = solution.lines[state.instance.links[shape.first_link + rand_int(rng, shape.link_count)]]
            if line.stop_count > 1:
                anchor = solution.blocks[solution.stops[line.first_stop + rand_int(rng, line.stop_count)].block].corner
            elif line.step_count:
                anchor = solution.steps[line.first_step + rand_int(rng, line.step_count)].tile
        x = board.x[anchor] + rand_offset(rng, radius)
        y = board.y[anchor] + rand_offset(rng, radius)
        width, height = (shape.height, shape.width) if orientation & 1 else (shape.width, shape.height)
        if x < 0 or y < 0 or x + width > board.width or y + height > board.height:
            continue
        taken, corner = 0, tile_at(board, x, y)
        for count in range(width * height):
            if taken > 2 + trial // 8:
                break
            tile = corner + count // width * board.stride + count % width
            if board.layers[BLOCK, tile] != index + 1:
                taken += board.layers[SURFACE, tile] * (BLOCK_USERS if board.layers[BLOCK, tile] else 1)
        if taken <= 2 + trial // 8 and corner != solution.blocks[index].corner:
            return send(state, index, x, y, orientation)
    return False


@kernel
def remove_beacon(state: Placer, index: int) -> bool:
    touched = touch_block(state, index)
    if touched:
        lay_block(state, index, -1)
    return touched


@kernel
def add_beacon(state: Placer, machine: int) -> bool:
    """Bring back a beacon that was removed, near a machine that takes its kind."""
    instance, blocks = state.instance, state.solution.blocks
    for spare in range(instance.first_beacon, instance.block_count):
        if not blocks[spare].present and instance.shapes[spare].beacon_kind == instance.shapes[machine].beacon_kind:
            return jump(state, spare, blocks[machine].corner)
    return False
