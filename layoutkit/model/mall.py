"""What a mall keeps, as users write it and as the stages know it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

PRESETS = ("early", "mid", "late")  # each is named for its tier
MOST_ITEMS = 120
_NOT_WITH_A_MALL = ("site", "inventory", "supply", "maximize", "labs", "research", "port_tiles", "tileable")


def _with_counts(items: object) -> object:
    """From "belt=400, splitter", or from a list of such words."""
    words = re.split("[,;]", items) if isinstance(items, str) else items
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        return items
    counted = [re.fullmatch(r"(.+?)\s*(?:[=:]\s*([^=:\]]*))?", word.strip(), re.DOTALL) for word in words]
    return {found[1]: found[2] for found in counted if found}


MallItems = Annotated[
    dict[str, Annotated[int, Field(gt=0)] | None],
    Field(min_length=1, max_length=MOST_ITEMS),
    BeforeValidator(_with_counts),
]
"""Items or presets, each with the count to keep, or None for the usual."""


def with_mall_defaults(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a request for a mall. A preset brings its tier."""
    for field in _NOT_WITH_A_MALL:
        if fields.get(field):
            raise ValueError(f"A mall cannot be planned with `{field}`. Leave that out.")
    items = _with_counts(fields["mall"])
    named = {str(name).strip().lower() for name in items} if isinstance(items, dict) else set()
    tiers = [preset for preset in PRESETS if preset in named]
    return ({"tier": tiers[-1]} if tiers else {}) | fields


@dataclass(frozen=True, slots=True)
class Mall:
    stock: Mapping[str, int]  # in whole stacks
    robots: bool
