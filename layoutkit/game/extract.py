"""Makes a data pack by running the Lua of a game and its mods."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from layoutkit.game.extract_entities import entity_tables
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Item, Module, Planet, Quality, Recipe, Resource
from layoutkit.game.raw import Raw, conditions, effect, energy, listed, of_types, tidy
from layoutkit.model.errors import InputError

_EXPANSION_MODS = ("elevated-rails", "quality", "recycler", "space-age")
_PLAIN_HAND, _BULK_HAND = "inserter-stack-size-bonus", "bulk-inserter-capacity-bonus"


def extract_game(name: str, game_folder: Path | None, mods_folder: Path | None, *, space_age: bool) -> Game:
    """`game_folder` is an installation or its `data` folder; without one, the game data that draftsman carries is used.

    The `mod-list.json` of `mods_folder` chooses the mods and expansions. Without that folder, `space_age` does.
    """
    data_folder = game_folder and _data_folder(game_folder)
    if mods_folder:
        if not (mods_folder / "mod-list.json").is_file():
            raise InputError(f"{mods_folder} holds no mod-list.json. Give the game's `mods` folder.")
        owned = data_folder is None or (data_folder / "space-age").is_dir()
        return _loaded(name, data_folder, mods_folder, space_age=owned)
    with tempfile.TemporaryDirectory() as folder:
        mods = [{"name": "base", "enabled": True}, *({"name": mod, "enabled": space_age} for mod in _EXPANSION_MODS)]
        Path(folder, "mod-list.json").write_text(json.dumps({"mods": mods}), encoding="utf-8")
        return _loaded(name, data_folder, Path(folder), space_age=space_age)


def game_from_raw(name: str, version: str, data: Raw) -> Game:
    """A pack from the game's `data.raw`."""
    resources = {raw["name"]: _resource(raw) for raw in of_types(data, "resource") if "minable" in raw}
    research = {
        bonus["recipe"]: bonus["change"]
        for technology in of_types(data, "technology")
        for bonus in listed(technology.get("effects"))
        if bonus["type"] == "change-recipe-productivity"
    }
    recipes = [raw for raw in of_types(data, "recipe") if raw.get("ingredients") or raw.get("results")]
    built_in_silos = {
        product["name"]
        for silo in of_types(data, "rocket-silo")
        if silo.get("fixed_recipe")
        for product in listed(data["recipe"][silo["fixed_recipe"]]["results"])
    }
    return Game.model_validate(
        {
            "name": name,
            "version": version.split(".")[:3],
            "items": {raw["name"]: _item(raw, built_in_silos) for raw in of_types(data, *data) if _is_item(raw)},
            "recipes": {raw["name"]: _recipe(raw, research.get(raw["name"], 0)) for raw in recipes},
            "modules": {raw["name"]: _module(raw) for raw in of_types(data, "module")},
            "resources": resources,
            "planets": {raw["name"]: _planet(raw, data, resources) for raw in of_types(data, "planet")},
            "hand_bonuses": tuple(_hand_bonuses(data)),
            "pipeline_extent": data["utility-constants"]["default"]["default_pipeline_extent"],
            "freezing_temperature": data["utility-constants"]["default"].get("freezing_temperature", 30),
            "qualities": {raw["name"]: _quality(raw) for raw in of_types(data, "quality")},
            "platform": next((_surface_properties(raw, data) for raw in of_types(data, "surface")), None),
            "parameters": sorted(name for name, raw in data["recipe"].items() if raw.get("parameter")),
            **entity_tables(data),
        }
    )


def _data_folder(game_folder: Path) -> Path:
    for folder in (game_folder, game_folder / "data", game_folder / "Contents" / "data"):
        if (folder / "base" / "info.json").is_file():
            return folder
    raise InputError(f"{game_folder} holds no game data. Give the folder that Factorio is installed in.")


def _loaded(name: str, data_folder: Path | None, mods_folder: Path, *, space_age: bool) -> Game:
    from layoutkit.game.lua import run_data_stage  # draftsman is slow to import

    try:
        return game_from_raw(name, *run_data_stage(data_folder, mods_folder, space_age=space_age))
    except Exception as error:  # a mod's Lua, its prototypes or a broken archive can raise anything
        raise InputError(
            f"The game and its mods did not load: {error}\nCheck that Factorio 2.0 or later starts with these mods."
        ) from None


def _is_item(raw: Raw) -> bool:
    return "stack_size" in raw or raw["type"] == "fluid"


def _item(raw: Raw, built_in_silos: set[str]) -> Item:
    automated = raw.get("send_to_orbit_mode") == "automated"
    return Item(
        name=raw["name"],
        fluid=raw["type"] == "fluid",
        stack_size=raw.get("stack_size", 1),
        fuel_joules=energy(raw.get("fuel_value")),
        fuel_category=next(iter(listed(raw.get("fuel_categories") or raw.get("fuel_category"))), None),
        burnt_result=raw.get("burnt_result") or None,
        places=raw.get("place_result") or None,
        spoils=bool(raw.get("spoil_ticks")),
        spoil_ticks=round(raw.get("spoil_ticks") or 0),
        spoils_into=raw.get("spoil_result"),
        stays=raw["name"] in built_in_silos,
        launch_products=tuple(map(_amount, listed(raw.get("rocket_launch_products")))) if automated else (),
    )


