"""From ratios to schemes: whole machines, and the belts and pipes between them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from layoutkit.game.spoiling import hatching
from layoutkit.lines.allocation import MachineAllocation
from layoutkit.lines.belts import equip
from layoutkit.lines.couplings import couplings_of
from layoutkit.lines.flowsheet import Flowsheet, draw_flowsheet
from layoutkit.lines.fluids import order_fluids, vent_fluids, vent_solids
from layoutkit.lines.mall import mall_schemes
from layoutkit.lines.manifold import PortRules, with_ordinary_ports
from layoutkit.lines.margins import margins_for
from layoutkit.lines.nets import plumb
from layoutkit.lines.piles import usable_pile, with_fewest_piles, with_piled_inputs
from layoutkit.lines.recycling.demand import Demand, demand_of, without_recyclers
from layoutkit.lines.recycling.line import with_recycling
from layoutkit.lines.reserves import with_reserves
from layoutkit.lines.returns import returned_inputs, with_returns, with_second_sources
from layoutkit.lines.sections import divide_targets, with_feeders
from layoutkit.lines.side_loading import with_side_loads
from layoutkit.lines.sizing import SchemeStyle, Sizing
from layoutkit.lines.spoiling.outlets import is_fleeting, with_outlets
from layoutkit.lines.spoiling.upkeep import breeds, flowsheet_with_upkeep
from layoutkit.lines.through import with_through_lines
from layoutkit.lines.untangle import untangled
from layoutkit.lines.upcycling.line import with_loop
from layoutkit.lines.upcycling.loop import loop_of, without_loop
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.ratios import Ratios
from layoutkit.model.scheme import Scheme
from layoutkit.rules.throughput import TransportRates
from layoutkit.spec import FactorySpec

_SHORT_CHAIN = 6  # recipes
_APART = 2  # the caution at which targets share no machines


def schemes(spec: FactorySpec, caution: int = 0, *, for_rows: bool = False) -> Sequence[Scheme]:
    """A few distinct schemes, the most promising first. A `caution` of 1 or 2 gives wider margins."""
    if spec.mall:
        return mall_schemes(spec, spec.mall, caution)
    spoiling, loop = spec.ratios.perishables, loop_of(spec.game, spec.ratios)
    if spoiling or loop:
        if for_rows:
            return []  # their machines have lines that are added last, for which a row has no room
        spec = _item_by_item(spec)
    game, catalogue, production = spec.game, spec.catalogue, spec.production
    transport = TransportRates(catalogue, margins_for(caution, spec.ratios, spec.most_load), usable_pile(spec))
    if loop:
        sheet = draw_flowsheet(game, [without_loop(game, loop, spec.ratios)], circuits=catalogue.circuits)
        return _schemes_of(spec, sheet, transport, caution)
    sections = divide_targets(
        game, production, spec.ratios, transport, _APART if breeds(game, spec.ratios) else caution
    )
    if caution and not catalogue.circuits:
        sections = [with_feeders(game, production, section) for section in sections]
    if demand := demand_of(spec, [section.ratios for section in sections]):
        sections, transport = [without_recyclers(game, demand, section) for section in sections], transport.flat
        spec = replace(spec, frame=replace(spec.frame, premixed=False))
    sections = [untangled(game, production, section) for section in sections]
    if catalogue.circuits and caution < 2:
        sections = [with_reserves(game, production, section) for section in sections]
    sections = [with_second_sources(game, production, section) for section in sections]
    relieved = [item for section in sections for item in section.relieved]
    if spoiling:
        sheet = flowsheet_with_upkeep(production, sections, transport, caution)
    else:
        sheet = draw_flowsheet(game, sections, circuits=catalogue.circuits)
    return _schemes_of(spec, sheet, transport, caution, for_rows=for_rows, demand=demand, relieved=relieved)


def _schemes_of(
    spec: FactorySpec,
    sheet: Flowsheet,
    transport: TransportRates,
    caution: int,
    *,
    for_rows: bool = False,
    demand: Demand | None = None,
    relieved: Sequence[str] = (),
) -> list[Scheme]:
    catalogue, production = spec.catalogue, spec.production
    if not catalogue.filters:
        _refuse_mixed_products(sheet)
    _require_one_pad(Sizing(sheet, transport, SchemeStyle()))
    if caution or spec.ratios.heating:  # what starts first there depends on the order of thawing
        vent_solids(sheet, production.surplus)
    if caution and catalogue.circuits:
        vent_fluids(sheet, production.surplus)
    order_fluids(sheet, circuits=catalogue.circuits)
    if returned := returned_inputs(sheet, transport) if catalogue.max_tunnel != 0 and not demand else []:
        spec, transport = replace(spec, frame=replace(spec.frame, premixed=False)), transport.flat
    found: list[Scheme] = []
    for style in _with_ports(spec, _styles(spec, transport, caution, for_rows)):
        scheme = _scheme(Sizing(sheet, transport, style), spec.ratios)
        scheme = with_returns(scheme, returned, relieved, transport) if returned else scheme
        scheme = with_recycling(scheme, demand, spec, transport, caution) if demand else scheme
        scheme = with_through_lines(scheme, catalogue) if spec.frame.tileable else scheme
        if scheme not in found:
            found.append(scheme)
    return found


def _item_by_item(spec: FactorySpec) -> FactorySpec:
    """Without stack inserters, which would wait for a full hand of what spoils or is rare, and with ordinary ports."""
    catalogue = spec.catalogue
    prompt = tuple(name for name in catalogue.inserters if name not in spec.game.stack_inserters)
    catalogue = replace(catalogue, inserters=prompt)
    return replace(spec, catalogue=catalogue, frame=replace(spec.frame, premixed=False, piles=False))


def _styles(spec: FactorySpec, transport: TransportRates, caution: int, for_rows: bool) -> list[SchemeStyle]:
    if for_rows:
        style = SchemeStyle(shared_cells=not caution, for_rows=True, fills_belts=not caution)
        # Cells with direct insertion take three times as long to solve, and gain least in a long chain.
        is_plain = caution or (spec.search.effort == "quick" and len(spec.ratios.machines) > _SHORT_CHAIN)
        return [replace(style, direct=direct) for direct in ((False,) if is_plain else (False, True))]
    if transport.catalogue.max_tunnel == 0:
        # A lift lands both lanes on one, and carries little.
        unpaired, liftable = SchemeStyle(pairs=False), transport.liftable()
        light = [replace(unpaired, line_limit=liftable)] if liftable else []
        return [*light, unpaired] if caution else [unpaired, *light]
    if caution:
        return [SchemeStyle(pairs=caution < 2), SchemeStyle(direct=False, pairs=False)]
    return [SchemeStyle(), SchemeStyle(shared_cells=True), SchemeStyle(direct=False)]


def _with_ports(spec: FactorySpec, styles: list[SchemeStyle]) -> list[SchemeStyle]:
    frame = spec.frame
    if frame.premixed:
        return styles
    can_split = spec.catalogue.has(spec.catalogue.splitter(spec.catalogue.belts[0]).name)
    eggs = hatching(spec.game, spec.ratios.inputs)  # which would lie still in a splitter
    apart = [*frame.own_belts, *eggs] if can_split else spec.game.items
    rules = PortRules(Counter((pin.item, pin.leaves) for pin in frame.pins if pin.item not in eggs), apart)
    rules = replace(rules, unmerged=[item for item in spec.ratios.perishables if is_fleeting(spec.game.items[item])])
    ordinary = [
        replace(style, paired_inputs=not frame.own_belts, ports=replace(rules, in_series=math.isinf(style.line_limit)))
        for style in styles
    ]
    if spec.catalogue.max_tunnel == 0:
        # With no way to cross, the lines of one item may not be able to meet.
        ordinary += [replace(style, ports=replace(rules, apart=spec.game.items)) for style in ordinary]
    return ordinary


def _refuse_mixed_products(sheet: Flowsheet) -> None:
    for stage in sheet.stages:
        items = (*(channel.item for channel in sheet.solids(stage.gives)), *stage.rest)
        if len(items) > 1:
            raise InfeasibleError(
                f"{stage.step.recipe} makes {', '.join(items)}, and only filters can part them. "
                "Allow `filters`, or supply those items as inputs.",
                items,
            )


def _require_one_pad(sizing: Sizing) -> None:
    """A surface can have only one landing pad, and only so many inserters fit round it."""
    pads = [stage for stage in sizing.sheet.stages if stage.is_landing_pad]
    items = tuple(dict.fromkeys(channel.item for pad in pads for channel in pad.gives))
    if len(pads) > 1:
        raise InfeasibleError(
            f"Several targets need {' and '.join(items)} from the landing pad, and a surface has only one. "
            "Plan one of them, or supply that as an input.",
            items,
        )
    if pads and sizing.connections(pads[0], pads[0].load) > sizing.room(pads[0]):
        raise InfeasibleError(
            f"The inserters that fit round the one landing pad cannot take out so much {' and '.join(items)}. "
            "Allow faster `inserters`, raise `capacity_level`, or lower the rate.",
            items,
        )


def _scheme(sizing: Sizing, ratios: Ratios) -> Scheme:
    allocation = MachineAllocation(sizing)
    blocks, nets = plumb(sizing, allocation.groups)
    rules, transport = sizing.style.ports, with_fewest_piles(sizing, allocation)
    filling = transport.filling()
    lines = (equip(load, filling if load[0].fills else transport, premixed=rules is None) for load in allocation.loads)
    scheme = Scheme(tuple(blocks), tuple(lines), tuple(nets), tuple(couplings_of(sizing.sheet)))
    if sizing.style.for_rows:
        scheme = with_side_loads(scheme, transport.catalogue)
    if loop := loop_of(sizing.sheet.game, ratios):
        scheme = with_loop(scheme, loop, allocation.groups, transport)
    scheme = with_ordinary_ports(scheme, transport, rules) if rules else scheme
    if ratios.perishables:
        scheme = with_outlets(scheme, sizing.sheet, allocation.groups, transport, ratios)
    return with_piled_inputs(scheme, transport)
