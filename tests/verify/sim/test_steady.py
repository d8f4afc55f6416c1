"""The steady state is the one that lasts, however long it takes to show."""

from threading import Event

import pytest

from layoutkit import Charge, Control, Direction, Simulator, plan_factory, simulate
from layoutkit.model.errors import TimedOutError
from layoutkit.model.layout import Condition
from layoutkit.verify.sim import steady
from layoutkit.verify.simulate import simulate_factory

NORTH, EAST, SOUTH, WEST = Direction
IRON, GEAR, U235, U238 = "iron-plate", "iron-gear-wheel", "uranium-235", "uranium-238"


def close(rate):
    return pytest.approx(rate, rel=0.003)


@pytest.fixture(params=["as it is", "jumping early"])
def any_pace(request, monkeypatch):
    if request.param == "jumping early":
        monkeypatch.setattr(steady, "_EXACT_WORK", (0, 0))


def test_shares_say_who_is_starved_and_who_is_blocked(sketch):
    key = {"A": GEAR, "B": "copper-cable", "f": ("fast-inserter", {"direction": WEST})}
    picture = "crA..rc ....... ....... cfB..rc"
    factory = sketch(picture, key, [(IRON, 0, 0), ("copper-plate", 0, 3)], [(GEAR, 6, 0), ("copper-cable", 6, 3)])

    gears, cable = simulate_factory(factory).machines

    inserter = 3600 / 70 / 2 / 90
    assert (gears.working, gears.starved, gears.lacks) == (
        pytest.approx(inserter, abs=0.02),
        pytest.approx(1 - inserter, abs=0.02),
        IRON,
    )
    assert cable.working == pytest.approx(inserter, abs=0.02)
    assert cable.blocked > 0.6


def test_a_rare_product_comes_at_its_expected_value(sketch):
    key = {"C": ("centrifuge", {"recipe": "uranium-processing"})}

    result = simulate_factory(sketch("crC..rc", key, [("uranium-ore", 0, 0)], [(U235, 6, 0), (U238, 6, 0)]))

    assert result.delivered_per_minute == {U235: close(5 * 0.007), U238: close(5 * 0.993)}


def test_a_product_that_takes_half_an_hour_apiece_is_read_closely(sketch):
    key = {"C": ("centrifuge", {"recipe": "uranium-processing"}), "A": ("centrifuge", {"recipe": "nuclear-fuel"})}
    key |= {"i": ("inserter", {"filters": (U238,)})}
    picture = "crC..rA..rc ........... ........... ...i..u.... ...c..c...."
    inputs = [("uranium-ore", 0, 0), ("rocket-fuel", 6, 4)]

    result = simulate_factory(sketch(picture, key, inputs, [("nuclear-fuel", 10, 0), (U238, 3, 4)]))

    assert result.delivered_per_minute["nuclear-fuel"] == close(5 * 0.007)


@pytest.mark.parametrize("store", ["c", ">" * 40])
def test_a_by_product_that_only_piles_up_stops_the_factory_in_the_end(sketch, any_pace, store):
    key = {"C": ("centrifuge", {"recipe": "uranium-processing"})}
    key |= {sign: ("inserter", {"direction": WEST, "filters": (item,)}) for sign, item in (("i", U235), ("j", U238))}
    factory = sketch(f"crC..i{store} ....... .....jc", key, [("uranium-ore", 0, 0)], [(U238, 6, 2)])

    result = simulate_factory(factory)

    assert (result.delivered_per_minute, result.settled) == ({U238: 0}, True)
    assert result.machines[0].blocked == 1


def test_a_stock_does_not_pass_for_a_supply(sketch, any_pace):
    starter = (Charge(item=IRON, amount=3000, x=2, y=0),)
    key = {"A": GEAR, "f": ("fast-inserter", {"direction": WEST})}
    factory = sketch("crcfA..fc", key, [(IRON, 0, 0)], [(GEAR, 8, 0)], starter=starter)

    assert simulate_factory(factory).delivered_per_minute[GEAR] == close(3600 / 70 / 2)


def test_a_valve_opens_when_its_tank_has_filled(sketch, any_pace):
    pump = {"direction": SOUTH, "condition": Condition("lubricant", ">", 20_000)}
    key = {"P": ("chemical-plant", {"recipe": "lubricant"}), "T": "storage-tank", "V": ("pump", pump)}
    key["S"] = "substation"
    picture = "+.... P..*. ..... ..... T..S. ..... ..... ..V.. ..... ..+.."
    factory = sketch(picture, key, [("heavy-oil", 0, 0)], [("lubricant", 2, 9)], [((0, 4), (2, 7), "red")])

    result = simulate_factory(factory)

    assert result.delivered_per_minute["lubricant"] == close(600)
    assert result.warmup_seconds == pytest.approx(2000, rel=0.15)


def test_items_on_a_long_belt_are_waited_for(sketch):
    factory = sketch(
        "cr" + "[....]" * 40 + "rc", None, outputs=[(IRON, 243, 0)], starter=(Charge(item=IRON, amount=1, x=0, y=0),)
    )

    assert simulate_factory(factory).simulated_seconds > 240 / 1.875


@pytest.mark.parametrize(("charge", "rate"), [(0, 0), (80, 1)])
def test_a_loop_runs_only_on_its_starter_charge(any_pace, charge, rate):
    plan = plan_factory(U235, 1, inputs=[U238], effort="quick")
    factory = plan.model_copy(update={"starter": plan.starter if charge else ()})

    assert (simulate_factory(factory).delivered_per_minute[U235] >= 0.995) == bool(rate)


@pytest.fixture(scope="module")
def plan():
    return plan_factory("logistic-science-pack", 45, effort="quick")


def test_the_reading_matches_a_long_plain_run(plan, any_pace):
    simulator = Simulator(plan)
    simulator.advance(30_000)
    before = simulator.produced
    simulator.advance(6_000)

    long_run = {item: (total - before[item]) / 100 for item, total in simulator.produced.items() if total}

    assert simulate_factory(plan).produced_per_minute == pytest.approx(long_run, rel=0.005)


def test_the_rate_holds_from_the_end_of_the_warm_up(plan):
    result, simulator = simulate_factory(plan), Simulator(plan)
    simulator.advance(result.warmup_seconds)
    (before,) = simulator.delivered.values()
    simulator.advance(600)

    (after,), (rate,) = simulator.delivered.values(), result.delivered_per_minute.values()

    assert before < 0.9 * rate * result.warmup_seconds / 60
    assert after - before > 0.97 * 10 * rate


def test_a_factory_recovers_from_blocked_outputs(plan):
    result = simulate(plan, block_seconds=600)

    assert result.delivered_per_minute == close(simulate_factory(plan).delivered_per_minute)
    assert result.simulated_seconds > 600


def test_a_run_that_is_cancelled_before_it_delivers_gives_no_result(plan):
    cancel = Event()
    cancel.set()

    with pytest.raises(TimedOutError):
        simulate_factory(plan, Control(cancel=cancel))
