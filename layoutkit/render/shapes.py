"""The three kinds of shape that every picture is made of, and builders for the common outlines."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Point = tuple[float, float]
Colour = str
"""`#rrggbb`, or `#rrggbbaa` for one that lets the background through."""

LETTER_WIDTH = 0.55
"""A generous mean for a sans-serif face, as a share of its size. SVG and HTML cannot know the reader's font."""


@dataclass(frozen=True, slots=True)
class Polygon:
    points: tuple[Point, ...]
    colour: Colour


@dataclass(frozen=True, slots=True)
class Polyline:
    points: tuple[Point, ...]
    colour: Colour
    width: float


@dataclass(frozen=True, slots=True)
class Text:
    """One line of text, centred on `at` from top to bottom."""

    at: Point
    text: str
    colour: Colour
    size: float
    anchor: Literal["start", "middle", "end"] = "middle"


Shape = Polygon | Polyline | Text


@dataclass(frozen=True, slots=True, eq=False)
class Sprite:
    """Shapes in tiles about a centre. Equal looks share one sprite, so each is drawn once and then stamped."""

    shapes: tuple[Shape, ...]

    @property
    def reach(self) -> Point:
        """How far the shapes extend from the centre, along each axis."""
        corners = [corner for shape in self.shapes for corner in _extent(shape)]
        return max(x for x, _ in corners), max(y for _, y in corners)


def _extent(shape: Shape) -> list[Point]:
    if isinstance(shape, Text):
        return [(abs(shape.at[0]) + text_width(shape.text, shape.size) * 0.7, abs(shape.at[1]) + shape.size)]
    margin = shape.width / 2 if isinstance(shape, Polyline) else 0
    return [(abs(x) + margin, abs(y) + margin) for x, y in shape.points]


def text_width(text: str, size: float) -> float:
    return len(text) * size * LETTER_WIDTH


def box(left: float, top: float, right: float, bottom: float, colour: Colour) -> Polygon:
    return Polygon(((left, top), (right, top), (right, bottom), (left, bottom)), colour)


def arc(centre: Point, radius: float, start: float, end: float, steps: int = 8) -> tuple[Point, ...]:
    """Angles are in degrees, clockwise from east."""
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return tuple((centre[0] + radius * math.cos(a), centre[1] + radius * math.sin(a)) for a in angles)


def disc(centre: Point, radius: float, colour: Colour) -> Polygon:
    return Polygon(arc(centre, radius, 0, 360, 20)[:-1], colour)


def ring(radius: float, width: float, colour: Colour) -> Polyline:
    return Polyline(arc((0, 0), radius, 0, 375, 25), colour, width)


def slab(width: float, height: float, radius: float, colour: Colour) -> Polygon:
    """A rectangle with round corners, about the origin."""
    x, y = width / 2 - radius, height / 2 - radius
    corners = enumerate([(x, y), (-x, y), (-x, -y), (x, -y)])
    return Polygon(tuple(p for i, centre in corners for p in arc(centre, radius, 90 * i, 90 * i + 90, 3)), colour)


def turn(point: Point, quarters: int, mirror: bool = False) -> Point:
    """As the game does it: swap left and right first, then turn clockwise."""
    x, y = (-point[0] if mirror else point[0]), point[1]
    return ((x, y), (-y, x), (-x, -y), (y, -x))[quarters % 4]


def turned(shapes: Iterable[Polygon | Polyline], quarters: int) -> tuple[Polygon | Polyline, ...]:
    return tuple(replace(s, points=tuple(turn(p, quarters) for p in s.points)) for s in shapes)


def moved(shape: Shape, dx: float, dy: float, scale: float = 1) -> Shape:
    """The shape scaled about the origin, then shifted."""
    if isinstance(shape, Text):
        return replace(shape, at=(shape.at[0] * scale + dx, shape.at[1] * scale + dy), size=shape.size * scale)
    points = tuple((x * scale + dx, y * scale + dy) for x, y in shape.points)
    if isinstance(shape, Polyline):
        return Polyline(points, shape.colour, shape.width * scale)
    return Polygon(points, shape.colour)
