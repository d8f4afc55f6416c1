"""Exports a layout, and proves from the string alone that it reaches its rates."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.platform import PLATFORM
from layoutkit.game.quality import plain, quality_ladder
from layoutkit.lines.margins import crafts_rarely
from layoutkit.lines.upcycling.loop import loop_of
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft, Factory
from layoutkit.model.quantity import figure
from layoutkit.model.ratios import Ratios
from layoutkit.model.scheme import Coupling
from layoutkit.model.simulation import Simulation
from layoutkit.plan.dependence import needs_of, with_needs
from layoutkit.plan.platform import on_foundation
from layoutkit.plan.spoiling import HOUR, TRIALS, as_measured, can_be_rationed, phases, rationed
from layoutkit.plan.wording import labelled
from layoutkit.rules.geometry import at_origin, grid_shift
from layoutkit.rules.roboports import with_roboports
from layoutkit.spec import FactorySpec
from layoutkit.verify.check import verdict_of
from layoutkit.verify.copies import copies_simulated
from layoutkit.verify.examination import Examination
from layoutkit.verify.faults.spoiling import SPOILING
from layoutkit.verify.sim.filling import fill_chests
from layoutkit.verify.simulate import Phase, simulate_factory, simulate_layout, simulate_phases
from layoutkit.verify.source import examine
from layoutkit.verify.stand_in import game_of

_READING_TOLERANCE = 0.005


class UnprovenError(NoSolutionError):
    """A layout has a fault, or falls short in the simulator."""

    cost = 0.0  # of the proof, out of the retry budget


class UnsettledError(UnprovenError):
    """The simulator did all the work that it may, and found no steady state."""

    cost = 12.0


@dataclass(frozen=True, slots=True)
class Proven:
    draft: Draft
    ratios: Ratios
    factory: Factory
    simulation: Simulation


def prove(spec: FactorySpec, draft: Draft, control: Control, couplings: Sequence[Coupling] = ()) -> Proven:
    draft = with_roboports(spec.catalogue, draft) if spec.mall and spec.mall.robots else draft
    control.report("Proving the rate of a {} x {} layout".format(*draft.layout.size))
    if spec.ratios.planet == PLATFORM:
        draft = on_foundation(draft, spec.game)
        draft = draft if spec.on_map else at_origin(draft)
    draft = draft if spec.on_map else draft.shifted(*grid_shift(draft.layout, spec.game)[:2])
    draft, factory = _exported(spec, draft)
    try:
        if spec.ratios.perishables:
            _require_no_fault(examine(factory, control.for_proof()))
            trials = zip(simulate_phases(factory, control.for_proof(), phases(spec, factory)), TRIALS, strict=False)
            runs = [_passed(spec, run, control, when) for run, when in trials]
            simulation, (draft, factory) = runs[0], _exported(spec, as_measured(spec, draft, runs))
            _require_supply(spec, factory)
            if can_be_rationed(spec):
                run = simulate_factory(factory, control.for_proof(), phases=rationed(spec, factory))
                _passed(spec, run, control, "fed at its stated rates, ")
        else:
            simulation = _passed(spec, _checked_and_run(factory, control), control)
        if loop_of(spec.game, spec.ratios):
            blocked = simulate_factory(factory, control.for_proof(), phases=[Phase(HOUR, factory.outputs), Phase()])
            _passed(spec, blocked, control, TRIALS[1])
        if (crafts_rarely(spec.ratios) or spec.ratios.perishables) and not (spec.mall or spec.load_watts):
            _prove_with_research(spec, factory, control)
        if needs := needs_of(factory, couplings, control):
            draft, factory = _exported(spec, with_needs(draft, needs))  # only its words change
    except TimedOutError:
        raise TimedOutError("Time ran out while a layout was being proven. Allow more time.") from None
    return Proven(draft, spec.ratios, factory, simulation)


def prove_districts(spec: FactorySpec, draft: Draft, district: Proven, control: Control) -> Proven:
    """For copies of a proven district. The whole is checked, and is simulated unless it is shown to be just those."""
    control.report("Checking all of a {} x {} layout".format(*draft.layout.size))
    draft, factory = _exported(spec, draft)
    seen = examine(factory, control.for_proof())
    _require_no_fault(seen)
    run = copies_simulated(factory, seen.layout, district.factory, district.simulation, control.for_proof())
    return Proven(draft, spec.ratios, factory, _passed(spec, run, control)) if run else prove(spec, draft, control)


def _checked_and_run(factory: Factory, control: Control) -> Simulation:
    """The simulator leaves Python free, so the flow check goes on beside it."""
    seen, running = examine(factory, control.for_proof()), control.for_proof()
    with ThreadPoolExecutor(1) as pool:
        checking = pool.submit(_require_no_fault, seen)
        checking.add_done_callback(lambda done: running.cancel.set() if done.exception() else None)
        try:
            return (fill_chests if factory.stock else simulate_layout)(factory, seen.layout, game_of(factory), running)
        finally:
            checking.result()


def _require_no_fault(seen: Examination) -> None:
    verdict = verdict_of(seen)
    if faults := (*verdict.faults, *(note for note in verdict.notes if note.kind == SPOILING)):
        raise UnprovenError(str(faults[0]))


def _passed(spec: FactorySpec, simulation: Simulation, control: Control, when: str = "") -> Simulation:
    if not simulation.settled:
        control.for_proof().check()  # one that was cut short disproves nothing
    if reason := shortfall(simulation, spec.item_targets):
        raise (UnprovenError if simulation.settled or simulation.hatched else UnsettledError)(when + reason)
    return simulation


def _require_supply(spec: FactorySpec, factory: Factory) -> None:
    for item, limit in spec.production.supply.items():
        taken = sum(port.per_minute or 0 for port in factory.inputs if port.item == item)
        if taken > float(limit) * (1 + _READING_TOLERANCE):
            raise InfeasibleError(
                f"With what spoils and what is burnt, this factory takes {figure(taken)}/min of {item} "
                f"(supplied: {figure(float(limit))}). Supply more, or ask for a lower rate.",
                (item,),
            )


def _prove_with_research(spec: FactorySpec, factory: Factory, control: Control) -> None:
    """Larger hands make larger bursts, which can slow a target that is seldom crafted, and larger stocks, which age."""
    hands = {name: spec.game.hand_size(name, len(spec.game.hand_bonuses) - 1) for name in factory.hand_sizes}
    if hands != factory.hand_sizes:
        simulation = simulate_factory(factory.model_copy(update={"hand_sizes": hands}), control.for_proof())
        if (simulation.settled or simulation.hatched) and (reason := shortfall(simulation, spec.item_targets)):
            raise UnprovenError(f"with all inserter research, {reason}")


def shortfall(simulation: Simulation, targets: Mapping[str, float]) -> str | None:
    """Why a simulation does not prove the rates, if it does not."""
    if simulation.hatched:
        return f"{' and '.join(simulation.hatched)} hatches in the simulator"
    if simulation.chests:
        return simulation.failure
    for item, rate in targets.items():
        delivered = simulation.delivered_per_minute.get(item, 0)
        if delivered < rate * (1 - _READING_TOLERANCE):
            return f"it delivers {figure(delivered)} of {figure(rate)} {item} a minute in the simulator"
    if simulation.load and not simulation.load.holds:
        return f"{simulation.load} in the simulator"
    return None if simulation.settled else "it reached no steady state in the simulator"


def _exported(spec: FactorySpec, draft: Draft) -> tuple[Draft, Factory]:
    draft = replace(draft, layout=labelled(draft, spec))
    game, catalogue, production = spec.game, spec.catalogue, spec.production
    inserters = {*catalogue.inserters, *(e.name for e in draft.layout.entities if e.name in game.inserters)}
    return draft, Factory(
        game=game.name,
        blueprint=write_blueprint(draft.layout, game),
        inputs=draft.inputs,
        outputs=draft.outputs,
        hand_sizes={plain(name): game.hand_size(name, catalogue.capacity_level) for name in sorted(inserters)},
        belt_stack=catalogue.belt_stack,
        recipe_productivity=dict(production.recipe_productivity),
        mining_productivity=spec.mining_productivity,
        max_quality=None if production.max_quality == quality_ladder(game)[-1] else production.max_quality,
        starter=draft.starter,
        site=spec.site,
        tiling=spec.tiling,
        stock=dict(spec.mall.stock) if spec.mall else {},
        pinned=bool(spec.frame.pins),
        research=spec.research,
        made_in_place={item: rate for item, rate in spec.item_targets.items() if game.items[item].stays},
        load_watts=spec.load_watts,
        planet=spec.ratios.planet,
        heat_ports=draft.heat_ports,
    )
