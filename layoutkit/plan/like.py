"""`plan_like`: a new plan for what someone's blueprint does."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from typing import Any

from layoutkit.game.effects import takes_module
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.request import RecipeChoice, Request, make_request
from layoutkit.plan.factory import plan_request
from layoutkit.plan.reading import BlueprintReading, read_factory
from layoutkit.plan.result import Plan
from layoutkit.plan.warm import warm_up
from layoutkit.ratio.api import solve_ratios
from layoutkit.ratio.resolve import resolve_request
from layoutkit.verify.source import Source, pick_page, stated_factories

MOST_GROWTH = 1.1  # of the original's area
_MORE_SEEDS = 3
_READ_WITH = {"game", "capacity_level"}  # these are checked first
_GOAL = {"targets", "mall", "robots", "research"}
_CHANGES_RECIPES = {"targets", "mall", "inputs", "supply", "planet", "labs"}
_OUTGROWS = {*_CHANGES_RECIPES, "site", "port_tiles", "tileable"}  # with these the original's area is no yardstick
_GIVEN_UP = {
    "style": "is in the dense style",
    "ports": "has its ports on any side",
    "premixed": "asks for lanes at its inputs, as the original does",
}


def plan_like(
    source: Source,
    *,
    page: int | None = None,
    control: Control | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Plan:
    """Plans anew what a blueprint makes, from the same inputs and with the same equipment.

    `source` and `page` are as for `simulate`. `options` are fields of `Request`, and override what is read. The plan's
    `original` has the blueprint's figures. Where the plan would be over 10% larger, it gives up looks for area in the
    fields that `options` leave open.
    """
    control = control or Control()
    options = {field: value for field, value in options.items() if value is not None}
    typed = make_request(**{field: options[field] for field in options.keys() & _READ_WITH}, targets={"any": 1})
    level = typed.capacity_level if "capacity_level" in options else None
    pages = stated_factories(source, game=options.get("game"), capacity_level=level, control=control)
    reading = read_factory(pick_page(pages, 1 if page is None else page), control)
    request, notes = request_like(reading, options), list(reading.original.notes)
    if page is None and len(pages) > 1:
        notes.insert(0, f"The original is page 1 of a book of {len(pages)}. Choose another with `page`.")
    warm_up(control)
    plan = _small_enough(request, reading, options, control.within(request.time_limit), executor)
    if given_up := [
        text for field, text in _GIVEN_UP.items() if getattr(plan.request, field) != getattr(request, field)
    ]:
        notes.append(f"To save area, the new plan {' and '.join(given_up)}.")
    return plan.model_copy(update={"original": reading.original.model_copy(update={"notes": tuple(notes)})})


def request_like(reading: BlueprintReading, options: Mapping[str, Any]) -> Request:
    """A tier replaces the machines, belt, inserters and pole. Modules and beacons stay, as far as they fit."""
    fields = reading.production | ({} if "tier" in options else reading.transport)
    if _CHANGES_RECIPES & options.keys():
        del fields["only_recipes"]
    if options.keys() & {"targets", "mall"}:
        fields = {field: value for field, value in fields.items() if field not in _GOAL}
    keeps_machines = not {"tier", "machines"} & options.keys()
    if keeps_machines:
        fields["machines"] = list(dict.fromkeys(choice.machine for choice in reading.recipes.values()))
    game, bare = resolve_request(make_request(**fields | dict(options)))
    choices = {name: RecipeChoice(machine=choice.machine) for name, choice in reading.recipes.items() if keeps_machines}
    choices = {name: choice for name, choice in choices.items() if name in game.recipes}
    for name, step in solve_ratios(bare.changed(recipes=choices | bare.recipes)).machines.items():
        if had := reading.recipes.get(name):
            machine, recipe = game.machines[step.machine], game.recipes[name]
            fitting = [module for module in had.modules or () if takes_module(machine, game.modules[module], recipe)]
            takes_beacons = machine.uses_beacons and machine.module_slots and "beacons" not in options
            choices[name] = RecipeChoice(
                machine=step.machine if keeps_machines else None,
                modules=None if "modules" in options else tuple(fitting[: machine.module_slots]),
                beacons=had.beacons if takes_beacons else None,
            )
    return bare.changed(recipes=choices | bare.recipes)


def _small_enough(
    request: Request,
    reading: BlueprintReading,
    options: Mapping[str, Any],
    control: Control,
    executor: Executor | None,
) -> Plan:
    """The first plan that is about as small as the original, or else the smallest."""
    plans: list[Plan] = []
    failures: list[NoSolutionError] = []
    for version in _ever_smaller(request, reading, options):
        try:
            plans.append(plan_request(version, control, executor))
        except TimedOutError as error:
            failures.append(error)
            break
        except NoSolutionError as error:
            failures.append(error)
            continue
        if plans[-1].area <= MOST_GROWTH * reading.original.area or _OUTGROWS & options.keys() or control.stopped:
            break
        control.report(f"{plans[-1].area:,} tiles is over {MOST_GROWTH - 1:.0%} more than the original takes")
    if not plans:
        raise failures[-1]
    return min(plans, key=lambda plan: plan.area)


def _ever_smaller(request: Request, reading: BlueprintReading, options: Mapping[str, Any]) -> Iterator[Request]:
    yield request
    for field, value in (("style", "dense"), ("ports", "any"), ("premixed", reading.shares_belts)):
        if field not in options and getattr(request, field) != value:
            yield (request := request.changed(**{field: value}))
    if not options.keys() & {"seed", "seeds"}:
        yield request.changed(seed=request.seed + 1, seeds=_MORE_SEEDS)
