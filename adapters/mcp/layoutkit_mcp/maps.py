"""A scan as a site to build on, or as a map to route across. What a scan leaves open is read as an obstacle."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from layoutkit import Direction, Entity, Game, InputError, Layout, Patch, Rect, Site, Tile, write_blueprint
from layoutkit_mcp import scan as symbols
from layoutkit_mcp.exports import on_the_map, read_export
from layoutkit_mcp.scan import Scan

# These mark only the tile of their centre, and may spread this far beyond it.
_SPREAD = {symbols.TREE: 1, symbols.ROCK: 1, symbols.CLIFF: 2, symbols.ENEMY: 2}
_FULL_WELL = 300_000
SPENT_WELL = 0.2
"""The yield below which no well falls."""


def site_of(
    scan: Scan,
    game: Game,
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
    return Site(area=scan.area, resources=patches, water=_rects(water), blocked=_rects(blocked))


def base_site(scan: Scan, export: str, game: Game, margins: bool = True, well_yield: float = SPENT_WELL) -> Site:
    """With the buildings of `export_blueprint`'s answer as a base that can be joined."""
    layout = placed_export(read_export(export, game), scan, game)
    site = site_of(scan.without({tile for e in layout.entities for tile in e.tiles()}), game, margins, well_yield)
    noted = (replace(entity, carries=load) for entity in layout.entities if (load := _load(entity, scan, game)))
    return site.model_copy(update={"blueprint": write_blueprint(layout, game), "existing": tuple(noted)})


def placed_export(export: Layout, scan: Scan, game: Game) -> Layout:
    if (placed := on_the_map(export, scan.looks(), game)) is None:
        raise InputError("`blueprint` matches no one place in the scan. Export and scan the same area again.")
    return placed


def _load(entity: Entity, scan: Scan, game: Game) -> tuple[str, ...]:
    """A drill hides its ore, so one that was not inspected is taken to mine what lies round it."""
    seen = next((scan.loads[tile] for tile in entity.tiles() if tile in scan.loads), ())
    if seen or entity.name not in game.drills:
        return seen
    left, top, right, bottom = entity.bounds
    rows = scan.rows[max(top - 1 - scan.top, 0) : max(bottom + 2 - scan.top, 0)]
    around = "".join(row[max(left - 1 - scan.left, 0) : max(right + 2 - scan.left, 0)] for row in rows)
    return tuple(name for name, _ in Counter(filter(None, map(scan.resource, around))).most_common(1))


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
        kind = game.belts.get(end.name) or game.pipes.get(end.name)
        return kind.max_distance if kind else 0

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
    """What the scan describes fully: belts, plain pipes, slim poles, and the inserters and drills listed."""
    plain_belt = min((belt for belt in game.belts.values() if belt.type == "transport-belt"), key=lambda b: b.speed)
    entities = []
    for (x, y), symbol in scan.cells():
        pipe = game.pipes.get(scan.building(symbol) or "")
        if symbol in symbols.ARROWS:
            entities.append(Entity(plain_belt.name, x, y, direction=symbols.ARROWS[symbol]))
        elif pipe and pipe.type == "pipe":
            entities.append(Entity(pipe.name, x, y))
        elif (pole := game.poles.get(scan.building(symbol) or "")) and pole.width == 1:
            entities.append(Entity(pole.name, x, y))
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
