"""Writes a scene as an SVG."""

from collections.abc import Iterable
from html import escape

from layoutkit.render.colours import PAPER
from layoutkit.render.scene import Layer, Scene
from layoutkit.render.shapes import Polyline, Shape, Sprite, Text, moved
from layoutkit.render.sheet import Sheet

_UNIT = 32  # sprites are defined at this many units a tile, since viewers set tiny fonts badly


def write(scene: Scene, sheet: Sheet) -> str:
    ids: dict[Sprite, int] = {}
    (x0, y0), zoom = sheet.origin, sheet.scale / _UNIT

    def use(sprite: Sprite, x: float, y: float) -> str:
        return f'<use href="#s{ids.setdefault(sprite, len(ids))}" x="{x:.10g}" y="{y:.10g}"/>'

    below = [use(s.sprite, s.x * _UNIT, s.y * _UNIT) for s in scene.stamps if s.layer < Layer.ARMS]
    above = [use(s.sprite, s.x * _UNIT, s.y * _UNIT) for s in scene.stamps if s.layer >= Layer.ARMS]
    icon_zoom = sheet.icon_scale / _UNIT
    icons = [use(sprite, round(x / icon_zoom), round(y / icon_zoom)) for sprite, x, y in sheet.icons]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{sheet.width}" height="{sheet.height}" '
        f'viewBox="0 0 {sheet.width} {sheet.height}" font-family="Helvetica, Arial, sans-serif">',
        f"<title>{_text(scene.title)}</title>",
        "<defs>",
        *(f'<g id="s{number}">{_elements(sprite.shapes, _UNIT)}</g>' for sprite, number in ids.items()),
        "</defs>",
        f'<rect width="100%" height="100%" fill="{PAPER}"/>',
        _elements(sheet.backdrop),
        f'<g transform="translate({x0:.10g} {y0:.10g}) scale({zoom:.10g})">',
        *below,
        _elements(scene.wires, _UNIT),
        *above,
        "</g>",
        _elements(sheet.lettering),
        f'<g transform="scale({icon_zoom:g})">{"".join(icons)}</g>',
        "</svg>\n",
    ]
    return "\n".join(parts)


def _elements(shapes: Iterable[Shape], scale: float = 1) -> str:
    return "".join(_element(moved(shape, 0, 0, scale)) for shape in shapes)


def _element(shape: Shape) -> str:
    if isinstance(shape, Text):
        x, y = shape.at
        place = f'x="{x:.1f}" y="{y + 0.35 * shape.size:.1f}" text-anchor="{shape.anchor}"'
        return f'<text {place} font-size="{shape.size:.1f}" {_paint("fill", shape.colour)}>{_text(shape.text)}</text>'
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    if isinstance(shape, Polyline):
        stroke = f'{_paint("stroke", shape.colour)} stroke-width="{shape.width:.1f}"'
        return f'<polyline points="{points}" fill="none" {stroke}/>'
    return f'<polygon points="{points}" {_paint("fill", shape.colour)}/>'


def _paint(attribute: str, colour: str) -> str:
    opacity = f' {attribute}-opacity="{int(colour[7:], 16) / 255:.2f}"' if colour[7:] else ""
    return f'{attribute}="{colour[:7]}"{opacity}'


def _text(text: str) -> str:
    # XML has no way to write most control characters, even escaped.
    return escape("".join(letter if letter.isprintable() else " " for letter in text))
