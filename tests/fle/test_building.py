"""Building by agent tools. What stands is read with Lua of the tests' own, not with the adapter's survey."""

import re
from dataclasses import replace
from unittest.mock import patch

import pytest

from layoutkit import Charge, InputError, Wire, load_game, read_blueprint

pytest.importorskip("fle.env")
from fle.env import Direction, Position
from fle.env.game_types import Prototype

from layoutkit_fle import BuildError

ENTRANCE, EXIT = {"tunnel": "input"}, {"tunnel": "output"}
FACINGS = ("north", "east", "south", "west")
COUNT = '#game.surfaces[1].find_entities_filtered{force = "player"} - 1'


def tunnel(x, y, length, facing="east"):
    dx, dy = {"east": (1, 0), "south": (0, 1), "west": (-1, 0)}[facing]
    return ("underground-belt", x, y, facing, ENTRANCE), (
        "underground-belt",
        x + dx * length,
        y + dy * length,
        facing,
        EXIT,
    )


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("transport-belt", None),
        ("inserter", None),
        ("pipe-to-ground", None),
        ("chemical-plant", {"recipe": "sulfur"}),
        ("oil-refinery", {"recipe": "basic-oil-processing"}),
        ("assembling-machine-2", {"recipe": "processing-unit"}),
    ],
)
def test_entities_face_as_the_blueprint_says(tools, lua, factory_of, name, fields):
    assert tools.build_factory(factory_of(*((name, 7 * n, 24, way, fields) for n, way in enumerate(FACINGS))))

    assert [lua(f'at("{name}", {7 * n + 0.5}, 24.5).direction') for n in range(4)] == ["0", "4", "8", "12"]


def test_each_of_two_neighbours_gets_its_own_recipe(tools, lua, factory_of):
    recipes = ["copper-cable", "iron-gear-wheel"]
    tools.build_factory(
        factory_of(*(("assembling-machine-2", 3 * n, 4, "north", {"recipe": r}) for n, r in enumerate(recipes)))
    )

    assert [lua(f'at("assembling-machine-2", {x}, 5).get_recipe().name') for x in (1, 4)] == recipes


def test_tunnels_side_by_side_and_under_each_other_pair_up(tools, lua, factory_of):
    rows = (
        *tunnel(0, 30, 4),
        *tunnel(0, 31, 4),
        *tunnel(5, 32, 5, "west"),
        *tunnel(3, 28, 5, "south"),
        *tunnel(2, 28, 2, "south"),
    )
    assert tools.build_factory(factory_of(*rows))

    for (_, x, y, *_), (_, exit_x, exit_y, *_) in zip(rows[::2], rows[1::2], strict=True):
        other = f'at("underground-belt", {x + 0.5}, {y + 0.5}).neighbours'
        assert lua(f"serpent.line{{{other}.position.x, {other}.position.y}}") == f"[{exit_x + 0.5},{exit_y + 0.5}]"
    assert lua(COUNT) == "10"
    assert tools.inspect_inventory()["transport-belt"] == 500


def test_an_interruption_at_any_tool_call_builds_nothing_twice(lab, tools, lua, factory_of):
    rows = (
        *tunnel(0, 30, 3),
        ("transport-belt", 4, 30, "east"),
        ("assembling-machine-2", 0, 32, "east", {"recipe": "processing-unit"}),
    )
    factory, send = factory_of(*rows), lab.instance.rcon_client.send_command
    budget = calls = 0

    def interrupted(command):
        nonlocal calls
        reply = send(command)
        calls += bool(re.search(r"actions\.(place|pickup|connect|set|rotate)_", command))
        if calls > budget:
            calls = -1000
            raise KeyboardInterrupt
        return reply

    for budget in range(9):  # noqa: B007
        lab.instance.reset()
        calls = 0
        with patch.object(lab.instance.rcon_client, "send_command", interrupted), pytest.raises(KeyboardInterrupt):
            tools.build_factory(factory)
        assert tools.build_factory(factory)
        stock = tools.inspect_inventory()
        assert (lua(COUNT), stock["transport-belt"], stock["underground-belt"]) == ("4", 499, 98)


