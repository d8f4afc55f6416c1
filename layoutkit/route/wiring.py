"""Serves a problem's power nets, and the pumps of its pipelines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from layoutkit.game.names import resolve_pole
from layoutkit.grid.board import NO_PIPE
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.layout import Entity
from layoutkit.model.masks import Mask
from layoutkit.route.power import PoleWire, PowerGrid
from layoutkit.route.prepare import Prepared
from layoutkit.rules.poles import NoPoleError


@dataclass(frozen=True, slots=True)
class Poles:
    """By the number of the net. A pump's poles belong to its pipeline."""

    placed: Mapping[int, Sequence[Entity]] = field(default_factory=dict)
    wires: Sequence[PoleWire] = ()
    failures: Mapping[int, str] = field(default_factory=dict)
    proven: bool = False  # that the first failure is final, on the ground that was free


def place_poles(prepared: Prepared, routes: Mapping[int, Sequence[Entity]]) -> Poles:
    problem, game = prepared.problem, prepared.standing.game
    pumps = {
        number: [e for e in entities if e.name in game.pumps]
        for number, entities in routes.items()
        if problem.nets[number].is_fluid
    }
    wanting = [number for number, net in enumerate(problem.nets) if net.is_power] + [n for n in pumps if pumps[n]]
    if not wanting:
        return Poles()
    grid = PowerGrid(prepared.task.terrain, prepared.standing, _free_ground(prepared, routes))
    placed, failures, proofs = {}, {}, []
    for number in wanting:
        net, name = problem.nets[number], problem.net_names[number]
        kind = game.poles[resolve_pole(game, net.pole or problem.pole)]
        try:
            if net.is_power:
                placed[number] = grid.serve(name, kind, [end.tile for end in net.tiles])
            elif grid.has_poles:
                placed[number] = grid.serve(name, kind, (), pumps[number])
        except (InfeasibleError, NoPoleError) as error:
            reason = (
                f"no way was found to the pole on [{error.entity.x}, {error.entity.y}]"
                if isinstance(error, NoPoleError)
                else error
            )
            failures[number] = f"Net {name} gets no power: {reason}. Free some ground, or name a pole of longer reach."
            proofs.append(isinstance(error, InfeasibleError))
    return Poles(placed, grid.wires(), failures, any(proofs[:1]))


def _free_ground(prepared: Prepared, routes: Mapping[int, Sequence[Entity]]) -> Mask:
    """Poles leave the tiles at the open ends of belts, and at fluid connections, for what a player will put there."""
    terrain, standing = prepared.task.terrain, prepared.standing
    free = terrain.barred & NO_PIPE == 0
    free[list(prepared.kept_for_poles)] = True
    entities = [entity for route in routes.values() for entity in route]
    belts = [(e, (e.x, e.y)) for e in entities if e.name in standing.game.belts]
    feeds = {e.direction.ahead(tile) for e, tile in belts}
    behind = [e.direction.opposite.ahead(tile) for e, tile in belts if tile not in feeds and e.tunnel != "output"]
    ahead = [e.direction.ahead(tile) for e, tile in belts if e.tunnel != "input"]
    connections = [
        tile for tile, on in standing.openings.items() if any(o.entity.name not in standing.game.pipes for o in on)
    ]
    built = [tile for entity in entities for tile in entity.tiles()]
    free[terrain.places([*built, *behind, *ahead, *connections, *standing.feeders])] = False
    return terrain.as_map(free).T.astype(bool)
