"""Planning within an inventory: which machines and drills to use, and what must still be crafted."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ortools.sat.python import cp_model

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Resource
from layoutkit.model.factory import Draft
from layoutkit.model.ratios import Ratios, Step
from layoutkit.model.request import RecipeChoice, Request
from layoutkit.ratio.equip import can_craft, fuels_of, one_machine
from layoutkit.ratio.solve import solve
from layoutkit.site.kit import Kit
from layoutkit.site.steam import HEADROOM, engines_per_boiler, inserter_watts

Subject = tuple[Literal["recipe", "resource"], str]

# With neither tunnels nor long-handed inserters no belts can cross. More machines than this seldom do without, and
# the search that shows it is long.
_MOST_WITHOUT_CROSSINGS = 8

# Prices, in ore.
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
    price: int = 0


def crafting_cost(kit: Kit, draft: Draft) -> float:
    """The raw resources in what the inventory lacks."""
    bill = Counter(entity.name for entity in draft.layout.entities)
    lacking = {} if kit.request.inventory is None else bill - Counter(kit.request.inventory)
    return sum(kit.cost(item) * count for item, count in lacking.items())


def within_stock(game: Game, request: Request, asked: Request) -> list[Request]:
    """Versions of the resolved `request`, to be tried in turn: the first keeps closest to the inventory."""
    if not request.inventory:
        return [request]
    stocked = _with_stocked_kinds(game, request, asked)
    versions = [stocked, stocked.changed(inserters=tuple(dict.fromkeys((*request.inserters, *stocked.inserters))))]
    if not any(request.inventory.get(name) for name, kind in game.pumps.items() if kind.type == "pump"):
        versions[0] = stocked.changed(circuits=False)  # a valve takes a pump
    has_tunnels = any(request.inventory.get(belt.underground or "") for belt in game.belts.values())
    is_small = solve(game, stocked).machine_count <= _MOST_WITHOUT_CROSSINGS
    if is_small and not has_tunnels:
        versions.insert(0, versions[0].changed(max_tunnel=0))
    if not is_small and request.max_tunnel == 0:
        del versions[0]
    return [version for place, version in enumerate(versions) if version not in versions[:place]]


def _with_stocked_kinds(game: Game, request: Request, asked: Request) -> Request:
    """The presets give way to what is in stock. What the user `asked` for stays."""
    kit = Kit(game, request)
    belts = [b for b in game.belts.values() if b.type == "transport-belt" and kit.stock(b.name)]
    belts = [belt for belt in belts if not asked.belt or belt in kit.belts]
    poles = [pole for pole in game.poles.values() if kit.stock(pole.name) and pole.supply_distance > pole.width]
    if belts:
        request = request.changed(belt=max(belts, key=lambda belt: (kit.stock(belt.name), belt.speed)).name)
    if poles and not asked.pole:
        request = request.changed(pole=max(poles, key=lambda p: kit.stock(p.name) * p.supply_distance**2).name)
    ratios = solve(game, request)
    request = request.changed(inserters=_stocked_inserters(kit, ratios, asked))
    if asked.machines:
        return request
    chosen = _choose(Kit(game, request), ratios, free_machines=True)
    changes = {
        recipe: request.recipes.get(recipe, RecipeChoice()).model_copy(update={"machine": chosen["recipe", recipe]})
        for recipe, step in ratios.machines.items()
        if chosen["recipe", recipe] != step.machine
    }
    return request.changed(recipes=request.recipes | changes)


def usual_burner_mined(game: Game, request: Request) -> set[str]:
    return set(game.resources) if request.tier == "early" else set()


def burner_mined(game: Game, request: Request, ratios: Ratios) -> set[str]:
    """The resources that get burner drills: all in the early tier, and otherwise those that the stock calls for."""
    if not request.inventory:
        return usual_burner_mined(game, request)
    chosen = _choose(Kit(game, request), ratios, free_machines=False)
    return {
        n for (kind, n), name in chosen.items() if kind == "resource" and game.drills[name].energy.source == "burner"
    }


def _stocked_inserters(kit: Kit, ratios: Ratios, asked: Request) -> tuple[str, ...]:
    """Only the kinds in stock, unless they are far too few: then some must be crafted anyway."""
    allowed = kit.request.inserters
    electric = [name for name, kind in kit.game.inserters.items() if kind.energy.source == "electric"]
    stocked = tuple(name for name in electric if kit.stock(name) and (name in allowed or not asked.inserters))
    needed = sum(step.whole_count * _inserters_each(kit.game, step) for step in ratios.machines.values())
    has_short = any(kind.name in stocked for kind in Kit(kit.game, kit.request.changed(inserters=stocked)).inserters)
    enough = has_short and sum(map(kit.stock, stocked)) >= 0.75 * needed
    return stocked if enough else tuple(dict.fromkeys((*allowed, *stocked)))


def _inserters_each(game: Game, step: Step) -> int:
    return sum(not game.items[item].fluid for item in (*(step.ingredients | step.fuel), *step.products))


def _choose(kit: Kit, ratios: Ratios, free_machines: bool) -> dict[Subject, str]:
    """One option for each recipe and resource, such that the least is left to craft."""
    options = dict(_subjects(kit, ratios, free_machines))
    model = cp_model.CpModel()
    picks = {subject: [(option, model.new_bool_var("")) for option in each] for subject, each in options.items()}
    for each in picks.values():
        model.add_exactly_one(picked for _, picked in each)
    everything = [pick for each in picks.values() for pick in each]
    used: dict[str, cp_model.LinearExpr | int] = defaultdict(int)
    for option, picked in everything:
        for name, count in {option.name: option.count, **option.inserters}.items():
            used[name] += count * picked
    if kit.request.site:
        stores = sum(not kit.game.items[item].fluid for item in (*ratios.targets, *ratios.surplus))
        used[kit.plainest(kit.inserters, "inserter").name] += stores
    prices = [option.price * picked for option, picked in everything]
    if kit.request.site and kit.request.site.power == "steam":
        engines, boilers, tight = _steam_power(model, kit, everything)
        used |= {kit.engine.name: engines, kit.boiler.name: boilers}
        prices.append(_TIGHT_KILOWATT * tight)
    model.minimize(_shortfall(model, kit, used) + sum(prices))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = 1
    solved = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return {s: next(o.name for o, picked in each if not solved or solver.value(picked)) for s, each in picks.items()}


def _steam_power(
    model: cp_model.CpModel, kit: Kit, picks: Iterable[tuple[_Option, cp_model.IntVar]]
) -> tuple[cp_model.IntVar, cp_model.IntVar, cp_model.IntVar]:
    """Engines and boilers for the mean load, and the kilowatts that they lack for its swings.

    Burning fuel adds the load of the drills that mine it.
    """
    resource = kit.resource_for(kit.fuel)
    drill = resource and kit.drill_for(resource)
    watts_per_fuel = drill.energy.watts / kit.mining_rate(drill, resource) if drill and resource else 0
    factor = 1 / (1 - min(0.5, watts_per_fuel * kit.burnt(1, kit.boiler)))
    engines, boilers, tight = (model.new_int_var(0, 10**9, "") for _ in range(3))
    kilowatts = sum(
        math.ceil(factor * (option.watts + option.fuel * watts_per_fuel) / 1000) * picked for option, picked in picks
    )
    capacity = engines * round(kit.engine.max_watts / 1000)
    model.add(capacity >= kilowatts)
    model.add(100 * (capacity + tight) >= round(100 * HEADROOM) * kilowatts)
    model.add(boilers * engines_per_boiler(kit) >= engines)
    return engines, boilers, tight


def _shortfall(model: cp_model.CpModel, kit: Kit, used: Mapping[str, cp_model.LinearExpr | int]) -> cp_model.LinearExpr:
    any_lacking = model.new_bool_var("")
    price = _ANY_CRAFTING * any_lacking
    for name, count in used.items():
        lacking = model.new_int_var(0, 10**7, name)
        pooled = kit.request.inserters if name in kit.request.inserters else (name,)
        model.add(lacking >= count - sum(map(kit.stock, pooled)))
        model.add(lacking == 0).only_enforce_if(~any_lacking)
        price += math.ceil(min(kit.cost(name), _UNCRAFTABLE)) * lacking
    return price


def _subjects(kit: Kit, ratios: Ratios, free_machines: bool) -> Iterator[tuple[Subject, list[_Option]]]:
    """Each list starts with what would be used without an inventory."""
    for recipe, step in ratios.machines.items():
        pinned = not free_machines or step.modules or step.beacons or recipe in kit.request.recipes
        yield ("recipe", recipe), list(_machine_options(kit, step, bool(pinned)))
    if kit.request.site:
        for item, rate in ({kit.fuel: 0} | ratios.inputs).items():
            if resource := kit.resource_for(item):
                yield ("resource", resource.name), list(_drill_options(kit, resource, float(rate)))


def _machine_options(kit: Kit, usual: Step, pinned: bool) -> Iterator[_Option]:
    game, recipe = kit.game, kit.game.recipes[usual.recipe]
    others = [m for m in game.machines.values() if kit.stock(m.name) and can_craft(game, m, recipe) and not pinned]
    steps = [usual] + [
        one_machine(game, kit.request, recipe, machine, kit.fuel if machine.energy.source == "burner" else None)
        for machine in others
        if machine.name != usual.machine
        and (machine.energy.source == "electric" or kit.fuel in fuels_of(game, machine))
    ]
    inserter = kit.plainest(kit.inserters, "inserter")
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
            price=(step is not usual) * (1 + _EXTRA_MACHINE * max(0, count - usual.whole_count)),
        )


def _drill_options(kit: Kit, resource: Resource, per_minute: float) -> Iterator[_Option]:
    usual = "burner" if kit.request.tier == "early" else "electric"
    kits = [Kit(kit.game, kit.request, burners) for burners in ((), (resource.name,))]
    drills = sorted({k.drill_for(resource).name for k in kits}, key=lambda d: kit.game.drills[d].energy.source != usual)
    for drill in (kit.game.drills[name] for name in drills):
        working = per_minute / kit.mining_rate(drill, resource)
        count = max(1, math.ceil(1.2 * working))
        burner = drill.energy.source == "burner"
        far_fuel = _FUEL_BELT * (burner and resource != kit.resource_for(kit.fuel))
        if far_fuel and not kit.tunnel_gap and drill.name != drills[0]:
            continue  # a fuel belt to another patch seldom gets by without crossing anything
        yield _Option(
            drill.name,
            count,
            watts=0 if burner else working * drill.energy.watts,
            fuel=working * kit.drill_fuel(drill),
            inserters={kit.stoker.name: count} if burner else {},
            price=(drill.name != drills[0]) * (_EXTRA_MACHINE * count + far_fuel),
        )
