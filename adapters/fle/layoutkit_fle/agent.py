"""The functions that an agent's programs call."""

from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from typing import Any

from layoutkit import (
    Factory,
    InputError,
    Plan,
    Rect,
    TimedOutError,
    Verdict,
    read_blueprint,
    resolve_item,
    write_blueprint,
)
from layoutkit_fle.builder import Builder, BuildJob
from layoutkit_fle.checking import live_check
from layoutkit_fle.construction import construct
from layoutkit_fle.planning import live_plan, name_of
from layoutkit_fle.report import BuildError, BuildReport
from layoutkit_fle.routing import POWER, live_route, tile_of
from layoutkit_fle.session import OutOfTime, Session, find_session, namespaces_of, session_of
from layoutkit_fle.tunnels import ExitError

AGENT_PROMPT = """\
These functions are also available. Rates are per minute.
- build_factory(target, rate) designs a whole factory for this map, crafts what is missing, builds it and waits until it
  runs. If it reports that the step ran out, make the same call again in the next step.
  With inputs=["iron-plate", ...] it taps the belts that carry them and joins your power, and what stands keeps running.
- plan_factory(target, rate, **options) only designs; build_factory(plan) then builds.
- route_belt(source, target) and route_pipe(fluid, *ends) lay a belt or pipes between entities or positions.
  route_power(*ends) brings poles to them.
- check_factory() lists the faults of what stands.
"""


class _AlreadyJoined(Exception):
    """A route needs no piece."""


def install(instance: Any, *, clock: Callable[[], float] | None = None) -> None:
    """Gives every agent of a FactorioInstance, or of its gym environment, the six functions. They survive resets.

    `clock` replaces `time.monotonic` in timing a step, for a game that skips its waits.
    """
    functions: list[Callable[..., Any]] = [
        plan_factory,
        build_factory,
        route_belt,
        route_pipe,
        route_power,
        check_factory,
    ]
    for namespace in namespaces_of(instance):
        session = session_of(namespace)
        session.clock = clock or session.clock
        for function in functions:
            setattr(namespace, function.__name__, update_wrapper(partial(function, instance=namespace), function))


def plan_factory(target: Any, rate: float | str | None = None, *, instance: Any = None, **options: Any) -> Plan:
    """`layoutkit.plan_factory` for the live map, inventory and research, with a `margin` of 10% on the rate.

    The rate is by FLE's clock, so the factory is larger where the server does not keep up. `speed=1` turns that off.

    Once a plan is being built, the same arguments give that plan again, and not a second factory.
    """
    session = find_session(instance)
    with session.call():
        try:
            return live_plan(session, target, rate, **options)
        except OutOfTime:
            raise TimedOutError("Planning goes on past this step. Make the same call again for the plan.") from None


def build_factory(
    plan: Any,
    rate: float | str | None = None,
    *,
    at: Any = None,
    warm_up: bool = True,
    seconds: float | None = None,
    instance: Any = None,
    **options: Any,
) -> BuildReport:
    """Builds a plan or a blueprint string, or plans and builds a target at a rate, and waits until the factory runs.

    It stops in time for the end of the step, or after `seconds`; the report is then false, and the same call carries
    on. Raises BuildError, whose `failures` name each entity and place, where it cannot go on.
    """
    session = find_session(instance)
    with session.call(seconds):
        factory = _given_factory(session, plan, at)
        if factory and (rate is not None or options):
            raise InputError("A plan is built as it is. Give the rate and the options to plan_factory.")
        if factory:
            report = construct(session, factory, warm_up=warm_up)
        else:
            report = _build_afresh(session, partial(live_plan, session, plan, rate, **options), warm_up=warm_up)
    return _told(session, report)


def route_belt(source: Any, target: Any, item: Any = None, *, instance: Any = None, **options: Any) -> BuildReport:
    """Lays a belt from a drill, inserter, belt or position to an inserter, belt or position.

    A belt that goes on from `source` is tapped with a splitter.
    A position may carry the way that the belt faces there: `(x, y, "east")`. Options are a routing problem's fields.
    """
    session = find_session(instance)
    name = "items" if item is None else resolve_item(session.game, name_of(item))
    return _lay(session, name, (source, target), is_fluid=False, options=options)


