"""Which outputs must keep flowing for which others to keep their rates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from layoutkit.model.control import Control
from layoutkit.model.factory import Draft, Factory, Port
from layoutkit.model.scheme import Coupling
from layoutkit.verify.simulate import Phase, simulate_factory

_NOTICEABLE = 0.01  # of a rate


def needs_of(factory: Factory, couplings: Iterable[Coupling], control: Control) -> dict[str, set[str]]:
    """By output item, the others whose blocking slows it. Where targets are coupled, the simulator decides."""
    needs: dict[str, set[str]] = {}
    for targets, surplus, reliefs in couplings:
        items = {*targets, *surplus}
        for blocked in _leaving_together(factory.outputs, items):
            slowed = items - blocked
            if len(targets) > 1 and not control.stopped:
                slowed &= _slowed(factory, blocked, control)
            for item in slowed:
                needs.setdefault(item, set()).update(blocked)
        for item in targets if reliefs else ():
            needs.setdefault(item, set()).update(reliefs)
    return needs


def with_needs(draft: Draft, needs: Mapping[str, set[str]]) -> Draft:
    def needing(port: Port) -> Port:
        return port.model_copy(update={"needs_taken": tuple(sorted(needs.get(port.item, set()) - {port.item}))})

    return replace(draft, outputs=tuple(map(needing, draft.outputs)))


def needs_in(parts: Iterable[Draft]) -> dict[str, set[str]]:
    """Of the parts of something larger, taken together."""
    needs: dict[str, set[str]] = {}
    for port in (port for part in parts for port in part.outputs):
        needs.setdefault(port.item, set()).update(port.needs_taken)
    return needs


def _leaving_together(outputs: Sequence[Port], items: set[str]) -> list[frozenset[str]]:
    """Items that share a belt are blocked together."""
    belts = (frozenset(other.item for other in outputs if (other.x, other.y) == (port.x, port.y)) for port in outputs)
    return [belt for belt in dict.fromkeys(belts) if belt & items]


def _slowed(factory: Factory, blocked: frozenset[str], control: Control) -> set[str]:
    stopped = tuple(port for port in factory.outputs if port.item in blocked)
    simulation = simulate_factory(factory, control.for_proof(), phases=[Phase(stopped=stopped)])
    stated = dict(factory.made_in_place)
    for port in factory.outputs:
        stated[port.item] = stated.get(port.item, 0) + (port.per_minute or 0)
    delivered = simulation.delivered_per_minute if simulation.settled else {}
    return {item for item, rate in stated.items() if delivered.get(item, 0) < rate * (1 - _NOTICEABLE)}
