import pytest

from layoutkit import InputError

pytest.importorskip("fle.env")
from fle.env import Direction, Position
from fle.env.game_types import Prototype


def put(tools, prototype, x, y, direction=Direction.UP):
    tools.move_to(Position(x + 3, y + 3))
    return tools.place_entity(prototype, direction, Position(x, y))


def test_a_belt_carries_ore_from_a_drill_to_an_inserter_under_a_wall_of_pipes(tools, lua, factory_of):
    tools.build_factory(factory_of(*(("pipe", 10, y) for y in range(66, 87))))
    drill = put(tools, Prototype.BurnerMiningDrill, 16, 76, Direction.LEFT)
    inserter = put(tools, Prototype.BurnerInserter, 3.5, 76.5, Direction.LEFT)
    chest = put(tools, Prototype.WoodenChest, 2.5, 76.5)

    assert tools.route_belt(drill, inserter, Prototype.IronOre)
    for burner in (drill, inserter):
        tools.insert_item(Prototype.Coal, burner, 5)
    tools.sleep(60)

    assert tools.inspect_inventory(chest)["iron-ore"] > 10
    assert tools.inspect_inventory()["underground-belt"] == 98
    assert lua('#game.surfaces[1].find_entities_filtered{name = "pipe"}') == "21"


def test_a_belt_goes_round_what_cannot_be_lifted_and_is_laid_once(tools, factory_of):
    tools.build_factory(factory_of(*(("wooden-chest", 5, y) for y in range(25, 35))))

    first = tools.route_belt((0, 30), (10, 30, "east"))
    again = tools.route_belt((0, 30), (10, 30, "east"))

    assert first and again
    assert tools.inspect_inventory()["transport-belt"] == 500 - first.total


def test_pipes_bring_water_to_a_tank(tools, lua):
    pump = put(tools, Prototype.OffshorePump, -9.5, 8.5, Direction.RIGHT)
    tank = put(tools, Prototype.StorageTank, 4.5, 14.5)

    assert tools.route_pipe("water", pump, tank)
    tools.sleep(10)

    assert lua('at("storage-tank", 4.5, 14.5).fluidbox[1].name') == "water"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tools: tools.route_belt("here", (3, 3)), "not a place"),
        (lambda tools: tools.route_pipe("coal", (0, 3), (3, 3)), "not a fluid"),
        (lambda tools: tools.route_pipe((0, 3), (3, 3)), "Name the fluid"),
        (lambda tools: tools.route_belt((0, 3), (5000, 3)), "at most 1024"),
    ],
)
def test_bad_ends_get_a_message(tools, call, message):
    with pytest.raises(InputError, match=message):
        call(tools)
