"""A layout that is being rebuilt tile by tile."""

from collections.abc import Iterable, Iterator

from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Layout, Wire
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import drop_tile, fluid_openings, pickup_tile


class Plot:
    """Copper wires are left out, since poles may move."""

    def __init__(self, layout: Layout, catalogue: Catalogue) -> None:
        self.catalogue, self.game = catalogue, catalogue.game
        self.limits: Rect = layout.bounds  # within which may be built
        self.at: dict[Tile, Entity] = {}
        self.worked: dict[Tile, list[Entity]] = {}  # the tiles that inserters and machines take from or drop on
        self.wet: set[tuple[Tile, Direction]] = set()  # each with the side on which a machine, pump or tank opens
        self.kept: set[Tile] = set()  # on which nothing may change
        self._entities: dict[Entity, None] = {}
        self._wires = [
            (layout.entities[w.a], layout.entities[w.b], w.colour) for w in layout.wires if w.colour != "copper"
        ]
        self.kept.update(tile for *ends, _ in self._wires for entity in ends for tile in entity.tiles())
        self.add(layout.entities)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self._entities)

    def add(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            kind = self.game.entities[entity.name]
            self._entities[entity] = None
            self.at.update(dict.fromkeys(entity.tiles(), entity))
            for tile in filter(None, (pickup_tile(entity, kind), drop_tile(entity, kind))):
                self.worked.setdefault(tile, []).append(entity)
            if kind.type not in ("pipe", "pipe-to-ground"):
                self.wet.update((opening.outside, opening.side.opposite) for opening in fluid_openings(entity, kind))

    def remove(self, entities: Iterable[Entity]) -> None:
        """Only for belts, pipes, heat pipes, poles and markers, which work on no tile."""
        for entity in list(entities):
            del self._entities[entity]
            for tile in entity.tiles():
                del self.at[tile]

    def type_at(self, tile: Tile) -> str | None:
        return self.game.entities[self.at[tile].name].type if tile in self.at else None

    def holds(self, tile: Tile) -> bool:
        left, top, right, bottom = self.limits
        return left <= tile[0] <= right and top <= tile[1] <= bottom

    def is_free(self, tile: Tile) -> bool:
        return self.holds(tile) and tile not in self.at and tile not in self.worked and tile not in self.kept

    def layout(self) -> Layout:
        places = {entity: place for place, entity in enumerate(self._entities)}
        wires = (Wire(places[a], places[b], colour) for a, b, colour in self._wires)
        return Layout(tuple(self._entities), tuple(wires))
