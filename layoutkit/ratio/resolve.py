"""Turns a request as typed into one in the game's own names, with nothing left to presets."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from layoutkit.game import names
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM, is_made_only_in_space, with_platform
from layoutkit.game.quality import NORMAL, plain, qualified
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
from layoutkit.ratio.qualities import game_for, with_quality_names
from layoutkit.ratio.researched import within_research
from layoutkit.ratio.solve import most_from_supply
from layoutkit.ratio.tiers import with_presets

T = TypeVar("T")
Resolver = Callable[[Game, str], str]


_machine, _module, _beacon, _inserter, _pole = map(
    names.with_own_quality,
    (names.resolve_machine, names.resolve_module, names.resolve_beacon, names.resolve_inserter, names.resolve_pole),
)
_recipe = names.with_own_quality(names.resolve_recipe)
_IN_SPACE = {"space", "platform", "orbit"}


def resolve_request(request: Request) -> tuple[Game, Request]:
    """The game, and the request with its names, presets, labs and supply settled. Doing it twice changes nothing."""
    game = load_game(request.game)
    require_plain_plant(request)
    if POWER in request.targets:  # which is no item
        resolved = _with_names(game, with_presets(game, with_quality_names(game, request.changed(targets={}))))
        if game_for(game, resolved) != game:
            raise InputError("A power plant is planned at normal quality only. Leave the quality out.")
        return game, resolved.changed(targets=request.targets)
    if request.research:
        packs = _each(game, request.research.packs, names.resolve_item)
        request = request.changed(research=request.research.model_copy(update={"packs": packs}))
    request = with_stock(game, _with_labs(game, request))
    game = with_research(game, request.research)
    if _is_in_space(game, request):
        game, request = with_platform(game), request.changed(planet=PLATFORM)
    request = _with_names(game, with_presets(game, with_quality_names(game, request)))
    game = game_for(game, request)
    request = within_research(game, request)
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
    targets = _keyed(with_research(game, request.research), request.targets, _item, "targets")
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
    choice = _keyed(extended, request.recipes, _recipe, "recipes").get(RESEARCH)
    texts = [choice.machine] if choice and choice.machine else request.machines
    labs = {name: lab for name, lab in game.labs.items() if name in extended.machines}
    named = [labs[name].pack_drain for name in map(plain, _each(extended, texts, _machine)) if name in labs]
    drain = named[0] if named else max(lab.pack_drain for lab in labs.values())
    return research.model_copy(update={"pack_drain": drain})


def _with_names(game: Game, request: Request) -> Request:
    def listed(texts: Iterable[str] | None, resolve: Resolver) -> tuple[str, ...] | None:
        return None if texts is None else _each(game, texts, resolve)

    belt = names.resolve_belt(game, request.belt)
    inserters = _each(game, request.inserters, _inserter)
    targets = _keyed(game, request.targets, _item, "targets")
    supply = _keyed(game, request.supply, _item, "supply")
    recipes = _keyed(game, request.recipes, _recipe, "recipes")
    return request.changed(
        game=game.name,
        planet=request.planet and names.resolve_planet(game, request.planet),
        targets={item: _per_minute(game, belt, item, amount) for item, amount in targets.items()},
        inputs=_each(game, (*request.inputs, *supply), _item),
        supply={item: _per_minute(game, belt, item, amount) for item, amount in supply.items()},
        machines=_each(game, request.machines, _machine),
        belt=belt,
        inserters=inserters,
        belt_stack=_belt_stack(game, request, inserters),
        pole=_pole(game, request.pole),
        fuel=request.fuel and names.resolve_item(game, request.fuel),
        only_recipes=listed(request.only_recipes, names.resolve_recipe),
        unlocked=listed(request.unlocked, names.resolve_recipe),
        recipes={name: _recipe_choice(game, choice) for name, choice in recipes.items()},
        modules=_modules(game, request.modules),
        beacons=_beacons(game, request.beacons),
        recipe_productivity=_researched(game, request.recipe_productivity),
        surplus=listed(request.surplus, _item),
        port_tiles=tuple(
            pin.model_copy(update={"item": names.resolve_item(game, pin.item)}) for pin in request.port_tiles
        ),
        site=request.site and _site(game, request.site),
        inventory=request.inventory and _keyed(game, request.inventory, names.resolve_item, "inventory"),
    )


def _item(game: Game, text: str) -> str:
    """An item is normal unless it says otherwise, whatever the request's `quality`."""
    item = qualified(names.with_own_quality(names.resolve_item)(game, text), NORMAL)
    if item != plain(item) and (game.items[plain(item)].fluid or game.items[plain(item)].stays):
        raise InputError(f"{plain(item)} has no quality: only items on belts do. Leave the quality out.")
    return item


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


