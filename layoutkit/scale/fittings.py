"""What goes into a composed factory last: pumps in its long pipes, markers at its ports, and poles to join it all."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import networkx as nx
import numpy as np

from layoutkit.blueprint.marker import port_marker
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import Mask, tiles_within, window
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.pipelines import Pipeline, pipe_graph, pumps_for
from layoutkit.rules.poles import NoPoleError, connect, cover, supply_margin

_MARKER_RANGE = 8


def longest_pipe(catalogue: Catalogue) -> int:
    """The extent that pipes may have, which leaves room for a machine at either end."""
    game = catalogue.game
    widest = max((max(kind.width, kind.height) for kind in game.machines.values() if kind.fluid_boxes), default=0)
    return game.pipeline_extent - 2 * widest


def fitted(catalogue: Catalogue, draft: Draft, in_parts: int, *, markers: bool) -> Draft:
    """The draft has its corner at (0, 0). Its first `in_parts` entities are the parts' own, and stay as they are."""
    game, kind, entities = catalogue.game, catalogue.slim_pole, draft.layout.entities
    free = np.ones(draft.layout.size, np.bool_)
    for entity in entities:
        free[window(entity.bounds)] = False
    added = list(_markers(catalogue, draft, free)) if markers else []
    pumps = list(_pumps(catalogue, draft, {(entity.x, entity.y) for entity in entities[in_parts:]}, free))
    replaced = {tile for pump in pumps for tile in pump.tiles()}
    try:
        poles = cover(game, kind, pumps, free, ~free)
        for pole in poles:
            free[pole.x, pole.y] = False
        kept = (entity for entity in entities if (entity.x, entity.y) not in replaced)
        layout = Layout((*kept, *added, *pumps, *poles), draft.layout.wires)
        return replace(draft, layout=connect(game, kind, layout, free, np.ones_like(free)))
    except NoPoleError:
        raise NoSolutionError(
            "No line of poles joins the parts. Another `seed`, or poles with more reach, may do it."
        ) from None


def _markers(catalogue: Catalogue, draft: Draft, free: Mask) -> Iterator[Entity]:
    for port in (*draft.inputs, *draft.outputs):
        spots = tiles_within(free, (port.x, port.y, port.x, port.y), _MARKER_RANGE)
        if ranked := [(_marker_distance(port, spot, port.x in (0, len(free) - 1)), spot) for spot in spots]:
            _, spot = min(ranked)
            free[spot] = False
            yield port_marker(catalogue.game, port, spot)


def _marker_distance(port: Port, spot: Tile, runs_sideways: bool) -> float:
    """Further aside than one tile, a marker would seem to belong to another belt."""
    across, down = abs(spot[0] - port.x), abs(spot[1] - port.y)
    return across + 1.5 * down**2 if runs_sideways else down + 1.5 * across**2


def _pumps(catalogue: Catalogue, draft: Draft, between_parts: Collection[Tile], free: Mask) -> Iterator[Entity]:
    """Between the parts, a pipe only carries its port's fluid in or out."""
    game, limit = catalogue.game, longest_pipe(catalogue)
    if max(free.shape) <= limit:
        return
    kinds = catalogue.pipe.name, catalogue.pipe_tunnel.name
    pipes = {(entity.x, entity.y): entity for entity in draft.layout.entities if entity.name in kinds}
    graph = pipe_graph(game, pipes)

    def allowed(pump: Entity) -> bool:
        has_room_for_pole = free[window(pump.bounds, supply_margin(catalogue.slim_pole))].any()
        return bool(has_room_for_pole) and all(tile in between_parts for tile in pump.tiles())

    for port in (port for port in (*draft.inputs, *draft.outputs) if (port.x, port.y) in pipes):
        mouth, joined = (port.x, port.y), sorted(nx.node_connected_component(graph, (port.x, port.y)))
        tips = tuple(tile for tile in joined if tile != mouth and graph.degree(tile) == 1)
        line = Pipeline(port.item, (mouth,), tips) if port in draft.inputs else Pipeline(port.item, tips, (mouth,))
        pumps = pumps_for(catalogue, line, {tile: pipes[tile] for tile in joined}, limit, allowed)
        if pumps is None:
            raise NoSolutionError(
                f"The {port.item} pipe is too long to flow. Set a `max_width`, or try another `seed`."
            )
        yield from pumps
