"""Turns a request as typed into one in the game's own names, with nothing left to presets."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from layoutkit.game import names
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.game.research import RESEARCH, with_research
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Research
from layoutkit.model.files import shortened
from layoutkit.model.quantity import belts_in, exact, parse_rate
from layoutkit.model.request import POWER, BeaconChoice, RecipeChoice, Request
from layoutkit.model.site import Site
from layoutkit.ratio.equip import beacons_for, can_craft, fitted_modules, machines_for, modules_for
from layoutkit.ratio.mall import with_pace, with_stock
from layoutkit.ratio.power_request import require_plain_plant
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import most_from_supply
from layoutkit.ratio.tiers import with_presets

T = TypeVar("T")
Resolver = Callable[[Game, str], str]


_IN_SPACE = {"space", "platform", "orbit"}


def resolve_request(request: Request) -> tuple[Game, Request]:
    """The game, and the request with its names, presets, labs and supply settled. Doing it twice changes nothing."""
    game = load_game(request.game)
    require_plain_plant(request)
    if POWER in request.targets:  # which is no item
        resolved = _with_names(game, with_presets(game, request.changed(targets={})))
        return game, resolved.changed(targets=request.targets)
    if request.research:
        packs = _each(game, request.research.packs, names.resolve_item)
        request = request.changed(research=request.research.model_copy(update={"packs": packs}))
    request = with_stock(game, _with_labs(game, request))
    game = with_research(game, request.research)
    request = _with_names(game, with_presets(game, request))
    _refuse_unplanned(game, request)
    _check_equipment(game, request)
    if request.maximize:
        request = _at_most_from_supply(game, request)
    return game, with_pace(game, request)


def _with_labs(game: Game, request: Request) -> Request:
    """Science packs that go into labs become one target: the research that they make in the chosen lab."""
    if not request.labs:
        return (
            request.changed(research=_in_chosen_lab(game, request, request.research)) if request.research else request
        )
    targets = _keyed(with_research(game, request.research), request.targets, names.resolve_item, "targets")
    packs = tuple(item for item in targets if any(item in lab.inputs for lab in game.labs.values()))
    belt = names.resolve_belt(game, with_presets(game, request).belt)
    rates = {_per_minute(game, belt, pack, targets.pop(pack)) for pack in packs}
    if len(rates) != 1:
        raise InputError("Labs take one of each science pack. Give at least one pack as a target, and all at one rate.")
    research = _in_chosen_lab(game, request, Research(packs=packs, seconds=request.research_seconds))
    return request.changed(
        targets=targets | {RESEARCH: rates.pop() / research.pack_drain}, research=research, labs=False
    )


def _in_chosen_lab(game: Game, request: Request, research: Research) -> Research:
    """With the drain of the first lab named, or else of the plainest."""
    extended = with_research(game, research)
    choice = _keyed(extended, request.recipes, names.resolve_recipe, "recipes").get(RESEARCH)
    texts = [choice.machine] if choice and choice.machine else request.machines
    labs = {name: lab for name, lab in game.labs.items() if name in extended.machines}
    named = [labs[name].pack_drain for name in _each(extended, texts, names.resolve_machine) if name in labs]
    drain = named[0] if named else max(lab.pack_drain for lab in labs.values())
    return research.model_copy(update={"pack_drain": drain})


def _with_names(game: Game, request: Request) -> Request:
    def listed(texts: Iterable[str] | None, resolve: Resolver) -> tuple[str, ...] | None:
        return None if texts is None else _each(game, texts, resolve)

    belt = names.resolve_belt(game, request.belt)
    targets = _keyed(game, request.targets, names.resolve_item, "targets")
    supply = _keyed(game, request.supply, names.resolve_item, "supply")
    recipes = _keyed(game, request.recipes, names.resolve_recipe, "recipes")
    return request.changed(
        game=game.name,
        planet=request.planet and _planet(game, request.planet),
        targets={item: _per_minute(game, belt, item, amount) for item, amount in targets.items()},
        inputs=_each(game, (*request.inputs, *supply), names.resolve_item),
        supply={item: _per_minute(game, belt, item, amount) for item, amount in supply.items()},
        machines=_each(game, request.machines, names.resolve_machine),
        belt=belt,
        inserters=_each(game, request.inserters, names.resolve_inserter),
        pole=names.resolve_pole(game, request.pole),
        fuel=request.fuel and names.resolve_item(game, request.fuel),
        only_recipes=listed(request.only_recipes, names.resolve_recipe),
        recipes={name: _recipe_choice(game, choice) for name, choice in recipes.items()},
        modules=_modules(game, request.modules),
        beacons=_beacons(game, request.beacons),
        recipe_productivity=_researched(game, request.recipe_productivity),
        surplus=listed(request.surplus, names.resolve_item),
        port_tiles=tuple(
            pin.model_copy(update={"item": names.resolve_item(game, pin.item)}) for pin in request.port_tiles
        ),
        site=request.site and _site(game, request.site),
        inventory=request.inventory and _keyed(game, request.inventory, names.resolve_item, "inventory"),
    )


def _each(game: Game, texts: Iterable[str], resolve: Resolver) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolve(game, text) for text in dict.fromkeys(texts)))


def _keyed(game: Game, table: Mapping[str, T], resolve: Resolver, field: str) -> dict[str, T]:
    resolved: dict[str, T] = {}
    for text, value in table.items():
        name = resolve(game, text)
        if name in resolved:
            raise InputError(f"`{field}` names {name} twice. Give it once.")
        resolved[name] = value
    return resolved


def _planet(game: Game, text: str) -> str:
    if not names.match_name(text, game.planets) and _IN_SPACE & set(re.findall("[a-z]+", text.lower())):
        raise InputError(f"Space platforms are not planned. Choose a planet: {', '.join(game.planets)}.")
    return names.resolve_planet(game, text)


def _modules(game: Game, modules: tuple[str, ...] | str) -> tuple[str, ...] | str:
    if isinstance(modules, str):
        return names.resolve_module(game, modules)
    return tuple(names.resolve_module(game, text) for text in modules)


def _beacons(game: Game, choice: BeaconChoice | None) -> BeaconChoice | None:
    if choice is None or not choice.count:
        return choice
    if not choice.modules:
        raise InputError("Beacons do nothing without modules. Name theirs, such as speed-module-3.")
    name = names.resolve_beacon(game, choice.name or "beacon")
    modules = fitted_modules(game, _modules(game, choice.modules), game.beacons[name])
    return BeaconChoice(count=choice.count, modules=modules, name=name)


def _recipe_choice(game: Game, choice: RecipeChoice) -> RecipeChoice:
    return RecipeChoice(
        machine=choice.machine and names.resolve_machine(game, choice.machine),
        modules=choice.modules and _modules(game, choice.modules),
        beacons=_beacons(game, choice.beacons),
    )


def _researched(game: Game, bonuses: Mapping[str, float]) -> dict[str, float]:
    """One research serves every recipe for its product, such as smelted and cast steel."""
    asked = _keyed(game, bonuses, names.resolve_recipe, "recipe_productivity")
    open_to_research = [recipe for recipe in game.recipes.values() if recipe.productivity_per_level]
    shared: dict[str, float] = {}
    for name, bonus in asked.items():
        if bonus and not game.recipes[name].productivity_per_level:
            choices = ", ".join(recipe.name for recipe in open_to_research) or "none; it comes with Space Age"
            raise InputError(f"{game.name} has no productivity research for {name}. Recipes that have it: {choices}.")
        made = {product.item for product in game.recipes[name].products}
        shared |= {r.name: bonus for r in open_to_research if {product.item for product in r.products} == made}
    return shared | asked


def _site(game: Game, site: Site) -> Site:
    patches = (patch.model_copy(update={"name": names.resolve_resource(game, patch.name)}) for patch in site.resources)
    return site.model_copy(update={"resources": tuple(patches)})


def _per_minute(game: Game, usual_belt: str, item: str, amount: float | str) -> float:
    belts = belts_in(amount)
    try:
        if not belts:
            return parse_rate(amount)
        count = exact(parse_rate(belts["count"] or 1))
    except ValueError as error:
        raise InputError(f'The rate of {item}: {error} Belts are written like "2 red belts".') from None
    if game.items[item].fluid:
        raise InputError(f"{item} is a fluid, so '{shortened(str(amount))}' is no measure of it. Give a rate.")
    belt = names.resolve_belt(game, belts["tier"]) if belts["tier"] else usual_belt
    return float(count * exact(game.belts[belt].lane_per_minute) * (2 if belts["unit"] == "belt" else 1))


def _refuse_unplanned(game: Game, request: Request) -> None:
    for item in (*request.targets, *request.inputs):
        if game.items[item].spoils:
            raise InputError(f"{item} spoils, and spoilage is not planned. Leave it out of the request.")
    resources = {item for planet in game.planets.values() for item in planet.resources}
    for item in request.targets:
        if item in request.inputs and item not in resources:
            raise InputError(f"{item} is both a target and an input, so there is nothing to make. Drop one of the two.")
    for modules in (request.modules, *(choice.modules or () for choice in request.recipes.values())):
        for module in [modules] if isinstance(modules, str) else modules:
            if game.modules[module].effect.quality > 0:
                raise InputError(f"{module} raises quality, and quality is not planned. Choose another module.")


def _check_equipment(game: Game, request: Request) -> None:
    """Refuses machines, modules and beacons that do not go together, even for a recipe that will not run."""
    problem = RatioProblem.of(game, request)
    for name, choice in request.recipes.items():
        recipe = game.recipes[name]
        if choice.machine and not can_craft(game, game.machines[choice.machine], recipe):
            able = [machine.name for machine in game.machines.values() if can_craft(game, machine, recipe)]
            raise InputError(f"The {choice.machine} cannot craft {name}. Choose one of: {', '.join(able) or 'none'}.")
        for machine in machines_for(game, problem, recipe)[:1]:
            modules_for(game, problem, recipe, machine)
            beacons_for(problem, recipe, machine)


def _at_most_from_supply(game: Game, request: Request) -> Request:
    if not request.supply:
        raise InputError("`maximize` needs a `supply` that sets the limit.")
    scale = most_from_supply(game, RatioProblem.of(game, request))
    rates = {item: exact(float(rate)) * scale for item, rate in request.targets.items()}
    if any(exact(float(rate)) != rate for rate in rates.values()):
        # A float could lie a hair above the limit, so keep six digits and round down.
        steps = {item: exact(10.0 ** (math.floor(math.log10(rate)) - 5)) for item, rate in rates.items()}
        rates = {item: rate // steps[item] * steps[item] for item, rate in rates.items()}
    return request.changed(targets={item: float(rate) for item, rate in rates.items()}, maximize=False)
