import json
from dataclasses import replace
from fractions import Fraction

import pytest

from layoutkit import InputError, load_game, solve_ratios
from layoutkit.game.effects import machine_effects
from layoutkit.game.quality import chance_per_effect, qualified, quality_ladder, with_qualities
from layoutkit.model.quantity import exact
from layoutkit.model.request import make_request
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve

SPACE_AGE, GEAR = "space-age-2.0", "iron-gear-wheel"
LATE = {"game": SPACE_AGE, "tier": "late"}
LADDER = ("normal", "uncommon", "rare", "epic", "legendary")


@pytest.fixture
def expected(shared_data):
    cases = json.loads((shared_data / "quality-cases.json").read_text("utf-8"))["cases"]
    return {case["id"]: case["expected"] for case in cases}


def gears(**options):
    return solve_ratios(GEAR, 600, **LATE | {"inputs": "iron"} | options).machines[GEAR]


def test_the_placeholder_for_an_unknown_quality_is_no_step():
    assert tuple(quality_ladder(load_game(SPACE_AGE))) == LADDER


def test_machines_by_quality_match_the_reference(expected):
    counts = {quality: str(gears(quality=quality).count) for quality in LADDER}
    assert counts == expected["gears-by-machine-quality"]["machines"]


def test_modules_are_cut_down_as_in_the_reference(expected):
    game = with_qualities(load_game(SPACE_AGE), LADDER)
    for name, percents in expected["module-rounding"].items():
        effects = [game.modules[qualified(name, quality)].effect for quality in LADDER]
        field = {"efficiency": "consumption"}.get(category := game.modules[name].category, category)
        scale = chance_per_effect(game) if field == "quality" else 1
        assert [str(abs(exact(getattr(effect, field))) * scale * 100) for effect in effects] == percents


@pytest.mark.parametrize(
    ("name", "beacon", "module", "count", "speed"),
    [
        (SPACE_AGE, "beacon", "speed-module-3", 12, "6.19"),  # 12 * 150% * 0.2886 = 519.48%
        (SPACE_AGE, "beacon@uncommon", "speed-module@uncommon", 1, "1.88"),  # 52% * 1.7 = 88.4%
        (SPACE_AGE, "beacon@rare", "speed-module-3", 1, "2.9"),  # in single precision, 1.9 is a hair less
        (SPACE_AGE, "beacon@legendary", "speed-module-3@legendary", 2, "9.84"),  # 2 * 625% * 0.7071 = 883.875%
        ("space-age-2.1", "beacon@uncommon", "speed-module@uncommon", 1, "1.884"),
    ],
)
def test_beacons_are_rounded_as_in_the_game(name, beacon, module, count, speed):
    game = with_qualities(load_game(name), LADDER)
    effects = machine_effects(game, game.machines["assembling-machine-3"], beacons=[(beacon, [module] * 2)] * count)
    assert effects.speed == Fraction(speed)


@pytest.mark.parametrize("text", ["rare assembler 3", "assembling-machine-3@rare", "Assembling machine 3 (rare)"])
def test_a_name_carries_its_own_quality(text):
    step = gears(machines=[text], quality="legendary", modules="2x normal prod 3, 2x prod 3")

    assert step.machine == "assembling-machine-3@rare"
    assert step.modules == ("productivity-module-3",) * 2 + ("productivity-module-3@legendary",) * 2
    assert step.productivity == Fraction(70, 100)


def test_resolving_twice_changes_no_quality():
    request = make_request(GEAR, 1, **LATE, quality="Epic", pole="normal substation", belt_stack=3)
    once = resolve_request(request)[1]

    assert resolve_request(once)[1] == once
    assert "stack-inserter" in once.inserters


@pytest.mark.parametrize(("level", "inserters", "pile"), [(7, (), 1), (7, "stack", 2), (8, "stack", 4)])
def test_the_belt_stack_follows_the_research(level, inserters, pile):
    ratios = solve_ratios(GEAR, 5400, **LATE, capacity_level=level, inserters=inserters)
    assert ratios.flows[GEAR].belts == Fraction(2, pile)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"quality": "epic", "max_quality": "rare"}, "nothing above rare is researched"),
        ({"modules": "legendary prod 3", "max_quality": "epic"}, "productivity-module-3@legendary is legendary"),
        ({"quality": "rare", "game": "base-2.0"}, "base-2.0 has none"),
        ({"machines": "rare assembler 3", "game": "base-2.0"}, "base-2.0 has none"),
        ({"belt_stack": 2, "game": "base-2.0"}, "no stacked belts"),
        ({"quality": "shiny"}, "Choose one of normal, uncommon"),
        ({"belt": "rare red belt"}, "which this belt cannot have"),
        ({"quality": "rare", "inventory": {}}, "normal items only"),
    ],
)
def test_a_quality_that_cannot_be_had_names_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        gears(**options)


