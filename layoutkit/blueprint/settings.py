"""The JSON form of a heading and of an entity's settings. What is the game's default is left out."""

from collections import defaultdict
from itertools import repeat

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

_CHESTS = ("container", "logistic-container")


def cover(layout: Layout, game: Game, *, book: bool = False) -> Json:
    """A blueprint, or a book, with nothing in it yet."""
    shown = (icon for name in layout.icons for icon in (name in game.items and game.items[name].shown_as) or (name,))
    icons = list(shown)[:_MAX_ICONS] or _default_icon(layout, game)
    heading = _without_defaults(
        item="blueprint-book" if book else "blueprint",
        version=sum(number << shift for number, shift in zip(game.version, (48, 32, 16, 0), strict=False)),
        label=_clipped(layout.label, _MAX_LABEL_BYTES),
        description=_clipped(layout.description, _MAX_DESCRIPTION_BYTES),
        icons=[{"index": index, "signal": _signal(name, game)} for index, name in enumerate(icons, 1)],
    )
    return {"blueprint_book" if book else "blueprint": heading}


def settings(entity: Entity, game: Game) -> Json:
    """All but its number and position."""
    kind = game.entities[entity.name].type if entity.name in game.entities else ""
    common = _without_defaults(
        name=plain(entity.name),
        quality=_unless_normal(quality_of(entity.name, entity.quality)),
        direction=entity.direction * 4 * (kind not in _CHESTS),
        mirror=entity.mirror and kind not in _CHESTS,
        items=_module_requests(entity, _MODULE_INVENTORIES.get(kind, _MACHINE_MODULE_INVENTORY)),
    )
    return common | _own_settings(entity, kind, game)


def _without_defaults(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}


def _unless_normal(quality: str) -> str | None:
    return None if quality == NORMAL else quality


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


def _exactly(item: str) -> Json:
    """For a filter, which without a quality would pass any."""
    return {"name": plain(item), "quality": quality_of(item), "comparator": "="}


def _module_requests(entity: Entity, inventory: int) -> list[Json]:
    slots: dict[tuple[str, str], list[Json]] = defaultdict(list)
    held = zip(entity.modules, entity.module_qualities or repeat(NORMAL), strict=False)
    for slot, (module, read_as) in enumerate(held):
        slots[plain(module), quality_of(module, read_as)].append({"inventory": inventory, "stack": slot})
    return [
        {"id": _without_defaults(name=name, quality=_unless_normal(quality)), "items": {"in_inventory": own}}
        for (name, quality), own in slots.items()
    ]


def _own_settings(entity: Entity, kind: str, game: Game) -> Json:
    match kind:
        case "assembling-machine" | "rocket-silo" if entity.recipe:
            if (recipe := game.recipes.get(entity.recipe)) and recipe.set_as:
                return {"recipe": recipe.set_as, "launch_to_orbit_automatically": True}
            quality = _unless_normal(quality_of(entity.recipe))
            return _without_defaults(recipe=plain(entity.recipe), recipe_quality=quality)
        case "underground-belt":
            return _without_defaults(type=entity.tunnel)
        case "splitter":
            return _without_defaults(
                input_priority=entity.input_priority,
                output_priority=entity.output_priority,
                filter=entity.filters and _signal(entity.filters[0], game) | _exactly(entity.filters[0]),
            )
        case "inserter":
            return _without_defaults(
                override_stack_size=entity.hand_limit,
                use_filters=bool(entity.filters),
                filters=[{"index": index, **_exactly(item)} for index, item in enumerate(entity.filters, 1)],
                filter_mode=entity.blacklist and "blacklist",
            )
        case "container" | "logistic-container" if entity.bar is not None:
            return {"bar": entity.bar}
        case "pump" if condition := entity.condition:
            signal = _signal(condition.signal, game)
            test = {"first_signal": signal, "comparator": condition.comparator, "constant": condition.constant}
            return {"control_behavior": {"circuit_condition": test, "circuit_enabled": True}}
        case "constant-combinator" if entity.marker:
            item, per_minute = entity.marker
            lane = f", on the {entity.marker_lane} lane" if entity.marker_lane else ""
            shown = [(item, per_minute), *([(LANE_SIGNALS[entity.marker_lane], 1)] if entity.marker_lane else [])]
            signals = [
                {"index": index, **_signal(name, game), **_exactly(name), "count": count}
                for index, (name, count) in enumerate(shown, 1)
            ]
            return {
                "player_description": f"{item}: {per_minute} a minute{lane}",
                "control_behavior": {"sections": {"sections": [{"index": 1, "filters": signals}]}},
            }
    return {}
