"""A solar field: rows of panels above rows of accumulators, with a lattice of poles set into them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from layoutkit.game.prototypes import Pole, Prototype
from layoutkit.model.factory import Draft
from layoutkit.model.layout import Entity, Layout
from layoutkit.rules.geometry import part
from layoutkit.rules.poles import supply_margin
from layoutkit.spec import FactorySpec

_LONGEST = 1.5  # times its other side, where no limit asks for more


class _Lattice(NamedTuple):
    """A pole after every `between` entities of one row in every `rows`."""

    between: int
    rows: int
    pole_row: int
    inset: int  # of the pole, from the top of its row


def solar_fields(spec: FactorySpec) -> Iterator[Draft]:
    """The smallest of those that are nearly square comes first. Their poles are not wired yet."""
    game, asked = spec.game, spec.game.poles[spec.catalogue.pole]
    groups = [(game.others[step.machine], step.whole_count) for step in spec.ratios.machines.values()]
    pole = asked if all(asked.height <= kind.height for kind, _ in groups) else spec.catalogue.slim_pole
    lattices = [_lattice(kind, pole) for kind, _ in groups]
    narrowest = max(kind.width for kind, _ in groups) + pole.width
    side = math.isqrt(sum(kind.width * kind.height * count for kind, count in groups))
    widths = {*range(math.floor(side / _LONGEST), math.ceil(side * _LONGEST), 1 + side // 100), narrowest}
    widths |= {(spec.frame.max_width or side) - less for less in range(narrowest)}
    widths |= {side * side * share // 100 // (spec.frame.max_height or side) + narrowest for share in (110, 130, 160)}

    def rank(width: int) -> tuple[bool, int]:
        height = sum(_height(*group, pole, lattice, width) for group, lattice in zip(groups, lattices, strict=True))
        return max(width, height) > _LONGEST * min(width, height), width * height

    def is_covered(width: int) -> bool:
        """Whether the last pole of a row reaches whatever may stand at the east edge."""
        rows = (
            (kind, _pole_row(kind, pole, lattice, width)) for (kind, _), lattice in zip(groups, lattices, strict=True)
        )
        return all(width - kind.width < poles[-1] + pole.width + supply_margin(pole) for kind, (_, poles) in rows)

    usable = [width for width in widths if narrowest <= width <= side * side and is_covered(width)]
    for width in sorted(usable, key=rank) or [narrowest]:
        entities: list[Entity] = []
        for (kind, count), lattice in zip(groups, lattices, strict=True):
            top = max((entity.y + entity.height for entity in entities), default=0)
            entities += _field(kind, count, pole, lattice, width, top)
        yield Draft(Layout(tuple(entities)))


def _lattice(kind: Prototype, pole: Pole) -> _Lattice:
    """The sparsest whose wires reach, and whose supply squares leave no gap that an entity could hide in."""
    margin = supply_margin(pole)
    pitch = min(math.floor(pole.wire_reach), pole.width + 2 * margin + kind.width - 1)
    options = []
    for inset in range(kind.height - pole.height + 1):
        above, below = (math.ceil((margin - gap) / kind.height) for gap in (inset, kind.height - pole.height - inset))
        rows = max(1, min(1 + above + below, math.floor(pole.wire_reach / kind.height)))
        options.append(_Lattice(max(1, (pitch - pole.width) // kind.width), rows, max(0, rows - 1 - below), inset))
    return max(options, key=lambda lattice: lattice.rows)


def _pole_row(kind: Prototype, pole: Pole, lattice: _Lattice, width: int) -> tuple[list[int], list[int]]:
    """Where its entities stand, and where its poles. It ends with a pole if the last one does not reach the edge."""
    places, poles, x, since = list[int](), list[int](), 0, lattice.between - min(1, lattice.between // 2)

    def reached(start: int) -> bool:
        return bool(poles) and start < poles[-1] + pole.width + supply_margin(pole)

    while True:
        last_chance = since > 0 and x + kind.width + pole.width > width
        if x + pole.width <= width and not reached(width - kind.width) and (since == lattice.between or last_chance):
            poles.append(x)
            x, since = x + pole.width, 0
        elif x + kind.width <= width:
            places.append(x)
            x, since = x + kind.width, since + 1
        else:
            return places, poles


def _rows(kind: Prototype, count: int, pole: Pole, lattice: _Lattice, width: int) -> list[tuple[list[int], list[int]]]:
    """A last band that would end before its poles has them in its last row."""
    with_poles, plain = _pole_row(kind, pole, lattice, width), list(range(0, width - kind.width + 1, kind.width))
    rows: list[tuple[list[int], list[int]]] = []
    while count > 0:
        place = len(rows) % lattice.rows
        needs_poles = place == lattice.pole_row or (place < lattice.pole_row and count <= len(plain))
        places, poles = with_poles if needs_poles else (plain, [])
        rows.append((places[:count], poles))
        count -= len(places)
    return rows


def _height(kind: Prototype, count: int, pole: Pole, lattice: _Lattice, width: int) -> int:
    return kind.height * len(_rows(kind, count, pole, lattice, width))


def _field(kind: Prototype, count: int, pole: Pole, lattice: _Lattice, width: int, top: int) -> Iterator[Entity]:
    rows = _rows(kind, count, pole, lattice, width)
    edge = max(places[-1] for places, _ in rows) + kind.width
    for number, (places, poles) in enumerate(rows):
        y = top + number * kind.height
        yield from (part(kind, (x, y)) for x in places)
        yield from (part(pole, (x, y + lattice.inset)) for x in poles if x <= edge + supply_margin(pole))