def _quality(raw: Raw) -> Quality:
    return Quality(name=raw["name"], level=raw["level"], beacon_power=tidy(raw.get("beacon_power_usage_multiplier", 1)))


def _module(raw: Raw) -> Module:
    return Module(name=raw["name"], category=raw["category"], effect=effect(raw["effect"]))


def _amount(raw: Raw, *, product: bool = True, fresh: bool = False) -> Amount:
    amount = raw["amount"] if "amount" in raw else (raw["amount_min"] + raw["amount_max"]) / 2
    if "amount" in raw and raw.get("type") != "fluid":
        amount = math.floor(amount)  # the game counts items in whole numbers
    shared = raw.get("shared_probability") or {"min": 0, "max": 1}
    chance = raw.get("probability", raw.get("independent_probability", 1)) * (shared["max"] - shared["min"])
    fresh = fresh or bool(raw.get("reset_freshness_on_craft") or raw.get("percent_spoiled"))
    return Amount(
        item=raw["name"],
        amount=tidy(amount + raw.get("extra_count_fraction", 0)),
        probability=tidy(chance),
        catalyst=(raw.get("ignored_by_productivity", raw.get("ignored_by_stats")) or 0) if product else 0,
        box=raw["fluidbox_index"] - 1 if raw.get("fluidbox_index") else None,
        freshness=tidy(1 - raw.get("percent_spoiled", 0)) if fresh else None,
    )


def _recipe(raw: Raw, productivity_per_level: float) -> Recipe:
    fresh = bool(raw.get("reset_freshness_on_craft") or raw.get("result_is_always_fresh"))
    return Recipe(
        name=raw["name"],
        categories=tuple(
            listed(raw.get("categories") or raw.get("category", "crafting")) + listed(raw.get("additional_categories"))
        ),
        seconds=tidy(raw.get("energy_required", 0.5)),
        ingredients=tuple(_amount(entry, product=False) for entry in listed(raw.get("ingredients"))),
        products=tuple(_amount(entry, fresh=fresh) for entry in listed(raw.get("results")) if "name" in entry),
        allow_productivity=raw.get("allow_productivity", False),
        allow_quality=raw.get("allow_quality", True),
        max_productivity=raw.get("maximum_productivity", 3),
        productivity_per_level=productivity_per_level,
        hidden=raw.get("hidden", False),
        surface_conditions=conditions(raw),
    )


def _mined(raw: Raw) -> tuple[Amount, ...]:
    minable = raw["minable"]
    if "result" in minable and not minable.get("results"):
        return (Amount(item=minable["result"], amount=minable.get("count", 1)),)
    return tuple(map(_amount, listed(minable.get("results"))))


def _resource(raw: Raw) -> Resource:
    minable = raw["minable"]
    fluid = minable.get("required_fluid")
    return Resource(
        name=raw["name"],
        category=raw.get("category", "basic-solid"),
        seconds=minable["mining_time"],
        products=_mined(raw),
        # The game states the fluid for ten cycles.
        fluid=Amount(item=fluid, amount=minable["fluid_amount"] / 10) if fluid else None,
    )


def _planet(raw: Raw, data: Raw, resources: dict[str, Resource]) -> Planet:
    generation = raw.get("map_gen_settings") or {}
    placed = generation.get("autoplace_settings") or {}
    entities, tiles = ((placed.get(kind) or {}).get("settings") or {} for kind in ("entity", "tile"))
    mined = {product.item for name in entities if name in resources for product in resources[name].products}
    pumped = {data["tile"][name]["fluid"] for name in tiles if "fluid" in data["tile"].get(name, ())}
    harvested = {
        product.item
        for plant in of_types(data, "plant")
        if (plant.get("autoplace") or {}).get("control") in (generation.get("autoplace_controls") or ())
        for product in _mined(plant)
    }
    return Planet(
        name=raw["name"],
        properties=_surface_properties(raw, data),
        resources=tuple(sorted(mined | pumped | harvested)),
        freezes=raw.get("entities_require_heating", False),
    )


def _surface_properties(raw: Raw, data: Raw) -> dict[str, float]:
    usual = {each["name"]: each["default_value"] for each in of_types(data, "surface-property")}
    return usual | (raw.get("surface_properties") or {})


def _hand_bonuses(data: Raw) -> Iterator[tuple[int, int]]:
    """Level 0 has the bonus that comes with the bulk inserter. Hand research of other names follows the last level."""
    bonuses: dict[str, Counter[str]] = {
        raw["name"]: Counter(
            {e["type"]: e["modifier"] for e in listed(raw.get("effects")) if e["type"] in (_PLAIN_HAND, _BULK_HAND)}
        )
        for raw in of_types(data, "technology")
    }
    total = bonuses.pop("bulk-inserter", Counter())
    yield total[_PLAIN_HAND], total[_BULK_HAND]
    for name in sorted(bonuses, key=lambda name: (not name.startswith("inserter-capacity-bonus"), len(name), name)):
        if bonuses[name]:
            total += bonuses[name]
            yield total[_PLAIN_HAND], total[_BULK_HAND]
