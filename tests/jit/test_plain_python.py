import os
import subprocess
import sys

import numba

from layoutkit.jit.bits import next_random

SCRIPT = """
import layoutkit

belt = {"item": "coal", "from": [0, 0, "east"], "to": [4, 0, "east"]}
pipe = {"item": "water", "tiles": [[0, 1], [4, 1]]}
print(layoutkit.route_nets({"grid": ["..#..", "....."], "nets": [belt, pipe]}).cost)
plan = layoutkit.plan_factory("sulfur", 6, inputs="petroleum-gas", effort="quick")
print(plan.simulation.delivered_per_minute["sulfur"] >= 6)
"""


def test_the_router_the_placer_and_the_simulator_run_with_the_jit_off():
    plain = os.environ | {"NUMBA_DISABLE_JIT": "1"}

    run = subprocess.run([sys.executable, "-W", "error::RuntimeWarning", "-c", SCRIPT], env=plain, capture_output=True)

    assert (run.stdout.split(), run.stderr) == ([b"14.0", b"True"], b"")


def test_random_numbers_are_the_same_compiled_as_in_plain_python():
    @numba.njit
    def after(state, steps):
        for _ in range(steps):
            state = next_random(state)
        return state >> 33

    assert [after(7, steps) for steps in range(40)] == [after.py_func(7, steps) for steps in range(40)]
