"""What the mod is told, as data: the blueprint, what must stand after it is pasted, the ground, research and ports."""

import math
from collections.abc import Iterator
from typing import Any

from layoutkit.blueprint.strings import blueprints_in, encode_page
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.playtest.ports import PortRig, goods

Json = dict[str, Any]

TECHNOLOGY, RESEARCH_UNITS = "layoutkit-playtest", 10**9

_ORE, _FULL_WELL = 10**8, 300_000  # ore outlasts any run
_GROUND_MARGIN = 8  # past the factory: more than any drill reaches
_CHUNK = 32
_NOT_PASTED = ("snap-to-grid", "absolute-snapping", "position-relative-to-grid", "tiles")


def rig_of(factory: Factory, layout: Layout, game: Game) -> Json:
    """Entities are numbered from 1, as Lua counts, and stand at their centres."""
    page = {key: value for key, value in blueprints_in(factory.blueprint)[0].items() if key not in _NOT_PASTED}
    entities, ports = layout.entities, PortRig(factory, layout, game)
    feeds, drains = list(ports.feeds()), list(ports.drains())
    # Drills and offshore pumps leave no ghost on bare ground.
    anchor = min(entities, key=lambda e: (e.name in game.drills or e.name in game.pumps, e.name, e.centre))
    has_engines = any(entity.name in game.generators for entity in entities)
    return {
        "blueprint": encode_page(page),
        "chunk_radius": math.ceil((max(layout.size) / 2 + _GROUND_MARGIN) / _CHUNK) + 1,
        "anchor": _placed(anchor, game),
        "entities": [_placed(entity, game) for entity in entities],
        "belts": [_placed(entity, game) for entity in ports.belts],
        "feeds": feeds,
        "drains": drains,
        "starter": [
            goods(charge.item, game) | {"entity": ports.number_at(charge), "amount": math.ceil(charge.amount)}
            for charge in factory.starter
        ],
        "machines": [index + 1 for index in watched(layout, game)],
        "silos": [number for number, entity in enumerate(entities, 1) if _launches_by_hand(entity, game)],
        "supply_power": factory.site.power == "external" if factory.site else not has_engines,
        "hand_bonus": _hand_bonus(factory, layout, game, bulk=False),
        "bulk_hand_bonus": _hand_bonus(factory, layout, game, bulk=True),
        "belt_stack_bonus": (factory.belt_stack or 1) - 1,
        "mining_productivity": factory.mining_productivity,
        "recipe_productivity": factory.recipe_productivity,
        **({"technology": TECHNOLOGY} if factory.research else {}),
        **_ground(factory, layout, game),
    }


def watched(layout: Layout, game: Game) -> list[int]:
    """The places in the layout of the machines that are compared."""
    kinds = {*game.machines, *game.drills, *game.boilers}
    return [index for index, entity in enumerate(layout.entities) if entity.name in kinds]


def _placed(entity: Entity, game: Game) -> Json:
    x, y = entity.centre
    placed = {"name": entity.name, "x": x, "y": y, "direction": 4 * entity.direction, "facings": _facings(entity, game)}
    recipe = entity.recipe if game.entities[entity.name].type == "assembling-machine" else None
    settings = {"recipe": recipe, "tunnel": entity.tunnel, "mirror": entity.mirror and _facings(entity, game) > 1}
    return placed | {key: value for key, value in settings.items() if value}


def _facings(entity: Entity, game: Game) -> int:
    """How many of the four directions differ for this entity. The game may forget the others."""
    kind = game.entities[entity.name]
    if entity.name in game.machines:
        recipe = game.recipes.get(entity.recipe or "")
        return 4 if recipe and any(game.items[a.item].fluid for a in (*recipe.ingredients, *recipe.products)) else 1
    if kind.type in ("generator", "storage-tank"):
        return 2
    turning = (game.belts, game.inserters, game.drills, game.pumps, game.boilers)
    return 4 if kind.type == "pipe-to-ground" or any(entity.name in kinds for kinds in turning) else 1


def _launches_by_hand(entity: Entity, game: Game) -> bool:
    recipe = game.recipes.get(entity.recipe or "")
    return game.entities[entity.name].type == "rocket-silo" and not (recipe and recipe.set_as)


def _hand_bonus(factory: Factory, layout: Layout, game: Game, *, bulk: bool) -> int:
    used = {e.name for e in layout.entities if e.name in game.inserters and game.inserters[e.name].bulk == bulk}
    sizes = {name: factory.hand_sizes.get(name, game.hand_size(name, 0)) for name in sorted(used)}
    bonuses = {size - 1 - game.inserters[name].hand_bonus for name, size in sizes.items()}
    if len(bonuses) > 1 or min(bonuses, default=0) < 0:
        hands = ", ".join(f"{size} for the {name}" for name, size in sizes.items())
        raise InputError(f"No research gives hands of {hands}. Give a capacity level instead.")
    return max(bonuses, default=0)


def _ground(factory: Factory, layout: Layout, game: Game) -> Json:
    site, (left, top, right, bottom) = factory.site, layout.bounds
    near = left - _GROUND_MARGIN, top - _GROUND_MARGIN, right + _GROUND_MARGIN, bottom + _GROUND_MARGIN
    pumps = [e for e in layout.entities if game.entities[e.name].type == "offshore-pump"]
    # A blueprint without a map gets a pond before each offshore pump.
    ponds = {
        pump.direction.turned(1).ahead(pump.direction.ahead((pump.x, pump.y), ahead), aside)
        for pump in pumps
        if site is None or site.area == layout.bounds
        for ahead in (1, 2)
        for aside in (-1, 0, 1)
    }
    built = {tile for entity in layout.entities for tile in entity.tiles()}
    water = {*_tiles(site.water if site else (), near), *ponds} - built
    resources: dict[Tile, Json] = {}
    for patch in site.resources if site else ():
        is_well = any(game.items[product.item].fluid for product in game.resources[patch.name].products)
        amount = max(round(_FULL_WELL * patch.well_yield), 1) if is_well else _ORE
        tiles = _tiles((*patch.rects, *((x, y, x, y) for x, y in patch.tiles)), near)
        resources |= {(x, y): {"name": patch.name, "x": x + 0.5, "y": y + 0.5, "amount": amount} for x, y in tiles}
    return {"water": [{"x": x, "y": y} for x, y in sorted(water)], "resources": list(resources.values())}


def _tiles(rects: tuple[Rect, ...], within: Rect) -> Iterator[Tile]:
    for left, top, right, bottom in rects:
        for x in range(max(left, within[0]), min(right, within[2]) + 1):
            yield from ((x, y) for y in range(max(top, within[1]), min(bottom, within[3]) + 1))
