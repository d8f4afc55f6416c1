"""Local search on routes that no longer clash: let one net take a better way, and find room for those it displaces."""

from collections.abc import Sequence
from math import log

from layoutkit.model.control import Control
from layoutkit.route.calls import MAX_PRICE
from layoutkit.route.router import Laid, Router

_MOST_MOVED = 8  # nets rerouted in one move
_PRICES_PER_WORK = 1000  # prices that are set in the time of one expansion
_HEAT = 0.6  # at first, the mean worsening that is let pass, in pieces


def polish(router: Router, control: Control, floors: Sequence[int], weight: float, moves: int, work: int) -> None:
    """Lower the cost, in at most so many moves and so much work. No net can cost less than its floor."""
    router.reprice(MAX_PRICE)
    best, least, start = dict(router.laid), router.cost, router.work
    order = list(router.laid)
    for move in range(moves):
        done = max(move / moves, (router.work - start) / work)
        if done >= 1 or least <= sum(floors) or control.stopped:
            break
        if move < len(order):
            _Move(router, floors, weight, work, 0).attempt(order[move], pushy=False)
        else:
            # The worse off of two, so that nets with something to gain come up more often.
            net = max(router.random.choices(order, k=2), key=lambda net: router.laid[net].cost - floors[net])
            allowance = -log(1 - router.random.random()) * _HEAT * router.task.prices.piece * (1 - done)
            _Move(router, floors, weight, work, int(allowance)).attempt(net, pushy=True)
        if router.cost < least:
            best, least = dict(router.laid), router.cost
    for net in order:
        router.lift(net)
        router.lay(net, best[net])


class _Move:
    def __init__(self, router: Router, floors: Sequence[int], weight: float, patience: int, allowance: int) -> None:
        self._router, self._floors, self._weight, self._patience = router, floors, weight, patience
        self._ceiling = router.cost + allowance
        self._before: dict[int, Laid] = {}

    def attempt(self, net: int, pushy: bool) -> None:
        router = self._router
        if not self._succeeds(net, pushy) or router.over_limit():
            for moved, laid in self._before.items():
                if moved in router.laid:
                    router.lift(moved)
                router.lay(moved, laid)

    def _succeeds(self, first: int, pushy: bool) -> bool:
        """Each net that is rerouted may displace others, at a price that rises with each, so that the chain ends."""
        router, piece = self._router, self._router.task.prices.piece
        price = int(router.random.uniform(0.2, 3) * piece) if pushy else MAX_PRICE
        waiting = [first]
        self._before[first] = router.lift(first)
        for _ in range(_MOST_MOVED):
            net = waiting.pop(router.random.randrange(len(waiting)))
            room = self._ceiling - router.cost - sum(self._floors[other] for other in waiting)
            laid = self._find(net, price, room, shake=pushy and net == first)
            if laid is None or laid.cost > room:
                return False
            suspects = router.standing_on(laid)
            router.lay(net, laid)
            for other in [*suspects, *router.laid]:
                if not router.clashes:
                    break
                if other != net and other in router.laid and router.clash_places(other):
                    self._before.setdefault(other, router.lift(other))
                    waiting.append(other)
            if router.clashes or not waiting:
                return not router.clashes
            price = min(2 * price + 2 * piece, MAX_PRICE)
        return False

    def _find(self, net: int, price: int, room: int, shake: bool) -> Laid | None:
        """`shake` makes a piece of the net's old path dear, so that it also tries ways that are merely as good."""
        router = self._router
        rows = self._before[net].rows
        place = rows[router.random.randrange(len(rows)), 0]
        extra = 2 * router.task.prices.piece if shake else 0
        router.prices[:] = price
        router.work += router.prices.size // _PRICES_PER_WORK
        router.toll[place] += extra
        laid = router.find(net, self._weight, room + extra + (price if price < MAX_PRICE else 0), self._patience)
        router.toll[place] -= extra
        return laid
