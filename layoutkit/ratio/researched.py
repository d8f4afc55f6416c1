"""Keeps a request's belt, inserters and pole to what is researched or in stock."""

from layoutkit.game.cost import build_costs
from layoutkit.game.pack import Game
from layoutkit.game.quality import plain
from layoutkit.game.unlocks import unavailable
from layoutkit.model.request import Request


def within_research(game: Game, request: Request) -> Request:
    """Where no kind is to be had, the request keeps its own, and the plan is refused if it needs one."""
    lacking = unavailable(game, request.unlocked, request.inventory)
    if not lacking:
        return request
    costs, best = build_costs(game), game.belts[request.belt]
    belts = [b for b in game.belts.values() if b.type == best.type and b.speed <= best.speed and b.name not in lacking]
    belt = max(belts, key=lambda belt: (belt.underground not in lacking, belt.speed), default=best)
    inserters = [name for name in request.inserters if plain(name) not in lacking]
    at_hand = {name for name in (*game.inserters, *game.poles) if name == plain(name) and name not in lacking}
    at_hand |= {request.pole} if plain(request.pole) not in lacking else set()
    others = [i.name for i in game.inserters.values() if i.energy.source == "electric" and i.name in at_hand]
    poles = [p for p in game.poles.values() if p.name in at_hand and p.supply_distance > p.width]
    pole = min(poles, key=lambda pole: (pole.name != request.pole, pole.width, -pole.wire_reach), default=None)
    valve_parts = (
        [name for name, kind in table.items() if kind.type == part]
        for table, part in ((game.pumps, "pump"), (game.pipes, "storage-tank"))
    )
    return request.changed(
        belt=belt.name,
        max_tunnel=0 if belt.underground in lacking else request.max_tunnel,
        inserters=tuple(inserters or sorted(others, key=costs.__getitem__)[:1] or request.inserters),
        pole=pole.name if pole else request.pole,
        circuits=request.circuits and not any(map(lacking.issuperset, valve_parts)),
    )
