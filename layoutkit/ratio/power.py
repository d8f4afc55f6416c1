"""The counts of a power plant. Its own inserters draw on what it generates, as players count it."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TypeVar

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Boiler, Generator, Planet, Prototype
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.quantity import exact, figure, wattage
from layoutkit.model.ratios import BOILING, GENERATING, HEATING, STORING, ItemFlow, Ratios, RecipeStep
from layoutkit.model.request import POWER
from layoutkit.ratio.burners import burnt, plainest
from layoutkit.ratio.menu import HOME
from layoutkit.ratio.problem import RatioProblem

_Kind = TypeVar("_Kind", bound=Prototype)

_TICKS = 3600  # a minute
# Light is full for half the day, nil for a tenth, and linear between.
_TWILIGHT, _NIGHT = Fraction(1, 5), Fraction(1, 10)
_MEAN_LIGHT = 1 - _NIGHT - _TWILIGHT


def power_ratios(game: Game, problem: RatioProblem) -> Ratios:
    watts, planet = exact(problem.targets[POWER]), game.planets[problem.planet or _home(game)]
    plant = {"steam": _steam, "solar": _solar, "nuclear": _nuclear}[problem.generator]
    steps = {step.recipe: step for step in plant(game, problem, planet, watts)}
    items = dict.fromkeys(item for step in steps.values() for item in (*step.fuel, *step.ingredients, *step.products))
    made = {item: sum(step.count * step.products.get(item, 0) for step in steps.values()) for item in items}
    taken = {item: sum(step.count * step.taken(item) for step in steps.values()) for item in items}
    inputs = {item: Fraction(taken[item]) for item in items if not made[item]}
    if short := [item for item, most in problem.supply.items() if inputs.get(item, 0) > float(most)]:
        needed = f"{figure(inputs[short[0]])} {short[0]} a minute"
        raise InfeasibleError(f"{wattage(float(watts))} takes {needed}. Raise the `supply`, or ask for less power.")
    return Ratios(
        game=game.name,
        planet=planet.name,
        targets={POWER: watts},
        machines=steps,
        inputs=inputs,
        surplus={item: Fraction(made[item]) for item in items if not taken[item]},
        belt=problem.belt,
        flows={item: _flow(game, problem, item, Fraction(max(made[item], taken[item]))) for item in items},
        notes=tuple(_notes(game, planet, steps, inputs)),
    )


def _home(game: Game) -> str:
    return HOME if HOME in game.planets else min(game.planets)


def _flow(game: Game, problem: RatioProblem, item: str, per_minute: Fraction) -> ItemFlow:
    if game.items[item].fluid:
        return ItemFlow(per_minute=per_minute)
    lanes = per_minute / exact(game.belts[problem.belt].lane_per_minute)
    return ItemFlow(per_minute=per_minute, belts=lanes / 2, lanes=math.ceil(lanes))


def _steam(game: Game, problem: RatioProblem, planet: Planet, watts: Fraction) -> Iterator[RecipeStep]:
    boiler = _plainest(game, planet, (b for b in game.boilers.values() if b.energy.source == "burner"), "boiler")
    fuel = burnt(game, problem, boiler, boiler.energy.watts)
    return _boiling(game, planet, boiler, watts, fuel)


def _nuclear(game: Game, problem: RatioProblem, planet: Planet, watts: Fraction) -> Iterator[RecipeStep]:
    reactors = (kind for kind in game.reactors.values() if kind.heat and kind.heat.neighbour_bonus)
    reactor = _plainest(game, planet, reactors, "nuclear reactor")
    assert reactor.heat
    fuel = burnt(game, problem, reactor, reactor.heat.watts)
    spent = {result: rate for item, rate in fuel.items() if (result := game.items[item].burnt_result)}
    count = _reactors_for(watts / exact(reactor.heat.watts), exact(reactor.heat.neighbour_bonus))
    yield _step(HEATING, reactor, Fraction(count), products=spent, fuel=fuel)
    exchanger = _plainest(game, planet, (b for b in game.boilers.values() if b.heat), "heat exchanger")
    yield from _boiling(game, planet, exchanger, watts, {})


def _reactors_for(ratings: Fraction, bonus: Fraction) -> int:
    """One, or two equal rows. Rows of n have 3 n - 2 shared sides, and each gives both its reactors the bonus."""
    return 1 if ratings <= 1 else 2 * math.ceil((ratings + 4 * bonus) / (2 + 6 * bonus))


def _heat_of_reactors(game: Game, step: RecipeStep) -> float:
    heat, count = game.reactors[step.machine].heat, step.whole_count
    assert heat
    return heat.watts * (count + heat.neighbour_bonus * max(3 * count - 4, 0))


def _boiling(
    game: Game, planet: Planet, boiler: Boiler, watts: Fraction, fuel: dict[str, Fraction]
) -> Iterator[RecipeStep]:
    """An engine gets no more out of steam than the boiler put in."""
    water, steam = (next(b.filter for b in boiler.fluid_boxes if b.role == role) or "" for role in ("input", "output"))
    made = exact(boiler.output_per_tick) * _TICKS
    joules = boiler.energy.watts / boiler.output_per_tick

    def takes_it_all(engine: Generator) -> bool:
        return engine.max_watts / engine.per_tick >= joules * (1 - 1e-9)

    engine = _plainest(game, planet, filter(takes_it_all, game.generators.values()), f"generator for a {boiler.name}")
    boilers, used = watts / exact(boiler.energy.watts), exact(engine.per_tick) * _TICKS
    yield _step(BOILING, boiler, boilers, {water: exact(boiler.input_per_tick) * _TICKS}, {steam: made}, fuel)
    yield _step(GENERATING, engine, watts / round(joules * engine.per_tick), {steam: used})


def _solar(game: Game, _: RatioProblem, planet: Planet, watts: Fraction) -> Iterator[RecipeStep]:
    panel = _plainest(game, planet, (k for k in game.others.values() if k.type == "solar-panel"), "solar panel")
    if not planet.sunlight:
        raise InfeasibleError(f"No sun shines on {planet.name}. Choose another `generator`.")
    yield _step(GENERATING, panel, watts / (_MEAN_LIGHT * exact(panel.max_watts) * exact(planet.sunlight)))
    stores = (kind for kind in game.others.values() if kind.stored_joules and kind.flow_watts)
    store = _plainest(game, planet, stores, "accumulator")
    # They carry the night, and half the load for as long as the light is below its mean.
    joules = watts * Fraction(planet.day_ticks, 60) * (_NIGHT + _TWILIGHT * _MEAN_LIGHT)
    yield _step(STORING, store, max(joules / exact(store.stored_joules), watts / exact(store.flow_watts)))


def _step(
    job: str,
    kind: Prototype,
    count: Fraction,
    ingredients: dict[str, Fraction] | None = None,
    products: dict[str, Fraction] | None = None,
    fuel: dict[str, Fraction] | None = None,
) -> RecipeStep:
    return RecipeStep(
        recipe=job, machine=kind.name, count=count, crafts_per_minute=Fraction(0), ingredients=ingredients or {},
        products=products or {}, fuel=fuel or {}, working_watts=0, drain_watts=0,
    )  # fmt: skip


def _plainest(game: Game, planet: Planet, kinds: Iterable[_Kind], noun: str) -> _Kind:
    if (best := plainest(game, planet, kinds)) is None:
        raise InfeasibleError(f"{game.name} has no {noun} that works on {planet.name}. Choose another `generator`.")
    return best


def _notes(game: Game, planet: Planet, steps: dict[str, RecipeStep], inputs: dict[str, Fraction]) -> Iterator[str]:
    if planet.name != HOME:
        yield f"For {planet.name}."
    if HEATING in steps:
        yield (
            f"The reactors can give {wattage(_heat_of_reactors(game, steps[HEATING]))} of heat, "
            "and burn their fuel whatever the load."
        )
    if STORING in steps:
        yield "The load is carried from the first morning on, when the accumulators may be empty."
    pumps = [pump for pump in game.pumps.values() if pump.type == "offshore-pump"]
    for fluid in (item for item in inputs if game.items[item].fluid):
        if fluid not in planet.resources:
            yield f"Not pumped on {planet.name}, so you must bring: {fluid}."
        elif pumps:
            count = math.ceil(inputs[fluid] / (exact(pumps[0].per_tick) * _TICKS))
            yield f"The {fluid} takes {count} {pumps[0].name}{'s' * (count > 1)}."
