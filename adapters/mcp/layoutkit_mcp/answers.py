"""What each tool returns. Rates are per minute."""

from typing import Any, Self

from pydantic import BaseModel, Field

from layoutkit import Charge, Finding, Port
from layoutkit_mcp.steps import BuildStep, Point, Rotation, Stand

MAX_CHARACTERS = 5000


class Answer(BaseModel):
    omitted: dict[str, int] | None = Field(
        default=None, description="How many entries each field lost to keep this short."
    )

    def text(self) -> str:
        return self.model_dump_json(exclude_none=True)

    def shortened(self) -> Self:
        """Halves the longest list or table until the answer fits."""
        answer = self
        while len(answer.text()) > MAX_CHARACTERS:
            tables = {name: value for name, value in answer if isinstance(value, list | dict) and name != "omitted"}
            name = max(
                tables, key=lambda name: len(answer.model_dump_json(include={name}, exclude_none=True)), default=""
            )
            if not (table := tables.get(name)):
                break
            keep = len(table) // 2
            kept = dict(list(table.items())[:keep]) if isinstance(table, dict) else table[:keep]
            omitted = (answer.omitted or {}) | {name: len(getattr(self, name)) - keep}
            answer = answer.model_copy(update={name: kept, "omitted": omitted})
        return answer


class PlanAnswer(Answer):
    id: str = Field(description="For get_blueprint, get_build_steps, render and check_blueprint.")
    width: int
    height: int
    targets: dict[str, float]
    simulated_per_minute: dict[str, float] = Field(description="What the tick simulator delivered in steady state.")
    stock: dict[str, int] | None = Field(default=None, description="What a mall keeps in the chests at its outputs.")
    refill_seconds: int | None = Field(default=None, description="The longest that one of those takes to refill.")
    warmup_seconds: float = Field(description="Until the rate is steady, or until a mall's chests are full.")
    needs_per_minute: dict[str, float] = Field(description="The total of each input.")
    inputs: list[Port] = Field(
        description="The tiles to feed, unless one `joins` the base. get_blueprint lists all of a long list."
    )
    outputs: list[Port]
    bill: dict[str, int]
    to_craft: dict[str, int] | None = Field(default=None, description="What the inventory lacks.")
    starter: list[Charge] | None = Field(default=None, description="To put in once, so that the factory starts.")
    base_per_minute: dict[str, float] | None = Field(default=None, description="What the base's outputs still get.")
    notes: list[str] | None = None


class Machines(BaseModel):
    machine: str
    count: str = Field(description="An exact fraction.")
    build: int


class RatioAnswer(Answer):
    machines: dict[str, Machines] = Field(description="By recipe.")
    inputs: dict[str, float]
    targets: dict[str, float]
    surplus: dict[str, float]
    belt: str
    belts: dict[str, float] = Field(description="How many full belts each item's flow is.")
    megawatts: float = Field(description="The machines' mean draw, without beacons and inserters.")
    notes: list[str] | None = None


class RouteAnswer(Answer):
    status: str = Field(description="optimal, feasible, infeasible or timed_out. After a timeout a route may exist.")
    message: str
    id: str | None = Field(default=None, description="For get_build_steps, get_blueprint and render.")
    cost: float | None = None
    bill: dict[str, int] | None = None
    side_effects: list[str] | None = Field(default=None, description="What the routes do to what was there.")
    clashing: list[str] | None = Field(default=None, description="The nets that rule each other out.")
    unrouted: list[str] | None = Field(default=None, description="After a timeout; the id is for the other nets.")


class BalancerAnswer(Answer):
    id: str
    width: int
    height: int
    inputs: list[Port] = Field(description="On the south edge; it flows north.")
    outputs: list[Port]
    throughput_unlimited: bool | None = None
    bill: dict[str, int]


class CheckAnswer(Answer):
    id: str = Field(description="For render, which marks the faults.")
    ok: bool
    faults: list[Finding]
    max_per_minute: dict[str, float] = Field(description="The most that the belts, inserters and machines allow.")
    simulated_per_minute: dict[str, float] | None = None
    settled: bool | None = Field(default=None, description="False if time ran out before the simulation was steady.")
    bottleneck: Finding | None = None
    inputs: list[Port]
    outputs: list[Port]
    notes: list[Finding] = Field(description="Harmless oddities, and what is not modelled.")
    pages: int | None = Field(default=None, description="Of a book. Only the page asked for was checked.")


class PictureAnswer(Answer):
    bounds: tuple[int, int, int, int] = Field(description="Of the whole layout: left, top, right, bottom.")
    png: bytes = Field(b"", exclude=True)


class BlueprintAnswer(Answer):
    page: int
    pages: int = Field(description="Join the pages of a string or of JSON with nothing between them.")
    blueprint: str | None = None
    plan_json: str | None = None
    inputs: list[Port] | None = None
    outputs: list[Port] | None = None

    def shortened(self) -> Self:
        return self  # it is paged


class BlueprintCall(BaseModel):
    string: str
    anchor_x: float
    anchor_y: float


class StepsAnswer(Answer):
    page: int
    pages: int
    total_steps: int
    walk_to: Stand | None = Field(default=None, description="Go here first, or the build may wall the character in.")
    deconstruct: list[Point] | None = Field(default=None, description="Belts that splitters replace. Call only once.")
    steps: list[BuildStep] | None = Field(default=None, description="For build_plan as they are, with stop_on_error.")
    build_blueprint: BlueprintCall | None = Field(default=None, description="With `compact`, in place of the steps.")
    rotate: list[Rotation] | None = Field(default=None, description="Then call rotate_entity with each of these.")
    offset: tuple[int, int] = Field(description="Add this to a port's x and y to find it on the map.")
    by_hand: list[str] | None = Field(default=None, description="What the steps cannot do. Given with the first page.")

    def shortened(self) -> Self:
        """Only the chores may be cut: a step that is left out is a hole in the factory."""
        chores = _Chores(by_hand=self.by_hand).shortened()
        return self.model_copy(update=dict(chores))


class _Chores(Answer):
    by_hand: list[str] | None


class DescribeAnswer(Answer):
    arguments: dict[str, str] | None = Field(default=None, description="Those that the tool list leaves out.")
    answer: dict[str, str] | None = Field(default=None, description="The fields whose names do not say all.")
    json_schema: dict[str, Any] | None = None

    def shortened(self) -> Self:
        return self


class RecipeEntry(BaseModel):
    name: str
    seconds: float
    ingredients: dict[str, float]
    products: dict[str, float] = Field(description="The mean of a chance product.")
    machines: list[str]


class LookUpAnswer(Answer):
    name: str | None = Field(default=None, description="The game's own name, if the text means exactly one thing.")
    kind: str | None = Field(default=None, description="item, fluid or recipe.")
    size: tuple[int, int] | None = Field(default=None, description="Of the entity that the item places.")
    recipes: list[RecipeEntry] = Field(description="That make it.")
    used_in: list[str]
    similar: list[str] = Field(description="Other names that contain the text.")
