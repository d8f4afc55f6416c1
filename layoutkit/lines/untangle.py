"""Recipes with many solid products, where no recycling line can sort them: without tunnels, say, or in a mod.

Such a machine stops for whichever product backs up, while the users of that one may be waiting for another. So each
machine is there for one product alone, and all the rest leaves. That takes more machines than the ratios do.
"""

from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.game.recycling import FEW_PRODUCTS
from layoutkit.lines.flowsheet import FactorySection
from layoutkit.model.errors import InfeasibleError
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve


def untangled(game: Game, production: RatioProblem, section: FactorySection) -> FactorySection:
    steps = section.ratios.machines
    joint = {
        name: step
        for name, step in steps.items()
        if len(step.products) > 1 and not any(game.items[item].fluid or step.taken(item) for item in step.products)
    }
    if all(len(step.products) <= FEW_PRODUCTS for step in joint.values()):
        return section
    origins = {f"{name} for {item}": (name, item) for name, step in joint.items() for item in step.products}
    changed = replace(
        production,
        targets={item: float(rate) for item, rate in section.ratios.targets.items()},
        inputs=tuple(section.ratios.inputs),
        planet=section.ratios.planet,
        only_recipes=(*(name for name in steps if name not in joint), *origins),
        recipes=dict(production.recipes)
        | {new: production.recipes[old] for new, (old, _) in origins.items() if old in production.recipes},
        recipe_productivity=dict(production.recipe_productivity)
        | {new: production.recipe_productivity.get(old, 0) for new, (old, _) in origins.items()},
    )
    game = _with_single_products(game, origins)
    ratios = solve(game, changed)
    actual = ratios if section.actual is section.ratios else solve(game, replace(changed, targets=section.targets))
    machines, rests = dict(ratios.machines), {}
    for name in (name for name in ratios.machines if name in origins):
        recipe, kept = origins[name]
        machines[name] = machines[name].model_copy(update={"recipe": recipe})
        rests[name] = {item: float(rate) for item, rate in joint[recipe].products.items() if item != kept}
        _require_allowed(production, recipe, rests[name])
    return replace(section, ratios=ratios.model_copy(update={"machines": machines}), actual=actual, rests=rests)


def _with_single_products(game: Game, origins: dict[str, tuple[str, str]]) -> Game:
    recipes = dict(game.recipes)
    for name, (origin, item) in origins.items():
        products = tuple(product for product in recipes[origin].products if product.item == item)
        recipes[name] = recipes[origin].model_copy(update={"name": name, "products": products, "hidden": True})
    return Game.model_validate({field: getattr(game, field) for field in Game.model_fields} | {"recipes": recipes})


def _require_allowed(production: RatioProblem, recipe: str, rest: dict[str, float]) -> None:
    if production.surplus is not None and (barred := tuple(item for item in rest if item not in production.surplus)):
        raise InfeasibleError(
            f"{recipe} jams unless what it makes beside one product can leave. Add {', '.join(barred)} to `surplus`.",
            barred,
        )
