"""How long heat pipes take to warm."""

from collections.abc import Iterable

from layoutkit.game.pack import Game
from layoutkit.model.layout import Entity

_COLD = 15  # degrees, of whatever is newly built


def seconds_to_warm(game: Game, entities: Iterable[Entity], degrees: float, watts: float) -> float:
    """For so much heat to bring all of these that store any to a temperature."""
    stores = (game.entities[entity.name].heat for entity in entities)
    return sum(heat.joules_per_degree for heat in stores if heat) * (degrees - _COLD) / watts
