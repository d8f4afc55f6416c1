import pytest

from layoutkit import NotResearchedError, plan_factory, solve_ratios

BY_HAND = [
    "iron-plate", "copper-plate", "iron-gear-wheel", "automation-science-pack", "transport-belt", "inserter",
    "small-electric-pole", "stone-furnace",
]  # fmt: skip
EARLY = [*BY_HAND, "assembler 1", "long-handed-inserter"]
PLATES = ["iron-plate", "copper-plate"]


def test_a_plan_is_built_of_what_is_researched():
    plan = plan_factory("red science", 15, inputs=PLATES, unlocked=EARLY, tier="late", effort="quick")

    assert plan.bill.keys() <= {*BY_HAND, "assembling-machine-1", "long-handed-inserter"}


def test_a_locked_recipe_or_machine_is_named():
    with pytest.raises(NotResearchedError, match="The recipe steel-plate is not researched"):
        solve_ratios("steel-plate", 10, unlocked=EARLY)
    with pytest.raises(NotResearchedError, match=r"assembling-machine-\d, which is not researched"):
        plan_factory("iron-gear-wheel", 10, inputs=PLATES, unlocked=BY_HAND)


@pytest.mark.parametrize(("held", "machine"), [(2, "assembling-machine-2"), (1, "assembling-machine-1")])
def test_a_locked_building_is_used_only_as_far_as_the_inventory_goes(held, machine):
    inventory = {"assembling-machine-2": held}

    plan = plan_factory(
        "gears", 150, inputs=PLATES, unlocked=EARLY, inventory=inventory, machines="assembler 2", effort="quick"
    )

    assert {name for name in plan.bill if name.startswith("assembling")} == {machine}
    assert plan.request.inventory == inventory
