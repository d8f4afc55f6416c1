"""Drills on an ore patch, with the belts that collect from them and fuel them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from layoutkit.game.prototypes import Belt, Drill, Resource
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.masks import Field
from layoutkit.model.quantity import figure
from layoutkit.rules.geometry import drop_tile, fluid_openings, part
from layoutkit.site.drills import Cell, Choice, Quota, choose_drills
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.ground import Ground, NoRoomError
from layoutkit.site.lattice import END_ROOM, SIDES, Lattice, lattices
from layoutkit.site.transport import LinkEnd, Need, StraightBelt, gap_length, steps_between

_PACKING = 1.1
_CHEAPEST_TRIED, _ROOMIEST_TRIED = 3, 9  # of the ways to lay the rows


@dataclass(frozen=True, slots=True)
class Mine:
    """The drills for one need. Its belt runs along the `mine_rows` in turn; a fuel belt must pass the `feeders`."""

    need: Need
    belt: Belt
    drills: tuple[Entity, ...]
    fuel_inserters: tuple[Entity, ...]
    mine_rows: tuple[StraightBelt, ...]
    feeders: tuple[StraightBelt, ...]
    fluid_inlets: tuple[LinkEnd, ...]


def dig(
    ground: Ground, equipment: SiteEquipment, resource: Resource, needs: Sequence[Need], distance: Field, spare: float
) -> list[Mine]:
    """A mine for each need, which yields `spare` times as much where the belt can take it.

    The mines share their rows if they can. On a small or broken patch each looks for rows of its own.
    """
    drill = equipment.drill_for(resource)
    quotas = {
        need: _quota(equipment, resource, need, spare) for need in sorted(needs, key=lambda need: -need.per_minute)
    }

    def options() -> list[Lattice]:
        return list(lattices(ground, equipment.game, resource, drill, distance))

    untouched = options()
    mines = _dig_in_rows(ground, equipment, resource, quotas, untouched)
    if not mines and len(needs) > 1:
        for need, quota in quotas.items():
            if not (mine := _dig_in_rows(ground, equipment, resource, {need: quota}, options())):
                break
            mines += mine
    if len(mines) < len(needs):
        raise NoRoomError(
            f"The site has too little {resource.name}. {figure(sum(need.per_minute for need in needs))} a minute takes "
            f"{_drills(quotas.values())} x {drill.name} on {len(needs)} belt{'s' * (len(needs) > 1)}, and the patches "
            f"have at most {max((lattice.places for lattice in untouched), default=0)} places beside a belt where a "
            "drill mines nothing else. Add a patch, widen the `area` round it, or lower the rate."
        )
    return mines


def _dig_in_rows(
    ground: Ground,
    equipment: SiteEquipment,
    resource: Resource,
    quotas: Mapping[Need, Quota],
    options: Sequence[Lattice],
) -> list[Mine]:
    wanted = _drills(quotas.values())
    options = [lattice for lattice in options if lattice.places >= wanted]
    cheapest = sorted(options, key=lambda lattice: lattice.cost_of(wanted))
    roomiest = sorted(cheapest[_CHEAPEST_TRIED:], key=lambda lattice: -lattice.places)
    for lattice in (*cheapest[:_CHEAPEST_TRIED], *roomiest[:_ROOMIEST_TRIED]):
        if choices := _share_out(lattice, quotas.values(), equipment.drill_for(resource)):
            mines = [
                _mine(equipment, resource, lattice, need, choice) for need, choice in zip(quotas, choices, strict=True)
            ]
            for mine in mines:
                _claim(ground, mine)
            return mines
    return []


def _drills(quotas: Iterable[Quota]) -> int:
    return sum(quota.drills for quota in quotas)


def _quota(equipment: SiteEquipment, resource: Resource, need: Need, spare: float) -> Quota:
    drill = equipment.drill_for(resource)
    lanes: tuple[str, ...] = (need.lane,) if need.lane else ("left", "right")
    rate = equipment.mining_rate(drill, resource)
    kept = equipment.drill_fuel(drill) if need.item == equipment.fuel else 0
    # It takes drills to spare to close the last gaps on a lane.
    per_lane = min(spare, _PACKING) * _belt(equipment, resource, need).lane_per_minute / rate
    total = min(need.per_minute * spare / (rate - kept), per_lane * len(lanes))
    if drill.energy.source == "burner" and not equipment.tunnel_gap and total <= per_lane:
        # With drills on one side, the fuel belt need not cross the one that collects.
        lanes = lanes[:1]
    return Quota(total, per_lane, lanes)


def _belt(equipment: SiteEquipment, resource: Resource, need: Need) -> Belt:
    drill = equipment.drill_for(resource)
    own_fuel = (
        equipment.drill_fuel(drill) / equipment.mining_rate(drill, resource) if need.item == equipment.fuel else 0
    )
    return equipment.belt_for(need.per_minute / (1 - own_fuel), 1 if need.lane else 2)


def _share_out(lattice: Lattice, quotas: Iterable[Quota], drill: Drill) -> list[Choice] | None:
    burner = drill.energy.source == "burner"
    gap = math.ceil((6 if burner else 3) / lattice.size)  # cells between two mines in a row, for their belts to turn
    used: set[Cell] = set()
    choices = []
    for quota in quotas:
        choice = choose_drills(lattice, used, quota, burner)
        if choice is None:
            return None
        choices.append(choice)
        used |= {(column + step, row) for column, row in choice.belts for step in range(-gap, gap + 1)}
    return choices


def _mine(equipment: SiteEquipment, resource: Resource, lattice: Lattice, need: Need, choice: Choice) -> Mine:
    kind = equipment.drill_for(resource)
    drills: list[Entity] = []
    fuel_inserters: list[Entity] = []
    mine_rows, feeders = [], []
    for row, columns in _runs(choice):
        sides = [
            [
                part(kind, lattice.drill_corner(column, row, side), lattice.towards(side).opposite)
                for column in columns
                if (column, row, side) in choice.drills
            ]
            for side in SIDES
        ]
        if any(sides):
            mine_rows.append(
                _past([t for side in sides for d in side if (t := drop_tile(d, kind))], lattice.heading(row))
            )
        for side in filter(None, sides):
            drills += side
            if kind.energy.source == "burner":
                inserters = [part(equipment.fuel_inserter, _behind(drill), drill.direction.opposite) for drill in side]
                feeders += _feeders(inserters, lattice)
                fuel_inserters += inserters
    inlets = _fluid_inlets(drills, kind, lattice.axis) if resource.fluid else ()
    belt = _belt(equipment, resource, need)
    return Mine(need, belt, tuple(drills), tuple(fuel_inserters), _winding(mine_rows, need), tuple(feeders), inlets)


def _runs(choice: Choice) -> Iterator[tuple[int, list[int]]]:
    """Each straight belt as its row and columns, in the order of a belt that winds through them."""
    cells = sorted(choice.belts, key=lambda cell: (cell[1], -cell[0] if cell[1] % 2 else cell[0]))
    for (row, _), run in groupby(enumerate(cells), lambda c: (c[1][1], c[1][0] + (c[0] if c[1][1] % 2 else -c[0]))):
        yield row, [column for _, (column, _) in run]


def _past(tiles: Sequence[Tile], heading: Direction) -> StraightBelt:
    stretch = StraightBelt(min(tiles), max(tiles), heading)
    return (
        stretch if heading in (Direction.EAST, Direction.SOUTH) else StraightBelt(stretch.last, stretch.first, heading)
    )


def _feeders(fuel_inserters: Sequence[Entity], lattice: Lattice) -> list[StraightBelt]:
    """Belts past the inserters of one side. The ground between two of them is known to be free only near each."""
    runs: list[list[Tile]] = []
    for tile in (fuel_inserter.direction.ahead((fuel_inserter.x, fuel_inserter.y)) for fuel_inserter in fuel_inserters):
        if not runs or steps_between(runs[-1][-1], tile) > lattice.size + 2 * END_ROOM:
            runs.append([])
        runs[-1].append(tile)
    return [_past(run, lattice.axis) for run in runs]


def _behind(drill: Entity) -> Tile:
    back = drill.direction.opposite
    return back.ahead((drill.x, drill.y), drill.width if back in (Direction.EAST, Direction.SOUTH) else 1)


def _winding(mine_rows: Sequence[StraightBelt], need: Need) -> tuple[StraightBelt, ...]:
    """The shortest way through. Turning every row round swaps the lanes, which matters only if one is asked for."""
    turned = [mine_row.reversed() for mine_row in mine_rows]
    ways = [mine_rows, mine_rows[::-1]] + ([] if need.lane else [turned, turned[::-1]])
    return tuple(min(ways, key=lambda way: gap_length(way) + steps_between(way[-1].exit.tile, need.destination)))


def _fluid_inlets(drills: Sequence[Entity], kind: Drill, axis: Direction) -> tuple[LinkEnd, ...]:
    """Drills that stand side by side pass the fluid on, so only the first of them needs a pipe."""
    corners = {(drill.x, drill.y) for drill in drills}
    return tuple(
        LinkEnd(opening.outside, drill.direction)
        for drill in drills
        if axis.ahead((drill.x, drill.y), -drill.width) not in corners
        for opening in fluid_openings(drill, kind)
        if opening.side == drill.direction.opposite
    )


def _claim(ground: Ground, mine: Mine) -> None:
    ground.take((*mine.drills, *mine.fuel_inserters), margin=1)
    for stretch in (*mine.mine_rows, *mine.feeders):
        ground.take(stretch.entities(mine.belt, mine.need.item))
        ground.reserve(stretch.entry.tile, stretch.heading.opposite, 3)
        ground.reserve(stretch.exit.tile, stretch.heading, 3)
    for inlet in mine.fluid_inlets:
        ground.reserve(inlet.tile, inlet.heading.opposite)
