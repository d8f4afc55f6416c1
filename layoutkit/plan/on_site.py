"""A factory on a map: the site's builder, joined to the designer and the proof."""

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.request import Request
from layoutkit.plan.design import design
from layoutkit.plan.proof import Proven, prove
from layoutkit.ratio.solve import solve
from layoutkit.site.build import build_on_site


def design_on_site(game: Game, request: Request, control: Control) -> Proven:
    ratios = solve(game, request)
    return build_on_site(
        game,
        request,
        lambda core: design(game, core, control, one_item_inputs=True),
        control,
        lambda draft: prove(game, request, ratios, draft, control),
    )
