import warnings
from dataclasses import replace

import pytest

from layoutkit.blueprint.marker import port_marker
from layoutkit.blueprint.read import read_blueprint, read_book
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.blueprint.write import write_blueprint, write_book
from layoutkit.game.load import load_game
from layoutkit.game.research import with_research
from layoutkit.model.factory import Port, Research
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition, Entity, Layout, Wire

pytestmark = pytest.mark.filterwarnings("error")
GAME = load_game("base-2.0")
EVERYTHING = Layout(
    (
        Entity("oil-refinery", -9, -9, 5, 5, Direction.EAST, mirror=True, recipe="basic-oil-processing"),
        Entity("electric-furnace", 0, 0, 3, 3, modules=("speed-module", "efficiency-module")),
        Entity("beacon", 3, 0, 3, 3, modules=("speed-module-3",) * 2),
        Entity("electric-mining-drill", 6, 0, 3, 3, Direction.SOUTH, modules=("speed-module",)),
        Entity("inserter", 0, 3, direction=Direction.WEST, filters=("coal", "stone"), blacklist=True, hand_limit=1),
        Entity("underground-belt", 1, 3, direction=Direction.EAST, tunnel="input"),
        Entity("underground-belt", 3, 3, direction=Direction.EAST, tunnel="output"),
        Entity(
            "splitter", 4, 3, 1, 2, Direction.EAST, filters=("coal",), input_priority="left", output_priority="right"
        ),
        Entity("pump", 0, 6, 2, 1, Direction.EAST, condition=Condition("heavy-oil", "≥", 2000)),
        Entity("storage-tank", 2, 6, 3, 3, Direction.EAST),
        Entity("small-electric-pole", 6, 6),
        Entity("substation", 8, 6, 2, 2),
        Entity("boiler", 11, 0, 2, 3, Direction.WEST),
        Entity("pipe-to-ground", 11, 4, direction=Direction.SOUTH),
        port_marker(GAME, Port(item="water", x=0, y=0, per_minute=1200), (12, 4)),
    ),
    (Wire(8, 9, "red"), Wire(10, 11)),
    label='A "label" \\ [item=coal] </script> é',
    description="Feed this\nhere",
    icons=("water", "coal"),
)


@pytest.mark.parametrize("pack", ["base-2.0", "space-age-2.1"])
def test_every_setting_survives_a_round_trip(pack):
    game = load_game(pack)
    assert read_blueprint(write_blueprint(EVERYTHING, game), game) == EVERYTHING


def test_the_json_is_in_the_games_own_form():
    """A round trip cannot see a convention that the reader and the writer both get wrong."""
    (blueprint,) = blueprints_in(write_blueprint(EVERYTHING, GAME))
    refinery, furnace, beacon, drill, inserter, entrance, _, splitter, pump, *_ = blueprint["entities"]

    assert blueprint["version"] == 2 << 48 | 77 << 16
    assert blueprint["wires"] == [[9, 1, 10, 1], [11, 5, 12, 5]]
    assert blueprint["icons"][0] == {"index": 1, "signal": {"type": "fluid", "name": "water"}}
    assert (refinery["position"], refinery["direction"], refinery["mirror"]) == ({"x": -6.5, "y": -6.5}, 4, True)
    assert furnace["items"][1]["items"]["in_inventory"][0].items() >= {"inventory": 4, "stack": 1}.items()
    assert [(s["inventory"], s["stack"]) for s in beacon["items"][0]["items"]["in_inventory"]] == [(1, 0), (1, 1)]
    assert drill["items"][0]["items"]["in_inventory"][0]["inventory"] == 2
    assert (inserter["direction"], inserter["use_filters"]) == (12, True)
    assert inserter["filters"][0] == {"index": 1, "name": "coal", "quality": "normal", "comparator": "="}
    assert entrance["type"] == "input"
    assert splitter["position"] == {"x": 4.5, "y": 4}
    assert pump["control_behavior"] == {
        "circuit_enabled": True,
        "circuit_condition": {
            "first_signal": {"type": "fluid", "name": "heavy-oil"},
            "comparator": "≥",
            "constant": 2000,
        },
    }


def test_a_furnaces_recipe_is_not_exported():
    layout = Layout((Entity("stone-furnace", 0, 0, 2, 2, recipe="iron-plate"),))
    assert "recipe" not in blueprints_in(write_blueprint(layout, GAME))[0]["entities"][0]


