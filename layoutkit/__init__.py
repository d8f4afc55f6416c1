"""Designs compact Factorio factories and proves their rate."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from layoutkit.model.errors import InputError as InputError
    from layoutkit.model.errors import LayoutkitError as LayoutkitError
    from layoutkit.model.errors import NoSolutionError as NoSolutionError
    from layoutkit.model.ratios import Ratios as Ratios
    from layoutkit.model.request import Request as Request
    from layoutkit.model.walk import walking_order as walking_order
    from layoutkit.model.walk import walking_stops as walking_stops
    from layoutkit.ratio.api import solve_ratios as solve_ratios
    from layoutkit.render.picture import draw_png as draw_png
    from layoutkit.render.picture import draw_svg as draw_svg

# Names load on first use, so that a command pays only for the solvers that it runs.
_HOMES = {
    "InputError": "layoutkit.model.errors",
    "LayoutkitError": "layoutkit.model.errors",
    "NoSolutionError": "layoutkit.model.errors",
    "Ratios": "layoutkit.model.ratios",
    "Request": "layoutkit.model.request",
    "draw_png": "layoutkit.render.picture",
    "draw_svg": "layoutkit.render.picture",
    "solve_ratios": "layoutkit.ratio.api",
    "walking_order": "layoutkit.model.walk",
    "walking_stops": "layoutkit.model.walk",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'layoutkit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
