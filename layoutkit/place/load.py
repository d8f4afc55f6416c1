"""Writes a problem and its first placement into the kernels' records."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from layoutkit.grid.board import BELT, PIPE, reset, tile_at
from layoutkit.grid.search import EITHER_LANE, LEFT, RIGHT
from layoutkit.jit.records import clear
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile
from layoutkit.model.scheme import Beacons, Block, EdgePort, Line, Terminal
from layoutkit.place.initial.start import LooseStart
from layoutkit.place.kernels.state import (
    END_BLOCK,
    END_EDGE,
    END_TREE,
    ORIENTATIONS,
    BlockShape,
    LineEnd,
    PlacedStop,
    Placer,
    counts_fit,
    map_fits,
)
from layoutkit.place.problem import PlacementProblem
from layoutkit.rules.geometry import MIRRORED, oriented_direction, oriented_entity, oriented_tile
from layoutkit.rules.poles import needs_power, supply_margin

_MOST_MARKERS = 2  # at one port; a belt of mixed by-products has no room for one each
_LANES = {"left": LEFT, "right": RIGHT, None: EITHER_LANE}


class PipeBranch(NamedTuple):
    """It starts at a block, or else at one of its net's ports."""

    net: int
    block: int | None = None
    leaves: bool = False


def require_capacity(problem: PlacementProblem, start: LooseStart | None = None) -> None:
    """Refuses what the records cannot hold. The beacons and the map are known only with a start."""
    scheme = problem.scheme
    stops, openings = sum(len(line.stops) for line in scheme.lines), sum(len(b.openings) for b in set(scheme.blocks))
    lines = len(scheme.lines) + sum(len(problem.users(net)) + 2 for net in range(len(scheme.nets)))
    fits = counts_fit(len(scheme.blocks) + len(start.beacons if start else ()), lines, stops, openings)
    if start:
        fits &= map_fits(start.width, start.height, _step_room(start, stops) + (lines - 1) * _step_room(start, 0))
    if not fits:
        raise InputError(f"{len(scheme.blocks):,} machines are too many to place as one piece. Lower the rate.")


def load(state: Placer, problem: PlacementProblem, start: LooseStart) -> None:
    """Every line is left ripped, for `rip_broken` and `negotiate` to route."""
    require_capacity(problem, start)
    scheme, catalogue, instance = problem.scheme, problem.spec.catalogue, state.instance
    pole, branches = catalogue.game.poles[catalogue.pole], pipe_branches(problem, start)
    instance.first_beacon, instance.block_count = len(scheme.blocks), len(scheme.blocks) + len(start.beacons)
    instance.line_count, state.solution.fixture_count = len(scheme.lines) + len(branches), 0
    instance.belt_reach, instance.pipe_reach = catalogue.belt_reach, catalogue.pipe_tunnel.max_distance
    instance.pole_size, instance.pole_margin, instance.wire_reach = pole.width, supply_margin(pole), pole.wire_reach
    instance.inserters_need_power = any(needs_power(catalogue.game, name) for name in catalogue.inserters)
    reset(state.board, start.width, start.height)
    _load_blocks(state, problem, start)
    _load_lines(state, problem, start, branches)
    _load_links(state, problem, branches)


