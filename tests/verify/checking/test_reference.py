"""Against runs of the real game, and against what players claim for their blueprints."""

import json

import pytest

from layoutkit.bench.fidelity import read_cases, set_up
from layoutkit.verify.check import check, check_factory

# One has a pole that its neighbour in the book connects; in the other, a belt stops a tile short of its last inserter.
FAULTY = {"bus45-red-green-labs.txt": ["split-power"], "bus45-red.txt": ["belt-gap"]}
FAULTY |= {"balancer-3-2-broken.txt": ["unbalanced"], "balancer-4-4-broken.txt": ["unbalanced"]}


def test_rates_agree_with_runs_of_the_real_game(shared_data):
    for case in (case for case in read_cases(shared_data) if case["kind"] == "factory"):
        verdict = check_factory(set_up(case)[0])
        for item, planned in case["planned_per_s"].items():
            error = verdict.max_per_minute[item] / 60 - case["measured"]["produced_per_s"][item]
            assert abs(error) <= 0.05 * planned, case["id"]
        assert verdict.ok == (case["outcome"] != "dead"), case["id"]


def test_players_blueprints_reach_about_what_they_claim(shared_data):
    for case in json.loads((shared_data / "players/index.json").read_text("utf-8"))["blueprints"]:
        if case["kind"] != "blueprint":
            continue
        verdict = check(shared_data / "players" / case["file"], capacity_level=7)
        assert [fault.kind for fault in verdict.faults] == FAULTY.get(case["file"], []), case["file"]
        assert any(verdict.max_per_minute.values()) or verdict.megawatts, case["file"]
        for item, claimed in (case["claimed_per_s"] or {}).items():
            if item in verdict.max_per_minute:
                assert verdict.max_per_minute[item] / 60 == pytest.approx(claimed, rel=0.1), case["file"]


def test_published_space_age_blueprints_have_no_faults(shared_data):
    for case in json.loads((shared_data / "space-age/index.json").read_text("utf-8"))["blueprints"]:
        assert check(shared_data / "space-age" / case["file"]).faults == (), case["file"]
