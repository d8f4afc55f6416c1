"""What keeps a factory from freezing."""

from collections.abc import Iterable
from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.game.platform import suits
from layoutkit.game.prototypes import Planet
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.quantity import figure, wattage
from layoutkit.model.ratios import Heating, RecipeStep
from layoutkit.ratio.burners import burnt, plainest
from layoutkit.ratio.equip import fuels_of
from layoutkit.ratio.problem import RatioProblem


def heating_for(game: Game, problem: RatioProblem, planet: Planet, steps: Iterable[RecipeStep]) -> Heating | None:
    watts = sum(step.whole_count * game.entities[step.machine].heating_watts for step in steps)
    if not planet.freezes:
        return None
    # A reactor whose fuel leaves something behind would need a way out for that.
    towers = (
        kind for kind in game.reactors.values() if any(not game.items[f].burnt_result for f in fuels_of(game, kind))
    )
    tower = plainest(game, planet, towers)
    if tower is None or tower.heat is None:
        raise InfeasibleError(
            f"Things freeze on {planet.name}, and {game.name} has no heating tower. Choose another `planet`."
        )
    fuels = fuels_of(game, tower)
    local = [fuel for fuel in fuels if fuel in problem.inputs] or sorted(_made_on(game, planet).intersection(fuels))
    richest = max(local, key=lambda fuel: game.items[fuel].fuel_joules, default=None)
    ((fuel, rate),) = burnt(game, replace(problem, fuel=problem.fuel or richest), tower, tower.heat.watts).items()
    return Heating(machine_watts=watts, tower=tower.name, tower_watts=tower.heat.watts, fuel=fuel, fuel_per_minute=rate)


def heating_note(problem: RatioProblem, planet: Planet, heating: Heating) -> str:
    source = "It comes in at a port."
    if problem.heating == "tower":
        fuel = f"{figure(heating.fuel_per_minute)} {heating.fuel} a minute"
        source = f"A {heating.tower} gives {wattage(heating.tower_watts)}, and burns {fuel} whatever the need."
    need = f"the machines take {wattage(heating.machine_watts)} of heat, and belts, pipes and inserters more"
    return f"Things freeze on {planet.name}: {need}. {source}"


def _made_on(game: Game, planet: Planet) -> set[str]:
    """From its own resources alone."""
    recipes = [r for r in game.recipes.values() if not r.hidden and suits(planet, r.surface_conditions)]
    made = set(planet.resources)
    while new := {p.item for r in recipes if all(a.item in made for a in r.ingredients) for p in r.products} - made:
        made |= new
    return made