def _belt_stack(game: Game, request: Request, inserters: Iterable[str]) -> int:
    stacks = any(plain(name) in game.stack_inserters for name in inserters)
    if (request.belt_stack or 1) > 1 and not game.stack_inserters:
        raise InputError(f"{game.name} has no stacked belts. Set the game to space-age-2.0, or leave `belt_stack` out.")
    return request.belt_stack or (game.belt_stack(request.capacity_level) if stacks else 1)


def _is_in_space(game: Game, request: Request) -> bool:
    """Where it says so, or names no planet and a target can be made on none."""
    if request.planet is None:
        in_space = any(is_made_only_in_space(game, plain(_item(game, text))) for text in request.targets)
    else:
        words = set(re.findall("[a-z]+", request.planet.lower()))
        in_space = not names.match_name(request.planet, game.planets) and not words.isdisjoint(_IN_SPACE)
    if in_space and game.platform is None:
        raise InputError(f"{game.name} has no space platforms. Set the game to space-age-2.0, or leave `planet` out.")
    if in_space and request.site and (request.site.resources or request.site.water):
        raise InputError("A space platform has no resources and no water. Give a `site` with neither, or none.")
    if in_space and request.mall:
        raise InputError("A mall ends in chests, and a space platform allows none. Choose a planet, or give `targets`.")
    return in_space


def _modules(game: Game, modules: tuple[str, ...] | str) -> tuple[str, ...] | str:
    if isinstance(modules, str):
        return _module(game, modules)
    return tuple(_module(game, text) for text in modules)


def _beacons(game: Game, choice: BeaconChoice | None) -> BeaconChoice | None:
    if choice is None or not choice.count:
        return choice
    if not choice.modules:
        raise InputError("Beacons do nothing without modules. Name theirs, such as speed-module-3.")
    name = _beacon(game, choice.name or "beacon")
    modules = fitted_modules(game, _modules(game, choice.modules), game.beacons[plain(name)])
    return BeaconChoice(count=choice.count, modules=modules, name=name)


def _recipe_choice(game: Game, choice: RecipeChoice) -> RecipeChoice:
    return RecipeChoice(
        machine=choice.machine and _machine(game, choice.machine),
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
    if game.items[plain(item)].fluid:
        raise InputError(f"{item} is a fluid, so '{shortened(str(amount))}' is no measure of it. Give a rate.")
    belt = names.resolve_belt(game, belts["tier"]) if belts["tier"] else usual_belt
    return float(count * exact(game.belts[belt].lane_per_minute) * (2 if belts["unit"] == "belt" else 1))


def _refuse_unplanned(game: Game, request: Request) -> None:
    resources = {item for planet in game.planets.values() for item in planet.resources}
    for item in request.targets:
        if item in request.inputs and item not in resources:
            raise InputError(f"{item} is both a target and an input, so there is nothing to make. Drop one of the two.")


def _check_equipment(game: Game, request: Request) -> None:
    """Refuses machines, modules and beacons that do not go together, even for a recipe that will not run."""
    problem = RatioProblem.of(game, request)
    for name, choice in problem.recipes.items():
        recipe = game.recipes[plain(name)]
        if choice.machine and not can_craft(game, game.machines[choice.machine], recipe):
            able = dict.fromkeys(plain(m.name) for m in game.machines.values() if can_craft(game, m, recipe))
            raise InputError(f"The {choice.machine} cannot craft {name}. Choose one of: {', '.join(able) or 'none'}.")
        own = replace(problem, recipes={recipe.name: choice})
        for machine in machines_for(game, own, recipe)[:1]:
            modules_for(game, own, recipe, machine)
            beacons_for(own, recipe, machine)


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
