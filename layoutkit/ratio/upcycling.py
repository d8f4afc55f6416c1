"""Items of a higher quality. Each recipe of a menu runs at every quality, with recyclers to close the loops.

A loop is linear, so the same programme that balances any factory also picks the modules of each machine.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Machine, Planet, Recipe
from layoutkit.game.quality import plain, qualified, quality_ladder, quality_of
from layoutkit.game.recycling import is_recycler, recycling_recipes
from layoutkit.model.errors import InputError
from layoutkit.model.ratios import RecipeStep
from layoutkit.model.request import RecipeChoice
from layoutkit.ratio.balance import best_balance
from layoutkit.ratio.equip import accepts_module, one_machine
from layoutkit.ratio.menu import Bar, Menu, machine_or_bar, menu_for, prices_at_hand, supplied_price
from layoutkit.ratio.problem import RatioProblem

_NEXT_STEP = Fraction(1, 10)  # the chance that a craft which has risen one quality rises again
_MOST_KINDS = 4  # of module to choose among


def mixes_qualities(game: Game, problem: RatioProblem) -> bool:
    items = (*problem.targets, *problem.inputs)
    return any(item != plain(item) for item in items) or _has_quality_modules(game, problem)


def quality_menu(game: Game, problem: RatioProblem, planet: Planet) -> Menu:
    """Steps are named like `iron-gear-wheel@rare #2`, with the number of their mix of modules."""
    normal = replace(
        problem,
        targets=dict.fromkeys(map(plain, problem.targets), 1),
        inputs=tuple(item for item in problem.inputs if item == plain(item)),
        surplus=problem.surplus and tuple(map(plain, problem.surplus)),
        recipes={name: choice for name, choice in problem.recipes.items() if name == plain(name)},
    )
    _require_a_source(game, problem)
    menu = menu_for(game, normal, planet)
    crafts = {name: (game.machines[step.machine], next(iter(step.fuel), None)) for name, step in menu.steps.items()}
    upcycles = any(item != plain(item) for item in problem.targets)
    for recipe in _loop_recipes(game, normal, menu) if upcycles else ():
        if recipe.name not in crafts and not isinstance(machine := machine_or_bar(game, normal, planet, recipe), Bar):
            crafts[recipe.name] = machine, None
    ladder = quality_ladder(game)
    ladder = ladder[: ladder.index(problem.max_quality) + 1]
    steps = {}
    for name, (preferred, fuel) in crafts.items():
        recipe = game.recipes[name]
        takes_items = any(not game.items[amount.item].fluid for amount in recipe.ingredients)
        for rung, quality in enumerate(ladder if takes_items else ladder[:1]):
            choice = problem.recipes.get(f"{name}@{quality}") or problem.recipes.get(name) or RecipeChoice()
            machine = game.machines[choice.machine] if choice.machine else preferred
            options = _in_one_loop if problem.one_loop else _mixes
            mixes = options(game, normal, recipe, machine) if upcycles and choice.modules is None else [choice.modules]
            for number, modules in enumerate(mixes, 1):
                equipped = replace(normal, recipes={name: choice.model_copy(update={"modules": modules})})
                step = one_machine(game, equipped, recipe, machine, fuel)
                steps[f"{name}@{quality} #{number}"] = _at_quality(game, step, ladder[rung:])
    supplied = {item: supplied_price(game, plain(item)) for item in problem.inputs if item != plain(item)}
    # A loop makes everything dear, but that is no reason to import what the normal item does without.
    usual = best_balance(menu, replace(normal, surplus=None, supply={})) if menu.foreign & menu.prices.keys() else None
    prices = {i: price for i, price in menu.prices.items() if not usual or i not in menu.foreign or i in usual.inputs}
    prices |= prices_at_hand(game, normal, planet) if upcycles else {}
    return replace(menu, prices=prices | supplied, steps=steps, destroyers={}, mixes_qualities=True)


def by_recipe_and_quality(steps: Mapping[str, RecipeStep]) -> dict[str, RecipeStep]:
    """The steps of a `quality_menu` that run. Only where two mixes share the work does one keep its number."""
    named: dict[str, RecipeStep] = {}
    for key, step in steps.items():
        name = qualified(step.recipe, step.quality)
        named[key if name in named else name] = step
    return named


def _has_quality_modules(game: Game, problem: RatioProblem) -> bool:
    lists = (problem.modules, *(choice.modules or () for choice in problem.recipes.values()))
    return any(game.modules[name].effect.quality > 0 for modules in lists for name in _kinds(modules))


def _require_a_source(game: Game, problem: RatioProblem) -> None:
    lacking = {quality_of(item) for item in problem.targets if item != plain(item)} - {*map(quality_of, problem.inputs)}
    if lacking and not _has_quality_modules(game, problem):
        raise InputError(
            f"Only quality modules make {min(lacking)} items from others. Allow some, as with "
            '`modules` set to "quality 3, prod 3", or supply the ingredients at that quality.'
        )


def _loop_recipes(game: Game, problem: RatioProblem, menu: Menu) -> Iterator[Recipe]:
    """Recycling for every item in the menu, and what turns raw items into a raw target, as reprocessing does."""
    flowing = (item for step in menu.steps.values() for item in (*step.ingredients, *step.products))
    items = dict.fromkeys((*problem.targets, *(() if problem.one_loop else flowing)))
    for recycler in filter(is_recycler, game.machines.values()):
        recipes = recycling_recipes(game, recycler)
        yield from (recipes[item] for item in items if item in recipes)
    raw = {*menu.planet.resources, *problem.inputs}
    for recipe in () if problem.one_loop else game.recipes.values():
        taken, made = ({amount.item for amount in amounts} for amounts in (recipe.ingredients, recipe.products))
        if not recipe.hidden and taken | made <= raw and not made.isdisjoint(problem.targets):
            yield recipe


def _kinds(modules: Iterable[str] | str) -> list[str]:
    return [modules] if isinstance(modules, str) else list(dict.fromkeys(modules))


def _mixes(game: Game, problem: RatioProblem, recipe: Recipe, machine: Machine) -> list[tuple[str, ...]]:
    """Every way to fill a machine with the kinds of module in the request, and none at all."""
    if len(kinds := _kinds(problem.modules)) > _MOST_KINDS:
        raise InputError(
            f"`modules` has {len(kinds)} kinds to choose among, and the limit is {_MOST_KINDS}. List fewer."
        )
    fitting = [name for name in kinds if accepts_module(machine, game.modules[name], recipe)]
    return list(dict.fromkeys([*combinations_with_replacement(fitting, machine.module_slots), ()]))


def _in_one_loop(game: Game, problem: RatioProblem, recipe: Recipe, machine: Machine) -> list[tuple[str, ...]]:
    """A target's crafters may have any mix, its recyclers the best for quality, and other machines none for it."""

    def chance(modules: tuple[str, ...]) -> float:
        return sum(max(game.modules[name].effect.quality, 0) for name in modules)

    mixes = _mixes(game, problem, recipe, machine)
    if is_recycler(machine) and recipe.ingredients[0].item in problem.targets:
        return [max(mixes, key=chance)]
    makes_target = any(product.item in problem.targets for product in recipe.products)
    return [modules for modules in mixes if makes_target or not chance(modules)]


def _at_quality(game: Game, step: RecipeStep, ladder: list[str]) -> RecipeStep:
    """`ladder` begins at the recipe's quality. The highest that is researched keeps what would have risen further."""
    reached = [Fraction(1), *(step.quality_chance * _NEXT_STEP**rung for rung in range(len(ladder) - 1)), Fraction(0)]
    shares = {quality: reached[rung] - reached[rung + 1] for rung, quality in enumerate(ladder)}

    def spread(rates: Mapping[str, Fraction], shares: Mapping[str, Fraction]) -> dict[str, Fraction]:
        solids = {item: rate for item, rate in rates.items() if not (game.items[item].fluid or game.items[item].stays)}
        graded = {qualified(i, q): rate * share for i, rate in solids.items() for q, share in shares.items() if share}
        return {item: rate for item, rate in rates.items() if item not in solids} | graded

    ingredients, products = spread(step.ingredients, {ladder[0]: Fraction(1)}), spread(step.products, shares)
    return step.model_copy(update={"quality": ladder[0], "ingredients": ingredients, "products": products})
