"""A map to build on."""

from typing import Literal

from pydantic import ConfigDict, Field

from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.value import Value


class Patch(Value):
    """Where a resource lies. For a fluid, each tile is the centre of a well."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    name: str
    rects: tuple[Rect, ...] = ()
    tiles: tuple[Tile, ...] = ()
    well_yield: float = Field(1.0, alias="yield", gt=0)


class Site(Value):
    area: Rect
    resources: tuple[Patch, ...] = ()
    water: tuple[Rect, ...] = ()
    blocked: tuple[Rect, ...] = ()
    power: Literal["steam", "external"] = "steam"
