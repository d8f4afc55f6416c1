"""The most that a sound factory can deliver. Each figure is worked out by hand from the game's rules."""

import pytest

from layoutkit.model.factory import Charge, Research
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition
from layoutkit.model.site import Patch, Site
from layoutkit.verify.check import check_factory

NORTH, EAST, SOUTH, WEST = Direction
INSERTER = 3600 / 70
ONE_MACHINE = """
    >>>>
    .d..
    M...
    ....
    ....
    .d..
    .>>>
"""


def rates(factory):
    verdict = check_factory(factory)
    assert verdict.faults == ()
    return pytest.approx(verdict.max_per_minute, rel=1e-4)


def kinds(factory):
    return [fault.kind for fault in check_factory(factory).faults]


def test_a_side_load_moves_one_lane(sketch):
    assert rates(sketch(">>> .^.", inputs=[("coal", 1, 1)], outputs=[("coal", 2, 0)])) == {"coal": 450}


def test_a_curve_and_a_tunnel_keep_both_lanes(sketch):
    assert rates(sketch(">[..]> ^.....", inputs=[("coal", 0, 1)], outputs=[("coal", 5, 0)])) == {"coal": 900}


def test_a_long_handed_inserter_lifts_a_line_from_belt_to_belt(sketch):
    factory = sketch(">>.R.>>", inputs=[("coal", 0, 0)], outputs=[("coal", 6, 0)])
    assert rates(factory) == {"coal": 75}


def test_a_splitter_filter_parts_two_items(sketch):
    key = {"S": ("splitter", {"direction": EAST, "filters": ("coal",), "output_priority": "right"})}
    inputs = [("coal", 0, 0, None, "left"), ("stone", 0, 0, None, "right")]
    assert rates(sketch(">S> ..>", key, inputs, [("stone", 2, 0), ("coal", 2, 1)])) == {"stone": 450, "coal": 450}


def test_hand_size_moves_the_bottleneck_from_the_inserter_to_the_machine(sketch):
    ports = {"inputs": [("iron-plate", 0, 0)], "outputs": [("iron-gear-wheel", 3, 6)]}
    bare = check_factory(sketch(ONE_MACHINE, {"M": "iron-gear-wheel"}, **ports))
    researched = check_factory(sketch(ONE_MACHINE, {"M": "iron-gear-wheel"}, **ports, hand_sizes={"inserter": 4}))

    assert bare.max_per_minute == pytest.approx({"iron-gear-wheel": INSERTER / 2}, rel=1e-4)
    assert (bare.bottleneck.x, bare.bottleneck.y) == (1, 1)
    assert researched.max_per_minute == {"iron-gear-wheel": 90}
    assert (researched.bottleneck.x, researched.bottleneck.y) == (1, 3)


@pytest.mark.parametrize(("stated", "faults"), [(25.714, []), (25.72, ["rate"])])
def test_the_whole_stated_rate_is_demanded(sketch, stated, faults):
    factory = sketch(ONE_MACHINE, {"M": "iron-gear-wheel"}, [("iron-plate", 0, 0)], [("iron-gear-wheel", 3, 6, stated)])
    assert kinds(factory) == faults


def test_modules_beacons_and_research_count(sketch):
    key = {
        "M": ("electric-furnace", {"modules": ("productivity-module",) * 2}),
        "B": ("beacon", {"modules": ("speed-module",) * 2}),
    }
    picture = ONE_MACHINE.replace("M...", "M..B")
    factory = sketch(picture, key, [("iron-plate", 0, 0)], [("steel-plate", 3, 6)], hand_sizes={"inserter": 2})
    factory = factory.model_copy(update={"recipe_productivity": {"steel-plate": 0.1}})
    assert rates(factory) == {"steel-plate": 60 * 2 / 16 * (1 - 0.1 + 1.5 * 0.4) * (1 + 0.08 + 0.1)}


def test_chance_products_count_at_their_mean(sketch):
    key = {"M": ("centrifuge", {"recipe": "uranium-processing"})}
    factory = sketch(ONE_MACHINE, key, [("uranium-ore", 0, 0)], [("uranium-235", 3, 6), ("uranium-238", 3, 6)])
    assert rates(factory) == {"uranium-235": 5 * 0.007, "uranium-238": 5 * 0.993}


def test_a_furnace_burns_fuel(sketch):
    picture, key = ">> d. F. .. d. >>", {"F": "stone-furnace"}
    ore, coal = ("iron-ore", 0, 0, None, "left"), ("coal", 0, 0, None, "right")
    verdict = check_factory(sketch(picture, key, [ore, coal], [("iron-plate", 1, 5)]))

    assert [port.per_minute for port in verdict.inputs] == [18.75, 1.35]
    assert kinds(sketch(picture, key, [ore], [("iron-plate", 1, 5)])) == ["missing-ingredient"]


