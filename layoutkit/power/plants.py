"""A power plant as the request asks for it: within its limits, turned to its ports, with markers and poles."""

from dataclasses import replace

import numpy as np

from layoutkit.blueprint.marker import port_marker
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import Mask, mask_of, tiles_within
from layoutkit.model.request import MAX_MACHINES
from layoutkit.power.nuclear import nuclear_plants
from layoutkit.power.solar import solar_fields
from layoutkit.power.steam import steam_plants
from layoutkit.rules.geometry import at_origin, turned
from layoutkit.rules.poles import connect, cover
from layoutkit.spec import FactorySpec

_PLANTS = {"steam": steam_plants, "solar": solar_fields, "nuclear": nuclear_plants}


def power_plant(spec: FactorySpec) -> Draft:
    """The first shape that is within the frame's limits."""
    frame, sizes = spec.frame, []
    if spec.ratios.machine_count > MAX_MACHINES:
        raise InputError(
            f"This plant has {spec.ratios.machine_count:,} buildings, and the limit is {MAX_MACHINES:,}. "
            "Plan a share of the power, and build that several times."
        )
    for draft in _PLANTS[spec.production.generator](spec):
        draft = _facing(spec, at_origin(draft))
        width, height = draft.layout.size
        if width <= (frame.max_width or width) and height <= (frame.max_height or height):
            return _powered(spec, _marked(spec, draft))
        sizes.append(f"{width} x {height}")
    raise NoSolutionError(
        f"No shape of this plant is within the limits; the usual one is {sizes[0]} tiles. "
        "Raise `max_width` or `max_height`, turn it with `ports`, or ask for less power."
    )


def _facing(spec: FactorySpec, draft: Draft) -> Draft:
    """Plants are drawn with their inputs in the west, and any output in the east."""
    inputs, outputs = spec.frame.sides or (Direction.WEST, Direction.EAST)
    if draft.outputs and outputs != inputs.opposite:
        raise InputError("Spent fuel leaves a nuclear plant opposite its inputs. Give `ports` such as north-south.")
    for _ in range((inputs - Direction.WEST) % 4 if draft.inputs else 0):
        draft = turned(draft, spec.game)
    return draft


def _built(layout: Layout) -> Mask:
    return mask_of((tile for entity in layout.entities for tile in entity.tiles()), layout.size)


def _with(draft: Draft, entities: list[Entity]) -> Draft:
    return replace(draft, layout=replace(draft.layout, entities=(*draft.layout.entities, *entities)))


def _marked(spec: FactorySpec, draft: Draft) -> Draft:
    free, markers = ~_built(draft.layout), []
    for port in (*draft.inputs, *draft.outputs) if spec.markers else ():
        near = tiles_within(free, (port.x, port.y, port.x, port.y), 2)
        if tile := min(near, key=lambda tile: abs(tile[0] - port.x) + abs(tile[1] - port.y), default=None):
            markers.append(port_marker(spec.game, port, tile))
            free[tile] = False
    return _with(draft, markers)


def _powered(spec: FactorySpec, draft: Draft) -> Draft:
    """A solar field brings its own poles."""
    game, pole, built = spec.game, spec.catalogue.slim_pole, _built(draft.layout)
    if not any(entity.name in game.poles for entity in draft.layout.entities):
        draft = _with(draft, cover(game, pole, draft.layout.entities, ~built, built))
    free = ~_built(draft.layout)
    return replace(draft, layout=connect(game, pole, draft.layout, free, np.ones_like(free)))
