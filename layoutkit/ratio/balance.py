"""Chooses among the recipes of a menu, and balances them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from layoutkit.model.errors import InputError
from layoutkit.model.quantity import exact
from layoutkit.model.request import Request
from layoutkit.ratio.lp import Column, minimise
from layoutkit.ratio.menu import Menu

# In ores a minute. It only breaks ties, so that nothing is crafted without need.
_MACHINE_PRICE = 1e-3


@dataclass(frozen=True, slots=True)
class Balance:
    counts: Mapping[str, Fraction]  # machines, by recipe
    inputs: Mapping[str, Fraction]
    surplus: Mapping[str, Fraction]


def best_balance(menu: Menu, request: Request) -> Balance | None:
    """The balance that takes the least raw resources, unless another has no surplus or is simpler."""
    best = cheapest(menu, request, request.surplus)
    if best is None:
        return None
    # No alternative may lean on something from off the planet that the cheapest does without.
    menu = replace(menu, prices={i: p for i, p in menu.prices.items() if i not in menu.foreign or i in best.inputs})
    if request.tier == "early" or not request.circuits:
        # By-products need valves, and so circuits.
        simple = replace(menu, steps={name: step for name, step in menu.steps.items() if len(step.products) == 1})
        best = _if_no_worse(cheapest(simple, request, ()), best, request)
    if best.surplus:
        best = _if_no_worse(cheapest(menu, request, ()), best, request)
    return best


def _if_no_worse(other: Balance | None, best: Balance, request: Request) -> Balance:
    """`other`, if it exists and uses what the user supplies as `best` does."""
    if other is None or any(item in best.inputs and item not in other.inputs for item in request.inputs):
        return best
    return other


def cheapest(menu: Menu, request: Request, surplus: Collection[str] | None) -> Balance | None:
    """`surplus` lists what may leave; None allows anything."""
    targets = {item: exact(rate) for item, rate in request.targets.items()}
    values = minimise(_columns(menu, request, surplus), targets | _limits(request))
    if values is None:
        return None
    counts, inputs, leaving = (
        {name: value for (kind, name), value in values.items() if kind == wanted} for wanted in ("run", "in", "out")
    )
    return Balance(counts, inputs, leaving)


def greatest_scale(menu: Menu, request: Request, usual: Balance) -> Fraction:
    """The largest multiple of the targets that the supply allows. `usual` is their balance with no limits."""
    # Inputs that the usual balance does without could stand in for the supply, and then nothing would limit it.
    menu = replace(menu, prices={i: p for i, p in menu.prices.items() if i in usual.inputs or i in request.supply})
    surplus = usual.surplus if request.surplus is None else request.surplus
    columns = {key: Column(0, column.rows) for key, column in _columns(menu, request, surplus).items()}
    columns["scale", ""] = Column(-1, {item: -exact(rate) for item, rate in request.targets.items()})
    values = minimise(columns, _limits(request))
    if values is None or ("scale", "") not in values:
        raise InputError(
            f"The supply of {', '.join(request.supply)} sets no limit on {', '.join(request.targets)}, which takes "
            f"{', '.join(usual.inputs)}. Limit one of those, or give a rate."
        )
    return values["scale", ""]


def _columns(menu: Menu, request: Request, surplus: Collection[str] | None) -> dict[tuple[str, str], Column]:
    one = Fraction(1)
    columns = {
        ("run", name): Column(_MACHINE_PRICE, {i: step.net(i) for i in (*step.ingredients, *step.fuel, *step.products)})
        for name, step in menu.steps.items()
    }
    for item, price in menu.prices.items():
        columns["in", item] = Column(price, {item: one} | ({_limit_row(item): one} if item in request.supply else {}))
    for item in request.supply:
        columns["unused", item] = Column(0, {_limit_row(item): one})
    for step in menu.steps.values():
        for item in step.products:
            if surplus is None or item in surplus:
                columns["out", item] = Column(0, {item: -one})
    return columns


def _limits(request: Request) -> dict[str, Fraction]:
    return {_limit_row(item): exact(float(rate)) for item, rate in request.supply.items()}


def _limit_row(item: str) -> str:
    return f"supply of {item}"
