"""An output's rate over time, as inline SVG."""

import math
from collections.abc import Sequence
from html import escape

from layoutkit.model.quantity import figure
from layoutkit.model.simulation import Sample
from layoutkit.render.colours import FAINT, GRID
from layoutkit.render.looks import item_colour

_WIDTH, _HEIGHT = 380, 160
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, _WIDTH - 16, 24, _HEIGHT - 36


def output_chart(history: Sequence[Sample], item: str, planned: float) -> str:
    """From the empty start, with a dashed line at the planned rate if there is one."""
    rates = [sample.per_minute.get(item, 0) for sample in history]
    seconds = history[-1].seconds or 1
    size, unit = (1, "seconds") if seconds < 180 else (60, "minutes") if seconds < 3 * 3600 else (3600, "hours")
    peak, end = max(*rates, planned) or 1, seconds / size
    rate_step, time_step = _step(peak / 4), _step(end / 6)
    rate_ticks = [n * rate_step for n in range(math.ceil(peak / rate_step - 1e-9) + 1)]
    time_ticks = [n * time_step for n in range(math.floor(end / time_step + 1e-9) + 1)]

    def x(time: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * time / end:.1f}"

    def y(rate: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * rate / rate_ticks[-1]:.1f}"

    steps = "".join(f"V{y(rate)}H{x(sample.seconds / size)}" for sample, rate in zip(history, rates, strict=True))
    parts = [
        f'<path d="{"".join(f"M{_LEFT} {y(rate)}H{_RIGHT}" for rate in rate_ticks)}" stroke="{GRID}"/>',
        f'<path d="{"".join(f"M{x(time)} {_BOTTOM}v4" for time in time_ticks)}" stroke="{FAINT}"/>',
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="{FAINT}"/>',
        f'<path class="rate" d="M{_LEFT} {_BOTTOM}{steps}" fill="none" stroke="{item_colour(item)}" stroke-width="2"/>',
        *(_label("rate-tick", _LEFT - 6, float(y(rate)) + 4, "end", figure(rate)) for rate in rate_ticks),
        *(_label("time-tick", float(x(time)), _BOTTOM + 16, "middle", figure(time)) for time in time_ticks),
        _label("axis", 0, 12, "start", "a minute"),
        _label("axis", (_LEFT + _RIGHT) / 2, _HEIGHT - 4, "middle", f"{unit} from an empty start"),
    ]
    if planned:
        parts.append(f'<path d="M{_LEFT} {y(planned)}H{_RIGHT}" stroke="{FAINT}" stroke-dasharray="4 4"/>')
        parts.append(_label("axis", _RIGHT, 12, "end", f"dashed: planned, {figure(planned)}"))
    name = f"The rate of {escape(item)} over time"
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{name}">{"".join(parts)}</svg>'


def _step(least: float) -> float:
    """The smallest round number that is as large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


def _label(style: str, x: float, y: float, anchor: str, text: str) -> str:
    return f'<text class="faint {style}" x="{x:g}" y="{y:g}" text-anchor="{anchor}">{text}</text>'
