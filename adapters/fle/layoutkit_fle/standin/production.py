"""The stand-in's production: the simulator, running what was really placed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from layoutkit import Entity, Factory, Game, Simulator, Site
from layoutkit_fle.survey import Surveyor, spot

Part = Literal["fuel", "input", "output", "stock"]

_QUIET_SECONDS = 5
_STATUS = {"idle": "normal", "output-full": "full_output"}


class Production:
    """After a change the factory stands still until the map has been left alone for a few game seconds.

    Then a new simulation takes over from the old. Entities are named by the game's unit numbers.
    """

    def __init__(self, game: Game, site: Site, surveyor: Surveyor, count: Callable[[str, float], None]) -> None:
        self._game, self._site, self._surveyor, self._count = game, site, surveyor, count
        self._simulator: Simulator | None = None
        self._simulated: dict[int, Entity] = {}
        self._waiting: dict[tuple[int, Part], Counter[str]] = {}  # in entities that are newer than the simulation
        self._counted: dict[str, float] = {}
        self._quiet: float | None = None  # seconds since a change that is not simulated yet
        self._owed = 0.0  # seconds that are simulated only when someone looks

    def changed(self) -> None:
        self._quiet = 0

    def pass_time(self, seconds: float) -> None:
        if self._quiet is not None:
            self._quiet += seconds
            if self._quiet < _QUIET_SECONDS:
                return
            seconds, self._quiet = self._quiet, None
            self._restart()
        self._owed += seconds

    def catch_up(self) -> None:
        seconds, self._owed = self._owed, 0
        if self._simulator and seconds:
            self._simulator.advance(seconds)
            before, self._counted = self._counted, self._simulator.produced
            for item, total in self._counted.items():
                if total > before.get(item, 0):
                    self._count(item, total - before.get(item, 0))

    def contents(self, unit: int, part: Part) -> dict[str, float]:
        if found := self._find(unit):
            return found[0].contents(found[1], part)
        return dict(+self._waiting.get((unit, part), Counter()))

    def status(self, unit: int) -> str:
        status = found[0].status(found[1]) if (found := self._find(unit)) else "idle"
        return _STATUS.get(status, status.replace("-", "_"))

    def put(self, unit: int, part: Part, item: str, count: int) -> float:
        if found := self._find(unit):
            return found[0].put(found[1], item, count)
        self._waiting.setdefault((unit, part), Counter())[item] += count
        return count

    def take(self, unit: int, part: Part, item: str, count: int) -> float:
        if found := self._find(unit):
            return found[0].take(found[1], item, count, part)
        return -self.put(unit, part, item, -count)

    def _find(self, unit: int) -> tuple[Simulator, tuple[int, int]] | None:
        if self._simulator is None or (entity := self._simulated.get(unit)) is None:
            return None
        self.catch_up()
        return self._simulator, (entity.x, entity.y)

    def _restart(self) -> None:
        self.catch_up()
        scene, research = self._surveyor.scene(self._site.area), self._surveyor.research()
        standing = {found.unit: found.entity for found in scene.standing.values()}
        earlier, self._simulator = self._simulator, None
        if standing:
            factory = Factory(
                game=self._game.name,
                blueprint="",
                site=self._site.model_copy(update={"power": "steam"}),
                hand_sizes=research.hand_sizes(self._game),
                mining_productivity=research.mining_productivity,
            )
            layout = scene.layout(self._game)
            entities = tuple(replace(e, recipe=None) if e.recipe in research.locked else e for e in layout.entities)
            self._simulator = Simulator(factory, replace(layout, entities=entities))
        if earlier and self._simulator and not standing.keys().isdisjoint(self._simulated):
            for unit, entity in self._simulated.items():
                if unit not in standing and spot(entity) in scene.standing:  # its successor starts empty
                    for item, amount in earlier.contents((entity.x, entity.y)).items():
                        earlier.take((entity.x, entity.y), item, amount)
            self._simulator.adopt(earlier)
        self._simulated, self._counted = standing, {}
        waiting, self._waiting = self._waiting, {}
        for (unit, part), counts in waiting.items():
            for item, count in counts.items() if unit in standing else ():
                self.put(unit, part, item, count)
