"""Draws a scene as a PNG."""

import io
import math
from collections.abc import Iterable
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from layoutkit.render.colours import PAPER
from layoutkit.render.scene import Layer, Scene
from layoutkit.render.shapes import Polyline, Shape, Sprite, Text, moved
from layoutkit.render.sheet import Sheet

_OVERSAMPLE = 4  # Pillow does not smooth edges, so sprites are drawn large and reduced
_SMALLEST_TEXT = 5  # pixels
_SMALLEST_MARK = 14  # pixels a tile: ports and faults must show on the largest map
_ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}


def paint(scene: Scene, sheet: Sheet) -> bytes:
    page = Image.new("RGB", (sheet.width, sheet.height), PAPER)
    pen = ImageDraw.Draw(page, "RGBA")
    (x0, y0), scale = sheet.origin, sheet.scale
    bitmaps: dict[tuple[Sprite, float], Image.Image] = {}

    def stamp(sprite: Sprite, x: float, y: float, size: float) -> None:
        if (sprite, size) not in bitmaps:
            bitmaps[sprite, size] = _bitmap(sprite, size)
        bitmap = bitmaps[sprite, size]
        page.paste(bitmap, (round(x) - bitmap.width // 2, round(y) - bitmap.height // 2), bitmap)

    def stamp_layers(*layers: Layer, size: float = scale) -> None:
        for layer, sprite, x, y, _ in scene.stamps:
            if layer in layers:
                stamp(sprite, x0 + x * scale, y0 + y * scale, size)

    _draw(pen, sheet.backdrop)
    stamp_layers(Layer.FLOOR, Layer.BUILDINGS, Layer.THREADS)
    if scale >= 8:
        _draw(pen, (moved(wire, x0, y0, scale) for wire in scene.wires))
    stamp_layers(Layer.ARMS, Layer.CAPTIONS)
    stamp_layers(Layer.MARKS, size=max(scale, _SMALLEST_MARK))
    _draw(pen, sheet.lettering)
    for sprite, x, y in sheet.icons:
        stamp(sprite, x, y, sheet.icon_scale)
    file = io.BytesIO()
    page.save(file, "PNG", compress_level=2)
    return file.getvalue()


def _bitmap(sprite: Sprite, scale: float) -> Image.Image:
    half_x, half_y = (max(math.ceil(reach * scale), 1) for reach in sprite.reach)
    texts = [shape for shape in sprite.shapes if isinstance(shape, Text)]
    outlines = [shape for shape in sprite.shapes if not isinstance(shape, Text)]
    bitmap = Image.new("RGBA", (2 * half_x, 2 * half_y), "#ffffff00")
    if outlines:
        n = _OVERSAMPLE
        large = Image.new("RGBA", (n * bitmap.width, n * bitmap.height))
        _draw(ImageDraw.Draw(large), (moved(shape, n * half_x, n * half_y, n * scale) for shape in outlines))
        bitmap = large.reduce(n)
    _draw(ImageDraw.Draw(bitmap), (moved(text, half_x, half_y, scale) for text in texts))
    return bitmap


def _draw(pen: ImageDraw.ImageDraw, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        if isinstance(shape, Text):
            if shape.size >= _SMALLEST_TEXT:
                pen.text(shape.at, shape.text, shape.colour, _font(round(shape.size)), _ANCHORS[shape.anchor])
        elif isinstance(shape, Polyline):
            pen.line(shape.points, shape.colour, max(round(shape.width), 1), "curve")
        else:
            pen.polygon(shape.points, shape.colour)


@lru_cache(maxsize=64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
