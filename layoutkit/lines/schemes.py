"""From ratios to schemes: whole machines, and the belts and pipes between them."""

from collections.abc import Sequence
from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.lines.belts import equip
from layoutkit.lines.carriers import Carriers
from layoutkit.lines.flowsheet import Flowsheet, draw_flowsheet
from layoutkit.lines.fluids import order_fluids, vent_fluids
from layoutkit.lines.margins import margins_for
from layoutkit.lines.nets import plumb
from layoutkit.lines.sections import divide_targets, with_feeders
from layoutkit.lines.sizing import Sizing, Style
from layoutkit.lines.solids import Staffing
from layoutkit.lines.untangle import untangled
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.model.scheme import Scheme


def schemes(
    game: Game, request: Request, ratios: Ratios, *, caution: int = 0, one_item_inputs: bool = False
) -> Sequence[Scheme]:
    """A few distinct schemes, the most promising first. A `caution` of 1 or 2 gives wider margins."""
    carriers = Carriers(game, request, margins_for(caution, ratios))
    sections = divide_targets(game, request, ratios, carriers, caution)
    if caution and not request.circuits:
        sections = [with_feeders(game, request, section) for section in sections]
    sheet = draw_flowsheet(game, [untangled(game, request, section) for section in sections], circuits=request.circuits)
    if not request.filters:
        _refuse_mixed_products(sheet)
    _require_one_pad(Sizing(sheet, carriers, Style()))
    if caution and request.circuits:
        vent_fluids(sheet, request.surplus)
    order_fluids(sheet, circuits=request.circuits)
    found: list[Scheme] = []
    for style in _styles(request, carriers, caution):
        scheme = _scheme(request, Sizing(sheet, carriers, replace(style, paired_inputs=not one_item_inputs)))
        if scheme not in found:
            found.append(scheme)
    return found


def _styles(request: Request, carriers: Carriers, caution: int) -> list[Style]:
    if request.max_tunnel == 0:
        # A lift lands both lanes on one, and carries little.
        unpaired, liftable = Style(pairs=False), carriers.liftable()
        light = [replace(unpaired, line_limit=liftable)] if liftable else []
        return [*light, unpaired] if caution else [unpaired, *light]
    if caution:
        return [Style(pairs=caution < 2), Style(direct=False, pairs=False)]
    return [Style(), Style(shared_cells=True), Style(direct=False)]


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


def _scheme(request: Request, sizing: Sizing) -> Scheme:
    staffing = Staffing(sizing)
    blocks, nets = plumb(sizing, staffing, mirror=request.mirror)
    lines = (equip(haul, sizing.carriers, lifts=request.max_tunnel == 0) for haul in staffing.hauls)
    return Scheme(tuple(blocks), tuple(lines), tuple(nets))
