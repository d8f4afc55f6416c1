import json
from fractions import Fraction

import pytest

from layoutkit import Factory, load_game, plan_factory, simulate, solve_ratios, write_blueprint
from layoutkit.game.recycling import can_multiply
from layoutkit.lines.recycling.blocks import Feed, RowKind, recycler_loop
from layoutkit.lines.recycling.demand import demand_of
from layoutkit.lines.recycling.line import fewest_copies
from layoutkit.lines.recycling.passes import plan_passes
from layoutkit.lines.schemes import schemes
from layoutkit.model.factory import Port
from layoutkit.rules.poles import wired
from layoutkit.verify.check import check_factory
from layoutkit.verify.simulate import Phase, simulate_factory
from tests.specs import spec_for

FULGORA = {"game": "space-age-2.0", "planet": "fulgora"}
GAME = load_game("space-age-2.0")


def ports_of(scheme, *, leaving):
    return {flow.item for port, leaves in scheme.ports() if leaves == leaving for flow in port.flows}


def test_a_belt_of_scrap_matches_the_reference(shared_data):
    cases = json.loads((shared_data / "quality-cases.json").read_text("utf-8"))["cases"]
    expected = next(case["expected"] for case in cases if case["id"] == "scrap-yellow-belt")
    ratios = solve_ratios("holmium-ore", 9, **FULGORA)

    assert ratios.inputs == {"scrap": 900}
    assert ratios.destroyed | ratios.targets == {item: Fraction(rate) for item, rate in expected["per_min"].items()}
    assert ratios.machines["scrap-recycling"].count == Fraction(expected["recyclers"])
    assert ratios.machines["ice-recycling"].count == Fraction(expected["recyclers_to_void_the_ice"])
    without_structures = solve_ratios("holmium-ore", 9, surplus="low-density-structure", **FULGORA)
    assert without_structures.machines["steel-plate-recycling"].count == Fraction(
        expected["recyclers_to_void_the_steel"]
    )


@pytest.mark.parametrize("surplus", [None, ()])
def test_the_ratios_leave_nothing_over(surplus):
    ratios = solve_ratios("superconductor", 30, surplus=surplus, **FULGORA)

    for item in ratios.flows:
        made = sum(step.net(item) * step.count for step in ratios.machines.values())
        assert made + ratios.inputs.get(item, 0) == ratios.targets.get(item, 0), item


def test_a_plan_takes_little_more_scrap_than_the_ratios_and_recovers_from_a_blocked_output():
    plan = plan_factory("superconductor", 30, effort="quick", **FULGORA)

    assert [port.item for port in plan.outputs] == ["superconductor"]
    assert plan.simulation.consumed_per_minute["scrap"] < 1.25 * plan.ratios.inputs["scrap"]
    after = simulate(plan, block_seconds=3600)
    assert after.settled and not after.short


def test_a_lone_item_that_backs_up_stops_the_scrap():
    plan = plan_factory("holmium-ore", 3, effort="quick", **FULGORA)
    slowly = plan.model_copy(update={"outputs": [plan.outputs[0].model_copy(update={"per_minute": 1})]})

    assert simulate_factory(slowly, phases=[Phase(held=slowly.outputs)]).consumed_per_minute["scrap"] < 110


def test_only_what_is_listed_as_surplus_gets_a_port():
    scheme = schemes(spec_for("holmium-plate", 5, surplus="stone,steel", **FULGORA))[0]
    assert ports_of(scheme, leaving=True) == {"holmium-plate", "stone", "steel-plate"}
    assert ports_of(scheme, leaving=False) == {"scrap"}


def test_an_item_that_is_crafted_and_recovered_comes_of_both():
    plan = plan_factory("green circuit", 100, effort="quick", **FULGORA)
    crafted = sum(1 for machine in plan.simulation.machines if machine.recipe == "electronic-circuit")

    assert crafted and [port.item for port in plan.outputs] == ["electronic-circuit"]
    assert plan.simulation.consumed_per_minute["scrap"] < 1.25 * plan.ratios.inputs["scrap"]


def test_nothing_that_can_multiply_enters_the_loop():
    spec = spec_for("holmium-ore", 9, **FULGORA)
    demand = demand_of(spec, [spec.ratios])
    *before, last = plan_passes(demand, 1e9).belts

    assert not any(can_multiply(demand.chain[item]) for item in last)
    assert any(can_multiply(demand.chain[item]) for item in before[-1])


@pytest.mark.parametrize("pole", ["small pole", "medium pole", "substation", "legendary medium pole", "big pole"])
def test_a_loop_powers_itself_and_never_locks_under_a_full_lane(pole):
    catalogue = spec_for("holmium-ore", 9, pole=pole, **FULGORA).catalogue
    belt = catalogue.belts[-1]
    kind = RowKind("", GAME.machines["recycler"], (), belt, belt)
    block = recycler_loop(catalogue, kind, [Feed("fast-inserter")] * 9)
    start = block.openings[0]
    factory = Factory(
        game=GAME.name,
        blueprint=write_blueprint(wired(catalogue.game, block.parts), catalogue.game),
        inputs=[Port(item="steel-plate", x=start.x, y=start.y, lane="right")],
    )

    assert not {fault.kind for fault in check_factory(factory).faults} & {"unpowered", "split-power", "overlap"}
    assert simulate_factory(factory).consumed_per_minute["steel-plate"] == pytest.approx(9 * 30, rel=0.05)


def test_more_scrap_than_one_line_takes_is_split_into_parts():
    assert [fewest_copies(spec_for("holmium-ore", rate, **FULGORA)) for rate in (12, 13)] == [1, 2]
    assert fewest_copies(spec_for("gear", 5000)) == 1
