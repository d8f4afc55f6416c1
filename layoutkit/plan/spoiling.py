"""The proof of a factory in which things spoil, and the figures that only its simulation can give."""

import math
from dataclasses import replace

from layoutkit.blueprint.marker import port_marker
from layoutkit.game.pack import Game
from layoutkit.game.spoiling import hatching
from layoutkit.lines.margins import crafts_rarely
from layoutkit.model.factory import Draft, Factory, Port
from layoutkit.model.layout import Entity
from layoutkit.model.quantity import summed
from layoutkit.model.ratios import Ratios
from layoutkit.model.simulation import Simulation
from layoutkit.spec import FactorySpec
from layoutkit.verify.simulate import Phase

HOUR = 3600  # seconds
_BEYOND = 1.1  # times the longest spoil time
_BLOCK_WITH_EGGS = 2.5 * HOUR  # their machines may go on for long on what lies on their belts
_SPARE = 1.01  # times what an input gave, which varies as things spoil in waves
_LEAST_RATE = 0.01  # a minute, that a port states

TRIALS = ("", "after an hour of blocked outputs, ", "after all that stood still has spoiled, ", "at its stated rates, ")
"""The steady states of `phases`, as the start of a sentence."""


def phases(spec: FactorySpec, factory: Factory) -> list[Phase]:
    longest = 60 * max(spec.game.items[item].spoil_minutes for item in spec.ratios.perishables)
    least = _BLOCK_WITH_EGGS if hatching(spec.game, spec.ratios.perishables) else HOUR
    blocks = (Phase(seconds, factory.outputs) for seconds in (HOUR, max(least, _BEYOND * longest)))
    drawn = Phase(held=tuple(port for port in factory.outputs if port.item in spec.item_targets))
    return [Phase(), *(phase for block in blocks for phase in (block, Phase())), *[drawn] * can_be_rationed(spec)]


def can_be_rationed(spec: FactorySpec) -> bool:
    """A target that is seldom crafted comes in lumps, which a port that is held to its rate cannot be read through."""
    return not crafts_rarely(spec.ratios)


def rationed(spec: FactorySpec, factory: Factory) -> list[Phase]:
    """From its starter, with no more coming in or going out than the ports state."""
    return [Phase(held=(*factory.inputs, *(port for port in factory.outputs if port.item in spec.item_targets)))]


def as_measured(spec: FactorySpec, draft: Draft, runs: list[Simulation]) -> Draft:
    """The inputs state what they gave in the last run, less any overrun, and the outputs the least freshness of any."""
    game, delivered = spec.game, runs[-1].delivered_per_minute
    overrun = max(min(delivered[item] / rate for item, rate in spec.item_targets.items()) - 1, 0)

    def stated(planned: Port, taken: Port) -> float:
        if game.items[planned.item].hatches:
            return planned.per_minute or 0
        return max(_SPARE * ((taken.per_minute or 0) - overrun * (planned.per_minute or 0)), _LEAST_RATE)

    inputs = tuple(
        port.model_copy(update={"per_minute": stated(port, taken)})
        for port, taken in zip(draft.inputs, runs[-1].inputs, strict=True)
    )
    freshness = {item: min(run.freshness.get(item, 1) for run in runs) for item in runs[0].freshness}
    outputs = tuple(
        port.model_copy(update={"freshness": math.floor(100 * freshness[port.item]) / 100})
        if port.item in freshness
        else port
        for port in draft.outputs
    )
    entities = tuple(_marked(game, entity, inputs, outputs) for entity in draft.layout.entities)
    return replace(draft, layout=replace(draft.layout, entities=entities), inputs=inputs, outputs=outputs)


def overdraw(ratios: Ratios, factory: Factory) -> float:
    """The most that the ports of any input state, in times what the ratios say."""
    stated = summed({port.item: port.per_minute or 0} for port in factory.inputs)
    return max((stated.get(item, 0) / float(rate) for item, rate in ratios.inputs.items()), default=1)


def _marked(game: Game, entity: Entity, inputs: tuple[Port, ...], outputs: tuple[Port, ...]) -> Entity:
    own = (port for port in (*inputs, *outputs) if entity.marker and port.item == entity.marker[0])
    port = min(own, key=lambda port: abs(port.x - entity.x) + abs(port.y - entity.y), default=None)
    return port_marker(game, port, (entity.x, entity.y)) if port else entity
