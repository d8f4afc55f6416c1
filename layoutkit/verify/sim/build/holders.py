"""Machines, drills, boilers, reactors and chests as holders with slots."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from layoutkit.game.grades import is_graded
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Boiler, Prototype, Recipe
from layoutkit.game.quality import plain, qualified, quality_ladder
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.factory import Port
from layoutkit.model.layout import Entity
from layoutkit.verify.sim.build.outside import KINDS, add_port_slots, add_sink, add_source, ports_of
from layoutkit.verify.sim.build.spoiling import spoil_results, trash_slots
from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.state import (
    CHEST,
    CRAFTER,
    FUEL,
    INGREDIENT,
    MACHINE,
    NEVER,
    PRODUCT,
    STOCK,
    TICKS_PER_SECOND,
    TINY,
    UNLIMITED,
    UNPOWERED,
    JobRow,
    Slot,
)
from layoutkit.verify.topology.recipes import furnace_recipes
from layoutkit.verify.topology.work import Craft, craft_of, firing_of

_USUAL_STACKS = 40  # of a store whose size the pack does not give, such as a wagon that is yet to come
_FUEL_LIMIT = 5  # items that inserters keep in a burner
_SWING_SECONDS = 1.166  # inserters stock a machine for this long, and one craft more
_BOIL_SECONDS = 0.5  # a boiler or a reactor is run as a machine with a craft this long
_LANDING_SHARE = 0.01  # a pad unpacks a rocket in parts of this size, so launch products come at their mean rate
_FEW_RECIPES = 8  # a furnace with more has only those whose ingredient exists in the factory


class _PlannedJob(NamedTuple):
    """A job before it is placed in the tables. Like machines share one."""

    name: str | None
    ticks: float
    ingredients: list[Slot]
    products: list[Slot]


def items_present(tables: Tables, by_hand: bool) -> set[str]:
    """Every item that can turn up in the factory."""
    topology, factory, game = tables.topology, tables.factory, tables.topology.game
    recipes = {recipe.name: recipe for recipe in topology.recipes.values()}
    present = {port.item for port in factory.inputs} | {charge.item for charge in factory.starter}
    present |= {product.item for recipe in recipes.values() for product in recipe.products}
    present |= {p.item for under in topology.deposits.values() for deposit in under for p in deposit.resource.products}
    present |= {item for reactor in topology.heat.neighbours for item in firing_of(topology, reactor).spent}
    names = {entity.name for entity in topology.layout.entities}
    menus = [furnace_recipes(game, name) for name in names if _is_furnace(game, name)]
    if by_hand:
        present |= {item for menu in menus if len(menu) <= _FEW_RECIPES for item in menu}
        present |= {name for name, item in game.items.items() if item.fuel_joules}
    size, qualities = 0, quality_ladder(game) if is_graded(game) else []
    while size < len(present):
        size = len(present)
        present |= {p.item for menu in menus for item in present & menu.keys() for p in menu[item].products}
        present |= spoil_results(game, present)
        present |= {qualified(item, quality) for item in present for quality in qualities} & game.items.keys()
    return present & game.items.keys()


def _is_furnace(game: Game, name: str) -> bool:
    return name in game.machines and game.machines[name].type == "furnace"


def build_holders(tables: Tables, present: Collection[str]) -> None:
    _add_port_stores(tables, present)
    topology, game = tables.topology, tables.topology.game
    served = {end.entity for inserter in topology.inserters.values() for end in inserter}
    menus: dict[object, tuple[list[_PlannedJob], float]] = {}
    for index, entity in enumerate(topology.layout.entities):
        name = entity.name
        if index in tables.holder_of or name in game.belts:
            continue
        if name in game.machines and not topology.outside.holds_items(index):
            beacons = [topology.layout.entities[n] for n in topology.beacons.get(index, ())]
            lit = [topology.is_powered(n) for n in topology.beacons.get(index, ())]
            recipe = topology.recipes[index].name if index in topology.recipes else None
            key = recipe, _fittings(entity), *map(_fittings, beacons), *lit
            if key not in menus:
                menus[key] = _machine_tasks(tables, index, present)
            _add_crafter(tables, index, *menus[key], present)
        elif name in game.drills:
            _add_crafter(tables, index, *_drill_tasks(tables, index), present)
        elif name in game.boilers:
            boiler = topology.kind(index, game.boilers)
            _add_crafter(tables, index, _boiler_tasks(tables, boiler), boiler.energy.watts, present)
        elif name in game.reactors:
            firing = firing_of(topology, index)
            spent = _amounts({item: rate * _BOIL_SECONDS for item, rate in firing.spent.items()})
            _add_crafter(tables, index, [_task(tables, "heat", _BOIL_SECONDS, (), spent, 0)], firing.watts, present)
        elif name in game.chests or (index in topology.outside.givers and index in served):
            _add_chest(tables, index, present)


def _fittings(entity: Entity) -> object:
    return entity.name, entity.quality, entity.modules, entity.module_qualities


def _add_chest(tables: Tables, index: int, present: Collection[str]) -> int:
    game, name = tables.topology.game, tables.topology.layout.entities[index].name
    kind = game.chests.get(name) or game.others.get(name)
    stacks = (kind and kind.slots) or _USUAL_STACKS
    slots = [Slot(-1, -1, STOCK, takeable=1) for _ in range(min(KINDS, stacks, len(present)))]
    tables.holder_of[index] = tables.add_holder(CHEST, slots)
    bar = tables.topology.layout.entities[index].bar
    tables.holders[-1].stacks = stacks if bar is None else min(stacks, bar)
    return tables.holder_of[index]


def _add_port_stores(tables: Tables, present: Collection[str]) -> None:
    """A port on a chest, or on anything else that is no belt or machine, makes it endless.

    One that inserters both fill and empty stays a chest for all other items.
    """
    topology = tables.topology
    filled = {
        end.entity
        for end in (*topology.drill_outputs.values(), *(inserter.drop for inserter in topology.inserters.values()))
    }
    both = (filled & {inserter.pickup.entity for inserter in topology.inserters.values()}) - topology.outside.sealed
    inputs, outputs = _ports_by_store(tables, tables.factory.inputs), _ports_by_store(tables, tables.factory.outputs)
    for index in {**outputs, **inputs}:
        if index in both:
            add_port_slots(tables, _add_chest(tables, index, present), inputs.get(index, []), outputs.get(index, []))
        elif index in inputs:
            tables.holder_of[index] = add_source(tables, inputs[index])
        else:
            tables.holder_of[index] = add_sink(tables, outputs[index])


def _ports_by_store(tables: Tables, ports: tuple[Port, ...]) -> dict[int, list[int]]:
    topology = tables.topology
    stores: dict[int, list[int]] = {}
    for number, port in ports_of(tables, ports, fluid=False):
        index = topology.at.get((port.x, port.y))
        if index is None or (port.x, port.y) in topology.belts.pieces:
            continue
        if topology.layout.entities[index].name not in topology.game.machines or index in topology.outside.givers:
            stores.setdefault(index, []).append(number)
    return stores


def fuel_slots(tables: Tables, kind: Prototype, present: Collection[str]) -> list[Slot]:
    items = tables.topology.game.items
    fuels = sorted(name for name in present if items[name].fuel_category in kind.energy.fuel_categories)
    passes_on = int(kind.name in tables.topology.game.boilers)
    return [
        Slot(-1, tables.items[name], FUEL, items[name].fuel_joules * kind.energy.effectivity, _FUEL_LIMIT, 0, passes_on)
        for name in fuels
    ]


def grid_for(tables: Tables, index: int, kind: Prototype) -> int:
    return tables.grid_of.get(index, UNPOWERED) if kind.energy.source == "electric" else UNLIMITED


def _add_crafter(
    tables: Tables, index: int, tasks: Sequence[_PlannedJob], watts: float, present: Collection[str]
) -> None:
    if not tasks:
        return
    kind = tables.topology.game.entities[tables.topology.layout.entities[index].name]
    # What runs on heat is a burner with no slot for fuel, whose joules come from its heat cell.
    burns = kind.energy.source == "burner" or (
        kind.energy.source == "other" and tables.topology.heat.is_modelled(index)
    )
    joules = watts / TICKS_PER_SECOND
    slots = fuel_slots(tables, kind, present) if burns else []
    if tables.perishables and kind.name in tables.topology.game.machines and index not in tables.topology.drill_outputs:
        slots += trash_slots(
            tables, [*slots, *(slot for task in tasks for slot in (*task.ingredients, *task.products))]
        )
    number = tables.holder_of[index] = tables.add_holder(CRAFTER, slots)
    holder = tables.holders[number]
    holder.burns, holder.first_job, holder.job = int(burns), len(tables.jobs), len(tables.jobs)
    for task in tasks:
        first = len(tables.slots)
        first_product = tables.add_slots(number, map(replace, task.ingredients))
        end = tables.add_slots(number, map(replace, task.products))
        tables.jobs.append(JobRow(first, first_product, end, task.ticks, joules * task.ticks if burns else 0))
        tables.job_names.append(task.name)
    holder.end_job = len(tables.jobs)
    holder.actor = tables.add_actor(MACHINE, number, grid_for(tables, index, kind), joules)


def _machine_tasks(tables: Tables, index: int, present: Collection[str]) -> tuple[list[_PlannedJob], float]:
    """A machine's tasks, and the watts that it draws at work."""
    topology = tables.topology
    machine = topology.game.machines[topology.layout.entities[index].name]
    recipes: Iterable[Recipe] = [topology.recipes[index]] if index in topology.recipes else []
    if machine.type == "furnace":
        recipes = [recipe for item, recipe in furnace_recipes(topology.game, machine.name).items() if item in present]
    tasks = []
    watts = 0.0
    landing = {used.item for r in topology.recipes.values() if LANDING_PAD in r.categories for used in r.ingredients}
    for recipe in recipes:
        craft = craft_of(topology, index, recipe, tables.factory)
        craft, products = _in_parts(craft, recipe) if machine.type == LANDING_PAD else (craft, craft.products)
        task = _task(tables, recipe.name, craft.seconds, craft.ingredients, products, craft.productivity)
        for slot, product in zip(task.products, products, strict=True):
            item = topology.game.items[product.item]
            if item.fluid:
                slot.capacity = max(slot.capacity, _box_volume(machine, "output"))
            elif item.stays:
                slot.endless, slot.takeable = int(item.name not in landing), 0
            elif machine.type != "furnace":
                slot.limit = min(item.stack_size, _crafts_in_stock(craft.seconds) * product.amount)
            if len(products) > len(recipe.products) and index not in topology.drill_outputs:
                slot.shared_as = tables.items[plain(product.item)]
        for slot in task.ingredients:
            slot.takeable = int(machine.type == "lab")  # inserters pass packs from lab to lab
        tasks.append(task)
        watts = craft.watts
    return tasks, watts


