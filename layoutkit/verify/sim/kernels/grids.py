"""Electric networks that run on their own engines, solar panels and accumulators."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import wake
from layoutkit.verify.sim.kernels.fluids import stir
from layoutkit.verify.sim.kernels.stores import tally
from layoutkit.verify.sim.state import TINY, GridRow, World

STEP = 13  # ticks between two balances; a prime, so that it samples every phase of an inserter's cycle
_HELD = 0.995  # of its load, which a grid must give
_MOST_BEHIND = 2  # ticks of that load; steam comes in batches here, and an empty pipe waits for the next


@kernel
def run_grid(w: World, actor: int, grid: GridRow) -> None:
    if w.tick % STEP == 0:
        _balance(w, grid)
    wake(w, actor, w.tick - w.tick % STEP + STEP)


@kernel
def _balance(w: World, grid: GridRow) -> None:
    """Panels go first, engines share the rest, and accumulators come last. In a shortage all slows in proportion."""
    demand, steam = grid.drain * STEP, 0.0
    for link in range(grid.first_member, grid.end_member):
        member = w.actors[w.links[link]]
        demand += member.joules * STEP if member.left > TINY else 0.0
    for link in range(grid.first_engine, grid.first_member):
        engine = w.slots[w.links[link]]
        steam += min(engine.count, engine.amount * STEP) * engine.limit
    sun = grid.solar * STEP * _light(w, grid)
    supply = sun + steam + min(grid.stored, grid.flow * STEP)
    demand = supply if grid.exports else max(demand, grid.load * STEP)
    if demand > 0 and not grid.exports:
        _set_satisfaction(w, grid, min(1.0, supply / demand))
    generated = min(demand, supply)
    grid.asked += demand
    grid.generated += generated
    grid.behind = max(grid.behind + _HELD * demand - generated, 0.0)
    if grid.behind > _MOST_BEHIND * grid.load:
        grid.behind, grid.short_at = _MOST_BEHIND * grid.load, w.tick
    charged = min(sun + steam - generated, grid.flow * STEP, grid.capacity - grid.stored)  # negative when they give
    grid.stored = max(grid.stored + charged, 0.0)
    if steam > 0 and generated + charged > sun:
        _use_steam(w, grid, min(1.0, (generated + charged - sun) / steam))


@kernel
def _light(w: World, grid: GridRow) -> float:
    """Full about noon, nil about midnight, and linear between."""
    if grid.solar == 0:
        return 0.0
    from_noon = abs(((w.tick - STEP / 2) / grid.day - grid.first_noon + 0.5) % 1 - 0.5)
    return min(1.0, max(0.0, (grid.dark_from - from_noon) / grid.twilight))


@kernel
def _use_steam(w: World, grid: GridRow, share: float) -> None:
    for link in range(grid.first_engine, grid.first_member):
        steam = w.slots[w.links[link]]
        used = min(steam.count, steam.amount * STEP) * share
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
