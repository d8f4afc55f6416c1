"""Divides a factory into sections that cannot starve each other.

Outputs drain freely, so a target's machines run flat out and take what another target needs. Targets therefore either
share machines that are sized for that greater draw, or get a section each.
"""

from collections import Counter
from dataclasses import replace

import networkx as nx

from layoutkit.game.pack import Game
from layoutkit.lines.flowsheet import FactorySection, Flowsheet, stage_of
from layoutkit.lines.sizing import SchemeStyle, Sizing
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.ratios import Ratios
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve
from layoutkit.rules.throughput import TransportRates, fits

_MODEST_EXCESS = 1.35  # a target whose machines can make no more than this much of it is cheap to share with


def divide_targets(
    game: Game, production: RatioProblem, ratios: Ratios, transport: TransportRates, caution: int
) -> list[FactorySection]:
    targets = {item: float(rate) for item, rate in ratios.targets.items()}
    if len(targets) == 1:
        return [FactorySection(targets, ratios, ratios)]
    sizing = Sizing(Flowsheet(game), transport, SchemeStyle())
    most = {item: _most_made(sizing, ratios, item) for item in targets}
    modest = [item for item in targets if most[item] <= _MODEST_EXCESS * targets[item]]
    solved: dict[tuple[str, ...], FactorySection] = {}

    def section(items: tuple[str, ...]) -> FactorySection:
        if items not in solved:
            own = {item: targets[item] for item in items}
            actual = ratios if own == targets else solve(game, replace(production, targets=own))
            greedy = replace(production, targets={item: most[item] for item in items}, supply={})
            solved[items] = FactorySection(own, solve(game, greedy) if len(items) > 1 else actual, actual)
        return solved[items]

    options = []
    for shared in dict.fromkeys((tuple(targets), tuple(modest), ())):
        divisions = [shared, *((item,) for item in targets if item not in shared)]
        try:
            options.append([section(items) for items in divisions if items])
        except (InputError, NoSolutionError):  # too many machines, or a by-product that only another target uses
            continue
    options = [option for option in options if _within_supply(option, production)]
    if not options:
        return [FactorySection(targets, ratios, ratios)]
    return options[-1] if caution > 1 else min(options, key=lambda option: _cost(option, ratios))


def with_feeders(game: Game, production: RatioProblem, section: FactorySection) -> FactorySection:
    """Leaves the section only the fluid by-product that it needs most of. Users of the others get refineries apart.

    Without valves, this is the one way to work in any order of service. It costs surplus that valves would avoid.
    """
    steps = section.ratios.machines.values()
    sources = Counter(item for step in steps for item in step.products)
    needed = [step for step in steps if any(sources[item] == 1 for item in step.products)]
    joint = {item for step in steps if len(step.products) > 1 for item in step.products if game.items[item].fluid}
    draws = {item: sum(step.count * step.taken(item) for step in needed) for item in sorted(joint)}
    lesser = sorted(draws, key=draws.__getitem__)[:-1]
    items = [item for step in needed if any(map(step.taken, lesser)) for item in step.products]
    if not items or not set(items).isdisjoint(section.targets):
        return section
    targets = {item: float(rate) for item, rate in section.ratios.targets.items()}
    try:
        main = solve(game, replace(production, targets=targets, inputs=(*production.inputs, *items)))
        rates = [{item: float(main.inputs[item])} for item in items if item in main.inputs]
        solved = [solve(game, replace(production, targets=rate)) for rate in rates]
    except NoSolutionError:  # the request forbids that surplus
        return section
    feeders = tuple(FactorySection(rate, each, each) for rate, each in zip(rates, solved, strict=True))
    return FactorySection(section.targets, main, main, feeders)


def _most_made(sizing: Sizing, ratios: Ratios, item: str) -> float:
    """What the whole machines that feed a target's port could make."""
    rate = float(ratios.targets[item])
    steps = [step for step in ratios.machines.values() if step.net(item) > 0]
    if len(steps) != 1 or len(steps[0].products) > 1:
        return rate * max((step.whole_count / float(step.count) for step in steps), default=1)
    stage, each = stage_of(sizing.sheet.game, ratios, steps[0]), float(steps[0].net(item))
    if sizing.sheet.game.items[item].fluid:
        # Its port takes all that its other users leave.
        return rate + (sizing.machines(stage, stage.load) * stage.top_speed - stage.load) * each
    return sizing.machines(stage, rate / each) * stage.top_speed * each


def _within_supply(sections: list[FactorySection], production: RatioProblem) -> bool:
    return all(
        fits(float(sum(section.actual.inputs.get(item, 0) for section in sections)), float(limit))
        for item, limit in production.supply.items()
    )


def _cost(sections: list[FactorySection], ratios: Ratios) -> tuple[int, int, int]:
    """Surplus that could be avoided, then targets that could stop each other, and then machines."""
    surplus = {item for section in sections for item in section.ratios.surplus}
    coupled = sum(_targets_on_joint_products(section.ratios) > 1 for section in sections)
    return len(surplus - set(ratios.surplus)), coupled, sum(section.ratios.machine_count for section in sections)


def _targets_on_joint_products(ratios: Ratios) -> int:
    """How many targets come from a recipe with several products, any of which stops it by backing up."""
    steps = ratios.machines.values()
    graph = nx.DiGraph((taken, made) for step in steps for taken in step.ingredients for made in step.products)
    joint = {item for step in steps if len(step.products) > 1 for item in step.products}
    return sum(
        not joint.isdisjoint({item, *(nx.ancestors(graph, item) if item in graph else ())}) for item in ratios.targets
    )
