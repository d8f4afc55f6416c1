"""report.html: one page, with nothing to fetch, on which a player can look a factory over before pasting it."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

from layoutkit.game.pack import Game
from layoutkit.model.activity import Activity
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.simulation import Simulation
from layoutkit.model.verdict import Finding
from layoutkit.render import panels
from layoutkit.render.details import parts_of
from layoutkit.render.graph import production_graph
from layoutkit.render.mapdata import items_handled, map_data
from layoutkit.render.panels import section
from layoutkit.render.port_rates import EXPLANATIONS, PortRates
from layoutkit.render.scene import build_scene
from layoutkit.render.stages import production_stages

_SCRIPTS = ("view.js", "paint.js", "details.js", "controls.js")
_LOOSE_ENDS = "Lines start or end at these tiles, perhaps because they are broken. The rates take them to be ports."


def write_report(
    layout: Layout,
    game: Game,
    factory: Factory,
    activity: Activity,
    *,
    faults: Sequence[Finding] = (),
    notes: Sequence[Finding] = (),
    guessed: Container[Tile] = (),
    cropped: bool = False,
    simulation: Simulation | None = None,
    once_mended: Activity | None = None,
    to_craft: Mapping[str, int] | None = None,
) -> str:
    """The page for `layout`, which is all or part of `factory.blueprint`. A section with nothing to say is left out.

    The factory's ports have their planned rates, if any. Every other rate comes from `activity`. `once_mended` adds a
    column to the ports, for a simulation of a faulty blueprint. `guessed` has the tiles of ports that are in doubt.
    """
    scene = build_scene(layout, game, factory.inputs, factory.outputs, faults, factory.site)
    rates = PortRates(factory, filter(None, (activity, once_mended)))
    bill = Counter(name for entity in layout.entities for name in parts_of(entity))
    handled = {item for entity in layout.entities for item in items_handled(entity, activity)}
    # Where there are faults, a port in doubt is more likely one more of them.
    loose = [gate for gate in scene.gates if faults and (gate.port.x, gate.port.y) in guessed]
    sure = [gate for gate in scene.gates if gate not in loose]
    inputs, outputs = (
        panels.ports((gate for gate in sure if gate.is_input == side), scene, rates, guessed) for side in (True, False)
    )
    ends = panels.ports(loose, scene, rates)
    basis = panels.paragraph(EXPLANATIONS[activity.basis], "faint") if activity.basis else ""
    outputs += panels.generated(activity)
    graph = production_graph(production_stages(activity, guessed))
    sections = [
        section("faults", "Faults", panels.findings(faults, "ol")),
        section("inputs", "What to feed where", inputs),
        section("starter", "Put in by hand, once", panels.starter(factory.starter, scene)),
        section("outputs", "What comes out", outputs and outputs + basis),
        section("loose", "Loose ends", ends and panels.paragraph(_LOOSE_ENDS) + ends),
        section("history", "Output over time", panels.output(simulation, factory, scene)),
        section("items", "Follow an item", panels.items(handled, scene)),
        section("graph", "Production graph" + " of the whole blueprint" * cropped, graph and graph + basis),
        section("bill", "Bill of materials", panels.bill(bill, to_craft or {})),
        section("power", "Electric power", panels.power(layout, activity)),
        section("notes", "Notes", panels.findings(notes, "ul")),
        section("description", "Description", panels.paragraph(layout.description)),
    ]
    data = map_data(scene, layout, game, activity, simulation.machines if simulation else (), rates)
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    return Template(_asset("report.html")).substitute(
        title=escape(scene.title),
        label=escape(scene.label or "Blueprint"),
        size=scene.size,
        style=_asset("report.css"),
        panels="\n".join(filter(None, sections)),
        blueprint=escape(factory.blueprint),
        scene=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # no name can close the element
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("layoutkit.render").joinpath("page", name).read_text(encoding="utf-8")
