"""A scene as the JSON that the report's script draws, with what to say about each entity."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from layoutkit.game.pack import Game
from layoutkit.model.activity import Activity
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.quantity import figure
from layoutkit.model.simulation import MachineShare
from layoutkit.render.colours import GRID, GROUND
from layoutkit.render.details import entity_details
from layoutkit.render.port_rates import PortRates
from layoutkit.render.scene import Layer, Scene, fault_stamps, port_tags
from layoutkit.render.shapes import Polyline, Shape, Sprite, Text


def map_data(
    scene: Scene, layout: Layout, game: Game, activity: Activity, shares: Sequence[MachineShare], rates: PortRates
) -> dict[str, Any]:
    sprites: dict[Sprite, int] = {}
    stamps: list[tuple[int, float, float, int]] = []
    for layer, sprite, x, y, index in scene.stamps:
        if layer != Layer.MARKS:
            stamps.append((sprites.setdefault(sprite, len(sprites)), x, y, index))
    tags = [
        (sprites.setdefault(tag.sprite, len(sprites)), tag.x, tag.y, gate.port.x, gate.port.y)
        for gate, tag in port_tags(scene.gates)
    ]
    rings = [(sprites.setdefault(ring.sprite, len(sprites)), ring.x, ring.y) for ring in fault_stamps(scene.faults)]
    share_at = {(share.x, share.y): share for share in shares}
    kinds: dict[tuple[str, tuple[str, ...]], int] = {}
    entities = []
    for entity in layout.entities:
        text = entity_details(entity, game, activity.of(entity), activity.basis, share_at.get((entity.x, entity.y)))
        kind = kinds.setdefault((text, items_handled(entity, activity)), len(kinds))
        entities.append((entity.x, entity.y, entity.width, entity.height, kind))
    return {
        "view": scene.view,
        "ground_colour": GROUND,
        "grid_colour": GRID,
        "ground": [_shape(shape) for shape in scene.ground],
        "wires": [_shape(shape) for shape in scene.wires],
        "sprites": [{"reach": sprite.reach, "shapes": [_shape(s) for s in sprite.shapes]} for sprite in sprites],
        "stamps": stamps,
        "tags": tags,
        "rings": rings,
        "entities": entities,
        "kinds": [{"text": text, "items": items} for text, items in kinds],
        "remarks": _remarks(scene, rates),
    }


def _shape(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, Text):
        return {"text": shape.text, "at": shape.at, "size": shape.size, "colour": shape.colour}
    points = [(round(x, 3), round(y, 3)) for x, y in shape.points]
    return {"points": points, "colour": shape.colour} | ({"width": shape.width} if isinstance(shape, Polyline) else {})


def items_handled(entity: Entity, activity: Activity) -> tuple[str, ...]:
    """The items whose lines it is part of. A machine's products come first."""
    return activity.of(entity).items or entity.carries or (entity.marker[:1] if entity.marker else ())


def _remarks(scene: Scene, rates: PortRates) -> dict[str, list[str]]:
    remarks = defaultdict(list)
    for gate in scene.gates:
        port = gate.port
        known = (f"{figure(rate)}/min {basis}" for basis, rate in rates.of(gate).items() if rate is not None)
        heading = f"{'Input' if gate.is_input else 'Output'} {gate.label}: {port.item}"
        remarks[f"{port.x},{port.y}"].append(", ".join([heading, *known]))
    for number, fault in enumerate(scene.faults, 1):
        remarks[f"{fault.x},{fault.y}"].append(f"Fault {number}: {fault.message}")
    return remarks
