"""A scheme together with the spec that it was made for: all that the placer needs to know."""

from dataclasses import dataclass

from layoutkit.model.scheme import Block, EdgePort, Scheme, Terminal
from layoutkit.spec import FactorySpec

ANY_SIDE = 0b1111


@dataclass(frozen=True, slots=True)
class PlacementProblem:
    spec: FactorySpec
    scheme: Scheme

    def sides_of(self, end: Terminal | None, leaves: bool) -> int:
        """Where a line's end may lie on the edge, with a bit for each direction."""
        if not isinstance(end, EdgePort):
            return 0
        if end.side is not None:
            return 1 << end.side
        return ANY_SIDE if self.spec.frame.sides is None else 1 << self.spec.frame.sides[leaves]

    def is_belt(self, block: Block) -> bool:
        return block.parts.entities[0].name in self.spec.game.belts

    def users(self, net: int) -> list[int]:
        """The blocks that open to a net."""
        return [index for index, block in enumerate(self.scheme.blocks) if any(o.net == net for o in block.openings)]
