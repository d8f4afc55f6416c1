"""Requests that a published blueprint answers, with that blueprint's figures.

The figures were counted from blueprints that are collected in the GitHub repositories cornernote/factorio-blueprints
and lexi-lambda/factorio-blueprints. Rates are the authors' or follow from their machine counts; none was measured in
the game.
"""

from typing import Any

from pydantic import ConfigDict

from layoutkit.model.value import Value


class LayoutFigures(Value):
    model_config = ConfigDict(extra="ignore")

    area: int  # of the bounding box
    tunnels: int  # pairs of underground belts
    curves: int
    plates: float  # the iron and copper in belts, splitters, pipes and inserters


class PlayerMatch(Value):
    model_config = ConfigDict(extra="ignore")

    id: str
    request: dict[str, Any]
    player: LayoutFigures


class PlayerMatches(Value):
    """A file of matches."""

    model_config = ConfigDict(extra="ignore")

    cases: tuple[PlayerMatch, ...]


def _match(name: str, figures: tuple[int, int, int, int], item: str, rate: float, **options: Any) -> PlayerMatch:
    player = LayoutFigures(**dict(zip(LayoutFigures.model_fields, figures, strict=True)))
    return PlayerMatch(id=name, request={"targets": {item: rate}, **options}, player=player)


_BEACONED = {
    "tier": "late",
    "capacity_level": 7,
    "modules": "productivity-module-3",
    "beacons": {"count": 8, "modules": "speed-module-3"},
}

MATCHES = (
    _match("smelting-stone-48-b", (795, 2, 5, 881), "iron-plate", 900, tier="early"),
    _match(
        "smelting-steel-furnace-48",
        (952, 3, 3, 2889),
        "iron-plate",
        1800,
        machines=["steel-furnace"],
        pole="small-electric-pole",
    ),
    _match(
        "gears-4",
        (78, 0, 0, 118),
        "iron-gear-wheel",
        240,
        inputs=["iron-plate"],
        tier="early",
        inserters=["inserter", "long-handed-inserter", "fast-inserter"],
    ),
    _match(
        "green-4",
        (234, 0, 0, 342),
        "electronic-circuit",
        240,
        inputs=["iron-plate", "copper-plate"],
        tier="early",
        inserters=["inserter", "long-handed-inserter", "fast-inserter"],
    ),
    _match(
        "green-20",
        (1100, 22, 0, 2700),
        "electronic-circuit",
        1800,
        inputs=["iron-plate", "copper-plate"],
        capacity_level=2,
    ),
    _match("plastic-8", (224, 9, 0, 437), "plastic-bar", 960, inputs=["petroleum-gas"], capacity_level=2),
    _match(
        "bus45-red",
        (1680, 17, 20, 8779),
        "advanced-circuit",
        300,
        inputs=["copper-plate", "electronic-circuit", "plastic-bar"],
        capacity_level=2,
    ),
    _match("oil-basic-5", (405, 0, 0, 174), "petroleum-gas", 2700, only_recipes=["basic-oil-processing"]),
    _match(
        "science-red-tileable",
        (260, 5, 5, 384),
        "automation-science-pack",
        90,
        inputs=["iron-plate", "copper-plate"],
        capacity_level=2,
    ),
    _match(
        "science-green-tileable",
        (336, 6, 7, 508),
        "logistic-science-pack",
        90,
        inputs=["iron-plate", "electronic-circuit"],
        capacity_level=2,
    ),
    _match(
        "science-blue-tileable",
        (525, 18, 5, 2886),
        "chemical-science-pack",
        45,
        inputs=["iron-plate", "steel-plate", "advanced-circuit", "sulfur"],
        capacity_level=2,
    ),
    _match(
        "science-military-tileable",
        (360, 18, 7, 2918),
        "military-science-pack",
        45,
        inputs=["iron-plate", "copper-plate", "steel-plate", "stone-brick"],
        capacity_level=2,
    ),
    _match(
        "science-purple-tileable",
        (594, 23, 25, 4345),
        "production-science-pack",
        45,
        inputs=["iron-plate", "steel-plate", "stone-brick", "electronic-circuit", "advanced-circuit"],
        capacity_level=2,
    ),
    _match(
        "science-yellow-tileable",
        (1353, 53, 9, 10082),
        "utility-science-pack",
        45,
        inputs=[
            "iron-plate",
            "copper-plate",
            "steel-plate",
            "plastic-bar",
            "electronic-circuit",
            "processing-unit",
            "battery",
            "lubricant",
        ],
        capacity_level=2,
    ),
    _match("smelting-beaconed-45", (611, 12, 4, 4027), "iron-plate", 2700, **_BEACONED),
    _match(
        "green-beaconed-45",
        (559, 3, 4, 3009),
        "electronic-circuit",
        2700,
        inputs=["iron-plate", "copper-plate"],
        **_BEACONED,
    ),
    _match(
        "blue-beaconed-6.6",
        (520, 4, 2, 3256),
        "processing-unit",
        396,
        inputs=["electronic-circuit", "advanced-circuit", "sulfuric-acid"],
        **_BEACONED,
    ),
    _match("plastic-beaconed-90", (481, 8, 10, 3486), "plastic-bar", 5400, inputs=["petroleum-gas"], **_BEACONED),
)
