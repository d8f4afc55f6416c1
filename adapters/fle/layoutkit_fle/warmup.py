"""Waiting until a new factory runs at its rate, since FLE starts to score the moment that a step ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from layoutkit import Factory, Game, Plan
from layoutkit_fle.character import Character
from layoutkit_fle.report import BuildError, listed
from layoutkit_fle.session import Session

_STEADY_SHARE = 0.95  # of the planned rate
_WINDOW_SECONDS = 120  # of each of two, so that the second comes after the starter fuel is gone
_WINDOW_ITEMS = 10
_PATIENCE_SECONDS = 1200  # for a rate that does not show, on top of twice the simulated warm-up
_LONGEST_DOUBT = 7200  # seconds of that doubled warm-up that count, so that a failure is told within FLE's steps
_FULLEST = 0.6  # how full the outputs may get while a factory that already shows its rate is waited for


@dataclass
class WarmUp:
    readings: list[tuple[float, Counter[str]]] = field(default_factory=list)  # game seconds, and all made by then
    per_minute: dict[str, float] = field(default_factory=dict)

    def wait(self, session: Session, character: Character, factory: Factory) -> None:
        """A rate that shows early may sag while belts fill, so the plan's simulated warm-up is waited out too."""
        rates = promised_rates(factory)
        window = max(_WINDOW_SECONDS, 60 * _WINDOW_ITEMS / min(rates.values()))
        simulated = factory.simulation.warmup_seconds if isinstance(factory, Plan) else 0
        simulated = max(simulated, factory.base.warmup_seconds if factory.base else 0)
        least = min(simulated, _FULLEST * _seconds_to_fill(session.game, factory)) if isinstance(factory, Plan) else 0
        while True:
            tick, made = session.surveyor.production()
            self.readings.append((tick / 60, made))
            waited, windows = tick / 60 - self.readings[0][0], list(islice(self._windows(window, rates), 2))
            self.per_minute = windows[0] if windows else {}
            steady = all(read[item] >= _STEADY_SHARE * rates[item] for read in windows for item in rates)
            if steady and len(windows) == 2 and waited >= least:
                return
            if waited > 2 * window + least + min(2 * simulated, _LONGEST_DOUBT) + _PATIENCE_SECONDS:
                self.readings.clear()
                raise BuildError(
                    f"Everything stands, but after {waited / 60:.0f} minutes the factory makes "
                    f"{listed(self.per_minute)} a minute, not {listed(rates)}. "
                    "Empty its chests and tanks if they are full, or run check_factory()."
                )
            character.wait(60, "the factory warmed up")

    def _windows(self, seconds: float, items: Iterable[str]) -> Iterator[dict[str, float]]:
        """The rates in one stretch of at least `seconds` after another, the latest first."""
        end, after = self.readings[-1]
        for start, before in reversed(self.readings):
            if end - start >= seconds - 1e-6:
                yield {item: (after[item] - before[item]) * 60 / (end - start) for item in items}
                end, after = start, before


def promised_rates(factory: Factory) -> dict[str, float]:
    """Empty where the factory waits for the agent to bring its inputs or its power, or for a belt to take more."""
    is_powered = factory.site and (factory.site.power == "steam" or (factory.base and factory.base.wires))
    if not is_powered or not all(port.joins for port in factory.inputs) or any(port.joins for port in factory.outputs):
        return {}
    if isinstance(factory, Plan):
        return dict(factory.targets)
    rates: dict[str, float] = {}
    for port in factory.outputs:
        if port.per_minute:
            rates[port.item] = rates.get(port.item, 0) + port.per_minute
    return rates


def _seconds_to_fill(game: Game, plan: Plan) -> float:
    """Until the first chest or tank is full."""
    at = {tile: entity.name for entity in plan.layout.entities for tile in entity.tiles()}
    seconds = [float("inf")]
    for port in plan.simulation.outputs:
        store = at[port.x, port.y]
        if port.per_minute and store in game.chests:
            seconds.append(60 * game.chests[store].slots * game.items[port.item].stack_size / port.per_minute)
        elif port.per_minute and store in game.pipes:
            seconds.append(60 * game.pipes[store].fluid_boxes[0].volume / port.per_minute)
    return min(seconds)
