"""Finds holes for the port markers and the poles. Where they are too few, a fixture claims tiles and negotiates.

Poles are a greedy set cover, grown from the first pole so that they stay one network. A row's own poles join it
as soon as a wire reaches one of them.
"""

from layoutkit.grid.board import BELTS, BLOCK, DIRECT, LIFT, SURFACE, distance, tile_at
from layoutkit.grid.search import UNBOUNDED
from layoutkit.jit.decorators import entry, kernel
from layoutkit.jit.rng import uniform
from layoutkit.place.kernels.ends import port_tile
from layoutkit.place.kernels.pieces import lay_fixture, opening_tile
from layoutkit.place.kernels.state import POLE, Consumer, Placer

_MARKER_RADIUS = 2
# A pole's scores fall into three bands: a hole that powers something, a hole that only leads on, and a claim.
_POWERS, _LEADS_ON = 1000.0, 100.0


@kernel
def _set_unpowered(state: Placer, consumer: Consumer, unpowered: bool) -> None:
    consumer.unpowered = unpowered
    for y in range(consumer.top, consumer.bottom + 1):
        for x in range(consumer.left, consumer.right + 1):
            state.power.sites[tile_at(state.board, x, y)].gain += 1 if unpowered else -1


@kernel
def _add_consumer(state: Placer, tile: int, width: int, height: int) -> bool:
    board, power, margin, size = state.board, state.power, state.instance.pole_margin, state.instance.pole_size
    if power.consumer_count == len(power.consumers):
        return False
    consumer, x, y = power.consumers[power.consumer_count], board.x[tile], board.y[tile]
    power.consumer_count += 1
    consumer.left, consumer.top = max(x - margin - size + 1, 0), max(y - margin - size + 1, 0)
    consumer.right = min(x + width - 1 + margin, board.width - size)
    consumer.bottom = min(y + height - 1 + margin, board.height - size)
    _set_unpowered(state, consumer, True)
    return True


