"""The sections beside the report's map. Every function escapes the text that it is given."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from html import escape

from layoutkit.model.activity import Activity, Basis, Watts, total_watts
from layoutkit.model.factory import Charge, Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.quantity import figure, wattage
from layoutkit.model.simulation import Simulation, duration
from layoutkit.model.verdict import Finding
from layoutkit.render.charts import output_chart
from layoutkit.render.looks import ItemLook, item_colour
from layoutkit.render.port_rates import PortRates
from layoutkit.render.scene import Gate, Scene

_MAX_LISTED = 200


def section(name: str, heading: str, body: str) -> str:
    """`body` is markup. Without one there is no section."""
    return f'<section id="{name}"><h2>{heading}</h2>{body}</section>' if body else ""


def paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>' if text else ""


def findings(faults: Sequence[Finding], tag: str) -> str:
    """A list of faults or notes, each with a link to its tile."""
    rows = "".join(f"<li>{_place(fault.x, fault.y)} {escape(fault.message)}</li>" for fault in faults[:_MAX_LISTED])
    more = paragraph(f"and {len(faults) - _MAX_LISTED:,} more", "faint") if len(faults) > _MAX_LISTED else ""
    return f"<{tag}>{rows}</{tag}>{more}" if faults else ""


def ports(gates: Iterable[Gate], scene: Scene, rates: PortRates, guessed: Container[Tile] = ()) -> str:
    rows = []
    for gate in gates:
        port = gate.port
        remarks = [f"{port.lane} lane"] * bool(port.lane) + ["a guess"] * ((port.x, port.y) in guessed)
        name = f'{_item(port.item, scene)} <span class="faint">{", ".join(remarks)}</span>'
        figures = ("" if rate is None else figure(rate) for rate in rates.of(gate).values())
        rows.append(
            (f'<div class="port"><b>{gate.label}</b> <span>{name}</span></div>', *figures, _place(port.x, port.y))
        )
    return _table(("", *(f"{name}<br>a minute" for name in rates.names), "tile"), rows)


def starter(charges: Sequence[Charge], scene: Scene) -> str:
    rows = [(_item(charge.item, scene), figure(charge.amount), _place(charge.x, charge.y)) for charge in charges]
    return _table(("", "amount", "tile"), rows)


def items(names: Iterable[str], scene: Scene) -> str:
    return " ".join(_item(item, scene) for item in sorted({*names, *scene.looks}))


def generated(activity: Activity) -> str:
    """Power is an output too."""
    watts = activity.generates.mean
    return paragraph(f"Power: {wattage(watts)}, {activity.basis}") if watts and _all_rated(activity) else ""


def _all_rated(activity: Activity) -> bool:
    return all(entity.rated for entity in activity.entities.values() if entity.generates and entity.generates.mean)


def output(simulation: Simulation | None, stated: Factory, scene: Scene) -> str:
    if simulation is None:
        return ""
    if simulation.chests:
        rows = [
            (
                _item(c.item, scene),
                f"{c.count:,}",
                *("never" if t is None else duration(t) for t in (c.fills, c.refills)),
            )
            for c in simulation.chests
        ]
        basis = (
            "Simulated from an empty start, and then with each chest emptied in turn. Rates are means over the start."
        )
        return _table(("", "stock", "full after", "refills in"), rows) + paragraph(basis, "faint")
    planned = defaultdict(float, stated.made_in_place)
    for port in stated.outputs:
        planned[port.item] += port.per_minute or 0
    parts = []
    for item, rate in simulation.delivered_per_minute.items():
        parts.append(f"<p>{_item(item, scene)} {figure(rate)} a minute</p>")
        if simulation.history:
            parts.append(output_chart(simulation.history, item, planned[item]))
    if not parts:
        return ""
    ending = (
        f"steady after {duration(simulation.warmup_seconds)}" if simulation.settled else "not yet steady at the end"
    )
    parts.append(paragraph(f"Simulated from an empty start; {ending}.", "faint"))
    return "".join(parts) + paragraph(simulation.failure or "")


def bill(counts: Mapping[str, int], to_craft: Mapping[str, int]) -> str:
    rows = [
        (escape(name), f"{count:,}", f"{to_craft[name]:,}" if name in to_craft else "")
        for name, count in Counter(counts).most_common()
    ]
    return _table(("", "count", "to craft" if to_craft else ""), rows)


def power(layout: Layout, activity: Activity) -> str:
    """What is generated and what is drawn, by the name of the entity."""
    entities = [(entity.name, activity.of(entity)) for entity in layout.entities]
    made = [(name, own.generates, own.rated) for name, own in entities if own.generates]
    drawn = [(name, own.draws, own.rated or own.load is None) for name, own in entities if own.draws]
    basis = activity.basis
    return _power_table("generates", made, basis, idle=False) + _power_table("draws", drawn, basis, idle=True)


def _power_table(verb: str, entities: Sequence[tuple[str, Watts, bool]], basis: Basis | None, *, idle: bool) -> str:
    groups: dict[str, list[Watts]] = defaultdict(list)
    for name, watts, _ in entities:
        groups[name].append(watts)
    unrated = {name for name, _, rated in entities if not rated}
    totals = sorted(((total_watts(group), name) for name, group in groups.items()), key=lambda line: -line[0].most)
    lines = [(name, watts, name not in unrated) for watts, name in totals]
    if len(lines) > 1:
        lines.append(("total", total_watts(watts for watts, _ in totals), not unrated))
    rows = [
        (escape(name), wattage(w.idle) if idle else "", wattage(w.mean) if rated and basis else "", wattage(w.most))
        for name, w, rated in lines
    ]
    return _table((verb, "idle" if idle else "", basis or "", "all busy"), rows)


def _item(item: str, scene: Scene) -> str:
    look = scene.looks.get(item) or ItemLook(item_colour(item))
    stripes = "".join(f"linear-gradient(#0000 {a:.0%},{c} {a:.0%} {b:.0%},#0000 {b:.0%})," for a, b, c in look.stripes)
    swatch = f'<i style="background:{stripes}{look.colour}"></i>'
    return f'<button type="button" class="item" data-item="{escape(item)}">{swatch}{escape(item)}</button>'


def _place(x: int, y: int) -> str:
    return f'<button type="button" class="place" data-x="{x}" data-y="{y}">({x}, {y})</button>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return f"<table><tr>{head}</tr>{body}</table>" if body else ""
