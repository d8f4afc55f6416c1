"""Heat networks as cells and the links between them."""

from collections import defaultdict

from layoutkit.game.prototypes import Heat
from layoutkit.verify.sim.build.tables import Tables, add
from layoutkit.verify.sim.state import HEAT, TICKS_PER_SECOND, HeatCell, HeatLink, HeatNetwork

_COLD = 15.0  # degrees, of whatever is newly built
# Each degree past the gradient carries 15 MW. That is a quarter of what a heat pipe stores in one, a tick, and more
# than a quarter would swing to and fro where four meet.
_CONDUCTANCE, _STABLE_SHARE = 15e6 / TICKS_PER_SECOND, 0.25


def build_heat(tables: Tables) -> None:
    heat = tables.topology.heat
    links = defaultdict(list)
    for a, b in heat.links:
        links[heat.network_of[a]].append((a, b))
    for number, members in enumerate(heat.members):
        if number in heat.granted:
            continue
        network = HeatNetwork(len(tables.cells), first_link=len(tables.heat_links))
        for index in members:
            tables.cell_of[index] = add(tables.cells, _cell(tables, index))
        tables.heat_links += [_link(tables, a, b) for a, b in links[number]]
        network.end_cell, network.end_link = len(tables.cells), len(tables.heat_links)
        tables.add_actor(HEAT, add(tables.heat_networks, network))


def _heat_of(tables: Tables, index: int) -> Heat:
    heat = tables.topology.kind(index, tables.topology.game.entities).heat
    assert heat
    return heat


def _cell(tables: Tables, index: int) -> HeatCell:
    heat, neighbours = _heat_of(tables, index), tables.topology.heat.neighbours.get(index, ())
    cell = HeatCell(
        _COLD, heat.joules_per_degree, heat.working_temperature, heat.max_temperature, len(tables.heat_networks)
    )
    if port := tables.topology.heat.ports.get(index):
        cell.kept_at = port.degrees
    holder = tables.holder_of.get(index)
    if holder is not None and tables.holders[holder].burns:
        job = tables.jobs[tables.holders[holder].job]
        cell.holder, cell.bonus = holder, heat.neighbour_bonus
        cell.joules = heat.watts / TICKS_PER_SECOND or -job.joules / job.ticks
        cell.first_neighbour, cell.end_neighbour = tables.link(tables.holder_of[other] for other in neighbours)
    return cell


def _link(tables: Tables, a: int, b: int) -> HeatLink:
    ends = _heat_of(tables, a), _heat_of(tables, b)
    conductance = min(_CONDUCTANCE, *(_STABLE_SHARE * end.joules_per_degree for end in ends))
    return HeatLink(tables.cell_of[a], tables.cell_of[b], conductance, max(end.gradient for end in ends))