def _in_parts(craft: Craft, landing: Recipe) -> tuple[Craft, tuple[Amount, ...]]:
    def shares(amounts: Iterable[Amount]) -> tuple[Amount, ...]:
        return tuple(whole.model_copy(update={"amount": whole.amount * _LANDING_SHARE}) for whole in amounts)

    part = craft._replace(seconds=craft.seconds * _LANDING_SHARE, ingredients=shares(craft.ingredients))
    return part, shares(landing.products)


def _drill_tasks(tables: Tables, index: int) -> tuple[list[_PlannedJob], float]:
    """One mean cycle over all the tiles that it mines."""
    topology = tables.topology
    deposits = topology.deposits.get(index)
    if not deposits:
        return [], 0
    drill = topology.game.drills[topology.layout.entities[index].name]
    boost = topology.boost(index, None, tables.factory.mining_productivity)
    tiles = sum(deposit.tiles for deposit in deposits)
    used: dict[str, float] = {}
    mined: dict[str, float] = {}
    for resource, count, well_yield in deposits:
        if resource.fluid:
            used[resource.fluid.item] = used.get(resource.fluid.item, 0) + resource.fluid.amount * count / tiles
        for product in resource.products:
            amount = product.amount * product.probability * (1 if index in topology.drill_outputs else well_yield)
            mined[product.item] = mined.get(product.item, 0) + amount * count / tiles
    seconds = sum(d.resource.seconds * d.tiles for d in deposits) / tiles / (drill.speed * boost.speed)
    name = max(deposits, key=lambda deposit: deposit.tiles).resource.name
    task = _task(tables, name, seconds, _amounts(used), _amounts(mined), boost.productivity)
    for slot in task.products:
        # It freezes while its last ore waits; one more is allowed so that handing over costs no time.
        slot.capacity = 1 + math.ceil(slot.amount) if slot.takeable else _box_volume(drill, "output")
    return [task], drill.energy.watts * boost.consumption


