import pytest

from layoutkit import InfeasibleError, Plan, load_game, plan_factory, read_blueprint, simulate
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.lines.schemes import schemes
from layoutkit.scale.compose import composer_for
from layoutkit.scale.split import Part
from tests.specs import spec_for

SPACE_AGE, GEAR = "space-age-2.0", "iron-gear-wheel"
QUICK = {"game": SPACE_AGE, "effort": "quick"}
STACKED = {"tier": "late", "capacity_level": 8, "belt_stack": 4}


def test_qualities_reach_the_blueprint_the_bill_and_the_saved_plan(tmp_path):
    beacons = {"count": 1, "modules": "rare speed 3"}
    plan = plan_factory(
        GEAR, 900, inputs="iron", tier="late", quality="epic", modules="prod 3", beacons=beacons, **QUICK
    )

    for entity in blueprints_in(plan.blueprint)[0]["entities"]:
        is_plain = entity["name"].endswith(("belt", "splitter", "combinator"))
        assert entity.get("quality", "normal") == ("normal" if is_plain else "epic")
        held = {request["id"]["quality"] for request in entity.get("items", ())}
        assert held == {"beacon": {"rare"}, "assembling-machine-3": {"epic"}}.get(entity["name"], set())
    assert {"assembling-machine-3@epic", "speed-module-3@rare", "medium-electric-pole@epic"} <= plan.bill.keys()
    plan.save(tmp_path)
    assert "assembling-machine-3@epic" in str(Plan.load(tmp_path))


def test_only_what_is_too_much_for_one_belt_rides_in_piles():
    plan = plan_factory(
        "green circuit", 6000, inputs="iron,copper", machines="em plant", quality="legendary", **STACKED, **QUICK
    )

    assert {port.item: port.pile for port in plan.inputs} == {"iron-plate": 4, "copper-plate": 4}
    assert len(plan.outputs) == 1 and "belt stack size 4" in str(plan)
    assert "piles of 4" in read_blueprint(plan.blueprint, load_game(SPACE_AGE)).description
    assert simulate(plan, belt_stack=1).short == ("electronic-circuit",)

    light = plan_factory(GEAR, 600, inputs="iron", **STACKED, **QUICK)
    assert [port.pile for port in light.inputs] == [1]


def test_the_parts_of_a_large_factory_ask_for_no_piles():
    spec = spec_for(GEAR, 3000, inputs="iron", game=SPACE_AGE, **STACKED)

    def piles(spec):
        return [flow.pile for port, leaves in schemes(spec)[0].ports() if not leaves for flow in port.flows]

    (part,) = composer_for(spec, [Part(spec.as_part(), 2)]).specs()
    assert (piles(spec), piles(spec.as_part()), piles(part)) == ([4], [1, 1, 1], [1, 1, 1])


def test_a_machine_that_rounding_slows_down_gets_help():
    options = {"inputs": "iron", "beacons": {"count": 12, "modules": "speed 3"}}
    unrounded = spec_for("steel", 1, **options).ratios.machines["steel-plate"].products["steel-plate"]
    spec = spec_for("steel", float(unrounded), **options)

    assert spec.ratios.machine_count == 1
    assert sum(block.group == "steel-plate" for block in schemes(spec)[0].blocks) == 2


def test_space_science_is_made_on_a_platform_from_chunks_that_go_round():
    plan = plan_factory("space science", 120, **QUICK)
    page = blueprints_in(plan.blueprint)[0]

    assert {port.item.split("-", 1)[1] for port in plan.inputs} == {"asteroid-chunk"}
    assert [port.item for port in plan.outputs] == ["space-science-pack"]
    assert {port.item: port.per_minute for port in plan.inputs} == pytest.approx(plan.ratios.inputs)
    assert not any("pole" in entity["name"] for entity in page["entities"]) and "wires" not in page
    assert len(page["tiles"]) == plan.area == plan.bill["space-platform-foundation"]


@pytest.mark.parametrize(("item", "rate"), [("thruster-fuel", 3000), ("rocket", 30)])
@pytest.mark.parametrize("seed", range(3))
def test_joint_products_of_crushers_recover_from_a_blocked_output(item, rate, seed):
    plan = plan_factory(item, rate, planet="space platform", seed=seed, **QUICK)

    assert any(name.startswith("advanced-") and name.endswith("-crushing") for name in plan.ratios.machines)
    assert not simulate(plan, block_seconds=3600).short


def test_a_platform_recipe_on_a_planet_names_the_cause():
    with pytest.raises(InfeasibleError, match="runs only in space"):
        plan_factory("space science", 60, planet="vulcanus", **QUICK)


def test_belts_from_a_mine_are_routed_round_machines_of_a_higher_quality():
    site = {"area": [0, 0, 60, 40], "resources": [{"name": "iron-ore", "rects": [[2, 2, 14, 14]]}], "power": "external"}
    plan = plan_factory(GEAR, 30, quality="rare", site=site, **QUICK)

    assert {"assembling-machine-2@rare", "electric-mining-drill"} <= plan.bill.keys()
