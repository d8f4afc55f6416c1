"""How fast a machine crafts, a reactor burns and an engine generates where it stands."""

from typing import NamedTuple

from layoutkit.game.prototypes import Amount, Recipe
from layoutkit.game.quality import plain
from layoutkit.model.factory import Factory
from layoutkit.verify.topology.quality import by_quality
from layoutkit.verify.topology.read import Topology


class Craft(NamedTuple):
    seconds: float
    ingredients: tuple[Amount, ...]
    products: tuple[Amount, ...]
    productivity: float
    watts: float


def craft_of(topology: Topology, index: int, recipe: Recipe, factory: Factory) -> Craft:
    """A silo builds its next rocket while one leaves, so it slows down only if it would be done before the launch."""
    research = factory.recipe_productivity.get(plain(recipe.name), 0)
    machine, boost = topology.kind(index, topology.game.machines), topology.boost(index, recipe, research)
    seconds = recipe.seconds / (machine.speed * boost.speed)
    watts = machine.energy.watts * boost.consumption
    if machine.parts_per_rocket:
        rockets = (1 + boost.productivity) / machine.parts_per_rocket
        joules = watts * seconds + machine.launch_joules * rockets
        seconds = max(seconds, machine.launch_seconds * rockets)
        watts = joules / seconds
    ingredients = tuple(
        used.model_copy(update={"amount": used.amount * (1 + boost.productivity)}) if used.cargo else used
        for used in recipe.ingredients
    )
    products = by_quality(topology.game, recipe, boost.quality, factory.max_quality)
    return Craft(seconds, ingredients, products, boost.productivity, watts)


class Firing(NamedTuple):
    watts: float  # of heat, without neighbours
    bonus: float  # the share of that which each burning neighbour adds
    spent: dict[str, float]  # what its fuel leaves, a second


def firing_of(topology: Topology, index: int) -> Firing:
    """What is left of the fuel is known where the reactor has only one to burn."""
    reactor = topology.kind(index, topology.game.reactors)
    assert reactor.heat
    watts, energy = reactor.heat.watts, reactor.energy
    fuels = [item for item in topology.game.items.values() if item.fuel_category in energy.fuel_categories]
    spent = {f.burnt_result: watts / energy.effectivity / f.fuel_joules for f in fuels if f.burnt_result}
    return Firing(watts, reactor.heat.neighbour_bonus, spent if len(fuels) == 1 else {})


def most_heat(topology: Topology, reactor: int) -> float:
    """With all its neighbours burning."""
    firing = firing_of(topology, reactor)
    return firing.watts * (1 + firing.bonus * len(topology.heat.neighbours[reactor]))


def engine_watts(topology: Topology, index: int) -> float:
    """At full flow. A turbine gets no more out of steam than the boilers on its pipeline put in."""
    game = topology.game
    engine = topology.kind(index, game.generators)
    segments = {port.segment for port in topology.fluids.ports.get(index, ()) if port.segment is not None}
    names = {name for number in segments for name in topology.fluids.segments[number].suppliers}
    if not names or not names <= game.boilers.keys():
        return engine.max_watts
    boilers = (game.boilers[name] for name in names if game.boilers[name].output_per_tick)
    carried = (boiler.energy.watts * engine.per_tick / boiler.output_per_tick for boiler in boilers)
    return min(engine.max_watts, max(carried, default=engine.max_watts))
