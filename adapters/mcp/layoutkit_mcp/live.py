"""Reads a running game through factorio-mcp: the map, what stands, what belts carry, the research and the inventory."""

from collections.abc import Callable, Iterator
from typing import Any

from layoutkit import Entity, Game, InputError, NoSolutionError, Tile
from layoutkit_mcp.exports import read_export
from layoutkit_mcp.maps import base_site, placed_export, site_of, unread_wells
from layoutkit_mcp.remote import Remote
from layoutkit_mcp.scan import Scan, read_scan

_NEEDED = ("export_blueprint", "inspect_entity", "describe_prototype", "deconstruct")
_SAMPLE_EVERY = 4  # tiles along a belt or pipe


async def live_fields(
    remote: Remote, game: Game, centre: Tile | None, radius: int, report: Callable[[str], None]
) -> dict[str, Any]:
    """A request's `site`, `unlocked` and `inventory`. Without a `centre`, the map is that round the character."""
    if lacking := [tool for tool in _NEEDED if tool not in remote.tools]:
        raise InputError(f"That server has no {', '.join(lacking)}. Update factorio-mcp, or use `build` with a plan.")
    report("Reading the map")
    text = await remote.scan(centre, radius)
    scan = read_scan(text)
    export = await remote.export_text(scan.area) if scan.is_built_on else None
    try:
        standing = placed_export(read_export(export, game), scan, game).entities if export else ()
    except InputError:
        raise NoSolutionError("The map changed while it was being read. Run this again.") from None
    scan = read_scan("\n".join([text, *await remote.inspect(list(_telling_tiles(scan, standing, game)))]))
    report("Reading the research")
    carried = await remote.inventory()
    return {
        "site": base_site(scan, export, game) if export else site_of(scan, game),
        "unlocked": await remote.unlocked(sorted({r.set_as or r.name for r in game.recipes.values() if not r.hidden})),
        "inventory": carried and {item: count for item, count in carried.items() if item in game.items},
    }


def _telling_tiles(scan: Scan, standing: tuple[Entity, ...], game: Game) -> Iterator[Tile]:
    """Wells for their yield, drills for the ore that they hide, and every few belts and pipes for their load."""
    yield from unread_wells(scan, game)
    for entity in standing:
        kind = game.entities.get(entity.name)
        is_line = kind is not None and kind.type in ("transport-belt", "pipe")
        if entity.name in game.drills or (is_line and (entity.x + entity.y) % _SAMPLE_EVERY == 0):
            yield entity.x + entity.width // 2, entity.y + entity.height // 2
