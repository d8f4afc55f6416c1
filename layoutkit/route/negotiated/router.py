"""A task's nets on the board: route one, lay it, rip it up again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

import numpy as np

from layoutkit.grid.board import NO_OPEN_PIPE, NO_PIPE, OWNER, SURFACE, reset
from layoutkit.grid.limits import MAX_STEPS
from layoutkit.grid.search import UNBOUNDED
from layoutkit.jit.records import as_numpy, blank
from layoutkit.route.negotiated import kernels
from layoutkit.route.negotiated.belt_tree import grow_tree
from layoutkit.route.negotiated.kernels import MAX_OVERLAP_COST, Flags, Rows, Workbench
from layoutkit.route.negotiated.legs import Legs, start_row
from layoutkit.route.negotiated.regions import flood
from layoutkit.route.shortest import load_kernel
from layoutkit.route.task import BeltJunction, Demand, Path, Task

_CALL_WORK = 300  # a search from Python costs as much as this many expansions before it begins
_LEG_WORK = 2000  # and one for a leg of a tree, with the choice of its ends
_TRAIL_LENGTH = 24  # pieces that a belt keeps clear of, once it has run into itself
_records = threading.local()


class Laid(NamedTuple):
    rows: Rows
    cost: int
    tunnels: int
    dead_ends: Flags  # the steps ahead of which no belt may stand
    junctions: tuple[BeltJunction, ...] = ()


def load_kernels() -> None:
    """Load the kernels, which are compiled on first use."""
    bench, rows, places = blank(Workbench), np.zeros((0, 4), np.int64), np.zeros(0, np.int64)
    kernels.seek_belt(bench, rows, rows, rows)
    kernels.seek_branch(bench, 0, places, places, rows)
    kernels.lay_path(bench, 0, 0, np.zeros(0, bool), rows, 1)
    kernels.path_cost(bench, np.zeros(0, np.int16), 0, rows)
    kernels.find_overlaps(bench, 0, np.zeros(0, bool), rows, 0, places)
    load_kernel()
    flood(np.zeros(0, np.int32), np.zeros(0, np.int32), 0, 0)


class Router:
    """Only one is live on a thread at a time, as they share that thread's board."""

    def __init__(self, task: Task, weight: float, seed: int) -> None:
        if not hasattr(_records, "bench"):
            _records.bench, _records.rows = blank(Workbench), np.zeros((MAX_STEPS, 4), np.int64)
        self.task, self.weight, self.random = task, weight, Random(seed)
        self.laid: dict[int, Laid] = {}
        self.surcharges = [0] * len(task.demands)  # on each net's tunnels, to keep it within a limit
        self.cost = self.overlaps = self.work = 0
        self._bench: Workbench = _records.bench
        self._rows: Rows = _records.rows
        board, self._query = self._bench.board, self._bench.search.query
        self._costs, self._places = board.costs, np.zeros(256, np.int64)
        self._guarded = [any(goal.guarded for goal in demand.goals) for demand in task.demands]
        self._ends = [_ends_of(demand) for demand in task.demands]
        self._limits = {net: d.max_tunnels for net, d in enumerate(task.demands) if d.max_tunnels is not None}
        self._self_crossing: set[int] = set()
        reset(board, *task.terrain.size)
        self._bench.exhaustive = True
        self._costs.piece = self._costs.tunnel_tile = self._costs.estimate = task.costs.piece
        self._costs.curve = task.costs.curve
        self._barred, self.base_cost = as_numpy(board.barred)[: board.tiles], as_numpy(board.base_cost)[: board.tiles]
        self.overlap_costs = as_numpy(board.overlap_costs)[:, : board.tiles]
        self._owners = as_numpy(board.layers)[OWNER]
        self._barred[:], self.base_cost[:] = task.terrain.barred, task.terrain.base_cost

    @property
    def exhaustive(self) -> bool:
        """Whether the latest search saw all that it needed to."""
        return self._bench.exhaustive

    def path(self, net: int) -> Path:
        return list(map(tuple, self.laid[net].rows.tolist()))

    def paths(self) -> list[Path]:
        return [self.path(net) for net in range(len(self.task.demands))]

    def reset_history(self, overlap_cost: int) -> None:
        """Forget past overlaps, and give every overlap one cost."""
        self.overlap_costs[:] = min(overlap_cost, MAX_OVERLAP_COST)
        self.base_cost[:] = self.task.terrain.base_cost

    def junctions(self) -> dict[int, tuple[BeltJunction, ...]]:
        return {net: laid.junctions for net, laid in self.laid.items()}

    def measured(self, net: int, rows: Rows) -> Laid:
        """Of a path without junctions."""
        dead_ends = np.zeros(len(rows), bool)
        dead_ends[-1:] = self._guarded[net]
        return self._measured(rows, dead_ends, ())

    def _measured(self, rows: Rows, dead_ends: Flags, junctions: tuple[BeltJunction, ...]) -> Laid:
        cost, tunnels = kernels.path_cost(self._bench, self.task.terrain.base_cost, self.task.costs.underground, rows)
        return Laid(rows, cost + sum(junction.cost for junction in junctions), tunnels, dead_ends, junctions)

    def lay(self, net: int, laid: Laid) -> None:
        self.laid[net] = laid
        self.cost += laid.cost
        self._stamp(net, laid.rows, 1, laid.dead_ends)

    def rip(self, net: int) -> Laid:
        self._stamp(net, self.laid[net].rows, -1, self.laid[net].dead_ends)
        self.cost -= self.laid[net].cost
        return self.laid.pop(net)

    def overlap_places(self, net: int, rise: int = 0) -> list[int]:
        """Where a net overlaps. `rise` makes those places dearer from now on."""
        medium, laid = self.task.demands[net].medium, self.laid[net]
        count = kernels.find_overlaps(self._bench, medium, laid.dead_ends, laid.rows, rise, self._places)
        return self._places[:count].tolist() if count else []

    def standing_on(self, laid: Laid) -> set[int]:
        """Nets that stand where the steps of a path begin: most of those that it would overlap, found quickly."""
        return set((self._owners[laid.rows[:, 0]] - 1).tolist()) - {-1}

    def over_limit(self) -> list[int]:
        """The nets that take part in breaking a limit on tunnels."""
        total = self.task.max_tunnels
        if total is not None and sum(laid.tunnels for laid in self.laid.values()) > total:
            return [net for net, laid in self.laid.items() if laid.tunnels]
        return [net for net, most in self._limits.items() if net in self.laid and self.laid[net].tunnels > most]

    def find(self, net: int, weight: float, max_cost: int = UNBOUNDED, max_expansions: int = UNBOUNDED) -> Laid | None:
        """A path for a net that is not laid, at the board's costs. It may overlap others, and even itself."""
        trail_length = _TRAIL_LENGTH if net in self._self_crossing else 0
        demand = self.task.demands[net]
        with self._asking(net, weight, max_cost, max_expansions):
            self._costs.pipe_bend = demand.needs_straights
            if demand.has_junctions:
                return self._belt_tree(net)
            rows = self._tree(net) if demand.is_fluid else self._belt(net, trail_length)
        return None if rows is None else self.measured(net, rows)

    def _belt_tree(self, net: int) -> Laid | None:
        self._query.trail_length = _TRAIL_LENGTH
        legs = Legs(self._bench, self._rows, self.task, net)
        tree = grow_tree(legs, self.random)
        self.work += legs.searches * _LEG_WORK
        self._bench.exhaustive = False  # it tries only some trees
        return tree and self._measured(*tree)

    def least_cost(self, net: int, max_expansions: int) -> int:
        """A pipe net's lower bound, on an empty board: UNBOUNDED if it has no route, and 0 if expansions run out."""
        terminals, least = self.task.demands[net].terminals, 0
        with self._asking(net, 1, UNBOUNDED, max_expansions):
            # A tree costs no less than the way from its root to any one terminal.
            for terminal in terminals[1:] or terminals:
                rows = self._branch(net, terminal, list(terminals[0]))
                if not self.exhaustive:
                    return least
                if rows is None:
                    return UNBOUNDED
                least = max(least, self._bench.cost + self.task.costs.piece)
        return least

    def note_self_crossing(self, net: int) -> None:
        """Have a net look out for its own trail if its path runs into itself, which is slower and not exact."""
        path = self.path(net)
        places = list(self.task.places(path))
        if self._guarded[net]:
            places.append(places[-1] + self.task.terrain.ahead[path[-1][2]])
        if len(set(places)) < len(places):
            self._self_crossing.add(net)

    def _stamp(self, net: int, rows: Rows, sign: int, dead_ends: Flags | None = None) -> None:
        medium, flags = self.task.demands[net].medium, np.zeros(len(rows), bool) if dead_ends is None else dead_ends
        self.overlaps = kernels.lay_path(self._bench, net, medium, flags, rows, sign)

    @contextmanager
    def _asking(self, net: int, weight: float, max_cost: int, max_expansions: int) -> Iterator[None]:
        """The searches within share the expansions."""
        demand, barred, query = self.task.demands[net], self.task.terrain.barred, self._query
        self._costs.tunnel, self._costs.weight = self.task.costs.underground + self.surcharges[net], round(100 * weight)
        self._costs.pipe_bend = 0
        query.reach, query.max_cost, query.max_expansions = demand.reach, max_cost, max_expansions
        for place, lifted in demand.opened.items():
            self._barred[place] = int(barred[place]) & ~lifted
        try:
            yield
        finally:
            self.work += max_expansions - query.max_expansions + _CALL_WORK
            for place in demand.opened:
                self._barred[place] = barred[place]

    def _rows_found(self, count: int) -> Rows | None:
        return None if count < 0 else self._rows[:count].copy()

    def _belt(self, net: int, trail_length: int) -> Rows | None:
        self._query.trail_length = trail_length
        return self._rows_found(kernels.seek_belt(self._bench, *self._ends[net], self._rows))

    def _branch(self, net: int, terminal: tuple[int, ...], tree: list[int]) -> Rows | None:
        firsts, joinable = np.array(terminal, np.int64), np.array(tree, np.int64)
        return self._rows_found(kernels.seek_branch(self._bench, net, firsts, joinable, self._rows))

    def _tree(self, net: int) -> Rows | None:
        """Grow a tree from one terminal, joining a near one each time."""
        waiting = list(self.task.demands[net].terminals)
        roots = [terminal for terminal in waiting if len(terminal) == len(waiting[0])]
        root = self.random.choice(roots)
        waiting.remove(root)
        branches: list[Rows] = []
        tree: list[int] = []
        while waiting or not branches:
            rows = self._next_branch(net, waiting, tree) if branches else self._trunk(net, root, waiting or [root])
            if rows is None:
                break
            branches.append(rows)
            self._stamp(net, rows, 1)
            tree += rows[rows[:, 3] == 0, 0].tolist()
            piped = set(tree)
            waiting = [terminal for terminal in waiting if piped.isdisjoint(terminal)]
        for rows in branches:
            self._stamp(net, rows, -1)
        return np.vstack(branches) if branches and not waiting else None

    def _trunk(self, net: int, root: tuple[int, ...], waiting: list[tuple[int, ...]]) -> Rows | None:
        """The first branch, with the pipe that it ends on. The kernel takes that pipe as laid, so it is costed here."""
        options = []
        for place in root:
            if (rows := self._next_branch(net, waiting, [place])) is not None:
                pipe, before = np.array([[place, 0, 0, 0]], np.int64), self.overlaps
                self._stamp(net, pipe, 1)
                congestion = (self.overlaps - before) * int(self.overlap_costs[SURFACE, place])
                self._stamp(net, pipe, -1)
                options.append(
                    (self._bench.cost + int(self.base_cost[place]) + congestion, place, np.vstack([pipe, rows]))
                )
        return min(options)[2] if options else None

    def _next_branch(self, net: int, waiting: list[tuple[int, ...]], tree: list[int]) -> Rows | None:
        if len(waiting) == 1:
            return self._branch(net, waiting[0], tree)
        rows_at, columns_at = np.divmod(tree, self.task.terrain.stride)

        def remoteness(terminal: tuple[int, ...]) -> float:
            row, column = divmod(terminal[0], self.task.terrain.stride)
            return float((abs(rows_at - row) + abs(columns_at - column)).min()) * self.random.uniform(1, 3)

        # A tunnel's end must not take the place of a terminal that is still waiting for its plain pipe.
        for terminal in sorted(waiting, key=remoteness):
            others = [other[0] for other in waiting if len(other) == 1 and other[0] not in terminal]
            before = self._barred[others]
            self._barred[others] |= NO_PIPE | NO_OPEN_PIPE
            rows = self._branch(net, terminal, tree)
            self._barred[others] = before
            if rows is not None:
                return rows
        return None


def _ends_of(demand: Demand) -> tuple[Rows, Rows]:
    firsts = {start.place for start in demand.starts}
    goals = [(*goal[:3], 0) for goal in demand.goals if firsts != {goal.place}]
    return np.array([*map(start_row, demand.starts)], np.int64).reshape(-1, 4), np.array(goals, np.int64).reshape(-1, 4)
