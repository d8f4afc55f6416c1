"""A SAT solver that keeps to limits on time and work, and minimises a weighted sum of literals."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf

from pysat.card import ITotalizer
from pysat.solvers import Minicard

from layoutkit.model.control import Control
from layoutkit.model.errors import TimedOutError

_SLICE = 300_000  # propagations between two looks at the clock


@dataclass(slots=True)
class SatBudget:
    """Work that several solvers draw on. It is counted in propagations, so that results repeat."""

    control: Control
    work: float = inf

    def spend(self, work: int) -> None:
        self.work -= work
        self.control.check()
        if self.work < 0:
            raise TimedOutError("SAT used up its share of work.")


class Formula:
    """Clauses in a live solver. Solving raises TimedOutError once the budget is spent.

    Minicard takes at-most constraints as they are, and keeps to a budget at every decision. Glucose overran budgets by
    seconds, and CaDiCaL, with at-most constraints spelt out as clauses, proved less in the same time.
    """

    def __init__(self, budget: SatBudget) -> None:
        self._solver, self._budget = Minicard(), budget
        self._top = self._propagations = 0
        self.add: Callable[[Sequence[int]], None] = self._solver.add_clause

    def variables(self, count: int) -> range:
        self._top += count
        return range(self._top - count + 1, self._top + 1)

    def at_most(self, count: int, literals: Sequence[int]) -> None:
        if len(literals) > count:
            self._solver.add_atmost(literals, count)

    def solve(self, assumptions: Sequence[int]) -> bool:
        slice_ = _SLICE + 20 * len(assumptions)
        while True:
            self._solver.prop_budget(slice_)
            answer: bool | None = self._solver.solve_limited(assumptions, expect_interrupt=True)
            before, self._propagations = self._propagations, self._solver.accum_stats()["propagations"]
            if answer is not None:
                self._budget.work -= self._propagations - before
                return answer
            self._budget.spend(self._propagations - before)

    def true_variables(self) -> set[int]:
        return {literal for literal in self._solver.get_model() if literal > 0}

    def core(self) -> list[int]:
        """The assumptions that the last failure rests on."""
        return list(self._solver.get_core() or ())

    def counter(self, literals: Sequence[int]) -> Callable[[int], int]:
        """Gives, for a number, a literal that is true whenever more of `literals` are."""
        totalizer = ITotalizer(literals, ubound=1, top_id=self._top)
        self._solver.append_formula(totalizer.cnf.clauses)
        self._top = totalizer.top_id

        def more_than(count: int) -> int:
            if count > totalizer.ubound:
                totalizer.increase(ubound=count, top_id=self._top)
                self._solver.append_formula(totalizer.cnf.clauses[len(totalizer.cnf.clauses) - totalizer.nof_new :])
                self._top = totalizer.top_id
            return int(totalizer.rhs[count])

        return more_than

    def check(self) -> None:
        self._budget.spend(0)


class Minimiser:
    """Core-guided search (OLL): each set of penalties that cannot all be avoided raises the lower bound."""

    def __init__(self, formula: Formula, penalties: Iterable[tuple[int, int]], floor: int) -> None:
        self.lower_bound = floor
        self._formula = formula
        self._weights = {literal: weight for literal, weight in penalties if weight}
        self._cores: list[tuple[list[int], int]] = []  # found, but not yet counted over
        self._next: dict[int, tuple[Callable[[int], int], int, int, int]] = {}  # counter, count, size and weight

    def run(self, best: int, found: Callable[[], int]) -> None:
        """Work until nothing can cost less than `best`. `found` reads each model, and gives the best cost so far."""
        while self.lower_bound < best:
            self._formula.check()
            self._forbid_from(best - self.lower_bound)
            if self._formula.solve([-literal for literal in self._weights]):
                best = found()
                self._count_cores()
            elif core := self._trimmed_core():
                self._pay_for([-literal for literal in core])
            else:
                break
        self.lower_bound = best

    def _forbid_from(self, weight: int) -> None:
        for literal in [literal for literal, own in self._weights.items() if own >= weight]:
            self._formula.add([-literal])
            del self._weights[literal]

    def _trimmed_core(self) -> list[int]:
        core = self._formula.core()
        while len(core) > 1:
            self._formula.solve(core)
            before, core = core, self._formula.core()
            if len(core) > 0.95 * len(before):
                break
        return core

    def _pay_for(self, core: list[int]) -> None:
        weight = min(self._weights[literal] for literal in core)
        self.lower_bound += weight
        self._formula.add(core)
        for literal in core:
            self._weights[literal] -= weight
            if not self._weights[literal]:
                del self._weights[literal]
        self._cores.append((core, weight))

    def _count_cores(self) -> None:
        """Charge again for each further penalty of a core. Put off until a model is found, it keeps cores small."""
        for core, weight in self._cores:
            for literal in core:
                if literal in self._next:
                    self._charge(*self._next.pop(literal))
            if len(core) > 1:
                self._charge(self._formula.counter(core), 1, len(core), weight)
        self._cores.clear()

    def _charge(self, more_than: Callable[[int], int], count: int, size: int, weight: int) -> None:
        if count < size:
            literal = more_than(count)
            self._weights[literal] = weight
            self._next[literal] = (more_than, count + 1, size, weight)
