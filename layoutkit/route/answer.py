"""From a solver's steps back to entities, side effects and words."""

from collections.abc import Iterator, Sequence

from layoutkit.model.geometry import Direction, Tile, bounding
from layoutkit.model.layout import Entity
from layoutkit.route.ends import joining, named
from layoutkit.route.prepare import Materials, Prepared
from layoutkit.route.result import Route, RoutingResult, SideEffect
from layoutkit.route.standing import Standing
from layoutkit.route.task import Path, SolverOutcome
from layoutkit.route.terrain import Terrain
from layoutkit.rules.catalogue import run_of
from layoutkit.rules.pipelines import extent

_WAYS = tuple(Direction)


def answer(prepared: Prepared, outcome: SolverOutcome, game: str) -> RoutingResult:
    task = prepared.task
    bound = task.costs.cost(outcome.lower_bound) if outcome.lower_bound else None
    if outcome.paths is None:
        names = tuple(task.demands[net].name for net in outcome.clashing)
        if outcome.proven:
            return RoutingResult(status="infeasible", message=_impossible(names), clashing=names, game=game)
        return RoutingResult(
            status="timed_out", message=_unsettled(names), clashing=names, lower_bound=bound, game=game
        )
    costs = [task.cost(path) for path in outcome.paths]
    routes = tuple(
        Route.model_construct(
            net=demand.name,
            item=material.item,
            cost=task.costs.cost(cost),
            entities=tuple(entities_of(path, material, task.terrain)),
        )
        for demand, material, path, cost in zip(task.demands, prepared.materials, outcome.paths, costs, strict=True)
    )
    total = task.costs.cost(sum(costs))
    gap = "" if outcome.proven or bound is None else f" None can cost less than {bound:g}."
    return RoutingResult(
        status="optimal" if outcome.proven else "feasible",
        message=f"Routed {len(routes)} net{'s' * (len(routes) > 1)} at a cost of {total:g}.{gap}",
        cost=total,
        lower_bound=total if outcome.proven else bound,
        routes=routes,
        side_effects=tuple(_side_effects(prepared, routes, outcome.paths)),
        game=game,
    )


def entities_of(path: Path, material: Materials, terrain: Terrain) -> Iterator[Entity]:
    carries, stride, (left, top) = (material.item,), terrain.stride, terrain.tile(0)
    for place, _, leaves, span in path:
        tile, kind = (left + place % stride, top + place // stride), (span and material.tunnel) or material.plain
        yield from run_of(kind, tile, _WAYS[leaves], carries, span)


def _impossible(names: Sequence[str]) -> str:
    if len(names) == 1:
        return f"Net {names[0]} has no route. Free a way for it, move or turn an end, or allow more or longer tunnels."
    return f"Nets {', '.join(names)} cannot all be routed. Drop one, move an end, or give them more room or tunnels."


def _unsettled(names: Sequence[str]) -> str:
    stuck = f" Still stuck: {', '.join(names)}." if names else ""
    return f"No routes were found, though some may exist.{stuck} Allow more time or room, or try another method."


def _side_effects(prepared: Prepared, routes: Sequence[Route], paths: Sequence[Path]) -> Iterator[SideEffect]:
    task, standing = prepared.task, prepared.standing
    lasts = [route.entities[-1] for route, demand in zip(routes, task.demands, strict=True) if not demand.is_fluid]
    for route, demand, path in zip(routes, task.demands, paths, strict=True):
        found = _pipe_effects(route, standing) if demand.is_fluid else _belt_effects(route, standing, lasts)
        places = task.places(path) if task.terrain.clearable.any() else ()
        cleared = [task.terrain.tile(place) for place in places if task.terrain.clearable[place]]
        for kind, (x, y), what in (*found, *(("clear", t, f"clears the tree or rock on {list(t)}") for t in cleared)):
            message = f"Net {route.net} {what}."
            yield SideEffect.model_validate({"kind": kind, "net": route.net, "x": x, "y": y, "message": message})


def _belt_effects(route: Route, standing: Standing, lasts: Sequence[Entity]) -> Iterator[tuple[str, Tile, str]]:
    first, last = route.entities[0], route.entities[-1]
    for way in standing.feeders.get((first.x, first.y), ()):
        tile = way.opposite.ahead((first.x, first.y))
        yield "extend", tile, f"takes all that leaves {named(standing.belts[tile])}"
    tile = _ahead(last)
    belt = standing.belts.get(tile)
    if belt and belt.direction != last.direction.opposite:
        others = [other.direction for other in lasts if other is not last and _ahead(other) == tile]
        join = joining(belt, [*standing.feeders.get(tile, ()), *others, last.direction])
        words = {
            "extend": "feeds {} from behind",
            "curve": "makes a curve of {}",
            "side-load": "side-loads one lane of {}",
        }
        yield join, tile, words[join].format(named(belt))


def _pipe_effects(route: Route, standing: Standing) -> Iterator[tuple[str, Tile, str]]:
    for pipe in route.entities:
        for opening in () if standing.is_tunnel(pipe) else standing.openings.get((pipe.x, pipe.y), ()):
            yield "connect", opening.tile, f"connects to {named(opening.entity)}"
    length = extent(bounding(entity.bounds for entity in route.entities))
    if length > standing.game.pipeline_extent:
        first = route.entities[0]
        yield "needs-pump", (first.x, first.y), f"spans {length} tiles, and carries nothing until a pump splits it"


def _ahead(belt: Entity) -> Tile:
    return belt.direction.ahead((belt.x, belt.y))
