"""route_nets on bare grids. Every route that a test sees has passed the judge."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from layoutkit import RoutingProblem, route_nets
from layoutkit.bench.routing.instances import Instance
from layoutkit.model.control import Control
from layoutkit.verify.routes import check_routes
from tests.route.maps import belt, draw, routed

every_method = pytest.mark.parametrize("method", ["auto", "astar", "sat"])
CROSSING = {
    "grid": ["....."] * 5,
    "nets": [belt([0, 2, "east"], [4, 2, "east"]), belt([2, 0, "south"], [2, 4, "south"], "coal")],
}


def across(grid, **fields):
    return routed(grid=grid, nets=[belt([0, 0, "east"], [len(grid[0]) - 1, 0, "east"])], **fields)


@every_method
def test_a_belt_tunnels_under_a_wall_that_it_cannot_go_round(method):
    grid = ["...####..."]

    result = across(grid, method=method)

    assert draw(grid, result) == [">>[####]>>"]
    assert result.cost == 4 + 6 + 4


@every_method
def test_a_tunnel_reaches_only_as_far_as_its_tier(method):
    grid = [".#####."]

    yellow, red = across(grid, method=method), across(grid, method=method, belt="red")

    assert (yellow.status, yellow.clashing) == ("infeasible", ("iron-plate",))
    assert "iron-plate" in yellow.message
    assert red.bill == {"fast-underground-belt": 2}


@every_method
def test_costs_decide_between_a_detour_and_a_tunnel(method):
    grid = ["..#..", "..#..", "....."]

    assert across(grid, method=method, weight=1).cost == 9
    assert across(grid, method=method, weight=1, costs={"underground": 20}).cost == 9 + 4 * 0.5
    assert across(grid, method=method, weight=1, costs={"underground": 20, "curve": 0.25, "piece": 2}).cost == 19


@every_method
def test_tunnels_can_be_forbidden_shortened_or_counted(method):
    grid, costs = ["..#.....#..", "..#........"], {"curve": 9}

    assert across(grid, method=method, max_tunnel=0).status == "infeasible"
    assert across(["..#..#.."], method=method, max_tunnel=2).bill["underground-belt"] == 4
    assert across(grid, method=method, costs=costs).bill["underground-belt"] == 4
    assert across(grid, method=method, costs=costs, max_undergrounds=1).bill["underground-belt"] == 2


def test_the_limit_on_tunnels_goes_to_the_net_that_needs_one():
    grid = ["..#..", "..#..", ".....", "#####", "..#.."]
    nets = [belt([0, 0, "east"], [4, 0, "east"]), belt([0, 4, "east"], [4, 4, "east"], "coal")]

    result = routed(grid=grid, nets=nets, max_undergrounds=1, max_tunnel=2)

    assert [sum(piece.tunnel is not None for piece in route.entities) for route in result.routes] == [0, 2]


@every_method
def test_of_two_belts_that_cross_one_digs(method):
    result = routed(**CROSSING, method=method)

    assert (result.cost, result.bill["underground-belt"]) == (14, 2)


@pytest.mark.parametrize("method", ["auto", "sat"])
def test_a_belt_never_runs_over_its_own_tiles_to_turn_round(method):
    # The only way to come back westwards is a loop through the tile on which it set out.
    result = routed(grid=["...", "#.."], nets=[belt([1, 0, "east"], [0, 0, "west"])], method=method)

    assert result.status == "infeasible"


@every_method
def test_pipes_of_two_fluids_never_touch(method):
    grid = [".......", "......."]
    nets = [{"item": "water", "tiles": [[0, 0], [6, 0]]}, {"item": "steam", "tiles": [[2, 1], [4, 1]]}]

    result = routed(grid=grid, nets=nets, method=method)

    assert result.cost == 7 + 4 + 3
    assert draw(grid, result) == ["+o...o+", "..+++.."]


@pytest.mark.parametrize("method", ["auto", "sat"])
def test_a_tree_of_pipes_branches_between_its_ends(method):
    ends = [[0, 2], [2, 0], [4, 2], [2, 4]]

    result = routed(grid=["....."] * 5, nets=[{"item": "water", "tiles": ends}], method=method)

    assert (result.status, result.cost) == ("optimal", 9)


@pytest.mark.parametrize("method", ["auto", "sat"])
def test_only_the_nets_that_clash_are_named(method):
    grid = ["....."] * 5 + ["#####", "....."]
    nets = [belt([0, 6, "east"], [4, 6, "east"], "stone"), *CROSSING["nets"]]

    result = routed(grid=grid, nets=nets, max_tunnel=0, method=method)

    assert (result.status, result.clashing, result.blueprint) == ("infeasible", ("iron-plate", "coal"), None)


@pytest.mark.parametrize("net", [belt([0, 0], [500, 500]), {"item": "water", "tiles": [[0, 0], [9, 0], [500, 500]]}])
def test_a_net_that_is_walled_in_on_a_large_map_is_proven_impossible(net):
    moat = [[480, 480, 511, 490], [480, 480, 490, 511]]

    result = routed(area=[0, 0, 511, 511], avoid=moat, nets=[net])

    assert (result.status, result.clashing) == ("infeasible", (net["item"],))


def test_a_search_that_gives_up_does_not_claim_that_there_is_no_answer():
    result = routed(**CROSSING, max_tunnel=0, method="astar")

    assert (result.status, set(result.clashing)) == ("timed_out", {"iron-plate", "coal"})


def test_ends_that_rule_each_other_out_are_named_but_belts_may_end_face_to_face():
    first = belt([0, 0, "east"], [1, 0, "east"])

    shared = routed(grid=["...."], nets=[first, belt([1, 0, "east"], [3, 0, "east"])])
    feeding = routed(grid=["...."], nets=[first, belt([2, 0, "east"], [3, 0, "east"], "coal")])
    facing = routed(grid=["...."], nets=[first, belt([3, 0, "west"], [2, 0, "west"], "coal")])

    assert (shared.status, shared.clashing) == ("infeasible", ("iron-plate[0]", "iron-plate[1]"))
    assert (feeding.status, feeding.clashing) == ("infeasible", ("iron-plate", "coal"))
    assert facing.cost == 4


@every_method
def test_a_cancelled_call_has_timed_out(method):
    control = Control()
    control.cancel.set()

    assert route_nets(CROSSING, control=control, method=method).status == "timed_out"


def test_twelve_belts_that_all_cross_are_routed_the_same_on_any_thread():
    problem = Instance("crossing", 32, 12, 0).problem()

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(route_nets, [problem] * 2)

    assert first.entities == second.entities
    assert first.lower_bound <= first.cost == check_routes(problem, first.blueprint).cost


def test_the_result_is_in_map_coordinates_and_can_be_planned_round():
    ground = {"grid": ["....."] * 5, "origin": [-100, 40]}
    first = routed(**ground, nets=[belt([-100, 42, "east"], [-96, 42, "east"])]).model_dump(mode="json")
    nets = [belt([-98, 40, "south"], [-98, 44, "south"], "coal")]

    as_entities = routed(**ground, nets=nets, planned=first["routes"][0]["entities"])
    as_blueprint = routed(**ground, nets=nets, blueprint=first["blueprint"])

    assert as_entities.entities == as_blueprint.entities
    assert as_entities.bill["underground-belt"] == 2


def test_a_pipeline_too_long_to_flow_is_flagged_where_pumps_are_off():
    result = routed(area=[0, 0, 400, 0], nets=[{"item": "water", "tiles": [[0, 0], [400, 0]]}], pumps=False)

    assert [effect.kind for effect in result.side_effects] == ["needs-pump"]


def test_a_problem_survives_its_own_json():
    problem = Instance("factory", 24, 4, 0).problem()

    assert RoutingProblem.model_validate_json(problem.model_dump_json()) == problem
