"""The smallest cell as a CP-SAT model: rectangles that may not overlap, tied by the reach of inserters and poles.

Nothing crosses from one period into the next but the tracks and the beacons' reach, so a row's ends are flush.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from layoutkit.cells.problem import (
    Cell,
    CellLink,
    CellMachine,
    CellPort,
    CellProblem,
    CellTrack,
    PipeStub,
    PlacedInserter,
    PlacedTrack,
)
from layoutkit.model.geometry import Direction
from layoutkit.rules.geometry import beacons_in_line

_Term = LinearExpr | int

_SCALE = 8  # of the objective, for each tile
_LONG_INSERTER, _PIPE_TUNNEL, _POLE = 2, 12, 1
_WORK = 0.3  # CP-SAT's deterministic time, for each try
_FEW_MACHINES = 2
_LIKELY_SWELLING = 2.3  # of a cell, over its machines and inserters
_VERTICAL = (Direction.NORTH, Direction.SOUTH)


@dataclass(frozen=True, slots=True)
class _Box:
    x: _Term
    y: _Term
    width: _Term = 1
    height: _Term = 1


@dataclass(frozen=True, slots=True)
class _TrackVars:
    y: IntVar
    dives_at: IntVar  # the columns from this one to before `rises_at` are hidden; both are the period if none is
    rises_at: IntVar
    dives: IntVar
    shared: IntVar


def solve_cell(problem: CellProblem, below: float) -> Cell | None:
    """The cheapest that costs less than `below`. Belts are first tried without tunnels, which is far quicker."""
    surfaced = tuple(track if track.is_pipe else replace(track, reach=0) for track in problem.tracks)
    plain = _without_tunnels(replace(problem, tracks=surfaced), below)
    if surfaced == problem.tracks or (plain and _is_hard(problem)):
        return plain and replace(plain, least=plain.least and surfaced == problem.tracks)
    model = _CellModel(problem)
    model.require_a_tunnel()
    diving = model.solve(plain.cost if plain else below)
    return diving or (plain and replace(plain, least=plain.least and model.finished))


@lru_cache(maxsize=256)  # cells that differ only in their belts' tier share this
def _without_tunnels(problem: CellProblem, below: float) -> Cell | None:
    likely = [min(below, _LIKELY_SWELLING * _solid_tiles(problem))] * _is_hard(problem)
    return next(filter(None, (_CellModel(problem).solve(ceiling) for ceiling in (*likely, below))), None)


def _is_hard(problem: CellProblem) -> bool:
    """With many machines, the search would lose itself among the large cells."""
    return len(problem.machines) > _FEW_MACHINES


def _solid_tiles(problem: CellProblem) -> int:
    machines = sum(each.poses[0].width * each.poses[0].height for each in problem.machines)
    return (machines + len(problem.links)) * (1 if problem.doubling == "none" else 2)


class _CellModel:
    def __init__(self, problem: CellProblem) -> None:
        self._problem, self._model, self.finished = problem, CpModel(), False
        sides = [max(machine.poses[0].width, machine.poses[0].height) for machine in problem.machines]
        self._longest = sum(sides) + len(sides) + 2 + problem.pole_size
        self._tallest = sum(sides) + len(sides) + 2 * len(problem.tracks) + 3 + problem.pole_size
        self._period, self._height = self._number(1, self._longest), self._number(1, self._tallest)
        self._solids: list[tuple[cp_model.IntervalVar, cp_model.IntervalVar]] = []
        self._covered: list[_Term] = []  # tiles, which bound the area from below
        self._extras: list[_Term] = []  # what is paid beside the area
        self._consumers: list[_Box] = []
        self._machines, self._poses = zip(*map(self._machine, problem.machines), strict=True)
        self._tracks = [self._track(track) for track in problem.tracks]
        self._shared_rows = self._share_tracks()
        self._inserters = [self._inserter(link) for link in problem.links]
        self._order_twins()
        self._stubs = self._plumb()
        self._bands, self._band_offset = self._beacon_bands()
        self._poles = self._power()
        self._model.add_no_overlap_2d(*zip(*self._solids, strict=True))

    def require_a_tunnel(self) -> None:
        tracks = zip(self._problem.tracks, self._tracks, strict=True)
        self._model.add_bool_or(placed.dives for track, placed in tracks if not track.is_pipe)

    def solve(self, below: float) -> Cell | None:
        model, solver = self._model, CpSolver()
        halves = 1 if self._problem.doubling == "none" else 2
        own, area = (self._number(0, self._longest * (2 * self._tallest + 30)) for _ in range(2))
        model.add_multiplication_equality(own, self._period, self._height)
        model.add(own >= sum(self._covered))
        model.add_multiplication_equality(area, self._period, self._whole_height())
        cost = _SCALE * area + halves * sum(self._extras)
        if below < float("inf"):
            model.add(cost < round(_SCALE * below))
        model.minimize(cost)
        solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, _WORK
        solver.parameters.linearization_level = solver.parameters.symmetry_level = 0
        solver.parameters.cp_model_probing_level = 0
        solver.parameters.catch_sigint_signal = False
        status = solver.solve(model)
        self.finished = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        return self._cell(solver) if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None

    def _number(self, low: int, high: int) -> IntVar:
        return self._model.new_int_var(low, high, "")

    def _flag(self) -> IntVar:
        return self._model.new_bool_var("")

    def _given(self, conditions: Iterable[cp_model.LiteralT], *facts: cp_model.BoundedLinearExpression | bool) -> None:
        conditions = list(conditions)
        for fact in facts:
            self._model.add(fact).only_enforce_if(conditions)

    def _inside(self, conditions: Sequence[IntVar], x: _Term, y: _Term, box: _Box) -> None:
        self._given(conditions, x >= box.x, x < box.x + box.width, y >= box.y, y < box.y + box.height)

    def _intervals(self, box: _Box, present: IntVar | bool = True) -> tuple[cp_model.IntervalVar, cp_model.IntervalVar]:
        across, down = (
            self._model.new_optional_interval_var(
                start, size, start + size if isinstance(size, int) else self._number(0, limit + 1), present, ""
            )
            for start, size, limit in ((box.x, box.width, self._longest), (box.y, box.height, self._tallest))
        )
        return across, down

    def _solid(self, width: _Term = 1, height: _Term = 1, present: IntVar | bool = True) -> _Box:
        box = _Box(self._number(0, self._longest), self._number(0, self._tallest), width, height)
        self._given([], box.x + width <= self._period, box.y + height <= self._height)
        self._solids.append(self._intervals(box, present))
        return box

    def _machine(self, machine: CellMachine) -> tuple[_Box, list[IntVar]]:
        poses, chosen = machine.poses, [self._flag() for _ in machine.poses]
        self._model.add_exactly_one(chosen)
        if len({pose.width for pose in poses}) == 1:
            box = self._solid(poses[0].width, poses[0].height)
        else:
            box = self._solid(self._number(1, self._longest), self._number(1, self._longest))
            for pose, flag in zip(poses, chosen, strict=True):
                self._given([flag], box.width == pose.width, box.height == pose.height)
        self._covered.append(poses[0].width * poses[0].height)
        self._consumers += [box] * machine.electric
        return box, chosen

    def _track(self, track: CellTrack) -> _TrackVars:
        period, dives = self._period, self._flag()
        start, stop, rest = (self._number(0, self._longest) for _ in range(3))
        placed = _TrackVars(self._number(0, self._tallest), start, stop, dives, self._flag())
        self._given([], placed.y < self._height, stop + rest == period, dives <= (track.reach > 1))
        self._given([~dives], start == period, stop == period)
        self._given([dives], start < stop, stop - start < track.reach, start + rest >= 2)
        self._solids += [self._intervals(_Box(0, placed.y, start)), self._intervals(_Box(stop, placed.y, rest))]
        self._covered.append(start + rest)
        self._extras.append(dives * (_PIPE_TUNNEL if track.is_pipe else round(_SCALE * self._problem.tunnel_tiles)))
        return placed

    def _share_tracks(self) -> IntVar:
        """Up to two tracks along the bottom serve the mirrored half as well. Gives how many."""
        model, count = self._model, self._number(0, 2)
        model.add_all_different(placed.y for placed in self._tracks)
        model.add(count == sum(placed.shared for placed in self._tracks))
        self._two_shared = self._flag()
        self._given([~self._two_shared], count <= 1)
        for track, placed in zip(self._problem.tracks, self._tracks, strict=True):
            self._given([], placed.shared <= (track.sharing != "never"), placed.shared >= (track.sharing == "must"))
            self._given([placed.shared], placed.y >= self._height - count, placed.dives == 0)
            if track.is_pipe:
                self._given([placed.shared], count == 1)
        return count

    def _inserter(self, link: CellLink) -> tuple[_Box, dict[tuple[Direction, int], IntVar]]:
        box, own = self._solid(), self._machines[link.machine]
        # A drop along a belt lands on a lane that no side decides.
        ways = _VERTICAL if link.drops and not link.direct else tuple(Direction)
        if not link.direct and not self._problem.tracks[link.other].reach:
            ways = _VERTICAL
        stances = {(way, reach): self._flag() for way in ways for reach, can in ((1, link.near), (2, link.far)) if can}
        self._model.add_exactly_one(stances.values())
        for (way, reach), flag in stances.items():
            dx, dy = way.ahead((0, 0), reach)
            self._inside([flag], box.x - dx, box.y - dy, own)
            if link.direct:
                self._inside([flag], box.x + dx, box.y + dy, self._machines[link.other])
            else:
                self._on_track(flag, box.x + dx, box.y + dy, link.other)
            self._extras.append(flag * _LONG_INSERTER * (reach - 1))
        if not link.direct:
            # For the mirrored half, two shared tracks change places, and so do the short and long inserters.
            between = [self._tracks[link.other].shared, self._two_shared]
            self._given(between, link.near and link.far, box.y == self._height - 3, box.y == own.y + own.height)
        self._covered.append(1)
        self._consumers.append(box)
        return box, stances

    def _on_track(self, flag: IntVar, x: _Term, y: _Term, number: int, *, plain: bool = False) -> None:
        """Where `flag` holds, a tile is on the surface of a track, and if `plain` no end of a tunnel."""
        placed, before, after = self._tracks[number], self._flag(), self._flag()
        self._given([flag], y == placed.y, x >= 0, x < self._period)
        self._model.add_bool_or([~flag, ~placed.dives, before, after])
        self._given([before], x < placed.dives_at - plain)
        self._given([after], x >= placed.rises_at + plain)
        if plain:  # the other end of the tunnel may lie in the next period
            self._given([before], x + self._period > placed.rises_at)
            self._given([after], x < self._period + placed.dives_at - 1)

    def _order_twins(self) -> None:
        """Breaks the symmetry between equal inserters, and keeps a one-lane track's drops on one side."""
        links = list(zip(self._problem.links, self._inserters, strict=True))
        for (one, (a, _)), (other, (b, _)) in pairwise(links):
            if one == other:
                self._model.add(a.x + self._longest * a.y < b.x + self._longest * b.y)
        for number, track in enumerate(self._problem.tracks):
            drops = [stances for link, (_, stances) in links if link.drops and not link.direct and link.other == number]
            downwards = [sum(flag for (way, _), flag in each.items() if way == Direction.SOUTH) for each in drops]
            self._given([], *(a == b for a, b in pairwise(downwards if track.one_lane else ())))

    def _plumb(self) -> list[tuple[IntVar, CellPort, int, IntVar]]:
        """Joins each machine to its pipes, and keeps the fluids apart. Gives each stub that might be laid."""
        pipes = [number for number, track in enumerate(self._problem.tracks) if track.is_pipe]
        for a, b in combinations(pipes, 2):
            apart = cp_model.Domain.from_intervals([[-self._tallest, -2], [2, self._tallest]])
            self._model.add_linear_expression_in_domain(self._tracks[a].y - self._tracks[b].y, apart)
        stubs, underground, piped = [], [], []
        for index, machine in enumerate(self._problem.machines):
            box, chosen = self._machines[index], self._poses[index]
            ports = [(flag, port) for pose, flag in zip(machine.poses, chosen, strict=True) for port in pose.ports]
            piped += [self._intervals(replace(box, height=box.height + 1))] * bool(ports)
            for flag, port in ports:
                for number in (number for number in pipes if number != port.track):
                    self._keep_clear(flag, port, box, number)
            for number in sorted({port.track for _, port in ports if port.track is not None}):
                options = [(self._flag(), flag, port) for flag, port in ports if port.track == number]
                self._model.add_exactly_one(used for used, _, _ in options)
                distance, span = self._stub(box, options, number, alone=len(pipes) == 1)
                underground.append(span)
                stubs += [(used, port, index, distance) for used, _, port in options]
        for intervals in (underground, piped):
            if len(intervals) > 1:
                self._model.add_no_overlap_2d(*zip(*intervals, strict=True))
        return stubs

    def _keep_clear(self, posed: IntVar, port: CellPort, box: _Box, number: int) -> None:
        placed, touches, (x, y) = self._tracks[number], self._flag(), port.side.ahead((port.x, port.y))
        self._given([posed, ~touches], box.y + y != placed.y)
        self._given([touches], port.side in _VERTICAL, box.x + x >= placed.dives_at, box.x + x < placed.rises_at)

    def _stub(
        self, box: _Box, options: Sequence[tuple[IntVar, IntVar, CellPort]], number: int, *, alone: bool
    ) -> tuple[IntVar, tuple[cp_model.IntervalVar, cp_model.IntervalVar]]:
        """The track touches the port, or a pipe or a tunnel lies between. Only a fluid that is `alone` gets a pipe."""
        distance, piece, tunnel = self._number(1, self._problem.tracks[number].reach + 2), self._flag(), self._flag()
        first, last = self._solid(present=piece), self._solid(present=tunnel)
        top, length = self._number(0, self._tallest), self._number(0, self._tallest)
        self._given([], length == distance - 1, first.x == last.x, tunnel <= piece, tunnel >= piece - alone)
        self._given([~piece], distance == 1)
        self._given([piece, ~tunnel], distance == 2)
        self._given([tunnel], distance >= 3)
        for used, posed, port in options:
            step, y = port.side.step[1], box.y + port.y
            self._model.add_implication(used, posed)
            self._given([used], first.x == box.x + port.x, first.y == y + step)
            self._given([used, tunnel], last.y == y + step * length, top == (first.y if step > 0 else last.y))
            self._on_track(used, first.x, y + step * distance, number, plain=True)
        self._covered += [piece, tunnel]
        self._extras.append(tunnel * _PIPE_TUNNEL)
        return distance, self._intervals(_Box(first.x, top, 1, length), tunnel)

    def _beacon_bands(self) -> tuple[tuple[IntVar, IntVar], IntVar]:
        problem, model, size = self._problem, self._model, self._problem.beacon_size
        bands, offset = (self._flag(), self._flag()), self._number(0, max(size - 1, 0))
        self._given([], *(band <= (size > 0) for band in bands))
        if not size:
            return bands, offset
        self._given([bands[1]], self._shared_rows == 0)
        if problem.doubling == "stacked":
            model.add(bands[0] == bands[1])
        in_step = self._flag()  # whether every period meets the beacons alike
        self._given([in_step], self._period == size * self._number(1, self._longest))
        for machine, box in zip(problem.machines, self._machines, strict=True):
            width = min(pose.width for pose in machine.poses)
            counts = [beacons_in_line(past, width, size, problem.beacon_reach) for past in range(size)]
            past, best, above, below = self._number(0, size - 1), *(self._number(0, max(counts)) for _ in range(3))
            model.add(box.x + size - offset == past + size * self._number(0, self._longest))
            model.add_element(past, counts, best)
            gaps = (box.y, self._height - box.y - box.height)
            for band, count, gap in zip(bands, (above, below), gaps, strict=True):
                reached = self._flag()
                self._given([reached], band == 1, gap < problem.beacon_reach, count <= best)
                self._given([~reached], count == 0)
                self._given([~in_step], count <= min(counts))
            model.add(above + below >= machine.beacons)
        return bands, offset

    def _whole_height(self) -> IntVar:
        (top, bottom), size, whole = self._bands, self._problem.beacon_size, self._number(1, 2 * self._tallest + 30)
        if self._problem.doubling == "none":
            self._model.add(whole == self._height + size * (top + bottom))
        else:
            self._model.add(whole == 2 * self._height - self._shared_rows + size * (2 * top + bottom))
        return whole

    def _power(self) -> list[tuple[_Box, IntVar]]:
        size, margin = self._problem.pole_size, self._problem.pole_margin
        used = [self._flag() for _ in range(2 + len(self._machines) // 2)]
        poles = [(self._solid(size, size, flag), flag) for flag in used]
        for (a, first), (b, second) in pairwise(poles):
            self._given([second], first == 1, a.x + self._longest * a.y < b.x + self._longest * b.y)
        anywhere, (top, bottom) = 2 * self._longest, self._bands
        bands = ((_Box(0, -1, anywhere), [~top]), (_Box(0, self._height, anywhere), [~bottom]))
        for box, excused in (*((box, []) for box in self._consumers), *bands):
            sources = [self._flag() for _ in poles]
            self._model.add_bool_or([*excused, *sources])
            for source, (pole, flag) in zip(sources, poles, strict=True):
                self._given([source], flag == 1, pole.x - margin < box.x + box.width, box.x < pole.x + size + margin)
                self._given([source], pole.y - margin < box.y + box.height, box.y < pole.y + size + margin)
        self._covered.append(size * size * sum(used))
        self._extras.append(_POLE * sum(used))
        return poles

    def _cell(self, solver: CpSolver) -> Cell:
        value = solver.value
        return Cell(
            value(self._period),
            value(self._height),
            tuple(
                ((value(box.x), value(box.y)), pose)
                for machine, box, chosen in zip(self._problem.machines, self._machines, self._poses, strict=True)
                for pose, flag in zip(machine.poses, chosen, strict=True)
                if value(flag)
            ),
            tuple(
                PlacedTrack(value(t.y), (value(t.dives_at), value(t.rises_at)), bool(value(t.shared)))
                for t in self._tracks
            ),
            tuple(
                PlacedInserter((value(box.x), value(box.y)), *stance)
                for box, stances in self._inserters
                for stance, flag in stances.items()
                if value(flag)
            ),
            tuple(PipeStub(index, port, value(distance)) for used, port, index, distance in self._stubs if value(used)),
            tuple((value(box.x), value(box.y)) for box, flag in self._poles if value(flag)),
            (bool(value(self._bands[0])), bool(value(self._bands[1]))),
            value(self._band_offset),
            solver.objective_value / _SCALE,
            self.finished,
        )
