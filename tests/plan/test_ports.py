"""A factory's ports, as a base meets them."""

from itertools import groupby

import pytest

from layoutkit import InputError, NoSolutionError, plan_factory
from layoutkit.bench.replays import failed_replay
from layoutkit.model.geometry import Direction

PLATES = ["iron-plate", "copper-plate"]
GEARS = {"targets": {"iron-gear-wheel": 120}, "inputs": ["iron-plate"]}
IN, OUT = ("iron-plate", 0, 3, "east"), ("iron-gear-wheel", 6, 11, "south")


def planned(*target, **options):
    return plan_factory(*target, effort="quick", **options)


def pins(*rows):
    return [dict(zip(("item", "x", "y", "direction"), row, strict=True)) for row in rows]


def standing(plan, x, y):
    return next(entity for entity in plan.layout.entities if (x, y) in entity.tiles())


def test_each_item_enters_on_one_ordinary_belt_and_survives_every_replay():
    plan = planned("logistic-science-pack", 20, tier="early")

    assert sorted((port.item, port.lane) for port in plan.inputs) == [
        ("coal", None),
        ("copper-ore", None),
        ("iron-ore", None),
    ]
    assert failed_replay(plan) == ""


def test_a_premixed_port_shows_its_lane_on_its_marker():
    plan = planned("iron-plate", 200, tier="early", premixed=True)

    lanes = {port.item: port.lane for port in plan.inputs}
    assert set(lanes.values()) == {"left", "right"}
    assert {e.marker[0]: e.marker_lane for e in plan.layout.entities if e.marker and e.marker[0] in lanes} == lanes


def test_a_belt_of_plates_leaves_as_one_full_belt():
    plan = planned("iron-plate", "1 yellow belt", belt="transport-belt")

    assert [port.per_minute for port in (*plan.inputs, *plan.outputs)] == pytest.approx([900, 900])
    assert plan.simulation.delivered_per_minute["iron-plate"] == pytest.approx(900, rel=0.005)


def test_the_ports_of_a_side_lie_together():
    plan = planned("chemical-science-pack", 20)

    for _, ports in groupby((*plan.inputs, *plan.outputs), key=lambda port: port.x):
        rows = [port.y for port in ports]
        assert max(rows) - min(rows) <= 3 * len(rows)


def test_a_port_states_what_the_targets_take_and_not_what_the_machines_could():
    plan = planned({"radar": 0.5, "steel-chest": 2}, inputs=["iron-plate", "steel", "green circuit", "gear"])

    assert sum(port.per_minute for port in plan.inputs if port.item == "iron-plate") == pytest.approx(5)
    assert failed_replay(plan) == ""


def test_blocked_plastic_does_not_stop_rocket_fuel():
    plan = planned({"rocket-fuel": 4, "plastic-bar": 60})

    assert [port.needs_taken for port in plan.outputs] == [(), ()]
    assert failed_replay(plan) == ""


def test_a_by_product_that_nothing_can_take_is_named_everywhere():
    plan = planned("lubricant", 300)

    assert next(port.needs_taken for port in plan.outputs if port.item == "lubricant") == ("light-oil", "petroleum-gas")
    assert "Keep taking light-oil, petroleum-gas" in plan.layout.description
    assert "Keep taking light-oil, petroleum-gas" in str(plan)


def test_productivity_research_does_not_stop_a_plan():
    plan = planned("crusher", 1, game="space-age-2.0")

    assert failed_replay(plan) == ""


def test_ports_stand_on_their_pins_and_the_rest_keeps_to_free_ground():
    site = {"area": [0, 0, 11, 11], "blocked": [[4, 4, 6, 6]]}

    plan = planned(**GEARS, port_tiles=pins(IN, OUT), site=site)

    assert [(port.x, port.y) for port in (*plan.inputs, *plan.outputs)] == [(0, 3), (6, 11)]
    assert [standing(plan, 0, 3).direction, standing(plan, 6, 11).direction] == [Direction.EAST, Direction.SOUTH]
    tiles = [tile for entity in plan.layout.entities for tile in entity.tiles()]
    assert all(0 <= x <= 11 and 0 <= y <= 11 and not (4 <= x <= 6 and 4 <= y <= 6) for x, y in tiles)


def test_one_pin_needs_no_site_and_may_lie_anywhere_on_the_map():
    plan = planned("sulfur", 120, inputs="petroleum gas", port_tiles=pins(("water", -200, 75, "north")))

    assert [(port.x, port.y) for port in plan.inputs if port.item == "water"] == [(-200, 75)]
    assert standing(plan, -200, 75).name == "pipe"


def test_a_site_that_mines_delivers_to_a_pin():
    site = {"area": [0, 0, 39, 29], "resources": [{"name": "iron-ore", "rects": [[2, 2, 13, 13]]}], "power": "external"}

    plan = planned("iron-plate", 60, site=site, port_tiles=pins(("iron-plate", 39, 20, "east")))

    assert [(port.x, port.y) for port in plan.outputs] == [(39, 20)]


@pytest.mark.parametrize(
    ("rows", "rate", "message"),
    [
        ([("iron-plate", -1, 3, "east")], 120, r"iron-plate on \[-1, 3\] lies outside"),
        ([("iron-plate", 5, 5, "east")], 120, r"iron-plate on \[5, 5\] lies on an obstacle"),
        ([("iron-plate", 3, 5, "east")], 120, "flows into an obstacle"),
        ([("coal", 0, 3, "east")], 120, r"coal on \[0, 3\] is of no use"),
        ([IN, ("iron-gear-wheel", 1, 3, "east")], 120, "would run into each other"),
        ([IN], 1000, "has 1 for iron-plate, but 2,000 a minute enter at 2 ports"),
    ],
)
def test_an_impossible_pin_is_named(rows, rate, message):
    site = {"area": [0, 0, 59, 59], "blocked": [[4, 4, 6, 6]]}
    with pytest.raises(InputError, match=message):
        planned("iron-gear-wheel", rate, inputs=PLATES, port_tiles=pins(*rows), site=site)


def test_a_frame_that_is_too_small_is_told_what_would_do():
    with pytest.raises(NoSolutionError, match=r"about \d+"):
        planned("electronic-circuit", 200, inputs=PLATES, port_tiles=pins(IN), site={"area": [0, 0, 7, 8]})


def test_a_rare_craft_that_larger_hands_would_slow_is_planned_again():
    plan = planned("speed-module-3", 0.06528)

    assert failed_replay(plan, "research") == ""
