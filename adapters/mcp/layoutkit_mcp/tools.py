"""The tools. Each is a plain function, run on its own thread, and its docstring is what a model reads."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import layoutkit
from layoutkit import Control, Factory, InfeasibleError, InputError, Port
from layoutkit_mcp import answers, arguments
from layoutkit_mcp.arguments import DEFAULT_SECONDS
from layoutkit_mcp.lookup import look_up
from layoutkit_mcp.maps import site_of
from layoutkit_mcp.routing import solve_routes
from layoutkit_mcp.scan import read_scan
from layoutkit_mcp.steps import batches, work_of
from layoutkit_mcp.store import Store, StoredResult

_TEXT_PAGE = 40_000  # characters of a blueprint string: a few thousand entities
_PORT_PAGE = 50
_STEP_PAGE = 4_500  # characters
_PICTURE_PIXELS = 2_500_000  # models scale larger pictures down
_BUILDER_LIMITS = ("mirror", "filters", "circuits")

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Call:
    store: Store
    control: Control


def plan_factory(given: Any, call: Call) -> answers.PlanAnswer:
    """Design a compact factory that makes a target at a rate a minute, proven by simulation. It makes everything from
    raw resources unless `inputs` names what is supplied. Answers with its size, ports, bill and an id.
    """
    target, rate, options = _goal(given)
    options |= {name: getattr(given, name) for name in _BUILDER_LIMITS}
    # The clock starts now, since loading the solvers takes some of the client's patience too.
    control = call.control.within(options.setdefault("time_limit", DEFAULT_SECONDS))
    power, margins = options.pop("power", None), options.pop("scan_margins", True)
    if isinstance(given.site, str):
        options["site"] = site_of(read_scan(given.site), layoutkit.load_game(given.game), power or "steam", margins)
    elif power and isinstance(given.site, dict):
        options["site"] = given.site | {"power": power}
    try:
        plan = layoutkit.plan_factory(target, rate, control=control, **options)
    except InfeasibleError as error:
        limits = ", ".join(
            name for name in _BUILDER_LIMITS if name in str(error) and name not in given.model_fields_set
        )
        raise InfeasibleError(f"{error} Here {limits} is false unless you set it." if limits else str(error)) from None
    return answers.PlanAnswer(
        id=call.store.put("plan", StoredResult(plan)),
        width=plan.width,
        height=plan.height,
        targets=_rounded(plan.targets),
        simulated_per_minute=_rounded(plan.simulation.delivered_per_minute),
        warmup_seconds=round(plan.simulation.warmup_seconds),
        needs_per_minute=_rounded(_totals(plan.inputs)),
        inputs=_ports(plan.inputs),
        outputs=_ports(plan.outputs),
        bill=plan.bill,
        to_craft=plan.to_craft or None,
        starter=list(plan.starter) or None,
        notes=list(plan.ratios.notes) or None,
    )


def calculate_ratios(given: Any, call: Call) -> answers.RatioAnswer:
    """Exact machine counts, inputs, belts and power for a target at a rate a minute, without a layout. Instant."""
    target, rate, options = _goal(given)
    ratios = layoutkit.solve_ratios(target, rate, **options | {"circuits": given.circuits})
    return answers.RatioAnswer(
        machines={
            recipe: answers.Machines(machine=step.machine, count=str(step.count), build=step.whole_count)
            for recipe, step in ratios.machines.items()
        },
        inputs=_rounded(ratios.inputs),
        targets=_rounded(ratios.targets),
        surplus=_rounded(ratios.surplus),
        belt=ratios.belt,
        belts=_rounded({item: flow.belts for item, flow in ratios.flows.items() if flow.belts}),
        megawatts=round(ratios.watts / 1e6, 3),
        notes=list(ratios.notes) or None,
    )


def route(given: arguments.RouteArguments, call: Call) -> answers.RouteAnswer:
    """Route many belts and pipes at once across a map, with tunnels, round what stands there. Give the map as one of
    `scan`, `grid` or `area`. Answers with the cost, the bill and an id for get_build_steps.
    """
    result = solve_routes(given, call.control)
    answer = answers.RouteAnswer(status=result.status, message=result.message, clashing=list(result.clashing) or None)
    if not (result.solved and result.entities and result.blueprint):
        return answer
    cleared = tuple((effect.x, effect.y) for effect in result.side_effects if effect.kind == "clear")
    factory = Factory(game=result.game, blueprint=result.blueprint)
    found = {
        "id": call.store.put("route", StoredResult(factory, route=result.layout, clear_first=cleared)),
        "cost": result.cost,
        "bill": result.bill,
        "side_effects": [effect.message for effect in result.side_effects] or None,
    }
    return answer.model_copy(update=found)


def check_blueprint(given: arguments.CheckArguments, call: Call) -> answers.CheckAnswer:
    """Find the faults of a blueprint, each with its tile and a remedy, and the most that it can deliver. Of a book,
    one page is checked.
    """
    factory, pages = _stated(given, call)
    ports = {side: ports for side in ("inputs", "outputs") if (ports := getattr(given, side))}
    factory = factory.model_copy(update=ports)
    verdict = layoutkit.check(factory, control=call.control)
    simulation = layoutkit.simulate(factory, control=call.control.within(DEFAULT_SECONDS)) if given.simulate else None
    faults = [*verdict.faults, *(_simulation_faults(simulation) if simulation and verdict.ok else ())]
    return answers.CheckAnswer(
        id=call.store.put("blueprint", StoredResult(factory)) if ports or not given.id else given.id,
        ok=not faults,
        faults=faults,
        max_per_minute=_rounded(verdict.max_per_minute),
        simulated_per_minute=_rounded(simulation.delivered_per_minute) if simulation else None,
        settled=simulation.settled if simulation else None,
        bottleneck=verdict.bottleneck,
        inputs=_ports(verdict.inputs),
        outputs=_ports(verdict.outputs),
        notes=list(verdict.notes),
        pages=pages if pages > 1 else None,
    )


def _simulation_faults(simulation: "layoutkit.Simulation") -> list["layoutkit.Finding"]:
    """On the machine that waits most, or else on an output. A run that was cut short proves nothing."""
    if not (simulation.failure and simulation.settled):
        return []
    machine = max(simulation.machines, key=lambda share: (bool(share.lacks), share.starved), default=None)
    place = machine or simulation.outputs[0]
    cause = f" This {machine.name} waits for {machine.lacks}." if machine and machine.lacks else ""
    message = f"{simulation.failure}{cause} Check what is fed to which lane, and that every product can leave."
    return [layoutkit.Finding(kind="simulation", x=place.x, y=place.y, message=message)]


def render(given: arguments.RenderArguments, call: Call) -> answers.PictureAnswer:
    """A picture of a plan, route or blueprint: recipes named, belts coloured by item, ports, and faults ringed."""
    factory, _ = _stated(given, call)
    game = layoutkit.load_game(factory.game)
    routed = call.store.get(given.id).route if given.id else None
    if routed and not given.region:
        png = layoutkit.draw_png(routed, game, max_pixels=_PICTURE_PIXELS)
    else:
        check = not (routed or isinstance(factory, layoutkit.Plan))
        png = layoutkit.draw(factory, region=given.region, check=check, max_pixels=_PICTURE_PIXELS)
    return answers.PictureAnswer(bounds=layoutkit.read_blueprint(factory.blueprint, game).bounds, png=png)


def get_blueprint(given: arguments.BlueprintArguments, call: Call) -> answers.BlueprintAnswer:
    """The blueprint string of a plan or route, for a player to paste. It is long: to build, use get_build_steps."""
    factory = call.store.get(given.id).factory
    if given.part == "ports":
        pages = range(0, max(len(factory.inputs), len(factory.outputs), 1), _PORT_PAGE)
        start = _page(pages, given.page)
        inputs, outputs = (_ports(ports[start : start + _PORT_PAGE]) for ports in (factory.inputs, factory.outputs))
        return answers.BlueprintAnswer(page=given.page, pages=len(pages), inputs=inputs, outputs=outputs)
    text, field = factory.blueprint, "blueprint"
    if given.part == "json":
        text, field = factory.model_dump_json(include=set(Factory.model_fields), exclude_none=True), "plan_json"
    pages = range(0, len(text), _TEXT_PAGE)
    start = _page(pages, given.page)
    answer = answers.BlueprintAnswer(page=given.page, pages=len(pages))
    return answer.model_copy(update={field: text[start : start + _TEXT_PAGE]})


def get_build_steps(given: arguments.StepsArguments, call: Call) -> answers.StepsAnswer:
    """One page of at most 100 steps, in walking order, that factorio-mcp's build_plan runs as they are. Build the
    pages in order.
    """
    entry = call.store.get(given.id)
    game = layoutkit.load_game(entry.factory.game)
    if entry.route and given.origin:
        raise InputError("A route is in map coordinates already. Leave out the origin.")
    layout = entry.route or layoutkit.read_blueprint(entry.factory.blueprint, game)
    work = work_of(entry.factory, layout, game, given.origin)
    pages = list(batches(work.steps, _STEP_PAGE))
    by_hand = [*(f"First mine the tree or rock at {tile}." for tile in entry.clear_first), *work.by_hand]
    return answers.StepsAnswer(
        steps=list(work.steps[_page(pages, given.page)]),
        page=given.page,
        pages=len(pages),
        total_steps=len(work.steps),
        offset=work.offset,
        by_hand=by_hand if by_hand and given.page == 1 else None,
    )


def _look_up(given: arguments.LookUpArguments, call: Call) -> answers.LookUpAnswer:
    """The game's own name for an item, fluid or recipe, the recipes that make it with their machines, and its uses."""
    return look_up(layoutkit.load_game(given.game), given.name)


