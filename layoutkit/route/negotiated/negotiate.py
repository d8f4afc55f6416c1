"""Negotiated routing: nets may overlap, at a cost that rises until they have all made way for each other.

This follows McMurchie and Ebeling's PathFinder.
"""

from collections.abc import Callable

from layoutkit.model.control import Control
from layoutkit.route.negotiated.kernels import MAX_OVERLAP_COST
from layoutkit.route.negotiated.router import Router

_FIRST_COST = 3  # of an overlap, in pieces
_GROWTH = 1.25  # of that cost, each round
_DEAREST = 24
_STALL = 8  # rounds without fewer overlaps, after which they count as stuck


def negotiate(router: Router, control: Control, stalls: int, unstick: Callable[[], None] | None = None) -> list[int]:
    """Reroute until nothing overlaps, or it has stalled so many times. Gives the nets that are still in trouble."""
    piece = router.task.costs.piece
    overlap_cost = float(_FIRST_COST * piece + router.task.costs.underground // 2)
    router.reset_history(int(overlap_cost))
    stuck = list(range(len(router.task.demands)))
    fewest, waited = None, 0
    lost: list[int] = []  # for which no path was found at all
    while stuck and stalls:
        router.random.shuffle(stuck)
        for net in stuck:
            control.check()
            if not _reroute(router, net):
                lost.append(net)
        if lost:
            return lost
        if overlap_cost < _DEAREST * piece:
            router.overlap_costs.clip(
                int(overlap_cost := min(overlap_cost * _GROWTH, MAX_OVERLAP_COST)), None, out=router.overlap_costs
            )
        if fewest is None or router.overlaps < fewest:
            fewest, waited = router.overlaps, 0
        elif (waited := waited + 1) == _STALL:
            stalls, waited = stalls - 1, 0
            if unstick:
                unstick()
        stuck = troubled(router, rise=(piece + 2) // 3)
    return stuck


def troubled(router: Router, rise: int = 0) -> list[int]:
    """The nets that overlap or dig too often. With a `rise`, what they do costs more from now on."""
    digging = router.over_limit()
    for net in digging if rise else ():
        router.surcharges[net] = min(router.surcharges[net] * 3 // 2 + 3 * rise, MAX_OVERLAP_COST)
    return [net for net in sorted(router.laid) if router.overlap_places(net, rise) or net in digging]


def _reroute(router: Router, net: int) -> bool:
    before = None
    if net in router.laid:
        router.note_self_crossing(net)
        before = router.rip(net)
    laid = router.find(net, router.weight) or before
    if laid is None and not router.exhaustive:
        laid = router.find(net, 1)  # a weighted search visits states again and again, and may run out of memory
    if laid:
        router.lay(net, laid)
    return laid is not None
