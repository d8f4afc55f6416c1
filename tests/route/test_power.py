"""Power nets, pumps, and what is left when time runs out."""

from dataclasses import replace

import pytest

from layoutkit import Control, Entity, InputError, Layout, check_routes, load_game, route_nets, write_blueprint
from tests.route.maps import belt, entity, routed

POLE = entity("small-electric-pole", 0, 0)
LONG = {"area": [0, 0, 699, 9], "nets": [{"item": "water", "tiles": [[1, 5], [699, 5]]}]}


def power(*tiles, **more):
    return {"item": "power", "tiles": tiles, **more}


@pytest.mark.parametrize(("pole", "count"), [("small", 8), ("medium", 7), ("substation", 4), ("big", 3)])
def test_poles_bring_power_from_a_standing_pole_to_a_machine(pole, count):
    problem = {
        "area": [-3, -3, 59, 5],
        "existing": [POLE, entity("assembling-machine-1", 56, 0)],
        "nets": [power([0, 0], [57, 1], pole=pole)],
    }
    result = routed(**problem)

    assert len(result.entities) == len(result.wires) == count
    assert [effect.kind for effect in result.side_effects] == ["wire"]
    assert check_routes(problem, result.blueprint).ok
    assert not check_routes(problem, Layout(result.entities)).ok  # without its wires
    assert not check_routes(problem, result.entities[1:]).ok


def test_a_net_that_names_no_pole_is_wired_to_the_nearest():
    result = routed(area=[0, 0, 29, 5], existing=[POLE], nets=[power([28, 3])])

    assert (0, 0) in {tile for wire in result.wires for tile in wire}


def test_a_tile_that_has_power_needs_nothing():
    result = routed(area=[0, 0, 9, 5], existing=[POLE], nets=[power([2, 2])])

    assert (result.status, result.entities, result.blueprint) == ("optimal", (), None)


def test_two_poles_that_a_blueprint_leaves_unwired_get_one_between_them():
    apart = write_blueprint(Layout(tuple(Entity(POLE["name"], x, 0) for x in (0, 5))), load_game())

    assert len(routed(area=[0, 0, 9, 5], blueprint=apart, nets=[power([0, 0], [5, 0])]).entities) == 1


def test_water_too_wide_for_a_wire_is_infeasible():
    result = routed(grid=["..." + "#" * 12 + "..."], nets=[power([0, 0], [17, 0])])

    assert (result.status, result.clashing) == ("infeasible", ("power",))


def test_a_belt_tunnels_under_the_only_place_for_a_pole():
    grid = ["." * 13, *["#" * 13] * 2]

    result = routed(grid=grid, nets=[belt([0, 0, "east"], [12, 0, "east"]), power([6, 2])])

    assert result.solved and result.bill["underground-belt"] == 2


def test_a_long_pipeline_gets_pumps_that_face_away_from_its_first_end():
    result = routed(**LONG)
    pumps = [piece for piece in result.entities if piece.name == "pump"]
    turned = [replace(e, direction=e.direction.opposite) if e == pumps[0] else e for e in result.entities]

    assert [pump.direction.name for pump in pumps] == ["EAST", "EAST"]
    assert [effect.kind for effect in result.side_effects] == ["needs-power"] * 2
    assert "wrong way" in str(check_routes(LONG, turned))
    assert "without a pump" in str(check_routes(LONG, route_nets(LONG, pumps=False)))


def test_pumps_face_away_from_what_fills_the_pipeline_and_are_wired_to_a_standing_pole():
    existing = [POLE, entity("offshore-pump", 399, 399, "east")]
    result = routed(
        area=[0, 0, 399, 399], existing=existing, nets=[{"item": "water", "tiles": [[3, 3], {"fluid": [399, 399]}]}]
    )

    assert {piece.direction.name for piece in result.entities if piece.name == "pump"} in (
        {"NORTH"},
        {"WEST"},
        {"NORTH", "WEST"},
    )
    assert result.bill[POLE["name"]] > 0


def test_standing_pipes_count_towards_the_length():
    standing = [entity("pipe", x, 5, carries=["water"]) for x in range(300)]
    result = routed(
        area=[0, 0, 349, 9], existing=standing, nets=[{"item": "water", "tiles": [{"fluid": [299, 5]}, [349, 5]]}]
    )

    assert result.bill["pump"] == 1


def test_a_rate_beyond_a_pump_is_named():
    with pytest.raises(InputError, match="Net water needs a pump"):
        route_nets(LONG, nets=[LONG["nets"][0] | {"rate": 80_000}])


def test_a_search_that_is_stopped_gives_the_nets_that_are_done():
    crossing = [belt([0, 1, "east"], [4, 1, "east"], "coal"), belt([2, 0, "south"], [2, 2, "south"], "stone")]
    problem = {"grid": ["##.##", ".....", "##.##", "#####", "....."], "max_tunnel": 0, "method": "astar"}
    nets = [*crossing, belt([0, 4], [4, 4], "wood")]
    control = Control(report=lambda line: control.cancel.set() if "stuck" in line else None)

    result = route_nets(problem | {"nets": nets}, control=control)
    done = [net for net in nets if net["item"] not in result.unrouted]

    assert (result.status, len(result.unrouted), result.clashing) == ("timed_out", 1, ("coal", "stone"))
    assert result.unrouted[0] in result.message
    assert check_routes(problem | {"nets": done}, result.blueprint).ok
