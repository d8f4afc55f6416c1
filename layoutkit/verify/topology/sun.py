"""Daylight, and the solar panels and accumulators that live on it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Planet
from layoutkit.model.factory import Factory
from layoutkit.verify.topology.read import Topology

PANEL = "solar-panel"
FULL_LIGHT, TWILIGHT, NIGHT = 0.5, 0.2, 0.1  # shares of a day, which has a dawn and a dusk
MEAN_LIGHT = FULL_LIGHT + TWILIGHT
_HOME = "nauvis"


class SolarField(NamedTuple):
    peak_watts: float
    stored_joules: float
    flow_watts: float  # of its accumulators
    day_seconds: float

    @property
    def steady_watts(self) -> float:
        """The largest load that it carries day and night."""
        if not self.peak_watts:
            return 0
        # A load L draws day * (NIGHT * L + TWILIGHT * L * L / peak) from the accumulators.
        a, b, c = TWILIGHT / self.peak_watts, NIGHT, self.stored_joules / self.day_seconds
        return min(MEAN_LIGHT * self.peak_watts, self.flow_watts, (math.sqrt(b * b + 4 * a * c) - b) / (2 * a))


def planet_of(game: Game, factory: Factory) -> Planet:
    return game.planets.get(factory.planet or _HOME) or next(iter(game.planets.values()))


def modelled_panels(topology: Topology, factory: Factory) -> set[int]:
    """Those of a plant with a stated load, or of a bare solar field. Beside machines, a few panels prove nothing."""
    game, entities = topology.game, topology.layout.entities
    panels = {index for index in topology.power.generators if game.entities[entities[index].name].type == PANEL}
    if not panels or factory.load_watts:
        return panels
    working = {*game.machines, *game.drills, *game.inserters, *game.pumps, *game.generators}
    return set() if factory.site or any(entity.name in working for entity in entities) else panels


def solar_field(topology: Topology, factory: Factory, members: Iterable[int]) -> SolarField:
    """Of these entities, whichever are panels or accumulators."""
    game, planet = topology.game, planet_of(topology.game, factory)
    kinds = [topology.kind(n, game.others) for n in members if topology.layout.entities[n].name in game.others]
    return SolarField(
        planet.sunlight * sum(kind.max_watts for kind in kinds if kind.type == PANEL),
        sum(kind.stored_joules for kind in kinds),
        sum(kind.flow_watts for kind in kinds),
        max(planet.day_ticks, 1) / 60,
    )
