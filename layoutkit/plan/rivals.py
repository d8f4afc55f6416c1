"""Which schemes the placer tries: with rows, with every machine free, or both."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

from layoutkit.cells.choose import RowRoom, schemes_with_rows
from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, TimedOutError
from layoutkit.model.scheme import Scheme
from layoutkit.place.pinned import pin_mismatch, port_rates
from layoutkit.place.problem import PlacementProblem
from layoutkit.spec import FactorySpec, Frame

_BEND_TILES = {"tidy": 4.0, "dense": 0.25}  # the area that a tunnel or a curve is worth
_ROW_SCHEMES = {"quick": 2, "normal": 3, "thorough": 6}
_FEW_RECIPES = 4  # with more, free machines come out smaller
_MOSTLY_ROWS = 0.75  # of the machines
_MOST_ROWS_WITHOUT_TUNNELS = 3  # the belts between more would have to cross
_MOST_BLOCKS = 220  # with more, the lines between them are too long to negotiate
_TIME_FOR_CELLS = 0.4  # of what a time limit leaves
_LONGEST_ROW = 100
_BESIDE_A_ROW = 4  # tiles within the frame's limit, for lines that pass its ends


def rivals(
    spec: FactorySpec, caution: int, control: Control, *, rows: bool, free: bool
) -> list[list[PlacementProblem]]:
    """Groups that each get a portfolio of their own, since rows come near their least area much sooner.

    Tidy has rows wherever something repeats. Dense races them against free machines, where most would stand in them.
    A mall's machines each have connections of their own, so they do not repeat.
    """
    in_rows: list[PlacementProblem] = []
    with suppress(TimedOutError):  # free machines need no cells, and may still get a layout in time
        may_win = spec.search.style == "tidy" or len(spec.ratios.machines) <= _FEW_RECIPES
        if rows and may_win and spec.search.cp_sat and not spec.mall:
            in_rows = _with_rows(spec, caution, control.within(_TIME_FOR_CELLS * (control.deadline - time.monotonic())))
    if not free or (in_rows and spec.search.style == "tidy"):
        return [in_rows] if in_rows else []
    in_rows = [each for each in in_rows if each.rows and each.rows.share >= _MOSTLY_ROWS]
    return [group for group in (_with_free_machines(spec, caution), in_rows) if group]


def _with_free_machines(spec: FactorySpec, caution: int) -> list[PlacementProblem]:
    """That none of the boldest has a port for each pin is the request's fault."""
    options = schemes(spec, caution)
    suitable = _for_pins(spec.frame, options)
    if not suitable and not caution:
        raise InputError(str(pin_mismatch(port_rates(options[0]), spec.frame.pins)))
    return [PlacementProblem(spec, scheme) for scheme in suitable]


def _with_rows(spec: FactorySpec, caution: int, control: Control) -> list[PlacementProblem]:
    search, options = spec.search, _for_pins(spec.frame, schemes(spec, caution, for_rows=True))
    found = schemes_with_rows(
        spec.catalogue,
        options,
        _BEND_TILES[search.style],
        _room_for_rows(spec.frame),
        _ROW_SCHEMES[search.effort],
        control,
    )
    most = math.inf if spec.catalogue.belt_reach else _MOST_ROWS_WITHOUT_TUNNELS
    return [
        PlacementProblem(spec, each.scheme, each)
        for each in found
        if len(each.rows) <= most and len(each.scheme.blocks) <= _MOST_BLOCKS
    ]


def _for_pins(frame: Frame, options: Sequence[Scheme]) -> list[Scheme]:
    return [scheme for scheme in options if not pin_mismatch(port_rates(scheme), frame.pins)]


def _room_for_rows(frame: Frame) -> RowRoom:
    if frame.stack_width:
        return RowRoom(frame.stack_width, is_paid_for=True)
    limit = frame.limits[frame.rows_run_down]
    return RowRoom(min(limit - _BESIDE_A_ROW, _LONGEST_ROW) if limit else _LONGEST_ROW)
