"""What each tool takes. The descriptions are all that a model knows of a field."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, WithJsonSchema, create_model

from layoutkit import Port, Request, Site

DEFAULT_SECONDS = 35
"""Leaves time to prove and export the best layout before a client's usual 60 s run out."""

_ID = "The id that plan_factory, route or check_blueprint returned."
_SCAN = "the whole text of factorio-mcp's scan_area at scale 1"
_MARGINS = "Keep clear of the tiles round a scan's trees, rocks and cliffs, which they may also cover."
_BUILDER = "factorio-mcp cannot, so leave it false for get_build_steps; true may give a smaller blueprint to paste."
_RATE_FIELDS = (
    "targets", "game", "planet", "inputs", "supply", "tier", "machines", "belt", "fuel", "only_recipes", "recipes",
    "modules", "beacons", "recipe_productivity", "surplus", "labs", "research_seconds",
)  # fmt: skip


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _request_fields(names: list[str]) -> dict[str, Any]:
    """Fields of `Request`, with its types and descriptions. The library reads them, since it knows what people type."""
    fields = {name: Request.model_fields[name] for name in names}
    return {
        name: (
            SkipValidation[field.rebuild_annotation()],  # type: ignore[misc]
            Field(
                None if field.is_required() or field.default_factory else field.default, description=field.description
            ),
        )
        for name, field in fields.items()
    }


class GoalArguments(Arguments):
    target: SkipValidation[str | dict[str, float | str] | None] = Field(
        None, description="The item or fluid to make, such as electronic-circuit or 'red science', or {name: rate}."
    )
    rate: SkipValidation[float | str | None] = Field(None, description="A number a minute, or text such as '1.5/s'.")
    circuits: bool = Field(False, description=f"Whether the builder can lay circuit wires. {_BUILDER}")


class _PlanOptions(GoalArguments):
    site: SkipValidation[Site | str | None] = Field(
        None, description=f"A map to build on, with drills and power: a site, or {_SCAN}."
    )
    power: Literal["steam", "external"] | None = Field(
        None, description="For a site: build steam power (the default), or rely on a network that is there."
    )
    scan_margins: bool = Field(True, description=_MARGINS)
    mirror: bool = Field(False, description=f"Whether the builder can mirror machines. {_BUILDER}")
    filters: bool = Field(False, description=f"Whether the builder can set filters. {_BUILDER}")
    time_limit: float | None = Field(
        None, gt=0, description=f"Seconds until the best layout so far is returned; {DEFAULT_SECONDS} by default."
    )


_INTERNAL = {"maximize", "research", *_PlanOptions.model_fields}
PlanArguments = create_model(
    "PlanArguments", __base__=_PlanOptions, **_request_fields([f for f in Request.model_fields if f not in _INTERNAL])
)
RatioArguments = create_model("RatioArguments", __base__=GoalArguments, **_request_fields(list(_RATE_FIELDS)))

_END = {
    "anyOf": [{"type": "array", "items": {"type": ["integer", "string"]}}, {"type": "object"}],
    "description": '[x, y], [x, y, "east"] to fix the facing, or a port of what stands on a tile: {"belt": [x, y]}, '
    '{"pickup": [x, y]} of an inserter, {"drop": [x, y]} of an inserter or drill, {"fluid": [x, y]}.',
}
_NET = {
    "type": "object",
    "properties": {
        "item": {"type": "string", "description": "The item or fluid."},
        "from": _END,
        "to": _END | {"description": "Where the belt ends, written like `from`."},
        "tiles": {"type": "array", "items": {"anyOf": _END["anyOf"]}, "description": "For a fluid: the ends to join."},
    },
    "required": ["item"],
}


class RouteArguments(Arguments):
    nets: list[Annotated[dict[str, Any], WithJsonSchema(_NET)]] = Field(
        description="Belts (item, from, to) and pipes (item, tiles), all routed at once. Tiles are map coordinates."
    )
    scan: str | None = Field(None, description=f"The map, as {_SCAN}.")
    grid: list[str] | str | None = Field(None, description="Or as rows of '.' free, '#' blocked, 'T' tree or rock.")
    origin: tuple[int, int] | None = Field(None, description="The map tile of the grid's first character; [0, 0].")
    area: tuple[int, int, int, int] | None = Field(None, description="Or open ground: [left, top, right, bottom].")
    blueprint: str | None = Field(None, description="A blueprint string of what stands on the map.")
    existing: list[dict[str, Any]] = Field(
        [], description='More that stands there: {"name", "x", "y", "direction": "east"}, by north-west tile.'
    )
    planned: list[dict[str, Any]] = Field([], description="Entities that are not built yet, written like `existing`.")
    avoid: list[tuple[int, int, int, int]] = Field([], description="Rectangles in which no piece may stand.")
    belt: str = Field("transport-belt", description="The tier of belt.")
    clear: bool = Field(False, description="Whether trees and rocks may be removed.")
    scan_margins: bool = Field(True, description=_MARGINS)
    max_tunnel: int | None = Field(None, description="The longest belt tunnel; 0 for none.")
    max_undergrounds: int | None = Field(None, description="The most pairs of undergrounds, over all nets.")
    method: Literal["auto", "astar", "sat"] = Field("auto", description="astar is fastest; sat is exact on small maps.")
    time_limit: float | None = Field(None, gt=0, description=f"Seconds; {DEFAULT_SECONDS} by default.")
    game: str = Field("base-2.0", description=Request.model_fields["game"].description)


class SourceArguments(Arguments):
    id: str | None = Field(None, description=_ID)
    blueprint: str | None = Field(None, description="Or a blueprint string, from Factorio 0.17 to 2.1.")
    game: str | None = Field(None, description="The game that the string is for, if not the one that it suggests.")
    page: int | None = Field(None, ge=1, description="Which blueprint of a book, counted from 1.")


class CheckArguments(SourceArguments):
    inputs: tuple[Port, ...] = Field((), description="What is fed in, by belt or pipe tile. Inferred if left out.")
    outputs: tuple[Port, ...] = Field((), description="Where products leave, with the rate that each must reach.")
    simulate: bool = Field(False, description="Also run it tick by tick, which finds jams and starved machines.")


class RenderArguments(SourceArguments):
    region: tuple[int, int, int, int] | None = Field(
        None, description="Draw only [left, top, right, bottom], to see part of a large layout closely."
    )


class StoredArguments(Arguments):
    id: str = Field(description=_ID)
    page: int = Field(1, ge=1, description="Counted from 1. The answer gives the number of pages.")


class BlueprintArguments(StoredArguments):
    part: Literal["string", "ports", "json"] = Field(
        "string", description="The string to paste; every port; or the JSON that `layoutkit-mcp build` reads."
    )


class StepsArguments(StoredArguments):
    origin: tuple[int, int] | None = Field(
        None,
        description="The map tile [x, y] for the layout's north-west corner, the same for every page. "
        "Leave it out for a route or a plan on a site, which are in map coordinates.",
    )


class LookUpArguments(Arguments):
    name: str = Field(min_length=1, description="An item, fluid or recipe, a player's word for one, or part of a name.")
    game: str = Field("base-2.0", description=Request.model_fields["game"].description)
