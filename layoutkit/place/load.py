"""Writes a problem and its first placement into the kernels' records."""

from collections.abc import Sequence
from typing import NamedTuple

from layoutkit.grid.board import BELT, PIPE, reset, tile_at
from layoutkit.grid.search import EITHER_LANE, LEFT, RIGHT
from layoutkit.jit.records import clear
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.model.scheme import Beacons, Block, BlockPort, EdgePort, FactoryPort, Line, Terminal
from layoutkit.place.initial.start import LooseStart
from layoutkit.place.kernels.state import (
    BELT_END,
    BELT_TILE,
    BELT_TUNNEL,
    END_BLOCK,
    END_EDGE,
    END_TREE,
    FLUID,
    ORIENTATIONS,
    PIPE_TUNNEL,
    POLE,
    SPILL,
    BlockShape,
    PlacedStop,
    Placer,
    counts_fit,
    map_fits,
)
from layoutkit.place.problem import PlacementProblem
from layoutkit.rules.geometry import MIRRORED, oriented_direction, oriented_entity, oriented_tile
from layoutkit.rules.poles import needs_power, supply_margin

_MOST_MARKERS = 2  # at one port; a belt of mixed by-products has no room for one each
_PORT_PITCH = 3  # leaves room between ports for markers, and between pipes
_OPENINGS = {
    "fluid": FLUID,
    "spill": SPILL,
    "belt": BELT_TILE,
    "dead-end": BELT_END,
    "belt-tunnel": BELT_TUNNEL,
    "pipe-tunnel": PIPE_TUNNEL,
}
_LANES = {"left": LEFT, "right": RIGHT, None: EITHER_LANE}


class PipeBranch(NamedTuple):
    net: int
    source: Terminal
    leaves: bool = False  # whether that is an output


def require_capacity(problem: PlacementProblem, start: LooseStart | None = None) -> None:
    if not problem_fits(problem, start):
        raise InputError(
            f"{len(problem.scheme.blocks):,} machines, on the ground that they need, are too many to place as one "
            "piece. Lower the rate, or move the pins of `port_tiles` nearer each other."
        )


def problem_fits(problem: PlacementProblem, start: LooseStart | None) -> bool:
    """Whether the records can hold it. The beacons and the map are known only with a start."""
    scheme = problem.scheme
    stops, openings = (
        sum(len(line.stops) for line in scheme.lines),
        sum(len(b.openings) + len(_poles(problem, b)) for b in set(scheme.blocks)),
    )
    lines = len(scheme.lines) + sum(len(problem.users(net)) + 2 for net in range(len(scheme.nets)))
    fits = counts_fit(
        len(scheme.blocks) + (len(start.beacons) + len(start.obstacles) if start else 0), lines, stops, openings
    )
    if start:
        fits &= map_fits(start.width, start.height, _step_room(start, stops) + (lines - 1) * _step_room(start, 0))
    return fits


def load(state: Placer, problem: PlacementProblem, start: LooseStart) -> None:
    """Every line is left ripped, for `rip_broken` and `negotiate` to route."""
    require_capacity(problem, start)
    scheme, catalogue, instance = problem.scheme, problem.spec.catalogue, state.instance
    pole, branches = catalogue.game.poles[catalogue.pole], pipe_branches(problem, start)
    instance.first_beacon = len(scheme.blocks) + len(start.obstacles)
    instance.block_count = instance.first_beacon + len(start.beacons)
    instance.port_count, instance.port_pitch = 0, _PORT_PITCH if problem.spec.frame.together else 0
    instance.line_count, state.solution.fixture_count = len(scheme.lines) + len(branches), 0
    instance.belt_reach, instance.pipe_reach = catalogue.belt_reach, catalogue.pipe_tunnel.max_distance
    instance.pole_size, instance.pole_margin, instance.wire_reach = pole.width, supply_margin(pole), pole.wire_reach
    instance.inserters_need_power = any(needs_power(catalogue.game, name) for name in catalogue.inserters)
    reset(state.board, start.width, start.height)
    _load_blocks(state, problem, start)
    _load_lines(state, problem, start, branches)
    _load_links(state, problem, branches)


