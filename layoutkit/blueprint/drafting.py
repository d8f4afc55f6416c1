"""The JSON form of a heading and of an entity's settings, from draftsman.

draftsman's own data is that of one game with its expansions. Sizes, kinds and the version come from our pack, which is
also how modded entities get through.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import repeat
from threading import Lock
from typing import Any

from draftsman import validators
from draftsman.classes.blueprint import Blueprint
from draftsman.classes.blueprint_book import BlueprintBook
from draftsman.constants import ValidationMode
from draftsman.entity import (
    AssemblingMachine,
    ConstantCombinator,
    Container,
    Inserter,
    Pump,
    Splitter,
    TransportBelt,
    UndergroundBelt,
)
from draftsman.signatures import Icon, SignalID
from draftsman.utils import JSON_to_string, encode_version

from layoutkit.blueprint.marker import LANE_SIGNALS
from layoutkit.blueprint.strings import Json
from layoutkit.game.pack import Game
from layoutkit.game.quality import NORMAL, plain, quality_of
from layoutkit.model.layout import Entity, Layout

_MAX_LABEL_BYTES = 200
_MAX_DESCRIPTION_BYTES = 500
_MAX_ICONS = 4
_MODULE_INVENTORIES = {"beacon": 1, "mining-drill": 2, "lab": 3}
_MACHINE_MODULE_INVENTORY = 4

_validation = Lock()  # draftsman's validation mode is one global


def cover(layout: Layout, game: Game, *, book: bool = False) -> Json:
    """A blueprint, or a book, with nothing in it yet."""
    with _unvalidated():
        document: Json = (BlueprintBook if book else Blueprint)(**_heading(layout, game)).to_dict(version=game.version)
    return document


def settings(entity: Entity, game: Game) -> Json:
    with _unvalidated():
        return _export(entity, game)


def as_string(document: Json) -> str:
    return str(JSON_to_string(document))


@contextmanager
def _unvalidated() -> Iterator[None]:
    with _validation, validators.set_mode(ValidationMode.DISABLED):
        yield


def _heading(layout: Layout, game: Game) -> Json:
    shown = (icon for name in layout.icons for icon in (name in game.items and game.items[name].shown_as) or (name,))
    icons = list(shown)[:_MAX_ICONS] or _default_icon(layout, game)
    return {
        "label": _clipped(layout.label, _MAX_LABEL_BYTES),
        "description": _clipped(layout.description, _MAX_DESCRIPTION_BYTES),
        "icons": [Icon(index, SignalID(**_signal(name, game))) for index, name in enumerate(icons)],
        "version": encode_version(*game.version),
    }


def _default_icon(layout: Layout, game: Game) -> list[str]:
    return [entity.name for entity in layout.entities[:1] if entity.name in game.items]


def _clipped(text: str, limit: int) -> str:
    encoded = text.encode("utf-8", "replace")
    return encoded.decode() if len(encoded) <= limit else encoded[: limit - 3].decode("utf-8", "ignore") + "..."


def _signal(name: str, game: Game) -> Json:
    if name != plain(name):
        return _signal(plain(name), game) | {"quality": quality_of(name)}
    if name not in game.items:
        return {"name": name, "type": "virtual" if name.startswith("signal-") else "item"}
    return {"name": name, "type": "fluid" if game.items[name].fluid else "item"}


def _export(entity: Entity, game: Game) -> Json:
    kind = game.entities[entity.name].type if entity.name in game.entities else ""
    drafted = _draft(replace(entity, name=plain(entity.name)), kind, game)
    drafted.quality = quality_of(entity.name, entity.quality)
    if not isinstance(drafted, Container):
        drafted.direction = entity.direction * 4
        drafted.mirror = entity.mirror
    inventory = _MODULE_INVENTORIES.get(kind, _MACHINE_MODULE_INVENTORY)
    held = zip(entity.modules, entity.module_qualities or repeat(NORMAL), strict=False)
    for slot, (module, read_as) in enumerate(held):
        drafted.set_item_request(plain(module), 1, quality=quality_of(module, read_as), slot=slot, inventory=inventory)
    exported: Json = drafted.to_dict(version=game.version)
    # draftsman leaves these out, but the game writes them, and ignores a condition that is not enabled.
    if entity.tunnel:
        exported["type"] = entity.tunnel
    if entity.condition:
        exported["control_behavior"]["circuit_enabled"] = True
    if (recipe := game.recipes.get(entity.recipe or "")) and recipe.set_as:
        exported |= {"recipe": recipe.set_as, "launch_to_orbit_automatically": True}
    if "recipe" in exported and entity.recipe != plain(str(entity.recipe)):
        exported["recipe_quality"] = quality_of(str(entity.recipe))
    slots = exported.get("filters", [exported["filter"]] if "filter" in exported else [])
    for wanted, item in zip(slots, entity.filters, strict=False):
        wanted |= {"quality": quality_of(item), "comparator": "="}
    return exported


def _draft(entity: Entity, kind: str, game: Game) -> Any:
    name = entity.name
    match kind:
        case "assembling-machine" | "rocket-silo":
            return AssemblingMachine(name, recipe=entity.recipe and plain(entity.recipe))
        case "transport-belt":
            return TransportBelt(name)
        case "underground-belt":
            return UndergroundBelt(name, io_type=entity.tunnel)
        case "splitter":
            return Splitter(
                name,
                input_priority=entity.input_priority or "none",
                output_priority=entity.output_priority or "none",
                filter=_signal(entity.filters[0], game) if entity.filters else None,
            )
        case "inserter":
            return Inserter(
                name,
                use_filters=bool(entity.filters),
                filters=[{"index": index, "name": plain(item)} for index, item in enumerate(entity.filters)],
                filter_mode="blacklist" if entity.blacklist else "whitelist",
                override_stack_size=entity.hand_limit,
            )
        case "container" | "logistic-container":
            return Container(name, bar=entity.bar)
        case "pump" if entity.condition:
            pump = Pump(name)
            condition = entity.condition
            pump.set_circuit_condition(_signal(condition.signal, game), condition.comparator, condition.constant)
            return pump
        case "constant-combinator" if entity.marker:
            item, per_minute = entity.marker
            lane = f", on the {entity.marker_lane} lane" if entity.marker_lane else ""
            combinator = ConstantCombinator(name, player_description=f"{item}: {per_minute} a minute{lane}")
            section = combinator.add_section()
            section.set_signal(0, plain(item), per_minute, quality=quality_of(item), type=_signal(item, game)["type"])
            if entity.marker_lane:
                section.set_signal(1, LANE_SIGNALS[entity.marker_lane], 1, type="virtual")
            return combinator
    # Whatever is left has at most a direction, a mirror and modules, all of which this class can hold.
    return AssemblingMachine(name)
