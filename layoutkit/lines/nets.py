"""Makes the blocks of a scheme, and numbers the nets that they open to."""

from collections.abc import Iterator
from dataclasses import replace

from layoutkit.lines.blocks import machine_block, valve_blocks
from layoutkit.lines.flowsheet import Channel
from layoutkit.lines.margins import fits
from layoutkit.lines.sizing import Sizing
from layoutkit.lines.solids import Staffing
from layoutkit.model.scheme import Block, Net


def plumb(sizing: Sizing, staffing: Staffing, *, mirror: bool) -> tuple[list[Block], list[Net]]:
    sheet, game = sizing.sheet, sizing.sheet.game
    valved = [channel for valve in sheet.valves for channel in (valve.source, valve.sink)]
    fluids = [channel for channel in dict.fromkeys((*sheet.channels(), *valved)) if sheet.is_fluid(channel)]
    numbers = {channel: number for number, channel in enumerate(fluids)}
    block_of = {stage: machine_block(game, stage, numbers, mirror=mirror) for stage in sheet.stages}
    blocks: list[Block] = []
    flows: list[dict[Channel, float]] = []  # of each block
    for crew in staffing.crews:
        load = staffing.load_drawn(crew)
        blocks += [block_of[crew.stage]] * len(crew.blocks)
        flows += [{c: load * rate for c, rate in (crew.stage.takes | crew.stage.gives).items()}] * len(crew.blocks)
    for valve in sheet.valves:
        pumps = valve_blocks(game, valve, numbers, sizing.carriers.margins)
        blocks += pumps
        flows += [dict.fromkeys((valve.source, valve.sink), valve.per_minute / len(pumps))] * len(pumps)
    nets = [Net(channel.item) for channel in fluids]
    for channel, number in numbers.items():
        if channel.supplied or sheet.leaving(channel):
            served = {index: flow[channel] for index, flow in enumerate(flows) if channel in flow}
            total = sum(served.values())
            for place, group in enumerate(_by_port(served, sizing.carriers.pipe)):
                flow = sum(served[index] for index in group)
                net = Net(channel.item, flow if channel.supplied else 0, sheet.leaving(channel) * (flow / total))
                if place:
                    for index in group:
                        blocks[index] = _reconnected(blocks[index], number, len(nets))
                    nets.append(net)
                else:
                    nets[number] = net
    return blocks, nets + [Net(item, rate, rate) for item, rate in sheet.passing.items() if game.items[item].fluid]


def _by_port(flows: dict[int, float], most: float) -> Iterator[list[int]]:
    """The blocks that share each port, since one pipe passes only so much."""
    group: list[int] = []
    total = 0.0
    for index, flow in flows.items():
        if group and not fits(total + flow, most):
            yield group
            group, total = [], 0
        group.append(index)
        total += flow
    yield group


def _reconnected(block: Block, old: int, new: int) -> Block:
    return replace(block, openings=tuple(replace(o, net=new) if o.net == old else o for o in block.openings))
