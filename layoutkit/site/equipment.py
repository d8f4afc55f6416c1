"""The drills, boilers, chests and fuel that a site takes, on top of what the catalogue has."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Boiler, Chest, Drill, Generator, Inserter, Prototype, Resource
from layoutkit.power.rows import water_of
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import inserter_reach
from layoutkit.spec import FactorySpec

LANE_LOAD = 0.9


@dataclass(frozen=True)
class SiteEquipment:
    spec: FactorySpec
    burner_mined: Collection[str] = ()  # the resources that get burner drills, where one can mine them

    @property
    def game(self) -> Game:
        return self.spec.game

    @property
    def catalogue(self) -> Catalogue:
        return self.spec.catalogue

    def belt_for(self, per_minute: float, lanes: int = 2) -> Belt:
        able = [belt for belt in self.catalogue.belts if per_minute <= lanes * LANE_LOAD * belt.lane_per_minute]
        return self.catalogue.plainest(able or self.catalogue.belts[-1:], "belt")

    @property
    def tunnel_gap(self) -> int:
        """The widest obstacle that a belt can pass under."""
        return max(0, self.catalogue.belt_reach - 1)

    @cached_property
    def inserters(self) -> list[Inserter]:
        """The electric kinds allowed that reach one tile."""
        near = [
            kind
            for kind in self.game.inserters.values()
            if inserter_reach(kind) == 1 and kind.energy.source == "electric"
        ]
        return [kind for kind in near if kind.name in self.catalogue.inserters] or [
            self.catalogue.plainest(near, "inserter")
        ]

    @cached_property
    def fuel_inserter(self) -> Inserter:
        """What fuels boilers and burner drills. A burner inserter, where one is to be had, works through a blackout."""
        burner = self.burner_inserter
        if burner and (self.catalogue.stock(burner.name) or burner.name in self.catalogue.inserters):
            return burner
        return self.catalogue.plainest(self.inserters, "inserter")

    @cached_property
    def burner_inserter(self) -> Inserter | None:
        burners = (kind for kind in self.game.inserters.values() if kind.energy.source == "burner")
        return next((kind for kind in burners if inserter_reach(kind) == 1 and self.catalogue.has(kind.name)), None)

    @cached_property
    def chest(self) -> Chest:
        plain = [c for c in self.game.chests.values() if c.type == "container" and c.width == c.height == 1]
        stocked = [chest for chest in plain if self.catalogue.stock(chest.name)]
        # Not simply the cheapest: that one is made of wood, which no drill yields.
        made = [chest for chest in plain if self.catalogue.cost(chest.name) < math.inf]
        return max(
            stocked or made or plain,
            key=lambda chest: chest.slots / (1 if stocked else self.catalogue.cost(chest.name) + 4),
        )

    @cached_property
    def boiler(self) -> Boiler:
        return self.catalogue.plainest((b for b in self.game.boilers.values() if b.energy.source == "burner"), "boiler")

    @cached_property
    def engine(self) -> Generator:
        return self.catalogue.plainest(self.game.generators.values(), "steam engine")

    @cached_property
    def water(self) -> str:
        return water_of(self.boiler)

    @cached_property
    def fuel(self) -> str:
        """What boilers and drills burn: the fuel asked for if it can be had, or else the best that can."""
        categories = self.boiler.energy.fuel_categories
        fuels = [item for item in self.game.items.values() if item.fuel_category in categories]
        mined = {resource.products[0].item for resource in self.game.resources.values()}

        def merit(name: str) -> tuple[bool, bool, bool, float]:
            at_hand = name in self.spec.production.inputs or self.resource_for(name) is not None
            return (
                at_hand,
                at_hand and name == self.spec.production.fuel,
                name in mined,
                self.game.items[name].fuel_joules,
            )

        return max((item.name for item in fuels), key=merit)

    def burnt(self, watts: float, kind: Prototype) -> float:
        """The fuel that a burner takes a minute."""
        return 60 * watts / (self.game.items[self.fuel].fuel_joules * kind.energy.effectivity)

    def resource_for(self, item: str) -> Resource | None:
        """What on the site yields the item."""
        patches = self.spec.site.resources if self.spec.site else ()
        found = (self.game.resources[patch.name] for patch in patches if patch.rects or patch.tiles)
        return next((resource for resource in found if [p.item for p in resource.products] == [item]), None)

    def drills_for(self, resource: Resource) -> list[Drill]:
        able = [
            drill
            for drill in self.game.drills.values()
            if resource.category in drill.categories and (not resource.fluid or drill.fluid_boxes)
        ]
        return [drill for drill in able if self.catalogue.has(drill.name)] or able

    def drill_for(self, resource: Resource) -> Drill:
        able = self.drills_for(resource)
        source = "burner" if resource.name in self.burner_mined else "electric"
        return self.catalogue.plainest(
            [d for d in able if d.energy.source == source] or able, f"drill for {resource.name}"
        )

    def mining_rate(self, drill: Drill, resource: Resource) -> float:
        """What one drill yields a minute, or one pumpjack on a well of 100%."""
        product = resource.products[0]
        cycles = 60 * drill.speed / resource.seconds
        return cycles * product.amount * product.probability * (1 + self.spec.mining_productivity)

    def drill_fluid(self, resource: Resource, per_minute: float) -> float:
        """The fluid that drills use up a minute to yield so much."""
        drill = self.drill_for(resource)
        cycles = per_minute / self.mining_rate(drill, resource) * 60 * drill.speed / resource.seconds
        return cycles * resource.fluid.amount if resource.fluid else 0

    def drill_fuel(self, drill: Drill) -> float:
        """What a drill burns a minute, with a tenth more for its inserter."""
        return 1.1 * self.burnt(drill.energy.watts, drill) if drill.energy.source == "burner" else 0
