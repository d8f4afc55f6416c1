"""Frees a row of machines from the need to drop on one lane."""

from dataclasses import replace

from layoutkit.lines import junctions
from layoutkit.lines.junctions import LEFT_IN, OUT, RIGHT_IN
from layoutkit.model.scheme import BlockPort, DeadEnd, EdgePort, Line, Scheme
from layoutkit.rules.catalogue import Catalogue

_FEWEST_MACHINES = 3


def with_side_loads(scheme: Scheme, catalogue: Catalogue) -> Scheme:
    """Where several machines fill one lane of a two-item belt, each item gets a belt of its own, and the two meet.

    The machines may then stand on both sides of theirs.
    """
    blocks, lines = list(scheme.blocks), list[Line]()
    for line in scheme.lines:
        drops = [[stop for stop in line.stops if stop.drops and stop.lane == lane] for lane in ("left", "right")]
        if len(line.items) != 2 or max(len({stop.block for stop in own}) for own in drops) < _FEWEST_MACHINES:
            lines.append(line)
            continue
        entering = line.source.flows if isinstance(line.source, EdgePort) else ()
        for item, own, way in zip(line.items, drops, (LEFT_IN, RIGHT_IN), strict=True):
            flows = tuple(replace(flow, lane=None) for flow in entering if flow.item == item)
            stops, source = tuple(replace(stop, lane=None) for stop in own), EdgePort(flows) if flows else DeadEnd()
            lines.append(Line((item,), line.belt, stops, source, BlockPort(len(blocks), way)))
        takes = tuple(stop for stop in line.stops if not stop.drops)
        lines.append(replace(line, stops=takes, source=BlockPort(len(blocks), OUT)))
        belt, group = catalogue.game.belts[line.belt], blocks[takes[0].block].group
        blocks.append(junctions.side_loads(belt, line.items, group, ("left", "right")))
    return replace(scheme, blocks=tuple(blocks), lines=tuple(lines))
