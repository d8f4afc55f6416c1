"""A data pack: one version of the game with its mods."""

from functools import cached_property
from typing import Any

from pydantic import Field

from layoutkit.game.prototypes import (
    Beacon,
    Belt,
    Boiler,
    Chest,
    Drill,
    Generator,
    Inserter,
    Item,
    Lab,
    Machine,
    Module,
    Other,
    Pipe,
    Planet,
    Pole,
    Prototype,
    Pump,
    Quality,
    Recipe,
    Resource,
)
from layoutkit.model.value import Value

FORMAT = 2
FIRST_PILE, HIGHEST_PILE = 2, 4  # on a belt: with the research for stack inserters, and with all research


class Game(Value):
    format: int = FORMAT
    name: str  # what `load_game` takes
    version: tuple[int, int, int]
    items: dict[str, Item]
    recipes: dict[str, Recipe]
    modules: dict[str, Module]
    resources: dict[str, Resource]
    planets: dict[str, Planet]
    hand_bonuses: tuple[tuple[int, int], ...]  # for plain and bulk inserters, by capacity level
    pipeline_extent: int = 320  # the side of the square that pipes joined without a pump must fit in
    freezing_temperature: float = 30  # from which a heat pipe thaws what stands beside it
    machines: dict[str, Machine]
    belts: dict[str, Belt]  # with underground belts and splitters
    inserters: dict[str, Inserter]
    pipes: dict[str, Pipe]  # with pipes-to-ground and tanks
    pumps: dict[str, Pump]  # with offshore pumps
    poles: dict[str, Pole]
    beacons: dict[str, Beacon]
    drills: dict[str, Drill]
    boilers: dict[str, Boiler]
    generators: dict[str, Generator]
    chests: dict[str, Chest]
    labs: dict[str, Lab]
    others: dict[str, Other]  # whatever else a blueprint can hold
    qualities: dict[str, Quality] = Field(default_factory=dict)
    platform: dict[str, float] | None = None  # the surface properties of a space platform
    parameters: tuple[str, ...] = ()  # the placeholder recipes and items of parametrised blueprints

    def __hash__(self) -> int:
        # So that functions of a game can be cached.
        return hash((self.name, self.version, len(self.items), len(self.recipes), len(self.machines)))

    @cached_property
    def entities(self) -> dict[str, Prototype]:
        """Every entity, of whatever kind."""
        return {
            **self.others, **self.machines, **self.belts, **self.inserters, **self.pipes, **self.pumps, **self.poles,
            **self.beacons, **self.drills, **self.boilers, **self.generators, **self.chests, **self.labs,
        }  # fmt: skip

    @cached_property
    def reactors(self) -> dict[str, Other]:
        """What burns fuel for heat: nuclear reactors and heating towers."""
        return {name: kind for name, kind in self.others.items() if kind.heat and kind.heat.watts}

    def changed(self, **tables: Any) -> "Game":
        """A copy with other tables. `model_copy` would keep the cached `entities`."""
        return Game.model_validate({field: getattr(self, field) for field in Game.model_fields} | tables)

    @property
    def stack_inserters(self) -> list[str]:
        return [name for name, kind in self.inserters.items() if kind.waits_for_full_hand]

    def belt_stack(self, capacity_level: int) -> int:
        """The pile that an owner of stack inserters surely has. The last level of hands comes with the highest."""
        return HIGHEST_PILE if capacity_level >= len(self.hand_bonuses) - 1 else FIRST_PILE

    def hand_size(self, inserter: str, capacity_level: int) -> int:
        kind = self.inserters[inserter]
        plain, bulk = self.hand_bonuses[min(capacity_level, len(self.hand_bonuses) - 1)]
        return 1 + kind.hand_bonus + (bulk if kind.bulk else plain)
