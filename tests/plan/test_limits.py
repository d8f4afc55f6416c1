"""Limits are checked before the work, and effort bounds it."""

import time

import pytest

from layoutkit import Control, InputError, NoSolutionError, TimedOutError, plan_factory
from layoutkit.model.simulation import Simulation
from layoutkit.plan import proof


@pytest.mark.parametrize(
    ("item", "rate", "message"),
    [
        ("iron-plate", 2_000_000, "53,334 machines, and the limit is 50,000"),
        ("utility-science-pack", 10_000, r"would have about [\d,]+ entities, and the proof takes 1,000,000"),
    ],
)
def test_what_could_not_be_proven_is_refused_before_any_design(item, rate, message):
    reports = []

    with pytest.raises(InputError, match=message):
        plan_factory(item, rate, control=Control(reports.append))

    assert not any("Squeezing" in report for report in reports)


def test_quick_effort_waits_for_at_most_two_proofs_that_never_settle(monkeypatch):
    proofs, simulate = [], proof.simulate_layout

    def never_settling(factory, *rest) -> Simulation:
        proofs.append(factory)
        return simulate(factory, *rest).model_copy(update={"settled": False})

    monkeypatch.setattr(proof, "simulate_layout", never_settling)

    with pytest.raises(NoSolutionError, match="no steady state"):
        plan_factory("green science", 20, effort="quick")
    assert 1 <= len(proofs) <= 2


def test_the_time_limit_stops_the_proof_too(monkeypatch):
    simulate, clock, ahead = proof.simulate_layout, time.monotonic, [0]

    def late(factory, *rest):
        ahead[0] = 1000
        return simulate(factory, *rest)

    monkeypatch.setattr(time, "monotonic", lambda: clock() + ahead[0])
    monkeypatch.setattr(proof, "simulate_layout", late)

    with pytest.raises(TimedOutError, match="while a layout was being proven"):
        plan_factory("green science", 20, effort="quick", time_limit=900)
