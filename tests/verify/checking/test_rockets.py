"""Silos, launches and landing pads, in the flow check and the simulator alike."""

import pytest

from layoutkit.game.load import load_game
from layoutkit.verify.check import check_factory
from layoutkit.verify.simulate import simulate_factory

PARTS = ("processing-unit", "low-density-structure", "rocket-fuel")
# Chests and inserters feed the silo from above; the pad unloads to the east.
LAUNCH_SITE = "cccc.....P.......rc iiii S"
FAST = {"i": "bulk-inserter"}


def launch_site(sketch, modules=(), recipe="satellite-launch"):
    key = FAST | {"S": ("rocket-silo", {"modules": modules, "recipe": recipe}), "P": "cargo-landing-pad"}
    inputs = [(item, x, 0) for x, item in enumerate((*PARTS, "satellite"))]
    return sketch(LAUNCH_SITE, key, inputs, [("space-science-pack", 18, 0)], hand_sizes={"inserter": 12})


@pytest.mark.parametrize(("modules", "rockets"), [((), 0.2), (("productivity-module-3",) * 4, 0.2 * 0.4 * 1.4)])
def test_each_rocket_takes_one_satellite_and_lands_a_thousand_packs(sketch, modules, rockets):
    factory = launch_site(sketch, modules)
    verdict, simulation = check_factory(factory), simulate_factory(factory)

    assert verdict.ok and simulation.settled
    for delivered in (verdict.max_per_minute, simulation.delivered_per_minute):
        assert delivered == pytest.approx({"space-science-pack": 1000 * rockets}, rel=0.01)
    assert verdict.inputs[-1].per_minute == pytest.approx(rockets)
    assert simulation.consumed_per_minute["satellite"] == pytest.approx(rockets, rel=0.01)
    assert simulation.warmup_seconds >= 60 / rockets * 0.99


def test_a_silo_that_waits_for_a_player_lands_nothing(sketch):
    factory = launch_site(sketch, recipe="rocket-part")

    assert "launch" in [fault.kind for fault in check_factory(factory).faults]
    assert simulate_factory(factory).delivered_per_minute["space-science-pack"] == 0


def test_a_silo_builds_no_faster_than_it_launches(sketch):
    silo = load_game("space-age-2.0").machines["rocket-silo"]
    key = FAST | {"S": (silo.name, {"modules": ("speed-module-3",) * 4})}
    inputs = [(item, x, 0) for x, item in enumerate(PARTS)]
    factory = sketch("ccc iii S", key, inputs, game="space-age-2.0", recipe_productivity={"rocket-part": 2})
    most = 60 * silo.parts_per_rocket / silo.launch_seconds  # it could craft 180

    assert check_factory(factory).max_per_minute == pytest.approx({"rocket-part": most})
    assert simulate_factory(factory).delivered_per_minute == pytest.approx({"rocket-part": most}, rel=0.005)
