"""Proofs in exact fractions, for flows that never back up and so are linear in what is fed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction

import networkx as nx

from layoutkit.model.control import Control
from layoutkit.verify.balance.graph import BeltGraph

Shares = dict[int, Fraction]
"""How much of each source's flow an edge carries."""


def total(parts: Iterable[Shares], factor: Fraction = Fraction(1)) -> Shares:
    summed: Shares = defaultdict(Fraction)
    for shares in parts:
        for source, share in shares.items():
            summed[source] += share
    return {source: share * factor for source, share in summed.items()}


def port_shares(graph: BeltGraph, control: Control) -> dict[int, Shares] | None:
    """With each input as a source. None if priorities send items round a loop for ever."""
    sources = {edge: number for number, port in enumerate(graph.inputs) for edge in port}
    return _solve(graph, range(len(graph.forks)), sources, control)


def _solve(
    graph: BeltGraph, forks: Collection[int], sources: Mapping[int, int], control: Control
) -> dict[int, Shares] | None:
    """Gaussian elimination, one loop of forks at a time. The key `~fork` stands for all that passes through it."""
    shares: dict[int, Shares] = {edge: {source: Fraction(1)} for edge, source in sources.items()}
    for number in forks:
        fork = graph.forks[number]
        for place, edge in enumerate(fork.outs):
            part = Fraction(place == 0) if fork.prefers_out else Fraction(1, len(fork.outs))
            shares[edge] = {~number: part} if part else {}
    rows = {number: total(shares[edge] for edge in graph.forks[number].ins) for number in forks}
    loops = nx.condensation(nx.DiGraph({number: [~key for key in row if key < 0] for number, row in rows.items()}))
    for loop in reversed(list(nx.topological_sort(loops))):
        members = sorted(loops.nodes[loop]["members"])
        for number in members:
            control.check()
            rows[number] = _substituted(rows[number], rows, {~key for key in rows[number] if key < 0} - {*members})
        for number in members:
            control.check()
            back = rows[number].pop(~number, Fraction(0))
            if back == 1 and rows[number]:
                return None
            rows[number] = total([rows[number]], 1 / (1 - back)) if back != 1 else {}
            for other in (other for other in members if ~number in rows[other]):
                rows[other] = _substituted(rows[other], rows, {number})
    return {edge: _substituted(own, rows, {~key for key in own if key < 0}) for edge, own in shares.items()}


def _substituted(row: Shares, rows: Mapping[int, Shares], forks: Collection[int]) -> Shares:
    kept = {key: share for key, share in row.items() if ~key not in forks}
    return total([kept, *(total([rows[fork]], row[~fork]) for fork in forks)])


def outputs_alike(graph: BeltGraph, shares: Mapping[int, Shares]) -> bool:
    arriving = [total(shares[edge] for edge in port) for port in graph.outputs]
    return all(each == arriving[0] for each in arriving)


def never_backs_up(graph: BeltGraph, shares: Mapping[int, Shares]) -> bool:
    """With open outputs, and all inputs full."""
    full = [graph.full(port) for port in graph.inputs]
    return all(sum(full[i] * share for i, share in own.items()) <= graph.capacities[e] for e, own in shares.items())


def tail_balances(graph: BeltGraph, control: Control) -> bool:
    """Whether the forks that can never back up, and lead only to their like, balance whatever reaches them."""
    heads = {edge: number for number, fork in enumerate(graph.forks) for edge in fork.ins}
    capacity = graph.capacities
    tight = [
        number
        for number, fork in enumerate(graph.forks)
        if fork.prefers_out or sum(capacity[e] for e in fork.ins) > len(fork.outs) * min(capacity[e] for e in fork.outs)
    ]
    free = sorted(set(range(len(graph.forks))) - _upstream(graph, tight))
    given = {edge for number in free for edge in graph.forks[number].outs}
    entries = {edge: edge for edge in range(len(capacity)) if edge not in given and heads.get(edge) in {None, *free}}
    shares = _solve(graph, free, entries, control)
    return shares is not None and outputs_alike(graph, shares)


def _upstream(graph: BeltGraph, forks: Iterable[int]) -> set[int]:
    """These forks, and all that lead to them."""
    tails = {edge: number for number, fork in enumerate(graph.forks) for edge in fork.outs}
    found = set(waiting := list(forks))
    while waiting:
        fresh = {tails[edge] for edge in graph.forks[waiting.pop()].ins if edge in tails} - found
        found |= fresh
        waiting += fresh
    return found


def halves_meet(graph: BeltGraph, forwards: Mapping[int, Shares], backwards: Mapping[int, Shares]) -> bool:
    """Whether it is a front that mixes its inputs evenly, and a back that does so in reverse. That makes it unlimited.

    More on offer, or more room, never lowers the total, so it is enough that equal offers and room all pass. They do:
    the front runs freely and the back is backed up, and where they meet each belt has the same share of the total.
    """
    mixed = {edge: _even_share(shares, len(graph.inputs)) for edge, shares in forwards.items()}
    unmixed = [number for number, fork in enumerate(graph.forks) if any(mixed[e] is None for e in fork.ins)]
    front = _upstream(graph, unmixed)
    drawn = {edge: _even_share(shares, len(graph.outputs)) for edge, shares in backwards.items()}
    undrawn = [number for number, fork in enumerate(graph.forks) if any(drawn[e] is None for e in fork.outs)]
    back = _upstream(graph.reversed(), undrawn)
    between = set(range(len(graph.forks))) - front - back
    most = min(len(graph.inputs), len(graph.outputs))

    def passes(front: set[int], back: set[int]) -> bool:
        """A fork in both is where they meet."""
        ahead = {e for port in graph.inputs for e in port} | {e for n in front - back for e in graph.forks[n].outs}
        behind = {e for port in graph.outputs for e in port} | {e for n in back - front for e in graph.forks[n].ins}
        meeting = [((e,), (e,)) for e in ahead & behind] + [graph.forks[n][:2] for n in front & back]
        flows = {edge: forwards[edge] for edge in ahead} | {edge: backwards[edge] for edge in behind}
        return (
            len(flows) == len(graph.capacities)
            and all(sum(sorted(own.values())[-most:]) <= graph.capacities[edge] for edge, own in flows.items())
            and not any(graph.forks[n].prefers_out for n in front - back)
            and not any(graph.forks[n].prefers_in for n in back - front)
            and all(
                (share := _even_share(total(forwards[e] for e in ins), len(graph.inputs))) is not None
                and share == _even_share(total(backwards[e] for e in outs), len(graph.outputs))
                for ins, outs in meeting
            )
        )

    # What lies between may count as front or as back. The forks next to it can then be where the two meet.
    return passes(front | between | _firsts(graph, back), back) or passes(
        front, back | between | _firsts(graph.reversed(), front)
    )


def _firsts(graph: BeltGraph, forks: set[int]) -> set[int]:
    """Those that none of the others feeds."""
    given = {edge for number in forks for edge in graph.forks[number].outs}
    return {number for number in forks if given.isdisjoint(graph.forks[number].ins)}


def _even_share(shares: Shares, sources: int) -> Fraction | None:
    values = {shares.get(source, Fraction(0)) for source in range(sources)}
    return values.pop() if len(values) == 1 else None
