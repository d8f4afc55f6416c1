import json

import pytest

from layoutkit import check, simulate

SPACE_AGE, GEAR = "space-age-2.0", "iron-gear-wheel"
LADDER = ("normal", "uncommon", "rare", "epic", "legendary")


def named(item, quality):
    return item if quality == "normal" else f"{item}@{quality}"


def gear_maker(sketch, qualities, **fields):
    maker = ("assembling-machine-3", {"recipe": GEAR, "modules": ("quality-module-3@legendary",) * 4})
    key = {"A": maker, "f": ("fast-inserter", {"direction": 3})}
    outputs = [(named(GEAR, quality), 6, 0) for quality in qualities]
    return sketch("vfA..f^ vf...f^ vf...f^", key, [("iron-plate", 0, 0)], outputs, game=SPACE_AGE, **fields)


@pytest.mark.parametrize(
    ("highest", "field"), [("legendary", "gears_per_min"), ("rare", "gears_per_min_if_rare_is_highest_unlocked")]
)
def test_qualities_come_at_the_rates_of_the_reference(sketch, shared_data, highest, field):
    cases = json.loads((shared_data / "quality-cases.json").read_text("utf-8"))["cases"]
    rates = next(case["approx"][field] for case in cases if case["id"] == "roll-24.8")
    factory, expected = gear_maker(sketch, rates, max_quality=highest), {named(GEAR, q): r for q, r in rates.items()}

    assert check(factory).max_per_minute == pytest.approx(expected, rel=1e-5)
    # The machine waits now and then for one quality to be taken out.
    assert simulate(factory).delivered_per_minute == pytest.approx(expected, rel=0.02)


def test_a_quality_that_no_port_names_is_a_stray(sketch):
    (fault,) = check(gear_maker(sketch, LADDER[:-1])).faults

    assert fault.kind == "wrong-item" and "@legendary" in fault.message


@pytest.mark.parametrize(
    ("test", "passes"),
    [({}, True), ({"quality": "rare", "comparator": "="}, True), ({"quality": "rare", "comparator": ">"}, False)],
)
def test_a_filter_passes_the_qualities_that_it_names_or_else_all(sketch, edited, test, passes):
    factory = sketch(">r>", inputs=[("coal@rare", 0, 0)], outputs=[("coal@rare", 2, 0)], game=SPACE_AGE)
    filtered = edited(factory, {(1, 0): {"use_filters": True, "filters": [{"index": 1, "name": "coal", **test}]}})

    assert check(filtered).ok == passes
    assert (simulate(filtered).delivered_per_minute["coal@rare"] > 0) == passes
