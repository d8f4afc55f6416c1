"""Plans for the live map, the character's inventory and what FLE's tools can build."""

import math
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any

import layoutkit
from layoutkit import (
    Game,
    InputError,
    NoSolutionError,
    NotResearchedError,
    Plan,
    Rect,
    Request,
    Site,
    Tile,
    make_request,
    resolve_item,
)
from layoutkit_fle.builder import Builder, BuildJob
from layoutkit_fle.character import Character
from layoutkit_fle.ground import bounds_of, inside, rects_of, tiles_in
from layoutkit_fle.session import OutOfTime, Session
from layoutkit_fle.sites import checked_area, live_site, sight
from layoutkit_fle.speed import server_speed
from layoutkit_fle.survey import MapScene
from layoutkit_fle.tunnels import MAX_TUNNEL, can_lift, exit_failures

MARGIN = 0.1
"""FLE scores single minutes, timed by the wall clock, so a factory at exactly its quota often reads short."""
_DEFAULTS = {
    "belt": "transport-belt",
    "max_tunnel": MAX_TUNNEL,
    "mirror": False,
    "circuits": False,
    "filters": False,
    "effort": "quick",
}
_BESIDE = 32  # tiles from the character
_ATTEMPTS, _ATTEMPTS_ON_A_BASE = 3, 6  # before tunnels are given up
_LOST_RESEARCH = (
    "If this is a lab task, a bare env.reset() has removed its research: "
    'reset with options={"game_state": task.starting_game_state}.'
)


@dataclass
class Planning:
    """Runs on a thread of its own, so that it can outlast a step."""

    outcome: Future[Plan]
    handed_over: bool = False

    def is_stale(self, session: Session) -> bool:
        """A plan is made afresh, for the map as it is now, unless it is awaited or its building has begun."""
        return self.handed_over and self.job(session) is None

    def job(self, session: Session) -> BuildJob | None:
        if not self.handed_over or self.outcome.exception():
            return None
        return session.memory(BuildJob).get(self.outcome.result().blueprint)


def live_plan(
    session: Session,
    target: Any,
    rate: Any,
    *,
    margin: float = MARGIN,
    speed: float | None = None,
    area: Rect | None = None,
    power: str | None = None,
    **options: Any,
) -> Plan:
    if not isinstance(margin, int | float) or not 0 <= margin <= 1:
        raise InputError(f"The margin is a share of the rate from 0 to 1, such as 0.1 for 10% more, not {margin!r}.")
    if speed is not None and not (isinstance(speed, int | float) and 0 < speed <= 1):
        raise InputError(f"The server's speed is a share above 0 and up to 1, such as 0.7 for 70%, not {speed!r}.")
    if power not in (None, "steam", "external"):
        raise InputError(f'`power` is "steam" to build engines, or "external" to use your own, not {power!r}.')
    named = {name_of(item): each for item, each in target.items()} if isinstance(target, dict) else name_of(target)
    asked = make_request(named, rate, **(_DEFAULTS | options))
    key, plannings = (asked.model_dump_json(), margin, speed, repr(area), power), session.memory(Planning)
    job = plannings[key].job(session) if key in plannings else None
    if job and job.abandoned:
        Builder(session, job).withdraw()
        asked = asked.changed(max_tunnel=0)
    if key not in plannings or plannings[key].is_stale(session):
        site = _site(session, asked, area, power)
        scale = (1 + margin) / (speed or server_speed(session))
        plannings[key] = Planning(_start(session, _on_map(session, asked, scale, site)))
    planning = plannings[key]
    if not wait([planning.outcome], None if math.isinf(session.seconds_left) else max(session.seconds_left, 0)).done:
        raise OutOfTime("planning")
    planning.handed_over = True
    return planning.outcome.result()


def name_of(thing: Any) -> Any:
    """The game's name for a member of FLE's `Prototype` or `Resource`; anything else as it is."""
    value = getattr(thing, "value", thing)
    is_fle_pair = isinstance(value, tuple) and len(value) == 2 and not isinstance(value[1], str)
    return value[0] if is_fle_pair else value


