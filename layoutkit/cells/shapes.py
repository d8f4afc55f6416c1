"""From a unit that repeats to the cells that could hold it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from layoutkit.cells.cache import cached_cell
from layoutkit.cells.problem import Cell, CellLink, CellMachine, CellPort, CellProblem, CellTrack, Doubling, MachinePose
from layoutkit.cells.repeats import Repeat, UnitShape
from layoutkit.model.geometry import Direction
from layoutkit.model.scheme import Block, Scheme
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import MIRRORED, oriented_direction, oriented_tile
from layoutkit.rules.poles import needs_power, supply_margin


@dataclass(frozen=True, slots=True)
class RowPattern:
    """A cell for a unit. Its tracks are the unit's roles, and then its nets."""

    cell: Cell
    doubling: Doubling
    units: int  # in one period of one half
    nets: tuple[int, ...]
    band: int  # the height of a beacon

    @property
    def halves(self) -> int:
        return 1 if self.doubling == "none" else 2

    @property
    def height(self) -> int:
        (top, bottom), shared = self.cell.bands, sum(track.shared for track in self.cell.tracks)
        return self.halves * (self.cell.height + self.band * top) - shared + self.band * bottom

    @property
    def overhang(self) -> int:
        """How far the beacons stand out past both ends together."""
        return self.band * any(self.cell.bands)


def patterns_for(catalogue: Catalogue, scheme: Scheme, repeat: Repeat, tunnel_tiles: float) -> Iterator[RowPattern]:
    """For each way of doubling, a cell of one unit, and one of two where that is smaller for each."""
    shape = repeat.shape
    nets = tuple(sorted({o.net for block in shape.blocks for o in block.openings if o.net is not None}))
    kinds = {(block.beacons.name, block.beacons.modules) for block in shape.blocks if block.beacons}
    machines = tuple(_machine(catalogue, block, len(shape.roles), nets) for block in shape.blocks)
    if len(kinds) > 1 or not all(machine.poses for machine in machines):
        return
    pole, beacon = catalogue.game.poles[catalogue.pole], next((catalogue.game.beacons[n] for n, _ in kinds), None)
    for doubling in _doublings(catalogue, repeat, has_fluids=bool(nets), has_beacons=bool(kinds)):
        pipe = CellTrack(True, catalogue.pipe_tunnel.max_distance, "may" if doubling == "mirrored" else "never")
        problem = CellProblem(
            machines,
            (*_belt_tracks(catalogue, scheme, repeat, doubling), *[pipe] * len(nets)),
            _links(shape),
            doubling,
            pole.width,
            supply_margin(pole),
            beacon.width if beacon else 0,
            int(beacon.supply_distance) if beacon else 0,
            tunnel_tiles,
        )
        if single := cached_cell(problem, math.inf):
            yield RowPattern(single, doubling, 1, nets, problem.beacon_size)
        # Two can share a column that one needs for a pole or a tunnel.
        has_slack = single and len(machines) == 1 and single.period > single.machines[0][1].width
        if single and has_slack and (double := cached_cell(_twice(problem), 2 * single.cost - 1)):
            yield RowPattern(double, doubling, 2, nets, problem.beacon_size)


def can_flip(catalogue: Catalogue, shape: UnitShape) -> bool:
    """Whether its machines have mirror images. One that may be mirrored and need not be is its own."""
    return catalogue.mirror or all(_is_symmetric(block) for block in shape.blocks)


def _is_symmetric(block: Block) -> bool:
    ports = [{(*_posed(block, o.x, o.y, o.direction, way), o.net) for o in block.openings} for way in (0, MIRRORED)]
    return ports[0] == ports[1]


def _doublings(catalogue: Catalogue, repeat: Repeat, *, has_fluids: bool, has_beacons: bool) -> Iterator[Doubling]:
    """A belt that turns back past a mirrored half gets its drops on the same lane, and past a copy on the other."""
    both_lanes = any(role.both_lanes for role in repeat.shape.roles)
    if len(repeat.sides) == 1 and not both_lanes:
        yield "none"
    if can_flip(catalogue, repeat.shape):
        yield "mirrored"
    if both_lanes and (has_beacons or not has_fluids):
        yield "stacked"


def _belt_tracks(catalogue: Catalogue, scheme: Scheme, repeat: Repeat, doubling: Doubling) -> Iterator[CellTrack]:
    for number, role in enumerate(repeat.shape.roles):
        belts = [catalogue.game.belts[scheme.lines[side[0].lines[number]].belt] for side in repeat.sides]
        reach = min(catalogue.reach_of(catalogue.tunnel_for(belt, 0)) for belt in belts) if catalogue.belt_reach else 0
        track = CellTrack(False, reach, one_lane=role.both_lanes)
        if doubling == "mirrored" and repeat.is_common(number):
            # A belt that serves each half in turn must cross the shared ones, which takes a tunnel.
            track = replace(track, sharing="must" if role.both_lanes or not reach else "may")
        yield track


def _links(shape: UnitShape) -> tuple[CellLink, ...]:
    taps = (CellLink(s.block, role, bool(s.near), bool(s.far), s.drops) for role, s in shape.taps)
    direct = (
        CellLink(line.stops[0].block, line.stops[1].block, bool(line.direct_near), bool(line.direct_far), direct=True)
        for line in shape.links
    )
    return (*taps, *direct)


def _twice(problem: CellProblem) -> CellProblem:
    count = len(problem.machines)
    second = (replace(k, machine=k.machine + count, other=k.other + count * k.direct) for k in problem.links)
    return replace(problem, machines=problem.machines * 2, links=(*problem.links, *second))


def _machine(catalogue: Catalogue, block: Block, first_pipe: int, nets: Sequence[int]) -> CellMachine:
    """With each distinct pose in which the fluids that it uses open across the row."""
    poses: dict[object, MachinePose] = {}
    for orientation in range(2 * MIRRORED if block.can_mirror else MIRRORED):
        ports = tuple(
            CellPort(
                *_posed(block, o.x, o.y, o.direction, orientation),
                None if o.net is None else first_pipe + nets.index(o.net),
            )
            for o in block.openings
        )
        width, height = block.parts.size[:: -1 if orientation % 2 else 1]
        if all(port.track is None or port.side % 2 == 0 for port in ports):
            poses.setdefault((width, frozenset(ports)), MachinePose(orientation, width, height, ports))
    electric = needs_power(catalogue.game, block.parts.entities[0].name)
    return CellMachine(tuple(poses.values()), electric, block.beacons.count if block.beacons else 0)


def _posed(block: Block, x: int, y: int, side: Direction, orientation: int) -> tuple[int, int, Direction]:
    return *oriented_tile((x, y), block.parts.size, orientation), oriented_direction(side, orientation)
