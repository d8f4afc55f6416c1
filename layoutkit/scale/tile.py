"""Makes a layout whose belts and pipes run right across it into a tile, and chains copies of that.

All here has its inputs on the west, and its corner at (0, 0).
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from layoutkit.blueprint.marker import port_marker
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout, merged
from layoutkit.model.masks import tiles_within, window
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.poles import connect, wired

_MARKER_RANGE = 6


def as_tile(catalogue: Catalogue, draft: Draft) -> Draft:
    """With a strip on the east, in which each belt and pipe returns to the row on which it entered.

    The draft's ports with no rate are the twins of the others. The tile has only the others.
    """
    width, at = draft.layout.size[0], {(entity.x, entity.y): entity for entity in draft.layout.entities}
    rows = _rows_on_the_west(draft)
    for columns in range(2 * len(rows) + 4):
        if (
            strip := _strip(catalogue, draft.layout, {at[width - 1, y]: row for y, row in rows.items()}, columns)
        ) is None:
            continue
        outputs = [p.model_copy(update={"x": width + columns, "y": rows[p.y]}) for p in draft.outputs if p.per_minute]
        # The outputs' markers go with them.
        leaving = {port.item for port in outputs} - {port.item for port in draft.inputs if port.per_minute}
        kept = [None if entity.marker and entity.marker[0] in leaving else entity for entity in draft.layout.entities]
        layout = _fitted(catalogue, merged([draft.layout.keeping(kept), strip]), outputs if None in kept else [])
        return replace(
            draft, layout=layout, inputs=tuple(p for p in draft.inputs if p.per_minute), outputs=tuple(outputs)
        )
    raise NoSolutionError("The belts could not be brought back into line for the next copy.")


def chained(catalogue: Catalogue, tile: Draft, copies: int) -> Draft:
    """Inputs enter the first copy, and outputs leave the last."""
    row = [tile.shifted(number * tile.layout.size[0], 0) for number in range(copies)]

    def for_all(ports: Sequence[Port]) -> tuple[Port, ...]:
        return tuple(port.model_copy(update={"per_minute": copies * (port.per_minute or 0)}) for port in ports)

    layout = wired(catalogue.game, merged(copy.layout for copy in row))
    charges = tuple(charge for copy in row for charge in copy.starter)
    return Draft(layout, for_all(row[0].inputs), for_all(row[-1].outputs), charges)


def _rows_on_the_west(draft: Draft) -> dict[int, int]:
    """For each row on which a line leaves, the row on which it entered."""

    def lines(ports: Sequence[Port], *, are_inputs: bool) -> list[tuple[bool, str, int]]:
        first = {port.y: port for port in reversed(ports)}  # by-products may share a belt
        return sorted((bool(port.per_minute) == are_inputs, port.item, y) for y, port in first.items())

    west, east = lines(draft.inputs, are_inputs=True), lines(draft.outputs, are_inputs=False)
    if [line[:2] for line in west] != [line[:2] for line in east]:
        raise InputError(
            "A target that is also supplied cannot be part of a tileable design. Leave it out of one list."
        )
    return {leaves[2]: enters[2] for enters, leaves in zip(west, east, strict=True)}


def _strip(catalogue: Catalogue, layout: Layout, rows: dict[Entity, int], columns: int) -> Layout | None:
    """Its last column has only plain pieces, so that nothing else meets the next copy."""
    from layoutkit.route.nets import route_nets  # which few plans need

    width, height = layout.size
    last, pieces, nets = width + columns, list[Entity](), list[dict[str, Any]]()
    for port, row in rows.items():
        belt = catalogue.belts[-1] if port.name in catalogue.game.belts else None
        straight = range(width if not columns and port.y == row else last, last + 1)
        pieces += [catalogue.piece(belt, (x, row), Direction.EAST, port.carries[0]) for x in straight]
        ends: tuple[Tile, Tile] = (port.x, port.y), (last, row)
        by_belt = belt and {"belt": belt.name, "from": {"belt": ends[0]}, "to": {"belt": ends[1], "join": "extend"}}
        nets.append({"item": port.carries[0], **(by_belt or {"tiles": [{"fluid": end} for end in ends]})})
    if not columns:
        return Layout(tuple(pieces)) if all(port.y == row for port, row in rows.items()) else None
    problem = {
        "game": catalogue.game.name,
        "area": (width - 1, 0, last, height - 1),
        "avoid": [(x, 0, x, height - 1) for x in (width - 1, last)],
        "existing": [*layout.entities, *pieces],
        "nets": nets,
        "pumps": False,
    }
    with suppress(InputError):  # in too few columns, two ends can need the same tile
        result = route_nets(problem, max_tunnel=catalogue.max_tunnel, method="astar")
        return Layout((*pieces, *result.entities)) if result.solved else None
    return None


def _fitted(catalogue: Catalogue, layout: Layout, unmarked: Sequence[Port]) -> Layout:
    """With markers for these ports, and with poles that reach those of the next copy."""
    game, (width, height) = catalogue.game, layout.size
    free, added = np.zeros((2 * width, height), np.bool_), []
    free[:width] = True
    for entity in layout.entities:
        free[window(entity.bounds)] = False
    for port in unmarked:
        spots = tiles_within(free, (port.x, port.y, port.x, port.y), _MARKER_RANGE)
        if spot := min(spots, key=lambda tile: abs(tile[0] - port.x) + 2 * abs(tile[1] - port.y), default=None):
            free[spot] = False
            added.append(port_marker(game, port, spot))
    poles = Layout(tuple(entity for entity in layout.entities if entity.name in game.poles))
    both = connect(game, catalogue.slim_pole, merged([poles, poles.shifted(width, 0)]), free, np.ones_like(free))
    added += both.entities[2 * len(poles.entities) :]
    return wired(game, merged([layout, Layout(tuple(added))]))
