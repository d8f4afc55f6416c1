"""Where a line's ends lie, and where they may."""

from layoutkit.grid.board import BELT, PLAIN, exits, next_tile, side_length
from layoutkit.grid.search import ANY, AT_SIDE, AT_STOP, AT_TILE, UNBOUNDED, Endpoint
from layoutkit.grid.sides import along_side
from layoutkit.jit.decorators import kernel
from layoutkit.place.kernels.pieces import opening_tile
from layoutkit.place.kernels.state import END_BLOCK, END_EDGE, BlockOpening, LineEnd, Placer, RoutedLine


@kernel
def block_port(state: Placer, end: LineEnd) -> tuple[int, int]:
    """The tile of its block at which a belt begins or ends, and the heading that leads out of the block there."""
    block = state.solution.blocks[end.block]
    pose = state.instance.openings[end.opening].poses[block.orientation]
    return opening_tile(state.board, block, pose), pose.heading


@kernel
def serves_branch(state: Placer, opening: BlockOpening, line: RoutedLine) -> bool:
    return opening.net == line.net and opening.joint == state.instance.openings[line.source.opening].joint


@kernel
def port_tile(state: Placer, line: RoutedLine, at_sink: bool) -> int:
    """Where a line enters or leaves the factory, or -1 while that part of it is ripped."""
    end = line.sink if at_sink else line.source
    if end.kind == END_BLOCK:
        return state.solution.blocks[end.block].corner
    if line.step_count == 0:  # a pipe's port may be a pipe of another branch
        return -1 if line.pending else line.sink.tile
    step = state.solution.steps[line.first_step + (line.step_count - 1 if at_sink else 0)]
    return -1 if step.ripped else step.tile


@kernel
def pose_edge(state: Placer, end: LineEnd, asked: Endpoint) -> None:
    """On each side, allow only the tiles that keep this port together with the others there."""
    board, instance = state.board, state.instance
    asked.kind, asked.sides = AT_SIDE, end.sides
    for side in range(4):
        asked.skip_first[side] = asked.skip_last[side] = 0
        low, high, placed, bound = UNBOUNDED, -1, 0, 0
        for which in range(instance.port_count if instance.port_pitch and (end.sides >> side) & 1 else 0):
            line, at_sink = state.solution.lines[instance.ports[which] >> 1], instance.ports[which] & 1 == 1
            tile, sides = port_tile(state, line, at_sink), (line.sink if at_sink else line.source).sides
            bound += sides == 1 << side
            if tile >= 0 and exits(board, tile, side, sides):
                along = along_side(board, side, tile)
                low, high, placed = min(low, along), max(high, along), placed + 1
        length, span = side_length(board, side), instance.port_pitch * max(placed, bound - 1)
        if placed:
            asked.skip_first[side] = max(min(high - span, low), 0)
            asked.skip_last[side] = max(length - 1 - max(low + span, high), 0)
        elif bound > 1:  # the first of several goes near the middle
            asked.skip_first[side] = asked.skip_last[side] = max((length - span) // 2 - 1, 0)


@kernel
def pose_belt_end(state: Placer, end: LineEnd, asked: Endpoint, at_sink: bool) -> None:
    if end.kind == END_EDGE:
        pose_edge(state, end, asked)
    elif end.kind == END_BLOCK:
        tile, outward = block_port(state, end)
        asked.kind, asked.phase = AT_TILE, ANY
        asked.tile, asked.heading = (tile, outward ^ 2) if at_sink else (tile + state.board.ahead[outward], outward + 0)
    else:
        asked.kind = AT_STOP


@kernel
def meets_source(state: Placer, line: RoutedLine) -> bool:
    """Whether a line's first step still begins where its source says. A pipe's block has several openings."""
    board, first, end = state.board, state.solution.steps[line.first_step], line.source
    if end.kind == END_EDGE:
        straight = line.medium != BELT or first.arrives == first.leaves
        return first.kind == PLAIN and straight and exits(board, first.tile, first.arrives ^ 2, end.sides)
    if end.kind != END_BLOCK:
        return True
    block, shape = state.solution.blocks[end.block], state.instance.shapes[end.block]
    for which in range(shape.first_opening, shape.first_opening + shape.opening_count):
        opening = state.instance.openings[which]
        pose = opening.poses[block.orientation]
        serves = which == end.opening if line.medium == BELT else serves_branch(state, opening, line)
        faces = serves and pose.heading == first.arrives
        if faces and opening_tile(board, block, pose) + board.ahead[pose.heading] == first.tile:
            return True
    return False


@kernel
def meets_sink(state: Placer, line: RoutedLine) -> bool:
    """The same for a belt's last step."""
    board, last, end = state.board, state.solution.steps[line.first_step + line.step_count - 1], line.sink
    if end.kind == END_EDGE:
        return last.kind == PLAIN and exits(board, last.tile, last.leaves, end.sides)
    if end.kind != END_BLOCK:
        return True
    tile, outward = block_port(state, end)
    return next_tile(board, last) == tile and last.leaves == outward ^ 2
