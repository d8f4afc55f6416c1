"""The parts of a blueprint's JSON that we read, in every form that they took from 0.17 to 2.1."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NotRequired, TypeVar

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from layoutkit.blueprint.strings import Json
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.errors import InputError
from layoutkit.model.layout import Side

T = TypeVar("T")
# Lua has one kind of empty table, so an empty list may be written as {}.
Listed = Annotated[list[T], BeforeValidator(lambda value: value or [])]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]  # the edge of the game's map
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Position(TypedDict):
    x: Coordinate
    y: Coordinate


class Signal(TypedDict, total=False):
    name: str
    quality: str
    comparator: str


class JsonSlot(Signal, total=False):
    """A filter, an icon or a combinator's constant. Icons and 1.x constants nest their name in `signal`."""

    signal: Signal
    count: int


class Section(TypedDict, total=False):
    filters: Listed[JsonSlot]


class Sections(TypedDict, total=False):
    sections: Listed[Section]


class JsonComparison(TypedDict, total=False):
    first_signal: Signal
    second_signal: Signal
    comparator: str
    constant: Annotated[int, Field(ge=-(2**31), lt=2**31)]


class Behaviour(TypedDict, total=False):
    circuit_condition: JsonComparison
    circuit_enabled: bool
    circuit_enable_disable: bool
    circuit_mode_of_operation: int
    circuit_set_filters: bool
    circuit_set_stack_size: bool
    set_recipe: bool
    set_filter: bool
    set_input_side: bool
    set_output_side: bool
    connect_to_logistic_network: bool
    filters: Listed[JsonSlot]
    sections: Sections


class Stack(TypedDict, total=False):
    count: Count


class Placement(TypedDict, total=False):
    in_inventory: Listed[Stack]


class InsertPlan(TypedDict):
    id: Signal
    items: NotRequired[Placement]


class JsonLink(TypedDict):
    entity_id: int


class JsonSettings(TypedDict, total=False):
    entity_number: int
    direction: Annotated[int, Field(ge=0, lt=16)]
    mirror: bool
    quality: str
    recipe: str
    recipe_quality: str
    type: str
    items: list[InsertPlan] | dict[str, Count]
    filter: str | Signal
    filters: Listed[JsonSlot]
    use_filters: bool
    auto_launch: bool
    launch_to_orbit_automatically: bool
    filter_mode: str
    fluid_filter: Any
    input_priority: Side | Literal["none"]
    output_priority: Side | Literal["none"]
    override_stack_size: Count
    bar: Count
    icon: Signal
    request_filters: Sections | list[Any]
    pickup_position: Any
    drop_position: Any
    control_behavior: Annotated[Behaviour, BeforeValidator(lambda value: value or {})]
    neighbours: Listed[int]
    connections: dict[str, dict[Literal["red", "green"], Listed[JsonLink]] | list[JsonLink]]


class RawEntity(JsonSettings):
    name: str
    position: Position


class RawTile(TypedDict):
    name: str


class RawBlueprint(TypedDict):
    entities: Annotated[list[RawEntity], Field(fail_fast=True)]
    version: NotRequired[Annotated[int, Field(ge=0)]]
    wires: NotRequired[Listed[tuple[int, int, int, int]]]
    tiles: NotRequired[Listed[RawTile]]
    label: NotRequired[str | None]
    description: NotRequired[str | None]
    icons: NotRequired[Listed[JsonSlot]]


_BLUEPRINT = TypeAdapter(RawBlueprint)
_BATCH = 20_000  # entities between two looks at the control


def validated(blueprint: Json, control: Control = UNWATCHED) -> RawBlueprint:
    entities = blueprint.get("entities")
    if not isinstance(entities, list):
        return _validated(blueprint, 0)
    whole = _validated(blueprint | {"entities": []}, 0)
    for start in control.watching(range(0, len(entities), _BATCH)):
        whole["entities"] += _validated({"entities": entities[start : start + _BATCH]}, start)["entities"]
    return whole


def _validated(blueprint: Json, first_entity: int) -> RawBlueprint:
    try:
        return _BLUEPRINT.validate_python(blueprint)
    except ValidationError as error:
        first = error.errors()[0]
        steps = (
            step + first_entity if n == 1 and isinstance(step, int) else step for n, step in enumerate(first["loc"])
        )
        where = ".".join(map(str, steps))
        raise InputError(
            f"The blueprint is malformed at {where[:80]!r}: {first['msg']}. Export it from the game again."
        ) from None


def names_in(blueprint: RawBlueprint) -> Iterator[str]:
    """Of its tiles, entities, recipes, modules and qualities."""
    yield from (tile["name"] for tile in blueprint.get("tiles", ()))
    for raw in blueprint["entities"]:
        yield raw["name"]
        yield from filter(None, (raw.get("recipe"), raw.get("quality"), raw.get("recipe_quality")))
        plans = raw.get("items", {})
        for plan in plans if isinstance(plans, list) else ():
            yield from filter(None, (plan["id"].get("name"), plan["id"].get("quality")))


def version_of(blueprint: RawBlueprint) -> tuple[int, int]:
    """The major and minor version of the game that wrote it. Tools that give none write for 2.0."""
    stamp = blueprint.get("version", 0)
    return (stamp >> 48, stamp >> 32 & 0xFFFF) if stamp else (2, 0)
