"""Machines and valves as blocks, with their openings taken from the game's data."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from layoutkit.game.fluid_boxes import fluids_by_box
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Connection, Machine, Prototype
from layoutkit.lines.flowsheet import Channel, Stage, Valve
from layoutkit.lines.margins import Margins, whole
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Charge
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition, Entity, Layout, Wire
from layoutkit.model.scheme import Block, Opening

_LEVEL = 0.04  # of a tank: low, so that a factory warms up soon, but enough for machines to draw at full speed


def machine_block(game: Game, stage: Stage, nets: Mapping[Channel, int], *, mirror: bool) -> Block:
    kind, step = stage.machine, stage.step
    machine = Entity(kind.name, 0, 0, kind.width, kind.height, recipe=step.recipe, modules=step.modules)
    openings = (*_machine_openings(game, stage, nets), *_spills(kind))
    return Block(
        step.recipe,
        Layout((machine,)),
        openings,
        can_mirror=mirror and not kind.drop and set(openings) != {_mirrored(opening, kind) for opening in openings},
        beacons=step.beacons if step.beacons and step.beacons.count else None,
        starter=tuple(Charge(item=item, amount=amount, x=0, y=0) for item, amount in stage.starter.items()),
    )


def valve_blocks(game: Game, valve: Valve, nets: Mapping[Channel, int], margins: Margins) -> list[Block]:
    """The valve, as many times as its flow needs."""
    pump = game.pumps[_first_of_type(game.pumps, "pump").name]
    block = _bare_pump(pump, valve, nets) if valve.kind == "open" else _watched_pump(game, pump, valve, nets)
    return [block] * whole(valve.per_minute / (pump.per_tick * 3600 * margins.inserter))


def _bare_pump(pump: Prototype, valve: Valve, nets: Mapping[Channel, int]) -> Block:
    ends = {"input": nets[valve.source], "output": nets[valve.sink]}
    openings = tuple(
        _opening(pump, connection, ends[connection.flow]) for connection in pump.fluid_boxes[0].connections
    )
    return Block(f"{valve.source.item} pump", Layout((Entity(pump.name, 0, 0, pump.width, pump.height),)), openings)


def _watched_pump(game: Game, pump: Prototype, valve: Valve, nets: Mapping[Channel, int]) -> Block:
    """A tank with a pump below it and a wire between them."""
    tank, top_up = _first_of_type(game.pipes, "storage-tank"), valve.kind == "top-up"
    watched, other = (valve.sink, valve.source) if top_up else (valve.source, valve.sink)
    of_tank = [_opening(tank, connection, nets[watched]) for connection in tank.fluid_boxes[0].connections]
    joint = next(opening for opening in of_tank if opening.direction == Direction.SOUTH)
    condition = Condition(valve.source.item, "<" if top_up else ">", round(tank.fluid_boxes[0].volume * _LEVEL))
    heading = Direction.NORTH if top_up else Direction.SOUTH
    parts = (
        Entity(tank.name, 0, 0, tank.width, tank.height, carries=(valve.source.item,)),
        Entity(pump.name, joint.x, tank.height, pump.width, pump.height, heading, condition=condition),
    )
    far_end = Opening(joint.x, tank.height + pump.height - 1, Direction.SOUTH, nets[other])
    openings = (*(opening for opening in of_tank if opening is not joint), far_end)
    return Block(f"{valve.source.item} valve", Layout(parts, (Wire(0, 1, "green"),)), openings)


def _first_of_type(kinds: Mapping[str, Prototype], type_name: str) -> Prototype:
    for kind in kinds.values():
        if kind.type == type_name:
            return kinds.get(type_name, kind)
    raise NoSolutionError(f"This game has no {type_name} to build a valve from. Set `circuits` to false.")


def _machine_openings(game: Game, stage: Stage, nets: Mapping[Channel, int]) -> Iterator[Opening]:
    fluids = fluids_by_box(game, stage.machine, game.recipes[stage.step.recipe])
    if not fluids:
        return
    for role, channels in (("input", stage.takes), ("output", stage.gives)):
        net_of = {channel.item: nets[channel] for channel in channels if channel in nets}
        for number, box in enumerate(stage.machine.fluid_boxes):
            for connection in box.connections if box.role == role else ():
                yield _opening(stage.machine, connection, net_of[fluids[number]] if number in fluids else None)


def _spills(kind: Machine) -> Iterator[Opening]:
    if kind.drop:
        tile = math.floor(kind.width / 2 + kind.drop[0]), math.floor(kind.height / 2 + kind.drop[1])
        for direction in Direction:
            x, y = direction.opposite.ahead(tile)
            if 0 <= x < kind.width and 0 <= y < kind.height:
                yield Opening(x, y, direction, None, spills=True)


def _opening(kind: Prototype, connection: Connection, net: int | None) -> Opening:
    x, y = connection.offset
    return Opening(int(kind.width / 2 + x), int(kind.height / 2 + y), Direction(connection.direction), net)


def _mirrored(opening: Opening, kind: Prototype) -> Opening:
    return replace(opening, x=kind.width - 1 - opening.x, direction=Direction(-opening.direction % 4))
