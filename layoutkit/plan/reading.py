"""Reads from a blueprint what it makes, from what and with which equipment, as the fields of a request."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import ROUND_DOWN, Context
from statistics import median_low
from typing import Any

from layoutkit.game.cost import bill_of, build_costs
from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity
from layoutkit.model.original import Original
from layoutkit.model.request import POWER, BeaconChoice, RecipeChoice, Request
from layoutkit.plan.wording import rates
from layoutkit.ratio.tiers import with_presets
from layoutkit.verify.activity.entities import checked_activity
from layoutkit.verify.check import diagnose, flow_rates
from layoutkit.verify.examination import Examination
from layoutkit.verify.source import examine

_DIGITS = Context(prec=5, rounding=ROUND_DOWN)  # a rate that was rounded up could cost a whole machine
_NOTICEABLE = 1.02


@dataclass(frozen=True, slots=True)
class BlueprintReading:
    original: Original
    production: dict[str, Any]  # the fields that say what is made, and from what
    transport: dict[str, Any]  # those that a tier would set, but for the machines
    recipes: dict[str, RecipeChoice]
    shares_belts: bool  # whether an input asks for one lane, or for two items on a belt


def read_factory(factory: Factory, control: Control) -> BlueprintReading:
    """Rates are the flow check's, with any slips undone. Raises `InputError` where there are none to plan for."""
    verdict, seen = diagnose(examine(factory, control))
    game, layout, activity = seen.game, seen.layout, checked_activity(seen)
    stock = _stock(seen)
    targets = {} if stock else _rates(seen)
    working: dict[str, list[int]] = defaultdict(list)
    for index, entity in enumerate(layout.entities):
        job = activity.of(entity).job
        if job and job in seen.topology.game.recipes and entity.name in seen.topology.game.machines:
            working[job].append(index)
    generated = 0 if working or not _boils_with_fuel(seen) else 1e6 * _rounded_down(verdict.megawatts)
    if not generated:
        _require_crafting(seen, bool(working), bool(stock or targets))
    inputs = sorted({port.item for port in seen.factory.inputs} - {*targets, *stock})
    burners = {entity.name for entity in layout.entities} & {*game.machines, *game.boilers}
    burnt = {category for name in burners for category in game.entities[name].energy.fuel_categories}
    notes = [f"The original has a fault, and is read as if mended: {fault}" for fault in verdict.faults[:1]]
    notes += _doubts(seen, {*targets, *stock}) + _with_research(factory, game, targets, control)
    width, height = layout.size
    return BlueprintReading(
        Original(
            label=layout.label,
            width=width,
            height=height,
            per_minute=targets,
            watts=activity.draws.most if stock or generated else activity.draws.mean,
            generated_watts=generated,
            bill=bill_of(game, layout),
            notes=tuple(notes),
        ),
        production={
            "game": game.name,
            "targets": {POWER: f"{generated / 1e6:g}MW"} if generated else targets,
            "mall": stock or None,
            "robots": bool(stock)
            and any(e.name in game.others and game.others[e.name].logistic_radius for e in layout.entities),
            "inputs": inputs,
            "only_recipes": sorted(working) or None,
            "fuel": next((item for item in inputs if game.items[item].fuel_category in burnt), None),
            "research": seen.factory.research,
            "recipe_productivity": factory.recipe_productivity,
            "capacity_level": _capacity_level(factory, game),
        },
        transport=_transport(game, layout.entities),
        recipes={recipe: _equipment(seen, indices) for recipe, indices in working.items()},
        shares_belts=any(port.lane for port in seen.factory.inputs),
    )


def _stock(seen: Examination) -> dict[str, int | None]:
    """Of a mall, which is taken to be whatever fills chests with several items and has no other output."""
    game, topology = seen.game, seen.topology
    if seen.stated.stock or any(port.per_minute for port in seen.stated.outputs):
        return dict(seen.stated.stock)
    stock: dict[str, int | None] = {}
    for ends in topology.inserters.values():
        chest = None if ends.drop.entity is None else seen.layout.entities[ends.drop.entity]
        recipe = None if ends.pickup.entity is None else topology.recipes.get(ends.pickup.entity)
        if chest and recipe and chest.name in game.chests:
            item = game.items[recipe.products[0].item]
            stock[item.name] = item.stack_size * min(chest.bar, game.chests[chest.name].slots) if chest.bar else None
    return stock if len(stock) > 1 and all(port.item in stock for port in seen.factory.outputs) else {}


def _boils_with_fuel(seen: Examination) -> bool:
    boilers = (seen.game.boilers.get(entity.name) for entity in seen.layout.entities)
    return {boiler.energy.source for boiler in boilers if boiler} == {"burner"}


