"""From a mall's list of items to its stock, and to the rates that its machines and belts are sized for."""

import math
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from layoutkit.game.cost import build_costs
from layoutkit.game.names import resolve_item
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.mall import PRESETS
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve

MOST_MACHINES = 150
_USUAL_COST = 600  # raw resources in a chest, where a stack costs less
_USUAL_STACKS = 4  # at most
_CHEST_SHARE = 0.8  # of one machine's time, which is all that can fill a chest


class _Preset(NamedTuple):
    items: str
    inputs: str


_EARLY = (
    "transport-belt underground-belt splitter inserter long-handed-inserter small-electric-pole assembling-machine-1 "
    "electric-mining-drill pipe pipe-to-ground steam-engine lab repair-pack"
)
_MID = (
    "transport-belt underground-belt splitter fast-transport-belt fast-underground-belt fast-splitter inserter "
    "long-handed-inserter fast-inserter medium-electric-pole big-electric-pole assembling-machine-2 "
    "electric-mining-drill steel-furnace steel-chest pipe pipe-to-ground storage-tank chemical-plant oil-refinery "
    "pumpjack radar repair-pack"
)
_LATE = (
    "express-transport-belt express-underground-belt express-splitter long-handed-inserter fast-inserter "
    "bulk-inserter medium-electric-pole big-electric-pole substation assembling-machine-3 electric-mining-drill "
    "electric-furnace beacon roboport passive-provider-chest requester-chest storage-chest pipe pipe-to-ground rail "
    "rail-signal rail-chain-signal train-stop"
)
_BUS = "iron-plate copper-plate steel-plate electronic-circuit stone-brick"
_PRESETS = {
    "early": _Preset(_EARLY, "iron-plate copper-plate wood"),
    "mid": _Preset(_MID, _BUS),
    "late": _Preset(_LATE, f"{_BUS} advanced-circuit stone lubricant"),
}


def with_stock(game: Game, request: Request) -> Request:
    """With presets spelt out, and each count in whole stacks, which is how a chest is limited."""
    if request.mall is None:
        return request
    asked: dict[str, int | None] = {}
    listed: dict[str, int | None] = {}
    inputs: list[str] = []
    for text, count in request.mall.items():
        if (word := text.strip().lower()) not in PRESETS:
            item = resolve_item(game, text)
            asked[item] = count or asked.get(item)
        elif count:
            raise InputError(f"The preset {word} takes no count. Name an item beside it to change that one's stock.")
        else:
            listed |= {item: None for item in _PRESETS[word].items.split() if item in game.items}
            inputs += [item for item in _PRESETS[word].inputs.split() if item in game.items]
    supplied = {resolve_item(game, text) for text in request.inputs}
    stock = {item: None for item in listed if item not in supplied} | asked
    if not stock or not request.targets.keys() <= stock.keys():
        raise InputError("Give either `targets`, with rates, or a `mall` of items that are not among the inputs.")
    counts = {item: _stock(game, item, count) for item, count in stock.items()}
    return request.changed(
        mall=counts,
        targets={item: count / request.fill_minutes for item, count in counts.items()},
        inputs=(*request.inputs, *(item for item in inputs if item not in asked)),
    )


def _stock(game: Game, item: str, count: int | None) -> int:
    kind = game.items[item]
    if kind.fluid or kind.stays:
        raise InputError(f"No chest can hold {item}. Leave it out of the mall.")
    if count is None:
        return kind.stack_size * max(
            1, min(int(_USUAL_COST / kind.stack_size / build_costs(game)[item]), _USUAL_STACKS)
        )
    most = kind.stack_size * max(chest.slots for chest in game.chests.values())
    if count > most:
        raise InputError(f"A chest holds at most {most:,} {item}. Ask for fewer.")
    return kind.stack_size * math.ceil(count / kind.stack_size)


def with_pace(game: Game, request: Request) -> Request:
    """With no chest filled faster than one machine can. Refuses a mall that could not run on demand."""
    if request.mall is None:
        return request
    # A mall has no valves, and without circuits the ratios keep clear of by-products where they can.
    request = request.changed(circuits=False)
    problem = RatioProblem.of(game, request)
    ratios = solve(game, problem)
    if game.planets[ratios.planet].freezes:
        raise InputError(
            f"Things freeze on {ratios.planet}, and a mall is not heated. Supply what comes from there as `inputs`, "
            "and choose another `planet`."
        )
    _require_plain_recipes(game, ratios)
    most = {item: _CHEST_SHARE * float(rate) for s in ratios.machines.values() for item, rate in s.products.items()}
    targets = {item: float(f"{min(float(rate), most[item]):.4g}") for item, rate in request.targets.items()}
    if (count := solve(game, replace(problem, targets=targets)).machine_count) > MOST_MACHINES:
        raise InputError(
            f"This mall needs {count:,} machines, and the limit is {MOST_MACHINES}. Supply plates and circuits as "
            "`inputs`, keep fewer items, or raise `fill_minutes`."
        )
    return request.changed(targets=targets)


def _require_plain_recipes(game: Game, ratios: Ratios) -> None:
    """A mall makes only what was taken. A second product would back up, and a loop could run dry."""
    steps = ratios.machines.values()
    if joint := [item for step in steps if len(step.products) > 1 for item in step.products]:
        raise InputError(
            "This mall would need a recipe with several products, which stops when one of them backs up. "
            f"Supply {', '.join(_to_supply(game, ratios, joint))} as `inputs`, or keep other items."
        )
    try:
        TopologicalSorter({made: (*s.ingredients, *s.fuel) for s in steps for made in s.products}).prepare()
    except CycleError as loop:
        item = loop.args[1][0]
        raise InputError(f"It takes {item} to make {item}, and a mall has no loops. Supply it as an input.") from None
    for item in ratios.targets:
        if item in ratios.inputs:
            raise InputError(f"{item} is supplied, not made, so no machine can fill its chest. Leave it out.")
    for item in ratios.flows:
        if game.items[item].stays:
            raise InputError(f"This mall would need {item}, which no belt can carry. Leave out what takes it.")


def _to_supply(game: Game, ratios: Ratios, joint: list[str]) -> list[str]:
    """In place of joint products: those that are items, and the last fluids on the way of the others."""
    fluids = {item for item in ratios.flows if game.items[item].fluid}
    piped, last = fluids.intersection(joint), set[str]()
    for step in ratios.machines.values():  # producers come first
        if fluids.issuperset(step.products):
            piped.update(step.products if piped & step.ingredients.keys() else ())
        else:
            last |= piped & step.ingredients.keys()
    needed = last | (set(joint) - fluids - ratios.surplus.keys())
    return sorted(needed - _plainly_made(game, ratios) or needed or joint)


def _plainly_made(game: Game, ratios: Ratios) -> set[str]:
    """All that recipes of one product can make of these inputs."""
    recipes = [recipe for recipe in game.recipes.values() if len(recipe.products) == 1 and not recipe.hidden]
    have = set(ratios.inputs)
    while new := {r.products[0].item for r in recipes if have.issuperset(a.item for a in r.ingredients)} - have:
        have |= new
    return have
