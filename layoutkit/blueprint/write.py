"""Layouts written as blueprint strings."""

import math
from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from operator import attrgetter

from layoutkit.blueprint.settings import cover, settings
from layoutkit.blueprint.strings import Json, encode
from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM_FLOOR
from layoutkit.model.layout import Entity, Layout

_CHUNK = 32
_CONNECTORS = {"red": 1, "green": 2, "copper": 5}

_settings_of = attrgetter(*(field.name for field in fields(Entity) if field.name not in ("x", "y", "carries")))


def write_blueprint(layout: Layout, game: Game) -> str:
    """The string to paste into the game. Positions and the order of the entities are kept."""
    document = _blueprint(layout, game, {})
    if layout.on_map and layout.entities:
        # The square under the cursor becomes the blueprint's own from (0, 0), so that square is made to be a large one.
        sides = (max(side, last + 1) for side, last in zip(layout.size, layout.bounds[2:], strict=True))
        _snap(document, *(math.ceil(side / _CHUNK) * _CHUNK for side in sides))
    elif layout.tiles_by:
        _snap(document, layout.tiles_by[0], layout.tiles_by[1], absolute=False)
    return encode(document)


def write_book(pages: Sequence[Layout], game: Game, label: str = "", description: str = "", grid: int = 0) -> str:
    """A book of layouts. With a `grid`, pages that share one coordinate system snap into line as they are pasted.

    Each such page snaps to the map in steps of `grid` tiles, so it should lie within one cell of that grid.
    """
    heading = Layout((), label=label, description=description, icons=pages[0].icons if pages else ())
    book, stamps = cover(heading, game, book=True), dict[object, Json]()
    book["blueprint_book"]["active_index"] = 0
    book["blueprint_book"]["blueprints"] = [
        {"index": index, **(_snapping(page, game, grid, stamps) if grid else _blueprint(page, game, stamps))}
        for index, page in enumerate(pages)
    ]
    return encode(book)


def _snapping(page: Layout, game: Game, grid: int, stamps: dict[object, Json]) -> Json:
    left, top, _, _ = page.bounds
    document = _blueprint(page.shifted(-(left // grid) * grid, -(top // grid) * grid), game, stamps)
    _snap(document, grid, grid)
    return document


def _snap(document: Json, width: int, height: int, *, absolute: bool = True) -> None:
    document["blueprint"] |= {"snap-to-grid": {"x": width, "y": height}, "absolute-snapping": absolute}


def _blueprint(layout: Layout, game: Game, stamps: dict[object, Json]) -> Json:
    # A layout has only a few dozen distinct entities, so each is exported once and then stamped at its positions.
    document = cover(layout, game)
    entities = []
    for number, entity in enumerate(layout.entities, 1):
        key = _settings_of(entity)
        if key not in stamps:
            stamps[key] = settings(entity, game)
        x, y = entity.centre
        entities.append({"entity_number": number, **stamps[key], "position": {"x": x, "y": y}})
    document["blueprint"]["entities"] = entities
    if PLATFORM_FLOOR in layout.floor and entities:  # under the whole of it, since a platform may have no holes
        left, top, right, bottom = layout.bounds
        tiles = product(range(top, bottom + 1), range(left, right + 1))
        document["blueprint"]["tiles"] = [{"name": PLATFORM_FLOOR, "position": {"x": x, "y": y}} for y, x in tiles]
    if layout.wires:
        document["blueprint"]["wires"] = [
            [wire.a + 1, _CONNECTORS[wire.colour], wire.b + 1, _CONNECTORS[wire.colour]] for wire in layout.wires
        ]
    return document
