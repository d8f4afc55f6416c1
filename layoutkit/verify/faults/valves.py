"""Pumps that wait for a level in a tank."""

import operator
from collections.abc import Iterator

from layoutkit.model.layout import Condition
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import finding
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.flow.unknowns import Unknowns

_COMPARISONS = {
    "<": operator.lt, ">": operator.gt, "=": operator.eq, "≤": operator.le, "≥": operator.ge, "≠": operator.ne,
}  # fmt: skip


def shut_valves(spread: Spread, unknowns: Unknowns) -> Iterator[tuple[int, Finding]]:
    """The pumps whose condition can never come true."""
    topology = spread.network.topology
    for index in topology.circuits:
        pump = topology.layout.entities[index]
        if (
            (test := pump.condition)
            and topology.reads_only_tanks(index)
            and not _can_hold(spread, unknowns, index, test)
        ):
            cause = f"This pump waits for {test.signal} {test.comparator} {test.constant}, which its wire never shows."
            yield (
                index,
                finding("valve", pump, f"{cause} Wire it to the tank that feeds it, and pick a level that fits."),
            )


def _can_hold(spread: Spread, unknowns: Unknowns, pump: int, test: Condition) -> bool:
    """Whether it holds at some level up to what the tanks can reach while the pump stands still."""
    network, topology = spread.network, spread.network.topology
    full = 0.0
    for tank in topology.wired_to(pump) & topology.fluids.segment_of.keys():
        node = network.segment_node(topology.fluids.segment_of[tank])
        fills = node in spread.inlets or any(network.arcs[number].mover != pump for number in network.entering[node])
        if (fills and test.signal in spread.present[node]) or node in unknowns.fed[True]:
            full += topology.game.pipes[topology.layout.entities[tank].name].fluid_boxes[0].volume
    levels = (0, full, min(full, max(0, test.constant)))
    return any(_COMPARISONS[test.comparator](level, test.constant) for level in levels)
