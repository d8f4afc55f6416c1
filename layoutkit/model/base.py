"""What a plan means for the base that it is built into."""

from pydantic import Field

from layoutkit.model.geometry import Tile
from layoutkit.model.value import Value


class BaseReport(Value):
    """From simulating all that stands, without the plan and with it. Rates are per minute."""

    before: dict[str, float] = Field(default_factory=dict)  # what reaches its stores and open ends
    after: dict[str, float] = Field(default_factory=dict)
    wires: tuple[tuple[Tile, Tile], ...] = ()  # each from a new pole to a standing one
    warmup_seconds: float = 0  # of the whole, from empty
    notes: tuple[str, ...] = ()  # what was assumed
