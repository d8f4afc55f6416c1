"""Works out networks that balance, with few splitters.

While nothing backs up, a splitter with two outputs gives each the mean of its inputs. So a network of such splitters
never overloads a belt, and it balances if each input reaches each output alike. With as many inputs as outputs, the
same then holds backwards, which makes it draw on its inputs alike whatever follows it.
"""

from collections import defaultdict
from functools import cache
from itertools import combinations, product

from ortools.sat.python import cp_model

from layoutkit.balancer.network import (
    SplitterNetwork,
    Strand,
    bypassed,
    grouped,
    in_series,
    looped,
    paired_outputs,
    side_by_side,
    simplified,
    straight,
)

_SCALES = (1, 2, 4)  # how finely the loads on a mixer's belts may differ
_KEPT = 3  # networks of each size


def balancing_networks(inputs: int, outputs: int, *, unlimited: bool = False) -> list[SplitterNetwork]:
    """Networks of equally few splitters that are input- and output-balanced, and carry their full rate."""
    if inputs > outputs:
        return [network.reversed() for network in balancing_networks(outputs, inputs, unlimited=unlimited)]
    networks = list(_squares(inputs))
    if inputs < outputs:
        spreader = grouped(_spreader(inputs, outputs))
        networks = [in_series(square, spreader) for square in networks]
    is_tree = inputs == 1 and outputs.bit_count() == 1  # no loop competes with the input, so nothing can limit it
    if unlimited and not is_tree:
        networks = _fewest([_mirrored(network, square) for network, square in product(networks, _squares(outputs))])
    return networks


def _mirrored(network: SplitterNetwork, square: SplitterNetwork) -> SplitterNetwork:
    """A balancer and then a reversed one are throughput-unlimited (Couëtoux, Gastaldi and Naves, arXiv 2404.05472).

    Where they meet, one splitter does for two that are joined by both their belts.
    """
    whole = in_series(paired_outputs(network), paired_outputs(square).reversed())
    for splitter in reversed(range(network.splitters, whole.splitters)):
        tails = [strand.tail for strand in whole.feeding(splitter)]
        if tails[0] == tails[1] and 0 <= tails[0] < network.splitters:
            whole = bypassed(whole, splitter)
    return whole


@cache
def _squares(belts: int) -> tuple[SplitterNetwork, ...]:
    """Balancers with as many outputs as inputs: two smaller ones that are mixed, or a larger one with loops."""
    if belts == 1:
        return (straight(1),)
    parts = range(1, belts // 2 + 1) if belts.bit_count() > 1 else [belts // 2]
    found = [
        in_series(side_by_side(_squares(part)[0], _squares(belts - part)[0]), _mixer(part, belts))
        for part in reversed(parts)
    ]
    if loops := (1 << (belts - 1).bit_length()) - belts:
        found.append(looped(_squares(belts + loops)[0], loops))
    return tuple(_fewest([simplified(network) for network in found]))


def _fewest(networks: list[SplitterNetwork]) -> list[SplitterNetwork]:
    least = min(network.splitters for network in networks)
    return [network for network in networks if network.splitters == least][-_KEPT:]


def _spreader(inputs: int, outputs: int) -> SplitterNetwork:
    """Shares equal belts among more. It is a mixer whose other inputs are left empty."""
    mixer = _mixer(inputs, outputs)
    return SplitterNetwork(inputs, outputs, mixer.splitters, tuple(s for s in mixer.strands if s.tail > ~inputs))


@cache
def _mixer(first: int, belts: int) -> SplitterNetwork:
    """Makes all belts alike, given that the `first` few are alike and so are the rest.

    A belt is known by its share of the first kind. Any belt may then feed any splitter that wants that share.
    """
    plans = [(len(pairs), scale, pairs) for scale in _SCALES[:2] if (pairs := _averagings(first, belts, scale))]
    _, scale, pairs = min(plans) if plans else (0, _SCALES[-1], _averagings(first, belts, _SCALES[-1]))
    tails, heads = defaultdict(list), defaultdict(list)
    for port in range(belts):
        tails[belts * scale if port < first else 0].append(~port)
        heads[first * scale].append(~port)
    for splitter, (low, high) in enumerate(pairs):
        tails[(low + high) // 2] += [splitter, splitter]
        heads[low].append(splitter)
        heads[high].append(splitter)
    strands = (Strand(*ends) for share in tails for ends in zip(tails[share], heads[share], strict=True))
    return SplitterNetwork(belts, belts, len(pairs), tuple(strands))


def _averagings(first: int, belts: int, scale: int) -> list[tuple[int, int]]:
    """The fewest splitters, each given by the two shares that it takes, that leave no share over but the outputs'."""
    full, model = belts * scale, cp_model.CpModel()
    pairs = [(low, high) for low, high in combinations(range(full + 1), 2) if (high - low) % 2 == 0]
    counts = {pair: model.new_int_var(0, belts, "") for pair in pairs}
    for share in range(1, full + 1):
        made = sum(2 * count for pair, count in counts.items() if sum(pair) == 2 * share)
        taken = sum(count for pair, count in counts.items() if share in pair)
        model.add(made + first * (share == full) == taken + belts * (share == first * scale))
    model.minimize(sum(counts.values()))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, 0.1
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return []
    return [pair for pair, count in counts.items() for _ in range(solver.value(count))]
