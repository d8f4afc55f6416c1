"""Optimal routes by SAT, or the nets that rule each other out."""

from collections.abc import Sequence
from contextlib import suppress
from math import gcd, inf

from layoutkit.model.errors import TimedOutError
from layoutkit.route.sat.encoding import Encoding
from layoutkit.route.sat.formula import Formula, Minimiser, SatBudget
from layoutkit.route.sat.graph import MAX_MOVES, Graph, graph_of
from layoutkit.route.sat.moves import Moves
from layoutkit.route.task import Path, SolverOutcome, Task

WORK_PER_MOVE = 150  # encoding a move takes about as long as this many propagations


def solve_exactly(
    task: Task, budget: SatBudget, known: Sequence[Path] | None = None, any_will_do: bool = False
) -> SolverOutcome:
    """The best routes that the budget finds, which are no worse than `known`.

    Each round encodes the routes within some slack of each net's cheapest. The slack grows until it holds the best.
    """
    search = _SlackSearch(task, budget, known, any_will_do)
    with suppress(TimedOutError):
        search.run()
    proven = bool(search.clashing) or search.lower_bound >= search.cost
    return SolverOutcome(search.paths, search.lower_bound, search.clashing, proven)


class _SlackSearch:
    def __init__(self, task: Task, budget: SatBudget, known: Sequence[Path] | None, any_will_do: bool) -> None:
        self._task, self._budget, self._any_will_do = task, budget, any_will_do
        self.paths = known
        self.cost: float = sum(map(task.cost, known)) if known else inf
        self.lower_bound = 0
        self.clashing: tuple[int, ...] = ()

    def run(self) -> None:
        costs, slack = self._task.costs, 0
        grain = gcd(costs.piece, costs.curve, costs.underground, *set(self._task.terrain.base_cost.tolist()))
        while self.lower_bound < self.cost and not self.clashing and not (self.paths and self._any_will_do):
            graphs = self._graphs(slack)
            least = sum(graph.least for graph in graphs)
            self.lower_bound = max(self.lower_bound, least)
            if hopeless := [net for net, graph in enumerate(graphs) if not graph.moves]:
                self.clashing = (hopeless[0],)
            elif least < self.cost:
                self._round(graphs, inf if all(graph.complete for graph in graphs) else least + slack + grain)
            detour = costs.underground + 2 * costs.piece
            slack = int(min(max((4 if self.paths else 2) * slack, detour), self.cost - least - grain))

    def _graphs(self, slack: int) -> list[Graph]:
        graphs, size = [], 0
        for demand in self._task.demands:
            graphs.append(graph_of(Moves(self._task, demand), self._budget.control, slack))
            size += len(graphs[-1].moves)
            self._budget.spend(WORK_PER_MOVE * len(graphs[-1].moves))
            if size > MAX_MOVES:
                raise TimedOutError("The problem is too large for SAT.")
        return graphs

    def _round(self, graphs: Sequence[Graph], beyond: float) -> None:
        """Find the best routes in the graphs. Any that they leave out cost at least `beyond`."""
        formula = Formula(self._budget)
        encoding = Encoding(self._task, graphs, formula)

        def found() -> int:
            paths = encoding.paths()
            if (cost := sum(map(self._task.cost, paths))) < self.cost:
                self.paths, self.cost = paths, cost
            return int(self.cost)

        if self.paths is None:
            if not formula.solve(encoding.wanted):
                self._blame(graphs, encoding, formula, beyond)
                return
            found()
            if self._any_will_do:
                return
        for wanted in encoding.wanted:
            formula.add([wanted])
        minimiser = Minimiser(formula, encoding.penalties, sum(graph.least for graph in graphs))
        try:
            minimiser.run(int(self.cost), found)
        finally:
            self.lower_bound = int(max(self.lower_bound, min(minimiser.lower_bound, beyond)))

    def _blame(self, graphs: Sequence[Graph], encoding: Encoding, formula: Formula, beyond: float) -> None:
        """Name the nets that clash, unless more slack might help them. Then drop each that is not needed for it."""
        core = sorted(map(encoding.wanted.index, formula.core()))
        if not all(graphs[net].complete for net in core):
            self.lower_bound = int(max(self.lower_bound, beyond))
            return
        self.clashing = tuple(core)
        for suspect in core:
            others = tuple(net for net in self.clashing if net != suspect)
            if others and not formula.solve([encoding.wanted[net] for net in others]):
                self.clashing = others
