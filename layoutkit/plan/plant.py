"""A power plant: laid out by rule, and proven as any factory is."""

from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.power.plants import power_plant
from layoutkit.spec import FactorySpec


def design_plant(spec: FactorySpec, control: Control) -> Proven:
    draft, planet = power_plant(spec), spec.game.planets[spec.ratios.planet]
    if planet.freezes and any(spec.game.entities[entity.name].heating_watts for entity in draft.layout.entities):
        raise InputError(
            f"This plant would freeze on {planet.name}. Choose the `generator` solar, or another `planet`."
        )
    try:
        return prove(spec, draft, control)
    except UnprovenError as error:
        raise NoSolutionError(
            f"The plant failed its proof ({error}). Plan a share of the power, and build that several times."
        ) from None
