"""The page round a scene, in pixels: its scale, title, rulers, port names and legend."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from layoutkit.model.geometry import Direction
from layoutkit.render import sprites
from layoutkit.render.colours import FAINT, GRID, GROUND, INK
from layoutkit.render.scene import NUMBERED_FAULTS, Gate, Scene
from layoutkit.render.shapes import LETTER_WIDTH, Polyline, Shape, Sprite, Text, box, moved, text_width

MAX_PIXELS = 36_000_000
"""Of the map. This bounds memory, however large or sparse the layout."""

_EASY_PIXELS = 3_000_000  # quick to encode, and about what a screen shows
_MAX_SIDE = 12_000
_READABLE = 18  # pixels a tile at which a recipe's name can still be read
_PAD, _ROW, _FONT, _ICON = 16, 24, 14, 20
_MAX_ENTRIES = 120  # in each part of the legend


@dataclass(frozen=True, slots=True)
class Sheet:
    width: int
    height: int
    scale: float  # pixels a tile
    origin: tuple[float, float]  # the pixel of map position (0, 0)
    backdrop: tuple[Shape, ...]  # under the scene
    lettering: tuple[Shape, ...]  # round it
    icons: tuple[tuple[Sprite, float, float], ...]  # of the legend, each with its centre
    icon_scale: float = _ICON


def lay_out(scene: Scene, max_pixels: int = MAX_PIXELS, caption: str = "") -> Sheet:
    left, top, right, bottom = scene.view
    columns, rows = right - left + 1, bottom - top + 1
    scale = _scale(columns, rows, max_pixels)
    named = [gate for gate in scene.gates if gate.side in (Direction.WEST, Direction.EAST) and scale >= _FONT]
    ruler = text_width(max(str(top), str(bottom), key=len), 11) + 8
    x0 = round(_PAD + max(ruler, _names_width(named, Direction.WEST)))
    y0 = 2 * _PAD + _ROW + 6
    x1, y1 = x0 + columns * scale, y0 + rows * scale
    width = max(math.ceil(x1 + _names_width(named, Direction.EAST) + _PAD), 640)
    origin = x0 - left * scale, y0 - top * scale

    lettering: list[Shape] = [Text((_PAD, _PAD + 8), _title(scene, width - 2 * _PAD), INK, 17, "start")]
    lettering += _port_names(named, x0, x1, origin[1], scale)
    named_rows = {gate.port.y for gate in named if gate.side == Direction.WEST}
    for x in _ticks(left, right, scale):
        lettering.append(Text((origin[0] + (x + 0.5) * scale, y0 - 9), str(x), FAINT, 11))
    for y in (y for y in _ticks(top, bottom, scale) if y not in named_rows):
        lettering.append(Text((x0 - 6, origin[1] + (y + 0.5) * scale), str(y), FAINT, 11, "end"))

    legend = _Legend(scene, width, y1 + _PAD, caption)
    backdrop: list[Shape] = [box(x0, y0, x1, y1, GROUND)]
    if scale >= 8:
        backdrop += [Polyline(((x0 + i * scale, y0), (x0 + i * scale, y1 - 1)), GRID, 1) for i in range(columns)]
        backdrop += [Polyline(((x0, y0 + i * scale), (x1 - 1, y0 + i * scale)), GRID, 1) for i in range(rows)]
    backdrop += [moved(patch, *origin, scale) for patch in scene.ground]
    height = math.ceil(legend.bottom + _PAD / 2)
    return Sheet(width, height, scale, origin, tuple(backdrop), (*lettering, *legend.texts), tuple(legend.icons))


def _scale(columns: int, rows: int, max_pixels: int) -> float:
    easy = min(max(math.sqrt(_EASY_PIXELS / (columns * rows)), _READABLE), 40)
    scale = min(easy, math.sqrt(max_pixels / (columns * rows)), _MAX_SIDE / max(columns, rows))
    # With an even number of pixels a tile, every entity's centre falls on a pixel's corner.
    return scale // 2 * 2 if scale >= 2 else scale


def _ticks(first: int, last: int, scale: float) -> range:
    step = next(step for power in range(20) for step in (5 * 10**power, 10 ** (power + 1)) if step * scale >= 60)
    return range(-(-first // step) * step, last + 1, step)


def _cut(text: str, width: float, size: float) -> str:
    letters = int(width / (size * LETTER_WIDTH))
    text = " ".join(text.split())
    return text if len(text) <= letters else text[: letters - 3] + "..."


def _title(scene: Scene, width: float) -> str:
    """A long label is cut, and the size never."""
    size = f" ({scene.size})"
    return _cut(scene.label, width - text_width(size, 17), 17) + size if scene.label else scene.size


def _flow(gate: Gate) -> str:
    rate = gate.port.per_minute
    return _cut(gate.port.item, 320, _FONT) + ("" if rate is None else f" {float(f'{rate:.4g}'):,g}/min")


def _names_by_row(gates: list[Gate], side: Direction) -> dict[int, str]:
    names: dict[int, list[str]] = {}
    for gate in gates:
        if gate.side == side:
            names.setdefault(gate.port.y, []).append(_flow(gate))
    return {y: " + ".join(flows[:2]) for y, flows in names.items()}


def _names_width(gates: list[Gate], side: Direction) -> float:
    return max((text_width(name, _FONT) + 6 for name in _names_by_row(gates, side).values()), default=0)


def _port_names(gates: list[Gate], x0: float, x1: float, y_origin: float, scale: float) -> Iterator[Text]:
    for y, name in _names_by_row(gates, Direction.WEST).items():
        yield Text((x0 - 6, y_origin + (y + 0.5) * scale), name, INK, _FONT, "end")
    for y, name in _names_by_row(gates, Direction.EAST).items():
        yield Text((x1 + 6, y_origin + (y + 0.5) * scale), name, INK, _FONT, "start")


class _Legend:
    """Tables of icons and names, one under another."""

    def __init__(self, scene: Scene, width: int, top: float, caption: str) -> None:
        self.texts: list[Text] = []
        self.icons: list[tuple[Sprite, float, float]] = []
        self.bottom = top
        self._width = min(width, 2400) - 2 * _PAD
        self._table([self._gate(gate, scene) for gate in scene.gates])
        if caption:
            self._line(caption, FAINT)
            self.bottom += 8
        self._table([(sprites.swatch(look), item) for item, look in scene.looks.items()])
        self._table([(sprite, name) for name, sprite in scene.symbols.items()])
        self._faults(scene)

    @staticmethod
    def _gate(gate: Gate, scene: Scene) -> tuple[Sprite, str]:
        port = gate.port
        lane = f", {port.lane} lane" if port.lane else ""
        text = f"{'in' if gate.is_input else 'out'}: {_flow(gate)} at ({port.x}, {port.y}){lane}"
        return sprites.port(gate.label, Direction.EAST, scene.looks[port.item].colour), text

    def _table(self, entries: list[tuple[Sprite, str]]) -> None:
        if not entries:
            return
        shown = [(sprite, _cut(text, 560, _FONT)) for sprite, text in entries[:_MAX_ENTRIES]]
        pitch = max(text_width(text, _FONT) for _, text in shown) + _ICON + 14
        columns = max(int(self._width / pitch), 1)
        for index, (sprite, text) in enumerate(shown):
            x, y = _PAD + index % columns * pitch, self.bottom + (index // columns + 0.5) * _ROW
            self.icons.append((sprite, x + _ICON / 2, y))
            self.texts.append(Text((x + _ICON + 6, y), text, INK, _FONT, "start"))
        self.bottom += math.ceil(len(shown) / columns) * _ROW
        self._more(len(entries) - len(shown))
        self.bottom += 8

    def _faults(self, scene: Scene) -> None:
        letters = int(self._width / (_FONT * LETTER_WIDTH))
        for number, fault in enumerate(scene.faults[:NUMBERED_FAULTS], 1):
            text = f"Fault {number} at ({fault.x}, {fault.y}): {fault.message}"
            for line in textwrap.wrap(text, letters, subsequent_indent="    ", max_lines=4):
                self._line(line, "#ff9aa0")
        self._more(len(scene.faults) - NUMBERED_FAULTS)

    def _more(self, count: int) -> None:
        if count > 0:
            self._line(f"and {count:,} more", FAINT)

    def _line(self, text: str, colour: str) -> None:
        self.texts.append(Text((_PAD, self.bottom + 10), text, colour, _FONT, "start"))
        self.bottom += 20
