"""Heat networks: reactors warm their own cells, heat flows down the gradient, and heat exchangers draw on theirs."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import rouse, wake
from layoutkit.verify.sim.state import WORKING, HeatCell, HeatNetwork, World

STEP = 10  # ticks that are run at a time
_CRAFTS_IN_HAND = 2  # of heat, in an exchanger: the next craft never waits for a step
_CATCHING_UP = 1.02  # times its rating, at which an exchanger may draw until it has those
_LINKS_PER_EVENT = 8  # a step over so many costs about as much as one event of another kind


@kernel
def run_heat(w: World, actor: int, network: HeatNetwork) -> None:
    if w.tick % STEP == 0:
        for number in range(network.first_cell, network.end_cell):
            if w.cells[number].holder >= 0:
                _exchange(w, network, w.cells[number])
        for _ in range(STEP):
            _conduct(w, network)
        w.events += (network.end_link - network.first_link) // _LINKS_PER_EVENT
    wake(w, actor, w.tick - w.tick % STEP + STEP)


@kernel
def _exchange(w: World, network: HeatNetwork, cell: HeatCell) -> None:
    """Sets what a cell gains, or loses, on each tick of this step."""
    holder = w.holders[cell.holder]
    if cell.joules > 0:
        share = 1.0
        for link in range(cell.first_neighbour, cell.end_neighbour):
            share += cell.bonus if w.holders[w.links[link]].state == WORKING else 0.0
        cell.gain = cell.joules * share if holder.state == WORKING else 0.0
        return
    craft = w.jobs[holder.job].joules
    wanted = min(_CRAFTS_IN_HAND * craft - holder.joules, -cell.joules * STEP * _CATCHING_UP)
    drawn = max(0.0, min(wanted, (cell.temperature - cell.least) * cell.capacity))
    if drawn < wanted:
        network.wanting_at = w.tick
    cell.gain = -drawn / STEP
    holder.joules += drawn
    if drawn > 0 and holder.joules >= craft:
        rouse(w, holder.actor)


@kernel
def _conduct(w: World, network: HeatNetwork) -> None:
    """All flows follow from the temperatures of the tick before, so the order of building does not matter."""
    for number in range(network.first_link, network.end_link):
        link = w.heat_links[number]
        a, b = w.cells[link.a], w.cells[link.b]
        drop = a.temperature - b.temperature
        flow = (max(drop - link.gradient, 0.0) + min(drop + link.gradient, 0.0)) * link.conductance
        a.inflow -= flow
        b.inflow += flow
    for number in range(network.first_cell, network.end_cell):
        cell = w.cells[number]
        temperature = cell.temperature + (cell.inflow + cell.gain) / cell.capacity
        cell.temperature = min(max(temperature, cell.kept_at), cell.most)
        cell.inflow = 0.0
