"""Plans for the live map, the character's inventory and what FLE's tools can build."""

import math
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any

import layoutkit
from layoutkit import Game, InputError, NoSolutionError, Plan, Rect, Request, Tile, make_request
from layoutkit_fle.builder import BuildJob
from layoutkit_fle.character import Character
from layoutkit_fle.ground import bounds_of, inside, rects_of, tiles_in
from layoutkit_fle.session import OutOfTime, Session
from layoutkit_fle.sites import live_site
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
_ATTEMPTS = 3  # before tunnels are given up


@dataclass
class Planning:
    """Runs on a thread of its own, so that it can outlast a step."""

    outcome: Future[Plan]
    handed_over: bool = False

    def is_stale(self, session: Session) -> bool:
        """A plan is made afresh, for the map as it is now, unless it is awaited or its building has begun."""
        if not self.handed_over:
            return False
        return self.outcome.exception() is not None or self.outcome.result().blueprint not in session.memory(BuildJob)


def live_plan(
    session: Session, target: Any, rate: Any, *, margin: float = MARGIN, area: Rect | None = None, **options: Any
) -> Plan:
    if not isinstance(margin, int | float) or not 0 <= margin <= 1:
        raise InputError(f"The margin is a share of the rate from 0 to 1, such as 0.1 for 10% more, not {margin!r}.")
    named = {name_of(item): each for item, each in target.items()} if isinstance(target, dict) else name_of(target)
    asked = make_request(named, rate, **(_DEFAULTS | options))
    key, plannings = (asked.model_dump_json(), margin, repr(area)), session.memory(Planning)
    if key not in plannings or plannings[key].is_stale(session):
        plannings[key] = Planning(_start(session, _on_map(session, asked, margin, area)))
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


def _on_map(session: Session, asked: Request, margin: float, area: Rect | None) -> Request:
    research = session.surveyor.research()
    live: dict[str, Any] = {
        "inventory": dict(Character(session).stock()),
        "capacity_level": research.capacity_level,
        "mining_productivity": research.mining_productivity,
    }
    if any(name not in research.recipes and not recipe.hidden for name, recipe in session.game.recipes.items()):
        live["only_recipes"] = tuple(sorted(research.recipes))
    live = {field: value for field, value in live.items() if field not in asked.model_fields_set}
    targets = {item: rate * (1 + margin) for item, rate in asked.targets.items()}
    return asked.changed(**live, targets=targets, site=asked.site or live_site(session.surveyor, area))


def _start(session: Session, request: Request) -> Future[Plan]:
    assert request.site is not None
    scene, water = session.surveyor.scene(request.site.area), session.surveyor.terrain(request.site.area).water
    outcome: Future[Plan] = Future()

    def work() -> None:
        try:
            outcome.set_result(_buildable_plan(session.game, request, scene, water))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    return outcome


def _buildable_plan(game: Game, request: Request, scene: MapScene, water: set[Tile]) -> Plan:
    """The planner tunnels under anything, but FLE lays an exit only along bare ground."""
    site = request.site
    assert site is not None
    plan = layoutkit.plan_factory(request)
    for attempt in range(1, _ATTEMPTS + 1):
        if not (failures := exit_failures(game, plan.layout.entities, scene, water)):
            return plan
        # An obstacle that is made as thick as a tunnel is long cannot be passed under. Shores stay open elsewhere.
        near = tiles_in(bounds_of([(int(f.x), int(f.y))], 2 * MAX_TUNNEL) for f in failures)
        fixed = {tile for tile, entity in scene.at.items() if not can_lift(game, entity)}
        thin = scene.obstacles.keys() | fixed | (water & near)
        thick = tiles_in((x - 1, y - 1, x + MAX_TUNNEL - 2, y + MAX_TUNNEL - 2) for x, y in thin) - water
        site = site.model_copy(update={"blocked": rects_of(inside(thick | tiles_in(site.blocked), site.area))})
        if attempt < _ATTEMPTS:
            with suppress(NoSolutionError):
                plan = layoutkit.plan_factory(request.changed(site=site, seed=request.seed + attempt))
    return layoutkit.plan_factory(request.changed(max_tunnel=0))
