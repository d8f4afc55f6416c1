"""SAT windows keep a drawing true: lanes, inserters and the order of stops."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from layoutkit.compiled import blank
from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.request import make_request
from layoutkit.place.assemble import assemble
from layoutkit.place.fixtures import place_fixtures
from layoutkit.place.load import load
from layoutkit.place.negotiate import improve
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.snapshot import calm, restore, take
from layoutkit.place.squeeze import first_attempt
from layoutkit.place.start import Seed
from layoutkit.place.state import STATE
from layoutkit.place.tuning import DENSE
from layoutkit.place.windows import settle_windows
from layoutkit.plan.proof import prove
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve
from layoutkit.route.board import BLOCK, SURFACE


def drop_a_pole(state, layout, random):
    """Restore a layout with one claimed pole, on a tile where a belt, pipe or inserter stands."""
    restore(state, replace(layout, fixtures=layout.fixtures[:0]))
    layers = state.board.layers[:, : state.board.tiles]
    pole = np.zeros(1, layout.fixtures.dtype)
    pole["corner"] = random.choice(np.flatnonzero((layers[SURFACE] == 1) & (layers[BLOCK] == 0)))
    pole["size"], pole["port"], pole["claimed"] = 1, -1, True
    restore(state, replace(layout, fixtures=pole))


@pytest.mark.parametrize("targets", [{"logistic-science-pack": 20}, {"advanced-circuit": 10}])
def test_a_factory_still_works_after_sat_has_cleared_many_overlaps(targets):
    game, request = resolve_request(make_request(targets))
    ratios = solve(game, request)
    problem = PlacementProblem(game, request, schemes(game, request, ratios)[0])
    attempt, state, random = first_attempt(problem, DENSE, Seed(2), Control()), blank(STATE), Random(0)
    load(state, problem, attempt.start)
    DENSE.apply(state)
    layout, cleared = attempt.layout, 0

    for _ in range(30):
        drop_a_pole(state, layout, random)
        before = take(state)
        if settle_windows(state, Control()):
            assert state.board.clashes == 0
            layout, cleared = take(state), cleared + 1
        else:
            assert state.board.clashes
            assert take(state).steps.tobytes() == before.steps.tobytes()

    restore(state, replace(layout, fixtures=layout.fixtures[:0]))
    while not (place_fixtures(state) and state.board.clashes == 0):
        improve(state, 100_000, True)
    calm(state)
    assert cleared >= 5
    assert prove(game, request, ratios, assemble(replace(attempt, layout=take(state))), Control()).simulation.settled
