import json
from dataclasses import replace

import pytest

from layoutkit import Entity, Factory, InputError, Layout, Plan, Port, check, load_game, plan_factory, simulate
from layoutkit.blueprint.read import read_blueprint
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.blueprint.write import write_blueprint
from layoutkit.cli import main
from layoutkit.lines.schemes import schemes
from layoutkit.model.factory import Draft
from layoutkit.model.request import make_request
from layoutkit.plan.like import plan_like
from layoutkit.ratio.resolve import resolve_request
from layoutkit.rules.roboports import with_roboports
from layoutkit.verify.faults import chests
from layoutkit.verify.topology.read import read_topology
from tests.specs import spec_for

GAME = load_game()
PLATES = ["iron-plate", "copper-plate"]


@pytest.fixture(scope="module")
def belts():
    stock = {"belt": 250, "underground belt": None, "splitter": None}
    return plan_factory(mall=stock, inputs=PLATES, effort="quick")


def rebuilt(plan, change):
    """As a factory in which each entity is changed."""
    layout = read_blueprint(plan.blueprint, GAME)
    blueprint = write_blueprint(replace(layout, entities=tuple(map(change, layout.entities))), GAME)
    return Factory.model_validate(plan.model_dump() | {"blueprint": blueprint})


def chest_faults(factory):
    topology = read_topology(read_blueprint(factory.blueprint, GAME), GAME, factory)
    return [fault.message for fault in chests.chest_faults(topology, factory)]


def test_each_item_ends_in_a_chest_that_is_limited_to_whole_stacks(belts):
    entities = blueprints_in(belts.blueprint)[0]["entities"]
    bars = {(e["position"]["x"] - 0.5, e["position"]["y"] - 0.5): e["bar"] for e in entities if "chest" in e["name"]}

    assert belts.stock == {"transport-belt": 300, "underground-belt": 50, "splitter": 50}
    assert {port.item: bars[port.x, port.y] for port in belts.outputs} == {
        "transport-belt": 3,
        "underground-belt": 1,
        "splitter": 1,
    }


def test_an_item_that_is_kept_also_feeds_onward_and_intermediates_are_shared(belts):
    recipes = [machine.recipe for machine in belts.simulation.machines]

    assert (recipes.count("transport-belt"), recipes.count("iron-gear-wheel")) == (1, 1)


def test_no_chest_fills_faster_than_its_machine_can_craft(belts):
    for chest in belts.simulation.chests:
        least = 60 * chest.count / belts.ratios.machines[chest.item].products[chest.item]
        assert 0.9 * least < chest.refills <= chest.fills <= belts.simulation.warmup_seconds


def test_the_simulator_stops_filling_at_the_bar(belts):
    short = rebuilt(belts, lambda e: replace(e, bar=2) if e.bar == 3 else e)

    assert simulate(short).short == ("transport-belt",)
    assert [fault.message for fault in check(short).faults] == [
        "This chest takes 200 of the 300 transport-belt. Open more slots."
    ]


def test_a_mall_with_an_idle_machine_fails_in_all_that_depends_on_it(belts):
    broken = rebuilt(belts, lambda e: replace(e, recipe=None) if e.recipe == "electronic-circuit" else e)

    assert simulate(broken).failure == "It does not keep its stock of splitter in the simulator."


def test_it_works_with_more_research_than_it_was_planned_for(belts):
    assert [chest.refills is not None for chest in simulate(belts, capacity_level=7).chests] == [True] * 3


def test_a_plan_like_its_bare_string_is_a_mall_with_the_same_stock(belts):
    again = plan_like(belts.blueprint, tier="late", effort="quick")

    assert (again.stock, again.bill["assembling-machine-3"]) == (belts.stock, belts.bill["assembling-machine-2"])
    assert "Beside the original" in str(again)


def test_a_saved_mall_opens_and_its_request_gives_it_again(belts, tmp_path):
    belts.save(tmp_path)
    loaded = Plan.load(tmp_path)

    assert "Refills in" in str(loaded)
    assert "refills in" in (tmp_path / "report.html").read_text()
    assert plan_factory(loaded.request).blueprint == belts.blueprint
    assert all(check(tmp_path / "plan.json").max_per_minute.values())


