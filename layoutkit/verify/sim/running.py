"""A built world, and what Python does to it between runs of the kernel."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layoutkit.game.grades import is_graded
from layoutkit.game.pack import Game
from layoutkit.jit.records import as_numpy
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.factory import Factory, Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.verify.sim.build.assemble import assemble
from layoutkit.verify.sim.build.tables import Stretch
from layoutkit.verify.sim.kernels.engine import advance
from layoutkit.verify.sim.state import (
    BLOCKED,
    CHEST,
    CRAFTER,
    FUEL,
    INGREDIENT,
    MIXED,
    NEVER,
    PRODUCT,
    SINK,
    SPACING,
    STOCK,
    TABLES,
    TICKS_PER_SECOND,
    WHEEL,
    WORKING,
)
from layoutkit.verify.topology.read import read_topology

Floats = NDArray[np.float64]
Load = list[tuple[int, int, int]]
"""The position, the item and the height of each pile on a track, front first."""


class Running:
    """`rows` has a view of the used part of each table."""

    def __init__(
        self, factory: Factory, layout: Layout, game: Game, control: Control = UNWATCHED, *, by_hand: bool = False
    ) -> None:
        self.topology = read_topology(layout, game, factory, control)
        self.tables = assemble(self.topology, factory, control, by_hand=by_hand)
        control.check()
        self.rationed = False  # whether an input is held to its stated rate
        self.names = list(game.items)
        self._world = self.tables.to_world()
        self._marks, self._cargo = as_numpy(self._world.marks), as_numpy(self._world.cargo)
        self._heaped, self._expiries = as_numpy(self._world.heaped), as_numpy(self._world.expiries)
        self.spoil_ticks = as_numpy(self._world.spoil_ticks)[: len(self.names)]
        self.spoiled = as_numpy(self._world.spoiled)[: len(self.names)]
        self.rows: dict[str, Any] = {
            name: as_numpy(getattr(self._world, name))[: len(getattr(self.tables, name))] for name in TABLES
        }
        slots, kinds = self.rows["slots"], self.rows["holders"]["kind"][self.rows["slots"]["holder"]]
        self.produces = slots["role"] == PRODUCT
        self.consumes = (slots["role"] == INGREDIENT) | (slots["role"] == FUEL)
        self.crafts = (kinds == CRAFTER) & (slots["role"] != FUEL)
        self.is_fluid = np.array([item.fluid for item in game.items.values()])
        endless = slots["endless"] == 1
        outlets = (kinds == SINK) | ((kinds == CHEST) & endless & (slots["takeable"] == 0))
        self.delivers = outlets | (self.produces & (kinds == CRAFTER) & endless)
        self.supplies = (slots["role"] == STOCK) & endless & ~outlets
        self.leftovers = self._leftovers(factory) if is_graded(game) else []
        self.catalysts = [
            (ingredient, product)
            for job in self.tables.jobs
            for ingredient in range(job.first_slot, job.first_product)
            for product in range(job.first_product, job.end_slot)
            if self.tables.slots[ingredient].item == self.tables.slots[product].item
        ]
        # Nobody keeps a belt full of eggs, which would hatch on it.
        eggs = [port for port in factory.inputs if port.per_minute and game.items[port.item].hatches]
        self.hold_to_stated_rates(eggs)
        for charge in factory.starter:
            if self.put((charge.x, charge.y), charge.item, charge.amount) < charge.amount:
                self.tables.notes.append(f"The starter {charge.item} does not all fit at ({charge.x}, {charge.y}).")
        self.wake_all()

    def _leftovers(self, factory: Factory) -> list[int]:
        """The items at ports that promise no rate. The best qualities come too seldom to be read."""
        rated = {port.item for port in factory.outputs if port.per_minute != 0}
        return [self.tables.items[port.item] for port in factory.outputs if port.item not in rated]

    @property
    def tick(self) -> int:
        return self._world.tick

    @property
    def events(self) -> int:
        return self._world.events

    def advance(self, last_tick: int, last_event: int = NEVER) -> None:
        advance(self._world, last_tick, last_event)

    def stop_ports(self, stopped: Container[Port]) -> None:
        """These ports give or take nothing from now on, and the others run."""
        holders = self.rows["holders"]
        holders["shut"] = 0
        for port, holder, _ in self._port_holders():
            holders["shut"][holder] |= port in stopped
        self.wake_all()

    def hold_to_stated_rates(self, held: Container[Port]) -> None:
        """These belts and pipes pass no more than their ports state. A belt's lanes each bring an equal part."""
        rates: dict[int, float] = defaultdict(float)
        for port, holder, lanes in self._port_holders():
            if port in held:
                rates[holder] += (port.per_minute or np.inf) / lanes / 60 / TICKS_PER_SECOND
        self.rationed |= any(port in held for port in self.tables.factory.inputs)
        valves = self.rows["valves"]
        for holder, per_tick in rates.items():
            self.rows["holders"]["interval"][holder] = 1 / per_tick
            own = self.rows["slots"]["holder"][valves["slot"]] == holder
            valves["per_tick"][own] = np.minimum(valves["per_tick"][own], per_tick)

    def _port_holders(self) -> Iterator[tuple[Port, int, int]]:
        """Each port with a holder of its, and the number of its holders: an input has one for each lane."""
        tables = self.tables
        for number, slots in tables.feeds.items():
            yield from ((tables.factory.inputs[number], tables.slots[slot].holder, len(slots)) for slot in slots)
        yield from ((tables.factory.outputs[number], holder, 1) for number, holder in tables.sinks.items())

    def wake_all(self) -> None:
        """After any change from outside."""
        words, row = self._world.words, (self.tick + 1) % WHEEL
        bits = np.packbits(np.arange(64 * words) < len(self.rows["actors"]), bitorder="little")
        self.rows["actors"]["due"] = self.tick + 1
        as_numpy(self._world.wheel)[row * words : (row + 1) * words] = bits.view("<i8")
        self._world.booked[row] = True
        slots = self.rows["slots"]
        self.rows["holders"]["glutted"] = 0
        self.rows["holders"]["glutted"][slots["holder"][self.produces & (slots["count"] >= slots["limit"])]] = 1

    def time_spent(self) -> Floats:
        """The ticks that each holder has worked, and those that it has been blocked."""
        holders = self.rows["holders"]
        pending = self.tick - holders["since"]
        pace = self.rows["actors"]["pace"][holders["actor"]] if len(self.rows["actors"]) else 0
        working = holders["working"] + pending * pace * (holders["state"] == WORKING)
        return np.stack([working, holders["blocked"] + pending * (holders["state"] == BLOCKED)])

    def by_item(self, amounts: Floats, chosen: NDArray[np.bool_]) -> dict[str, float]:
        """Sums of an amount a slot, over the chosen slots."""
        items = self.rows["slots"]["item"]
        chosen = chosen & (items >= 0)
        sums = np.bincount(items[chosen], amounts[chosen])
        return {self.names[item]: float(sums[item]) for item in np.unique(items[chosen])}

    def moving_tracks(self) -> NDArray[np.bool_]:
        tracks = self.rows["tracks"]
        last = self._free_positions(tracks, tracks["count"] - 1)
        return np.asarray((tracks["count"] > 0) & (last > SPACING * (tracks["count"] - 1)))

    def _free_positions(self, track: Any, index: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where items would be if nothing had stopped them since their marks were set."""
        queued = np.where(index >= track["queue"], track["queue_mark"] + SPACING * index, 0)
        return np.asarray(np.maximum(self._marks[track["head"] + index], queued) - track["speed"] * self.tick)

    def load_of(self, number: int) -> Load:
        track = self.rows["tracks"][number]
        cells = slice(track["head"], track["head"] + track["count"])
        moved = self._free_positions(track, np.arange(track["count"]))
        positions = np.maximum(moved, SPACING * np.arange(track["count"])).tolist()
        items = self._cargo[cells].tolist() if track["only"] == MIXED else [int(track["only"])] * len(moved)
        return list(zip(positions, items, (self._heaped[cells] + 1).tolist(), strict=True))

    def set_load(self, number: int, load: Iterable[tuple[int, int, int]]) -> None:
        """Items that are too close push those behind them back. Those that were on the track keep their ages."""
        track = self.rows["tracks"][number]
        ages: dict[int, list[int]] = defaultdict(list)
        for cell, (_, item, _) in enumerate(self.load_of(number) if track["first_expiry"] else (), track["head"]):
            ages[item].append(int(self._expiries[cell]))
        ordered = sorted(load)[: (track["end_cell"] - track["first_cell"]) // 2 - 2]
        spacing = SPACING * np.arange(len(ordered))
        positions = np.maximum.accumulate(np.array([spot for spot, _, _ in ordered], np.int64) - spacing) + spacing
        track["head"], track["count"] = track["first_cell"] + 1, len(ordered)
        track["queue"] = track["queue_mark"] = 0
        cells = slice(track["head"], track["head"] + len(ordered))
        self._marks[cells] = positions + track["speed"] * self.tick
        self._cargo[cells] = [item for _, item, _ in ordered]
        self._heaped[cells] = [pile - 1 for _, _, pile in ordered]
        track["piled"] |= self._heaped[cells].any()
        expiries = [ages[item].pop(0) if ages[item] else self._fresh_until(item) for _, item, _ in ordered]
        if track["first_expiry"] or any(expiries):
            self._expiries[cells], track["first_expiry"] = expiries, min(filter(None, expiries), default=NEVER)
        carried = {item for _, item, _ in ordered} | {int(track["only"])} - {-1}
        track["only"] = MIXED if len(carried) > 1 else max(carried, default=-1)

    def _fresh_until(self, item: int) -> int:
        return self.tick + int(self.spoil_ticks[item]) if self.spoil_ticks[item] else 0

    def level_in(self, pipe: int) -> float:
        """A pipe's or tank's own share of the fluid in its segment."""
        segment = self.rows["segments"][self.topology.fluids.segment_of[pipe]]
        volume = self.topology.game.pipes[self.topology.layout.entities[pipe].name].fluid_boxes[0].volume
        return float(segment["level"] * volume / segment["volume"])

    def stretches_at(self, tile: Tile) -> list[Stretch]:
        return [stretch for lane in (0, 1) for stretch in self.tables.stretches.get((tile, lane), ())]

    def put(self, tile: Tile, name: str, amount: float) -> float:
        """Put as much as fits into the entity on a tile, as a player would, and say how much that was."""
        index, item = self.topology.at.get(tile), self.tables.items.get(name)
        if index is None or item is None or amount <= 0:
            return 0
        if index in self.topology.fluids.segment_of:
            return self._pour(self.topology.fluids.segment_of[index], item, amount)
        if index in self.tables.holder_of:
            return self._store(self.tables.holder_of[index], item, amount)
        laid = 0
        for stretch in () if self.topology.game.items[name].fluid else self.stretches_at(tile):
            load = self.load_of(stretch.track)
            spots = [
                s for s in range(stretch.low, stretch.high, SPACING) if all(abs(s - p) >= SPACING for p, _, _ in load)
            ]
            self.set_load(stretch.track, [*load, *((spot, item, 1) for spot in spots[: int(amount) - laid])])
            laid += len(spots[: int(amount) - laid])
        return laid

    def _pour(self, number: int, fluid: int, amount: float) -> float:
        segment = self.rows["segments"][number]
        poured = min(amount, float(segment["volume"] - segment["level"])) * (self.tables.fluid_of.get(number) == fluid)
        segment["level"] += poured
        return poured

    def _store(self, number: int, item: int, amount: float) -> float:
        holder = self.rows["holders"][number]
        slots = self.rows["slots"][holder["first_slot"] : holder["end_slot"]]
        stacks = as_numpy(self._world.stack_sizes)
        own = (slots["item"] == item) & (slots["role"] != PRODUCT) & (slots["endless"] == 0)
        if holder["kind"] == CHEST and not own.any():
            own = (slots["count"] == 0) & (slots["endless"] == 0)
        if not own.any():
            return 0
        slot = slots[own.argmax()]
        others = slots[(slots["role"] == slot["role"]) & (slots["item"] != item) & (slots["count"] > 0)]
        if holder["kind"] == CHEST:
            size = (holder["stacks"] - np.ceil(others["count"] / stacks[others["item"]]).sum()) * stacks[item]
        elif len(others) and (slot["role"] == FUEL or holder["end_job"] - holder["first_job"] > 1):
            return 0
        elif self.topology.game.items[self.names[item]].fluid:
            size = np.inf if holder["kind"] == CRAFTER else slot["capacity"]
        else:
            size = max(stacks[item], slot["limit"])
        stored = max(0.0, min(amount, float(size - slot["count"])))
        slot["item"] = item
        slot["count"] += stored
        if stored:
            slot["expiry"] += (self._fresh_until(item) - slot["expiry"]) * (stored / slot["count"])
        return stored
