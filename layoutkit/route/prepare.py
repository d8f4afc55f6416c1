"""From a problem in the user's words to a task for the solvers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.load import load_game
from layoutkit.game.names import match_name, resolve_belt
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Pipe
from layoutkit.grid.board import NO_BELT
from layoutkit.grid.limits import MARGIN, MAX_TILES, padded_tiles, search_fits
from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.files import shortened, suggestion
from layoutkit.model.layout import Entity
from layoutkit.model.routing import End, Net, RoutingProblem
from layoutkit.route.ends import Ends
from layoutkit.route.standing import Standing
from layoutkit.route.task import Demand, Task
from layoutkit.route.terrain import NO_PIECE, Terrain, WholeCosts, survey
from layoutkit.rules.catalogue import Catalogue


class Materials(NamedTuple):
    """What a net carries, and the entities that it is built of."""

    item: str
    plain: Belt | Pipe
    tunnel: Belt | Pipe | None
    reach: int


@dataclass(frozen=True, slots=True)
class Prepared:
    task: Task
    standing: Standing
    materials: tuple[Materials, ...]


def prepare(problem: RoutingProblem) -> Prepared:
    """Raises InputError for a wrong end, and InfeasibleError for ends that rule each other out."""
    _require_room(problem)
    game = load_game(problem.game)
    standing = Standing(_foreign_entities(problem, game), game)
    materials = tuple(_materials(problem, net, game) for net in problem.nets)
    costs = WholeCosts.of(problem.costs)
    terrain = survey(problem, standing, costs, {each.tunnel.name for each in materials if each.tunnel})
    ends = Ends(problem, standing, terrain)
    demands = [_demand(*each, ends) for each in zip(problem.nets, problem.net_names, materials, strict=True)]
    task = Task(terrain, costs, reserve_ends(terrain, demands), problem.max_undergrounds)
    return Prepared(task, standing, materials)


def _require_room(problem: RoutingProblem) -> None:
    """A map within the stated limit can outgrow the board only if it is a few tiles across."""
    left, top, right, bottom = problem.bounds
    width, height = right - left + 1, bottom - top + 1
    if not search_fits(padded_tiles(width, height), 0):
        raise InputError(
            f"A map of {width}x{height} is too long and thin: with a margin of {MARGIN} tiles round it, it is past the "
            f"limit of {MAX_TILES:,}. Route it in parts."
        )


def _foreign_entities(problem: RoutingProblem, game: Game) -> list[Entity]:
    entities = list(read_blueprint(problem.blueprint, game).entities) if problem.blueprint else []
    for entity in (*problem.existing, *problem.planned):
        name = match_name(entity.name, game.entities)
        if name is None:
            hint = suggestion(entity.name, game.entities) or 'Put its tiles under "avoid".'
            raise InputError(f"Unknown entity '{shortened(entity.name)}' on [{entity.x}, {entity.y}]. {hint}")
        if game.entities[name].type == "underground-belt" and entity.tunnel is None:
            raise InputError(f'The {name} on [{entity.x}, {entity.y}] needs "tunnel": "input" or "output".')
        entities.append(entity if name == entity.name else replace(entity, name=name))
    return entities


def _materials(problem: RoutingProblem, net: Net, game: Game) -> Materials:
    # Any label will do for an item, since it changes no route.
    item = net.item if net.item in game.items else match_name(net.item, game.items) or net.item
    if item in game.items and game.items[item].fluid != net.is_fluid:
        form = 'a fluid. Give its ends as "tiles"' if game.items[item].fluid else 'solid. Give it "from" and "to"'
        raise InputError(f"Net {net.name or net.item}: {item} is {form}.")
    catalogue = Catalogue(game, resolve_belt(game, net.belt or problem.belt))
    plain: Belt | Pipe = catalogue.pipe if net.is_fluid else catalogue.belts[-1]
    tunnel = catalogue.pipe_tunnel if net.is_fluid else game.belts.get(catalogue.belts[-1].underground or "")
    if not tunnel or 0 in (net.max_undergrounds, problem.max_undergrounds):
        return Materials(item, plain, None, 0)
    limit = problem.max_pipe_tunnel if net.is_fluid else problem.max_tunnel
    return Materials(item, plain, tunnel, tunnel.max_distance if limit is None else min(tunnel.max_distance, limit))


@contextmanager
def _naming(net: str, role: str, end: End) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Net {shortened(net)}: its {role} [{end.x}, {end.y}] {error}.") from None


def _demand(net: Net, name: str, material: Materials, ends: Ends) -> Demand:
    if net.source and net.target:
        with _naming(name, '"from" end', net.source):
            starts = ends.starts(net.source)
        with _naming(name, '"to" end', net.target):
            goals = ends.goals(net.target)
        return Demand(name, material.reach, starts, goals, max_tunnels=net.max_undergrounds)
    terminals = []
    for end in net.tiles:
        with _naming(name, "end", end):
            terminals.append(ends.terminal(end, material.item, net.tiles))
    distinct = tuple(sorted(dict.fromkeys(terminals), key=len))
    return Demand(name, material.reach, terminals=distinct, max_tunnels=net.max_undergrounds)


def reserve_ends(terrain: Terrain, demands: Sequence[Demand]) -> tuple[Demand, ...]:
    """Bar the places that a net is sure to need, and open each net's ends to it alone."""
    choices = [demand.end_places(terrain) for demand in demands]
    owners: dict[int, Demand] = {}
    for demand, ends in zip(demands, choices, strict=True):
        for place in (end[0] for end in ends if len(end) == 1):
            if (other := owners.setdefault(place, demand)) is not demand:
                raise _clash(other, demand, f"both need the tile {list(terrain.tile(place))}")
    terrain.barred[list(owners)] |= NO_PIECE
    return tuple(
        replace(
            _guard_goal(terrain, demand, owners),
            opened={place: NO_PIECE for end in ends for place in end if owners.get(place, demand) is demand},
        )
        for demand, ends in zip(demands, choices, strict=True)
    )


def _guard_goal(terrain: Terrain, demand: Demand, owners: dict[int, Demand]) -> Demand:
    """Keep belts off the tile that a net's last piece must point at. Two belts may still end face to face."""
    if len(demand.goals) != 1 or not demand.goals[0].guarded:
        return demand
    (goal,) = demand.goals
    terrain.barred[goal.place] |= NO_BELT
    other = owners.get(goal.place)
    if other is None or other.is_fluid:
        return demand
    if [way[:2] for way in other.goals] != [(goal.place - terrain.ahead[goal.heading], goal.heading ^ 2)]:
        raise _clash(demand, other, f"the first ends by pointing at the second's end {list(terrain.tile(goal.place))}")
    return replace(demand, goals=(goal._replace(guarded=False),))


def _clash(a: Demand, b: Demand, reason: str) -> InfeasibleError:
    if a is b:
        return InfeasibleError(f"Net {a.name} ends by pointing at its own start. Move or turn an end.", (a.name,))
    return InfeasibleError(f"Nets {a.name} and {b.name} clash: {reason}. Move or turn an end.", (a.name, b.name))
