"""The linear program: the most that the outputs can get, if every inserter and splitter shared wisely."""

import math
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ortools.linear_solver import pywraplp

from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.grids import Grid, steam_grids
from layoutkit.verify.flow.network import Worker
from layoutkit.verify.flow.solving import solve
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.topology.work import most_heat

_NOISE = 1e-9
_SLACK = 1e-8  # of a rate that a later solve must keep
ENDLESS = 1e9  # a minute; keeps an input that is piped straight to an output finite
Term = tuple[pywraplp.Variable, float]


class Limit(NamedTuple):
    """Something that is used to the full, where more of it would raise the rate."""

    kind: Literal["lane", "mover", "worker", "pipe", "power", "heat", "sun"]
    tile: Tile
    subject: str  # the item that it moves, or the job that it does
    per_minute: float
    worth: float  # its share of the rate


@dataclass(frozen=True, slots=True)
class Flow:
    share: float  # the least that any output gets of its stated rate, or of 1 a minute where it states none
    supplied: list[float]  # by input port
    delivered: list[float]  # by output port
    made: dict[str, float]
    watts: float  # generated
    limits: list[Limit]
    busy: dict[int, list[float]]  # by worker that can run: the share of its time on each job


class _Goal(NamedTuple):
    terms: list[Term]
    per_minute: float
    spare: bool = False  # machines use the item too, and they come first

    @property
    def shares(self) -> list[Term]:
        return [(variable, weight / self.per_minute) for variable, weight in self.terms]


class Exceptions(NamedTuple):
    """The parts of a network that do not simply run."""

    closed: Set[int]  # nodes that nothing passes
    halted: Set[int]  # entities that stand still
    open_ended: Set[int]  # nodes whose flow is not known, and which are taken to swallow whatever comes
    unrated: Set[str]  # items that are no goal


def solve_flow(spread: Spread, factory: Factory, exceptions: Exceptions, control: Control) -> Flow:
    """Raises all outputs in step, then adds what else can flow."""
    program = _Program(spread, factory, exceptions, control)
    share = program.variable()
    goals = program.goals()
    for goal in [goal for goal in goals if not goal.spare] or goals:
        program.row([*goal.shares, (share, -1)], 0, math.inf)
    if not program.maximise([(share, 1)] if goals else []):
        # Not even the idle draw can be met.
        return Flow(0, [0] * len(factory.inputs), [0] * len(factory.outputs), {}, 0, program.power_limits(), {})
    least, limits = share.solution_value(), program.limits()
    if len(goals) > 1:
        share.SetLb(least * (1 - _NOISE))
        if not program.maximise(term for goal in goals for term in goal.shares):  # lost in rounding
            share.SetLb(0)
            program.maximise([(share, 1)])
        limits = limits if least > _NOISE else program.limits()
    if any(goal.terms is program.exported or goal.terms is program.generated for goal in goals):
        limits = [limit for limit in limits if limit.kind != "power"]
    program.finish(goals)
    return program.flow(least, limits)


