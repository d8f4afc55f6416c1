"""Users' text, made safe to show."""

import io
import re
from collections.abc import Container, Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

# Control characters but for the tab and the line feed, and the marks that reorder the text round them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    """With each character that a terminal would obey written out as its code."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], numeric: Container[int]) -> str:
    """Plain columns. Those whose numbers are in `numeric` align to the right."""
    columns = (Column(header, justify="right" if n in numeric else "left") for n, header in enumerate(headers))
    grid = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(Text, row))
    console = Console(file=io.StringIO(), width=1000, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(grid)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
