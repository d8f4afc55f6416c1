"""Hands the placer's last overlaps to SAT, which lays the belts and inserters round them afresh.

Blocks, pipes, lifts, ports and claimed poles stay where they are.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from layoutkit.model.control import Control
from layoutkit.model.errors import TimedOutError
from layoutkit.place.pieces import redraw
from layoutkit.place.state import SOLID, State
from layoutkit.place.stretch import Stretch, StretchMoves
from layoutkit.route.board import (
    BELT_TUNNEL,
    BELTS,
    BLOCK,
    DEAD_END,
    DIRECT,
    LIFT,
    MARGIN,
    NO_BELT,
    NO_BELT_TUNNEL,
    PLAIN,
    SURFACE,
    TUNNEL,
)
from layoutkit.route.encoding import Encoding
from layoutkit.route.graph import graph_of
from layoutkit.route.sat import Budget, Formula
from layoutkit.route.task import Path, Task
from layoutkit.route.terrain import Prices, Terrain

_MOST_OVERLAPS = 3
_RADIUS = 3  # twice this cleared twice as many overlaps, but took sixteen times as long
_SLACK = 4  # how much dearer than its cheapest a stretch may be laid, in pieces
_WORK = 1_000_000  # propagations


def settle_windows(state: State, control: Control) -> bool:
    """Clear every overlap and give True, or leave the state as it was. Call it between two calls of `improve`."""
    board = state["board"]
    if not 0 < board["clashes"] <= _MOST_OVERLAPS:
        return False
    window = _round_overlaps(board)
    stretches = list(_stretches(state, window))
    _set_lifted(state, stretches, True)
    paths = None if board["clashes"] else _solve(state, window, stretches, control)
    settled = paths is not None and _have_room(state, stretches, paths)
    if paths and settled:
        # From the back, so that the stretches still to come keep their places.
        for stretch, path in reversed(list(zip(stretches, paths, strict=True))):
            _splice(state, stretch, path)
        redraw(state)
    else:
        _set_lifted(state, stretches, False)
    return settled


def _round_overlaps(board: Any) -> Any:
    """For each tile, whether it lies near an overlap."""
    layers = board["layers"][:, : board["tiles"]]
    overlaps = layers[SURFACE] > np.where(layers[BLOCK], SOLID, 1)
    overlaps |= (layers[BELTS] > 0) & (layers[DEAD_END] > 0) | (layers[BELT_TUNNEL : BELT_TUNNEL + 2] > 1).any(axis=0)
    xs, ys, near = board["x"][: board["tiles"]], board["y"][: board["tiles"]], np.zeros_like(overlaps)
    for tile in np.flatnonzero(overlaps):
        near |= (abs(xs - xs[tile]) <= _RADIUS) & (abs(ys - ys[tile]) <= _RADIUS)
    return near


def _stretches(state: State, window: Any) -> Iterator[Stretch]:
    drawing, ahead = state["drawing"], state["board"]["ahead"]
    for index, line in enumerate(drawing["lines"][: state["line_count"]]):
        first, first_stop = int(line["first_step"]), int(line["first_stop"])
        steps = drawing["steps"][first : first + line["step_count"]]
        if line["net"] >= 0 or not window[steps["tile"]].any():
            continue
        free = window[steps["tile"]] & window[steps["tile"] + steps["span"] * ahead[steps["leaves"]]]
        free &= steps["kind"] != LIFT
        free[0] &= not line["enters"]
        free[-1] &= not line["leaves"]
        served_at = drawing["stops"]["step"][first_stop : first_stop + line["stop_count"]]
        for is_free, group in groupby(range(len(free)), key=free.__getitem__):
            if is_free:
                run = list(group)
                stops = first_stop + np.searchsorted(served_at, [run[0], run[-1] + 1])
                yield Stretch(index, slice(first + run[0], first + run[-1] + 1), slice(*stops.tolist()))


def _set_lifted(state: State, stretches: Sequence[Stretch], lifted: bool) -> None:
    for stretch in stretches:
        state["drawing"]["steps"]["ripped"][stretch.steps] = lifted
        state["drawing"]["stops"]["placed"][stretch.stops] = not lifted
    redraw(state)


def _task(board: Any, window: Any) -> Task:
    """The board's own numbering holds in it, as its terrain has the board's stride."""
    layers, stride = board["layers"][:, : board["tiles"]], int(board["stride"])
    terrain = Terrain.empty((0, 0, stride - 2 * MARGIN - 1, len(window) // stride - 2 * MARGIN - 1))
    barred = board["barred"][: len(window)] | (~window | (layers[SURFACE] > 0) | (layers[DEAD_END] > 0)) * NO_BELT
    for axis in (0, 1):
        barred |= (layers[BELT_TUNNEL + axis] > 0) * (NO_BELT_TUNNEL << axis)
    terrain.barred[:] = barred
    return Task(terrain, Prices(piece=1, curve=0, underground=1, clear=0, beside_belt=0, unit=100), ())


def _solve(state: State, window: Any, stretches: Sequence[Stretch], control: Control) -> list[Path] | None:
    task, graphs = _task(state["board"], window), []
    try:
        for stretch in stretches:
            graphs.append(graph_of(StretchMoves(state, task, stretch), control, _SLACK))
            if not graphs[-1].moves:
                return None
        formula = Formula(Budget(control, _WORK))
        encoding = Encoding(task, graphs, formula)
        return encoding.paths() if formula.solve(encoding.wanted) else None
    except TimedOutError:
        return None


def _have_room(state: State, stretches: Sequence[Stretch], paths: Sequence[Path]) -> bool:
    """Whether every line has room for its new steps, in whatever order they are put in."""
    lines = state["drawing"]["lines"][: state["line_count"]]
    counts = lines["step_count"].copy()
    for (line, steps, _), path in zip(stretches, paths, strict=True):
        counts[line] += max(sum(step[1] >= 0 for step in path) - (steps.stop - steps.start), 0)
    return bool((counts <= lines["step_room"]).all())


def _splice(state: State, stretch: Stretch, path: Path) -> None:
    drawing, (start, stop) = state["drawing"], (stretch.steps.start, stretch.steps.stop)
    steps, line, stops = drawing["steps"], drawing["lines"][stretch.line], drawing["stops"][stretch.stops]
    end = line["first_step"] + line["step_count"]
    new = _steps_and_stops(path, stops, state["board"]["ahead"], steps.dtype)
    new["dead_end"][-1:] = stop == end and new["kind"][-1] != DIRECT
    growth = len(new) - (stop - start)
    steps[stop + growth : end + growth] = steps[stop:end].copy()
    steps[start : start + len(new)] = new
    line["step_count"] += growth
    stops["step"] += start - line["first_step"]
    drawing["stops"]["step"][stretch.stops.stop : line["first_stop"] + line["stop_count"]] += growth


def _steps_and_stops(path: Path, stops: Any, ahead: Any, kind: Any) -> Any:
    """A path's steps as the drawing keeps them. Its inserters go into `stops`, with steps counted from its first."""
    belts = [step for step in path if step[1] >= 0]
    stops["placed"] = True
    if path and not belts:
        ((place, arm, heading, _),), direct = path, np.zeros(1, kind)
        direct["tile"], direct["arrives"], direct["leaves"], direct["reach"] = place, heading, heading, -arm
        direct["kind"], stops["step"], stops["inserter"] = DIRECT, 0, -1
        return direct
    new = np.zeros(len(belts), kind)
    new["tile"], new["arrives"], new["leaves"], new["span"] = np.array(belts, int).reshape(-1, 4).T
    new["kind"] = np.where(new["span"], TUNNEL, PLAIN)
    step_on = {place + along * ahead[way]: n for n, (place, _, way, span) in enumerate(belts) for along in (0, span)}
    for stop, (place, arm, outward, _) in zip(stops, (step for step in path if step[1] < 0), strict=True):
        stop["inserter"], stop["belt"] = place, place - arm * ahead[outward]
        stop["step"] = step_on[stop["belt"]]
    return new