def test_modded_entities_take_their_size_and_kind_from_the_pack():
    def renamed(kinds, old, new, **changes):
        return {**kinds, new: kinds[old].model_copy(update={"name": new, **changes})}

    game = type(GAME)(
        **{name: getattr(GAME, name) for name in type(GAME).model_fields}
        | {
            "machines": renamed(GAME.machines, "assembling-machine-3", "mod-press", width=4, height=2),
            "inserters": renamed(GAME.inserters, "inserter", "mod-arm"),
            "belts": renamed(GAME.belts, "underground-belt", "mod-tunnel"),
        }
    )
    entities = (
        Entity("mod-press", 0, 0, 2, 4, Direction.EAST, recipe="mod-recipe", modules=("speed-module",)),
        Entity("mod-arm", 2, 0, direction=Direction.WEST, filters=("mod-item",)),
        Entity("mod-tunnel", 3, 0, direction=Direction.SOUTH, tunnel="output"),
    )
    read = read_blueprint(write_blueprint(Layout(entities), game), game).entities
    assert tuple(replace(entity, unmodelled=()) for entity in read) == entities


def test_text_is_clipped_to_what_the_game_takes():
    layout = Layout(EVERYTHING.entities[:1], label="é" * 300, description="x" * 900)
    (blueprint,) = blueprints_in(write_blueprint(layout, GAME))
    assert 190 < len(blueprint["label"].encode()) <= 200
    assert len(blueprint["description"]) == 500


def test_a_book_keeps_its_pages_in_order():
    pages = (EVERYTHING, Layout(EVERYTHING.entities[:2], label="Second", icons=("coal",)))
    assert read_book(write_book(pages, GAME, "Book"), GAME) == pages


def test_pages_on_a_grid_keep_their_place_within_a_cell():
    (page,) = blueprints_in(write_book([Layout((Entity("pipe", 35, -2),))], GAME, grid=32))
    assert page["entities"][0]["position"] == {"x": 3.5, "y": 30.5}
    assert (page["snap-to-grid"], page["absolute-snapping"]) == ({"x": 32, "y": 32}, True)


def test_a_silo_that_gets_cargo_is_set_to_rocket_parts_and_launches_by_itself():
    silos = (Entity("rocket-silo", 9 * i, 0, 9, 9, recipe=r) for i, r in enumerate(("satellite-launch", "rocket-part")))
    pad = Entity("cargo-landing-pad", 0, 10, 8, 8, recipe="satellite-landing")

    (page,) = blueprints_in(write_blueprint(Layout((*silos, pad)), GAME))

    settings = [(e.get("recipe"), e.get("launch_to_orbit_automatically")) for e in page["entities"]]
    assert settings == [("rocket-part", True), ("rocket-part", None), (None, None)]


def test_what_the_game_has_no_icon_for_is_shown_by_its_ingredients():
    game = with_research(GAME, Research(packs=("automation-science-pack", "logistic-science-pack")))
    layout = Layout((Entity("lab", 0, 0, 3, 3),), icons=("research", "rocket-with-satellite", "water", "coal"))

    icons = read_blueprint(write_blueprint(layout, game), GAME).icons

    assert icons == ("automation-science-pack", "logistic-science-pack", "satellite", "water")


def test_a_layout_on_the_map_snaps_to_its_own_coordinates():
    layout = Layout((Entity("pipe", -7, 70), Entity("pipe", 40, 75)), on_map=True)

    (page,) = blueprints_in(write_blueprint(layout, GAME))

    assert (page["snap-to-grid"], page["absolute-snapping"]) == ({"x": 64, "y": 96}, True)
    assert "position-relative-to-grid" not in page
    assert page["entities"][0]["position"] == {"x": -6.5, "y": 70.5}


def test_draftsman_reads_every_setting_and_writes_it_back():
    from draftsman.blueprintable import Blueprint

    string = write_blueprint(EVERYTHING, GAME)

    with warnings.catch_warnings(action="ignore"):  # it does not know the comparator of a splitter's filter
        again = Blueprint.from_string(string).to_string(version=GAME.version)

    assert read_blueprint(again, GAME).entities == read_blueprint(string, GAME).entities
