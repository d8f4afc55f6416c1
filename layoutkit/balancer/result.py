"""A finished balancer."""

from collections import Counter
from collections.abc import Iterator

from layoutkit.balancer.drawing import Drawing
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part


class Balancer(Factory):
    """Items enter side by side on the last row, and leave side by side on the first.

    `check` and `simulate` take it as they take a plan.
    """

    width: int
    height: int
    belt: str
    throughput_unlimited: bool | None  # None where that is not decided
    bill: dict[str, int]

    def __str__(self) -> str:
        kinds = "input-balanced, output-balanced" + ", throughput-unlimited" * bool(self.throughput_unlimited)
        return "\n".join(
            [
                f"{len(self.inputs)} to {len(self.outputs)} balancer, {self.width}x{self.height}: {kinds}.",
                f"It flows north, in at x = {self.inputs[0].x} to {self.inputs[-1].x} "
                f"and out at x = {self.outputs[0].x} to {self.outputs[-1].x}.",
                "Bill: " + ", ".join(f"{count} {name}" for name, count in Counter(self.bill).most_common()),
            ]
        )


def built(drawing: Drawing, catalogue: Catalogue) -> Iterator[Entity]:
    """The ports come first."""
    belt, ports = catalogue.belts[-1], drawing.inputs + drawing.outputs
    for spot in drawing.spots[:ports]:
        yield part(belt, spot.tile, spot.heading)
    for spot in drawing.spots[ports:]:
        yield part(catalogue.splitter(belt), min(spot.half(0), spot.half(1)), spot.heading)
    for wiring in drawing.wirings:
        for tile, heading, span in wiring.path or ():
            yield from catalogue.run(belt, tile, heading, (), span)
