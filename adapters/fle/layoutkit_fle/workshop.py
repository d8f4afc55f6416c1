"""The first stage: drills and furnaces, tended by hand, from whose plates the character crafts what is missing."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from layoutkit import Direction, Entity, Site, Tile
from layoutkit_fle.character import Character
from layoutkit_fle.ground import bounds_of, tiles_in, tiles_of, widened
from layoutkit_fle.materials import furnace_work, shopping
from layoutkit_fle.report import BuildError, Failure, listed
from layoutkit_fle.session import Session
from layoutkit_fle.sites import live_site, patch_tiles
from layoutkit_fle.survey import spot

_MOST_STATIONS = 16  # for each product
_SECONDS_A_STATION = 150  # one is set up for each such share of the work
_ROUND_SECONDS = 240  # a furnace's output is full after about 320
_IDLE_ROUNDS = 3
_LONGEST_ACTION = 60  # game seconds of mining or crafting at a time, so that a step can end


@dataclass(frozen=True, slots=True)
class Station:
    """A furnace, and the drill that drops ore into it unless it is fed by hand."""

    furnace: Entity
    drill: Entity | None = None

    @property
    def entities(self) -> tuple[Entity, ...]:
        return (self.furnace, self.drill) if self.drill else (self.furnace,)


@dataclass
class Camp:
    """What the first stage keeps between steps."""

    stations: dict[str, list[Station]] = field(default_factory=dict)  # by product
    crafted: Counter[str] = field(default_factory=Counter)

    @property
    def entities(self) -> list[Entity]:
        return [entity for stations in self.stations.values() for station in stations for entity in station.entities]


class Workshop:
    """Keeps off the `reserved` tiles, so that the factory is built as the crafting goes and the pockets never fill."""

    def __init__(
        self, session: Session, character: Character, camp: Camp, bill: Mapping[str, int], reserved: set[Tile]
    ) -> None:
        self._session, self._game, self._character, self._camp = session, session.game, character, camp
        self._reserved = reserved
        self._work = furnace_work(self._game, shopping(self._game, bill, character.stock()).smelted)
        burners = {name for name, kind in self._game.entities.items() if kind.energy.source == "burner"}
        self._drill = next(kind for name, kind in self._game.drills.items() if name in burners)
        self._furnace = min((m for m in self._game.machines.values() if m.name in burners), key=lambda m: m.speed)
        self._fuel = next(name for name in self._game.resources if self._game.items[name].fuel_joules)

    def supply(self, wanted: Mapping[str, int]) -> None:
        """Returns once the character holds `wanted`."""
        while True:
            stock = self._character.stock()
            needs = shopping(self._game, wanted, stock)
            if lacking := needs.unobtainable + needs.manufactured:
                raise BuildError(f"The character lacks {listed(lacking)}. Get that first, or plan with other entities.")
            if needs.smelted:
                # Steel goes before iron, which it would use up.
                item = max(needs.smelted, key=lambda item: len(furnace_work(self._game, {item: 1})))
                self._smelt(item, stock[item] + needs.smelted[item])
            elif needs.mined:
                self._mine(*needs.mined.most_common(1)[0])
            else:
                for item, count in needs.crafts:
                    self._craft(item, count)
                return

    def close(self) -> None:
        """Takes the stations down again, with their fuel."""
        # Backwards, as a drill without its furnace would litter the ground.
        for entity in reversed(self._standing(self._camp.entities)):
            self._session.checkpoint("taking down the first stage")
            self._character.take(entity, "fuel", self._fuel, self._game.items[self._fuel].stack_size)
            self._character.pick_up(entity)
        self._camp.stations.clear()

    def _craft(self, item: str, count: int) -> None:
        recipe = self._game.recipes[item]
        at_once = int(recipe.products[0].amount) * math.ceil(_LONGEST_ACTION / recipe.seconds)
        for left in range(count, 0, -at_once):
            self._session.checkpoint(f"crafting {item}")
            self._character.craft(item, min(left, at_once))
            self._camp.crafted[item] += min(left, at_once)

    def _mine(self, item: str, count: int) -> None:
        # FLE mines whatever it finds first within a tile and a half, so the face has no other kind near it.
        faces = self._ore.get(item, set()) - widened(widened(self._other_ore(item)))
        if not faces:
            raise BuildError(f"The character needs {count} {item}, and none is in sight to mine.")
        face = self._nearest_first(faces & self._free() or faces)[0]
        goal = self._character.stock()[item] + count
        while (left := goal - (held := self._character.stock()[item])) > 0:
            self._session.checkpoint(f"mining {item}")
            self._character.mine(face, item, min(left, _LONGEST_ACTION))
            if self._character.stock()[item] == held:
                raise BuildError(f"Mining at {face} gave no {item}. Is the character's inventory full?")

    def _smelt(self, item: str, goal: int) -> None:
        stations = self._stations(item)
        recipe, idle = self._game.recipes[item], 0
        while (short := goal - self._character.stock()[item]) > 0:
            got = 0
            for station in stations:
                self._session.checkpoint(f"smelting {item}")
                if got < short:
                    got += self._character.take(station.furnace, "furnace_result", item, short - got)
            if got >= short:
                return
            idle = 0 if got else idle + 1
            if idle > _IDLE_ROUNDS:
                raise BuildError("The first stage stands still.", [Failure.of(stations[0].furnace, f"no {item} comes")])
            crafts = math.ceil((short - got) / len(stations))
            self._load(stations, item, crafts)
            ore_seconds = recipe.ingredients[0].amount / self._drill.speed if stations[0].drill else 0
            each = max(recipe.seconds / self._furnace.speed, ore_seconds)
            self._character.wait(min((crafts + 2) * each, _ROUND_SECONDS), f"smelting {item}")

    def _load(self, stations: list[Station], item: str, crafts: int) -> None:
        """Tops up fuel for a round, and the furnaces without a drill for `crafts` crafts."""
        ingredient, joules = self._game.recipes[item].ingredients[0], self._game.items[self._fuel].fuel_joules
        load = min(crafts * int(ingredient.amount), self._game.items[ingredient.item].stack_size)
        gifts = []
        for station in stations:
            for entity in station.entities:
                held = self._character.contents(entity, ["fuel", "furnace_source"])
                fuel = math.ceil(1.5 * _ROUND_SECONDS * self._game.entities[entity.name].energy.watts / joules)
                gifts.append((entity, self._fuel, fuel - held[self._fuel]))
                if not station.drill:
                    gifts.append((entity, ingredient.item, load - held[ingredient.item]))
        wanted = Counter[str]()
        for _, gift, count in gifts:
            wanted[gift] += max(count, 0)
        self.supply(wanted)
        for entity, gift, count in gifts:
            self._session.checkpoint(f"smelting {item}")
            self._character.give(entity, gift, count)

    def _stations(self, item: str) -> list[Station]:
        if item not in self._camp.stations:
            self._camp.stations[item] = self._choose_stations(item)
        stations = self._camp.stations[item]
        wanted = [entity for station in stations for entity in station.entities]
        standing = self._standing(wanted)
        missing = [entity for entity in wanted if entity not in standing]
        self.supply(Counter(entity.name for entity in missing))
        for entity in missing:
            self._session.checkpoint("setting up the first stage")
            self._character.place(entity)
        return stations

    def _choose_stations(self, item: str) -> list[Station]:
        recipe = self._game.recipes[item]
        count = min(1 + int(self._work[item] * recipe.seconds / _SECONDS_A_STATION), _MOST_STATIONS)
        ore = recipe.ingredients[0].item
        drills = min(count, self._character.stock()[self._drill.name])
        stations = self._apart(self._on_ore(ore), drills) or self._apart(self._by_hand(), count)
        if not stations:
            raise BuildError(f"No ground is free for a furnace to smelt {item}. Clear some near the character.")
        return stations

    def _on_ore(self, ore: str) -> Iterator[Station]:
        tiles, size = self._ore.get(ore, set()), self._drill.width
        others = self._other_ore(ore)
        for x, y in self._nearest_first(tiles):
            for direction in Direction:
                drill = Entity(self._drill.name, x, y, size, size, direction)
                if others.isdisjoint(drill.tiles()):
                    yield Station(self._furnace_at(direction.ahead((x, y), size)), drill)

    def _by_hand(self) -> Iterator[Station]:
        return (Station(self._furnace_at(tile)) for tile in self._nearest_first(self._free() - self._other_ore(None)))

    def _apart(self, candidates: Iterator[Station], count: int) -> list[Station]:
        free, chosen = self._free(), list[Station]()
        while len(chosen) < count and (station := next(candidates, None)):
            if (tiles := tiles_of(station.entities)) <= free:
                chosen.append(station)
                free -= tiles
        return chosen

    def _furnace_at(self, tile: Tile) -> Entity:
        return Entity(self._furnace.name, *tile, self._furnace.width, self._furnace.height)

    def _nearest_first(self, tiles: set[Tile]) -> list[Tile]:
        def nearest(origin: tuple[float, float]) -> list[Tile]:
            return sorted(tiles, key=lambda tile: (math.dist(tile, origin), tile))

        return nearest(nearest(self._character.position)[0]) if tiles else []

    def _standing(self, entities: list[Entity]) -> list[Entity]:
        found = self._session.surveyor.scene(bounds_of(tiles_of(entities))).standing if entities else {}
        return [entity for entity in entities if spot(entity) in found]

    def _free(self) -> set[Tile]:
        taken = tiles_in((*self._site.blocked, *self._site.water)) | tiles_of(self._camp.entities) | self._reserved
        return tiles_in([self._site.area]) - taken - self._built

    def _other_ore(self, item: str | None) -> set[Tile]:
        return {tile for name, tiles in self._ore.items() if name != item for tile in tiles}

    @cached_property
    def _site(self) -> Site:
        return live_site(self._session.surveyor)

    @cached_property
    def _built(self) -> set[Tile]:
        """With a gap, so that no standing inserter reaches a station."""
        return widened(self._session.surveyor.scene(self._site.area).at)

    @cached_property
    def _ore(self) -> dict[str, set[Tile]]:
        ore: dict[str, set[Tile]] = {}
        for patch in self._site.resources:
            ore.setdefault(patch.name, set()).update(patch_tiles(patch))
        return ore
