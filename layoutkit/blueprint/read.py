"""Blueprint strings from 0.17 to 2.1, read as plain JSON into layouts with 2.0's names and directions."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, cast

from layoutkit.blueprint import legacy, unmodelled
from layoutkit.blueprint.marker import LANE_SIGNALS
from layoutkit.blueprint.schema import JsonSlot, RawBlueprint, RawEntity, validated, version_of
from layoutkit.blueprint.strings import Json, blueprints_in
from layoutkit.game.grades import is_graded
from layoutkit.game.pack import Game
from layoutkit.game.quality import NORMAL, qualified, quality_ladder
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition, Entity, Layout, Wire

_DIRECTIONS = tuple(Direction)
_COLOURS: dict[int, Literal["red", "green"]] = {1: "red", 2: "green", 3: "red", 4: "green"}
_COMPARATORS = {">=": "≥", "<=": "≤", "!=": "≠", "==": "="}
_TESTS = {">": operator.gt, "<": operator.lt, "≥": operator.ge, "≤": operator.le, "≠": operator.ne}
_FILTER_SETTERS = {"circuit_set_filters", "set_filter", "set_input_side", "set_output_side"}
_BARE_KEYS = {"entity_number", "name", "position", "direction", "neighbours"}


def read_blueprint(text: str, game: Game) -> Layout:
    """The layout in a string, or a book's first page. Raises `InputError` for anything that is not a blueprint."""
    return read_page(blueprints_in(text)[0], game)


def read_book(text: str, game: Game) -> tuple[Layout, ...]:
    """Every page of a book that has entities. A single blueprint is a book of one page."""
    return tuple(read_page(page, game) for page in blueprints_in(text))


def read_page(page: Json, game: Game, control: Control = UNWATCHED) -> Layout:
    blueprint = validated(page, control)
    version = version_of(blueprint)
    old = version < (2, 0)
    links = list(_links(blueprint))
    wired = {end for link in links if link.colour != "copper" for end in (link.a, link.b)}
    reader = _Reader(game, old, cache(legacy.modern_name) if old else str)
    reader = replace(
        reader, mixes_qualities=not is_graded(game) and any(map(reader.raises_quality, blueprint["entities"]))
    )
    shift = reader.grid_shift(blueprint["entities"])
    raws = control.watching(blueprint["entities"])
    entities = tuple(reader.entity(raw, shift, i in wired) for i, raw in enumerate(raws))
    if version < (1, 1):
        links += legacy.automatic_wires(entities, game)
    return Layout(
        entities,
        tuple(dict.fromkeys(links)),
        label=_printable(blueprint.get("label")),
        description=_printable(blueprint.get("description")),
        icons=reader.names(blueprint.get("icons", [])),
        floor=tuple(sorted({_printable(tile["name"]) for tile in blueprint.get("tiles", ())})),
    )


def _printable(text: str | None) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text or "")


def _links(blueprint: RawBlueprint) -> Iterator[Wire]:
    places = {raw.get("entity_number"): i for i, raw in enumerate(blueprint["entities"])}
    numbered: list[tuple[int | None, int, Literal["copper", "red", "green"]]] = [
        (a, b, _COLOURS.get(connector, "copper")) for a, connector, b, _ in blueprint.get("wires", [])
    ]
    for raw in blueprint["entities"]:
        number = raw.get("entity_number")
        numbered += [(number, other, "copper") for other in raw.get("neighbours", ())]
        for side in raw.get("connections", {}).values():
            if isinstance(side, dict):
                numbered += [(number, link["entity_id"], colour) for colour, links in side.items() for link in links]
            else:
                numbered += [(number, link["entity_id"], "copper") for link in side]
    for a, b, colour in numbered:
        if a in places and b in places and a != b:
            yield Wire(min(places[a], places[b]), max(places[a], places[b]), colour)


