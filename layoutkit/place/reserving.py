"""Makes room in a finished layout for what the placer does not lay itself."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from layoutkit.grid.board import SURFACE, as_map, tile_at
from layoutkit.jit.records import as_numpy
from layoutkit.model.control import Control
from layoutkit.model.geometry import Tile
from layoutkit.model.masks import Mask
from layoutkit.place.compaction import Attempt, first_work
from layoutkit.place.framing import transplant
from layoutkit.place.local_search import LocalSearch, local_search
from layoutkit.place.snapshot import restore

_STRAIGHTENING_WORK = 4_000  # for each block
_YIELDS = 4  # times that contested tiles are given back, before all are


def stretched(attempt: Attempt, share: float, seed: int, control: Control) -> Attempt | None:
    """With empty rows and columns spread through it. None if its lines could not be mended."""
    problem, layout = attempt.problem, attempt.layout
    width, height = (side + max(1, round(side * share)) for side in (layout.width, layout.height))
    start = replace(
        attempt.start,
        width=width,
        height=height,
        corners=((0, 0),) * len(attempt.start.corners),
        beacons=tuple((kind, (0, 0)) for kind, _ in attempt.start.beacons),
    )
    with local_search(problem, attempt.tuning, start, seed, control) as search:
        transplant(search.state, layout, len(problem.scheme.blocks), (0, 0), (width, height))
        if not search.route_broken():
            return None
        search.optimise(_STRAIGHTENING_WORK * len(layout.blocks))
        return replace(attempt, start=start, layout=search.keep()) if search.legalise(first_work(problem)) else None


def cleared(
    search: LocalSearch, attempt: Attempt, tiles: Collection[Tile], dear: Mask, price: int, work: int, polish: int = 0
) -> tuple[Attempt, set[Tile]]:
    """The layout with its pieces negotiated off some tiles, and those tiles that they would not give up.

    A piece on a `dear` tile pays `price` more. `polish` is the work spent on shorter lines first.
    """
    board, layout = search.state.board, attempt.layout
    board.width, board.height = layout.width, layout.height
    as_map(board, board.base_cost)[:] = price * dear.T
    restore(search.state, layout)
    held = {tile_at(board, x, y): (x, y) for x, y in tiles if 0 <= x < layout.width and 0 <= y < layout.height}
    _occupy(search, list(held), 1)
    search.optimise(polish)
    refused: set[Tile] = set()
    for _ in range(_YIELDS):
        if search.legalise(work):
            return replace(attempt, layout=search.keep()), refused
        contested = [place for place in held if board.layers[SURFACE, place] > 1]
        _occupy(search, contested, -1)
        refused.update(held.pop(place) for place in contested)
    return attempt, refused


def _occupy(search: LocalSearch, places: list[int], sign: int) -> None:
    """As one more user of each tile, who never moves."""
    board = search.state.board
    users = as_numpy(board.layers)[SURFACE]
    overlaps = sign * np.minimum(users[places], users[places] + sign).astype(np.int64)
    board.overlaps += int(overlaps.sum())
    board.objective += int((overlaps * as_numpy(board.overlap_costs)[SURFACE][places]).sum())
    users[places] += sign
