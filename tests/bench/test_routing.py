"""The routing benchmark: its instances, its figures, and its protocol for other routers."""

import io
import json
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from PIL import Image

from layoutkit import RoutingProblem, route_nets
from layoutkit.bench.routing.best import digest_of, read_best
from layoutkit.bench.routing.instances import INSTANCES, plantation
from layoutkit.cli import main
from layoutkit.verify.routes import check_routes

EXAMPLE = Path(__file__).parents[2] / "examples" / "router_author.py"


@pytest.fixture
def bench(tmp_path, capsys):
    def command(*words):
        with pytest.raises(SystemExit) as end:
            main(["bench", "routing", *map(str, words), "--json", "--plot", str(tmp_path / "plot.png")])
        return end.value.code, json.loads(capsys.readouterr().out)

    return command


def test_every_instance_has_its_figures_and_the_small_ones_are_generated_as_they_were():
    best = read_best()

    assert len(INSTANCES) >= 100
    assert best.keys() == {instance.name for instance in INSTANCES}
    assert all(0 < figures.lower_bound <= figures.cost for figures in best.values())
    assert all(digest_of(i.problem()) == best[i.name].digest for i in INSTANCES if i.size <= 16)


@pytest.mark.parametrize("seed", range(5))
def test_what_was_planted_solves_its_problem(seed):
    planted = plantation(16, 6, 3, Random(seed))

    assert check_routes(RoutingProblem.model_validate(planted.problem(walls=0.5)), planted.entities).ok


def test_the_default_method_is_near_the_proven_optima_and_solves_more_than_the_baseline(bench, tmp_path):
    status, result = bench("*-10-*", "factory-16", "maze-16", "--router", "baseline", "--router", "auto")
    baseline, default = (row for row in result["summary"] if row["family"] == "all")

    assert status == 0
    assert baseline["solved"] < default["solved"] == default["instances"]
    assert default["proven"] >= 10
    assert 0 <= default["gap_to_optimum"] <= 2
    assert Image.open(io.BytesIO((tmp_path / "plot.png").read_bytes())).format == "PNG"


def test_the_example_router_is_scored_through_the_command_protocol(bench):
    _, result = bench("closed-maze-16", "crossing-8-2-0", "--command", f'"{sys.executable}" "{EXAMPLE}"')
    maze, crossing = result["scores"]

    assert maze["cost"] >= maze["best_known"]
    assert crossing["cost"] is None


def test_the_example_router_solves_its_own_sample_when_given_nothing():
    done = subprocess.run([sys.executable, EXAMPLE], input="", capture_output=True, text=True, check=True)

    assert len(json.loads(done.stdout)["entities"]) == 7


def test_answers_in_files_are_judged_not_trusted(bench, tmp_path):
    bench("crossing-8-2", "--export", tmp_path / "problems")
    good, bad, _ = sorted((tmp_path / "problems").iterdir())
    answer = route_nets(good).model_dump(mode="json") | {"cost": 1, "lower_bound": 1000}
    for path in (good, bad):
        (tmp_path / path.name).write_text(json.dumps(answer), encoding="utf-8")

    _, result = bench("crossing-8-2", "--solutions", tmp_path)
    right, wrong, missing = result["scores"]

    assert right["cost"] == right["best_known"]
    assert (wrong["cost"], missing["cost"]) == (None, None)
    assert "Net" in wrong["fault"]
    assert "Cannot read" in missing["fault"]


def test_a_router_that_crashes_scores_nothing_and_its_last_words_are_kept(bench):
    _, result = bench("dense-8-*-0", "--command", f'"{sys.executable}" -c "1/0"')

    assert "ZeroDivisionError" in result["scores"][0]["fault"]


@pytest.mark.parametrize(
    "words", [["spirals"], ["maze-16", "--router", "mine"], ["maze-16", "--command", "no-such-router"]]
)
def test_bad_options_exit_with_2(bench, words):
    assert bench(*words)[0] == 2
