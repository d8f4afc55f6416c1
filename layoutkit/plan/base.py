"""The base on a site, run with and without what is added to it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from layoutkit.blueprint.read import read_blueprint
from layoutkit.model.base import BaseReport
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft, Factory, Port
from layoutkit.model.layout import Layout
from layoutkit.model.quantity import figure
from layoutkit.model.simulation import Simulation
from layoutkit.plan.proof import Proven, shortfall
from layoutkit.plan.wording import port_places
from layoutkit.site.base import built_over
from layoutkit.verify.base.contact import stray_contacts
from layoutkit.verify.base.reading import RunningBase
from layoutkit.verify.simulate import Phase, simulate_layout
from layoutkit.verify.stand_in import game_of

_KEPT_SHARE = 0.985  # of a rate, which allows for the errors of two readings
_FULL_POWER = 0.995


class OverloadError(NoSolutionError):
    """The base cannot spare what the factory takes. No other arrangement of it would help."""


class PowerShortError(OverloadError):
    """What it cannot spare is power."""


@dataclass(frozen=True, slots=True)
class Outcome:
    simulation: Simulation
    standing: dict[str, float]  # what the base's own outputs get
    added: dict[str, float]  # and the new ones


@dataclass(frozen=True)
class BaseTrial:
    base: RunningBase
    drawn: Set[str]  # of these, stores and open ends may get less
    control: Control

    @cached_property
    def before(self) -> Outcome:
        return self.run(Draft(Layout(())))

    def run(self, added: Draft, held: Sequence[Port] = ()) -> Outcome:
        """The base feeds the inputs that join it. Outputs are drained where they stand."""
        old, game = self.base.factory, game_of(self.base.factory)
        whole, _ = built_over(game, self.base.layout, added.layout)
        # An end that the new belts go on from is an end no more.
        extended = {port.joins for port in added.inputs if port.joins != (port.x, port.y)}
        ends = tuple(port for port in old.outputs if (port.x, port.y) not in extended)
        factory = old.model_copy(
            update={
                "inputs": (*old.inputs, *(port for port in added.inputs if not port.joins)),
                "outputs": (*ends, *added.outputs),
                "starter": (*old.starter, *added.starter),
            }
        )
        control = self.control.for_proof()
        simulation = simulate_layout(factory, whole, game, control, phases=[Phase(held=tuple(held))])
        if not simulation.settled and control.stopped:
            raise TimedOutError("Time ran out while the base was being simulated. Allow more time.")
        in_place = {item: rate for item, rate in simulation.delivered_per_minute.items() if game.items[item].stays}
        standing, own = _totals(simulation.outputs[: len(ends)]), _totals(simulation.outputs[len(ends) :])
        if not added.layout.entities:
            return Outcome(simulation, standing | in_place, own)
        shared = {item: min(rate, self.before.standing.get(item, 0)) for item, rate in in_place.items()}
        return Outcome(simulation, standing | shared, own | {item: in_place[item] - shared[item] for item in shared})

    def harm(self, outcome: Outcome) -> str | None:
        """What the base makes less of, if anything."""
        for item, rate in self.before.standing.items():
            if item not in self.drawn and (left := outcome.standing.get(item, 0)) < _KEPT_SHARE * rate:
                return f"the base's {item} falls from {figure(rate)} to {figure(left)} a minute in the simulator"
        return None if outcome.simulation.settled else "the base reaches no steady state in the simulator"

    def prove(self, proven: Proven, targets: Mapping[str, float]) -> Proven:
        """For a factory that is proven by itself, read back from its string. Raises NoSolutionError."""
        self.control.report("Proving the factory together with the base")
        factory, game = proven.factory, game_of(self.base.factory)
        added = Draft(read_blueprint(factory.blueprint, game), factory.inputs, factory.outputs, factory.starter)
        whole, removed = built_over(game, self.base.layout, added.layout)
        first_new = len(whole.entities) - len(added.layout.entities)
        for contact in stray_contacts(self.base.layout, whole, first_new, (*added.inputs, *added.outputs), game):
            raise NoSolutionError(contact)
        outcome = self.run(added)
        own = outcome.simulation.model_copy(update={"delivered_per_minute": outcome.added})
        self._require(outcome, shortfall(own, targets) or self.harm(outcome))
        notes = list(_assumptions(self.base.factory, has_poles=bool(self.base.mains)))
        if joining := {port.item for port in added.outputs if port.joins}:
            outcome = self.run(replace(added, outputs=tuple(port for port in added.outputs if not port.joins)))
            self._require(outcome, self.harm(outcome))
            notes += self._backed_up(outcome, {item: targets.get(item, 0) for item in sorted(joining)})
        poles = ((whole.entities[w.b], whole.entities[w.a]) for w in whole.wires if w.a < first_new <= w.b)
        report = BaseReport(
            before=self.before.standing,
            after=outcome.standing,
            wires=tuple(((new.x, new.y), (old.x, old.y)) for new, old in poles),
            warmup_seconds=outcome.simulation.warmup_seconds,
            notes=tuple(notes),
        )
        return replace(proven, factory=factory.model_copy(update={"removed": removed, "base": report}))

    def _require(self, outcome: Outcome, setback: str | None) -> None:
        if setback and (share := outcome.simulation.power_satisfaction) < _FULL_POWER:
            raise PowerShortError(
                f"With the factory, the base's engines meet {share:.0%} of the demand, and {setback}. Add engines and "
                "fuel, lower the rate, or leave out `power` on a site with fuel and water, to have them planned."
            )
        if setback:
            raise OverloadError(
                f"The factory works alone, but with the base {setback}. Make more of its inputs first, pin other "
                "lines in `port_tiles`, or lower the rate."
            )

    def _backed_up(self, outcome: Outcome, joining: dict[str, float]) -> Iterable[str]:
        for item, rate in joining.items():
            before, after = (each.simulation.produced_per_minute.get(item, 0) for each in (self.before, outcome))
            if after - before < _KEPT_SHARE * rate:
                yield f"The base takes only {figure(max(after - before, 0))} more {item} a minute; the rest backs up."


def _assumptions(base: Factory, *, has_poles: bool) -> Iterable[str]:
    if base.inputs:
        yield f"These are taken to be kept full from outside: {'; '.join(port_places(base.inputs))}."
    if has_poles and base.site and base.site.power == "external":
        yield "The base is taken to have power to spare, as not all of it comes from boilers that are fed by belt."


def _totals(ports: Iterable[Port]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for port in ports:
        totals[port.item] += port.per_minute or 0
    return dict(totals)
