"""Solves a ratio problem."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Planet
from layoutkit.game.quality import plain
from layoutkit.game.spoiling import hatching, perishables
from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.quantity import exact
from layoutkit.model.ratios import ItemFlow, Ratios, RecipeStep
from layoutkit.model.request import MAX_MACHINES
from layoutkit.ratio.balance import Balance, best_balance, greatest_scale
from layoutkit.ratio.explain import must_be_shipped, why_infeasible
from layoutkit.ratio.heating import heating_for
from layoutkit.ratio.menu import HOME, Menu, menu_for
from layoutkit.ratio.notes import notes_for
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.upcycling import by_recipe_and_quality, mixes_qualities, quality_menu
from layoutkit.ratio.waste import machines_to_destroy, sorting_step


def solve(game: Game, problem: RatioProblem) -> Ratios:
    """The machines and flows.

    Raises InfeasibleError with the items that clash, or InputError for a refused mechanic or too large a factory.
    """
    menu, balance = _balanced(game, problem)
    counts, destroyed = dict(balance.counts), _waste(game, problem, menu, balance)
    for name, count in machines_to_destroy(menu.destroyers, destroyed).items():
        counts[name] = counts.get(name, 0) + count
    known = {step.recipe: step for step in menu.destroyers.values()} | dict(menu.steps)
    running = {name: known[name].model_copy(update={"count": count}) for name, count in counts.items()}
    running = by_recipe_and_quality(running) if menu.mixes_qualities else running
    steps = _producers_first(running, (*problem.targets, *balance.surplus))
    flows = _flows(game, problem, balance, steps.values())
    ratios = Ratios(
        game=game.name,
        planet=menu.planet.name,
        targets={item: exact(rate) for item, rate in problem.targets.items()},
        machines=steps,
        inputs=dict(balance.inputs),
        surplus={item: rate for item, rate in balance.surplus.items() if item not in destroyed},
        destroyed=destroyed,
        belt=problem.belt,
        belt_stack=problem.belt_stack,
        flows=flows,
        perishables=tuple(perishables(game, flows)) if steps else (),
        heating=heating_for(game, problem, menu.planet, steps.values()),
        notes=tuple(notes_for(game, problem, menu, balance.inputs, steps)),
    )
    _refuse_too_large(ratios)
    return ratios


def _waste(game: Game, problem: RatioProblem, menu: Menu, balance: Balance) -> dict[str, Fraction]:
    """What sorting scrap leaves over is destroyed, unless the request lists it as surplus."""
    if problem.surplus is None and not sorting_step(game, map(menu.steps.__getitem__, balance.counts), balance.inputs):
        return {}
    kept = problem.surplus or ()
    return {item: rate for item, rate in balance.surplus.items() if item in menu.destroyers and item not in kept}


def most_from_supply(game: Game, problem: RatioProblem) -> Fraction:
    """The largest multiple of the targets that the request's supply allows."""
    menu, usual = _balanced(game, replace(problem, supply={}))
    return greatest_scale(menu, problem, usual)


def _balanced(game: Game, problem: RatioProblem) -> tuple[Menu, Balance]:
    """Where no planet is named: at home if that takes nothing from other planets, else where it is least trouble."""
    minable = {item for planet in game.planets.values() for item in planet.resources}
    menus, found = [], []
    for planet in _planets(game, problem):
        menu = (quality_menu if mixes_qualities(game, problem) else menu_for)(game, problem, planet)
        menus.append(menu)
        if balance := best_balance(menu, problem):
            if planet.name == HOME and not (minable | menu.goods) & menu.foreign & balance.inputs.keys():
                return menu, balance
            found.append((menu, balance))
    if found:
        return min(found, key=lambda pair: _trouble(*pair))
    if not (problem.imports or mixes_qualities(game, problem)):
        needs = ((must_be_shipped(game, problem, home), home.name) for home in _homes(problem, menus))
        # Eggs travel badly, so what is made of them imports its ingredients only where nothing else will do.
        for imports, home in sorted(needs, key=lambda need: len(need[0])):
            if imports and hatching(game, (*imports, *problem.inputs, *problem.supply)):
                with suppress(InfeasibleError):
                    return _balanced(game, replace(problem, planet=home, imports=imports))
    raise why_infeasible(game, problem, menus)


def _homes(problem: RatioProblem, menus: Iterable[Menu]) -> list[Planet]:
    """The planets on which a recipe for each target can run."""
    made = ((menu.planet, {item for step in menu.steps.values() for item in step.products}) for menu in menus)
    return [planet for planet, items in made if items >= problem.targets.keys()]


def _trouble(menu: Menu, balance: Balance) -> tuple[bool, int, bool, int]:
    """A planet on which machines freeze comes last, since it needs heating. Before it come one on which more
    spoils, and one that needs a second factory elsewhere.
    """
    shipped = menu.foreign & balance.inputs.keys()
    abroad = menu.planet.name != HOME
    effort = len(balance.counts) + len(balance.surplus) + 3 * len(shipped) + 5 * abroad
    steps = (menu.steps[name] for name in balance.counts)
    spoiling = sum(not menu.perishables.isdisjoint((*s.ingredients, *s.fuel, *s.products)) for s in steps)
    return menu.planet.freezes, spoiling + 3 * len(shipped & menu.perishables), bool(shipped & menu.goods), effort


def _planets(game: Game, problem: RatioProblem) -> list[Planet]:
    if problem.planet:
        return [game.planets[problem.planet]]
    return sorted(game.planets.values(), key=lambda planet: (planet.name != HOME, planet.freezes, planet.name))


def _producers_first(steps: Mapping[str, RecipeStep], wanted: Iterable[str]) -> dict[str, RecipeStep]:
    ordered: dict[str, RecipeStep] = {}
    seen: set[str] = set()

    def visit(item: str) -> None:
        for name, step in steps.items():
            if item in step.products and name not in seen:
                seen.add(name)
                for ingredient in (*step.ingredients, *step.fuel):
                    visit(ingredient)
                ordered[name] = step

    for item in wanted:
        visit(item)
    return {**ordered, **steps}


def _flows(game: Game, problem: RatioProblem, balance: Balance, steps: Iterable[RecipeStep]) -> dict[str, ItemFlow]:
    totals = dict(balance.inputs)
    for step in steps:
        for item, rate in step.products.items():
            totals[item] = totals.get(item, 0) + rate * step.count
    lane = exact(game.belts[problem.belt].lane_per_minute)
    return {
        item: ItemFlow(per_minute=rate)
        if game.items[plain(item)].fluid or game.items[plain(item)].stays
        else _on_belts(rate, lane * min(problem.belt_stack, game.items[plain(item)].stack_size))
        for item, rate in totals.items()
    }


def _on_belts(rate: Fraction, lane: Fraction) -> ItemFlow:
    return ItemFlow(per_minute=rate, belts=rate / lane / 2, lanes=math.ceil(rate / lane))


def _refuse_too_large(ratios: Ratios) -> None:
    lanes = sum(flow.lanes or 0 for flow in ratios.flows.values())
    for count, what in ((ratios.machine_count, "machines"), (lanes, "lanes of belt")):
        if count > MAX_MACHINES:
            raise InputError(
                f"This factory needs {count:,} {what}, and the limit is {MAX_MACHINES:,}. "
                "Lower the rate, use faster machines and modules, or plan a part of it and build that several times."
            )
