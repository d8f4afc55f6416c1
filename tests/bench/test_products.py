import json
import subprocess
import sys

from layoutkit.bench.product_cases import products_of, request_for
from layoutkit.game.load import load_game
from tests.specs import spec_for


def test_the_base_game_has_190_products():
    assert len(products_of(load_game("base-2.0"))) == 190


def test_rates_follow_the_seed_and_need_3_to_60_machines():
    requests = [request_for(["inserter"], (3, 60), seed) for seed in (0, 0, 1, 2, 3)]
    assert requests[0] == requests[1]
    assert len({request.targets["inserter"] for request in requests}) == 4
    assert all(3 <= spec_for(request).ratios.machine_count <= 60 for request in requests)


def test_the_command_counts_plans_and_refusals_apart():
    words = ["bench", "products", "pipe", "biter-egg", "--game", "space-age-2.0", "--most-machines", "4", "--json"]
    run = subprocess.run([sys.executable, "-m", "layoutkit", *words], capture_output=True, check=True)
    result = json.loads(run.stdout)
    assert (result["passed"], result["failed"], result["refused"]) == (1, 0, 1)
