"""The rows of a world while it is being built."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar

from layoutkit.jit.records import as_numpy, blank
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.verify.sim import state
from layoutkit.verify.sim.state import SPACING, TABLES, Actor, Holder, Slot, World
from layoutkit.verify.topology.read import Topology

_Row = TypeVar("_Row")
_SPARE_CELLS = 12  # for items that wait, or are squeezed back, beyond the start of a track


def add(table: list[_Row], row: _Row) -> int:
    table.append(row)
    return len(table) - 1


@dataclass(frozen=True, slots=True)
class Stretch:
    """The part of a track that lies on one lane of one tile, from `low` up to `high`."""

    track: int
    low: int
    high: int


@dataclass(slots=True)
class Tables:
    topology: Topology
    factory: Factory
    items: dict[str, int]  # the number of each item and fluid
    control: Control

    actors: list[Actor] = field(default_factory=list)
    tracks: list[state.Track] = field(default_factory=list)
    taps: list[state.Tap] = field(default_factory=list)
    junctions: list[state.Junction] = field(default_factory=list)
    holders: list[Holder] = field(default_factory=list)
    jobs: list[state.JobRow] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    inserters: list[state.InserterRow] = field(default_factory=list)
    segments: list[state.SegmentRow] = field(default_factory=list)
    valves: list[state.Valve] = field(default_factory=list)
    grids: list[state.GridRow] = field(default_factory=list)
    cells: list[state.HeatCell] = field(default_factory=list)
    heat_links: list[state.HeatLink] = field(default_factory=list)
    heat_networks: list[state.HeatNetwork] = field(default_factory=list)
    freezables: list[state.Freezable] = field(default_factory=list)
    links: list[int] = field(default_factory=list)

    # How the layout maps to the rows. Segments keep the numbers that the topology gave them.
    stretches: dict[tuple[Tile, int], list[Stretch]] = field(default_factory=dict)  # by tile and lane, front first
    holder_of: dict[int, int] = field(default_factory=dict)  # by entity
    inserter_of: dict[int, int] = field(default_factory=dict)  # by inserter or drill
    grid_of: dict[int, int] = field(default_factory=dict)  # by entity that a pole covers
    cell_of: dict[int, int] = field(default_factory=dict)  # by entity whose heat is modelled
    job_names: list[str | None] = field(default_factory=list)
    fluid_of: dict[int, int] = field(default_factory=dict)  # by segment
    feeds: dict[int, list[int]] = field(default_factory=dict)  # the slots of each input port
    sinks: dict[int, int] = field(default_factory=dict)  # the holder of each output port
    picker_taps: set[int] = field(default_factory=set)
    perishables: list[str] = field(default_factory=list)  # the items that spoil, of those that can turn up
    notes: list[str] = field(default_factory=list)

    def add_actor(self, kind: int, row: int, grid: int = state.UNLIMITED, joules: float = 0) -> int:
        self.control.check()
        return add(self.actors, Actor(kind, row, grid, joules))

    def add_holder(self, kind: int, slots: Iterable[Slot] = ()) -> int:
        number = add(self.holders, Holder(kind, first_slot=len(self.slots), end_slot=len(self.slots)))
        self.add_slots(number, slots)
        return number

    def add_slots(self, holder: int, slots: Iterable[Slot]) -> int:
        """Add to the newest holder, and give the end of its span."""
        for slot in slots:
            slot.holder = holder
            self.slots.append(slot)
        self.holders[holder].end_slot = len(self.slots)
        return len(self.slots)

    def link(self, *spans: Iterable[int]) -> list[int]:
        """Store lists one after another, and give where each starts and where the last ends."""
        bounds = [len(self.links)]
        for span in spans:
            self.links += span
            bounds.append(len(self.links))
        return bounds

    def slots_of(self, holder: int) -> range:
        return range(self.holders[holder].first_slot, self.holders[holder].end_slot)

    def to_world(self) -> World:
        world, cells = blank(World), self._share_out_cells()
        tables = {name: getattr(self, name) for name in (*TABLES, "links")}
        if cells > len(world.marks) or any(len(rows) > len(getattr(world, name)) for name, rows in tables.items()):
            raise InputError("The factory is too large to simulate in one piece. Simulate its parts one by one.")
        for name, rows in tables.items():
            table = as_numpy(getattr(world, name))
            table[: len(rows)] = list(map(attrgetter(*table.dtype.names), rows)) if table.dtype.names else rows
        as_numpy(world.stack_sizes)[: len(self.items)] = [item.stack_size for item in self.topology.game.items.values()]
        for name in self.perishables:
            item = self.topology.game.items[name]
            world.spoil_ticks[self.items[name]] = item.spoil_ticks
            world.spoils_into[self.items[name]] = self.items.get(item.spoils_into or "", -1)
        world.track_count, world.slot_count = len(self.tracks), len(self.slots)
        world.inserter_count = len(self.inserters)
        world.words = len(self.actors) // 64 + 1
        return world

    def _share_out_cells(self) -> int:
        cells = 0
        for track in self.tracks:
            half = track.length // SPACING + _SPARE_CELLS
            track.first_cell, track.head, track.end_cell = cells, cells + half, cells + 2 * half
            cells = track.end_cell
        return cells
