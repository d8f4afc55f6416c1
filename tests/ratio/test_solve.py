import json
from collections import Counter
from fractions import Fraction

import pytest

from layoutkit import InputError, Ratios, Request, solve_ratios
from layoutkit.game.load import load_game
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.request import make_request
from layoutkit.ratio.resolve import resolve_request

PLATES = ["iron-plate", "copper-plate"]
SPACE_AGE = "space-age-2.0"


def counts(ratios):
    return {recipe: str(step.count) for recipe, step in ratios.machines.items()}


def imbalance(ratios):
    net = Counter(ratios.inputs)
    for step in ratios.machines.values():
        net.update({item: rate * step.count for item, rate in step.products.items()})
        for taken in (step.ingredients, step.fuel):
            net.subtract({item: rate * step.count for item, rate in taken.items()})
    net.subtract(ratios.targets)
    net.subtract(ratios.surplus)
    return {item: rate for item, rate in net.items() if rate}


def test_the_reference_cases_match_exactly(shared_data):
    for case in json.loads((shared_data / "ratio-cases.json").read_text(encoding="utf-8"))["cases"]:
        ratios = solve_ratios(**case["request"])
        result = ratios.model_dump(mode="json")

        assert (counts(ratios), result["inputs"], result["surplus"]) == (
            case["machines"],
            case["inputs"],
            case["surplus"],
        ), case["id"]


def test_counts_flows_and_power_of_a_small_chain():
    ratios = solve_ratios("green circuit", 1000, inputs=PLATES)

    assert counts(ratios) == {"copper-cable": "50/3", "electronic-circuit": "100/9"}
    assert ratios.machine_count == 17 + 12
    assert ratios.inputs == {"iron-plate": 1000, "copper-plate": 1500}
    assert (ratios.flows["copper-cable"].belts, ratios.flows["copper-cable"].lanes) == (Fraction(5, 3), 4)
    assert ratios.watts == pytest.approx(150_000 * 250 / 9 + 5000 * 29)


def test_every_base_product_balances_and_wastes_only_what_it_must():
    game = load_game()
    for product in sorted({p.item for recipe in game.recipes.values() if not recipe.hidden for p in recipe.products}):
        ratios = solve_ratios(product, 7)

        assert not imbalance(ratios), product
        assert not any(recipe.startswith("empty-") for recipe in ratios.machines), product
        assert ratios.inputs.keys() <= {*game.planets["nauvis"].resources, "wood", "raw-fish"}, product
        assert ratios.surplus.keys() <= {"light-oil", "petroleum-gas", "uranium-235"}, product


def test_oil_is_cracked_where_gas_is_wanted():
    ratios = solve_ratios("petroleum gas", 1170)

    assert counts(ratios) == {
        "advanced-oil-processing": "1",
        "heavy-oil-cracking": "1/4",
        "light-oil-cracking": "17/20",
    }
    assert not ratios.surplus


def test_nothing_is_crafted_just_to_change_a_by_product():
    assert list(solve_ratios("lubricant", 100).machines) == ["advanced-oil-processing", "lubricant"]


def test_nothing_is_crafted_just_to_be_recycled():
    recipes = solve_ratios("electromagnetic science", 7, game=SPACE_AGE, planet="fulgora").machines

    assert any(recipe.endswith("-recycling") for recipe in recipes)
    assert not [recipe for recipe in recipes if f"{recipe}-recycling" in recipes]


def test_a_named_surplus_is_made_from_the_by_products():
    assert list(solve_ratios("lubricant", 100, surplus=["solid-fuel"]).surplus) == ["solid-fuel"]


def test_a_builder_without_circuits_gets_no_by_products_where_that_is_possible():
    assert "basic-oil-processing" in solve_ratios("plastic", 60, circuits=False).machines
    assert "basic-oil-processing" not in solve_ratios("utility science", 60, circuits=False).machines


def test_a_loop_feeds_itself_in_place_of_a_surplus():
    ratios = solve_ratios("uranium-235", 1)

    assert ratios.machines["kovarex-enrichment-process"].net("uranium-235") == 1
    assert not ratios.surplus


