"""Joins rows of recyclers into one."""

from collections.abc import Sequence
from itertools import pairwise

from layoutkit.lines.merging import Builder
from layoutkit.lines.recycling import blocks
from layoutkit.lines.recycling.blocks import Feed, RowKind
from layoutkit.model.scheme import BlockPort, Line
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.throughput import whole

_LONGEST_ROW = 6  # recyclers; longer rows pack worse


def lay_rows(
    builder: Builder,
    catalogue: Catalogue,
    kind: RowKind,
    feeds: Sequence[Feed],
    fed: tuple[str, ...],
    made: tuple[str, ...],
) -> tuple[BlockPort, BlockPort]:
    """Rows of like length, one behind another. Gives where their feed begins, and where their products leave."""
    count = whole(len(feeds) / _LONGEST_ROW)
    parts = (feeds[n * len(feeds) // count : (n + 1) * len(feeds) // count] for n in range(count))
    rows = [builder.add(blocks.recycler_row(catalogue, kind, own, last=n == count)) for n, own in enumerate(parts, 1)]
    for row, behind in pairwise(rows):
        feed = BlockPort(row, blocks.FEED_OUT), BlockPort(behind, blocks.FEED_IN)
        products = BlockPort(behind, blocks.PRODUCTS_OUT), BlockPort(row, blocks.PRODUCTS_IN)
        builder.lines += [Line(fed, kind.feed_belt.name, (), *feed), Line(made, kind.product_belt.name, (), *products)]
    return BlockPort(rows[0], blocks.FEED_IN), BlockPort(rows[0], blocks.PRODUCTS_OUT)
