from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest

from layoutkit import InputError, NoSolutionError, Plan, check, load_game, plan_factory, simulate, solve_ratios
from layoutkit.blueprint.write import write_blueprint
from layoutkit.cli.request_flags import _targets
from layoutkit.model.layout import Wire

SPACE_AGE = "space-age-2.0"


@cache
def plant(generator, watts, **options):
    return plan_factory("power", watts, generator=generator, **options)


def without(plan, name, count=1):
    """The plan with the last few entities of a kind taken out."""
    layout = plan.layout
    gone = [place for place, entity in enumerate(layout.entities) if entity.name == name][-count:]
    places = {old: new for new, old in enumerate(n for n in range(len(layout.entities)) if n not in gone)}
    wires = tuple(Wire(places[wire.a], places[wire.b]) for wire in layout.wires)
    smaller = replace(layout, entities=tuple(layout.entities[place] for place in places), wires=wires)
    return plan.model_copy(update={"blueprint": write_blueprint(smaller, load_game(plan.game))})


def built(ratios):
    return {step.machine: step.whole_count for step in ratios.machines.values()}


def test_steam_takes_two_engines_a_boiler_and_the_fuel_for_its_load():
    ratios = solve_ratios("power", "36 MW")

    assert built(ratios) == {"boiler": 20, "steam-engine": 40}
    assert ratios.inputs == {"coal": 540, "water": 7200}
    assert solve_ratios("power", "36MW", inputs=["solid-fuel"]).inputs["solid-fuel"] == 180


@pytest.mark.parametrize(
    ("planet", "each"),
    [("nauvis", "0.84672"), ("vulcanus", "0.72576"), ("gleba", "0.6048"), ("aquilo", "0.024192")],
)
def test_the_accumulators_for_a_panel_follow_the_planet(planet, each):
    panels, stores = solve_ratios("power", "1MW", generator="solar", game=SPACE_AGE, planet=planet).machines.values()

    assert stores.count / panels.count == Fraction(each)


@pytest.mark.parametrize(("megawatts", "reactors"), [(40, 1), (41, 2), (160, 2), (161, 4), (480, 4), (1120, 8)])
def test_reactors_stand_in_two_rows_for_their_bonus(megawatts, reactors):
    ratios = solve_ratios("power", f"{megawatts}MW", generator="nuclear")

    assert built(ratios)["nuclear-reactor"] == reactors
    assert (
        ratios.inputs["uranium-fuel-cell"] == ratios.surplus["depleted-uranium-fuel-cell"] == Fraction(3, 10) * reactors
    )


@pytest.mark.parametrize(
    ("generator", "megawatts", "buildings"),
    [
        ("steam", 40, {"boiler": 23, "steam-engine": 45}),
        ("solar", 10, {"solar-panel": 239, "accumulator": 202}),
        ("nuclear", 480, {"nuclear-reactor": 4, "heat-exchanger": 48, "steam-turbine": 83}),
    ],
)
def test_a_plant_holds_its_load_through_a_day(generator, megawatts, buildings, tmp_path):
    plan = plant(generator, f"{megawatts}MW")
    plan.save(tmp_path)
    stored = Plan.load(tmp_path)
    again = simulate(stored)

    assert Counter(buildings) <= Counter(plan.bill) and built(plan.ratios) == buildings
    assert check(stored).ok and again.load.held_seconds >= 420
    assert again.generated_watts == pytest.approx(megawatts * 1e6, rel=1e-3)
    assert f"{megawatts} MW held" in str(stored)
    assert plan._examined[1].generates.mean == pytest.approx(megawatts * 1e6, rel=5e-3)


@pytest.mark.parametrize(
    ("generator", "watts", "name", "count"),
    [
        ("steam", "40MW", "steam-engine", 2),
        ("solar", "10MW", "accumulator", 4),
        ("solar", "10MW", "solar-panel", 4),
        ("nuclear", "160MW", "heat-exchanger", 1),
        ("nuclear", "160MW", "inserter", 1),
    ],
)
def test_a_plant_that_lacks_a_part_fails_both_proofs(generator, watts, name, count):
    broken = without(plant(generator, watts), name, count)

    assert not check(broken).ok
    result = simulate(broken)
    assert result.failure and not result.load.holds


@pytest.mark.parametrize(
    ("generator", "watts", "options"),
    [
        ("steam", "900kW", {}),
        ("steam", "70MW", {"tier": "early", "ports": "north-south"}),
        ("steam", "9MW", {"inserters": "burner-inserter"}),
        ("steam", "9MW", {"fuel": "wood"}),
        ("solar", "1kW", {}),
        ("solar", "4.2MW", {"pole": "small-electric-pole"}),
        ("solar", "4.2MW", {"pole": "big-electric-pole"}),
        ("solar", "4.2MW", {"pole": "substation", "game": SPACE_AGE, "planet": "vulcanus"}),
        ("nuclear", "40MW", {"tier": "early"}),
        ("nuclear", "700MW", {"ports": "south-north"}),
    ],
)
def test_plants_of_other_sizes_and_parts_hold_too(generator, watts, options):
    assert plant(generator, watts, **options).simulation.load.holds


@pytest.mark.parametrize("generator", ["steam", "solar"])
def test_a_plant_keeps_within_a_width(generator):
    assert plant(generator, "10MW", max_width=9).width <= 9


def test_steam_on_a_site_mines_its_own_fuel():
    site = {
        "area": [0, 0, 79, 79],
        "resources": [{"name": "coal", "rects": [[5, 5, 30, 30]]}],
        "water": [[70, 0, 79, 79]],
    }
    plan = plan_factory("power", "5MW", site=site)

    assert plan.simulation.load.holds and not plan.inputs and "offshore-pump" in plan.bill


def test_the_unit_may_be_a_word_of_its_own():
    assert _targets(["power", "40", "MW"], open_ended=False) == {"power": "40MW"}


@pytest.mark.parametrize(
    ("targets", "options", "words"),
    [
        ({"power": 40}, {}, "like 40MW"),
        ({"power": "-3MW"}, {}, "out of range"),
        ({"iron-plate": "3MW"}, {}, "not a number"),
        ({"power": "3MW", "gears": 60}, {}, "plan of its own"),
        ({"gears": 60}, {"generator": "solar"}, "Make `power` the target"),
        ({"power": "3MW"}, {"modules": "speed-module"}, "takes no `modules`"),
        ({"power": "3MW"}, {"fuel": "stone"}, "cannot burn stone"),
        ({"power": "5GW"}, {"generator": "solar"}, "limit is 50,000"),
        ({"power": "10GW"}, {"generator": "nuclear"}, "320 tiles"),
        ({"power": "9MW"}, {"supply": {"coal": 10}}, "Raise the `supply`"),
        ({"power": "40MW"}, {"max_height": 20}, "43 x 27"),
        ({"power": "480MW"}, {"generator": "nuclear", "max_tunnel": 0}, "Raise `max_tunnel`"),
    ],
)
def test_what_cannot_be_built_is_refused_with_a_remedy(targets, options, words):
    with pytest.raises((InputError, NoSolutionError), match=words):
        plan_factory(targets, **options)
