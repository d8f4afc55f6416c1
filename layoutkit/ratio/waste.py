"""Destroys what sorting scrap leaves over, by recycling it until nothing is left."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction

from layoutkit.game.pack import Game
from layoutkit.game.recycling import FEW_PRODUCTS, is_recycler, recycling_chain
from layoutkit.model.ratios import RecipeStep
from layoutkit.ratio.equip import machines_for, one_machine
from layoutkit.ratio.lp import Column, minimise
from layoutkit.ratio.problem import RatioProblem


def sorting_step(game: Game, steps: Iterable[RecipeStep], inputs: Collection[str]) -> RecipeStep | None:
    """The recyclers that turn an input into many products. Of several, those with the most."""
    sorting = (
        step
        for step in steps
        if is_recycler(game.machines[step.machine]) and len(step.products) > FEW_PRODUCTS
        if all(item in inputs for item in step.ingredients)
    )
    return max(sorting, key=lambda step: len(step.products), default=None)


def destroyers(game: Game, problem: RatioProblem, sorting: RecipeStep | None) -> dict[str, RecipeStep]:
    """One recycler for each item that comes of the sorting, by item. Empty unless all of them may run."""
    chain = sorting and recycling_chain(game, game.machines[sorting.machine], sorting.products)
    allowed = problem.only_recipes
    if not chain or (allowed is not None and any(recipe.name not in allowed for recipe in chain.values())):
        return {}
    return {
        item: one_machine(game, problem, recipe, machines_for(game, problem, recipe)[0], None)
        for item, recipe in chain.items()
    }


def machines_to_destroy(steps: Mapping[str, RecipeStep], waste: Mapping[str, Fraction]) -> dict[str, Fraction]:
    """By recipe. `steps` are the `destroyers`."""
    columns = {
        s.recipe: Column(1, {item: -s.net(item) for item in (*s.ingredients, *s.products)}) for s in steps.values()
    }
    return (minimise(columns, waste) or {}) if waste else {}