@pytest.mark.parametrize(("radius", "reachable"), [(8, True), (9, False)])
def test_a_chest_must_be_within_reach_of_open_ground(radius, reachable):
    side = range(-radius, radius + 1)
    entities = [Entity("stone-wall" if x or y else "iron-chest", x, y) for x in side for y in side]

    def faults(entities):
        blueprint = write_blueprint(Layout(tuple(entities)), GAME)
        return chest_faults(Factory(blueprint=blueprint, outputs=[Port(item="pipe", x=0, y=0)], stock={"pipe": 1}))

    assert (not faults(entities)) == reachable
    assert not faults(replace(e, name="transport-belt") if e.y == 1 else e for e in entities)


def test_robots_get_provider_chests_and_a_roboport():
    plan = plan_factory(mall="pipe, gears", inputs=PLATES, robots=True, effort="quick")
    without = rebuilt(plan, lambda e: replace(e, name="radar", width=3, height=3) if e.name == "roboport" else e)

    assert (plan.bill["passive-provider-chest"], plan.bill["roboport"]) == (2, 1)
    assert len(chest_faults(without)) == 2


def test_a_long_mall_gets_a_chain_of_roboports():
    boxes = [Entity("passive-provider-chest", x, 0) for x in (8, 60, 110)]
    layout = Layout((Entity("roboport", 0, 0, 4, 4), Entity("medium-electric-pole", 5, 0), *boxes))
    draft = Draft(layout, outputs=tuple(Port(item="pipe", x=chest.x, y=0) for chest in boxes))

    def faults(draft):
        blueprint = write_blueprint(draft.layout, GAME)
        return chest_faults(Factory(blueprint=blueprint, outputs=draft.outputs, stock={"pipe": 1}))

    assert len(faults(draft)) == 2
    assert faults(with_roboports(spec_for(mall="pipe").catalogue, draft)) == []


@pytest.mark.parametrize("preset", ["early", "mid", "late"])
def test_no_machine_of_a_preset_gets_an_item_from_two_belts(preset):
    spec = spec_for(mall=preset)
    scheme = schemes(spec)[0]

    assert spec.production.tier == preset
    assert any(len(line.items) == 2 for line in scheme.lines)
    for number, block in enumerate(scheme.blocks):
        if step := spec.ratios.machines.get(block.parts.entities[0].recipe):
            passing = [line for line in scheme.lines if any(s.block == number and not s.drops for s in line.stops)]
            brought = [item for line in passing for item in line.items if item in step.ingredients]
            assert sorted(brought) == sorted(item for item in step.ingredients if not GAME.items[item].fluid)


def test_a_producer_that_serves_two_belts_does_not_starve_one():
    items = "flamethrower-turret,pumpjack,flying-robot-frame,steel-plate,cargo-landing-pad,engine-unit"
    plan = plan_factory(mall=items, inputs=[*PLATES, "lubricant"], fill_minutes=60, effort="quick")

    assert plan.simulation.warmup_seconds < 2 * 3600


def test_resolving_a_mall_twice_changes_nothing():
    _, once = resolve_request(make_request(mall="early, rail=300", fill_minutes=5))

    assert resolve_request(make_request(once))[1] == once
    assert once.mall["rail"] == 300


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"mall": "express belt"}, "Supply lubricant as `inputs`"),
        ({"mall": "pipe", "inputs": PLATES, "game": "space-age-2.0", "planet": "aquilo"}, "not heated"),
        ({"mall": "water"}, "No chest can hold water"),
        ({"mall": "iron ore"}, "no machine can fill its chest"),
        ({"mall": {"pipe": 4801}}, "at most 4,800 pipe"),
        ({"mall": {"pipe": 0}}, "greater than 0"),
        ({"mall": []}, "mall"),
        ({"mall": "mid=3"}, "takes no count"),
        ({"mall": "nuclear reactor", "fill_minutes": 1}, "the limit is 150"),
        ({"mall": "pipe", "targets": {"gears": 60}}, "Give either `targets`"),
        ({"mall": "pipe", "labs": True}, "cannot be planned with `labs`"),
        ({"targets": {"gears": 60}, "robots": True}, "is for a mall"),
    ],
)
def test_what_cannot_be_a_mall_is_refused_with_a_remedy(options, remedy):
    with pytest.raises(InputError, match=remedy):
        plan_factory(**options)


def test_the_command_takes_names_without_quotes(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["mall", "iron", "gear", "wheel=100,", "pipe", "--from", "iron-plate", "--effort", "quick", "--json"])

    assert stop.value.code == 0
    assert json.loads(capsys.readouterr().out)["stock"] == {"iron-gear-wheel": 100, "pipe": 400}
