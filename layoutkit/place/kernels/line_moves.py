"""Moves that change one line: its route, or the order of its stops. They only rip; `reroute` lays it again."""

from layoutkit.grid.board import distance, far_end
from layoutkit.grid.search import EITHER_LANE, UNBOUNDED
from layoutkit.jit.decorators import kernel
from layoutkit.jit.rng import one_in, rand_int, rand_sign
from layoutkit.place.kernels.pieces import centre_tile
from layoutkit.place.kernels.state import END_BLOCK, Placer, RoutedLine
from layoutkit.place.kernels.transaction import END_OF_LINE, rip, rip_around

_NARROW, _WIDE = 5, 14  # the most steps that are ripped on either side of a place
_MOST_STOPS_FLIPPED = 8  # a line with more is too dear to route whole
_LONGEST_REVERSAL = 7  # stops


@kernel
def _nearest_step(state: Placer, line: RoutedLine, tile: int, first: int, last: int, noise: int) -> int:
    board, nearest, least = state.board, first, UNBOUNDED
    for which in range(first, last + 1):
        step = state.solution.steps[line.first_step + which]
        away = 2 * min(distance(board, step.tile, tile), distance(board, far_end(board, step), tile))
        if away < least:
            away += rand_int(state.rng, noise)
            if away < least:
                nearest, least = which, away
    return nearest


@kernel
def rip_near(state: Placer, index: int, tile: int) -> None:
    """Rip the part of a line that passes a tile. Now and then its lanes swap sides, and all of it goes."""
    line = state.solution.lines[index]
    at, has_lanes = _nearest_step(state, line, tile, 0, line.step_count - 1, 2), False
    for which in range(line.first_stop, line.first_stop + line.stop_count):
        stop = state.solution.stops[which]
        at = stop.step if stop.inserter == tile else at
        has_lanes |= stop.lane != EITHER_LANE
    rip_around(state, index, at, 1, _WIDE if one_in(state.rng, 4) else _NARROW)
    if has_lanes and line.source.kind != END_BLOCK and line.stop_count <= _MOST_STOPS_FLIPPED and one_in(state.rng, 6):
        rip(state, index, 0, END_OF_LINE)
        line.flipped = not line.flipped


@kernel
def _same_rank(state: Placer, line: RoutedLine, which: int) -> tuple[int, int]:
    """The first and last of the stops among which a stop may take any place."""
    stops, low, high = state.solution.stops, which, which
    while low > line.first_stop and stops[low - 1].rank == stops[which].rank:
        low -= 1
    while high + 1 < line.first_stop + line.stop_count and stops[high + 1].rank == stops[which].rank:
        high += 1
    return low, high


@kernel
def _step_of(state: Placer, line: RoutedLine, which: int) -> int:
    """The step of a stop, or the line's first or last step for a stop past either end."""
    if which < line.first_stop:
        return 0
    return state.solution.stops[which].step if which < line.first_stop + line.stop_count else line.step_count - 1


@kernel
def _swap_stops(state: Placer, a: int, b: int) -> None:
    stops, held = state.solution.stops, state.scratch.held_stop
    held[0] = stops[a]
    stops[a] = stops[b]
    stops[b] = held[0]


@kernel
def reinsert_stop(state: Placer, index: int, which: int) -> None:
    """Take a stop out of its line, and put it in again where the line passes closest to its block."""
    solution = state.solution
    line, stops = solution.lines[index], solution.stops
    first, last = _step_of(state, line, which - 1), _step_of(state, line, which + 1)
    if line.first_stop < which < line.first_stop + line.stop_count - 1:
        first, last = max(first, stops[which].step - 8), min(last, stops[which].step + 8)
    rip(state, index, first, last)
    low, high = _same_rank(state, line, which)
    centre = centre_tile(state.board, solution.blocks[stops[which].block])
    at = _nearest_step(state, line, centre, _step_of(state, line, low - 1), _step_of(state, line, high + 1), 5)
    tie = rand_int(state.rng, 2)
    while which > low and stops[which - 1].step >= at + tie:
        _swap_stops(state, which, which - 1)
        which -= 1
    while which < high and stops[which + 1].step < at + tie:
        _swap_stops(state, which, which + 1)
        which += 1
    stops[which].step = at
    rip_around(state, index, at, 1, 4)


@kernel
def reverse_stops(state: Placer, index: int, which: int) -> bool:
    """2-opt: visit a few stops, from this one on, in the opposite order."""
    line, stops, rng = state.solution.lines[index], state.solution.stops, state.rng
    low, high = _same_rank(state, line, which)
    way = rand_sign(rng)
    other = min(max(which + way * (1 + rand_int(rng, 1 + rand_int(rng, _LONGEST_REVERSAL))), low), high)
    if other == which:
        return False
    low, high = min(which, other), max(which, other)
    rip(state, index, _step_of(state, line, low - 1), _step_of(state, line, high + 1))
    for count in range(low, high + 1):
        stops[count].step = stops[low].step
    while low < high:
        _swap_stops(state, low, high)
        low, high = low + 1, high - 1
    return True


@kernel
def choose_stop(state: Placer, block: int, preferred: int) -> tuple[int, int]:
    """A line that serves a block, most often `preferred` if that does, and its stop there. The stop is -1 if none."""
    shape, links, rng = state.instance.shapes[block], state.instance.links, state.rng
    if shape.link_count == 0:
        return -1, -1
    chosen, which = links[shape.first_link + rand_int(rng, shape.link_count)], -1
    for link in range(shape.first_link, shape.first_link + shape.link_count):
        if links[link] == preferred and not one_in(rng, 2):
            chosen = preferred
    line = state.solution.lines[chosen]
    for other in range(line.first_stop, line.first_stop + line.stop_count):
        if state.solution.stops[other].block == block and (which < 0 or not one_in(rng, 2)):
            which = other
    return chosen, which