def test_what_is_supplied_steers_the_choice():
    assert "coal-liquefaction" in solve_ratios("plastic", 60, inputs=["coal", "steam"]).machines
    assert list(solve_ratios("plastic", 60, inputs=["crude-oil-barrel"]).surplus) == ["barrel"]
    assert list(solve_ratios("gear", 60, inputs=[*PLATES, "stone-brick"]).inputs) == ["iron-plate"]


def test_burners_take_coal_unless_another_fuel_is_supplied_for_them():
    assert solve_ratios("iron plate", 75, tier="early").inputs["coal"] == Fraction(27, 5)
    assert solve_ratios("iron plate", 75, tier="early", inputs=["solid-fuel"]).inputs["solid-fuel"] == Fraction(9, 5)
    assert solve_ratios("small pole", 60, tier="early", inputs=["wood"]).machines["copper-plate"].fuel.keys() == {
        "coal"
    }


def test_a_recipe_that_no_preferred_machine_crafts_gets_the_cheapest():
    assert solve_ratios("concrete", 60, tier="early").machines["concrete"].machine == "assembling-machine-2"


def test_a_raw_target_needs_no_machine():
    ratios = solve_ratios("iron ore", 16)

    assert (ratios.machines, ratios.inputs) == ({}, {"iron-ore": 16})


def test_targets_a_million_times_apart_stay_exact():
    assert not imbalance(solve_ratios({"copper-cable": 100_000, "spidertron": 0.1}))


def test_shared_modules_go_where_they_fit():
    steps = solve_ratios("inserter", 600, tier="late", modules="4x prod 3, 4x speed 3").machines

    assert steps["iron-plate"].modules == ("productivity-module-3",) * 2
    assert steps["inserter"].modules == ("speed-module-3",) * 4


def test_a_recipe_of_its_own_overrides_shared_modules_and_beacons():
    steps = solve_ratios(
        "gear",
        600,
        modules="speed 1",
        beacons={"count": 4, "modules": "speed 3"},
        recipes={"iron plate": {"modules": [], "beacons": {"count": 0}}},
    ).machines

    assert steps["iron-gear-wheel"].crafts_per_minute == 90 * Fraction(22, 5)
    assert (steps["iron-plate"].modules, steps["iron-plate"].beacons) == ((), None)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("gear", {"recipes": {"gear": {"modules": ["speed 1"] * 3}}}, "has 2 module slots"),
        ("belt", {"recipes": {"belt": {"modules": ["prod 1"]}}}, "allows no productivity"),
        ("gear", {"recipes": {"gear": {"machine": "refinery"}}}, "cannot craft"),
        ("gear", {"tier": "early", "modules": "speed 1"}, "No machine of this factory"),
        ("gear", {"beacons": {"count": 2, "modules": "prod 3"}}, "beacon cannot take"),
        ("gear", {"beacons": {"count": 2}}, "nothing without modules"),
        ("gear", {"inputs": ["gear"]}, "both a target and an input"),
        ("gear", {"tier": "early", "fuel": "stone"}, "cannot burn stone"),
        ("gear", {"labs": True}, "at least one pack"),
        ("steel", {"recipe_productivity": {"steel": 0.1}}, "no productivity research"),
        ("gear", {"planet": "space platform"}, "base-2.0 has no space platforms"),
    ],
)
def test_bad_and_refused_requests_name_their_cause(target, options, message):
    with pytest.raises(InputError, match=message):
        solve_ratios(target, 60, **options)


def test_a_factory_past_the_limit_is_refused():
    assert solve_ratios("iron plate", 37.5 * 20_000).machine_count == 20_000
    with pytest.raises(InputError, match="the limit is 50,000"):
        solve_ratios("iron plate", 37.5 * 50_001)


@pytest.mark.parametrize(
    ("target", "options", "clashing"),
    [
        ("lubricant", {"surplus": []}, {"lubricant", "light-oil", "petroleum-gas"}),
        ("gear", {"only_recipes": ["gear"]}, {"iron-gear-wheel", "iron-plate"}),
        ("gear", {"supply": {"iron": 100}}, {"iron-plate"}),
        ("wood", {}, {"wood"}),
        ("foundry", {"game": SPACE_AGE, "planet": "nauvis"}, {"foundry"}),
    ],
)
def test_an_infeasible_request_names_the_items_that_clash(target, options, clashing):
    with pytest.raises(InfeasibleError) as caught:
        solve_ratios(target, 60, **options)

    assert set(caught.value.clashing) == clashing
    assert all(item in str(caught.value) for item in clashing)


