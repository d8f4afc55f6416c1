"""Planning within an inventory: which machines and drills to use, and what must still be crafted."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ortools.sat.python import cp_model

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Resource
from layoutkit.model.factory import Draft
from layoutkit.model.ratios import Ratios, RecipeStep
from layoutkit.model.request import RecipeChoice, Request
from layoutkit.ratio.equip import can_craft, fuels_of, one_machine
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import inserter_reach
from layoutkit.rules.poles import needs_power
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.steam import HEADROOM, engines_per_boiler, inserter_watts
from layoutkit.spec import FactorySpec

Subject = tuple[Literal["recipe", "resource"], str]

# With neither tunnels nor long-handed inserters no belts can cross. More machines than this seldom do without, and
# the search that shows it is long.
_MOST_WITHOUT_CROSSINGS = 8

# Costs, in ore.
_ANY_CRAFTING = 1_000_000  # a plan that can be built at once beats every other
_EXTRA_MACHINE = 200  # for the room, belts and inserters of a slower kind
_FUEL_BELT = 2000  # to burner drills on another patch
_TIGHT_KILOWATT = 2  # machines start and stop, so a load near the limit slows them all at times
_UNCRAFTABLE = 10_000


@dataclass(frozen=True, slots=True)
class _Option:
    """One kind of machine for a recipe, or of drill for a resource."""

    name: str
    count: int
    watts: float
    fuel: float = 0  # a minute
    inserters: Mapping[str, int] = field(default_factory=dict)
    cost: int = 0


def crafting_cost(equipment: SiteEquipment, draft: Draft) -> float:
    """The raw resources in what the inventory lacks."""
    bill = Counter(entity.name for entity in draft.layout.entities)
    lacking = {} if equipment.catalogue.inventory is None else bill - Counter(equipment.catalogue.inventory)
    return sum(equipment.catalogue.cost(item) * count for item, count in lacking.items())


def within_stock(spec: FactorySpec, asked: Request) -> list[FactorySpec]:
    """Versions of the spec, to be tried in turn: the first keeps closest to the inventory."""
    if not spec.catalogue.inventory:
        return [spec]
    stocked = _with_stocked_kinds(spec, asked)
    catalogue, game = stocked.catalogue, spec.game
    inserters = tuple(dict.fromkeys((*spec.catalogue.inserters, *catalogue.inserters)))
    versions = [catalogue, replace(catalogue, inserters=inserters)]
    if not any(catalogue.stock(name) for name, kind in game.pumps.items() if kind.type == "pump"):
        versions[0] = replace(catalogue, circuits=False)  # a valve takes a pump
    has_tunnels = any(catalogue.stock(belt.underground or "") for belt in game.belts.values())
    is_small = stocked.ratios.machine_count <= _MOST_WITHOUT_CROSSINGS
    if is_small and not has_tunnels and not spec.frame.base:  # round a base, a belt without tunnels goes far
        versions.insert(0, replace(versions[0], max_tunnel=0))
    if not is_small and catalogue.max_tunnel == 0:
        del versions[0]
    return [_built_from(stocked, each) for place, each in enumerate(versions) if each not in versions[:place]]


def _built_from(spec: FactorySpec, catalogue: Catalogue) -> FactorySpec:
    production = replace(spec.production, belt=catalogue.belt, circuits=catalogue.circuits)
    return replace(spec, catalogue=catalogue).producing(production)


def _with_stocked_kinds(spec: FactorySpec, asked: Request) -> FactorySpec:
    """The presets give way to what is in stock. What the user `asked` for stays."""
    catalogue, game, stock = spec.catalogue, spec.game, spec.catalogue.stock
    belts = [belt for belt in game.belts.values() if belt.type == "transport-belt" and stock(belt.name)]
    belts = [belt for belt in belts if not asked.belt or belt in catalogue.belts]
    poles = [pole for pole in game.poles.values() if stock(pole.name) and pole.supply_distance > pole.width]
    if belts:
        catalogue = replace(catalogue, belt=max(belts, key=lambda belt: (stock(belt.name), belt.speed)).name)
    if not all(catalogue.has(tunnel.name) for tunnel in catalogue.tunnels[-1:]):
        catalogue = replace(catalogue, max_tunnel=0)
    if poles and not asked.pole:
        catalogue = replace(catalogue, pole=max(poles, key=lambda p: stock(p.name) * p.supply_distance**2).name)
    spec = _built_from(spec, replace(catalogue, inserters=_stocked_inserters(spec, asked)))
    if asked.machines:
        return spec
    chosen, recipes = _choose(SiteEquipment(spec), free_machines=True), spec.production.recipes
    changes = {
        recipe: recipes.get(recipe, RecipeChoice()).model_copy(update={"machine": chosen["recipe", recipe]})
        for recipe, step in spec.ratios.machines.items()
        if chosen["recipe", recipe] != step.machine
    }
    return spec.producing(replace(spec.production, recipes={**recipes, **changes}))


def usual_burner_mined(spec: FactorySpec) -> set[str]:
    return set(spec.game.resources) if spec.production.tier == "early" else set()


def burner_mined(spec: FactorySpec) -> set[str]:
    """The resources that get burner drills: all in the early tier, and otherwise those that the stock calls for."""
    if not spec.catalogue.inventory:
        return usual_burner_mined(spec)
    chosen, drills = _choose(SiteEquipment(spec), free_machines=False), spec.game.drills
    return {n for (kind, n), name in chosen.items() if kind == "resource" and drills[name].energy.source == "burner"}


def _stocked_inserters(spec: FactorySpec, asked: Request) -> tuple[str, ...]:
    """Only the kinds in stock, unless they are far too few: then some must be crafted anyway."""
    game, allowed, stock = spec.game, spec.catalogue.inserters, spec.catalogue.stock
    electric = [name for name in game.inserters if needs_power(game, name)]
    stocked = tuple(name for name in electric if stock(name) and (name in allowed or not asked.inserters))
    needed = sum(step.whole_count * _inserters_each(game, step) for step in spec.ratios.machines.values())
    has_short = any(inserter_reach(game.inserters[name]) == 1 for name in stocked)
    enough = has_short and sum(map(stock, stocked)) >= 0.75 * needed
    return stocked if enough else tuple(dict.fromkeys((*allowed, *stocked)))


def _inserters_each(game: Game, step: RecipeStep) -> int:
    return sum(not game.items[item].fluid for item in (*(step.ingredients | step.fuel), *step.products))


def _choose(equipment: SiteEquipment, free_machines: bool) -> dict[Subject, str]:
    """One option for each recipe and resource, such that the least is left to craft."""
    ratios = equipment.spec.ratios
    options = dict(_subjects(equipment, ratios, free_machines))
    model = cp_model.CpModel()
    picks = {subject: [(option, model.new_bool_var("")) for option in each] for subject, each in options.items()}
    for each in picks.values():
        model.add_exactly_one(picked for _, picked in each)
    everything = [pick for each in picks.values() for pick in each]
    used: dict[str, cp_model.LinearExpr | int] = defaultdict(int)
    for option, picked in everything:
        for name, count in {option.name: option.count, **option.inserters}.items():
            used[name] += count * picked
    if equipment.spec.site:
        stores = sum(not equipment.game.items[item].fluid for item in (*ratios.targets, *ratios.surplus))
        used[equipment.catalogue.plainest(equipment.inserters, "inserter").name] += stores
    costs = [option.cost * picked for option, picked in everything]
    if equipment.spec.site and equipment.spec.site.power == "steam":
        engines, boilers, tight = _steam_power(model, equipment, everything)
        used |= {equipment.engine.name: engines, equipment.boiler.name: boilers}
        costs.append(_TIGHT_KILOWATT * tight)
    model.minimize(_shortfall(model, equipment, used) + sum(costs))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = 1
    solved = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return {s: next(o.name for o, picked in each if not solved or solver.value(picked)) for s, each in picks.items()}


def _steam_power(
    model: cp_model.CpModel, equipment: SiteEquipment, picks: Iterable[tuple[_Option, cp_model.IntVar]]
) -> tuple[cp_model.IntVar, cp_model.IntVar, cp_model.IntVar]:
    """Engines and boilers for the mean load, and the kilowatts that they lack for its swings.

    Burning fuel adds the load of the drills that mine it.
    """
    resource = equipment.resource_for(equipment.fuel)
    drill = resource and equipment.drill_for(resource)
    watts_per_fuel = drill.energy.watts / equipment.mining_rate(drill, resource) if drill and resource else 0
    factor = 1 / (1 - min(0.5, watts_per_fuel * equipment.burnt(1, equipment.boiler)))
    engines, boilers, tight = (model.new_int_var(0, 10**9, "") for _ in range(3))
    kilowatts = sum(
        math.ceil(factor * (option.watts + option.fuel * watts_per_fuel) / 1000) * picked for option, picked in picks
    )
    capacity = engines * round(equipment.engine.max_watts / 1000)
    model.add(capacity >= kilowatts)
    model.add(100 * (capacity + tight) >= round(100 * HEADROOM) * kilowatts)
    model.add(boilers * engines_per_boiler(equipment) >= engines)
    return engines, boilers, tight


def _shortfall(
    model: cp_model.CpModel, equipment: SiteEquipment, used: Mapping[str, cp_model.LinearExpr | int]
) -> cp_model.LinearExpr:
    any_lacking = model.new_bool_var("")
    cost = _ANY_CRAFTING * any_lacking
    for name, count in used.items():
        lacking = model.new_int_var(0, 10**7, name)
        pooled = equipment.catalogue.inserters if name in equipment.catalogue.inserters else (name,)
        model.add(lacking >= count - sum(map(equipment.catalogue.stock, pooled)))
        model.add(lacking == 0).only_enforce_if(~any_lacking)
        cost += math.ceil(min(equipment.catalogue.cost(name), _UNCRAFTABLE)) * lacking
    return cost


def _subjects(equipment: SiteEquipment, ratios: Ratios, free_machines: bool) -> Iterator[tuple[Subject, list[_Option]]]:
    """Each list starts with what would be used without an inventory."""
    for recipe, step in ratios.machines.items():
        pinned = not free_machines or step.modules or step.beacons or recipe in equipment.spec.production.recipes
        yield ("recipe", recipe), list(_machine_options(equipment, step, bool(pinned)))
    if equipment.spec.site:
        for item, rate in ({equipment.fuel: 0} | ratios.inputs).items():
            if resource := equipment.resource_for(item):
                yield ("resource", resource.name), list(_drill_options(equipment, resource, float(rate)))


def _machine_options(equipment: SiteEquipment, usual: RecipeStep, pinned: bool) -> Iterator[_Option]:
    game, catalogue, recipe = equipment.game, equipment.catalogue, equipment.game.recipes[usual.recipe]
    others = [
        m
        for m in game.machines.values()
        if (catalogue.stock(m.name) or (usual.machine in catalogue.locked and catalogue.has(m.name)))
        and can_craft(game, m, recipe)
        and not pinned
    ]
    steps = [usual] + [
        one_machine(
            game,
            equipment.spec.production,
            recipe,
            machine,
            equipment.fuel if machine.energy.source == "burner" else None,
        )
        for machine in others
        if machine.name != usual.machine
        and (machine.energy.source == "electric" or equipment.fuel in fuels_of(game, machine))
    ]
    inserter = equipment.catalogue.plainest(equipment.inserters, "inserter")
    for step in steps:
        working = float(usual.count * usual.crafts_per_minute / step.crafts_per_minute)
        count = math.ceil(working - 1e-9)
        inserters = count * _inserters_each(game, step)
        yield _Option(
            step.machine,
            count,
            watts=working * step.working_watts + count * step.drain_watts + inserters * inserter_watts(inserter),
            fuel=working * float(sum(step.fuel.values())),
            inserters={inserter.name: inserters},
            cost=(step is not usual) * (1 + _EXTRA_MACHINE * max(0, count - usual.whole_count)),
        )


def _drill_options(equipment: SiteEquipment, resource: Resource, per_minute: float) -> Iterator[_Option]:
    usual = "burner" if equipment.spec.production.tier == "early" else "electric"
    options = [SiteEquipment(equipment.spec, burners) for burners in ((), (resource.name,))]
    drills = sorted(
        {k.drill_for(resource).name for k in options}, key=lambda d: equipment.game.drills[d].energy.source != usual
    )
    for drill in (equipment.game.drills[name] for name in drills):
        working = per_minute / equipment.mining_rate(drill, resource)
        count = max(1, math.ceil(1.2 * working))
        burner = drill.energy.source == "burner"
        far_fuel = _FUEL_BELT * (burner and resource != equipment.resource_for(equipment.fuel))
        if far_fuel and not equipment.tunnel_gap and drill.name != drills[0]:
            continue  # a fuel belt to another patch seldom gets by without crossing anything
        yield _Option(
            drill.name,
            count,
            watts=0 if burner else working * drill.energy.watts,
            fuel=working * equipment.drill_fuel(drill),
            inserters={equipment.fuel_inserter.name: count} if burner else {},
            cost=(drill.name != drills[0]) * (_EXTRA_MACHINE * count + far_fuel),
        )
