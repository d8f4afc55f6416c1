"""Plans with silos. Each has passed the check and the simulator by the time that it is returned."""

import pytest

from layoutkit import InputError, plan_factory
from layoutkit.scale.split import LARGEST_WHOLE, split
from tests.specs import spec_for

PARTS = ["processing-unit", "low-density-structure", "rocket-fuel"]


@pytest.mark.parametrize("options", [{}, {"modules": "prod 3", "seed": 1}, {"labs": True, "seed": 2}])
def test_space_science_has_one_landing_pad_on_even_tiles(options):
    plan = plan_factory("space science", 60, inputs=[*PARTS, "satellite"], effort="quick", **options)

    (pad,) = (entity for entity in plan.layout.entities if entity.name == "cargo-landing-pad")
    assert (pad.x % 2, pad.y % 2) == (0, 0)
    assert plan.bill["rocket-silo"] == 1


def test_a_rate_above_what_one_silo_can_launch_takes_two():
    fast = {"modules": "prod 3", "beacons": {"count": 12, "modules": "speed 3"}, "tier": "late"}
    plan = plan_factory("rocket-part", 140, game="space-age-2.0", inputs=PARTS, effort="quick", **fast)

    assert plan.bill["rocket-silo"] == 2


@pytest.mark.parametrize("rate", [60, 240])
def test_the_part_of_a_large_factory_that_holds_the_pad_is_never_copied(rate):
    parts = split(spec_for({"space science": rate, "utility science": 120}))

    assert [part.copies for part in parts if "satellite-landing" in part.spec.ratios.machines] == [1]
    assert max(part.spec.ratios.machine_count for part in parts) <= LARGEST_WHOLE


def test_silos_in_other_parts_all_serve_one_pad(monkeypatch):
    monkeypatch.setattr("layoutkit.scale.split.LARGEST_WHOLE", 2)

    plan = plan_factory("space science", 500, inputs=[*PARTS, "satellite"], effort="quick")

    assert (plan.bill["rocket-silo"], plan.bill["cargo-landing-pad"]) == (3, 1)


def test_labs_too_many_to_stand_in_one_piece_with_the_pad_are_refused():
    with pytest.raises(InputError, match="Supply space-science-pack through"):
        plan_factory("space science", 300, labs=True)
