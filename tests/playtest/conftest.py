import json
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import pytest

from layoutkit.playtest import process

HERE = Path(__file__).parent


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    return import_module("factorio_stand_in")


@pytest.fixture
def install(tmp_path):
    """Makes a copy of the game, with the player's own save and mod in it. Its program runs some Python."""

    def made(version="2.0.77", mods=("elevated-rails", "quality", "space-age"), code=None):
        folder = tmp_path / f"Jörg's Factorio {version}"
        files = {f"data/{mod}/info.json": json.dumps({"version": version}) for mod in ("core", "base", *mods)}
        files |= {"saves/mine.zip": "a save", "mods/mod-list.json": "{}"}
        paths = [str(HERE), str(HERE.parents[1])]
        code = (
            code or f"sys.path[:0] = {paths!r}\nimport factorio_stand_in\nsys.exit(factorio_stand_in.run(sys.argv[1:]))"
        )
        files["bin/x64/factorio"] = f"#!{sys.executable}\nimport sys\n{code}\n"
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "bin/x64/factorio").chmod(0o755)
        return folder

    return made


@pytest.fixture
def in_process(stand_in, monkeypatch):
    """Saves the seconds that a new process takes to load the simulator."""

    class Finished:
        def __init__(self, command, stdout, **options):
            with Path(stdout.name).open("w", encoding="utf-8") as log, redirect_stdout(log):
                self.returncode = stand_in.run(command[1:])

        def poll(self):
            return self.returncode

        kill = wait = poll

    monkeypatch.setattr(process.subprocess, "Popen", Finished)