@kernel
def _list_consumers(state: Placer) -> bool:
    board, instance, solution, complete = state.board, state.instance, state.solution, True
    state.power.consumer_count = 0
    for index in range(instance.block_count):
        block = solution.blocks[index]
        part = instance.shapes[index].powered[block.orientation]
        if block.present and part.width:
            complete &= _add_consumer(state, block.corner + part.y * board.stride + part.x, part.width, part.height)
    for index in range(instance.line_count if instance.inserters_need_power else 0):
        line = solution.lines[index]
        for which in range(line.first_stop, line.first_stop + line.stop_count):
            if solution.stops[which].inserter >= 0:
                complete &= _add_consumer(state, solution.stops[which].inserter, 1, 1)
        for which in range(line.first_step, line.first_step + line.step_count):
            step = solution.steps[which]
            if step.kind == DIRECT or step.kind == LIFT:
                complete &= _add_consumer(state, step.tile + step.span // 2 * board.ahead[step.leaves], 1, 1)
    return complete


@kernel
def _claim_cost(state: Placer, corner: int, size: int) -> int:
    """What a fixture would pay for a square: 0 for a hole, and -1 where it may not stand."""
    board, cost = state.board, 0
    for count in range(size * size):
        tile = corner + count // size * board.stride + count % size
        if board.barred[tile] or board.layers[BLOCK, tile] or state.power.sites[tile].taken:
            return -1
        if board.layers[SURFACE, tile]:
            # A belt gives way more easily than an inserter.
            cost += board.overlap_costs[SURFACE, tile] * (2 if board.layers[BELTS, tile] else 3)
    return cost


@kernel
def _place(state: Placer, corner: int, size: int, port: int) -> bool:
    solution, sites = state.solution, state.power.sites
    if corner < 0 or solution.fixture_count == len(solution.fixtures):
        return False
    fixture = solution.fixtures[solution.fixture_count]
    fixture.corner, fixture.size, fixture.port = corner, size, port
    fixture.claimed = _claim_cost(state, corner, size) > 0 or sites[corner].was_claimed
    solution.fixture_count += 1
    for count in range(size * size):
        sites[corner + count // size * state.board.stride + count % size].taken = True
    return True


@kernel
def _place_marker(state: Placer, index: int, at_sink: bool) -> bool:
    board, port, best, least = state.board, port_tile(state, state.solution.lines[index], at_sink), -1, 1e9
    for down in range(-_MARKER_RADIUS, _MARKER_RADIUS + 1):
        for across in range(-_MARKER_RADIUS, _MARKER_RADIUS + 1):
            tile = port + down * board.stride + across
            cost = _claim_cost(state, tile, 1)
            score = distance(board, port, tile) + cost * (0.5 + uniform(state.rng))
            if cost >= 0 and tile != port and score < least:
                best, least = tile, score
    return _place(state, best, 1, 2 * index + at_sink)


@kernel
def _wire_up(state: Placer, corner: int) -> None:
    board, power, reach = state.board, state.power, int(state.instance.wire_reach)
    power.poles[power.pole_count] = corner
    power.pole_count += 1
    x, y = board.x[corner], board.y[corner]
    for index in range(power.consumer_count):
        consumer = power.consumers[index]
        if consumer.unpowered and consumer.left <= x <= consumer.right and consumer.top <= y <= consumer.bottom:
            _set_unpowered(state, consumer, False)
    for other_y in range(max(y - reach, 0), min(y + reach + 1, board.height)):
        for other_x in range(max(x - reach, 0), min(x + reach + 1, board.width)):
            if (other_x - x) ** 2 + (other_y - y) ** 2 <= state.instance.wire_reach**2:
                power.sites[tile_at(board, other_x, other_y)].wired = True


@kernel
def _nearest_pole(state: Placer, tile: int) -> int:
    """How far away it is."""
    nearest = UNBOUNDED
    for index in range(state.power.pole_count):
        nearest = min(nearest, distance(state.board, state.power.poles[index], tile))
    return nearest


@kernel
def _own_pole(state: Placer, index: int, which: int) -> int:
    """The corner of the pole that is this opening of a block, or -1."""
    block, opening = state.solution.blocks[index], state.instance.openings[which]
    return opening_tile(state.board, block, opening.poses[block.orientation]) if opening.kind == POLE else -1


@kernel
def _join_rows(state: Placer) -> int:
    """Wire up each row that can be reached. Gives the nearest pole of those that are left, or -1."""
    power, index, target, least = state.power, 0, -1, UNBOUNDED
    while index < state.instance.first_beacon:
        shape, reached = state.instance.shapes[index], False
        openings = range(shape.first_opening, shape.first_opening + (0 if power.joined[index] else shape.opening_count))
        for which in openings:
            pole = _own_pole(state, index, which)
            reached |= pole >= 0 and (power.pole_count == 0 or power.sites[pole].wired)
            if pole >= 0 and not reached and _nearest_pole(state, pole) < least:
                target, least = pole, _nearest_pole(state, pole)
        if reached:
            for which in openings:
                if _own_pole(state, index, which) >= 0:
                    _wire_up(state, _own_pole(state, index, which))
            power.joined[index], index, target, least = True, -1, -1, UNBOUNDED
        index += 1
    return target


@kernel
def _next_pole(state: Placer, target: int) -> int:
    """Within reach of the wires: the hole that powers most, or a hole that leads on to `target`, or a tile to claim."""
    board, best, most, nearest = state.board, -1, 0.0, _nearest_pole(state, target)
    for tile in range(tile_at(board, 0, 0), tile_at(board, 0, board.height)):
        site = state.power.sites[tile]
        if (not site.wired and state.power.pole_count > 0) or (site.gain == 0 and most > _POWERS):
            continue
        cost, progress = _claim_cost(state, tile, state.instance.pole_size), nearest - distance(board, tile, target)
        if cost < 0 or (site.gain == 0 and progress <= 0):
            continue
        if cost > 0:
            score = min((site.gain + min(progress, 9) / 100) * (0.5 + uniform(state.rng)) / cost, _LEADS_ON - 1)
        elif site.gain:
            score = _POWERS + site.gain + (0.5 if site.was_claimed else 0.0)
        else:
            score = _LEADS_ON + min(progress, 99)
        if score > most:
            best, most = tile, score
    return best


@entry
def place_fixtures(state: Placer) -> bool:
    """Choose all markers and poles anew. False if some found no place at all; claims show as overlaps on the board."""
    board, solution, power, complete = state.board, state.solution, state.power, True
    for tile in range(board.tiles):
        site = power.sites[tile]
        site.gain, site.wired, site.taken, site.was_claimed = 0, False, False, False
    for index in range(solution.fixture_count):
        if solution.fixtures[index].claimed:
            lay_fixture(board, solution.fixtures[index], -1)
            power.sites[solution.fixtures[index].corner].was_claimed = True
    solution.fixture_count = 0
    for index in range(state.instance.line_count):
        line = solution.lines[index]
        for marker in range(line.source.markers + line.sink.markers):
            complete &= _place_marker(state, index, marker >= line.source.markers)
    complete &= _list_consumers(state)
    power.pole_count = waiting = 0
    for index in range(state.instance.first_beacon):
        power.joined[index] = False
    target = 0
    while complete:
        target = _join_rows(state) if target >= 0 else -1
        while waiting < power.consumer_count and not power.consumers[waiting].unpowered:
            waiting += 1
        if target < 0 and waiting == power.consumer_count:
            break
        consumer = power.consumers[min(waiting, len(power.consumers) - 1)]
        middle = tile_at(board, (consumer.left + consumer.right) // 2, (consumer.top + consumer.bottom) // 2)
        corner = _next_pole(state, target if target >= 0 else middle)
        complete = _place(state, corner, state.instance.pole_size, -1)
        if complete:
            _wire_up(state, corner)
    for index in range(solution.fixture_count):
        if solution.fixtures[index].claimed:
            lay_fixture(board, solution.fixtures[index], 1)
    return complete
