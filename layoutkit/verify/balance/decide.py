"""Decides each property of a balancer: by a proof in fractions, by a load that breaks it, or by covering all loads."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from layoutkit.model.control import Control
from layoutkit.model.verdict import BalancerVerdict
from layoutkit.verify.balance.graph import BeltGraph
from layoutkit.verify.balance.program import SteadyStates
from layoutkit.verify.balance.shares import (
    Shares,
    halves_meet,
    never_backs_up,
    outputs_alike,
    port_shares,
    tail_balances,
)
from layoutkit.verify.balance.trials import Loads, Trials, full_loads, random_loads, run_trials

_NOTICED = 1e-6  # of a belt
_MOST_FORKS = 120  # in one program


class _Property(NamedTuple):
    breach: Callable[[Trials], Loads]  # by how much each trial breaks it
    want_breach: Callable[[SteadyStates], None]


_EVEN = _Property(lambda trials: np.ptp(trials.delivered, axis=0), SteadyStates.want_uneven_outputs)
_UNLIMITED = _Property(
    lambda trials: np.minimum(trials.offered.sum(0), trials.accepted.sum(0)) - trials.delivered.sum(0),
    SteadyStates.want_lost_throughput,
)


def decide_balance(graph: BeltGraph, control: Control) -> BalancerVerdict:
    backward = graph.reversed()
    forwards, backwards = port_shares(graph, control), port_shares(backward, control)
    unlimited: bool | None = True
    if not all((*graph.inputs, *graph.outputs)):
        unlimited = False
    elif forwards is None or backwards is None or not halves_meet(graph, forwards, backwards):
        offered, accepted = (full_loads(graph, ports) for ports in (graph.inputs, graph.outputs))
        unlimited = _holds(graph, _UNLIMITED, random_loads(offered, 0), random_loads(accepted, 1), control)
    return BalancerVerdict(
        inputs=len(graph.inputs),
        outputs=len(graph.outputs),
        input_balanced=_balances(backward, backwards, control),
        output_balanced=_balances(graph, forwards, control),
        throughput_unlimited=unlimited,
    )


def _balances(graph: BeltGraph, shares: dict[int, Shares] | None, control: Control) -> bool | None:
    if len(graph.outputs) == 1:
        return True
    if shares is not None and not outputs_alike(graph, shares):
        return False  # under a light load
    if (shares is not None and never_backs_up(graph, shares)) or tail_balances(graph, control):
        return True
    offered = random_loads(full_loads(graph, graph.inputs), 0)
    return _holds(graph, _EVEN, offered, full_loads(graph, graph.outputs), control)


def _holds(graph: BeltGraph, wanted: _Property, offered: Loads, accepted: Loads, control: Control) -> bool | None:
    def breaks(offered: Loads, accepted: Loads) -> bool:
        return bool((wanted.breach(run_trials(graph, offered, accepted, control)) > _NOTICED).any())

    if breaks(offered, accepted):
        return False
    if len(graph.forks) > _MOST_FORKS:
        return None
    states = SteadyStates(graph)
    wanted.want_breach(states)
    if loads := states.find(control):
        # With priorities a graph can have steady states that it never reaches from empty.
        return False if breaks(*loads) else None
    return True if states.exhausted else None
