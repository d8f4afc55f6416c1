"""What a playtest found. Rates are per minute."""

import io
from typing import Literal

from pydantic import Field
from rich.console import Console
from rich.table import Column, Table

from layoutkit.model.factory import Factory
from layoutkit.model.quantity import figure
from layoutkit.model.simulation import duration
from layoutkit.model.text import escaped
from layoutkit.model.value import Value

PASS_SHARE = 0.98
LONGEST_MINUTES = 600

_MOST_TICKS = 3600 * LONGEST_MINUTES
_LISTED_MACHINES = 40


class ItemRate(Value):
    item: str
    measured: float  # in the game
    simulated: float
    promised: float | None = None  # the rate that the plan states

    @property
    def is_short(self) -> bool:
        return self.measured < PASS_SHARE * (self.promised or self.simulated)


class MachineRate(Value):
    """Crafts a minute, where the game counts them, and the share of the time at work."""

    name: str
    x: int
    y: int
    recipe: str | None
    measured: float | None
    simulated: float | None
    measured_working: float
    simulated_working: float
    status: str  # the game's commonest, other than working

    @property
    def gap(self) -> float:
        if self.measured is None or self.simulated is None:
            return abs(self.measured_working - self.simulated_working)
        return abs(self.measured - self.simulated) / (max(self.measured, self.simulated) or 1)


class Playtest(Value):
    kind: Literal["playtest"] = "playtest"
    format: Literal[1] = 1
    passed: bool
    faults: tuple[str, ...]
    label: str
    game_version: str
    warmup_ticks: int = Field(ge=0, le=_MOST_TICKS)
    measured_ticks: int = Field(gt=0, le=_MOST_TICKS)
    outputs: tuple[ItemRate, ...]
    inputs: tuple[ItemRate, ...]
    made: tuple[ItemRate, ...]
    machines: tuple[MachineRate, ...]
    notes: tuple[str, ...]
    factory: Factory  # as it was run, with its ports

    def __str__(self) -> str:
        text = io.StringIO()
        console = Console(file=text, width=160, markup=False, emoji=False, highlight=False, color_system=None)
        console.print(self._item_table())
        if self.machines:
            console.print(self._machine_table(), new_line_start=True)
        left_out = len(self.machines) - _LISTED_MACHINES
        lines = [
            f"Factorio {self.game_version} ran for {duration(self.measured_ticks / 60)}, after a warm-up of "
            f"{duration(self.warmup_ticks / 60)}. Rates are per minute.\n",
            *(line.rstrip() for line in text.getvalue().splitlines()),
            *([f"and {left_out} machines that differ less; --json lists all"] if left_out > 0 else []),
            "",
            *(f"Note: {note}" for note in self.notes),
            *(self.faults or ["Passed: the game delivers every rate."]),
        ]
        return escaped("\n".join(lines))

    def _item_table(self) -> Table:
        table = _table(["", ""], ["game", "simulated", "promised"])
        for title, rates in (("Delivers", self.outputs), ("Takes", self.inputs)):
            for rate in rates:
                table.add_row(title, rate.item, *map(_figure, (rate.measured, rate.simulated, rate.promised)))
        return table

    def _machine_table(self) -> Table:
        table = _table(["machine", "recipe", "at"], ["game crafts", "simulated", "game working", "simulated"])
        table.add_column("otherwise")
        for m in sorted(self.machines, key=lambda machine: -machine.gap)[:_LISTED_MACHINES]:
            figures = (
                _figure(m.measured),
                _figure(m.simulated),
                f"{m.measured_working:.0%}",
                f"{m.simulated_working:.0%}",
            )
            table.add_row(m.name, m.recipe, f"({m.x}, {m.y})", *figures, m.status.replace("_", " "))
        return table


def _table(words: list[str], figures: list[str]) -> Table:
    return Table(*words, *(Column(name, justify="right") for name in figures), box=None, pad_edge=False)


def _figure(rate: float | None) -> str:
    return "" if rate is None else figure(rate)