def test_a_program_stops_before_its_step_ends_and_carries_on_in_the_next(lab, tools, lua, factory_of):
    tools.far_apart = factory_of(*(("pipe", x, y) for x in range(-90, 60, 20) for y in range(24, 64, 12)))
    outputs = []
    while not (outputs and "read back" in outputs[-1]):
        started = lab.clock()
        outputs.append(lab.instance.eval("print(build_factory(far_apart))", timeout=6)[2])
        assert lab.clock() - started < 60 and len(outputs) < 40

    assert "Make the same call again" in outputs[0]
    assert "error" not in "".join(outputs).lower()  # which FLE would count against the agent
    assert lua(COUNT) == "32"


def test_what_is_in_the_way_is_named_before_anything_is_placed(tools, lua, factory_of):
    tools.place_entity(Prototype.WoodenChest, Direction.UP, Position(5.5, 5.5))
    factory = factory_of(("pipe", 0, 3), ("assembling-machine-2", 4, 4), ("pipe", -12, 0))

    with pytest.raises(BuildError) as raised:
        tools.build_factory(factory)
    assert sorted(map(str, raised.value.failures)) == [
        "assembling-machine-2 at (5.5, 5.5): wooden-chest is in the way on tile (5, 5)",
        "pipe at (-11.5, 0.5): water is in the way on tile (-12, 0)",
    ]
    assert lua(COUNT) == "1"


def test_a_refusal_is_reported_with_its_place_and_the_rest_is_built(tools, lua, factory_of):
    with pytest.raises(BuildError, match=r"electric-mining-drill at \(5.5, 5.5\): place_entity"):
        tools.build_factory(factory_of(("electric-mining-drill", 4, 4), ("pipe", 0, 3)))
    assert lua(COUNT) == "1"


def test_poles_that_the_game_does_not_wire_are_reported(tools, factory_of):
    poles = factory_of(("medium-electric-pole", 0, 3), ("medium-electric-pole", 9, 3), wires=(Wire(0, 1),))
    assert tools.build_factory(poles)

    with patch("layoutkit_fle.construction.read_blueprint") as read:
        far = factory_of(("medium-electric-pole", 0, 30), ("medium-electric-pole", 10, 30))
        read.return_value = replace(read_blueprint(far.blueprint, load_game()), wires=(Wire(0, 1),))
        with pytest.raises(BuildError, match="did not wire it"):
            tools.build_factory(far)


def test_a_turned_belt_and_a_missing_exit_are_mended(tools, lua, factory_of):
    factory = factory_of(*tunnel(0, 30, 3), ("transport-belt", 4, 30, "east"), ("transport-belt", 9, 30, "east"))
    tools.build_factory(factory)
    tools.rotate_entity(tools.get_entity(Prototype.TransportBelt, Position(9.5, 30.5)), Direction.UP)
    tools.pickup_entity(Prototype.UndergroundBelt, Position(3.5, 30.5))

    assert tools.build_factory(factory)
    assert lua('at("transport-belt", 9.5, 30.5).direction') == "4"
    assert lua('at("underground-belt", 3.5, 30.5).belt_to_ground_type') == "output"


def test_the_starter_fuel_is_given_once(tools, factory_of):
    factory = factory_of(
        ("burner-mining-drill", 20, 76), ("wooden-chest", 20, 75), starter=(Charge(item="coal", amount=2, x=21, y=77),)
    )
    tools.build_factory(factory)
    tools.sleep(120)
    tools.build_factory(factory)

    assert tools.inspect_inventory()["coal"] == 498


def test_what_fle_has_no_tool_for_is_refused(tools, factory_of):
    with pytest.raises(BuildError, match="mirror=False"):
        tools.build_factory(factory_of(("chemical-plant", 4, 4, "north", {"recipe": "sulfur", "mirror": True})))
    with pytest.raises(InputError, match="space-age"):
        tools.build_factory(factory_of(("pipe", 4, 4), game="space-age-2.0"))


def test_a_paused_game_is_named_as_the_cause(lab, tools, factory_of):
    lab.instance.pause()
    with pytest.raises(BuildError, match="paused"):
        tools.build_factory(factory_of(("pipe", 40, 30)))


def test_a_blueprint_string_is_built_where_it_is_asked_for(tools, lua, factory_of):
    text = factory_of(("pipe", 500, 500), ("pipe", 502, 501)).blueprint

    assert tools.build_factory(text, at=Position(-30, 30))
    assert lua('at("pipe", -27.5, 31.5).name') == "pipe"
