"""The tier of belt that a net is built of, and whether its rate fits."""

import math
from collections.abc import Sequence

from layoutkit.game.names import resolve_belt
from layoutkit.game.prototypes import Belt
from layoutkit.model.errors import InputError
from layoutkit.model.files import shortened
from layoutkit.model.quantity import figure
from layoutkit.model.routing import DEFAULT_BELT, End, Net, RoutingProblem
from layoutkit.route.standing import Standing
from layoutkit.rules.throughput import fits


def allowed_tiers(problem: RoutingProblem, net: Net, standing: Standing) -> list[Belt]:
    """The slowest first. Only a net with a rate, and no belt of its own, has a choice."""
    game = standing.game
    named = game.belts[resolve_belt(game, net.belt or problem.belt or DEFAULT_BELT)]
    if net.belt or net.rate is None:
        return [named]
    tiers = sorted((kind for kind in game.belts.values() if kind.type == named.type), key=lambda kind: kind.speed)
    return [tier for tier in tiers if problem.belt is None or tier.speed <= named.speed]


def tier_for(net: Net, name: str, tiers: list[Belt], standing: Standing, one_lane: list[End]) -> Belt:
    """The slowest that carries the rate. The ends in `one_lane` side-load a standing belt."""
    if net.rate is None:
        return tiers[0]
    too_much = f"Net {shortened(name)}: its rate of {figure(net.rate)} a minute is beyond"
    belted = [end for end in net.sources if end.port != "drop"]
    supply = _most_through(belted, [], standing)
    room = _most_through(net.targets, net.targets if net.lane else one_lane, standing)
    for ends, most in ((net.sources, supply if len(belted) == len(net.sources) else math.inf), (net.targets, room)):
        if not fits(net.rate, most):
            where = " and ".join(str(list(end.tile)) for end in ends)
            raise InputError(f"{too_much} the {figure(most)} that the belt on {where} can take. Upgrade that belt.")
    needs_drops = not fits(net.rate, supply)  # which may all land on one lane
    lanes_used = 1 if net.lane or needs_drops or set(net.targets) <= set(one_lane) else 2
    for tier in tiers:
        if fits(net.rate, lanes_used * tier.lane_per_minute):
            return tier
    carrier = f"{'one lane of ' * (lanes_used == 1)}{tiers[-1].name}"
    raise InputError(
        f"{too_much} the {figure(lanes_used * tiers[-1].lane_per_minute)} that {carrier} carries. "
        "Share it among several nets, or allow a faster belt."
    )


def _most_through(ends: Sequence[End], one_lane: Sequence[End], standing: Standing) -> float:
    """Only standing belts limit it."""
    if any(end.port not in ("belt", "tap") for end in ends):
        return math.inf
    kinds = {end: standing.game.belts[standing.belts[end.tile].name] for end in ends}
    return sum(kind.lane_per_minute * (1 if end in one_lane else 2) for end, kind in kinds.items())