def _boiler_tasks(tables: Tables, boiler: Boiler) -> list[_PlannedJob]:
    fluids = {box.role: box.filter for box in boiler.fluid_boxes}
    if not (water := fluids.get("input")) or not (steam := fluids.get("output")):
        return []
    ticks = _BOIL_SECONDS * TICKS_PER_SECOND
    used, made = {water: boiler.input_per_tick * ticks}, {steam: boiler.output_per_tick * ticks}
    return [_task(tables, steam, _BOIL_SECONDS, _amounts(used), _amounts(made), 0)]


def _amounts(amounts: dict[str, float]) -> list[Amount]:
    return [Amount(item=item, amount=amount) for item, amount in amounts.items()]


def _box_volume(kind: Prototype, role: str) -> float:
    return max((box.volume for box in kind.fluid_boxes if box.role == role), default=0)


def _crafts_in_stock(seconds: float) -> int:
    return min(max(math.ceil(_SWING_SECONDS / seconds) + 1, 2), 100)


def _task(
    tables: Tables, name: str, seconds: float, used: Iterable[Amount], made: Iterable[Amount], productivity: float
) -> _PlannedJob:
    """Products come at their expected value, so a slot may hold a fraction of an item."""
    items, crafts = tables.topology.game.items, _crafts_in_stock(seconds)
    stocks = [(tables.items[a.item], a.amount, crafts * a.amount) for a in used]
    ingredients = [Slot(-1, item, INGREDIENT, amount, limit=stock, capacity=stock) for item, amount, stock in stocks]
    products = []
    for product in made:
        item = items[product.item]
        amount = (product.amount + productivity * max(product.amount - product.catalyst, 0)) * product.probability
        capacity = crafts * amount + TINY if item.fluid else max(item.stack_size, math.ceil(amount)) + 1
        products.append(Slot(-1, tables.items[item.name], PRODUCT, amount, NEVER, capacity, int(not item.fluid)))
        products[-1].starts_at = -1 if product.freshness is None else product.freshness
    return _PlannedJob(name, seconds * TICKS_PER_SECOND, ingredients, products)
