"""report.html: one page, with nothing to fetch, on which a player can look a factory over before pasting it."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Layout
from layoutkit.model.ratios import Ratios
from layoutkit.model.simulation import Simulation
from layoutkit.model.verdict import Finding
from layoutkit.render import panels
from layoutkit.render.charts import production_graph
from layoutkit.render.mapdata import map_data
from layoutkit.render.panels import section
from layoutkit.render.scene import build_scene


def write_report(
    layout: Layout,
    game: Game,
    factory: Factory,
    *,
    faults: Sequence[Finding] = (),
    notes: Sequence[Finding] = (),
    simulation: Simulation | None = None,
    ratios: Ratios | None = None,
    to_craft: Mapping[str, int] | None = None,
) -> str:
    """The page for `layout`, which is what `factory.blueprint` holds. A section with nothing to say is left out."""
    scene = build_scene(layout, game, factory.inputs, factory.outputs, faults, factory.site)
    rates = {item: float(flow.per_minute) for item, flow in ratios.flows.items()} if ratios else {}
    rates = rates or (simulation.produced_per_minute if simulation else {})
    bill = Counter(name for entity in layout.entities for name in (entity.name, *entity.modules))
    sections = [
        section("faults", "Faults", panels.findings(faults, "ol")),
        section("inputs", "What to feed where", panels.ports(scene, is_input=True)),
        section("starter", "Put in by hand, once", panels.starter(factory.starter, scene)),
        section("outputs", "What comes out", panels.ports(scene, is_input=False)),
        section("history", "Output over time", panels.output(simulation, scene)),
        section("items", "Follow an item", panels.items(scene)),
        section("graph", "Production graph", production_graph(layout, game, scene, rates)),
        section("bill", "Bill of materials", panels.bill(bill, to_craft or {})),
        section("power", "Electric power", panels.power(layout, game, ratios)),
        section("notes", "Notes", panels.findings(notes, "ul")),
        section("description", "Description", panels.paragraph(layout.description)),
    ]
    data = map_data(scene, layout, game, simulation.machines if simulation else ())
    script = _asset("report.js")
    return Template(_asset("report.html")).substitute(
        title=escape(scene.title),
        style=_asset("report.css"),
        panels="\n".join(filter(None, sections)),
        blueprint=escape(factory.blueprint),
        scene=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # no name can close the element
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("layoutkit.render").joinpath("page", name).read_text(encoding="utf-8")
