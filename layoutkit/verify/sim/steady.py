"""Running a factory until it is steady: until its rates repeat and nothing in it is still filling or emptying."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.verify.sim.accounts import Accounts
from layoutkit.verify.sim.buffers import levels_of
from layoutkit.verify.sim.jump import jump
from layoutkit.verify.sim.ledger import DRIFT, Ledger, lasting_shares, ledger_of
from layoutkit.verify.sim.reading import Reading, Snapshot, read, read_roughly, snapshot_of
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import TICKS_PER_SECOND
from layoutkit.verify.sim.warmth import heat_is_steady

_AGREEMENT = 5e-3  # of deliveries, between readings of half the length, whose errors are four times as large
_RIPPLE = 0.03  # by which the deliveries of a large factory rise and fall for hours, though it is warm
_MOST_ERROR = 0.02
_FIRST_STRIDE = 15 * TICKS_PER_SECOND
_GROWTH = 0.125  # a later stride is this share of the time that has been run since the last jump
_LEEWAY = 2.5
_SAMPLES = 6  # of the deliveries, in a stride
_LONGEST = 20_000 * 3600 * TICKS_PER_SECOND
_SHORT_JUMP, _LONG_JUMP = 0.2, 10  # the least that is skipped, in ages of the factory, before and after it is warm
# Work is counted in events, so that results repeat. These are a base and an amount for each actor.
_EXACT_WORK = (1_000_000, 1_000)  # before which no time is skipped
_HARD_WORK = (6_000_000, 3_000)  # after which the factory counts as hard to read, and gets some leeway
_MOST_WORK = (150_000_000, 50_000)
_SPOILING_WINDOW = 20 * 60 * TICKS_PER_SECOND  # the least; items that were made together spoil in waves
_SLICE = 2_000_000  # events between two looks at the control


@dataclass(frozen=True, slots=True)
class SteadyRun:
    reading: Reading
    settled: bool
    lasting: Floats  # by slot, the share of its rate that will remain once all buffers are full
    ticks: Floats  # of the samples, with the time that was skipped
    delivered: Floats  # by sample, the running total of each delivering slot


def stated_rates(factory: Factory) -> dict[str, float]:
    rates: dict[str, float] = defaultdict(float, factory.made_in_place)
    for port in factory.outputs:
        if port.per_minute:
            rates[port.item] += port.per_minute
    return rates


class Settler:
    """A `patient` one also waits, for a while, for surplus to back up that cannot change the deliveries."""

    def __init__(self, run: Running, control: Control, *, patient: bool) -> None:
        self._run, self._control, self._accounts = run, control, Accounts(run)
        self._outlets = np.flatnonzero(run.delivers)
        self._patient = patient
        self._skipped = self._skipped_warm = 0.0
        self._unseen = np.zeros(len(self._outlets))  # delivered in the part of the warm-up that was skipped
        self._samples: list[tuple[float, float, Floats]] = []
        self._sample()

    @property
    def now(self) -> float:
        """The tick, with the time that was skipped."""
        return self._run.tick + self._skipped

    def run_for(self, ticks: int) -> Snapshot:
        levels = []
        run, start = self._run, self._run.tick
        for sample in range(1, _SAMPLES + 1):
            goal = start + ticks * sample // _SAMPLES
            while run.tick < goal and not self._control.stopped:
                run.advance(goal, run.events + _SLICE)
            self._sample()
            levels.append(levels_of(run))
        return snapshot_of(run, levels[:-1])

    def settle(self) -> SteadyRun:
        run = self._run
        work = (base + each * len(run.rows["actors"]) for base, each in (_EXACT_WORK, _HARD_WORK, _MOST_WORK))
        exact, hard, most = (run.events + events for events in work)
        stride = max(_FIRST_STRIDE, run.rows["jobs"]["ticks"].max(initial=0))
        grids = run.rows["grids"]
        day = int(grids["day"][grids["solar"] > 0].max(initial=1))  # sunlight is read over whole days
        start, snapshots = run.tick, [snapshot_of(run)]
        while True:
            ticks = int(max(stride, _GROWTH * (run.tick - start)))
            snapshots = [*snapshots[-16:], self.run_for(ticks + -ticks % day)]
            is_hard = run.events > hard
            readings = [read(snapshots[-1 - 4 * step :: step]) for step in (4, 2, 1) if len(snapshots) > 4 * step]
            if self._control.stopped:
                return self._outcome(readings[-1] if readings else read_roughly(snapshots[0], snapshots[-1]), None)
            errors = [self._harmless_error(reading) if is_hard else 0 for reading in readings]
            ledgers = [
                ledger_of(run, self._accounts, reading, max(_LEEWAY if is_hard else 1, error / DRIFT))
                for reading, error in zip(readings, errors, strict=True)
            ]
            lasting = [(ledger.reading, self._lasting(ledger, is_hard)) for ledger in ledgers]
            for (reading, shares), error in zip(lasting, errors, strict=True):
                if shares is not None and self._repeats(reading, max(error, _AGREEMENT)):
                    return self._outcome(reading, shares)
            if readings and (run.events > most or run.tick > _LONGEST or self._is_disproven()):
                return self._outcome(readings[len(readings) // 2], None)
            # A load is held only through time that was really run.
            filling = run.events > exact and all(shares is None for _, shares in lasting) and not grids["load"].any()
            if filling and any(self._jump(ledger, is_hard) for ledger in reversed(ledgers)):
                stride = max(stride, _GROWTH * run.tick / 3)
                start, snapshots = run.tick, [snapshot_of(run)]

    def _is_disproven(self) -> bool:
        """One egg that hatches fails a proof, whatever follows."""
        items, spoiled = self._run.topology.game.items, np.flatnonzero(self._run.spoiled)
        return not self._patient and any(items[self._run.names[item]].hatches for item in spoiled)

    def _outcome(self, reading: Reading, shares: Floats | None) -> SteadyRun:
        ticks, skipped_warm, delivered = map(np.array, zip(*self._samples, strict=True))
        delivered = delivered + np.outer(skipped_warm, reading.rates[self._outlets])
        lasting = np.ones(len(reading.rates)) if shares is None else shares
        return SteadyRun(reading, shares is not None, lasting, ticks, delivered)

    def _sample(self) -> None:
        totals = self._run.rows["slots"]["total"][self._outlets] + self._unseen
        self._samples.append((self.now, self._skipped_warm, totals))

    def _repeats(self, reading: Reading, agreement: float) -> bool:
        items = np.maximum(self._run.rows["slots"]["item"][self._outlets], 0)
        whole, *parts = (np.bincount(items, rates[self._outlets]) for rates in (reading.rates, *reading.parts))
        is_leftover = np.isin(np.arange(len(whole)), self._run.leftovers)
        return bool(((np.ptp(parts, axis=0) <= agreement * whole) | is_leftover).all())

    def _lasting(self, ledger: Ledger, is_hard: bool) -> Floats | None:
        """The share of each slot's rate that will last, or None while the deliveries may still change."""
        if not heat_is_steady(self._run, ledger.reading) or not self._has_aged(ledger.reading):
            return None
        if ledger.balanced:
            return np.ones(len(ledger.flows))
        delivered = self._run.by_item(ledger.reading.rates, self._run.delivers)
        if (self._patient and not is_hard) or not delivered or not all(delivered.values()):
            return None
        if self._run.rationed and not self._meets_demand(ledger.reading):
            return None  # whatever backs up leaves more of a limited input for the rest
        may_rise = is_hard and not self._patient and self._meets_demand(ledger.reading)
        return lasting_shares(self._run, ledger, may_rise=may_rise)

    def _has_aged(self, reading: Reading) -> bool:
        """Whatever stands still must have had the time to spoil, and to do its harm."""
        longest = self._run.spoil_ticks.max(initial=0)
        return bool(reading.middle.tick >= longest and reading.ticks >= min(longest, _SPOILING_WINDOW))

    def _margin(self, rates: Floats) -> float:
        """The least share by which a delivery passes its stated rate."""
        delivered = self._run.by_item(rates * 60 * TICKS_PER_SECOND, self._run.delivers)
        demand = stated_rates(self._run.tables.factory)
        return min((delivered.get(item, 0) / rate - 1 for item, rate in demand.items()), default=-1)

    def _meets_demand(self, reading: Reading, leeway: float = _AGREEMENT) -> bool:
        return self._margin(reading.rates) >= -leeway

    def _harmless_error(self, reading: Reading) -> float:
        """A proof needs no finer reading than half of the margin that every part of the window shows."""
        if self._patient or self._run.spoil_ticks.any():
            return 0
        return min(min(map(self._margin, reading.parts)) / 2, _MOST_ERROR)

    def _jump(self, ledger: Ledger, is_hard: bool) -> bool:
        warm = self._meets_demand(ledger.reading, _RIPPLE if is_hard else _AGREEMENT)
        ticks = jump(self._run, self._accounts, ledger, self.now * (_LONG_JUMP if warm else _SHORT_JUMP), eager=is_hard)
        if ticks:
            self._skipped += ticks
            if warm:
                self._skipped_warm += ticks
            else:
                self._unseen += ledger.reading.rates[self._outlets] * ticks
            self._sample()
        return ticks > 0
