"""A whole factory on a map: its core, and the mines, pumps, power and long lines round it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.ratio.solve import solve
from layoutkit.site import steam
from layoutkit.site.depots import depot
from layoutkit.site.ground import NoRoomError, fits
from layoutkit.site.kit import Kit
from layoutkit.site.stock import burner_mined
from layoutkit.site.survey import Survey
from layoutkit.site.works import Order, Works

Designer = Callable[[Request], Draft]
Proof = TypeVar("Proof")

_SPARES = (1.15, 1.5, 2.5)  # what mines yield over the need; more after each failed proof
_MARGINS = (2, 4, 1)  # tiles round each building; the next is tried where lines do not fit


@dataclass(frozen=True, slots=True)
class _Core:
    draft: Draft
    ratios: Ratios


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


def _heed(control: Control) -> None:
    if control.stopped:
        raise TimedOutError("Stopped before the first working layout of the site. Allow more time, or lower the rate.")


def _drafts(game: Game, request: Request, design: Designer, control: Control) -> Iterator[Draft]:
    """Whole factories, each more generously fed than the last."""
    assert request.site
    ratios = solve(game, request)
    kit = Kit(game, request, burner_mined(game, request, ratios))
    survey = Survey(kit, request.site)
    raw_targets = {item: rate for item, rate in request.targets.items() if not _is_crafted(item, ratios)}
    fluids = _drill_fluids(survey, ratios)
    _demand_resources(survey, ratios, fluids)
    mined = [r.name for item in (*ratios.inputs, kit.fuel) if (r := kit.resource_for(item))]

    crafted = {item: rate for item, rate in request.targets.items() if item not in raw_targets}
    # These come first and quickly, so that a time limit is spent on the core.
    makers = {
        f: _design_core(survey, design, _core_request(kit, {f: rate}).changed(effort="quick"), mined)
        for f, rate in fluids.items()
    }
    core = _design_core(survey, design, _core_request(kit, crafted), mined) if crafted else None
    cores = [*filter(None, [core]), *makers.values()]

    def arranged(spare: float, frugal: bool) -> Draft:
        plants = _power_plants(survey, cores, raw_targets, spare, frugal)
        order = Order(core and core.draft, {f: maker.draft for f, maker in makers.items()}, plants, raw_targets, mined)
        return _arranged(survey, order, spare, control)

    control.report("Laying out mines, power and long lines")
    try:
        yield arranged(_SPARES[0], frugal=True)
    except NoRoomError:
        yield arranged(1, frugal=True)
    for spare in _SPARES[1:]:
        try:
            yield arranged(spare, frugal=False)
        except NoRoomError:
            return


def _is_crafted(item: str, ratios: Ratios) -> bool:
    return any(step.net(item) > 0 for step in ratios.machines.values())


def _drill_fluids(survey: Survey, ratios: Ratios) -> dict[str, float]:
    """The fluids that drills use up and that must be made for them."""
    kit, rates = survey.kit, dict[str, float]()
    for item, rate in ratios.inputs.items():
        resource = kit.resource_for(item)
        if resource and resource.fluid:
            fluid = resource.fluid.item
            if fluid not in kit.request.inputs and not survey.offers(fluid):
                rates[fluid] = rates.get(fluid, 0) + _SPARES[0] * kit.drill_fluid(resource, float(rate))
    return rates


def _demand_resources(survey: Survey, ratios: Ratios, fluids: Mapping[str, float]) -> None:
    """Fails before any time is spent on the core."""
    kit = survey.kit
    survey.demand(ratios.inputs, f"it takes to make {' and '.join(ratios.targets)}")
    for fluid, rate in fluids.items():
        survey.demand(solve(kit.game, _core_request(kit, {fluid: rate})).inputs, f"it takes to make {fluid} for drills")
    drills = [kit.drill_for(resource) for item in ratios.inputs if (resource := kit.resource_for(item))]
    if any(drill.energy.source == "burner" for drill in drills):
        survey.demand([kit.fuel], "burner drills need")
    if ratios.machines:
        _demand_steam(survey)


def _demand_steam(survey: Survey) -> None:
    if survey.site.power == "steam":
        survey.demand([survey.kit.fuel, survey.kit.water], 'steam power needs (with `power` "external" it would not)')


def _core_request(kit: Kit, targets: Mapping[str, float]) -> Request:
    return kit.request.changed(targets=dict(targets), site=None, inventory=None)


def _design_core(survey: Survey, design: Designer, request: Request, mined: list[str]) -> _Core:
    """A core that fits the site: the one that comes freely if it does, or else one made for the largest clearing."""
    kit = survey.kit
    ratios = solve(kit.game, request)
    draft = design(request)
    width, height = draft.layout.size
    free = survey.ground.free
    if not any(fits(free, *size).any() for size in ((width + 6, height + 2), (height + 2, width + 6))):
        long, short = sorted(survey.largest_room(mined), reverse=True)
        try:
            draft = design(request.changed(max_width=max(1, long - 6), max_height=max(1, short - 2)))
        except TimedOutError:
            raise
        except NoSolutionError as error:
            raise NoRoomError(
                f"The site has no room for the factory, which takes {width} x {height} tiles and some more for its "
                f"belts. The largest free rectangle is {long} x {short}. Widen the `area` or lower the rate."
            ) from error
    return _Core(draft, ratios)


def _power_plants(
    survey: Survey, cores: list[_Core], raw_targets: Mapping[str, float], spare: float, frugal: bool
) -> list[Draft]:
    if survey.site.power != "steam":
        return []
    kit = survey.kit
    stores = [depot(kit, [port]) for core in cores for port in core.draft.outputs]
    stores += [depot(kit, [Port(item=item, x=0, y=0, per_minute=rate)]) for item, rate in raw_targets.items()]
    needs = [(port.item, port.per_minute or 0) for core in cores for port in core.draft.inputs]
    loads = [steam.core_load(kit.game, core.draft.layout.entities, core.ratios.machines) for core in cores]
    loads += [steam.core_load(kit.game, store.layout.entities, {}) for store in stores]
    loads += [steam.mining_load(kit, item, rate, spare) for item, rate in (*needs, *raw_targets.items())]
    load = steam.with_own_needs(kit, sum(loads, steam.Load()), spare)
    if not load.peak:
        return []
    _demand_steam(survey)
    return list(steam.power_plants(kit, steam.engines_for(kit, load, frugal), load.peak))


def _arranged(survey: Survey, order: Order, spare: float, control: Control) -> Draft:
    errors = []
    for margin in _MARGINS:
        try:
            return Works(survey, order, margin, spare).build()
        except NoRoomError as error:
            errors.append(error)
            control.report(f"An arrangement did not fit: {error}")
            _heed(control)
    raise errors[-1]
