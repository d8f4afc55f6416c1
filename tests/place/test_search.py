from dataclasses import replace

import pytest

from layoutkit.compiled import blank
from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity
from layoutkit.model.request import make_request
from layoutkit.place.assemble import assemble
from layoutkit.place.cut import cut, rip_broken
from layoutkit.place.districts import seats_by_district
from layoutkit.place.load import load
from layoutkit.place.negotiate import improve
from layoutkit.place.pieces import redraw
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.snapshot import calm
from layoutkit.place.squeeze import finished, first_attempt, squeezed
from layoutkit.place.start import Seed, loose_start
from layoutkit.place.state import STATE
from layoutkit.place.tuning import DENSE
from layoutkit.place.turning import turned_part
from layoutkit.plan.proof import prove
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve

REQUESTS = {
    "belts": {"targets": {"logistic-science-pack": 30}},
    "pipes": {"targets": {"plastic-bar": 240, "lubricant": 300}},
    "lifts": {"targets": {"engine-unit": 10}, "max_tunnel": 0},
    "beacons": {"targets": {"copper-cable": 900}, "tier": "late", "beacons": {"count": 6, "modules": "speed-module"}},
}


def problem_for(**fields):
    game, request = resolve_request(make_request(**fields))
    return PlacementProblem(game, request, schemes(game, request, solve(game, request))[0])


@pytest.mark.parametrize("kind", REQUESTS)
def test_the_running_cost_equals_a_recount_after_moves_undoes_and_cuts(kind):
    problem, state = problem_for(**REQUESTS[kind]), blank(STATE)
    load(state, problem, loose_start(problem, Seed(1), Control()))
    # Without history, prices stay as they are. The heat gets bad moves accepted too.
    replace(DENSE, history=0, alignment=3, temperature=40).apply(state)
    calm(state)
    for axis in (0, 1, 0, 1):
        rip_broken(state)
        assert improve(state, 150_000, False)
        running = state.board.energy, state.board.clashes

        redraw(state)

        assert running == (state.board.energy, state.board.clashes)
        cut(state, axis, 0.1, 0.5)
        redraw(state)


@pytest.mark.parametrize("kind", REQUESTS)
def test_every_layout_on_the_way_down_works(kind):
    problem = problem_for(**REQUESTS[kind])
    ratios, attempts = solve(problem.game, problem.request), [first_attempt(problem, DENSE, Seed(2), Control())]
    for seed in range(2):
        attempts.append(squeezed(attempts[-1], 300_000, seed, Control()))

    for attempt in attempts:
        assert prove(problem.game, problem.request, ratios, assemble(attempt), Control()).simulation.settled
    assert attempts[-1].layout.area < 0.8 * attempts[0].layout.area


def test_finishing_keeps_the_area_and_removes_tunnels():
    problem = problem_for(targets={"military-science-pack": 30})
    rough = squeezed(first_attempt(problem, DENSE, Seed(0), Control()), 300_000, 0, Control())

    smooth = finished(rough, 400_000, 0, Control())

    def tunnels(attempt):
        return sum(entity.tunnel is not None for entity in assemble(attempt).layout.entities)

    assert smooth.layout.area == rough.layout.area
    assert tunnels(smooth) < tunnels(rough)


def test_districts_follow_the_flow_from_the_inputs_to_the_outputs():
    problem = problem_for(targets={"stone-wall": 120})

    seats = seats_by_district(problem, 7, 6, seed=0)

    def mean_column(group):
        columns = [seat[0] for seat, block in zip(seats, problem.scheme.blocks, strict=True) if block.group == group]
        return sum(columns) / len(columns)

    assert len(set(seats)) == len(seats)
    assert mean_column("stone-brick") < mean_column("stone-wall")


def test_a_part_turns_with_its_block():
    pump = Entity("pump", 0, 3, 1, 2, Direction.SOUTH)

    assert turned_part(pump, (3, 5), 1) == Entity("pump", 0, 0, 2, 1, Direction.WEST)
    assert turned_part(pump, (3, 5), 4) == Entity("pump", 2, 3, 1, 2, Direction.SOUTH, mirror=True)
