"""How busy each machine is, what it then uses and makes, and the traffic that follows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from layoutkit.model.factory import Port
from layoutkit.model.simulation import Simulation
from layoutkit.verify.activity.traffic import Terminal, Traffic, route_traffic
from layoutkit.verify.flow.network import Worker
from layoutkit.verify.flow.program import ENDLESS
from layoutkit.verify.flow.spread import Spread

Shares = Mapping[int, Sequence[float]]
"""By worker, the share of its time on each of the jobs that it takes up."""

_ROUNDING = 1e-3
_READING_ERROR = 0.1  # the most by which a share of time is put right, where several jobs make one item
_TRACE = 1e-12  # a share that was rounded to nothing, as a landing pad's is, can still be scaled


@dataclass(frozen=True, slots=True)
class Workload:
    shares: Shares
    traffic: Traffic  # its first sources and sinks are the ports
    unmet: bool  # some machine or output cannot get what it takes, or an inserter would have too much to do


def simulated_shares(spread: Spread, simulation: Simulation, solar_watts: float = 0) -> Shares:
    """A simulation has no share for engines, which divide what panels leave, nor for pumps and burner inserters."""
    network = spread.network
    machines = {(machine.x, machine.y): machine for machine in simulation.machines}
    capacity = sum(max(0, -worker.duties.watts) for worker in network.workers.values())
    shares = {}
    for index, worker in network.workers.items():
        if machine := machines.get(network.tiles[worker.intake]):
            jobs = spread.jobs(worker)
            shares[index] = [machine.working * (len(jobs) == 1 or job.name == machine.recipe) for job in jobs]
        elif worker.duties.watts < 0:
            shares[index] = [min(1, max(simulation.generated_watts - solar_watts, 0) / capacity)]
    return _calibrated(spread, shares, simulation)


def _calibrated(spread: Spread, shares: Shares, simulation: Simulation) -> Shares:
    """The simulator reads rates more finely than shares of time, so each job is scaled to what it was seen to make."""
    shares = {index: [max(share, _TRACE) for share in own] for index, own in shares.items()}
    jobs = {index: spread.jobs(spread.network.workers[index]) for index in shares}
    made: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))  # by item, then job
    for index, own in shares.items():
        for job, share in zip(jobs[index], own, strict=True):
            for item, rate in job.gives.items():
                made[item][job.name] += share * rate
    factors: dict[str, float] = {}
    for item, rates in sorted(made.items(), key=lambda entry: len(entry[1])):
        unscaled = [name for name, rate in rates.items() if rate and name not in factors]
        others = sum(rate * factors.get(name, 0) for name, rate in rates.items())
        if unscaled and item in simulation.produced_per_minute:
            factor = (simulation.produced_per_minute[item] - others) / sum(rates[name] for name in unscaled)
            factors |= dict.fromkeys(unscaled, factor if len(rates) == 1 or abs(factor - 1) < _READING_ERROR else 1)
    return {
        index: [share * factors.get(job.name, 1) for job, share in zip(jobs[index], own, strict=True)]
        for index, own in shares.items()
    }


def evened(spread: Spread, shares: Shares) -> Shares:
    """With machines that are alike equally busy. The flow check is free to leave some of them idle."""
    alike: dict[str, list[int]] = defaultdict(list)
    for index in shares:
        worker = spread.network.workers[index]
        alike[repr((spread.jobs(worker), worker.duties.watts))].append(index)
    even: dict[int, list[float]] = {}
    for group in alike.values():
        means = [fmean(job) for job in zip(*(shares[index] for index in group), strict=True)]
        even |= dict.fromkeys(group, means)
    return even


def exchange(spread: Spread, worker: Worker, shares: Sequence[float]) -> tuple[dict[str, float], dict[str, float]]:
    """What a worker uses, fuel included, and what it makes."""
    uses: dict[str, float] = defaultdict(float)
    makes: dict[str, float] = defaultdict(float)
    for job, share in zip(spread.jobs(worker), shares, strict=True):
        for total, rates in ((uses, job.needs), (makes, job.gives)):
            for item, rate in rates.items():
                total[item] += share * rate
    fuels = sorted(spread.present[worker.intake] & worker.duties.fuels.keys())
    for item in fuels:
        uses[item] += 60 * sum(shares) * worker.duties.watts / worker.duties.fuels[item] / len(fuels)
    return dict(uses), dict(makes)


def workload(spread: Spread, shares: Shares, inputs: Sequence[Port], outputs: Sequence[Port]) -> Workload:
    """An offshore pump without a share, and an input without a rate, give what is asked of them."""
    network = spread.network
    sources = [
        Terminal(network.port_nodes(p), p.item, ENDLESS if p.per_minute is None else p.per_minute) for p in inputs
    ]
    sinks = [Terminal(network.port_nodes(p, leaving=True), p.item, p.per_minute or 0) for p in outputs]
    pumps = {}
    for index, worker in network.workers.items():
        if index in shares:
            uses, makes = exchange(spread, worker, shares[index])
            sources += [Terminal([worker.outlet], item, rate) for item, rate in makes.items()]
            sinks += [Terminal([worker.intake], item, rate) for item, rate in uses.items()]
        elif network.topology.layout.entities[index].name in network.topology.game.pumps:
            pumps[index] = len(sources)
            sources += [Terminal([worker.outlet], *gift, optional=True) for gift in worker.duties.jobs[0].gives.items()]
    traffic = route_traffic(spread, sources, sinks)

    moved: dict[int, float] = defaultdict(float)
    for number, rates in traffic.along.items():
        if (mover := network.arcs[number].mover) is not None:
            moved[mover] += sum(rates.values()) / network.movers[mover].per_minute
    short = (sum(got) < sink.per_minute * (1 - _ROUNDING) for sink, got in zip(sinks, traffic.taken, strict=True))
    pumped = {index: [traffic.given[n][0] / sources[n].per_minute] for index, n in pumps.items()}
    burners = {index: [moved[index]] for index in network.workers.keys() & network.movers.keys()}
    return Workload(
        {**burners, **shares, **pumped}, traffic, any(short) or max(moved.values(), default=0) > 1 + _ROUNDING
    )
