"""One factory in one piece: lines, placement, proof."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, InputError, NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.model.scheme import Scheme
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import Attempt
from layoutkit.place.portfolio import best_layouts, portfolio_cost
from layoutkit.place.problem import PlacementProblem
from layoutkit.plan.heated import prove_heated, with_room_for_heat
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.plan.rivals import rivals
from layoutkit.plan.spoiling import overdraw
from layoutkit.plan.tileable import prove_tile
from layoutkit.spec import FactorySpec, Frame

_CAUTIONS = 3
_SHARE_FOR_ROWS, _SHARE_FOR_FRAMED_ROWS = 0.4, 0.05  # of the retries; rigid rows fit a frame soon or never
_ROOM_FOR_PINS = 6  # tiles, for the lines from a layout's edge to its pins
_TILES_PER_MACHINE_TILE = 4  # in a frame
_THRIFTY, _NEARLY_THRIFTY = 1.25, 1.35  # times the inputs of the ratios
_THRIFT_TRIES = 2
_STOPPED = "Stopped before the first working layout. Allow more time, or lower the rate."


def design_whole(spec: FactorySpec, control: Control, *, free: bool = True) -> Proven:
    """The smallest layout found that passes the proof. If none does, lines are planned again with wider margins.

    Where rows give none, every machine is placed freely, unless `free` forbids it.
    """
    if not spec.ratios.machines:
        raise InputError(
            f"Nothing is left to craft: {', '.join(spec.production.targets)} is a raw resource or among the inputs. "
            "Choose another target, or give a `site` to mine it on."
        )
    control.report(f"Machines to place: {spec.ratios.machine_count:,}")
    # Heat pipes get between free machines, but not into a rigid row.
    setbacks, rows, caution = _Setbacks(), not spec.ratios.heating, 0
    share = _SHARE_FOR_FRAMED_ROWS if spec.frame.area else _SHARE_FOR_ROWS
    while (
        caution < _CAUTIONS
        and control.retries.left >= 0
        and (groups := rivals(with_room_for_heat(spec), caution, control, rows=rows, free=free))
    ):
        first, setbacks = groups[0][0], _Setbacks(setbacks.failure)
        _require_room(spec.frame, first.rows.source if first.rows else first.scheme)
        with control.retries.at_most(share if first.rows else 1):
            if affordable := not caution or control.retries.take(portfolio_cost(first)):
                if caution or not (rows or spec.ratios.heating):
                    control.report("Placing again, " + ("with wider margins" if caution else "without rows"))
                if proven := _first_proven(spec, groups, setbacks, control):
                    return proven
        if control.stopped:
            raise TimedOutError(_STOPPED)
        if first.rows and (not setbacks.was_proven or caution == _CAUTIONS - 1):
            # Free machines fit where rigid rows do not, and best when only the area counts.
            rows, caution, spec = False, 0, replace(spec, search=replace(spec.search, style="dense"))
        elif setbacks.misfit:
            raise NoSolutionError(_too_large(spec.frame, setbacks.misfit))
        else:
            caution += 1 if affordable else _CAUTIONS
    raise NoSolutionError(f"No working layout was found: {setbacks.failure}. {_remedy(spec)}")


@dataclass(slots=True)
class _Setbacks:
    failure: str = "no placement left room for all belts and pipes"
    was_proven: bool = False  # whether any layout got as far as its proof
    misfit: Attempt | None = None  # the best, if it was too large or could not be set on its pins


def _first_proven(
    spec: FactorySpec, groups: Sequence[Sequence[PlacementProblem]], setbacks: _Setbacks, control: Control
) -> Proven | None:
    proven = _proven_layouts(spec, groups, setbacks, control)
    first = next(proven, None)
    if first and spec.ratios.perishables and _THRIFTY < overdraw(first.ratios, first.factory) < _NEARLY_THRIFTY:
        with suppress(TimedOutError):  # its rivals may have shorter belts for what spoils
            others = islice(proven, _THRIFT_TRIES)
            return next((other for other in others if overdraw(other.ratios, other.factory) <= _THRIFTY), first)
    return first


def _proven_layouts(
    spec: FactorySpec, groups: Sequence[Sequence[PlacementProblem]], setbacks: _Setbacks, control: Control
) -> Iterator[Proven]:
    for place, attempt in enumerate(best_layouts(groups, control)):
        if any(attempt.excess):
            setbacks.misfit = setbacks.misfit if place else attempt
            break
        if attempt.unframed:
            setbacks.misfit = setbacks.misfit or attempt
            continue
        try:
            if spec.ratios.heating:
                yield prove_heated(spec, attempt, control)
            else:
                yield (prove_tile if spec.frame.tileable else prove)(
                    spec, assemble(attempt), control, attempt.problem.scheme.couplings
                )
        except UnprovenError as error:
            setbacks.failure, setbacks.was_proven = f"the last one failed its proof ({error})", True
            control.report(f"A layout failed its proof: {error}")
            if not control.retries.charge(error.cost):
                break


def design_draft(spec: FactorySpec, control: Control) -> Draft:
    """A proven part. A landing pad that gets its rockets from other parts can be proven only with them."""
    if not any(spec.game.items[item].stays for item in spec.ratios.inputs):
        proven = design_whole(spec, control)
        return replace(proven.draft, peaks=tuple(port.per_minute or 0 for port in proven.simulation.inputs))
    for attempt in best_layouts([[PlacementProblem(spec, schemes(spec, 1)[0])]], control):
        return assemble(attempt)
    if control.stopped:
        raise TimedOutError(_STOPPED)
    raise NoSolutionError(f"No layout was found for the belts round the landing pad. {_remedy(spec)}")


def _too_large(frame: Frame, attempt: Attempt) -> str:
    width, height = attempt.layout.width, attempt.layout.height
    if not frame.pins:
        remedy = "Raise `max_width` or `max_height`, or try a higher `effort`."
        return f"The best layout found is {width} x {height} tiles. {remedy}"
    return (
        f"No layout was found that fits round the pins. By itself the factory takes {width} x {height} tiles, and "
        f"clear ground of about {width + _ROOM_FOR_PINS} x {height + _ROOM_FOR_PINS} beside the pins would hold it. "
        "Widen the site's `area`, clear some of it, or try a higher `effort`."
    )


def _require_room(frame: Frame, scheme: Scheme) -> None:
    """Refuses limits that no search could meet."""
    width, height = (limit or math.inf for limit in frame.limits)
    side = max(min(block.parts.size) for block in scheme.blocks)
    area = sum(math.prod(block.parts.size) for block in scheme.blocks if block.parts.entities[0].recipe)
    if min(width, height) < side or width * height < area:
        raise InfeasibleError(
            f"The machines alone cover {area:,} tiles, and the largest is {side} tiles across. "
            + (
                f"With belts it needs about {math.ceil(math.sqrt(_TILES_PER_MACHINE_TILE * area))} tiles each way. "
                if frame.area
                else ""
            )
            + ("Widen the site's `area`" if frame.area else "Raise `max_width` or `max_height`")
            + ", or lower the rate."
        )


def _remedy(spec: FactorySpec) -> str:
    """Names the request's limits that make the search harder."""
    catalogue, frame = spec.catalogue, spec.frame
    limits = {
        "max_tunnel": catalogue.max_tunnel is not None,
        "max_width": frame.max_width is not None,
        "max_height": frame.max_height is not None,
        "beacons": any(step.beacons for step in spec.ratios.machines.values()),
        "mirror": not catalogue.mirror,
        "filters": not catalogue.filters,
        "circuits": not catalogue.circuits,
    }
    named = ", ".join(f"`{field}`" for field, is_set in limits.items() if is_set)
    other = "another `seed`" if spec.search.effort == "thorough" else "a higher `effort` or another `seed`"
    return f"Lift a limit ({named}), or try {other}." if named else f"Try {other}."
