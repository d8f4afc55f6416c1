"""What the flow check finds."""

from collections.abc import Iterator

from pydantic import Field

from layoutkit.model.factory import Port
from layoutkit.model.quantity import figure
from layoutkit.model.value import Value

_PORTS_SHOWN = 4


class Finding(Value):
    """Something about one tile. The message gives the cause and, for a fault, a remedy."""

    kind: str
    x: int
    y: int
    message: str

    def __str__(self) -> str:
        return f"({self.x}, {self.y}) {self.message}"


class BalancerVerdict(Value):
    """What a blueprint of belts and splitters does under every load. None is for what could not be decided."""

    inputs: int
    outputs: int
    input_balanced: bool | None  # full inputs are drawn on alike, whatever the outputs accept
    output_balanced: bool | None  # open outputs carry the same, whatever the inputs offer
    throughput_unlimited: bool | None  # it passes the lesser of what is offered and what is accepted

    def __str__(self) -> str:
        words = {True: "{}", False: "not {}", None: "perhaps {} (undecided)"}
        names = ("input_balanced", "output_balanced", "throughput_unlimited")
        first, second, third = (words[getattr(self, name)].format(name.replace("_", "-")) for name in names)
        return f"From {self.inputs} to {self.outputs} belts, it is {first}, {second} and {third}."


class Verdict(Value):
    """Faults stop a factory or hold it below its stated rate. Notes are harmless, or name what is not modelled."""

    faults: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()
    max_per_minute: dict[str, float] = Field(default_factory=dict)
    made_per_minute: dict[str, float] = Field(default_factory=dict)  # every product, at those rates
    megawatts: float = 0  # what its engines and solar panels generate
    bottleneck: Finding | None = None
    balancer: BalancerVerdict | None = None  # of a blueprint of belts and splitters alone
    label: str = ""
    game: str = ""
    inputs: tuple[Port, ...] = ()  # as declared, or else as inferred, with the rates that they carry
    outputs: tuple[Port, ...] = ()
    pages: tuple["Verdict", ...] = ()  # of a book, whose own faults are those of all its pages

    @property
    def ok(self) -> bool:
        return not self.faults

    def as_page(self, number: int) -> str:
        return f"Page {number}. {self}"

    def tally(self) -> str:
        """The last line of a book's report."""
        return f"Pages with faults: {sum(not page.ok for page in self.pages)} of {len(self.pages)}."

    def __str__(self) -> str:
        if self.pages:
            reports = (page.as_page(number) for number, page in enumerate(self.pages, 1))
            return "\n\n".join([*reports, self.tally()])
        count = len(self.faults)
        lines = [f"{self.label or 'Blueprint'} ({self.game}): {count or 'no'} fault{'' if count == 1 else 's'}"]
        lines += [f"  {fault}" for fault in self.faults]
        rates = [f"{figure(rate)} {item}" for item, rate in self.max_per_minute.items()]
        lines += [f"At most, a minute: {', '.join(rates)}"] if rates else []
        lines += [f"Power: {figure(self.megawatts)} MW"] if self.megawatts else []
        lines += [f"Bottleneck: {self.bottleneck}"] if self.bottleneck else []
        lines += [*_port_lines("In", self.inputs), *_port_lines("Out", self.outputs)]
        lines += [f"Note: {note.message if note.kind == 'assumed' else note}" for note in self.notes]
        return "\n".join(lines)


def _port_lines(heading: str, ports: tuple[Port, ...]) -> Iterator[str]:
    for item in dict.fromkeys(port.item for port in ports):
        own = [port for port in ports if port.item == item]
        places = [f"({port.x}, {port.y})" + (f" {port.lane} lane" if port.lane else "") for port in own[:_PORTS_SHOWN]]
        places += [f"{len(own) - _PORTS_SHOWN} more"] if len(own) > _PORTS_SHOWN else []
        rates = [port.per_minute for port in own if port.per_minute is not None]
        total = f"{figure(sum(rates))} " if len(rates) == len(own) else ""
        yield f"{heading}: {total}{item} at {', '.join(places)}"
