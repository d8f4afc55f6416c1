import json
from fractions import Fraction
from importlib.resources import files

import pytest

from layoutkit import InputError, solve_ratios
from layoutkit.game.cost import build_costs
from layoutkit.game.effects import crafts_per_minute, expected_yield, machine_effects, takes_module
from layoutkit.game.extract import extract_game
from layoutkit.game.load import GAMES, load_game, pack_text

BASE = load_game("base-2.0")


@pytest.mark.parametrize("name", GAMES)
def test_a_pack_is_of_its_version_and_names_only_what_it_holds(name):
    game = load_game(name)
    named = {amount.item for recipe in game.recipes.values() for amount in (*recipe.ingredients, *recipe.products)}

    assert name.endswith("{}.{}".format(*game.version))
    assert ("foundry" in game.machines) == name.startswith("space-age")
    assert named <= game.items.keys()


def test_the_default_game_has_the_published_figures():
    assert [BASE.hand_size("fast-inserter", level) for level in range(8)] == [1, 1, 2, 2, 2, 2, 2, 3]
    assert [BASE.hand_size("bulk-inserter", level) for level in range(8)] == [2, 3, 4, 5, 6, 8, 10, 12]
    assert BASE.belts["express-transport-belt"].lane_per_minute == 1350
    assert BASE.pipes["pipe-to-ground"].max_distance == 10
    assert (BASE.boilers["boiler"].width, BASE.boilers["boiler"].height) == (3, 2)
    assert BASE.boilers["boiler"].input_per_tick * 60 == 6
    assert BASE.generators["steam-engine"].max_watts == 900_000
    assert BASE.machines["assembling-machine-2"].energy.drain == 5000
    assert BASE.recipes["basic-oil-processing"].products[0].box == 2


@pytest.mark.parametrize("name", ["base-2.0", "base-2.1"])
def test_both_ways_of_writing_a_chance_give_the_same_decimal(name):
    products = load_game(name).recipes["uranium-processing"].products

    assert [str(product.probability) for product in products] == ["0.007", "0.993"]


def test_the_extractor_makes_the_shipped_pack_again():
    assert extract_game("space-age-2.1", None, None, space_age=True) == load_game("space-age-2.1")


@pytest.mark.parametrize("name", GAMES)
def test_a_silo_builds_no_faster_than_it_launches(name):
    game = load_game(name)
    silo, recipe = game.machines["rocket-silo"], game.recipes["rocket-part"]
    beacons = [("beacon", ["speed-module-3"] * 2)] * 40
    effects = machine_effects(game, silo, recipe, ["productivity-module-3"] * 4, beacons)

    parts = crafts_per_minute(silo, recipe, effects) * expected_yield(recipe.products[0], effects)

    assert 60 * silo.parts_per_rocket / parts == pytest.approx(26.9, abs=0.05)


def test_only_silos_that_serve_no_platforms_launch_for_products():
    assert [(p.item, p.amount) for p in BASE.recipes["satellite-landing"].products] == [("space-science-pack", 1000)]
    assert "cargo-landing-pad" in BASE.machines
    assert "cargo-landing-pad" in load_game("space-age-2.0").others


def test_the_packs_know_qualities_plasma_heat_and_logistic_chests():
    game = load_game("space-age-2.0")
    coolant, plasma = game.others["fusion-reactor"].fluid_boxes

    assert [game.qualities[name].level for name in ("normal", "epic", "legendary")] == [0, 3, 5]
    assert (coolant.connections[0].categories, plasma.connections[0].categories) == (("default",), ("fusion-plasma",))
    assert game.others["nuclear-reactor"].heat.watts == 40e6
    assert [c.offset for c in game.boilers["heat-exchanger"].heat.connections] == [(0, 0.5)]
    assert game.chests["requester-chest"].logistic_mode == "requester"
    assert (game.platform["gravity"], BASE.platform) == (0, None)


def in_format_1(name):
    def without_new(value):
        if isinstance(value, dict):
            return {key: without_new(inner) for key, inner in value.items() if key not in new}
        return [without_new(inner) for inner in value] if isinstance(value, list) else value

    new = {"launch_products", "launch_seconds", "launch_joules", "launches_to_platforms", "heat", "build_grid"}
    new |= {"effectivity_per_level", "logistic_mode", "qualities", "platform", "parameters"}
    new |= {"heating_watts", "stored_joules", "flow_watts", "spoil_ticks", "freshness"}
    pack = without_new(json.loads(files("layoutkit.game").joinpath(f"packs/{name}.json").read_text()))
    for other in pack["others"].values():
        for field in ("slots", "per_tick", "max_watts", "fuel_categories", "logistic_radius"):
            other.pop(field, None)
        for box in other.get("fluid_boxes", ()):
            for connection in box["connections"]:
                connection.pop("categories", None)
    return pack | {"format": 1}


