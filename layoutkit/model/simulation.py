"""What the tick simulator reports. Rates are per minute, in the steady state."""

from pydantic import Field

from layoutkit.model.factory import Port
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
    lacks: str | None = None  # what it was last found waiting for: an item, a fluid, "fuel" or "power"


class Sample(Value):
    """What left the factory, a minute, between the sample before and `seconds`."""

    seconds: float
    per_minute: dict[str, float]


class Simulation(Value):
    produced_per_minute: dict[str, float]  # crafted, mined or pumped
    delivered_per_minute: dict[str, float]  # taken away at the outputs
    warmup_seconds: float  # until the outputs first held their steady rate
    consumed_per_minute: dict[str, float] = Field(default_factory=dict)
    inputs: tuple[Port, ...] = ()  # each with the rate that it supplied
    outputs: tuple[Port, ...] = ()  # each with the rate that it delivered
    machines: tuple[MachineShare, ...] = ()
    history: tuple[Sample, ...] = ()
    simulated_seconds: float = 0
    settled: bool = True  # False if time ran out while buffers were still changing
    power_satisfaction: float = 1  # the lowest among the networks with generators
    generated_watts: float = 0  # by its own engines
    notes: tuple[str, ...] = ()  # what was assumed, and what is not modelled
