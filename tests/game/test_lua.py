"""What a mod's Lua can and cannot reach."""

import json
import zipfile

import pytest

from layoutkit.game.extract import extract_game
from layoutkit.model.errors import InputError

INFO = {"name": "probe", "version": "1.0.0", "title": "", "author": "", "factorio_version": "2.1"}
EXPANSIONS = ("elevated-rails", "quality", "recycler", "space-age")

PROBE = """
local reached = {}
local function try(name, attempt)
  local ok, result = pcall(attempt)
  if ok and result then reached[#reached + 1] = name end
end
for _, name in ipairs({"io", "os", "python", "dofile", "loadfile"}) do
  try(name, function() return _G[name] end)
  try("loaded " .. name, function() return package.loaded[name] or package.preload[name] end)
  try("required " .. name, function() return require(name) end)
end
try("libraries", function() return package.loadlib or package.searchpath end)
try("registry", function() return debug.getregistry or debug.getupvalue or debug.setmetatable end)
try("compiled code", function() return load(string.dump(function() end)) end)
try("a mod's methods", function() return MOD_LIST.base.get_file end)
try("a function's globals", function() return py_get_file.__globals__ end)
try("a metatable", function() return getmetatable(py_get_file) end)
try("moving a mod", function() MOD_LIST.base.location = FOLDER return true end)
try("a file", function() return py_get_file(FOLDER .. "/private.lua") end)
try("a file's lines", function() return py_get_source_lines(FOLDER .. "/private.lua", 1) end)
try("a file by its path", function() lua_add_path(FOLDER .. "/?.lua") return require("private") end)
try("a file above the mod", function() return require("../../private") end)
if #reached > 0 then error("reached " .. table.concat(reached, ", ")) end
"""


def packed(folder, scripts, *, zipped=False):
    mods = folder / "mods"
    (mods / "probe_1.0.0").mkdir(parents=True)
    (mods / "mod-list.json").write_text(json.dumps({"mods": [{"name": n, "enabled": False} for n in EXPANSIONS]}))
    files = {f"probe_1.0.0/{name}": text for name, text in (scripts | {"info.json": json.dumps(INFO)}).items()}
    if zipped:
        (mods / "probe_1.0.0").rmdir()
        with zipfile.ZipFile(mods / "probe_1.0.0.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    else:
        for name, text in files.items():
            (mods / name).write_text(text)
    return extract_game("mine", None, mods, space_age=False)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_mod_loads_scripts_and_reaches_nothing_else(tmp_path, capfd, zipped):
    (tmp_path / "private.lua").write_text("return true")
    probe = f"local FOLDER = [[{tmp_path.as_posix()}]]\n{PROBE}"
    change = """
        require("util") require("__core__/lualib/util")
        print("\\27[2J" .. serpent.line(1))
        data.raw.recipe["iron-gear-wheel"].energy_required = require("seconds") + load("return 2")()
    """
    scripts = {"settings.lua": probe, "data.lua": change, "data-final-fixes.lua": probe, "seconds.lua": "return 5"}

    game = packed(tmp_path, scripts, zipped=zipped)

    assert game.recipes["iron-gear-wheel"].seconds == 7
    assert capfd.readouterr() == ("", "LUA:\t\\x1b[2J1\n")


@pytest.mark.parametrize(
    "script", ["io.open('made', 'w')", "data.raw.recipe['iron-gear-wheel'].ingredients[1].amount = nil"]
)
def test_a_mod_that_fails_gives_an_error_with_a_remedy(tmp_path, script):
    with pytest.raises(InputError, match="Check that Factorio"):
        packed(tmp_path, {"data.lua": script})
