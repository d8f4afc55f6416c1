"""A scheme together with the spec that it was made for: all that the placer needs to know."""

from dataclasses import dataclass, replace

from layoutkit.cells.rewrite import RowScheme
from layoutkit.model.scheme import Block, BlockPort, EdgePort, Scheme, Terminal
from layoutkit.spec import FactorySpec

ANY_SIDE = 0b1111


@dataclass(frozen=True, slots=True)
class PlacementProblem:
    spec: FactorySpec
    scheme: Scheme
    rows: RowScheme | None = None  # where the scheme has rows

    def with_rows(self, rows: RowScheme) -> "PlacementProblem":
        """With rows that were built again. The factory's ports stay as they are here."""
        lines = tuple(
            replace(old, source=_newer(old.source, new.source), sink=_newer(old.sink, new.sink))
            for old, new in zip(self.scheme.lines, rows.scheme.lines, strict=True)
        )
        return PlacementProblem(self.spec, replace(self.scheme, blocks=rows.scheme.blocks, lines=lines), rows)

    def sides_of(self, end: Terminal | None, leaves: bool) -> int:
        """Where a line's end may lie on the edge, with a bit for each direction."""
        if not isinstance(end, EdgePort):
            return 0
        if end.side is not None:
            return 1 << end.side
        return ANY_SIDE if self.spec.frame.sides is None else 1 << self.spec.frame.sides[leaves]

    def is_belt(self, block: Block) -> bool:
        return block.parts.entities[0].name in self.spec.game.belts

    def is_row(self, block: Block) -> bool:
        """A row brings its own poles."""
        return block.parts.entities[-1].name in self.spec.game.poles

    def users(self, net: int) -> list[int]:
        """The blocks that open to a net, each once for each of its joints."""
        blocks = enumerate(self.scheme.blocks)
        return [index for index, block in blocks for _ in {o.joint for o in block.openings if o.net == net}]


def _newer(old: Terminal, new: Terminal) -> Terminal:
    return new if isinstance(new, BlockPort) else old
