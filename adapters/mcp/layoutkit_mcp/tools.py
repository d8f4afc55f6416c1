"""The tools. Each is a plain function, run on its own thread, and its docstring is what a model reads."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import layoutkit
from layoutkit import Control, Factory, InputError, Layout, NoSolutionError, Plan, Port
from layoutkit_mcp import answers, arguments, schemas
from layoutkit_mcp.arguments import DEFAULT_SECONDS
from layoutkit_mcp.coordinates import in_tiles, site_in_tiles
from layoutkit_mcp.exports import string_of
from layoutkit_mcp.lookup import look_up
from layoutkit_mcp.maps import SPENT_WELL, base_site, site_of, unread_wells
from layoutkit_mcp.routing import solve_routes
from layoutkit_mcp.scan import read_scan
from layoutkit_mcp.steps import BUILDER_LIMITS, Point, Work, batches, offset_to, work_of
from layoutkit_mcp.store import Store, StoredResult

_TEXT_PAGE = 40_000  # characters of a blueprint string: a few thousand entities
_PORT_PAGE = 50
_STEP_PAGE = 4_500  # characters
_PICTURE_PIXELS = 2_500_000  # models scale larger pictures down

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Call:
    store: Store
    control: Control


def plan_factory(given: Any, call: Call) -> answers.PlanAnswer:
    """Design a compact factory, proven by simulation. It makes everything from raw resources unless `inputs` names
    what is supplied. Answers with its size, ports, bill and an id.
    """
    target, rate, options = _goal(given, call)
    unset = [name for name in BUILDER_LIMITS if name not in options]
    options |= dict.fromkeys(unset, False)
    # The clock starts now, since loading the solvers takes some of the client's patience too.
    control = call.control.within(options.setdefault("time_limit", DEFAULT_SECONDS))
    doubts = _read_site(options)
    asked = layoutkit.make_request(target, rate, **options)
    try:
        plan = layoutkit.plan_factory(asked, control=control)
    except NoSolutionError as error:
        limits = [f"Here {name} is false unless you set it." for name in unset if name in str(error)]
        raise NoSolutionError(" ".join([str(error), *limits, *doubts.values()])) from None
    drills = [layoutkit.load_game(plan.game).drills.get(name) for name in plan.bill]
    mined = {"well" if "basic-fluid" in drill.categories else "ore" for drill in drills if drill}
    heat = [f"Keep the heat pipe on [{port.x}, {port.y}] at {port.degrees:g} degrees." for port in plan.heat_ports]
    assumed = plan.base.notes if plan.base else ()
    return answers.PlanAnswer(
        id=call.store.put("plan", StoredResult(plan, asked=asked)),
        width=plan.width,
        height=plan.height,
        targets=_rounded(plan.targets),
        simulated_per_minute={} if plan.stock else _rounded(plan.simulation.delivered_per_minute),
        stock=plan.stock or None,
        refill_seconds=max((round(chest.refills or 0) for chest in plan.simulation.chests), default=None),
        warmup_seconds=round(plan.simulation.warmup_seconds),
        needs_per_minute=_rounded(_totals(plan.inputs)),
        inputs=_ports(plan.inputs),
        outputs=_ports(plan.outputs),
        bill=plan.bill,
        to_craft=plan.to_craft or None,
        starter=list(plan.starter) or None,
        base_per_minute=_rounded(plan.base.after) if plan.base else None,
        notes=[*plan.ratios.notes, *heat, *assumed, *(note for kind, note in doubts.items() if kind in mined)] or None,
    )


def _read_site(options: dict[str, Any]) -> dict[str, str]:
    """Turns the map among `options` into a site. Gives what a scan leaves open about its "ore" and each "well"."""
    site, game = options.get("site"), layoutkit.load_game(options.get("game", "base-2.0"))
    power, margins, share, export = (options.pop(n, None) for n in ("power", "scan_margins", "well_yield", "blueprint"))
    if export and not isinstance(site, str):
        raise InputError("`blueprint` is placed by a scan. Give scan_area's text as `site`, or use `site.blueprint`.")
    if isinstance(site, dict):
        options["site"] = site_in_tiles(site, game) | ({"power": power} if power else {})
    elif isinstance(site, layoutkit.Site) and power:
        options["site"] = site.model_copy(update={"power": power})
    if not isinstance(site, str):
        return {}
    scan = read_scan(site)
    ground = game, margins is not False, share or SPENT_WELL
    site = base_site(scan, export, *ground) if export else site_of(scan, *ground)
    options["site"] = site.model_copy(update={"power": power}) if power else site
    doubts = {
        "ore": "A scan hides trees, rocks and cliffs on ore. Dry-run the steps, and if something blocks them, mine it "
        "or plan again with the dry run's answer added to the scan."
    }
    if share is None and unread_wells(scan, game):
        doubts["well"] = (
            f"A scan gives no well's yield, so {SPENT_WELL:.0%} was taken. Give `well_yield`, or add inspect_entity's "
            "answer for the wells to the scan."
        )
    return doubts


def calculate_ratios(given: Any, call: Call) -> answers.RatioAnswer:
    """Exact machine counts, inputs, belts and power for a target, without a layout. Instant."""
    target, rate, options = _goal(given, call)
    ratios = layoutkit.solve_ratios(target, rate, **{"circuits": False} | options)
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
    """Route many belts, pipes and poles at once across a map, with tunnels, round what stands there. Answers with the
    bill and an id.
    """
    result = solve_routes(given, call.control, call.store)
    answer = answers.RouteAnswer(status=result.status, message=result.message, clashing=list(result.clashing) or None)
    if not result.entities:
        return answer
    cleared = tuple((effect.x, effect.y) for effect in result.side_effects if effect.kind == "clear")
    found = {
        "id": call.store.put("route", StoredResult(result.factory, route=result.layout, clear_first=cleared)),
        "cost": result.cost,
        "bill": result.bill,
        "unrouted": list(result.unrouted) or None,
        "side_effects": [effect.message for effect in result.side_effects] or None,
    }
    return answer.model_copy(update=found)


def design_balancer(given: arguments.BalancerArguments, call: Call) -> answers.BalancerAnswer:
    """Design a proven belt balancer. Answers with its ports, bill and an id."""
    fields: dict[str, Any] = given.model_dump() | {"time_limit": given.time_limit or DEFAULT_SECONDS}
    balancer = layoutkit.design_balancer(**fields, control=call.control)
    return answers.BalancerAnswer(
        id=call.store.put("balancer", StoredResult(balancer)),
        inputs=_ports(balancer.inputs),
        outputs=_ports(balancer.outputs),
        **balancer.model_dump(include={"width", "height", "throughput_unlimited", "bill"}),
    )


def check_blueprint(given: arguments.CheckArguments, call: Call) -> answers.CheckAnswer:
    """Find the faults of a blueprint, each with its tile and a remedy, and the most that it can deliver."""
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
        check = not (routed or isinstance(factory, Plan))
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
    """One page of steps for factorio-mcp. For each page in order: call walk_to and deconstruct if they are given,
    then build_plan with the steps, then rotate_entity for each of `rotate`.
    """
    entry = call.store.get(given.id)
    game = layoutkit.load_game(entry.factory.game)
    layout = entry.layout(game)
    work = work_of(entry.factory, layout, game, offset_to(layout, given.origin, has_place=entry.has_place))
    pages = list(batches(work, range(len(work.steps)), math.inf if given.compact else _STEP_PAGE))
    page = _page(pages, given.page)
    as_string = given.compact and not any(work.steps[index].insert for index in page)  # a string carries no fuel
    by_hand = [*(f"First mine the tree or rock at {tile}." for tile in entry.clear_first), *work.by_hand]
    removed = [work.removals[index] for index in page if index in work.removals]
    return answers.StepsAnswer(
        page=given.page,
        pages=len(pages),
        total_steps=len(work.steps),
        walk_to=work.stands[work.stops[page[0]]],
        deconstruct=[Point(x=old.centre[0], y=old.centre[1]) for old in removed] or None,
        steps=None if as_string else [work.steps[index] for index in page],
        build_blueprint=_blueprint_call(work, page, game) if as_string else None,
        rotate=[work.rotations[index] for index in page if index in work.rotations] or None,
        offset=work.offset,
        by_hand=by_hand if by_hand and given.page == 1 else None,
    )


def _blueprint_call(work: Work, page: Sequence[int], game: layoutkit.Game) -> answers.BlueprintCall:
    """factorio-mcp anchors a blueprint at its least centre on each axis."""
    string = layoutkit.write_blueprint(Layout(tuple(work.entities[index] for index in page)), game)
    x, y = (min(work.entities[index].centre[axis] for index in page) for axis in (0, 1))
    return answers.BlueprintCall(string=string, anchor_x=x, anchor_y=y)


def _look_up(given: arguments.LookUpArguments, call: Call) -> answers.LookUpAnswer:
    """The game's own name for an item, fluid or recipe, the recipes that make it with their machines, and its uses."""
    return look_up(layoutkit.load_game(given.game), given.name)


