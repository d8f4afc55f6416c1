"""Machines and ports that a section does not need today, but would after a blocked output or more research.

A recipe with several fluids stops when any of them backs up, so a change in what is drawn needs somewhere to go.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from layoutkit.game.pack import Game
from layoutkit.game.platform import with_platform
from layoutkit.lines.flowsheet import FactorySection
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.ratios import Ratios
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve


def with_reserves(game: Game, production: RatioProblem, section: FactorySection) -> FactorySection:
    """Sized for the most that each recipe does in any of those cases."""
    ratios = section.ratios
    joint = (step for step in ratios.machines.values() if len(step.products) > 1)
    if section.feeders or section.rests or not any(game.items[item].fluid for step in joint for item in step.products):
        return section
    targets = {item: float(rate) for item, rate in ratios.targets.items()}
    today = replace(
        production, targets=targets, planet=ratios.planet, supply={}, inputs=(*production.inputs, *ratios.inputs)
    )
    for case, may_vent in _cases(game, today, ratios):
        if other := _absorbing(game, case, ratios, may_vent=may_vent):
            ratios = covering(ratios, other)
    return replace(section, ratios=ratios)


def _cases(game: Game, today: RatioProblem, ratios: Ratios) -> Iterator[tuple[RatioProblem, bool]]:
    """Each with whether it deserves a new port. A blocked output does not: that port could be blocked as well."""
    for blocked in today.targets if len(today.targets) > 1 else ():
        yield replace(today, targets={item: rate for item, rate in today.targets.items() if item != blocked}), False
    recipes = (game.recipes[step.recipe] for step in ratios.machines.values())
    top = {recipe.name: recipe.max_productivity for recipe in recipes if recipe.productivity_per_level}
    for researched in [*({name: bonus} for name, bonus in top.items()), *([top] if len(top) > 1 else [])]:
        yield replace(today, recipe_productivity={**today.recipe_productivity, **researched}), True


def _absorbing(game: Game, case: RatioProblem, ratios: Ratios, *, may_vent: bool) -> Ratios | None:
    """With the recipes at hand, or else with more recipes for the same solid inputs, or else with more surplus."""
    closed, at_hand = (
        replace(case, surplus=tuple(ratios.surplus)),
        tuple(step.recipe for step in ratios.machines.values()),
    )
    vented = [replace(case, only_recipes=at_hand)] if may_vent else []
    pumped = [item for item in with_platform(game).planets[ratios.planet].resources if game.items[item].fluid]
    for problem in (replace(closed, only_recipes=at_hand), closed, *vented):
        with suppress(InputError, NoSolutionError):
            other = solve(game, problem)
            if all(item in ratios.inputs or item in pumped for item in other.inputs):
                return other
    return None


def covering(ratios: Ratios, other: Ratios) -> Ratios:
    """Enough for either."""
    machines = dict(ratios.machines)
    for name, step in other.machines.items():
        known = machines.get(name, step)
        machines[name] = known.model_copy(update={"count": max(known.count, step.count)})
    inputs, surplus = _greater(ratios.inputs, other.inputs), _greater(ratios.surplus, other.surplus)
    return ratios.model_copy(update={"machines": machines, "inputs": inputs, "surplus": surplus})


def _greater(a: dict[str, Fraction], b: dict[str, Fraction]) -> dict[str, Fraction]:
    return {item: max(a.get(item, Fraction(0)), b.get(item, Fraction(0))) for item in a | b}
