"""What each tool takes. The descriptions are all that a model knows of a field."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SkipValidation, WithJsonSchema, create_model

from layoutkit import Port, Request, Site
from layoutkit_mcp.coordinates import as_tile, in_tiles

DEFAULT_SECONDS = 35
"""Leaves time to prove and export the best layout before a client's usual 60 s run out."""

_ID = "From an earlier answer."
_SCAN = "the whole text of factorio-mcp's scan_area at scale 1"
_MARGINS = "Keep clear of the tiles round a scan's trees, rocks and cliffs, which they may also cover."
_BUILDER = "factorio-mcp cannot, so leave it false for get_build_steps; true may give a smaller blueprint to paste."
_GAME = Request.model_fields["game"].description
_NUMBERS = WithJsonSchema({"type": "array", "items": {"type": "number"}})

MapTile = Annotated[tuple[int, int], BeforeValidator(as_tile), _NUMBERS]
MapRect = Annotated[tuple[int, int, int, int], BeforeValidator(in_tiles), _NUMBERS]
MapPorts = Annotated[tuple[Port, ...], BeforeValidator(in_tiles)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    listed: ClassVar[tuple[str, ...]] = ()
    """The fields in the tool list, if not all. `describe` tells of the others."""


class GoalArguments(Arguments):
    listed: ClassVar[tuple[str, ...]] = ("target", "rate", "id", "inputs", "tier", "game")

    target: SkipValidation[str | dict[str, float | str] | None] = Field(
        None, description="An item or fluid, such as electronic-circuit or 'red science', or {name: rate}."
    )
    rate: SkipValidation[float | str | None] = Field(None, description="A number a minute, or text such as '1.5/s'.")
    id: str | None = Field(None, description="A plan whose request this one changes.")
    circuits: bool = Field(False, description=f"Whether the builder can lay circuit wires. {_BUILDER}")


class _PlanOptions(GoalArguments):
    listed = (*GoalArguments.listed, "mall", "belt", "modules", "site", "blueprint", "unlocked", "effort", "time_limit")

    mall: SkipValidation[list[str] | dict[str, int] | None] = Field(
        None, description="In place of target: items to keep in chests, {item: count}, or ['early'], 'mid', 'late'."
    )
    site: SkipValidation[Site | str | None] = Field(
        None, description=f"A map to mine and build on: a site, or {_SCAN}."
    )
    blueprint: str | None = Field(
        None,
        description="With a scan, export_blueprint's answer: a base whose belts give `inputs`, and its poles power.",
    )
    power: Literal["steam", "external"] | None = Field(
        None, description="Build steam power, or rely on a network. By default a base's is used as far as it goes."
    )
    scan_margins: bool = Field(True, description=_MARGINS)
    well_yield: float | None = Field(None, gt=0, lt=1e6, description="Of a scan's oil wells: 1 is 100%.")
    mirror: bool = Field(False, description=f"Whether the builder can mirror machines. {_BUILDER}")
    filters: bool = Field(False, description=f"Whether the builder can set filters. {_BUILDER}")
    time_limit: float | None = Field(
        None, gt=0, description=f"Seconds until the best layout so far is returned; {DEFAULT_SECONDS} by default."
    )


def _with_request_fields(name: str, base: type[GoalArguments]) -> type[GoalArguments]:
    """Adds every field of `Request`. The library reads them, since it knows what people type."""
    fields: dict[str, Any] = {
        key: (
            SkipValidation[field.rebuild_annotation()],  # type: ignore[misc]
            Field(
                None if field.is_required() or field.default_factory else field.default, description=field.description
            ),
        )
        for key, field in Request.model_fields.items()
        if key not in base.model_fields
    }
    return create_model(name, __base__=base, **fields)


PlanArguments = _with_request_fields("PlanArguments", _PlanOptions)
RatioArguments = _with_request_fields("RatioArguments", GoalArguments)

_ENTITIES = 'build_plan steps, or {"name", "x", "y", "direction": "east"} by north-west tile.'


class RouteArguments(Arguments):
    listed = ("nets", "scan", "area", "grid", "plans", "blueprint", "belt")

    nets: list[dict[str, Any]] = Field(
        description='Belts {"item", "from": END, "to": END or [END, ...]}; pipes, or poles for the item "power", '
        '{"item", "tiles": [END, ...]}. An END is [x, y], [x, y, "east"], the id of one of `plans` for its port, or a '
        'port of what stands there: {"belt": [x, y]}, likewise "tap" to split off a belt, "pickup" of an inserter, '
        '"drop" of an inserter or drill, and "fluid".'
    )
    scan: str | None = Field(None, description=f"The map, as {_SCAN}.")
    grid: list[str] | str | None = Field(None, description="Or rows of '.' free, '#' blocked, 'T' tree or rock.")
    origin: MapTile | None = Field(None, description="The map tile of the grid's first character; [0, 0].")
    area: MapRect | None = Field(None, description="Or open ground: [left, top, right, bottom].")
    plans: dict[str, MapTile | None] = Field(
        {}, description="Plans and routes to join or avoid: {id: its origin, or null if it has its place}."
    )
    blueprint: str | None = Field(None, description="What stands on the map: a string, or export_blueprint's answer.")
    existing: list[dict[str, Any]] = Field([], description=f"More that stands there: {_ENTITIES}")
    planned: list[dict[str, Any]] = Field([], description="Entities that are not built yet, written like `existing`.")
    avoid: list[MapRect] = Field([], description="Rectangles in which no piece may stand.")
    belt: str = Field("transport-belt", description="The tier of belt.")
    pole: str = Field("small-electric-pole", description="The kind of new poles.")
    pumps: bool = Field(True, description="Whether a pipeline that is too long to flow gets pumps.")
    clear: bool = Field(False, description="Whether trees and rocks may be removed.")
    scan_margins: bool = Field(True, description=_MARGINS)
    max_tunnel: int | None = Field(None, description="The longest belt tunnel; 0 for none.")
    max_undergrounds: int | None = Field(None, description="The most pairs of undergrounds, over all nets.")
    method: Literal["auto", "astar", "sat"] = Field("auto", description="astar is fastest; sat is exact on small maps.")
    time_limit: float | None = Field(None, gt=0, description=f"Seconds; {DEFAULT_SECONDS} by default.")
    game: str = Field("base-2.0", description=_GAME)


class BalancerArguments(Arguments):
    listed = ("inputs", "outputs", "belt")

    inputs: int = Field(description="Belts in.")
    outputs: int = Field(description="Belts out.")
    belt: str = Field("transport-belt", description="The tier of belt.")
    throughput_unlimited: bool = Field(False, description="Any inputs must be able to fill as many of any outputs.")
    seed: int = Field(0, description="Another seed gives another layout.")
    time_limit: float | None = Field(None, gt=0, description=f"Seconds; {DEFAULT_SECONDS} by default.")
    game: str = Field("base-2.0", description=_GAME)


class SourceArguments(Arguments):
    id: str | None = Field(None, description=_ID)
    blueprint: str | None = Field(None, description="Or a blueprint string, or export_blueprint's answer.")
    game: str | None = Field(None, description="The game that the string is for, if not the one that it suggests.")
    page: int | None = Field(None, ge=1, description="Which blueprint of a book, counted from 1.")


class CheckArguments(SourceArguments):
    listed = ("id", "blueprint", "simulate")

    inputs: MapPorts = Field((), description="What is fed in, by belt or pipe tile. Inferred if left out.")
    outputs: MapPorts = Field((), description="Where products leave, with the rate that each must reach.")
    simulate: bool = Field(False, description="Also run it tick by tick, which finds jams and starved machines.")


class RenderArguments(SourceArguments):
    listed = ("id", "blueprint", "region")

    region: MapRect | None = Field(None, description="Draw only [left, top, right, bottom].")


class StoredArguments(Arguments):
    id: str = Field(description=_ID)
    page: int = Field(1, ge=1, description="The answer gives the number of pages.")


class BlueprintArguments(StoredArguments):
    part: Literal["string", "ports", "json"] = Field(
        "string", description="The string to paste; every port; or the JSON that `layoutkit-mcp build` reads."
    )


class StepsArguments(StoredArguments):
    origin: MapTile | None = Field(
        None, description="[x, y] for the north-west corner, on every page. Not for a route or a plan on a site."
    )
    compact: bool = Field(False, description="Give build_blueprint's arguments, which are shorter but craft nothing.")


class LookUpArguments(Arguments):
    listed = ("name",)

    name: str = Field(min_length=1, description="An item, fluid or recipe, a player's word for one, or part of a name.")
    game: str = Field("base-2.0", description=_GAME)


class DescribeArguments(Arguments):
    tool: str = Field(description="One of this server's.")
    field: str | None = Field(None, description="An argument or a field of the answer, for its full schema.")
