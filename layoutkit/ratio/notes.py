"""What the user of some ratios must know or see to."""

from collections.abc import Collection, Iterator, Mapping

from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM, suits
from layoutkit.game.prototypes import Machine, Planet
from layoutkit.game.quality import plain
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.game.spoiling import burns_perishables, perishables
from layoutkit.model.quantity import figure
from layoutkit.model.ratios import RecipeStep
from layoutkit.ratio.equip import can_craft
from layoutkit.ratio.heating import heating_for, heating_note
from layoutkit.ratio.menu import HOME, Menu
from layoutkit.ratio.problem import RatioProblem


def notes_for(
    game: Game, problem: RatioProblem, menu: Menu, inputs: Collection[str], steps: Mapping[str, RecipeStep]
) -> Iterator[str]:
    planet = menu.planet
    if planet.name == PLATFORM:
        yield "For a space platform, which must bring the power. Collectors and thrusters are not planned."
    elif planet.name != HOME:
        yield f"For {planet.name}."
    if heating := heating_for(game, problem, planet, steps.values()):
        yield heating_note(problem, planet, heating)
    lacking = [item for item in inputs if item not in planet.resources and item not in problem.inputs]
    if raw := [item for item in lacking if item not in menu.goods]:
        yield f"Not mined or pumped on {planet.name}, so you must bring: {', '.join(raw)}."
    if goods := [item for item in lacking if item in menu.goods]:
        yield f"Not made from what {planet.name} has, so you must import: {', '.join(goods)}."
    if spoiling := [item for item in inputs if item in menu.perishables]:
        yield f"Bring {' and '.join(spoiling)} fresh, since products inherit their ingredients' age."
    if problem.one_loop and any(step.quality_chance for step in steps.values()):
        yield "Qualities come by chance, so the rate is a mean. The ports with no rate give what is left over."
    yield from _rocket_notes(game, steps)
    used = {step.machine for step in steps.values()}
    for name in problem.named_machines:
        if name not in used:
            yield f"No {name} is used: {_why_unused(game, game.machines[name], planet, steps)}."
    for recipe, choice in problem.recipes.items():
        if choice.machine and plain(recipe) not in map(plain, steps):
            yield f"No {choice.machine} runs {recipe}: that recipe is not among those chosen."


def _rocket_notes(game: Game, steps: Mapping[str, RecipeStep]) -> Iterator[str]:
    silos = {name: silo for name, step in steps.items() if (silo := game.machines[step.machine]).parts_per_rocket}
    for silo in {silo.name: silo for name, silo in silos.items() if not game.recipes[plain(name)].set_as}.values():
        yield (
            f"A silo launches at most once in {figure(round(silo.launch_seconds))} s, "
            "and keeps its rate only while its rockets are launched as soon as they are ready."
        )
    if any(game.machines[step.machine].type == LANDING_PAD for step in steps.values()):
        yield "The silos launch by themselves. A surface can have only one landing pad, so take down any other."
    elif any(game.recipes[plain(name)].set_as for name in silos):
        yield "The silos launch by themselves. Build a landing pad for what they give, and keep it unloaded."


def _why_unused(game: Game, machine: Machine, planet: Planet, steps: Mapping[str, RecipeStep]) -> str:
    able = [step for name, step in steps.items() if can_craft(game, machine, game.recipes[plain(name)])]
    if machine.energy.source == "other":
        return "it runs on neither electricity nor solid fuel"
    if not suits(planet, machine.surface_conditions):
        return f"it cannot stand on {planet.name}"
    if able and burns_perishables(game, machine) and not perishables(game, planet.resources):
        return f"its fuel spoils, and cannot be made on {planet.name}. List it, or what it is made of, under `inputs`"
    if able:
        return f"the {able[0].machine} comes before it for {able[0].recipe}"
    return "it crafts none of the recipes chosen. To force others, list them in `only_recipes`"