def describe(given: arguments.DescribeArguments, call: Call) -> answers.DescribeAnswer:
    """A tool's rarer arguments, such as modules, beacons, inventory and size limits, and what its answer means."""
    tool = tool_named(given.tool)
    takes, gives = (schemas.full_schema(model)["properties"] for model in (tool.arguments, tool.answer))
    if given.field is None:
        listed = tool.arguments.listed or takes
        return answers.DescribeAnswer(
            arguments={name: schemas.summary(field) for name, field in takes.items() if name not in listed},
            answer={name: field["description"] for name, field in gives.items() if "description" in field},
        )
    if given.field not in takes | gives:
        hint = layoutkit.suggestion(given.field, takes | gives) or "Leave out `field` for a list."
        raise InputError(f"{given.tool} has no field '{given.field[:60]}'. {hint}")
    model = tool.arguments if given.field in takes else tool.answer
    return answers.DescribeAnswer(json_schema=schemas.field_schema(model, given.field))


class Tool(NamedTuple):
    run: Callable[[Any, Call], answers.Answer]
    arguments: type[arguments.Arguments]
    answer: type[answers.Answer]


TOOLS = {
    "plan_factory": Tool(plan_factory, arguments.PlanArguments, answers.PlanAnswer),
    "calculate_ratios": Tool(calculate_ratios, arguments.RatioArguments, answers.RatioAnswer),
    "route": Tool(route, arguments.RouteArguments, answers.RouteAnswer),
    "design_balancer": Tool(design_balancer, arguments.BalancerArguments, answers.BalancerAnswer),
    "check_blueprint": Tool(check_blueprint, arguments.CheckArguments, answers.CheckAnswer),
    "render": Tool(render, arguments.RenderArguments, answers.PictureAnswer),
    "get_blueprint": Tool(get_blueprint, arguments.BlueprintArguments, answers.BlueprintAnswer),
    "get_build_steps": Tool(get_build_steps, arguments.StepsArguments, answers.StepsAnswer),
    "look_up": Tool(_look_up, arguments.LookUpArguments, answers.LookUpAnswer),
    "describe": Tool(describe, arguments.DescribeArguments, answers.DescribeAnswer),
}


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        raise InputError(f"There is no tool '{name[:60]}'. Choose one of {', '.join(TOOLS)}.")
    return TOOLS[name]


