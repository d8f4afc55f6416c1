"""Local search on routes that no longer overlap: one net takes a better way, and those it displaces move."""

from collections.abc import Sequence
from math import log

from layoutkit.model.control import Control
from layoutkit.route.negotiated.kernels import MAX_OVERLAP_COST
from layoutkit.route.negotiated.router import Laid, Router

_MOST_MOVED = 8  # nets rerouted in one move
_COSTS_PER_WORK = 1000  # overlap costs that are set in the time of one expansion
_TEMPERATURE = 0.6  # at first, the mean worsening that is let pass, in pieces


def polish(router: Router, control: Control, floors: Sequence[int], weight: float, moves: int, work: int) -> None:
    """Lower the cost, in at most so many moves and so much work. No net can cost less than its floor."""
    router.reset_history(MAX_OVERLAP_COST)
    best, least, start = dict(router.laid), router.cost, router.work
    order = list(router.laid)
    for move in range(moves):
        done = max(move / moves, (router.work - start) / work)
        if done >= 1 or least <= sum(floors) or control.stopped:
            break
        if move < len(order):
            _EjectionChain(router, floors, weight, work, 0).attempt(order[move], displaces=False)
        else:
            # The worse off of two, so that nets with something to gain come up more often.
            net = max(router.random.choices(order, k=2), key=lambda net: router.laid[net].cost - floors[net])
            allowance = -log(1 - router.random.random()) * _TEMPERATURE * router.task.costs.piece * (1 - done)
            _EjectionChain(router, floors, weight, work, int(allowance)).attempt(net, displaces=True)
        if router.cost < least:
            best, least = dict(router.laid), router.cost
    for net in order:
        router.rip(net)
        router.lay(net, best[net])


class _EjectionChain:
    def __init__(
        self, router: Router, floors: Sequence[int], weight: float, max_expansions: int, allowance: int
    ) -> None:
        self._router, self._floors, self._weight, self._max_expansions = router, floors, weight, max_expansions
        self._ceiling = router.cost + allowance
        self._before: dict[int, Laid] = {}

    def attempt(self, net: int, displaces: bool) -> None:
        router = self._router
        if not self._succeeds(net, displaces) or router.over_limit():
            for moved, laid in self._before.items():
                if moved in router.laid:
                    router.rip(moved)
                router.lay(moved, laid)

    def _succeeds(self, first: int, displaces: bool) -> bool:
        """Each net that is rerouted may displace others, at a cost that rises with each, so that the chain ends."""
        router, piece = self._router, self._router.task.costs.piece
        overlap_cost = int(router.random.uniform(0.2, 3) * piece) if displaces else MAX_OVERLAP_COST
        waiting = [first]
        self._before[first] = router.rip(first)
        for _ in range(_MOST_MOVED):
            net = waiting.pop(router.random.randrange(len(waiting)))
            room = self._ceiling - router.cost - sum(self._floors[other] for other in waiting)
            laid = self._find(net, overlap_cost, room, shake=displaces and net == first)
            if laid is None or laid.cost > room:
                return False
            suspects = router.standing_on(laid)
            router.lay(net, laid)
            for other in [*suspects, *router.laid]:
                if not router.overlaps:
                    break
                if other != net and other in router.laid and router.overlap_places(other):
                    self._before.setdefault(other, router.rip(other))
                    waiting.append(other)
            if router.overlaps or not waiting:
                return not router.overlaps
            overlap_cost = min(2 * overlap_cost + 2 * piece, MAX_OVERLAP_COST)
        return False

    def _find(self, net: int, overlap_cost: int, room: int, shake: bool) -> Laid | None:
        """`shake` makes a piece of the net's old path dear, so that it also tries ways that are merely as good."""
        router = self._router
        rows = self._before[net].rows
        place = rows[router.random.randrange(len(rows)), 0]
        extra = 2 * router.task.costs.piece if shake else 0
        router.overlap_costs[:] = overlap_cost
        router.work += router.overlap_costs.size // _COSTS_PER_WORK
        router.base_cost[place] += extra
        laid = router.find(
            net,
            self._weight,
            room + extra + (overlap_cost if overlap_cost < MAX_OVERLAP_COST else 0),
            self._max_expansions,
        )
        router.base_cost[place] -= extra
        return laid
