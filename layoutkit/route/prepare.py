"""From a problem in the user's words to a task for the solvers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from layoutkit.game.load import load_game
from layoutkit.game.names import match_name
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Pipe, Prototype
from layoutkit.grid.board import NO_BELT
from layoutkit.grid.limits import MARGIN, MAX_TILES, padded_tiles, search_fits
from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.files import shortened
from layoutkit.model.geometry import bounding
from layoutkit.model.routing import HEAT, End, Net, RoutingProblem
from layoutkit.route.ends import LANE_TURNS, Ends
from layoutkit.route.standing import Standing, read_standing
from layoutkit.route.task import Demand, Goal, Task
from layoutkit.route.terrain import NO_PIECE, Terrain, WholeCosts, bar_tunnels, survey
from layoutkit.route.tiers import allowed_tiers, tier_for
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.pipelines import extent
from layoutkit.rules.throughput import fits

_NEARLY_TOO_LONG = 0.7  # of the limit: detours may take such a pipeline past it


class Materials(NamedTuple):
    """What a net carries, and the entities that it is built of."""

    item: str
    plain: Prototype
    tunnel: Belt | Pipe | None
    reach: int


@dataclass(frozen=True, slots=True)
class Prepared:
    """The task holds the belts and pipes. Poles come after them."""

    problem: RoutingProblem
    task: Task
    standing: Standing
    numbers: tuple[int, ...]  # of the task's nets, in the problem
    materials: tuple[Materials, ...]
    kept_for_poles: tuple[int, ...] = ()  # places that are barred to the task for their sake

    @property
    def is_narrowed(self) -> bool:
        """Whether the task forbids what the game allows, as heat pipes that touch pipes, or ground kept for poles."""
        nets = self.problem.nets
        wet = bool(self.standing.openings) or any(net.is_fluid for net in nets)
        return bool(self.kept_for_poles) or (wet and any(net.is_heat for net in nets))


def prepare(problem: RoutingProblem) -> Prepared:
    """Raises InputError for a wrong end, and InfeasibleError for ends that rule each other out."""
    _require_room(problem)
    standing = read_standing(load_game(problem.game), problem.blueprint, (*problem.existing, *problem.planned))
    costs, names = WholeCosts.of(problem.costs), problem.net_names
    numbers = tuple(number for number, net in enumerate(problem.nets) if not net.is_power)
    nets = [problem.nets[number] for number in numbers]
    tiers = [allowed_tiers(problem, net, standing) for net in nets]
    terrain = survey(problem, standing, costs)
    ends = Ends(problem, standing, terrain, costs)
    made = [
        _demand(problem, net, names[number], allowed, ends, standing)
        for net, number, allowed in zip(nets, numbers, tiers, strict=True)
    ]
    materials = tuple(material for _, material in made)
    bar_tunnels(terrain, standing, {each.tunnel.name for each in materials if each.tunnel})
    task = Task(terrain, costs, reserve_ends(terrain, [demand for demand, _ in made]), problem.max_undergrounds)
    return Prepared(problem, task, standing, numbers, materials)


def _require_room(problem: RoutingProblem) -> None:
    """A map within the stated limit can outgrow the board only if it is a few tiles across."""
    left, top, right, bottom = problem.bounds
    width, height = right - left + 1, bottom - top + 1
    if not search_fits(padded_tiles(width, height), 0):
        raise InputError(
            f"A map of {width}x{height} is too long and thin: with a margin of {MARGIN} tiles round it, it is past the "
            f"limit of {MAX_TILES:,}. Route it in parts."
        )


def _materials(problem: RoutingProblem, net: Net, tier: Belt, game: Game) -> Materials:
    # Any label will do for an item, since it changes no route.
    item = net.item if net.item in game.items else match_name(net.item, game.items) or net.item
    if item in game.items and game.items[item].fluid != net.is_fluid:
        form = 'a fluid. Give its ends as "tiles"' if game.items[item].fluid else 'solid. Give it "from" and "to"'
        raise InputError(f"Net {net.name or net.item}: {item} is {form}.")
    catalogue = Catalogue(game, tier.name)
    plain: Belt | Pipe = catalogue.pipe if net.is_fluid else tier
    tunnel = catalogue.pipe_tunnel if net.is_fluid else game.belts.get(tier.underground or "")
    if not tunnel or 0 in (net.max_undergrounds, problem.max_undergrounds):
        return Materials(item, plain, None, 0)
    limit = problem.max_pipe_tunnel if net.is_fluid else problem.max_tunnel
    reach = tunnel.max_distance if limit is None else min(tunnel.max_distance, limit)
    return Materials(item, plain, tunnel, reach)


@contextmanager
def _naming(net: str, role: str, end: End) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Net {shortened(net)}: its {role} [{end.x}, {end.y}] {error}.") from None


def _demand(
    problem: RoutingProblem, net: Net, name: str, tiers: list[Belt], ends: Ends, standing: Standing
) -> tuple[Demand, Materials]:
    if net.is_heat:
        heat_pipe = Catalogue(standing.game, tiers[0].name).heat_pipe
        return _heat_demand(net, name, ends), Materials(HEAT, heat_pipe, None, 0)
    if net.is_fluid:
        material = _materials(problem, net, tiers[0], standing.game)
        return _pipe_demand(problem, net, name, material, ends, standing), material
    sources, sinks = [], []
    for end in net.sources:
        with _naming(name, '"from" end', end):
            sources.append(ends.starts(end))
    for end in net.targets:
        with _naming(name, '"to" end', end):
            sinks.append(ends.goals(end, net.lane))
    one_lane = [end for end in net.targets if ends.side_loads(end)]
    tier = tier_for(net, name, tiers, standing, one_lane)
    material = _materials(problem, net, tier, standing.game)
    light = fits(net.rate, tier.lane_per_minute) if net.rate else all(end.port == "drop" for end in net.sources)
    return Demand(
        name,
        material.reach,
        tuple(dict.fromkeys(sources)),
        tuple(dict.fromkeys(sinks)),
        max_tunnels=net.max_undergrounds,
        lane_turn=LANE_TURNS[net.lane] if net.lane and len(one_lane) < len(net.targets) else 0,
        side_loads=light,
    ), material


def _pipe_demand(
    problem: RoutingProblem, net: Net, name: str, material: Materials, ends: Ends, standing: Standing
) -> Demand:
    terminals = []
    for end in net.tiles:
        with _naming(name, "end", end):
            terminals.append(ends.terminal(end, material.item, net.tiles))
    joined = [standing.pipeline(o).bounds for end in net.tiles for o in standing.openings_near(end.tile)]
    length = extent(bounding([*joined, *((*end.tile, *end.tile) for end in net.tiles)]))
    return Demand(
        name,
        material.reach,
        terminals=tuple(sorted(dict.fromkeys(terminals), key=len)),
        max_tunnels=net.max_undergrounds,
        needs_straights=problem.pumps and length > _NEARLY_TOO_LONG * standing.game.pipeline_extent,
    )


def _heat_demand(net: Net, name: str, ends: Ends) -> Demand:
    """Heat pipes are routed as pipes that have no tunnels."""
    terminals = []
    for end in net.tiles:
        with _naming(name, "end", end):
            terminals.append(ends.heat_terminal(end))
    return Demand(name, 0, terminals=tuple(sorted(dict.fromkeys(terminals), key=len)))


def reserve_ends(terrain: Terrain, demands: Sequence[Demand]) -> tuple[Demand, ...]:
    """Bar the places that a net is sure to need, and open each net's ends to it alone."""
    choices = [demand.end_places(terrain) for demand in demands]
    owners: dict[int, Demand] = {}
    for demand, ends in zip(demands, choices, strict=True):
        for place, count in Counter(end[0] for end in ends if len(end) == 1).items():
            if count > 1 and demand.has_junctions:
                raise InputError(f"Net {demand.name} has two ends that need {list(terrain.tile(place))}. Move one.")
            if (other := owners.setdefault(place, demand)) is not demand:
                raise _clash(other, demand, f"both need the tile {list(terrain.tile(place))}")
    terrain.barred[list(owners)] |= NO_PIECE
    return tuple(
        replace(
            demand,
            sinks=tuple(_guarded(terrain, demand, sink, owners) for sink in demand.sinks),
            opened={place: NO_PIECE for end in ends for place in end if owners.get(place, demand) is demand},
        )
        for demand, ends in zip(demands, choices, strict=True)
    )


def _guarded(terrain: Terrain, demand: Demand, sink: tuple[Goal, ...], owners: dict[int, Demand]) -> tuple[Goal, ...]:
    """Keep belts off the tile that a net's last piece must point at. Two belts may still end face to face."""
    if len(sink) != 1 or not sink[0].guarded:
        return sink
    (goal,) = sink
    terrain.barred[goal.place] |= NO_BELT
    other = owners.get(goal.place)
    if other is None or other.is_fluid:
        return sink
    facing = [(goal.place - terrain.ahead[goal.heading], goal.heading ^ 2)]
    if all([way[:2] for way in each] != facing for each in other.sinks):
        raise _clash(demand, other, f"the first ends by pointing at the second's end {list(terrain.tile(goal.place))}")
    return (goal._replace(guarded=False),)


def _clash(a: Demand, b: Demand, reason: str) -> InfeasibleError:
    if a is b:
        own = "another of its ends" if a.has_junctions else "its own start"
        return InfeasibleError(f"Net {a.name} ends by pointing at {own}. Move or turn an end.", (a.name,))
    return InfeasibleError(f"Nets {a.name} and {b.name} clash: {reason}. Move or turn an end.", (a.name, b.name))
