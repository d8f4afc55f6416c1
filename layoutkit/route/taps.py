"""Where a splitter can go into a standing belt."""

from collections.abc import Callable, Container, Iterator

from layoutkit.model.geometry import Tile
from layoutkit.model.routing import TAP_REACH
from layoutkit.route.standing import Standing


def splitter_places(
    standing: Standing, named: Tile, joined: Container[Tile], is_open: Callable[[Tile], bool]
) -> Iterator[tuple[Tile, Tile]]:
    """The piece that a splitter replaces and its other half, where a branch can leave that half."""
    for tile in _tap_sites(standing, named, joined):
        heading = standing.belts[tile].direction
        for half in (heading.turned(side).ahead(tile) for side in (-1, 1)):
            if all(is_open(each) and each not in standing.feeders for each in (half, heading.ahead(half))):
                yield tile, half


def _tap_sites(standing: Standing, named: Tile, joined: Container[Tile]) -> list[Tile]:
    """The straight pieces near a tile that carry what it does, and that nothing else needs. Nets end on `joined`."""
    wired = {tile for wire in standing.wires for end in (wire.a, wire.b) for tile in standing.entities[end].tiles()}
    return [
        tile
        for tile in dict.fromkeys(_same_load(standing, named, joined))
        if abs(tile[0] - named[0]) + abs(tile[1] - named[1]) <= TAP_REACH
        and _type(standing, tile) == "transport-belt"
        and all(way == standing.belts[tile].direction for way in standing.feeders.get(tile, ()))
        and not any(tile in tiles for tiles in (standing.working, wired, joined))
    ]


def _same_load(standing: Standing, named: Tile, joined: Container[Tile]) -> Iterator[Tile]:
    """Along the belt both ways, as far as a splitter or a place where more is put on."""
    yield named
    for downstream in (False, True):
        tile = named
        for _ in range(TAP_REACH):
            other = _next(standing, tile) if downstream else _previous(standing, tile)
            if other is None or _type(standing, other) == "splitter":
                break
            if _is_loaded(standing, other if downstream else tile, joined):
                break
            yield (tile := other)


def _is_loaded(standing: Standing, tile: Tile, joined: Container[Tile]) -> bool:
    feeders = [way for way in standing.feeders.get(tile, ()) if way != standing.belts[tile].direction.opposite]
    sideways = len(feeders) > 1 or (
        standing.is_tunnel(standing.belts[tile]) and any(way != standing.belts[tile].direction for way in feeders)
    )
    return sideways or tile in joined or tile in standing.dropped_on


def _next(standing: Standing, tile: Tile) -> Tile | None:
    belt = standing.belts[tile]
    digs = standing.is_tunnel(belt) and belt.tunnel != "output"
    onto = standing.underground(belt)[-1] if digs else belt.direction.ahead(tile)
    other = standing.belts.get(onto)
    if other is None or other.direction == belt.direction.opposite or (other.tunnel == "output") != digs:
        return None
    return None if digs and (other.name, other.direction) != (belt.name, belt.direction) else onto


def _previous(standing: Standing, tile: Tile) -> Tile | None:
    belt = standing.belts[tile]
    near = [way.opposite.ahead(tile) for way in standing.feeders.get(tile, ())]
    before = standing.underground(belt)[-1:] if belt.tunnel == "output" else near
    return next((other for other in before if other in standing.belts and _next(standing, other) == tile), None)


def _type(standing: Standing, tile: Tile) -> str:
    return standing.game.belts[standing.belts[tile].name].type
