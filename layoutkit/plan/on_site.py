"""A factory on a map: the site's builder, joined to the designer and the proof."""

from concurrent.futures import Executor

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.request import Request
from layoutkit.plan.in_parts import design_core
from layoutkit.plan.proof import Proven, prove
from layoutkit.ratio.solve import solve
from layoutkit.site.build import build_on_site


def design_on_site(game: Game, request: Request, control: Control, executor: Executor | None = None) -> Proven:
    ratios = solve(game, request)
    return build_on_site(
        game,
        request,
        lambda core: design_core(game, core, control, executor),
        control,
        lambda draft: prove(game, request, ratios, draft, control),
    )
