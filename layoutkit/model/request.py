"""What a user asks for."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from layoutkit.model.errors import InputError
from layoutkit.model.factory import Research
from layoutkit.model.files import validated
from layoutkit.model.geometry import Direction
from layoutkit.model.mall import MallItems, with_mall_defaults
from layoutkit.model.quantity import Bonus, Rate, RateOrBelts, parse_watts
from layoutkit.model.routing import Heading
from layoutkit.model.site import Site
from layoutkit.model.value import Value

MAX_MACHINES = 50_000
POWER = "power"  # the target of a power plant
_MOST_PINS = 1000
_MOST = (None, "max", "most")
_REFUSED_FIELDS = {
    "platform": "A space platform is asked for as a planet. Remove the field, and set `planet` to space-platform.",
}


def _split_names(names: object) -> object:
    return [name.strip() for name in re.split("[,;]", names) if name.strip()] if isinstance(names, str) else names


def _count_modules(modules: object) -> object:
    """Expands "2x speed-module". One bare name stays a string, which stands for every slot."""
    entries = _split_names(modules)
    if not isinstance(entries, list | tuple):
        return entries
    expanded = []
    for entry in entries:
        counted = re.fullmatch(r"(\d{1,2})(?:\s*[x*]\s*|\s+)(.+)", entry) if isinstance(entry, str) else None
        expanded += [counted[2]] * int(counted[1]) if counted else [entry]
    return modules if [modules] == expanded else expanded


def _lower(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


def _sides(ports: str) -> str:
    compass = {"left": "west", "right": "east", "top": "north", "bottom": "south"}
    words = [compass.get(word, word) for word in re.findall("[a-z]+", ports.lower()) if word != "to"]
    if words != ["any"] and (len(words) != 2 or not set(words) <= set(compass.values())):
        raise ValueError("Give the side of the inputs and then of the outputs, such as west-east, or any.")
    return "-".join(words)


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]
Modules = Annotated[tuple[str, ...] | str, BeforeValidator(_count_modules)]
"""One name for each slot that is used, or a single string that fills every slot."""
Coordinate = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]  # the edges of the game's map
Lower = BeforeValidator(_lower)


class BeaconChoice(Value):
    count: int = Field(ge=0, le=100, description="How many beacons must reach each machine.")
    modules: Modules = Field((), description="The modules in each beacon.")
    name: str | None = None


class RecipeChoice(Value):
    """What is left out follows the rest of the request."""

    machine: str | None = None
    modules: Modules | None = None
    beacons: BeaconChoice | None = None


class PortTile(Value):
    item: str
    x: Coordinate
    y: Coordinate
    direction: Heading


class Request(Value):
    """Rates are per minute. `resolve_request` fills in the fields that follow the tier and the game."""

    targets: dict[str, RateOrBelts] = Field(
        default_factory=dict,
        description='The rate of each item or fluid to make, or belts such as "1 red belt"; or {"power": "40MW"}.',
    )
    generator: Annotated[Literal["steam", "solar", "nuclear"], Lower] = Field(
        "steam", description="The kind of power plant, where the target is `power`."
    )
    mall: MallItems | None = Field(
        None, description="In place of targets: items to keep in chests, {item: count}, or early, mid or late."
    )
    fill_minutes: float = Field(30, ge=1, le=600, description="A mall is sized to make its whole stock in this time.")
    robots: bool = Field(False, description="A mall gets provider chests, and roboports that cover them.")
    game: str = Field("base-2.0", description="base-2.0, base-2.1, space-age-2.0, space-age-2.1 or a pack's path.")
    planet: str | None = Field(None, description="Or space-platform. Its conditions and resources decide recipes.")
    inputs: Names = Field((), description="What is supplied, on top of the raw resources.")
    supply: dict[str, Rate | str] = Field(
        default_factory=dict, description='Inputs with a limit: a rate, or belts such as "2 red belts".'
    )
    maximize: bool = Field(False, description="Scale the targets to the most that the supply allows.")
    tier: Annotated[Literal["early", "mid", "late"], Lower] = Field(
        "mid",
        description="A preset for machines, belt, inserters and pole: early has burner furnaces, late express belts.",
    )
    machines: Names = Field((), description="Preferred machines, the best first.")
    belt: str = Field("", description="The best tier of belt allowed.")
    inserters: Names = Field((), description="The kinds of inserter allowed.")
    pole: str = Field("", description="The kind of electric pole.")
    fuel: str | None = Field(None, description="What burner machines burn.")
    heating: Annotated[Literal["tower", "port"], Lower] = Field(
        "tower", description="Where things freeze: heat from heating towers, or from a heat pipe that you join."
    )
    capacity_level: int = Field(0, ge=0, description="Inserter capacity research.")
    belt_stack: int | None = Field(
        None, ge=1, le=4, description="The pile that stack inserters build; by default what `capacity_level` implies."
    )
    quality: str = Field(
        "normal", description='Of machines, modules, beacons, inserters and poles, unless named like "rare beacon".'
    )
    max_quality: str = Field("legendary", description="The highest quality that is researched.")
    only_recipes: Names | None = Field(None, description="The recipes that may run.")
    unlocked: Names | None = Field(None, description="The researched recipes. They limit the buildings too.")
    recipes: dict[str, RecipeChoice] = Field(
        default_factory=dict, description="Machine, modules and beacons by recipe."
    )
    modules: Modules = Field((), description="Modules for every machine, as far as it takes them.")
    beacons: BeaconChoice | None = Field(None, description="Beacons for every machine that they work on.")
    recipe_productivity: dict[str, Annotated[Bonus, Field(ge=0, le=3)]] = Field(
        default_factory=dict, description="Researched productivity by recipe: 0.3 is 30%."
    )
    surplus: Names | None = Field(None, description="By-products that may leave; by default the unavoidable.")
    labs: bool = Field(False, description="Feed the targets, which are science packs, into labs.")
    research_seconds: float = Field(30, ge=0.1, le=3600, description="The time that a lab takes for one unit.")
    research: Research | None = Field(None, description="What labs work on, where the target is `research`.")
    site: Site | None = None
    inventory: dict[str, Annotated[int, Field(ge=0)]] | None = Field(
        None, description="The stock to build from, by item."
    )
    mining_productivity: Bonus = Field(0, ge=0, le=1000, description="Researched mining productivity: 0.3 is 30%.")
    max_tunnel: int | None = Field(None, ge=0, description="The longest belt tunnel; 0 for none.")
    mirror: bool = True
    filters: bool = True
    circuits: bool = True
    ports: Annotated[str, AfterValidator(_sides)] = Field(
        "west-east", description="The sides of the inputs and outputs, or any for the smallest area."
    )
    premixed: bool = Field(False, description="Inputs may ask for one lane, or two items on a belt, to save area.")
    port_tiles: tuple[PortTile, ...] = Field(
        (), max_length=_MOST_PINS, description="Where ports stand on the map, and which way they flow."
    )
    tileable: bool = Field(False, description="Copies chain, with the belts running through them.")
    max_width: int | None = Field(None, gt=0, description="In tiles.")
    max_height: int | None = Field(None, gt=0, description="In tiles.")
    style: Annotated[Literal["dense", "tidy"], Lower] = Field(
        "tidy", description="tidy has rows and straight belts; dense seeks the least area."
    )
    effort: Annotated[Literal["quick", "normal", "thorough"], Lower] = Field(
        "normal", description="quick returns the first working layout; more effort gives a smaller one."
    )
    time_limit: float | None = Field(None, gt=0, description="Seconds until the best layout so far is returned.")
    seed: int = Field(0, description="Another seed gives another layout.")
    seeds: int = Field(1, ge=1, le=256, description="Design with this many seeds and keep the smallest.")

    @property
    def port_sides(self) -> tuple[Direction, Direction] | None:
        """The sides of the inputs and of the outputs, or None where any will do."""
        if self.ports == "any":
            return None
        inputs, outputs = self.ports.upper().split("-")
        return Direction[inputs], Direction[outputs]

    @property
    def rates(self) -> dict[str, float]:
        """The targets of a resolved request as numbers. Power is in watts."""
        return {item: parse_watts(rate) if item == POWER else float(rate) for item, rate in self.targets.items()}

    def changed(self, **fields: Any) -> Self:
        """A copy with these fields, which are taken as they are."""
        return self.model_copy(update=fields)

    @model_validator(mode="before")
    @classmethod
    def _read_loosely(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for field in data.keys() & _REFUSED_FIELDS.keys():
            raise ValueError(_REFUSED_FIELDS[field])
        # Programs pass on what they were not told as null.
        data = {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        data.pop("without", None)  # stored with format 1; it chose solvers, and never what a plan must do
        targets = data.get("targets")
        if "mall" in data:
            return with_mall_defaults(data)
        if not targets:
            raise ValueError("Say what to make: give `targets` with their rates, or a `mall`.")
        if data.get("robots"):
            raise ValueError("`robots` is for a mall. Leave it out, or give a `mall` in place of the targets.")
        if isinstance(targets, dict) and (spelt := [name for name in targets if _lower(name) == POWER]):
            parse_watts(targets[spelt[0]])
            data["targets"] = targets = {POWER if name in spelt else name: rate for name, rate in targets.items()}
        if isinstance(targets, dict) and targets and all(_lower(rate) in _MOST for rate in targets.values()):
            if not data.get("supply"):
                raise ValueError(
                    "The rate is missing. Give one, such as 90 or 1.5/s, or a `supply` to make the most of."
                )
            return data | {"targets": dict.fromkeys(targets, 1), "maximize": True}
        return data


Target = str | Sequence[str] | Mapping[str, float | str | None] | Request


def make_request(target: Target | None = None, rate: float | str | None = None, /, **options: Any) -> Request:
    """The request behind `plan_factory(target, rate, **options)`. Several names may share one rate."""
    if isinstance(target, Request):
        options, target = {field: getattr(target, field) for field in Request.model_fields} | options, None
    if rate is not None and (target is None or isinstance(target, Mapping)):
        raise InputError("A rate goes with the name of a target. Where targets carry their own rates, leave it out.")
    if target is not None and "targets" in options:
        raise InputError("The targets are given twice. Leave out `targets`.")
    if isinstance(target, Mapping):
        options["targets"] = dict(target)
    elif target is not None:
        names = _split_names(target)
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names) or not names:
            raise InputError("The target must be a name, such as 'electronic-circuit', or a mapping of names to rates.")
        options["targets"] = dict.fromkeys(names, rate)
    return validated(Request, options, "Request")
