"""Plans that take several designs: the parts of a large factory, and rival seeds."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.plan.design import design, design_proven
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.ratio.solve import solve
from layoutkit.scale.jobs import best_of_seeds
from layoutkit.scale.split import is_large, split

if TYPE_CHECKING:
    from layoutkit.scale.compose import Composer


def design_any_size(game: Game, request: Request, control: Control, executor: Executor | None = None) -> Proven:
    """A large factory is composed of proven parts, and then proven again as a whole."""
    ratios = solve(game, request)
    if not is_large(game, request, ratios):
        work = partial(design_proven, game)
        return best_of_seeds(work, [request], lambda proven: _area(proven.draft), control, executor)[0]
    composer, drafts = _design_parts(game, request, ratios, control, executor)
    for caution in composer.cautions:
        control.report("Composing the parts" + (", with fewer on a belt" if caution else ""))
        try:
            return prove(game, request, ratios, composer.compose(drafts, caution), control)
        except UnprovenError as error:
            setback = error
            control.report(f"The composed factory failed its proof: {error}")
    raise NoSolutionError(f"The parts work alone but not together ({setback}). Another `seed` may give a plan.")


def design_core(game: Game, request: Request, control: Control, executor: Executor | None = None) -> Draft:
    """A factory of any size with one item to an input and no markers, to be proven with what is built round it."""
    request = request.changed(site=None)
    ratios = solve(game, request)
    if not is_large(game, request, ratios):
        return best_of_seeds(partial(design, game, one_item_inputs=True), [request], _area, control, executor)[0]
    composer, drafts = _design_parts(game, request, ratios, control, executor)
    return composer.compose(drafts, markers=False)


def _design_parts(
    game: Game, request: Request, ratios: Ratios, control: Control, executor: Executor | None
) -> tuple["Composer", Sequence[Draft]]:
    from layoutkit.scale.compose import composer_for  # CP-SAT takes long to import

    parts = split(game, request, ratios)
    copies = sum(part.copies for part in parts)
    control.report(f"Splitting {ratios.machine_count:,} machines into {copies} parts; {len(parts)} to design")
    composer = composer_for(game, request, parts)
    work = partial(design, game, one_item_inputs=True)
    return composer, best_of_seeds(work, composer.requests(), _area, control, executor)


def _area(draft: Draft) -> int:
    width, height = draft.layout.size
    return width * height
