"""The sections beside the report's map. Every function escapes the text that it is given."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from layoutkit.game.effects import machine_effects
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Inserter
from layoutkit.model.factory import Charge
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.quantity import figure
from layoutkit.model.ratios import Ratios
from layoutkit.model.simulation import Simulation
from layoutkit.model.verdict import Finding
from layoutkit.render.charts import output_chart
from layoutkit.render.colours import STEEL
from layoutkit.render.scene import Scene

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


def ports(scene: Scene, *, is_input: bool) -> str:
    rows = [
        (
            f"{gate.label} {_item(gate.port.item, scene)}" + (f"{gate.port.lane} lane" if gate.port.lane else ""),
            "" if gate.port.per_minute is None else figure(gate.port.per_minute),
            _place(gate.port.x, gate.port.y),
        )
        for gate in scene.gates
        if gate.is_input == is_input
    ]
    return _table(("", "a minute", "tile"), rows)


def starter(charges: Sequence[Charge], scene: Scene) -> str:
    rows = [(_item(charge.item, scene), figure(charge.amount), _place(charge.x, charge.y)) for charge in charges]
    return _table(("", "amount", "tile"), rows)


def items(scene: Scene) -> str:
    return " ".join(_item(item, scene) for item in scene.colours)


def output(simulation: Simulation | None, scene: Scene) -> str:
    if simulation is None:
        return ""
    planned: dict[str, float] = defaultdict(float)
    for gate in scene.gates:
        if not gate.is_input:
            planned[gate.port.item] += gate.port.per_minute or 0
    parts = []
    for item, rate in simulation.delivered_per_minute.items():
        parts.append(f"<p>{_item(item, scene)} {figure(rate)} a minute</p>")
        if simulation.history:
            parts.append(output_chart(simulation.history, item, planned[item], scene.colours.get(item, STEEL)))
    ending = f"steady after {simulation.warmup_seconds:,.0f} s" if simulation.settled else "not yet steady at the end"
    return "".join(parts) + paragraph(f"Simulated from an empty start; {ending}.", "faint")


def bill(counts: Mapping[str, int], to_craft: Mapping[str, int]) -> str:
    rows = [
        (escape(name), f"{count:,}", f"{to_craft[name]:,}" if name in to_craft else "")
        for name, count in Counter(counts).most_common()
    ]
    return _table(("", "count", "to craft" if to_craft else ""), rows)


def power(layout: Layout, game: Game, ratios: Ratios | None) -> str:
    totals: dict[str, list[float]] = defaultdict(lambda: [0, 0])
    alike = Counter((entity.name, entity.recipe, entity.modules) for entity in layout.entities)
    for (name, recipe, modules), count in alike.items():
        kind = game.entities.get(name)
        if kind and kind.energy.source == "electric":
            working = _working_watts(Entity(name, 0, 0, recipe=recipe, modules=modules), game, ratios)
            totals[name][0] += count * (kind.energy.drain + (working if name in game.beacons else 0))
            totals[name][1] += count * (kind.energy.drain + working)
    if not totals:
        return ""
    lines = sorted(totals.items(), key=lambda line: -line[1][1])
    lines.append(("total", [sum(watts[column] for _, watts in lines) for column in (0, 1)]))
    table = _table(("", "idle", "all busy"), [(escape(name), *map(_watts, watts)) for name, watts in lines])
    if ratios:
        return table + paragraph(f"At the planned rate the crafting machines average {_watts(ratios.watts)}.", "faint")
    beaconed = totals.keys() & game.beacons.keys()
    return table + paragraph("What beacons add to each machine's draw is not counted." if beaconed else "", "faint")


def _working_watts(entity: Entity, game: Game, ratios: Ratios | None) -> float:
    kind = game.entities[entity.name]
    if ratios and entity.recipe in ratios.machines:
        return ratios.machines[entity.recipe].working_watts
    if isinstance(kind, Inserter):
        return 60 * (kind.joules_per_rotation * kind.rotation_speed + kind.joules_per_movement * kind.extension_speed)
    if entity.name in game.beacons:
        return kind.energy.watts
    modules = [module for module in entity.modules if module in game.modules]
    return kind.energy.watts * float(machine_effects(game, kind, None, modules).consumption)


def _watts(watts: float) -> str:
    return f"{figure(watts / 1e6)} MW" if watts >= 1e6 else f"{watts / 1e3:,.0f} kW"


def _item(item: str, scene: Scene) -> str:
    swatch = f'<i style="background:{scene.colours.get(item, STEEL)}"></i>'
    return f'<button type="button" class="item" data-item="{escape(item)}">{swatch}{escape(item)}</button>'


def _place(x: int, y: int) -> str:
    return f'<button type="button" class="place" data-x="{x}" data-y="{y}">({x}, {y})</button>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return f"<table><tr>{head}</tr>{body}</table>" if body else ""
