"""Whole factories on small maps. Each plan has passed the check and the simulator by the time that it is returned."""

import json
import math

import networkx as nx
import pytest

from layoutkit import plan_factory
from layoutkit.bench.site_maps import seeded_request
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, InputError, NoSolutionError
from layoutkit.verify.simulate import simulate_factory


def patch(name, *rects):
    return {"name": name, "rects": rects}


IRON, COPPER, COAL = (
    patch("iron-ore", (2, 2, 17, 17)),
    patch("copper-ore", (2, 40, 15, 52)),
    patch("coal", (40, 2, 55, 15)),
)
OIL = {"name": "crude-oil", "tiles": [(60, 45), (66, 47), (61, 53)], "yield": 0.5}
MEADOW = {"area": (-5, -5, 79, 59), "resources": [IRON, COPPER, COAL, OIL], "water": [(62, 18, 70, 28)]}


def plan(target, rate, site=MEADOW, **options):
    return plan_factory(target, rate, site=site, effort="quick", **options)


def named(result, name):
    return [entity for entity in result.layout.entities if entity.name == name]


def tiles(rects):
    return {
        (x, y) for left, top, right, bottom in rects for x in range(left, right + 1) for y in range(top, bottom + 1)
    }


def built_on(result):
    return {tile for entity in result.layout.entities for tile in entity.tiles()}


@pytest.fixture(scope="module")
def circuits():
    return plan("electronic-circuit", 30)


def test_a_factory_runs_from_its_own_mines_into_a_chest(circuits):
    [output] = circuits.outputs

    assert circuits.inputs == ()
    assert [(chest.x, chest.y) for chest in named(circuits, "iron-chest")] == [(output.x, output.y)]
    assert simulate_factory(circuits).delivered_per_minute["electronic-circuit"] >= 29.85


def test_only_drills_and_their_lines_stand_on_ore(circuits):
    ore = tiles(IRON["rects"] + COPPER["rects"] + COAL["rects"])
    buildings = [e for e in circuits.layout.entities if e.width > 1 and e.name != "electric-mining-drill"]

    assert buildings
    assert not ore & {tile for building in buildings for tile in building.tiles()}


def test_the_poles_are_one_network_by_their_wires_and_by_their_reach(circuits):
    entities = circuits.layout.entities
    wires = [(entities[wire.a], entities[wire.b]) for wire in circuits.layout.wires]

    assert all(math.dist(a.centre, b.centre) <= 9 for a, b in wires)
    assert list(nx.connected_components(nx.Graph(wires))) == [set(named(circuits, "medium-electric-pole"))]


def test_engines_carry_every_machine_at_once(circuits):
    kilowatts = {"assembling-machine-2": 155, "electric-furnace": 186, "electric-mining-drill": 90, "inserter": 15}

    assert 900 * circuits.bill["steam-engine"] >= sum(kw * circuits.bill[name] for name, kw in kilowatts.items())


def test_the_factory_does_not_start_without_the_stated_fuel(circuits):
    cold = circuits.model_copy(update={"starter": ()})

    assert {(charge.item, charge.x, charge.y) for charge in circuits.starter} == {
        ("coal", boiler.x, boiler.y) for boiler in named(circuits, "boiler")
    }
    assert not any(simulate_factory(cold).delivered_per_minute.values())


def test_the_same_request_gives_the_same_blueprint(circuits):
    assert plan("electronic-circuit", 30).blueprint == circuits.blueprint


def test_no_drill_mines_two_ores_where_patches_touch():
    stripes = [
        patch(name, (10 + 7 * n, 5, 16 + 7 * n, 35)) for n, name in enumerate(("iron-ore", "copper-ore", "coal"))
    ]

    result = plan("electronic-circuit", 60, MEADOW | {"resources": stripes})

    for drill in named(result, "electric-mining-drill"):
        reach = tiles([(drill.x - 1, drill.y - 1, drill.x + 3, drill.y + 3)])
        assert sum(bool(reach & tiles(stripe["rects"])) for stripe in stripes) == 1


