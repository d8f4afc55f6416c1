"""Runs the Lua of a game and its mods, which gets no more than the game gives it: no files, processes or Python.

draftsman plays the game's loader. Its helpers live among the mods' own globals, so each must be harmless by itself.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from draftsman.environment import update

from layoutkit.game.raw import Raw
from layoutkit.model.text import escaped

_COMPATIBILITY = Path(update.__file__).parents[1] / "compatibility"  # draftsman's copies of the game's libraries
_ATTRIBUTES = ("name", "location", "read", "close")  # all that draftsman's Lua asks of a mod and of an open script

_SANDBOX = """
local show = ...
local stock_load, pcall, select, tostring, concat = load, pcall, select, tostring, table.concat
for name in pairs(package.loaded) do package.loaded[name] = nil end
for name in pairs(package.preload) do package.preload[name] = nil end
package.loadlib, package.searchpath, package.searchers, package.loaders = nil, nil, {}, nil
package.path, package.cpath = "", ""
io, os, coroutine, dofile, loadfile, module = nil, nil, nil, nil, nil, nil
getmetatable(python.none).__metatable = false
debug = {getinfo = debug.getinfo, traceback = debug.traceback}
python = {iter = python.iter}

-- Compiled chunks are not checked, and can reach any memory.
function load(chunk, name, _, ...) return stock_load(chunk, name, "t", ...) end
loadstring = load

function print(...)
  local words = {}
  for i = 1, select("#", ...) do words[i] = tostring((select(i, ...))) end
  pcall(show, concat(words, "\\t"))
end
"""

# Factorio's Lua lets a script add to a table that it is walking, and the recycling recipes are made that way. Stock Lua
# then skips entries at random, so `pairs` is made to walk a sorted copy of the keys.
_STEADY_PAIRS = """
local stock_pairs = pairs
local function before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  return (type(a) == "number" or type(a) == "string") and a < b
end
function pairs(t)
  local keys, i = {}, 0
  for key in stock_pairs(t) do keys[#keys + 1] = key end
  table.sort(keys, before)
  return function()
    repeat i = i + 1 until keys[i] == nil or t[keys[i]] ~= nil
    if keys[i] ~= nil then return keys[i], t[keys[i]] end
  end
end
"""


def run_data_stage(data_folder: Path | None, mods_folder: Path, *, space_age: bool) -> tuple[str, Raw]:
    """The game's version, and its `data.raw`."""
    stock_runtime, stock_settings_stage = update.lupa.LuaRuntime, update.run_settings_stage

    def runtime(**options: Any) -> Any:
        lua = stock_runtime(**options, register_eval=False, register_builtins=False, attribute_filter=_attribute)
        lua.execute(_SANDBOX, lambda text: print(escaped(text), file=sys.stderr))
        lua.execute(_STEADY_PAIRS)
        return lua

    def settings_stage(*, lua: Any, load_order: list[Any], **options: Any) -> None:
        """This is the first to run a mod."""
        folders = [_COMPATIBILITY, *(Path(mod.location) for mod in load_order)]
        names = lua.globals()
        names.python = names.python_mods = None
        names.py_get_file = _script_opener(lua, [folder.resolve() for folder in folders])
        names.py_get_source_lines = lambda source, line: (None, "not shown")
        stock_settings_stage(lua=lua, load_order=load_order, **options)

    with (
        mock.patch.object(update.lupa, "LuaRuntime", runtime),
        mock.patch.object(update, "run_settings_stage", settings_stage),
    ):
        lua = update.run_data_lifecycle(
            data_folder and data_folder.resolve().as_posix(),
            mods_folder.resolve().as_posix(),
            ["space-age"] if space_age else [],
        )
    return lua.globals().mods["base"], update.convert_table_to_dict(lua.globals().data.raw)


def _attribute(owner: object, name: str, setting: bool) -> str:
    if setting or name not in _ATTRIBUTES:
        raise AttributeError("a mod cannot reach Python")
    return name


def _script_opener(lua: Any, folders: list[Path]) -> Callable[[str], Any]:
    """What `require` reads through: only the scripts of the game and of the mods that are enabled."""

    def open_script(name: str) -> Any:
        try:
            path = Path(name).resolve()
            if path.suffix != ".lua" or not any(map(path.is_relative_to, folders)):
                return None
            text = path.read_text(encoding="utf-8-sig")
        except (OSError, ValueError):
            return None
        return lua.table(read=lambda: text, close=lambda: None)

    return open_script
