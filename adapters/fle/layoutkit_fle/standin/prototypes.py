"""A data pack and a site, in the shapes that the game's Lua API gives them.

A pack holds no collision boxes and no research, so those come from draftsman's copy of the game's data.
"""

import math
from collections.abc import Iterable
from typing import Any

from draftsman.data import entities as raw_entities
from draftsman.data import recipes as raw_recipes

from layoutkit import Game, Site
from layoutkit_fle.ground import FULL_WELL, tiles_in

Table = dict[str, Any]

_ORE_PER_TILE = 10_000
_FACINGS = {"generator": 2, "storage-tank": 2, "container": 1, "electric-pole": 1, "furnace": 1, "pipe": 1, "lab": 1}
_SOLID = ("object", "player", "item")


def prototypes(game: Game) -> Table:
    """The global `prototypes`."""
    entities = {name: _building(game, name) for name in game.entities}
    entities |= {name: _resource(game, name) for name in game.resources}
    entities["tree-01"] = _entity("tree-01", "tree", 0.4, 0.4, _SOLID) | _mineable(0.55, "wood", 4)
    entities["item-on-ground"] = _entity("item-on-ground", "item-entity", 0.14, 0.14, ("item",))
    entities["character"] = _entity("character", "character", 0.2, 0.2, ("player",))
    entities["character"]["crafting_categories"] = {"crafting": True}
    return {
        "entity": entities,
        "recipe": {name: _recipe(game, name) for name in game.recipes},
        "fluid": {name: {"name": name} for name, item in game.items.items() if item.fluid},
        "item": {
            name: {"name": name, "type": "item", "stack_size": item.stack_size, "fuel_value": item.fuel_joules}
            for name, item in game.items.items()
            if not item.fluid
        },
    }


def research(game: Game) -> Table:
    """The force's bonuses with every technology researched, but no level of the endless ones."""
    plain, bulk = game.hand_bonuses[-1]
    return {
        "inserter_stack_size_bonus": plain,
        "bulk_inserter_capacity_bonus": bulk,
        "mining_drill_productivity_bonus": 0.3,
        "character_inventory_slots_bonus": 10,
    }


def scenery(game: Game, site: Site) -> list[Table]:
    """Resources, and trees on the blocked tiles and in a ring round the area."""
    left, top, right, bottom = site.area
    sides = [(left - 1, y, right + 1, y) for y in (top - 1, bottom + 1)]
    sides += [(x, top, x, bottom) for x in (left - 1, right + 1)]
    things: list[Table] = [
        {"name": "tree-01", "position": (x + 0.5, y + 0.5)} for x, y in sorted(tiles_in((*sides, *site.blocked)))
    ]
    for patch in site.resources:
        amount = FULL_WELL * patch.well_yield if game.items[patch.name].fluid else _ORE_PER_TILE
        tiles = sorted(tiles_in(patch.rects) | set(patch.tiles))
        things += [{"name": patch.name, "position": (x + 0.5, y + 0.5), "amount": amount} for x, y in tiles]
    return things


def spawn(site: Site) -> tuple[float, float] | None:
    """Where a character appears on a site that has no ground at the origin: the free tile nearest its middle."""
    free = tiles_in([site.area]) - tiles_in((*site.water, *site.blocked))
    if (0, 0) in free or not free:
        return None
    left, top, right, bottom = site.area
    x, y = min(sorted(free), key=lambda tile: math.dist(tile, ((left + right) / 2, (top + bottom) / 2)))
    return x + 0.5, y + 0.5


def water(site: Site) -> dict[int, dict[int, str]]:
    """The name of each tile that is not land, by x and y."""
    columns: dict[int, dict[int, str]] = {}
    for x, y in tiles_in(site.water):
        columns.setdefault(x, {})[y] = "water"
    return columns


def _entity(name: str, kind: str, across: float, along: float, layers: Iterable[str]) -> Table:
    return {
        "name": name,
        "type": kind,
        "collision_box": {"left_top": {"x": -across, "y": -along}, "right_bottom": {"x": across, "y": along}},
        "collision_mask": {"layers": dict.fromkeys(layers, True)},
        "facings": _FACINGS.get(kind, 4),
        "fluid_boxes": 0,
    }


def _building(game: Game, name: str) -> Table:
    kind = game.entities[name]
    layers = ("object", "transport_belt") if kind.type == "transport-belt" else _SOLID
    table = _entity(name, kind.type, kind.width / 2 - 0.1, kind.height / 2 - 0.1, layers)
    if box := raw_entities.raw.get(name, {}).get("collision_box"):
        corners = (dict(zip("xy", corner, strict=True)) for corner in box)
        table["collision_box"] = dict(zip(("left_top", "right_bottom"), corners, strict=False))
    table |= {
        "tile_width": kind.width,
        "tile_height": kind.height,
        "is_belt": name in game.belts,
        "burner": kind.energy.source == "burner",
        "electric": kind.energy.source == "electric" or name in game.generators,
        "electric_energy_source_prototype": kind.energy.source == "electric",
        "fluid_boxes": len(kind.fluid_boxes),
    }
    table |= kind.model_dump(include={"pickup", "drop", "slots", "wire_reach", "supply_distance"})
    if belt := game.belts.get(name):
        table["max_underground_distance"] = belt.max_distance
    if drill := game.drills.get(name):
        table |= {"mining_drill_radius": drill.radius, "resource_categories": dict.fromkeys(drill.categories, True)}
    if machine := game.machines.get(name):
        table["crafting_categories"] = dict.fromkeys(machine.categories, True)
        table["hides_fluid_boxes"] = "crafting" in machine.categories
    return table


def _resource(game: Game, name: str) -> Table:
    resource = game.resources[name]
    table = _entity(name, "resource", 0.1, 0.1, ()) | {"resource_category": resource.category}
    return table | _mineable(resource.seconds, resource.products[0].item, resource.products[0].amount)


def _mineable(seconds: float, item: str, amount: float) -> Table:
    return {"mineable_properties": {"mining_time": seconds, "products": [{"name": item, "amount": amount}]}}


def _recipe(game: Game, name: str) -> Table:
    recipe = game.recipes[name]
    table: Table = {"name": name, "category": recipe.categories[0], "energy": recipe.seconds}
    for side, amounts in (("ingredients", recipe.ingredients), ("products", recipe.products)):
        table[side] = [
            {
                "name": a.item,
                "amount": a.amount,
                "probability": a.probability,
                "type": "fluid" if game.items[a.item].fluid else "item",
            }
            for a in amounts
        ]
    from_start = name in raw_recipes.raw and raw_recipes.raw[name].get("enabled", True)
    return table | {"from_start": from_start, "allow_decomposition": True}
