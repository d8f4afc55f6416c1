"""The player's copy of Factorio. Nothing in it is ever written."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.files import read_json, shortened

_PROGRAMS = (
    "bin/x64/factorio",
    "bin/x64/factorio.exe",
    "bin/arm64/factorio",
    "Contents/MacOS/factorio",
    "factorio.app/Contents/MacOS/factorio",
    "factorio",
    "factorio.exe",
)
SERIES = ("2.0", "2.1")

_EXPANSION = "space-age"
_REMEDY = "Give the game's program, such as factorio/bin/x64/factorio, or the folder that it is installed in."


@dataclass(frozen=True, slots=True)
class Installation:
    program: Path
    data: Path
    version: str  # such as 2.0.77
    expansions: tuple[str, ...]  # the mods that come with the game, but for base

    @property
    def series(self) -> str:
        return self.version.rpartition(".")[0]

    def mods_for(self, game: Game) -> tuple[str, ...]:
        """Those to enable. Raises `InputError` where this copy cannot run that game."""
        series, expanded = f"{game.version[0]}.{game.version[1]}", game.name.startswith(_EXPANSION)
        if series != self.series:
            raise InputError(
                f"The plan is for Factorio {series}, but {self.program} is {self.version}. Give a copy of {series}"
                + (f", or plan again with --game {game.name[:-3]}{self.series}." if self.series in SERIES else ".")
            )
        if expanded and _EXPANSION not in self.expansions:
            raise InputError(f"The plan is for Space Age, which {self.data} lacks. Give a copy that has it.")
        return ("base", *(self.expansions if expanded else ()))


def find_installation(path: str | os.PathLike[str]) -> Installation:
    """`path` is the program, its name on the PATH, or a folder that holds it."""
    typed = os.fspath(path).strip().strip('"')
    given = Path(os.path.expanduser(typed))  # noqa: PTH111  (pathlib raises for an unknown user)
    candidates = [given, *(given / program for program in _PROGRAMS), Path(shutil.which(typed) or given)]
    program = next((candidate.resolve() for candidate in candidates if candidate.is_file()), None)
    if program is None:
        raise InputError(f"There is no Factorio at {shortened(typed)}. {_REMEDY}")
    data = next((up / "data" for up in program.parents[:3] if (up / "data/base/info.json").is_file()), None)
    if data is None:
        raise InputError(f"{program} has no data/base folder near it, so it is not the game itself. {_REMEDY}")
    info = read_json(data / "base/info.json")
    version = info.get("version") if isinstance(info, dict) else None
    if not isinstance(version, str) or not re.fullmatch(r"\d+\.\d+\.\d+", version):
        raise InputError(f"{data / 'base/info.json'} names no version. Install the game again.")
    mods = {found.parent.name for found in data.glob("*/info.json")} - {"base", "core"}
    return Installation(program, data, version, tuple(sorted(mods)))
