"""What needs heat and gets none."""

from collections import Counter
from collections.abc import Iterator

from layoutkit.model.quantity import wattage
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.standing import Complaint, grouped
from layoutkit.verify.faults.words import described, finding, others
from layoutkit.verify.topology.read import Topology
from layoutkit.verify.topology.work import most_heat

_MOST_PATCHES = 20  # past this, the rest are reported as one
_NEAR = 4  # tiles within which frozen things count as one patch


def heat_faults(topology: Topology) -> list[Finding]:
    return [*grouped(_cold_boilers(topology)), *_frozen_patches(topology), *_overloads(topology)]


def frozen(topology: Topology) -> list[int]:
    """The entities that no heat can ever reach."""
    heat = topology.heat
    return [n for n, warmers in heat.warmers.items() if heat.fired.isdisjoint(heat.network_of[w] for w in warmers)]


def _cold_boilers(topology: Topology) -> Iterator[Complaint]:
    heat, entities = topology.heat, topology.layout.entities
    for index, number in heat.network_of.items():
        if number not in heat.fired and entities[index].name in topology.game.boilers:
            message = f"No heat reaches this {entities[index].name}. Join it to a reactor with heat pipes."
            yield "no-heat", entities[index], message


def _frozen_patches(topology: Topology) -> Iterator[Finding]:
    """Heat pipes that no heat reaches are one fault, whatever freezes beside them."""
    heat, entities = topology.heat, topology.layout.entities
    cold = frozen(topology)
    if cold and not heat.members:
        message = f"There are no heat pipes, so {len(cold)} entities freeze on {heat.freezing}. Lay some beside each."
        yield finding("frozen", entities[cold[0]], message)
        return
    beside = Counter(heat.network_of[heat.warmers[index][0]] for index in cold if heat.warmers[index])
    for number, count in beside.most_common(_MOST_PATCHES):
        message = (
            f"No heat reaches this heat pipe, so {count} entities freeze. Join it to a heating tower or a reactor."
        )
        yield finding("frozen", entities[heat.members[number][0]], message)
    left = [entities[index] for index in cold if not heat.warmers[index]]
    for patch in range(1, _MOST_PATCHES + 1):
        if not left:
            return
        first, before = left[0], len(left)
        left = [e for e in left if max(abs(e.x - first.x), abs(e.y - first.y)) > _NEAR and patch < _MOST_PATCHES]
        cause = f"This {described(first)} freezes on {heat.freezing}.{others(before - len(left))}"
        yield finding("frozen", first, f"{cause} Lay a heat pipe beside it; a corner is enough.")


def _overloads(topology: Topology) -> Iterator[Finding]:
    """What touches two networks could live on either, and is counted for neither."""
    heat, entities = topology.heat, topology.layout.entities
    loads = [0.0] * len(heat.members)
    for index, warmers in heat.warmers.items():
        if len(networks := {heat.network_of[warmer] for warmer in warmers}) == 1:
            loads[networks.pop()] += topology.game.entities[entities[index].name].heating_watts
    for number, members in enumerate(heat.members):
        reactors = [index for index in members if index in heat.neighbours]
        watts = sum(most_heat(topology, reactor) for reactor in reactors)
        if reactors and loads[number] > watts and not heat.has_endless_heat(number):
            cause = f"Keeping everything from freezing takes {wattage(loads[number])}, and there is {wattage(watts)}."
            yield finding("frozen", entities[reactors[0]], f"{cause} Add another {entities[reactors[0]].name}.")