def test_the_planet_decides_the_recipes():
    def plates(**options):
        return solve_ratios("iron plate", 600, game=SPACE_AGE, **options)

    assert plates().inputs.keys() == {"iron-ore"}
    assert plates(machines=["foundry"]).inputs.keys() == {"iron-ore", "calcite"}
    assert plates(planet="Vulcanus").inputs.keys() == {"lava", "calcite"}
    assert plates(planet="Fulgora").inputs.keys() == {"scrap"}
    assert solve_ratios("turbo belt", 60, game=SPACE_AGE).planet == "vulcanus"
    assert "freeze" in str(solve_ratios("ammonia", 60, game=SPACE_AGE))


def test_research_serves_every_recipe_of_its_product_up_to_the_cap():
    ratios = solve_ratios("steel", 60, game=SPACE_AGE, planet="vulcanus", recipe_productivity={"steel": "280%"})

    assert ratios.machines["casting-steel"].productivity == 3


def test_labs_and_silos_end_a_factory():
    labs = solve_ratios(["red science", "green science"], 60, labs=True, research_seconds=15)
    silo = solve_ratios("rocket part", 10)

    assert (labs.targets, counts(labs)["research"]) == ({"research": 60}, "15")
    assert (silo.machines["rocket-part"].machine, silo.flows["rocket-part"].lanes) == ("rocket-silo", None)


@pytest.mark.parametrize(
    ("supply", "most"),
    [
        ({"iron plate": "2 red belts"}, 3600),
        ({"iron plate": "1 yellow lane"}, 450),
        ({"iron plate": "1 belt", "copper plate": "15/s"}, 600),
    ],
)
def test_the_scarcest_supply_sets_the_rate(supply, most):
    assert solve_ratios("green circuit", supply=supply).targets == {"electronic-circuit": most}


def test_two_supplies_of_one_product_are_both_used_up():
    ratios = solve_ratios("solid fuel", supply={"light oil": 100, "petroleum gas": 200})

    assert ratios.targets == {"solid-fuel": 20}


def test_a_supply_is_never_exceeded_by_rounding():
    options = {"tier": "late", "modules": "prod 3", "supply": {"iron ore": 1000}}

    assert 999.99 < solve_ratios("utility science", **options).inputs["iron-ore"] <= 1000


def test_a_supply_that_limits_nothing_is_refused():
    with pytest.raises(InputError, match="sets no limit"):
        solve_ratios("gear", supply={"copper plate": 900})


def test_stored_ratios_open_again():
    ratios = solve_ratios("plastic", 100, beacons={"count": 2, "modules": "speed 1"})

    assert Ratios.model_validate_json(ratios.model_dump_json()) == ratios


def test_a_resolved_request_survives_storage_and_a_second_resolving():
    request = make_request("red science", tier="late", labs=True, modules="prod 3", supply={"iron": "1 belt"})
    _, resolved = resolve_request(request)

    assert resolve_request(Request.model_validate_json(resolved.model_dump_json()))[1] == resolved


LATE = {"game": SPACE_AGE, "tier": "late"}
ROCKET_PARTS = ["processing-unit", "low-density-structure", "rocket-fuel"]


def test_a_silo_builds_no_faster_than_it_launches():
    beacons = {"count": 12, "modules": "speed 3"}
    ratios = solve_ratios("rocket-part", 140, inputs=ROCKET_PARTS, modules="prod 3", beacons=beacons, **LATE)

    assert ratios.machine_count == 2
    assert float(ratios.machines["rocket-part"].products["rocket-part"]) == pytest.approx(111, abs=1)


@pytest.mark.parametrize(("modules", "parts"), [((), 6), ("prod 3", Fraction(30, 7))])
def test_each_thousand_space_science_takes_one_satellite_whatever_the_modules(modules, parts):
    ratios = solve_ratios("space science", 60, inputs=[*ROCKET_PARTS, "satellite"], modules=modules)

    assert ratios.inputs == dict.fromkeys(ROCKET_PARTS, 10 * parts) | {"satellite": Fraction(3, 50)}
    assert ratios.flows["rocket-with-satellite"].per_minute == Fraction(3, 50)


