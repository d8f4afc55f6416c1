"""How large a blueprint may be."""

from layoutkit.blueprint.strings import Json
from layoutkit.model.errors import InputError

MAX_ENTITIES = 1_000_000
"""In one blueprint, for the check, the simulator and pictures alike."""


def refuse_oversize(page: Json) -> None:
    entities = page.get("entities")
    if isinstance(entities, list) and len(entities) > MAX_ENTITIES:
        raise InputError(
            f"The blueprint has {len(entities):,} entities, and the limit is {MAX_ENTITIES:,}. Give it in parts."
        )
