"""A map to build on."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.routing import Placed
from layoutkit.model.value import Value


def _ordered(rect: Rect) -> Rect:
    left, top, right, bottom = rect
    if right < left or bottom < top:
        raise ValueError(f"{list(rect)} holds no tile. Write [left, top, right, bottom], with y growing southwards.")
    return rect


Region = Annotated[Rect, AfterValidator(_ordered)]


class Patch(Value):
    """Where a resource lies. For a fluid, each tile is the centre of a well."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    name: str
    rects: tuple[Region, ...] = ()
    tiles: tuple[Tile, ...] = ()
    well_yield: float = Field(default=1.0, alias="yield", gt=0, allow_inf_nan=False)


class Site(Value):
    area: Region
    resources: tuple[Patch, ...] = ()
    water: tuple[Region, ...] = ()
    blocked: tuple[Region, ...] = ()
    blueprint: str | None = None  # what stands on the map
    existing: tuple[Placed, ...] = ()  # more of it, as entities
    power: Annotated[Literal["steam", "external"], BeforeValidator(lambda word: str(word).strip().lower())] = "steam"
