"""Colours: those that players know where there are any, and otherwise as far apart as possible."""

import colorsys
import math
from collections.abc import Iterable

from layoutkit.game.prototypes import Belt, Inserter
from layoutkit.render.shapes import Colour

PAPER = "#14171c"
GROUND = "#1d2128"
GRID = "#252a33"
DARK = "#0e1013"
INK = "#eef1f5"
FAINT = "#8d96a5"
EMPTY = "#5b6370"  # a belt or pipe whose load is not known
STEEL = "#79828f"
WATER = "#17395c"
BLOCKED = "#3d342d"
FAULT = "#ff3b47"
POLE = "#d9c7a3"
WIRES = {"copper": "#d9a06638", "red": "#ff5a5ac0", "green": "#4be06ac0"}

_FAMILIAR = {
    "iron-ore": "#5f87a8", "iron-plate": "#b4c8dc", "copper-ore": "#b5623c", "copper-plate": "#f58a4b",
    "copper-cable": "#ffc48c", "coal": "#85808c", "stone": "#b39f6e", "steel-plate": "#7fa8a3",
    "plastic-bar": "#f7f4ee", "sulfur": "#eef06a", "uranium-ore": "#8bd42a",
    "electronic-circuit": "#3fbf5a", "advanced-circuit": "#e5484d", "processing-unit": "#5b6cf0",
    "water": "#3b9df5", "steam": "#d9dde3", "crude-oil": "#8a6a8f", "heavy-oil": "#c4501f", "light-oil": "#f0b429",
    "petroleum-gas": "#c583e0", "lubricant": "#2f9e6e", "sulfuric-acid": "#c3d12e",
    "automation-science-pack": "#ff7a7a", "logistic-science-pack": "#8af09a", "military-science-pack": "#a3a3c2",
    "chemical-science-pack": "#52d6f2", "production-science-pack": "#a95cf5", "utility-science-pack": "#ffdc73",
}  # fmt: skip

_Rgb = tuple[int, ...]


def _rgb(colour: Colour) -> _Rgb:
    return tuple(bytes.fromhex(colour[1:7]))


def _hex(channels: Iterable[float]) -> Colour:
    return "#" + bytes(round(channel) for channel in channels).hex()


_SPARE = [
    tuple(round(255 * channel) for channel in colorsys.hls_to_rgb(hue / 24, lightness, saturation))
    for lightness, saturation in ((0.66, 0.8), (0.8, 0.7), (0.55, 0.5), (0.66, 0.3))
    for hue in range(24)
]


def item_colours(items: Iterable[str]) -> dict[str, Colour]:
    """A colour for each item, in order of name."""
    names = sorted(set(items))
    chosen = {name: _FAMILIAR[name] for name in names if name in _FAMILIAR}
    taken = [_rgb(colour) for colour in (*chosen.values(), EMPTY, FAULT)]
    gaps = [min(math.dist(spare, colour) for colour in taken) for spare in _SPARE]
    for count, name in enumerate(name for name in names if name not in _FAMILIAR):
        best = _SPARE[gaps.index(max(gaps)) if max(gaps) else count % len(_SPARE)]
        chosen[name] = _hex(best)
        gaps = [min(gap, math.dist(spare, best)) for gap, spare in zip(gaps, _SPARE, strict=True)]
    return {name: chosen[name] for name in names}


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour` with the given share of `other`."""
    return _hex(a + (b - a) * share for a, b in zip(_rgb(colour), _rgb(other), strict=True))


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
