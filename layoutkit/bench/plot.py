"""A scatter plot of some measure against time, for the benchmarks."""

import io
import math
from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]

_SIZE, _SCALE = (900, 540), 2  # drawn larger and shrunk, since Pillow does not smooth edges
_LEFT, _TOP, _RIGHT, _BOTTOM = 70, 84, 876, 480
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's, for colour blindness
_INK, _GRID = "#222222", "#e2e2e2"


def plot_against_time(series: Mapping[str, Sequence[Point]], title: str, measure: str, *, lines: bool = False) -> bytes:
    """A PNG. Each point is seconds, on a log scale, and the measure. With `lines`, a series' points are joined."""
    points = [point for each in series.values() for point in each] or [(1, 0)]
    powers = [_power(seconds) for seconds, _ in points]
    decades = range(math.floor(min(powers)), math.floor(max(powers)) + 2)
    levels = _levels(min(0, *(value for _, value in points)), max(value for _, value in points))
    sheet = _Sheet()

    def across(power: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * (power - decades[0]) / (len(decades) - 1)

    def down(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - levels[0]) / (levels[-1] - levels[0])

    for decade in decades:
        sheet.line([(across(decade), _TOP), (across(decade), _BOTTOM)], _GRID)
        sheet.text((across(decade), _BOTTOM + 16), f"{10.0**decade:g}", "mm")
    for level in levels:
        sheet.line([(_LEFT, down(level)), (_RIGHT, down(level))], _GRID)
        sheet.text((_LEFT - 10, down(level)), f"{level:g}", "rm")
    sheet.text((20, 22), title, "lm", size=18)
    sheet.text((20, _TOP - 26), measure, "lm")
    sheet.text(((_LEFT + _RIGHT) / 2, _BOTTOM + 40), "seconds", "mm")
    for number, (name, each) in enumerate(series.items()):
        colour, spots = _COLOURS[number % len(_COLOURS)], [(across(_power(x)), down(y)) for x, y in each]
        if lines:
            sheet.line(spots, colour)
        key = (_RIGHT - 200, _TOP + 18 + 20 * number)
        for spot in (*spots, key):
            sheet.dot(spot, colour)
        sheet.text((key[0] + 12, key[1]), name, "lm")
    return sheet.png()


def _power(seconds: float) -> float:
    return math.log10(max(seconds, 1e-4))


def _levels(low: float, high: float) -> list[float]:
    """Round values, at most eight steps apart, that take in a range."""
    rough = (high - low or 1) / 8
    step = min(m * 10.0 ** math.floor(math.log10(rough)) for m in (1, 2, 5, 10) if m >= 10 ** (math.log10(rough) % 1))
    return [index * step for index in range(math.floor(low / step), math.floor(high / step) + 2)]


class _Sheet:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (_SIZE[0] * _SCALE, _SIZE[1] * _SCALE), "white")
        self._draw = ImageDraw.Draw(self._image)

    def line(self, points: Sequence[Point], colour: str) -> None:
        self._draw.line([(x * _SCALE, y * _SCALE) for x, y in points], colour, _SCALE)

    def dot(self, point: Point, colour: str) -> None:
        self._draw.circle((point[0] * _SCALE, point[1] * _SCALE), 4 * _SCALE, colour, "white")

    def text(self, point: Point, words: str, anchor: str, size: int = 14) -> None:
        font = ImageFont.load_default(size * _SCALE)
        self._draw.text((point[0] * _SCALE, point[1] * _SCALE), words, _INK, font, anchor)

    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.reduce(_SCALE).save(file, "PNG")
        return file.getvalue()
