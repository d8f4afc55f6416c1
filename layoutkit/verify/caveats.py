"""A simulation of someone's blueprint, without the figures that rest on what is not modelled."""

from collections.abc import Iterator, Mapping, Set

from layoutkit.model.errors import TimedOutError
from layoutkit.model.factory import Port
from layoutkit.model.quantity import figure
from layoutkit.model.simulation import Simulation
from layoutkit.verify.check import flow_rates
from layoutkit.verify.examination import Examination
from layoutkit.verify.faults.doubts import unrated_sentence
from layoutkit.verify.faults.notes import unmodelled_notes
from layoutkit.verify.faults.rates import states_rates
from layoutkit.verify.faults.words import listed
from layoutkit.verify.flow.unknowns import downstream

_CLOSE = 0.97  # of the check's bound


def with_caveats(result: Simulation, seen: Examination) -> Simulation:
    """It leaves out the same rates as the check, and gives the same reasons."""
    unrated, network = seen.unrated, seen.spread.network
    jammed, passing = _jammed(result, seen), _passing_through(result, seen)
    unknown = unrated.items | jammed
    supplied = {port.item for port in unrated.inputs}
    held_up = [worker for worker in network.workers.values() if worker.outlet in unrated.feeding]
    unsure = set(unknown).union(*(seen.spread.present[worker.outlet] for worker in held_up))
    sealed = (seen.layout.entities[index] for index in seen.topology.outside.sealed)
    hidden = {network.tiles[worker.outlet] for worker in held_up} | {(entity.x, entity.y) for entity in sealed}

    def known(rates: Mapping[str, float], left_out: Set[str] = unknown | passing) -> dict[str, float]:
        return {item: rate for item, rate in rates.items() if item not in left_out}

    def without_rate(port: Port, withheld: bool) -> Port:
        return port.model_copy(update={"per_minute": None}) if withheld else port

    notes = [*seen.completed.assumed, *result.notes, *map(str, unmodelled_notes(seen.topology, seen.factory))]
    notes += filter(None, [unrated_sentence(unrated)])
    if jammed:
        notes.append(f"No rate is given for {listed(jammed)}: it jams here for want of what is not modelled.")
    if passing:
        notes.append(f"The {listed(passing)} that no machine takes leaves by the outputs too.")
    notes += _gaps(result, seen, unknown)
    if not seen.factory.hand_sizes and seen.topology.inserters:
        notes.append("Inserters have no capacity research. Set the capacity level if you have some.")
    return result.model_copy(
        update={
            "delivered_per_minute": known(result.delivered_per_minute),
            "produced_per_minute": known(result.produced_per_minute, unsure),
            "consumed_per_minute": known(result.consumed_per_minute, unsure | supplied),
            "inputs": tuple(without_rate(port, port.item in supplied) for port in result.inputs),
            "outputs": tuple(without_rate(port, port.item in unknown) for port in result.outputs),
            "machines": tuple(machine for machine in result.machines if (machine.x, machine.y) not in hidden),
            "history": tuple(s.model_copy(update={"per_minute": known(s.per_minute)}) for s in result.history),
            "short": tuple(item for item in result.short if item not in unknown),
            "generated_watts": 0 if unrated.power else result.generated_watts,
            "power_satisfaction": 1 if unrated.power else result.power_satisfaction,
            "notes": tuple(dict.fromkeys(notes)),
        }
    )


def _jammed(result: Simulation, seen: Examination) -> set[str]:
    """The outputs that get nothing, where a circuit or an unknown taker might have kept them going."""
    network, unknowns = seen.spread.network, seen.completed.unknowns
    causes = {*unknowns.switched, *unknowns.emptied[False], *unknowns.emptied[True], *seen.unrated.nodes}
    exposed = downstream(network, downstream(network, causes, backwards=True))
    return {
        port.item
        for port in seen.factory.outputs
        if not result.delivered_per_minute.get(port.item) and not exposed.isdisjoint(network.port_nodes(port))
    } - seen.unrated.items


def _passing_through(result: Simulation, seen: Examination) -> set[str]:
    """Inputs that run on to an output that was inferred for something else."""
    fed = {port.item for port in seen.factory.inputs} - {port.item for port in seen.factory.outputs}
    return set() if seen.stated.outputs else fed & result.delivered_per_minute.keys()


def _gaps(result: Simulation, seen: Examination, unknown: Set[str]) -> Iterator[str]:
    """Why the simulator gets less than the check allows. A factory that meets its stated rates needs no excuse."""
    if not result.settled or (states_rates(seen.factory) and not result.short):
        return
    try:
        bounds = flow_rates(seen, seen.flow)
    except TimedOutError:
        return
    lower = {i: r for i, r in bounds.items() if i not in unknown and result.delivered_per_minute.get(i, 0) < _CLOSE * r}
    if lower:
        allowed = listed(f"{figure(rate)} {item}" for item, rate in lower.items())
        yield (
            f"The check allows {allowed} a minute, if all items were shared wisely. "
            "Here inserters take what comes first and miss some, and the table shows who waits."
        )
