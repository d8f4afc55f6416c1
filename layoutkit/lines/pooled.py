"""Belts for by-products, loops and items with several sources, where all producers serve all consumers."""

from collections.abc import Iterator

from layoutkit.lines.crews import Cargo, Crew, Haul, Transfer
from layoutkit.lines.flowsheet import Channel, Flowsheet, Stage, given
from layoutkit.lines.margins import whole
from layoutkit.lines.sizing import Sizing

_FIRST_LOOP_RANK = 3  # after every rank of `_turn_to_drop`


def pooled_hauls(sizing: Sizing, channel: Channel, crews: list[Crew]) -> list[Haul]:
    """Each belt gets an equal part of every producing and consuming crew, and of what leaves."""
    sheet = sizing.sheet
    makers = [crew for crew in crews if channel in crew.stage.gives]
    users = [crew for crew in crews if channel in crew.stage.takes]
    loops = [crew for crew in makers if crew.stage.feeds_itself(channel)]
    ordered = len({_turn_to_drop(sheet, crew.stage, channel) for crew in makers}) > 1 or bool(loops)
    flow = given(sheet.makers(channel), channel)
    parts = whole(flow / (sizing.lane if ordered else sizing.belt))
    cargoes = [
        Cargo(channel, flow / parts, leaves=sheet.leaving(channel) / parts, ordered=ordered) for _ in range(parts)
    ]
    rank = _FIRST_LOOP_RANK
    for crew in loops:
        for place, block in enumerate(crew.blocks):
            cargo, stage = cargoes[place % parts], crew.stage
            cargo.drops.append(Transfer(block, crew.share * stage.gives[channel], rank, _has_several(sheet, stage)))
            cargo.takes.append(Transfer(block, crew.share * stage.takes[channel], rank + 1, catches=True))
            rank += 2
    for crew in makers:
        if crew not in loops:
            turn, filtered = _turn_to_drop(sheet, crew.stage, channel), _has_several(sheet, crew.stage)
            for block, part, portion in deal(crew.blocks, parts):
                cargoes[part].drops.append(
                    Transfer(block, portion * crew.need * crew.stage.gives[channel], turn, filtered)
                )
    for crew in users:
        if crew not in loops:
            for block, part, portion in deal(crew.blocks, parts):
                amount = portion * crew.need * crew.stage.takes[channel]
                cargoes[part].takes.append(Transfer(block, amount, rank + crew.stage.spare))
    return [[cargo] for cargo in cargoes]


def deal(blocks: range, parts: int) -> Iterator[tuple[int, int, float]]:
    """Cuts a row of blocks into equal parts. Gives each block's parts, and its portion of the whole in each."""
    count = len(blocks)
    for place, block in enumerate(blocks):
        for part in range(place * parts // count, -(-(place + 1) * parts // count)):
            overlap = min((place + 1) * parts, (part + 1) * count) - max(place * parts, part * count)
            yield block, part, overlap / (count * parts)


def _has_several(sheet: Flowsheet, stage: Stage) -> bool:
    return len(sheet.solids(stage.gives)) > 1


def _turn_to_drop(sheet: Flowsheet, stage: Stage, channel: Channel) -> int:
    """A full belt lets in only its first producer, which must be the one that would hold up most."""
    if channel in stage.takes:
        return 0
    only_way_out = any(
        len(sheet.users(source)) == 1 and any(len(maker.gives) > 1 for maker in sheet.makers(source))
        for source in stage.takes
    )
    return 1 if len(stage.gives) > 1 or only_way_out else 2
