"""What a request asks of a site: the cores to design, the resources to find, and the power to raise."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.ratio.solve import solve
from layoutkit.site import steam
from layoutkit.site.depots import depot
from layoutkit.site.kit import Kit
from layoutkit.site.survey import Survey

Designer = Callable[[Request], Draft]

_DRILL_FLUID_SPARE = 1.2
_PORT_ROOM = 6  # tiles before and behind a core, together, for the lines to its ports


@dataclass(frozen=True, slots=True)
class Core:
    draft: Draft
    ratios: Ratios


@dataclass(frozen=True, slots=True)
class Brief:
    """Mines, wells and pumps follow from the inputs of the cores."""

    core: Core | None
    fluid_works: Mapping[str, Core]  # a second core for each fluid that drills use up
    raw_targets: Mapping[str, float]
    mined: tuple[str, ...]  # the resources that will be needed

    @property
    def cores(self) -> list[Core]:
        return [*filter(None, [self.core]), *self.fluid_works.values()]


def briefs(survey: Survey, kit: Kit, ratios: Ratios, design: Designer) -> Iterator[Brief]:
    """First with the core as it comes. If that is too large for the largest clearing, then with one made for it."""
    targets = kit.request.targets
    crafted = {item: rate for item, rate in targets.items() if any(s.net(item) > 0 for s in ratios.machines.values())}
    fluids = {fluid: _core_request(kit, {fluid: rate}) for fluid, rate in _drill_fluids(survey, kit, ratios).items()}
    fluid_ratios = {fluid: solve(kit.game, request) for fluid, request in fluids.items()}
    wanted = [ratios, *fluid_ratios.values()]
    for each in wanted:
        _demand_resources(survey, kit, each)
    items = [kit.fuel, *(item for each in wanted for item in each.inputs)]
    mined = tuple(dict.fromkeys(resource.name for item in items if (resource := kit.resource_for(item))))

    # These come first and quickly, so that a time limit is spent on the core.
    works = {f: Core(design(request.changed(effort="quick")), fluid_ratios[f]) for f, request in fluids.items()}
    brief = Brief(None, works, {item: rate for item, rate in targets.items() if item not in crafted}, mined)
    if not crafted:
        yield brief
        return
    request = _core_request(kit, crafted)
    core = Core(design(request), solve(kit.game, request))
    yield replace(brief, core=core)
    if smaller := _made_to_fit(survey, design, request, core.draft, mined):
        yield replace(brief, core=replace(core, draft=smaller))


def _core_request(kit: Kit, targets: Mapping[str, float]) -> Request:
    return kit.request.changed(targets=dict(targets), site=None, inventory=None)


def _drill_fluids(survey: Survey, kit: Kit, ratios: Ratios) -> dict[str, float]:
    """The fluids that drills use up and that must be made for them."""
    rates: dict[str, float] = {}
    for item, rate in ratios.inputs.items():
        resource = kit.resource_for(item)
        if resource and resource.fluid:
            fluid = resource.fluid.item
            if fluid not in kit.request.inputs and not survey.offers(fluid):
                rates[fluid] = rates.get(fluid, 0) + _DRILL_FLUID_SPARE * kit.drill_fluid(resource, float(rate))
    return rates


def _demand_resources(survey: Survey, kit: Kit, ratios: Ratios) -> None:
    """Fails before any time is spent on a core."""
    survey.demand(ratios.inputs, f" for {' and '.join(ratios.targets)}" if ratios.machines else "")
    drills = [kit.drill_for(resource) for item in ratios.inputs if (resource := kit.resource_for(item))]
    if any(drill.energy.source == "burner" for drill in drills):
        survey.demand([kit.fuel], " for its burner drills")
    if ratios.machines:
        _demand_steam(survey, kit)


def _demand_steam(survey: Survey, kit: Kit) -> None:
    if survey.site.power == "steam":
        survey.demand([kit.fuel, kit.water], " for steam power", 'Or set the site\'s `power` to "external".')


def _made_to_fit(
    survey: Survey, design: Designer, request: Request, free: Draft, mined: tuple[str, ...]
) -> Draft | None:
    long, short = sorted(survey.largest_room(mined), reverse=True)
    width, height = min(long - _PORT_ROOM, request.max_width or long), min(short, request.max_height or short)
    if min(width, height) < 1 or (free.layout.size[0] <= width and free.layout.size[1] <= height):
        return None
    if width * height < sum(entity.width * entity.height for entity in free.layout.entities if entity.recipe) * 1.5:
        return None
    try:
        return design(request.changed(max_width=width, max_height=height))
    except TimedOutError:
        raise
    except NoSolutionError:
        return None


def power_plants(survey: Survey, kit: Kit, brief: Brief, spare: float, frugal: bool) -> list[Draft]:
    """Steam power for the cores, the stores, and mines that yield `spare` times the need."""
    if survey.site.power != "steam":
        return []
    raw = [Port(item=item, x=0, y=0, per_minute=rate) for item, rate in brief.raw_targets.items()]
    stores = [depot(kit, [port]) for port in (*raw, *(port for core in brief.cores for port in core.draft.outputs))]
    needs = [*raw, *(port for core in brief.cores for port in core.draft.inputs)]
    loads = [steam.building_load(kit.game, core.draft.layout, core.ratios.machines) for core in brief.cores]
    loads += [steam.building_load(kit.game, store.layout, {}) for store in stores]
    loads += [steam.mining_load(kit, port.item, port.per_minute or 0, spare) for port in needs]
    load = steam.with_own_needs(kit, sum(loads, steam.Load()), spare)
    if not load.peak:
        return []
    _demand_steam(survey, kit)
    return list(steam.boiler_rows(kit, steam.engines_for(kit, load, frugal), load.peak))