class _Program:
    def __init__(self, spread: Spread, factory: Factory, exceptions: Exceptions, control: Control) -> None:
        self.spread, self.network, self.factory = spread, spread.network, factory
        self.closed, self.halted, self.open_ended, self.unrated = exceptions
        self.control = control
        self.solver = pywraplp.Solver.CreateSolver("GLOP")
        self.balances: defaultdict[tuple[int, str], list[Term]] = defaultdict(list)
        self.moved: defaultdict[int, list[Term]] = defaultdict(list)  # by inserter or pump
        self.busy: dict[int, list[Term]] = {}  # by worker: the share of its time on each job
        self.made: defaultdict[str, list[Term]] = defaultdict(list)
        self.bounds: list[tuple[pywraplp.Constraint, Limit]] = []
        self.exported: list[Term] = []  # megawatts
        self.generated: list[Term] = []  # megawatts too, with what the factory draws itself
        self.discarded: list[Term] = []

        self.supplies = [self._attach(self.network.port_nodes(p), p.item, 1) for p in factory.inputs]
        self.deliveries = [self._attach(self.network.port_nodes(p, leaving=True), p.item, -1) for p in factory.outputs]
        self._move_along_arcs()
        self._empty_drains()
        for index, worker in self.network.workers.items():
            self._work(index, worker)
        self._limit_movers()
        self._limit_lanes()
        self._balance_heat()
        for grid in steam_grids(self.network.topology, factory):
            self._balance_power(grid)
        for terms in self.balances.values():
            self.row(terms, 0, 0)

    def variable(self, most: float = math.inf) -> pywraplp.Variable:
        self.control.check()
        return self.solver.NumVar(0, most, "")

    def row(self, terms: Iterable[Term], least: float, most: float, limit: Limit | None = None) -> None:
        self.control.check()
        constraint = self.solver.RowConstraint(least, most, "")
        for variable, weight in terms:
            constraint.SetCoefficient(variable, weight)
        if limit:
            self.bounds.append((constraint, limit))

    def goals(self) -> list[_Goal]:
        """Each output with its stated rate; or, where none states one, each item with the most that could be made."""
        goals = [_Goal(self.made[item], rate) for item, rate in self.factory.made_in_place.items() if rate > 0]
        goals += [_Goal(self.generated, self.factory.load_watts / 1e6)] if self.factory.load_watts else []
        pooled: dict[str, list[Term]] = {}
        for port, terms in zip(self.factory.outputs, self.deliveries, strict=True):
            if port.per_minute:
                goals.append(_Goal(terms, port.per_minute))
            else:
                pooled.setdefault(port.item, []).extend(terms)
        if goals:
            return goals
        if self.factory.stock:  # a mall's chests fill in step
            return [_Goal(terms, self.factory.stock.get(item, 1)) for item, terms in pooled.items()]
        counted = self.network.counted_in_place - self.unrated
        pooled |= {item: terms for item, terms in self.made.items() if item in counted}
        used = {
            item
            for worker in self.network.workers.values()
            for item in self.spread.present[worker.intake]
            if not any(item in job.needs and job.gains(item) for job in worker.duties.jobs[:1])
        }
        goals = [_Goal(terms, sum(r for _, r in self.made[item]) or 1, item in used) for item, terms in pooled.items()]
        spent = {item.burnt_result for item in self.network.topology.game.items.values()}
        if self.exported and pooled.keys() <= spent:  # a power station, which has at most its spent fuel to give
            goals.append(_Goal(self.exported, 1))
        return goals

    def maximise(self, terms: Iterable[Term]) -> bool:
        objective = self.solver.Objective()
        objective.Clear()
        for variable, weight in terms:
            objective.SetCoefficient(variable, objective.GetCoefficient(variable) + weight)
        objective.SetMaximization()
        return solve(self.solver, self.control)

    def finish(self, goals: Iterable[_Goal]) -> None:
        """Keeps what the goals get. Reactors burn whatever the load, and no input is drawn only to be thrown away."""
        burning = [term for reactor in self.network.topology.heat.neighbours for term in self.busy[reactor]]
        if _value(self.discarded) > _NOISE or _value(burning) < len(burning) * (1 - _SLACK):
            for terms, got in [(goal.shares, _value(goal.shares)) for goal in goals]:
                self.row(terms, got * (1 - _SLACK), math.inf)
            self.maximise([*burning, *((variable, -weight) for variable, weight in self.discarded)])

    def limits(self) -> list[Limit]:
        worths = ((abs(row.dual_value()) * (abs(row.ub()) or 1), limit) for row, limit in self.bounds)
        return [limit._replace(worth=worth) for worth, limit in worths if worth > _NOISE]

    def power_limits(self) -> list[Limit]:
        return [limit for _, limit in self.bounds if limit.kind == "power"]

    def flow(self, share: float, limits: list[Limit]) -> Flow:
        generated = 1e6 * _value(self.generated)
        made = {item: rate for item, terms in self.made.items() if (rate := _value(terms)) > _NOISE}
        supplied, delivered = list(map(_value, self.supplies)), list(map(_value, self.deliveries))
        busy = {index: [_value([term]) for term in terms] for index, terms in self.busy.items() if terms}
        return Flow(share, supplied, delivered, made, generated, limits, busy)

    def _attach(self, nodes: Iterable[int], item: str, sign: int) -> list[Term]:
        terms = []
        for node in nodes:
            if node not in self.closed:
                terms.append((self.variable(ENDLESS if sign < 0 else math.inf), 1.0))
                self.balances[node, item].append((terms[-1][0], sign))
        return terms

    def _move_along_arcs(self) -> None:
        for number, arc in enumerate(self.network.arcs):
            if arc.mover in self.halted or arc.tail in self.closed or arc.head in self.closed:
                continue
            for item in sorted(self.spread.delivered(number)):
                variable = self.variable()
                self.balances[arc.tail, item].append((variable, -1))
                self.balances[arc.head, item].append((variable, 1))
                if arc.mover is not None:
                    self.moved[arc.mover].append((variable, 1))
                elif arc.limit < math.inf:
                    self.row([(variable, 1)], 0, arc.limit, Limit("pipe", arc.tile, item, arc.limit, 0))

    def _empty_drains(self) -> None:
        """An output takes away whatever reaches it, though only its own item counts."""
        network = self.network
        counted = {(node, p.item) for p in self.factory.outputs for node in network.port_nodes(p, leaving=True)}
        for node in sorted(self.spread.drains | self.open_ended):
            for item in sorted(self.spread.present[node]):
                if (node, item) not in counted:
                    self.discarded += self._attach([node], item, -1)

    def _work(self, index: int, worker: Worker) -> None:
        jobs = [] if index in self.halted else self.spread.jobs(worker)
        busy = self.busy[index] = [(self.variable(), 1.0) for _ in jobs]
        for job, (variable, _) in zip(jobs, busy, strict=True):
            for item, rate in job.needs.items():
                self.balances[worker.intake, item].append((variable, -rate))
            for item, rate in job.gives.items():
                self.made[item].append((variable, rate))
                if item not in self.network.counted_in_place:
                    self.balances[worker.outlet, item].append((variable, rate))
        if jobs:
            self.row(busy, 0, 1, Limit("worker", self.network.tiles[worker.intake], jobs[0].name, 0, 0))
        if fuels := worker.duties.fuels:
            burnt = {item: self.variable() for item in sorted(self.spread.present[worker.intake] & fuels.keys())}
            for item, variable in burnt.items():
                self.balances[worker.intake, item].append((variable, -1))
            heat = [(variable, -fuels[item] / 60 / (worker.duties.watts or 1)) for item, variable in burnt.items()]
            self.row([*busy, *heat], 0, 0)

    def _limit_movers(self) -> None:
        entities = self.network.topology.layout.entities
        for index, terms in self.moved.items():
            rate, entity = self.network.movers[index].per_minute, entities[index]
            if index in self.busy:  # a burner inserter is as busy as it is fuelled
                self.row([*terms, *((variable, -rate) for variable, _ in self.busy[index])], 0, 0)
            else:
                self.row(terms, 0, rate, Limit("mover", (entity.x, entity.y), entity.name, rate, 0))

    def _limit_lanes(self) -> None:
        runs = self.network.runs
        for node, capacity in enumerate(self.spread.capacities):
            items = sorted(self.spread.useful[node])
            if entering := [term for item in items for term in self.balances[node, item] if term[1] > 0]:
                self.row(entering, 0, capacity, Limit("lane", runs.starts[node], items[0], capacity, 0))

    def _balance_heat(self) -> None:
        """What reactors give with all their neighbours burning. How far heat gets is left to the simulator."""
        topology, workers = self.network.topology, self.network.workers
        for number, members in enumerate(topology.heat.members):
            drawn: list[Term] = []
            for index in (index for index in members if index in workers):
                watts = (
                    -most_heat(topology, index) if index in topology.heat.neighbours else workers[index].duties.watts
                )
                drawn += [(variable, watts / 1e6) for variable, _ in self.busy[index]]
            if drawn and not topology.heat.has_endless_heat(number):
                first = topology.layout.entities[members[0]]
                self.row(drawn, -math.inf, 0, Limit("heat", (first.x, first.y), first.name, 0, 0))

    def _balance_power(self, grid: Grid) -> None:
        network = self.network
        spare = self.variable()
        self.exported.append((spare, 1))
        drawn = [(spare, 1.0)]
        for index in grid.members:
            if index in network.workers:
                drawn += [(variable, network.workers[index].duties.watts / 1e6) for variable, _ in self.busy[index]]
            elif mover := network.movers.get(index):
                drawn += [(variable, mover.watts / mover.per_minute / 1e6) for variable, _ in self.moved.get(index, ())]
        self.generated += [(variable, -weight) for variable, weight in drawn if weight < 0]
        entities, generators = network.topology.layout.entities, network.topology.game.generators
        first = next((entities[i] for i in grid.members if entities[i].name in generators), entities[grid.members[0]])
        if grid.solar_watts:
            sun = self.variable()
            self.row([(sun, 1)], 0, grid.solar_watts / 1e6, Limit("sun", (first.x, first.y), first.name, 0, 0))
            self.generated.append((sun, 1))
            drawn.append((sun, -1))
        idle = grid.idle_watts / 1e6
        self.row(drawn, -idle, -idle, Limit("power", (first.x, first.y), first.name, 0, 0))


def _value(terms: Iterable[Term]) -> float:
    return float(sum(variable.solution_value() * weight for variable, weight in terms))
