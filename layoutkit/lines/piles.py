"""Which items ride in piles. Lines are sized as if all did, and then those that can do without go back to lying flat.

An item is piled on all of its lines or on none, since a belt that merges both kinds has room for neither.
"""

from collections import Counter
from dataclasses import replace

from layoutkit.lines.allocation import MachineAllocation
from layoutkit.lines.belts import equip
from layoutkit.lines.sizing import Sizing
from layoutkit.model.scheme import EdgePort, Line, Scheme
from layoutkit.rules.throughput import TransportRates, fits
from layoutkit.spec import FactorySpec


def usable_pile(spec: FactorySpec) -> int:
    """A lift would take a pile apart, a chain of copies is counted without piles, and none is higher than a stack."""
    catalogue, game = spec.catalogue, spec.game
    barred = not spec.frame.piles or spec.frame.tileable or catalogue.max_tunnel == 0
    if barred or not {*catalogue.inserters} & {*game.stack_inserters}:
        return 1
    on_belts = (game.items[item].stack_size for item, flow in spec.ratios.flows.items() if flow.lanes)
    return min([catalogue.belt_stack, *on_belts])


def with_fewest_piles(sizing: Sizing, allocation: MachineAllocation) -> TransportRates:
    """Piles only for what is too much for one belt, or for the inserters that fit round a machine."""
    if sizing.transport.pile == 1:
        return sizing.transport
    piled = _too_heavy(sizing, allocation)
    lines = [equip(load, sizing.transport.piling(piled), premixed=False) for load in allocation.loads]
    stops = Counter(stop.block for line in lines for stop in line.stops)
    crowded = {
        block
        for group in allocation.groups
        for block in group.blocks
        if stops[block] > max(sizing.room(group.stage), sizing.connections(group.stage, group.share))
    }
    return sizing.transport.piling(
        piled.union(*(line.items for line in lines if any(stop.block in crowded for stop in line.stops)))
    )


def _too_heavy(sizing: Sizing, allocation: MachineAllocation) -> set[str]:
    flat, heavy = sizing.transport.flat, set[str]()
    at_ports: dict[str, float] = {}
    for load in allocation.loads:
        for flow in load:
            lanes = 2 if len(load) == 1 and not flow.ordered else 1
            lane = flat.full_lane() if flow.fills else flat.lane()
            if not fits(flow.per_minute * (sizing.crowding(None) if flow.enters else 1), lanes * lane):
                heavy.update(flow.items)
            for item, rate in (flow.leaves or {flow.items[0]: max(flow.peak, flow.enters)}).items():
                at_ports[item] = at_ports.get(item, 0) + rate
    return heavy | {item for item, rate in at_ports.items() if not fits(rate, 2 * flat.full_lane())}


def with_piled_inputs(scheme: Scheme, transport: TransportRates) -> Scheme:
    """Each input says how high it must be piled."""

    def stating(line: Line) -> Line:
        if not isinstance(line.source, EdgePort):
            return line
        flows = tuple(replace(flow, pile=transport.of((flow.item,)).pile) for flow in line.source.flows)
        return replace(line, source=replace(line.source, flows=flows))

    return replace(scheme, lines=tuple(map(stating, scheme.lines)))
