"""A factory that its caller steps, looks into, and reaches into."""

from collections import defaultdict
from operator import attrgetter
from typing import Literal

import numpy as np

from layoutkit.blueprint.read import read_blueprint
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.verify.sim.build.tables import Stretch
from layoutkit.verify.sim.carry import carry_over
from layoutkit.verify.sim.running import Running
from layoutkit.verify.sim.state import BLOCKED, FUEL, INGREDIENT, PRODUCT, STOCK, TICKS_PER_SECOND, TINY, WORKING
from layoutkit.verify.stand_in import game_of

Part = Literal["fuel", "input", "output", "stock"]
Status = Literal["working", "frozen", "no-power", "no-fuel", "no-ingredients", "output-full", "idle"]
_ROLES = {"fuel": FUEL, "input": INGREDIENT, "output": PRODUCT, "stock": STOCK}


class Simulator:
    """Runs whatever it is given: the parts that are faulty or half built stand still.

    It starts empty but for the factory's starter charge. Only the factory's own ports are fed and drained.
    With a `layout`, the factory's blueprint is not read.
    """

    def __init__(self, factory: Factory, layout: Layout | None = None) -> None:
        game = game_of(factory)
        self._run = Running(factory, layout or read_blueprint(factory.blueprint, game), game, by_hand=True)

    @property
    def seconds(self) -> float:
        return self._run.tick / TICKS_PER_SECOND

    @property
    def produced(self) -> dict[str, float]:
        """All that has been crafted, mined or pumped so far."""
        return self._run.by_item(self._run.rows["slots"]["total"], self._run.produces)

    @property
    def consumed(self) -> dict[str, float]:
        return self._run.by_item(self._run.rows["slots"]["total"], self._run.consumes)

    @property
    def delivered(self) -> dict[str, float]:
        return self._run.by_item(self._run.rows["slots"]["total"], self._run.delivers)

    def delivered_at(self, tile: Tile) -> dict[str, float]:
        """All that the output on a tile has taken away so far."""
        run = self._run
        sinks = [
            sink for n, sink in run.tables.sinks.items() if attrgetter("x", "y")(run.tables.factory.outputs[n]) == tile
        ]
        return run.by_item(run.rows["slots"]["total"], np.isin(run.rows["slots"]["holder"], sinks))

    def advance(self, seconds: float = 0, *, ticks: int = 0) -> None:
        self._run.advance(self._run.tick + round(seconds * TICKS_PER_SECOND) + ticks)

    def block_outputs(self, blocked: bool = True) -> None:
        self._run.stop_ports(self._run.tables.factory.outputs if blocked else ())

    def contents(self, tile: Tile, part: Part | None = None) -> dict[str, float]:
        """What the entity on a tile holds. Chests, belts, pipes and an inserter's hand are all "stock"."""
        run, tables = self._run, self._run.tables
        index = run.topology.at.get(tile, -1)
        held: dict[str, float] = defaultdict(int)
        for number in self._slots_at(index, part):
            held[run.names[run.rows["slots"]["item"][number]]] += self._amount_in(number)
        if part in (None, "stock"):
            for _, item in self._lying_on(tile):
                held[run.names[item]] += 1
            if (segment := run.topology.fluids.segment_of.get(index, -1)) in tables.fluid_of:
                held[run.names[tables.fluid_of[segment]]] += run.level_in(index)
            if index in run.topology.inserters and index in tables.inserter_of:
                inserter = run.rows["inserters"][tables.inserter_of[index]]
                held[run.names[inserter["item"]]] += int(inserter["held"])
        return {name: amount for name, amount in held.items() if amount > TINY}

    def lane(self, tile: Tile, side: Literal["left", "right"]) -> list[tuple[int, str]]:
        """The items on one lane of a belt, each with its distance from the tile's front edge in 256ths."""
        found, offset = [], 0
        for part in self._run.tables.stretches.get((tile, int(side == "right")), ()):
            load = self._items_on(part)
            found += [(spot - part.low + offset, self._run.names[item]) for spot, item in load]
            offset += part.high - part.low
        return found

    def put(self, tile: Tile, item: str, amount: float) -> float:
        """Put in fuel, ingredients or stock. Gives the amount that fitted."""
        stored = self._run.put(tile, item, amount)
        self._run.wake_all()
        return stored

    def take(self, tile: Tile, item: str, amount: float, part: Part | None = None) -> float:
        """Take out up to so much, products first. Gives the amount that was there."""
        run = self._run
        index, number, left = run.topology.at.get(tile, -1), run.tables.items.get(item, -2), max(amount, 0)
        for slot in reversed(self._slots_at(index, part)):
            if run.rows["slots"]["item"][slot] == number:
                taken = min(left, self._amount_in(slot))
                run.rows["slots"]["count"][slot] = max(run.rows["slots"]["count"][slot] - taken, 0)
                left -= taken
        if part in (None, "stock"):
            left -= self._take_stock(tile, number, left)
        run.wake_all()
        return max(amount, 0) - left

    def status(self, tile: Tile) -> Status:
        """What the machine, drill or boiler on a tile is doing. Anything that has nothing to do is idle."""
        run = self._run
        number = run.tables.holder_of.get(run.topology.at.get(tile, -1))
        if number is None or run.tables.holders[number].end_job == 0:
            return "idle"
        holder = run.rows["holders"][number]
        if run.rows["actors"]["frozen"][holder["actor"]]:
            return "frozen"
        if run.rows["grids"]["satisfaction"][run.rows["actors"]["grid"][holder["actor"]]] == 0:
            return "no-power"
        if holder["state"] in (WORKING, BLOCKED):
            return "working" if holder["state"] == WORKING else "output-full"
        return "no-fuel" if holder["lacks"] < 0 and holder["burns"] else "no-ingredients"

    def adopt(self, earlier: "Simulator") -> None:
        """Take over what lies in every entity that `earlier` has too: the way to go on after building more."""
        carry_over(earlier._run, self._run)

    def _slots_at(self, index: int, part: Part | None) -> list[int]:
        tables, slots = self._run.tables, self._run.rows["slots"]
        numbers = tables.slots_of(tables.holder_of[index]) if index in tables.holder_of else ()
        return [n for n in numbers if not slots["endless"][n] and (part is None or slots["role"][n] == _ROLES[part])]

    def _amount_in(self, number: int) -> float:
        slot = self._run.rows["slots"][number]
        fluid = self._run.topology.game.items[self._run.names[slot["item"]]].fluid
        return float(slot["count"]) if fluid else int(slot["count"] + TINY)

    def _lying_on(self, tile: Tile) -> list[tuple[int, int]]:
        return [entry for part in self._run.stretches_at(tile) for entry in self._items_on(part)]

    def _items_on(self, part: Stretch) -> list[tuple[int, int]]:
        load = self._run.load_of(part.track)
        return [(spot, item) for spot, item, pile in load if part.low <= spot < part.high for _ in range(pile)]

    def _take_stock(self, tile: Tile, item: int, amount: float) -> float:
        run = self._run
        index = run.topology.at.get(tile, -1)
        segment = run.topology.fluids.segment_of.get(index, -1)
        if run.tables.fluid_of.get(segment) == item:
            drawn = min(amount, run.level_in(index))
            run.rows["segments"]["level"][segment] -= drawn
            return drawn
        taken = 0
        for part in run.stretches_at(tile):
            kept = []
            for spot, lying, pile in run.load_of(part.track):
                gone = min(pile, int(amount) - taken) if lying == item and part.low <= spot < part.high else 0
                taken += gone
                kept += [(spot, lying, pile - gone)] if pile > gone else []
            run.set_load(part.track, kept)
        return taken
