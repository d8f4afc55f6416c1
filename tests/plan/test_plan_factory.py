import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

from layoutkit import Control, InputError, NoSolutionError, Plan, TimedOutError, check, plan_factory, simulate
from layoutkit.model.geometry import Direction
from layoutkit.plan import design

PLATES = ["iron-plate", "copper-plate"]


def quick(target, rate=None, **options):
    return plan_factory(target, rate, effort="quick", **options)


def test_a_plan_passes_the_checks_from_its_saved_files(tmp_path):
    plan = quick("green circuit", "2/s", inputs=PLATES)

    plan.save(tmp_path / "new" / "folder")

    folder = tmp_path / "new" / "folder"
    assert {path.name for path in folder.iterdir()} == {"blueprint.txt", "plan.json", "layout.png", "report.html"}
    assert Plan.load(folder).model_dump() == plan.model_dump()
    assert check(folder / "plan.json").faults == ()
    assert simulate(folder / "plan.json").delivered_per_minute["electronic-circuit"] >= 119.4


def test_a_plan_stored_in_format_1_opens_whole():
    plan = Plan.load(Path(__file__).parent / "stored" / "format-1.json")

    assert (plan.targets, plan.request.capacity_level) == ({"iron-gear-wheel": 60}, 2)
    assert plan.ratios.inputs == {"iron-plate": 120}
    assert check(plan).faults == ()


def test_the_blueprint_and_the_summary_say_what_to_feed_where():
    plan = quick("sulfuric acid", 600)

    markers = [entity for entity in plan.layout.entities if entity.marker]
    for port in (*plan.inputs, *plan.outputs):
        assert f"({port.x}, {port.y})" in plan.layout.description
        assert f"({port.x}, {port.y})" in str(plan)
        assert any(m.marker[0] == port.item and max(abs(m.x - port.x), abs(m.y - port.y)) <= 2 for m in markers)


@pytest.mark.parametrize("ports", ["west-east", "north-south", "south-south", "east-north"])
def test_ports_lie_on_the_requested_sides(ports):
    plan = quick("plastic", 120, ports=ports)

    for group, side in zip((plan.inputs, plan.outputs), ports.split("-"), strict=True):
        for port in group:
            x, y = Direction[side.upper()].ahead((port.x, port.y))
            assert not (0 <= x < plan.width and 0 <= y < plan.height)


def test_the_result_depends_on_the_seed_and_not_on_the_cores(monkeypatch):
    blueprints = []
    for cores, seed in ((1, 0), (3, 0), (3, 1)):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        blueprints.append(plan_factory("inserter", 20, inputs=PLATES, seed=seed).blueprint)

    assert blueprints[0] == blueprints[1] != blueprints[2]


@pytest.mark.parametrize("longest", [0, 3])
def test_the_builders_limits_are_kept(longest):
    plan = quick("advanced circuit", 12, max_tunnel=longest, mirror=False, filters=False, circuits=False)

    entities = plan.layout.entities
    exits = {(e.x, e.y, e.direction) for e in entities if e.tunnel == "output"}
    for entrance in (e for e in entities if e.tunnel == "input"):
        reached = (entrance.direction.ahead((entrance.x, entrance.y), n) for n in range(1, longest + 1))
        assert any((*tile, entrance.direction) in exits for tile in reached)
    assert not any(e.mirror or e.filters or e.condition for e in entities)


def test_a_limit_on_one_side_is_kept():
    assert quick("red science", 60, max_height=8).height <= 8
    assert quick("red science", 60, max_width=11).width <= 11


def test_limits_that_the_machines_alone_exceed_are_refused_at_once():
    with pytest.raises(NoSolutionError, match="max_width"):
        quick("red science", 60, max_width=8, max_height=8)


def test_a_cancelled_search_gives_its_best_layout_so_far():
    def cancel_in_round_two(message):
        reports.append(message)
        if "round 2" in message:
            control.cancel.set()

    reports, control = [], Control(report=cancel_in_round_two)

    early = plan_factory("green science", 30, control=control)

    assert check(early).faults == ()
    width, height = map(int, re.findall(r"(\d+) x (\d+) tiles so far", reports[-2])[0])
    assert width - 1 <= early.width <= width and height - 1 <= early.height <= height  # an empty edge is trimmed
    assert not any("round 3" in report for report in reports)


def test_running_out_of_time_is_not_called_infeasible():
    with pytest.raises(TimedOutError, match="more time"):
        plan_factory("green science", 30, time_limit=1e-6)


def test_a_layout_that_fails_its_proof_is_never_returned(monkeypatch):
    def with_inserters_reversed(attempt):
        draft = assemble(attempt)
        entities = [
            replace(e, direction=e.direction.opposite) if "inserter" in e.name else e for e in draft.layout.entities
        ]
        return replace(draft, layout=replace(draft.layout, entities=tuple(entities)))

    assemble = design.assemble
    monkeypatch.setattr(design, "assemble", with_inserters_reversed)

    with pytest.raises(NoSolutionError, match="failed its proof"):
        quick("iron gear wheel", 30)


def test_a_target_that_is_only_mined_asks_for_a_site():
    with pytest.raises(InputError, match="site"):
        quick("iron ore", 60)


def test_a_target_that_is_raw_passes_through():
    plan = quick({"iron-gear-wheel": 30, "iron-ore": 60, "water": 100})

    assert {port.item for port in plan.outputs} == {"iron-gear-wheel", "iron-ore", "water"}
