"""Whole tasks, judged by FLE's own `verify`."""

import json
import runpy
import socket
from pathlib import Path
from threading import Event
from unittest.mock import patch

import pytest

import layoutkit
from layoutkit import InputError
from layoutkit_fle.cli import main

pytest.importorskip("fle.env")
from fle.env import Position
from fle.env.game_types import Prototype
from fle.eval.tasks.task_factory import TaskFactory

import layoutkit_fle
from layoutkit_fle.lab import run_task, task_keys


def run(capsys, *words):
    with pytest.raises(SystemExit) as stopped:
        main(words)
    return stopped.value.code, *capsys.readouterr()


@pytest.mark.parametrize("key", ["sufuric_acid_throughput", "electronic_circuit_throughput"])
def test_a_task_passes_and_keeps_its_rate(lab, key):
    outcome = run_task(lab.instance, key, lab.clock, 30, lambda message: None)

    assert outcome.passed, outcome.output
    assert min(outcome.verified, outcome.held) >= outcome.quota


def test_a_task_fails_where_the_factory_makes_something_else(lab):
    other = layoutkit_fle.plan_factory("stone", 16, instance=lab.instance)
    with patch("layoutkit.plan_factory", return_value=other), patch("layoutkit_fle.lab.TaskFactory") as factory:
        factory.create_task.return_value = task = TaskFactory.create_task("iron_ore_throughput")
        task.trajectory_length = 2
        outcome = run_task(lab.instance, "iron_ore_throughput", lab.clock, 30, lambda message: None)

    assert (outcome.passed, outcome.verified, outcome.steps) == (False, 0, 2)


def test_a_plant_makes_the_plastic_for_an_electric_furnace_and_is_taken_down(tools, lua, factory_of):
    rows = [("electric-furnace", 3 * n, 24) for n in range(11)]

    report = tools.build_factory(factory_of(*rows))

    assert report.crafted["electric-furnace"] == 1
    assert lua('#game.surfaces[1].find_entities_filtered{force = "player"}') == "12"  # with the character


def test_a_plain_import_finds_the_game_and_a_repeated_program_builds_once(lab, tools):
    program = """from layoutkit_fle import plan_factory as design, build_factory as build
plan = design(Prototype.IronOre, 16)
report = build(plan)"""
    for _ in range(4):
        output = lab.instance.eval(program, timeout=120)[2]

    assert tools.report, output
    assert tools.inspect_inventory()["boiler"] == 2 - tools.plan.bill.get("boiler", 0)
    assert tools.inspect_inventory()["wooden-chest"] == 10 - tools.plan.bill["wooden-chest"]


def test_a_second_factory_keeps_clear_of_the_first_and_the_check_sees_damage(tools):
    first = tools.plan_factory("iron plate", "0.25/s")
    assert tools.build_factory(first)
    assert tools.build_factory("stone brick", 15)
    assert tools.check_factory(first).ok
    assert tools.check_factory().max_per_minute.keys() >= {"iron-plate", "stone-brick"}

    inserter = next(entity for entity in first.layout.entities if entity.name == "inserter")
    tools.pickup_entity(Prototype.Inserter, Position(*inserter.centre))
    assert not tools.check_factory(first).ok


def test_a_factory_that_stands_but_does_not_run_is_reported(tools):
    unfuelled = tools.plan_factory("iron-ore", 16).model_copy(update={"starter": ()})

    with pytest.raises(layoutkit_fle.BuildError, match=r"makes 0 iron-ore a minute, not 17\.6"):
        tools.build_factory(unfuelled)


def test_planning_outlasts_a_step(tools):
    release, plan_factory = Event(), layoutkit.plan_factory
    with patch("layoutkit.plan_factory", side_effect=lambda request: release.wait() and plan_factory(request)) as slow:
        assert "Planning goes on" in tools.build_factory("iron-ore", 16, seconds=0.01).message
        release.set()
        assert tools.build_factory("iron-ore", 16)

    assert slow.call_count == 1


def test_outside_a_program_the_game_must_be_named():
    with pytest.raises(InputError, match="instance="):
        layoutkit_fle.plan_factory("iron-plate", 16)


def test_tasks_are_named_as_people_type_them():
    assert task_keys(["Sulfuric acid", "red science", "iron_ore", "steel_plate_throughput"]) == [
        "sufuric_acid_throughput",
        "automation_science_pack_throughput",
        "iron_ore_throughput",
        "steel_plate_throughput",
    ]
    assert len(task_keys([])) == 24


def test_the_command_runs_against_the_server_that_it_is_given(capsys):
    with layoutkit_fle.stand_in() as game, patch("layoutkit_fle.lab.run_task", side_effect=ConnectionError) as task:
        address = f"{game.instance.address}:{game.instance.tcp_port}"
        status, _, error = run(capsys, "lab", "iron-ore", "--address", address)

    assert task.call_args.args[0].tcp_port == game.instance.tcp_port
    assert (status, "No FLE server answers" in error) == (2, True)


def test_bad_input_gets_a_message(capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        cases = {
            ("lab", "iron-plat"): "iron-plate",
            ("lab", "--address", "somewhere"): "host and the RCON port",
            ("lab", "--address", f"127.0.0.1:{closed.getsockname()[1]}"): "No FLE server answers",
        }
        for words, message in cases.items():
            status, _, error = run(capsys, *words)
            assert (status, message in error) == (2, True), error


def test_the_command_says_that_its_score_is_simulated(capsys):
    status, output, _ = run(capsys, "lab", "crude oil", "--hold", "5", "--json")

    result = json.loads(output)
    assert (status, result["passed"]) == (0, 1)
    assert "not measured in the game" in result["game"]


def test_the_example_solves_its_task_in_fles_gym_environment(capsys):
    example = Path(__file__).parents[2] / "examples" / "fle_agent.py"
    with patch("sys.argv", [str(example)]), pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(example))

    assert not stopped.value.code
    assert "Solved" in capsys.readouterr().out


def test_belts_go_round_a_row_of_trees_that_fle_cannot_tunnel_under(server):
    from layoutkit import Patch, Site

    coal = Patch(name="coal", rects=((40, 0, 50, 10),))
    site = Site(area=(0, -15, 60, 40), resources=(coal,), water=((2, 0, 8, 10),), blocked=((30, -15, 30, 28),))
    with layoutkit_fle.stand_in(site) as game:
        TaskFactory.create_task("iron_ore_throughput").setup(game.instance)
        with patch("layoutkit.plan_factory", wraps=layoutkit.plan_factory) as planner:
            assert layoutkit_fle.build_factory("coal", 16, instance=game.instance)

    assert planner.call_count > 1
