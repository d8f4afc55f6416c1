"""Machines and valves as blocks, with their openings taken from the game's data."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Machine, Prototype
from layoutkit.game.quality import qualified
from layoutkit.lines.flowsheet import Channel, FluidValve, Stage
from layoutkit.model.factory import Charge
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition, Entity, Layout, Wire
from layoutkit.model.scheme import Block, Opening
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.fluid_boxes import fluids_by_box
from layoutkit.rules.geometry import MIRRORED, drop_tile, fluid_openings, oriented_direction, oriented_tile, part
from layoutkit.rules.throughput import TransportRates, pumped_per_minute, whole

_LEVEL = 0.04  # of a tank: low, so that a factory warms up soon, but enough for machines to draw at full speed


def machine_block(catalogue: Catalogue, stage: Stage, nets: Mapping[Channel, int]) -> Block:
    kind, step = stage.machine, stage.step
    recipe = qualified(step.recipe, step.quality)
    machine = replace(part(kind, (0, 0)), recipe=recipe, modules=step.modules)
    openings = (*_machine_openings(catalogue.game, stage, machine, nets), *_spills(machine, kind))
    return Block(
        recipe,
        Layout((machine,)),
        openings,
        can_mirror=catalogue.mirror and not kind.drop and set(openings) != {_mirrored(o, kind) for o in openings},
        beacons=step.beacons if step.beacons and step.beacons.count else None,
        starter=tuple(Charge(item=item, amount=amount, x=0, y=0) for item, amount in stage.starter.items()),
    )


def valve_blocks(transport: TransportRates, valve: FluidValve, nets: Mapping[Channel, int]) -> list[Block]:
    """The valve, as many times as its flow needs."""
    catalogue = transport.catalogue
    block = _bare_pump(catalogue.pump, valve, nets) if valve.kind == "open" else _watched_pump(catalogue, valve, nets)
    return [block] * whole(valve.per_minute / (pumped_per_minute(catalogue.pump) * transport.margins.inserter))


def _bare_pump(kind: Prototype, valve: FluidValve, nets: Mapping[Channel, int]) -> Block:
    pump, ends = part(kind, (0, 0)), {"input": nets[valve.source], "output": nets[valve.sink]}
    openings = tuple(Opening(*found.tile, found.side, ends[found.flow]) for found in fluid_openings(pump, kind))
    return Block(f"{valve.source.item} pump", Layout((pump,)), openings)


def _watched_pump(catalogue: Catalogue, valve: FluidValve, nets: Mapping[Channel, int]) -> Block:
    """A tank with a pump below it and a wire between them."""
    fluid, top_up = valve.source.item, valve.kind == "top-up"
    watched, other = (valve.sink, valve.source) if top_up else (valve.source, valve.sink)
    tank = part(catalogue.tank, (0, 0), carries=fluid)
    of_tank = [Opening(*found.tile, found.side, nets[watched]) for found in fluid_openings(tank, catalogue.tank)]
    joint = next(opening for opening in of_tank if opening.direction == Direction.SOUTH)
    condition = Condition(fluid, "<" if top_up else ">", round(catalogue.tank.fluid_boxes[0].volume * _LEVEL))
    pump = part(catalogue.pump, (joint.x, tank.height), Direction.NORTH if top_up else Direction.SOUTH)
    far_end = Opening(joint.x, tank.height + pump.height - 1, Direction.SOUTH, nets[other])
    openings = (*(opening for opening in of_tank if opening is not joint), far_end)
    return Block(f"{fluid} valve", Layout((tank, replace(pump, condition=condition)), (Wire(0, 1, "green"),)), openings)


def _machine_openings(game: Game, stage: Stage, machine: Entity, nets: Mapping[Channel, int]) -> Iterator[Opening]:
    fluids = fluids_by_box(game, stage.machine, game.recipes[stage.step.recipe])
    for role, channels in (("input", stage.takes), ("output", stage.gives)) if fluids else ():
        net_of = {channel.item: nets[channel] for channel in channels if channel in nets}
        for found in fluid_openings(machine, stage.machine, role):
            yield Opening(*found.tile, found.side, net_of[fluids[found.box]] if found.box in fluids else None)


def _spills(machine: Entity, kind: Machine) -> Iterator[Opening]:
    if tile := drop_tile(machine, kind):
        for direction in Direction:
            if (inside := direction.opposite.ahead(tile)) in machine.tiles():
                yield Opening(*inside, direction, kind="spill")


def _mirrored(opening: Opening, kind: Prototype) -> Opening:
    x, y = oriented_tile((opening.x, opening.y), (kind.width, kind.height), MIRRORED)
    return replace(opening, x=x, y=y, direction=oriented_direction(opening.direction, MIRRORED))
