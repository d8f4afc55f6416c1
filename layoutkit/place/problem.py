"""A scheme together with the spec that it was made for: all that the placer needs to know."""

from dataclasses import dataclass

from layoutkit.model.scheme import Scheme
from layoutkit.spec import FactorySpec

ANY_SIDE = 0b1111


@dataclass(frozen=True, slots=True)
class PlacementProblem:
    spec: FactorySpec
    scheme: Scheme

    @property
    def sides(self) -> tuple[int, int]:
        """Where inputs and outputs may lie, with a bit for each direction."""
        sides = self.spec.frame.sides
        return (ANY_SIDE, ANY_SIDE) if sides is None else (1 << sides[0], 1 << sides[1])

    def users(self, net: int) -> list[int]:
        """The blocks that open to a net."""
        return [index for index, block in enumerate(self.scheme.blocks) if any(o.net == net for o in block.openings)]
