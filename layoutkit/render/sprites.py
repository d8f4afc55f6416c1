"""What each kind of entity looks like. Everything is drawn facing north and then turned."""

import textwrap
from functools import lru_cache

from layoutkit.render.colours import DARK, EMPTY, FAULT, HEAT, INK, POLE, STEEL, mix
from layoutkit.render.looks import Band, ItemLook
from layoutkit.render.shapes import (
    LETTER_WIDTH,
    Colour,
    Point,
    Polygon,
    Polyline,
    Shape,
    Sprite,
    Text,
    arc,
    box,
    disc,
    ring,
    slab,
    turned,
)

Lanes = tuple[ItemLook, ...]
"""What a belt carries, from left to right."""

_BED = 0.36  # half the width of a belt
_LOAD = 0.29  # half the width of what lies on it
_shared = lru_cache(maxsize=4096)


def _bands(lanes: Lanes, tier: Colour) -> list[Band]:
    """The stripes along a belt, each from one distance right of its centre line to another."""
    lanes = lanes or (ItemLook(EMPTY),)
    step = 2 * _LOAD / len(lanes)
    rails = [(-_BED, _BED, mix(tier, DARK, 0.45)), (-_LOAD - 0.025, _LOAD + 0.025, DARK)]
    return rails + [b for i, look in enumerate(lanes) for b in look.bands(i * step - _LOAD, (i + 1) * step - _LOAD)]


def _straight(lanes: Lanes, tier: Colour, top: float = -0.5, bottom: float = 0.5, x: float = 0) -> list[Polygon]:
    return [box(x + left, top, x + right, bottom, colour) for left, right, colour in _bands(lanes, tier)]


def _chevron(x: float = 0, y: float = 0, colour: Colour = DARK) -> Polyline:
    return Polyline(((x - 0.17, y + 0.09), (x, y - 0.09), (x + 0.17, y + 0.09)), colour, 0.085)


@_shared
def belt(direction: int, bend: int, lanes: Lanes, tier: Colour) -> Sprite:
    """`bend` is 1 for a belt fed from its right, -1 from its left, and 0 for a straight one."""
    if not bend:
        return Sprite(turned([*_straight(lanes, tier), _chevron()], direction))
    pivot, start = (bend / 2, -0.5), 90 + 90 * bend
    stripes = [
        Polygon(arc(pivot, 0.5 - bend * left, start, 90) + arc(pivot, 0.5 - bend * right, 90, start), colour)
        for left, right, colour in _bands(lanes, tier)
    ]
    chevron = Polyline(((bend * 0.08, 0.04), (bend * 0.08, -0.21), (bend * 0.33, -0.21)), DARK, 0.085)
    return Sprite(turned([*stripes, chevron], direction))


@_shared
def tunnel_end(direction: int, entrance: bool, lanes: Lanes, tier: Colour) -> Sprite:
    """A hood that narrows towards the buried side."""
    buried = -1 if entrance else 1
    hood = ((-0.45, -0.12), (0.45, -0.12), (0.45, 0.2), (0.27, 0.46), (-0.27, 0.46), (-0.45, 0.2))
    inside = ((-0.36, -0.04), (0.36, -0.04), (0.36, 0.17), (0.22, 0.38), (-0.22, 0.38), (-0.36, 0.17))
    shapes: list[Polygon | Polyline] = [
        *_straight(lanes, tier, *sorted((0.0, -buried / 2))),
        Polygon(tuple((x, y * buried) for x, y in hood), mix(tier, DARK, 0.2)),
        Polygon(tuple((x, y * buried) for x, y in inside), DARK),
        _chevron(0, 0.16 * buried, lanes[0].colour if lanes else STEEL),
    ]
    return Sprite(turned(shapes, direction))


