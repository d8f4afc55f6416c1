"""The judge of routes finds each way in which one can be wrong."""

import json

import pytest

from layoutkit import InputError, RoutingProblem, route_nets
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity
from layoutkit.verify.routes import check_routes

IRON = {"item": "iron-plate", "from": [0, 0, "east"], "to": [4, 0, "east"]}
COAL = {"item": "coal", "from": [2, 2, "north"], "to": [2, 1, "north"]}
WATER = {"item": "water", "tiles": [[0, 0], [4, 0]]}
STEAM = {"item": "steam", "tiles": [[2, 1], [2, 2]]}
_MARKS = {
    **{mark: ("transport-belt", Direction(way), None) for way, mark in enumerate("^>v<")},
    "[": ("underground-belt", Direction.EAST, "input"),
    "]": ("underground-belt", Direction.EAST, "output"),
    "R": ("fast-transport-belt", Direction.EAST, None),
    "+": ("pipe", Direction.NORTH, None),
    "(": ("pipe-to-ground", Direction.WEST, None),
    ")": ("pipe-to-ground", Direction.EAST, None),
    "i": ("inserter", Direction.NORTH, None),
}


def pieces(picture):
    """Rows are parted by slashes."""
    marks = [
        (x, y, _MARKS[mark]) for y, row in enumerate(picture.split("/")) for x, mark in enumerate(row) if mark != "."
    ]
    return [Entity(name, x, y, direction=way, tunnel=tunnel) for x, y, (name, way, tunnel) in marks]


def judged(picture, nets, foreign="", **fields):
    problem = RoutingProblem.model_validate(
        {"grid": ["......"] * 3, "nets": nets, "existing": pieces(foreign), **fields}
    )
    return check_routes(problem, pieces(picture))


@pytest.mark.parametrize(
    ("picture", "nets", "cost"),
    [(">>>>>", [IRON], 5), ("[..]>", [IRON], 9), (">v.>>/.>>^", [IRON], 9), ("+(.)+/..+/..+", [WATER, STEAM], 11)],
)
def test_sound_routes_get_their_cost(picture, nets, cost):
    assert judged(picture, nets).cost == cost


@pytest.mark.parametrize(
    ("picture", "nets", "fields", "kind"),
    [
        ("", [IRON], {}, "belt"),
        (">>.>>", [IRON], {}, "belt"),
        (">>>>v", [IRON], {}, "belt"),
        (">>>>>>", [IRON], {}, "belt"),
        (">>R>>", [IRON], {}, "belt"),
        (">>>>[", [IRON], {}, "belt"),
        (">>>>>/..^/..^", [IRON, COAL], {}, "belt"),
        (">v.../.>>v/...v", [IRON], {}, "belt"),
        (">>>>>//>", [IRON], {}, "stray"),
        (">>>>>/i", [IRON], {}, "piece"),
        (">>>>>/......>", [IRON], {}, "outside"),
        (">>>>>", [IRON], {"avoid": [[2, 0, 2, 0]]}, "blocked"),
        (">>>>>", [IRON], {"clearable": [[2, 0]]}, "blocked"),
        (">>>>>", [IRON], {"foreign": "..>"}, "overlap"),
        (">>>>>", [IRON], {"foreign": "/..i"}, "working-tile"),
        (">>>>>", [IRON], {"foreign": ".....v"}, "belt"),
        (">>>>>", [IRON], {"foreign": "/..^"}, "foreign-belt"),
        ("[...]", [IRON], {"foreign": "..]"}, "foreign-tunnel"),
        ("[...]", [IRON], {"max_tunnel": 3}, "tunnel"),
        ("[]>[]", [IRON], {"max_undergrounds": 1}, "tunnel"),
        ("[]>[]", [IRON | {"max_undergrounds": 1}], {}, "tunnel"),
        ("++.++", [WATER], {}, "pipe"),
        ("(..)+", [WATER], {}, "pipe"),
        ("+++++/..+/..+", [WATER, STEAM], {}, "mixed-fluids"),
        ("+++++", [WATER], {"foreign": "/..+"}, "foreign-pipe"),
    ],
)
def test_a_faulty_route_gets_no_cost(picture, nets, fields, kind):
    verdict = judged(picture, nets, **fields)

    assert kind in {fault.kind for fault in verdict.faults}
    assert verdict.cost is None


def test_a_join_must_be_of_the_kind_asked_for_and_leave_a_curve_curved():
    def joined(foreign, **join):
        return judged(">>>>", [IRON | {"to": {"belt": [4, 0], **join}}], foreign)

    assert joined("....>", join="extend").ok
    assert not joined("....v", join="extend").ok
    assert not joined("....>/....^").ok


def test_it_takes_what_the_router_takes_and_gives():
    problem = {"grid": ["..#.."], "nets": [IRON]}
    result = route_nets(problem)

    assert check_routes(problem, result).cost == check_routes(json.dumps(problem), result.blueprint).cost == result.cost
    assert not check_routes(problem, result, max_undergrounds=0).ok
    with pytest.raises(InputError, match="routes cannot be read"):
        check_routes(problem, problem)
