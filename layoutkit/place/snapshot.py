"""A drawing, kept apart from the state in which it was made."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from layoutkit.place.pieces import redraw
from layoutkit.place.state import SOLID, State


@dataclass(frozen=True, slots=True)
class Snapshot:
    width: int
    height: int
    stride: int
    energy: int
    blocks: Any
    lines: Any
    stops: Any
    steps: Any
    fixtures: Any

    @property
    def area(self) -> int:
        return self.width * self.height


def _parts(state: State) -> tuple[Any, ...]:
    drawing = state["drawing"]
    return (
        drawing["blocks"][: state["block_count"]],
        drawing["lines"][: state["line_count"]],
        drawing["stops"][: state["stop_pool"]],
        drawing["steps"][: state["step_pool"]],
        state["fixtures"][: state["fixture_count"]],
    )


def take(state: State) -> Snapshot:
    # numpy copies records field by field, which is many times slower than copying their bytes.
    copies = (np.frombuffer(part.view(np.uint8).tobytes(), part.dtype) for part in _parts(state))
    board = state["board"]
    return Snapshot(int(board["width"]), int(board["height"]), int(board["stride"]), int(board["energy"]), *copies)


def restore(state: State, snapshot: Snapshot) -> None:
    """Put a drawing back into a state that has its problem loaded, and forget all past overlaps."""
    board = state["board"]
    board["width"], board["height"], state["fixture_count"] = snapshot.width, snapshot.height, len(snapshot.fixtures)
    saved = snapshot.blocks, snapshot.lines, snapshot.stops, snapshot.steps, snapshot.fixtures
    for part, values in zip(_parts(state), saved, strict=True):
        part.view(np.uint8)[:] = values.view(np.uint8)
    calm(state)


def calm(state: State) -> None:
    """Forget past overlaps, and count the drawing afresh."""
    tiles, price = state["board"]["tiles"], state["tuning"]["price"]
    state["board"]["prices"][:, :tiles] = price
    state["beacon_prices"][: state["block_count"]] = SOLID * price
    state["has_history"][:tiles] = state["clash_bits"][:tiles] = state["clash_count"] = state["forced"] = 0
    redraw(state)