@_shared
def buried_run(direction: int, distance: int, load: Lanes) -> Sprite:
    """Dashes over the tiles between two ends that are `distance` apart, about their midpoint."""
    colours = [look.colour for look in load] or [STEEL]
    starts = [0.625 - distance / 2 + dash / 2 for dash in range(2 * (distance - 1))]
    dashes = [box(-0.04, y, 0.04, y + 0.25, colours[i % len(colours)] + "b0") for i, y in enumerate(starts)]
    return Sprite(turned(dashes, direction))


@_shared
def splitter(direction: int, lanes: Lanes, tier: Colour, priority: int) -> Sprite:
    """`priority` is -1 where the left output is preferred, 1 for the right, and 0 for neither."""
    shapes: list[Polygon | Polyline] = [*_straight(lanes, tier, x=-0.5), *_straight(lanes, tier, x=0.5)]
    shapes += [slab(1.9, 0.5, 0.12, mix(tier, DARK, 0.1))]
    shapes += [_chevron(side / 2, 0, INK if side == priority else DARK) for side in (-1, 1)]
    return Sprite(turned(shapes, direction))


def _pipe_arms(sides: tuple[int, ...], look: ItemLook) -> list[Polygon | Polyline]:
    shapes: list[Polygon | Polyline] = []
    colour = look.colour
    for half, paint in ((0.19, mix(colour, DARK, 0.6)), (0.11, colour)):
        shapes.append(disc((0, 0), half if len(sides) > 1 else half + 0.07, paint))
        shapes += [arm for side in sides for arm in turned([box(-half, -0.5, half, 0, paint)], side)]
    stripes = [box(left, -0.5, right, 0, paint) for left, right, paint in look.bands(-0.11, 0.11)[1:]]
    return shapes + [stripe for side in sides for stripe in turned(stripes, side)]


@_shared
def pipe(sides: tuple[int, ...], look: ItemLook) -> Sprite:
    return Sprite(tuple(_pipe_arms(sides, look)))


@_shared
def heat_pipe(sides: tuple[int, ...]) -> Sprite:
    """Square, broad and dim, so that no pipe is taken for one."""
    shapes: list[Polygon | Polyline] = []
    for half, paint in ((0.32, mix(HEAT, DARK, 0.76)), (0.04, mix(HEAT, DARK, 0.25))):
        shapes.append(box(-half, -half, half, half, paint))
        shapes += [arm for side in sides for arm in turned([box(-half, -0.5, half, 0, paint)], side)]
    return Sprite(tuple(shapes))


@_shared
def pipe_to_ground(direction: int, look: ItemLook) -> Sprite:
    return Sprite((*_pipe_arms((direction,), look), disc((0, 0), 0.33, look.colour), disc((0, 0), 0.21, DARK)))


def _arrow(colour: Colour, grow: float) -> list[Polygon | Polyline]:
    head = ((0, -0.46 - 1.6 * grow), (0.24 + 1.8 * grow, -0.08 + grow), (-0.24 - 1.8 * grow, -0.08 + grow))
    shaft = box(-0.055 - grow, -0.1, 0.055 + grow, 0.3, colour)
    return [shaft, Polygon(head, colour), disc((0, 0.28), 0.15 + grow, colour)]


@_shared
def inserter(direction: int, colour: Colour, filtered: bool = False) -> Sprite:
    """An arrow the way that items move, which is against the inserter's direction."""
    shapes = [*_arrow(DARK, 0.035), *_arrow(colour, 0)]
    if filtered:
        shapes.append(disc((0, 0.28), 0.08, DARK))
    return Sprite(turned(shapes, direction + 2))


@_shared
def long_reach(direction: int, reach: int, colour: Colour) -> Sprite:
    """A thread to each of the tiles that a long inserter works on."""
    end = reach - 0.32
    shapes: list[Polygon | Polyline] = []
    for paint, grow in ((DARK, 0.02), (colour, 0)):
        wing, neck = 0.12 + 2 * grow, 0.06 + grow - end
        shapes += [box(-0.02 - grow, -end, 0.02 + grow, end, paint), disc((0, end), 0.08 + grow, paint)]
        shapes.append(Polygon(((0, -end - 0.16 - 2 * grow), (wing, neck), (-wing, neck)), paint))
    return Sprite(turned(shapes, direction + 2))


