"""What the tick simulator reports. Rates are per minute, in the steady state."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from pydantic import Field

from layoutkit.model.factory import Port
from layoutkit.model.quantity import figure, wattage
from layoutkit.model.text import table
from layoutkit.model.value import Value


class MachineShare(Value):
    """How one machine, drill or lab spent its time. The three shares add up to 1."""

    name: str
    x: int
    y: int
    recipe: str | None
    working: float
    starved: float  # of an ingredient, fuel or power
    blocked: float  # by a product that nothing takes away
    lacks: str | None = None  # what it was last found waiting for: an item, a fluid, "fuel", "heat" or "power"


class Sample(Value):
    """What left the factory, a minute, between the sample before and `seconds`."""

    seconds: float
    per_minute: dict[str, float]


class HeldLoad(Value):
    """How a power plant carried its stated load, which is connected from the start."""

    watts: float
    from_seconds: float  # when it last fell short
    held_seconds: float  # from then to the end of the run
    day_seconds: float

    @property
    def holds(self) -> bool:
        return self.held_seconds >= self.day_seconds

    def __str__(self) -> str:
        if not self.holds:
            return f"{wattage(self.watts)} is not held through a day"
        start = f"from {duration(self.from_seconds)} after the start" if self.from_seconds >= 1 else "from the start"
        days = int(self.held_seconds / self.day_seconds)
        return f"{wattage(self.watts)} held {start}, through {days:,} day{'s' * (days > 1)} of {self.day_seconds:g} s"


class ChestFill(Value):
    """The seconds that a mall's chest takes to get its `count`; None where it never does."""

    item: str
    x: int
    y: int
    count: int
    fills: float | None  # from an empty mall, while all the others fill too
    refills: float | None  # once it alone is emptied


class Simulation(Value):
    produced_per_minute: dict[str, float]  # crafted, mined or pumped
    delivered_per_minute: dict[str, float]  # taken away at the outputs
    warmup_seconds: float  # until the outputs first held their steady rate
    consumed_per_minute: dict[str, float] = Field(default_factory=dict)
    inputs: tuple[Port, ...] = ()  # each with the rate that it supplied
    outputs: tuple[Port, ...] = ()  # each with the rate that it delivered
    machines: tuple[MachineShare, ...] = ()
    history: tuple[Sample, ...] = ()
    chests: tuple[ChestFill, ...] = ()  # of a mall, whose rates are means over its first filling
    simulated_seconds: float = 0
    settled: bool = True  # False if time ran out while buffers were still changing
    power_satisfaction: float = 1  # the lowest among the networks with generators
    generated_watts: float = 0  # by its own engines, panels and accumulators
    load: HeldLoad | None = None
    freshness: dict[str, float] = Field(default_factory=dict)  # the mean, from 0 to 1, of what is delivered and spoils
    spoiled_per_minute: dict[str, float] = Field(default_factory=dict)
    hatched: dict[str, int] = Field(default_factory=dict)  # the eggs of the whole run
    short: tuple[str, ...] = ()  # the outputs that miss their stated rate by more than the reading's tolerance
    notes: tuple[str, ...] = ()  # what was assumed, and what is not modelled

    @property
    def failure(self) -> str | None:
        """Why the factory does not work, if it does not."""
        if self.hatched:
            eggs = " and ".join(f"{count:,} {item}" for item, count in self.hatched.items())
            return f"It lets {eggs} hatch in the simulator."
        if self.short and self.chests:
            return f"It does not keep its stock of {', '.join(self.short)} in the simulator."
        if self.short:
            return f"It falls short of its stated rate of {', '.join(self.short)} in the simulator."
        if self.load and not self.load.holds:
            return f"It does not hold its stated load of {wattage(self.load.watts)} through a simulated day."
        if self.delivered_per_minute and not any(self.delivered_per_minute.values()):
            return f"It delivers no {', '.join(self.delivered_per_minute)} in the simulator."
        return None

    def __str__(self) -> str:
        if self.chests:
            heading = self.failure or f"A mall, from empty; {duration(self.simulated_seconds)} simulated."
            return "\n".join([heading, chest_table(self), *self._machine_table(), *(f"Note: {n}" for n in self.notes)])
        timing = f"Warm-up {duration(self.warmup_seconds)}" if self.settled else "Not yet steady"
        lines = [f"{timing}; {duration(self.simulated_seconds)} simulated. Rates are per minute."]
        taken: dict[str, float] = defaultdict(float)
        for port in self.inputs:
            if port.per_minute is not None:
                taken[port.item] += port.per_minute
        for title, rates in (
            ("Delivers", self.delivered_per_minute),
            ("Makes", self.produced_per_minute),
            ("Takes", taken),
            ("Spoils", self.spoiled_per_minute),
        ):
            if rates or (title == "Delivers" and not (self.outputs or self.generated_watts)):
                listed = ", ".join(f"{figure(rate)} {item}" for item, rate in rates.items())
                lines.append(f"{title}: {listed or 'nothing that is simulated'}")
        if self.freshness:
            lines.append("Freshness: " + ", ".join(f"{item} {share:.0%}" for item, share in self.freshness.items()))
        if self.hatched:
            lines.append("Hatched: " + ", ".join(f"{count:,} {item}" for item, count in self.hatched.items()))
        if self.short:
            lines.append(f"Short of its stated rate: {', '.join(self.short)}")
        if self.generated_watts or self.power_satisfaction < 1:
            megawatts = figure(self.generated_watts / 1e6)
            lines.append(f"Power: {megawatts} MW generated, {self.power_satisfaction:.0%} of the demand")
        lines += [f"Load: {self.load}"] if self.load else []
        return "\n".join([*lines, *self._machine_table(), *(f"Note: {note}" for note in self.notes)])

    def _machine_table(self) -> Iterator[str]:
        groups: dict[str, list[MachineShare]] = {}
        for machine in self.machines:
            groups.setdefault(machine.recipe or f"({machine.name}, idle)", []).append(machine)
        width = max(map(len, groups), default=0) + 2
        if groups:
            yield f"\n{'':{width}}machines  working  starved  blocked  waiting for"
        for name, group in groups.items():
            shares = (fmean(getattr(m, state) for m in group) for state in ("working", "starved", "blocked"))
            lacks = ", ".join(dict.fromkeys(machine.lacks for machine in group if machine.lacks))
            yield f"{name:{width}}{len(group):8}{''.join(f'{share:9.0%}' for share in shares)}  {lacks}".rstrip()


def chest_table(simulation: Simulation) -> str:
    def shown(seconds: float | None) -> str:
        return duration(seconds) if seconds is not None else "never" if simulation.settled else "not yet"

    rows = ((c.item, f"({c.x}, {c.y})", f"{c.count:,}", shown(c.fills), shown(c.refills)) for c in simulation.chests)
    return table(("Chest", "At", "Stock", "Full after", "Refills in"), rows, (2, 3, 4))


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
