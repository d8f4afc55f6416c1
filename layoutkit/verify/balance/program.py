"""All the steady states of a graph as one mixed-integer program, which covers every way in which belts can back up."""

from typing import Any

import numpy as np
from ortools.linear_solver import pywraplp

from layoutkit.model.control import Control
from layoutkit.verify.balance.graph import BeltGraph
from layoutkit.verify.balance.trials import Loads
from layoutkit.verify.flow.solving import solve

_MARGIN = 1e-4  # of a belt: the least that counts as a difference, well above the solver's tolerance
_WORK = 400_000  # nodes of the search tree, times edges


class SteadyStates:
    """An edge is starved, backed up, or else full."""

    def __init__(self, graph: BeltGraph) -> None:
        self.exhausted = False  # whether the search ruled out every state
        self._graph, self._solver = graph, pywraplp.Solver.CreateSolver("SCIP")
        solver = self._solver
        self._flows = [solver.NumVar(0, float(capacity), "") for capacity in graph.capacities]
        self._starved, self._backed = ([solver.BoolVar("") for _ in self._flows] for _ in range(2))
        self._offered = [self._load(port, self._backed) for port in graph.inputs]
        self._accepted = [self._load(port, self._starved) for port in graph.outputs]
        for edge, capacity in enumerate(graph.capacities):
            solver.Add(self._starved[edge] + self._backed[edge] <= 1)
            solver.Add(self._flows[edge] >= float(capacity) * (1 - self._starved[edge] - self._backed[edge]))
        for fork in graph.forks:
            solver.Add(self._sum(fork.ins) == self._sum(fork.outs))
            jammed = solver.BoolVar("")
            self._share(fork.ins, self._backed, jammed, prefers=fork.prefers_in)
            self._share(fork.outs, self._starved, 1 - jammed, prefers=fork.prefers_out)

    def _sum(self, edges: tuple[int, ...]) -> Any:
        return self._solver.Sum([self._flows[edge] for edge in edges])

    def _load(self, port: tuple[int, ...], held: list[Any]) -> Any:
        """A port passes its whole load unless the graph holds it back."""
        load = self._solver.NumVar(0, float(self._graph.full(port)), "")
        for edge in port:
            self._solver.Add(self._flows[edge] <= load)
            if self._graph.capacities[edge] == self._graph.full(port):
                self._solver.Add(self._flows[edge] >= load - held[edge])
        return load

    def _share(self, edges: tuple[int, ...], wanting: list[Any], may_want: Any, *, prefers: bool) -> None:
        """A side that wants more has no less than the other. If it is preferred, the other has nothing."""
        for edge in edges:
            self._solver.Add(wanting[edge] <= may_want)
        if prefers:
            self._solver.Add(self._flows[edges[1]] <= 1 - wanting[edges[0]])
        elif len(edges) == 2:
            for edge, other in (edges, edges[::-1]):
                self._solver.Add(self._flows[other] - self._flows[edge] <= 1 - wanting[edge])

    def want_uneven_outputs(self) -> None:
        """With all outputs open."""
        solver, ports = self._solver, self._graph.outputs
        for load in self._accepted:
            load.SetLb(load.ub())
        mean = self._sum(sum(ports, ())) * (1 / len(ports))
        above = [solver.BoolVar("") for _ in ports]
        solver.Add(solver.Sum(above) == 1)
        for port, chosen in zip(ports, above, strict=True):
            solver.Add(self._sum(port) - mean >= _MARGIN - 3 * (1 - chosen))

    def want_lost_throughput(self) -> None:
        passed = self._sum(sum(self._graph.outputs, ())) * (1 / self._graph.lanes)
        for loads in (self._offered, self._accepted):
            self._solver.Add(self._solver.Sum(loads) >= passed + _MARGIN)

    def find(self, control: Control) -> tuple[Loads, Loads] | None:
        """What is offered and accepted in a state that is wanted."""
        self._solver.SetSolverSpecificParametersAsString(
            f"limits/totalnodes = {_WORK // len(self._flows)}\nseparating/maxrounds = 0\nseparating/maxroundsroot = 0"
        )
        if not solve(self._solver, control):
            self.exhausted = self._solver.nodes() < _WORK // len(self._flows)
            return None
        offered, accepted = ([[load.solution_value()] for load in each] for each in (self._offered, self._accepted))
        return np.array(offered), np.array(accepted)
