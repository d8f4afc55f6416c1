"""Packs of an earlier format, brought up to this one."""

from collections.abc import Iterable
from typing import Any

from layoutkit.game.pack import FORMAT, Game
from layoutkit.model.value import Value

_LAUNCH = ("launch_seconds", "launch_joules", "launches_to_platforms")
_CONNECTIONS = {"fluid_boxes": {"__all__": {"connections": {"__all__": {"categories"}}}}}
_FRESHNESS = {"products": {"__all__": {"freshness"}}}
_ENTITY = ("heat", "heating_watts", "build_grid", "effectivity_per_level", "logistic_mode", *_LAUNCH)
_NEW_FIELDS = {
    "items": ("launch_products", "spoils_into", "spoil_ticks"),
    "recipes": (),
    "machines": _ENTITY,
    "beacons": _ENTITY,
    "boilers": _ENTITY,
    "chests": _ENTITY,
    "others": (
        *_ENTITY,
        "slots",
        "per_tick",
        "max_watts",
        "fuel_categories",
        "stored_joules",
        "flow_watts",
        "logistic_radius",
    ),
    **dict.fromkeys(("belts", "inserters", "pipes", "pumps", "drills", "generators", "labs"), ("heating_watts",)),
}


def from_format_1(old: Game, shipped: Iterable[Game]) -> Game:
    """Takes the fields that format 1 lacks from the nearest shipped pack, for prototypes that no mod has changed.

    Every silo gets the usual launch, which is nearer the truth than one that takes no time.
    """
    model = min(shipped, key=lambda g: (g.version[:2] != old.version[:2], len(g.entities.keys() ^ old.entities.keys())))
    tables: dict[str, dict[str, Any]] = {}
    for table, fields in _NEW_FIELDS.items():
        known = getattr(model, table)
        tables[table] = {
            name: known[name] if name in known and _without(known[name], fields) == _without(row, fields) else row
            for name, row in getattr(old, table).items()
        }
    for name, item in tables["items"].items():
        if any(product.item not in old.items for product in item.launch_products):
            tables["items"][name] = old.items[name]
    usual_silo = next(machine for machine in model.machines.values() if machine.parts_per_rocket)
    for name, machine in tables["machines"].items():
        if machine.parts_per_rocket:
            tables["machines"][name] = machine.model_copy(update={f: getattr(usual_silo, f) for f in _LAUNCH})
    whole = {field: getattr(model, field) for field in ("qualities", "platform", "parameters")}
    return old.changed(format=FORMAT, **tables, **whole)


def _without(row: Value, fields: Iterable[str]) -> dict[str, Any]:
    exclude: dict[str, Any] = dict.fromkeys(fields, True) | _CONNECTIONS | _FRESHNESS
    return row.model_dump(exclude=exclude)
