"""One factory in one piece: lines, placement, proof."""

import math
from collections.abc import Sequence
from dataclasses import replace

from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, InputError, NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.model.scheme import Scheme
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import Attempt
from layoutkit.place.pinned import pin_mismatch, port_rates
from layoutkit.place.portfolio import best_layouts, portfolio_cost
from layoutkit.place.problem import PlacementProblem
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.spec import FactorySpec, Frame

_CAUTIONS = 3
_ROOM_FOR_PINS = 6  # tiles, for the lines from a layout's edge to its pins
_TILES_PER_MACHINE_TILE = 4  # in a frame
_STOPPED = "Stopped before the first working layout. Allow more time, or lower the rate."


def design_whole(spec: FactorySpec, control: Control) -> Proven:
    """The smallest layout found that passes the proof. If none does, lines are planned again with wider margins."""
    if not spec.ratios.machines:
        raise InputError(
            f"Nothing is left to craft: {', '.join(spec.production.targets)} is a raw resource or among the inputs. "
            "Choose another target, or give a `site` to mine it on."
        )
    control.report(f"Machines to place: {spec.ratios.machine_count:,}")
    setback = "no placement left room for all belts and pipes"
    unframed: Attempt | None = None
    for caution in range(_CAUTIONS):
        options = _for_pins(spec.frame, schemes(spec, caution), first=caution == 0)
        if not options:
            break
        _require_room(spec.frame, options)
        problems = [PlacementProblem(spec, scheme) for scheme in options]
        if caution and not control.retries.take(portfolio_cost(problems[0])):
            break
        if caution:
            control.report("Placing again, with wider margins")
        for place, attempt in enumerate(best_layouts(problems, control)):
            if any(attempt.excess) and place == 0 and not control.stopped:
                raise NoSolutionError(_too_large(spec.frame, attempt))
            if any(attempt.excess):
                break
            if attempt.unframed:
                unframed = unframed or attempt
                continue
            try:
                return prove(spec, assemble(attempt), control, attempt.problem.scheme.couplings)
            except UnprovenError as error:
                setback = f"the last one failed its proof ({error})"
                control.report(f"A layout failed its proof: {error}")
        if control.stopped:
            raise TimedOutError(_STOPPED)
        if unframed:
            raise NoSolutionError(_too_large(spec.frame, unframed))
    raise NoSolutionError(f"No working layout was found: {setback}. {_remedy(spec)}")


def design_draft(spec: FactorySpec, control: Control) -> Draft:
    """A proven part. A landing pad that gets its rockets from other parts can be proven only with them."""
    if not any(spec.game.items[item].stays for item in spec.ratios.inputs):
        proven = design_whole(spec, control)
        return replace(proven.draft, peaks=tuple(port.per_minute or 0 for port in proven.simulation.inputs))
    for attempt in best_layouts([PlacementProblem(spec, schemes(spec, 1)[0])], control):
        return assemble(attempt)
    if control.stopped:
        raise TimedOutError(_STOPPED)
    raise NoSolutionError(f"No layout was found for the belts round the landing pad. {_remedy(spec)}")


def _for_pins(frame: Frame, options: Sequence[Scheme], *, first: bool) -> list[Scheme]:
    """Those with a port for each pin. That none of the `first` has is the request's fault."""
    mismatches = [pin_mismatch(port_rates(scheme), frame.pins) for scheme in options]
    if first and all(mismatches):
        raise InputError(str(mismatches[0]))
    return [scheme for scheme, mismatch in zip(options, mismatches, strict=True) if not mismatch]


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


def _require_room(frame: Frame, options: Sequence[Scheme]) -> None:
    """Refuses limits that no search could meet."""
    width, height = frame.max_width or math.inf, frame.max_height or math.inf
    if frame.area:
        width, height = min(width, frame.area[2] - frame.area[0] + 1), min(height, frame.area[3] - frame.area[1] + 1)
    side = max(min(block.parts.size) for block in options[0].blocks)
    area = min(sum(math.prod(block.parts.size) for block in scheme.blocks) for scheme in options)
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
