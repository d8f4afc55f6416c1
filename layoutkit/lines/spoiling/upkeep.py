"""What must run even while the outputs are blocked: the making of a fuel that spoils, and breeding.

The fuel gets machines of its own, whose lines are bled so that they stay fresh. Breeders run flat out, and the last is
fed no faster than it must be. Where they eat the fuel, they keep its whole chain moving, and it needs nothing apart.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import networkx as nx

from layoutkit.game.pack import Game
from layoutkit.game.spoiling import bred_by, hatching, perishables
from layoutkit.lines.flowsheet import Channel, FactorySection, Flowsheet, Stage, draw_flowsheet, stage_of
from layoutkit.lines.reserves import with_reserves
from layoutkit.lines.sizing import SchemeStyle, Sizing
from layoutkit.lines.spoiling.fuel import bleed_for
from layoutkit.lines.spoiling.meters import Meters, meters_for
from layoutkit.model.ratios import Ratios, RecipeStep
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve
from layoutkit.rules.throughput import TransportRates, whole

_SPARE_BREEDING = (1.04, 1.1, 1.2)  # by caution; what passes a busy machine is destroyed
_SPARE_FEED = (1.08, 1.15, 1.25)  # a breeder that goes hungry loses its stock, and the game's inserters can be faster
_LEAST_FEED = 100  # a minute, for a lone breeder, which must keep its feed's whole chain fresh
_WORTH_A_METER = 0.95  # of a machine's time
_START_MINUTES = 3  # for which a starter lasts, while the first fuel is made
_TRASH = 15  # a minute, of what spoils in an idle machine


class _Breeders(NamedTuple):
    machines: int
    share: float = 1  # of its time, that each works
    meters: Meters = Meters()


_Breeding = Mapping[str, list[_Breeders]]  # by recipe


def breeds(game: Game, ratios: Ratios) -> bool:
    return any(bred_by(game, game.recipes[step.recipe]) for step in ratios.machines.values())


def flowsheet_with_upkeep(
    production: RatioProblem, sections: list[FactorySection], transport: TransportRates, caution: int
) -> Flowsheet:
    game, caution = transport.catalogue.game, min(caution, len(_SPARE_FEED) - 1)
    sizing = Sizing(Flowsheet(game), transport, SchemeStyle())
    breeding = [
        {
            step.recipe: _breeders(sizing, stage_of(game, section.ratios, step), caution)
            for step in section.ratios.machines.values()
            if bred_by(game, game.recipes[step.recipe]) or hatching(game, step.products)
        }
        for section in sections
    ]
    sized = [_sized(transport, production, *pair, caution) for pair in zip(sections, breeding, strict=True)]
    sheet = draw_flowsheet(game, sized, circuits=transport.catalogue.circuits)
    sheet.stages = [part for stage in sheet.stages for part in _flat_out(stage, breeding[stage.section])]
    for stage in sheet.stages:
        _set_waste_apart(sheet, stage)
    _charge(sheet)
    return sheet


def _fuel_of(game: Game, ratios: Ratios) -> str | None:
    """The one that spoils, and is made here."""
    burnt = perishables(game, (item for step in ratios.machines.values() for item in step.fuel))
    return next((item for item in burnt if item not in ratios.inputs), None)


def _feed_of(game: Game, step: RecipeStep) -> str | None:
    """The ingredient that is a fuel which spoils, and so comes on the fuel's lines."""
    return next((item for item in perishables(game, step.fuel) if item in step.ingredients), None)


