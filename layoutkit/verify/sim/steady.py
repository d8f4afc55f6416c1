"""Running a factory until it is steady, and reading its rates.

A rate is the difference between a counter's means over two stretches of time that follow each other. Its error falls
with the square of the number of crafts seen, so some dozens are enough even where each takes an hour.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from layoutkit.model.control import Control
from layoutkit.verify.sim.pools import Buffers, Ints, Pools
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import TICKS_PER_SECOND

_DRIFT = 1e-3  # the share of its flow that may still pile up in a pool, or run out of it
_MINOR = 0.2  # a pool's flow is taken to be at least this share of its item's in the whole factory
_AGREEMENT = 3e-3  # between readings of half the length, whose errors are four times as large
_FIRST_STRIDE = 15 * TICKS_PER_SECOND
_GROWTH = 0.1  # a later stride is this share of the time that has been run
_SAMPLES = 4  # of the deliveries, in a stride
_LONGEST = 20_000 * 3600 * TICKS_PER_SECOND
# Work is counted in events, so that results repeat. These are a base and an amount for each actor.
_EXACT_WORK = (1_000_000, 1_000)  # before which time is never skipped
_MOST_WORK = (100_000_000, 20_000)
_SLICE = 2_000_000  # events between two looks at the control


@dataclass(frozen=True, slots=True)
class Snapshot:
    tick: int
    totals: Floats  # by slot
    integrals: Floats  # of the totals over time
    spent: Floats
    energy: Floats  # asked and generated, by grid
    buffers: Buffers


@dataclass(frozen=True, slots=True)
class Reading:
    """Rates by slot, a tick: over a whole window, and over its first, middle and last half."""

    first: Snapshot
    last: Snapshot
    rates: Floats
    parts: list[Floats]


@dataclass(frozen=True, slots=True)
class Outcome:
    reading: Reading
    settled: bool
    ticks: Floats  # of the samples, with the time that was skipped
    delivered: Floats  # by sample, the running total of each delivering slot


@dataclass(frozen=True, slots=True)
class _Ledger:
    """A reading by account: one item in one pool."""

    accounts: Ints
    drift: Floats  # what piles up, a tick
    parts: list[Floats]  # the same, in the halves
    tolerance: Floats


class Settler:
    def __init__(self, run: Running, control: Control) -> None:
        self._run, self._control, self._pools = run, control, Pools(run)
        self._signs = 1.0 * (run.produces | run.supplies) - (run.consumes | run.delivers)
        self._least_stride = max(_FIRST_STRIDE, int(run.rows["jobs"]["ticks"].max(initial=0)))
        self._outlets = np.flatnonzero(run.delivers)
        self._skipped = 0.0
        self._unseen = np.zeros(len(self._outlets))  # delivered in the time that was skipped
        self._ticks: list[float] = []
        self._delivered: list[Floats] = []
        self._sample()

    @property
    def now(self) -> float:
        """The tick, with the time that was skipped."""
        return self._run.tick + self._skipped

    def run_for(self, ticks: int) -> None:
        run, start = self._run, self._run.tick
        for sample in range(1, _SAMPLES + 1):
            goal = start + ticks * sample // _SAMPLES
            while run.tick < goal and not self._control.stopped:
                run.advance(goal, run.events + _SLICE)
            self._sample()

    def settle(self) -> Outcome:
        run, start, done = self._run, self._run.tick, self._run.events
        exact, most = (base + each * len(run.rows["actors"]) for base, each in (_EXACT_WORK, _MOST_WORK))
        snapshots = [self._snapshot()]
        while True:
            self.run_for(max(self._least_stride, int(_GROWTH * (run.tick - start))))
            snapshots = [*snapshots[-16:], self._snapshot()]
            readings = [_read(snapshots[-1 - 4 * step :: step]) for step in (1, 2, 4) if len(snapshots) > 4 * step]
            for reading in reversed(readings):
                if self._is_steady(reading) and not self._control.stopped:
                    return self._outcome(reading, settled=True)
            if self._control.stopped or (readings and (run.events - done > most or run.tick > _LONGEST)):
                return self._outcome(readings[:2][-1] if readings else _read_roughly(snapshots), settled=False)
            if run.events - done > exact and any(self._jump(reading) for reading in readings):
                snapshots = [self._snapshot()]

    def _outcome(self, reading: Reading, *, settled: bool) -> Outcome:
        return Outcome(reading, settled, np.array(self._ticks), np.array(self._delivered))

    def _sample(self) -> None:
        self._ticks.append(self.now)
        self._delivered.append(self._run.rows["slots"]["total"][self._outlets] + self._unseen)

    def _snapshot(self) -> Snapshot:
        run = self._run
        slots, grids = run.rows["slots"], run.rows["grids"]
        integrals = slots["total"] * run.tick - slots["moment"]
        energy = np.stack([grids["asked"], grids["generated"]])
        return Snapshot(run.tick, slots["total"].copy(), integrals, run.time_spent(), energy, self._pools.buffers())

    def _ledger(self, reading: Reading) -> _Ledger:
        accounts, places = np.unique(reading.last.buffers.accounts[: len(self._signs)], return_inverse=True)
        drift, *parts = (np.bincount(places, rates * self._signs) for rates in (reading.rates, *reading.parts))
        flows = np.bincount(places, reading.rates * np.abs(self._signs)) / 2
        items = accounts % self._pools.items
        tolerance = _DRIFT * np.maximum(flows, _MINOR * np.bincount(items, flows)[items])
        tolerance[np.abs(drift) > 1.99 * flows] = 0  # a stock that only grows, or only shrinks, cannot last
        return _Ledger(accounts, drift, parts, tolerance)

    def _is_steady(self, reading: Reading) -> bool:
        ledger = self._ledger(reading)
        if (np.abs(ledger.drift) > ledger.tolerance).any():
            return False
        for chosen in (self._run.delivers, self._run.produces):
            items = np.maximum(self._run.rows["slots"]["item"][chosen], 0)
            whole, *parts = (np.bincount(items, rates[chosen]) for rates in (reading.rates, *reading.parts))
            if (np.ptp(parts, axis=0) > _AGREEMENT * whole).any():
                return False
        return True

    def _jump(self, reading: Reading) -> bool:
        """Skip time in which nothing changes but that some buffers fill, or empty, at a constant rate.

        No reading spans a jump. A buffer that is pushed too far comes back, and is seen to.
        """
        ledger, now = self._ledger(reading), reading.last.buffers
        constant = np.ptp(ledger.parts, axis=0) < np.abs(ledger.drift) / 2
        drifting = constant & (np.abs(ledger.drift) > ledger.tolerance / 2)
        drifting &= ~np.isin(ledger.accounts // self._pools.items, self._pools.mixed())
        if not drifting.any():
            return False
        places = np.searchsorted(ledger.accounts, now.accounts).clip(max=len(ledger.accounts) - 1)
        drift = np.where(drifting[places] & (ledger.accounts[places] == now.accounts), ledger.drift[places], 0)
        room = np.where(drift > 0, *self._pools.room(now.levels))
        growth = np.maximum((now.levels - reading.first.buffers.levels) * np.sign(drift), 0) * (room >= 1)
        moving = np.flatnonzero(growth)
        speeds = np.abs(drift[moving]) * growth[moving] / np.bincount(places, growth)[places[moving]]
        lasts = room[moving] / speeds
        lasts_long = lasts[lasts > 2 * (reading.last.tick - reading.first.tick)]
        if not len(lasts_long):
            return False
        ticks = min(max(lasts_long.min(), self.now), lasts_long.max())
        changes = np.zeros(len(room))
        changes[moving] = np.sign(drift[moving]) * np.minimum(speeds * ticks, room[moving])
        self._pools.shift(changes)
        self._skipped += ticks
        self._unseen += reading.rates[self._outlets] * ticks
        self._sample()
        return True


def _read(five: Sequence[Snapshot]) -> Reading:
    return Reading(five[0], five[4], _rates(*five[::2]), [_rates(*five[first : first + 3]) for first in range(3)])


def _rates(start: Snapshot, middle: Snapshot, end: Snapshot) -> Floats:
    early = (middle.integrals - start.integrals) / max(middle.tick - start.tick, 1)
    late = (end.integrals - middle.integrals) / max(end.tick - middle.tick, 1)
    return np.where(end.totals > start.totals, np.maximum(late - early, 0) * 2 / max(end.tick - start.tick, 1), 0)


def _read_roughly(snapshots: Sequence[Snapshot]) -> Reading:
    """For a run that was stopped before it had a whole window."""
    first, last = snapshots[0], snapshots[-1]
    return Reading(first, last, (last.totals - first.totals) / max(last.tick - first.tick, 1), [])
