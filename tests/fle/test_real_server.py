"""Where a real server is harsher than a stub: each trap is first shown on FLE's own tools, and then passed."""

from dataclasses import replace
from unittest.mock import patch

import pytest

import layoutkit
from layoutkit import InfeasibleError, InputError

pytest.importorskip("fle.env")
from fle.env import Direction, Position
from fle.env.game_types import Prototype

from layoutkit_fle import BuildError, ServerConditions
from layoutkit_fle.lab import run_task

LITTER = '#game.surfaces[1].find_entities_filtered{name = "item-on-ground"}'
TUNNELS = '#game.surfaces[1].find_entities_filtered{name = "underground-belt"}'
COUNT = '#game.surfaces[1].find_entities_filtered{force = "player"} - 1'


@pytest.fixture
def running_drill(tools, lua):
    """It has dropped one ore on the tile (14, 76)."""
    tools.move_to(Position(12, 80))
    drill = tools.place_entity(Prototype.BurnerMiningDrill, Direction.LEFT, Position(16, 76))
    tools.insert_item(Prototype.Coal, drill, 5)
    tools.sleep(10)
    assert lua(LITTER) == "1"
    return drill


def unlock(lua, *recipes):
    for recipe in recipes:
        lua(f'(function() game.forces.player.recipes["{recipe}"].enabled = true end)()')


def test_a_slow_server_gets_a_factory_that_fle_counts_at_its_quota(lab, tools):
    lab.impose(ServerConditions(speed=0.7))

    outcome = run_task(lab.instance, "iron_gear_wheel_throughput", lab.clock, 0, lambda message: None)

    assert (outcome.passed, outcome.steps) == (True, 1)
    assert outcome.verified < 0.8 * tools.report.per_minute["iron-gear-wheel"]
    assert "runs at 70% of its set speed" in outcome.output


def test_collision_boxes_are_the_games(tools, lua):
    tools.place_entity(Prototype.Inserter, Direction.UP, Position(3.5, 3.5))

    assert lua('at("inserter", 3.5, 3.5).bounding_box.left_top.x') == "3.35"


def test_a_belt_starts_at_a_drill_that_has_dropped_an_ore(tools, running_drill):
    assert tools.route_belt(running_drill, (8, 76), Prototype.IronOre)


def test_an_item_on_the_ground_is_picked_up_to_build(tools, lua, factory_of, running_drill):
    with pytest.raises(Exception, match="item-on-ground"):
        tools.place_entity(Prototype.WoodenChest, Direction.UP, Position(14.5, 76.5))

    assert tools.build_factory(factory_of(("wooden-chest", 14, 76)))
    assert (lua(LITTER), tools.inspect_inventory()["iron-ore"]) == ("0", 1)


def test_an_entity_that_was_created_though_fle_raised_is_not_placed_again(lab, tools, lua, factory_of):
    lab.impose(ServerConditions(lost_replies=True))
    with pytest.raises(Exception, match="Could not place"):
        tools.place_entity(Prototype.Pipe, Direction.UP, Position(0.5, 3.5))
    assert lua(COUNT) == "1"

    assert tools.build_factory(factory_of(("assembling-machine-2", 4, 4, "north", {"recipe": "copper-cable"})))
    assert lua('at("assembling-machine-2", 5.5, 5.5).get_recipe().name') == "copper-cable"


def test_a_route_goes_without_tunnels_where_the_pathfinder_swerves(lab, tools, lua, factory_of):
    tools.build_factory(factory_of(*(("pipe", 5, y) for y in range(24, 37))))
    lab.impose(ServerConditions(swerving_paths=True))
    with pytest.raises(BuildError, match="max_tunnel=0"):
        tools.build_factory(factory_of(("underground-belt", -5, 30, "east", {"tunnel": "output"})))

    report = tools.route_belt((0, 30), (10, 30, "east"))

    assert report and lua(TUNNELS) == "0"
    assert lua(COUNT) == str(13 + report.total)


def test_a_factory_is_planned_again_without_tunnels_where_an_exit_cannot_be_laid(lab, tools, lua, factory_of):
    exits = factory_of(*(("underground-belt", x, 30, "east", {"tunnel": "output"}) for x in (0, -10)))
    plan_factory, game = layoutkit.plan_factory, layoutkit.load_game()

    def design(request):
        plan = plan_factory(request)
        entities = (*plan.layout.entities, *layoutkit.read_blueprint(exits.blueprint, game).entities)
        tunnelled = layoutkit.write_blueprint(replace(plan.layout, entities=entities), game)
        return plan.model_copy(update={"blueprint": tunnelled}) if request.max_tunnel else plan

    def swerve_from_now_on(*called):
        lab.impose(ServerConditions(swerving_paths=True))

    hooks = patch.dict(lab.instance.post_tool_hooks, connect_entities=[swerve_from_now_on])
    with patch("layoutkit.plan_factory", side_effect=design) as planner, hooks:
        report = tools.build_factory("iron-ore", 16)

    assert [call.args[0].max_tunnel for call in planner.call_args_list] == [4, 0]
    assert report.per_minute["iron-ore"] >= 16
    assert (lua(TUNNELS), lua(COUNT)) == ("0", str(report.total))


def test_a_locked_recipe_is_blamed_on_research(lab, tools):
    lab.instance.reset(all_technologies_researched=False)

    with pytest.raises(InfeasibleError, match=r"is not researched.*env\.reset") as raised:
        tools.plan_factory("engine-unit", 16)
    assert "only_recipes" not in str(raised.value)


def test_early_research_gets_early_buildings(lab, tools, lua):
    stock = lab.instance.initial_inventory
    lab.instance.initial_inventory = {item: n for item, n in stock.items() if "furnace" not in item}
    lab.instance.reset(all_technologies_researched=False)

    plan = tools.plan_factory("iron-plate", 16)

    assert plan.to_craft.keys() == {"stone-furnace"}
    assert plan.request.inventory == lab.instance.initial_inventory


def test_a_building_that_is_neither_held_nor_researched_is_named(lab, tools, lua, factory_of):
    lab.instance.initial_inventory = {"coal": 50}
    lab.instance.reset(all_technologies_researched=False)

    with pytest.raises(InfeasibleError, match=r"boiler.*not researched"):
        tools.plan_factory("coal", 16)
    with pytest.raises(BuildError, match=r"1 pipe more.*research"):
        tools.build_factory(factory_of(("pipe", 4, 30)))
    unlock(lua, "pipe")
    assert tools.build_factory(factory_of(("pipe", 4, 30)))


def test_a_factory_that_is_fed_stands_near_the_character_and_uses_the_power_that_is_there(tools, factory_of):
    tools.build_factory(factory_of(("steam-engine", -40, 30)))
    tools.move_to(Position(-30, 50))

    plan = tools.plan_factory("iron-gear-wheel", 30, inputs=["iron-plate"])

    (port,) = plan.inputs
    assert "boiler" not in plan.bill
    assert max(abs(port.x + 30), abs(port.y - 50)) <= 32
    assert f"Feed iron-plate at ({port.x + 0.5}, {port.y + 0.5}). Bring power" in tools.build_factory(plan).message


def test_power_may_be_external(tools):
    assert "boiler" not in tools.plan_factory("iron-plate", 16, power="external").bill
    with pytest.raises(InputError, match='"external"'):
        tools.plan_factory("iron-plate", 16, power="solar")
