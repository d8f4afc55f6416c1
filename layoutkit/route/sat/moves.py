"""One net's choices as a graph, in plain Python: the exact solver's model of belts and pipes.

A node `4 * place + heading` is a place about to be entered. A plain pipe has a node of its own, from which a tree may
branch, and each net has a root and a sink for every end but the first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from layoutkit.grid.board import NO_BELT, NO_BELT_TUNNEL, NO_OPEN_PIPE, NO_PIPE, NO_PIPE_TUNNEL
from layoutkit.route.task import Demand, Step, Task

ROOT = -1
_PLAIN_PIPE = 1 << 32  # added to a place for the node of a plain pipe on it


class Move(NamedTuple):
    tail: int
    head: int
    cost: int
    step: Step | None = None  # what it builds
    guards: int | None = None  # a place that it leaves a belt pointing at


def sinks_of(demand: Demand) -> range:
    return range(ROOT - 1, ROOT - max(len(demand.terminals), 2), -1)


class Moves:
    """The moves that the terrain allows a net, whatever other nets do."""

    def __init__(self, task: Task, demand: Demand) -> None:
        self.demand, self._costs, self._ahead = demand, task.costs, task.terrain.ahead
        self._barred, self._base_cost = bytearray(task.terrain.barred.data), task.terrain.base_cost.data
        for place, lifted in demand.opened.items():
            self._barred[place] &= ~lifted
        self._goals = {4 * goal.place + goal.heading: goal for goal in demand.goals}
        self._sinks: dict[int, list[int]] = defaultdict(list)
        for sink, terminal in zip(sinks_of(demand), demand.terminals[1:] or demand.terminals, strict=False):
            for place in terminal:
                self._sinks[place].append(sink)
        self._stride = task.terrain.stride
        self._targets = [divmod(place, self._stride) for place in (*self._sinks, *(g.place for g in demand.goals))]

    def least_rest(self, node: int) -> int:
        """No more than it costs to get from a node to a sink."""
        if node < 0:
            return 0
        row, column = divmod(node - _PLAIN_PIPE if node >= _PLAIN_PIPE else node >> 2, self._stride)
        return min(abs(row - y) + abs(column - x) for y, x in self._targets) * self._costs.piece

    def leaving(self, node: int) -> Iterator[Move]:
        if node < ROOT:
            return
        if self.demand.is_fluid:
            yield from self._pipe_moves(node)
        elif node == ROOT:
            for start in self.demand.starts:
                yield from self._belt_moves(ROOT, *start[:4])
        else:
            yield from self._belt_moves(node, node >> 2, node & 3, True, True)

    def _belt_moves(self, tail: int, place: int, heading: int, turns: bool, digs: bool) -> Iterator[Move]:
        if self._barred[place] & NO_BELT:
            return
        plain = self._costs.piece + self._base_cost[place]
        options = [(plain, heading, 0)]
        if turns:
            options += [(plain + self._costs.curve, (heading + turn) & 3, 0) for turn in (1, 3)]
        if digs:
            # Two ends side by side never beat two plain belts.
            options += [(cost, heading, span) for cost, span in self._tunnels(place, heading) if span > 1]
        for cost, leaves, span in options:
            onto = place + (span + 1) * self._ahead[leaves]
            head, step = 4 * onto + leaves, (place, heading, leaves, span)
            if goal := self._goals.get(head):
                yield Move(tail, ROOT - 1, cost, step, onto if goal.guarded else None)
            elif not self._barred[onto] & NO_BELT:
                yield Move(tail, head, cost, step)

    def _pipe_moves(self, node: int) -> Iterator[Move]:
        if node == ROOT:
            for place in self.demand.terminals[0]:
                yield from self._plain_pipe(ROOT, place)
        elif node >= _PLAIN_PIPE:
            place = node - _PLAIN_PIPE
            yield from (Move(node, sink, 0) for sink in self._sinks.get(place, ()))
            for heading, forward in enumerate(self._ahead):
                if not self._barred[place + forward] & NO_PIPE:
                    yield Move(node, 4 * (place + forward) + heading, 0)
        else:
            place, heading = divmod(node, 4)
            yield from self._plain_pipe(node, place)
            for cost, span in self._tunnels(place, heading):
                onto = place + (span + 1) * self._ahead[heading]
                if not self._barred[onto] & NO_PIPE:
                    yield Move(node, 4 * onto + heading, cost, (place, heading, heading, span))

    def _plain_pipe(self, tail: int, place: int) -> Iterator[Move]:
        if not self._barred[place] & (NO_PIPE | NO_OPEN_PIPE):
            yield Move(tail, _PLAIN_PIPE + place, self._costs.piece + self._base_cost[place], (place, 0, 0, 0))

    def _tunnels(self, place: int, heading: int) -> Iterator[tuple[int, int]]:
        """The cost and span of each tunnel that could begin on a place."""
        no_end, no_tunnel = (NO_PIPE, NO_PIPE_TUNNEL) if self.demand.is_fluid else (NO_BELT, NO_BELT_TUNNEL)
        cost = self._costs.underground + self._base_cost[place]
        for span in range(self.demand.reach + 1):
            far = place + span * self._ahead[heading]
            if self._barred[far] & (no_tunnel << (heading & 1)):
                return
            cost += self._costs.piece
            if span and not self._barred[far] & no_end:
                yield cost + self._base_cost[far], span


def distances(
    origins: Iterable[int], edges: Mapping[int, list[tuple[int, int]]], length: Callable[[int], int]
) -> dict[int, int]:
    """Dijkstra's algorithm. `edges` gives each node's neighbours, with the index of the move that leads to each."""
    settled: dict[int, int] = {}
    queue = [(0, origin) for origin in origins]
    heapify(queue)
    while queue:
        distance, node = heappop(queue)
        if node not in settled:
            settled[node] = distance
            for other, index in edges.get(node, ()):
                if other not in settled:
                    heappush(queue, (distance + length(index), other))
    return settled
