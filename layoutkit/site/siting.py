"""Where on the map a building goes, and which way it faces."""

from collections.abc import Collection, Mapping

import numpy as np

from layoutkit.game.pack import Game
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.masks import FAR, Field, corners_within, count_in, window
from layoutkit.rules.geometry import at_origin, grid_shift, turned
from layoutkit.site.ground import Ground, NoRoomError
from layoutkit.site.transport import port_ends

# Costs, in tiles of belt.
_ON_RESOURCE = 20
_ON_MINED_RESOURCE = 200
_SMALL_PATCH = 300  # for crowding all of a patch, however few its tiles
_MINE_MARGIN = 6  # drills and their belts overhang a patch
_APPROACH = 2  # free tiles before each port


def site_building(
    ground: Ground,
    game: Game,
    draft: Draft,
    name: str,
    distances: Mapping[str, Field],
    mined: Collection[str],
    margin: int,
) -> Draft:
    """Put a draft on open ground, off the resources, where the lines to its inputs are shortest.

    `distances` tells for an item how far each tile is from where it comes from.
    """
    best: tuple[int, Draft, Tile] | None = None
    costs: dict[Tile, Field] = {}
    pose = at_origin(draft)
    for _ in Direction:
        size = pose.layout.size
        if size not in costs:
            costs[size] = _ground_cost(ground, size, mined, margin)
        cost = costs[size].astype(np.int64) + _port_cost(ground, game, pose, distances)
        east, south, step = grid_shift(pose.layout.shifted(*ground.origin), game)
        allowed = cost[east::step, south::step]
        column, row = divmod(int(allowed.argmin()), allowed.shape[1])
        x, y = east + step * column, south + step * row
        if cost[x, y] < (best[0] if best else FAR):
            best = int(cost[x, y]), pose, (x, y)
        pose = turned(pose, game)
    if best is None:
        raise NoRoomError(_no_room(draft, name, any((cost < FAR).any() for cost in costs.values())))
    placed = best[1].shifted(*best[2])
    _claim(ground, game, placed, margin)
    return placed


def _ground_cost(ground: Ground, size: Tile, mined: Collection[str], margin: int) -> Field:
    cost = count_in(~ground.free, *size, margin)
    for name, deposit in ground.deposits.items():
        cost += count_in(deposit, *size, 1) * (_ON_MINED_RESOURCE if name in mined else _ON_RESOURCE)
        if name in mined:
            cost += count_in(deposit, *size, _MINE_MARGIN) * max(1, _SMALL_PATCH // max(1, int(deposit.sum())))
    return np.where(corners_within(ground.open, *size), np.minimum(cost, FAR // 2), FAR).astype(np.int32)


def _port_cost(ground: Ground, game: Game, pose: Draft, distances: Mapping[str, Field]) -> Field:
    """For each place of the north-west corner, the length of the lines, or FAR where a port is shut in."""
    cost = np.zeros(ground.shape, np.int32)
    shut = np.where(ground.open, 0, FAR).astype(np.int32)
    for port, end in port_ends(pose, game).items():
        layers = [(shut, _outwards(pose, port, end.heading).ahead(end.tile, step)) for step in range(_APPROACH)]
        if port.item in distances and (port in pose.inputs or all(port.item != p.item for p in pose.inputs)):
            layers.append((distances[port.item], end.tile))
        for layer, (dx, dy) in layers:
            cost = np.minimum(cost + np.roll(layer, (-dx, -dy), (0, 1)), FAR)
    return cost


def _claim(ground: Ground, game: Game, placed: Draft, margin: int) -> None:
    ground.take(placed.layout.entities)
    ground.indoors[window(placed.layout.bounds)] = True
    ground.kept[window(placed.layout.bounds, margin)] = True
    for port, end in port_ends(placed, game).items():
        ground.reserve(end.tile, _outwards(placed, port, end.heading), max(_APPROACH, margin + 1))


def _outwards(draft: Draft, port: Port, heading: Direction) -> Direction:
    return heading.opposite if port in draft.inputs else heading


def _no_room(draft: Draft, name: str, fitted: bool) -> str:
    width, height = draft.layout.size
    if fitted:
        items = " and ".join(dict.fromkeys(port.item for port in draft.inputs)) or "its lines"
        return (
            f"The site has no room for {name} ({width} x {height} tiles) where {items} can reach it. "
            "Widen the `area`, or clear a way through the water or blocked ground."
        )
    return (
        f"The site has no room for {name}, which needs {width} x {height} tiles of free ground. "
        "Widen the `area` or lower the rate."
    )
