"""Pools: the belts, pipes and slots among which an item can move without passing through a machine.

What enters a pool and does not leave it is piling up somewhere in it. That is how a factory that looks steady is
told from one that is, and it is what a jump in time carries forward.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import CHEST, CRAFTER, FUEL, INGREDIENT, MIXED, PRODUCT, SPACING
from layoutkit.verify.topology.grid import Groups

Ints = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Buffers:
    """Everything that holds items at one moment: all slots, then all tracks, then all segments."""

    accounts: Ints  # each stands for one item in one pool; -1 where it is not known
    levels: Floats


class Pools:
    def __init__(self, run: Running) -> None:
        self._run = run
        self._pools = _find_pools(run.tables)
        self._fluids = np.array([run.tables.fluid_of.get(n, -1) for n in range(len(run.tables.segments))], np.int64)
        self.items = len(run.names)

    def buffers(self) -> Buffers:
        rows = self._run.rows
        items = np.concatenate([rows["slots"]["item"], rows["tracks"]["only"], self._fluids])
        levels = np.concatenate([rows["slots"]["count"], rows["tracks"]["count"], rows["segments"]["level"]])
        return Buffers(np.where(items >= 0, self._pools * self.items + items, -1), levels)

    def mixed(self) -> Ints:
        """The pools with a lane of several items, whose order no jump could guess."""
        tracks = self._run.rows["tracks"]
        return self._pools[len(self._run.rows["slots"]) :][: len(tracks)][tracks["only"] == MIXED]

    def room(self, levels: Floats) -> tuple[Floats, Floats]:
        """How far each buffer can rise, and how far fall, before the factory behaves differently."""
        rows, game = self._run.rows, self._run.topology.game
        slots, holders = rows["slots"], rows["holders"][rows["slots"]["holder"]]
        stacks = np.array([item.stack_size for item in game.items.values()])[slots["item"]]
        in_chest = np.bincount(slots["holder"], np.ceil(slots["count"] / stacks), len(rows["holders"]))[slots["holder"]]
        sizes = np.select(
            [slots["endless"] == 1, holders["kind"] == CHEST, slots["role"] == PRODUCT, slots["role"] == FUEL],
            [
                0,
                slots["count"] + (holders["stacks"] - in_chest) * stacks,
                np.minimum(slots["limit"], slots["capacity"]),
                0,
            ],
            slots["capacity"],
        )
        tops = np.concatenate([sizes, rows["tracks"]["length"] // SPACING, rows["segments"]["volume"]])
        floors = np.zeros_like(tops)
        for valve in rows["valves"][rows["valves"]["share"] > 0]:
            number, threshold = len(tops) - len(self._fluids) + valve["watched"], valve["constant"] / valve["share"]
            if levels[number] < threshold:
                tops[number] = min(tops[number], threshold)
            else:
                floors[number] = max(floors[number], threshold)
        return np.maximum(tops - levels, 0), levels - floors

    def shift(self, changes: Floats) -> None:
        """Add to the buffers, or take from them. Items come and go whole, at the front of a lane's queue."""
        run = self._run
        slots, tracks, segments = run.rows["slots"], run.rows["tracks"], run.rows["segments"]
        slots["count"] += np.trunc(changes[: len(slots)])
        segments["level"] += changes[len(slots) + len(tracks) :]
        whole = np.trunc(changes[len(slots) :][: len(tracks)]).astype(np.int64)
        for number in np.flatnonzero(whole).tolist():
            added = [(0, int(tracks["only"][number]))] * whole[number]
            run.set_load(number, added + run.load_of(number)[max(-whole[number], 0) :])
        run.wake_all()


def _find_pools(tables: Tables) -> Ints:
    """The pool of each buffer. A crafter has one side for what it takes and another for what it makes."""
    tracks, holders = len(tables.tracks), len(tables.holders)
    first_segment = tracks + 2 * holders
    groups = Groups(first_segment + len(tables.segments))

    def side(holder: int, makes: bool) -> int:
        return tracks + 2 * holder + (makes and tables.holders[holder].kind == CRAFTER)

    sides = [side(slot.holder, slot.role not in (INGREDIENT, FUEL)) for slot in tables.slots]
    for arm in tables.arms:
        ends = [tables.taps[tap].track for tap in range(arm.first_tap, arm.end_tap)]
        ends += [sides[n] for n in (tables.slots_of(arm.source) if arm.source >= 0 else ()) if tables.slots[n].takeable]
        ends += [side(holder, False) for holder in (arm.target, arm.burner) if holder >= 0]
        ends += [tables.taps[arm.drop_tap].track] if arm.drop_tap >= 0 else []
        for end in ends[1:]:
            groups.join(end, ends[0])
    for junction in tables.junctions:
        ends = [track for track in (junction.track, junction.right_track) if track >= 0]
        ends += [tables.taps[junction.tap + n].track for n in range(max(len(ends), 1) if junction.tap >= 0 else 0)]
        if junction.store >= 0:
            ends.append(side(junction.store, False) if junction.tap < 0 else sides[junction.store])
        for end in ends[1:]:
            groups.join(end, ends[0])
    for valve in tables.valves:
        groups.join(sides[valve.slot], first_segment + valve.segment)
    nodes = [*sides, *range(tracks), *range(first_segment, first_segment + len(tables.segments))]
    return np.array([groups.find(node) for node in nodes], np.int64)
