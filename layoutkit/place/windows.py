"""Hands the placer's last overlaps to SAT, which lays the belts round each afresh. All else stays where it is."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from layoutkit.model.control import Control
from layoutkit.model.geometry import Rect
from layoutkit.place.pieces import redraw
from layoutkit.place.state import SOLID, State
from layoutkit.route.board import (
    BELT_TUNNEL,
    BELTS,
    BLOCK,
    DEAD_END,
    MARGIN,
    NO_BELT,
    NO_BELT_TUNNEL,
    PLAIN,
    SURFACE,
    TUNNEL,
)
from layoutkit.route.exact import solve_exactly
from layoutkit.route.sat import Budget
from layoutkit.route.task import Demand, Goal, Path, Start, Task
from layoutkit.route.terrain import Prices, Terrain

_RADIUS = 6
_WORK = 600_000  # propagations for one window


class _Run(NamedTuple):
    """Steps of a line, one after the other, that no inserter or port depends on."""

    line: int
    first: int  # into the drawing's steps
    end: int


def settle_windows(state: State, control: Control) -> bool:
    """Whether SAT cleared every overlap. Those that it did clear stay cleared. Call it between two `improve`s."""
    board = state["board"]
    while before := int(board["clashes"]):
        tiles = _overlaps(board)
        if not len(tiles) or not _settle(state, int(tiles[0]), control):
            return False
        redraw(state)
        if board["clashes"] >= before:
            return False
    return True


def _overlaps(board: Any) -> Any:
    """The tiles on which belts clash. None at all if something else does, since that would stay."""
    layers = board["layers"][:, : board["tiles"]]
    others = layers[SURFACE] - layers[BELTS]
    if (others > np.where(layers[BLOCK], SOLID, 1)).any():
        return ()
    crowded = (layers[BELTS] > 0) & ((layers[SURFACE] > 1) | (layers[DEAD_END] > 0))
    return np.flatnonzero(crowded | (layers[BELT_TUNNEL : BELT_TUNNEL + 2] > 1).any(axis=0))


def _settle(state: State, centre: int, control: Control) -> bool:
    board, steps = state["board"], state["drawing"]["steps"]
    x, y = int(board["x"][centre]), int(board["y"][centre])
    right, bottom = min(x + _RADIUS, int(board["width"]) - 1), min(y + _RADIUS, int(board["height"]) - 1)
    window = (max(x - _RADIUS, 0), max(y - _RADIUS, 0), right, bottom)
    runs = list(_runs(state, window))
    terrain = _terrain(board, window, [step for run in runs for step in steps[run.first : run.end]], centre)
    if terrain is None:
        return False
    costs = board["costs"]
    prices = Prices(int(costs["piece"]), int(costs["curve"]), int(costs["tunnel"]), 0, 0, 10)
    task = Task(terrain, prices, tuple(_demand(state, terrain, run) for run in runs))
    paths = solve_exactly(task, Budget(control, _WORK), any_will_do=True).paths
    if paths is None or not _fits(state, runs, paths):
        return False
    # From the back, so that the steps of runs still to come keep their places.
    for run, path in reversed(list(zip(runs, paths, strict=True))):
        _splice(state, run, path, terrain)
    return True


def _runs(state: State, window: Rect) -> Iterator[_Run]:
    board, drawing, (left, top, right, bottom) = state["board"], state["drawing"], window
    steps = drawing["steps"][: state["step_pool"]]
    free = (steps["kind"] <= TUNNEL) & ~steps["ripped"]
    for tiles in (steps["tile"], steps["tile"] + steps["span"] * board["ahead"][steps["leaves"]]):
        xs, ys = board["x"][tiles], board["y"][tiles]
        free &= (left <= xs) & (xs <= right) & (top <= ys) & (ys <= bottom)
    lines = drawing["lines"][: state["line_count"]]
    for index in np.flatnonzero((lines["net"] < 0) & (lines["step_count"] > 2)).tolist():
        line = lines[index]
        first = int(line["first_step"])
        movable = free[first : first + line["step_count"]].copy()
        movable[[0, -1]] = movable[_stops(state, line)["step"]] = False
        for is_free, group in groupby(enumerate(movable.tolist(), first), key=lambda pair: pair[1]):
            if is_free:
                places = [place for place, _ in group]
                yield _Run(index, places[0], places[-1] + 1)


def _stops(state: State, line: Any) -> Any:
    return state["drawing"]["stops"][line["first_stop"] : line["first_stop"] + line["stop_count"]]


def _terrain(board: Any, window: Rect, lifted: Sequence[Any], centre: int) -> Terrain | None:
    """The window without the steps that may move. None if the overlap at its centre is not of their making."""
    layers = board["layers"][: BELTS + 1, : board["tiles"]].copy()
    for step in lifted:
        tiles = step["tile"] + np.arange(step["span"] + 1) * board["ahead"][step["leaves"]]
        for layer in (SURFACE, BELTS):
            layers[layer, tiles[[0, -1]]] -= 1
        layers[BELT_TUNNEL + step["leaves"] % 2, tiles] -= step["kind"] == TUNNEL
    left = layers[:, centre]
    if (left[BELTS] and (left[SURFACE] > 1 or left[DEAD_END])) or left[BELT_TUNNEL : BELT_TUNNEL + 2].max() > 1:
        return None
    barred = board["barred"][: board["tiles"]] | ((layers[SURFACE] > 0) | (layers[DEAD_END] > 0)) * NO_BELT
    for axis in (0, 1):
        barred |= (layers[BELT_TUNNEL + axis] > 0) * (NO_BELT_TUNNEL << axis)
    terrain, (x0, y0, x1, y1) = Terrain.empty(window), (edge + MARGIN for edge in window)
    terrain.as_map(terrain.barred)[:] = barred.reshape(-1, board["stride"])[y0 : y1 + 1, x0 : x1 + 1]
    return terrain


def _demand(state: State, terrain: Terrain, run: _Run) -> Demand:
    board, steps = state["board"], state["drawing"]["steps"]

    def entering(step: Any) -> tuple[int, int]:
        return terrain.place((int(board["x"][step["tile"]]), int(board["y"][step["tile"]]))), int(step["arrives"])

    start, goal = Start(*entering(steps[run.first]), turns=True), Goal(*entering(steps[run.end]), guarded=False)
    return Demand(str(run.line), int(state["belt_reach"]), (start,), (goal,))


def _fits(state: State, runs: Sequence[_Run], paths: Sequence[Path]) -> bool:
    """Whether every line has room for its new steps, in whatever order they are put in."""
    lines = state["drawing"]["lines"][: state["line_count"]]
    counts = lines["step_count"].copy()
    for run, path in zip(runs, paths, strict=True):
        counts[run.line] += max(len(path) - (run.end - run.first), 0)
    return bool((counts <= lines["step_room"]).all())


def _splice(state: State, run: _Run, path: Path, terrain: Terrain) -> None:
    steps, line, stride = state["drawing"]["steps"], state["drawing"]["lines"][run.line], state["board"]["stride"]
    end, growth = line["first_step"] + line["step_count"], len(path) - (run.end - run.first)
    steps[run.end + growth : end + growth] = steps[run.end : end].copy()
    new = np.zeros(len(path), steps.dtype)
    places, new["arrives"], new["leaves"], new["span"] = zip(*path, strict=True)
    new["tile"] = [(y + MARGIN) * stride + x + MARGIN for x, y in map(terrain.tile, places)]
    new["kind"] = np.where(new["span"], TUNNEL, PLAIN)
    steps[run.first : run.first + len(path)] = new
    line["step_count"] += growth
    served_at = _stops(state, line)["step"]
    served_at[served_at >= run.end - line["first_step"]] += growth
