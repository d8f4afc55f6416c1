import base64
import contextlib
import json
import textwrap
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layoutkit.blueprint import schema, strings
from layoutkit.blueprint.read import read_blueprint, read_book
from layoutkit.game.load import load_game
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition, Entity, Wire

GAME = load_game("base-2.0")


def packed(data):
    return "0" + base64.b64encode(zlib.compress(data)).decode()


def blueprint(version, *entities, **more):
    numbered = [
        {"entity_number": i, "name": name, "position": {"x": x, "y": y}, **settings}
        for i, (name, x, y, settings) in enumerate(entities, 1)
    ]
    return {"blueprint": {"version": version[0] << 48 | version[1] << 32, "entities": numbered, **more}}


def string(document):
    return packed(json.dumps(document).encode())


BELTS = blueprint((2, 0), *[("transport-belt", x + 0.5, 0.5, {"direction": 4}) for x in range(20)])
CLEAN = string(BELTS)


@pytest.mark.parametrize(
    "pasted",
    [
        "\ufeff" + CLEAN + "\r\n",
        "\r\n  ".join(textwrap.wrap(CLEAN, 60)),
        f"```\n{CLEAN}\n```",
        f"```text\r\n{CLEAN}\r\n```",
        f'"{CLEAN}"',
        CLEAN.rstrip("="),
        CLEAN[:30] + "\u00a0\u200b" + CLEAN[30:],
        json.dumps(BELTS, indent=2),
    ],
)
def test_strings_read_the_same_however_they_were_pasted(pasted):
    assert read_blueprint(pasted, GAME) == read_blueprint(CLEAN, GAME)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("hello there", "not a blueprint"),
        *[(CLEAN[: 100 + extra], "cut short") for extra in range(4)],
        (CLEAN + "\n" + CLEAN, "one string"),
        (packed(b"not json"), "not a blueprint"),
        (packed(b"[" * 100_000), "not a blueprint"),
        (string({"recipe": 1}), "not a blueprint"),
        (string({"upgrade_planner": {}}), "no entities"),
        (string({"blueprint_book": {"blueprints": []}}), "no entities"),
        (string(blueprint((2, 0), ("pipe", float("nan"), 0, {}))), "entities.0.position.x"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_strings_are_refused_with_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_blueprint(text, GAME)


def test_inflating_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(strings, "MAX_INFLATED_BYTES", 1_000_000)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_blueprint(packed(b" " * 2_000_000), GAME)


def test_an_old_string_gets_todays_names_directions_and_wires():
    condition = {"first_signal": {"type": "fluid", "name": "water"}, "comparator": ">", "constant": 9}
    old = blueprint(
        (1, 1),
        ("stack-filter-inserter", 0.5, 0.5, {"direction": 6, "filters": [{"index": 1, "name": "empty-barrel"}]}),
        ("assembling-machine-2", 2.5, 1.5, {"recipe": "fill-water-barrel", "items": {"effectivity-module": 2}}),
        ("small-electric-pole", 0.5, 1.5, {"neighbours": [4]}),
        ("small-electric-pole", 0.5, 2.5, {"neighbours": [3]}),
        ("pump", 5, 0.5, {"direction": 2, "control_behavior": {"circuit_condition": condition}}),
        ("storage-tank", 7.5, 1.5, {"connections": {"1": {"green": [{"entity_id": 5}]}}}),
    )
    layout = read_blueprint(string(old), GAME)
    assert layout.entities[0] == Entity("bulk-inserter", 0, 0, direction=Direction.WEST, filters=("barrel",))
    assert (layout.entities[1].recipe, layout.entities[1].modules) == ("water-barrel", ("efficiency-module",) * 2)
    assert layout.entities[4] == Entity("pump", 4, 0, 2, 1, Direction.EAST, condition=Condition("water", ">", 9))
    assert layout.wires == (Wire(2, 3), Wire(4, 5, "green"))


def test_a_string_from_before_wires_is_put_on_the_grid_and_wired():
    poles = [("small-electric-pole", x, 0, {}) for x in (0, 7, 15)]
    layout = read_blueprint(string(blueprint((0, 17), *poles, ("stone-furnace", 1.5, 1.5, {}))), GAME)
    assert [(e.x, e.y) for e in layout.entities] == [(0, 0), (7, 0), (15, 0), (1, 1)]
    assert layout.wires == (Wire(0, 1),)


def test_what_is_not_modelled_is_named():
    switched = {"control_behavior": {"circuit_enabled": True}}
    entities = [
        ("mod-thing", 0.5, 0.5, {}),
        ("inserter", 1.5, 0.5, switched),
        ("inserter", 2.5, 0.5, {"quality": "rare"}),
    ]
    layout = read_blueprint(string(blueprint((2, 0), *entities, wires=[[1, 1, 2, 1]])), GAME)
    assert [e.unmodelled for e in layout.entities] == [
        ("an entity that base-2.0 lacks",),
        ("a circuit condition",),
        ("a quality that this game lacks",),
    ]


def test_books_are_flattened_in_order():
    first, second = (blueprint((2, 0), ("pipe", 0.5, 0.5, {}), label=label) for label in "ab")
    inner = {"blueprint_book": {"blueprints": [first, {"deconstruction_planner": {}}]}}
    pages = read_book(string({"blueprint_book": {"blueprints": [inner, second]}}), GAME)
    assert [page.label for page in pages] == ["a", "b"]


KEYS = st.sampled_from(
    sorted(
        {key for kind in vars(schema).values() for key in getattr(kind, "__optional_keys__", ())} | {"id", "1", "red"}
    )
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "left", "water", "speed-module"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)
NAMES = ["pump", "splitter", "inserter", "beacon", "constant-combinator", "underground-belt", "small-electric-pole"]


@settings(max_examples=150)
@given(st.sampled_from([(0, 17), (1, 1), (2, 0)]), st.sampled_from(NAMES), KEYS, JUNK, st.booleans())
def test_any_json_is_read_or_refused(version, name, key, junk, on_entity):
    entity, more = ({key: junk}, {}) if on_entity else ({}, {key: junk})
    document = blueprint(version, (name, 0.5, 0.5, entity), ("pipe", 9.5, 0.5, {}), wires=[[1, 1, 2, 1]])
    document["blueprint"] |= more
    with contextlib.suppress(InputError):
        assert len(read_blueprint(string(document), GAME).entities) == 2


@settings(max_examples=100)
@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.text(max_size=3))
def test_a_damaged_string_is_refused_or_unchanged(start, lost, added):
    with contextlib.suppress(InputError):
        assert read_blueprint(CLEAN[:start] + added + CLEAN[start + lost :], GAME) == read_blueprint(CLEAN, GAME)


def test_players_strings_have_their_published_size(shared_data):
    for case in json.loads((shared_data / "players/index.json").read_text("utf-8"))["blueprints"]:
        if case["kind"] == "blueprint":
            layout = read_blueprint((shared_data / "players" / case["file"]).read_text("utf-8"), GAME)
            assert layout.size == (case["bounding_box"]["width"], case["bounding_box"]["height"]), case["file"]
            assert len({tile for e in layout.entities for tile in e.tiles()}) == case["occupied_tiles"], case["file"]
