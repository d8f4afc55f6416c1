"""Fluid segments, and the valves that join them to machines, pumps and ports."""

from networkx.utils import UnionFind

from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.factory import Port
from layoutkit.model.layout import Condition
from layoutkit.verify.sim.build.holders import grid_for
from layoutkit.verify.sim.build.outside import add_sink, add_source, endless_supply, ports_of
from layoutkit.verify.sim.build.tables import Tables, add
from layoutkit.verify.sim.state import (
    ABOVE,
    BELOW,
    CRAFTER,
    EQUAL,
    INGREDIENT,
    PRODUCT,
    SEGMENT,
    SOURCE,
    STOCK,
    TICKS_PER_SECOND,
    UNPOWERED,
    SegmentRow,
    Slot,
    Valve,
)
from layoutkit.verify.topology.fluids import FluidPort
from layoutkit.verify.topology.ground import faces_water
from layoutkit.verify.topology.work import engine_watts

_CONNECTION = 70.0  # a tick: what one connection passes in practice
_OPENS = {"<": BELOW, ">": ABOVE, "=": EQUAL, "≥": ABOVE | EQUAL, "≤": BELOW | EQUAL, "≠": ABOVE | BELOW}
_SHORE_FLUID = "water"  # what the lakes of a site hold

_Opening = tuple[bool, Valve]  # whether it draws from its segment


def build_plumbing(tables: Tables) -> None:
    fluids = tables.topology.fluids
    _name_fluids(tables)
    openings: list[list[_Opening]] = [[] for _ in fluids.segments]
    valves: dict[tuple[int, int, str], Valve] = {}
    for index, ports in fluids.ports.items():
        _add_fluid_holder(tables, index, ports)
        for port in ports:
            if port.segment in tables.fluid_of and (valve := _valve(tables, port)):
                # Two connections of one slot to one segment make a wider valve, so that its content counts once.
                own = valves.setdefault((valve.slot, valve.segment, port.flow), valve)
                if own is valve:
                    openings[valve.segment].append((port.flow == "input", valve))
                else:
                    own.per_tick += valve.per_tick
    for draws, ports_outside in ((False, tables.factory.inputs), (True, tables.factory.outputs)):
        for number, outside in ports_of(tables, ports_outside, fluid=True):
            segment = _segment_at(tables, outside)
            if segment is not None and tables.fluid_of.get(segment) == tables.items[outside.item]:
                holder = (add_sink if draws else add_source)(tables, [number])
                openings[segment].append((draws, Valve(segment, tables.holders[holder].first_slot, _CONNECTION)))
    for shape, connections in zip(fluids.segments, openings, strict=True):
        _add_segment(tables, shape.volume, connections)
    _link_rockets(tables)


def _link_rockets(tables: Tables) -> None:
    """Rockets pass from the silos to the landing pad as a fluid would, so that a share of one can."""
    for pad, recipe in tables.topology.recipes.items():
        if LANDING_PAD in recipe.categories:
            segment, rocket = len(tables.segments), tables.items[recipe.ingredients[0].item]
            tables.fluid_of[segment] = rocket
            ends = [
                (slot.holder == tables.holder_of[pad], Valve(segment, number, _CONNECTION))
                for number, slot in enumerate(tables.slots)
                if slot.item == rocket and slot.role in (INGREDIENT, PRODUCT)
            ]
            _add_segment(tables, 0, ends)
            tables.notes.append("Launch products come at their mean rate here. In the game a whole load lands at once.")


def _add_segment(tables: Tables, volume: float, openings: list[_Opening]) -> None:
    number = len(tables.segments)
    segment = SegmentRow(tables.add_actor(SEGMENT, number), volume, first_inlet=len(tables.valves))
    tables.segments.append(segment)
    for _, valve in sorted(openings, key=lambda opening: opening[0]):
        slot = tables.slots[valve.slot]
        if not slot.endless:
            valve.next, slot.valve = slot.valve, len(tables.valves)
        add(tables.valves, valve)
        segment.restless |= valve.watched not in (-1, number) or valve.grid > UNPOWERED
    segment.end_outlet = len(tables.valves)
    segment.first_outlet = segment.end_outlet - sum(draws for draws, _ in openings)


def _segment_at(tables: Tables, port: Port) -> int | None:
    topology = tables.topology
    return topology.fluids.segment_of.get(topology.at.get((port.x, port.y), -1))