def _site(session: Session, asked: Request, area: Rect | None, power: str | None) -> Site:
    """On a base with power, the planner decides whether to add engines.

    Where engines stand that no pole reaches, a factory that mines nothing waits beside the character for its power.
    """
    surveyor, site = session.surveyor, asked.site
    if (
        site is None
        and not (scene := surveyor.scene(sight(surveyor) if area is None else checked_area(area))).has_power
    ):
        is_fed = bool(asked.inputs) and _mines_nothing(session.game, asked)
        has_engines = any(entity.name in session.game.generators for entity in scene.entities)
        power = power or ("external" if is_fed and has_engines else "steam")
        area = area or (sight(surveyor, _BESIDE) if is_fed and power == "external" else None)
    site = site or live_site(surveyor, area)
    return site.model_copy(update={"power": power}) if power else site


def _mines_nothing(game: Game, asked: Request) -> bool:
    supplied = {resolve_item(game, name) for name in asked.inputs}
    return layoutkit.solve_ratios(asked).inputs.keys() <= supplied


def _on_map(session: Session, asked: Request, scale: float, site: Site) -> Request:
    research = session.surveyor.research()
    live: dict[str, Any] = {
        "inventory": dict(Character(session).stock()),
        "capacity_level": research.capacity_level,
        "mining_productivity": research.mining_productivity,
        "unlocked": tuple(sorted(session.game.recipes.keys() - research.locked)) if research.locked else None,
    }
    live = {field: value for field, value in live.items() if field not in asked.model_fields_set}
    targets = {item: rate if isinstance(rate, str) else rate * scale for item, rate in asked.targets.items()}
    return asked.changed(**live, targets=targets, site=site)


def _start(session: Session, request: Request) -> Future[Plan]:
    assert request.site is not None
    scene, water = session.surveyor.scene(request.site.area), session.surveyor.terrain(request.site.area).water
    outcome: Future[Plan] = Future()

    def work() -> None:
        try:
            outcome.set_result(_buildable_plan(session.game, request, scene, water))
        except NotResearchedError as error:
            outcome.set_exception(NotResearchedError(f"{error} {_LOST_RESEARCH}", error.clashing))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    return outcome


def _buildable_plan(game: Game, request: Request, scene: MapScene, water: set[Tile]) -> Plan:
    """The planner tunnels under anything, but FLE lays an exit only along bare ground."""
    site = request.site
    assert site is not None
    plan = layoutkit.plan_factory(request)
    attempts = _ATTEMPTS_ON_A_BASE if scene.standing else _ATTEMPTS
    for attempt in range(1, attempts + 1):
        if not (failures := exit_failures(game, plan.layout.entities, scene, water)):
            return plan
        # An obstacle that is made as thick as a tunnel is long cannot be passed under. Shores stay open elsewhere.
        near = tiles_in(bounds_of([(int(f.x), int(f.y))], 2 * MAX_TUNNEL) for f in failures)
        fixed = {tile for tile, entity in scene.at.items() if not can_lift(game, entity)}
        thin = scene.obstacles.keys() | ((fixed | water) & near)
        thick = tiles_in((x - 1, y - 1, x + MAX_TUNNEL - 2, y + MAX_TUNNEL - 2) for x, y in thin) - water
        thick -= tiles_in(bounds_of([port.joins], 1) for port in (*plan.inputs, *plan.outputs) if port.joins)
        thick |= {(math.floor(f.x), math.floor(f.y)) for f in failures} if scene.standing else set()
        site = site.model_copy(update={"blocked": rects_of(inside(thick | tiles_in(site.blocked), site.area))})
        if attempt < attempts:
            with suppress(NoSolutionError, InputError):
                plan = layoutkit.plan_factory(request.changed(site=site, seed=request.seed + attempt))
    return layoutkit.plan_factory(request.changed(max_tunnel=0))
