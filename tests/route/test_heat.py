"""Nets of heat pipes."""

import pytest

from layoutkit import InputError, check_routes, route_nets
from tests.route.maps import belt, entity, routed

PLANT = {
    "area": [0, 0, 15, 7],
    "existing": [entity("nuclear-reactor", 0, 0), entity("heat-exchanger", 12, 1)],
    "nets": [{"item": "heat", "tiles": [{"heat": [2, 2]}, {"heat": [12, 1]}]}],
}


def test_heat_pipes_join_a_reactor_to_the_back_of_an_exchanger():
    result = routed(**PLANT)
    tiles = {(pipe.x, pipe.y) for pipe in result.entities}

    assert {pipe.name for pipe in result.entities} == {"heat-pipe"}
    assert len(tiles) == 10 and (13, 3) in tiles
    assert {effect.kind for effect in result.side_effects} == {"connect"}
    assert [fault.kind for fault in check_routes(PLANT, result.entities[1:]).faults] == ["heat"]


def test_a_belt_dives_under_heat_pipes_which_have_no_tunnels():
    nets = [{"item": "heat", "tiles": [[2, 0], [2, 4]]}, belt([0, 2, "east"], [4, 2, "east"])]
    heat, crossing = routed(area=[0, 0, 4, 4], nets=nets).routes

    assert [pipe.x for pipe in heat.entities] == [2] * 5
    assert [piece.tunnel for piece in crossing.entities if piece.tunnel] == ["input", "output"]


def test_a_wall_stops_heat():
    assert route_nets({"grid": ["..#.."], "nets": [{"item": "heat", "tiles": [[0, 0], [4, 0]]}]}).status == "infeasible"


def test_no_proof_is_claimed_from_keeping_heat_clear_of_pipes():
    """Side by side they would work, but the router leaves a gap."""
    nets = [{"item": "heat", "tiles": [[0, 0], [4, 0]]}, {"item": "water", "tiles": [[0, 1], [4, 1]]}]

    assert route_nets({"area": [0, 0, 4, 1], "nets": nets}).status != "infeasible"


@pytest.mark.parametrize(
    ("net", "words"),
    [
        ({"from": [6, 6], "to": [9, 6]}, "needs"),
        ({"tiles": [[6, 6], {"fluid": [12, 1]}]}, "heat"),
        ({"tiles": [[6, 6], [9, 6]], "rate": 60}, "no rate"),
        ({"item": "water", "tiles": [[6, 6], {"heat": [2, 2]}]}, "heat port"),
    ],
)
def test_a_wrong_heat_net_is_refused(net, words):
    with pytest.raises(InputError, match=words):
        route_nets(PLANT | {"nets": [{"item": "heat"} | net]})
