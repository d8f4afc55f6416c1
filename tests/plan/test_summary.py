import re

import pytest

from layoutkit import load_game, plan_factory
from layoutkit.model.simulation import Sample

GAME = load_game("base-2.0")


@pytest.fixture(scope="module")
def beaconed():
    beacons = {"count": 2, "modules": ["speed-module"] * 2}
    return plan_factory("iron-gear-wheel", 120, inputs=["iron-plate"], beacons=beacons, effort="quick")


def section(plan, title):
    return " ".join(re.search(rf"^  {title}: +(.*(\n {{14}}.*)*)", str(plan), re.MULTILINE)[1].split())


def test_the_power_counts_beacons_and_inserters(beaconed):
    mean, most = (
        float(n) * {"k": 1e3, "M": 1e6}[unit] for n, unit in re.findall(r"([\d.]+) (.)W", section(beaconed, "Power"))
    )

    (step,) = beaconed.ratios.machines.values()
    working = sum(machine.working for machine in beaconed.simulation.machines)
    others = beaconed.bill["beacon"] * GAME.beacons["beacon"].energy.watts + step.whole_count * step.drain_watts
    inserters = mean - others - working * step.working_watts
    assert 10e3 < inserters < 30e3 * sum(count for name, count in beaconed.bill.items() if name in GAME.inserters)
    assert most >= mean


def test_the_cost_is_in_raw_resources_and_names_what_has_none(beaconed):
    plan = beaconed.model_copy(update={"bill": {"transport-belt": 100, "stone-furnace": 10, "a-mods-thing": 2}})

    # Two belts take three plates, and a furnace five stone.
    assert section(plan, "Build cost") == "about 200 raw resources, for 112 items; not counted: 2 a-mods-thing"


def test_a_long_list_wraps_between_its_entries(beaconed):
    to_craft = dict.fromkeys(list(GAME.entities)[:40], 1200)

    lines = str(beaconed.model_copy(update={"to_craft": to_craft})).splitlines()

    assert max(map(len, lines)) <= 80
    assert all(any(f"1,200 {name}" in line for line in lines) for name in to_craft)


def test_only_a_long_warm_up_is_explained(beaconed):
    rates = [0, 30, 60, 90, *[115] * 20]
    history = tuple(Sample(seconds=60 * n, per_minute={"iron-gear-wheel": rate}) for n, rate in enumerate(rates, 1))
    slow = beaconed.simulation.model_copy(update={"warmup_seconds": 1500, "history": history})

    explanation = section(beaconed.model_copy(update={"simulation": slow}), "Warm-up")

    assert explanation.startswith("Output starts within 2 min, and reaches 90% of the rate after about 4 min. Belts")
    assert "Warm-up:" not in str(beaconed)
