"""Waking actors, and timing work that slows with the power."""

import math

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.state import TINY, WHEEL, World


@kernel
def book(w: World, actor: int, tick: int) -> None:
    row = tick & (WHEEL - 1)
    w.wheel[row * w.words + (actor >> 6)] |= 1 << (actor & 63)
    w.booked[row] = True


@kernel
def wake(w: World, actor: int, tick: int) -> None:
    """Have an actor run by `tick`, and at the soonest on the next."""
    tick = max(tick, w.tick + 1)
    if tick < w.actors[actor].due:
        w.actors[actor].due = tick
        book(w, actor, tick)


@kernel
def rouse(w: World, actor: int) -> None:
    """Wake an actor, unless it is in the middle of some work and will look round when that is done."""
    if w.actors[actor].left <= TINY:
        wake(w, actor, w.tick)


@kernel
def begin(w: World, number: int, ticks: float) -> None:
    actor = w.actors[number]
    actor.left = ticks
    actor.since = w.tick
    actor.pace = w.grids[actor.grid].satisfaction
    if actor.pace > 0:
        wake(w, number, w.tick + math.ceil((ticks - TINY) / actor.pace))


@kernel
def still_busy(w: World, number: int) -> bool:
    """Count the work done since the last look. What is done beyond the end stays as a negative `left`."""
    actor = w.actors[number]
    if actor.left <= TINY:
        return False
    actor.left -= (w.tick - actor.since) * actor.pace
    if actor.left <= TINY:
        return False
    begin(w, number, actor.left)
    return True
