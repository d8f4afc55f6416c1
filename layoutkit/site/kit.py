"""The kinds of entity that everything round the core is built from."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from layoutkit.game.cost import build_costs
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Boiler, Chest, Drill, Generator, Inserter, Pole, Prototype, Resource
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.request import Request

Kind = TypeVar("Kind", bound=Prototype)

LANE_LOAD = 0.9


@dataclass(frozen=True)
class Kit:
    game: Game
    request: Request
    burner_mined: Collection[str] = ()  # the resources that get burner drills, where one can mine them

    def stock(self, name: str) -> int:
        return (self.request.inventory or {}).get(name, 0)

    def cost(self, name: str) -> float:
        return build_costs(self.game).get(name, math.inf)

    def plainest(self, kinds: Iterable[Kind], noun: str) -> Kind:
        """The cheapest kind in stock, or else the cheapest that can be made."""
        buildable = [kind for kind in kinds if self.stock(kind.name) or self.cost(kind.name) < math.inf]
        if not buildable:
            raise InfeasibleError(f"{self.game.name} has no {noun} that can be built. Plan without a site.")
        return min(buildable, key=lambda kind: (not self.stock(kind.name), self.cost(kind.name), kind.name))

    def of_type(self, game_type: str) -> Prototype:
        """A pipe, tank or pump."""
        kinds = (*self.game.pipes.values(), *self.game.pumps.values())
        return self.plainest((kind for kind in kinds if kind.type == game_type), game_type)

    @cached_property
    def belts(self) -> list[Belt]:
        """The tiers allowed, the slowest first."""
        best = self.game.belts[self.request.belt]
        tiers = [b for b in self.game.belts.values() if b.type == "transport-belt" and b.speed <= best.speed]
        return sorted(tiers, key=lambda belt: belt.speed)

    def belt_for(self, per_minute: float, lanes: int = 2) -> Belt:
        able = [belt for belt in self.belts if per_minute <= lanes * LANE_LOAD * belt.lane_per_minute]
        return self.plainest(able or self.belts[-1:], "belt")

    @property
    def tunnel_gap(self) -> int:
        """The widest obstacle that a belt can pass under."""
        underground, limit = self.belts[-1].underground, self.request.max_tunnel
        reach = self.game.belts[underground].max_distance if underground else 0
        return max(0, (reach if limit is None else min(reach, limit)) - 1)

    @cached_property
    def inserters(self) -> list[Inserter]:
        """The electric kinds allowed that reach one tile."""
        near = [kind for kind in self.game.inserters.values() if _is_short(kind) and kind.energy.source == "electric"]
        return [kind for kind in near if kind.name in self.request.inserters] or [self.plainest(near, "inserter")]

    @cached_property
    def stoker(self) -> Inserter:
        """What fuels boilers and burner drills. A burner inserter, where one is to be had, works through a blackout."""
        burner = self.burner_inserter
        if burner and (self.stock(burner.name) or burner.name in self.request.inserters):
            return burner
        return self.plainest(self.inserters, "inserter")

    @cached_property
    def burner_inserter(self) -> Inserter | None:
        return next((k for k in self.game.inserters.values() if _is_short(k) and k.energy.source == "burner"), None)

    @cached_property
    def pole(self) -> Pole:
        """A mine leaves room for small poles only, so a substation stays in the core."""
        asked = self.game.poles[self.request.pole]
        slim = [pole for pole in self.game.poles.values() if pole.width == pole.height == 1]
        return asked if asked in slim else max(slim, key=lambda pole: (self.stock(pole.name) > 0, pole.wire_reach))

    @cached_property
    def chest(self) -> Chest:
        plain = [c for c in self.game.chests.values() if c.type == "container" and c.width == c.height == 1]
        stocked = [chest for chest in plain if self.stock(chest.name)]
        # Not simply the cheapest: that one is made of wood, which no drill yields.
        made = [chest for chest in plain if self.cost(chest.name) < math.inf]
        return max(stocked or made, key=lambda chest: chest.slots / (1 if stocked else self.cost(chest.name) + 4))

    @cached_property
    def boiler(self) -> Boiler:
        return self.plainest((b for b in self.game.boilers.values() if b.energy.source == "burner"), "boiler")

    @cached_property
    def engine(self) -> Generator:
        return self.plainest(self.game.generators.values(), "steam engine")

    @cached_property
    def water(self) -> str:
        return next(box.filter for box in self.boiler.fluid_boxes if box.role == "input" and box.filter)

    @cached_property
    def fuel(self) -> str:
        """What boilers and drills burn: the fuel asked for if it can be had, or else the best that can."""
        categories = self.boiler.energy.fuel_categories
        fuels = [item for item in self.game.items.values() if item.fuel_category in categories]
        mined = {resource.products[0].item for resource in self.game.resources.values()}

        def merit(name: str) -> tuple[bool, bool, bool, float]:
            at_hand = name in self.request.inputs or self.resource_for(name) is not None
            return at_hand, at_hand and name == self.request.fuel, name in mined, self.game.items[name].fuel_joules

        return max((item.name for item in fuels), key=merit)

    def burnt(self, watts: float, kind: Prototype) -> float:
        """The fuel that a burner takes a minute."""
        return 60 * watts / (self.game.items[self.fuel].fuel_joules * kind.energy.effectivity)

    def resource_for(self, item: str) -> Resource | None:
        """What on the site yields the item."""
        patches = self.request.site.resources if self.request.site else ()
        found = (self.game.resources[patch.name] for patch in patches if patch.rects or patch.tiles)
        return next((resource for resource in found if [p.item for p in resource.products] == [item]), None)

    def drills_for(self, resource: Resource) -> list[Drill]:
        return [
            drill
            for drill in self.game.drills.values()
            if resource.category in drill.categories and (not resource.fluid or drill.fluid_boxes)
        ]

    def drill_for(self, resource: Resource) -> Drill:
        able = self.drills_for(resource)
        source = "burner" if resource.name in self.burner_mined else "electric"
        return self.plainest([d for d in able if d.energy.source == source] or able, f"drill for {resource.name}")

    def mining_rate(self, drill: Drill, resource: Resource) -> float:
        """What one drill yields a minute, or one pumpjack on a well of 100%."""
        product = resource.products[0]
        cycles = 60 * drill.speed / resource.seconds
        return cycles * product.amount * product.probability * (1 + self.request.mining_productivity)

    def drill_fluid(self, resource: Resource, per_minute: float) -> float:
        """The fluid that drills use up a minute to yield so much."""
        drill = self.drill_for(resource)
        cycles = per_minute / self.mining_rate(drill, resource) * 60 * drill.speed / resource.seconds
        return cycles * resource.fluid.amount if resource.fluid else 0

    def drill_fuel(self, drill: Drill) -> float:
        """What a drill burns a minute, with a tenth more for its inserter."""
        return 1.1 * self.burnt(drill.energy.watts, drill) if drill.energy.source == "burner" else 0


def _is_short(inserter: Inserter) -> bool:
    return round(abs(inserter.pickup[1])) == 1
