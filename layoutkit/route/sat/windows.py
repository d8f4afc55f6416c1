"""Hand a small window of stuck routes to SAT. Inside it they may go anywhere; outside, they keep their pieces."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import inf

from layoutkit.model.errors import TimedOutError
from layoutkit.route.sat.encoding import Encoding
from layoutkit.route.sat.exact import WORK_PER_MOVE
from layoutkit.route.sat.formula import Formula, SatBudget
from layoutkit.route.sat.graph import graph_of
from layoutkit.route.sat.moves import Moves
from layoutkit.route.task import Path, Step, Task
from layoutkit.route.terrain import Terrain


def window_round(terrain: Terrain, centre: int, radius: int) -> set[int]:
    x, y = terrain.tile(centre)
    span = range(-radius, radius + 1)
    return set(terrain.places((x + dx, y + dy) for dx in span for dy in span))


def settle_window(
    task: Task, paths: Mapping[int, Path], window: Collection[int], waived: Collection[int], budget: SatBudget
) -> dict[int, Path] | None:
    """New paths for the nets near a window, which clash nowhere but on `waived` places. None if none were found."""
    ahead = task.terrain.ahead
    fringe = {place + step for place in window for step in (0, *ahead)}
    near = {net: path for net, path in paths.items() if _touches(task, path, fringe)}
    if any(task.demands[net].has_junctions for net in near):
        return None
    elsewhere = sum(span > 0 for net, path in paths.items() if net not in near for *_, span in path)
    allowance = None if task.max_tunnels is None else max(task.max_tunnels - elsewhere, 0)
    part = replace(task, demands=tuple(task.demands[net] for net in near), max_tunnels=allowance)
    try:
        graphs = []
        for demand, path in zip(part.demands, near.values(), strict=True):
            graphs.append(graph_of(Moves(task, demand), budget.control, inf, _Freedom(task, path, window)))
            budget.spend(WORK_PER_MOVE * len(graphs[-1].moves))
        formula = Formula(budget)
        encoding = Encoding(part, graphs, formula, waived)
        return dict(zip(near, encoding.paths(), strict=True)) if formula.solve(encoding.wanted) else None
    except TimedOutError:
        return None


def _touches(task: Task, path: Path, places: Collection[int]) -> bool:
    ahead = task.terrain.ahead
    return any(place + along * ahead[leaves] in places for place, _, leaves, span in path for along in range(span + 1))


class _Freedom:
    """Allows the steps that lie in the window, and those that a path already takes."""

    def __init__(self, task: Task, path: Path, window: Collection[int]) -> None:
        self._ahead, self._window = task.terrain.ahead, window
        # A tree may be walked from any end, so its tunnels are kept either way round.
        self._kept = {
            *path,
            *((at + span * self._ahead[way], way ^ 2, way ^ 2, span) for at, _, way, span in path if span),
        }

    def __call__(self, step: Step) -> bool:
        place, _, leaves, span = step
        return step in self._kept or (place in self._window and place + span * self._ahead[leaves] in self._window)
