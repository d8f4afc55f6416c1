"""Plans with silos. Each has passed the check and the simulator by the time that it is returned."""

import pytest

from layoutkit import plan_factory
from layoutkit.scale.split import split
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


def test_the_part_of_a_large_factory_that_holds_the_pad_is_never_copied():
    parts = split(spec_for({"space science": 90, "utility science": 120}))

    copies = {next(iter(part.spec.production.targets)): part.copies for part in parts}

    assert copies["space-science-pack"] == 1 < copies["utility-science-pack"]
