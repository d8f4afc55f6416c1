import json
import subprocess
import sys

from layoutkit.bench.site_maps import seeded_site
from layoutkit.bench.sites import run_case


def test_maps_repeat_for_a_seed_and_differ_between_seeds():
    assert seeded_site(3) == seeded_site(3) != seeded_site(4)


def test_a_case_without_a_plan_is_reported():
    outcome = run_case("bare", {"targets": {"iron-ore": 10}, "site": {"area": (0, 0, 9, 9)}})

    assert "no iron-ore" in outcome.error


def test_the_command_reports_each_case():
    command = [sys.executable, "-m", "layoutkit", "bench", "sites", "--maps", "4", "--only", "map-3", "--json"]

    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    assert result["proven"] == 1
    assert result["cases"][0]["share_of_rate"] >= 0.995
