"""Inserters and drill drill_outputs as inserters."""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from layoutkit.game.prototypes import Inserter
from layoutkit.model.geometry import Tile
from layoutkit.verify.sim.build.holders import fuel_slots, grid_for
from layoutkit.verify.sim.build.tables import Tables, add
from layoutkit.verify.sim.build.tracks import add_dropper
from layoutkit.verify.sim.state import CRAFTER, GROUND, INSERTER, SPACING, STOCK, TINY, InserterRow, Slot, Tap
from layoutkit.verify.topology.belts import TILE
from layoutkit.verify.topology.ends import ReachedTile
from layoutkit.verify.topology.piles import hand_of, pile_built

_HOODS = {"entrance": (TILE // 2, 0), "exit": (0, TILE // 2)}  # the units that are covered, in front and behind
_REST = 0.7  # tiles from its base at which a newly built inserter holds its hand


class _Timing(NamedTuple):
    swing: int
    swing_to_belt: int
    grab: int
    unfold: int
    joules: float  # a cycle


@lru_cache(maxsize=64)
def _timing(kind: Inserter) -> _Timing:
    """A half turn takes its whole steps of rotation. Where they come out even, a machine or chest saves the last,
    and a stack inserter was measured to save it at a belt too."""
    steps = 0.5 / kind.rotation_speed
    radius = math.hypot(*kind.pickup)
    to_belt = math.floor(steps + TINY)
    hand_speed = kind.rotation_speed * math.tau * radius  # tiles a tick, along a belt
    chase = SPACING / TILE / hand_speed
    reaching = math.floor(abs(math.hypot(*kind.drop) - radius) / kind.extension_speed) * kind.extension_speed
    return _Timing(
        swing=math.ceil(steps - TINY) - 1,
        swing_to_belt=to_belt,
        grab=min(1 + math.ceil(chase), math.ceil(2 * chase)),  # the fastest hands take one pile a tick
        unfold=max(1, math.ceil((radius - _REST) / kind.extension_speed)),
        joules=2 * (to_belt * kind.rotation_speed * kind.joules_per_rotation + reaching * kind.joules_per_movement),
    )


def build_inserters(tables: Tables, present: Collection[str]) -> None:
    topology = tables.topology
    for index in topology.inserters:
        kind = topology.game.inserters[topology.layout.entities[index].name]
        if kind.energy.source == "burner":
            tables.holder_of[index] = tables.add_holder(CRAFTER, fuel_slots(tables, kind, present))
    ground: dict[Tile, int] = {}
    for index, end in topology.drill_outputs.items():
        if index in tables.holder_of:
            pile = pile_built(topology, index, tables.factory)
            _add_row(tables, index, InserterRow(pile, pile=pile, source=tables.holder_of[index]), end, ground)
    for index in reversed(list(topology.inserters)):  # of two that act on one tick, the later built goes first
        _add_inserter(tables, index, ground)


def _add_inserter(tables: Tables, index: int, ground: dict[Tile, int]) -> None:
    topology = tables.topology
    entity, (pickup, drop) = topology.layout.entities[index], topology.inserters[index]
    kind = topology.kind(index, topology.game.inserters)
    timing = _timing(kind)
    hand, pile = hand_of(topology, index, tables.factory), pile_built(topology, index, tables.factory)
    swing = timing.swing if drop.lane is None or kind.waits_for_full_hand else timing.swing_to_belt
    inserter = InserterRow(hand, max(1, swing), timing.grab, int(kind.waits_for_full_hand), pile)
    if pickup.lane is None:
        inserter.source = _holder_at(tables, pickup, ground)
        if inserter.source < 0 or pickup.entity in topology.deposits:
            return
    if not _add_row(tables, index, inserter, drop, ground):
        return
    number = len(tables.actors) - 1
    actor = tables.actors[number]
    actor.grid, actor.joules, actor.left = (
        grid_for(tables, index, kind),
        timing.joules / (2 * inserter.swing),
        timing.unfold,
    )
    actor.pace = tables.grids[actor.grid].satisfaction
    inserter.first_filter, inserter.end_filter = tables.link(tables.items.get(name, -1) for name in entity.filters)
    inserter.blacklist = int(entity.blacklist and bool(entity.filters))
    if index in tables.holder_of:
        inserter.burner, inserter.joules = tables.holder_of[index], timing.joules
        tables.holders[inserter.burner].actor = number
        tables.holders[inserter.burner].joules = timing.joules  # enough to fetch its first fuel
    if pickup.lane is not None:
        inserter.first_tap = len(tables.taps)
        low, hidden = _HOODS.get(topology.belts.pieces[pickup.tile].kind, (0, 0))
        for lane in (pickup.lane, 1 - pickup.lane):
            tables.taps += [
                Tap(number, s.track, s.low + low, s.high - hidden) for s in tables.stretches[pickup.tile, lane]
            ]
        inserter.end_tap = len(tables.taps)
        tables.picker_taps.update(range(inserter.first_tap, inserter.end_tap))


def _add_row(tables: Tables, index: int, inserter: InserterRow, drop: ReachedTile, ground: dict[Tile, int]) -> bool:
    if drop.lane is not None:
        inserter.drop_tap = add_dropper(tables, len(tables.actors), drop.tile, drop.lane, drop.position, SPACING - 1)
    elif (target := _holder_at(tables, drop, ground)) >= 0:
        inserter.target = target
    else:
        return False
    tables.inserter_of[index] = add(tables.inserters, inserter)
    inserter.actor = tables.add_actor(INSERTER, tables.inserter_of[index])
    return True


def _holder_at(tables: Tables, end: ReachedTile, ground: dict[Tile, int]) -> int:
    """Bare ground holds one item."""
    if end.entity is not None:
        return tables.holder_of.get(end.entity, -1)
    if end.tile not in ground:
        ground[end.tile] = tables.add_holder(GROUND, [Slot(-1, -1, STOCK, takeable=1)])
    return ground[end.tile]
