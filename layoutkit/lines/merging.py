"""Serves lines that were to begin at ports from sources inside the factory, by splitters with priority."""

from collections.abc import Sequence
from dataclasses import replace

from layoutkit.lines import junctions
from layoutkit.lines.junctions import LEFT_IN, LEFT_OUT, OUT, RIGHT_IN, RIGHT_OUT
from layoutkit.model.layout import Layout
from layoutkit.model.scheme import Block, BlockPort, EdgePort, Line, PortFlow, Scheme, Terminal
from layoutkit.rules.throughput import TransportRates


class Builder:
    """A scheme, while it is being changed."""

    def __init__(self, scheme: Scheme, transport: TransportRates) -> None:
        self.blocks, self.lines = list(scheme.blocks), list(scheme.lines)
        self._transport, self._catalogue = transport, transport.catalogue

    def add(self, block: Block) -> int:
        self.blocks.append(block)
        return len(self.blocks) - 1


class Merger(Builder):
    """For a scheme with ordinary ports. Every source brings its items on the right lane."""

    def link(self, item: str, per_minute: float) -> Line:
        return Line((item,), self._transport.belt_for_either_lane(per_minute).name, ())

    def open_lines(self, item: str) -> tuple[list[Line], list[Line]]:
        """Takes out the lines that begin at a port of the item, and the others that end at one."""
        users = [line for line in self.lines if carried(line.source, item)]
        makers = [line for line in self.lines if carried(line.sink, item) and line not in users]
        self.lines = [line for line in self.lines if line not in users and line not in makers]
        return users, makers

    def on_one_lane(self, line: Line, link: Line) -> BlockPort:
        """Ends a line as a source. A splitter's priority holds only within a lane."""
        block = junctions.side_loads(self._catalogue.game.belts[link.belt], link.items, link.items[0], ("right",))
        number = self.add(replace(block, can_mirror=False))
        self.lines.append(replace(line, sink=BlockPort(number, RIGHT_IN)))
        return BlockPort(number, OUT)

    def merged(self, sources: Sequence[BlockPort], link: Line) -> BlockPort:
        """Each source is taken from only as far as those before it fall short."""
        end, *others = sources
        for source in others:
            block = self._splitter(link, source, outputs=1)
            ways = ((end, LEFT_IN), (source, RIGHT_IN))
            self.lines += [replace(link, source=start, sink=BlockPort(block, way)) for start, way in ways]
            end = BlockPort(block, OUT)
        return end

    def serve(self, users: Sequence[Line], sources: Sequence[BlockPort], link: Line) -> None:
        """From the sources, merged. Machines are served before ports."""
        end = self.merged(sources, link)
        *first, last = sorted(users, key=lambda line: isinstance(line.sink, EdgePort))
        for line in first:
            block = self._splitter(link, end, outputs=2)
            self.lines.append(replace(link, source=end, sink=BlockPort(block, LEFT_IN)))
            self.lines.append(replace(line, source=BlockPort(block, LEFT_OUT)))
            end = BlockPort(block, RIGHT_OUT)
        self.lines.append(replace(last, source=end))

    def _splitter(self, link: Line, beside: BlockPort, *, outputs: int) -> int:
        """It prefers its left side."""
        belt, group = self._catalogue.game.belts[link.belt], self.blocks[beside.block].group
        block = junctions.splitter(self._catalogue, belt, link.items[0], group, outputs, prefers_left=outputs > 1)
        splitter = replace(block.parts.entities[0], input_priority=None if outputs > 1 else "left")
        return self.add(replace(block, parts=Layout((splitter,))))


def carried(end: Terminal, item: str) -> float:
    """The most that a line's end passes of an item, if it is a port."""
    flow = port_flow(end, item)
    return max(flow.per_minute, flow.peak)


def port_flow(end: Terminal, item: str) -> PortFlow:
    flows = end.flows if isinstance(end, EdgePort) else ()
    return next((flow for flow in flows if flow.item == item), PortFlow(item, 0))
