"""The expansion's machines and rules, in the flow check and the simulator alike."""

import pytest

from layoutkit.verify.check import check_factory
from layoutkit.verify.simulate import simulate_factory

SPACE_AGE = "space-age-2.0"


@pytest.mark.parametrize(("water", "gas", "works"), [(0, 4, True), (2, 4, True), (0, 2, False)])
def test_the_second_of_two_fluids_takes_only_the_last_of_three_ports(sketch, water, gas, works):
    pipes = "".join("+" if x in (water, gas) else "." for x in range(5))
    key = {"M": ("cryogenic-plant", {"recipe": "sulfur"})}
    inputs = [("water", water, 5), ("petroleum-gas", gas, 5)]
    factory = sketch(f"M....rc . . . . {pipes}", key, inputs, [("sulfur", 6, 0)], game=SPACE_AGE)

    assert check_factory(factory).ok == works
    assert (simulate_factory(factory).delivered_per_minute["sulfur"] > 0) == works
