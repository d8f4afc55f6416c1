"""The flow check: a blueprint's faults, and the most that it can deliver."""

from collections.abc import Callable, Iterator

from layoutkit.model.control import Control
from layoutkit.model.factory import Factory, Port
from layoutkit.model.quantity import figure
from layoutkit.model.verdict import Finding, Verdict
from layoutkit.verify.causes import find_causes
from layoutkit.verify.examination import Examination
from layoutkit.verify.faults.balance import BalanceFindings, judge_balance
from layoutkit.verify.faults.chests import chest_faults
from layoutkit.verify.faults.doubts import doubt_notes, unrated_sentence
from layoutkit.verify.faults.heat import heat_faults
from layoutkit.verify.faults.notes import oddities, unmodelled_notes
from layoutkit.verify.faults.power import power_faults
from layoutkit.verify.faults.rates import bottleneck, rate_faults
from layoutkit.verify.faults.standing import grouped, port_faults, standing_faults
from layoutkit.verify.faults.symptoms import symptom_faults
from layoutkit.verify.faults.words import finding, listed
from layoutkit.verify.flow.program import ENDLESS, Flow
from layoutkit.verify.source import Source, examine, pick_page, stated_factories


def check(
    source: Source,
    *,
    game: str | None = None,
    capacity_level: int | None = None,
    belt_stack: int | None = None,
    page: int | None = None,
    planet: str | None = None,
    control: Control | None = None,
    on_page: Callable[[int, Verdict], None] | None = None,
) -> Verdict:
    """Finds the faults of a blueprint, a book or a plan, and the most that it can deliver.

    `source` is a blueprint string, a plan's JSON, the path of either, or a `Plan`. Inputs and outputs that it does
    not declare are inferred. `game` defaults to the plan's, or to the likeliest for the string. Every page of a book
    is checked, unless `page` picks one, counted from 1; `on_page` gets each page's number and verdict as it is done.
    `planet` decides whether things freeze; by default it is the plan's, or the only one that its recipes allow.
    Raises `InputError` for what is not a blueprint, and `TimedOutError` if `control` stops it.
    """
    factories = stated_factories(
        source, game=game, capacity_level=capacity_level, belt_stack=belt_stack, planet=planet, control=control
    )
    if page is not None or len(factories) == 1:
        return check_factory(pick_page(factories, 1 if page is None else page), control)
    pages = []
    for number, factory in enumerate(factories, 1):
        pages.append(check_factory(factory, control))
        if on_page:
            on_page(number, pages[-1])
    return Verdict(
        faults=tuple(_on_page(fault, n) for n, verdict in enumerate(pages, 1) for fault in verdict.faults),
        game=factories[0].game,
        pages=tuple(pages),
    )


def check_factory(factory: Factory, control: Control | None = None) -> Verdict:
    """Reads the blueprint back from its string, and demands each output's stated rate.

    Raises `TimedOutError` if `control` stops it.
    """
    return verdict_of(examine(factory, control))


def verdict_of(seen: Examination) -> Verdict:
    return diagnose(seen)[0]


def diagnose(seen: Examination) -> tuple[Verdict, Examination]:
    """The verdict, and the factory as it would be with each slip undone. Its inferred ports are the likelier ones."""
    faults, mended = _faults(seen)
    balance = BalanceFindings() if faults else judge_balance(seen.spread, seen.factory, seen.control)
    faults += balance.faults
    flow, unrated = seen.flow, seen.unrated
    rates, megawatts = flow_rates(seen, flow), 0 if unrated.power else _tidy(flow.watts / 1e6)
    inputs, outputs = port_rates(seen, flow)
    verdict = Verdict(
        faults=tuple(faults),
        notes=(*_notes(seen, faulty=bool(faults)), *balance.notes),
        balancer=balance.balance,
        max_per_minute=rates,
        made_per_minute={item: _tidy(rate) for item, rate in flow.made.items() if item not in unrated.items},
        megawatts=megawatts,
        bottleneck=bottleneck(flow, seen.topology) if rates or not (unrated.items or unrated.power) else None,
        label=seen.layout.label,
        game=seen.game.name,
        inputs=inputs,
        outputs=outputs,
    )
    return verdict, mended


def port_rates(seen: Examination, flow: Flow) -> tuple[tuple[Port, ...], tuple[Port, ...]]:
    """The inputs and the outputs, each with its rate where that is known."""
    inputs, outputs, unrated = seen.factory.inputs, seen.factory.outputs, seen.unrated
    supplied = [None if port in unrated.inputs else rate for port, rate in zip(inputs, flow.supplied, strict=True)]
    rated = iter(flow.delivered)
    delivered = [None if port.item in unrated.items else next(rated) for port in outputs]
    return _with_rates(inputs, supplied), _with_rates(outputs, delivered)


