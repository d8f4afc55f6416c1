"""An agent grows one base with a call for each step, and the game's own statistics say what runs."""

import pytest

pytest.importorskip("fle.env")
from fle.env import Direction, Position
from fle.env.game_types import Prototype

from layoutkit_fle.session import find_session

EARLY = (
    "pipe", "pipe-to-ground", "boiler", "steam-engine", "offshore-pump", "copper-cable", "electronic-circuit",
    "small-electric-pole", "inserter", "long-handed-inserter", "assembling-machine-1", "electric-mining-drill",
    "splitter", "underground-belt",
)  # fmt: skip
STOCK = {"iron-plate": 1500, "copper-plate": 500, "coal": 200, "stone": 100, "small-electric-pole": 200}
COUNT = '#game.surfaces[1].find_entities_filtered{{name = "{}"}}'


def unlock(lua, *recipes):
    for recipe in recipes:
        lua(f'(function() game.forces.player.recipes["{recipe}"].enabled = true end)()')


def made_per_minute(lab):
    surveyor = find_session(lab.instance).surveyor
    _, before = surveyor.production()
    lab.instance.namespace.sleep(300)
    return {item: count / 5 for item, count in (surveyor.production()[1] - before).items()}


def test_a_base_grows_from_smelting_to_red_and_green_science(lab, tools, lua):
    lab.instance.initial_inventory = STOCK | {"transport-belt": 500}
    lab.instance.reset(all_technologies_researched=False)
    unlock(lua, *EARLY)
    plates, wanted = ["iron-plate", "copper-plate"], {}

    for targets, inputs in (
        ({"iron-plate": 150, "copper-plate": 60}, []),
        ({"automation-science-pack": 10}, plates),
        ({"logistic-science-pack": 8}, plates),
    ):
        unlock(lua, *targets)
        wanted |= targets
        report = tools.build_factory(targets, inputs=inputs)

        assert report.message.startswith("All were read back. The factory makes") and "Feed" not in report.message
        made = made_per_minute(lab)
        assert {item: rate for item, rate in wanted.items() if made.get(item, 0) < rate} == {}
    assert int(lua(COUNT.format("splitter"))) >= 4
    assert (lua(COUNT.format("offshore-pump")), lua(COUNT.format("assembling-machine-2"))) == ("1", "0")


def test_a_belt_that_no_machine_fills_is_known_by_what_lies_on_it(tools, factory_of):
    tools.build_factory(factory_of(*(("transport-belt", x, y, "east") for x in range(-40, -30) for y in (30, 36))))
    for y, item in ((30, Prototype.Coal), (36, Prototype.Pipe)):
        belt = tools.get_entity(Prototype.TransportBelt, Position(-30.5, y + 0.5))
        tools.sleep(10)
        tools.insert_item(item, belt, 2)

    plan = tools.plan_factory("pipe-to-ground", 4, inputs=["pipe", "iron-plate"], power="external")

    assert {port.item: port.joins for port in plan.inputs} == {"pipe": (-31, 36), "iron-plate": None}


def test_a_route_from_the_middle_of_a_belt_taps_it(tools, lua, factory_of):
    tools.build_factory(factory_of(*(("transport-belt", x, 30, "east") for x in range(10))))

    assert tools.route_belt((4, 30), (8, 36, "south"))
    assert lua('at("splitter", 4.5, 31).direction') == "4"
    assert tools.route_belt((4, 30), (8, 36, "south")) and lua(COUNT.format("splitter")) == "1"


def test_poles_are_brought_from_those_that_stand(tools, lua, factory_of):
    tools.build_factory(factory_of(("medium-electric-pole", 0, 30)))
    tools.move_to(Position(-28, 33))
    inserter = tools.place_entity(Prototype.Inserter, Direction.UP, Position(-30.5, 30.5))

    assert tools.route_power(inserter)
    network = lua('at("medium-electric-pole", 0.5, 30.5).electric_network_id')
    assert lua('at("inserter", -30.5, 30.5).electric_network_id') == network != "nil"
