"""Pumps for the pipelines that would be too long to flow."""

from collections.abc import Sequence

from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile, bounding
from layoutkit.model.layout import Entity
from layoutkit.model.quantity import figure
from layoutkit.model.routing import DEFAULT_BELT, End, Net
from layoutkit.route.standing import Standing, StandingPipeline
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.pipelines import Pipeline, Pipes, extent, is_plain, pumps_for, without
from layoutkit.rules.throughput import fits, pumped_per_minute


def pipeline_extent(entities: Sequence[Entity], standing: Standing) -> int:
    """Of new pipes, with all that they join."""
    plain = [(e.x, e.y) for e in entities if not standing.is_tunnel(e)] if standing.openings else []
    joined = [standing.pipeline(opening).bounds for tile in plain for opening in standing.openings.get(tile, ())]
    return extent(bounding([*joined, *(entity.bounds for entity in entities)]))


def with_pumps(net: Net, name: str, entities: Sequence[Entity], standing: Standing) -> tuple[Entity, ...] | None:
    """None if it needs a pump and has no place for one."""
    game = standing.game
    limit = game.pipeline_extent - 1  # whether the limit itself still flows is not known
    if pipeline_extent(entities, standing) <= limit:
        return tuple(entities)
    catalogue, pipes = Catalogue(game, DEFAULT_BELT), {(entity.x, entity.y): entity for entity in entities}
    most = pumped_per_minute(catalogue.pump)
    if net.rate and not fits(net.rate, most):
        raise InputError(
            f"Net {name} needs a pump, and its rate of {figure(net.rate)} a minute is beyond the {figure(most)} that "
            "one moves. Share it among several nets."
        )
    pumps = pumps_for(catalogue, _pipeline(net, entities[0].carries[0], pipes, standing), pipes, limit)
    return None if pumps is None else (*without(pipes, pumps).values(), *pumps)


def _pipeline(net: Net, fluid: str, pipes: Pipes, standing: Standing) -> Pipeline:
    """It flows from the ends that something fills, or else from the first that nothing draws on."""
    joined: dict[Tile, list[StandingPipeline]] = {
        tile: [standing.pipeline(opening) for opening in standing.openings.get(tile, ())]
        for end in net.tiles
        for tile in _pipes_at(end, pipes, standing)
    }
    sources = [tile for tile, parts in joined.items() if any(part.is_filled for part in parts)]
    if len(sources) in (0, len(joined)):
        sources = [min(joined, key=lambda tile: any(part.is_drawn_on for part in joined[tile]))]
    sinks = [tile for tile in joined if tile not in sources] or sources
    buildings = {tile: bounding(part.bounds for part in parts) for tile, parts in joined.items() if parts}
    return Pipeline(fluid, tuple(sources), tuple(sinks), buildings)


def _pipes_at(end: End, pipes: Pipes, standing: Standing) -> list[Tile]:
    tiles = [end.tile] if end.port == "tile" else [opening.outside for opening in standing.openings_near(end.tile)]
    return [tile for tile in tiles if tile in pipes and is_plain(standing.game, pipes[tile])]
