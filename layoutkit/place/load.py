"""Writes a problem and its first placement into the kernels' records."""

import math
from collections.abc import Sequence

from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile
from layoutkit.model.scheme import Beacons, Block, Line
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.start import Start
from layoutkit.place.state import MAX_BLOCKS, MAX_LINES, MAX_STEPS_IN_ALL, MAX_STOPS_IN_ALL, TURNS, State
from layoutkit.place.turning import turned_direction, turned_part, turned_tile
from layoutkit.route.board import MARGIN, MAX_TILES, reset, tiles_needed

_MOST_MARKERS = 2  # at one port; a belt of mixed by-products has no room for one each
_LANES = {"left": 0, "right": 1, None: -1}


def load(state: State, problem: PlacementProblem, start: Start) -> None:
    """Every line is left ripped, for the first `improve` to route."""
    scheme, pole = problem.scheme, problem.game.poles[problem.request.pole]
    branches = _branches(problem, start)
    state.first_beacon, state.block_count = len(scheme.blocks), len(scheme.blocks) + len(start.beacons)
    state.line_count, state.fixture_count = len(scheme.lines) + len(branches), 0
    _require_room(state, problem, start)
    reset(state.board, start.width, start.height, 0)
    state.belt_reach = problem.belt_reach
    state.pipe_reach = problem.pipe("pipe-to-ground").max_distance
    state.pole_size, state.pole_reach = pole.width, pole.wire_reach
    state.pole_margin = math.floor(pole.supply_distance - pole.width / 2)
    inserters = (problem.game.inserters[name] for name in problem.request.inserters)
    state.inserters_need_power = any(inserter.energy.source == "electric" for inserter in inserters)
    _load_blocks(state, problem, start)
    _load_lines(state, problem, start, branches)
    _load_links(state, problem, branches)


def _step_room(start: Start, stops: int) -> int:
    return 24 * stops + 3 * (start.width + start.height)


def _require_room(state: State, problem: PlacementProblem, start: Start) -> None:
    stops = sum(len(line.stops) for line in problem.scheme.lines)
    if (
        state.block_count > MAX_BLOCKS
        or state.line_count > MAX_LINES
        or stops >= MAX_STOPS_IN_ALL
        or 24 * stops + state.line_count * _step_room(start, 0) >= MAX_STEPS_IN_ALL
        or 3 * tiles_needed(start.width, start.height) > MAX_TILES
    ):
        raise InputError(f"{len(problem.scheme.blocks)} machines are too many to place as one piece. Lower the rate.")


def _tile(state: State, tile: Tile) -> int:
    return (tile[1] + MARGIN) * int(state.board.stride) + tile[0] + MARGIN


def _load_blocks(state: State, problem: PlacementProblem, start: Start) -> None:
    game, kinds = (
        problem.game,
        {kind: index + 1 for index, kind in enumerate(dict.fromkeys(k for k, _ in start.beacons))},
    )
    openings: list[tuple[object, ...]] = []
    described: dict[Block, tuple[list[tuple[int, ...]], int, int]] = {}
    for index, (block, corner) in enumerate(zip(problem.scheme.blocks, start.corners, strict=True)):
        size, wanted = block.parts.size, block.beacons
        if block not in described:
            described[block] = _plugs(problem, block), len(openings), len(block.openings)
            for opening in block.openings:
                xs, ys = zip(*(turned_tile((opening.x, opening.y), size, turn) for turn in range(TURNS)), strict=True)
                headings = [turned_direction(opening.direction, turn) for turn in range(TURNS)]
                net = len(problem.scheme.nets) if opening.net is None else opening.net
                openings.append((-1 if opening.spills else net, xs, ys, headings))
        turns = (TURNS if block.can_mirror else 4) if block.openings else 1 if size[0] == size[1] else 2
        kind = kinds[Beacons(wanted.name, 0, wanted.modules)] if wanted else 0
        state.shapes[index] = (*size, turns, *described[block], 0, 0, kind, wanted.count if wanted else 0, 0)
        state.drawing.blocks[index] = (_tile(state, corner), 0, *size, True)
    state.openings[: len(openings)] = openings
    for index, (wanted, corner) in enumerate(start.beacons, int(state.first_beacon)):
        beacon = game.beacons[wanted.name]
        size, reach = (beacon.width, beacon.height), int(beacon.supply_distance)
        state.shapes[index] = (*size, 1, [(0, 0, *size)] * TURNS, 0, 0, 0, 0, kinds[wanted], 0, reach)
        state.drawing.blocks[index] = (_tile(state, corner), 0, *size, True)


