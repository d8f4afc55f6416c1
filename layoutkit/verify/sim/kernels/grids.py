"""Electric networks that run on their own steam engines."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import wake
from layoutkit.verify.sim.kernels.fluids import stir
from layoutkit.verify.sim.kernels.stores import tally
from layoutkit.verify.sim.state import TINY, GridRow, World

STEP = 13  # ticks between two balances; a prime, so that it samples every phase of an inserter's cycle


@kernel
def run_grid(w: World, actor: int, grid: GridRow) -> None:
    if w.tick % STEP == 0:
        _balance(w, grid)
    wake(w, actor, w.tick - w.tick % STEP + STEP)


@kernel
def _balance(w: World, grid: GridRow) -> None:
    """Engines share the load, and in a shortage everything slows in proportion."""
    demand, supply = grid.drain * STEP, 0.0
    for link in range(grid.first_member, grid.end_member):
        member = w.actors[w.links[link]]
        demand += member.joules * STEP if member.left > TINY else 0.0
    for link in range(grid.first_engine, grid.first_member):
        steam = w.slots[w.links[link]]
        supply += min(steam.count, steam.amount * STEP) * steam.limit
    if grid.exports:
        demand = supply
    elif demand > 0:
        _set_satisfaction(w, grid, min(1.0, supply / demand))
    generated = min(demand, supply)
    grid.asked += demand
    grid.generated += generated
    if generated > 0:
        for link in range(grid.first_engine, grid.first_member):
            steam = w.slots[w.links[link]]
            used = min(steam.count, steam.amount * STEP) * generated / supply
            steam.count -= used
            tally(w, steam, used)
            stir(w, steam)


@kernel
def _set_satisfaction(w: World, grid: GridRow, share: float) -> None:
    share = share if share > TINY else 0.0
    if share != grid.satisfaction:
        grid.satisfaction = share
        for link in range(grid.first_member, grid.end_member):
            if w.actors[w.links[link]].left > TINY:
                wake(w, w.links[link], w.tick)
