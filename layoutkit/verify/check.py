"""The flow check: a blueprint's faults, and the most that it can deliver."""

from collections.abc import Iterator

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.load import load_game
from layoutkit.model.factory import Factory, Port
from layoutkit.model.quantity import figure
from layoutkit.model.verdict import Finding, Verdict
from layoutkit.verify.causes import find_causes
from layoutkit.verify.examination import Examination
from layoutkit.verify.faults.balance import balance_notes
from layoutkit.verify.faults.notes import oddities, unmodelled_notes
from layoutkit.verify.faults.power import power_faults
from layoutkit.verify.faults.rates import bottleneck, rate_faults
from layoutkit.verify.faults.standing import grouped, port_faults, standing_faults
from layoutkit.verify.faults.symptoms import symptom_faults
from layoutkit.verify.faults.words import finding, listed
from layoutkit.verify.flow.program import Flow
from layoutkit.verify.source import Source, pick_page, stated_factories


def check(
    source: Source, *, game: str | None = None, capacity_level: int | None = None, page: int | None = None
) -> Verdict:
    """Finds the faults of a blueprint, a book or a plan, and the most that it can deliver.

    `source` is a blueprint string, a plan's JSON, the path of either, or a `Plan`. Inputs and outputs that it does
    not declare are inferred. `game` defaults to the plan's, or to the likeliest for the string. Every page of a book
    is checked, unless `page` picks one, counted from 1. Raises `InputError` for what is not a blueprint.
    """
    factories = stated_factories(source, game=game, capacity_level=capacity_level)
    if page is not None or len(factories) == 1:
        return check_factory(pick_page(factories, 1 if page is None else page))
    pages = tuple(map(check_factory, factories))
    return Verdict(
        faults=tuple(_on_page(fault, n) for n, verdict in enumerate(pages, 1) for fault in verdict.faults),
        game=factories[0].game,
        pages=pages,
    )


def check_factory(factory: Factory) -> Verdict:
    """Reads the blueprint back from its string, and demands each output's stated rate."""
    game = load_game(factory.game)
    seen = Examination(read_blueprint(factory.blueprint, game), game, factory)
    faults = _faults(seen)
    flow = seen.flow
    return Verdict(
        faults=tuple(faults),
        notes=tuple(_notes(seen, faulty=bool(faults))),
        max_per_minute=_rates(seen, flow),
        made_per_minute={item: _tidy(rate) for item, rate in flow.made.items()},
        megawatts=_tidy(flow.watts / 1e6),
        bottleneck=bottleneck(flow, seen.topology),
        label=seen.layout.label,
        game=game.name,
        inputs=_with_rates(seen.factory.inputs, flow.supplied),
        outputs=_with_rates(seen.factory.outputs, flow.delivered),
    )


def _faults(seen: Examination) -> list[Finding]:
    """Slips are blamed first. Whatever trouble is left after undoing them is told as it shows."""
    faults = standing_faults(seen.topology, seen.stated) + port_faults(seen.spread, seen.factory)
    if any(fault.kind in ("overlap", "port") for fault in faults):
        return faults  # whatever else is amiss may follow from these
    faults += power_faults(seen.topology, seen.factory)
    slips, mended = find_causes(seen)
    entities = mended.layout.entities
    faults += [
        *slips,
        *(mended.valves.values() if not mended.troubles else ()),
        *symptom_faults(mended.spread, mended.troubles),
        *grouped(
            ("starter", entities[index], f"This needs {item} before any is made. Put some in by hand to start it.")
            for index, item in mended.loops.starters
        ),
    ]
    return faults or list(rate_faults(seen.flow, seen.factory, seen.topology))


def _notes(seen: Examination, *, faulty: bool) -> list[Finding]:
    left, top, _, _ = seen.layout.bounds
    ports = {(port.x, port.y) for port in (*seen.factory.inputs, *seen.factory.outputs)}
    assumed = list(seen.completed.assumed)
    if not seen.factory.hand_sizes and any(
        seen.topology.at[limit.tile] in seen.topology.arms for limit in seen.flow.limits
    ):
        assumed.append("Inserters are taken to have no capacity research. With a higher capacity level they move more.")
    if inside := [f"{port.item} at {(port.x, port.y)}" for port in seen.completed.inside if not faulty]:
        assumed.append(f"These ports lie away from the edge, so make sure that they are meant: {listed(inside)}.")
    # An oddity may be an effect of a fault, so it is told only once there are none.
    return [
        *(finding("assumed", (left, top), sentence) for sentence in assumed),
        *unmodelled_notes(seen.topology),
        *_prospects(seen),
        *(() if faulty else (*balance_notes(seen.spread, seen.factory), *oddities(seen.spread, ports))),
    ]


def _prospects(seen: Examination) -> Iterator[Finding]:
    """Many blueprints leave the poles to the player, who still wants to know the rate."""
    rates = _rates(seen, seen.flow_if_running) if not seen.topology.power.networks else {}
    if rates and rates != _rates(seen, seen.flow):
        shown = listed(f"{figure(rate)} {item}" for item, rate in rates.items())
        yield finding("assumed", seen.layout.bounds[:2], f"With power, it could deliver {shown} a minute.")


def _rates(seen: Examination, flow: Flow) -> dict[str, float]:
    rates = dict.fromkeys(seen.factory.made_in_place, 0.0)
    rates |= {item: rate for item, rate in flow.made.items() if item in seen.spread.network.counted_in_place}
    for port, rate in zip(seen.factory.outputs, flow.delivered, strict=True):
        rates[port.item] = rates.get(port.item, 0) + rate
    return {item: _tidy(rate) for item, rate in rates.items()}


def _with_rates(ports: tuple[Port, ...], rates: list[float]) -> tuple[Port, ...]:
    return tuple(port.model_copy(update={"per_minute": _tidy(rate)}) for port, rate in zip(ports, rates, strict=True))


def _tidy(rate: float) -> float:
    """Without the solver's rounding."""
    return float(f"{rate:.7g}") if rate > 1e-6 else 0.0


def _on_page(found: Finding, page: int) -> Finding:
    return found.model_copy(update={"message": f"Page {page}: {found.message}"})
