import pytest

from layoutkit import InfeasibleError, InputError, Plan, Simulator, check, plan_factory, simulate
from layoutkit.lines.schemes import schemes
from layoutkit.scale.split import is_large
from tests.specs import spec_for

SCIENCE, HOUR = "agricultural-science-pack", 3600
QUICK = {"game": "space-age-2.0", "effort": "quick"}


@pytest.fixture(scope="module")
def science():
    return plan_factory(SCIENCE, 30, **QUICK)


def test_science_states_its_starter_its_freshness_and_what_it_really_takes(science, tmp_path):
    (port,) = (port for port in science.outputs if port.item == SCIENCE)

    assert {charge.item for charge in science.starter} == {"nutrients", "pentapod-egg"}
    assert 0.7 < port.freshness <= science.simulation.freshness[SCIENCE]
    for port in science.inputs:
        assert 1 < port.per_minute / science.ratios.inputs[port.item] <= 1.25
    science.save(tmp_path)
    assert "% fresh" in str(Plan.load(tmp_path)) and not check(science).notes


def test_science_recovers_from_an_hour_of_blocked_outputs_and_no_egg_hatches(science):
    result = simulate(science, block_seconds=HOUR)

    assert result.failure is None and not result.hatched
    assert result.delivered_per_minute[SCIENCE] >= 30


def test_without_its_starter_nothing_is_made(science):
    assert {fault.kind for fault in check(science.model_copy(update={"starter": ()})).faults} == {"starter"}


def test_spoilage_on_an_input_belt_does_not_plug_it(science):
    simulator, fruit = Simulator(science), next(port for port in science.inputs if port.item == "yumako")
    for _ in range(60):
        simulator.take((fruit.x, fruit.y), "yumako", 2)
        simulator.put((fruit.x, fruit.y), "spoilage", 2)
        simulator.advance(10)
    before = simulator.delivered[SCIENCE]

    simulator.advance(600)

    assert simulator.delivered[SCIENCE] - before > 0.97 * 300


def test_fuel_stays_alive_while_the_outputs_are_blocked():
    plan = plan_factory("yumako-mash", 600, **QUICK)
    simulator = Simulator(plan)
    simulator.block_outputs()
    simulator.advance(HOUR)
    before = simulator.produced["nutrients"]

    simulator.advance(600)

    assert simulator.produced["nutrients"] - before > 500


def test_the_last_breeder_is_fed_no_faster_than_it_must_be():
    scheme = schemes(spec_for(SCIENCE, 60, inputs="bioflux", **QUICK))[0]

    metered = {s.block for line in scheme.lines if line.items == ("nutrients",) for s in line.stops if s.hand_limit}
    assert [block.group for block in scheme.blocks if block.parts.entities[0].recipe].count("pentapod-egg") == 4
    assert [scheme.blocks[block].group for block in metered] == ["pentapod-egg"]


def test_a_larger_factory_comes_in_parts_so_that_its_belts_stay_short():
    assert is_large(spec_for(SCIENCE, 400, **QUICK)) and not is_large(spec_for(SCIENCE, 100, **QUICK))


def test_a_supply_that_only_the_ratios_could_live_on_is_refused():
    with pytest.raises(InfeasibleError, match="With what spoils and what is burnt"):
        plan_factory("yumako-mash", 300, supply={"yumako": 103}, **QUICK)


@pytest.mark.parametrize(
    ("item", "options", "message"),
    [
        ("pentapod-egg", {}, "at an output would hatch"),
        ("captive-biter-spawner", {}, "at an output would hatch"),
        ("biolab", {}, "Plan uranium-235 by itself"),
        ("bioflux", {"filters": False}, "not laid out without `filters`"),
        (SCIENCE, {"labs": True}, "worth its freshness"),
    ],
)
def test_what_cannot_be_made_safe_is_refused(item, options, message):
    with pytest.raises(InputError, match=message):
        plan_factory(item, 10, **QUICK, **options)
