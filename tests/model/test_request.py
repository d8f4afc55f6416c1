import json
from fractions import Fraction

import pytest

from layoutkit import InputError, Request
from layoutkit.model import files
from layoutkit.model.geometry import Direction
from layoutkit.model.quantity import exact
from layoutkit.model.request import make_request


@pytest.mark.parametrize(
    "rate",
    [
        90,
        90.0,
        Fraction(90),
        "90",
        " 90/min ",
        "1.5/s",
        "1,5/s",
        "3/2/s",
        "5400/h",
        "5.4k/hr",
        "90 SPM",
        "90 per minute",
    ],
)
def test_rates_as_people_type_them(rate):
    assert make_request("gear", rate).targets == {"gear": 90}


@pytest.mark.parametrize(
    ("rate", "cause"),
    [
        (0, "above zero"),
        ("-5/s", "above zero"),
        ("fast", "not a number"),
        ("5/day", "not a number"),
        ("1/0", "not a number"),
        (float("nan"), "not a number"),
        (True, "not a number"),
        (float("inf"), "out of range"),
        ("1e999", "out of range"),
        ("1,500", "could mean 1500 or 1.5"),
        (None, "rate is missing"),
    ],
)
def test_a_bad_rate_is_named(rate, cause):
    with pytest.raises(InputError, match=cause):
        make_request("gear", rate)


def test_a_rate_by_the_hour_stays_exact():
    assert exact(make_request("gear", "100/h").targets["gear"]) == Fraction(5, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input": ["iron-plate"]}, "Unknown field 'input'. Did you mean inputs"),
        ({"recipes": {"gear": {"module": []}}}, "Unknown field 'recipes.gear.module'. Did you mean modules"),
        ({"tier": "best"}, "'early', 'mid' or 'late'"),
        ({"ports": "west"}, "such as west-east"),
        ({"capacity_level": -1}, "'capacity_level' is -1"),
        ({"belt_stack": 5}, "belt_stack"),
    ],
)
def test_a_bad_field_is_named_with_its_remedy(options, message):
    with pytest.raises(InputError, match=message):
        make_request("gear", 60, **options)


def test_loose_fields_equal_clean_ones():
    loose = make_request("gear", 6, inputs="a, b", tier="Late", ports="Top to left", modules="2x m, n", belt=None)

    assert loose == Request(
        targets={"gear": 6}, inputs=("a", "b"), tier="late", ports="north-west", modules=("m", "m", "n")
    )
    assert loose.port_sides == (Direction.NORTH, Direction.WEST)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    path = tmp_path / "request.json"
    path.write_text(json.dumps({"targets": {"gear": "1/s"}}, indent=2), encoding=encoding, newline="\r\n")

    assert files.read_model(Request, path) == Request(targets={"gear": 60})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{"targets": {"gear": 60,}}', "line 1, column"),
        (b'{"targets": {"\xe9": 60}}', "Save it as UTF-8"),
        (b"[" * 100_000, "nests too deeply"),
        (b"[]", "should be a JSON object"),
        (b" " * 200_001, "is larger than"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 200_000)
    (tmp_path / "request.json").write_bytes(content)

    with pytest.raises(InputError, match=cause):
        files.read_model(Request, tmp_path / "request.json")
