"""A task's nets on the board: route one, lay it, rip it up again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

import numpy as np

from layoutkit.grid.board import NO_OPEN_PIPE, NO_PIPE, OWNER, SURFACE, reset
from layoutkit.grid.limits import MAX_STEPS
from layoutkit.grid.search import ANY, PORT, STRAIGHT, UNBOUNDED
from layoutkit.jit.records import as_numpy, blank
from layoutkit.route.negotiated import kernels
from layoutkit.route.negotiated.kernels import MAX_OVERLAP_COST, Rows, Workbench
from layoutkit.route.negotiated.regions import flood
from layoutkit.route.task import Demand, Path, Task

_CALL_WORK = 300  # a search from Python costs as much as this many expansions before it begins
_TRAIL_LENGTH = 24  # pieces that a belt keeps clear of, once it has run into itself
_records = threading.local()


class Laid(NamedTuple):
    rows: Rows
    cost: int
    tunnels: int


def load_kernels() -> None:
    """Load the kernels, which are compiled on first use."""
    bench, rows, places = blank(Workbench), np.zeros((0, 4), np.int64), np.zeros(0, np.int64)
    kernels.seek_belt(bench, rows, rows, rows)
    kernels.seek_branch(bench, 0, places, places, rows)
    kernels.lay_path(bench, 0, 0, False, rows, 1)
    kernels.path_cost(bench, np.zeros(0, np.int16), 0, rows)
    kernels.find_overlaps(bench, 0, False, rows, 0, places)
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

    def measured(self, rows: Rows) -> Laid:
        task = self.task
        return Laid(rows, *kernels.path_cost(self._bench, task.terrain.base_cost, task.costs.underground, rows))

    def lay(self, net: int, laid: Laid) -> None:
        self.laid[net] = laid
        self.cost += laid.cost
        self._stamp(net, laid.rows, 1)

    def rip(self, net: int) -> Laid:
        self._stamp(net, self.laid[net].rows, -1)
        self.cost -= self.laid[net].cost
        return self.laid.pop(net)

    def overlap_places(self, net: int, rise: int = 0) -> list[int]:
        """Where a net overlaps. `rise` makes those places dearer from now on."""
        medium, rows = self.task.demands[net].medium, self.laid[net].rows
        count = kernels.find_overlaps(self._bench, medium, self._guarded[net], rows, rise, self._places)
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
        with self._asking(net, weight, max_cost, max_expansions):
            rows = self._tree(net) if self.task.demands[net].is_fluid else self._belt(net, trail_length)
        return None if rows is None else self.measured(rows)

    def least_cost(self, net: int, max_expansions: int) -> int:
        """On an empty board, a net's lower bound: UNBOUNDED if it has no route, and 0 if the expansions run out."""
        terminals, least = self.task.demands[net].terminals, 0
        with self._asking(net, 1, UNBOUNDED, max_expansions):
            # A tree costs no less than the way from its root to any one terminal.
            for terminal in terminals[1:] or terminals or [()]:
                rows = self._branch(net, terminal, list(terminals[0])) if terminal else self._belt(net, 0)
                if not self.exhaustive:
                    return least
                if rows is None:
                    return UNBOUNDED
                least = max(least, self._bench.cost + (self.task.costs.piece if terminal else 0))
        return least

    def note_self_crossing(self, net: int) -> None:
        """Have a net look out for its own trail if its path runs into itself, which is slower and not exact."""
        places = list(self.task.places(self.path(net)))
        if len(set(places)) < len(places):
            self._self_crossing.add(net)

    def _stamp(self, net: int, rows: Rows, sign: int) -> None:
        medium = self.task.demands[net].medium
        self.overlaps = kernels.lay_path(self._bench, net, medium, self._guarded[net], rows, sign)

    @contextmanager
    def _asking(self, net: int, weight: float, max_cost: int, max_expansions: int) -> Iterator[None]:
        """The searches within share the expansions."""
        demand, barred, query = self.task.demands[net], self.task.terrain.barred, self._query
        self._costs.tunnel, self._costs.weight = self.task.costs.underground + self.surcharges[net], round(100 * weight)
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
    starts = [(s.place, s.heading, ANY if s.turns else STRAIGHT if s.digs else PORT) for s in demand.starts]
    return np.array(starts, np.int64).reshape(-1, 3), np.array(demand.goals, np.int64).reshape(-1, 3)
