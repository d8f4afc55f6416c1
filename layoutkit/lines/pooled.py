"""Belts for by-products, loops and items with several sources, where all producers serve all consumers."""

from collections.abc import Iterator

from layoutkit.lines.crews import Cargo, Crew, Haul, Transfer
from layoutkit.lines.flowsheet import Channel, Flowsheet, Stage, given
from layoutkit.lines.margins import fits, whole
from layoutkit.lines.sizing import Sizing

_FIRST_LOOP_RANK = 3  # after every rank of `_turn_to_drop`


def pooled_hauls(sizing: Sizing, channel: Channel, crews: list[Crew]) -> list[Haul]:
    """Each belt gets an equal part of every producing and consuming crew, and of what leaves."""
    sheet, leaving = sizing.sheet, sizing.sheet.leaving(channel)
    makers = [crew for crew in crews if channel in crew.stage.gives]
    loops = [crew for crew in makers if crew.stage.feeds_itself(channel)]
    # A belt that ends in a port never backs up, so its producers need no order.
    turns = {crew: 0 if leaving else _turn_to_drop(sheet, crew.stage, channel) for crew in makers if crew not in loops}
    ordered = len(set(turns.values())) > 1 or bool(loops)
    flow = given(sheet.makers(channel), channel)
    parts = whole(flow / (sizing.lane if ordered else sizing.belt))
    leaves = {channel.item: leaving / parts} if leaving else {}
    cargoes = [Cargo((channel.item,), flow / parts, leaves=leaves, ordered=ordered) for _ in range(parts)]
    last_rank = _close_loops(sheet, loops, channel, cargoes)
    for crew, turn in turns.items():
        dropped, filters = crew.need * crew.stage.gives[channel], sheet.filters(crew.stage, channel)
        for block, part, portion in deal(crew.blocks, parts):
            cargoes[part].drops.append(Transfer(block, portion * dropped, turn, filters))
    # What an inserter misses on a belt with no dead end is lost, so there it is the fastest allowed.
    least = sizing.carriers.most("take") if leaving else 0
    for crew in crews:
        if channel in crew.stage.takes and crew not in loops:
            for block, part, portion in deal(crew.blocks, parts):
                taken = max(least, portion * crew.need * crew.stage.takes[channel])
                cargoes[part].takes.append(Transfer(block, taken, last_rank + crew.stage.spare))
    return [[cargo] for cargo in cargoes]


def rest_hauls(sizing: Sizing, crews: list[Crew]) -> list[Haul]:
    """Mixed belts to a port, for what machines make beside the one product that they are there for."""
    cargoes: list[Cargo] = []
    for crew in crews:
        stage = crew.stage
        flow, kept = crew.share * sum(stage.rest.values()), tuple(channel.item for channel in stage.gives)
        for block in crew.blocks if stage.rest else ():
            if not cargoes or not fits(cargoes[-1].per_minute + flow, sizing.belt):
                cargoes.append(Cargo((), 0))
            cargo = cargoes[-1]
            cargo.per_minute += flow
            cargo.drops.append(Transfer(block, flow, filters=kept, blacklist=True))
            for item, rate in stage.rest.items():
                cargo.leaves[item] = cargo.leaves.get(item, 0) + rate * crew.share * stage.load / _need(crews, stage)
            cargo.items = tuple(cargo.leaves)
    return [[cargo] for cargo in cargoes]


def deal(blocks: range, parts: int) -> Iterator[tuple[int, int, float]]:
    """Cuts a row of blocks into equal parts. Gives each block's parts, and its portion of the whole in each."""
    count = len(blocks)
    for place, block in enumerate(blocks):
        for part in range(place * parts // count, -(-(place + 1) * parts // count)):
            overlap = min((place + 1) * parts, (part + 1) * count) - max(place * parts, part * count)
            yield block, part, overlap / (count * parts)


def _need(crews: list[Crew], stage: Stage) -> float:
    return sum(crew.need for crew in crews if crew.stage is stage)


def _close_loops(sheet: Flowsheet, loops: list[Crew], channel: Channel, cargoes: list[Cargo]) -> int:
    """Each machine takes back what it has just dropped, before any other can. Gives the next free rank."""
    rank = _FIRST_LOOP_RANK
    for crew in loops:
        stage = crew.stage
        for place, block in enumerate(crew.blocks):
            cargo = cargoes[place % len(cargoes)]
            cargo.drops.append(Transfer(block, crew.share * stage.gives[channel], rank, sheet.filters(stage, channel)))
            cargo.takes.append(Transfer(block, crew.share * stage.takes[channel], rank + 1, catches=True))
            rank += 2
    return rank


def _turn_to_drop(sheet: Flowsheet, stage: Stage, channel: Channel) -> int:
    """A full belt lets in only its first producer, which must be the one that would hold up most."""
    if channel in stage.takes:
        return 0
    only_way_out = any(
        len(sheet.users(source)) == 1 and any(len(maker.gives) > 1 for maker in sheet.makers(source))
        for source in stage.takes
    )
    return 1 if len(stage.gives) > 1 or only_way_out else 2
