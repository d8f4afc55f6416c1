"""Factories on a planet where things freeze: placed as any other, then heated, and proven with the frost."""

from dataclasses import replace

from layoutkit.heating.heater import Heater
from layoutkit.heating.negotiate import heated_drafts
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import Attempt
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.scale.split import is_large
from layoutkit.spec import FactorySpec

_BARE_SHARE, _RIM = 0.7, 3  # of a limit on width or height, the factory may fill so much, less so many tiles
_MOST_PROOFS = 3  # of one placement


def require_heatable(spec: FactorySpec) -> None:
    if not spec.ratios.heating:
        return
    planet = spec.ratios.planet
    if spec.on_map:
        raise InputError(
            f"Things freeze on {planet}, and heat pipes are not planned round a `site` or `port_tiles`. Leave those "
            f"out, or supply what comes from {planet} as `inputs` and choose another `planet`."
        )
    if spec.production.heating == "port" and is_large(spec):
        raise InputError(
            "One port for heat cannot serve a factory in parts. Set `heating` to tower, or lower the rate."
        )


def with_room_for_heat(spec: FactorySpec) -> FactorySpec:
    """What the placer is given."""
    if not spec.ratios.heating:
        return spec
    limits = (spec.frame.max_width, spec.frame.max_height)
    width, height = (limit and max(1, round(limit * _BARE_SHARE) - _RIM) for limit in limits)
    return replace(spec, frame=replace(spec.frame, max_width=width, max_height=height))


def prove_heated(spec: FactorySpec, attempt: Attempt, control: Control) -> Proven:
    """Heating takes long, so only a layout that works without the frost gets it."""
    if mild := next((name for name, planet in spec.game.planets.items() if not planet.freezes), None):
        prove(replace(spec, ratios=spec.ratios.model_copy(update={"planet": mild})), assemble(attempt), control)
    control.report("Laying heat pipes")
    setback = UnprovenError("there was no room for heat pipes")
    for _, draft in zip(range(_MOST_PROOFS), heated_drafts(attempt, control), strict=False):
        width, height = draft.layout.size
        if width > (spec.frame.max_width or width) or height > (spec.frame.max_height or height):
            raise UnprovenError(f"with heat pipes it takes {width} x {height} tiles")
        try:
            return prove(spec, draft, control, attempt.problem.scheme.couplings)
        except UnprovenError as error:
            setback = error
    raise setback


def heated_between_parts(spec: FactorySpec, draft: Draft, control: Control) -> Draft:
    """Each part brings its own heat. The belts and pipes that join the parts draw on that."""
    if not spec.ratios.heating:
        return draft
    heater = Heater(draft, spec, control.for_proof())
    try:
        heater.lay()
        return heater.finished()
    except TimedOutError:
        raise
    except NoSolutionError as error:
        raise UnprovenError(str(error)) from None
