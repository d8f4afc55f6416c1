"""The lines of a fuel that spoils. Each fills one lane, and has a draw at its end that keeps it fresh."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from layoutkit.game.prototypes import Item
from layoutkit.lines.flowsheet import Channel
from layoutkit.lines.groups import BeltLoad, LineFlow, MachineGroup, Transfer
from layoutkit.lines.sizing import Sizing
from layoutkit.rules.throughput import fits, whole

ITEMS_PER_STOP = 20  # that lie on a full lane between two inserters, about
_LEAST_DRAW = 50  # a minute; with less, the fuel's own ingredients would go stale
_SHARE_OF_LIFE = 0.5  # that a fuel may spend on its line
_FIRST, _OTHERS, _LAST = 1, 2, 3  # the ranks of the fuel's own chain, of other machines, and of breeders


def bleed_for(fuel: Item, machines: int, steady: float) -> float:
    """What must be taken off the end of a line past so many machines, on top of a `steady` draw."""
    return max(_LEAST_DRAW, ITEMS_PER_STOP * machines / (_SHARE_OF_LIFE * fuel.spoil_minutes)) - steady


def fuel_loads(sizing: Sizing, channel: Channel, groups: Sequence[MachineGroup]) -> list[BeltLoad]:
    fuel = sizing.sheet.game.items[channel.item]
    takes = sorted(_takes(sizing, channel, groups), key=lambda take: (take.rank != _LAST, -take.per_minute))

    def flow_of(line: Sequence[Transfer]) -> float:
        steady = sum(take.per_minute for take in line if take.rank == _LAST)
        return sum(take.per_minute for take in line) + max(bleed_for(fuel, len(line), steady), 0)

    for count in range(1, len(takes) + 1):
        lines: list[list[Transfer]] = [[] for _ in range(count)]
        for take in takes:
            min(lines, key=lambda line: sum(other.per_minute for other in line)).append(take)
        if all(fits(flow_of(line), sizing.lane) for line in lines):
            break
    flows = [LineFlow((channel.item,), min(flow_of(line), sizing.lane), takes=line, ordered=True) for line in lines]
    _deal_makers(sizing, channel, [group for group in groups if channel in group.stage.gives], flows)
    return [[flow] for flow in flows]


def _takes(sizing: Sizing, channel: Channel, groups: Sequence[MachineGroup]) -> Iterator[Transfer]:
    """A machine that takes more than a lane brings is served by several lines."""
    for group in (group for group in groups if channel in group.stage.takes):
        stage = group.stage
        rank = _LAST if stage.flat_out and channel.item in stage.step.ingredients else _OTHERS
        rate = stage.takes[channel] * group.share * (1 if stage.meters else stage.top_speed)
        parts = 1 if stage.meters else whole(rate / sizing.lane)
        for block in group.blocks:
            take = Transfer(block, rate / parts, _FIRST if stage.makes_fuel else rank, meters=stage.meters)
            yield from [take] * parts


def _deal_makers(sizing: Sizing, channel: Channel, makers: Sequence[MachineGroup], flows: Sequence[LineFlow]) -> None:
    """Each line gets its share of the makers, in their order."""
    blocks = [(block, group) for group in makers for block in group.blocks]
    total = sum(flow.per_minute for flow in flows)
    ends = list(accumulate(flow.per_minute / total * len(blocks) for flow in flows))
    for flow, start, end in zip(flows, [0, *ends], ends, strict=False):
        for place, (block, group) in enumerate(blocks):
            if (portion := min(end, place + 1) - max(start, place)) > 1e-6:
                filters = sizing.sheet.filters(group.stage, channel)
                flow.drops.append(Transfer(block, portion * total / len(blocks), filters=filters))
