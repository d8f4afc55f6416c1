from dataclasses import replace

import pytest

from layoutkit.blueprint.strings import blueprints_in, encode_page
from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.load import load_game
from layoutkit.model.factory import Factory, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout, Wire

NORTH, EAST, SOUTH, WEST = Direction
LEGEND = {
    **{sign: Entity("transport-belt", 0, 0, direction=way) for sign, way in zip("^>v<", Direction, strict=True)},
    # An inserter's letter says where it drops: down, left, up or right. Capitals are long-handed.
    **{sign: Entity("inserter", 0, 0, direction=way) for sign, way in zip("dlur", Direction, strict=True)},
    **{sign: Entity("long-handed-inserter", 0, 0, direction=way) for sign, way in zip("DLUR", Direction, strict=True)},
    "[": Entity("underground-belt", 0, 0, direction=EAST, tunnel="input"),
    "]": Entity("underground-belt", 0, 0, direction=EAST, tunnel="output"),
    "(": Entity("pipe-to-ground", 0, 0, direction=WEST),
    ")": Entity("pipe-to-ground", 0, 0, direction=EAST),
    "+": Entity("pipe", 0, 0),
    "c": Entity("iron-chest", 0, 0),
    "*": Entity("small-electric-pole", 0, 0),
}


def _entity(game, spec):
    """`spec` is an entity's name, or a recipe for an assembler, or either with a dict of settings."""
    name, settings = (spec, {}) if isinstance(spec, str) else spec
    if name not in game.entities:
        name, settings = "assembling-machine-2", {"recipe": name, **settings}
    kind = game.entities[name]
    size = (kind.height, kind.width) if settings.get("direction", 0) % 2 else (kind.width, kind.height)
    return Entity(name, 0, 0, *size, **settings)


def _ports(ends):
    return [Port(**dict(zip(("item", "x", "y", "per_minute", "lane"), end, strict=False))) for end in ends]


@pytest.fixture
def sketch():
    """A factory from a picture. Each key of `key` marks a north-west corner; dots and spaces are ignored.

    `wires` join corners. Substations above the picture power its first seven rows, unless it has poles of its own.
    """

    def draw(picture, key=None, inputs=(), outputs=(), wires=(), **fields):
        game = load_game(fields.get("game", "base-2.0"))
        legend = LEGEND | {sign: _entity(game, spec) for sign, spec in (key or {}).items()}
        rows = picture.split()
        entities = [
            replace(legend[sign], x=x, y=y) for y, row in enumerate(rows) for x, sign in enumerate(row) if sign != "."
        ]
        places = {(entity.x, entity.y): index for index, entity in enumerate(entities)}
        links = [Wire(places[a], places[b], colour) for a, b, colour in wires]
        for x in range(0, max(map(len, rows)) + 8, 16) if "*" not in picture else ():
            entities.append(Entity("substation", x, -3, 2, 2))
            links += [Wire(len(entities) - 2, len(entities) - 1)] if x else []
        blueprint = write_blueprint(Layout(tuple(entities), tuple(links)), game)
        return Factory(blueprint=blueprint, inputs=_ports(inputs), outputs=_ports(outputs), **fields)

    return draw


@pytest.fixture
def edited():
    """A factory whose JSON has more settings on the entities whose middles lie on some tiles, or lacks a kind."""

    def edit(factory, changes=None, without=None):
        (page,) = blueprints_in(factory.blueprint)
        page["entities"] = [entity for entity in page["entities"] if entity["name"] != without]
        for entity in page["entities"]:
            entity |= (changes or {}).get((entity["position"]["x"] // 1, entity["position"]["y"] // 1), {})
        return factory.model_copy(update={"blueprint": encode_page(page)})

    return edit