def pipe_branches(problem: PlacementProblem, start: LooseStart) -> list[PipeBranch]:
    """In the order of the solution's lines. Ports join their nets last."""
    branches = []
    for number, (net, order) in enumerate(zip(problem.scheme.nets, start.pipe_orders, strict=True)):
        for block in dict.fromkeys(order):
            joints = {
                o.joint: which for which, o in enumerate(problem.scheme.blocks[block].openings) if o.net == number
            }
            branches += [PipeBranch(number, BlockPort(block, which)) for which in joints.values()]
        branches += [
            PipeBranch(number, port, leaves) for leaves, port in ((False, net.source), (True, net.sink)) if port
        ]
    return branches


def _step_room(start: LooseStart, stops: int) -> int:
    return 24 * stops + 3 * (start.width + start.height)


def _load_blocks(state: Placer, problem: PlacementProblem, start: LooseStart) -> None:
    shapes, game = state.instance.shapes, problem.spec.game
    kinds = {kind: number for number, kind in enumerate(dict.fromkeys(kind for kind, _ in start.beacons), 1)}
    clear(shapes, state.instance.block_count)
    described: dict[Block, int] = {}
    for index, (block, corner) in enumerate(zip(problem.scheme.blocks, start.corners, strict=True)):
        if block in described:
            shapes[index] = shapes[described[block]]
        else:
            _describe(
                state, problem, shapes[index], block, sum(shapes[other].opening_count for other in described.values())
            )
            if block.beacons:
                shapes[index].beacon_kind = kinds[Beacons(block.beacons.name, 0, block.beacons.modules)]
                shapes[index].beacons_needed = block.beacons.count
            described[block] = index
        _stand(state, index, corner, start.orientations[index] if start.orientations else 0)
    for index, (left, top, right, bottom) in enumerate(start.obstacles, len(problem.scheme.blocks)):
        shapes[index].width, shapes[index].height = right - left + 1, bottom - top + 1
        shapes[index].obstacle = True
        _stand(state, index, (left, top))
    for index, (kind, corner) in enumerate(start.beacons, state.instance.first_beacon):
        beacon, shape = game.beacons[kind.name], shapes[index]
        shape.width = shape.powered[0].width = beacon.width
        shape.height = shape.powered[0].height = beacon.height
        shape.orientations, shape.beacon_kind, shape.beacon_reach = 1, kinds[kind], int(beacon.supply_distance)
        shape.aligns = True
        _stand(state, index, corner)


def _poles(problem: PlacementProblem, block: Block) -> list[Entity]:
    return [part for part in block.parts.entities if part.name in problem.spec.game.poles]


def _describe(state: Placer, problem: PlacementProblem, shape: BlockShape, block: Block, first_opening: int) -> None:
    shape.width, shape.height = size = block.parts.size
    poles = _poles(problem, block)
    shape.aligns = not problem.is_belt(block)
    if block.fixed:
        shape.orientations = 0
    elif block.openings:
        shape.orientations = ORIENTATIONS if block.can_mirror else MIRRORED
    else:
        shape.orientations = 1 if shape.width == shape.height else 2
    shape.first_opening, shape.opening_count = first_opening, len(block.openings) + len(poles)
    consumer = next((part for part in block.parts.entities if needs_power(problem.spec.game, part.name)), None)
    if consumer and not poles:
        for orientation in range(ORIENTATIONS):
            part, powered = oriented_entity(consumer, size, orientation), shape.powered[orientation]
            powered.x, powered.y, powered.width, powered.height = part.x, part.y, part.width, part.height
    for which, opening in enumerate(block.openings, first_opening):
        loaded = state.instance.openings[which]
        # An opening that nothing may touch gets a net that no pipe has.
        loaded.net = len(problem.scheme.nets) if opening.net is None else opening.net
        loaded.kind, loaded.joint = _OPENINGS[opening.kind], opening.joint
        for orientation in range(ORIENTATIONS):
            pose = loaded.poses[orientation]
            pose.x, pose.y = oriented_tile((opening.x, opening.y), size, orientation)
            pose.heading = oriented_direction(opening.direction, orientation)
    for which, pole in enumerate(poles, first_opening + len(block.openings)):
        loaded = state.instance.openings[which]
        loaded.kind, loaded.net = POLE, len(problem.scheme.nets)
        for orientation in range(ORIENTATIONS):
            posed, pose = oriented_entity(pole, size, orientation), loaded.poses[orientation]
            pose.x, pose.y = posed.x, posed.y


def _stand(state: Placer, index: int, corner: Tile, orientation: int = 0) -> None:
    block, shape = state.solution.blocks[index], state.instance.shapes[index]
    block.corner, block.orientation, block.present = tile_at(state.board, *corner), orientation, True
    block.width, block.height = (shape.height, shape.width) if orientation % 2 else (shape.width, shape.height)


