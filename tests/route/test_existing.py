"""Routes among what already stands, and the ports that they start and stop at."""

import pytest

from layoutkit import InputError, route_nets
from tests.route.maps import belt, belts, draw, entity, routed

OPEN = ["......."] * 5


def effects(result):
    return [(effect.kind, effect.x, effect.y) for effect in result.side_effects]


def test_a_tile_beside_a_foreign_belt_costs_more():
    result = routed(grid=["...", "..."], existing=belts(["", ">>>"]), nets=[belt([0, 0, "east"], [2, 0, "east"])])

    assert result.cost == 3.6


@pytest.mark.parametrize(
    "hazard",
    [
        entity("transport-belt", 3, 1, "north"),
        entity("inserter", 3, 1, "north"),
        entity("inserter", 3, 1, "south"),
        entity("long-handed-inserter", 3, 2, "south"),
        entity("electric-mining-drill", 2, 1, "north"),
    ],
)
def test_a_belt_passes_under_a_tile_that_something_feeds_or_works_on(hazard):
    grid = [".......", *["#######"] * 3]

    result = routed(grid=grid, existing=[hazard], nets=[belt([0, 0, "east"], [6, 0, "east"])])

    assert draw(grid, result)[0][3] == "."


def test_a_tunnel_never_takes_a_foreign_ones_partner_unless_its_tier_differs():
    theirs = [
        entity("underground-belt", 2, 0, "east", tunnel="input"),
        entity("underground-belt", 3, 0, "east", tunnel="output"),
    ]
    fields = {"grid": ["......."], "existing": theirs, "nets": [belt([0, 0, "east"], [6, 0, "east"])]}

    assert routed(**fields).status == "infeasible"
    assert routed(**fields, belt="fast-transport-belt").solved


@pytest.mark.parametrize(
    ("picture", "start", "join"),
    [
        (["", "", "    >>>"], [0, 2, "east"], "extend"),
        (["", "", "    >>>"], [4, 0, "south"], "curve"),
        (["", "", "  >>>>>"], [4, 0, "south"], "side-load"),
    ],
)
def test_the_result_says_how_a_belt_is_joined(picture, start, join):
    result = routed(grid=OPEN, existing=belts(picture), nets=[belt(start, {"belt": [4, 2]})])

    assert effects(result) == [(join, 4, 2)]


def test_a_join_can_be_asked_for_by_kind():
    result = routed(
        grid=OPEN, existing=belts(["", "", "    >>>"]), nets=[belt([4, 0], {"belt": [4, 2], "join": "extend"})]
    )

    assert effects(result) == [("extend", 4, 2)]


def test_two_nets_load_the_two_lanes_of_a_belt_that_nothing_feeds():
    nets = [belt([0, 0], {"belt": [4, 2]}), belt([0, 4], {"belt": [4, 2]}, "coal")]

    assert effects(routed(grid=OPEN, existing=belts(["", "", "    >>>"]), nets=nets)) == [("side-load", 4, 2)] * 2


def test_a_foreign_belt_is_continued_and_the_first_piece_may_turn():
    result = routed(grid=OPEN, existing=belts([">>"]), nets=[belt({"belt": [1, 0]}, [2, 2, "south"])])

    assert (result.cost, effects(result)) == (3.7, [("extend", 1, 0)])


def test_a_belt_runs_from_a_drills_drop_to_an_inserters_pickup():
    existing = [entity("electric-mining-drill", 0, 0, "east"), entity("inserter", 6, 1, "west")]

    result = routed(grid=OPEN, existing=existing, nets=[belt({"drop": [0, 0]}, {"pickup": [6, 1]})])

    assert [(piece.x, piece.y) for piece in result.entities] == [(3, 1), (4, 1), (5, 1)]


def test_a_pipe_finds_the_connection_for_its_fluid_and_keeps_off_the_others():
    plant = entity("chemical-plant", 2, 1, recipe="sulfur")  # water enters on the left and gas on the right
    nets = [{"item": "water", "tiles": [[6, 0], {"fluid": [3, 2]}]}]

    result = routed(grid=OPEN, existing=[plant], nets=nets)

    assert draw(OPEN, result)[0] in ("..+o.o+", "..+oo++")
    assert effects(result) == [("connect", 2, 1)]


def test_trees_are_cleared_only_where_allowed_and_worth_it():
    fields = {"grid": ["..T.."], "nets": [belt([0, 0, "east"], [4, 0, "east"])]}

    cleared = routed(**fields, clear=True)

    assert (cleared.cost, effects(cleared)) == (8, [("clear", 2, 0)])
    assert [step.action for step in cleared.steps] == ["place", "place", "clear", "place", "place", "place"]
    assert routed(**fields).cost == routed(**fields, clear=True, costs={"clear": 5}).cost == 9


def test_no_piece_stands_in_a_rectangle_to_avoid():
    result = routed(grid=["......"], avoid=[[2, -5, 3, 5]], nets=[belt([0, 0, "east"], [5, 0, "east"])])

    assert not {piece.x for piece in result.entities} & {2, 3}


@pytest.mark.parametrize(
    ("existing", "net", "words"),
    [
        (belts(["   >"]), belt([0, 0], [2, 0, "east"]), 'write {"belt": [3, 0]}'),
        (belts(["", "   v", "   >>"]), belt([0, 0], {"belt": [3, 2]}), "without changing what it carries"),
        (belts(["", "", "  >>>"]), belt([0, 0], {"belt": [3, 2], "join": "curve"}), "allows only: side-load"),
        (belts(["   >"]), belt([0, 0], [3, 0]), "the transport-belt on [3, 0]"),
        ([], belt([0, 0], {"pickup": [3, 0]}), "nothing stands there"),
        ([entity("pipe", 3, 0)], {"item": "water", "tiles": [[0, 0], [2, 0]]}, "unknown fluid"),
        (
            [entity("chemical-plant", 2, 1, recipe="sulfur"), entity("pipe", 4, 0), entity("pipe", 5, 0)],
            {"item": "water", "tiles": [[0, 4], {"fluid": [5, 0]}]},
            "no connection for water",
        ),
        ([entity("insertr", 3, 0)], belt([0, 0], [1, 0]), "Did you mean inserter"),
    ],
)
def test_an_end_that_would_do_harm_is_refused_with_a_remedy(existing, net, words):
    with pytest.raises(InputError) as refusal:
        routed(grid=OPEN, existing=existing, nets=[net])

    assert words in str(refusal.value)


def test_two_pumpjacks_that_open_onto_one_tile_share_its_pipe():
    pumpjacks = [
        {"name": "pumpjack", "x": 10, "y": 11, "direction": "north"},
        {"name": "pumpjack", "x": 13, "y": 8, "direction": "west"},
    ]
    net = {"item": "crude-oil", "tiles": [{"fluid": [11, 12]}, {"fluid": [14, 9]}, [5, 10]]}

    result = route_nets({"area": [0, 0, 20, 20], "existing": pumpjacks, "nets": [net]})

    assert [(effect.kind, effect.x, effect.y) for effect in result.side_effects] == [
        ("connect", 12, 11),
        ("connect", 13, 10),
    ]
