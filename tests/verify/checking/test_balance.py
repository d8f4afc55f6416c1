"""The properties of balancers, and the agreement of the three ways in which they are decided."""

from fractions import Fraction
from random import Random

import pytest

from layoutkit import Direction, check
from layoutkit.model.control import UNWATCHED
from layoutkit.verify.balance.decide import decide_balance
from layoutkit.verify.balance.graph import BeltGraph, Fork
from layoutkit.verify.balance.program import SteadyStates

NORTH = {"direction": Direction.NORTH}


def properties(balance):
    return balance.input_balanced, balance.output_balanced, balance.throughput_unlimited


@pytest.mark.parametrize(
    ("picture", "settings", "expected"),
    [
        ("^^ S. ^^", {}, (True, True, True)),
        ("^^ S. ^^", {"input_priority": "left"}, (False, True, True)),
        ("^^ S. ^^", {"output_priority": "right"}, (True, False, True)),
        ("^^^^ S.S. .S.. .^^.", {}, (True, True, False)),  # two belts in cannot both leave by one splitter
        (".^^. .S.. S.S. ^^^^", {}, (True, True, False)),
    ],
)
def test_each_property_is_decided(sketch, picture, settings, expected):
    assert properties(check(sketch(picture, {"S": ("splitter", NORTH | settings)})).balancer) == expected


def random_graph(random, belts, splitters):
    """Each splitter takes two of the belts so far."""
    ends, forks, count = list(range(belts)), [], belts
    for _ in range(splitters):
        a, b = random.sample(range(belts), 2)
        forks.append(Fork((ends[a], ends[b]), (count, count + 1), random.random() < 0.1, random.random() < 0.1))
        ends[a], ends[b], count = count, count + 1, count + 2
    ports = (tuple((edge,) for edge in edges) for edges in (range(belts), ends))
    return BeltGraph((Fraction(1),) * count, tuple(forks), *ports, lanes=1)


def test_the_program_alone_agrees_with_the_proofs_and_trials():
    seen = set()
    for seed in range(30):
        random = Random(seed)
        graph = random_graph(random, random.randint(2, 4), random.randint(1, 6))
        found = []
        for own, want in ((graph.reversed(), "uneven_outputs"), (graph, "uneven_outputs"), (graph, "lost_throughput")):
            states = SteadyStates(own)
            getattr(states, f"want_{want}")()
            found.append(states.find(UNWATCHED) is None and states.exhausted)

        assert properties(decide_balance(graph, UNWATCHED)) == tuple(found)
        seen |= set(enumerate(found))

    assert len(seen) == 6


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("3-3", (True, True, False)),
        ("4-4", (True, True, True)),
        ("8-8", (True, True, False)),
        ("3-2-broken", (False,) * 3),
    ],
)
def test_players_balancers(shared_data, name, expected):
    assert properties(check(shared_data / "players" / f"balancer-{name}.txt").balancer) == expected