def _breeders(sizing: Sizing, stage: Stage, caution: int) -> list[_Breeders]:
    load, transport = stage.load * _SPARE_BREEDING[caution], sizing.transport
    feed = _feed_of(sizing.sheet.game, stage.step)
    if not feed:
        return [_Breeders(whole(load))]
    rate = float(stage.step.taken(feed))

    def fed_at(machines: int, per_minute: float, spare: int) -> _Breeders:
        meters = meters_for(transport, per_minute, spare)
        is_metered = meters.per_minute < _WORTH_A_METER * rate
        return _Breeders(machines, meters.per_minute / rate, meters) if is_metered else _Breeders(machines)

    fastest = max(kind.singly_per_minute for kind in transport.inserters)
    room = sizing.room(stage) - sizing.connections(stage, 0)  # for its feed, beside one inserter for its waste
    most = fastest * max(1, min(room, sizing.lane // fastest))
    fits_round = sizing.connections(stage, 1) < sizing.room(stage)
    each = _Breeders(0) if fits_round else fed_at(0, most, 0)
    full = math.floor(load / each.share)
    rest = max((load - full * each.share) * rate, 0 if full else _LEAST_FEED)
    last = min(fed_at(1, rest, int(rest < most - fastest)), each._replace(machines=1), key=lambda own: own.share)
    return [*[each._replace(machines=full)] * bool(full), last]


def _sized(
    transport: TransportRates,
    production: RatioProblem,
    section: FactorySection,
    breeding: _Breeding,
    caution: int,
) -> FactorySection:
    game, ratios = transport.catalogue.game, section.ratios
    fuel = _fuel_of(game, ratios)
    breeders = [step for step in ratios.machines.values() if bred_by(game, game.recipes[step.recipe])]
    if not (fuel or breeders):
        return section
    running = (
        sum(
            b.machines * (b.share if b.meters.inserters else stage_of(game, ratios, s).top_speed)
            for b in breeding[s.recipe]
        )
        / float(s.count)
        for s in breeders
    )
    scale = max((_SPARE_FEED[caution] * share for share in running), default=1)
    same = replace(
        production,
        targets={item: float(rate) * scale for item, rate in ratios.targets.items()},
        planet=ratios.planet,
        inputs=tuple(ratios.inputs),
        only_recipes=tuple(ratios.machines),
        supply={},
        surplus=None,
    )
    fuel = None if any(_feed_of(game, step) for step in breeders) else fuel  # which needs machines apart
    main = replace(same, inputs=(*same.inputs, fuel)) if fuel and fuel not in same.targets else same
    solved = solve(game, main)
    section = FactorySection(section.targets, solved, solved)
    if transport.catalogue.circuits:
        section = with_reserves(game, replace(main, only_recipes=production.only_recipes), section)
    if not fuel:
        return section
    users = [step for step in solved.machines.values() if step.taken(fuel)]
    drawn = sum(
        step.whole_count * step.fuel.get(fuel, 0) + step.count * step.ingredients.get(fuel, 0) for step in users
    )
    bled = meters_for(transport, bleed_for(game.items[fuel], sum(step.whole_count for step in users), 0), spare=1)
    targets = {fuel: (float(drawn) + bled.per_minute) * _SPARE_FEED[caution]}
    own = solve(game, replace(same, targets=targets))
    return replace(section, feeders=(FactorySection(targets, own, own),))


def _flat_out(stage: Stage, breeding: _Breeding) -> Iterator[Stage]:
    if stage.step.recipe not in breeding:
        yield stage
        return
    for machines, share, meters in breeding[stage.step.recipe]:
        yield replace(stage.copy(machines * share), pace=1, flat_out=share, meters=meters.inserters)


def _set_waste_apart(sheet: Flowsheet, stage: Stage) -> None:
    """What spoils in a machine leaves on the waste line, and so does a by-product that nothing uses."""
    items = sheet.game.items
    if not (spoiling := perishables(sheet.game, (channel.item for channel in (*stage.takes, *stage.gives)))):
        return
    unused = [c for c in sheet.solids(stage.gives) if not (sheet.users(c) or c in sheet.wanted)]
    stage.waste = {channel.item: stage.gives.pop(channel) for channel in unused}
    for channel in unused:
        sheet.surplus.pop(channel, None)
    results = {items[item].spoils_into for item in spoiling} - {channel.item for channel in stage.gives}
    stage.waste = dict.fromkeys(sorted(filter(None, results)), _TRASH) | stage.waste


def _charge(sheet: Flowsheet) -> None:
    """The chain of the fuel starts with fuel. A breeder whose stock would not last till then starts with everything."""
    game, flows = sheet.game, nx.DiGraph()
    for stage in sheet.stages:
        flows.add_edges_from((channel, stage) for channel in stage.takes if channel.item in stage.step.ingredients)
        flows.add_edges_from((stage, channel) for channel in stage.gives)
    chain = set().union(*(nx.ancestors(flows, channel) for channel in sheet.channels() if sheet.is_live_fuel(channel)))
    for stage in sheet.stages:
        bred = bred_by(game, game.recipes[stage.step.recipe])
        stage.makes_fuel = stage in chain
        needed: list[Channel] = [c for c in stage.takes if stage.makes_fuel and sheet.is_live_fuel(c)]
        # What is left of a starter spoils all at once, so a machine that seldom works gets little.
        minutes = max(_START_MINUTES * stage.load / whole(stage.load), 1)
        if any(game.items[item].spoil_minutes < _START_MINUTES for item in bred):
            needed = [channel for channel in sheet.solids(stage.takes) if channel.item not in bred]
        stage.starter = {i: n for i, n in stage.starter.items() if i in bred or not game.items[i].spoils} | {
            c.item: min(math.ceil(minutes * stage.takes[c]), game.items[c.item].stack_size) for c in needed
        }
