"""How items are told apart. Each has one colour for good, and gets stripes in a picture that holds one much like it."""

import colorsys
import json
import math
import zlib
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from layoutkit.render.colours import DARK, EMPTY, INK, hex_colour, perceived
from layoutkit.render.shapes import Colour

ALIKE = 0.06
"""The distance in Oklab below which two thin lines of colour are easily confused."""

TABLE = "item_colours.json"

Band = tuple[float, float, Colour]
"""From one share of a lane's width to another."""

_ONE, _TWO = ((0.38, 0.62),), ((0.18, 0.36), (0.64, 0.82))


class ItemLook(NamedTuple):
    colour: Colour
    stripes: tuple[Band, ...] = ()

    def bands(self, left: float, right: float) -> list[Band]:
        """What to paint between two edges, bottom first."""
        width = right - left
        return [(left, right, self.colour), *((left + a * width, left + b * width, c) for a, b, c in self.stripes)]


@lru_cache(maxsize=1)
def _table() -> dict[str, Colour]:
    return dict(json.loads(files("layoutkit.render").joinpath(TABLE).read_text(encoding="utf-8")))


def item_colour(item: str) -> Colour:
    """A mod's item gets its colour from its name."""
    if item in _table():
        return _table()[item]
    hue, lightness, saturation, _ = (byte / 255 for byte in zlib.crc32(item.encode(errors="replace")).to_bytes(4))
    return hex_colour(255 * c for c in colorsys.hls_to_rgb(hue, 0.55 + 0.27 * lightness, 0.35 + 0.55 * saturation))


def item_looks(items: Iterable[str]) -> dict[str, ItemLook]:
    """For the items of one picture, in order of name. Of two that are alike, the commoner stays plain."""
    rank = {item: place for place, item in enumerate(_table())}
    looks: dict[str, ItemLook] = {}
    for item in sorted(set(items), key=lambda item: (rank.get(item, len(rank)), item)):
        looks[item] = _distinct(item_colour(item), [ItemLook(EMPTY), *looks.values()])
    return dict(sorted(looks.items()))


def _distinct(colour: Colour, others: list[ItemLook]) -> ItemLook:
    """The first pattern that no like colour has, or failing that the one whose colours are farthest off."""
    inks = (DARK,) if perceived(colour)[0] > 0.85 else (DARK, INK)
    patterns = [(), *(tuple((*span, ink) for span in spans) for spans in (_ONE, _TWO) for ink in inks)]

    def clearance(stripes: tuple[Band, ...]) -> float:
        return min(
            [ALIKE, *(math.dist(perceived(colour), perceived(o.colour)) for o in others if o.stripes == stripes)]
        )

    return ItemLook(colour, max(patterns, key=clearance))
