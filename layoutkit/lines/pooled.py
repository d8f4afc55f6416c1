"""Belts for by-products, loops and items with several sources, where all producers serve all consumers."""

from collections.abc import Collection, Iterator

from layoutkit.lines.crews import Cargo, Crew, Haul, Transfer
from layoutkit.lines.flowsheet import Channel, Flowsheet, Stage, given
from layoutkit.lines.margins import whole
from layoutkit.lines.sizing import Sizing

_FIRST_LOOP_RANK = 3  # after every rank of `_turn_to_drop`


def vent_by_products(sheet: Flowsheet, allowed: Collection[str] | None) -> None:
    """Gives every solid by-product a way out, where a recipe has many and several of them are used.

    Such a recipe stops for whichever product backs up, while the users of that one may be waiting for another.
    """
    joint = {stage: sheet.solids(stage.gives) for stage in sheet.stages if len(stage.gives) > 1}
    tangled = {
        stage.section
        for stage, products in joint.items()
        if len(products) > 2 and sum(bool(sheet.users(channel)) for channel in products) > 1
    }
    for stage, products in joint.items():
        for channel in products:
            if stage.section in tangled and (allowed is None or channel.item in allowed):
                sheet.surplus.setdefault(channel, 0)


def pooled_hauls(sizing: Sizing, channels: list[Channel], crews: list[Crew]) -> list[Haul]:
    mixed = [group for stage in sizing.sheet.stages for group in sizing.mixed_surplus(stage)]
    hauls, left = [], set(channels)
    for group in (*mixed, *([channel] for channel in channels)):
        if group := [channel for channel in group if channel in left]:
            hauls += [[cargo] for cargo in _cargoes(sizing, group, crews)]
            left -= set(group)
    return hauls


def deal(blocks: range, parts: int) -> Iterator[tuple[int, int, float]]:
    """Cuts a row of blocks into equal parts. Gives each block's parts, and its portion of the whole in each."""
    count = len(blocks)
    for place, block in enumerate(blocks):
        for part in range(place * parts // count, -(-(place + 1) * parts // count)):
            overlap = min((place + 1) * parts, (part + 1) * count) - max(place * parts, part * count)
            yield block, part, overlap / (count * parts)


def _cargoes(sizing: Sizing, group: list[Channel], crews: list[Crew]) -> list[Cargo]:
    """Each belt gets an equal part of every producing and consuming crew, and of what leaves."""
    sheet, first = sizing.sheet, group[0]
    leaving = [channel for channel in group if channel in sheet.surplus or channel in sheet.wanted]
    makers = [crew for crew in crews if not crew.stage.gives.keys().isdisjoint(group)]
    # A belt that ends in a port never backs up, so its producers need no order.
    turns = {crew: 0 if leaving else _turn_to_drop(sheet, crew.stage, first) for crew in makers}
    loops = [crew for crew in makers if crew.stage.feeds_itself(first)]
    ordered = len(set(turns.values())) > 1 or bool(loops)
    flow = sum(given(sheet.makers(channel), channel) for channel in group)
    parts = whole(flow / (sizing.lane if ordered else sizing.belt))
    leaves = {channel.item: sheet.leaving(channel) / parts for channel in leaving}
    items = tuple(channel.item for channel in group)
    cargoes = [Cargo(items, flow / parts, leaves=leaves, ordered=ordered) for _ in range(parts)]
    last_rank = _close_loops(sheet, loops, first, cargoes)
    for crew in crews:
        if crew in loops:
            continue
        stage = crew.stage
        dropped, taken = (crew.need * sum(rates.get(c, 0) for c in group) for rates in (stage.gives, stage.takes))
        # From a mixed belt, a furnace would take whatever it can smelt.
        picks = tuple(channel.item for channel in group if channel in stage.takes and len(group) > 1)
        for block, part, portion in deal(crew.blocks, parts):
            if dropped:
                cargoes[part].drops.append(
                    Transfer(block, portion * dropped, turns[crew], _filters(sheet, stage, group))
                )
            if taken:
                # What an inserter misses on a belt with no dead end is lost, so there it is the fastest allowed.
                flow = max(portion * taken, sizing.carriers.most("take", mixed=True) if leaves else 0)
                cargoes[part].takes.append(Transfer(block, flow, last_rank + stage.spare, picks))
    return cargoes


def _close_loops(sheet: Flowsheet, loops: list[Crew], channel: Channel, cargoes: list[Cargo]) -> int:
    """Each machine takes back what it has just dropped, before any other can. Gives the next free rank."""
    rank = _FIRST_LOOP_RANK
    for crew in loops:
        stage, filters = crew.stage, _filters(sheet, crew.stage, [channel])
        for place, block in enumerate(crew.blocks):
            cargo = cargoes[place % len(cargoes)]
            cargo.drops.append(Transfer(block, crew.share * stage.gives[channel], rank, filters))
            cargo.takes.append(Transfer(block, crew.share * stage.takes[channel], rank + 1, catches=True))
            rank += 2
    return rank


def _filters(sheet: Flowsheet, stage: Stage, group: list[Channel]) -> tuple[str, ...]:
    return tuple(c.item for c in group if c in stage.gives) if len(sheet.solids(stage.gives)) > 1 else ()


def _turn_to_drop(sheet: Flowsheet, stage: Stage, channel: Channel) -> int:
    """A full belt lets in only its first producer, which must be the one that would hold up most."""
    if channel in stage.takes:
        return 0
    only_way_out = any(
        len(sheet.users(source)) == 1 and any(len(maker.gives) > 1 for maker in sheet.makers(source))
        for source in stage.takes
    )
    return 1 if len(stage.gives) > 1 or only_way_out else 2
