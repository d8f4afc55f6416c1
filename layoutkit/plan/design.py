"""From a request to a proven layout: ratios, lines, placement, proof."""

from layoutkit.game.pack import Game
from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.model.request import Request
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
        control.report(f"Placing {ratios.machine_count:,} machines" + (", with wider margins" if caution else ""))
        options = schemes(game, request, ratios, caution=caution, one_item_inputs=one_item_inputs)
        for attempt in race([PlacementProblem(game, request, s, markers) for s in options], control):
            if attempt.excess:
                size = f"{attempt.layout.width} x {attempt.layout.height}"
                setback = f"the best one is {size} tiles. Raise `max_width` or `max_height`, or the effort"
                break
            try:
                return prove(game, request, ratios, assemble(attempt), control)
            except UnprovenError as error:
                setback = f"the last one failed its proof ({error})"
                control.report(f"A layout failed its proof: {error}")
        if control.stopped:
            raise TimedOutError("Stopped before the first working layout. Allow more time, or lower the rate.")
    raise NoSolutionError(f"No working layout was found: {setback}. Another `seed`, or fewer limits, may give one.")