@pytest.mark.parametrize("seed", [1, 4, 10, 27])
def test_nothing_stands_on_water_or_cliffs_of_a_ragged_map(seed):
    request = seeded_request(seed)
    site = request["site"]

    result = plan_factory(effort="quick", **request)

    assert built_on(result) <= tiles([site.area]) - tiles(site.water) - tiles(site.blocked)


def test_only_a_pump_touches_a_west_or_north_shore():
    lake = (70, -5, 79, 59)

    result = plan("iron-ore", 30, MEADOW | {"water": [lake]})

    assert [entity.name for entity in result.layout.entities if entity.x + entity.width == 70] == ["offshore-pump"]


def test_belts_go_round_a_lake_and_under_a_cliff():
    site = MEADOW | {"water": [(22, -5, 34, 45)], "blocked": [(-5, 25, 21, 29), (25, 46, 27, 59)]}

    result = plan("electronic-circuit", 20, site)

    assert not built_on(result) & tiles(site["water"] + site["blocked"])
    assert "fast-underground-belt" in result.bill  # the cliff is too wide for a yellow tunnel


def test_early_coal_drills_fuel_themselves_and_the_other_drills():
    result = plan("iron-gear-wheel", 15, tier="early")
    on_coal = {(d.x, d.y) for d in named(result, "burner-mining-drill") if set(d.tiles()) & tiles(COAL["rects"])}
    charged = {(charge.x, charge.y) for charge in result.starter}

    assert "electric-mining-drill" not in result.bill
    assert on_coal and charged == on_coal | {(boiler.x, boiler.y) for boiler in named(result, "boiler")}


def test_what_needs_no_electricity_gets_no_power_plant():
    result = plan("water", 1000)

    assert set(result.bill) <= {"offshore-pump", "pipe", "pipe-to-ground", "storage-tank"}


def test_mining_productivity_saves_drills():
    site = MEADOW | {"power": "external"}

    counts = [plan("iron-ore", 240, site, mining_productivity=bonus).bill["electric-mining-drill"] for bonus in (0, 1)]

    assert counts == [10, 5]


def test_a_belt_of_ore_is_loaded_on_both_lanes():
    result = plan("iron-ore", 600, MEADOW | {"power": "external"}, belt="transport-belt")

    assert result.simulation.delivered_per_minute["iron-ore"] >= 600
    assert "boiler" not in result.bill


def test_poor_wells_take_more_pumpjacks():
    rich = MEADOW | {"resources": [COAL, OIL | {"yield": 2}]}

    assert [plan("crude-oil", 600, site).bill["pumpjack"] for site in (MEADOW, rich)] == [3, 1]


def test_a_long_pipeline_gets_pumps_and_runs_underground():
    wells = {"name": "crude-oil", "tiles": [(700, 10)]}
    site = {"area": (0, 0, 710, 40), "resources": [IRON, COAL, wells], "water": [(2, 28, 10, 36)]}

    result = plan("sulfur", 12, site)

    assert result.bill["pump"] >= 2
    assert result.bill["pipe"] < 150


def test_boilers_far_from_coal_get_water_without_a_pump_and_survive_a_blackout():
    site = {"area": (0, 0, 700, 50), "resources": [IRON, patch("coal", (680, 5, 695, 20))], "water": [(25, 35, 35, 45)]}

    result = plan("iron-plate", 120, site)

    assert "pump" not in result.bill
    assert result.bill["burner-inserter"] == result.bill["boiler"]


@pytest.mark.parametrize("inputs", [(), ("sulfuric-acid",)])
def test_uranium_drills_get_acid(inputs):
    site = MEADOW | {"resources": [IRON, COAL, OIL, COPPER | {"name": "uranium-ore"}]}

    result = plan("uranium-ore", 40, site, inputs=inputs)

    assert tuple(port.item for port in result.inputs) == inputs
    assert ("chemical-plant" in result.bill) == (not inputs)
    assert [port.item for port in result.outputs] == ["uranium-ore"] * len(result.outputs)


def test_a_supplied_item_keeps_its_port():
    result = plan("electronic-circuit", 30, inputs=["copper-plate"])

    assert [(port.item, port.per_minute) for port in result.inputs] == [("copper-plate", 45)]


