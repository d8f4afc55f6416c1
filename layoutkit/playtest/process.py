"""Runs the game twice without a window: to build the factory into a save, and to play that save at full speed."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, LayoutkitError, TimedOutError
from layoutkit.model.value import Value
from layoutkit.playtest.install import Installation

_POLL_SECONDS = 0.2
_LAST_LINES = 6
_KEEP = "Run again with --keep FOLDER to read its logs."


class PlaytestError(LayoutkitError):
    """The game crashed, or would not build the plan. Commands exit with status 1."""


class GameTotals(Value):
    """Since the start. Machines go by their number in the rig."""

    made: dict[str, float]
    fed: dict[str, float]
    delivered: dict[str, float]
    crafts: dict[int, float]
    research: float  # the share of the labs' technology that is done


class GameReadings(Value):
    before: GameTotals
    after: GameTotals
    statuses: dict[int, dict[str, int]]  # how often each machine was found in each
    networks: int  # of poles


def play(install: Installation, folder: Path, ticks: int, control: Control) -> GameReadings:
    save = folder / "playtest.zip"
    control.report(f"Building the factory in Factorio {install.version}")
    run_game(install, folder, ["--create", save, "--map-gen-settings", folder / "map.json"], "build", ticks, control)
    _require(save, folder / "build.log")
    benchmark = ["--benchmark", save, "--benchmark-ticks", ticks + 1, "--benchmark-runs", 1]
    run_game(install, folder, benchmark, "run", ticks, control)
    readings = _require(folder / "script-output" / "readings.json", folder / "run.log")
    try:
        # The game writes an empty table as a list or as an object, as it likes.
        return GameReadings.model_validate_json(re.sub(rb"\[\s*\]", b"{}", readings.read_bytes()))
    except ValidationError:
        raise PlaytestError(f"The game's readings are cut short or damaged. Is the disk full? {_KEEP}") from None


def run_game(install: Installation, folder: Path, words: list[object], log: str, ticks: int, control: Control) -> None:
    command = [install.program, "--config", folder / "config.ini", "--mod-directory", folder / "mods", *words]
    with (folder / f"{log}.log").open("wb") as output:
        try:
            game = subprocess.Popen(
                list(map(str, command)), cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
            )
        except OSError as error:
            raise InputError(
                f"Cannot start {install.program}: {error.strerror}. Give the game's program for this system."
            ) from None
        try:
            _follow(game, folder / "script-output" / "progress.txt", ticks, control)
        finally:
            game.kill()
            game.wait()
    if control.stopped:
        raise TimedOutError("The playtest was stopped before its end. Allow more time, or give fewer --minutes.")
    if game.returncode:
        raise _failure(folder / f"{log}.log", f"Factorio stopped with status {game.returncode}")


def _follow(game: subprocess.Popen[bytes], progress: Path, ticks: int, control: Control) -> None:
    told = -1
    while game.poll() is None and not control.stopped:
        with suppress(subprocess.TimeoutExpired):
            game.wait(_POLL_SECONDS)
        with suppress(OSError, ValueError):
            if (tenths := 10 * int(progress.read_bytes()) // ticks) > told:
                control.report(f"The game has run {tenths / 10:.0%} of {ticks / 3600:.0f} minutes")
                told = tenths


def _require(made: Path, log: Path) -> Path:
    if not made.is_file():
        raise _failure(log, f"Factorio ended without writing {made.name}")
    return made


def _failure(log: Path, what: str) -> PlaytestError:
    text = log.read_text(encoding="utf-8", errors="replace")
    if refusal := re.search(r"\[layoutkit\] (.*)", text):
        return PlaytestError(
            f"{refusal[1].strip()} Run `layoutkit check` on the plan; if that finds nothing, report it."
        )
    lines = [line.strip()[:300] for line in text.splitlines() if line.strip()]
    first = next((n for n, line in enumerate(lines) if re.search(r"\bError\b", line)), max(len(lines) - _LAST_LINES, 0))
    said = " | ".join(lines[first : first + _LAST_LINES])
    return PlaytestError(f"{what}. It said: {said or 'nothing'}. {_KEEP}")
