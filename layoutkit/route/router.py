"""A task's nets on the board: route one, lay it, lift it again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from layoutkit.route import calls
from layoutkit.route.board import BOARD, NO_OPEN_PIPE, NO_PIPE, OWNER, SURFACE, reset
from layoutkit.route.frontier import ANY, MAX_AIMS, MAX_STEPS, PORT, SEARCH, STRAIGHT, UNBOUNDED
from layoutkit.route.regions import flood
from layoutkit.route.task import Demand, Path, Task

Rows = NDArray[np.int64]

_CALL_WORK = 300  # a search from Python costs as much as this many expansions before it begins
_MEMORY = 24  # pieces that a belt keeps clear of, once it has run into itself
(_MAX_NODES,), (_MAX_COST,) = SEARCH["nodes"].shape, SEARCH["buckets"].shape
_records = threading.local()


class Laid(NamedTuple):
    rows: Rows
    cost: int
    tunnels: int


class Router:
    """Only one is live on a thread at a time, as they share that thread's board."""

    def __init__(self, task: Task, weight: float, seed: int) -> None:
        if not hasattr(_records, "board"):
            _records.board, _records.search = np.zeros(1, BOARD), np.zeros(1, SEARCH)
            _records.rows = np.zeros((MAX_STEPS, 4), np.int64)
        self.task, self.weight, self.random = task, weight, Random(seed)
        self.laid: dict[int, Laid] = {}
        self.surcharges = [0] * len(task.demands)  # on each net's tunnels, to keep it within a limit
        self.cost = self.clashes = self.work = 0
        self.exhaustive = True  # whether the latest search saw all that it needed to
        self._board, self._search, self._rows = _records.board, _records.search, _records.rows
        self._query, self._places = np.zeros(calls.NODES + 1, np.int64), np.zeros(256, np.int64)
        self._guarded = [any(goal.guarded for goal in demand.goals) for demand in task.demands]
        self._ends = [_ends_of(demand) for demand in task.demands]
        self._limits = {net: d.max_tunnels for net, d in enumerate(task.demands) if d.max_tunnels is not None}
        self._wary: set[int] = set()
        board = self._board.view(np.recarray)[0]
        reset(board, *task.terrain.size, 0)
        for name in ("piece", "tunnel_tile", "estimate"):
            board.costs[name] = task.prices.piece
        board.costs["curve"] = task.prices.curve
        size = len(task.terrain.barred)
        self._barred, self.toll = board.barred[:size], board.toll[:size]
        self.prices, self._owners = board.prices[:, :size], board.layers[OWNER]
        self._barred[:], self.toll[:] = task.terrain.barred, task.terrain.toll

    @staticmethod
    def compile() -> None:
        """Load the kernels, which are compiled on first use."""
        board, search, rows, places = (
            np.zeros(1, BOARD),
            np.zeros(1, SEARCH),
            np.zeros((0, 4), np.int64),
            np.zeros(0, np.int64),
        )
        query = np.zeros(calls.NODES + 1, np.int64)
        calls.seek_belt(board, search, query, rows, rows, rows)
        calls.seek_branch(board, search, query, 0, places, places, rows)
        calls.lay_path(board, search, 0, False, False, rows, 1)
        calls.path_cost(board, np.zeros(0, np.int16), 0, rows)
        calls.find_clashes(board, False, False, rows, 0, places)
        flood(np.zeros(0, np.int32), np.zeros(0, np.int32), 0, 0)

    def path(self, net: int) -> Path:
        return list(map(tuple, self.laid[net].rows.tolist()))

    def paths(self) -> list[Path]:
        return [self.path(net) for net in range(len(self.task.demands))]

    def reprice(self, overlap: int) -> None:
        """Forget past clashes, and give every overlap one price."""
        self.prices[:] = min(overlap, calls.MAX_PRICE)
        self.toll[:] = self.task.terrain.toll

    def measured(self, rows: Rows) -> Laid:
        return Laid(rows, *calls.path_cost(self._board, self.task.terrain.toll, self.task.prices.underground, rows))

    def lay(self, net: int, laid: Laid) -> None:
        self.laid[net] = laid
        self.cost += laid.cost
        self._stamp(net, laid.rows, 1)

    def lift(self, net: int) -> Laid:
        self._stamp(net, self.laid[net].rows, -1)
        self.cost -= self.laid[net].cost
        return self.laid.pop(net)

    def clash_places(self, net: int, rise: int = 0) -> list[int]:
        """Where a net clashes. `rise` makes those places dearer from now on."""
        fluid, rows = self.task.demands[net].is_fluid, self.laid[net].rows
        count = calls.find_clashes(self._board, fluid, self._guarded[net], rows, rise, self._places)
        return self._places[:count].tolist() if count else []

    def standing_on(self, laid: Laid) -> set[int]:
        """Nets that stand where the steps of a path begin: most of those that it would clash with, found quickly."""
        return set((self._owners[laid.rows[:, 0]] - 1).tolist()) - {-1}

    def over_limit(self) -> list[int]:
        """The nets that take part in breaking a limit on tunnels."""
        total = self.task.max_tunnels
        if total is not None and sum(laid.tunnels for laid in self.laid.values()) > total:
            return [net for net, laid in self.laid.items() if laid.tunnels]
        return [net for net, most in self._limits.items() if net in self.laid and self.laid[net].tunnels > most]

    def find(self, net: int, weight: float, limit: int = UNBOUNDED, patience: int = UNBOUNDED) -> Laid | None:
        """A path for a net that is not laid, at the board's prices. It may clash, even with itself."""
        demand = self.task.demands[net]
        with self._asking(net, weight, limit, patience):
            rows = self._tree(net) if demand.is_fluid else self._belt(net, _MEMORY if net in self._wary else 0)
        return None if rows is None else self.measured(rows)

    def least_cost(self, net: int, patience: int) -> int:
        """On an empty board, a net's lower bound: UNBOUNDED if it has no route, and 0 if patience runs out."""
        terminals, least = self.task.demands[net].terminals, 0
        with self._asking(net, 1, UNBOUNDED, patience):
            # A tree costs no less than the way from its root to any one terminal.
            for terminal in terminals[1:] or terminals or [()]:
                rows = self._branch(net, terminal, list(terminals[0])) if terminal else self._belt(net, 0)
                if not self.exhaustive:
                    return least
                if rows is None:
                    return UNBOUNDED
                least = max(least, int(self._query[calls.COST]) + (self.task.prices.piece if terminal else 0))
        return least

    def make_wary(self, net: int) -> None:
        """Have a net look out for its own trail if its path runs into itself, which is slower and not exact."""
        places = list(self.task.places(self.path(net)))
        if len(set(places)) < len(places):
            self._wary.add(net)

    def _stamp(self, net: int, rows: Rows, sign: int) -> None:
        fluid = self.task.demands[net].is_fluid
        self.clashes = calls.lay_path(self._board, self._search, net, fluid, self._guarded[net], rows, sign)

    @contextmanager
    def _asking(self, net: int, weight: float, limit: int, patience: int) -> Iterator[None]:
        demand, barred = self.task.demands[net], self.task.terrain.barred
        tunnel = self.task.prices.underground + self.surcharges[net]
        self._query[: calls.COST] = demand.reach, tunnel, round(100 * weight), 0, limit, patience
        for place, lifted in demand.opened.items():
            self._barred[place] = int(barred[place]) & ~lifted
        try:
            yield
        finally:
            self.work += patience - int(self._query[calls.PATIENCE]) + _CALL_WORK
            for place in demand.opened:
                self._barred[place] = barred[place]

    def _rows_found(self, count: int) -> Rows | None:
        patience, cost, nodes = self._query[calls.PATIENCE :].tolist()
        self.exhaustive = patience > 0 and nodes < _MAX_NODES and (count < 0 or cost < _MAX_COST)
        if count == MAX_STEPS:
            self.exhaustive, count = False, -1
        return None if count < 0 else self._rows[:count].copy()

    def _belt(self, net: int, memory: int) -> Rows | None:
        self._query[calls.MEMORY] = memory
        return self._rows_found(calls.seek_belt(self._board, self._search, self._query, *self._ends[net], self._rows))

    def _branch(self, net: int, terminal: tuple[int, ...], tree: list[int]) -> Rows | None:
        firsts, joinable = np.array(terminal[: MAX_AIMS // 2], np.int64), np.array(tree, np.int64)
        count = calls.seek_branch(self._board, self._search, self._query, net, firsts, joinable, self._rows)
        return self._rows_found(count)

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
        """The first branch, with the pipe that it ends on. The kernel takes that pipe as laid, so it is priced here."""
        options = []
        for place in root:
            if (rows := self._next_branch(net, waiting, [place])) is not None:
                pipe, clashes = np.array([[place, 0, 0, 0]], np.int64), self.clashes
                self._stamp(net, pipe, 1)
                rent = int(self.toll[place]) + (self.clashes - clashes) * int(self.prices[SURFACE, place])
                self._stamp(net, pipe, -1)
                options.append((self._query[calls.COST] + rent, place, np.vstack([pipe, rows])))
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