class Tool(NamedTuple):
    run: Callable[[Any, Call], answers.Answer]
    arguments: type[arguments.Arguments]
    answer: type[answers.Answer]


TOOLS = {
    "plan_factory": Tool(plan_factory, arguments.PlanArguments, answers.PlanAnswer),
    "calculate_ratios": Tool(calculate_ratios, arguments.RatioArguments, answers.RatioAnswer),
    "route": Tool(route, arguments.RouteArguments, answers.RouteAnswer),
    "check_blueprint": Tool(check_blueprint, arguments.CheckArguments, answers.CheckAnswer),
    "render": Tool(render, arguments.RenderArguments, answers.PictureAnswer),
    "get_blueprint": Tool(get_blueprint, arguments.BlueprintArguments, answers.BlueprintAnswer),
    "get_build_steps": Tool(get_build_steps, arguments.StepsArguments, answers.StepsAnswer),
    "look_up": Tool(_look_up, arguments.LookUpArguments, answers.LookUpAnswer),
}


def _goal(given: arguments.GoalArguments) -> tuple[Any, Any, dict[str, Any]]:
    options = {name: getattr(given, name) for name in given.model_fields_set}
    if not options.keys() & {"target", "targets"}:
        raise InputError("'target' is missing. Give what to make and a rate a minute, such as iron-gear-wheel and 60.")
    return options.pop("target", None), options.pop("rate", None), options


