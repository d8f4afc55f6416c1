"""Blueprints that declare nothing, and the forms in which they come."""

import json

import pytest

import layoutkit
from layoutkit.blueprint.read import read_blueprint
from layoutkit.blueprint.write import write_book
from layoutkit.cli import main
from layoutkit.game.load import load_game
from layoutkit.model.geometry import Direction
from layoutkit.verify.carried import annotate
from layoutkit.verify.source import open_source

GEARS = ">>>> .d.. M... .... .... .d.. .>>>"
GEAR_KEY = {"M": "iron-gear-wheel"}


def ends(ports):
    return sorted((port.item, port.x, port.y) for port in ports)


def test_two_ingredients_share_a_belt(sketch):
    verdict = layoutkit.check(sketch(GEARS, {"M": "electronic-circuit"}).blueprint)

    assert ends(verdict.inputs) == [("copper-cable", 0, 0), ("iron-plate", 0, 0)]
    assert {port.lane for port in verdict.inputs} == {"left", "right"}
    assert ends(verdict.outputs) == [("electronic-circuit", 3, 6)]


def test_furnaces_smelt_what_is_wanted_after_them(sketch):
    picture = ">>.......... .d.......... F..rF..rM... ...........rc"
    opened = open_source(
        sketch(picture, {"F": "electric-furnace", "M": ("assembling-machine-2", {"recipe": "steel-chest"})})
    )
    drawn = {(entity.x, entity.y): entity for entity in annotate(opened).entities}

    assert ends(opened.factory.inputs) == [("iron-ore", 0, 0)]
    assert (drawn[0, 2].recipe, drawn[4, 2].recipe, drawn[1, 0].carries) == ("iron-plate", "steel-plate", ("iron-ore",))


def test_a_sign_says_what_a_belt_carries(sketch):
    key = {"M": "electric-furnace", "S": ("constant-combinator", {"marker": ("stone", 1)})}
    assert list(layoutkit.check(sketch(GEARS.replace(">>>>", "S>>>"), key)).max_per_minute) == ["stone-brick"]


def test_drills_are_given_ore(sketch):
    verdict = layoutkit.check(sketch("M.... ...>>", {"M": ("electric-mining-drill", {"direction": Direction.EAST})}))
    assert verdict.max_per_minute == {"iron-ore": 30}
    assert "drills are taken to stand on iron-ore" in str(verdict)


@pytest.mark.parametrize(("priority", "note"), [(None, "balanced"), ("left", "unbalanced")])
def test_belts_alone_are_judged_as_a_balancer(sketch, priority, note):
    verdict = layoutkit.check(sketch("^^ S. ^^", {"S": ("splitter", {"output_priority": priority})}))
    assert [found.kind for found in verdict.notes] == ["assumed", note]


def test_the_game_is_told_from_the_string(sketch):
    turbo = sketch("T", {"T": "turbo-transport-belt"}, game="space-age-2.1")
    assert layoutkit.check(turbo.blueprint).game == "space-age-2.1"
    assert "base-2.0 lacks" in str(layoutkit.check(turbo.blueprint, game="base-2.0"))


def test_a_string_a_plan_and_their_files_give_one_verdict(sketch, tmp_path):
    factory = sketch(GEARS, GEAR_KEY)
    (tmp_path / "0e string.txt").write_text(factory.blueprint + "\r\n", "utf-16")
    (tmp_path / "plan.json").write_text(factory.model_dump_json(), "utf-8-sig")
    sources = [factory.blueprint, factory.model_dump_json(), tmp_path / "0e string.txt", str(tmp_path / "plan.json")]
    assert [layoutkit.check(source) for source in sources] == [layoutkit.check(factory)] * 4


def test_every_page_of_a_book_is_checked(sketch):
    game = load_game()
    pages = [read_blueprint(sketch(p, GEAR_KEY).blueprint, game) for p in (GEARS, GEARS.replace("d", "u", 1))]
    book = write_book(pages, game)

    assert [page.ok for page in layoutkit.check(book).pages] == [True, False]
    assert layoutkit.check(book).faults[0].message.startswith("Page 2")
    assert layoutkit.check(book, page=1).ok
    with pytest.raises(layoutkit.InputError, match="from 1 to 2"):
        layoutkit.check(book, page=3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"inputs": [{"item": "iron-plat", "x": 0, "y": 0}]}, "iron-plate"),
        ({"outputs": [{"item": "coal", "x": 0, "y": 0, "per_minute": -1}]}, "positive"),
        ({"hand_sizes": {"inserter": 0}}, "hand size"),
        ({"blueprint": None}, "blueprint"),
        ({"game": "base-3"}, "Unknown game"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(sketch, change, cause):
    with pytest.raises(layoutkit.InputError, match=cause):
        layoutkit.check(json.dumps({"blueprint": sketch(GEARS, GEAR_KEY).blueprint} | change))


@pytest.mark.parametrize(
    ("picture", "length", "status"), [(GEARS, None, 0), (GEARS.replace("d", "u", 1), None, 1), (GEARS, 90, 2)]
)
def test_the_command_exits_by_what_it_finds(sketch, tmp_path, capsys, picture, length, status):
    (tmp_path / "b.txt").write_text(sketch(picture, GEAR_KEY).blueprint[:length], "utf-8")
    with pytest.raises(SystemExit) as stop:
        main(["check", str(tmp_path / "b.txt"), "--json", "--capacity-level", "7"])

    assert stop.value.code == status
    printed = json.loads(capsys.readouterr().out)
    assert ("error" in printed) if status == 2 else len(printed["faults"]) == status


def test_a_piped_drill_mines_the_ore_that_needs_a_fluid(sketch):
    verdict = layoutkit.check(
        sketch(".+... M.... ...>>", {"M": ("electric-mining-drill", {"direction": Direction.EAST})})
    )
    assert (verdict.max_per_minute, ends(verdict.inputs)) == ({"uranium-ore": 15}, [("sulfuric-acid", 1, 0)])


def test_both_lanes_that_pass_a_furnace_get_the_same_ore(sketch):
    key = {
        "A": ("electric-mining-drill", {"direction": Direction.SOUTH}),
        "B": ("electric-mining-drill", {"direction": Direction.NORTH}),
        "F": "electric-furnace",
        "M": "copper-cable",
    }
    verdict = layoutkit.check(sketch("A. .. ....F...M... .>>r...r...rc B.", key))
    assert verdict.ok
    assert set(verdict.made_per_minute) == {"copper-ore", "copper-plate", "copper-cable"}
