"""From a settled run to the figures that users see."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from layoutkit.model.factory import Port
from layoutkit.model.simulation import HeldLoad, MachineShare, Sample, Simulation
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import TICKS_PER_SECOND, UNPOWERED
from layoutkit.verify.sim.steady import SteadyRun, stated_rates
from layoutkit.verify.topology.sun import planet_of

_MINUTE = 60 * TICKS_PER_SECOND
_NEARLY = 0.005  # a shortfall of this share does not count as warming up
_HISTORY = 60  # samples


def summarise(run: Running, outcome: SteadyRun, since: float = 0) -> Simulation:
    """The warm-up is counted from the tick `since`."""
    tables, reading = run.tables, outcome.reading
    rates = reading.rates * outcome.lasting * _MINUTE
    delivered = run.by_item(rates, run.delivers)
    totals = _totals_by_item(run, outcome)
    asked_for = stated_rates(tables.factory)
    paces = {
        item: (rate / _MINUTE, min(asked_for.get(item) or rate, rate) / _MINUTE) for item, rate in delivered.items()
    }
    warmup = max((_warmup(outcome, totals[item], *pace, since) for item, pace in paces.items()), default=0)
    asked, generated = reading.last.energy - reading.first.energy
    notes = [*tables.notes, *([] if outcome.settled else ["Buffers were still changing when the run ended."])]
    if (outcome.lasting < 1 - _NEARLY).any():
        notes.append("Some surplus was still backing up. The figures of its machines are those for full belts.")
    if count := _frozen_count(run):
        notes.append(f"For want of heat, {count:,} entities are frozen. A belt or pipeline stops with any part of it.")
    spoiled = (reading.last.spoiled - reading.first.spoiled) * _MINUTE / reading.ticks
    load = _held_load(run)
    if load and load.holds:
        warmup = load.from_seconds * TICKS_PER_SECOND
    return Simulation(
        produced_per_minute=_rounded(run.by_item(rates, run.produces & _in_use(run, rates))),
        delivered_per_minute=_rounded({port.item: 0.0 for port in tables.factory.outputs} | delivered),
        consumed_per_minute=_rounded(run.by_item(rates, run.consumes & (rates > 0))),
        warmup_seconds=round(warmup / TICKS_PER_SECOND + (0 if since else _first_rocket(run, rates))),
        inputs=tuple(_rated(p, rates[tables.feeds.get(n, [])].sum()) for n, p in enumerate(tables.factory.inputs)),
        outputs=tuple(_outputs(run, rates)),
        machines=tuple(_machines(run, outcome)),
        history=tuple(_history(outcome.ticks, totals, since + warmup)),
        simulated_seconds=round(outcome.ticks[-1] / TICKS_PER_SECOND),
        settled=outcome.settled,
        short=tuple(
            item for item, rate in stated_rates(tables.factory).items() if delivered.get(item, 0) < rate * (1 - _NEARLY)
        ),
        power_satisfaction=round(float((generated[asked > 0] / asked[asked > 0]).min(initial=1)), 4),
        generated_watts=round(generated.sum() * TICKS_PER_SECOND / reading.ticks),
        load=load,
        freshness=_freshness(run, outcome),
        spoiled_per_minute=_rounded({run.names[item]: spoiled[item] for item in np.flatnonzero(spoiled)}),
        hatched={
            name: round(count)
            for name in tables.perishables
            if run.topology.game.items[name].hatches and (count := run.spoiled[tables.items[name]])
        },
        notes=tuple(dict.fromkeys(notes)),
    )


def _freshness(run: Running, outcome: SteadyRun) -> dict[str, float]:
    first, last = outcome.reading.first, outcome.reading.last
    counts = run.by_item(last.totals - first.totals, run.delivers)
    sums = run.by_item(last.freshness - first.freshness, run.delivers)
    return {item: round(sums[item] / counts[item], 3) for item in run.tables.perishables if counts.get(item)}


def _frozen_count(run: Running) -> int:
    return int(run.rows["freezables"]["frozen"].sum()) + sum(not own for own in run.topology.heat.warmers.values())


def _held_load(run: Running) -> HeldLoad | None:
    factory, grids = run.tables.factory, run.rows["grids"]
    if not factory.load_watts:
        return None
    short_at = int(min(grids["short_at"][grids["load"] > 0], default=run.tick))
    return HeldLoad(
        watts=factory.load_watts,
        from_seconds=round(short_at / TICKS_PER_SECOND, 1),
        held_seconds=round((run.tick - short_at) / TICKS_PER_SECOND, 1),
        day_seconds=max(planet_of(run.topology.game, factory).day_ticks, 1) / TICKS_PER_SECOND,
    )


def _first_rocket(run: Running, rates: Floats) -> float:
    """The seconds for which a landing pad stays empty in the game, where no share of a rocket can fly."""
    silos = [run.tables.holder_of[index] for index, recipe in run.topology.recipes.items() if recipe.set_as]
    built = rates[run.produces & ~run.delivers & np.isin(run.rows["slots"]["holder"], silos)]
    return 60 / float(built.max()) if built.any() else 0


def _figure(rate: float) -> float:
    return float(f"{rate:.5g}")


def _rounded(rates: Mapping[str, float]) -> dict[str, float]:
    return {item: _figure(rate) for item, rate in sorted(rates.items())}


def _rated(port: Port, rate: float) -> Port:
    return port.model_copy(update={"per_minute": _figure(rate)})


def _in_use(run: Running, rates: Floats) -> NDArray[np.bool_]:
    """All slots but those of what a furnace could smelt and never did, and trash slots that stay empty."""
    holders = run.rows["holders"][run.rows["slots"]["holder"]]
    was_used = (holders["end_job"] - holders["first_job"] < 2) | (run.rows["slots"]["total"] > 0)
    return np.asarray(was_used & ((run.rows["slots"]["amount"] > 0) | (rates > 0)))


def _outputs(run: Running, rates: Floats) -> Iterator[Port]:
    tables, items = run.tables, run.rows["slots"]["item"]
    keys = [(tables.sinks.get(number), port.item) for number, port in enumerate(tables.factory.outputs)]
    sharing = Counter(keys)
    for (sink, item), port in zip(keys, tables.factory.outputs, strict=True):
        slots = () if sink is None else tables.slots_of(sink)
        yield _rated(port, sum(rates[n] for n in slots if items[n] == tables.items[item]) / sharing[sink, item])


def _machines(run: Running, outcome: SteadyRun) -> Iterator[MachineShare]:
    game, tables, reading = run.topology.game, run.tables, outcome.reading
    shares = ((reading.last.spent - reading.first.spent) / reading.ticks).clip(0, 1)
    working_kinds = {*game.machines, *game.drills, *game.boilers, *game.reactors}
    for index, entity in enumerate(run.topology.layout.entities):
        if entity.name not in working_kinds:
            continue
        number = tables.holder_of.get(index)
        recipe, working, blocked, lacks = None, 0.0, 0.0, None
        if number is not None and tables.holders[number].end_job:
            recipe = tables.job_names[run.rows["holders"]["job"][number]]
            lasting = outcome.lasting[tables.holders[number].first_slot]
            working = round(float(shares[0, number] * lasting), 4)
            blocked = round(min(float(shares[:, number].sum()), 1) - working, 4) + 0.0
            lacks = _lacks(run, index, number) if 1 - working - blocked > _NEARLY else None
        starved = round(1 - working - blocked, 4) + 0.0
        yield MachineShare(
            name=entity.name, x=entity.x, y=entity.y, recipe=recipe,
            working=working, starved=starved, blocked=blocked, lacks=lacks,
        )  # fmt: skip


def _lacks(run: Running, index: int, number: int) -> str | None:
    holder = run.rows["holders"][number]
    grid = run.rows["actors"]["grid"][holder["actor"]]
    if run.rows["actors"]["frozen"][holder["actor"]]:
        return "heat"
    if grid == UNPOWERED or run.rows["grids"]["satisfaction"][grid] < 1:
        return "power"
    if holder["lacks"] >= 0:
        return str(run.names[run.rows["slots"]["item"][holder["lacks"]]])
    if not holder["burns"]:
        return None
    return "fuel" if run.topology.kind(index, run.topology.game.entities).energy.source == "burner" else "heat"


def _totals_by_item(run: Running, outcome: SteadyRun) -> dict[str, Floats]:
    items = run.rows["slots"]["item"][run.delivers]
    return {run.names[item]: outcome.delivered[:, items == item].sum(axis=1) for item in np.unique(items[items >= 0])}


def _warmup(outcome: SteadyRun, totals: Floats, rate: float, wanted: float, since: float) -> float:
    """The ticks from which deliveries never again fall behind what is `wanted` by more than they do by turns."""
    ticks, totals = outcome.ticks[outcome.ticks >= since], totals[outcome.ticks >= since]
    if rate <= 0:
        return 0
    steady = ticks >= ticks[-1] - outcome.reading.ticks
    swing = 1.5 * np.ptp((totals - rate * ticks)[steady]) + 1
    lag = (1 - _NEARLY) * wanted * ticks - totals
    keeps_up = np.maximum.accumulate(lag[::-1])[::-1] - lag <= swing
    return float(ticks[np.argmax(steady | (keeps_up & (totals > totals[0])))] - since)


def _history(ticks: Floats, totals: Mapping[str, Floats], warm: float) -> Iterator[Sample]:
    """Up to a few times the warm-up, after which there is nothing to see."""
    goals = np.linspace(0, min(ticks[-1], max(3 * warm, 5 * _MINUTE)), _HISTORY + 1)
    chosen = np.unique(np.searchsorted(ticks, goals).clip(max=len(ticks) - 1))
    for before, after in pairwise(chosen):
        minutes = max(ticks[after] - ticks[before], 1) / _MINUTE
        rates = {item: _figure((total[after] - total[before]) / minutes) for item, total in totals.items()}
        yield Sample(seconds=round(ticks[after] / TICKS_PER_SECOND, 1), per_minute=rates)
