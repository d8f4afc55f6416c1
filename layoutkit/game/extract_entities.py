"""Entities from `data.raw`."""

import math
from collections.abc import Callable

from layoutkit.game import prototypes as kinds
from layoutkit.game.raw import Raw, conditions, effect, energy, listed, of_types, offset, tidy

_CRAFTERS = ("assembling-machine", "furnace", "rocket-silo")
_ALL_EFFECTS = tuple(kinds.Effect.model_fields)
_SOURCES = {"electric": "electric", "burner": "burner", "void": "none", None: "none"}
_IDLE_SHARE = 30  # a crafting machine that states no drain draws a thirtieth of its working power
# Two figures of a launch are in the game's engine, not its data. They are as the mod Factory Planner gives them.
_CLEAR_OF_SILO = 0.1  # the share of its flight after which the next rocket may rise
_ARM_TICKS = 32 / 0.3  # the silo's arms swing back


def entity_tables(data: Raw) -> dict[str, dict[str, kinds.Prototype]]:
    """The entity fields of a `Game`."""
    readers: dict[str, tuple[Callable[[Raw], kinds.Prototype], tuple[str, ...]]] = {
        "machines": (lambda raw: _machine(raw, data), _CRAFTERS),
        "belts": (_belt, ("transport-belt", "underground-belt", "splitter")),
        "inserters": (_inserter, ("inserter",)),
        "pipes": (_pipe, ("pipe", "pipe-to-ground", "storage-tank")),
        "pumps": (_pump, ("pump", "offshore-pump")),
        "poles": (_pole, ("electric-pole",)),
        "beacons": (_beacon, ("beacon",)),
        "drills": (_drill, ("mining-drill",)),
        "boilers": (lambda raw: _boiler(raw, data["fluid"]), ("boiler",)),
        "generators": (lambda raw: _generator(raw, data["fluid"]), ("generator",)),
        "chests": (_chest, ("container", "logistic-container")),
        "labs": (_lab, ("lab",)),
    }
    known = {kind for _, types in readers.values() for kind in types}
    readers["others"] = (_other, tuple(data.keys() - known))
    return {
        table: {raw["name"]: read(raw) for raw in of_types(data, *types) if _buildable(raw)}
        for table, (read, types) in readers.items()
    }


def _buildable(raw: Raw) -> bool:
    return "collision_box" in raw and "player-creation" in listed(raw.get("flags"))


def _common(raw: Raw) -> Raw:
    box = raw["collision_box"]
    corners = (box["left_top"], box["right_bottom"]) if isinstance(box, dict) else box[:2]
    (left, top), (right, bottom) = map(offset, corners)
    every_effect = _ALL_EFFECTS if raw["type"] in ("mining-drill", "lab") else ()
    return {
        "name": raw["name"],
        "type": raw["type"],
        "width": raw.get("tile_width") or max(1, math.ceil(tidy(right - left))),
        "height": raw.get("tile_height") or max(1, math.ceil(tidy(bottom - top))),
        "energy": _energy(raw),
        "fluid_boxes": _fluid_boxes(raw),
        "module_slots": raw.get("module_slots", 0),
        "allowed_effects": listed(raw.get("allowed_effects", every_effect)),
        "surface_conditions": conditions(raw),
        "circuit_reach": raw.get("circuit_wire_max_distance", 0),
        "heat": _heat(raw),
        "heating_watts": energy(raw.get("heating_energy")),
        "build_grid": raw.get("build_grid_size", 1),
    }


def _heat(raw: Raw) -> kinds.Heat | None:
    source = raw.get("energy_source") or {}
    buffer = source if source.get("type") == "heat" else raw.get("heat_buffer")
    if not buffer:
        return None
    reactor = raw["type"] == "reactor"
    return kinds.Heat(
        connections=tuple(map(_connection, listed(buffer.get("connections")))),
        watts=energy(raw["consumption"]) if reactor else 0,
        neighbour_bonus=raw.get("neighbour_bonus", 1) if reactor else 0,
        joules_per_degree=energy(buffer["specific_heat"]),
        max_temperature=buffer["max_temperature"],
        working_temperature=buffer.get("min_working_temperature", 0),
        gradient=buffer.get("min_temperature_gradient", 1),
        radius=raw.get("heating_radius", 1) if reactor or raw["type"] == "heat-pipe" else 0,
    )


