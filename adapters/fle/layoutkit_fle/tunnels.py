"""Exits of underground belts.

`place_entity` gives only entrances. On five bare tiles in a row, `connect_entities` lays belt, entrance, nothing, exit
and belt. So each exit is laid that way before the rest is built, and the other three pieces are picked up again.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from layoutkit import Direction, Entity, Game, Rect, Tile
from layoutkit_fle.character import Character
from layoutkit_fle.ground import bounds_of, widened
from layoutkit_fle.report import BuildError, Failure
from layoutkit_fle.session import Session
from layoutkit_fle.sites import refused_shore
from layoutkit_fle.survey import MapScene, spot

MAX_TUNNEL = 4
"""The longest that `connect_entities` itself lays."""
SPARE_PIECES = 4
"""Of belts and of underground belts: FLE wants five in stock for each run."""
_STRAYING = 10  # how far from a run to look for pieces, should the pathfinder leave the straight line
_LIFTABLE_TYPES = ("transport-belt", "pipe", "pipe-to-ground", "electric-pole")


class ExitError(BuildError):
    """FLE would not lay an underground exit, and nothing else of the layout stands yet."""


def run_of(exit_: Entity) -> list[Tile]:
    """The tiles that must be bare while an exit is laid."""
    return [exit_.direction.ahead((exit_.x, exit_.y), distance) for distance in range(-3, 2)]


def in_the_way(game: Game, exit_: Entity, scene: MapScene) -> list[Entity]:
    """What stands on its run, and the belts that would put their load on the run, and so on the exit."""
    run = run_of(exit_)
    beside = ((way, scene.at.get(way.ahead(tile, -1))) for tile in run[:2] for way in Direction)
    feeders = [e for way, e in beside if e and e.name in game.belts and e.direction == way and e.tunnel != "input"]
    return [*(scene.at[tile] for tile in run if tile in scene.at), *feeders]


def belt_of(game: Game, exit_: Entity) -> str:
    return next(name for name, belt in game.belts.items() if belt.underground == exit_.name)


def can_lift(game: Game, entity: Entity) -> bool:
    """Whether it can be picked up and put back with nothing lost."""
    kind = game.entities[entity.name]
    return kind.type in _LIFTABLE_TYPES or (kind.type == "inserter" and kind.energy.source == "electric")


def laying_order(exits: Sequence[Entity]) -> list[Entity]:
    """The order given, but with each exit before those that stand on its run. A ring of such exits is left out."""
    at = {(e.x, e.y): e for e in exits}
    waits_for: dict[Entity, set[Entity]] = {e: set() for e in exits}
    for exit_ in exits:
        for later in {at[tile] for tile in run_of(exit_) if tile in at} - {exit_}:
            waits_for[later].add(exit_)
    order: dict[Entity, None] = {}
    while ready := next((e for e in exits if e not in order and waits_for[e] <= order.keys()), None):
        order[ready] = None
    return list(order)


def exit_failures(game: Game, wanted: Iterable[Entity], scene: MapScene, water: Collection[Tile]) -> list[Failure]:
    """The exits among `wanted` that FLE has no way to lay."""
    spots = {spot(entity): entity for entity in wanted}
    exits = [e for key, e in spots.items() if e.tunnel == "output" and key not in scene.standing]
    orderly = set(laying_order(exits))
    failures = [Failure.of(e, "it is one of a ring of tunnels that pass under each other's exits") for e in exits]
    failures = [failure for e, failure in zip(exits, failures, strict=True) if e not in orderly]
    for exit_ in exits:
        found = [(tile, "water" if tile in water else scene.obstacles.get(tile)) for tile in run_of(exit_)]
        # FLE's client looks round both ends of the run first, and fails on a tunnel of which it sees one end.
        seen = (scene.at[tile] for tile in sorted(widened(run_of(exit_)[::4])) if tile in scene.at)
        near = (*in_the_way(game, exit_, scene), *(entity for entity in seen if entity.tunnel))
        fixed = (e for e in near if spot(e) not in spots and not can_lift(game, e))
        for tile, name in (*found, *(((e.x, e.y), e.name) for e in fixed)):
            if name:
                failures.append(Failure.of(exit_, f"FLE lays an exit only along bare ground, and {tile} has {name}"))
                break
    return failures


@dataclass
class TunnelLayer:
    """Remembers the run under way, so that an interrupted one is cleared up."""

    _area: Rect | None = None
    _exit: Entity | None = None
    _earlier: set[int] = field(default_factory=set)

    def lay(self, session: Session, character: Character, exit_: Entity) -> None:
        run, belt = run_of(exit_), belt_of(session.game, exit_)
        character.approach([Entity(belt, *tile) for tile in run])
        character.sweep(bounds_of(run))
        area = bounds_of(run, _STRAYING)
        scene = session.surveyor.scene(area)
        # FLE's client looks round both ends, and never returns from reading a splitter that holds items.
        near = (scene.at[tile].name for tile in widened((run[0], run[-1])) if tile in scene.at)
        if any(name in session.game.belts and session.game.belts[name].type == "splitter" for name in near):
            raise BuildError("FLE laid no exit.", [Failure.of(exit_, "a splitter stands at an end of its run")])
        self._area, self._exit, self._earlier = area, exit_, {found.unit for found in scene.standing.values()}
        failures: Sequence[Failure] = (Failure.of(exit_, "connect_entities left the straight line"),)
        try:
            for flank in _flanks(session, exit_, scene, belt):
                character.place(flank)
            character.lay_belt(exit_, run[0], run[-1], belt)
        except BuildError as refusal:  # FLE's client may trip over unpaired ends after the pieces are laid
            failures = refusal.failures or failures
        if not self.clear_up(session, character):
            raise BuildError("FLE laid no exit.", failures)

    def clear_up(self, session: Session, character: Character) -> bool:
        """Picks up all that the last run added but its exit, and says whether that stands."""
        if self._area is None or self._exit is None:
            return False
        wanted, laid = (spot(self._exit), self._exit.direction, "output"), False
        for key, found in session.surveyor.scene(self._area).standing.items():
            if (key, found.entity.direction, found.entity.tunnel) == wanted:
                laid = True
            elif found.unit not in self._earlier and found.entity.name in session.game.belts:
                character.pick_up(found.entity)
        self._area = None
        return laid


def _flanks(session: Session, exit_: Entity, scene: MapScene, belt: str) -> list[Entity]:
    """Belts on both sides of the run's end, where the run has neighbours.

    FLE first looks for a path one and a half tiles wide, which would swerve round them. With its goal hemmed in that
    search fails, and the next is one tile wide and goes straight.
    """
    run = run_of(exit_)
    water = session.surveyor.terrain(bounds_of(run, 2)).water
    taken = scene.at.keys() | scene.obstacles.keys() | water
    if widened(run).isdisjoint(taken):
        return []
    sides = exit_.direction.turned(1), exit_.direction.turned(-1)
    flanks = [Entity(belt, *side.ahead(run[-1]), direction=exit_.direction) for side in sides]
    return [flank for flank in flanks if (flank.x, flank.y) not in taken | refused_shore(water)]
