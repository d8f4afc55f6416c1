"""Factories that are added to what stands."""

import json
from dataclasses import replace

import pytest

from layoutkit import (
    Direction,
    Entity,
    Factory,
    InputError,
    Layout,
    NoSolutionError,
    NotResearchedError,
    Plan,
    Port,
    check,
    load_game,
    plan_factory,
    read_blueprint,
    simulate,
    write_blueprint,
)
from layoutkit.verify.base.contact import stray_contacts

GAME = load_game()
NORTH, EAST, SOUTH, WEST = Direction
AREA = [-2, -20, 45, 25]
MAP = {
    "area": [-5, -5, 79, 59],
    "resources": [{"name": "iron-ore", "rects": [[2, 2, 17, 17]]}, {"name": "coal", "rects": [[40, 2, 55, 15]]}],
    "water": [[62, 18, 70, 28]],
}


def belt(y, xs=range(30), **more):
    return [{"name": "transport-belt", "x": x, "y": y, "direction": "east", **more} for x in xs]


def pin(item, x, y):
    return {"item": item, "x": x, "y": y, "direction": "east"}


POLE = {"name": "medium-electric-pole", "x": 24, "y": -1}
GEARS = [
    POLE,
    {"name": "fast-inserter", "x": 26, "y": -1, "direction": "south"},
    {"name": "assembling-machine-2", "x": 25, "y": -4, "recipe": "iron-gear-wheel"},
    {"name": "fast-inserter", "x": 24, "y": -3, "direction": "east"},
    {"name": "iron-chest", "x": 23, "y": -3},
]


def extended(existing, target="pipe", rate=60, inputs=("iron-plate",), **options):
    return plan_factory(
        target, rate, inputs=inputs, site={"area": AREA, "existing": existing}, effort="quick", **options
    )


def delivered(plan, inputs, outputs):
    whole = Factory(
        blueprint=plan.site_after.blueprint,
        inputs=[Port(item=item, x=x, y=y) for item, x, y in inputs],
        outputs=[*(Port(item=item, x=x, y=y) for item, x, y in outputs), *(p for p in plan.outputs if not p.joins)],
    )
    assert check(whole).faults == ()
    return simulate(whole).delivered_per_minute


def test_a_pinned_belt_is_tapped_and_goes_on_feeding_what_it_fed():
    plan = extended([*belt(0), *GEARS], port_tiles=[pin("iron-plate", 5, 0)])

    rates = delivered(plan, [("iron-plate", 0, 0)], [("iron-gear-wheel", 23, -3)])
    assert rates["pipe"] >= 60
    assert rates["iron-gear-wheel"] == pytest.approx(plan.base.before["iron-gear-wheel"], rel=0.01)
    assert rates["iron-gear-wheel"] > 50
    stored = json.loads(plan.model_dump_json())
    assert [(e["name"], e["x"], e["y"]) for e in stored["removed"]] == [("transport-belt", 5, 0)]
    assert Plan.model_validate(stored).removed == plan.removed
    assert plan.base.wires[0][1] == (24, -1)
    assert "Feed" not in str(plan) and "kept full from outside: iron-plate at (0, 0)" in " ".join(str(plan).split())


def test_an_input_is_found_by_what_belts_carry_and_a_free_end_needs_no_splitter():
    plan = extended([*belt(0, carries=["copper"]), *belt(6, carries=["iron"]), POLE])

    assert [port.joins for port in plan.inputs] == [(29, 6)]
    assert plan.removed == ()


def test_a_tap_that_would_starve_the_base_is_refused_before_any_design():
    fed = [{"name": "iron-chest", "x": 0, "y": 2}, {"name": "inserter", "x": 0, "y": 1, "direction": "south"}]
    base = [*belt(0), *GEARS, *fed, POLE | {"x": 1, "y": 2}]

    with pytest.raises(NoSolutionError, match=r"cannot spare 10 a minute: the base's iron-gear-wheel falls"):
        extended(base, rate=10, port_tiles=[pin("iron-plate", 5, 0)])


def test_a_branch_that_needs_over_half_a_moving_belt_is_served_first_where_that_can_be_set():
    through = belt(0, range(AREA[0], AREA[2] + 1))
    options = {"target": "iron-gear-wheel", "rate": 260, "port_tiles": [pin("iron-plate", 5, 0)]}

    with pytest.raises(NoSolutionError, match=r"a branch gets 4[45]\d.*Without `filters`"):
        extended(through, filters=False, **options)
    rates = delivered(extended(through, **options), [("iron-plate", AREA[0], 0)], [("iron-plate", AREA[2], 0)])
    assert rates["iron-gear-wheel"] >= 260
    assert rates["iron-plate"] > 300


