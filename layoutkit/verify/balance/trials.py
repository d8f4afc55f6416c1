"""Steady states from empty, for many loads at once. They can show that a property fails, never that it holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from layoutkit.model.control import Control
from layoutkit.verify.balance.graph import BeltGraph

Loads = NDArray[np.float64]
"""A row for each port, and a column for each trial."""

_MOST_SWEEPS = 3000
_SETTLED = 1e-11
_TRIALS = 96


class Trials(NamedTuple):
    """Only those that settled."""

    offered: Loads
    accepted: Loads
    delivered: Loads


def full_loads(graph: BeltGraph, ports: tuple[tuple[int, ...], ...]) -> Loads:
    return np.array([[float(graph.full(port))] for port in ports])


def random_loads(full: Loads, seed: int) -> Loads:
    """From nearly all ports off to nearly all on. In every other trial, those that are on may be part full."""
    random, shape = np.random.default_rng(seed), (len(full), _TRIALS)
    on = random.random(shape) < random.random(_TRIALS)
    loads: Loads = full * on * np.where(np.arange(_TRIALS) % 2, np.minimum(random.integers(1, 7, shape), 4) / 4, 1)
    return loads


def run_trials(graph: BeltGraph, offered: Loads, accepted: Loads, control: Control) -> Trials:
    """Each edge has what its tail offers, which only grows, and what its head accepts, which only shrinks."""
    offered, accepted = (
        np.broadcast_to(a, (len(a), max(offered.shape[1], accepted.shape[1]))) for a in (offered, accepted)
    )
    capacity = np.array([*map(float, graph.capacities), 0])[:, None]  # the last edge stands for any that is missing
    offers = np.zeros((len(capacity), offered.shape[1]))
    accepts = offers + capacity
    for values, ports, loads in ((offers, graph.inputs, offered), (accepts, graph.outputs, accepted)):
        for port, load in zip(ports, loads, strict=True):
            values[list(port)] = np.minimum(load, capacity[list(port)])
    ins = np.array([(*fork.ins, -1)[:2] for fork in graph.forks], np.int64).reshape(-1, 2).T
    outs = np.array([(*fork.outs, -1)[:2] for fork in graph.forks], np.int64).reshape(-1, 2).T
    prefers_in, prefers_out = (np.array([fork[n] for fork in graph.forks], bool)[:, None] for n in (2, 3))
    for _ in range(_MOST_SWEEPS):
        control.check()
        before = offers - accepts
        offers[outs] = np.minimum(_divided(offers[ins].sum(0), accepts[outs], prefers_out), capacity[outs])
        accepts[ins] = np.minimum(_divided(accepts[outs].sum(0), offers[ins], prefers_in), capacity[ins])
        settled = abs(offers - accepts - before).max(0) < _SETTLED
        if settled.all():
            break
    flows = np.minimum(offers, accepts)
    delivered = np.array([flows[list(port)].sum(0) / graph.lanes for port in graph.outputs])
    return Trials(offered[:, settled], accepted[:, settled], delivered[:, settled])


def _divided(amount: Loads, limits: Loads, prefers: NDArray[np.bool_]) -> Loads:
    """Each of two sides may have its due, or else what the other leaves."""
    due = np.stack([np.where(prefers, amount, amount / 2), np.where(prefers, 0, amount / 2)])
    allowed: Loads = np.maximum(due, amount - limits[::-1])
    return allowed
