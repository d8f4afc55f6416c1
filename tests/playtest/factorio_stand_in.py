"""A stand-in for Factorio's program: `--create` and `--benchmark` run a mod's real Lua, each in a fresh Lua 5.2.

Only `storage` lasts from one to the other. The force's bonuses are lost, and an empty table is written as a list.
"""

import configparser
import json
import pickle
import sys
from pathlib import Path

from game_objects import DEFINES, LuaGameScript, LuaHelpers, World
from lupa.lua52 import LuaError, LuaRuntime, lua_type

from layoutkit import load_game


class Script:
    """One Lua state, with no more than the game gives a mod."""

    def __init__(self, mod, **names):
        self.lua = LuaRuntime(
            register_eval=False, unpack_returned_tuples=True, attribute_handlers=(self._get, self._set)
        )
        self.names, loaded = self.lua.globals(), {}

        def require(name):
            if name not in loaded:
                loaded[name] = self.lua.compile((mod / f"{name}.lua").read_text(encoding="utf-8"), name=f"={name}")()
            return loaded[name]

        self.lua.execute("io, os, package, dofile, loadfile, coroutine, python = nil")
        for name, value in (names | {"require": require}).items():
            self.names[name] = self.to_lua(value)
        self.lua.execute("setmetatable(_G, {__newindex = function(_, name) error('stray global ' .. name) end})")

    def to_lua(self, value):
        if isinstance(value, tuple):
            return tuple(map(self.to_lua, value))
        if isinstance(value, dict):
            return self.lua.table_from({key: self.to_lua(part) for key, part in value.items()})
        return self.lua.table_from(list(map(self.to_lua, value))) if isinstance(value, list) else value

    def to_python(self, value):
        assert lua_type(value) != "function", "a function cannot be saved"
        if lua_type(value) != "table":
            return value
        table = {key: self.to_python(part) for key, part in value.items()}
        return [table[n + 1] for n in range(len(table))] if table.keys() == set(range(1, len(table) + 1)) else table

    def _get(self, thing, key):
        member = thing._slots[key - 1] if isinstance(key, int) else getattr(thing, key.lstrip("_"))
        if callable(member):
            return lambda *arguments: self.to_lua(member(*map(self.to_python, arguments)))
        return self.to_lua(member)

    def _set(self, thing, key, value):
        getattr(thing, key)
        setattr(thing, key, value)


def main(words):
    options, config = dict(zip(words[::2], words[1::2], strict=True)), configparser.ConfigParser(interpolation=None)
    config.read(options["--config"], encoding="utf-8")
    data, written, mods = (
        Path(config["path"]["read-data"]),
        Path(config["path"]["write-data"]),
        options["--mod-directory"],
    )
    listed = {m["name"]: m["enabled"] for m in json.loads(Path(mods, "mod-list.json").read_bytes())["mods"]}
    (mod,) = (info.parent for info in Path(mods).glob("*/info.json"))
    # A mod that the list leaves out is enabled.
    active = {info.parent.name: "1" for info in (*data.glob("*/info.json"), mod / "info.json")}
    active = {name: version for name, version in active.items() if listed.get(name, True) and name != "core"}
    version = json.loads((data / "base/info.json").read_bytes())["version"][:3]
    assert json.loads((mod / "info.json").read_bytes())["factorio_version"] == version, "Incompatible Factorio version"

    if "--create" in options:
        prototypes = []
        stage = Script(mod, data={"extend": lambda _, new: prototypes.extend(stage.to_python(new))})
        stage.names.require("data")
        game = load_game(f"{'space-age' if 'space-age' in active else 'base'}-{version}")
        world, storage = World(game, version, next(iter(prototypes), None)), {}
    else:
        world, storage = pickle.loads(Path(options["--benchmark"]).read_bytes())
        world.force._forget()
    handlers = {}
    events = {"on_init": lambda run: handlers.update(init=run), "on_event": handlers.__setitem__, "active_mods": active}
    helpers = LuaHelpers(written / "script-output")
    script = Script(mod, storage=storage, script=events, defines=DEFINES, game=LuaGameScript(world), helpers=helpers)
    script.names.require("control")
    if "--create" in options:
        handlers["init"]()
        Path(options["--create"]).write_bytes(pickle.dumps((world, script.to_python(script.names.storage))))
        return
    for tick in range(int(options["--benchmark-ticks"])):
        handlers[DEFINES["events"]["on_tick"]]()
        if tick == 0:
            world.start()
        world.simulator.advance(ticks=1)


def run(words):
    """The exit status."""
    try:
        main(words)
    except LuaError as error:
        print(f"   0.512 Error Util.cpp:81: The mod caused a non-recoverable error.\n{error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
