"""The books of a reading, by account, which say whether its rates will last."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from layoutkit.verify.sim.accounts import Accounts, Ints
from layoutkit.verify.sim.build.spoiling import spoil_results
from layoutkit.verify.sim.reading import Reading
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import MIXED, TICKS_PER_SECOND

DRIFT = 1.5e-3  # the share of its flow that may still pile up in an account, or run out of it
_MINOR = 0.2  # an account's flow is taken to be at least this share of its item's in the whole factory
_NOTICEABLE = 0.01  # of a machine's time, spent blocked or starved
_TRICKLE = 0.3 / TICKS_PER_SECOND  # items a tick that no inserter or belt could be holding back
_LUMP = 3  # items by which a full account rises and falls, unless a recipe takes more at once
_DEPTH = 40  # recipes in the longest chain

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Ledger:
    """Flows are a tick. `places` has the place among `accounts` of each slot."""

    reading: Reading
    accounts: Ints
    places: Ints
    flows: Floats  # by slot: positive into its account and negative out of it, without what a recipe gives back
    drift: Floats  # what piles up
    spread: Floats  # of the drift, among the halves of the reading
    tolerance: Floats

    @property
    def balanced(self) -> bool:
        return bool((np.abs(self.drift) <= self.tolerance).all())


def ledger_of(run: Running, accounts: Accounts, reading: Reading, leeway: float) -> Ledger:
    buffers = accounts.of_buffers()
    numbers, places = np.unique(buffers[: len(reading.rates)], return_inverse=True)
    weights = _weights(run, places)
    flows = reading.rates * weights
    drift, *parts = (np.bincount(places, rates * weights, len(numbers)) for rates in (reading.rates, *reading.parts))
    through = np.bincount(places, np.abs(flows), len(numbers)) / 2
    items = numbers % accounts.items
    tolerance = leeway * DRIFT * np.maximum(through, _MINOR * np.bincount(items, through)[items])
    tolerance[np.abs(drift) > 1.99 * through] = 0  # a stock that only grows, or only shrinks, cannot last
    # A trickle takes long to read, but one that is backed up to its source can neither fill nor run dry.
    lumps = np.full(len(numbers), float(_LUMP))
    np.maximum.at(lumps, places[run.crafts], run.rows["slots"]["amount"][run.crafts])
    full = (np.bincount(places, _held_back(run, reading)) > 0) & ((through < _TRICKLE) | run.is_fluid[items])
    tolerance = np.maximum(tolerance, full * lumps / reading.ticks)
    tolerance[(through == 0) & _on_its_way(run, buffers, numbers, reading.ticks)] = -1
    tolerance[np.isin(items, _spoiling(run))] = np.inf
    used = run.rows["slots"]["item"][run.consumes & (reading.last.totals > 0)]
    tolerance[np.isin(items, np.setdiff1d(run.leftovers, used))] = np.inf
    return Ledger(reading, numbers, places, flows, np.asarray(drift, np.float64), np.ptp(parts, axis=0), tolerance)


def _spoiling(run: Running) -> list[int]:
    """What spoils cannot pile up for long. Its books do not add up, and nor do those of what it turns into."""
    names = run.tables.perishables
    return [run.tables.items[name] for name in (*names, *spoil_results(run.topology.game, names))]


def _on_its_way(run: Running, buffers: Ints, numbers: Ints, ticks: int) -> Mask:
    """The accounts with items on the move along belts so long that none need have arrived within so many ticks."""
    tracks = run.rows["tracks"]
    of_tracks = buffers[len(run.rows["slots"]) :][: len(tracks)]
    places = np.searchsorted(numbers, of_tracks).clip(max=len(numbers) - 1)
    known = (of_tracks >= 0) & np.isin(of_tracks, numbers)
    passage = np.bincount(places[known], (tracks["length"] / tracks["speed"])[known], len(numbers))
    return np.isin(numbers, of_tracks[run.moving_tracks()]) & (passage > ticks / 2)


def lasting_shares(run: Running, ledger: Ledger, *, may_rise: bool) -> Floats | None:
    """The share of each slot's rate that will remain once every buffer is full, if the deliveries are sure to stay.

    They are, if what is made covers what they need, with nothing taken from stock, and if all that is made beyond it
    is harmless: when it backs up it stops no other product and jams no lane. Unless they `may_rise`, no machine that
    holds them back may be waiting for it either.
    """
    if _may_jam(run):
        return None
    owners, places, size = run.rows["slots"]["holder"], ledger.places, len(ledger.accounts)
    made, used = np.maximum(ledger.flows, 0), np.maximum(-ledger.flows, 0)
    supply = np.bincount(places, made, size)
    giving = np.flatnonzero(made)
    ends = np.ones(len(run.rows["holders"]))  # outputs, labs and engines, whose draw is taken as it is
    ends[owners[giving]] = 0
    shares = np.ones(len(ends))  # by holder
    for _ in range(_DEPTH):
        need = np.where(np.isinf(ledger.tolerance), supply, np.bincount(places, used * shares[owners], size))
        before, shares = shares, ends.copy()
        np.maximum.at(shares, owners[giving], np.minimum(need[places[giving]] / supply[places[giving]], 1))
        if (before - shares < DRIFT / _DEPTH).all():
            break
    will_make = np.bincount(places, made * shares[owners], size)
    short = need - supply > ledger.tolerance
    stuck = will_make - need > ledger.tolerance
    wasted = (supply - need > ledger.tolerance) & (not may_rise and _wanted(run, ledger))
    return None if (short | stuck | wasted).any() else shares[owners]


def _may_jam(run: Running) -> bool:
    """Whether some lane mixes items. One that only holds what spoils has shown by now what that does."""
    mixed, spoiling = np.flatnonzero(run.rows["tracks"]["only"] == MIXED).tolist(), set(_spoiling(run))
    return any(not spoiling or any(item not in spoiling for _, item, _ in run.load_of(track)) for track in mixed)


def _wanted(run: Running, ledger: Ledger) -> Mask:
    """The accounts from which more would lead to more deliveries: those of the outputs, and back from there whatever
    a machine that makes for them is short of."""
    holders, owners, reading = run.rows["holders"], run.rows["slots"]["holder"], ledger.reading
    idle = 1 - (reading.last.spent - reading.first.spent).sum(axis=0) / reading.ticks
    lacking = run.consumes & ~run.crafts & (holders["lacks"] < 0)[owners]
    lacking[holders["lacks"][holders["lacks"] >= 0]] = True
    lacking &= (idle > DRIFT)[owners]
    slots = run.delivers.copy()
    for _ in range(_DEPTH):
        wanted = np.bincount(ledger.places, slots, len(ledger.accounts)) > 0
        needed = np.bincount(owners, run.produces & wanted[ledger.places])[owners] > 0
        if not (lacking & needed & ~slots).any():
            break
        slots |= lacking & needed
    return np.asarray(wanted)


def _weights(run: Running, places: Ints) -> Floats:
    """1 for a slot that fills its account and -1 for one that draws on it, less what goes round a single machine."""
    slots = run.rows["slots"]
    weights = 1.0 * (run.produces | run.supplies) - (run.consumes | run.delivers)
    for ingredient, product in run.catalysts:
        if places[ingredient] == places[product]:
            amounts = slots["amount"][[ingredient, product]]
            weights[[ingredient, product]] *= 1 - amounts.min() / amounts
    return np.asarray(weights)


def _held_back(run: Running, reading: Reading) -> Mask:
    """The slots that would give more if there were room."""
    blocked = reading.last.spent[1] - reading.middle.spent[1] > _NOTICEABLE * reading.ticks
    held = (run.rows["slots"]["endless"] == 1) & ~run.delivers
    held[run.rows["holders"]["clog"][blocked]] = True
    return np.asarray(held)
