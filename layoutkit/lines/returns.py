"""Recipes that give some of a supplied ingredient back, as crushers do, and their joint products."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.lines import junctions
from layoutkit.lines.flowsheet import Channel, FactorySection, Flowsheet
from layoutkit.lines.junctions import LEFT_IN, LEFT_OUT, OUT, RIGHT_IN, RIGHT_OUT
from layoutkit.lines.merging import Merger, carried, port_flow
from layoutkit.lines.reserves import covering
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.ratios import RecipeStep
from layoutkit.model.scheme import BlockPort, Coupling, EdgePort, Line, PortFlow, Scheme
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.throughput import TransportRates, fits

_RESERVE = 0.1  # of the flow


def with_second_sources(game: Game, production: RatioProblem, section: FactorySection) -> FactorySection:
    """Joint products that are used in just the ratio that they are made in would lock once one's belts are fuller.

    So all but the last get a source of their own in reserve, and their excess gets a way out.
    """
    ratios, relieved = section.ratios, list[str]()
    sources = Counter(item for step in ratios.machines.values() for item in step.products)
    for step in section.ratios.machines.values():
        own = [item for item in step.products if item not in step.ingredients]
        tied = all(sources[item] == 1 and item not in ratios.surplus | ratios.targets for item in own)
        for item in own[:-1] if tied and _returned(game, step) else ():
            targets = {item: float(step.products[item] * step.count) * _RESERVE}
            with suppress(InputError, NoSolutionError):
                reserve = solve(game, replace(production, targets=targets, planet=ratios.planet, supply={}))
                if not reserve.surplus and reserve.inputs.keys() <= ratios.inputs.keys():
                    ratios, relieved = covering(ratios, reserve), [*relieved, item]
    return replace(section, ratios=ratios, relieved=tuple(relieved))


def _returned(game: Game, step: RecipeStep) -> list[str]:
    by_chance = (product.item for product in game.recipes[step.recipe].products if product.probability < 1)
    return [item for item in by_chance if step.net(item) < 0 and not game.items[item].fluid]


def returned_inputs(sheet: Flowsheet, transport: TransportRates) -> list[str]:
    """Supplied items of which a recipe gives some back by chance, as crushing does, if one lane carries them."""
    returned = {
        item
        for stage in sheet.stages
        for item in _returned(sheet.game, stage.step)
        if Channel(item, 0) in stage.takes and not any(wanted.item == item for wanted in sheet.wanted)
    }
    drawn = {item: sum(stage.load * float(stage.step.taken(item)) for stage in sheet.stages) for item in returned}
    return sorted(item for item in returned if fits(drawn[item], transport.flat.lane()))


def with_returns(scheme: Scheme, items: Sequence[str], relieved: Sequence[str], transport: TransportRates) -> Scheme:
    """What comes back is used first, in place of leaving by a port. It is less than was taken, so it cannot jam."""
    catalogue = transport.catalogue
    merger = Merger(_with_overflows(_with_turns_apart(scheme, catalogue), relieved, catalogue), transport)
    for item in items:
        users, makers = merger.open_lines(item)
        drawn = sum(carried(line.source, item) for line in users)
        supplied = sum(port_flow(line.source, item).per_minute for line in users)
        supplied -= sum(port_flow(line.sink, item).per_minute for line in makers)
        link = merger.link(item, drawn)
        port = replace(link, source=EdgePort((PortFlow(item, supplied, peak=supplied),)))
        merger.serve(users, [merger.on_one_lane(line, link) for line in (*makers, port)], link)
    kept = (
        Coupling(c.targets, tuple(item for item in c.surplus if item not in items), (*c.reliefs, *relieved))
        for c in scheme.couplings
    )
    return replace(scheme, blocks=tuple(merger.blocks), lines=tuple(merger.lines), couplings=tuple(kept))


def _with_turns_apart(scheme: Scheme, catalogue: Catalogue) -> Scheme:
    """A by-product goes first on a full belt only from further upstream, so a block parts its drops from the rest."""
    blocks, lines = list(scheme.blocks), []
    for line in scheme.lines:
        drops = [stop for stop in line.stops if stop.drops]
        first = [stop for stop in drops if stop.rank == min(drop.rank for drop in drops)]
        in_turn = len(line.items) == 1 and len({stop.lane for stop in drops}) == 1 and len(first) < len(drops)
        if not (in_turn and first[0].filters and first[0].lane):
            lines.append(line)
            continue
        belt, group = catalogue.game.belts[line.belt], blocks[first[0].block].group
        blocks.append(junctions.side_loads(belt, line.items, group, (first[0].lane,)))
        way_in = BlockPort(len(blocks) - 1, LEFT_IN if first[0].lane == "left" else RIGHT_IN)
        lines += [
            replace(line, stops=tuple(replace(stop, lane=None) for stop in first), sink=way_in),
            replace(line, stops=tuple(s for s in line.stops if s not in first), source=BlockPort(way_in.block, OUT)),
        ]
    return replace(scheme, blocks=tuple(blocks), lines=tuple(lines))


def _with_overflows(scheme: Scheme, items: Sequence[str], catalogue: Catalogue) -> Scheme:
    """What a joint product's line cannot take leaves by a port. Its turn is apart already."""
    blocks, lines = list(scheme.blocks), []
    for line in scheme.lines:
        if not (line.items[0] in items and line.stops and isinstance(line.sink, BlockPort)):
            lines.append(line)
            continue
        item, belt, number = line.items[0], catalogue.game.belts[line.belt], len(blocks)
        blocks.append(junctions.splitter(catalogue, belt, item, blocks[line.sink.block].group, 2, prefers_left=True))
        lines += [
            replace(line, sink=BlockPort(number, LEFT_IN)),
            Line(line.items, line.belt, (), BlockPort(number, LEFT_OUT), line.sink),
            Line(line.items, line.belt, (), BlockPort(number, RIGHT_OUT), EdgePort((PortFlow(item, 0),))),
        ]
    return replace(scheme, blocks=tuple(blocks), lines=tuple(lines))