def _faults(seen: Examination) -> tuple[list[Finding], Examination]:
    """Slips are blamed first. Whatever trouble is left after undoing them is told as it shows."""
    faults = standing_faults(seen.topology, seen.stated) + port_faults(seen.spread, seen.factory)
    if any(fault.kind in ("overlap", "port") for fault in faults):
        return faults, seen  # whatever else is amiss may follow from these
    faults += [*power_faults(seen.topology, seen.factory), *heat_faults(seen.topology)]
    faults += chest_faults(seen.topology, seen.factory)
    slips, mended = find_causes(seen)
    entities = mended.layout.entities
    faults += [
        *slips,
        *(mended.valves.values() if not mended.troubles else ()),
        *symptom_faults(mended.spread, mended.troubles),
        *grouped(
            ("starter", entities[index], f"This needs {item} before any is made. Put some in by hand to start it.")
            for index, item in mended.loops.starters
            if not _may_be_started(mended, index)
        ),
    ]
    return faults or list(rate_faults(seen.flow, seen.rated, seen.topology)), mended


def _may_be_started(seen: Examination, worker: int) -> bool:
    intake, unknowns = seen.spread.network.workers[worker].intake, seen.completed.unknowns
    return intake in unknowns.served or intake in unknowns.fed[False] or intake in unknowns.fed[True]


def _notes(seen: Examination, *, faulty: bool) -> list[Finding]:
    left, top, _, _ = seen.layout.bounds
    ports = {(port.x, port.y) for port in (*seen.factory.inputs, *seen.factory.outputs)}
    assumed = list(seen.completed.assumed)
    if not seen.factory.hand_sizes and any(
        seen.topology.at[limit.tile] in seen.topology.inserters for limit in seen.flow.limits
    ):
        assumed.append("Inserters are taken to have no capacity research. With a higher capacity level they move more.")
    if inside := [f"{port.item} at {(port.x, port.y)}" for port in seen.completed.inside if not faulty]:
        assumed.append(f"These ports lie away from the edge, so make sure that they are meant: {listed(inside)}.")
    if sentence := unrated_sentence(seen.unrated):
        assumed.append(sentence)
    # An oddity may be an effect of a fault, so it is told only once there are none.
    return [
        *(finding("assumed", (left, top), sentence) for sentence in assumed),
        *unmodelled_notes(seen.topology, seen.factory),
        *doubt_notes(seen.doubts),
        *_prospects(seen),
        *(() if faulty else oddities(seen.spread, seen.completed.unknowns, ports)),
    ]


def _prospects(seen: Examination) -> Iterator[Finding]:
    """Many blueprints leave the poles to the player, who still wants to know the rate."""
    rates = flow_rates(seen, seen.flow_if_running) if not seen.topology.power.networks else {}
    if rates and rates != flow_rates(seen, seen.flow):
        shown = listed(f"{figure(rate)} {item}" for item, rate in rates.items())
        yield finding("assumed", seen.layout.bounds[:2], f"With power, it could deliver {shown} a minute.")


def flow_rates(seen: Examination, flow: Flow) -> dict[str, float]:
    counted = seen.spread.network.counted_in_place - seen.unrated.items
    rates = dict.fromkeys(seen.rated.made_in_place, 0.0)
    rates |= {item: rate for item, rate in flow.made.items() if item in counted}
    for port, rate in zip(seen.rated.outputs, flow.delivered, strict=True):
        rates[port.item] = rates.get(port.item, 0) + rate
    return {item: _tidy(rate) for item, rate in rates.items() if _is_bounded(rate)}


def _with_rates(ports: tuple[Port, ...], rates: list[float | None]) -> tuple[Port, ...]:
    known = (_tidy(rate) if rate is not None and _is_bounded(rate) else None for rate in rates)
    return tuple(port.model_copy(update={"per_minute": rate}) for port, rate in zip(ports, known, strict=True))


def _is_bounded(rate: float) -> bool:
    """Nothing limits an input that is also an output."""
    return rate < ENDLESS / 2


def _tidy(rate: float) -> float:
    """Without the solver's rounding."""
    return float(f"{rate:.7g}") if rate > 1e-6 else 0.0


def _on_page(found: Finding, page: int) -> Finding:
    return found.model_copy(update={"message": f"Page {page}: {found.message}"})