@dataclass(frozen=True, slots=True)
class _Reader:
    game: Game
    old: bool  # from before 2.0
    rename: Callable[[str], str]
    mixes_qualities: bool = False  # some machine has quality modules, and the game does not tell qualities apart

    def footprint(self, raw: RawEntity) -> tuple[str, Direction, int, int]:
        name = self.rename(raw["name"])
        direction = _DIRECTIONS[raw.get("direction", 0) // (2 if self.old else 4) % 4]
        kind = self.game.entities.get(name)
        if kind is None:
            return _printable(name), direction, 1, 1
        if direction % 2:
            return name, direction, kind.height, kind.width
        return name, direction, kind.width, kind.height

    def middle_size(self, raw: RawEntity, shift: tuple[float, float]) -> tuple[int, int]:
        """An unknown entity's position tells only whether its sides are odd or even."""
        x, y = raw["position"]["x"] + shift[0], raw["position"]["y"] + shift[1]
        return 1 + (x % 1 == 0), 1 + (y % 1 == 0)

    def grid_shift(self, raws: Sequence[RawEntity]) -> tuple[float, float]:
        """Old blueprints are centred on their middle, which can put the whole grid half a tile out."""
        votes: Counter[tuple[float, float]] = Counter()
        for raw in raws[:500]:
            name, _, width, height = self.footprint(raw)
            if name in self.game.entities and name not in self.game.others:
                votes[(width / 2 - raw["position"]["x"]) % 1, (height / 2 - raw["position"]["y"]) % 1] += 1
        return votes.most_common(1)[0][0] if votes else (0, 0)

    def entity(self, raw: RawEntity, shift: tuple[float, float], wired: bool) -> Entity:
        name, direction, width, height = self.footprint(raw)
        if name not in self.game.entities:
            width, height = self.middle_size(raw, shift)
        x = math.floor(raw["position"]["x"] + shift[0] - width / 2 + 0.5)
        y = math.floor(raw["position"]["y"] + shift[1] - height / 2 + 0.5)
        kind = self.game.entities.get(name)
        if kind is None:
            return Entity(name, x, y, width, height, direction, unmodelled=(f"an entity that {self.game.name} lacks",))
        if kind.type in ("transport-belt", "pipe", "pipe-to-ground", "electric-pole") and raw.keys() <= _BARE_KEYS:
            return Entity(name, x, y, width, height, direction)
        settings = self.settings(raw, kind.type, wired)
        settings |= self.modules(raw, kind.module_slots)
        if kind.type == "rocket-silo":
            settings["recipe"] = self.silo_recipe(raw, self.game.machines[name].fixed_recipe)
        return Entity(
            name, x, y, width, height, direction, quality=_printable(raw.get("quality", "normal")), **settings
        )

    def silo_recipe(self, raw: RawEntity, part: str | None) -> str | None:
        """A silo that launches by itself is set to a launch, where the game has one."""
        automatic = raw.get("auto_launch" if self.old else "launch_to_orbit_automatically")
        launches = (name for name, recipe in self.game.recipes.items() if automatic and part and recipe.set_as == part)
        return next(launches, part or _printable(raw.get("recipe")) or None)

    def settings(self, raw: RawEntity, kind: str, wired: bool) -> dict[str, Any]:
        found: dict[str, Any] = {"mirror": raw.get("mirror", False)}
        left_out = list(self.left_out(raw, kind, wired))
        if raw.get("recipe") and kind != "furnace":
            found["recipe"] = self.graded(
                _printable(self.rename(raw["recipe"])), raw.get("recipe_quality"), self.game.recipes
            )
        if kind == "underground-belt":
            found["tunnel"] = "output" if raw.get("type") == "output" else "input"
        elif kind == "splitter":
            found |= self.splitter(raw)
            left_out += self.open_filters([self.splitter_filter(raw)])
            left_out += [unmodelled.QUALITY_FILTER] if self.passed([self.splitter_filter(raw)])[1:] else []
        elif kind in ("container", "logistic-container"):
            found["bar"] = raw.get("bar")
            found["shows"] = self.requests(raw)
        elif kind == "display-panel":
            found["shows"] = self.names([cast(JsonSlot, raw.get("icon", {}))])
        elif kind == "constant-combinator":
            found |= self.constants(raw)
        elif kind == "inserter":
            found["hand_limit"] = raw.get("override_stack_size") or None
            if raw.get("use_filters") or (self.old and raw["name"] in legacy.FILTER_INSERTERS):
                found["filters"] = self.passed(raw.get("filters", []))
                found["blacklist"] = raw.get("filter_mode") == "blacklist"
                left_out += self.open_filters(raw.get("filters", []))
                if not (found["filters"] or found["blacklist"] or wired or left_out):
                    left_out.append(unmodelled.EMPTY_FILTER)
        if wired and self.is_switched(raw, kind):
            found["condition"] = self.condition(raw) if kind == "pump" else None
            if found["condition"] is None:
                left_out.append(unmodelled.CIRCUIT_CONDITION)
        return found | {"unmodelled": tuple(left_out)}

    def names(self, slots: Sequence[JsonSlot]) -> tuple[str, ...]:
        names = (slot.get("signal", slot).get("name") for slot in slots)
        return tuple(_printable(self.rename(name)) for name in names if name)

    def graded(self, name: str, quality: str | None, known: Container[str]) -> str:
        """With its quality, where the game tells those apart."""
        return graded if (graded := qualified(name, quality or NORMAL)) in known else name

    def passed(self, slots: Sequence[JsonSlot]) -> tuple[str, ...]:
        """The items that filters let through. One that names no quality takes any."""
        if not is_graded(self.game):
            return self.names(slots)
        ladder, items = quality_ladder(self.game), list[str]()
        for slot in slots:
            test = _TESTS.get(_COMPARATORS.get(sign := slot.get("comparator", "="), sign), operator.eq)
            rung = ladder.index(slot["quality"]) if slot.get("quality") in ladder else None
            qualities = [quality for n, quality in enumerate(ladder) if rung is None or test(n, rung)]
            items += (self.graded(name, q, self.game.items) for name in self.names([slot]) for q in qualities)
        return tuple(dict.fromkeys(items))

    def modules(self, raw: RawEntity, slots: int) -> dict[str, Any]:
        held = [
            (name, quality)
            for name, quality, count in self.requested(raw)
            if name in self.game.modules
            for _ in range(min(count, slots))
        ][:slots]
        qualities = tuple(quality for _, quality in held)
        return {
            "modules": tuple(name for name, _ in held),
            "module_qualities": qualities if set(qualities) - {"normal"} else (),
        }

    def requested(self, raw: RawEntity) -> list[tuple[str, str, int]]:
        """The name, quality and count of what is to be put into an entity."""
        items = raw.get("items", {})
        if isinstance(items, dict):
            return [(self.rename(name), "normal", count) for name, count in items.items()]
        return [
            (self.rename(plan["id"].get("name", "")), plan["id"].get("quality", "normal"), stack.get("count", 1))
            for plan in items
            for stack in plan.get("items", {}).get("in_inventory", [])
        ]

    def raises_quality(self, raw: RawEntity) -> bool:
        modules = self.game.modules
        return "items" in raw and any(modules[n].effect.quality > 0 for n, _, _ in self.requested(raw) if n in modules)

    def splitter_filter(self, raw: RawEntity) -> JsonSlot:
        wanted = raw.get("filter", "")
        return JsonSlot(name=wanted) if isinstance(wanted, str) else cast(JsonSlot, wanted)

    def splitter(self, raw: RawEntity) -> dict[str, Any]:
        filters = self.passed([self.splitter_filter(raw)])[:1]
        sides = {"input_priority": raw.get("input_priority"), "output_priority": raw.get("output_priority")}
        chosen = {key: side for key, side in sides.items() if side in ("left", "right")}
        return {"filters": filters, "output_priority": "left" if filters else None, **chosen}

    def constants(self, raw: RawEntity) -> dict[str, Any]:
        """Players label belts with these, as our own markers do. Where there are several, `filters` has them all."""
        behaviour = raw.get("control_behavior", {})
        sections = behaviour.get("sections", {}).get("sections", [])
        slots = behaviour.get("filters", []) + [slot for section in sections for slot in section.get("filters", [])]
        shown = [
            (self.graded(name, slot.get("quality"), self.game.items), slot.get("count", 0))
            for slot in slots
            for name in self.names([slot])
        ]
        lane = next((lane for lane, signal in LANE_SIGNALS.items() if shown[1:] == [(signal, 1)]), None)
        names = () if lane else tuple(name for name, _ in shown)
        return {"marker": shown[0] if shown else None, "marker_lane": lane, "filters": names if len(names) > 1 else ()}

    def requests(self, raw: RawEntity) -> tuple[str, ...]:
        asked = raw.get("request_filters")
        sections = asked.get("sections", []) if isinstance(asked, dict) else []
        return self.names([slot for section in sections for slot in section.get("filters", [])])

    def is_switched(self, raw: RawEntity, kind: str) -> bool:
        behaviour = raw.get("control_behavior", {})
        if not self.old:
            return behaviour.get("circuit_enabled", kind == "pump" and "circuit_condition" in behaviour)
        enabled = behaviour.get("circuit_enable_disable", True) and not behaviour.get("circuit_mode_of_operation")
        return enabled and "circuit_condition" in behaviour

    def condition(self, raw: RawEntity) -> Condition | None:
        comparison = raw.get("control_behavior", {}).get("circuit_condition", {})
        signal = comparison.get("first_signal", {}).get("name")
        comparator = comparison.get("comparator", "<")
        comparator = _COMPARATORS.get(comparator, comparator)
        if signal not in self.game.items or comparison.get("second_signal") or comparator not in tuple("<>=≥≤≠"):
            return None
        return Condition(signal, comparator, comparison.get("constant", 0))

    def open_filters(self, slots: Sequence[JsonSlot]) -> Iterator[str]:
        if any(name not in self.game.items for name in self.names(slots)):
            yield unmodelled.FOREIGN_FILTER
        unread = (slot for slot in slots if not (is_graded(self.game) and "name" in slot))
        tests = {(slot.get("comparator", "="), slot["quality"]) for slot in unread if "quality" in slot}
        harmless = {("≥", "normal"), (">=", "normal")} | (set() if self.mixes_qualities else {("=", "normal")})
        if tests - harmless:
            yield unmodelled.QUALITY_FILTER

    def left_out(self, raw: RawEntity, kind: str, wired: bool) -> Iterator[str]:
        game, behaviour = self.game, raw.get("control_behavior", {})
        by_circuit = {key for key, value in behaviour.items() if value and wired}
        old_mode = behaviour.get("circuit_mode_of_operation") if wired and kind == "inserter" else None
        recipe = self.rename(raw.get("recipe", "")) if kind == "assembling-machine" else ""
        requested = self.requested(raw) if "items" in raw else []
        qualities = {raw.get("quality", "normal"), *(quality for _, quality, _ in requested)} - {"normal"}
        settings = {
            unmodelled.FOREIGN_QUALITY: qualities - game.qualities.keys(),
            unmodelled.QUALITY_MODULES: self.mixes_qualities and self.raises_quality(raw),
            unmodelled.QUALITY_RECIPE: self.mixes_qualities and raw.get("recipe_quality", "normal") != "normal",
            unmodelled.ADJUSTED_INSERTER: "pickup_position" in raw or "drop_position" in raw,
            unmodelled.LOGISTIC_CONDITION: behaviour.get("connect_to_logistic_network"),
            unmodelled.CIRCUIT_HAND_SIZE: "circuit_set_stack_size" in by_circuit,
            unmodelled.CIRCUIT_FILTER: old_mode == 1 or by_circuit & _FILTER_SETTERS,
            unmodelled.FLUID_FILTER: raw.get("fluid_filter"),
            unmodelled.CIRCUIT_RECIPE: "set_recipe" in by_circuit,
            unmodelled.PARAMETER_RECIPE: recipe in game.parameters,
            unmodelled.FOREIGN_RECIPE: recipe and recipe not in game.recipes and recipe not in game.parameters,
            unmodelled.FOREIGN_MODULE: any(name not in game.items for name, _, _ in requested),
        }
        return (setting for setting, present in settings.items() if present)
