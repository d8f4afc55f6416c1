"""The ports: endless sources, and sinks that count what they take."""

from collections.abc import Iterator

from layoutkit.model.factory import Port
from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.state import SINK, SOURCE, STOCK, Slot

KINDS = 24  # different items that one chest or output can hold
_PLENTY = 1e9


def endless_supply(tables: Tables, item: str) -> Slot:
    return Slot(-1, tables.items[item], STOCK, takeable=1, endless=1, count=_PLENTY)


def add_source(tables: Tables, ports: list[int]) -> int:
    """A holder that never runs out of what these input ports bring."""
    holder = tables.add_holder(SOURCE, [endless_supply(tables, tables.factory.inputs[port].item) for port in ports])
    for port, slot in zip(ports, tables.slots_of(holder), strict=True):
        tables.feeds.setdefault(port, []).append(slot)
    return holder


def add_sink(tables: Tables, ports: list[int]) -> int:
    """A holder that takes away whatever reaches these output ports, which share a place."""
    named = dict.fromkeys(tables.items[tables.factory.outputs[port].item] for port in ports)
    items = [*named, *[-1] * (KINDS - len(named))]
    holder = tables.add_holder(SINK, [Slot(-1, item, STOCK, capacity=_PLENTY, endless=1) for item in items])
    tables.sinks.update(dict.fromkeys(ports, holder))
    return holder


def add_port_slots(tables: Tables, chest: int, inputs: list[int], outputs: list[int]) -> None:
    """Make the newest holder, a chest, never run out of what some ports bring and never fill with what others take."""
    for port in inputs:
        tables.feeds[port] = [tables.add_slots(chest, [endless_supply(tables, tables.factory.inputs[port].item)]) - 1]
    leaving = dict.fromkeys(tables.items[tables.factory.outputs[port].item] for port in outputs)
    tables.add_slots(chest, [Slot(-1, item, STOCK, capacity=_PLENTY, endless=1) for item in leaving])
    tables.sinks.update(dict.fromkeys(outputs, chest))


def ports_of(tables: Tables, ports: tuple[Port, ...], *, fluid: bool) -> Iterator[tuple[int, Port]]:
    items = tables.topology.game.items
    return ((n, port) for n, port in enumerate(ports) if port.item in items and items[port.item].fluid == fluid)
