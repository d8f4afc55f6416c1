"""The arguments and flags from which `plan` and `ratio` make a request."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from layoutkit.model.errors import InputError

if TYPE_CHECKING:
    from layoutkit.model.request import Request

_Text = str | None
_Several = list[str] | None

# Request field: type, flag, the word for its value, help.
_RATIO_FLAGS: dict[str, tuple[Any, str, str, str]] = {
    "generator": (_Text, "--generator", "KIND", "For the target power: steam (default), solar or nuclear."),
    "inputs": (_Several, "--from --inputs", "ITEM,...", "What is supplied, on top of the raw resources."),
    "supply": (_Several, "--supply", "ITEM=AMOUNT", 'A limited input: "iron-plate=2 red belts". No RATE: the most.'),
    "game": (_Text, "--game", "NAME", "base-2.0 (default), base-2.1, space-age-2.0, space-age-2.1 or a pack file."),
    "planet": (_Text, "--planet", "NAME", "Or space-platform. Its conditions and resources decide the recipes."),
    "tier": (_Text, "--tier", "TIER", "early, mid (default) or late: machines, belts, inserters and poles."),
    "machines": (_Several, "--machines", "NAME,...", "Preferred machines."),
    "belt": (_Text, "--belt", "NAME", "The best belt allowed, such as red."),
    "inserters": (_Several, "--inserters", "NAME,...", "The kinds of inserter allowed."),
    "capacity_level": (int | None, "--capacity-level", "N", "Inserter capacity research (default 0)."),
    "belt_stack": (int | None, "--belt-stack", "N", "The pile that stack inserters build, 1 to 4."),
    "quality": (_Text, "--quality", "NAME", "Of machines, modules, beacons, inserters and poles (default normal)."),
    "max_quality": (_Text, "--max-quality", "NAME", "The highest that is researched (default legendary)."),
    "fuel": (_Text, "--fuel", "ITEM", "What burner machines burn."),
    "heating": (_Text, "--heating", "SOURCE", "On aquilo: tower (default), or port for heat that you bring."),
    "modules": (_Several, "--modules", "NAME,...", 'One name fills every slot; or "3x prod 3,speed 3".'),
    "beacons": (int | None, "--beacons", "N", "Beacons on each machine."),
    "beacon_modules": (_Several, "--beacon-modules", "NAME,...", "Their modules (default speed-module-3)."),
    "recipe_productivity": (_Several, "--recipe-productivity", "RECIPE=BONUS", "Research: steel-plate=30%."),
    "only_recipes": (_Several, "--only-recipes", "NAME,...", "The recipes that may run."),
    "unlocked": (_Several, "--unlocked", "NAME,...", "The researched recipes. They limit the buildings too."),
    "surplus": (_Several, "--surplus", "ITEM,...", "By-products that may leave, or none."),
    "labs": (bool | None, "--labs", "", "Feed the science packs into labs."),
    "research_seconds": (float | None, "--research-seconds", "S", "The labs' time for one unit (default 30)."),
    "circuits": (bool | None, "--circuits/--no-circuits", "", "Whether the builder can lay circuit wires."),
}
_LAYOUT_FLAGS: dict[str, tuple[Any, str, str, str]] = {
    "mirror": (bool | None, "--mirror/--no-mirror", "", "Whether the builder can mirror machines."),
    "filters": (bool | None, "--filters/--no-filters", "", "Whether the builder can set filters."),
    "max_tunnel": (int | None, "--max-tunnel", "N", "The longest belt tunnel; 0 for none."),
    "pole": (_Text, "--pole", "NAME", "The kind of electric pole."),
    "site": (Path | None, "--site", "FILE", "A map to build on, as JSON."),
    "inventory": (Path | None, "--inventory", "FILE", "A stock to build from, as JSON."),
    "mining_productivity": (_Text, "--mining-productivity", "BONUS", "Such as 0.3 or 30%."),
    "ports": (_Text, "--ports", "SIDES", "The sides of inputs and outputs: west-east (default), or any."),
    "premixed": (bool | None, "--premixed", "", "Let inputs ask for one lane, or two items on a belt."),
    "port_tiles": (_Several, "--port-tiles", "ITEM=X,Y,DIRECTION", "Pin a port: iron-plate=0,3,east. Or a JSON file."),
    "tileable": (bool | None, "--tileable", "", "Let copies chain, with the belts running through them."),
    "max_width": (int | None, "--max-width", "TILES", "The widest layout allowed."),
    "max_height": (int | None, "--max-height", "TILES", "The tallest layout allowed."),
    "style": (_Text, "--style", "STYLE", "tidy (default), with rows and straight belts, or dense, for the least area."),
    "effort": (_Text, "--effort", "EFFORT", "quick, normal (default) or thorough."),
    "time_limit": (float | None, "--time-limit", "S", "Return the best working layout after this long."),
    "seed": (int | None, "--seed", "N", "Another seed gives another layout."),
    "seeds": (int | None, "--seeds", "N", "Design with this many seeds and keep the smallest."),
}
_MALL_FLAGS: dict[str, tuple[Any, str, str, str]] = {
    "mall": (_Several, "--mall", "ITEM,...", "What a mall keeps."),
    "fill_minutes": (float | None, "--fill-minutes", "M", "Size it to make its whole stock in this time (default 30)."),
    "robots": (bool | None, "--robots", "", "Use provider chests, and cover them with roboports."),
}
_NOT_FOR_MALLS = {
    "mall", "supply", "surplus", "labs", "research_seconds", "circuits", "site", "inventory", "mining_productivity",
    "port_tiles", "tileable",
}  # fmt: skip
_Words = Annotated[
    _Several,
    typer.Argument(metavar="TARGET RATE", help='Such as "green circuit" 90, gears 1.5/s cable 5400/h, or power 40MW.'),
]
_File = Annotated[_Text, typer.Option("--request", metavar="FILE", help="A request as JSON. Flags override it.")]


@dataclass(frozen=True, slots=True)
class TypedRequest:
    """What the command line says of a request."""

    words: list[str]
    file: str | None
    flags: dict[str, Any]

    def fields(self) -> dict[str, Any]:
        """Only those that are given, with the words as targets."""
        from layoutkit.model.files import read_json

        stored = read_json(self.file) if self.file else {}
        if not isinstance(stored, dict):
            raise InputError(f'{self.file} must hold a JSON object, such as {{"targets": {{"iron-gear-wheel": 60}}}}.')
        if "blueprint" in stored and isinstance(stored.get("request"), dict):
            stored = stored["request"]  # a saved plan
        given = {field: value for field, value in self.flags.items() if value not in (None, [])}
        fields = stored | _fields(given, stored)
        if self.words or "mall" in given:  # they replace what the file makes
            fields = {
                field: value for field, value in fields.items() if field not in {"targets", "mall"} - given.keys()
            }
        if self.words:
            fields["targets"] = _targets(self.words, open_ended=bool(fields.get("supply")))
        return fields

    def request(self) -> "Request":
        from layoutkit.model.files import validated
        from layoutkit.model.request import Request

        fields = self.fields()
        if not (self.words or self.file or "mall" in fields):
            raise InputError('Say what to make and how fast, such as "green circuit" 90, or give --request FILE.')
        return validated(Request, fields, self.file or "Request")


def takes_request(
    *, layout: bool, mall: bool = False, words: object = _Words
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Turns `command(typed, own options...)` into a command with the request's arguments and flags.

    Without `layout`, the flags that only shape a layout are accepted but not shown. So are a mall's, without `mall`.
    """
    flags = _MALL_FLAGS | _RATIO_FLAGS | _LAYOUT_FLAGS
    annotations: dict[str, Any] = {"words": words, "request_file": _File}
    for field, (kind, names, value, text) in flags.items():
        hidden = (field in _LAYOUT_FLAGS and not layout) or field in (_NOT_FOR_MALLS if mall else _MALL_FLAGS)
        option = typer.Option(*names.split(), metavar=value or None, help=text, hidden=hidden, show_default=False)
        annotations[field] = Annotated[kind, option]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(words: _Several, request_file: _Text, **values: Any) -> None:
            given = {field: values.pop(field) for field in flags}
            command(TypedRequest(words or [], request_file, given), **values)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = [p.replace(kind=keyword) for p in list(inspect.signature(command).parameters.values())[1:]]
        shared = [inspect.Parameter(name, keyword, default=None, annotation=a) for name, a in annotations.items()]
        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in (*own, *shared)}
        return run

    return decorate


