"""Sets a layout that was made freely into a frame with pins and obstacles, and negotiates there.

A cut moves half of the map, so it cannot be made where anything is fixed. Hence the two steps.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from layoutkit.grid.board import PIPE, tile_at
from layoutkit.model.control import Control
from layoutkit.model.geometry import Rect, Tile, bounding
from layoutkit.model.masks import Mask, count_in, window
from layoutkit.model.scheme import PinnedPort
from layoutkit.place.compaction import Attempt, first_work
from layoutkit.place.kernels.pieces import redraw
from layoutkit.place.kernels.state import Placer
from layoutkit.place.local_search import local_search
from layoutkit.place.pinned import on_pins
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.snapshot import SavedSolution
from layoutkit.spec import Frame

# Each try: how much the layout may be stretched, the margin round it in tiles, and its share of the work.
_TRIES = ((0.0, 4, 0.5), (0.15, 6, 1), (0.4, 10, 2), (0.3, 20, 3), (0.6, 40, 4), (0.4, 40, 4))
_COVERED_OBSTACLE = 12  # the cost of a blocked tile under the layout, in tiles of belt


def in_frame(attempt: Attempt, seed: int, control: Control) -> Attempt | None:
    """The same factory on its pins, or None if no try could be made legal."""
    frame, layout = attempt.problem.spec.frame, attempt.layout
    region = _region(frame, layout)
    taken = _taken(frame, region)
    problem = on_pins(attempt.problem, lambda tile: _is_free(taken, region, tile))
    for number, (stretch, margin, share) in enumerate(_TRIES):
        if control.stopped or (number and not control.retries.take(share / 2)):
            break
        size = (
            min(round(layout.width * (1 + stretch)), len(taken)),
            min(round(layout.height * (1 + stretch)), taken.shape[1]),
        )
        x, y = _best_corner(problem, layout, size, taken, region)
        bounds = bounding([(x, y, x + size[0] - 1, y + size[1] - 1), *((*p.tile, *p.tile) for p in frame.pins)])
        left, top, right, bottom = board = _overlap(_grown(bounds, margin), region)
        start = replace(
            attempt.start,
            width=right - left + 1,
            height=bottom - top + 1,
            corners=tuple((b.fixed[0] - left, b.fixed[1] - top) if b.fixed else (0, 0) for b in problem.scheme.blocks),
            beacons=tuple((kind, (0, 0)) for kind, _ in attempt.start.beacons),
            orientations=(),
            obstacles=tuple(_rectangles(_taken(frame, board, pins=False))),
            origin=(left, top),
        )
        with local_search(problem, attempt.tuning, start, seed + number, control) as search:
            transplant(search.state, layout, len(attempt.problem.scheme.blocks), (x - left, y - top), size)
            if search.route_broken() and search.legalise(share * first_work(problem)):
                return Attempt(problem, attempt.tuning, start, search.keep())
    return None


def _region(frame: Frame, layout: SavedSolution) -> Rect:
    """The part of the frame in which the factory may come to stand."""
    near = _grown(bounding((*pin.tile, *pin.tile) for pin in frame.pins), 3 * max(layout.width, layout.height) + 40)
    return _overlap(near, frame.area) if frame.area else near


def _grown(rect: Rect, margin: int) -> Rect:
    return rect[0] - margin, rect[1] - margin, rect[2] + margin, rect[3] + margin


def _overlap(a: Rect, b: Rect) -> Rect:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def _taken(frame: Frame, region: Rect, *, pins: bool = True) -> Mask:
    """Obstacles, and the tile outside each pin, where the user's own belt or pipe will stand."""
    x, y, right, bottom = region
    mask = np.zeros((right - x + 1, bottom - y + 1), np.bool_)
    tiles = [*(pin.outside for pin in frame.pins), *(pin.tile for pin in frame.pins if pins)]
    for left, top, right, bottom in (*frame.blocked, *((*tile, *tile) for tile in tiles)):
        mask[window((left - x, top - y, right - x, bottom - y))] = True
    return mask


