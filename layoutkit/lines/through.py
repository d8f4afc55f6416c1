"""Carries every port's belt or pipe right across a factory, so that copies of it can be chained."""

from dataclasses import replace

from layoutkit.lines import junctions
from layoutkit.lines.junctions import LEFT_IN, LEFT_OUT, RIGHT_IN, RIGHT_OUT
from layoutkit.model.scheme import BlockPort, DeadEnd, EdgePort, FactoryPort, Line, PortFlow, Scheme
from layoutkit.rules.catalogue import Catalogue


def with_through_lines(scheme: Scheme, catalogue: Catalogue) -> Scheme:
    """Each port gets a twin on the far side, which has no rate. A belt that cannot simply run on gets a splitter."""
    blocks, lines, best = list(scheme.blocks), list[Line](), catalogue.belts[-1]
    for line in scheme.lines:
        enters = isinstance(line.source, EdgePort)
        port = line.source if enters else line.sink
        if not isinstance(port, EdgePort):
            lines.append(line)
            continue
        twin, through, splitter = _twin(port), Line(line.items, best.name, ()), len(blocks)
        if enters and line.sink == DeadEnd():
            lines.append(replace(line, belt=best.name, sink=twin, lift=None))
        elif line.source == DeadEnd() and all(stop.drops for stop in line.stops):
            lines.append(replace(line, belt=best.name, source=twin, lift=None))
        else:
            group = next((blocks[block].group for _, block in line.visits()), line.items[0])
            blocks.append(junctions.splitter(catalogue, best, line.items[0], group, 1 + enters, prefers_left=False))
            lines += [
                replace(through, source=port if enters else twin, sink=BlockPort(splitter, LEFT_IN)),
                replace(through, source=BlockPort(splitter, LEFT_OUT), sink=twin if enters else port),
                replace(line, source=BlockPort(splitter, RIGHT_OUT))
                if enters
                else replace(line, sink=BlockPort(splitter, RIGHT_IN)),
            ]
    nets = (
        replace(
            net,
            source=net.source or (net.sink and _twin(net.sink)),
            sink=net.sink or (net.source and _twin(net.source)),
        )
        for net in scheme.nets
    )
    return replace(scheme, blocks=tuple(blocks), lines=tuple(lines), nets=tuple(nets))


def _twin(port: FactoryPort) -> EdgePort:
    return EdgePort((PortFlow(port.flows[0].item, 0),))
