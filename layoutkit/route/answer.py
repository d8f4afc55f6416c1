"""From a solver's steps back to entities and words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity
from layoutkit.model.routing import Net
from layoutkit.route.effects import side_effects
from layoutkit.route.prepare import Materials, Prepared
from layoutkit.route.pumps import with_pumps
from layoutkit.route.result import Route, RoutingResult
from layoutkit.route.task import BeltJunction, Path, SolverOutcome
from layoutkit.route.terrain import Terrain
from layoutkit.route.wiring import place_poles
from layoutkit.rules.catalogue import Catalogue, run_of
from layoutkit.rules.geometry import part
from layoutkit.rules.throughput import fits

_WAYS = tuple(Direction)
_MOST_NAMED = 12


def answer(prepared: Prepared, outcome: SolverOutcome) -> RoutingResult:
    problem, task, standing = prepared.problem, prepared.task, prepared.standing
    names, clashing = problem.net_names, tuple(task.demands[net].name for net in outcome.clashing)
    if outcome.paths is None and outcome.proven:
        return RoutingResult(status="infeasible", message=_impossible(clashing), clashing=clashing, game=problem.game)
    built: dict[int, tuple[Entity, ...]] = {}
    costs, failures = dict.fromkeys(range(len(names)), 0), {}
    for net, path in outcome.finished.items() if outcome.paths is None else enumerate(outcome.paths):
        number, junctions = prepared.numbers[net], outcome.junctions.get(net, ())
        if (entities := _pieces(prepared, net, path, junctions)) is None:
            failures[number] = (
                f"Net {names[number]} is too long to flow, and has no straight part where a pump would help. "
                'Give it more room, or set "pumps" to false and place them yourself.'
            )
        else:
            built[number], costs[number] = entities, task.cost(path) + sum(junction.cost for junction in junctions)
    poles = place_poles(prepared, built)
    failures |= poles.failures
    for number, placed in poles.placed.items():
        places = task.terrain.places(tile for pole in placed for tile in pole.tiles())
        built[number] = (*built.get(number, ()), *placed)
        costs[number] += task.costs.piece * len(places) + int(task.terrain.base_cost[places].sum())
    built = {number: built[number] for number in sorted(built) if number not in failures}
    unrouted = tuple(name for number, name in enumerate(names) if number not in built)
    total, bound = task.costs.cost(sum(costs.values())), task.costs.cost(outcome.lower_bound) or None
    optimal = outcome.proven and not any(poles.placed.values())
    tapped = (task.terrain.tile(j.place) for net, own in outcome.junctions.items() for j in own if j.taps)
    done = RoutingResult.model_construct(
        status="optimal" if optimal else "feasible",
        message=f"Routed {len(built)} net{'s' * (len(built) > 1)} at a cost of {total:g}."
        + ("" if optimal or bound is None else f" None can cost less than {bound:g}."),
        cost=total,
        lower_bound=total if optimal else bound,
        routes=tuple(
            Route.model_construct(net=names[n], item=_item(prepared, n), cost=task.costs.cost(costs[n]), entities=own)
            for n, own in built.items()
        ),
        removed=tuple(map(standing.belts.__getitem__, tapped)),
        wires=tuple(((a.x, a.y), (b.x, b.y)) for a, b in poles.wires),
        side_effects=tuple(side_effects(prepared, built, poles.wires)),
        game=problem.game,
    )
    if not unrouted:
        return done
    message = " ".join([*failures.values(), *[_unsettled(unrouted, len(built))] * (len(unrouted) > len(failures))])
    stuck = tuple(dict.fromkeys((*clashing, *(names[number] for number in failures))))
    changes = {"status": "timed_out", "message": message, "cost": None, "clashing": stuck, "unrouted": unrouted}
    return done.model_copy(update=changes | {"lower_bound": bound})


def _item(prepared: Prepared, number: int) -> str:
    net = prepared.problem.nets[number]
    return net.item if net.is_power else prepared.materials[prepared.numbers.index(number)].item


def _pieces(prepared: Prepared, net: int, path: Path, junctions: Sequence[BeltJunction]) -> tuple[Entity, ...] | None:
    problem, material = prepared.problem, prepared.materials[net]
    stated, entities = problem.nets[prepared.numbers[net]], tuple(entities_of(path, material, prepared.task.terrain))
    if stated.is_fluid and problem.pumps:
        return with_pumps(stated, prepared.task.demands[net].name, entities, prepared.standing)
    for junction in junctions:
        entities = tuple(_with_splitter(prepared, stated, material, entities, junction))
    return entities


def entities_of(path: Path, material: Materials, terrain: Terrain) -> Iterator[Entity]:
    carries, stride, (left, top) = (material.item,), terrain.stride, terrain.tile(0)
    for place, _, leaves, span in path:
        tile, kind = (left + place % stride, top + place // stride), (span and material.tunnel) or material.plain
        yield from run_of(kind, tile, _WAYS[leaves], carries, span)


def _with_splitter(
    prepared: Prepared, net: Net, material: Materials, entities: Sequence[Entity], junction: BeltJunction
) -> Iterator[Entity]:
    """A splitter in place of the two belts that stood for it. That of a tap is as fast as the standing belt."""
    if junction.other is None:
        yield from entities
        return
    game, (tile, other) = prepared.standing.game, map(prepared.task.terrain.tile, (junction.place, junction.other))
    belt = game.belts[prepared.standing.belts[tile].name if junction.taps else material.plain.name]
    for entity in entities:
        if (entity.x, entity.y) == tile:
            splitter = part(
                Catalogue(game, belt.name).splitter(belt), min(tile, other), entity.direction, material.item
            )
            if junction.taps and net.rate and not fits(net.rate, belt.lane_per_minute):  # an even split gives half
                is_right = entity.direction.turned(1).ahead(tile) == other
                splitter = replace(splitter, output_priority="right" if is_right else "left")
            yield splitter
        elif (entity.x, entity.y) != other:
            yield entity


def _impossible(names: Sequence[str]) -> str:
    if len(names) == 1:
        return f"Net {names[0]} has no route. Free a way for it, move or turn an end, or allow more or longer tunnels."
    return f"Nets {', '.join(names)} cannot all be routed. Drop one, move an end, or give them more room or tunnels."


def _unsettled(names: Sequence[str], done: int) -> str:
    found = (
        f"Only {done} of {done + len(names)} nets were routed, though all may be"
        if done
        else "No routes were found, though some may exist"
    )
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return (
        f"{found}. Still stuck: {', '.join(names[:_MOST_NAMED])}{more}. Allow more time or room, or try another method."
    )
