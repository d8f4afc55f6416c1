"""A very large factory as like districts in a row. Each has ports of its own, and they share only their power."""

import math
from dataclasses import replace

import numpy as np

from layoutkit.game.grades import is_graded
from layoutkit.game.platform import PLATFORM
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft, joined
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout, Wire, merged
from layoutkit.model.masks import window
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.poles import NoPoleError, connect
from layoutkit.rules.throughput import whole
from layoutkit.scale.landing import pad_of
from layoutkit.scale.split import LARGEST_PART, likely_tiles, share_of, size_of
from layoutkit.spec import FactorySpec, Frame

_LARGEST_DISTRICT = 105_000  # tiles; a taller stack is too much for the strips at its sides
_SPOILING_PARTS = 3  # in a district, about; their proof runs for many hours of the game


def in_districts(spec: FactorySpec, largest: float = _LARGEST_DISTRICT) -> tuple[FactorySpec, int]:
    """One district, and how many there are: of the fewest few, the number that takes the fewest belts."""
    frame, ratios, fewest = spec.frame, spec.ratios, math.ceil(likely_tiles(spec.ratios) / largest)
    if ratios.perishables and len(ratios.targets) == 1:
        fewest = max(fewest, math.floor(size_of(ratios) / (_SPOILING_PARTS * LARGEST_PART)))
    is_bound = frame.max_width or frame.max_height or (frame.sides and (frame.sides[0] - frame.sides[1]) % 2)
    is_special = pad_of(spec) or ratios.heating or ratios.planet == PLATFORM
    is_special = is_special or is_graded(spec.game)
    if fewest < 2 or is_bound or is_special:
        return spec, 1
    belt = 2 * spec.catalogue.belts[-1].lane_per_minute
    flows = [rate for item, rate in (ratios.inputs | ratios.targets).items() if not spec.game.items[item].fluid]
    count = min(range(fewest, 2 * fewest), key=lambda n: n * sum(whole(rate / n / belt) for rate in flows))
    return share_of(spec, count), count


def repeated(catalogue: Catalogue, frame: Frame, district: Draft, count: int) -> Draft:
    """The district has its corner at (0, 0). Its copies keep out of the way of each other's ports and tunnels."""
    game, (width, height) = catalogue.game, district.layout.size
    gap = max(kind.max_distance for kinds in (game.belts, game.pipes) for kind in kinds.values())
    goes_east = frame.sides is not None and frame.sides[0] in (Direction.NORTH, Direction.SOUTH)
    dx, dy = (width + gap, 0) if goes_east else (0, height + gap)
    places = [place for place, entity in enumerate(district.layout.entities) if entity.name in game.poles]
    bridge = _bridge(catalogue, district.layout, dx, dy) if places else Layout(())
    draft, size = joined([district.shifted(n * dx, n * dy) for n in range(count)]), len(district.layout.entities)
    added = Layout(bridge.entities[2 * len(places) :])

    def number(pole: int, copy: int) -> int:
        """In the whole, of a pole of the bridge that follows this copy."""
        side, own = divmod(pole, len(places))
        if side < 2:
            return (copy + side) * size + places[own]
        return count * size + copy * len(added.entities) + pole - 2 * len(places)

    across = [w for w in bridge.wires if w.a // len(places) != w.b // len(places) or w.a >= 2 * len(places)]
    wires = (Wire(number(w.a, copy), number(w.b, copy)) for copy in range(count - 1) for w in across)
    layout = merged([draft.layout, *(added.shifted(n * dx, n * dy) for n in range(count - 1))])
    return replace(draft, layout=replace(layout, wires=(*layout.wires, *wires)))


def _bridge(catalogue: Catalogue, layout: Layout, dx: int, dy: int) -> Layout:
    """The poles of two neighbouring districts, and then those that join them."""
    poles, (width, height) = Layout(tuple(e for e in layout.entities if e.name in catalogue.game.poles)), layout.size
    free = np.ones((width + dx, height + dy), np.bool_)
    for entity in layout.entities:
        free[window(entity.bounds)] = False
    free[dx:, dy:] = free[:width, :height]
    try:
        both = merged([poles, poles.shifted(dx, dy)])
        return connect(catalogue.game, catalogue.slim_pole, both, free, np.ones_like(free))
    except NoPoleError:
        raise NoSolutionError("No line of poles joins the districts. Poles with more reach may do it.") from None
