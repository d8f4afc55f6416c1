"""Plan a green-circuit factory as a player would, and save it to look at and paste.

python examples/player.py [FOLDER]
"""

import sys
from pathlib import Path

from layoutkit import plan_factory, solve_ratios

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")
plates = ["iron-plate", "copper-plate"]

# The ratios come at once, and tell whether the bus can feed the factory.
print(solve_ratios("green circuit", "2/s", inputs=plates), end="\n\n")

# Leave out `effort` to spend a few seconds on making it smaller.
plan = plan_factory("green circuit", "2/s", inputs=plates, belt="yellow", effort="quick")
print(plan)

plan.save(folder)
print(f"\nOpen {folder / 'report.html'} to look it over, then import {folder / 'blueprint.txt'} into the game.")
