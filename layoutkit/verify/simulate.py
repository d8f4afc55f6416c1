"""Running a factory tick by tick until it is steady."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.layout import Layout
from layoutkit.model.simulation import Simulation
from layoutkit.verify.caveats import with_caveats
from layoutkit.verify.limits import refuse_oversize_run
from layoutkit.verify.sim.filling import fill_chests
from layoutkit.verify.sim.report import summarise
from layoutkit.verify.sim.running import Running
from layoutkit.verify.sim.state import TICKS_PER_SECOND
from layoutkit.verify.sim.steady import Settler
from layoutkit.verify.source import Source, examine, pick_page, read_layout, stated_factories
from layoutkit.verify.stand_in import game_of
from layoutkit.verify.topology.sun import planet_of

_LONGEST_BLOCK = 7 * 24 * 3600  # seconds


@dataclass(frozen=True, slots=True)
class Phase:
    """A part of a run: so many `seconds`, or else until the factory is steady."""

    seconds: float | None = None
    stopped: tuple[Port, ...] = ()  # ports that give or take nothing
    held: tuple[Port, ...] = ()  # ports that pass no more than their stated rates, from now on


def simulate(
    source: Source,
    *,
    game: str | None = None,
    capacity_level: int | None = None,
    belt_stack: int | None = None,
    page: int | None = None,
    planet: str | None = None,
    block_seconds: float = 0,
    time_limit: float | None = None,
    control: Control | None = None,
) -> Simulation:
    """Runs a blueprint or a plan, from empty, until it is steady.

    `source`, `game`, `page`, `planet` and the research are as for `check`; a book opens at its first page.
    With `block_seconds`, the outputs of the steady factory take nothing for so long, and the result is what follows.
    After `time_limit` seconds the rates so far are given, and the result is not `settled`. Raises `TimedOutError`
    if there are none yet. A mall never runs steadily: its `chests` are filled, and each is emptied in turn.
    """
    if not 0 <= block_seconds <= _LONGEST_BLOCK:
        raise InputError(f"The outputs cannot be blocked for {block_seconds:g} s. Give from 0 to {_LONGEST_BLOCK:,}.")
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"The time limit is {time_limit:g}. Give a number of seconds above 0.")
    if time_limit is not None:
        load_kernels()  # compiling is no part of the limit
    control = (control or Control()).within(time_limit)
    factories = stated_factories(
        source, game=game, capacity_level=capacity_level, belt_stack=belt_stack, planet=planet, control=control
    )
    seen = examine(pick_page(factories, 1 if page is None else page), control)
    refuse_oversize_run(seen.layout, seen.game)
    if seen.factory.stock:
        return fill_chests(seen.factory, seen.layout, seen.topology.game, control)
    run = Running(seen.factory, seen.layout, seen.topology.game, control)
    result = with_caveats(_settle(run, control, _blocking(seen.factory, block_seconds), patient=True), seen)
    if page is not None or len(factories) == 1:
        return result
    book = f"This is page 1 of a book of {len(factories)}. Choose another with the page option."
    return result.model_copy(update={"notes": (book, *result.notes)})


def simulate_factory(
    factory: Factory, control: Control | None = None, *, phases: Sequence[Phase] = (Phase(),)
) -> Simulation:
    """The steady state of a factory that starts empty but for its starter charge, read from its blueprint string.

    The rates are those of the last of its `phases`, and the warm-up is counted from the start of that one. A run that
    `control` stops is not `settled`; if it has no rates yet, `TimedOutError` is raised.
    """
    game, control = game_of(factory), control or Control()
    return simulate_layout(factory, read_layout(factory, game, control), game, control, phases=phases)


def simulate_phases(factory: Factory, control: Control, phases: Sequence[Phase]) -> Iterator[Simulation]:
    """As `simulate_factory`, with a result for each phase that runs until the factory is steady."""
    game = game_of(factory)
    layout = read_layout(factory, game, control)
    refuse_oversize_run(layout, game)
    return _steady_states(Running(factory, layout, game, control), control, phases, patient=False)


def simulate_layout(
    factory: Factory,
    layout: Layout,
    game: Game,
    control: Control | None = None,
    *,
    phases: Sequence[Phase] = (Phase(),),
    patient: bool = False,
) -> Simulation:
    """The same, for a caller that has read the blueprint already.

    A `patient` run goes on until surplus has backed up too, which shows which of several machines is the blocked one.
    """
    control = control or Control()
    refuse_oversize_run(layout, game)
    return _settle(Running(factory, layout, game, control), control, phases, patient=patient)


def load_kernels() -> None:
    """Compiles the simulator, or loads it from the cache."""
    Running(Factory(blueprint=""), Layout(()), load_game()).advance(0)


def _blocking(factory: Factory, seconds: float) -> list[Phase]:
    return [Phase(), Phase(seconds, factory.outputs), Phase()] if seconds else [Phase()]


def _settle(run: Running, control: Control, phases: Sequence[Phase], *, patient: bool) -> Simulation:
    return list(_steady_states(run, control, phases, patient=patient))[-1]


def _steady_states(run: Running, control: Control, phases: Sequence[Phase], *, patient: bool) -> Iterator[Simulation]:
    settler = Settler(run, control, patient=patient)
    for phase in phases:
        run.stop_ports(phase.stopped)
        run.hold_to_stated_rates(phase.held)
        began = settler.now
        if phase.seconds is not None:
            settler.run_for(round(phase.seconds * TICKS_PER_SECOND))
            continue
        outcome = settler.settle()
        if not (outcome.settled or outcome.reading.rates[run.delivers].any() or run.rows["grids"]["generated"].any()):
            control.check()  # a factory that has delivered nothing yet may well work
        if run.tables.factory.load_watts:
            settler.run_for(planet_of(run.topology.game, run.tables.factory).day_ticks)  # a day to hold it through
        yield summarise(run, outcome, since=began)
