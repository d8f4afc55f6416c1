"""Lays things on the board (`sign` 1) and takes them off (-1), keeping its objective and its count of overlaps exact.

Overlaps have a cost and are not forbidden, so that lines can negotiate for tiles.
"""

from layoutkit.grid.board import (
    BELT,
    BELTS,
    BLOCK,
    BLOCK_USERS,
    DEAD_END,
    DIRECT,
    LIFT,
    LIFT_SPAN,
    OPENING_NETS,
    OPENINGS,
    OWNER,
    PIPE_JOINT,
    SURFACE,
    TUNNEL,
    TUNNELS,
    Board,
    PathStep,
    next_tile,
    put,
)
from layoutkit.jit.decorators import kernel


@kernel
def tunnel_resource(medium: int, heading: int) -> int:
    return TUNNELS + 2 * medium + (heading & 1)


@kernel
def congestion_cost(board: Board, resource: int, tile: int) -> int:
    """What one more user of a resource pays for those already there."""
    return board.layers[resource, tile] * board.overlap_costs[resource, tile]


@kernel
def spill_cost(board: Board, tile: int) -> int:
    """What a belt pays to end pointing at a tile, for the belts there that it would feed."""
    return board.layers[BELTS, tile] * board.overlap_costs[DEAD_END, tile]


@kernel
def _charge(board: Board, resource: int, tile: int, overlaps: int) -> None:
    board.objective += overlaps * board.overlap_costs[resource, tile]
    board.overlaps += overlaps


@kernel
def use(board: Board, resource: int, tile: int, users: int) -> None:
    """Add users to a resource, or take them away."""
    before = board.layers[resource, tile]
    _charge(board, resource, tile, users * min(before, before + users))
    put(board, resource, tile, before + users)


@kernel
def joint_tile(board: Board, tile: int, heading: int) -> int:
    """The tile under which the cost of a tile's edge is kept."""
    return max(tile, tile + board.ahead[heading])


@kernel
def mixing_cost(board: Board, tile: int, net: int) -> int:
    """What a plain pipe on a tile pays for the other nets that it would join."""
    cost = 0
    for heading in range(4):
        other, back = tile + board.ahead[heading], heading ^ 2
        if board.layers[OPENING_NETS + back, other] != board.layers[OPENINGS + back, other] * net:
            cost += board.overlap_costs[PIPE_JOINT + (heading & 1), joint_tile(board, tile, heading)]
    return cost


@kernel
def nets_mix(board: Board, tile: int, heading: int) -> int:
    """1 if two nets join across an edge of a tile, and otherwise 0."""
    other, back, layers = tile + board.ahead[heading], heading ^ 2, board.layers
    here = layers[OPENING_NETS + heading, tile] * layers[OPENINGS + back, other]
    return 1 if here != layers[OPENING_NETS + back, other] * layers[OPENINGS + heading, tile] else 0


@kernel
def open_side(board: Board, tile: int, heading: int, net: int, sign: int) -> None:
    """Open one side of a tile to a pipe net."""
    before = nets_mix(board, tile, heading)
    put(board, OPENINGS + heading, tile, board.layers[OPENINGS + heading, tile] + sign)
    put(board, OPENING_NETS + heading, tile, board.layers[OPENING_NETS + heading, tile] + sign * net)
    _charge(
        board, PIPE_JOINT + (heading & 1), joint_tile(board, tile, heading), nets_mix(board, tile, heading) - before
    )


@kernel
def stand(board: Board, line: int, tile: int, sign: int) -> None:
    """Put something of a line's on a tile."""
    use(board, SURFACE, tile, sign)
    board.objective += sign * board.base_cost[tile]
    if sign > 0 or board.layers[OWNER, tile] == line + 1:
        put(board, OWNER, tile, line + 1 if sign > 0 else 0)


@kernel
def _count_against(board: Board, layer: int, rival: int, tile: int, sign: int) -> None:
    put(board, layer, tile, board.layers[layer, tile] + sign)
    _charge(board, DEAD_END, tile, sign * board.layers[rival, tile])


@kernel
def mark_belt(board: Board, tile: int, sign: int) -> None:
    """A tile at which no dead end may point."""
    _count_against(board, BELTS, DEAD_END, tile, sign)


@kernel
def mark_dead_end(board: Board, tile: int, sign: int) -> None:
    """A tile at which a dead end points, so that no belt may stand there."""
    _count_against(board, DEAD_END, BELTS, tile, sign)


@kernel
def lay(board: Board, line: int, medium: int, net: int, step: PathStep, sign: int) -> None:
    """Put a step of a line on the board. Pipes of one `net` may touch."""
    costs, forward = board.costs, board.ahead[step.leaves]
    if step.kind == DIRECT:
        stand(board, line, step.tile, sign)
        board.objective += sign * (costs.inserter if step.reach == 1 else costs.long_inserter)
        return
    for end in range(2 if step.span else 1):
        tile = step.tile + end * step.span * forward
        stand(board, line, tile, sign)
        if medium == BELT:
            mark_belt(board, tile, sign)
    if step.kind == TUNNEL:
        board.objective += sign * (costs.tunnel + costs.tunnel_tile * (step.span + 1) + costs.upgrade * step.upgraded)
        for along in range(step.span + 1):
            use(board, tunnel_resource(medium, step.leaves), step.tile + along * forward, sign)
    elif step.kind == LIFT:
        board.objective += sign * (costs.piece * (LIFT_SPAN + 1) + costs.long_inserter)
        stand(board, line, step.tile + 2 * forward, sign)
        mark_dead_end(board, step.tile + forward, sign)
    elif medium == BELT:
        board.objective += sign * (costs.piece + (costs.curve if step.arrives != step.leaves else 0))
    else:
        board.objective += sign * costs.piece
        for heading in range(4):
            open_side(board, step.tile, heading, net, sign)
    if step.dead_end:
        mark_dead_end(board, next_tile(board, step), sign)


@kernel
def overuses(board: Board, resource: int, tile: int) -> bool:
    """Whether things overlap in one resource of a tile."""
    layers = board.layers
    if resource == SURFACE:
        return layers[SURFACE, tile] > (BLOCK_USERS if layers[BLOCK, tile] else 1)
    if resource < DEAD_END:
        return layers[resource, tile] > 1
    if resource == DEAD_END:
        return layers[DEAD_END, tile] != 0 and layers[BELTS, tile] != 0
    heading = 0 if resource == PIPE_JOINT else 3
    return layers[OPENINGS + heading, tile] != 0 and nets_mix(board, tile, heading) != 0
