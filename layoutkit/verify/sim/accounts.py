"""Accounts: for one item, all the belts, pipes and slots that it can move among without passing through a machine.

What enters an account and does not leave it is piling up somewhere in it. That is how a factory that only looks
steady is told from one that is.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.running import Running
from layoutkit.verify.sim.state import CRAFTER, PRODUCT, InserterRow

Ints = NDArray[np.int64]


class _Way(NamedTuple):
    """From one place to another. Places are numbered: tracks, then two sides of each holder, then segments."""

    source: int
    target: int
    only: Container[int] | None = None
    never: Container[int] = ()


class Accounts:
    """Buffers are all slots, then all tracks, then all segments. An account's number modulo `items` is its item."""

    def __init__(self, run: Running) -> None:
        tables = self._tables = run.tables
        self._run, self.items = run, len(run.names)
        self._sides = [self._side(slot.holder, makes=slot.role == PRODUCT) for slot in tables.slots]
        self._first_segment = len(tables.tracks) + 2 * len(tables.holders)
        segments = range(len(tables.segments))
        self._fluids = np.array([tables.fluid_of.get(number, -1) for number in segments], np.int64)
        places = [*self._sides, *range(len(tables.tracks)), *(self._first_segment + number for number in segments)]
        self._places = np.array(places, np.int64)
        joined = self._spread()
        self._keys = np.array([-1, *sorted(joined)], np.int64)
        self._roots = np.array([-1, *(_root(joined, key) for key in self._keys[1:].tolist())], np.int64)

    def of_buffers(self) -> Ints:
        """The account of what each buffer holds now; -1 for nothing, and for a lane of several items."""
        keys = self._buffer_keys()
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[found] == keys, self._roots[found], keys)

    def _buffer_keys(self) -> Ints:
        items = np.concatenate([self._run.rows["slots"]["item"], self._run.rows["tracks"]["only"], self._fluids])
        return np.where(items >= 0, self._places * self.items + items, -1)

    def _side(self, holder: int, *, makes: bool = False) -> int:
        return len(self._tables.tracks) + 2 * holder + (makes and self._tables.holders[holder].kind == CRAFTER)

    def _spread(self) -> dict[int, int]:
        """Follow each item from wherever it is or is made. Gives a forest over the keys of a place and an item."""
        ways = defaultdict(list)
        for way in self._ways():
            ways[way.source].append(way)
        parents = {key: key for key in self._buffer_keys().tolist() if key >= 0}
        pending = list(parents)
        while pending:
            key = pending.pop()
            place, item = divmod(key, self.items)
            for _, target, only, never in ways.get(place, ()):
                if item not in never and (only is None or item in only):
                    reached = target * self.items + item
                    if reached not in parents:
                        parents[reached] = reached
                        pending.append(reached)
                    parents[_root(parents, reached)] = _root(parents, key)
        return parents

    def _ways(self) -> Iterator[_Way]:
        tables = self._tables
        for inserter in tables.inserters:
            yield from self._inserter_ways(inserter)
        for valve in tables.valves:
            yield _Way(self._first_segment + valve.segment, self._sides[valve.slot])
        for junction in tables.junctions:
            if junction.tap < 0:
                yield _Way(junction.track, self._side(junction.store))
            elif junction.track < 0:
                yield _Way(self._sides[junction.store], tables.taps[junction.tap].track)
            elif junction.right_track < 0:
                yield _Way(junction.track, tables.taps[junction.tap].track)
            else:
                for side, source in product((0, 1), (junction.track, junction.right_track)):
                    only = (junction.filter,) if junction.filter >= 0 and side == junction.output_priority else None
                    yield _Way(source, tables.taps[junction.tap + side].track, only, () if only else (junction.filter,))

    def _inserter_ways(self, inserter: InserterRow) -> Iterator[_Way]:
        tables = self._tables
        sources = {tables.taps[tap].track for tap in range(inserter.first_tap, inserter.end_tap)}
        if inserter.source >= 0:
            sources |= {
                self._sides[number] for number in tables.slots_of(inserter.source) if tables.slots[number].takeable
            }
        filters = set(tables.links[inserter.first_filter : inserter.end_filter])
        only = _accepted(tables, inserter.target)
        if filters and not inserter.blacklist:
            only = filters if only is None else only & filters
        target = tables.taps[inserter.drop_tap].track if inserter.drop_tap >= 0 else self._side(inserter.target)
        for source in sources:
            yield _Way(source, target, only, filters if inserter.blacklist else ())
            if inserter.burner >= 0:
                yield _Way(source, self._side(inserter.burner), _accepted(tables, inserter.burner))


def _accepted(tables: Tables, holder: int) -> set[int] | None:
    """None where anything is."""
    if holder < 0 or tables.holders[holder].kind != CRAFTER:
        return None
    return {tables.slots[number].item for number in tables.slots_of(holder) if tables.slots[number].role != PRODUCT}


def _root(parents: dict[int, int], key: int) -> int:
    while parents[key] != key:
        parents[key] = parents[parents[key]]
        key = parents[key]
    return key