def _is_free(taken: Mask, region: Rect, tile: Tile) -> bool:
    x, y = tile[0] - region[0], tile[1] - region[1]
    return 0 <= x < taken.shape[0] and 0 <= y < taken.shape[1] and not taken[x, y]


def _rectangles(mask: Mask) -> Iterator[Rect]:
    """Disjoint ones: each run within a column, joined with the same run in the next columns."""
    began: dict[tuple[int, int], int] = {}
    columns: list[list[bool]] = [*mask.tolist(), []]
    for x, column in enumerate(columns):
        spans = [[y for y, _ in run] for held, run in groupby(enumerate(column), lambda tile: tile[1]) if held]
        runs = {(span[0], span[-1]): began.get((span[0], span[-1]), x) for span in spans}
        yield from ((left, top, x - 1, bottom) for (top, bottom), left in began.items() if (top, bottom) not in runs)
        began = runs


def _best_corner(problem: PlacementProblem, layout: SavedSolution, size: Tile, taken: Mask, region: Rect) -> Tile:
    """Where the layout covers few obstacles, and its ports lie near their pins."""
    cost = _COVERED_OBSTACLE * count_in(taken, *size)[: len(taken) - size[0] + 1, : taken.shape[1] - size[1] + 1]
    xs, ys = np.ogrid[region[0] : region[0] + cost.shape[0], region[1] : region[1] + cost.shape[1]]
    moved = _stretching(layout, (0, 0), size)
    for line, routed in zip(problem.scheme.lines, layout.lines, strict=False):
        for end, step in ((line.source, 0), (line.sink, routed.step_count - 1)):
            if isinstance(end, PinnedPort) and (pin := problem.scheme.blocks[end.block].fixed):
                x, y = moved(layout.steps[routed.first_step + step].tile)
                cost += abs(xs + x - pin[0]) + abs(ys + y - pin[1])
    for block in problem.scheme.blocks:
        if block.fixed and not problem.is_belt(block):  # a pipe may meet its net anywhere
            cost += abs(xs + size[0] // 2 - block.fixed[0]) + abs(ys + size[1] // 2 - block.fixed[1])
    column, row = divmod(int(cost.argmin()), cost.shape[1])
    return region[0] + column, region[1] + row


def _stretching(layout: SavedSolution, corner: Tile, size: Tile) -> Callable[[int], Tile]:
    """Where each of its tiles goes, if empty rows and columns are spread through it."""

    def moved(tile: int) -> Tile:
        x, y = layout.tile(tile)
        return corner[0] + x * size[0] // layout.width, corner[1] + y * size[1] // layout.height

    return moved


def transplant(state: Placer, layout: SavedSolution, blocks: int, corner: Tile, size: Tile) -> None:
    """Put a saved solution on a board that has the same lines, and more blocks after its first `blocks`."""
    solution, moved = state.solution, _stretching(layout, corner, size)

    def at(tile: int) -> int:
        return tile_at(state.board, *moved(tile))

    for index, block in enumerate(layout.blocks):
        own = index if index < blocks else index - blocks + state.instance.first_beacon
        solution.blocks[own] = block
        solution.blocks[own].corner = at(block.corner)
    for index, old in enumerate(layout.lines):
        line = solution.lines[index]
        line.step_count, line.flipped, line.pending = old.step_count, old.flipped, False
        line.sink.tile = at(old.sink.tile) if old.medium == PIPE else 0
        for which in range(old.step_count):
            solution.steps[line.first_step + which] = layout.steps[old.first_step + which]
            solution.steps[line.first_step + which].tile = at(layout.steps[old.first_step + which].tile)
        for which in range(old.stop_count):
            before = solution.stops[line.first_stop + which] = layout.stops[old.first_stop + which]
            if before.inserter >= 0:
                (x, y), (belt_x, belt_y) = layout.tile(before.inserter), layout.tile(before.belt)
                stop = solution.stops[line.first_stop + which]
                stop.belt = at(before.belt)
                stop.inserter = stop.belt + (y - belt_y) * state.board.stride + x - belt_x
    redraw(state)
