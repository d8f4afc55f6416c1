"""Belts and splitters as a graph. A flow is a share of the fastest belt."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import networkx as nx

from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.verify.topology.belts import LEFT, RIGHT, TILE
from layoutkit.verify.topology.read import Topology

_Lane = tuple[Tile, int]


class Fork(NamedTuple):
    """A splitter, or a place where a side-load meets a lane. Where it has a priority, the preferred edge is first."""

    ins: tuple[int, ...]
    outs: tuple[int, ...]
    prefers_in: bool = False
    prefers_out: bool = False


@dataclass(frozen=True, slots=True)
class BeltGraph:
    """Each port has an edge for each lane. Where nothing side-loads, the lanes are alike and one stands for both."""

    capacities: tuple[Fraction, ...]  # by edge
    forks: tuple[Fork, ...]
    inputs: tuple[tuple[int, ...], ...]
    outputs: tuple[tuple[int, ...], ...]
    lanes: int

    def reversed(self) -> "BeltGraph":
        """Gaps travel backwards as items travel forwards, so this graph's outputs behave as the other's inputs."""
        forks = tuple(Fork(fork.outs, fork.ins, fork.prefers_out, fork.prefers_in) for fork in self.forks)
        return BeltGraph(self.capacities, forks, self.outputs, self.inputs, self.lanes)

    def full(self, port: Iterable[int]) -> Fraction:
        return max((self.capacities[edge] for edge in port), default=Fraction(0))


def port_tiles(factory: Factory) -> tuple[list[Tile], list[Tile]]:
    """In the order of the graph's inputs and outputs."""
    return sorted({(p.x, p.y) for p in factory.inputs}), sorted({(p.x, p.y) for p in factory.outputs})


def read_graph(topology: Topology, factory: Factory) -> BeltGraph | None:
    """None unless it has inputs and outputs, and all of them are on belts."""
    inputs, outputs = port_tiles(factory)
    if not inputs or not outputs or not {*inputs, *outputs} <= topology.belts.pieces.keys():
        return None
    return _GraphReader(topology, inputs, outputs).graph()


class _Run(NamedTuple):
    """From one fork or port to the next. Of the runs at a fork, that of the lower rank is preferred."""

    tail: object
    tail_rank: int
    head: object
    head_rank: int
    speed: int


class _GraphReader:
    def __init__(self, topology: Topology, inputs: list[Tile], outputs: list[Tile]) -> None:
        self._topology, self._belts, self._inputs, self._outputs = topology, topology.belts, inputs, outputs
        sideways = any(link.kind == "side" for link in self._belts.links.values())
        self._lanes = (LEFT, RIGHT) if sideways else (LEFT,)
        self._arrivals: dict[_Lane, int] = defaultdict(int)
        for link in self._belts.links.values():
            for landing in filter(None, link.lanes):
                self._arrivals[link.target, landing.lane] += 1
        for tile in inputs:
            for lane in self._lanes:
                self._arrivals[tile, lane] += 1

    def graph(self) -> BeltGraph:
        runs = self._useful(self._runs())
        ins: dict[object, list[int]] = defaultdict(list)
        outs: dict[object, list[int]] = defaultdict(list)
        for edge in sorted(range(len(runs)), key=lambda edge: runs[edge].head_rank):
            ins[runs[edge].head].append(edge)
        for edge in sorted(range(len(runs)), key=lambda edge: runs[edge].tail_rank):
            outs[runs[edge].tail].append(edge)
        fastest = max((run.speed for run in runs), default=1)
        capacities, forks = [Fraction(run.speed, fastest) for run in runs], []
        for node in [node for node in ins if node in outs]:
            taken, given = ins[node], outs[node]
            prefers_in = len({runs[edge].head_rank for edge in taken}) > 1
            while len(taken) > 2:  # a lane with two side-loads is two forks in a row
                forks.append(Fork(tuple(taken[:2]), (len(capacities),), prefers_in=True))
                taken = [len(capacities), *taken[2:]]
                capacities.append(capacities[given[0]])
            forks.append(Fork(tuple(taken), tuple(given), prefers_in, len({runs[e].tail_rank for e in given}) > 1))
        inputs = tuple(tuple(outs["in", tile]) for tile in self._inputs)
        outputs = tuple(tuple(ins["out", tile]) for tile in self._outputs)
        return BeltGraph(tuple(capacities), tuple(forks), inputs, outputs, len(self._lanes))

    def _runs(self) -> list[_Run]:
        runs = []
        for lane in self._lanes:
            for tile in self._inputs:
                runs.append(self._follow(("in", tile), 0, tile, lane, entering=True))
            for tile, piece in self._belts.pieces.items():
                entity = self._topology.layout.entities[piece.entity]
                rank = self._rank(tile, entity.output_priority)
                # A filter for something that never comes is how players shut an output.
                is_shut = entity.filters and entity.output_priority and not rank
                if (fork := self._fork_at(tile, lane)) and not is_shut:
                    runs.append(self._follow(fork, rank, tile, lane, entering=False))
        return [run for run in runs if run]

    def _follow(self, tail: object, rank: int, tile: Tile, lane: int, *, entering: bool) -> _Run | None:
        """None at a dead end."""
        pieces, speed, position = self._belts.pieces, self._belts.pieces[tile].speed, TILE
        while True:
            piece = pieces[tile]
            speed = min(speed, piece.speed)
            if entering and (fork := self._fork_at(tile, lane)):
                side = self._topology.layout.entities[piece.entity].input_priority
                # What is on a lane already shuts a side-load out.
                return _Run(tail, rank, fork, self._rank(tile, side) if piece.kind == "splitter" else -position, speed)
            if tile in self._outputs:
                return _Run(tail, rank, ("out", tile), 0, speed)
            link = self._belts.links.get(tile)
            if link is None or (landing := link.lanes[lane]) is None:
                return None
            tile, (lane, position), entering = link.target, landing, True

    def _fork_at(self, tile: Tile, lane: int) -> object:
        piece = self._belts.pieces[tile]
        if piece.kind == "splitter":
            return "splitter", piece.entity, lane
        return ("side-load", tile, lane) if self._arrivals[tile, lane] > 1 else None

    def _rank(self, tile: Tile, preferred: str | None) -> int:
        halves = self._belts.splitters.get(self._belts.pieces[tile].entity)
        return int(bool(halves and preferred and halves[preferred == "right"] != tile))

    def _useful(self, runs: list[_Run]) -> list[_Run]:
        """The rest stay empty, or fill up and stop."""
        graph = nx.DiGraph([(run.tail, run.head) for run in runs])
        graph.add_edges_from(("source", ("in", tile)) for tile in self._inputs)
        graph.add_edges_from((("out", tile), "sink") for tile in self._outputs)
        live = nx.descendants(graph, "source") & nx.ancestors(graph, "sink")
        return [run for run in runs if run.tail in live and run.head in live]
