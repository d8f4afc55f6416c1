"""The public entry to the ratio calculator."""

from typing import Any

from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Target, make_request
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve


def solve_ratios(target: Target | None = None, rate: float | str | None = None, **options: Any) -> Ratios:
    """Exact machine counts, flows, belts and power, without a layout. `options` are the fields of `Request`.

    >>> solve_ratios("green circuit", "1/s", inputs=["iron-plate", "copper-plate"]).machines["copper-cable"].count
    Fraction(1, 1)
    """
    return solve(*resolve_request(make_request(target, rate, **options)))
