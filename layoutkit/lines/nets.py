"""Makes the blocks of a scheme, and numbers the nets that they open to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from layoutkit.lines.blocks import machine_block, valve_blocks
from layoutkit.lines.flowsheet import Channel
from layoutkit.lines.groups import MachineGroup
from layoutkit.lines.sizing import Sizing
from layoutkit.model.scheme import Block, EdgePort, PipeNet, PortFlow
from layoutkit.rules.throughput import fits


def plumb(sizing: Sizing, groups: Sequence[MachineGroup]) -> tuple[list[Block], list[PipeNet]]:
    sheet, game = sizing.sheet, sizing.sheet.game
    valved = [channel for valve in sheet.valves for channel in (valve.source, valve.sink)]
    fluids = [channel for channel in dict.fromkeys((*sheet.channels(), *valved)) if sheet.is_fluid(channel)]
    numbers = {channel: number for number, channel in enumerate(fluids)}
    block_of = {stage: machine_block(sizing.transport.catalogue, stage, numbers) for stage in sheet.stages}
    blocks: list[Block] = []
    flows: list[dict[Channel, float]] = []  # of each block
    for group in groups:
        load = group.actual / len(group.blocks)
        blocks += [block_of[group.stage]] * len(group.blocks)
        flows += [{c: load * rate for c, rate in (group.stage.takes | group.stage.gives).items()}] * len(group.blocks)
    for valve in sheet.valves:
        pumps = valve_blocks(sizing.transport, valve, numbers)
        blocks += pumps
        flows += [dict.fromkeys((valve.source, valve.sink), valve.pace * valve.per_minute / len(pumps))] * len(pumps)
    nets = [PipeNet(channel.item) for channel in fluids]
    for channel, number in numbers.items():
        if channel.supplied or sheet.leaving(channel):
            served = {index: flow[channel] for index, flow in enumerate(flows) if channel in flow}
            total = sum(served.values())
            for place, sharing in enumerate(_by_port(served, sizing.transport.pipe)):
                flow = sum(served[index] for index in sharing)
                net = _net(channel.item, flow if channel.supplied else 0, sheet.leaving(channel) * (flow / total))
                if place:
                    for index in sharing:
                        blocks[index] = _reconnected(blocks[index], number, len(nets))
                    nets.append(net)
                else:
                    nets[number] = net
    return blocks, nets + [_net(item, rate, rate) for item, rate in sheet.passing.items() if game.items[item].fluid]


def _net(fluid: str, enters: float, leaves: float) -> PipeNet:
    source, sink = (EdgePort((PortFlow(fluid, rate),)) if rate else None for rate in (enters, leaves))
    return PipeNet(fluid, source, sink)


def _by_port(flows: dict[int, float], most: float) -> Iterator[list[int]]:
    """The blocks that share each port, since one pipe passes only so much."""
    sharing: list[int] = []
    total = 0.0
    for index, flow in flows.items():
        if sharing and not fits(total + flow, most):
            yield sharing
            sharing, total = [], 0
        sharing.append(index)
        total += flow
    yield sharing


def _reconnected(block: Block, old: int, new: int) -> Block:
    return replace(block, openings=tuple(replace(o, net=new) if o.net == old else o for o in block.openings))
