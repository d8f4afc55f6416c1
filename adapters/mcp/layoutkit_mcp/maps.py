"""A scan as a site to build on, or as a map to route across. What a scan leaves open is read as an obstacle."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Any, Literal

from layoutkit import Direction, Entity, Game, Patch, Rect, Site, Tile
from layoutkit_mcp import scan as symbols
from layoutkit_mcp.scan import Scan

# These mark only the tile of their centre, and may spread this far beyond it.
_SPREAD = {symbols.TREE: 1, symbols.ROCK: 1, symbols.CLIFF: 2, symbols.ENEMY: 2}
_FULL_WELL = 300_000
SPENT_WELL = 0.2
"""The yield below which no well falls."""


def site_of(
    scan: Scan,
    game: Game,
    power: Literal["steam", "external"] = "steam",
    margins: bool = True,
    well_yield: float = SPENT_WELL,
) -> Site:
    """`margins` keeps clear of the tiles round trees, rocks, cliffs and enemies, which they may also cover.

    `well_yield` is that of the wells that were not inspected.
    """
    tiles: dict[str, list[Tile]] = defaultdict(list)
    for tile, symbol in scan.cells():
        tiles[symbol].append(tile)
    patches = tuple(
        patch
        for symbol, name in sorted(scan.names.items())
        if scan.resource(symbol) and name in game.resources and tiles[symbol]
        for patch in _patches(name, tiles[symbol], game, scan, well_yield)
    )
    water = tiles[symbols.WATER]
    blocked = (_built(scan) | _obstacles(scan, (symbols.UNEXPLORED, *_SPREAD), margins)).difference(water)
    return Site(area=scan.area, resources=patches, water=_rects(water), blocked=_rects(blocked), power=power)


def routing_map(
    scan: Scan, game: Game, ends: Collection[Tile], *, pipes: bool, clear: bool = False, margins: bool = True
) -> dict[str, Any]:
    """The map fields of a routing problem. `ends` stay free wherever the scan shows nothing on them."""
    known = _known_entities(scan, game)
    covered = {tile for entity in known for tile in entity.tiles()}
    removable = (symbols.TREE, symbols.ROCK) if clear else ()
    kept = [symbol for symbol in (symbols.WATER, symbols.UNEXPLORED, *_SPREAD) if symbol not in removable]
    walls = _obstacles(scan, kept, margins=False)
    doubtful = _obstacles(scan, kept, margins)
    cells = dict(scan.cells()) | scan.hidden
    for tile in _built(scan) - covered:
        (doubtful if cells[tile] in (symbols.SELF, symbols.PLAYER) else walls).add(tile)
        reach = _influence(scan.building(cells[tile]), game, pipes)
        doubtful |= {side.ahead(tile, reach) for side in Direction}
    blocked = (walls | doubtful.difference(ends)) - covered
    left, top, right, bottom = scan.area
    grid = [
        "".join("#" if (x, y) in blocked else "T" if cells[x, y] in removable else "." for x in range(left, right + 1))
        for y in range(top, bottom + 1)
    ]
    return {"grid": grid, "origin": (left, top), "existing": known}


def risky_tunnel_ends(scan: Scan, game: Game, entities: Iterable[Entity]) -> list[Tile]:
    """Both ends of each routed tunnel that might pair with a scanned one, being in line and within reach."""
    standing = {tile: scan.building(symbol) for tile, symbol in scan.cells()}

    def reach(end: Entity) -> int:
        return (game.belts.get(end.name) or game.pipes[end.name]).max_distance

    def is_risky(end: Entity) -> bool:
        line = (end.direction.ahead((end.x, end.y), distance) for distance in range(-reach(end), reach(end) + 1))
        return any(standing.get(tile) == end.name for tile in line)

    ends = [entity for entity in entities if reach(entity)]
    pairs = zip(ends[::2], ends[1::2], strict=True)
    return [(end.x, end.y) for pair in pairs if any(map(is_risky, pair)) for end in pair]


def unread_wells(scan: Scan, game: Game) -> list[Tile]:
    wells = {symbol for symbol, name in scan.names.items() if name in game.resources and _is_well(name, game)}
    return [tile for tile, symbol in scan.cells() if symbol in wells and tile not in scan.amounts]


def _is_well(resource: str, game: Game) -> bool:
    return any(game.items[product.item].fluid for product in game.resources[resource].products)


def _patches(resource: str, tiles: list[Tile], game: Game, scan: Scan, usual_yield: float) -> list[Patch]:
    if not _is_well(resource, game):
        return [Patch(name=resource, rects=_rects(tiles))]
    wells = defaultdict(list)
    for tile in tiles:
        wells[scan.amounts.get(tile, 0) / _FULL_WELL or usual_yield].append(tile)
    return [Patch.model_validate({"name": resource, "tiles": each, "yield": share}) for share, each in wells.items()]


def _built(scan: Scan) -> set[Tile]:
    """Buildings and belts, and the tile of a character beside one, who may be standing on another."""
    built = {t for t, symbol in scan.cells() if scan.building(symbol) or symbol in (*symbols.ARROWS, symbols.UNNAMED)}
    characters = [tile for tile, symbol in scan.cells() if symbol in (symbols.SELF, symbols.PLAYER)]
    return built | {tile for tile in characters if any(side.ahead(tile) in built for side in Direction)}


def _obstacles(scan: Scan, kinds: Collection[str], margins: bool) -> set[Tile]:
    left, top, right, bottom = scan.area
    tiles = set()
    for (x, y), symbol in (*scan.cells(), *scan.hidden.items()):
        if symbol in kinds:
            spread = _SPREAD.get(symbol, 0) if margins else 0
            columns = range(max(x - spread, left), min(x + spread, right) + 1)
            tiles |= {(i, j) for i in columns for j in range(max(y - spread, top), min(y + spread, bottom) + 1)}
    return tiles


def _known_entities(scan: Scan, game: Game) -> list[Entity]:
    """What the scan describes fully: belts, plain pipes, and the inserters and drills that it lists."""
    plain_belt = min((belt for belt in game.belts.values() if belt.type == "transport-belt"), key=lambda b: b.speed)
    entities = []
    for (x, y), symbol in scan.cells():
        pipe = game.pipes.get(scan.building(symbol) or "")
        if symbol in symbols.ARROWS:
            entities.append(Entity(plain_belt.name, x, y, direction=symbols.ARROWS[symbol]))
        elif pipe and pipe.type == "pipe":
            entities.append(Entity(pipe.name, x, y))
    for listed in scan.listed:
        if kind := game.entities.get(listed.name):
            x, y = round(listed.x - kind.width / 2), round(listed.y - kind.height / 2)
            entities.append(Entity(listed.name, x, y, kind.width, kind.height, listed.direction))
    return entities


def _influence(name: str | None, game: Game, pipes: bool) -> int:
    """How far from a building of unknown facing a new piece might feed it, be fed by it or join it."""
    kind = game.entities.get(name or "")
    if kind is None:
        return 1
    if kind.name in game.inserters:
        return round(math.hypot(*game.inserters[kind.name].pickup))
    return int(kind.name in game.belts or kind.name in game.drills or (pipes and bool(kind.fluid_boxes)))


def _rects(tiles: Iterable[Tile]) -> tuple[Rect, ...]:
    return tuple(_runs(sorted(tiles, key=lambda tile: tile[::-1])))


def _runs(tiles: list[Tile]) -> Iterator[Rect]:
    for _, numbered in groupby(enumerate(tiles), key=lambda pair: (pair[1][1], pair[1][0] - pair[0])):
        run = [tile for _, tile in numbered]
        yield (*run[0], *run[-1])
