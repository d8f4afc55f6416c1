"""The baseline: weighted A* in plain Python, one net after another, with no second thoughts.

It reads the map and writes its answer with `route_nets`' own code, so the two differ only in their search.
"""

from collections.abc import Collection, Iterable
from heapq import heappop, heappush

from layoutkit.grid.board import NO_BELT, NO_BELT_TUNNEL, NO_OPEN_PIPE, NO_PIPE, NO_PIPE_TUNNEL
from layoutkit.model.routing import RoutingProblem
from layoutkit.route.answer import answer
from layoutkit.route.prepare import prepare
from layoutkit.route.result import RoutingResult
from layoutkit.route.task import Demand, SolverOutcome, Step, Task
from layoutkit.route.terrain import NO_PIECE

WEIGHT = 1.2

_State = tuple[int, int]  # a place, and the heading on which it is entered


def route_in_turn(problem: RoutingProblem) -> RoutingResult:
    prepared = prepare(problem)
    ground = _Ground(prepared.task)
    paths = []
    for net, demand in enumerate(prepared.task.demands):
        path = None if demand.has_junctions else ground.route(demand)
        if path is None:
            return answer(prepared, SolverOutcome(clashing=(net,)))
        paths.append(path)
    return answer(prepared, SolverOutcome(paths))


class _Ground:
    """The map, on which each net that is laid becomes an obstacle."""

    def __init__(self, task: Task) -> None:
        self._task, self._ahead = task, task.terrain.ahead
        self._barred, self._base_cost = bytearray(task.terrain.barred.data), task.terrain.base_cost.data
        self._built: set[int] = set()

    def route(self, demand: Demand) -> list[Step] | None:
        for place in demand.opened.keys() - self._built:
            self._barred[place] &= ~NO_PIECE
        return self._pipes(demand) if demand.is_fluid else self._belt(demand)

    def _belt(self, demand: Demand) -> list[Step] | None:
        starts = {(start.place, start.heading): (start.turns, start.digs) for start in demand.starts}
        goals = {(goal.place, goal.heading) for goal in demand.goals if goal.place not in self._built}
        path = self._search(demand, starts, goals)
        if path is None or not self._build(path, NO_BELT_TUNNEL):
            return None
        place, _, heading, span = path[-1]
        self._barred[place + (span + 1) * self._ahead[heading]] |= NO_BELT
        return path

    def _pipes(self, demand: Demand) -> list[Step] | None:
        tree: list[Step] = [(demand.terminals[0][0], 0, 0, 0)]
        self._build(tree, NO_PIPE_TUNNEL)
        for terminal in demand.terminals[1:]:
            plain = [place for place, _, _, span in tree if not span]
            if set(terminal).isdisjoint(plain):
                starts = {(place, heading): (True, False) for place in terminal for heading in (0, 1)}
                branch = self._search(demand, starts, {(place, way) for place in plain for way in range(4)})
                if branch is None or not self._build(branch, NO_PIPE_TUNNEL):
                    return None
                tree += [step if step[3] else (step[0], 0, 0, 0) for step in branch]
        for place in (place for place, _, _, span in tree if not span):
            for forward in self._ahead:
                self._barred[place + forward] |= NO_OPEN_PIPE
        return tree

    def _build(self, path: Iterable[Step], no_tunnel: int) -> bool:
        """False if the path runs into itself."""
        for step in path:
            place, _, heading, span = step
            for end in {place, place + span * self._ahead[heading]}:
                if end in self._built:
                    return False
                self._built.add(end)
                self._barred[end] |= NO_PIECE
            for along in range(span + 1 if span else 0):
                self._barred[place + along * self._ahead[heading]] |= no_tunnel << heading % 2
        return True

    def _search(
        self, demand: Demand, starts: dict[_State, tuple[bool, bool]], goals: Collection[_State]
    ) -> list[Step] | None:
        """`starts` says of each whether its piece may turn, and whether it may dig."""
        if not goals:
            return None
        barred, base_cost, ahead, stride = self._barred, self._base_cost, self._ahead, self._task.terrain.stride
        piece, curve, underground = self._task.costs[:3]
        no_end, no_tunnel = (NO_PIPE, NO_PIPE_TUNNEL) if demand.is_fluid else (NO_BELT, NO_BELT_TUNNEL)
        no_plain, curve = (NO_PIPE | NO_OPEN_PIPE, 0) if demand.is_fluid else (NO_BELT, curve)
        goal_row, goal_column = divmod(min(goals)[0], stride)
        costs = dict.fromkeys(starts, 0)
        came_from: dict[_State, tuple[_State, int]] = {}
        queue = sorted((0.0, 0, state) for state in starts)
        while queue:
            _, cost, state = heappop(queue)
            if state in goals:
                return _trace(state, came_from)
            if cost > costs[state]:
                continue
            place, heading = state
            turns, digs = starts.get(state, (True, True))
            options = []
            if not barred[place] & no_plain:
                options.append((heading, 0, piece))
                if turns:
                    options += [((heading + 1) % 4, 0, piece + curve), ((heading - 1) % 4, 0, piece + curve)]
            for span in range(demand.reach + 1 if digs and not barred[place] & no_end else 0):
                far = place + span * ahead[heading]
                if barred[far] & no_tunnel << heading % 2:
                    break
                if span > 1 and not barred[far] & no_end:
                    options.append((heading, span, underground + piece * (span + 1) + base_cost[far]))
            for way, span, price in options:
                onto = place + (span + 1) * ahead[way]
                following, total = (onto, way), cost + price + base_cost[place]
                if (not barred[onto] & no_end or following in goals) and total < costs.get(following, total + 1):
                    costs[following], came_from[following] = total, (state, span)
                    row, column = divmod(onto, stride)
                    rest = piece * (abs(row - goal_row) + abs(column - goal_column))
                    heappush(queue, (total + WEIGHT * rest, total, following))
        return None


def _trace(state: _State, came_from: dict[_State, tuple[_State, int]]) -> list[Step]:
    steps = []
    while state in came_from:
        before, span = came_from[state]
        steps.append((*before, state[1], span))
        state = before
    return steps[::-1]
