"""What a request asks of a site: the cores to design, the resources to find, and the power to raise."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.ratios import Ratios
from layoutkit.site import steam
from layoutkit.site.depots import depot
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.survey import Survey
from layoutkit.spec import FactorySpec

Designer = Callable[[FactorySpec], Draft]

_DRILL_FLUID_SPARE = 1.2
_PORT_ROOM = 6  # tiles before and behind a core, together, for the lines to its ports


@dataclass(frozen=True, slots=True)
class Core:
    draft: Draft
    ratios: Ratios


@dataclass(frozen=True, slots=True)
class SiteRequirements:
    """Mines, wells and pumps follow from the inputs of the cores."""

    core: Core | None
    fluid_works: Mapping[str, Core]  # a second core for each fluid that drills use up
    raw_targets: Mapping[str, float]
    mined: tuple[str, ...]  # the resources that will be needed

    @property
    def cores(self) -> list[Core]:
        return [*filter(None, [self.core]), *self.fluid_works.values()]


def site_requirements(survey: Survey, equipment: SiteEquipment, design: Designer) -> Iterator[SiteRequirements]:
    """First with the core as it comes. If that is too large for the largest clearing, then with one made for it."""
    targets, ratios = equipment.spec.item_targets, equipment.spec.ratios
    crafted = {item: rate for item, rate in targets.items() if any(s.net(item) > 0 for s in ratios.machines.values())}
    fluids = {
        fluid: _core_spec(equipment, {fluid: rate}) for fluid, rate in _drill_fluids(survey, equipment, ratios).items()
    }
    wanted = [ratios, *(spec.ratios for spec in fluids.values())]
    for each in wanted:
        _demand_resources(survey, equipment, each)
    items = [equipment.fuel, *(item for each in wanted for item in each.inputs)]
    mined = tuple(dict.fromkeys(resource.name for item in items if (resource := equipment.resource_for(item))))

    # These come first and quickly, so that a time limit is spent on the core.
    works = {
        fluid: Core(design(replace(spec, search=replace(spec.search, effort="quick"))), spec.ratios)
        for fluid, spec in fluids.items()
    }
    required = SiteRequirements(
        None, works, {item: rate for item, rate in targets.items() if item not in crafted}, mined
    )
    if not crafted:
        yield required
        return
    spec = _core_spec(equipment, crafted)
    core = Core(design(spec), spec.ratios)
    yield replace(required, core=core)
    if smaller := _made_to_fit(survey, design, spec, core.draft, mined):
        yield replace(required, core=replace(core, draft=smaller))


def _core_spec(equipment: SiteEquipment, targets: Mapping[str, float]) -> FactorySpec:
    core = equipment.spec.producing(replace(equipment.spec.production, targets=targets)).as_part()
    pinned = {pin.item for pin in equipment.spec.frame.pins}
    mined = frozenset(item for item in core.ratios.inputs if equipment.resource_for(item) and item not in pinned)
    return replace(core, frame=replace(core.frame, own_belts=mined))


def _drill_fluids(survey: Survey, equipment: SiteEquipment, ratios: Ratios) -> dict[str, float]:
    """The fluids that drills use up and that must be made for them."""
    rates: dict[str, float] = {}
    for item, rate in ratios.inputs.items():
        resource = equipment.resource_for(item)
        if resource and resource.fluid:
            fluid = resource.fluid.item
            if fluid not in equipment.spec.production.inputs and not survey.offers(fluid):
                rates[fluid] = rates.get(fluid, 0) + _DRILL_FLUID_SPARE * equipment.drill_fluid(resource, float(rate))
    return rates


def _demand_resources(survey: Survey, equipment: SiteEquipment, ratios: Ratios) -> None:
    """Fails before any time is spent on a core."""
    survey.demand(ratios.inputs, f" for {' and '.join(ratios.targets)}" if ratios.machines else "")
    drills = [equipment.drill_for(resource) for item in ratios.inputs if (resource := equipment.resource_for(item))]
    if any(drill.energy.source == "burner" for drill in drills):
        survey.demand([equipment.fuel], " for its burner drills")
    if ratios.machines:
        _demand_steam(survey, equipment)


def _demand_steam(survey: Survey, equipment: SiteEquipment) -> None:
    if survey.site.power == "steam":
        survey.demand(
            [equipment.fuel, equipment.water], " for steam power", 'Or set the site\'s `power` to "external".'
        )


def _made_to_fit(
    survey: Survey, design: Designer, spec: FactorySpec, free: Draft, mined: tuple[str, ...]
) -> Draft | None:
    long, short = sorted(survey.largest_room(mined), reverse=True)
    width, height = min(long - _PORT_ROOM, spec.frame.max_width or long), min(short, spec.frame.max_height or short)
    if min(width, height) < 1 or (free.layout.size[0] <= width and free.layout.size[1] <= height):
        return None
    if width * height < sum(entity.width * entity.height for entity in free.layout.entities if entity.recipe) * 1.5:
        return None
    try:
        return design(replace(spec, frame=replace(spec.frame, max_width=width, max_height=height)))
    except TimedOutError:
        raise
    except NoSolutionError:
        return None


def power_plants(
    survey: Survey, equipment: SiteEquipment, required: SiteRequirements, spare: float, frugal: bool
) -> list[Draft]:
    """Steam power for the load asked for, the cores, the stores, and mines that yield `spare` times the need."""
    if survey.site.power != "steam":
        return []
    raw = [Port(item=item, x=0, y=0, per_minute=rate) for item, rate in required.raw_targets.items()]
    stores = [
        depot(equipment, [port]) for port in (*raw, *(port for core in required.cores for port in core.draft.outputs))
    ]
    needs = [*raw, *(port for core in required.cores for port in core.draft.inputs)]
    loads = [steam.building_load(equipment.game, core.draft.layout, core.ratios.machines) for core in required.cores]
    loads += [steam.building_load(equipment.game, store.layout, {}) for store in stores]
    loads += [steam.mining_load(equipment, port.item, port.per_minute or 0, spare) for port in needs]
    load = steam.with_own_needs(
        equipment, sum(loads, steam.Load(equipment.spec.load_watts, equipment.spec.load_watts)), spare
    )
    if not load.peak:
        return []
    _demand_steam(survey, equipment)
    return list(steam.boiler_rows(equipment, steam.engines_for(equipment, load, frugal), load.peak))
