"""`layoutkit route`, and problems as people write them."""

import json

import pytest

from layoutkit import InputError, route_nets
from layoutkit.cli import main
from tests.route.maps import belt

PROBLEM = {
    "grid": ["....#....", "....#....", "........."],
    "belt": "transport-belt",
    "time_limit": 10,
    "nets": [belt([0, 0, "east"], [8, 0, "east"]), {"item": "water", "tiles": [[0, 2], [8, 2]]}],
}


@pytest.fixture
def route(tmp_path, capsys):
    def command(problem, *flags, encoding="utf-8"):
        path = tmp_path / "problem.json"
        path.write_text(json.dumps(problem, indent=1), encoding=encoding, newline="\r\n")
        with pytest.raises(SystemExit) as end:
            main(["route", str(path), *flags])
        return end.value.code, *capsys.readouterr()

    return command


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_gives_status_cost_and_blueprint_however_the_file_was_saved(route, encoding):
    status, out, _ = route(PROBLEM, "--method", "sat", "--json", encoding=encoding)
    result = json.loads(out)

    assert (status, result["status"], result["cost"], result["blueprint"][:3]) == (0, "optimal", 22, "0eN")
    assert result["bill"] == {"transport-belt": 3, "underground-belt": 2, "pipe": 9}


def test_an_impossible_net_is_named_with_status_1(route):
    status, out, _ = route({"grid": [".######."], "nets": [belt([0, 0], [7, 0])]})

    assert status == 1
    assert "Net iron-plate has no route" in out


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"grid": [".........", "....", "........."]}, "ragged: row 1 has 4 tiles"),
        ({"grid": ["....x....", "." * 9, "." * 9]}, "row 0 holds 'x'"),
        ({"nets": [belt([4, 0, "east"], [8, 0, "east"])]}, 'Net iron-plate: its "from" end [4, 0] is on a wall'),
        ({"nets": [{"item": "water", "tiles": [[0, 2], [9, 2]]}]}, "Net water: its end [9, 2] is outside the map"),
        ({"nets": [belt([0, 0, 4], [8, 0])]}, "4 is not a direction"),
        ({"nets": [belt([0, 0], [8, 0], "water")]}, "water is a fluid"),
        ({"nets": [{"item": "coal", "from": [0, 0]}]}, 'net coal needs "from" and "to"'),
        ({"nets": [belt({"belt": 3}, [8, 0])]}, "is not a tile"),
        ({"nets": []}, "nets"),
        ({"belt": "conveyor"}, "Unknown belt"),
        ({"costs": {"curve": -1}}, "costs.curve"),
        ({"timelimit": 3}, "Did you mean time_limit"),
        ({"blueprint": "hello"}, "blueprint"),
        ({"grid": [], "area": [0, 0, 10**6, 10**6]}, "past the limit"),
    ],
)
def test_bad_input_is_named_with_status_2(route, change, words):
    status, out, err = route(PROBLEM | change)

    assert (status, out) == (2, "")
    assert words in err


def test_names_and_directions_are_read_as_people_type_them():
    typed = {
        "belt": "Yellow belt",
        "method": "SAT",
        "nets": [belt([0, 0, "E"], [8.0, "0", " Right"], "Iron plates"), PROBLEM["nets"][1]],
    }

    assert route_nets(json.dumps(PROBLEM | typed)).entities == route_nets(PROBLEM, method="sat").entities


def test_a_list_is_not_a_problem():
    with pytest.raises(InputError, match="JSON object"):
        route_nets([PROBLEM])
