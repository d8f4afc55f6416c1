"""A folder that the game runs from: its own settings, its own mod list, and the generated mod."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from layoutkit.model.factory import Research
from layoutkit.playtest.install import Installation
from layoutkit.playtest.rig import RESEARCH_UNITS, TECHNOLOGY

MOD = "layoutkit-playtest"
_SCRIPTS = ("control", "build", "ports", "measure", "data")
_MAP = {"seed": 1, "width": 32, "height": 32, "default_enable_all_autoplace_controls": False}


def write_run(
    folder: Path, install: Installation, mods: Sequence[str], rig: dict[str, Any], research: Research | None
) -> None:
    """With `write-data` here, the game neither reads nor writes the player's saves, mods and settings."""
    scripts = files(__package__).joinpath("lua")
    info = {
        "name": MOD,
        "version": "1.0.0",
        "title": "layoutkit playtest",
        "author": "layoutkit",
        "dependencies": list(mods),
        "factorio_version": install.series,
    }
    listed = [{"name": name, "enabled": name in (*mods, MOD)} for name in ("base", *install.expansions, MOD)]
    texts = {
        "config.ini": f"[path]\nread-data={install.data.as_posix()}\nwrite-data={folder.as_posix()}\n",
        "map.json": json.dumps(_MAP),
        "mods/mod-list.json": json.dumps({"mods": listed}),
        f"mods/{MOD}/info.json": json.dumps(info),
        f"mods/{MOD}/rig.lua": f"return {lua_string(json.dumps(rig | {'mods': [*mods, MOD]}))}\n",
        f"mods/{MOD}/research.lua": f"return {_research(research)}\n",
        f"mods/{MOD}/version.lua": scripts.joinpath(f"version-{install.series}.lua").read_text(encoding="utf-8"),
        **{f"mods/{MOD}/{name}.lua": scripts.joinpath(f"{name}.lua").read_text(encoding="utf-8") for name in _SCRIPTS},
    }
    (folder / "mods" / MOD).mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def lua_string(text: str) -> str:
    """A literal that no text can break out of."""
    plain = (chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\{byte:03}" for byte in text.encode())
    return f"'{''.join(plain)}'"


def _research(research: Research | None) -> str:
    if research is None:
        return "{}"
    name, packs = lua_string(TECHNOLOGY), ", ".join(map(lua_string, research.packs))
    return f"{{name = {name}, units = {RESEARCH_UNITS}, seconds = {research.seconds!r}, packs = {{{packs}}}}}"
