"""CP-SAT gives each group of blocks a district: near the groups that it trades with, and near its ports."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from ortools.sat.python import cp_model

from layoutkit.model.geometry import Tile
from layoutkit.model.scheme import EdgePort
from layoutkit.place.problem import PlacementProblem

_MOST_DISTRICTS = 10  # NoOverlap2D packs poorly beyond about a dozen rectangles
_CANVAS = 10  # cells a side; districts are pressed back onto the real grid afterwards
_FILL = 0.7
_SOLVER_WORK = 0.08  # CP-SAT's deterministic time


@dataclass(frozen=True, slots=True)
class _Box:
    """Edges, in cells."""

    left: cp_model.IntVar
    right: cp_model.IntVar
    top: cp_model.IntVar
    bottom: cp_model.IntVar
    across: cp_model.IntervalVar
    down: cp_model.IntervalVar


def seats_by_district(problem: PlacementProblem, columns: int, rows: int, seed: int) -> list[Tile] | None:
    """A slot of the grid for each block, or None if the solver found no arrangement."""
    district = _districts(problem)
    sizes = Counter(district)
    model = cp_model.CpModel()
    boxes = {name: _box(model, _FILL * _CANVAS**2 * size / len(district)) for name, size in sizes.items()}
    model.add_no_overlap_2d([box.across for box in boxes.values()], [box.down for box in boxes.values()])
    model.minimize(_trade_distance(model, boxes, _trade(problem, district)) + _port_distance(problem, boxes, district))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed % 2**31
    solver.parameters.max_deterministic_time = _SOLVER_WORK
    solver.parameters.linearization_level = 0
    solver.parameters.catch_sigint_signal = False
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    spots, seen = [], Counter[str]()
    for name in district:
        left, right, top, bottom = (
            solver.value(getattr(boxes[name], edge)) for edge in ("left", "right", "top", "bottom")
        )
        # The golden ratio spreads any number of points evenly over a rectangle.
        along, across = (seen[name] + 0.5) / sizes[name], seen[name] * 0.618 % 1
        spots.append((left + along * (right - left), top + across * (bottom - top)))
        seen[name] += 1
    return _pressed(spots, columns, rows)


def _districts(problem: PlacementProblem) -> list[str]:
    """The district of each block. The smallest groups move in with the group that they trade with most."""
    district = [block.group for block in problem.scheme.blocks]
    while len(sizes := Counter(district)) > _MOST_DISTRICTS:
        smallest, trade = min(sizes, key=sizes.__getitem__), _trade(problem, district)
        host = max((name for name in sizes if name != smallest), key=lambda name: trade[_pair(name, smallest)])
        district = [host if name == smallest else name for name in district]
    return district


def _pair(a: str, b: str) -> tuple[str, str]:
    return min(a, b), max(a, b)


def _trade(problem: PlacementProblem, district: list[str]) -> Counter[tuple[str, str]]:
    """How many lines and nets go from one district on to another."""
    scheme = problem.scheme
    routes = [[block for _, block in line.visits()] for line in scheme.lines]
    routes += [problem.users(net) for net in range(len(scheme.nets))]
    return Counter(_pair(*leg) for route in routes for leg in pairwise(dict.fromkeys(district[b] for b in route)))


def _box(model: cp_model.CpModel, area: float) -> _Box:
    left, right, top, bottom, width, height = (model.new_int_var(0, _CANVAS, "") for _ in range(6))
    shapes = ((side, max(1, round(area / side))) for side in range(1, _CANVAS + 1))
    model.add_allowed_assignments(
        [width, height], [(w, h) for w, h in shapes if w <= 3 * h and h <= min(3 * w, _CANVAS)]
    )
    across, down = model.new_interval_var(left, width, right, ""), model.new_interval_var(top, height, bottom, "")
    return _Box(left, right, top, bottom, across, down)


def _trade_distance(
    model: cp_model.CpModel, boxes: Mapping[str, _Box], trade: Mapping[tuple[str, str], int]
) -> cp_model.LinearExpr:
    """Between centres, in half cells."""
    distances, weights = [], []
    for (first, second), lines in trade.items():
        a, b = boxes[first], boxes[second]
        for difference in (a.left + a.right - b.left - b.right, a.top + a.bottom - b.top - b.bottom):
            distances.append(model.new_int_var(0, 2 * _CANVAS, ""))
            model.add_abs_equality(distances[-1], difference)
            weights.append(lines)
    return cp_model.LinearExpr.weighted_sum(distances, weights)


def _port_distance(problem: PlacementProblem, boxes: Mapping[str, _Box], district: list[str]) -> cp_model.LinearExpr:
    """From the sides that the frame names, in half cells."""
    distances = []
    for line in problem.scheme.lines if problem.spec.frame.sides else ():
        stops = line.visits()
        ends = zip((line.source, line.sink), problem.spec.frame.sides or (), stops[:1] + stops[-1:], strict=False)
        for end, side, (_, block) in ends:
            box = boxes[district[block]]
            if isinstance(end, EdgePort):
                distances.append(2 * (box.top, _CANVAS - box.right, _CANVAS - box.bottom, box.left)[side])
    return cp_model.LinearExpr.sum(distances)


def _pressed(spots: list[tuple[float, float]], columns: int, rows: int) -> list[Tile]:
    """Slots that keep the order of the spots from west to east, and within a column from north to south."""
    seats: list[Tile] = [(0, 0)] * len(spots)
    eastwards = sorted(range(len(spots)), key=spots.__getitem__)
    for column in range(columns):
        members = eastwards[math.ceil(column * len(spots) / columns) : math.ceil((column + 1) * len(spots) / columns)]
        for row, block in enumerate(sorted(members, key=lambda block: spots[block][1])):
            seats[block] = column, row * rows // len(members)
    return seats
