"""The map before the new pieces and after them, and what the judges of each kind of net have found there."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.names import match_name
from layoutkit.game.pack import Game
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.routing import RoutingProblem
from layoutkit.model.verdict import Finding
from layoutkit.verify.topology.read import Topology, read_topology


def fault(kind: str, tile: Tile, message: str) -> Finding:
    return Finding(kind=kind, x=tile[0], y=tile[1], message=message)


@dataclass(slots=True)
class Claims:
    """What the nets that are whole account for."""

    owned: dict[int, list[Tile]] = field(default_factory=dict)  # by net
    ends: set[Tile] = field(default_factory=set)
    belts: set[Tile] = field(default_factory=set)
    firsts: set[Tile] = field(default_factory=set)
    joined: set[Tile] = field(default_factory=set)  # standing belts
    poles: set[Tile] = field(default_factory=set)
    taps: dict[Tile, int] = field(default_factory=dict)  # each replaced belt, and how far it is from the tile named


class RouteScene:
    """A standing belt under a new splitter that faces its way is taken to be replaced.

    Each entity that stays has the same number before and after, below `first_new`.
    """

    def __init__(self, problem: RoutingProblem, game: Game, new: Layout) -> None:
        self.problem, self.game, self.claims = problem, game, Claims()
        self.drawn = read_blueprint(problem.blueprint, game) if problem.blueprint else Layout(())
        self.new = replace(new, entities=tuple(_as_built(entity, game) for entity in new.entities))
        old = (*self.drawn.entities, *(_as_built(entity, game) for entity in (*problem.existing, *problem.planned)))
        halves = {tile: e.direction for e in self.new.entities if self.type_of(e) == "splitter" for tile in e.tiles()}
        self.removed = {
            (e.x, e.y): e for e in old if halves.get((e.x, e.y)) == e.direction and self.type_of(e) == "transport-belt"
        }
        self._kept = tuple(entity for entity in old if self.removed.get((entity.x, entity.y)) is not entity)
        self.first_new = len(self._kept)
        self.before = read_topology(Layout((*self._kept, *self.removed.values())), game)

    @cached_property
    def after(self) -> Topology:
        return read_topology(Layout((*self._kept, *self.new.entities)), self.game)

    def is_new(self, tile: Tile) -> bool:
        return self.after.at.get(tile, -1) >= self.first_new

    def on(self, tile: Tile) -> Entity:
        return self.after.layout.entities[self.after.at[tile]]

    def type_of(self, entity: Entity) -> str | None:
        kind = self.game.entities.get(entity.name)
        return kind.type if kind else None

    def is_tunnel(self, entity: Entity) -> bool:
        return self.type_of(entity) in ("underground-belt", "pipe-to-ground")


def _as_built(entity: Entity, game: Game) -> Entity:
    kind = game.entities.get(match_name(entity.name, game.entities) or "")
    if kind is None:
        return entity
    width, height = (kind.width, kind.height)[:: -1 if entity.direction % 2 else 1]
    same = (entity.name, entity.width, entity.height) == (kind.name, width, height)
    return entity if same else replace(entity, name=kind.name, width=width, height=height)
