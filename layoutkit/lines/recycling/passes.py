"""What lies on the belt after each pass through recyclers, and after which passes each wanted item is sorted out.

All that is not sorted out goes through the next row of recyclers. Only once no item can come back as several may the
belt close into a loop: before that, a run of bad luck could fill the loop and lock it for good.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from layoutkit.game.prototypes import Recipe
from layoutkit.game.recycling import can_multiply
from layoutkit.lines.recycling.demand import Demand
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.quantity import exact, summed
from layoutkit.ratio.lp import Column, minimise

Sorter = tuple[int, str]
"""A pass, counted from 0, and the item that is sorted out after it."""

MOST_PASSES = 12
_LOOP_ROUNDS = 8  # after which hardly anything is left
_SCRAP_FOR_FEWER_SORTERS = 1.04  # of the least


@dataclass(frozen=True, slots=True)
class Passes:
    scrap: float  # a minute, with nothing to spare
    belts: tuple[Mapping[str, float], ...]  # after each pass: what one scrap has become, if none of it was sorted out
    sorters: tuple[Sorter, ...]


def plan_passes(demand: Demand, most_scrap: float) -> Passes:
    """With as few sorters as cost little more scrap, and no more than `most_scrap`."""
    belts = _belts(demand)
    sorters = [(number, item) for number, belt in enumerate(belts) for item in belt if item in demand.wanted]
    least = _scrap_needed(demand, belts, sorters)
    if least is None:
        raise InfeasibleError(
            f"Recycling {demand.scrap} alone does not give {', '.join(demand.wanted)}. Supply those as inputs.",
            tuple(demand.wanted),
        )
    scrap, allowed = least, max(least, min(least * _SCRAP_FOR_FEWER_SORTERS, most_scrap))
    for sorter in sorted(sorters, key=lambda sorter: belts[sorter[0]][sorter[1]]):
        fewer = [other for other in sorters if other != sorter]
        if (needed := _scrap_needed(demand, belts, fewer)) is not None and needed <= allowed:
            scrap, sorters = needed, fewer
    multiplying = [n + 1 for n, belt in enumerate(belts) if any(can_multiply(demand.chain[item]) for item in belt)]
    last = max([*multiplying, *(number for number, _ in sorters)])
    rates = ({item: float(amount) for item, amount in belt.items()} for belt in belts[: last + 1])
    return Passes(scrap, tuple(rates), tuple(sorters))


def _belts(demand: Demand) -> list[dict[str, Fraction]]:
    """Until all that is left only comes back as itself."""
    sorting = demand.sorting
    belts = [{item: rate / sorting.ingredients[demand.scrap] for item, rate in sorting.products.items()}]
    while any(can_multiply(demand.chain[item]) or {*_returns(demand.chain[item])} - {item} for item in belts[-1]):
        if len(belts) == MOST_PASSES:
            raise InfeasibleError(f"Recycling never grinds {demand.scrap} down. Supply what comes of it as inputs.")
        belts.append(recycled(demand.chain, belts[-1]))
    return belts


def recycled(recipes: Mapping[str, Recipe], belt: Mapping[str, Fraction | float]) -> dict[str, Fraction]:
    """What one pass makes of these amounts. `recipes` are by the item that each takes."""
    after: dict[str, Fraction] = {}
    for item, amount in belt.items():
        for product, share in _returns(recipes[item]).items():
            after[product] = after.get(product, 0) + Fraction(amount) * share
    return after


def rounds_of_loop(recipes: Mapping[str, Recipe], belt: Mapping[str, float]) -> dict[str, float]:
    """All that passes through recyclers whose products come back to them."""
    rounds = [belt]
    while len(rounds) < _LOOP_ROUNDS:
        rounds.append({item: float(rate) for item, rate in recycled(recipes, rounds[-1]).items()})
    return summed(rounds)


def _returns(recipe: Recipe) -> dict[str, Fraction]:
    return {p.item: exact(p.amount) * exact(p.probability) for p in recipe.products}


def _scrap_needed(demand: Demand, belts: Sequence[Mapping[str, Fraction]], sorters: Collection[Sorter]) -> float | None:
    one = Fraction(1)
    columns = {("scrap", 0, ""): Column(1, {f"0 {item}": amount for item, amount in belts[0].items()})}
    for number, belt in enumerate(belts):
        for item in belt:
            onward = _returns(demand.chain[item]) if number + 1 < len(belts) else {}
            rows = {f"{number + 1} {product}": share for product, share in onward.items()}
            columns["recycled", number, item] = Column(0, rows | {f"{number} {item}": -one})
    for number, item in sorters:
        columns["sorted", number, item] = Column(0, {f"{number} {item}": -one, item: one})
    values = minimise(columns, demand.wanted)
    return None if values is None else float(values["scrap", 0, ""])
