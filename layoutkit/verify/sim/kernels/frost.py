"""Freezing. Whatever could freeze draws on the warmest heat cell beside it, and stands still while none is warm."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import wake
from layoutkit.verify.sim.state import TINY, Freezable, World

STEP = 30  # ticks between two looks; the hungriest entity takes a fifth of a degree from a heat pipe in that time
_ROWS_PER_EVENT = 16


@kernel
def run_frost(w: World, actor: int, count: int) -> None:
    if w.tick % STEP == 0:
        for number in range(count):
            _warm(w, w.freezables[number])
        w.events += count // _ROWS_PER_EVENT
    wake(w, actor, w.tick - w.tick % STEP + STEP)


@kernel
def _warm(w: World, thing: Freezable) -> None:
    warmest = w.links[thing.first_cell]
    for link in range(thing.first_cell + 1, thing.first_actor):
        if w.cells[w.links[link]].temperature > w.cells[warmest].temperature:
            warmest = w.links[link]
    cell = w.cells[warmest]
    frozen = int(cell.temperature < thing.thaws_at)
    if frozen:
        for link in range(thing.first_cell, thing.first_actor):
            w.heat_networks[w.cells[w.links[link]].network].wanting_at = w.tick
    else:
        cell.temperature -= thing.joules * STEP / cell.capacity
    if frozen != thing.frozen:
        thing.frozen = frozen
        for link in range(thing.first_actor, thing.end_actor):
            _hold(w, w.links[link], 1 if frozen else -1)


@kernel
def _hold(w: World, number: int, change: int) -> None:
    """Work in hand is kept as it is, as in a blackout."""
    actor = w.actors[number]
    if actor.left > TINY:
        actor.left -= (w.tick - actor.since) * actor.pace
        actor.since, actor.pace = w.tick, 0.0
    actor.frozen += change
    if actor.frozen == 0:
        wake(w, number, w.tick)