def test_a_loop_runs_only_with_a_starter(sketch):
    key = {
        "M": ("centrifuge", {"recipe": "kovarex-enrichment-process"}),
        "f": ("inserter", {"filters": ("uranium-235",)}),
    }
    picture = ">>>>. .d... M..rv ....v ...lv .f... .>>>."
    loop = sketch(picture, key, [("uranium-238", 0, 0)], [("uranium-235", 3, 6)], hand_sizes={"inserter": 3})
    seeded = loop.model_copy(update={"starter": (Charge(item="uranium-235", amount=40, x=1, y=3),)})

    assert kinds(loop) == ["starter"]
    assert check_factory(loop).max_per_minute == {"uranium-235": 0}
    assert rates(seeded) == {"uranium-235": 1}


@pytest.mark.parametrize(
    ("condition", "faults"),
    [
        (Condition("water", ">", 5000), []),
        (Condition("water", ">", 25000), ["valve"]),
        (Condition("steam", ">", 1), ["valve"]),
    ],
)
def test_a_valve_opens_only_at_a_level_that_its_tank_can_reach(sketch, condition, faults):
    key = {"T": "storage-tank", "P": ("pump", {"direction": EAST, "condition": condition})}
    factory = sketch("+T..... ....... ....P.+", key, [("water", 0, 0)], [("water", 6, 2)], [((1, 0), (4, 2), "red")])

    assert kinds(factory) == faults
    assert check_factory(factory).max_per_minute == {"water": 0 if faults else 72_000}


@pytest.mark.parametrize(("length", "faults"), [(320, []), (321, ["long-pipeline"])])
def test_a_pipeline_has_a_greatest_extent(sketch, length, faults):
    key = {"P": ("pump", {"direction": EAST})}
    assert kinds(sketch("+P." + "+" * length, key, [("water", 0, 0)], [("water", length + 2, 0)])) == faults


def test_labs_deliver_research_and_hand_packs_on(sketch):
    factory = sketch(
        ">>...... .d...... A..rA...",
        {"A": "lab"},
        [("automation-science-pack", 0, 0)],
        research=Research(packs=("automation-science-pack",), seconds=10),
        made_in_place={"research": 12},
    )
    assert rates(factory) == {"research": 12}


def test_a_silo_needs_no_way_out(sketch):
    inputs = [("processing-unit", 0, 0), ("low-density-structure", 1, 0), ("rocket-fuel", 2, 0)]
    factory = sketch("vvv ddd S..", {"S": "rocket-silo"}, inputs, made_in_place={"rocket-part": 5})
    assert rates(factory) == {"rocket-part": INSERTER / 10}


def test_drills_take_their_ore_and_their_bonus_from_the_site(sketch):
    site = Site(area=(-9, -9, 30, 30), resources=(Patch(name="stone", rects=((0, 0, 2, 2),)),), power="external")
    factory = sketch("M... ...c", {"M": ("electric-mining-drill", {"direction": EAST})}, outputs=[("stone", 3, 1)])

    assert rates(factory.model_copy(update={"site": site, "mining_productivity": 0.2})) == {"stone": 36}
    assert "no-resource" in kinds(factory.model_copy(update={"site": site.model_copy(update={"resources": ()})}))


def test_steam_engines_bound_what_their_network_can_make(sketch):
    key = {
        "O": ("offshore-pump", {"direction": NORTH}),
        "B": ("boiler", {"direction": EAST}),
        "E": ("steam-engine", {"direction": EAST}),
        "K": ("beacon", {}),
        "M": ("electric-furnace", {}),
    }
    picture = """
        ..O......K..
        ..B.E.......
        >r..........
        ............
        .........M..
        .......>r...rc
    """
    site = Site(area=(-9, -9, 30, 30), water=((2, -1, 2, -1),))
    ports = [("coal", 0, 2), ("iron-ore", 7, 5)], [("iron-plate", 13, 5)]
    one_beacon = check_factory(sketch(picture, key, *ports, site=site))
    two_beacons = check_factory(sketch(picture.replace("K..", "K..K"), key, *ports, site=site))

    assert (one_beacon.faults, one_beacon.max_per_minute) == ((), {"iron-plate": 37.5})
    assert two_beacons.max_per_minute == {"iron-plate": 0}
    assert "power" in two_beacons.bottleneck.message
