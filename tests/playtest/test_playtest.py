"""The generated mod, run end to end by a stand-in for the game."""

import json
import os
from dataclasses import replace
from importlib import import_module

import pytest
from lupa.lua52 import LuaRuntime

from layoutkit import (
    Charge,
    Direction,
    Entity,
    Factory,
    InputError,
    Layout,
    Patch,
    PlaytestError,
    Port,
    Site,
    TimedOutError,
    Wire,
    load_game,
    run_playtest,
    write_blueprint,
)
from layoutkit.cli import main
from layoutkit.model.factory import Research
from layoutkit.playtest.mod import lua_string

NORTH, EAST, SOUTH, WEST = Direction
BRIEF = {"warmup_minutes": 0.2, "minutes": 0.4}
GEAR = "iron-gear-wheel"
runs_scripts = pytest.mark.skipif(os.name == "nt", reason="the stand-in's program is a script")


def factory_of(*entities, game="base-2.0", wires=(), label="", **fields):
    return Factory(game=game, blueprint=write_blueprint(Layout(entities, wires, label), load_game(game)), **fields)


def gears(*more, rate=60, modules=(), **fields):
    return factory_of(
        *(Entity("transport-belt", x, y, direction=EAST) for x in range(100, 103) for y in (0, 6)),
        Entity("fast-inserter", 101, 1),
        Entity("assembling-machine-2", 100, 2, 3, 3, recipe=GEAR, modules=modules),
        Entity("fast-inserter", 101, 5),
        Entity("medium-electric-pole", 103, 3),
        *more,
        inputs=[Port(item="iron-plate", x=100, y=0)],
        outputs=[Port(item=GEAR, x=102, y=6, per_minute=rate)],
        **fields,
    )


def command(capsys, *words):
    with pytest.raises(SystemExit) as end:
        main(list(map(str, words)))
    return end.value.code, *capsys.readouterr()


def assert_agrees(result, tolerance=0.06):
    assert result.outputs
    for rate in result.outputs:
        assert 0 < rate.measured == pytest.approx(rate.simulated, rel=tolerance)


@runs_scripts
def test_the_command_plays_a_plan_touches_nothing_of_the_players_and_is_replayed(install, tmp_path, capsys):
    game, plan, saved = install(), tmp_path / "plan.json", tmp_path / "gears.json"
    plan.write_text(gears(label="]]'\"); os.exit() --\\").model_dump_json(), encoding="utf-16")
    before = {path: path.read_bytes() for path in game.rglob("*") if path.is_file()}

    status, output, _ = command(
        capsys, "playtest", plan, "--factorio", game, "--warmup-minutes", 0.2, "--minutes", 0.4, "--json"
    )

    result = json.loads(output)
    assert (status, result["game_version"]) == (0, "2.0.77")
    assert result["machines"][0]["measured"] == pytest.approx(result["machines"][0]["simulated"], abs=3)
    assert result["inputs"][0]["measured"] > 2 * 60
    assert {path: path.read_bytes() for path in game.rglob("*") if path.is_file()} == before
    for factor, missed in ((1, []), (0.5, ["gears"])):
        result["outputs"][0]["measured"] *= factor
        saved.write_text(json.dumps(result), encoding="utf-8")
        status, output, _ = command(capsys, "bench", "fidelity", "--data", saved, "--json")
        assert (status, json.loads(output)["missed"]) == (len(missed), missed)


