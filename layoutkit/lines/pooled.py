"""Belts for by-products, loops and items with several sources, where all producers serve all consumers."""

from collections.abc import Iterator

from layoutkit.lines.crews import Cargo, Crew, Haul, Transfer
from layoutkit.lines.flowsheet import Channel, Flowsheet, Stage, given
from layoutkit.lines.margins import whole
from layoutkit.lines.sizing import Sizing

_FIRST_LOOP_RANK = 3  # after every rank of `_turn_to_drop`


def pooled_hauls(sizing: Sizing, channels: list[Channel], crews: list[Crew]) -> list[Haul]:
    groups = [group for stage in sizing.sheet.stages for group in sizing.mixed_surplus(stage)]
    groups += [[channel] for channel in channels if not any(channel in group for group in groups)]
    return [[cargo] for group in groups for cargo in _cargoes(sizing, group, crews)]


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
    turns = {crew: _turn_to_drop(sheet, crew.stage, first) for crew in crews if first in crew.stage.gives}
    loops = [crew for crew in turns if crew.stage.feeds_itself(first)]
    ordered = len(set(turns.values())) > 1 or bool(loops)
    flow = sum(given(sheet.makers(channel), channel) for channel in group)
    parts = whole(flow / (sizing.lane if ordered else sizing.belt))
    leaves = {channel.item: sheet.leaving(channel) / parts for channel in group if sheet.leaving(channel)}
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
                    Transfer(block, portion * dropped, turns[crew], _filters(sheet, stage, items))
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
        stage, filters = crew.stage, _filters(sheet, crew.stage, (channel.item,))
        for place, block in enumerate(crew.blocks):
            cargo = cargoes[place % len(cargoes)]
            cargo.drops.append(Transfer(block, crew.share * stage.gives[channel], rank, filters))
            cargo.takes.append(Transfer(block, crew.share * stage.takes[channel], rank + 1, catches=True))
            rank += 2
    return rank


def _filters(sheet: Flowsheet, stage: Stage, items: tuple[str, ...]) -> tuple[str, ...]:
    return items if len(sheet.solids(stage.gives)) > 1 else ()


def _turn_to_drop(sheet: Flowsheet, stage: Stage, channel: Channel) -> int:
    """A full belt lets in only its first producer, which must be the one that would hold up most."""
    if channel in stage.takes:
        return 0
    only_way_out = any(
        len(sheet.users(source)) == 1 and any(len(maker.gives) > 1 for maker in sheet.makers(source))
        for source in stage.takes
    )
    return 1 if len(stage.gives) > 1 or only_way_out else 2
