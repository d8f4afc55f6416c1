"""A data pack: one version of the game with its mods."""

from functools import cached_property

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
    Pipe,
    Planet,
    Pole,
    Prototype,
    Pump,
    Recipe,
    Resource,
)
from layoutkit.model.value import Value

FORMAT = 1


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
    others: dict[str, Prototype]  # whatever else a blueprint can hold

    def __hash__(self) -> int:
        # So that functions of a game can be cached.
        return hash((self.name, self.version))

    @cached_property
    def entities(self) -> dict[str, Prototype]:
        """Every entity, of whatever kind."""
        return {
            **self.others, **self.machines, **self.belts, **self.inserters, **self.pipes, **self.pumps, **self.poles,
            **self.beacons, **self.drills, **self.boilers, **self.generators, **self.chests, **self.labs,
        }  # fmt: skip

    def hand_size(self, inserter: str, capacity_level: int) -> int:
        kind = self.inserters[inserter]
        plain, bulk = self.hand_bonuses[min(capacity_level, len(self.hand_bonuses) - 1)]
        return 1 + kind.hand_bonus + (bulk if kind.bulk else plain)
