"""What already stands on a map, as far as a new belt or pipe could disturb it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import networkx as nx

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game import quality as qualities
from layoutkit.game.names import match_name
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.files import shortened, suggestion
from layoutkit.model.geometry import Direction, Rect, Tile, bounding
from layoutkit.model.layout import Entity, Layout, Wire
from layoutkit.rules.fluid_boxes import fluids_by_box
from layoutkit.rules.geometry import FluidOpening, drop_tile, fluid_openings, footprint, heat_openings, pickup_tile

_Box = tuple[Entity, int]


class StandingPipeline(NamedTuple):
    bounds: Rect
    is_filled: bool  # by a machine or pump
    is_drawn_on: bool


class Standing:
    """Foreign entities, built or only planned, indexed by the tiles that they affect."""

    def __init__(self, entities: Sequence[Entity], game: Game, wires: Sequence[Wire] = (), drawn: int = 0) -> None:
        """The first `drawn` entities come from a blueprint, whose `wires` are all that there are between them."""
        self.game, self.wires, self.drawn = game, wires, drawn
        self.entities = [_sized(entity, game) for entity in entities]
        self.at = {tile: entity for entity in self.entities for tile in entity.tiles()}
        self.belts = {tile: entity for tile, entity in self.at.items() if entity.name in game.belts}
        self.feeders: dict[Tile, list[Direction]] = {}  # the headings of the belts that point at a tile
        for tile, belt in self.belts.items():
            if not self.is_tunnel(belt) or belt.tunnel == "output":
                self.feeders.setdefault(belt.direction.ahead(tile), []).append(belt.direction)
        self.working = {tile: entity for entity in self.entities for tile in self._working_tiles(entity)}
        self.fluids = {(e, box): fluid for e in self.entities for box, fluid in _open_boxes(e, game).items()}
        self.openings: dict[Tile, list[FluidOpening]] = {}  # by the tile that they open onto
        for entity in dict.fromkeys(entity for entity, _ in self.fluids):
            for opening in fluid_openings(entity, game.entities[entity.name]):
                if (entity, opening.box) in self.fluids:
                    self.openings.setdefault(opening.outside, []).append(opening)
        if self.fluids:
            self._spread_fluids()

    def is_tunnel(self, entity: Entity) -> bool:
        kind = self.game.entities.get(entity.name)
        return kind is not None and kind.type in ("underground-belt", "pipe-to-ground")

    def pickup(self, entity: Entity) -> Tile | None:
        return pickup_tile(entity, self.game.entities.get(entity.name))

    def drop(self, entity: Entity) -> Tile | None:
        return drop_tile(entity, self.game.entities.get(entity.name))

    def underground(self, end: Entity) -> list[Tile]:
        """The tiles from a tunnel end to the next end of its kind, or all on which its partner could yet stand."""
        kind = self.game.belts.get(end.name) or self.game.pipes[end.name]
        digs = end.direction if end.name in self.game.belts and end.tunnel != "output" else end.direction.opposite
        tiles = [(end.x, end.y)]
        for _ in range(kind.max_distance):
            tiles.append(digs.ahead(tiles[-1]))
            other = self.at.get(tiles[-1])
            if other and other.name == end.name and other.direction % 2 == digs % 2:
                break
        return tiles

    @cached_property
    def dropped_on(self) -> set[Tile]:
        return {tile for entity in self.entities for tile in self._working_tiles(entity) if tile != self.pickup(entity)}

    @cached_property
    def heat_openings(self) -> dict[Tile, list[Entity]]:
        """What a heat pipe on each tile would join."""
        onto: dict[Tile, list[Entity]] = {}
        for entity in (entity for entity in self.entities if entity.name in self.game.entities):
            for tile, side in heat_openings(entity, self.game.entities[entity.name]):
                onto.setdefault(side.ahead(tile), []).append(entity)
        return onto

    def openings_near(self, tile: Tile) -> list[FluidOpening]:
        """Those of the entity on a tile, or else those that open onto it."""
        if entity := self.at.get(tile):
            around = dict.fromkeys(way.ahead(own) for own in entity.tiles() for way in Direction)
            return [opening for each in around for opening in self.openings.get(each, ()) if opening.entity == entity]
        return self.openings.get(tile, [])

    def pipeline(self, opening: FluidOpening) -> StandingPipeline:
        """All that is piped to an opening."""
        return self._pipelines[self._body(opening)]

    def _body(self, opening: FluidOpening) -> _Box:
        """A pump has one box, but each of its sides is in a pipeline of its own."""
        return opening.entity, (~opening.side if opening.entity.name in self.game.pumps else opening.box)

    @cached_property
    def _pipelines(self) -> dict[_Box, StandingPipeline]:
        openings = [opening for onto_tile in self.openings.values() for opening in onto_tile]
        graph = nx.Graph(self._joints(self._body))
        graph.add_nodes_from(map(self._body, openings))
        ports = [opening for opening in openings if opening.entity.name not in self.game.pipes]
        outlets, inlets = ({self._body(o) for o in ports if (o.flow == "output") == out} for out in (True, False))
        found: dict[_Box, StandingPipeline] = {}
        for boxes in nx.connected_components(graph):
            bounds = bounding(entity.bounds for entity, _ in boxes)
            found |= dict.fromkeys(boxes, StandingPipeline(bounds, bool(boxes & outlets), bool(boxes & inlets)))
        return found

    def _working_tiles(self, entity: Entity) -> list[Tile]:
        kind = self.game.entities.get(entity.name)
        if kind and kind.type.startswith("loader"):
            return [way.ahead(tile) for tile in entity.tiles() for way in (entity.direction, entity.direction.opposite)]
        return [tile for tile in (self.pickup(entity), self.drop(entity)) if tile]

    def _spread_fluids(self) -> None:
        """Give each box of unknown fluid that of the boxes piped to it."""
        for boxes in nx.connected_components(nx.Graph(self._joints(lambda o: (o.entity, o.box)))):
            if fluid := min(filter(None, (self.fluids[box] for box in boxes)), default=None):
                self.fluids |= {box: fluid for box in boxes if not self.fluids[box]}

    def _joints(self, box_of: Callable[[FluidOpening], _Box]) -> Iterator[tuple[_Box, _Box]]:
        for opening in (opening for onto_tile in self.openings.values() for opening in onto_tile):
            entity = opening.entity
            for other in self.openings.get(opening.tile, ()):
                if other.side == opening.side.opposite:
                    yield box_of(opening), box_of(other)
            if self.is_tunnel(entity):
                partner = self.at.get(self.underground(entity)[-1])
                if partner and partner.name == entity.name and partner.direction == entity.direction.opposite:
                    yield (entity, 0), (partner, 0)


def read_standing(game: Game, blueprint: str | None, listed: Sequence[Entity]) -> Standing:
    """One that is listed and in the blueprint too only says what it carries. Raises InputError."""
    drawn = read_blueprint(blueprint, game) if blueprint else Layout(())
    entities = list(drawn.entities)
    places = {(entity.name, entity.x, entity.y): place for place, entity in enumerate(entities)}
    for entity in listed:
        name = match_name(qualities.plain(entity.name), game.entities)
        if name is None:
            hint = suggestion(entity.name, game.entities) or 'Put its tiles under "avoid", or on a site "blocked".'
            raise InputError(f"Unknown entity '{shortened(entity.name)}' on [{entity.x}, {entity.y}]. {hint}")
        carries = tuple(item if item in game.items else match_name(item, game.items) or item for item in entity.carries)
        if (place := places.get((name, entity.x, entity.y))) is not None:
            entities[place] = replace(entities[place], carries=carries)
        elif game.entities[name].type == "underground-belt" and entity.tunnel is None:
            raise InputError(f'The {name} on [{entity.x}, {entity.y}] needs "tunnel": "input" or "output".')
        else:
            quality = qualities.quality_of(entity.name, entity.quality)
            entities.append(replace(entity, name=name, quality=quality, carries=carries))
    return Standing(entities, game, drawn.wires, len(drawn.entities))


def _sized(entity: Entity, game: Game) -> Entity:
    kind = game.entities.get(entity.name)
    if kind is None:
        return entity
    width, height = footprint(kind, entity.direction)
    return entity if (entity.width, entity.height) == (width, height) else replace(entity, width=width, height=height)


def _open_boxes(entity: Entity, game: Game) -> dict[int, str | None]:
    """The fluid of each box that takes a pipe, where it is known. A machine with no recipe may yet open any."""
    kind = game.entities.get(entity.name)
    if kind is None or not kind.fluid_boxes:
        return {}
    recipe = game.recipes.get(entity.recipe or "")
    if recipe is None:
        noted = entity.carries[0] if entity.carries and len(kind.fluid_boxes) == 1 else None
        return {number: box.filter or noted for number, box in enumerate(kind.fluid_boxes)}
    return dict(fluids_by_box(game, kind, recipe))