def _stated(given: arguments.SourceArguments, call: Call) -> tuple[Factory, int]:
    """The blueprint that is meant, and the number of pages in its book."""
    if bool(given.id) == bool(given.blueprint):
        raise InputError("Give either `id`, from an earlier answer, or `blueprint`, a blueprint string.")
    text = (given.blueprint or "").strip()
    # Other text would be taken for a path, and a model has no business with this machine's files.
    source = call.store.get(given.id).factory if given.id else text if text.startswith("{") else Factory(blueprint=text)
    pages = layoutkit.stated_factories(source, game=given.game)
    return _page(pages, given.page or 1), len(pages)


def _page(pages: Sequence[_T], number: int) -> _T:
    if number > len(pages):
        raise InputError(f"There is no page {number}. Ask for a page from 1 to {len(pages)}.")
    return pages[number - 1]


def _totals(ports: Sequence[Port]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for port in ports:
        totals[port.item] += port.per_minute or 0
    return totals


def _rounded(rates: Mapping[str, float | Fraction]) -> dict[str, float]:
    return {item: _round(rate) for item, rate in rates.items()}


def _round(rate: float | Fraction) -> float:
    return float(f"{float(rate):.6g}")


def _ports(ports: Sequence[Port]) -> list[Port]:
    return [port.model_copy(update={"per_minute": port.per_minute and _round(port.per_minute)}) for port in ports]
