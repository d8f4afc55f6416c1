"""The moves of one net that are worth encoding, and their costs restated against its cheapest route.

SAT cannot add. So each move's cost is replaced by what it loses against the cheapest way on from where it starts, and
only those losses are left to minimise. For a tree, each sink in turn takes the share of the costs that it needs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from math import inf

from layoutkit.model.control import Control
from layoutkit.model.errors import TimedOutError
from layoutkit.route.sat.moves import ROOT, Move, Moves, distances, sinks_of
from layoutkit.route.task import Demand, Step

MAX_MOVES = 600_000  # about a gigabyte, once encoded


@dataclass(frozen=True, slots=True)
class Graph:
    """A route costs `least`, plus the `loss` of its moves, less the `shares` of those on the way to each sink.

    A share is negative where a move leads away from the sink. A graph with no moves has no route.
    """

    demand: Demand
    moves: Sequence[Move] = ()
    least: int = 0
    loss: Sequence[int] = ()
    shares: Sequence[Sequence[int]] = ()  # by sink, then by move; empty where there is one sink
    complete: bool = True  # no move was left out for being too dear


def graph_of(
    choices: Moves, control: Control, slack: float = inf, allows: Callable[[Step], bool] | None = None
) -> Graph:
    """Holds every route of allowed steps that costs at most `slack` more than `least`."""
    demand, sinks = choices.demand, sinks_of(choices.demand)
    moves, complete = _explore(choices, slack if len(sinks) == 1 else inf, allows, control)
    forward, backward = defaultdict(list), defaultdict(list)
    for index, move in enumerate(moves):
        forward[move.tail].append((move.head, index))
        backward[move.head].append((move.tail, index))
    if not all(sink in backward for sink in sinks):
        return Graph(demand)

    least, loss, shares = 0, [move.cost for move in moves], []
    for sink in sinks:
        control.check()
        rest = distances([sink], backward, loss.__getitem__)
        whole = rest[ROOT]
        cap = whole if len(sinks) > 1 else inf
        falls = [int(min(rest.get(m.tail, whole), cap) - min(rest.get(m.head, whole), cap)) for m in moves]
        loss = [left - (max(fall, 0) if len(sinks) > 1 else fall) for left, fall in zip(loss, falls, strict=True)]
        least += whole
        shares.append(falls)

    after = distances(sinks, backward, loss.__getitem__)
    useful = {node: [edge for edge in edges if edge[0] in after] for node, edges in forward.items()}
    before = distances([ROOT], useful, loss.__getitem__)
    live = [index for index, move in enumerate(moves) if move.head in after]
    kept = [i for i in live if before[moves[i].tail] + loss[i] + after[moves[i].head] <= slack]
    kept_shares = [[falls[i] for i in kept] for falls in shares if len(sinks) > 1]
    complete = complete and len(kept) == len(live)
    return Graph(demand, [moves[i] for i in kept], least, [loss[i] for i in kept], kept_shares, complete)


def _explore(
    choices: Moves, slack: float, allows: Callable[[Step], bool] | None, control: Control
) -> tuple[list[Move], bool]:
    """A* that goes on past the cheapest route by `slack`. Gives the moves seen, and whether they are all there are."""
    moves: list[Move] = []
    seen: set[int] = set()
    queue, limit = [(0, 0, ROOT)], inf
    while queue:
        promise, cost, node = heappop(queue)
        if node in seen:
            continue
        if promise > limit:
            return moves, False
        seen.add(node)
        if node < ROOT:
            limit = cost + slack
        if len(seen) % 256 == 0:
            control.check()
            if len(moves) > MAX_MOVES:
                raise TimedOutError("The map is too large for SAT.")
        for move in choices.leaving(node):
            if allows is None or move.step is None or allows(move.step):
                moves.append(move)
                if move.head not in seen:
                    total = cost + move.cost
                    heappush(queue, (total + choices.least_rest(move.head), total, move.head))
    return moves, True