BEST = {"game": SPACE_AGE, "tier": "late", "quality": "legendary", "modules": "quality 3, prod 3"}


def fractions(table, item):
    return {qualified(item, quality): Fraction(rate) for quality, rate in table.items()}


@pytest.mark.parametrize(
    ("highest", "key"), [("legendary", "gears_per_min"), ("rare", "gears_per_min_if_rare_is_highest_unlocked")]
)
def test_a_craft_rises_as_in_the_reference(expected, highest, key):
    game, request = resolve_request(make_request(GEAR, 1, **LATE, inputs="iron", modules="legendary quality 3"))
    step = solve(game, replace(RatioProblem.of(game, request), max_quality=highest)).machines[GEAR]

    assert step.quality_chance == Fraction(expected["roll-24.8"]["quality_chance"])
    assert step.ingredients == {"iron-plate": Fraction(expected["roll-24.8"]["iron_plate_per_min"])}
    assert step.products == fractions(expected["roll-24.8"][key], GEAR)


def test_recycling_alone_matches_the_reference(expected):
    ratios, case = solve_ratios("legendary iron ore", 1, **BEST), expected["recycler-only-loop"]

    assert ratios.inputs == {"iron-ore": Fraction(case["normal_in_per_legendary"])}
    assert crafts(ratios) == Fraction(case["recycler_passes_per_legendary"])


def crafts(ratios):
    return sum(step.count * step.crafts_per_minute for step in ratios.machines.values())


def test_reprocessing_matches_the_reference_and_is_gone_in_2_1(expected):
    kinds = ("metallic", "carbonic", "oxide")
    chunks, case = {f"{kind}-asteroid-chunk@legendary": 1 for kind in kinds}, expected["asteroid-reprocessing-loop"]
    ratios = solve_ratios(chunks, **BEST, planet="space platform")

    assert sum(ratios.inputs.values()) == 3 * Fraction(case["normal_chunks_per_legendary"])
    assert crafts(ratios) == 3 * Fraction(case["crusher_passes_per_legendary"])
    later = solve_ratios(chunks, **BEST | {"game": "space-age-2.1"}, planet="space platform")
    assert not any(step.quality_chance for step in later.machines.values() if "reprocessing" in step.recipe)


def test_the_gear_upcycler_finds_the_modules_and_the_counts_of_the_reference(expected):
    ratios, case = solve_ratios("legendary gear", 30, inputs="iron", **BEST), expected["gear-upcycler"]
    counts = fractions(case["assemblers"], GEAR) | fractions(case["recyclers"], f"{GEAR}-recycling")

    assert ratios.inputs == {"iron-plate": Fraction(case["iron_plate_per_min"])}
    assert {name: step.count for name, step in ratios.machines.items()} == counts
    assert "2 quality-module-3@legendary, 2 productivity-module-3@legendary" in str(ratios)


def test_the_electromagnetic_upcycler_matches_the_reference(expected):
    case, options = expected["electromagnetic-plant-upcycler"], BEST | {"inputs": "iron,cable", "machines": "em plant"}
    sets = solve_ratios("legendary green circuit", 1, **options).inputs["iron-plate"]
    without = solve_ratios("legendary green circuit", 1, **options | {"modules": "quality 3"}).inputs["iron-plate"]

    assert sets == Fraction(case["normal_ingredient_sets_per_legendary"])
    assert without == Fraction(case["variant_sets_per_legendary"])


def test_modules_can_be_set_for_one_quality_of_a_recipe():
    recipes = {"rare gear": {"modules": "speed 3"}}
    ratios = solve_ratios(
        "rare gear", 10, inputs="iron", max_quality="rare", recipes=recipes, **BEST | {"quality": "rare"}
    )

    assert ratios.machines[f"{GEAR}@rare"].modules == ("speed-module-3@rare",) * 4
    assert not ratios.surplus and not any("epic" in item for item in ratios.flows)


def test_a_power_plant_has_no_quality():
    with pytest.raises(InputError, match="normal quality only"):
        solve_ratios({"power": "9MW"}, game=SPACE_AGE, quality="rare")


def test_better_ingredients_need_no_quality_modules():
    assert solve_ratios("epic gear", 10, inputs="epic iron plate", **LATE).inputs == {"iron-plate@epic": 20}


@pytest.mark.parametrize(
    ("item", "options", "cause"),
    [
        ("rare gear", {}, "Only quality modules make rare items"),
        ("epic gear", {"max_quality": "rare"}, "nothing above rare is researched"),
        ("rare sulfuric acid", {}, "sulfuric-acid has no quality"),
        ("gear", {"recipes": {"kovarex": {"modules": "quality 1"}}}, "the recipe allows no quality"),
    ],
)
def test_an_item_quality_that_cannot_be_had_names_the_cause(item, options, cause):
    with pytest.raises(InputError, match=cause):
        solve_ratios(item, 1, **LATE, **options)
