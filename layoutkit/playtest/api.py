"""`playtest`: from a plan to the game's verdict."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.saving import require_writable
from layoutkit.playtest.compare import compared
from layoutkit.playtest.install import find_installation
from layoutkit.playtest.mod import write_run
from layoutkit.playtest.process import play
from layoutkit.playtest.replay import simulate_ticks
from layoutkit.playtest.result import LONGEST_MINUTES, Playtest
from layoutkit.playtest.rig import rig_of
from layoutkit.playtest.trial import trial_of
from layoutkit.verify.source import Source, examine, pick_page, stated_factories


def run_playtest(
    source: Source,
    factorio: str | os.PathLike[str],
    *,
    game: str | None = None,
    capacity_level: int | None = None,
    page: int | None = None,
    warmup_minutes: float | None = None,
    minutes: float | None = None,
    keep: str | os.PathLike[str] | None = None,
    time_limit: float | None = None,
    control: Control | None = None,
) -> Playtest:
    """Runs a plan or a blueprint in the Factorio at `factorio`, without a window, and in the simulator.

    `source`, `game`, `capacity_level` and `page` are as for `check`. The minutes are the game's, and by default long
    enough for a sure reading. The game runs in a temporary folder, or in `keep`, which must be new or empty.

    Raises `InputError` for a missing game or a wrong version, `PlaytestError` where the game crashes or builds
    something else than the plan, and `TimedOutError` after `time_limit` seconds.
    """
    if not 0 <= (warmup_minutes or 0) <= LONGEST_MINUTES or not (minutes is None or 0 < minutes <= LONGEST_MINUTES):
        raise InputError(f"Give up to {LONGEST_MINUTES} minutes: from 0 for the warm-up, and more than 0 to measure.")
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"The time limit is {time_limit:g}. Give a number of seconds above 0.")
    control, install = (control or Control()).within(time_limit), find_installation(factorio)
    factories = stated_factories(source, game=game, capacity_level=capacity_level, control=control)
    if page is None and len(factories) > 1:
        raise InputError(f"This is a book of {len(factories)} blueprints. Choose one with the page option.")
    trial = trial_of(
        examine(pick_page(factories, 1 if page is None else page), control), warmup_minutes, minutes, control
    )
    mods, ticks = install.mods_for(trial.game), (trial.warmup_ticks, trial.measured_ticks)
    rig = rig_of(trial.factory, trial.layout, trial.game) | {"warmup_ticks": ticks[0], "measured_ticks": ticks[1]}
    # First, so that a time limit never throws away a finished run of the game.
    simulated = simulate_ticks(trial.factory, trial.layout, trial.game, *ticks, control)
    with _run_folder(keep) as folder:
        write_run(folder, install, mods, rig, trial.factory.research)
        readings = play(install, folder, sum(ticks), control)
    return compared(trial, install.version, readings, simulated)


@contextmanager
def _run_folder(keep: str | os.PathLike[str] | None) -> Iterator[Path]:
    if keep is None:
        with TemporaryDirectory(prefix="layoutkit-playtest-", ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()
        return
    kept = Path(keep).resolve()
    if kept.is_dir() and any(kept.iterdir()):
        raise InputError(f"{kept} is not empty, and a playtest overwrites nothing. Give a new folder to keep.")
    require_writable(kept, ())
    yield kept