def route_pipe(fluid: Any, *ends: Any, instance: Any = None, **options: Any) -> BuildReport:
    """Joins two or more machines, tanks, pipes or positions with pipes that touch no other fluid."""
    session, name = find_session(instance), name_of(fluid)
    if not isinstance(name, str) or len(ends) < 2:
        raise InputError('Name the fluid and then two or more ends, as in route_pipe("water", pump, boiler).')
    if not session.game.items[name := resolve_item(session.game, name)].fluid:
        raise InputError(f"{name} is not a fluid. Use route_belt.")
    return _lay(session, name, ends, is_fluid=True, options=options)


def route_power(*ends: Any, instance: Any = None, **options: Any) -> BuildReport:
    """Puts entities or positions on one network, with the nearest poles that stand."""
    if not ends:
        raise InputError("Name what needs power, as in route_power(drill).")
    return _lay(find_session(instance), POWER, ends, is_fluid=False, options=options)


def check_factory(plan: Any = None, *, at: Any = None, area: Rect | None = None, instance: Any = None) -> Verdict:
    """The flow check of what really stands on a plan's tiles, against its rates; without a plan, of an area."""
    session = find_session(instance)
    factory = None if plan is None else _given_factory(session, plan, at)
    if plan is not None and (factory is None or area is not None):
        raise InputError("check_factory takes a plan, or area=[left, top, right, bottom], or nothing.")
    with session.call():
        return live_check(session, factory, area)


def _build_afresh(session: Session, design: Callable[[], Factory], *, warm_up: bool = True) -> BuildReport:
    """After an exit has failed, `design` gives a layout without underground belts."""
    try:
        try:
            return construct(session, design(), warm_up=warm_up)
        except ExitError:
            return construct(session, design(), warm_up=warm_up)
    except OutOfTime:
        return BuildReport(False, "Planning goes on past this step. Make the same call again to carry on.", 0, 0)


def _given_factory(session: Session, plan: Any, at: Any) -> Factory | None:
    """A plan or a blueprint string, moved so that its north-west corner is `at`. None for a target."""
    if isinstance(plan, str) and plan.lstrip().startswith("0e"):
        plan = Factory(blueprint=plan)
    if at is None:
        return plan if isinstance(plan, Factory) else None
    if not isinstance(plan, Factory) or plan.site:
        raise InputError("A factory that is planned on the map has its place. Leave out `at`, or plan in an `area`.")
    layout, (x, y) = read_blueprint(plan.blueprint, session.game), tile_of(at)
    dx, dy = x - layout.bounds[0], y - layout.bounds[1]
    moved: dict[str, Any] = {
        field: tuple(part.model_copy(update={"x": part.x + dx, "y": part.y + dy}) for part in getattr(plan, field))
        for field in ("inputs", "outputs", "starter")
    }
    return Factory(game=plan.game, blueprint=write_blueprint(layout.shifted(dx, dy), session.game), **moved)


def _lay(
    session: Session, item: str, ends: tuple[Any, ...], *, is_fluid: bool, options: Mapping[str, Any]
) -> BuildReport:
    # Half of a route would stand in the way of a new search, so the first answer is kept.
    key, routes = (item, tuple(map(tile_of, ends)), repr(options)), session.memory(Factory)

    def route() -> Factory:
        job = session.memory(BuildJob).get(routes[key].blueprint) if key in routes else None
        changes = {"max_tunnel": 0} if job and job.abandoned else {}
        if job and job.abandoned:
            Builder(session, job).withdraw()
            del routes[key]
        if key not in routes:
            result = live_route(session, item, ends, is_fluid=is_fluid, **{**options, **changes})
            if not result.entities:
                raise _AlreadyJoined
            routes[key] = result.factory
        return routes[key]

    with session.call():
        try:
            report = _build_afresh(session, route)
        except _AlreadyJoined:
            return BuildReport(True, "The ends are joined already.", 0, 0)
        except BuildError:
            job = session.memory(BuildJob)[routes[key].blueprint]
            if len(Builder(session, job).missing()) == len(job.layout.entities):
                del routes[key]
            raise
    return _told(session, report)


def _told(session: Session, report: BuildReport) -> BuildReport:
    """An agent who ignores the report still learns that it must call again."""
    if not report.done:
        session.namespace.log(report.message)
    return report
