"""Positions as factorio-mcp gives them, turned into layoutkit's: centres into tiles, and 16 directions into names."""

import math
from typing import Any, TypeGuard

from layoutkit import Direction, Game

_PLACES = ("area", "rects", "tiles", "water", "blocked")
_STEP_FIELDS = ("item", "position", "drop_to", "pickup_from", "underground_type", "insert", "fast_replace")


def in_tiles(value: Any) -> Any:
    """A tile, a rectangle, a port, a net's end or a list of such. What is none of these is left for its own check."""
    if _is_number(value):
        return math.floor(value)
    if isinstance(value, dict):
        return {key: _field_in_tiles(key, part) for key, part in value.items()}
    if not isinstance(value, list | tuple):
        return value
    is_end = len(value) == 3 and all(map(_is_number, value))
    return [*map(in_tiles, value[:2]), _heading(value[2])] if is_end else list(map(in_tiles, value))


def as_tile(value: Any) -> Any:
    """Also from `{"x": 1.5, "y": 2.5}`."""
    return in_tiles([value["x"], value["y"]] if isinstance(value, dict) and value.keys() == {"x", "y"} else value)


def site_in_tiles(site: dict[str, Any], game: Game) -> dict[str, Any]:
    existing = site.get("existing")
    entities = {"existing": [as_entity(entity, game) for entity in existing]} if isinstance(existing, list) else {}
    return {**in_tiles(site), **entities}


def as_entity(given: Any, game: Game) -> Any:
    """A build step, or anything else that is written as factorio-mcp would, is placed by its centre."""
    if not isinstance(given, dict):
        return given
    point = given["position"] if isinstance(given.get("position"), dict) else given
    x, y, name = point.get("x"), point.get("y"), given.get("name", given.get("item"))
    if not (_is_number(x) and _is_number(y) and isinstance(name, str)):
        return given
    if not (x % 1 or y % 1 or _is_number(given.get("direction")) or given.keys() & {*_STEP_FIELDS}):
        return given
    name = (game.items[name].places if name in game.items else None) or name
    direction = _inserter_heading(given, x, y) or _heading(given.get("direction", "north"))
    width, height = (game.entities[name].width, game.entities[name].height) if name in game.entities else (1, 1)
    if direction in ("east", "west"):
        width, height = height, width
    corner = {"x": math.floor(x - width / 2 + 0.5), "y": math.floor(y - height / 2 + 0.5)}
    tunnel = {"tunnel": given["underground_type"]} if "underground_type" in given else {}
    kept = {key: part for key, part in given.items() if key not in _STEP_FIELDS}
    return kept | corner | tunnel | {"name": name, "direction": direction}


def _field_in_tiles(key: str, value: Any) -> Any:
    if key == "direction":
        return _heading(value)
    if key in ("x", "y") or key in _PLACES or isinstance(value, list | tuple):
        return in_tiles(value)
    if isinstance(value, dict):
        return in_tiles(value) if key in ("from", "to") else as_tile(value)
    return value  # a rate or a yield


def _inserter_heading(step: dict[str, Any], x: float, y: float) -> str | None:
    """An inserter faces the side that it takes from."""
    for key, sign in (("pickup_from", 1), ("drop_to", -1)):
        if isinstance(end := step.get(key), dict) and _is_number(end.get("x")) and _is_number(end.get("y")):
            angle = math.atan2(sign * (end["x"] - x), sign * (y - end["y"]))
            return Direction(round(angle / (math.pi / 2)) % 4).name.lower()
    return None


def _heading(value: Any) -> Any:
    return Direction(int(value) // 4).name.lower() if _is_number(value) and value in (0, 4, 8, 12) else value


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e9
