import pytest

from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import compacted, finished, first_attempts
from layoutkit.place.initial.start import StartOptions, loose_start
from layoutkit.place.kernels.pieces import redraw
from layoutkit.place.local_search import local_search
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.tuning import DENSE, Tuning
from layoutkit.plan.proof import prove
from tests.specs import spec_for

REQUESTS = {
    "belts": {"targets": {"logistic-science-pack": 30}},
    "pipes": {"targets": {"plastic-bar": 240, "lubricant": 300}},
    "lifts": {"targets": {"engine-unit": 10}, "max_tunnel": 0},
    "beacons": {"targets": {"copper-cable": 900}, "tier": "late", "beacons": {"count": 6, "modules": "speed-module"}},
}


def problem_for(**fields):
    spec = spec_for(**fields)
    return PlacementProblem(spec, schemes(spec)[0])


@pytest.mark.parametrize("kind", REQUESTS)
def test_the_running_objective_equals_a_recount_after_moves_undoes_and_cuts(kind):
    problem = problem_for(**REQUESTS[kind])
    # Without history, costs stay as they are. The heat gets bad moves accepted too.
    tuning = Tuning(history_cost=0, alignment=3, temperature=40)
    with local_search(problem, tuning, loose_start(problem, StartOptions(1), Control()), 1, Control()) as search:
        board = search.state.board
        assert search.route_broken()
        for axis in (0, 1, 0, 1):
            search.optimise(150_000)
            running = board.objective, board.overlaps

            redraw(search.state)

            assert running == (board.objective, board.overlaps)
            assert search.cut(axis, 0.1, 0.5)


@pytest.mark.parametrize("kind", REQUESTS)
def test_every_layout_on_the_way_down_works(kind):
    problem = problem_for(**REQUESTS[kind])
    attempts = [next(first_attempts(problem, DENSE, StartOptions(2), Control()))]
    for seed in range(2):
        attempts.append(compacted(attempts[-1], 300_000, seed, Control()))

    for attempt in attempts:
        assert prove(problem.spec, assemble(attempt), Control()).simulation.settled
    assert attempts[-1].layout.area < 0.8 * attempts[0].layout.area


def test_finishing_keeps_the_area_and_removes_tunnels():
    problem = problem_for(targets={"military-science-pack": 30})
    rough = compacted(next(first_attempts(problem, DENSE, StartOptions(0), Control())), 300_000, 0, Control())

    smooth = finished(rough, 400_000, 0, Control())

    def tunnels(attempt):
        return sum(entity.tunnel is not None for entity in assemble(attempt).layout.entities)

    assert smooth.layout.area == rough.layout.area
    assert tunnels(smooth) < tunnels(rough)


@pytest.mark.parametrize(
    ("fields", "most"),
    [
        ({"targets": {"iron-gear-wheel": 60}, "inputs": ["iron-plate"], "seed": 1}, 18),
        ({"targets": {"electronic-circuit": 120}, "inputs": ["iron-plate", "copper-plate"], "premixed": True}, 70),
        ({"targets": {"sulfuric-acid": 1200}, "inputs": ["iron-plate", "petroleum-gas"]}, 45),
    ],
)
def test_one_run_with_no_retry_reaches_its_pinned_area(fields, most):
    problem = problem_for(**fields)
    seed = problem.spec.search.seed

    attempt = compacted(next(first_attempts(problem, DENSE, StartOptions(seed), Control())), 1_500_000, seed, Control())

    assert attempt.layout.area <= most
