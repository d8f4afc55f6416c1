"""What is to be played, and for how long."""

import math
from dataclasses import dataclass

from layoutkit.game.grades import is_graded
from layoutkit.game.load import GAMES
from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.layout import Layout
from layoutkit.playtest.replay import TICKS_PER_MINUTE
from layoutkit.playtest.result import LONGEST_MINUTES
from layoutkit.verify.examination import Examination
from layoutkit.verify.simulate import simulate_layout
from layoutkit.verify.stand_in import ANYTHING, game_of
from layoutkit.verify.topology.power import is_platform

_WARMUP_MINUTES, _MEASURED_MINUTES = 15, 30  # at the least
_PRODUCTS = 200  # of the rarest output, so that one more or less is half a percent


@dataclass(frozen=True, slots=True)
class GameTrial:
    factory: Factory
    layout: Layout
    game: Game
    targets: tuple[str, ...]
    warmup_ticks: int
    measured_ticks: int
    notes: tuple[str, ...]


def trial_of(seen: Examination, warmup_minutes: float | None, minutes: float | None, control: Control) -> GameTrial:
    _refuse_unplayable(seen)
    factory = _with_real_items(seen.factory, seen.game)
    game, notes = game_of(factory), list(seen.completed.assumed)
    if is_graded(game):
        raise InputError("A playtest feeds and counts normal items only. Use `simulate` for a plan with qualities.")
    steady = simulate_layout(factory, seen.layout, game, control)
    rates = steady.delivered_per_minute
    if not rates:
        raise InputError("This blueprint has no output to measure. State its `outputs`, as a plan's JSON does.")
    long_warmup = max(_WARMUP_MINUTES, 2 * steady.warmup_seconds / 60)
    long_run = max(_MEASURED_MINUTES, *(_PRODUCTS / rate for rate in rates.values() if rate), 0)
    warmup_minutes = min(long_warmup, LONGEST_MINUTES) if warmup_minutes is None else warmup_minutes
    minutes = minutes or min(long_run, LONGEST_MINUTES)
    if warmup_minutes < long_warmup or minutes < long_run:
        notes.append(
            f"A sure reading takes {long_run:.0f} minutes after a warm-up of {long_warmup:.0f}. In a shorter one, "
            "buffers may still be filling."
        )
    warmup, measured = (math.ceil(time * 60) * TICKS_PER_MINUTE // 60 for time in (warmup_minutes, minutes))
    return GameTrial(factory, seen.layout, game, tuple(rates), warmup, measured, tuple(notes))


def _refuse_unplayable(seen: Examination) -> None:
    game, names = seen.game, {entity.name for entity in seen.layout.entities}
    if seen.stated.stock:
        raise InputError("A playtest measures steady rates, and a mall has none. Paste it into a game of your own.")
    if game.name not in GAMES:
        raise InputError(
            f"A playtest never loads your mods, so it cannot run a data pack. Plan for {GAMES[0]} instead."
        )
    if seen.stated.load_watts:
        raise InputError("A playtest measures items and fluids, and puts no load on a power plant. Use `simulate`.")
    if unknown := sorted(names - game.entities.keys()):
        raise InputError(f"{game.name} has no {', '.join(unknown[:5])}. Remove that, or give the right --game.")
    if any(game.machines[name].launches_to_platforms for name in names & game.machines.keys()):
        raise InputError("A playtest has no space platform for a silo to launch to. Test the factory without its silo.")
    if is_platform(seen.layout, game):
        raise InputError("A playtest has no space platform to power this blueprint. Paste it on one of yours instead.")
    if unknown := sorted(seen.stated.recipe_productivity.keys() - game.recipes.keys()):
        raise InputError(f"{game.name} has no recipe {unknown[0][:60]}. Correct `recipe_productivity`.")


def _with_real_items(factory: Factory, game: Game) -> Factory:
    """Belts without machines are simulated with an item that the game does not have."""
    ore = next(
        p.item for resource in game.resources.values() for p in resource.products if not game.items[p.item].fluid
    )

    def real(ports: tuple[Port, ...]) -> tuple[Port, ...]:
        return tuple(port.model_copy(update={"item": ore}) if port.item == ANYTHING else port for port in ports)

    fields = {name: getattr(factory, name) for name in Factory.model_fields}
    return Factory.model_validate(fields | {"inputs": real(factory.inputs), "outputs": real(factory.outputs)})
