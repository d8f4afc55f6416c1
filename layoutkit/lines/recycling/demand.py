"""Takes the recyclers out of a factory's sections, whose other machines are then planned as if supplied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Recipe
from layoutkit.game.recycling import is_recycler, recycling_chain
from layoutkit.lines.flowsheet import FactorySection
from layoutkit.model.ratios import Ratios, RecipeStep
from layoutkit.ratio.waste import destroyers, sorting_step
from layoutkit.rules.geometry import inserter_reach
from layoutkit.spec import FactorySpec


@dataclass(frozen=True, slots=True)
class Demand:
    """What the recyclers must give. Rates are per minute."""

    sorting: RecipeStep  # of the first recyclers
    chain: Mapping[str, Recipe]  # for everything that comes of those, by the item that it takes
    wanted: Mapping[str, Fraction]
    leaving: Mapping[str, Fraction]  # the part of that which the request lists as surplus
    supplied: Mapping[str, Fraction]  # what comes from outside on top

    @property
    def scrap(self) -> str:
        return next(iter(self.sorting.ingredients))


def demand_of(spec: FactorySpec, each: Sequence[Ratios]) -> Demand | None:
    """Of several ratios together. None where nothing is sorted, or the request rules a recycling line out."""
    game, catalogue = spec.game, spec.catalogue
    sorting = sorting_step(game, spec.ratios.machines.values(), spec.ratios.inputs)
    reaches = {inserter_reach(game.inserters[name]) for name in catalogue.inserters if _is_electric(game, name)}
    if not sorting or not catalogue.filters or catalogue.max_tunnel == 0 or 1 not in reaches:
        return None
    chain = recycling_chain(game, game.machines[sorting.machine], sorting.products)
    if not chain or not destroyers(game, spec.production, sorting) or not sorting.ingredients.keys().isdisjoint(chain):
        return None
    demand = Demand(sorting, chain, {}, {}, {})
    wanted: dict[str, Fraction] = {}
    leaving: dict[str, Fraction] = {}
    supplied: dict[str, Fraction] = {}
    for ratios in each:
        for item, rate in _recovered(game, demand, ratios).items():
            for total, part in (
                (wanted, rate),
                (leaving, ratios.surplus.get(item)),
                (supplied, ratios.inputs.get(item)),
            ):
                if part:
                    total[item] = total.get(item, 0) + part
    return replace(demand, wanted=wanted, leaving=leaving, supplied=supplied) if wanted else None


def without_recyclers(game: Game, demand: Demand, section: FactorySection) -> FactorySection:
    def supplied(ratios: Ratios) -> Ratios:
        recovered = _recovered(game, demand, ratios)
        inputs = {item: rate for item, rate in ratios.inputs.items() if item != demand.scrap}
        inputs |= {item: rate + inputs.get(item, 0) for item, rate in recovered.items()}
        machines = {name: step for name, step in ratios.machines.items() if not _is_on_the_line(game, demand, step)}
        surplus = {item: rate for item, rate in ratios.surplus.items() if item not in recovered}
        return ratios.model_copy(update={"machines": machines, "inputs": inputs, "surplus": surplus})

    ratios = supplied(section.ratios)
    actual = ratios if section.actual is section.ratios else supplied(section.actual)
    feeders = tuple(without_recyclers(game, demand, feeder) for feeder in section.feeders)
    return replace(section, ratios=ratios, actual=actual, feeders=feeders)


def _is_electric(game: Game, inserter: str) -> bool:
    return game.inserters[inserter].energy.source == "electric"


def _is_on_the_line(game: Game, demand: Demand, step: RecipeStep) -> bool:
    takes_part = all(item == demand.scrap or item in demand.chain for item in step.ingredients)
    return takes_part and is_recycler(game.machines[step.machine])


def _recovered(game: Game, demand: Demand, ratios: Ratios) -> dict[str, Fraction]:
    """What the recyclers give the rest of the factory."""
    steps = [step for step in ratios.machines.values() if _is_on_the_line(game, demand, step)]
    net = {item: sum((step.net(item) * step.count for step in steps), Fraction(0)) for item in demand.chain}
    return {item: rate for item, rate in net.items() if rate > 0}