@pytest.mark.usefixtures("in_process")
class TestInTheGame:
    def test_modules_and_research_are_given(self, install):
        better = run_playtest(
            gears(modules=("speed-module-3",) * 2, hand_sizes={"fast-inserter": 3}), install(), **BRIEF
        )

        assert_agrees(better)
        assert better.outputs[0].measured > 1.8 * 90  # what it makes without modules
        assert "Passed" in str(better) and "(100, 2)" in str(better) and "A sure reading takes 30" in str(better)

    def test_stacked_belts_are_researched_and_fed(self, install):
        belts = [Entity("transport-belt", x, y, direction=EAST) for x in range(3) for y in (0, 2)]
        factory = factory_of(
            *belts,
            Entity("stack-inserter", 1, 1),
            Entity("medium-electric-pole", 2, 1),
            game="space-age-2.0",
            belt_stack=2,
            hand_sizes={"stack-inserter": 16},
            inputs=[Port(item=GEAR, x=0, y=0, pile=2)],
            outputs=[Port(item=GEAR, x=2, y=2)],
        )
        result = run_playtest(factory, install(), **BRIEF)

        assert_agrees(result)
        assert result.outputs[0].measured > 450  # a lane without piles

    def test_a_rate_that_the_game_misses_fails(self, install, tmp_path, capsys):
        (tmp_path / "plan.json").write_text(gears(rate=200).model_dump_json(), encoding="utf-8")
        words = "--factorio", install() / "bin/x64/factorio", "--warmup-minutes", 0, "--minutes", 0.2

        status, output, _ = command(capsys, "playtest", tmp_path / "plan.json", *words, "--keep", tmp_path / "run")

        assert status == 1 and f"{GEAR} a minute, not 200" in output
        mods = json.loads((tmp_path / "run/mods/mod-list.json").read_bytes())["mods"]
        assert [mod["name"] for mod in mods if mod["enabled"]] == ["base", "layoutkit-playtest"]

    def test_a_blue_belt_is_kept_full_and_one_lane_is_half(self, install):
        belts = [Entity("express-transport-belt", x, 0, direction=EAST) for x in range(3)]
        lane = factory_of(*belts, inputs=[Port(item="coal", x=0, y=0, lane="right")])

        rates = [
            run_playtest(f, install(), warmup_minutes=0.05, minutes=0.1).outputs[0] for f in (factory_of(*belts), lane)
        ]

        assert [rate.measured for rate in rates] == pytest.approx([2700, 1350], rel=0.01)

    @pytest.mark.parametrize(("game", "version"), [("base-2.0", "2.0.77"), ("space-age-2.1", "2.1.20")])
    def test_fluids_are_fed_and_drained_in_each_version(self, install, game, version):
        factory = factory_of(
            Entity("chemical-plant", 0, 1, 3, 3, recipe="lubricant"),
            Entity("pipe", 0, 0),
            Entity("pipe", 0, 4),
            Entity("medium-electric-pole", 3, 2),
            game=game,
            inputs=[Port(item="heavy-oil", x=0, y=0)],
            outputs=[Port(item="lubricant", x=0, y=4, per_minute=550)],
        )

        result = run_playtest(factory, install(version), warmup_minutes=0.05, minutes=0.3)

        assert result.passed
        assert_agrees(result)

    def test_a_site_gets_its_ore_and_water_and_starter_and_no_free_power(self, install):
        parts = (
            Entity("offshore-pump", -1, 6, direction=WEST),
            Entity("boiler", 0, 5, 3, 2),
            Entity("steam-engine", 0, 0, 3, 5),
            Entity("medium-electric-pole", 3, 2),
            Entity("electric-mining-drill", 4, 1, 3, 3, EAST),
            Entity("iron-chest", 7, 2),
        )
        site = Site(area=(-9, -9, 9, 9), resources=[Patch(name="stone", rects=[(4, 0, 6, 4)])], water=[(-4, 4, -2, 8)])
        unfuelled = factory_of(*parts, site=site, outputs=[Port(item="stone", x=7, y=2)], mining_productivity=1)
        fuelled = unfuelled.model_copy(update={"starter": (Charge(item="coal", amount=50, x=1, y=5),)})

        assert_agrees(run_playtest(fuelled, install(), **BRIEF))
        assert "delivers nothing" in run_playtest(unfuelled, install(), **BRIEF).faults[0]

    def test_labs_get_a_technology(self, install):
        pack = "automation-science-pack"
        factory = factory_of(
            Entity("iron-chest", 1, 0),
            Entity("inserter", 1, 1),
            Entity("lab", 0, 2, 3, 3),
            Entity("medium-electric-pole", 3, 2),
            inputs=[Port(item=pack, x=1, y=0)],
            research=Research(packs=[pack], seconds=2),
            made_in_place={"research": 25},
        )

        result = run_playtest(factory, install(), **BRIEF)

        assert result.passed and result.machines[0].measured_working == 1
        assert_agrees(result, tolerance=0.1)

    def test_a_rocket_that_is_ready_is_launched(self, install, monkeypatch):
        entity, launched = import_module("game_objects").LuaEntity, []
        monkeypatch.setattr(entity, "rocket_silo_status", 1)
        monkeypatch.setattr(entity, "launch_rocket", lambda silo: launched.append(silo.name), raising=False)

        run_playtest(gears(Entity("rocket-silo", 110, 0, 9, 9)), install(), warmup_minutes=0, minutes=0.01)

        assert set(launched) == {"rocket-silo"}

    def test_what_the_game_will_not_paste_is_named(self, install):
        with pytest.raises(PlaytestError, match=r"did not paste the pipe at \(100.5, 2.5\)"):
            run_playtest(gears(Entity("pipe", 100, 2)), install(), **BRIEF)

    def test_a_wire_that_the_game_drops_is_a_fault(self, install, stand_in, monkeypatch):
        monkeypatch.setattr(stand_in.World, "network_of", lambda world, number: number)

        result = run_playtest(
            gears(Entity("medium-electric-pole", 105, 3), wires=(Wire(9, 10),), rate=1),
            install(),
            warmup_minutes=0,
            minutes=0.15,
        )

        assert result.faults == ("Failed: the poles form 2 networks in the game, not 1.",)

    def test_an_inserter_that_the_game_turns_is_named(self, install, stand_in, monkeypatch):
        objects = import_module("game_objects")
        read = objects.read_blueprint

        def turned(string, game):
            layout = read(string, game)
            return replace(layout, entities=[replace(e, direction=SOUTH) if e.y == 5 else e for e in layout.entities])

        monkeypatch.setattr(objects, "read_blueprint", turned)
        with pytest.raises(PlaytestError, match=r"fast-inserter at \(101.5, 5.5\) faces 8, not 0"):
            run_playtest(gears(), install(), **BRIEF)


