"""A scene as the JSON that the report's script draws, with what to say about each entity."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from layoutkit.game.pack import Game
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.quantity import figure
from layoutkit.model.simulation import MachineShare
from layoutkit.render.colours import GRID, GROUND
from layoutkit.render.scene import Layer, Scene
from layoutkit.render.shapes import Polyline, Shape, Sprite, Text


def map_data(scene: Scene, layout: Layout, game: Game, shares: Sequence[MachineShare]) -> dict[str, Any]:
    sprites: dict[Sprite, int] = {}
    stamps: list[tuple[int, float, float, int]] = []
    marks: list[tuple[int, float, float, int]] = []
    for layer, sprite, x, y, index in scene.stamps:
        (marks if layer == Layer.MARKS else stamps).append((sprites.setdefault(sprite, len(sprites)), x, y, index))
    share_at = {(share.x, share.y): share for share in shares}
    kinds: dict[tuple[str, tuple[str, ...]], int] = {}
    entities = []
    for entity, items in zip(layout.entities, _items_handled(layout, game), strict=True):
        text = "\n".join(_description(entity, game, share_at.get((entity.x, entity.y))))
        entities.append((entity.x, entity.y, entity.width, entity.height, kinds.setdefault((text, items), len(kinds))))
    return {
        "view": scene.view,
        "ground_colour": GROUND,
        "grid_colour": GRID,
        "ground": [_shape(shape) for shape in scene.ground],
        "wires": [_shape(shape) for shape in scene.wires],
        "sprites": [{"reach": sprite.reach, "shapes": [_shape(s) for s in sprite.shapes]} for sprite in sprites],
        "stamps": stamps,
        "marks": marks,
        "entities": entities,
        "kinds": [{"text": text, "items": items} for text, items in kinds],
        "remarks": _remarks(scene),
    }


def _shape(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, Text):
        return {"text": shape.text, "at": shape.at, "size": shape.size, "colour": shape.colour}
    points = [(round(x, 3), round(y, 3)) for x, y in shape.points]
    return {"points": points, "colour": shape.colour} | ({"width": shape.width} if isinstance(shape, Polyline) else {})


def _items_handled(layout: Layout, game: Game) -> Iterator[tuple[str, ...]]:
    """For each entity, the items whose lines it is part of. A machine's products come first."""

    def sides(entity: Entity) -> tuple[tuple[str, ...], tuple[str, ...]]:
        recipe = game.recipes.get(entity.recipe or "")
        if recipe is None:
            return entity.carries, entity.carries
        return tuple(a.item for a in recipe.products), tuple(a.item for a in recipe.ingredients)

    standing = {
        tile: entity for entity in layout.entities if entity.recipe or entity.carries for tile in entity.tiles()
    }
    for entity in layout.entities:
        gives, takes = sides(entity)
        if entity.name in game.inserters:
            reach = round(math.hypot(*game.inserters[entity.name].pickup))
            source, sink = (standing.get(entity.direction.ahead((entity.x, entity.y), d)) for d in (reach, -reach))
            offered = sides(source)[0] if source else ()
            gives = tuple(item for item in offered if not sink or item in sides(sink)[1]) or offered
        yield tuple(dict.fromkeys(gives + takes))


def _description(entity: Entity, game: Game, share: MachineShare | None) -> Iterator[str]:
    yield entity.name + {"input": " (entrance)", "output": " (exit)", None: ""}[entity.tunnel]
    if entity.name in game.belts:
        yield f"Moves {entity.direction.name.lower()}"
    elif entity.name in game.inserters:
        yield f"Takes from the {entity.direction.name.lower()}"
    settings = {
        "Recipe": [entity.recipe] if entity.recipe else [],
        "Carries": entity.carries,
        "Modules": [f"{count} {module}" for module, count in Counter(entity.modules).items()],
        "Blocks" if entity.blacklist else "Filter": entity.filters,
        "Marks": [f"{entity.marker[0]}, {entity.marker[1]:,} a minute"] if entity.marker else [],
        "Not modelled": entity.unmodelled,
    }
    yield from (f"{setting}: {', '.join(values)}" for setting, values in settings.items() if values)
    if entity.condition:
        yield f"Runs while {entity.condition.signal} {entity.condition.comparator} {entity.condition.constant:,}"
    if share:
        lack = f" of {share.lacks}" if share.lacks and share.starved >= 0.005 else ""
        yield f"Working {share.working:.0%}, starved{lack} {share.starved:.0%}, blocked {share.blocked:.0%}"


def _remarks(scene: Scene) -> dict[str, list[str]]:
    remarks = defaultdict(list)
    for gate in scene.gates:
        port = gate.port
        rate = "" if port.per_minute is None else f", {figure(port.per_minute)} a minute"
        remarks[f"{port.x},{port.y}"].append(
            f"{'Input' if gate.is_input else 'Output'} {gate.label}: {port.item}{rate}"
        )
    for number, fault in enumerate(scene.faults, 1):
        remarks[f"{fault.x},{fault.y}"].append(f"Fault {number}: {fault.message}")
    return remarks
