"""Why a request has no balance."""

from collections.abc import Sequence
from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Planet
from layoutkit.game.quality import plain
from layoutkit.model.errors import InfeasibleError, InputError, LayoutkitError, NotResearchedError
from layoutkit.model.quantity import figure
from layoutkit.ratio.balance import best_balance
from layoutkit.ratio.menu import Bar, Menu, menu_for
from layoutkit.ratio.problem import RatioProblem

_CAUSES_SHOWN = 3


def why_infeasible(game: Game, problem: RatioProblem, menus: Sequence[Menu]) -> LayoutkitError:
    """Lifts the request's limits one at a time, and blames the first whose lifting helps."""
    # The planet that is least to blame has the most useful complaint.
    menu = min(menus, key=lambda menu: sum(not bar.refused for _, _, bar in _causes(game, problem, menu)))
    targets = ", ".join(problem.targets)
    unlimited = replace(problem, supply={})
    if problem.supply and (balance := best_balance(menu, unlimited)):
        short = {i: rate for i, rate in balance.inputs.items() if rate > float(problem.supply.get(i, rate + 1))}
        needs = ", ".join(
            f"{figure(short[i])}/min of {i} (supplied: {figure(float(problem.supply[i]))})" for i in short
        )
        return InfeasibleError(
            f"{targets} needs {needs}. Supply more, or leave out the rate to get the most that it allows.", tuple(short)
        )
    if problem.surplus is not None and (balance := best_balance(menu, replace(unlimited, surplus=None))):
        stuck = tuple(item for item in balance.surplus if item not in problem.surplus)
        return InfeasibleError(
            f"Making {targets} also makes {' and '.join(stuck)}, which nothing uses up. "
            f"Add {'it' if len(stuck) == 1 else 'them'} to `surplus`, or add a target that takes the excess.",
            (*problem.targets, *stuck),
        )
    return _missing_source(game, problem, menu)


def _missing_source(game: Game, problem: RatioProblem, menu: Menu) -> LayoutkitError:
    lacking = _lacking(problem, menu) or list(problem.targets)
    causes = _causes(game, problem, menu)[:_CAUSES_SHOWN]
    if not causes:
        return InfeasibleError(
            f"The recipes for {', '.join(lacking)} only feed each other. Supply one of these through `inputs`.",
            tuple(lacking),
        )
    reasons = " ".join(f"{subject} {bar.reason}." for _, subject, bar in causes)
    suppliable = [item for item, _, _ in causes if item not in problem.targets]
    remedy = f"Supply {' and '.join(suppliable)} through `inputs`, or change" if suppliable else "Change"
    message = f"Cannot make {lacking[0]}. {reasons} {remedy} the request."
    if any(bar.refused for _, _, bar in causes):
        return InputError(message)
    kind = NotResearchedError if any(bar.locked for _, _, bar in causes) else InfeasibleError
    return kind(message, tuple(dict.fromkeys((lacking[0], *(item for item, _, _ in causes)))))


def _causes(game: Game, problem: RatioProblem, menu: Menu) -> list[tuple[str, str, Bar]]:
    """For each lacking item that is at fault itself: the item, the subject of a sentence and the rest of it."""
    causes = []
    for item in _lacking(problem, menu):
        recipes = [name for name in menu.barred if any(p.item == plain(item) for p in game.recipes[name].products)]
        homes = [planet.name for planet in game.planets.values() if item in planet.resources]
        if homes and item not in problem.targets:
            causes.append((item, item, Bar(f"is found on {' and '.join(homes)}, not on {menu.planet.name}")))
        elif recipes:
            name = item if item in recipes else recipes[0]
            causes.append((item, f"The recipe {name}{f' for {item}' * (name != item)}", menu.barred[name]))
        elif not any(item in step.products for step in menu.steps.values()):
            causes.append((item, "No recipe", Bar(f"makes {item}, and it is not found on {menu.planet.name}")))
    return causes


def must_be_shipped(game: Game, problem: RatioProblem, planet: Planet) -> tuple[str, ...]:
    """The solid ingredients of the targets that this planet could not make even with every recipe allowed."""
    menu = menu_for(game, replace(problem, only_recipes=None, locked=frozenset()), planet)
    last_steps = (step for step in menu.steps.values() if step.products.keys() & problem.targets.keys())
    ingredients = {item for step in last_steps for item in step.ingredients} - problem.targets.keys()
    return tuple(item for item in _lacking(problem, menu) if item in ingredients and not game.items[item].fluid)


def _lacking(problem: RatioProblem, menu: Menu) -> list[str]:
    """The items that cannot be had, from the targets down their chains."""
    had = set(menu.prices)
    size = -1
    while size < len(had):
        size = len(had)
        for step in menu.steps.values():
            needs = (*step.ingredients, *step.fuel.keys() - menu.perishables)  # a starter stands in for such a fuel
            if all(item in had or step.net(item) >= 0 for item in needs):
                had |= {item for item in step.products if step.net(item) > 0}
    lacking = [item for item in problem.targets if item not in had]
    for item in lacking:  # grows
        for step in menu.steps.values():
            if item in step.products:
                lacking += [i for i in (*step.ingredients, *step.fuel) if i not in had and i not in lacking]
    return lacking
