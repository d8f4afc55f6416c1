import pytest

from layoutkit import InputError, plan_factory, simulate, solve_ratios
from layoutkit.verify.simulate import Phase, simulate_factory

QUICK, HOUR = {"game": "space-age-2.0", "effort": "quick"}, 3600
PROMETHIUM, EGG = "promethium-science-pack", "biter-egg"


def test_eggs_are_shipped_only_where_nothing_else_will_do():
    assert EGG in solve_ratios(PROMETHIUM, 60, game=QUICK["game"]).inputs
    assert "quantum-processor" in solve_ratios(PROMETHIUM, 60, inputs=[EGG], game=QUICK["game"]).inputs
    assert EGG not in solve_ratios("productivity-module-3", 1, game=QUICK["game"]).inputs


def test_eggs_from_a_port_never_hatch_while_the_output_is_blocked():
    plan = plan_factory(PROMETHIUM, 60, **QUICK)
    (port,) = (port for port in plan.inputs if port.item == EGG)

    result = simulate(plan, block_seconds=2 * HOUR)

    assert result.failure is None and not result.hatched
    assert 60 < port.per_minute <= 1.25 * 60
    assert "Feed biter-egg last, evenly" in str(plan)
    assert not any("chest" in name or name == "heating-tower" for name in plan.bill)


def test_a_slow_factory_asks_for_enough_eggs_to_keep_crafting():
    plan = plan_factory(PROMETHIUM, 0.2, **QUICK)

    assert [port.per_minute for port in plan.inputs if port.item == EGG] == [pytest.approx(40 / 30, rel=0.01)]


def test_a_blocked_product_that_falls_into_eggs_is_ground_down():
    parts = ["productivity-module-2", "advanced-circuit", "processing-unit"]
    plan = plan_factory("productivity-module-3", 1, inputs=parts, **QUICK)

    result = simulate(plan, block_seconds=2 * HOUR)

    assert result.failure is None and not result.hatched
    assert plan.bill["captive-biter-spawner"] == 1 and plan.bill["recycler"] > 1


def test_machines_that_hold_eggs_may_not_wait_for_others():
    with pytest.raises(InputError, match="List nutrients under `inputs`"):
        plan_factory("raw-fish", 10, inputs=[EGG, "wood"], planet="nauvis", **QUICK)


def test_a_blocked_by_product_does_not_leave_eggs_waiting():
    plan = plan_factory("overgrowth-jellynut-soil", 1, **QUICK)
    jelly = tuple(port for port in plan.outputs if port.item == "jelly")

    result = simulate_factory(plan, phases=[Phase(6 * HOUR, jelly), Phase()])

    assert jelly and not result.hatched
