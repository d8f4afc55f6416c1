"""The conventions of `data.raw`, the table that the game's Lua builds."""

import re
from typing import Any

from layoutkit.game.prototypes import Effect, Offset, SurfaceCondition

Raw = dict[str, Any]

_PREFIXES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}


def tidy(number: float) -> float:
    """Drops binary noise, so that `str` gives the decimal that the game's authors meant."""
    return float(f"{number:.12g}")


def energy(text: str | None) -> float:
    """`90kW` in watts, or `4MJ` in joules."""
    match = re.fullmatch(r"([-+.\de]+)\s*([kKMGTP]?)[JW]", text or "0J")
    if not match:
        raise ValueError(f"'{text}' is no amount of energy")
    return tidy(float(match[1]) * _PREFIXES[match[2]])


def listed(table: Any) -> list[Any]:
    """A Lua list. One with gaps arrives as a mapping."""
    if isinstance(table, dict):
        return [table[key] for key in sorted(table, key=str)]
    return [table] if isinstance(table, str) else list(table or ())


def offset(vector: Any) -> Offset:
    x, y = (vector["x"], vector["y"]) if isinstance(vector, dict) else vector
    return tidy(x), tidy(y)


def effect(raw: Raw | None) -> Effect:
    return Effect(**{key: tidy(value) for key, value in (raw or {}).items() if key in Effect.model_fields})


def conditions(raw: Raw) -> tuple[SurfaceCondition, ...]:
    return tuple(
        SurfaceCondition(property=c["property"], min=c.get("min"), max=c.get("max"))
        for c in listed(raw.get("surface_conditions"))
    )


def of_types(data: Raw, *types: str) -> list[Raw]:
    """The prototypes of these types, by name. Lua's own order changes from run to run."""
    found = [raw for kind in types for raw in (data.get(kind) or {}).values() if not raw.get("parameter")]
    return sorted(found, key=lambda raw: raw["name"])
