"""A linear programme with an exact answer: GLOP chooses the basis, and elimination in fractions gives its values."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from ortools.linear_solver import pywraplp

from layoutkit.model.errors import NoSolutionError

Key = TypeVar("Key", bound=Hashable)

_PARAMETERS = "use_preprocessing: false primal_feasibility_tolerance: 1e-11 dual_feasibility_tolerance: 1e-10"


@dataclass(frozen=True, slots=True)
class Column:
    """A variable that is not negative: its cost, and what one unit of it adds to each row."""

    cost: float
    rows: Mapping[str, Fraction]


def minimise(columns: Mapping[Key, Column], totals: Mapping[str, Fraction]) -> dict[Key, Fraction] | None:
    """The cheapest values that give each row its total (0 by default), without the zeros. None if there are none."""
    scale = max(totals.values())
    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.SetSolverSpecificParametersAsString(_PARAMETERS)
    names = sorted({row for column in columns.values() for row in column.rows} | totals.keys())
    rows = {name: solver.Constraint(*[float(totals.get(name, 0) / scale)] * 2) for name in names}
    variables = {key: solver.NumVar(0, solver.infinity(), "") for key in columns}
    for key, column in columns.items():
        solver.Objective().SetCoefficient(variables[key], column.cost)
        for name, amount in column.rows.items():
            rows[name].SetCoefficient(variables[key], float(amount))
    status = solver.Solve()
    if status in (solver.INFEASIBLE, solver.UNBOUNDED):
        return None
    if status == solver.OPTIMAL:
        basis = {key: columns[key] for key, variable in variables.items() if variable.basis_status() == solver.BASIC}
        values = _eliminate(basis, totals)
        if values is not None and all(value >= 0 for value in values.values()):
            return {key: values[key] for key in basis if values[key]}
    raise NoSolutionError("The rates are too far apart to balance exactly. Plan the smallest targets by themselves.")


def _eliminate(basis: Mapping[Key, Column], totals: Mapping[str, Fraction]) -> dict[Key, Fraction] | None:
    """Sparse Gauss-Jordan elimination. Each equation holds its total under None."""
    by_row: dict[str, dict[Key | None, Fraction]] = {name: {None: total} for name, total in totals.items()}
    for key, column in basis.items():
        for name, amount in column.rows.items():
            if amount:
                by_row.setdefault(name, {})[key] = amount
    waiting = list(by_row.values())
    solved: dict[Key, dict[Key | None, Fraction]] = {}
    while waiting:
        waiting.sort(key=len, reverse=True)
        equation = waiting.pop()
        pivot = next((key for key in equation if key is not None), None)
        if pivot is None:
            if equation.get(None):
                return None
            continue
        lead = equation.pop(pivot)
        equation = {key: amount / lead for key, amount in equation.items()}
        for other in (*waiting, *solved.values()):
            if factor := other.pop(pivot, 0):
                for term, amount in equation.items():
                    other[term] = other.get(term, 0) - factor * amount
                    if not other[term]:
                        del other[term]
        solved[pivot] = equation
    return {key: solved.get(key, {}).get(None, Fraction(0)) for key in basis}
