"""Where fluids come from: pumpjacks on wells, and offshore pumps on a shore."""

import math
from collections.abc import Iterator

import numpy as np

from layoutkit.game.prototypes import Drill, Resource
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.masks import FAR, Field, Mask, tiles_of
from layoutkit.model.quantity import figure
from layoutkit.rules.geometry import fluid_openings, part
from layoutkit.rules.throughput import pumped_per_minute
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.ground import Ground, NoRoomError

Source = tuple[Entity, Tile]  # and the tile for its pipe

_DECLINE = 1.1  # wells run down, so they get more to spare than a mine does
# Costs, in tiles of pipe.
_PUMPJACK = 30
_OVER_WELL = 20
_AWKWARD_SHORE = 60


def tap_wells(
    ground: Ground, equipment: SiteEquipment, resource: Resource, per_minute: float, distance: Field, spare: float
) -> list[Source]:
    """Pumpjacks on the wells that give the most for their distance. The spare is dropped where wells are too few."""
    kind = equipment.drill_for(resource)
    wells = [well for well in tiles_of(ground.deposits[resource.name]) if distance[well] < FAR]
    wells.sort(key=lambda well: (_PUMPJACK + distance[well]) / ground.yields[well])
    covered = {tile for well in wells for tile in _on_well(kind, well, Direction.NORTH).tiles()}
    sources: list[Source] = []
    flow = 0.0
    for well in wells:
        if flow >= per_minute * spare * _DECLINE:
            break
        poses = _pumpjack_poses(ground, kind, well)
        best = min(poses, key=lambda pose: distance[pose[1]] + _OVER_WELL * (pose[1] in covered), default=None)
        if best:
            pumpjack, outlet, outwards = best
            ground.take([pumpjack])
            ground.reserved[outlet] = True
            ground.reserved[outwards.ahead(outlet)] |= outwards.ahead(outlet) not in covered
            sources.append((pumpjack, outlet))
            flow += equipment.mining_rate(kind, resource) * ground.yields[well]
    if flow < per_minute:
        raise NoRoomError(
            f"The site has too little {resource.name}: the factory needs {figure(per_minute)} a minute, and the "
            f"{len(sources)} wells that have room for a {kind.name} and its pipe give {figure(flow)}. "
            "Add wells or lower the rate."
        )
    ground.take((pumpjack for pumpjack, _ in sources), margin=2)
    return sources


def _on_well(kind: Drill, well: Tile, direction: Direction) -> Entity:
    return part(kind, (well[0] - kind.width // 2, well[1] - kind.height // 2), direction)


def _pumpjack_poses(ground: Ground, kind: Drill, well: Tile) -> Iterator[tuple[Entity, Tile, Direction]]:
    def is_free(tile: Tile) -> bool:
        return not (ground.barred[tile] or ground.taken[tile] or ground.indoors[tile])

    for direction in Direction:
        pumpjack = _on_well(kind, well, direction)
        opening = next(fluid_openings(pumpjack, kind))
        outlet, outwards = opening.outside, opening.side
        has_way_out = any(is_free(way.ahead(outlet)) for way in Direction if way != outwards.opposite)
        if is_free(outlet) and has_way_out and all(is_free(t) and not ground.reserved[t] for t in pumpjack.tiles()):
            yield pumpjack, outlet, outwards


def shores(ground: Ground) -> dict[Direction, Mask]:
    """By the way that it faces, where an offshore pump has three tiles by two of water ahead, and land behind."""

    def at(mask: Mask, facing: Direction, ahead: int, aside: int) -> Mask:
        dx, dy = facing.turned(1).ahead(facing.ahead((0, 0), ahead), aside)
        return np.roll(mask, (-dx, -dy), (0, 1))

    unbuilt = ~(ground.taken | ground.indoors | ground.reserved)
    found = {}
    for facing in Direction:
        found[facing] = ground.land & at(ground.free, facing, -1, 0) & at(ground.free, facing, -2, 0)
        for aside in (-1, 0, 1):
            found[facing] &= at(ground.water, facing, 1, aside) & at(ground.water, facing, 2, aside)
            found[facing] &= at(unbuilt, facing, 0, aside) & at(unbuilt, facing, -1, aside)
    return found


def tap_shore(ground: Ground, equipment: SiteEquipment, per_minute: float, distance: Field) -> list[Source]:
    kind = equipment.catalogue.offshore_pump
    sources = []
    for _ in range(math.ceil(per_minute / pumped_per_minute(kind))):
        spots = [
            (int(distance[facing.ahead(tile, -1)]) + _AWKWARD_SHORE * int(ground.barred[tile]), tile, facing)
            for facing, mask in shores(ground).items()
            for tile in tiles_of(mask)
        ]
        cost, tile, facing = min(spots, default=(FAR, (0, 0), Direction.NORTH))
        if cost >= FAR:
            raise NoRoomError(
                "The site has no shore within reach where an offshore pump fits. A pump needs three tiles by two of "
                "water before it and free land behind it. Widen the `area` to take in more of a lake."
            )
        pump = part(kind, tile, facing)
        opening = next(fluid_openings(pump, kind))
        outlet, outwards = opening.outside, opening.side
        ground.take([pump], margin=1)
        for quarters in (1, -1):
            # The pump is wider than its tile.
            ground.barred[facing.turned(quarters).ahead(tile)] = True
        ground.reserve(outlet, outwards)
        sources.append((pump, outlet))
    return sources