def _energy(raw: Raw) -> kinds.Energy:
    source = raw.get("energy_source") or {}
    kind = _SOURCES.get(source.get("type"), "other")
    if kind == "none":
        return kinds.Energy()
    watts = energy(raw.get("energy_usage") or raw.get("energy_consumption"))
    idles = kind == "electric" and raw["type"] in _CRAFTERS and "drain" not in source
    return kinds.Energy.model_validate(
        {
            "source": kind,
            "watts": watts,
            "drain": tidy(watts / _IDLE_SHARE) if idles else energy(source.get("drain")),
            "fuel_categories": listed(source.get("fuel_categories", "chemical")) if kind == "burner" else (),
            "effectivity": source.get("effectivity", 1),
        }
    )


def _fluid_boxes(raw: Raw) -> list[Raw]:
    boxes = [(box, None) for box in listed(raw.get("fluid_boxes")) if isinstance(box, dict)]
    single = {"fluid_box": None, "input_fluid_box": "input", "output_fluid_box": "output"}
    return [_fluid_box(*pair) for pair in (*boxes, *((raw[key], role) for key, role in single.items() if key in raw))]


def _fluid_box(raw: Raw, role: str | None) -> Raw:
    role = role or raw.get("production_type")
    surface = [c for c in listed(raw["pipe_connections"]) if c.get("connection_type", "normal") == "normal"]
    return {
        "role": role if role in ("input", "output") else "none",
        "volume": raw["volume"],
        "connections": [_connection(connection) for connection in surface],
        "filter": raw.get("filter"),
    }


def _connection(raw: Raw) -> kinds.Connection:
    offsets = tuple(map(offset, raw.get("positions", ())))
    return kinds.Connection(
        offset=offsets[0] if offsets else offset(raw["position"]),
        direction=raw["direction"] // 4,
        flow=raw.get("flow_direction", "input-output"),
        offsets=offsets,
        categories=tuple(listed(raw.get("connection_category", "default"))),
    )


def _other(raw: Raw) -> kinds.Other:
    limit = raw["energy_source"].get("output_flow_limit") if raw["type"] == "fusion-generator" else None
    burner = raw.get("burner")
    store = raw["energy_source"] if raw["type"] == "accumulator" else {}
    return kinds.Other(
        **_common(raw),
        slots=raw.get("inventory_size", 0),
        per_tick=tidy(raw.get("max_fluid_usage", 0)),
        max_watts=energy(raw["production"] if raw["type"] == "solar-panel" else limit),
        stored_joules=energy(store.get("buffer_capacity")),
        flow_watts=min(energy(store.get(key)) for key in ("input_flow_limit", "output_flow_limit")),
        fuel_categories=tuple(listed(burner.get("fuel_categories", "chemical"))) if burner else (),
        logistic_radius=raw.get("logistics_radius", 0),
    )


def _launch(silo: Raw, data: Raw) -> Raw:
    """The quickest cycle, in which the next rocket is ready in time and the doors stay open."""
    rocket = data["rocket-silo-rocket"][silo["rocket_entity"]]
    rising = (1 - silo["rocket_quick_relaunch_start_offset"]) / rocket["rising_speed"]
    starting = 1 / rocket["engine_starting_speed"]
    speed, growth = rocket["flying_speed"], rocket["flying_acceleration"]  # the speed grows by a share each tick
    flying = math.log1p(_CLEAR_OF_SILO * growth / speed) / math.log1p(growth) if growth else _CLEAR_OF_SILO / speed
    ticks = math.ceil(rising + silo.get("launch_wait_time", 120) + starting + flying)
    return {
        "launch_seconds": tidy(ticks / 60),
        "launch_joules": round(energy(silo["active_energy_usage"]) * (rising + starting + _ARM_TICKS) / 60),
        "launches_to_platforms": silo.get("launch_to_space_platforms", False),
    }


def _machine(raw: Raw, data: Raw) -> kinds.Machine:
    receiver = raw.get("effect_receiver") or {}
    return kinds.Machine(
        **_common(raw),
        speed=raw["crafting_speed"],
        categories=tuple(listed(raw["crafting_categories"])),
        base_effect=effect(receiver.get("base_effect")),
        uses_beacons=receiver.get("uses_beacon_effects", True),
        fixed_recipe=raw.get("fixed_recipe") or None,
        parts_per_rocket=raw.get("rocket_parts_required", 0),
        drop=offset(raw["vector_to_place_result"]) if "vector_to_place_result" in raw else None,
        **(_launch(raw, data) if raw["type"] == "rocket-silo" else {}),
    )


