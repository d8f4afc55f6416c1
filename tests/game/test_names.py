import pytest

from layoutkit import InputError
from layoutkit.game import names
from layoutkit.game.load import GAMES, load_game

BASE = load_game("Base 2.0")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Electronic circuit", "electronic-circuit"),
        (" ELECTRONIC_CIRCUITS ", "electronic-circuit"),
        ("green circuit", "electronic-circuit"),
        ("blue chips", "processing-unit"),
        ("[item=iron-plate]", "iron-plate"),
        ("red science", "automation-science-pack"),
        ("Purple science packs", "production-science-pack"),
        ("chemical science", "chemical-science-pack"),
        ("batteries", "battery"),
        ("sulphuric acid", "sulfuric-acid"),
        ("belts", "transport-belt"),
        ("red belt", "fast-transport-belt"),
        ("express belt", "express-transport-belt"),
        ("blue underground", "express-underground-belt"),
        ("Assembler 2", "assembling-machine-2"),
        ("prod3", "productivity-module-3"),
        ("speed module 1", "speed-module"),
        ("U235", "uranium-235"),
        ("power armor MK2", "power-armor-mk2"),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert names.resolve_item(BASE, typed) == name


@pytest.mark.parametrize("game", GAMES[::3])
def test_every_item_is_found_as_the_game_would_print_it(game):
    items = load_game(game).items

    assert [names.match_name(name.replace("-", " ").capitalize(), items) for name in items] == list(items)


def test_a_belt_inserter_or_ore_needs_no_noun():
    assert names.resolve_belt(BASE, "red") == "fast-transport-belt"
    assert names.resolve_inserter(BASE, "long") == "long-handed-inserter"
    assert names.resolve_resource(BASE, "iron") == "iron-ore"


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("electronic-circut", "Did you mean electronic-circuit"),
        ("gren circuit", "Did you mean electronic-circuit"),
        ("tungsten plate", "Set the game to space-age-2.0"),
        ("legendary gear", "asks for a quality, and base-2.0 has none"),
        ("", "Unknown item"),
        ("x" * 100_000, r"x\.\.\.'"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unknown_name_gets_a_hint(typed, hint):
    with pytest.raises(InputError, match=hint):
        names.resolve_item(BASE, typed)
