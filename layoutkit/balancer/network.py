"""Networks of splitters, before they have a place on the ground, and the ways to put them together."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np


class Strand(NamedTuple):
    """A belt between two splitters. A negative end is a port: `~0` is the first input as a tail, or output as a head.

    Strands of one `group` carry the same, so they may swap their tails.
    """

    tail: int
    head: int
    group: int = 0


@dataclass(frozen=True, slots=True)
class SplitterNetwork:
    inputs: int
    outputs: int
    splitters: int
    strands: tuple[Strand, ...]

    def reversed(self) -> "SplitterNetwork":
        strands = tuple(Strand(head, tail, group) for tail, head, group in self.strands)
        return SplitterNetwork(self.outputs, self.inputs, self.splitters, strands)

    def feeding(self, head: int) -> list[Strand]:
        return [strand for strand in self.strands if strand.head == head]

    def leaving(self, tail: int) -> list[Strand]:
        return [strand for strand in self.strands if strand.tail == tail]


def straight(belts: int) -> SplitterNetwork:
    return SplitterNetwork(belts, belts, 0, tuple(Strand(~port, ~port) for port in range(belts)))


def side_by_side(a: SplitterNetwork, b: SplitterNetwork) -> SplitterNetwork:
    groups = 1 + max(strand.group for strand in a.strands)
    moved = (
        Strand(
            tail + (a.splitters if tail >= 0 else -a.inputs),
            head + (a.splitters if head >= 0 else -a.outputs),
            group + groups,
        )
        for tail, head, group in b.strands
    )
    return SplitterNetwork(a.inputs + b.inputs, a.outputs + b.outputs, a.splitters + b.splitters, (*a.strands, *moved))


def in_series(a: SplitterNetwork, b: SplitterNetwork) -> SplitterNetwork:
    """The belts between the two keep the groups that they have in `a`."""
    both = side_by_side(a, b)
    firsts, seconds = both.strands[: len(a.strands)], both.strands[len(a.strands) :]
    seconds = tuple(s if s.head >= 0 else s._replace(head=s.head + a.outputs) for s in seconds)
    onward = {s.tail + a.inputs: s.head for s in seconds if s.tail < 0}
    joined = (s if s.head >= 0 else s._replace(head=onward[s.head]) for s in firsts)
    return SplitterNetwork(a.inputs, b.outputs, both.splitters, (*joined, *(s for s in seconds if s.tail >= 0)))


def looped(network: SplitterNetwork, loops: int) -> SplitterNetwork:
    """With its last outputs led back to its last inputs."""
    inputs, outputs = network.inputs - loops, network.outputs - loops
    back = {s.tail + inputs - outputs: s.head for s in network.strands if s.tail <= ~inputs}
    strands = (s._replace(head=back[s.head]) if s.head <= ~outputs else s for s in network.strands if s.tail > ~inputs)
    return SplitterNetwork(inputs, outputs, network.splitters, tuple(strands))


def grouped(network: SplitterNetwork) -> SplitterNetwork:
    """With a group for each mixture of the inputs that a belt carries while nothing backs up. Inputs are one group."""
    passes = np.eye(network.splitters)
    fed = np.zeros((network.splitters, network.inputs))
    for tail, head, _ in network.strands:
        if head >= 0 and tail >= 0:
            passes[head, tail] -= 0.5
        elif head >= 0:
            fed[head, ~tail] = 1
    mixtures = [tuple(row) for row in np.rint(np.linalg.solve(passes, fed) * 1e7 + 0.1).tolist()]
    strands = (s._replace(group=0 if s.tail < 0 else 1 + mixtures.index(mixtures[s.tail])) for s in network.strands)
    return replace(network, strands=tuple(strands))


def simplified(network: SplitterNetwork) -> SplitterNetwork:
    """Grouped, and without the splitters whose two inputs are alike already."""
    network = grouped(network)
    for splitter in range(network.splitters):
        groups = [strand.group for strand in network.feeding(splitter)]
        if len(groups) == 2 and groups[0] == groups[1] != 0:
            return simplified(bypassed(network, splitter))
    return network


def bypassed(network: SplitterNetwork, splitter: int) -> SplitterNetwork:
    """Two belts pass where a splitter was. They have the groups of its outputs."""
    pairs = zip(network.feeding(splitter), network.leaving(splitter), strict=True)
    through = [after._replace(tail=before.tail) for before, after in pairs]
    kept = [*(strand for strand in network.strands if splitter not in strand[:2]), *through]
    strands = (Strand(tail - (tail > splitter), head - (head > splitter), group) for tail, head, group in kept)
    return replace(network, splitters=network.splitters - 1, strands=tuple(strands))


def paired_outputs(network: SplitterNetwork) -> SplitterNetwork:
    """With its outputs numbered so that those of one splitter come first, and next to each other."""
    ports = [strand for strand in network.strands if strand.head < 0]
    tails = [strand.tail for strand in ports]
    order = sorted(ports, key=lambda strand: (-tails.count(strand.tail), strand.tail))
    number = {strand.head: ~place for place, strand in enumerate(order)}
    return replace(network, strands=tuple(s._replace(head=number.get(s.head, s.head)) for s in network.strands))
