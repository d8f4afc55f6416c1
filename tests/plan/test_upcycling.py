import pytest

from layoutkit import InputError, Plan, check, plan_factory, simulate, solve_ratios
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.scale.split import is_large
from layoutkit.verify.simulate import simulate_factory
from tests.specs import spec_for

QUICK = {"game": "space-age-2.0", "effort": "quick"}
BEST = QUICK | {"tier": "late", "quality": "legendary", "modules": "quality 3, prod 3"}
GEAR = "iron-gear-wheel@legendary"


@pytest.fixture(scope="module")
def gears():
    return plan_factory("legendary gear", 3, inputs="iron", **BEST)


def test_a_loop_takes_what_the_ratios_say_and_recovers_from_blocked_outputs(gears):
    plates = float(solve_ratios(GEAR, 1, inputs="iron", **BEST).inputs["iron-plate"])

    result = simulate(gears, block_seconds=3600)

    assert result.failure is None
    assert sum(port.per_minute for port in result.inputs) / result.delivered_per_minute[GEAR] == pytest.approx(
        plates, rel=0.02
    )


def test_the_blueprint_sets_recipes_and_filters_to_each_quality(gears, tmp_path):
    entities = blueprints_in(gears.blueprint)[0]["entities"]

    ladder = {"normal", "uncommon", "rare", "epic", "legendary"}
    assert {entity.get("recipe_quality", "normal") for entity in entities if "recipe" in entity} == ladder
    assert {entity["filter"]["quality"] for entity in entities if "filter" in entity} == ladder
    assert "@" not in str([{key: value for key, value in e.items() if key != "player_description"} for e in entities])
    gears.save(tmp_path)
    assert "left-over iron-plate of several qualities" in str(Plan.load(tmp_path))


def test_without_the_research_for_its_quality_a_loop_delivers_nothing(gears):
    assert simulate_factory(gears.model_copy(update={"max_quality": "epic"})).short == (GEAR,)


def test_crafters_with_a_fluid_and_several_ingredients_get_pipes_and_chests():
    inputs = "green circuit,red circuit,sulfuric acid"
    plan = plan_factory(
        "rare processing unit", 2, inputs=inputs, machines="em plant", max_quality="rare", **QUICK, modules="quality 3"
    )

    assert plan.bill["wooden-chest"] >= 4 and plan.max_quality == "rare"
    assert not any(port.item.endswith(("epic", "legendary")) for port in plan.outputs)


def test_an_item_that_is_recycled_into_itself_needs_no_crafter():
    plan = plan_factory("uncommon iron ore", 5, modules="quality 3", **QUICK)

    assert {machine.name for machine in plan.simulation.machines} == {"recycler"}


def test_better_inputs_need_no_loop_and_normal_ones_will_not_do():
    plan = plan_factory("rare gear", 60, inputs="rare iron", **QUICK)
    normal = tuple(port.model_copy(update={"item": "iron-plate"}) for port in plan.inputs)

    assert "recycler" not in plan.bill
    assert "iron-plate@rare" in check(plan.model_copy(update={"inputs": normal})).faults[0].message


def test_more_than_a_lane_comes_in_parts():
    assert is_large(spec_for(GEAR, 30, inputs="iron", **BEST))


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ({"gear": 60}, {}, "for a target that needs none"),
        ({"rare gear": 1, "rare cable": 1}, {}, "several targets"),
        ({"rare gear": 1}, {"beacons": {"count": 1, "modules": "efficiency 1"}}, "with `beacons`"),
        ({"rare gear": 1}, {"recipes": {"iron-plate": {"modules": "quality 1"}}}, "do not make the target"),
        ({"rare bioflux": 1}, {}, "what spoils"),
    ],
)
def test_loops_that_are_not_laid_out_are_refused(target, options, message):
    with pytest.raises(InputError, match=message):
        plan_factory(target, modules="quality 3", **QUICK, **options)