def _fields(flags: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    from layoutkit.model.files import read_json

    fields: dict[str, Any] = {}
    for field, value in flags.items():
        if field in ("supply", "recipe_productivity"):
            fields[field] = _pairs(value)
        elif field == "port_tiles":
            fields[field] = [pin for text in value for pin in _pins(text)]
        elif isinstance(value, Path):
            # One file may hold both a site and an inventory, each under its name.
            data = read_json(value)
            fields[field] = data.get(field, data) if isinstance(data, dict) else data
        else:
            fields[field] = ",".join(value) if isinstance(value, list) else value
    for field in ("surplus", "modules"):
        if fields.get(field, "").strip().lower() == "none":
            fields[field] = ()
    beacons = {key: fields.pop(f) for key, f in (("count", "beacons"), ("modules", "beacon_modules")) if f in fields}
    if beacons:
        before = stored.get("beacons")
        fields["beacons"] = {"modules": "speed-module-3", **(before if isinstance(before, dict) else {}), **beacons}
    return fields


def _pins(text: str) -> list[object]:
    from layoutkit.model.files import parse_json, read_json

    if typed := re.fullmatch(r"([^=:]+)[=:]\s*(-?\d+)[,\s]+(-?\d+)[,\s]+(\w+)\s*", text):
        return [dict(zip(("item", "x", "y", "direction"), typed.groups(), strict=True))]
    if "=" in text:
        raise InputError(f"'{text}' is not a port. Write ITEM=X,Y,DIRECTION, such as iron-plate=0,3,east.")
    data = parse_json(text, "--port-tiles") if text.lstrip().startswith(("[", "{")) else read_json(text)
    data = data.get("port_tiles", data) if isinstance(data, dict) else data
    return data if isinstance(data, list) else [data]


def _pairs(values: list[str]) -> dict[str, str]:
    pairs = [re.split("[=:]", entry, maxsplit=1) for value in values for entry in re.split(r",(?=[^=:,]+[=:])", value)]
    for pair in pairs:
        if len(pair) != 2:
            raise InputError(f"'{pair[0]}' has no amount. Write NAME=AMOUNT, such as iron-plate=900.")
    return {name.strip(): amount.strip() for name, amount in pairs}


def _targets(words: list[str], *, open_ended: bool) -> dict[str, str | None]:
    """Names need no quotes: a rate is the last of a run of numbers, as in `assembling machine 2 60`."""
    words = re.sub(r"(?i)(?<=\d)\0(?=[kmg]?w(\0|$))", "", "\0".join(words)).split("\0")  # 40 MW is one word
    numeric = [bool(re.match(r"\s*[-+]?[\d.]|max$", word)) for word in words]
    if len(words) == 2 and not numeric[1] and not open_ended:
        numeric[1] = True
    targets: dict[str, str | None] = {}
    name: list[str] = []
    for word, is_number, number_next in zip(words, numeric, [*numeric[1:], False], strict=True):
        if is_number and not name:
            raise InputError(f"The rate {word.strip()} has no target before it. Write TARGET RATE, such as gears 90.")
        if is_number and not number_next:
            if " ".join(name) in targets:
                raise InputError(f"{' '.join(name)} is named twice. Give it one rate.")
            targets |= dict.fromkeys(" ".join(name).split(","), word.strip())
            name = []
        else:
            name.append(word)
    return targets | dict.fromkeys(" ".join(name).split(",") if name else ())
