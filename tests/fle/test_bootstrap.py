import re
from unittest.mock import patch

import pytest

from layoutkit import load_game
from layoutkit_fle.materials import shopping

AGENT_TOOLS = {
    *("place_entity", "pickup_entity", "rotate_entity", "set_entity_recipe", "connect_entities", "move_to", "sleep"),
    *("insert_item", "extract_item", "craft_item", "harvest_resource", "get_entity", "get_entities"),
    *("inspect_inventory", "request_path", "get_path"),  # move_to itself calls the last two
}


def test_shopping_uses_the_stock_and_crafts_ingredients_first():
    needs = shopping(load_game(), {"long-handed-inserter": 3, "inserter": 1}, {"inserter": 2, "iron-gear-wheel": 1})

    assert needs.smelted == {"iron-plate": 15, "copper-plate": 3}
    order = [item for item, _ in needs.crafts]
    assert order.index("copper-cable") < order.index("electronic-circuit") < order.index("inserter")
    assert needs.crafts[-1] == ("long-handed-inserter", 3)


def test_shopping_tells_apart_what_needs_a_plant_and_what_cannot_be_had():
    needs = shopping(load_game(), {"electric-furnace": 1, "wooden-chest": 1}, {})

    assert (needs.manufactured, needs.unobtainable) == ({"plastic-bar": 10}, {"wood": 2})


def test_missing_machines_are_smelted_and_crafted_with_agent_tools_alone(lab, tools, lua, factory_of):
    from layoutkit_fle import survey

    factory = factory_of(("steel-furnace", 4, 30), ("long-handed-inserter", 7, 30))
    client = lab.instance.rcon_client
    with patch.object(client, "send_command", wraps=client.send_command) as sent:
        report = tools.build_factory(factory)

    assert report.crafted["steel-furnace"] == report.crafted["long-handed-inserter"] == 1
    assert lua('#game.surfaces[1].find_entities_filtered{force = "player"}') == "3"  # with the character
    commands = [call.args[0] for call in sent.call_args_list]
    acts = [c for c in commands if not c.endswith((survey._QUERY, "rcon.print(storage.elapsed_ticks or 0)"))]
    assert {re.match(r"/silent-command a, b = pcall\(storage\.actions\.(\w+)", c)[1] for c in acts} <= AGENT_TOOLS
    # Nothing was used or is held that was not made.
    made, stock = tools._get_production_stats(), tools.inspect_inventory()
    for item in ("iron-plate", "steel-plate", "stone-brick"):
        assert stock[item] + made["input"].get(item, 0) <= made["output"][item]


def test_an_empty_handed_character_starts_from_stone(lab, tools, lua, factory_of):
    lab.instance.initial_inventory = {}
    lab.instance.reset()

    assert tools.build_factory(factory_of(("transport-belt", 4, 30), ("transport-belt", 4, 31)))
    assert tools.inspect_inventory()["stone-furnace"] == 1


def test_what_cannot_be_made_is_named(tools, factory_of):
    from layoutkit_fle import BuildError

    with pytest.raises(BuildError, match="1 wood more"):
        tools.build_factory(factory_of(("small-electric-pole", 4, 30)))
