"""The colours of everything but items, and sums with colours."""

import math
from collections.abc import Iterable
from functools import lru_cache

from layoutkit.game.prototypes import Belt, Inserter
from layoutkit.render.shapes import Colour

PAPER = "#14171c"
PANEL = "#1b1f26"  # beside the report's map
GROUND = "#1d2128"
GRID = "#252a33"
DARK = "#0e1013"
INK = "#eef1f5"
FAINT = "#8d96a5"
EMPTY = "#5b6370"  # a belt or pipe whose load is not known
STEEL = "#79828f"
WATER = "#17395c"
STANDING = "#454b55"
BLOCKED = "#3d342d"
FAULT = "#ff3b47"
HEAT = "#ff4f35"
POLE = "#d9c7a3"
WIRES = {"copper": "#d9a06638", "red": "#ff5a5ac0", "green": "#4be06ac0"}

_TO_CONES = ((0.41222, 0.53633, 0.05145), (0.21190, 0.68070, 0.10740), (0.08830, 0.28172, 0.62998))
_TO_OKLAB = ((0.21045, 0.79362, -0.00407), (1.97800, -2.42859, 0.45059), (0.02590, 0.78277, -0.80868))

_Rgb = tuple[int, ...]


def _rgb(colour: Colour) -> _Rgb:
    return tuple(bytes.fromhex(colour[1:7]))


def hex_colour(channels: Iterable[float]) -> Colour:
    return "#" + bytes(round(channel) for channel in channels).hex()


@lru_cache(maxsize=4096)
def perceived(colour: Colour) -> tuple[float, ...]:
    """In Oklab (Ottosson, 2020), where distance is how different two colours look. Lightness comes first."""
    linear = [c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in _rgb(colour)]
    cones = [math.cbrt(sum(w * c for w, c in zip(row, linear, strict=True))) for row in _TO_CONES]
    return tuple(sum(w * c for w, c in zip(row, cones, strict=True)) for row in _TO_OKLAB)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour` with the given share of `other`."""
    return hex_colour(a + (b - a) * share for a, b in zip(_rgb(colour), _rgb(other), strict=True))


def tier_colour(belt: Belt) -> Colour:
    """Yellow, red, blue and green, for each further 15 items a second."""
    tier = round(belt.lane_per_minute / 450)
    return ("#e8c23a", "#e2564d", "#45aef0", "#9ad94a")[min(max(tier, 1), 4) - 1]


def inserter_colour(inserter: Inserter) -> Colour:
    if inserter.energy.source == "burner":
        return "#a39a90"
    if inserter.bulk:
        return "#f2f2f2" if inserter.waits_for_full_hand else "#86d94e"
    if math.hypot(*inserter.pickup) > 1.5:
        return "#f2685c"
    return "#58b8f5" if inserter.rotation_speed > 0.03 else "#f2cf45"
