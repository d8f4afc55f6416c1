"""A whole factory on a map: its core, and the mines, pumps, power and long lines round it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.site.builder import SiteBuilder
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.ground import NoRoomError
from layoutkit.site.links import NoWayError
from layoutkit.site.requirements import Designer, SiteRequirements, power_plants, site_requirements
from layoutkit.site.stock import burner_mined, crafting_cost, usual_burner_mined
from layoutkit.site.survey import Survey
from layoutkit.spec import FactorySpec

Proof = TypeVar("Proof")

_SPARES = (1.15, 1.5, 2.5)  # what mines yield over the need; more after each failed proof
_ARRANGING_COST = 0.5  # of arranging and proving again, out of the retry budget
_MARGINS = (2, 4, 1, 0)  # tiles round each building; the next is tried where something does not fit


def build_on_site(
    spec: FactorySpec, design: Designer, control: Control, prove: Callable[[Draft], Proof], final: type[NoSolutionError]
) -> Proof:
    """The proof of the first whole factory that passes. `prove` raises NoSolutionError for one that does not, and
    of the `final` kind where no other would.

    Once the core is there, one arrangement is finished even if `control` has stopped, since a core alone is no result.
    """
    setback = ""
    for draft in _drafts(spec, design, control):
        try:
            return prove(draft)
        except (TimedOutError, final):
            raise
        except NoSolutionError as error:
            setback = str(error)
            control.report(f"A layout failed its proof: {error}")
        _heed(control)
        if not control.retries.take(_ARRANGING_COST):
            break
    raise NoSolutionError(
        f"No working layout was found on this site: the last one failed its proof ({setback}). "
        "Another `seed`, larger patches or a lower rate may give one."
    )


def _drafts(spec: FactorySpec, design: Designer, control: Control) -> Iterator[Draft]:
    """Whole factories, each more generously fed than the last."""
    assert spec.site
    equipment = SiteEquipment(spec, burner_mined(spec))
    survey = Survey(equipment, spec.site)
    errors = []
    for required in site_requirements(survey, equipment, design):
        control.report("Laying out mines, power and long lines")
        try:
            first = _thriftiest(survey, equipment, required, control)
        except NoRoomError as error:
            errors.append(error)
            continue
        yield first
        for spare in _SPARES[1:]:
            try:
                yield _arranged(survey, equipment, required, (spare,), False, control)
            except NoRoomError:
                break
        return
    raise errors[-1]


def _thriftiest(survey: Survey, equipment: SiteEquipment, required: SiteRequirements, control: Control) -> Draft:
    """Burner drills save engines but cost belts, and only a finished layout tells how many."""
    spares = (_SPARES[0], 1.0)
    drafts = [_arranged(survey, equipment, required, spares, True, control)]
    usual = replace(equipment, burner_mined=usual_burner_mined(equipment.spec))
    if crafting_cost(equipment, drafts[0]) and any(
        (r in equipment.burner_mined) != (r in usual.burner_mined) for r in required.mined
    ):
        with suppress(NoRoomError):
            drafts.append(_arranged(survey, usual, required, spares, True, control))
    return min(drafts, key=lambda draft: crafting_cost(equipment, draft))


def _arranged(
    survey: Survey,
    equipment: SiteEquipment,
    required: SiteRequirements,
    spares: tuple[float, ...],
    frugal: bool,
    control: Control,
) -> Draft:
    errors = []
    for spare in spares:
        plants = power_plants(survey, equipment, required, spare, frugal)
        for margin in _MARGINS:
            try:
                return SiteBuilder(survey, equipment, required, margin, spare).build(plants)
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