@_shared
def outlet(direction: int, colour: Colour) -> Sprite:
    """A small arrowhead: where a drill or a recycler drops, or which way a pump moves its fluid."""
    outline = Polygon(((0, -0.27), (0.33, 0.19), (-0.33, 0.19)), DARK)
    return Sprite(turned([outline, Polygon(((0, -0.18), (0.23, 0.14), (-0.23, 0.14)), colour)], direction))


@_shared
def pole(size: int) -> Sprite:
    radius = 0.24 if size == 1 else 0.36 * size
    arm = radius * 0.62
    cross = [Polyline(((-arm, 0), (arm, 0)), DARK, radius / 4), Polyline(((0, -arm), (0, arm)), DARK, radius / 4)]
    return Sprite((disc((0, 0), radius, POLE), *cross))


@_shared
def building(width: int, height: int, colour: Colour, modules: tuple[Colour, ...] = ()) -> Sprite:
    edge, fill = mix(colour, DARK, 0.15), mix(colour, DARK, 0.7)
    shapes = [slab(width - 0.1, height - 0.1, 0.2, edge), slab(width - 0.24, height - 0.24, 0.14, fill)]
    pitch = min(0.3, (width - 0.4) / max(len(modules), 1))
    for slot, module in enumerate(modules):
        shapes.append(disc(((slot - (len(modules) - 1) / 2) * pitch, height / 2 - 0.34), 0.1, module))
    return Sprite(tuple(shapes))


@_shared
def caption(name: str, width: int, height: int) -> Sprite:
    """A name in the largest letters that fit the footprint."""
    words = name[:60].replace("-", " ")
    for size in (0.62, 0.52, 0.46, 0.4, 0.34, 0.28):
        letters = max(int((width - 0.2) / (size * LETTER_WIDTH)), 1)
        lines = textwrap.wrap(words, letters, break_long_words=size < 0.3) or ["?"]
        fit = max(int((height - 0.5) / (size * 1.15)), 1)
        if size < 0.38 + width / 16 and len(lines) <= fit and max(map(len, lines)) <= letters:
            break
    lines = lines[:fit]
    top = -(len(lines) - 1) / 2
    return Sprite(tuple(Text((0, (top + i) * size * 1.15), line, INK, size) for i, line in enumerate(lines)))


@_shared
def port(label: str, direction: int | None, colour: Colour) -> Sprite:
    """A tag that points the way the flow goes, or a disc where it has no way."""
    tag = ((0, -0.56), (0.46, -0.14), (0.46, 0.42), (-0.46, 0.42), (-0.46, -0.14))
    shapes: list[Shape] = []
    for paint, size in ((INK, 1), (colour, 0.84)):
        outline: tuple[Point, ...] = tuple((x * size, y * size) for x, y in tag)
        shapes += (
            [disc((0, 0), 0.42 * size, paint)] if direction is None else turned([Polygon(outline, paint)], direction)
        )
    return Sprite((*shapes, Text((0, 0), label, DARK, min(0.56, 1.6 / (len(label) + 1)))))


def swatch(look: ItemLook) -> Sprite:
    stripes = (box(-0.4, top, 0.4, bottom, colour) for top, bottom, colour in look.bands(-0.4, 0.4)[1:])
    return Sprite((slab(0.8, 0.8, 0.15, look.colour), *stripes))


@_shared
def fault(number: int | None) -> Sprite:
    rings = (ring(0.72, 0.24, DARK), ring(0.72, 0.14, FAULT))
    if number is None:
        return Sprite(rings)
    return Sprite((*rings, disc((0.66, -0.66), 0.36, FAULT), Text((0.66, -0.66), str(number), INK, 0.48)))