def test_no_text_breaks_out_of_a_lua_string():
    text = "".join(map(chr, range(300))) + "'; os.exit() -- ]] \\' \\0651 \N{FACTORY}"

    assert LuaRuntime().execute(f"return {lua_string(text)}") == text


@pytest.mark.parametrize(
    ("copy", "factory", "options", "remedy"),
    [
        ({"version": "2.1.20"}, gears(), {}, "plan again with --game base-2.1"),
        ({"version": "1.1.110"}, gears(), {}, r"is 1\.1\.110\. Give a copy of 2\.0\."),
        ({"mods": ()}, gears(game="space-age-2.0"), {}, "for Space Age"),
        ({}, gears(), {"minutes": float("nan")}, "more than 0 to measure"),
        ({}, gears(), {"keep": "."}, "is not empty"),
        ({}, gears(Entity("inserter", 104, 3), hand_sizes={"inserter": 2}), {}, "No research gives hands"),
        ({}, gears(Entity("crusher", 110, 0, 2, 3), game="space-age-2.0"), {}, "no space platform to power"),
        ({}, factory_of(Entity("stone-wall", 0, 0)), {}, "no output to measure"),
    ],
)
def test_what_cannot_be_played_is_refused_before_the_game_starts(install, copy, factory, options, remedy):
    with pytest.raises(InputError, match=remedy):
        run_playtest(factory, install(**copy, code="sys.exit(9)"), **options)


def test_a_missing_game_is_named(tmp_path):
    (tmp_path / "notes.txt").touch()

    for path, cause in (("nowhere", "There is no Factorio at"), ("notes.txt", "no data/base folder")):
        with pytest.raises(InputError, match=cause):
            run_playtest(gears(), tmp_path / path)


@runs_scripts
@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        ("print('0.1 Loading\\n0.2 Error CrashHandler.cpp: SIGSEGV'); sys.exit(139)", PlaytestError, "139.*SIGSEGV"),
        ("pass", PlaytestError, "without writing playtest.zip. It said: nothing"),
        ("import time; time.sleep(600)", TimedOutError, "Allow more time"),
    ],
)
def test_a_game_that_crashes_does_nothing_or_hangs_gets_a_message(install, code, kind, words):
    with pytest.raises(kind, match=words):
        run_playtest(gears(), install(code=code), **BRIEF, time_limit=0.5 if kind is TimedOutError else None)
