"""The game's readings beside the simulator's."""

from collections.abc import Iterator, Mapping

import networkx as nx

from layoutkit.game.research import RESEARCH
from layoutkit.model.quantity import figure
from layoutkit.playtest.process import GameReadings
from layoutkit.playtest.replay import TICKS_PER_MINUTE, SimulatedRun
from layoutkit.playtest.result import ItemRate, MachineRate, Playtest
from layoutkit.playtest.rig import RESEARCH_UNITS, watched
from layoutkit.playtest.trial import GameTrial
from layoutkit.verify.sim.steady import stated_rates


def compared(trial: GameTrial, version: str, readings: GameReadings, simulated: SimulatedRun) -> Playtest:
    factory, minutes = trial.factory, trial.measured_ticks / TICKS_PER_MINUTE

    def rates(before: Mapping[str, float], after: Mapping[str, float]) -> dict[str, float]:
        return {item: (total - before.get(item, 0)) / minutes for item, total in after.items()}

    before, after = readings.before, readings.after
    made = rates(before.made, after.made)
    made |= {RESEARCH: (after.research - before.research) * RESEARCH_UNITS / minutes} if factory.research else {}
    drained = rates(before.delivered, after.delivered)
    in_place = {item: made.get(item, 0) for item in trial.targets if trial.game.items[item].stays}
    promised = stated_rates(factory)
    outputs = _side_by_side(trial.targets, drained | in_place, simulated.delivered, promised)
    fed = dict.fromkeys(port.item for port in factory.inputs)
    faults = (*_shortfalls(outputs), *_strays(drained, trial, simulated), *_broken_wires(trial, readings))
    return Playtest(
        passed=not faults,
        faults=faults,
        label=trial.layout.label,
        game_version=version,
        warmup_ticks=trial.warmup_ticks,
        measured_ticks=trial.measured_ticks,
        outputs=outputs,
        inputs=_side_by_side(tuple(fed), rates(before.fed, after.fed), simulated.fed, {}),
        made=_side_by_side(tuple(sorted(item for item, rate in made.items() if rate)), made, simulated.made, {}),
        machines=tuple(_machines(trial, readings, simulated, minutes)),
        notes=trial.notes,
        factory=factory,
    )


def _side_by_side(
    items: tuple[str, ...], measured: Mapping[str, float], simulated: Mapping[str, float], promised: Mapping[str, float]
) -> tuple[ItemRate, ...]:
    return tuple(
        ItemRate(item=i, measured=measured.get(i, 0), simulated=simulated.get(i, 0), promised=promised.get(i))
        for i in items
    )


def _shortfalls(outputs: tuple[ItemRate, ...]) -> Iterator[str]:
    for rate in outputs:
        if rate.is_short:
            wanted = figure(rate.promised or rate.simulated)
            yield f"Failed: the game delivers {figure(rate.measured)} {rate.item} a minute, not {wanted}."
    if not any(rate.measured or rate.is_short for rate in outputs):
        yield "Failed: the game delivers nothing, and neither does the simulator."


def _strays(drained: Mapping[str, float], trial: GameTrial, simulated: SimulatedRun) -> Iterator[str]:
    for item, rate in sorted(drained.items()):
        if rate and item not in trial.targets and not simulated.delivered.get(item):
            yield f"Failed: {figure(rate)} {item} a minute leave by an output that is not for them."


def _broken_wires(trial: GameTrial, readings: GameReadings) -> Iterator[str]:
    """The mod powers every network, which would hide a wire that the game dropped."""
    poles = nx.Graph((wire.a, wire.b) for wire in trial.layout.wires if wire.colour == "copper")
    poles.add_nodes_from(n for n, entity in enumerate(trial.layout.entities) if entity.name in trial.game.poles)
    if readings.networks > (planned := nx.number_connected_components(poles)):
        yield f"Failed: the poles form {readings.networks} networks in the game, not {planned}."


def _machines(trial: GameTrial, readings: GameReadings, run: SimulatedRun, minutes: float) -> Iterator[MachineRate]:
    for index in watched(trial.layout, trial.game):
        entity, seen = trial.layout.entities[index], readings.statuses.get(index + 1, {})
        first, last = (totals.crafts.get(index + 1) for totals in (readings.before, readings.after))
        idle = {status: count for status, count in seen.items() if status != "working"}
        yield MachineRate(
            name=entity.name,
            x=entity.x,
            y=entity.y,
            recipe=run.recipes.get(index, entity.recipe),
            measured=None if first is None or last is None else (last - first) / minutes,
            simulated=None if last is None else run.crafts.get(index, 0),
            measured_working=seen.get("working", 0) / (sum(seen.values()) or 1),
            simulated_working=run.working.get(index, 0),
            status=max(idle, key=idle.__getitem__, default=""),
        )