def _name_fluids(tables: Tables) -> None:
    """Each segment holds the one fluid that its connections name. One that would mix, or is too long, stays dry."""
    topology, game = tables.topology, tables.topology.game
    segments = topology.fluids.segments
    groups = UnionFind()
    named: list[tuple[int | None, str | None]] = []
    for index, ports in topology.fluids.ports.items():
        kind = game.entities[topology.layout.entities[index].name]
        joined = [port.segment for port in ports if port.segment is not None]
        if kind.type == "pump" and joined:
            groups.union(joined[0], joined[-1])
        named += [
            (port.segment, port.fluid or (_SHORE_FLUID if kind.type == "offshore-pump" else None)) for port in ports
        ]
    for ports_outside in (tables.factory.inputs, tables.factory.outputs):
        named += [(_segment_at(tables, port), port.item) for _, port in ports_of(tables, ports_outside, fluid=True)]
    fluids: dict[int, set[str]] = {}
    for segment, fluid in named:
        if segment is not None and fluid:
            fluids.setdefault(groups[segment], set()).add(fluid)
    for number, shape in enumerate(segments):
        held = fluids.get(groups[number], set())
        if len(held) > 1:
            tables.notes.append(f"Pipes that join {' and '.join(sorted(held))} carry nothing.")
        elif shape.extent > game.pipeline_extent:
            tables.notes.append(f"Pipes that span more than {game.pipeline_extent} tiles without a pump carry nothing.")
        elif held:
            tables.fluid_of[number] = tables.items[min(held)]


def _add_fluid_holder(tables: Tables, index: int, ports: list[FluidPort]) -> None:
    """Pumps and engines are holders of a single fluid slot."""
    game, site = tables.topology.game, tables.factory.site
    entity = tables.topology.layout.entities[index]
    kind = game.entities[entity.name]
    fluid = next((tables.fluid_of[port.segment] for port in ports if port.segment in tables.fluid_of), -1)
    volume = kind.fluid_boxes[0].volume
    if fluid < 0:
        return
    if entity.name in game.generators:
        engine = tables.topology.kind(index, game.generators)
        joules = engine_watts(tables.topology, index) / TICKS_PER_SECOND / engine.per_tick
        steam = Slot(-1, fluid, INGREDIENT, engine.per_tick, joules, volume)
        tables.holder_of[index] = tables.add_holder(SOURCE, [steam])
    elif kind.type == "pump":
        tables.holder_of[index] = tables.add_holder(SOURCE, [Slot(-1, fluid, STOCK, capacity=volume)])
    elif kind.type == "offshore-pump" and (site is None or not site.water or faces_water(entity, site)):
        lake = endless_supply(tables, ports[0].fluid or _SHORE_FLUID)
        lake.role, lake.takeable = PRODUCT, 0
        tables.holder_of[index] = tables.add_holder(SOURCE, [lake])


def _valve(tables: Tables, port: FluidPort) -> Valve | None:
    if port.entity not in tables.holder_of or port.segment is None:
        return None
    holder = tables.holder_of[port.entity]
    entity = tables.topology.layout.entities[port.entity]
    role = INGREDIENT if port.flow == "input" else PRODUCT
    for number in tables.slots_of(holder):
        slot = tables.slots[number]
        if slot.item == tables.fluid_of[port.segment] and (slot.role == role or tables.holders[holder].kind != CRAFTER):
            valve = Valve(port.segment, number, _CONNECTION)
            if entity.name in tables.topology.game.pumps:
                pump = tables.topology.kind(port.entity, tables.topology.game.pumps)
                valve.per_tick, valve.grid = pump.per_tick, grid_for(tables, port.entity, pump)
                if entity.condition and (port.flow == "input" or slot.endless):
                    _wire_up(tables, valve, port.entity, entity.condition)
            return valve
    return None


def _wire_up(tables: Tables, valve: Valve, pump: int, condition: Condition) -> None:
    """Make a valve depend on the tanks that its pump is wired to. A pump with no wire ignores its condition."""
    topology = tables.topology
    circuits = topology.circuits.get(pump)
    if not circuits:
        return
    volumes: dict[int, float] = {}
    for member in (member for circuit in circuits for member in circuit):
        segment = topology.fluids.segment_of.get(member, -1)
        if tables.fluid_of.get(segment, -2) == tables.items.get(condition.signal):
            tank = topology.game.pipes[topology.layout.entities[member].name]
            volumes[segment] = volumes.get(segment, 0) + tank.fluid_boxes[0].volume
    if len(volumes) > 1:
        tables.notes.append("A pump that is wired to tanks on several pipelines reads only the first of them.")
    valve.watched = next(iter(volumes), valve.segment)
    valve.share = volumes[valve.watched] / topology.fluids.segments[valve.watched].volume if volumes else 0
    valve.constant, valve.opens = condition.constant, _OPENS[condition.comparator]
