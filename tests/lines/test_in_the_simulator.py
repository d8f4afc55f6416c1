"""Schemes that a balance of flows would accept in many wrong forms, placed and run."""

import pytest

from layoutkit.bench.products import run_trial
from layoutkit.model.request import make_request

LIQUEFACTION = ["coal-liquefaction", "heavy-oil-cracking", "light-oil-cracking", "plastic-bar"]


@pytest.mark.parametrize(
    ("targets", "options"),
    [
        pytest.param({"rocket-fuel": 5}, {}, id="two sources of one item"),
        pytest.param({"express-splitter": 1.25}, {}, id="cracking beside a surplus port"),
        pytest.param({"uranium-235": 2}, {}, id="a solid loop"),
        pytest.param({"plastic-bar": 100}, {"inputs": ["steam"], "only_recipes": LIQUEFACTION}, id="a fluid loop"),
        pytest.param({"iron-gear-wheel": 5, "automation-science-pack": 20}, {}, id="a target that is an ingredient"),
        pytest.param({"heavy-oil": 100, "petroleum-gas": 900}, {}, id="a target that is also cracked"),
        pytest.param({"radar": 0.5}, {}, id="a rare craft"),
        pytest.param({"steel-plate": 10}, {"tier": "early"}, id="burner furnaces"),
        pytest.param({"holmium-plate": 2}, {"game": "space-age-2.0"}, id="twelve products"),
    ],
)
def test_the_first_scheme_works_after_blocked_outputs_and_at_any_research(targets, options):
    trial = run_trial(make_request(targets, effort="quick", **options), replay="all")
    assert (trial.outcome, trial.reason, trial.setbacks) == ("passed", "", ())
