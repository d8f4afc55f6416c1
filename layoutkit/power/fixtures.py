"""Markers and poles for a layout that lies at the origin and is otherwise finished."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from layoutkit.blueprint.marker import port_marker
from layoutkit.model.factory import Draft, Port
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import Mask, mask_of, tiles_within, window
from layoutkit.rules.geometry import drop_tile, pickup_tile
from layoutkit.rules.poles import connect, cover, supply_margin
from layoutkit.spec import FactorySpec

_MARKER_RADIUS = 2


def with_markers(spec: FactorySpec, draft: Draft) -> Draft:
    """A port with no free tile near it gets none."""
    free, markers = _free(spec, draft.layout), []
    heat = (Port(item=spec.catalogue.heat_pipe.name, x=port.x, y=port.y) for port in draft.heat_ports)
    for port in (*draft.inputs, *draft.outputs, *heat) if spec.markers else ():
        near = tiles_within(free, (port.x, port.y, port.x, port.y), _MARKER_RADIUS)
        if tile := min(near, key=lambda tile: abs(tile[0] - port.x) + abs(tile[1] - port.y), default=None):
            markers.append(port_marker(spec.game, port, tile))
            free[tile] = False
    return _with(draft, markers)


def with_poles(spec: FactorySpec, draft: Draft) -> Draft:
    """The poles that it has are kept, and all are wired into one network. Raises NoPoleError."""
    game, pole, layout = spec.game, spec.catalogue.slim_pole, draft.layout
    free, supplied = _free(spec, layout), np.zeros(layout.size, np.bool_)
    for standing in (entity for entity in layout.entities if entity.name in game.poles):
        supplied[window(standing.bounds, supply_margin(game.poles[standing.name]))] = True
    dark = [entity for entity in layout.entities if not supplied[window(entity.bounds)].any()]
    draft = _with(draft, cover(game, pole, dark, free, ~free))
    return replace(draft, layout=connect(game, pole, draft.layout, _free(spec, draft.layout), np.ones_like(free)))


def _free(spec: FactorySpec, layout: Layout) -> Mask:
    """Nothing may stand where a machine throws its products."""
    (width, height), kinds = layout.size, spec.game.entities
    worked = (tile(entity, kinds[entity.name]) for entity in layout.entities for tile in (pickup_tile, drop_tile))
    taken = [*(tile for entity in layout.entities for tile in entity.tiles()), *filter(None, worked)]
    return ~mask_of(((x, y) for x, y in taken if 0 <= x < width and 0 <= y < height), layout.size)


def _with(draft: Draft, entities: Iterable[Entity]) -> Draft:
    return replace(draft, layout=replace(draft.layout, entities=(*draft.layout.entities, *entities)))