def pipe_branches(problem: PlacementProblem, start: LooseStart) -> list[PipeBranch]:
    """In the order of the solution's lines. Blocks join by Prim's algorithm, and ports last."""
    branches = []
    for number, net in enumerate(problem.scheme.nets):
        away = dict.fromkeys(problem.users(number), math.inf)
        while away:
            block = min(away, key=away.__getitem__)
            del away[block]
            corner = start.corners[block]
            away = {other: min(known, math.dist(corner, start.corners[other])) for other, known in away.items()}
            branches.append(PipeBranch(number, block))
        branches += [
            PipeBranch(number, leaves=leaves) for leaves, port in ((False, net.source), (True, net.sink)) if port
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
            _describe(state, problem, shapes[index], block, sum(len(other.openings) for other in described))
            if block.beacons:
                shapes[index].beacon_kind = kinds[Beacons(block.beacons.name, 0, block.beacons.modules)]
                shapes[index].beacons_needed = block.beacons.count
            described[block] = index
        _stand(state, index, corner)
    for index, (kind, corner) in enumerate(start.beacons, state.instance.first_beacon):
        beacon, shape = game.beacons[kind.name], shapes[index]
        shape.width = shape.powered[0].width = beacon.width
        shape.height = shape.powered[0].height = beacon.height
        shape.orientations, shape.beacon_kind, shape.beacon_reach = 1, kinds[kind], int(beacon.supply_distance)
        _stand(state, index, corner)


def _describe(state: Placer, problem: PlacementProblem, shape: BlockShape, block: Block, first_opening: int) -> None:
    shape.width, shape.height = size = block.parts.size
    if block.openings:
        shape.orientations = ORIENTATIONS if block.can_mirror else MIRRORED
    else:
        shape.orientations = 1 if shape.width == shape.height else 2
    shape.first_opening, shape.opening_count = first_opening, len(block.openings)
    if consumer := next((part for part in block.parts.entities if needs_power(problem.spec.game, part.name)), None):
        for orientation in range(ORIENTATIONS):
            part, powered = oriented_entity(consumer, size, orientation), shape.powered[orientation]
            powered.x, powered.y, powered.width, powered.height = part.x, part.y, part.width, part.height
    for which, opening in enumerate(block.openings, first_opening):
        loaded = state.instance.openings[which]
        # An opening that nothing may touch gets a net that no pipe has.
        loaded.net, loaded.spills = len(problem.scheme.nets) if opening.net is None else opening.net, opening.spills
        for orientation in range(ORIENTATIONS):
            pose = loaded.poses[orientation]
            pose.x, pose.y = oriented_tile((opening.x, opening.y), size, orientation)
            pose.heading = oriented_direction(opening.direction, orientation)


def _stand(state: Placer, index: int, corner: Tile) -> None:
    block, shape = state.solution.blocks[index], state.instance.shapes[index]
    block.corner, block.orientation, block.present = tile_at(state.board, *corner), 0, True
    block.width, block.height = shape.width, shape.height


def _load_lines(state: Placer, problem: PlacementProblem, start: LooseStart, branches: Sequence[PipeBranch]) -> None:
    solution, instance, catalogue = state.solution, state.instance, problem.spec.catalogue
    clear(solution.lines, instance.line_count)
    clear(solution.stops, sum(map(len, start.orders)))
    instance.step_count = instance.stop_count = 0
    for index, (line, order) in enumerate(zip(problem.scheme.lines, start.orders, strict=True)):
        loaded = solution.lines[index]
        loaded.medium, loaded.step_count, loaded.stop_count = BELT, 1, len(order)
        _give_room(state, index, _step_room(start, len(order)))
        _load_end(loaded.source, problem, line.source, leaves=False)
        _load_end(loaded.sink, problem, line.sink, leaves=True)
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
        loaded, net = solution.lines[index], problem.scheme.nets[branch.net]
        loaded.medium, loaded.net, loaded.root = PIPE, branch.net, roots.setdefault(branch.net, index)
        loaded.sink.kind, loaded.pending = END_TREE, True
        _give_room(state, index, _step_room(start, 0))
        if branch.block is None:
            _load_end(loaded.source, problem, net.sink if branch.leaves else net.source, leaves=branch.leaves)
        else:
            loaded.source.kind, loaded.source.block = END_BLOCK, branch.block


def _give_room(state: Placer, index: int, steps: int) -> None:
    line, instance = state.solution.lines[index], state.instance
    line.first_step, line.step_room, line.first_stop = instance.step_count, steps, instance.stop_count
    instance.step_count += steps
    instance.stop_count += line.stop_count


def _load_end(end: LineEnd, problem: PlacementProblem, terminal: Terminal | None, *, leaves: bool) -> None:
    if isinstance(terminal, EdgePort):
        end.kind, end.sides = END_EDGE, problem.sides[leaves]
        end.markers = min(len(terminal.flows), _MOST_MARKERS) if problem.spec.markers else 0


def _load_stop(loaded: PlacedStop, line: Line, number: int) -> None:
    stop = line.stops[number]
    loaded.block, loaded.number, loaded.rank, loaded.inserter = stop.block, number, stop.rank, -1
    loaded.lane, loaded.drops = _LANES[stop.lane], stop.drops
    loaded.near, loaded.far = stop.near is not None, stop.far is not None


def _load_links(state: Placer, problem: PlacementProblem, branches: Sequence[PipeBranch]) -> None:
    links: list[dict[int, None]] = [{} for _ in problem.scheme.blocks]
    for index, line in enumerate(problem.scheme.lines):
        for stop in line.stops:
            links[stop.block][index] = None
    for index, branch in enumerate(branches, len(problem.scheme.lines)):
        if branch.block is not None:
            links[branch.block][index] = None
    first = 0
    for block, served_by in enumerate(links):
        state.instance.shapes[block].first_link, state.instance.shapes[block].link_count = first, len(served_by)
        for link, index in enumerate(served_by, first):
            state.instance.links[link] = index
        first += len(served_by)
