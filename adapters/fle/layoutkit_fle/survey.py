"""Exact readings of a live game. FLE's own tools give only nearest points and bounding boxes."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import combinations
from typing import Any, Literal, NamedTuple

from layoutkit import Direction, Entity, Game, Layout, LayoutkitError, Patch, Rect, Tile, Wire
from layoutkit_fle.ground import FULL_WELL, rects_of, tiles_in

_QUERY = files("layoutkit_fle").joinpath("survey.lua").read_text(encoding="utf-8")
_OPEN_WATER = ("water", "deepwater", "water-green", "deepwater-green")
_SIDES: dict[str, Literal["left", "right"]] = {"left": "left", "right": "right"}

Spot = tuple[str, int, int]
"""An entity's name and north-west tile."""


def spot(entity: Entity) -> Spot:
    return entity.name, entity.x, entity.y


class StandingEntity(NamedTuple):
    entity: Entity
    unit: int  # the game's number for it, which is never used again
    partner: int | None  # the unit at a tunnel's other end
    network: int | None  # a pole's


class GroundItem(NamedTuple):
    """It blocks no route, as it can be picked up."""

    item: str
    x: float
    y: float


@dataclass(frozen=True)
class MapScene:
    """The player's entities in an area, and the name of whatever else blocks a tile."""

    standing: Mapping[Spot, StandingEntity]
    obstacles: Mapping[Tile, str]
    litter: tuple[GroundItem, ...] = ()
    has_power: bool = False  # whether a generator stands on a network

    @cached_property
    def at(self) -> dict[Tile, Entity]:
        return {tile: found.entity for found in self.standing.values() for tile in found.entity.tiles()}

    @property
    def entities(self) -> tuple[Entity, ...]:
        return tuple(found.entity for found in self.standing.values())

    def layout(self, game: Game) -> Layout:
        """With a wire wherever two poles of one network reach each other."""
        entities = self.entities
        networks = defaultdict(list)
        for index, found in enumerate(self.standing.values()):
            if found.network is not None:
                networks[found.network].append(index)
        wires = [
            Wire(a, b)
            for poles in networks.values()
            for a, b in combinations(poles, 2)
            if math.dist(entities[a].centre, entities[b].centre)
            <= min(game.poles[entities[a].name].wire_reach, game.poles[entities[b].name].wire_reach)
        ]
        return Layout(entities, tuple(wires))


class MapTerrain(NamedTuple):
    resources: tuple[Patch, ...]
    water: set[Tile]  # every tile that is not land
    open_water: set[Tile]  # those that an offshore pump surely draws from


class CharacterState(NamedTuple):
    position: tuple[float, float]
    tick: int
    paused: bool


class ForceResearch(NamedTuple):
    capacity_level: int
    mining_productivity: float
    locked: frozenset[str]  # recipes

    def hand_sizes(self, game: Game) -> dict[str, int]:
        return {name: game.hand_size(name, self.capacity_level) for name in game.inserters}


@dataclass(frozen=True)
class Surveyor:
    """Asks read-only questions through `send`, which takes an RCON command."""

    send: Callable[[str], str | None]
    game: Game
    agent_index: int = 0

    def scene(self, area: Rect) -> MapScene:
        answer = self._ask("scene", area)
        known = [row for row in answer["own"] if row["name"] in self.game.entities and row["direction"] % 4 == 0]
        units = {row["unit"] for row in known}
        others = [*answer["obstacles"], *(row for row in answer["own"] if row["unit"] not in units)]
        standing = [
            StandingEntity(self._entity(row), row["unit"], row.get("partner"), row.get("network")) for row in known
        ]
        return MapScene(
            {spot(found.entity): found for found in standing},
            {tile: row["name"] for row in others for tile in _covered(*row["box"])},
            tuple(GroundItem(*row) for row in answer["litter"]),
            any("feeds" in row for row in answer["own"]),
        )

    def cargo(self, area: Rect) -> dict[Tile, tuple[str, ...]]:
        """What lies on each belt and in each pipe just now."""
        rows = self._ask("cargo", area)["rows"]
        return {(math.floor(x), math.floor(y)): tuple(dict.fromkeys(items)) for x, y, *items in rows}

    def terrain(self, area: Rect) -> MapTerrain:
        answer = self._ask("terrain", area)
        ores, wells = defaultdict(list), defaultdict(list)
        for name, x, y, amount in answer["resources"]:
            tile = math.floor(x), math.floor(y)
            if name in self.game.items and self.game.items[name].fluid:
                wells[name, amount / FULL_WELL].append(tile)
            elif name in self.game.resources:
                ores[name].append(tile)
        patches = [Patch(name=name, rects=rects_of(tiles)) for name, tiles in sorted(ores.items())]
        patches += [
            Patch.model_validate({"name": name, "tiles": sorted(tiles), "yield": share})
            for (name, share), tiles in sorted(wells.items())
        ]
        water = {(x, y): name for name, x, y in answer["water"]}
        return MapTerrain(tuple(patches), set(water), {tile for tile, name in water.items() if name in _OPEN_WATER})

    def state(self) -> CharacterState:
        answer = self._ask("state")
        return CharacterState((answer["x"], answer["y"]), answer["tick"], answer["paused"])

    def research(self) -> ForceResearch:
        answer = self._ask("research")
        plain, bulk = answer["hands"]
        reached = [
            level for level, bonus in enumerate(self.game.hand_bonuses) if bonus[0] <= plain and bonus[1] <= bulk
        ]
        enabled, recipes = answer["recipes"], self.game.recipes.values()
        locked = frozenset(r.name for r in recipes if not r.hidden and enabled.get(r.set_as or r.name) is False)
        return ForceResearch(max(reached, default=0), round(answer["mining"], 4), locked)

    def production(self) -> tuple[int, Counter[str]]:
        """The tick, and all that the player's force has made."""
        answer = self._ask("production")
        return answer["tick"], Counter(answer["made"] or {})

    def _entity(self, row: dict[str, Any]) -> Entity:
        kind, direction = self.game.entities[row["name"]], Direction(row["direction"] // 4)
        width, height = (kind.height, kind.width) if direction % 2 else (kind.width, kind.height)
        x, y = round(row["x"] - width / 2), round(row["y"] - height / 2)
        filters = (row["filter"],) if "filter" in row else ()
        return Entity(
            kind.name,
            x,
            y,
            width,
            height,
            direction,
            recipe=row.get("recipe"),
            tunnel=row.get("tunnel"),
            filters=filters,
            input_priority=_SIDES.get(row.get("input", "")),
            output_priority=_SIDES.get(row.get("output", "")),
        )

    def _ask(self, question: str, area: Rect = (0, 0, 0, 0)) -> Any:
        left, top, right, bottom = map(int, area)
        box = f"{{{{{left}, {top}}}, {{{right + 0.99}, {bottom + 0.99}}}}}"
        reply = self.send(
            f'/silent-command local question, agent, area = "{question}", {self.agent_index + 1}, {box}\n{_QUERY}'
        )
        try:
            return json.loads(reply or "")
        except ValueError:
            raise LayoutkitError(f"The game could not be read. Is it FLE 0.4.3's server? It said: {reply}") from None


def _covered(left: float, top: float, right: float, bottom: float) -> set[Tile]:
    return tiles_in([(math.floor(left), math.floor(top), math.ceil(right) - 1, math.ceil(bottom) - 1)])
