"""A whole factory on a map: its core, and the mines, pumps, power and long lines round it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.model.request import Request
from layoutkit.ratio.solve import solve
from layoutkit.site.brief import Brief, Designer, briefs, power_plants
from layoutkit.site.ground import NoRoomError
from layoutkit.site.kit import Kit
from layoutkit.site.links import NoWayError
from layoutkit.site.stock import burner_mined, crafting_cost, usual_burner_mined
from layoutkit.site.survey import Survey
from layoutkit.site.works import Works

Proof = TypeVar("Proof")

_SPARES = (1.15, 1.5, 2.5)  # what mines yield over the need; more after each failed proof
_MARGINS = (2, 4, 1, 0)  # tiles round each building; the next is tried where something does not fit


def build_on_site(
    game: Game, request: Request, design: Designer, control: Control, prove: Callable[[Draft], Proof]
) -> Proof:
    """The proof of the first whole factory that passes. `prove` raises NoSolutionError for one that does not.

    The core must have one item on each input belt. Once it is there, one arrangement is finished even if `control`
    has stopped, since a core alone is no result.
    """
    setback = ""
    for draft in _drafts(game, request, design, control):
        try:
            return prove(draft)
        except NoSolutionError as error:
            setback = str(error)
            control.report(f"A layout failed its proof: {error}")
        _heed(control)
    raise NoSolutionError(
        f"No working layout was found on this site: the last one failed its proof ({setback}). "
        "Another `seed`, larger patches or a lower rate may give one."
    )


def _drafts(game: Game, request: Request, design: Designer, control: Control) -> Iterator[Draft]:
    """Whole factories, each more generously fed than the last."""
    assert request.site
    ratios = solve(game, request)
    kit = Kit(game, request, burner_mined(game, request, ratios))
    survey = Survey(kit, request.site)
    errors = []
    for brief in briefs(survey, kit, ratios, design):
        control.report("Laying out mines, power and long lines")
        try:
            first = _thriftiest(survey, kit, brief, control)
        except NoRoomError as error:
            errors.append(error)
            continue
        yield first
        for spare in _SPARES[1:]:
            try:
                yield _arranged(survey, kit, brief, (spare,), False, control)
            except NoRoomError:
                break
        return
    raise errors[-1]


def _thriftiest(survey: Survey, kit: Kit, brief: Brief, control: Control) -> Draft:
    """Burner drills save engines but cost belts, and only a finished layout tells how many."""
    spares = (_SPARES[0], 1.0)
    drafts = [_arranged(survey, kit, brief, spares, True, control)]
    usual = replace(kit, burner_mined=usual_burner_mined(kit.game, kit.request))
    if crafting_cost(kit, drafts[0]) and any((r in kit.burner_mined) != (r in usual.burner_mined) for r in brief.mined):
        with suppress(NoRoomError):
            drafts.append(_arranged(survey, usual, brief, spares, True, control))
    return min(drafts, key=lambda draft: crafting_cost(kit, draft))


def _arranged(
    survey: Survey, kit: Kit, brief: Brief, spares: tuple[float, ...], frugal: bool, control: Control
) -> Draft:
    errors = []
    for spare in spares:
        plants = power_plants(survey, kit, brief, spare, frugal)
        for margin in _MARGINS:
            try:
                return Works(survey, kit, brief, margin, spare).build(plants)
            except NoRoomError as error:
                errors.append(error)
                control.report(f"Trying another arrangement: {error}")
        _heed(control)
        if isinstance(errors[-len(_MARGINS)], NoWayError):
            break
    # The usual margin, with the least spare, fails for the plainest reason.
    raise errors[-len(_MARGINS)]


def _heed(control: Control) -> None:
    if control.stopped:
        raise TimedOutError("Stopped before the first working layout of the site. Allow more time, or lower the rate.")