def _rounded_down(rate: float) -> float:
    return float(_DIGITS.create_decimal(str(rate)))


def _rates(seen: Examination) -> dict[str, float]:
    """What is crafted here and leaves, not what only passes through."""
    flow = seen.flow_if_running
    return {item: _rounded_down(rate) for item, rate in flow_rates(seen, flow).items() if rate and flow.made.get(item)}


def _require_crafting(seen: Examination, crafts: bool, delivers: bool) -> None:
    names = {entity.name for entity in seen.layout.entities}
    if not crafts and names & seen.game.drills.keys():
        raise InputError("This blueprint only mines, and a mine's shape is its ore patch's. Plan one with a `site`.")
    if not crafts and names.isdisjoint(seen.game.machines):
        raise InputError("This blueprint crafts nothing. Give one with assemblers, furnaces, labs or fuelled boilers.")
    if not (crafts and delivers):
        raise InputError(
            "Nothing tells what this blueprint delivers, or how fast. `layoutkit check` says why. "
            "Mend it, or name a target and a rate instead."
        )


def _doubts(seen: Examination, planned: set[str]) -> list[str]:
    left_out = ", ".join(sorted({port.item for port in seen.factory.outputs} - planned))
    raised = any(entity.quality != "normal" or entity.module_qualities for entity in seen.layout.entities)
    return [
        *([f"The original also has an output for {left_out}, which gets no rate and is left out."] if left_out else []),
        *(["The original has parts above normal quality, and the new plan does not copy those."] if raised else []),
    ]


def _capacity_level(factory: Factory, game: Game) -> int:
    """The least research that gives the stated hands."""
    levels = range(len(game.hand_bonuses))
    hands = factory.hand_sizes.items()
    return next((n for n in levels if all(game.hand_size(name, n) >= size for name, size in hands)), levels[-1])


def _with_research(factory: Factory, game: Game, targets: dict[str, float], control: Control) -> list[str]:
    """A blueprint does not say what research its author had. Tells where more of it would matter."""
    if factory.hand_sizes or not targets:
        return []

    def rates_at(level: int) -> dict[str, float]:
        hands = {name: game.hand_size(name, level) for name in game.inserters}
        return _rates(diagnose(examine(factory.model_copy(update={"hand_sizes": hands}), control))[1])

    levels = range(1, len(game.hand_bonuses))
    most = rates_at(levels[-1]) if levels else targets
    if not any(most.get(item, 0) > _NOTICEABLE * rate for item, rate in targets.items()):
        return []
    level = next(level for level in levels if rates_at(level) == most)
    return [
        f"The original is read with no inserter research. With capacity bonus {level} it makes {rates(most)}; "
        f"to plan for that, set `capacity_level` to {level}."
    ]


def _equipment(seen: Examination, indices: list[int]) -> RecipeChoice:
    """The commonest machine with its modules, and as many beacons as the middle one of those has."""
    entities = seen.layout.entities
    fittings = {index: (entities[index].name, entities[index].modules) for index in indices}
    (machine, modules), _ = Counter(fittings.values()).most_common(1)[0]
    reaching = [
        [entities[beacon] for beacon in seen.topology.beacons.get(index, ()) if entities[beacon].modules]
        for index in indices
        if fittings[index] == (machine, modules)
    ]
    beacons = None
    if count := median_low(map(len, reaching)):
        (name, held), _ = Counter((each.name, each.modules) for some in reaching for each in some).most_common(1)[0]
        beacons = BeaconChoice(count=count, modules=held, name=name)
    return RecipeChoice(machine=machine, modules=modules, beacons=beacons)


def _transport(game: Game, entities: tuple[Entity, ...]) -> dict[str, Any]:
    """Whoever has a belt or an inserter has the cheaper ones too, and those of the first tier."""
    first = with_presets(game, Request.model_construct(tier="early"))
    costs, names = build_costs(game), Counter(entity.name for entity in entities)
    speed = max((game.belts[name].speed for name in names if name in game.belts), default=0)
    belts = [belt for belt in game.belts.values() if belt.type == "transport-belt" and belt.speed <= speed]
    dearest = max(costs.get(name, 0) for name in (*first.inserters, *(names.keys() & game.inserters.keys())))
    # A pole that carries power a long way covers too little to stand among machines.
    poles = [game.poles[name] for name in names if name in game.poles]
    covering = [pole for pole in poles if pole.supply_distance > pole.width]
    return {
        "belt": max(belts, key=lambda belt: belt.speed).name if belts else first.belt,
        "inserters": [
            name
            for name, kind in game.inserters.items()
            if kind.energy.source == "electric" and name in costs and costs[name] <= dearest
        ],
        "pole": max(covering, key=lambda pole: names[pole.name] * pole.supply_distance**2).name if covering else None,
    }