def test_launches_add_to_the_power_of_a_silo():
    silo = load_game().machines["rocket-silo"]
    step = solve_ratios("rocket-part", 20, inputs=ROCKET_PARTS).machines["rocket-part"]

    assert step.working_watts == pytest.approx(silo.energy.watts + silo.launch_joules / 300)


@pytest.mark.parametrize("item", ["iron-plate", "copper-cable", "low-density-structure"])
def test_naming_foundries_on_vulcanus_brings_in_no_ore(item):
    named = solve_ratios(item, 600, planet="vulcanus", machines=["foundry"], **LATE)

    assert "lava" in named.inputs
    assert set(named.inputs) <= set(load_game(SPACE_AGE).planets["vulcanus"].resources)


def test_calcite_for_foundries_on_nauvis_is_named_as_brought():
    ratios = solve_ratios("iron plate", 600, machines=["foundry"], **LATE)

    assert set(ratios.inputs) == {"iron-ore", "calcite"}
    assert ratios.notes == ("Not mined or pumped on nauvis, so you must bring: calcite.",)


@pytest.mark.parametrize(
    ("item", "planet", "supplied", "imported"),
    [
        ("cryogenic science", "aquilo", [], ["holmium-plate"]),
        ("cryogenic science", "aquilo", ["holmium-ore"], []),
        ("cryogenic-plant", "aquilo", [], ["superconductor", "holmium-plate"]),
        ("holmium-plate", "nauvis", [], ["holmium-ore"]),
    ],
)
def test_what_only_scrap_gives_is_imported_ready_made(item, planet, supplied, imported):
    ratios = solve_ratios(item, 30, planet=planet, inputs=supplied, **LATE)
    said = [note.partition("import: ")[2].rstrip(".") for note in ratios.notes if "import: " in note]

    assert "scrap" not in ratios.inputs
    assert {*imported, *supplied} <= set(ratios.inputs)
    assert sorted(name for names in said for name in names.split(", ")) == sorted(imported)


def test_scrap_is_recycled_where_it_is_mined_or_supplied():
    assert solve_ratios("superconductor", 10, **LATE).planet == "fulgora"
    assert "scrap" in solve_ratios("cryogenic science", 30, planet="aquilo", inputs=["scrap"], **LATE).inputs


@pytest.mark.parametrize("choice", [{"machines": ["biolab"]}, {"recipes": {"research": {"machine": "biolab"}}}])
def test_biolabs_make_twice_the_research_of_their_packs(choice):
    ratios = solve_ratios("red science", 60, labs=True, game=SPACE_AGE, **choice)

    assert ratios.targets == {"research": 120}
    assert (ratios.machines["research"].machine, ratios.machines["research"].count) == ("biolab", 30)
    assert ratios.flows["automation-science-pack"].per_minute == 60
    assert solve_ratios("red science", 60, labs=True, game=SPACE_AGE).machines["research"].machine == "lab"


@pytest.mark.parametrize(
    ("item", "machines", "reason"),
    [
        ("petroleum-gas", ["biochamber"], "No biochamber is used: its fuel spoils"),
        ("iron-plate", ["centrifuge"], "No centrifuge is used: it crafts none of the recipes"),
        ("iron-plate", ["steel-furnace", "electric-furnace"], "No electric-furnace is used: the steel-furnace comes"),
        ("iron-plate", ["crusher"], "No crusher is used: it cannot stand on nauvis"),
    ],
)
def test_a_named_machine_that_is_not_used_is_explained(item, machines, reason):
    (note,) = solve_ratios(item, 600, game=SPACE_AGE, machines=machines).notes

    assert note.startswith(reason)


def test_the_table_labels_only_what_enters_and_leaves():
    rows = [line.split() for line in str(solve_ratios("uranium-235", 10)).splitlines()]

    assert [row[1:4] for row in rows if row[:1] == ["uranium-235"]] == [
        ["target", "10", "0.00556"],
        ["in", "all", "401.72"],
    ]
