"""What factorio-mcp's `export_blueprint` says stands. It has the directions that a scan lacks, but names no place."""

import re
from collections import defaultdict
from collections.abc import Mapping

import layoutkit
from layoutkit import Entity, Game, Layout, Tile
from layoutkit_mcp import scan as symbols

_STRING = re.compile(r"Blueprint string:\s*(\S+)")
_LEAST_MATCH = 0.9  # a scan lacks ghosts, and the map may have changed a little


def string_of(text: str) -> str:
    """Takes the whole answer, or the string alone."""
    found = _STRING.search(text)
    return found[1] if found else text.strip()


def read_export(text: str, game: Game) -> Layout:
    return layoutkit.read_blueprint(string_of(text), game)


def look_of(entity: Entity, game: Game) -> str:
    """What a scan shows on the entity's tiles: an arrow, or the name in its legend."""
    belt = game.belts.get(entity.name)
    return list(symbols.ARROWS)[entity.direction] if belt and belt.type == "transport-belt" else entity.name


def on_the_map(export: Layout, seen: Mapping[Tile, str], game: Game) -> Layout | None:
    """The export, moved to where it matches a scan. None if it matches nowhere, or equally in several places."""
    tiles = defaultdict(list)
    for tile, look in seen.items():
        tiles[look].append(tile)
    looks = [(entity, look_of(entity, game)) for entity in export.entities]

    def matches(offset: Tile) -> int:
        shown = ({seen.get((x + offset[0], y + offset[1])) for x, y in entity.tiles()} for entity, _ in looks)
        return sum(each - {None, *symbols.HIDING} == {look} for each, (_, look) in zip(shown, looks, strict=True))

    # Several clues, as the character may hide one.
    clues = sorted((pair for pair in looks if tiles[pair[1]]), key=lambda pair: len(tiles[pair[1]]))[:3]
    offsets = {(0, 0), *((x - entity.x, y - entity.y) for entity, look in clues for x, y in tiles[look])}
    scores = {offset: matches(offset) for offset in offsets}
    most = max(scores.values())
    best = [offset for offset, score in scores.items() if score == most]
    if len(best) > 1 and (0, 0) not in best:
        return None
    placed = export if (0, 0) in best else export.shifted(*best[0])
    # One that has to be moved must lie mostly within the scan, or a few belts at its edge could match by chance.
    in_sight = sum(any(tile in seen for tile in entity.tiles()) for entity in placed.entities)
    is_sure = (0, 0) in best or 2 * in_sight > len(looks)
    return placed if most and most >= _LEAST_MATCH * in_sight - 1 and is_sure else None
