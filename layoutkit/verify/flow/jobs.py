"""What each machine, drill, boiler, reactor, engine and offshore pump does in a minute at full speed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Energy, Prototype, Recipe
from layoutkit.model.factory import Factory
from layoutkit.verify.flow.lanes import TICKS_A_MINUTE
from layoutkit.verify.topology.ground import faces_water
from layoutkit.verify.topology.read import Topology
from layoutkit.verify.topology.recipes import furnace_recipes
from layoutkit.verify.topology.work import craft_of, engine_watts, firing_of

WATER = "water"  # what a site's water gives


class Job(NamedTuple):
    name: str
    needs: Mapping[str, float]
    gives: Mapping[str, float]

    def gains(self, item: str) -> bool:
        """Whether it gives more of an item than it needs."""
        return self.gives.get(item, 0) > self.needs.get(item, 0)


@dataclass(frozen=True, slots=True)
class Duties:
    jobs: tuple[Job, ...]
    watts: float = 0  # while working; negative for a generator
    fuels: Mapping[str, float] = field(default_factory=dict)  # the useful joules in each; empty unless it burns
    chooses: bool = False  # a furnace takes up the job of whatever arrives

    @property
    def accepted(self) -> frozenset[str]:
        return frozenset(self.fuels).union(*(job.needs for job in self.jobs))


def duties_of(index: int, topology: Topology, factory: Factory) -> Duties | None:
    """None for an entity that does no work, or has none to do."""
    game, entity = topology.game, topology.layout.entities[index]
    name = entity.name
    if name in game.machines:
        return _crafting(index, topology, factory)
    if index in topology.deposits:
        return _mining(index, topology, factory.mining_productivity)
    if name in game.boilers:
        boiler = topology.kind(index, game.boilers)
        cold, hot = (box.filter or WATER for box in (boiler.fluid_boxes[0], boiler.fluid_boxes[-1]))
        job = Job(hot, {cold: boiler.input_per_tick * TICKS_A_MINUTE}, {hot: boiler.output_per_tick * TICKS_A_MINUTE})
        return _powered(game, boiler, (job,))
    if name in game.reactors:
        firing = firing_of(topology, index)
        job = Job("heat", {}, {item: 60 * rate for item, rate in firing.spent.items()})
        return Duties((job,), firing.watts, fuels_of(game, game.reactors[name].energy))
    if name in game.generators and (steam := game.generators[name].fluid_boxes[0].filter):
        generator = topology.kind(index, game.generators)
        return Duties((Job("power", {steam: generator.per_tick * TICKS_A_MINUTE}, {}),), -engine_watts(topology, index))
    pump = topology.kind(index, game.pumps) if name in game.pumps else None
    if pump and pump.type == "offshore-pump" and (factory.site is None or faces_water(entity, factory.site)):
        fluid = pump.fluid_boxes[0].filter or WATER
        return _powered(game, pump, (Job(fluid, {}, {fluid: pump.per_tick * TICKS_A_MINUTE}),))
    return None


@lru_cache(maxsize=64)
def fuels_of(game: Game, energy: Energy) -> Mapping[str, float]:
    if energy.source != "burner":
        return {}
    burning = (item for item in game.items.values() if item.fuel_category in energy.fuel_categories)
    return {item.name: item.fuel_joules * energy.effectivity for item in burning if item.fuel_joules}


@lru_cache(maxsize=64)
def smelting_recipes(game: Game, furnace: str) -> tuple[Recipe, ...]:
    return tuple(furnace_recipes(game, furnace).values())


def _powered(game: Game, kind: Prototype, jobs: tuple[Job, ...], consumption: float = 1) -> Duties:
    return Duties(jobs, kind.energy.watts * consumption, fuels_of(game, kind.energy))


def _crafting(index: int, topology: Topology, factory: Factory) -> Duties | None:
    game = topology.game
    machine = game.machines[topology.layout.entities[index].name]
    if machine.type == "furnace":
        recipes = smelting_recipes(game, machine.name)
    elif index in topology.recipes:
        recipes = (topology.recipes[index],)
    else:
        return None
    jobs, watts = [], 0.0
    for recipe in recipes:
        craft = craft_of(topology, index, recipe, factory)
        crafts, watts = 60 / craft.seconds, craft.watts
        needs = {amount.item: amount.amount * crafts for amount in craft.ingredients}
        jobs.append(Job(recipe.name, needs, _yields(craft.products, crafts, craft.productivity)))
    return Duties(tuple(jobs), watts, fuels_of(game, machine.energy), machine.type == "furnace")


def _mining(index: int, topology: Topology, research: float) -> Duties:
    drill = topology.game.drills[topology.layout.entities[index].name]
    boost = topology.boost(index, None, research)
    deposits = topology.deposits[index]
    seconds = sum(deposit.tiles * deposit.resource.seconds for deposit in deposits)
    needs: dict[str, float] = defaultdict(float)
    gives: dict[str, float] = defaultdict(float)
    for resource, tiles, well_yield in deposits:
        cycles = 60 * drill.speed * boost.speed * tiles / seconds
        if resource.fluid:
            needs[resource.fluid.item] += resource.fluid.amount * cycles
        for item, rate in _yields(resource.products, cycles * well_yield, boost.productivity).items():
            gives[item] += rate
    return _powered(topology.game, drill, (Job(deposits[0].resource.name, needs, gives),), boost.consumption)


def _yields(products: Iterable[Amount], cycles: float, productivity: float) -> dict[str, float]:
    gives: dict[str, float] = {}
    for product in products:
        amount = product.amount + max(0.0, product.amount - product.catalyst) * productivity
        if amount * product.probability > 0:
            gives[product.item] = gives.get(product.item, 0) + amount * product.probability * cycles
    return gives