def _plugs(problem: PlacementProblem, block: Block) -> list[tuple[int, ...]]:
    for part in block.parts.entities:
        if problem.game.entities[part.name].energy.source == "electric":
            turned = (turned_part(part, block.parts.size, turn) for turn in range(TURNS))
            return [(part.x, part.y, part.width, part.height) for part in turned]
    return [(0, 0, 0, 0)] * TURNS


def _branches(problem: PlacementProblem, start: Start) -> list[tuple[int, int, int]]:
    """The net, block and port sides of each pipe branch. Blocks join as in a shortest tree, and ports last."""
    branches = []
    for net, flows in enumerate(problem.scheme.nets):
        away = dict.fromkeys(problem.users(net), math.inf)
        while away:
            block = min(away, key=away.__getitem__)
            del away[block]
            away = {
                other: min(known, math.dist(start.corners[block], start.corners[other]))
                for other, known in away.items()
            }
            branches.append((net, block, 0))
        rates = flows.enters, flows.leaves
        branches += [(net, -1, sides) for rate, sides in zip(rates, problem.sides, strict=True) if rate]
    return branches


def _load_lines(
    state: State, problem: PlacementProblem, start: Start, branches: Sequence[tuple[int, int, int]]
) -> None:
    lines, (enters, leaves) = state.drawing.lines, problem.sides
    lines[: state.line_count] = 0
    first_step = first_stop = 0
    for index, (line, order) in enumerate(zip(problem.scheme.lines, start.orders, strict=True)):
        record = lines[index]
        record.net, record.first_step, record.step_count = -1, first_step, 1
        record.first_stop, record.stop_count, record.step_room = first_stop, len(order), _step_room(start, len(order))
        record.enters, record.leaves = enters if line.enters else 0, leaves if line.leaves else 0
        record.markers[:] = (len(line.enters), min(len(line.leaves), _MOST_MARKERS)) if problem.markers else 0
        record.direct_near, record.direct_far = line.direct_near is not None, line.direct_far is not None
        record.lifts, record.cheap_reach = line.lift is not None, problem.tunnel_for(line.belt, 0).max_distance
        state.drawing.steps[first_step] = (_tile(state, (0, 0)), 0, 0, 0, 0, 0, False, False, True)
        state.drawing.stops[first_stop : first_stop + len(order)] = [_stop(line, source) for source in order] or 0
        first_step, first_stop = first_step + record.step_room, first_stop + len(order)
    roots: dict[int, int] = {}
    for index, (net, block, sides) in enumerate(branches, len(problem.scheme.lines)):
        record = lines[index]
        record.net, record.block, record.enters, record.root = net, block, sides, roots.setdefault(net, index)
        record.first_step, record.first_stop, record.step_room = first_step, first_stop, _step_room(start, 0)
        record.markers[0], record.pending = problem.markers and block < 0, True
        first_step += record.step_room
    state.step_pool, state.stop_pool = first_step, first_stop


def _stop(line: Line, source: int) -> tuple[int, ...]:
    stop = line.stops[source]
    near, far = stop.near is not None, stop.far is not None
    return stop.block, source, stop.rank, 0, 0, -1, _LANES[stop.lane], stop.drops, near, far, False


def _load_links(state: State, problem: PlacementProblem, branches: Sequence[tuple[int, int, int]]) -> None:
    links: list[dict[int, None]] = [{} for _ in problem.scheme.blocks]
    for index, line in enumerate(problem.scheme.lines):
        for stop in line.stops:
            links[stop.block][index] = None
    for index, (_, block, _) in enumerate(branches, len(problem.scheme.lines)):
        if block >= 0:
            links[block][index] = None
    first = 0
    for block, served_by in enumerate(links):
        state.shapes[block].first_link, state.shapes[block].link_count = first, len(served_by)
        state.links[first : first + len(served_by)] = list(served_by)
        first += len(served_by)