def _goal(given: arguments.GoalArguments, call: Call) -> tuple[Any, Any, dict[str, Any]]:
    """The target, the rate and the other fields of a request."""
    options = {name: getattr(given, name) for name in given.model_fields_set - {"id", "target", "rate"}}
    options |= {name: in_tiles(value) for name, value in options.items() if _holds_places(value)}
    target: Any = given.target
    if given.id:
        earlier = call.store.get(given.id).asked
        if earlier is None:
            raise InputError(f"{given.id} is not a plan, so it has no request. Give `target` and `rate`.")
        replaced = {"targets", "mall"} if target is not None or options.keys() & {"targets", "mall"} else set()
        options = {name: getattr(earlier, name) for name in earlier.model_fields_set - replaced} | options
        if target is not None or given.rate is not None:
            options.pop("targets", None)
            options["maximize"] = getattr(given, "maximize", False)
            target = list(earlier.targets) if target is None else target
    if target is None and not (options.get("targets") or options.get("mall")):
        raise InputError("'target' is missing. Give what to make and a rate a minute, such as iron-gear-wheel and 60.")
    return target, given.rate, options


def _holds_places(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(entry, dict) and "x" in entry for entry in value)


def _stated(given: arguments.SourceArguments, call: Call) -> tuple[Factory, int]:
    """The blueprint that is meant, and the number of pages in its book."""
    if bool(given.id) == bool(given.blueprint):
        raise InputError("Give either `id`, from an earlier answer, or `blueprint`, a blueprint string.")
    text = string_of(given.blueprint or "")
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
