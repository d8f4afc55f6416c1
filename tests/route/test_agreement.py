"""The two solvers, and brute force, agree on small random problems, and the judge accepts all that they lay."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest

from layoutkit import InputError, RoutingProblem
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity
from layoutkit.verify.routes import check_routes
from tests.route.maps import bare_problem, belt, cluttered_problem, routed

both_kinds = pytest.mark.parametrize("make", [bare_problem, cluttered_problem])


def solvable(make, nets, count):
    """So many problems that have routes, and those without that come up on the way, each with SAT's answer."""
    random = Random(nets)
    while count:
        fields = make(random, nets)
        with suppress(InputError):
            exact = routed(**fields, method="sat")
            count -= exact.solved
            yield fields, exact


@both_kinds
def test_astar_at_weight_1_is_exact_for_one_net_with_two_ends(make):
    for fields, exact in solvable(make, 1, 80):
        if len(fields["nets"][0].get("tiles", ())) < 3:
            assert routed(**fields, method="astar", weight=1).cost == exact.cost, fields


@both_kinds
@pytest.mark.parametrize("nets", [2, 3])
def test_the_default_method_agrees_with_sat_on_several_nets(make, nets):
    for fields, exact in solvable(make, nets, 24 // nets):
        default = routed(**fields)

        assert exact.status in ("optimal", "infeasible")
        assert default.solved == exact.solved, fields
        assert default.status == "infeasible" or default.lower_bound <= exact.cost <= default.cost, fields


def every_belt(tiles, tile, heading, pieces=()):
    """Each chain of belts and tunnels that begins on a tile, legal or not."""
    if tile in tiles:
        for way in (heading, heading.turned(1), heading.turned(-1)):
            longer = (*pieces, Entity("transport-belt", *tile, direction=way))
            yield longer
            yield from every_belt(tiles - {tile}, way.ahead(tile), way, longer)
        for far in tiles & {heading.ahead(tile, span) for span in (1, 2, 3)}:
            ends = (
                Entity("underground-belt", *at, direction=heading, tunnel=end)
                for at, end in ((tile, "input"), (far, "output"))
            )
            longer = (*pieces, *ends)
            yield longer
            yield from every_belt(tiles - {tile, far}, heading.ahead(far), heading, longer)


@pytest.mark.parametrize("seed", range(25))
def test_sat_finds_the_cheapest_belt_that_the_judge_accepts(seed):
    random = Random(seed)
    start, stop, *others = random.sample(list(product(range(4), range(3))), 9)
    free, out, end = {start, stop, *others}, random.choice(list(Direction)), random.choice(list(Direction))
    grid = ["".join("#."[(x, y) in free] for x in range(4)) for y in range(3)]
    fields = {"grid": grid, "nets": [belt([*start, out], [*stop, end])], "costs": {"underground": 0.5}}
    problem = RoutingProblem.model_validate(fields)

    chains = (chain for chain in every_belt(free, start, out) if (chain[-1].x, chain[-1].y) == stop)
    costs = [verdict.cost for chain in chains if (verdict := check_routes(problem, chain)).ok]

    assert routed(**fields, method="sat").cost == min(costs, default=None)


@pytest.mark.parametrize("seed", range(6))
def test_sat_finds_the_smallest_tree_of_plain_pipes(seed):
    tiles = Random(seed).sample(list(product(range(4), range(3))), 12)
    fields = {"grid": ["...."] * 3, "nets": [{"item": "water", "tiles": tiles[:4]}], "max_pipe_tunnel": 0}
    problem = RoutingProblem.model_validate(fields)

    subsets = (
        [tile for tile, used in zip(tiles, (1,) * 4 + bits, strict=True) if used] for bits in product((0, 1), repeat=8)
    )
    trees = (
        subset for subset in sorted(subsets, key=len) if check_routes(problem, [Entity("pipe", *t) for t in subset]).ok
    )

    assert routed(**fields, method="sat").cost == len(next(trees))
