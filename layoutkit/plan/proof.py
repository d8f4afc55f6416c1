"""Exports a layout, and proves from the string alone that it reaches its rates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.entities import grid_shift
from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft, Factory
from layoutkit.model.quantity import figure
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.model.simulation import Simulation
from layoutkit.plan.wording import labelled
from layoutkit.verify.check import check_factory
from layoutkit.verify.simulate import simulate_factory

_READING_TOLERANCE = 0.005


class UnprovenError(NoSolutionError):
    """A layout has a fault, or falls short in the simulator."""


@dataclass(frozen=True, slots=True)
class Proven:
    draft: Draft
    ratios: Ratios
    factory: Factory
    simulation: Simulation


def prove(game: Game, request: Request, ratios: Ratios, draft: Draft, control: Control) -> Proven:
    control.report("Proving the rate of a {} x {} layout".format(*draft.layout.size))
    draft = draft if request.site else draft.shifted(*grid_shift(draft.layout, game)[:2])
    draft = replace(draft, layout=labelled(draft, request, ratios.notes))
    factory = _factory(game, request, draft)
    verdict = check_factory(factory)
    if verdict.faults:
        raise UnprovenError(str(verdict.faults[0]))
    # The proof runs to its end even when the search was stopped: an unproven layout is no result.
    simulation = simulate_factory(factory, Control(report=control.report))
    if reason := shortfall(simulation, request.targets):
        raise UnprovenError(reason)
    return Proven(draft, ratios, factory, simulation)


def shortfall(simulation: Simulation, targets: Mapping[str, float]) -> str | None:
    """Why a simulation does not prove the rates, if it does not."""
    for item, rate in targets.items():
        delivered = simulation.delivered_per_minute.get(item, 0)
        if delivered < rate * (1 - _READING_TOLERANCE):
            return f"it delivers {figure(delivered)} of {figure(rate)} {item} a minute in the simulator"
    return None if simulation.settled else "it reached no steady state in the simulator"


def _factory(game: Game, request: Request, draft: Draft) -> Factory:
    inserters = {*request.inserters, *(e.name for e in draft.layout.entities if e.name in game.inserters)}
    return Factory(
        game=game.name,
        blueprint=write_blueprint(draft.layout, game),
        inputs=draft.inputs,
        outputs=draft.outputs,
        hand_sizes={name: game.hand_size(name, request.capacity_level) for name in sorted(inserters)},
        recipe_productivity=request.recipe_productivity,
        mining_productivity=request.mining_productivity,
        starter=draft.starter,
        site=request.site,
        research=request.research,
        made_in_place={item: rate for item, rate in request.targets.items() if game.items[item].stays},
    )
