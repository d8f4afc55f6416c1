"""What the flow check finds."""

from pydantic import Field

from layoutkit.model.factory import Port
from layoutkit.model.value import Value


class Finding(Value):
    """Something about one tile. The message gives the cause and, for a fault, a remedy."""

    kind: str
    x: int
    y: int
    message: str

    def __str__(self) -> str:
        return f"({self.x}, {self.y}) {self.message}"


class Verdict(Value):
    """Faults stop a factory or hold it below its stated rate. Notes are harmless, or name what is not modelled."""

    faults: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()
    max_per_minute: dict[str, float] = Field(default_factory=dict)
    bottleneck: Finding | None = None
    label: str = ""
    game: str = ""
    inputs: tuple[Port, ...] = ()  # as declared, or else as inferred, with the rates that they carry
    outputs: tuple[Port, ...] = ()
    pages: tuple["Verdict", ...] = ()  # of a book, whose own faults and notes are those of all its pages

    @property
    def ok(self) -> bool:
        return not self.faults
