"""Names and lists as a player would say them."""

from collections.abc import Iterable

from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.model.verdict import Finding

_LISTED = 6


def finding(kind: str, place: Entity | Tile, message: str) -> Finding:
    """A finding on a tile, or on the middle tile of an entity."""
    x, y = middle(place) if isinstance(place, Entity) else place
    return Finding(kind=kind, x=x, y=y, message=message)


def middle(entity: Entity) -> Tile:
    return entity.x + entity.width // 2, entity.y + entity.height // 2


def described(entity: Entity) -> str:
    return f"{entity.name} making {entity.recipe}" if entity.recipe else entity.name


def listed(names: Iterable[str]) -> str:
    shown = sorted(set(names))
    if len(shown) > _LISTED:
        shown[_LISTED - 1 :] = [f"{len(shown) - _LISTED + 1} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def others(count: int) -> str:
    """A sentence for the rest of a group of `count` that one finding stands for."""
    return f" The same goes for {count - 1} more." if count > 1 else ""
