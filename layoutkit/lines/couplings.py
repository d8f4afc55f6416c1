"""Which outputs of a flowsheet could stop each other."""

from collections.abc import Iterator

import networkx as nx

from layoutkit.lines.flowsheet import Channel, Flowsheet, given
from layoutkit.model.scheme import Coupling

_IDLE = 1e-4  # the share of a fluid that leaves at a port which only relieves it


def couplings_of(sheet: Flowsheet) -> Iterator[Coupling]:
    """One for each set of recipes with several products whose products meet further on."""
    rests = {stage: [Channel(item, -1 - stage.section) for item in stage.rest] for stage in sheet.stages}
    flows = nx.DiGraph((valve.source, valve.sink) for valve in sheet.valves)
    for stage in sheet.stages:
        flows.add_edges_from((channel, stage) for channel in stage.takes)
        flows.add_edges_from((stage, channel) for channel in (*stage.gives, *rests[stage]))
    joint = [stage for stage in sheet.stages if len(stage.gives) + len(stage.rest) > 1]
    downstream = flows.subgraph({*joint, *(node for stage in joint for node in nx.descendants(flows, stage))})
    leaving = [*sheet.surplus, *(channel for channels in rests.values() for channel in channels)]
    for together in nx.weakly_connected_components(downstream):
        reliefs = [c for c, rate in sheet.surplus.items() if c in together and rate < _IDLE * _made(sheet, c.item)]
        targets = [channel for channel in sheet.wanted if channel in together]
        surplus = [channel for channel in leaving if channel in together and channel not in reliefs]
        yield Coupling(*(tuple(dict.fromkeys(c.item for c in channels)) for channels in (targets, surplus, reliefs)))


def _made(sheet: Flowsheet, item: str) -> float:
    return sum(given(sheet.makers(channel), channel) for channel in sheet.channels() if channel.item == item)
