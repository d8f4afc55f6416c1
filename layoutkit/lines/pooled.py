"""Belts for by-products, loops and items with several sources, where all producers serve all consumers."""

from collections.abc import Iterator

from layoutkit.lines.flowsheet import Channel, Flowsheet, Stage, given
from layoutkit.lines.groups import BeltLoad, LineFlow, MachineGroup, Transfer
from layoutkit.lines.sizing import Sizing
from layoutkit.rules.throughput import fits, whole

_FIRST_LOOP_RANK = 3  # after every rank of `_turn_to_drop`
_BREEDERS_A_MINUTE = 3  # on one belt, for each minute that their product keeps


def pooled_loads(sizing: Sizing, channel: Channel, groups: list[MachineGroup]) -> list[BeltLoad]:
    """Each belt gets an equal part of every producing and consuming group, and of what leaves."""
    sheet, leaving = sizing.sheet, sizing.sheet.leaving(channel)
    makers = [group for group in groups if channel in group.stage.gives]
    loops = [group for group in makers if group.stage.feeds_itself(channel)]
    # A belt that ends in a port never backs up, so its producers need no order.
    turns = {
        group: 0 if leaving else _turn_to_drop(sheet, group.stage, channel) for group in makers if group not in loops
    }
    ordered = len(set(turns.values())) > 1 or bool(loops)
    flow = given(sheet.makers(channel), channel)
    parts = whole(flow / (sizing.lane if ordered else sizing.belt))
    if loops and sheet.spoils(channel):  # a belt past many machines takes too long
        breeders, minutes = sum(len(group.blocks) for group in loops), sheet.game.items[channel.item].spoil_minutes
        parts = min(max(parts, whole(breeders / _BREEDERS_A_MINUTE / minutes)), breeders)
    leaves = {channel.item: leaving / parts} if leaving else {}
    flows = [LineFlow((channel.item,), flow / parts, leaves=leaves, ordered=ordered) for _ in range(parts)]
    last_rank = _close_loops(sheet, loops, channel, flows)
    if leaving and any(group.stage.flat_out for group in loops):  # each belt has whole breeders, and none to spare
        dropped_on = [sum(drop.per_minute for drop in shared.drops) for shared in flows]
        for shared, part_of in zip(flows, dropped_on, strict=True):
            shared.leaves = {channel.item: leaving * part_of / sum(dropped_on)}
    for group, turn in turns.items():
        dropped, filters = group.need * group.stage.gives[channel], sheet.filters(group.stage, channel)
        for block, part, portion in deal(group.blocks, parts):
            flows[part].drops.append(Transfer(block, portion * dropped, turn, filters))
    # What an inserter misses on a belt with no dead end is lost, so there it is the fastest allowed.
    least = sizing.transport.most("take") if leaving or any(group.stage.flat_out for group in makers) else 0
    for group in groups:
        if channel in group.stage.takes and group not in loops:
            for block, part, portion in deal(group.blocks, parts):
                taken = max(least, portion * group.need * group.stage.takes[channel])
                flows[part].takes.append(Transfer(block, taken, last_rank + group.stage.spare))
    return [[shared] for shared in flows]


def rest_loads(sizing: Sizing, groups: list[MachineGroup]) -> list[BeltLoad]:
    """Mixed belts to a port, for what machines make beside the one product that they are there for."""
    flows: list[LineFlow] = []
    for group in groups:
        stage = group.stage
        flow, kept = group.share * sum(stage.rest.values()), tuple(channel.item for channel in stage.gives)
        for block in group.blocks if stage.rest else ():
            if not flows or not fits(flows[-1].per_minute + flow, sizing.belt):
                flows.append(LineFlow((), 0))
            shared = flows[-1]
            shared.per_minute += flow
            shared.drops.append(Transfer(block, flow, filters=kept, blacklist=True))
            for item, rate in stage.rest.items():
                shared.leaves[item] = shared.leaves.get(item, 0) + rate * group.actual / len(group.blocks)
            shared.items = tuple(shared.leaves)
    return [[shared] for shared in flows]


def deal(blocks: range, parts: int) -> Iterator[tuple[int, int, float]]:
    """Cuts a row of blocks into equal parts. Gives each block's parts, and its portion of the whole in each."""
    count = len(blocks)
    for place, block in enumerate(blocks):
        for part in range(place * parts // count, -(-(place + 1) * parts // count)):
            overlap = min((place + 1) * parts, (part + 1) * count) - max(place * parts, part * count)
            yield block, part, overlap / (count * parts)


def _close_loops(sheet: Flowsheet, loops: list[MachineGroup], channel: Channel, flows: list[LineFlow]) -> int:
    """Each machine takes back what it has just dropped, before any other can. Gives the next free rank."""
    rank, first = _FIRST_LOOP_RANK, 0
    for group in loops:
        stage = group.stage
        for place, block in enumerate(group.blocks, first if stage.flat_out else 0):
            shared, first = flows[place % len(flows)], place + 1
            shared.drops.append(
                Transfer(block, group.share * stage.gives[channel], rank, sheet.filters(stage, channel))
            )
            shared.takes.append(Transfer(block, group.share * stage.takes[channel], rank + 1, catches=True))
            rank += 2
    return rank


def _turn_to_drop(sheet: Flowsheet, stage: Stage, channel: Channel) -> int:
    """A full belt lets in only its first producer, which must be the one that would hold up most."""
    if channel in stage.takes:
        return 0
    only_way_out = any(
        len(sheet.users(source)) == 1 and any(maker.has_joint_products for maker in sheet.makers(source))
        for source in stage.takes
    )
    return 1 if stage.has_joint_products or only_way_out else 2