def test_a_pipe_is_tapped_and_an_output_joins_the_free_lane_of_a_belt():
    pipes = [{"name": "pipe", "x": x, "y": 12} for x in range(20)]
    side_loaded = [*belt(-10), {"name": "transport-belt", "x": 1, "y": -11, "direction": "south", "carries": ["stone"]}]
    ports = [pin("petroleum-gas", 9, 12), pin("coal", 5, 0), pin("plastic-bar", 20, -10)]

    plan = extended([*pipes, *belt(0), *side_loaded], "plastic-bar", 60, ["petroleum-gas"], port_tiles=ports)

    fed = [("petroleum-gas", 0, 12), ("coal", 0, 0), ("stone", 1, -11)]
    rates = delivered(plan, fed, [("plastic-bar", 29, -10), ("stone", 29, -10)])
    assert rates["plastic-bar"] >= 60
    assert rates["stone"] == pytest.approx(450, rel=0.01)


@pytest.mark.parametrize(
    ("existing", "message"),
    [
        (belt(0, carries=["iron-plate", "coal"]), "carries coal, and the two would jam"),
        ([{"name": "lab", "x": 4, "y": 0}], "lies on a standing lab"),
        ([*belt(-1), *belt(0), *belt(1)], "no room for a branch"),
        ([{"name": "labb", "x": 4, "y": 0}], "Unknown entity 'labb'"),
    ],
)
def test_a_pin_that_cannot_be_tapped_says_why(existing, message):
    with pytest.raises(InputError, match=message):
        extended(existing, port_tiles=[pin("iron-plate", 5, 0)])


def test_a_tap_needs_a_splitter_that_is_researched():
    with pytest.raises(NotResearchedError, match="only with a splitter"):
        extended(belt(0), port_tiles=[pin("iron-plate", 5, 0)], unlocked=sorted(GAME.recipes.keys() - {"splitter"}))


def test_engines_are_added_only_once_the_bases_power_runs_short():
    site = plan_factory("iron-ore", 30, site=MAP, effort="quick").site_after

    light = plan_factory("coal", 30, site=site, effort="quick")
    heavy = plan_factory("iron-plate", 150, site=site, effort="quick")

    assert "steam-engine" not in light.bill and light.base.wires
    assert "steam-engine" in heavy.bill
    assert plan_factory({"power": "1MW"}, site=site, effort="quick").base.wires
    assert heavy.base.after["iron-ore"] == pytest.approx(heavy.base.before["iron-ore"], rel=0.015)
    with pytest.raises(NoSolutionError, match=r"the base's engines meet \d+% of the demand"):
        plan_factory("iron-plate", 150, site=site.model_copy(update={"power": "external"}), effort="quick")


def test_a_base_that_was_tapped_before_is_fed_by_its_own_machines_alone():
    options = {"inputs": ["iron-plate"], "effort": "quick"}
    smelter = plan_factory("iron-plate", 120, site=MAP, effort="quick")
    gears = plan_factory("gears", 10, site=smelter.site_after, **options)

    pipes = plan_factory("pipe", 10, site=gears.site_after, **options)

    assert pipes.base.notes == ()
    assert pipes.base.before["iron-plate"] == pytest.approx(gears.base.after["iron-plate"], rel=0.015)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (Entity("transport-belt", 1, 1, direction=NORTH), "feeds a belt"),
        (Entity("transport-belt", 3, 0, direction=EAST), "feeds a belt"),
        (Entity("inserter", 1, 1, direction=NORTH), "reaches a transport-belt"),
        (Entity("pipe", 9, 1), "joins a standing pipeline"),
        (Entity("underground-belt", 2, 5, direction=EAST, tunnel="input"), "no longer leads where it did"),
        (Entity("iron-chest", 1, 0), "is built over"),
    ],
)
def test_a_new_entity_that_touches_an_idle_line_is_found(new, message):
    entrance = Entity("underground-belt", 0, 5, direction=EAST, tunnel="input")
    belts = (Entity("transport-belt", x, 0, direction=EAST) for x in range(3))
    base = Layout((*belts, Entity("pipe", 9, 0), entrance, replace(entrance, x=4, tunnel="output")))
    whole = read_blueprint(write_blueprint(Layout((*base.entities, new)), GAME), GAME)

    assert message in " ".join(stray_contacts(base, whole, len(base.entities), (), GAME))
