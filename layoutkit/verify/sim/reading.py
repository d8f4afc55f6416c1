"""Rates from snapshots.

A rate is the difference between a counter's means over two stretches of time that follow each other. Its error falls
with the square of the number of crafts seen, so a few dozen are enough even where each takes an hour.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from layoutkit.verify.sim.buffers import levels_of
from layoutkit.verify.sim.running import Floats, Running


@dataclass(frozen=True, slots=True)
class Snapshot:
    tick: int
    totals: Floats  # by slot
    integrals: Floats  # of the totals over time
    spent: Floats  # ticks working and ticks blocked, by holder
    energy: Floats  # asked and generated, by grid
    levels: Floats  # by buffer
    temperatures: Floats  # by heat cell
    freshness: Floats  # by slot, summed over what an output has taken
    spoiled: Floats  # by item


@dataclass(frozen=True, slots=True)
class Reading:
    """Rates by slot, a tick: over a whole window, and over its first, middle and last half."""

    first: Snapshot
    middle: Snapshot
    last: Snapshot
    rates: Floats
    parts: list[Floats]
    levels: list[Floats]  # by buffer, at each snapshot

    @property
    def ticks(self) -> int:
        return max(self.last.tick - self.first.tick, 1)


def snapshot_of(run: Running, levels: Sequence[Floats] = ()) -> Snapshot:
    """`levels` are samples since the last snapshot. Their mean evens out the coming and going of single items."""
    slots, grids = run.rows["slots"], run.rows["grids"]
    integrals = slots["total"] * run.tick - slots["moment"]
    energy = np.stack([grids["asked"], grids["generated"]])
    level, temperatures = np.mean([*levels, levels_of(run)], axis=0), run.rows["cells"]["temperature"].copy()
    spoiling = slots["freshness"].copy(), run.spoiled.copy()
    return Snapshot(
        run.tick, slots["total"].copy(), integrals, run.time_spent(), energy, level, temperatures, *spoiling
    )


def read(five: Sequence[Snapshot]) -> Reading:
    start, middle, end = five[::2]
    parts = [_rates(*five[n : n + 3]) for n in range(3)]
    return Reading(start, middle, end, _rates(start, middle, end), parts, [snapshot.levels for snapshot in five])


def read_roughly(first: Snapshot, last: Snapshot) -> Reading:
    """For a run that was stopped before it had a whole window."""
    return Reading(first, first, last, (last.totals - first.totals) / max(last.tick - first.tick, 1), [], [])


def _rates(start: Snapshot, middle: Snapshot, end: Snapshot) -> Floats:
    early = (middle.integrals - start.integrals) / max(middle.tick - start.tick, 1)
    late = (end.integrals - middle.integrals) / max(end.tick - middle.tick, 1)
    return np.where(end.totals > start.totals, np.maximum(late - early, 0) * 2 / max(end.tick - start.tick, 1), 0)
