"""Networks, their layouts, and the command."""

import json
from fractions import Fraction
from threading import Event

import pytest

from layoutkit import Control, InputError, TimedOutError, check, design_balancer, simulate
from layoutkit.balancer.synthesis import balancing_networks
from layoutkit.cli import main
from layoutkit.model.control import UNWATCHED
from layoutkit.verify.balance.decide import decide_balance
from layoutkit.verify.balance.graph import BeltGraph, Fork


def graph_of(network):
    def edges(end, number):
        return tuple(edge for edge, strand in enumerate(network.strands) if strand[end] == number)

    return BeltGraph(
        (Fraction(1),) * len(network.strands),
        tuple(Fork(edges(1, splitter), edges(0, splitter)) for splitter in range(network.splitters)),
        tuple(edges(0, ~port) for port in range(network.inputs)),
        tuple(edges(1, ~port) for port in range(network.outputs)),
        lanes=1,
    )


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (3, 2), (5, 5), (6, 7), (8, 3), (11, 13), (16, 16)])
@pytest.mark.parametrize("unlimited", [False, True])
def test_every_network_is_proven(shape, unlimited):
    for network in balancing_networks(*shape, unlimited=unlimited):
        balance = decide_balance(graph_of(network), UNWATCHED)

        assert (balance.inputs, balance.outputs, balance.input_balanced, balance.output_balanced) == (
            *shape,
            True,
            True,
        )
        assert balance.throughput_unlimited or not unlimited


@pytest.mark.parametrize(("belts", "plain", "unlimited"), [(4, 4, 6), (8, 12, 20)])
def test_networks_take_the_known_least_splitters(belts, plain, unlimited):
    counts = [balancing_networks(belts, belts, unlimited=flag)[0].splitters for flag in (False, True)]

    assert counts == [plain, unlimited]


@pytest.mark.parametrize(
    ("inputs", "outputs", "belt", "full", "area"), [(3, 2, "yellow", 1800, 36), (4, 5, "red", 7200, 110)]
)
def test_a_balancer_is_small_and_carries_its_full_rate_evenly(inputs, outputs, belt, full, area):
    balancer = design_balancer(inputs, outputs, belt=belt, effort=0.1)
    run = simulate(balancer)

    assert balancer.width * balancer.height <= area
    assert [port.per_minute for port in run.inputs] == pytest.approx([full / inputs] * inputs, rel=0.01)
    assert [port.per_minute for port in run.outputs] == pytest.approx([full / outputs] * outputs, rel=0.01)
    for ports, row in ((balancer.inputs, balancer.height - 1), (balancer.outputs, 0)):
        assert [(port.x - ports[0].x, port.y) for port in ports] == [(x, row) for x in range(len(ports))]


def test_the_command_gives_the_same_proven_blueprint_as_the_function(capsys):
    with pytest.raises(SystemExit) as end:
        main(["balancer", "4", "4", "--throughput-unlimited", "--effort", "0.05", "--json"])
    printed = json.loads(capsys.readouterr().out)

    assert end.value.code == 0
    assert {"game", "width", "height", "inputs", "outputs"} <= printed.keys()
    assert printed["blueprint"] == design_balancer(4, 4, throughput_unlimited=True, effort=0.05).blueprint
    assert check(printed["blueprint"]).balancer.throughput_unlimited


@pytest.mark.parametrize(("inputs", "outputs", "words"), [(17, 4, "past the limit of 16 inputs"), (4, 0, "0 outputs")])
def test_a_shape_past_the_limits_is_named(inputs, outputs, words):
    with pytest.raises(InputError, match=words):
        design_balancer(inputs, outputs)


def test_a_search_that_is_stopped_at_once_is_timed_out():
    cancel = Event()
    cancel.set()

    with pytest.raises(TimedOutError):
        design_balancer(8, 8, control=Control(cancel=cancel))
