import sys

import pytest

from layoutkit import InputError
from layoutkit.bench.speed import chosen_cases, time_case

_PROGRAM = """
import json, os, pathlib
cells = pathlib.Path(os.environ["LAYOUTKIT_CACHE"], "cells")
print(json.dumps({"width": 7, "height": 1 if cells.exists() else 3}))
cells.mkdir(parents=True, exist_ok=True)
"""


def test_each_case_begins_with_no_solved_cells(tmp_path):
    (case,) = chosen_cases(["quick-100"])

    timings = [time_case(case, [sys.executable, "-c", _PROGRAM], tmp_path / "cache") for _ in range(2)]

    assert [timing.area for timing in timings] == [21, 21]


def test_a_program_that_gives_no_plan_is_quoted(tmp_path):
    with pytest.raises(InputError, match=r"gave no plan.*out of order"):
        time_case(chosen_cases([])[0], [sys.executable, "-c", "raise SystemExit('out of order')"], tmp_path)


def test_an_unknown_case_is_refused_with_the_choices():
    with pytest.raises(InputError, match="quick-100"):
        chosen_cases(["quick"])
