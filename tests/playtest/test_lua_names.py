"""Every name that our Lua takes from the game is in the published API of each version that it runs on.

.ci/run installs the API into the virtual environment. LAYOUTKIT_FACTORIO_API names another folder.
"""

import json
import os
import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

from layoutkit.playtest.install import SERIES

ROOT = Path(__file__).parents[2]
PACKAGES = Path(os.environ.get("LAYOUTKIT_FACTORIO_API", Path(sys.prefix, "factorio-api")), "node_modules")
PLAYTEST, FLE = ROOT / "layoutkit/playtest/lua", ROOT / "adapters/fle/layoutkit_fle"
FLE_SERIES = "2.0"

# A variable's name says what it holds. One that is in no list here fails the test.
CLASSES = {
    **dict.fromkeys(["entity", "ghost", "proxy", "source", "character", "store"], "LuaEntity"),
    **dict.fromkeys(["position", "low", "high"], "MapPosition"),
    "game": "LuaGameScript", "script": "LuaBootstrap", "helpers": "LuaHelpers", "rcon": "LuaRCON",
    "surface": "LuaSurface", "force": "LuaForce", "recipe": "LuaRecipe", "stack": "LuaItemStack", "tile": "LuaTile",
    "line": "LuaTransportLine", "inventory": "LuaInventory", "statistics": "LuaFlowStatistics", "box": "BoundingBox",
    "request": "BlueprintInsertPlan", "slot": "InventoryPosition", "held": "ItemWithQualityCount",
    "filter": "ItemFilter",
}  # fmt: skip
OWN = {
    "math", "string", "table", "storage", "build", "measure", "ports", "version", "research",
    "rig", "wanted", "port", "spot", "charge", "answers", "row", "layers",
}  # fmt: skip
# In FLE's stand-in, the tables that play the game's objects. The rest of its Lua is its own.
PLAYED = {
    "properties": "LuaEntity", "methods": "LuaEntity", "surface": "LuaSurface", "force": "LuaForce",
    "self": "LuaInventory", "line": "LuaTransportLine", "boxes": "LuaFluidBox", "game": "LuaGameScript",
}  # fmt: skip


@cache
def _api(series):
    if not (package := PACKAGES / f"api-{series}").is_dir():
        pytest.skip("typed-factorio is not installed")
    assert json.loads((package / "package.json").read_bytes())["factorioVersion"].startswith(f"{series}.")
    return import_module("runtime_api").RuntimeApi(package)


@pytest.fixture
def api(stand_in):
    return _api


def scripts():
    for series in SERIES:
        for path in sorted(PLAYTEST.glob("*.lua")):
            if not path.stem.startswith("version-") or path.stem == f"version-{series}":
                yield pytest.param(series, path.read_text("utf-8"), id=f"{series}-{path.name}")
    yield from (pytest.param(FLE_SERIES, path.read_text("utf-8"), id=path.name) for path in FLE.glob("*.lua"))
    for path in FLE.glob("*.py"):
        for command in re.findall(r'"""/silent-command (.*?)"""', path.read_text("utf-8"), re.S):
            yield pytest.param(FLE_SERIES, command, id=path.name)


@pytest.mark.parametrize(("series", "lua"), list(scripts()))
def test_a_script_uses_only_what_the_game_has(api, series, lua):
    assert list(api(series).unknown_in(lua, CLASSES, OWN)) == []


def test_no_lua_file_is_left_out():
    folders = {path.parent for top in ("layoutkit", "adapters") for path in (ROOT / top).rglob("*.lua")}

    assert folders == {PLAYTEST, FLE, FLE / "standin/lua"}


@pytest.mark.parametrize(
    "lua",
    [
        "x = entity.neighbours",  # which 2.0 has
        "x = force.products_finished",
        "x = game.surfaces[1].find_entitys()",
        "entity.revive{raise_built = true}",
        "x = line.get_detailed_contents()[1].place",
        "x = defines.build_mode.strong",
        "x = thing.position",
    ],
)
def test_a_wrong_name_is_found(api, lua):
    assert list(api("2.1").unknown_in(lua, CLASSES, OWN))


@pytest.mark.parametrize("path", sorted((FLE / "standin/lua").glob("*.lua")), ids=lambda path: path.name)
def test_fles_stand_in_offers_only_what_the_game_has(api, path):
    known, lua = api(FLE_SERIES), path.read_text("utf-8")

    offered = re.findall(rf"(?<![\w.])({'|'.join(PLAYED)})\.(\w+)", lua)
    defines = re.findall(r"defines\.\w+\.\w+", lua)
    for table, listed in re.findall(
        r"^  (\w+) = (numbered\(.*?\)|\{.*?\}),$", lua.partition("defines = {")[2], re.M | re.S
    ):
        defines += [f"defines.{table}.{name}" for name in re.findall(r"[a-z]\w+", listed.removeprefix("numbered"))]

    assert [(table, name) for table, name in offered if name not in known.members(PLAYED[table])] == []
    assert set(defines) - known.defines == set()


@pytest.mark.parametrize("series", SERIES)
def test_the_playtests_stand_in_offers_only_what_the_game_has(api, series):
    objects, known = import_module("game_objects"), api(series)
    offered = {
        (name, member) for name, kind in vars(objects).items() if name.startswith("Lua") for member in vars(kind)
    }

    unknown = {member for name, member in offered if member[0] != "_" and member not in known.members(name)}

    assert unknown == ({"extract_fluid"} if series == "2.0" else set())  # which it refuses there
    assert {f"defines.{table}.{name}" for table, names in objects.DEFINES.items() for name in names} <= known.defines
