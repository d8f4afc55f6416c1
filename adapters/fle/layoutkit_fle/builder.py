"""Puts a layout on the map. Each call starts from what stands, so that it may stop anywhere and be called again."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NoReturn

from layoutkit import Charge, Entity, Layout, Rect, Tile, walking_order, walking_stops
from layoutkit_fle.character import Character, has_facing
from layoutkit_fle.ground import bounds_of, tiles_of, widened
from layoutkit_fle.inspection import beyond_fle, difference, obstructions, partners, read_back
from layoutkit_fle.materials import shopping
from layoutkit_fle.report import BuildError, Failure
from layoutkit_fle.session import Session
from layoutkit_fle.survey import MapScene, spot
from layoutkit_fle.tunnels import (
    SPARE_PIECES,
    ExitError,
    TunnelLayer,
    belt_of,
    exit_failures,
    in_the_way,
    laying_order,
    run_of,
)
from layoutkit_fle.workshop import Camp, Workshop

_RAW_A_BATCH = 900  # plates and the like that are carried at a time
_MOST_FAILURES = 20
_SOURCE_TYPES = ("mining-drill", "offshore-pump")


@dataclass
class BuildJob:
    """A layout to build, and what is remembered of it between steps."""

    layout: Layout
    starter: tuple[Charge, ...] = ()
    removed: tuple[Entity, ...] = ()  # standing belts that make way for splitters
    inlets: tuple[Tile, ...] = ()  # where standing lines feed it
    wires: tuple[tuple[Tile, Tile], ...] = ()  # from its poles to standing ones
    camp: Camp = field(default_factory=Camp)
    tunnels: TunnelLayer = field(default_factory=TunnelLayer)
    lifted: list[Entity] = field(default_factory=list)  # other entities that made way for an exit, to be put back
    charged: set[tuple[int, str]] = field(default_factory=set)  # a unit and the item that it got
    abandoned: bool = False  # an exit could not be laid, so a layout without tunnels should take its place

    @property
    def area(self) -> Rect:
        return bounds_of(tiles_of(self.layout.entities).union(*self.wires), 4)


class Builder:
    def __init__(self, session: Session, job: BuildJob) -> None:
        self._session, self._game, self._job = session, session.game, job
        self._failures: list[Failure] = []
        self.character = Character(session)

    def missing(self, scene: MapScene | None = None) -> list[Entity]:
        scene = scene or self._scene()
        replaced = set(map(spot, self._job.removed))
        wanted = (*self._job.layout.entities, *(e for e in self._job.lifted if spot(e) not in replaced))
        return [e for e in wanted if difference(self._game, e, scene)]

    def bill(self) -> Counter[str]:
        """What is still to be taken from the inventory."""
        return _bill_of([self.missing()])

    def check_ground(self) -> None:
        """Refuses, before anything is placed, what is bound to fail."""
        if failures := beyond_fle(self._game, self._job.layout):
            raise BuildError("FLE's tools cannot build this plan.", failures)
        if self._session.surveyor.state().paused:
            raise BuildError("The game is paused, so the character cannot walk. Call instance.unpause() first.")
        self._job.tunnels.clear_up(self._session, self.character)
        scene, water = self._scene(), self._session.surveyor.terrain(self._job.area).water
        entities = self._job.layout.entities
        ours = set(map(spot, (*entities, *self._job.removed)))
        failures = obstructions(self._game, self.missing(scene), scene, water, ours)
        if failures := failures or exit_failures(self._game, entities, scene, water):
            raise BuildError("The ground is not clear. Clear it, or plan again.", failures)

    def build(self) -> None:
        """Returns once everything stands, was read back and holds its starter charge."""
        self._job.abandoned = False
        entities = self._job.layout.entities
        runs = {tile for entity in entities if entity.tunnel == "output" for tile in run_of(entity)}
        scene = self._scene()
        self.character.keep_off = tiles_of(entities) | scene.at.keys() | scene.obstacles.keys()
        reserved = widened(tiles_of(entities) | runs)
        workshop = Workshop(self._session, self.character, self._job.camp, self.bill(), reserved)
        self._clear_the_way()
        self._lay_exits(workshop)
        for phase in self._phases(self.missing()):
            self._place(phase, workshop)
        if failures := self._failures or read_back(self._game, self._job.layout, self._job.wires, self._scene()):
            raise BuildError(f"{len(failures)} entities failed. Mend the cause and call again.", failures)
        self._job.lifted.clear()
        workshop.close()
        self._charge(workshop)

    def withdraw(self) -> None:
        """Takes down all of an abandoned job, and forgets it."""
        self.dismantle()
        Workshop(self._session, self.character, self._job.camp, {}, set()).close()
        jobs = self._session.memory(BuildJob)
        del jobs[next(key for key, job in jobs.items() if job is self._job)]

    def dismantle(self) -> None:
        standing = self._scene().standing
        left = [entity for entity in self._job.layout.entities if spot(entity) in standing]
        # These go first, or they would drop items on the ground.
        droppers = {
            entity for entity in left if entity.name in self._game.drills or entity.name in self._game.inserters
        }
        for is_dropper in (True, False):
            for stop in walking_stops([e for e in left if (e in droppers) == is_dropper], self.character.position):
                self._session.checkpoint("taking down the first stage")
                self.character.approach(stop)
                for entity in stop:
                    self.character.pick_up(entity)

    def _scene(self) -> MapScene:
        return self._session.surveyor.scene(self._job.area)

    def _clear_the_way(self) -> None:
        """Picks up the plan's entities that stand wrongly, and whatever stands on the run of a missing exit."""
        while True:
            scene = self._scene()
            missing = self.missing(scene)
            wrong = {scene.standing[spot(e)].entity for e in missing if spot(e) in scene.standing}
            wrong |= {other for e in missing if e.tunnel == "output" for other in in_the_way(self._game, e, scene)}
            if not wrong:
                return
            known = set(map(spot, (*self._job.layout.entities, *self._job.lifted)))
            for entity in walking_order(sorted(wrong, key=spot), self.character.position):
                self._session.checkpoint("clearing the way")
                if spot(entity) not in known:
                    self._job.lifted.append(entity)
                self.character.pick_up(entity)

    def _lay_exits(self, workshop: Workshop) -> None:
        exits = laying_order(
            walking_order([e for e in self.missing() if e.tunnel == "output"], self.character.position)
        )
        for batch in self._batches([[exit_] for exit_ in exits]):
            names = Counter(stop[0].name for stop in batch)
            spare = {name: SPARE_PIECES for stop in batch for name in (stop[0].name, belt_of(self._game, stop[0]))}
            workshop.supply(names + Counter(spare))
            for (exit_,) in batch:
                self._attempt(exit_, lambda e: self._job.tunnels.lay(self._session, self.character, e))
                if self._failures:  # whatever is built now would stand on its run
                    self._give_up(workshop)

    def _give_up(self, workshop: Workshop) -> NoReturn:
        scene = self._scene()
        self._place([e for e in self._job.lifted if scene.at.keys().isdisjoint(e.tiles())], workshop)
        if any(entity.tunnel != "output" for entity in set(self._job.layout.entities) - set(self.missing())):
            raise BuildError("An underground exit could not be laid. Call again, or lay it yourself.", self._failures)
        self._job.abandoned = True
        raise ExitError(
            "An underground exit could not be laid. Ask plan_factory again, which now gives a plan without "
            "underground belts, or design with max_tunnel=0.",
            self._failures,
        )

    def _phases(self, missing: Sequence[Entity]) -> list[list[Entity]]:
        """Machines get their fluid ports before pipes come near, and nothing flows until its whole way is built."""
        phases: list[list[Entity]] = [[], [], []]
        for entity in missing:
            kind = self._game.entities[entity.name]
            is_piped_machine = (
                entity.name in self._game.machines and kind.fluid_boxes and has_facing(self._game, entity)
            )
            is_source = kind.type in _SOURCE_TYPES or not set(self._job.inlets).isdisjoint(entity.tiles())
            phases[0 if is_piped_machine else 2 if is_source else 1].append(entity)
        return phases

    def _place(self, entities: Sequence[Entity], workshop: Workshop) -> None:
        # The game refuses to join two fluids, as a pipe tunnel with one end missing might.
        other_end = partners(self._game, [entity for entity in entities if not entity.tunnel])
        stops, taken = [], set[Entity]()
        for stop in walking_stops(entities, self.character.position):
            paired = [e for entity in stop for e in (entity, other_end.get(entity, entity))]
            stops.append([e for e in dict.fromkeys(paired) if e not in taken])
            taken.update(paired)
        for batch in self._batches([stop for stop in stops if stop]):
            workshop.supply(_bill_of(batch))
            for stop in batch:
                self._session.checkpoint("placing entities")
                self.character.approach(stop)
                for entity in stop:
                    self._attempt(entity, self._put)

    def _put(self, entity: Entity) -> None:
        """A belt is cut only now, so that what it feeds runs on until its splitter is at hand."""
        for old in self._job.removed:
            if (old.x, old.y) in entity.tiles() and spot(old) in self._session.surveyor.scene(old.bounds).standing:
                self.character.pick_up(old)
        self.character.place(entity)

    def _batches(self, stops: Sequence[list[Entity]]) -> Iterator[Sequence[list[Entity]]]:
        """The stops that the stock covers, or else as many as the character can carry the makings of."""
        while stops:
            # Plates and parts are not counted, or a batch would grow each time that its crafting is interrupted.
            stock = Counter({item: n for item, n in self.character.stock().items() if item in self._game.entities})
            bills = list(accumulate(_bill_of([stop]) for stop in stops))
            raw = [shopping(self._game, bill, stock).raw.total() for bill in bills]
            count = bisect_right(raw, 0) or bisect_right(raw, _RAW_A_BATCH) or 1
            yield stops[:count]
            stops = stops[count:]

    def _attempt(self, entity: Entity, action: Callable[[Entity], None]) -> None:
        self._session.checkpoint("placing entities")
        try:
            action(entity)
        except BuildError as error:
            self._failures += error.failures or [Failure.of(entity, str(error))]
            if len(self._failures) >= _MOST_FAILURES:
                raise BuildError("Building stopped, as too much fails.", self._failures) from None

    def _charge(self, workshop: Workshop) -> None:
        scene, due = self._scene(), dict[Entity, Counter[str]]()
        for charge in self._job.starter:
            entity = scene.at[charge.x, charge.y]
            if (scene.standing[spot(entity)].unit, charge.item) not in self._job.charged:
                due.setdefault(entity, Counter())[charge.item] += math.ceil(charge.amount)
        workshop.supply(sum(due.values(), Counter()))
        # No checkpoint: the first fuel must not burn away between two steps.
        for entity in walking_order(list(due), self.character.position):
            held = self.character.contents(entity, ["fuel"])
            for item, count in due[entity].items():
                self.character.give(entity, item, count - held[item])
                self._job.charged.add((scene.standing[spot(entity)].unit, item))


def _bill_of(stops: Sequence[Sequence[Entity]]) -> Counter[str]:
    return Counter(entity.name for stop in stops for entity in stop)
