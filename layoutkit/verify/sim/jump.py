"""Skipping time in which nothing changes but that some buffers fill, or empty, at a constant rate.

No reading spans a jump, so every rate that is reported was really run. A buffer that is pushed too far comes back.
"""

import networkx as nx
import numpy as np

from layoutkit.verify.sim.accounts import Accounts
from layoutkit.verify.sim.buffers import room_of, shift_levels
from layoutkit.verify.sim.ledger import Ledger
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import TINY

_WORTHWHILE = 2  # times the ticks run so far; a shorter wait costs less than the ripples that follow a jump
_SHARE_OF_DRIFT = 0.02  # a buffer that holds less of its account's drift is left alone


def jump(run: Running, accounts: Accounts, ledger: Ledger, least: float, *, eager: bool) -> float:
    """Go on to when the first slow buffer reaches its end, or for `least` ticks. Gives the ticks that were skipped.

    Unless it is `eager`, it waits while some buffer will soon be full, which may change all the others' rates.
    """
    slopes = _trends(accounts, ledger)
    slopes[_in_recyclers(run)] = 0
    moving = np.flatnonzero(slopes)
    if len(moving):
        slopes[(slopes < 0) & np.isin(accounts.of_buffers() % accounts.items, _loop_items(run))] = 0
        moving = np.flatnonzero(slopes)
    lasts = np.where(slopes > 0, *room_of(run))[moving] / np.abs(slopes[moving])
    slow = lasts > _WORTHWHILE * run.tick
    if not (slow.any() and (eager or slow.all())):
        return 0
    ticks = min(max(lasts[slow].min(), least), lasts.max())
    slopes[moving] *= np.minimum(lasts, ticks) * slow
    shift_levels(run, slopes)
    return float(ticks)


def _trends(accounts: Accounts, ledger: Ledger) -> Floats:
    """The change a tick of each buffer that moves in a straight line, the same way as its whole account."""
    size, ticks = np.abs(ledger.drift), ledger.reading.ticks
    drifting = (ledger.spread < size / 3) & (size > ledger.tolerance)
    numbers = accounts.of_buffers()
    places = np.searchsorted(ledger.accounts, numbers).clip(max=len(ledger.accounts) - 1)
    drift = np.where(drifting[places] & (ledger.accounts[places] == numbers), ledger.drift[places], 0)
    levels = np.array(ledger.reading.levels) * np.sign(drift)
    steps = levels[2:] - levels[:-2]
    growth = (levels[-1] - levels[0]) / ticks
    growth[(steps.min(axis=0) <= steps.max(axis=0) / 2) | (growth < np.abs(drift) * _SHARE_OF_DRIFT)] = 0
    excess = np.bincount(places, growth)[places] / np.maximum(np.abs(drift), TINY**2)
    return np.asarray(np.sign(drift) * growth / np.maximum(excess, 1))


def _in_recyclers(run: Running) -> list[int]:
    """These slots take turns. One that seems to fill only gathers the fractions of its next item."""
    tables, machines = run.tables, run.topology.game.machines
    entities, unloading = run.topology.layout.entities, run.topology.drill_outputs.keys() & run.tables.holder_of.keys()
    holders = (tables.holder_of[index] for index in unloading if entities[index].name in machines)
    return [slot for holder in holders for slot in tables.slots_of(holder)]


def _loop_items(run: Running) -> list[int]:
    """Items that it takes some of to make more. Taking their stock away could stop a loop that would have run."""
    recipes = {recipe.name: recipe for recipe in run.topology.recipes.values()}.values()
    graph = nx.DiGraph((a.item, b.item) for recipe in recipes for a in recipe.ingredients for b in recipe.products)
    looped = [item for group in nx.strongly_connected_components(graph) if len(group) > 1 for item in group]
    return [run.tables.items[item] for item in (*looped, *nx.nodes_with_selfloops(graph))]