def _belt(raw: Raw) -> kinds.Belt:
    return kinds.Belt(
        **_common(raw),
        speed=raw["speed"],
        underground=raw.get("related_underground_belt"),
        max_distance=raw.get("max_distance", 0),
    )


def _inserter(raw: Raw) -> kinds.Inserter:
    return kinds.Inserter(
        **_common(raw),
        pickup=offset(raw["pickup_position"]),
        drop=offset(raw["insert_position"]),
        rotation_speed=raw["rotation_speed"],
        extension_speed=raw["extension_speed"],
        joules_per_rotation=energy(raw.get("energy_per_rotation")),
        joules_per_movement=energy(raw.get("energy_per_movement")),
        bulk=raw.get("bulk", False),
        hand_bonus=raw.get("stack_size_bonus", 0),
        waits_for_full_hand=raw.get("wait_for_full_hand", False),
        filter_count=raw.get("filter_count", 0),
    )


def _pipe(raw: Raw) -> kinds.Pipe:
    reaches = [c.get("max_underground_distance", 0) for c in listed(raw["fluid_box"]["pipe_connections"])]
    return kinds.Pipe(**_common(raw), max_distance=max(reaches, default=0))


def _pump(raw: Raw) -> kinds.Pump:
    return kinds.Pump(**_common(raw), per_tick=raw["pumping_speed"])


def _pole(raw: Raw) -> kinds.Pole:
    return kinds.Pole(
        **_common(raw), supply_distance=raw["supply_area_distance"], wire_reach=raw.get("maximum_wire_distance", 0)
    )


def _beacon(raw: Raw) -> kinds.Beacon:
    return kinds.Beacon(
        **_common(raw),
        supply_distance=raw["supply_area_distance"],
        effectivity=raw["distribution_effectivity"],
        profile=tuple(map(tidy, raw.get("profile") or (1,))),
        effectivity_per_level=raw.get("distribution_effectivity_bonus_per_quality_level", 0),
    )


def _drill(raw: Raw) -> kinds.Drill:
    return kinds.Drill(
        **_common(raw),
        speed=raw["mining_speed"],
        radius=raw["resource_searching_radius"],
        drop=offset(raw["vector_to_place_result"]),
        categories=tuple(listed(raw["resource_categories"])),
    )


def _joules_per_unit(box: Raw, fluids: Raw, temperature: float) -> float:
    """What it takes to heat one unit of a box's fluid, or 0 where the box takes any fluid."""
    fluid = fluids.get(box.get("filter", ""))
    return energy(fluid.get("heat_capacity", "1kJ")) * (temperature - fluid["default_temperature"]) if fluid else 0


def _boiler(raw: Raw, fluids: Raw) -> kinds.Boiler:
    temperature = raw.get("target_temperature", 0)

    def per_tick(box: Raw) -> float:
        joules = _joules_per_unit(box, fluids, temperature)
        return tidy(energy(raw["energy_consumption"]) / 60 / joules) if joules > 0 else 0

    return kinds.Boiler(
        **_common(raw),
        temperature=temperature,
        input_per_tick=per_tick(raw["fluid_box"]),
        output_per_tick=per_tick(raw["output_fluid_box"]),
    )


def _generator(raw: Raw, fluids: Raw) -> kinds.Generator:
    per_tick = raw["fluid_usage_per_tick"]
    joules = _joules_per_unit(raw["fluid_box"], fluids, raw["maximum_temperature"]) * raw.get("effectivity", 1)
    watts = energy(raw.get("max_power_output")) or tidy(per_tick * 60 * joules)
    return kinds.Generator(**_common(raw), per_tick=per_tick, max_watts=watts)


def _chest(raw: Raw) -> kinds.Chest:
    return kinds.Chest(**_common(raw), slots=raw["inventory_size"], logistic_mode=raw.get("logistic_mode"))


def _lab(raw: Raw) -> kinds.Lab:
    return kinds.Lab(
        **_common(raw),
        speed=raw.get("researching_speed", 1),
        inputs=tuple(listed(raw["inputs"])),
        pack_drain=raw.get("science_pack_drain_rate_percent", 100) / 100,
    )
