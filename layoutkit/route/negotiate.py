"""Negotiated routing: nets may overlap, at a price that rises until they have all made way for each other.

This follows McMurchie and Ebeling's PathFinder.
"""

from collections.abc import Callable

from layoutkit.model.control import Control
from layoutkit.route.calls import MAX_PRICE
from layoutkit.route.router import Router

_FIRST_PRICE = 3  # of an overlap, in pieces
_GROWTH = 1.25  # of that price, each round
_DEAREST = 24
_STALL = 8  # rounds without fewer clashes, after which they count as stuck


def negotiate(router: Router, control: Control, stalls: int, unstick: Callable[[], None] | None = None) -> list[int]:
    """Reroute until nothing clashes, or it has stalled so many times. Gives the nets that are still in trouble."""
    piece = router.task.prices.piece
    price = float(_FIRST_PRICE * piece + router.task.prices.underground // 2)
    router.reprice(int(price))
    stuck = list(range(len(router.task.demands)))
    fewest, waited = None, 0
    while stuck and stalls:
        router.random.shuffle(stuck)
        for net in stuck:
            control.check()
            if not _reroute(router, net):
                return [net]
        if price < _DEAREST * piece:
            router.prices.clip(int(price := min(price * _GROWTH, MAX_PRICE)), None, out=router.prices)
        if fewest is None or router.clashes < fewest:
            fewest, waited = router.clashes, 0
        elif (waited := waited + 1) == _STALL:
            stalls, waited = stalls - 1, 0
            if unstick:
                unstick()
        stuck = troubled(router, rise=(piece + 2) // 3)
    return stuck


def troubled(router: Router, rise: int = 0) -> list[int]:
    """The nets that clash or dig too often. With a `rise`, what they do costs more from now on."""
    digging = router.over_limit()
    for net in digging if rise else ():
        router.surcharges[net] = min(router.surcharges[net] * 3 // 2 + 3 * rise, MAX_PRICE)
    return [net for net in sorted(router.laid) if router.clash_places(net, rise) or net in digging]


def _reroute(router: Router, net: int) -> bool:
    before = None
    if net in router.laid:
        router.make_wary(net)
        before = router.lift(net)
    laid = router.find(net, router.weight) or before
    if laid is None and not router.exhaustive:
        laid = router.find(net, 1)  # a weighted search visits states again and again, and may run out of memory
    if laid:
        router.lay(net, laid)
    return laid is not None
