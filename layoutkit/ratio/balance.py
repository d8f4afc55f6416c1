"""Chooses among the recipes of a menu, and balances them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from layoutkit.game.platform import PLATFORM
from layoutkit.model.errors import InputError
from layoutkit.model.quantity import exact
from layoutkit.ratio.lp import Column, minimise
from layoutkit.ratio.menu import Menu
from layoutkit.ratio.problem import RatioProblem

# In ores a minute. It only breaks ties, so that nothing is crafted without need.
_MACHINE_PRICE = 1e-3
_CHUNKS_FOR_SIMPLICITY = 2  # times the least


@dataclass(frozen=True, slots=True)
class Balance:
    counts: Mapping[str, Fraction]  # machines, by recipe
    inputs: Mapping[str, Fraction]
    surplus: Mapping[str, Fraction]


def best_balance(menu: Menu, problem: RatioProblem) -> Balance | None:
    """The balance that takes the least raw resources, unless another has no surplus or is simpler."""
    best = cheapest(menu, problem, _with_waste(menu, problem.surplus))
    if best is None or menu.mixes_qualities:  # a surplus of a better quality is no waste to be avoided
        return best
    # No alternative may lean on something from off the planet that the cheapest does without.
    menu = replace(menu, prices={i: p for i, p in menu.prices.items() if i not in menu.foreign or i in best.inputs})
    if nearer := _with_nearest_fuel(menu, best):
        menu, best = nearer, cheapest(nearer, problem, _with_waste(menu, problem.surplus)) or best
    if problem.tier == "early" or not problem.circuits:
        # By-products need valves, and so circuits.
        simple = replace(menu, steps={name: step for name, step in menu.steps.items() if len(step.products) == 1})
        best = _if_no_worse(cheapest(simple, problem, ()), best, problem)
    if menu.planet.name == PLATFORM:
        best = _without_joint_products(menu, problem, best)
    if best.surplus:
        best = _if_no_worse(cheapest(menu, problem, ()), best, problem)
    return best


def _with_nearest_fuel(menu: Menu, best: Balance) -> Menu | None:
    """A fuel that spoils must be made all the time, so by the shortest chain. Breeding keeps any chain moving."""
    running = [menu.steps[name] for name in best.counts]
    fuels = menu.perishables & {item for step in running for item in step.fuel}
    if not fuels or any(fuels & s.ingredients.keys() and s.products.keys() & s.ingredients for s in running):
        return None
    had = set(menu.prices)
    while ready := [s for s in menu.steps.values() if had >= s.ingredients.keys() and not had >= s.products.keys()]:
        if makers := [step for step in ready if fuels & step.products.keys()]:
            steps = {name: s for name, s in menu.steps.items() if s in makers or fuels.isdisjoint(s.products)}
            return replace(menu, steps=steps)
        had.update(item for step in ready for item in step.products)
    return None


def _with_waste(menu: Menu, surplus: Collection[str] | None) -> Collection[str] | None:
    """What can be destroyed may be left over too."""
    return None if surplus is None else (*surplus, *menu.destroyers)


def _without_joint_products(menu: Menu, problem: RatioProblem, best: Balance) -> Balance:
    """Chunks are cheap, and a machine with two products ties the rest of a platform to both."""
    single = {name: step for name, step in menu.steps.items() if len(step.products.keys() - step.ingredients) <= 1}
    simple = cheapest(replace(menu, steps=single), problem, ())
    if simple is None or sum(simple.inputs.values()) > _CHUNKS_FOR_SIMPLICITY * sum(best.inputs.values()):
        return best
    return _if_no_worse(simple, best, problem)


def _if_no_worse(other: Balance | None, best: Balance, problem: RatioProblem) -> Balance:
    """`other`, if it exists and uses what the user supplies as `best` does."""
    if other is None or any(item in best.inputs and item not in other.inputs for item in problem.inputs):
        return best
    return other


def cheapest(menu: Menu, problem: RatioProblem, surplus: Collection[str] | None) -> Balance | None:
    """`surplus` lists what may leave; None allows anything."""
    targets = {item: exact(rate) for item, rate in problem.targets.items()}
    values = minimise(_columns(menu, problem, surplus), targets | _limits(problem))
    if values is None:
        return None
    counts, inputs, leaving = (
        {name: value for (kind, name), value in values.items() if kind == wanted} for wanted in ("run", "in", "out")
    )
    return Balance(counts, inputs, leaving)


def greatest_scale(menu: Menu, problem: RatioProblem, usual: Balance) -> Fraction:
    """The largest multiple of the targets that the supply allows. `usual` is their balance with no limits."""
    # Inputs that the usual balance does without could stand in for the supply, and then nothing would limit it.
    menu = replace(menu, prices={i: p for i, p in menu.prices.items() if i in usual.inputs or i in problem.supply})
    surplus = usual.surplus if problem.surplus is None else (*problem.surplus, *menu.destroyers)
    columns = {key: Column(0, column.rows) for key, column in _columns(menu, problem, surplus).items()}
    columns["scale", ""] = Column(-1, {item: -exact(rate) for item, rate in problem.targets.items()})
    values = minimise(columns, _limits(problem))
    if values is None or ("scale", "") not in values:
        raise InputError(
            f"The supply of {', '.join(problem.supply)} sets no limit on {', '.join(problem.targets)}, which takes "
            f"{', '.join(usual.inputs)}. Limit one of those, or give a rate."
        )
    return values["scale", ""]


def _columns(menu: Menu, problem: RatioProblem, surplus: Collection[str] | None) -> dict[tuple[str, str], Column]:
    one = Fraction(1)
    columns = {
        ("run", name): Column(_MACHINE_PRICE, {i: step.net(i) for i in (*step.ingredients, *step.fuel, *step.products)})
        for name, step in menu.steps.items()
    }
    for item, price in menu.prices.items():
        columns["in", item] = Column(price, {item: one} | ({_limit_row(item): one} if item in problem.supply else {}))
    for item in problem.supply:
        columns["unused", item] = Column(0, {_limit_row(item): one})
    for step in menu.steps.values():
        for item in step.products:
            if surplus is None or item in surplus:
                columns["out", item] = Column(0, {item: -one})
    return columns


def _limits(problem: RatioProblem) -> dict[str, Fraction]:
    return {_limit_row(item): exact(float(rate)) for item, rate in problem.supply.items()}


def _limit_row(item: str) -> str:
    return f"supply of {item}"
