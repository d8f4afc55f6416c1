"""The rates of the ports, each under the name of where it comes from."""

from collections.abc import Iterable

from layoutkit.model.activity import Activity, Basis
from layoutkit.model.factory import Factory, Port
from layoutkit.render.scene import Gate

PLANNED = "planned"
EXPLANATIONS: dict[Basis, str] = {
    "simulated": "Rates are simulated, with the inputs kept full.",
    "best case": "Rates are the flow check's best case, with the inputs kept full.",
    "once mended": "Rates are the flow check's best case, once the faults that have a plain remedy are mended.",
}

_PortKey = tuple[bool, str, int, int, str | None]


class PortRates:
    """`stated` has the planned rates, if there are any."""

    def __init__(self, stated: Factory, activities: Iterable[Activity]) -> None:
        self._columns: dict[str, dict[_PortKey, float]] = {}
        others = ((activity.basis, activity.inputs, activity.outputs) for activity in activities)
        for name, inputs, outputs in [(PLANNED, stated.inputs, stated.outputs), *others]:
            sides = [(True, port) for port in inputs] + [(False, port) for port in outputs]
            rates = {_key(port, side): port.per_minute for side, port in sides if port.per_minute is not None}
            if name and rates:
                self._columns[name] = rates

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def of(self, gate: Gate) -> dict[str, float | None]:
        return {name: rates.get(_key(gate.port, gate.is_input)) for name, rates in self._columns.items()}


def _key(port: Port, is_input: bool) -> _PortKey:
    return is_input, port.item, port.x, port.y, port.lane
