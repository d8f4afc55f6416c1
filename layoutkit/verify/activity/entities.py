"""The activity of a whole factory, entity by entity."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from statistics import fmean

from layoutkit.game.prototypes import Other
from layoutkit.model.activity import Activity, Basis, EntityActivity, Watts
from layoutkit.model.factory import Port
from layoutkit.model.simulation import Simulation
from layoutkit.verify.activity.passing import Passing, summed
from layoutkit.verify.activity.traffic import Traffic
from layoutkit.verify.activity.workload import Workload, evened, exchange, simulated_shares, workload
from layoutkit.verify.check import port_rates
from layoutkit.verify.examination import Examination
from layoutkit.verify.topology.sun import MEAN_LIGHT, modelled_panels, solar_field

_NO_WORK = Workload({}, Traffic({}, [], []), unmet=False)


def simulated_activity(seen: Examination, simulation: Simulation) -> Activity:
    """Machines and ports are as simulated. What belts and inserters move between them is worked out from that."""
    inputs, outputs = simulation.inputs, simulation.outputs
    if not (simulation.machines or inputs or outputs or simulation.generated_watts):
        return unrated_activity(seen)
    solar = _solar_watts(seen, simulation.generated_watts)
    shares = simulated_shares(seen.spread, simulation, sum(own.mean for own in solar.values()))
    return _activity(seen, workload(seen.spread, shares, inputs, outputs), "simulated", inputs, outputs, solar)


def checked_activity(seen: Examination, basis: Basis = "best case") -> Activity:
    """At the most that the flow check allows, with power where poles are missing. If nothing flows, no rates."""
    flow = seen.flow_if_running
    if not (any(flow.supplied) or flow.made or flow.watts):
        return unrated_activity(seen)
    inputs, outputs = port_rates(seen, flow)
    even = evened(seen.spread, flow.busy)
    # Of the many ways to the same rates, the check may have found one that favours some machines, or some inputs.
    for shares, fed in ((even, inputs), (even, _pooled(inputs)), (flow.busy, inputs)):
        if not (work := workload(seen.spread, shares, fed, outputs)).unmet:
            break
    return _activity(seen, work, basis, fed, outputs, _solar_watts(seen, flow.watts))


def _solar_watts(seen: Examination, generated: float) -> dict[int, Watts]:
    """By panel. They go before engines, and give less than the light allows only where less is generated in all."""
    lit = modelled_panels(seen.topology, seen.factory) & seen.topology.power.networks_of.keys()
    peaks = {index: solar_field(seen.topology, seen.factory, [index]).peak_watts for index in lit}
    share = min(MEAN_LIGHT, generated / (sum(peaks.values()) or 1))
    return {index: Watts(0, share * peak, peak) for index, peak in peaks.items()}


def _pooled(inputs: Sequence[Port]) -> tuple[Port, ...]:
    """With the rate of each item divided equally among its ports."""
    rates: dict[str, list[float]] = defaultdict(list)
    for port in inputs:
        rates[port.item] += [] if port.per_minute is None else [port.per_minute]
    return tuple(
        p if p.per_minute is None else p.model_copy(update={"per_minute": fmean(rates[p.item])}) for p in inputs
    )


def unrated_activity(seen: Examination) -> Activity:
    """Only which items each entity handles, and the power that it can draw."""
    inputs, outputs = (
        tuple(port.model_copy(update={"per_minute": None}) for port in ports)
        for ports in (seen.factory.inputs, seen.factory.outputs)
    )
    return _activity(seen, _NO_WORK, None, inputs, outputs, {})


def _activity(
    seen: Examination,
    work: Workload,
    basis: Basis | None,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    solar: Mapping[int, Watts],
) -> Activity:
    unknown = seen.unrated.feeding if basis else set(range(len(seen.spread.network.tiles)))
    reader = _ActivityReader(seen, work, Passing(seen.spread, work.traffic, inputs), unknown, solar)
    entities = {(e.name, e.x, e.y): reader.read(i) for i, e in enumerate(seen.control.watching(seen.layout.entities))}
    return Activity(basis, entities, tuple(inputs), tuple(outputs))


class _ActivityReader:
    def __init__(
        self, seen: Examination, work: Workload, passing: Passing, unknown: Set[int], solar: Mapping[int, Watts]
    ) -> None:
        self._spread, self._network, self._topology = seen.spread, seen.spread.network, seen.topology
        self._work, self._passing, self._solar = work, passing, solar
        self._unknown = unknown  # the nodes that have no rate

    def read(self, index: int) -> EntityActivity:
        entity = self._topology.layout.entities[index]
        if index in self._network.movers:
            return self._mover(index)
        if index in self._network.workers:
            return self._worker(index)
        if entity.name in self._topology.game.belts:
            return self._belt(index)
        nodes = self._network.nodes_at((entity.x, entity.y))
        moves = summed(map(self._passing.through, nodes))
        return self._with_power(index, EntityActivity(self._unknown.isdisjoint(nodes), moves=moves))

    def _belt(self, index: int) -> EntityActivity:
        runs = self._network.runs
        tiles = [tile for tile in self._topology.layout.entities[index].tiles() if tile in runs.into]
        if not tiles:
            return EntityActivity()
        lanes = [summed(side) for side in zip(*map(self._passing.lanes, tiles), strict=True)]
        capacity = self._spread.capacities[runs.into[tiles[0]][0]] * len(tiles)
        loads = tuple(min(1, sum(lane.values()) / capacity) for lane in lanes)
        rated = all(self._unknown.isdisjoint(runs.into[tile]) for tile in tiles)
        return EntityActivity(rated, moves=summed(lanes), load=sum(loads) / 2, lane_loads=loads)

    def _mover(self, index: int) -> EntityActivity:
        mover, moves = self._network.movers[index], self._passing.moved_by(index)
        load = min(1, sum(moves.values()) / mover.per_minute)
        fuel = self._worker(index).uses if index in self._network.workers else {}
        rated = self._work is not _NO_WORK and self._unknown.isdisjoint(self._passing.nodes_of(index))
        return self._with_power(index, EntityActivity(rated, uses=fuel, moves=moves, load=load), mover.watts)

    def _worker(self, index: int) -> EntityActivity:
        worker = self._network.workers[index]
        jobs, known = self._spread.jobs(worker), self._work.shares.get(index)
        shares = known or [0.0] * len(jobs)
        uses, makes = exchange(self._spread, worker, shares)
        rated = known is not None and worker.outlet not in self._unknown
        job = jobs[shares.index(max(shares))].name if jobs else None
        load, watts = min(1, sum(shares)), worker.duties.watts
        activity = EntityActivity(rated, job, uses, makes, load=load)
        if watts < 0:
            return replace(activity, generates=Watts(0, -watts * load, -watts))
        return self._with_power(index, activity, watts)

    def _with_power(self, index: int, activity: EntityActivity, working: float | None = None) -> EntityActivity:
        """`working` is the draw at full load, on top of the drain."""
        game = self._topology.game
        if self._topology.layout.entities[index].name not in game.entities:
            return activity
        kind = self._topology.kind(index, game.entities)
        if index in self._solar:
            return replace(activity, generates=self._solar[index])
        if isinstance(kind, Other) and kind.max_watts:
            return replace(activity, rated=False, generates=Watts(most=kind.max_watts))
        if kind.energy.source != "electric":
            return activity
        if working is not None:
            load = activity.load or 0
        else:  # what is not modelled is taken to be on, and a machine with nothing to do to be off
            working, load = kind.energy.watts, kind.name in game.others or kind.name in game.beacons
        idle = kind.energy.drain + working * (kind.name in game.beacons)
        draws = Watts(idle, kind.energy.drain + working * load, kind.energy.drain + working)
        return replace(activity, draws=draws) if draws.most else activity
