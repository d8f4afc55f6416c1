"""Drills on an ore patch, with the belts that collect from them and fuel them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from layoutkit.game.entities import part
from layoutkit.game.prototypes import Belt, Drill, Resource
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.quantity import figure
from layoutkit.site.drills import Cell, Choice, Quota, choose_drills
from layoutkit.site.ground import Field, Ground, NoRoomError
from layoutkit.site.hauls import End, Need, Stretch, gap_length, steps_between
from layoutkit.site.kit import Kit
from layoutkit.site.lattice import END_ROOM, SIDES, Lattice, lattices
from layoutkit.site.offsets import openings, tile_at

_PACKING = 1.1
_CHEAPEST_TRIED, _ROOMIEST_TRIED = 3, 9  # of the ways to lay the rows


@dataclass(frozen=True, slots=True)
class Mine:
    """The drills for one need. Its belt runs along the `galleries` in turn; a fuel belt must pass the `feeders`."""

    need: Need
    belt: Belt
    drills: tuple[Entity, ...]
    stokers: tuple[Entity, ...]
    galleries: tuple[Stretch, ...]
    feeders: tuple[Stretch, ...]
    fluid_inlets: tuple[End, ...]


def dig(
    ground: Ground, kit: Kit, resource: Resource, needs: Sequence[Need], distance: Field, spare: float
) -> list[Mine]:
    """A mine for each need, which yields `spare` times as much where the belt can take it.

    The mines share their rows if they can. On a small or broken patch each looks for rows of its own.
    """
    drill = kit.drill_for(resource)
    quotas = {need: _quota(kit, resource, need, spare) for need in sorted(needs, key=lambda need: -need.per_minute)}

    def options() -> list[Lattice]:
        return list(lattices(ground, kit.game, resource, drill, distance))

    untouched = options()
    mines = _dig_in_rows(ground, kit, resource, quotas, untouched)
    if not mines and len(needs) > 1:
        for need, quota in quotas.items():
            if not (mine := _dig_in_rows(ground, kit, resource, {need: quota}, options())):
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
    ground: Ground, kit: Kit, resource: Resource, quotas: Mapping[Need, Quota], options: Sequence[Lattice]
) -> list[Mine]:
    wanted = _drills(quotas.values())
    options = [lattice for lattice in options if lattice.places >= wanted]
    cheapest = sorted(options, key=lambda lattice: lattice.price_of(wanted))
    roomiest = sorted(cheapest[_CHEAPEST_TRIED:], key=lambda lattice: -lattice.places)
    for lattice in (*cheapest[:_CHEAPEST_TRIED], *roomiest[:_ROOMIEST_TRIED]):
        if choices := _share_out(lattice, quotas.values(), kit.drill_for(resource)):
            mines = [_mine(kit, resource, lattice, need, choice) for need, choice in zip(quotas, choices, strict=True)]
            for mine in mines:
                _claim(ground, mine)
            return mines
    return []


def _drills(quotas: Iterable[Quota]) -> int:
    return sum(quota.drills for quota in quotas)


def _quota(kit: Kit, resource: Resource, need: Need, spare: float) -> Quota:
    drill = kit.drill_for(resource)
    lanes: tuple[str, ...] = (need.lane,) if need.lane else ("left", "right")
    rate = kit.mining_rate(drill, resource)
    kept = kit.drill_fuel(drill) if need.item == kit.fuel else 0
    # It takes drills to spare to close the last gaps on a lane.
    per_lane = min(spare, _PACKING) * _belt(kit, resource, need).lane_per_minute / rate
    total = min(need.per_minute * spare / (rate - kept), per_lane * len(lanes))
    if drill.energy.source == "burner" and not kit.tunnel_gap and total <= per_lane:
        # With drills on one side, the fuel belt need not cross the one that collects.
        lanes = lanes[:1]
    return Quota(total, per_lane, lanes)


def _belt(kit: Kit, resource: Resource, need: Need) -> Belt:
    drill = kit.drill_for(resource)
    own_fuel = kit.drill_fuel(drill) / kit.mining_rate(drill, resource) if need.item == kit.fuel else 0
    return kit.belt_for(need.per_minute / (1 - own_fuel), 1 if need.lane else 2)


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


def _mine(kit: Kit, resource: Resource, lattice: Lattice, need: Need, choice: Choice) -> Mine:
    kind = kit.drill_for(resource)
    drills: list[Entity] = []
    stokers: list[Entity] = []
    galleries, feeders = [], []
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
            galleries.append(_past([tile_at(d, kind.drop) for side in sides for d in side], lattice.heading(row)))
        for side in filter(None, sides):
            drills += side
            if kind.energy.source == "burner":
                arms = [part(kit.stoker, _behind(drill), drill.direction.opposite) for drill in side]
                feeders += _feeders(arms, lattice)
                stokers += arms
    inlets = _fluid_inlets(drills, kind, lattice.axis) if resource.fluid else ()
    belt = _belt(kit, resource, need)
    return Mine(need, belt, tuple(drills), tuple(stokers), _winding(galleries, need), tuple(feeders), inlets)


def _runs(choice: Choice) -> Iterator[tuple[int, list[int]]]:
    """Each straight belt as its row and columns, in the order of a belt that winds through them."""
    cells = sorted(choice.belts, key=lambda cell: (cell[1], -cell[0] if cell[1] % 2 else cell[0]))
    for (row, _), run in groupby(enumerate(cells), lambda c: (c[1][1], c[1][0] + (c[0] if c[1][1] % 2 else -c[0]))):
        yield row, [column for _, (column, _) in run]


def _past(tiles: Sequence[Tile], heading: Direction) -> Stretch:
    stretch = Stretch(min(tiles), max(tiles), heading)
    return stretch if heading in (Direction.EAST, Direction.SOUTH) else Stretch(stretch.last, stretch.first, heading)


def _feeders(stokers: Sequence[Entity], lattice: Lattice) -> list[Stretch]:
    """Belts past the inserters of one side. The ground between two of them is known to be free only near each."""
    runs: list[list[Tile]] = []
    for tile in (stoker.direction.ahead((stoker.x, stoker.y)) for stoker in stokers):
        if not runs or steps_between(runs[-1][-1], tile) > lattice.size + 2 * END_ROOM:
            runs.append([])
        runs[-1].append(tile)
    return [_past(run, lattice.axis) for run in runs]


def _behind(drill: Entity) -> Tile:
    back = drill.direction.opposite
    return back.ahead((drill.x, drill.y), drill.width if back in (Direction.EAST, Direction.SOUTH) else 1)


def _winding(galleries: Sequence[Stretch], need: Need) -> tuple[Stretch, ...]:
    """The shortest way through. Turning every gallery round swaps the lanes, which matters only if one is asked for."""
    turned = [gallery.reversed() for gallery in galleries]
    ways = [galleries, galleries[::-1]] + ([] if need.lane else [turned, turned[::-1]])
    return tuple(min(ways, key=lambda way: gap_length(way) + steps_between(way[-1].exit.tile, need.destination)))


def _fluid_inlets(drills: Sequence[Entity], kind: Drill, axis: Direction) -> tuple[End, ...]:
    """Drills that stand side by side pass the fluid on, so only the first of them needs a pipe."""
    corners = {(drill.x, drill.y) for drill in drills}
    return tuple(
        End(tile, drill.direction)
        for drill in drills
        if axis.ahead((drill.x, drill.y), -drill.width) not in corners
        for tile, outwards in openings(drill, kind)
        if outwards == drill.direction.opposite
    )


def _claim(ground: Ground, mine: Mine) -> None:
    ground.take((*mine.drills, *mine.stokers), margin=1)
    for stretch in (*mine.galleries, *mine.feeders):
        ground.take(stretch.entities(mine.belt, mine.need.item))
        ground.reserve(stretch.entry.tile, stretch.heading.opposite, 3)
        ground.reserve(stretch.exit.tile, stretch.heading, 3)
    for inlet in mine.fluid_inlets:
        ground.reserve(inlet.tile, inlet.heading.opposite)
