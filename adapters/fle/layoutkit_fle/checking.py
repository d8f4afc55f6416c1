"""The flow check, applied to what stands on the live map."""

import layoutkit
from layoutkit import Factory, InputError, Rect, Site, Verdict, read_blueprint, write_blueprint
from layoutkit_fle.ground import bounds_of, rects_of, tiles_of
from layoutkit_fle.session import Session
from layoutkit_fle.sites import checked_area, sight
from layoutkit_fle.survey import MapScene

_MINING_REACH = 3  # past a drill's own tiles


def live_check(session: Session, plan: Factory | None, area: Rect | None) -> Verdict:
    surveyor, game = session.surveyor, session.game
    tiles = tiles_of(read_blueprint(plan.blueprint, game).entities) if plan else set()
    area = bounds_of(tiles) if plan else checked_area(sight(surveyor) if area is None else area)
    standing = surveyor.scene(area).standing
    scene = MapScene({key: s for key, s in standing.items() if not plan or not tiles.isdisjoint(s.entity.tiles())}, {})
    if not scene.standing:
        raise InputError(f"Nothing to check stands in {list(area)}. Build first, or give another area.")
    ground = bounds_of(scene.at, _MINING_REACH)
    terrain, research = surveyor.terrain(ground), surveyor.research()
    is_fed_power = plan is not None and (plan.site is None or plan.site.power == "external")
    site = Site(
        area=ground,
        resources=terrain.resources,
        water=rects_of(terrain.water),
        power="external" if is_fed_power else "steam",
    )
    live = Factory(
        blueprint=write_blueprint(scene.layout(game), game),
        site=site,
        hand_sizes=research.hand_sizes(game),
        mining_productivity=research.mining_productivity,
    )
    ports = {"inputs": plan.inputs, "outputs": plan.outputs, "starter": plan.starter} if plan else {}
    return layoutkit.check(live.model_copy(update=ports))
