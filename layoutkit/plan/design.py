"""From a request to a proven layout: ratios, lines, placement, proof."""

import math
from collections.abc import Sequence

from layoutkit.game.pack import Game
from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, InputError, NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.model.request import Request
from layoutkit.model.scheme import Scheme
from layoutkit.place.assemble import assemble
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.race import race
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.ratio.solve import solve

_CAUTIONS = 3


def design(game: Game, request: Request, control: Control, *, one_item_inputs: bool = False) -> Draft:
    """One proven, powered factory at (0, 0) with ports on its edge and no markers, as a part of something larger."""
    request = request.changed(site=None)
    return design_proven(game, request, control, one_item_inputs=one_item_inputs, markers=False).draft


def design_proven(
    game: Game, request: Request, control: Control, *, one_item_inputs: bool = False, markers: bool = True
) -> Proven:
    """The smallest layout found that passes the proof. If none does, lines are planned again with wider margins."""
    ratios = solve(game, request)
    if not ratios.machines:
        raise InputError(
            f"Nothing is left to craft: {', '.join(request.targets)} is a raw resource or among the inputs. "
            "Choose another target, or give a `site` to mine it on."
        )
    markers &= request.inventory is None  # no stock should have to cover them
    setback = "no placement left room for all belts and pipes"
    for caution in range(_CAUTIONS):
        control.report(
            "Placing again, with wider margins" if caution else f"Machines to place: {ratios.machine_count:,}"
        )
        options = schemes(game, request, ratios, caution=caution, one_item_inputs=one_item_inputs)
        _require_room(request, options)
        problems = [PlacementProblem(game, request, scheme, markers) for scheme in options]
        for place, attempt in enumerate(race(problems, control)):
            if attempt.excess and place == 0 and not control.stopped:
                raise NoSolutionError(
                    f"The best layout found is {attempt.layout.width} x {attempt.layout.height} tiles. "
                    "Raise `max_width` or `max_height`, or try a higher `effort`."
                )
            if attempt.excess:
                break
            try:
                return prove(game, request, ratios, assemble(attempt), control)
            except UnprovenError as error:
                setback = f"the last one failed its proof ({error})"
                control.report(f"A layout failed its proof: {error}")
        if control.stopped:
            raise TimedOutError("Stopped before the first working layout. Allow more time, or lower the rate.")
    raise NoSolutionError(f"No working layout was found: {setback}. Another `seed`, or fewer limits, may give one.")


def _require_room(request: Request, options: Sequence[Scheme]) -> None:
    """Refuses limits that no search could meet."""
    width, height = request.max_width or math.inf, request.max_height or math.inf
    side = max(min(block.parts.size) for block in options[0].blocks)
    area = min(sum(math.prod(block.parts.size) for block in scheme.blocks) for scheme in options)
    if min(width, height) < side or width * height < area:
        raise InfeasibleError(
            f"The machines alone cover {area:,} tiles, and the largest is {side} tiles across. "
            "Raise `max_width` or `max_height`, or lower the rate."
        )
