import json

import pytest

from layoutkit import InputError, load_game, solve_ratios
from layoutkit.game.load import pack_text

SPACE_AGE, SCIENCE = "space-age-2.0", "agricultural-science-pack"


def test_agricultural_science_matches_the_reference(shared_data):
    cases = json.loads((shared_data / "quality-cases.json").read_text("utf-8"))["cases"]
    expected = next(case["expected"] for case in cases if case["id"] == "agricultural-science-nutrient-fuel")

    ratios = solve_ratios(SCIENCE, 60, game=SPACE_AGE, inputs="bioflux,water")

    steps = ratios.machines.values()
    assert {step.recipe: str(step.count) for step in steps} == expected["biochambers"]
    assert str(sum(step.count * step.fuel["nutrients"] for step in steps)) == expected["nutrients_per_min"]["fuel"]
    assert {item: str(rate) for item, rate in ratios.inputs.items()} == {
        "bioflux": expected["bioflux_per_min"],
        "water": expected["water_per_min"],
    }


def test_fruit_goes_through_biochambers_which_gain_seeds_and_burn_15_nutrients_a_minute():
    ratios = solve_ratios("jelly", 720, game=SPACE_AGE)

    step = ratios.machines["jellynut-processing"]
    assert (ratios.planet, step.machine, step.count, step.fuel) == ("gleba", "biochamber", 1, {"nutrients": 15})
    assert ratios.surplus["jellynut-seed"] * 50 > ratios.inputs["jellynut"]


@pytest.mark.parametrize(
    ("item", "recipe"), [("bioflux", "nutrients-from-yumako-mash"), (SCIENCE, "nutrients-from-bioflux")]
)
def test_fuel_takes_the_shortest_chain_unless_breeding_keeps_a_cheaper_one_moving(item, recipe):
    assert recipe in solve_ratios(item, 60, game=SPACE_AGE).machines


def test_what_keeps_is_imported_in_place_of_fruit_unless_the_planet_has_fruit():
    away, there = (solve_ratios("rocket-turret", 1, game=SPACE_AGE, planet=planet) for planet in (None, "gleba"))

    assert "carbon-fiber" in away.inputs and not away.perishables
    assert "carbon-fiber" in there.machines and "yumako" in there.inputs


def test_a_pack_without_spoil_times_must_be_made_again(tmp_path):
    pack = json.loads(pack_text(load_game(SPACE_AGE)))
    del pack["items"]["jelly"]["spoil_ticks"]
    (tmp_path / "old.json").write_text(json.dumps(pack))

    with pytest.raises(InputError, match="make the pack again"):
        solve_ratios("jelly", 60, game=str(tmp_path / "old.json"))
