"""What routes do to what stood there before, in words."""

from collections.abc import Iterator, Mapping, Sequence

from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.route.ends import joining, named
from layoutkit.route.power import PoleWire
from layoutkit.route.prepare import Prepared
from layoutkit.route.pumps import pipeline_extent
from layoutkit.route.result import SideEffect
from layoutkit.route.standing import Standing

_Effect = tuple[str, Tile, str]
_JOINS = {"extend": "feeds {} from behind", "curve": "makes a curve of {}", "side-load": "side-loads one lane of {}"}


def side_effects(
    prepared: Prepared, routes: Mapping[int, Sequence[Entity]], wires: Sequence[PoleWire]
) -> Iterator[SideEffect]:
    problem, standing, terrain = prepared.problem, prepared.standing, prepared.task.terrain
    belts = [e for route in routes.values() for e in route if e.name in standing.game.belts] if standing.belts else []
    lasts = [
        belt
        for belt in belts
        if belt.width == belt.height and belt.tunnel != "input" and _ahead(belt) in standing.belts
    ]
    names = problem.net_names
    for number, entities in routes.items():
        found = list(_wire_effects(entities, standing, wires) if wires else ())
        if problem.nets[number].is_fluid:
            found += _pipe_effects(entities, standing, powered=bool(wires))
        elif problem.nets[number].is_heat:
            joined = dict.fromkeys(e for pipe in entities for e in standing.heat_openings.get((pipe.x, pipe.y), ()))
            found += [("connect", (other.x, other.y), f"connects to {named(other)}") for other in joined]
        elif standing.belts and not problem.nets[number].is_power:
            found += _belt_effects(entities, standing, lasts)
        tiles = [tile for entity in entities for tile in entity.tiles()] if problem.clear else ()
        cleared = [tile for tile in tiles if terrain.clearable[terrain.place(tile)]]
        for kind, (x, y), what in (*found, *(("clear", t, f"clears the tree or rock on {list(t)}") for t in cleared)):
            message = f"Net {names[number]} {what}."
            yield SideEffect.model_validate({"kind": kind, "net": names[number], "x": x, "y": y, "message": message})


def _belt_effects(entities: Sequence[Entity], standing: Standing, lasts: Sequence[Entity]) -> Iterator[_Effect]:
    for entity in entities:
        if tapped := [tile for tile in entity.tiles() if tile in standing.belts]:
            share = "is served first" if entity.output_priority else "takes up to half of what a busy belt carries"
            yield "tap", tapped[0], f"puts a splitter in place of {named(standing.belts[tapped[0]])}, and {share}"
            continue
        for way in set(standing.feeders.get((entity.x, entity.y), ())) - {entity.direction.opposite}:
            tile = way.opposite.ahead((entity.x, entity.y))
            yield "extend", tile, f"takes all that leaves {named(standing.belts[tile])}"
        belt = standing.belts.get(tile := _ahead(entity))
        if belt and entity in lasts and belt.direction != entity.direction.opposite:
            others = [other.direction for other in lasts if other is not entity and _ahead(other) == tile]
            join = joining(belt, [*standing.feeders.get(tile, ()), *others, entity.direction])
            yield join, tile, _JOINS[join].format(named(belt))


def _pipe_effects(entities: Sequence[Entity], standing: Standing, *, powered: bool) -> Iterator[_Effect]:
    game = standing.game
    for pipe in (entity for entity in entities if entity.name in game.pipes and not standing.is_tunnel(entity)):
        for opening in standing.openings.get((pipe.x, pipe.y), ()):
            yield "connect", opening.tile, f"connects to {named(opening.entity)}"
    pumps = [entity for entity in entities if entity.name in game.pumps]
    for pump in () if powered else pumps:
        yield "needs-power", (pump.x, pump.y), f"carries nothing until {named(pump)} has power"
    if not pumps and (length := pipeline_extent(entities, standing)) > game.pipeline_extent:
        first = entities[0]
        yield "needs-pump", (first.x, first.y), f"spans {length} tiles, and carries nothing until a pump splits it"


def _wire_effects(entities: Sequence[Entity], standing: Standing, wires: Sequence[PoleWire]) -> Iterator[_Effect]:
    own = set(entities)
    for old, new in wires:
        if new in own and (old.x, old.y) in standing.at:
            yield "wire", (old.x, old.y), f"is wired to {named(old)}"


def _ahead(belt: Entity) -> Tile:
    return belt.direction.ahead((belt.x, belt.y))
