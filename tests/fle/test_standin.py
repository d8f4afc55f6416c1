"""The stand-in runs FLE's own tools, and gives them the traps of the real game."""

import pytest

pytest.importorskip("fle.env")
from factorio_rcon import InvalidPassword, RCONClient, RCONConnectError
from fle.env import Direction, Position
from fle.env.game_types import Prototype, Resource


def test_the_nearest_coal_is_where_fles_own_tests_find_it(tools):
    assert tools.nearest(Resource.Coal) == Position(15.5, -0.5)


def test_the_lab_map_matches_the_reference(shared_data):
    import json

    from layoutkit import Site
    from layoutkit_fle import lab_site
    from layoutkit_fle.sites import patch_tiles

    reference = Site.model_validate(json.loads((shared_data / "fle-lab.json").read_text(encoding="utf-8"))["site"])
    ours = lab_site()
    assert (ours.area, ours.water) == (reference.area, reference.water)
    assert {p.name: patch_tiles(p) for p in ours.resources} == {p.name: patch_tiles(p) for p in reference.resources}


def test_a_second_underground_belt_stays_an_entrance(tools):
    for x in (2.5, 5.5):
        placed = tools.place_entity(Prototype.UndergroundBelt, Direction.RIGHT, Position(x, 3.5))
    turned = tools.rotate_entity(placed, Direction.LEFT)
    assert (placed.is_input, turned.is_input, turned.connected_to) == (True, True, None)


def test_placing_may_return_a_neighbour(tools):
    tools.place_entity(Prototype.Pipe, Direction.UP, Position(2.5, 3.5))
    assert tools.place_entity(Prototype.Pipe, Direction.UP, Position(3.5, 3.5)).position == Position(2.5, 3.5)


def test_an_assembler_without_a_fluid_drops_its_direction(tools):
    assert tools.place_entity(Prototype.AssemblingMachine2, Direction.RIGHT, Position(4.5, 4.5)).direction.value == 0


@pytest.mark.parametrize(
    ("prototype", "x", "y"),
    [(Prototype.ElectricMiningDrill, -4.5, 4.5), (Prototype.Pipe, -10.5, 0.5), (Prototype.Pipe, -10.5, -3.5)],
)
def test_drills_need_ore_and_nothing_stands_in_water_or_on_its_north_shore(tools, prototype, x, y):
    tools.move_to(Position(-5, -2))
    with pytest.raises(Exception, match="Could not place"):
        tools.place_entity(prototype, Direction.UP, Position(x, y))


def test_a_drill_produces_only_once_it_is_fuelled(tools):
    tools.move_to(Position(20, 76))
    drill = tools.place_entity(Prototype.BurnerMiningDrill, Direction.UP, Position(24, 76))
    chest = tools.place_entity(Prototype.WoodenChest, Direction.UP, drill.drop_position)
    tools.sleep(60)
    assert tools.inspect_inventory(chest)["iron-ore"] == 0

    tools.insert_item(Prototype.Coal, drill, 5)
    tools.sleep(60)
    # A quarter of an ore a second, and 30% more from research.
    assert tools.inspect_inventory(chest)["iron-ore"] == pytest.approx(19.5, abs=1.5)
    assert tools._get_production_stats()["output"]["iron-ore"] == pytest.approx(19.5, abs=1.5)


def test_a_furnace_keeps_its_plates_when_the_map_changes(tools):
    tools.move_to(Position(20, 76))
    tools.harvest_resource(Position(20.5, 76.5), 6)
    furnace = tools.place_entity(Prototype.StoneFurnace, Direction.UP, Position(24, 76))
    tools.insert_item(Prototype.Coal, furnace, 5)
    tools.insert_item(Prototype.IronOre, furnace, 6)
    tools.sleep(30)
    tools.place_entity(Prototype.WoodenChest, Direction.UP, Position(20.5, 80.5))
    tools.sleep(30)
    assert dict(tools.inspect_inventory(furnace).items()) == {"iron-plate": 6}


def test_scripts_reach_neither_files_nor_python(lua):
    assert lua("tostring(io or os or require or python or debug or dofile)") == "nil"
    assert lua("helpers.json_to_table.__globals__").startswith("Cannot execute command")


def test_the_server_wants_the_password(lab):
    with pytest.raises((InvalidPassword, RCONConnectError)):
        RCONClient(lab.instance.address, lab.instance.tcp_port, "not the password")
