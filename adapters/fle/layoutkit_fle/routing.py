"""Belts and pipes between things that stand on the live map."""

import math
from collections.abc import Sequence
from typing import Any

from layoutkit import Entity, InputError, NoSolutionError, Rect, RoutingResult, Tile, TimedOutError, route_nets
from layoutkit_fle.character import Character
from layoutkit_fle.ground import bounds_of, inside, rects_of
from layoutkit_fle.session import Session
from layoutkit_fle.sites import SIGHT, checked_area, refused_shore
from layoutkit_fle.survey import MapScene
from layoutkit_fle.tunnels import MAX_TUNNEL, SPARE_PIECES, exit_failures

POWER = "power"
_DETOUR = 24  # tiles round the ends, unless an area is given
_TUNNEL_TRIES = 6
_SEARCH_SECONDS = 20


def tile_of(place: Any) -> Tile:
    """Takes FLE's positions and entities, and pairs of numbers."""
    position = getattr(place, "position", place)
    pair = (position.x, position.y) if hasattr(position, "x") and hasattr(position, "y") else position
    is_pair = isinstance(pair, list | tuple) and len(pair) in (2, 3)
    if not is_pair or not all(isinstance(n, int | float) and math.isfinite(n) for n in pair[:2]):
        raise InputError(f"{str(place)[:80]!r} is not a place. Give an entity, a Position or a pair (x, y).")
    return math.floor(pair[0]), math.floor(pair[1])


def live_route(
    session: Session, item: str, places: Sequence[Any], *, is_fluid: bool, area: Rect | None = None, **options: Any
) -> RoutingResult:
    margin = SIGHT if item == POWER else _DETOUR
    area = checked_area(bounds_of(map(tile_of, places), margin) if area is None else area)
    scene = session.surveyor.scene(area)
    water = session.surveyor.terrain((area[0], area[1], area[2] + 1, area[3] + 1)).water
    if item == POWER:
        net = {"item": item, "tiles": [tile_of(place) for place in places]}
    elif is_fluid:
        net = {"item": item, "tiles": [_fluid_end(scene, place) for place in places]}
    else:
        net = {"item": item, "from": _belt_end(session, scene, places[0], "drop")}
        net["to"] = _belt_end(session, scene, places[1], "pickup")
    problem = {"nets": [net], "area": area, "existing": scene.entities, "max_tunnel": MAX_TUNNEL, "method": "astar"}
    problem["time_limit"] = min(max(session.seconds_left, 1), _SEARCH_SECONDS)
    problem |= {"max_undergrounds": _pairs_in_stock(session, options.get("belt"), is_fluid)}
    problem |= _pole_in_stock(session) | options
    avoid = water | refused_shore(water) | scene.obstacles.keys()
    for tries_left in reversed(range(_TUNNEL_TRIES)):
        result = route_nets(
            problem | {"avoid": rects_of(inside(avoid, area))} | ({} if tries_left else {"max_tunnel": 0})
        )
        if result.status == "timed_out":
            raise TimedOutError(f"No route for {item} was found in time. {result.message}")
        if not result.solved:
            raise NoSolutionError(f"No route for {item}: {result.message}")
        failures = exit_failures(session.game, result.entities, scene, water)
        if not failures:
            break
        avoid |= {tile_of(failure) for failure in failures}
    return result


def _pairs_in_stock(session: Session, belt: str | None, is_fluid: bool) -> int:
    stock = Character(session).stock()
    if is_fluid:
        return stock["pipe-to-ground"] // 2
    kind = session.game.belts.get(belt or "transport-belt")
    pieces = stock[kind.underground or ""] if kind else 0
    return max(min(pieces // 2, pieces - SPARE_PIECES), 0)


def _pole_in_stock(session: Session) -> dict[str, str]:
    stock = Character(session).stock()
    held = [pole for pole in session.game.poles.values() if stock[pole.name] and pole.width == 1]
    return {"pole": max(held, key=lambda pole: stock[pole.name] * pole.wire_reach).name} if held else {}


def _fluid_end(scene: MapScene, place: Any) -> Any:
    tile = tile_of(place)
    return {"fluid": tile} if tile in scene.at else tile


def _belt_end(session: Session, scene: MapScene, place: Any, port: str) -> Any:
    tile = tile_of(place)
    there: Entity | None = scene.at.get(tile)
    if there is None:
        heading = place[2:] if isinstance(place, list | tuple) else ()
        return (*tile, *(getattr(way, "name", way) for way in heading))
    if there.name in session.game.belts:
        ahead = scene.at.get(there.direction.ahead(tile))
        return {"tap" if port == "drop" and ahead and ahead.name in session.game.belts else "belt": tile}
    if there.name in session.game.inserters or (port == "drop" and there.name in session.game.drills):
        return {port: tile}
    raise InputError(f"A belt cannot join the {there.name} at {there.centre}. Give the inserter that serves it.")
