"""The production graph, as inline SVG.

The boxes stand in one column, with a row for each item that they use or make. Each item runs down a track beside the
column, like a belt of a main bus, so no line passes behind a box however large the factory is.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from layoutkit.model.quantity import rough
from layoutkit.render.colours import DARK, FAULT, PANEL, STEEL, mix
from layoutkit.render.looks import item_colour
from layoutkit.render.stages import ProductionStage

_WIDTH, _LEAST_BOX = 380, 270
_ROW, _PADDING, _GAP = 17, 4, 8
_ARROW = 20  # between the nearest track and the boxes
_WIDEST_PITCH, _LEAST_PITCH = 14, 7
_LETTER, _NARROW_LETTER = 6.6, 4.6  # a long name is squeezed before it is cut


class _ItemRow(NamedTuple):
    item: str
    y: float
    is_made: bool
    per_minute: float | None


def production_graph(stages: Sequence[ProductionStage]) -> str:
    if not stages:
        return ""
    tops, rows, bottom = [], [], 1.0
    for stage in stages:
        tops.append(bottom)
        rows.append(_item_rows(stage, bottom))
        bottom += _height(stage) + _GAP
    by_item: dict[str, list[_ItemRow]] = defaultdict(list)
    for row in (row for own in rows for row in own):
        by_item[row.item].append(row)
    joined = {item: own for item, own in by_item.items() if len({row.is_made for row in own}) == 2}
    tracks = _tracks(joined)
    count = max(tracks.values(), default=0) + 1
    pitch = min(max((_WIDTH - _LEAST_BOX - _ARROW) // count, _LEAST_PITCH), _WIDEST_PITCH)
    left = _ARROW + (count - 1) * pitch + 5
    width = max(_WIDTH, left + _LEAST_BOX)
    # The nearest tracks are painted first, so that a line from a farther one passes over them unbroken.
    lines = [
        _track(item, joined[item], left - _ARROW - tracks[item] * pitch, left)
        for item in sorted(tracks, key=tracks.__getitem__)
    ]
    boxes = [_box(*box, left, width - 1) for box in zip(stages, rows, tops, strict=True)]
    svg = f'<svg viewBox="0 0 {width} {bottom:g}" style="min-width:{width * 0.75:.0f}px">'
    return f'<div class="wide">{svg}{"".join(lines + boxes)}</svg></div>'


def _heading_rows(stage: ProductionStage) -> int:
    return stage.kind == "machines"


def _height(stage: ProductionStage) -> float:
    rows = _heading_rows(stage) + bool(_job(stage)) + len(stage.uses) + len(stage.makes) + bool(stage.power)
    return rows * _ROW + 2 * _PADDING


def _job(stage: ProductionStage) -> str:
    """Its recipe, where its products do not say it."""
    return stage.job if stage.makes and stage.job not in stage.makes else ""


def _item_rows(stage: ProductionStage, top: float) -> list[_ItemRow]:
    flows = [(*flow, False) for flow in stage.uses.items()] + [(*flow, True) for flow in stage.makes.items()]
    first = top + _PADDING + (_heading_rows(stage) + bool(_job(stage)) + 0.5) * _ROW
    return [_ItemRow(item, first + n * _ROW, is_made, rate) for n, (item, rate, is_made) in enumerate(flows)]


def _tracks(by_item: Mapping[str, Sequence[_ItemRow]]) -> dict[str, int]:
    """Counted from the boxes outwards. The shortest runs get the nearest tracks, and so cross the fewest."""
    spans = {item: (rows[0].y, rows[-1].y) for item, rows in by_item.items()}
    tracks: dict[str, int] = {}
    for item, (top, bottom) in sorted(spans.items(), key=lambda entry: entry[1][1] - entry[1][0]):
        taken = {track for other, track in tracks.items() if spans[other][0] <= bottom and top <= spans[other][1]}
        tracks[item] = next(track for track in range(len(taken) + 1) if track not in taken)
    return tracks


def _track(item: str, rows: Sequence[_ItemRow], x: float, edge: float) -> str:
    colour = item_colour(item)
    path = f"M{x} {rows[0].y}V{rows[-1].y}" + "".join(f"M{x} {row.y}H{edge - 1}" for row in rows)
    arrows = (f'<path class="arrow" d="M{edge} {row.y}l-9 -4.5v9z"/>' for row in rows if not row.is_made)
    joints = (f'<circle cx="{x}" cy="{row.y}" r="3"/>' for row in rows[1:-1])
    return (
        f'<g class="track" data-item="{escape(item)}" fill="{colour}"><title>{escape(item)}</title>'
        f'<path d="{path}" fill="none" stroke="{PANEL}" stroke-width="5"/>'
        f'<path class="line" d="{path}" fill="none" stroke="{colour}" stroke-width="2" stroke-linecap="square"/>'
        f"{''.join((*arrows, *joints))}</g>"
    )


def _box(stage: ProductionStage, rows: Sequence[_ItemRow], top: float, left: float, right: float) -> str:
    made = max(stage.makes, key=lambda item: stage.makes[item] or 0, default=None)
    named = made or (rows[0].item if stage.kind == "output" else None)
    colour = FAULT if stage.kind == "missing" else item_colour(named) if named else STEEL
    frame = (
        f'<rect x="{left}" y="{top}" width="{right - left}" height="{_height(stage)}" '
        f'rx="{5 if stage.kind == "machines" else 12}" fill="{mix(colour, DARK, 0.82)}" stroke="{colour}"/>'
    )
    return f'<g class="stage {stage.kind}">{frame}{"".join(_texts(stage, rows, top, left + 9, right - 9))}</g>'


def _texts(stage: ProductionStage, rows: Sequence[_ItemRow], top: float, left: float, right: float) -> Iterator[str]:
    def line(y: float, text: str, figure: str = "", attributes: str = "") -> str:
        room = right - left - (len(figure) + 1) * _LETTER
        letters = int(room / _NARROW_LETTER)
        shown = text if len(text) <= letters else text[: letters - 1] + "\N{HORIZONTAL ELLIPSIS}"
        squeeze = f' textLength="{room:.0f}" lengthAdjust="spacingAndGlyphs"' if len(shown) * _LETTER > room else ""
        return (
            f"<g {attributes}><title>{escape(text)}</title>"
            f'<text x="{left}" y="{y + 4}"{squeeze}>{escape(shown)}</text> '
            f'<text x="{right}" y="{y + 4}" text-anchor="end">{figure}</text></g>'
        )

    if _heading_rows(stage):
        yield line(top + _PADDING + _ROW / 2, stage.heading, attributes='class="heading"')
    if _job(stage):
        yield line(top + _PADDING + 1.5 * _ROW, stage.job, attributes='class="heading"')
    for row in rows:
        verb = ("makes" if row.is_made else "uses") if _heading_rows(stage) else f"{stage.heading}:"
        rate = "" if row.per_minute is None else f"{rough(row.per_minute)}/min"
        style = "made" if row.is_made else "used"
        yield line(row.y, f"{verb} {row.item}", rate, f'class="{style}" data-item="{escape(row.item)}"')
    if stage.power:
        yield line(top + _height(stage) - _PADDING - _ROW / 2, "makes power", stage.power)
