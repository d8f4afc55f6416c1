"""The tier of belt that a net is built of, and whether its rate fits."""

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
    for ends in (net.sources, net.targets):
        belts = [standing.belts.get(end.tile) if end.port in ("belt", "tap") else None for end in ends]
        lanes = [1 if end in one_lane or (net.lane and ends is net.targets) else 2 for end in ends]
        rates = [standing.game.belts[b.name].lane_per_minute * n for b, n in zip(belts, lanes, strict=True) if b]
        if len(rates) == len(ends) and not fits(net.rate, sum(rates)):
            where = " and ".join(str(list(end.tile)) for end in ends)
            raise InputError(
                f"{too_much} the {figure(sum(rates))} that the belt on {where} can take. Upgrade that belt."
            )
    dropped = all(end.port == "drop" for end in net.sources)
    lanes_used = 1 if net.lane or dropped or set(net.targets) <= set(one_lane) else 2
    for tier in tiers:
        if fits(net.rate, lanes_used * tier.lane_per_minute):
            return tier
    carrier = f"{'one lane of ' * (lanes_used == 1)}{tiers[-1].name}"
    raise InputError(
        f"{too_much} the {figure(lanes_used * tiers[-1].lane_per_minute)} that {carrier} carries. "
        "Share it among several nets, or allow a faster belt."
    )