@pytest.mark.parametrize("name", GAMES)
def test_a_pack_in_format_1_gets_what_it_lacks(tmp_path, name):
    (tmp_path / "old.json").write_text(json.dumps(in_format_1(name)))

    assert load_game(tmp_path / "old.json").changed(name=name) == load_game(name)


def test_what_a_mod_changed_in_format_1_is_kept(tmp_path):
    pack = in_format_1("base-2.0")
    pack["machines"]["rocket-silo"]["parts_per_rocket"] = 7
    pack["items"]["satellite"]["stack_size"] = 5
    (tmp_path / "old.json").write_text(json.dumps(pack))

    game = load_game(tmp_path / "old.json")

    assert game.machines["rocket-silo"] == BASE.machines["rocket-silo"].model_copy(update={"parts_per_rocket": 7})
    assert not game.items["satellite"].launch_products


def test_a_mod_changes_the_ratios(tmp_path):
    mod = tmp_path / "mods" / "dear-gears_1.0.0"
    mod.mkdir(parents=True)
    info = {"name": "dear-gears", "version": "1.0.0", "title": "", "author": "", "factorio_version": "2.1"}
    (mod / "info.json").write_text(json.dumps(info | {"dependencies": ["base"]}))
    (mod / "data.lua").write_text('data.raw.recipe["iron-gear-wheel"].ingredients[1].amount = 7')
    off = [{"name": name, "enabled": False} for name in ("elevated-rails", "quality", "recycler", "space-age")]
    on = [{"name": name, "enabled": True} for name in ("base", "dear-gears")]
    (mod.parent / "mod-list.json").write_text(json.dumps({"mods": on + off}))
    path = tmp_path / "my pack.json"

    path.write_text(pack_text(extract_game("mine", None, mod.parent, space_age=False)), encoding="utf-16")

    assert solve_ratios("gears", 10, game=str(path)).inputs == {"iron-ore": 70}
    assert load_game(load_game(path).name) is load_game(path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("[]", "not a data pack"), ('{"format": 99}', "later layoutkit"), ('{"format": 1}', "missing")],
)
def test_a_file_that_is_no_usable_pack_is_refused(tmp_path, text, complaint):
    (tmp_path / "pack.json").write_text(text)

    with pytest.raises(InputError, match=complaint):
        load_game(tmp_path / "pack.json")


def test_folders_that_hold_no_game_or_mods_are_named(tmp_path):
    with pytest.raises(InputError, match="no game data"):
        extract_game("mine", tmp_path, None, space_age=False)
    with pytest.raises(InputError, match="no mod-list"):
        extract_game("mine", None, tmp_path, space_age=False)


def test_beacons_pass_on_less_the_more_there_are():
    beacon = ("beacon", ["speed-module-3"] * 2)
    speeds = [
        machine_effects(BASE, BASE.machines["assembling-machine-3"], None, (), [beacon] * n).speed for n in (1, 4)
    ]

    assert speeds == [Fraction(5, 2), 4]
    assert machine_effects(BASE, BASE.machines["steel-furnace"], None, (), [beacon]).speed == 1


def test_consumption_has_a_floor_and_productivity_a_cap():
    recipe = BASE.recipes["iron-gear-wheel"]

    effects = machine_effects(BASE, BASE.machines["assembling-machine-3"], recipe, ["efficiency-module-3"] * 4, (), 5)

    assert (effects.consumption, effects.productivity) == (Fraction(1, 5), 3)


def test_productivity_skips_a_catalyst():
    recipe = BASE.recipes["kovarex-enrichment-process"]
    effects = machine_effects(BASE, BASE.machines["centrifuge"], recipe, ["productivity-module-3"] * 2)

    assert [expected_yield(product, effects) for product in recipe.products] == [Fraction(206, 5), 2]


def test_only_the_benefits_of_a_module_must_be_allowed():
    game = load_game("space-age-2.0")

    assert takes_module(game.beacons["beacon"], game.modules["speed-module"])
    assert not takes_module(game.beacons["beacon"], game.modules["productivity-module"])


def test_better_machines_cost_more():
    costs = build_costs(BASE)

    assert costs["iron-gear-wheel"] == 2
    assert costs["stone-furnace"] < costs["steel-furnace"] < costs["electric-furnace"] < float("inf")
