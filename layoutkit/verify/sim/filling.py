"""Running a mall: from empty until every chest is full, and again after each one is emptied."""

from collections.abc import Sequence

import numpy as np

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.factory import Factory, Port
from layoutkit.model.layout import Layout
from layoutkit.model.simulation import ChestFill, Sample, Simulation
from layoutkit.verify.sim.reading import read_roughly, snapshot_of
from layoutkit.verify.sim.report import summarise
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import CHEST, TICKS_PER_SECOND, WORKING
from layoutkit.verify.sim.steady import SteadyRun

_STRIDE = 5 * TICKS_PER_SECOND  # between two looks; longer than any inserter's swing
_LONGEST = 48 * 3600 * TICKS_PER_SECOND  # for one filling
_MINUTE = 60 * TICKS_PER_SECOND
_HISTORY = 60  # samples


def fill_chests(factory: Factory, layout: Layout, game: Game, control: Control) -> Simulation:
    """The rates are means over the first filling, whose length is the warm-up. `short` has the chests that fail."""
    # As outputs the chests would be endless. Here they are as the blueprint has them, limits included.
    run = Running(factory.model_copy(update={"outputs": ()}), layout, game, control)
    chests = _Chests(run, factory, control)
    first = snapshot_of(run)
    ticks, levels = chests.run_until_full()
    reading = read_roughly(first, snapshot_of(run))
    means = summarise(run, SteadyRun(reading, True, np.ones(len(reading.rates)), ticks, np.zeros((len(ticks), 0))))
    chests.run_until_idle()
    fills = []
    for number, port in enumerate(chests.ports):
        full = np.flatnonzero(levels[:, number] >= chests.stock[number])
        filled = float(ticks[full[0]]) / TICKS_PER_SECOND if len(full) else None
        refilled = chests.refill(number) if filled and not control.stopped else None
        count = factory.stock[port.item]
        fills.append(ChestFill(item=port.item, x=port.x, y=port.y, count=count, fills=filled, refills=refilled))
    rates = [float(f"{level * _MINUTE / reading.ticks:.5g}") for level in levels[-1]]
    outputs = [port.model_copy(update={"per_minute": rate}) for port, rate in zip(chests.ports, rates, strict=True)]
    return means.model_copy(
        update={
            "chests": tuple(fills),
            "outputs": tuple(outputs),
            "delivered_per_minute": {port.item: port.per_minute for port in outputs},
            "warmup_seconds": round(reading.ticks / TICKS_PER_SECOND),
            "simulated_seconds": round(run.tick / TICKS_PER_SECOND),
            "history": _history(chests.ports, ticks, levels),
            "settled": not control.stopped,
            "short": () if control.stopped else tuple(i for i in factory.stock if not _is_kept(i, fills)),
        }
    )


def _is_kept(item: str, fills: Sequence[ChestFill]) -> bool:
    return any(fill.item == item and fill.refills is not None for fill in fills)


class _Chests:
    def __init__(self, run: Running, factory: Factory, control: Control) -> None:
        self._run, self._control = run, control
        self.ports = [port for port in factory.outputs if port.item in factory.stock]
        self.stock = np.array([factory.stock[port.item] for port in self.ports])
        slots = run.rows["slots"]
        holders = [run.tables.holder_of.get(run.topology.at.get((port.x, port.y), -1), -1) for port in self.ports]
        in_chest = run.rows["holders"]["kind"][slots["holder"]] == CHEST
        self._owners, self._slots = np.nonzero(np.equal.outer(holders, slots["holder"]) & in_chest)
        self._items = np.array([run.tables.items[port.item] for port in self.ports], np.int64)[self._owners]

    def levels(self) -> Floats:
        slots = self._run.rows["slots"]
        own = slots["count"][self._slots] * (slots["item"][self._slots] == self._items)
        return np.bincount(self._owners, own, len(self.ports)).astype(np.float64)

    def run_until_full(self) -> tuple[Floats, Floats]:
        """Or until nothing moves. Gives the tick of each look, and what each chest then held."""
        ticks, levels = [self._run.tick], [self.levels()]
        while (levels[-1] < self.stock).any() and self._moves_on(ticks[0]):
            ticks.append(self._run.tick)
            levels.append(self.levels())
        return np.array(ticks, np.float64), np.array(levels)

    def run_until_idle(self) -> None:
        """Until every belt and machine has backed up, which is where a jam would form."""
        began = self._run.tick
        while self._moves_on(began):
            pass

    def refill(self, number: int) -> float | None:
        """The seconds that a chest takes to fill again, if it does."""
        run, began = self._run, self._run.tick
        run.rows["slots"]["count"][self._slots[self._owners == number]] = 0
        run.wake_all()
        while self.levels()[number] < self.stock[number]:
            if not self._moves_on(began):
                return None
        seconds = (run.tick - began) / TICKS_PER_SECOND
        self.run_until_idle()
        return seconds

    def _moves_on(self, began: int) -> bool:
        """Runs one stride, and tells whether anything happened in it."""
        run, slots = self._run, self._run.rows["slots"]
        if self._control.stopped or run.tick - began > _LONGEST:
            return False
        counts, totals = slots["count"].astype(np.int64), slots["total"].astype(np.int64)
        run.advance(run.tick + _STRIDE)
        if (counts != slots["count"].astype(np.int64)).any() or (totals != slots["total"].astype(np.int64)).any():
            return True
        return bool((run.rows["holders"]["state"] == WORKING).any() or run.moving_tracks().any())


def _history(ports: Sequence[Port], ticks: Floats, levels: Floats) -> tuple[Sample, ...]:
    chosen = np.unique(np.linspace(0, len(ticks) - 1, _HISTORY + 1).astype(np.int64))
    rates = np.diff(levels[chosen], axis=0) * _MINUTE / np.diff(ticks[chosen])[:, None]
    return tuple(
        Sample(
            seconds=tick / TICKS_PER_SECOND,
            per_minute={port.item: round(rate, 2) for port, rate in zip(ports, row, strict=True)},
        )
        for tick, row in zip(ticks[chosen][1:].tolist(), rates.tolist(), strict=True)
    )