def test_a_raw_target_stands_beside_a_crafted_one():
    delivered = plan({"iron-ore": 30, "iron-plate": 30}, None).simulation.delivered_per_minute

    assert min(delivered["iron-ore"], delivered["iron-plate"]) >= 29.85


def test_a_plan_that_was_stopped_after_its_core_is_still_finished():
    control = Control(report=lambda message: "mines" in message and control.cancel.set())

    assert plan("iron-plate", 30, control=control).bill["boiler"] == 1
    assert control.stopped


@pytest.mark.parametrize(
    ("target", "change", "lacking"),
    [
        ("stone-wall", {}, "stone"),
        ("iron-plate", {"water": []}, "water"),
        ("iron-plate", {"water": [(70, 20, 71, 21)]}, "water"),
        ("iron-plate", {"resources": [IRON]}, "coal"),
        ("iron-plate", {"area": (20, -5, 79, 59)}, "iron-ore"),
    ],
)
def test_a_missing_resource_is_named(target, change, lacking):
    with pytest.raises(InfeasibleError, match=f"no {lacking}") as caught:
        plan(target, 10, MEADOW | change)

    assert caught.value.clashing == (lacking,)


@pytest.mark.parametrize(
    ("target", "rate", "change", "message"),
    [
        ("copper-ore", 1400, {"power": "external"}, "too little copper-ore"),
        ("crude-oil", 1000, {}, "too little crude-oil.* give 900"),
        ("electronic-circuit", 30, {"blocked": [(x, -5, x, 59) for x in range(-5, 80, 4)]}, "no room for the factory"),
        ("electronic-circuit", 30, {"water": [(-5, 22, 79, 36)]}, "where .*copper-ore.* can reach"),
    ],
)
def test_a_lack_of_room_says_for_what(target, rate, change, message):
    with pytest.raises(NoSolutionError, match=message):
        plan(target, rate, MEADOW | change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"area": (79, 59, 0, 0)}, "left, top, right, bottom"),
        ({"area": (0, 0, 9000, 9000), "water": [(8000, 8000, 8010, 8010)]}, "Narrow its `area`"),
    ],
)
def test_a_bad_area_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        plan("iron-ore", 10, MEADOW | change)


def test_a_vast_empty_area_costs_nothing():
    assert plan("iron-ore", 10, MEADOW | {"area": (-(10**6), -(10**6), 10**6, 10**6)}).width < 200


@pytest.mark.parametrize(
    ("target", "fits"), [("engine-unit", True), ("battery", True), ("low-density-structure", False)]
)
def test_lab_tasks(shared_data, target, fits):
    lab = json.loads((shared_data / "fle-lab.json").read_text(encoding="utf-8"))
    options = {field: lab[field] for field in ("site", "inventory", "capacity_level", "mining_productivity")}

    result = plan(target, 16, max_tunnel=4, mirror=False, circuits=False, **options)

    assert (result.to_craft == {}) == fits


def test_a_core_too_tall_for_a_corridor_is_planned_again_to_fit():
    ends = [patch("iron-ore", (0, 0, 14, 11)), patch("copper-ore", (136, 0, 150, 11))]

    result = plan("electronic-circuit", 120, {"area": (0, 0, 150, 11), "resources": ends, "power": "external"})

    assert min(plan_factory("electronic-circuit", 120, effort="quick").layout.size) > 12 >= result.height


def test_the_blueprint_snaps_to_the_map(circuits):
    (page,) = blueprints_in(circuits.blueprint)

    assert page["absolute-snapping"]
    assert all(
        side > last for side, last in zip(page["snap-to-grid"].values(), circuits.layout.bounds[2:], strict=True)
    )


def test_poles_find_a_way_out_between_big_drills():
    site = {"area": (0, 0, 54, 44), "resources": [patch("tungsten-ore", (6, 6, 35, 31))], "power": "external"}

    mine = plan("tungsten-ore", 240, site, game="space-age-2.0", planet="vulcanus")

    assert mine.bill["big-mining-drill"] >= 8
