import os
import subprocess
import sys

SCRIPT = """
import layoutkit
from layoutkit.lines.schemes import schemes
from layoutkit.place.portfolio import *
from tests.specs import spec_for

belt = {"item": "coal", "from": [0, 0, "east"], "to": [4, 0, "east"]}
pipe = {"item": "water", "tiles": [[0, 1], [4, 1]]}
print(layoutkit.route_nets({"grid": ["..#..", "....."], "nets": [belt, pipe]}).cost)
spec = spec_for("sulfur", 6, inputs="petroleum-gas", effort="quick")
print(next(best_layouts([PlacementProblem(spec, schemes(spec)[0])], layoutkit.Control())).layout.area < 40)
"""


def test_the_router_the_placer_and_the_simulator_run_with_the_jit_off():
    plain = os.environ | {"NUMBA_DISABLE_JIT": "1"}

    run = subprocess.run([sys.executable, "-W", "error::RuntimeWarning", "-c", SCRIPT], env=plain, capture_output=True)

    assert (run.stdout.split(), run.stderr) == ([b"14.0", b"True"], b"")
