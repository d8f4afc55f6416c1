"""Makes a part ready for the bus: its ports, all on the north edge, fan out to taps that are far enough apart."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any

from layoutkit.game.prototypes import Belt
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout, merged
from layoutkit.rules.catalogue import Catalogue

CROSSING = 3  # how far apart the ends of a tunnel stand where one line of the bus passes under another
TAP_PITCH = CROSSING + 1


@dataclass(frozen=True, slots=True)
class BusTap:
    """A column on which one belt or pipe runs between a part and the bus. A pipe has no `belt`."""

    x: int
    ports: tuple[Port, ...]  # several where by-products share a belt
    enters: bool
    belt: Belt | None
    part: int
    peak: float  # the most that it may have to carry

    @property
    def item(self) -> str:
        return self.ports[0].item

    @property
    def heading(self) -> Direction:
        return Direction.SOUTH if self.enters else Direction.NORTH


@dataclass(frozen=True, slots=True)
class FannedPart:
    """A part with its fan, in a rectangle from (0, 0). The taps leave its top row, from west to east."""

    draft: Draft
    width: int
    height: int
    taps: tuple[BusTap, ...]
    beacon_reach: tuple[int, int]  # past its west and its east edge
    clearance: tuple[int, int]  # between those and its machines


def cell_of(catalogue: Catalogue, draft: Draft, part: int) -> FannedPart:
    width, height = draft.layout.size
    taps = _taps(catalogue, draft, part)
    # The margins keep the pitch between the taps of neighbouring cells.
    spare = max(0, TAP_PITCH * len(taps) - 1 - width)
    if spare:
        draft, width = draft.shifted(spare // 2, 0), width + spare
        taps = _taps(catalogue, draft, part)
    columns = spread([tap.x for tap in taps], 1, width - 2)
    moved = tuple(replace(tap, x=column) for tap, column in zip(taps, columns, strict=True))
    rows, fan = _fan(catalogue, draft.layout, taps, moved, width) if moved != taps else (0, ())
    body = Draft(merged([draft.layout, Layout(fan)]), starter=draft.starter).shifted(0, rows)
    game, entities = catalogue.game, body.layout.entities
    reach = [(e, math.ceil(game.beacons[e.name].supply_distance)) for e in entities if e.name in game.beacons]
    machines = [(e, 0) for e in entities if e.name in game.machines or e.name in game.labs]
    west, east = _overhang(machines, width)
    return FannedPart(body, width, height + rows, moved, _overhang(reach, width), (-west, -east))


def _overhang(reaches: Sequence[tuple[Entity, int]], width: int) -> tuple[int, int]:
    return (
        max((reach - entity.x for entity, reach in reaches), default=-width),
        max((entity.x + entity.width + reach - width for entity, reach in reaches), default=-width),
    )


def spread(columns: Sequence[int], first: int, last: int) -> list[int]:
    """Columns near these ascending ones, in the same order, a pitch apart and from `first` to `last`."""
    # With each one's share of the pitch taken off, they only have to ascend.
    reduced = [column - TAP_PITCH * place for place, column in enumerate(columns)]
    pushed_east, pushed_west = accumulate(reduced, max), list(accumulate(reversed(reduced), min))[::-1]
    highest = last - TAP_PITCH * (len(columns) - 1)
    return [
        min(max((east + west) // 2, first), highest) + TAP_PITCH * place
        for place, (east, west) in enumerate(zip(pushed_east, pushed_west, strict=True))
    ]


def _taps(catalogue: Catalogue, draft: Draft, part: int) -> tuple[BusTap, ...]:
    edge = {entity.x: entity for entity in draft.layout.entities if entity.y == 0}
    peaks, taps = dict(zip(draft.inputs, draft.peaks, strict=False)), []
    for ports, enters in ((draft.inputs, True), (draft.outputs, False)):
        for x, group in groupby(sorted(ports, key=lambda port: port.x), key=lambda port: port.x):
            belt, together = catalogue.tier_of(edge[x]) if edge[x].name in catalogue.game.belts else None, tuple(group)
            peak = sum(max(peaks.get(port, 0), port.per_minute or 0) for port in together)
            taps.append(BusTap(x, together, enters, belt, part, peak))
    return tuple(sorted(taps, key=lambda tap: tap.x))


def _fan(
    catalogue: Catalogue, layout: Layout, ports: Sequence[BusTap], taps: Sequence[BusTap], width: int
) -> tuple[int, tuple[Entity, ...]]:
    """The fewest rows north of the part in which the router joins each port to its tap, and what it lays there."""
    from layoutkit.route.nets import route_nets  # which few plans need

    for rows in range(1, 2 * len(taps) + 4):
        top = -rows - 1
        straight = [
            catalogue.piece(t.belt, (t.x, y), t.heading, t.item) for t in taps if t in ports for y in range(-rows, 0)
        ]
        stubs = [catalogue.piece(tap.belt, (tap.x, top), tap.heading, tap.item) for tap in taps]
        problem = {
            "game": catalogue.game.name,
            "area": (0, top, width - 1, 0),
            "avoid": [(0, top, width - 1, top), (0, 0, width - 1, 0)],
            "existing": [*layout.entities, *straight, *stubs],
            "nets": [_net(port, tap, top) for port, tap in zip(ports, taps, strict=True) if port != tap],
        }
        with suppress(InputError):  # in too few rows, two ends can need the same tile
            result = route_nets(problem, max_tunnel=catalogue.max_tunnel, method="astar", pumps=False)
            if result.solved:
                return rows, (*straight, *result.entities)
    raise NoSolutionError("The ports of a part could not be joined to the bus. Another `seed` may do it.")


def _net(port: BusTap, tap: BusTap, top: int) -> dict[str, Any]:
    at_part, at_bus = (port.x, 0), (tap.x, top)
    if tap.belt is None:
        return {"item": tap.item, "tiles": [{"fluid": at_part}, {"fluid": at_bus}]}
    source, target = (at_bus, at_part) if tap.enters else (at_part, at_bus)
    return {"item": tap.item, "belt": tap.belt.name, "from": {"belt": source}, "to": {"belt": target, "join": "extend"}}