def _load_lines(state: Placer, problem: PlacementProblem, start: LooseStart, branches: Sequence[PipeBranch]) -> None:
    solution, instance, catalogue = state.solution, state.instance, problem.spec.catalogue
    clear(solution.lines, instance.line_count)
    clear(solution.stops, sum(map(len, start.orders)))
    instance.step_count = instance.stop_count = 0
    for index, (line, order) in enumerate(zip(problem.scheme.lines, start.orders, strict=True)):
        loaded = solution.lines[index]
        loaded.medium, loaded.step_count, loaded.stop_count = BELT, 1, len(order)
        _give_room(state, index, _step_room(start, len(order)))
        _load_end(state, problem, 2 * index, line.source, leaves=False)
        _load_end(state, problem, 2 * index + 1, line.sink, leaves=True)
        mirrored = isinstance(line.source, BlockPort) and solution.blocks[line.source.block].orientation >= MIRRORED
        loaded.flipped = mirrored
        loaded.direct_near, loaded.direct_far = line.direct_near is not None, line.direct_far is not None
        loaded.lifts = line.lift is not None
        loaded.cheap_reach = catalogue.tunnel_for(catalogue.game.belts[line.belt], 0).max_distance
        gap = solution.steps[loaded.first_step]
        gap.tile, gap.kind, gap.span, gap.ripped = tile_at(state.board, 0, 0), 0, 0, True
        gap.arrives = gap.leaves = 0
        for which, number in enumerate(order, loaded.first_stop):
            _load_stop(solution.stops[which], line, number)
    roots: dict[int, int] = {}
    for index, branch in enumerate(branches, len(problem.scheme.lines)):
        loaded = solution.lines[index]
        loaded.medium, loaded.net, loaded.root = PIPE, branch.net, roots.setdefault(branch.net, index)
        loaded.sink.kind, loaded.pending = END_TREE, True
        _give_room(state, index, _step_room(start, 0))
        _load_end(state, problem, 2 * index, branch.source, leaves=branch.leaves)


def _give_room(state: Placer, index: int, steps: int) -> None:
    line, instance = state.solution.lines[index], state.instance
    line.first_step, line.step_room, line.first_stop = instance.step_count, steps, instance.stop_count
    instance.step_count += steps
    instance.stop_count += line.stop_count


def _load_end(state: Placer, problem: PlacementProblem, number: int, terminal: Terminal, *, leaves: bool) -> None:
    """`number` is twice the line, plus one at its sink."""
    instance, line = state.instance, state.solution.lines[number // 2]
    end = line.sink if number % 2 else line.source
    if isinstance(terminal, EdgePort):
        end.kind, end.sides = END_EDGE, problem.sides_of(terminal, leaves)
        instance.ports[instance.port_count] = number
        instance.port_count += 1
    elif isinstance(terminal, BlockPort):
        end.kind, end.block = END_BLOCK, terminal.block
        end.opening = instance.shapes[terminal.block].first_opening + terminal.opening
    if isinstance(terminal, FactoryPort) and problem.spec.markers:
        end.markers = min(sum(flow.per_minute > 0 for flow in terminal.flows), _MOST_MARKERS)


def _load_stop(loaded: PlacedStop, line: Line, number: int) -> None:
    stop = line.stops[number]
    loaded.block, loaded.number, loaded.rank, loaded.inserter = stop.block, number, stop.rank, -1
    loaded.lane, loaded.drops = _LANES[stop.lane], stop.drops
    loaded.near, loaded.far = stop.near is not None, stop.far is not None


def _load_links(state: Placer, problem: PlacementProblem, branches: Sequence[PipeBranch]) -> None:
    links: list[dict[int, None]] = [{} for _ in problem.scheme.blocks]
    for index, line in enumerate(problem.scheme.lines):
        for _, block in line.visits():
            links[block][index] = None
    for index, branch in enumerate(branches, len(problem.scheme.lines)):
        if isinstance(branch.source, BlockPort):
            links[branch.source.block][index] = None
    first = 0
    for block, served_by in enumerate(links):
        state.instance.shapes[block].first_link, state.instance.shapes[block].link_count = first, len(served_by)
        for link, index in enumerate(served_by, first):
            state.instance.links[link] = index
        first += len(served_by)
