"""The one description of a layout that the PNG, the SVG and the report all draw. Units are map tiles."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Drill, Inserter, Machine, Pipe, Pole, Prototype, Pump
from layoutkit.model.factory import Port
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.site import Site
from layoutkit.model.verdict import Finding
from layoutkit.render import colours, sprites
from layoutkit.render.joints import Joints
from layoutkit.render.looks import ItemLook, item_colour, item_looks
from layoutkit.render.shapes import Colour, Polygon, Polyline, Sprite, box, turn

NUMBERED_FAULTS = 12
_BARE_PIPE = ItemLook(colours.STEEL)
_PLANTS = {"reactor": colours.HEAT, "solar-panel": "#4f7fd9"}
_MODULES = {"speed": "#58b8f5", "productivity": "#f2884b", "efficiency": "#86d94e"}


class Layer(IntEnum):
    FLOOR = 0
    BUILDINGS = 1
    THREADS = 2  # tunnels and long-handed inserters
    ARMS = 3
    CAPTIONS = 4
    MARKS = 5


class Stamp(NamedTuple):
    layer: Layer
    sprite: Sprite
    x: float
    y: float
    entity: int = -1  # its place in `Layout.entities`, if it shows one


@dataclass(frozen=True, slots=True)
class Gate:
    """A port as it is shown: inputs are numbered and outputs lettered."""

    label: str
    port: Port
    is_input: bool
    side: Direction | None  # the edge that it leads out of


@dataclass(frozen=True, slots=True)
class Scene:
    label: str
    size: str  # in words
    view: Rect
    ground: tuple[Polygon, ...]
    stamps: tuple[Stamp, ...]  # from the bottom layer up
    wires: tuple[Polyline, ...]
    looks: dict[str, ItemLook]
    symbols: dict[str, Sprite]  # an example of each small entity, by name
    gates: tuple[Gate, ...]
    faults: tuple[Finding, ...]

    @property
    def title(self) -> str:
        return f"{self.label}  ({self.size})" if self.label else self.size


def build_scene(
    layout: Layout,
    game: Game,
    inputs: Sequence[Port] = (),
    outputs: Sequence[Port] = (),
    faults: Sequence[Finding] = (),
    site: Site | None = None,
) -> Scene:
    left, top, right, bottom = bounds = layout.bounds if layout.entities else (0, 0, 0, 0)
    margin = 4 if site else 1
    view = left - margin, top - margin, right + margin, bottom + margin
    looks = item_looks(_items(layout, game, [*inputs, *outputs], site))
    painter = _Painter(layout, game, looks)
    gates = tuple(_gates(layout, game, bounds, inputs, outputs))
    stamps = [
        Stamp(layer, sprite, entity.centre[0] + dx, entity.centre[1] + dy, index)
        for index, entity in enumerate(layout.entities)
        for layer, sprite, dx, dy in painter.parts(entity)
    ]
    stamps += [tag for _, tag in port_tags(gates)]
    stamps += fault_stamps(faults)
    if site and site.blocked:
        painter.symbols["blocked ground"] = Sprite((box(-0.5, -0.5, 0.5, 0.5, colours.BLOCKED),))
    standing = _standing(site, game) if site else []
    if standing:
        painter.symbols["stands already"] = Sprite((box(-0.5, -0.5, 0.5, 0.5, colours.STANDING),))
    size = f"{right - left + 1} x {bottom - top + 1} tiles, {len(layout.entities):,} entities"
    return Scene(
        label=layout.label,
        size=size,
        view=view,
        ground=tuple(_ground(site, standing, view)) if site else (),
        stamps=tuple(sorted(stamps, key=lambda stamp: stamp.layer)),
        wires=tuple(
            Polyline((layout.entities[w.a].centre, layout.entities[w.b].centre), colours.WIRES[w.colour], 0.04)
            for w in layout.wires
        ),
        looks=looks,
        symbols=dict(sorted(painter.symbols.items())),
        gates=gates,
        faults=tuple(faults),
    )


def main_product(recipe: str, game: Game) -> str:
    """The item whose colour a recipe's machines take."""
    products = game.recipes[recipe].products if recipe in game.recipes else ()
    return max(products, key=lambda product: product.amount * product.probability).item if products else recipe


def _items(layout: Layout, game: Game, ports: Sequence[Port], site: Site | None) -> set[str]:
    items = {item for entity in layout.entities for item in entity.carries}
    items |= {main_product(recipe, game) for recipe in {entity.recipe for entity in layout.entities} if recipe}
    items |= {entity.marker[0] for entity in layout.entities if entity.marker}
    return items | {port.item for port in ports} | {patch.name for patch in (site.resources if site else ())}


_Part = tuple[Layer, Sprite, float, float]
"""A sprite and its offset from the entity's centre."""


class _Painter:
    """Chooses the sprites of each entity, and keeps an example of the small ones for the legend."""

    def __init__(self, layout: Layout, game: Game, looks: dict[str, ItemLook]) -> None:
        self._game, self._looks = game, looks
        self._joints = Joints(layout.entities, game)
        self.symbols: dict[str, Sprite] = {}

    def parts(self, entity: Entity) -> Iterator[_Part]:
        kind = self._game.entities.get(entity.name)
        load = tuple(self._looks[item] for item in entity.carries[:4])
        if isinstance(kind, Belt):
            yield from self._belt(entity, kind, load)
        elif isinstance(kind, Pipe) and kind.type != "storage-tank":
            yield from self._pipe(entity, kind, load[0] if load else _BARE_PIPE)
        elif kind and kind.type == "heat-pipe":
            self.symbols[entity.name] = sprites.heat_pipe((1, 3))
            yield Layer.FLOOR, sprites.heat_pipe(self._joints.pipe_sides(entity)), 0, 0
        elif isinstance(kind, Inserter):
            reach, colour = round(math.hypot(*kind.pickup)), colours.inserter_colour(kind)
            self.symbols[entity.name] = sprites.inserter(Direction.WEST, colour)
            yield Layer.ARMS, sprites.inserter(entity.direction, colour, bool(entity.filters)), 0, 0
            if reach > 1:
                yield Layer.THREADS, sprites.long_reach(entity.direction, reach, colour), 0, 0
        elif isinstance(kind, Pole):
            self.symbols[entity.name] = sprites.pole(1)
            yield Layer.ARMS, sprites.pole(entity.width), 0, 0
        else:
            yield from self._building(entity, kind, load)

    def _belt(self, entity: Entity, kind: Belt, lanes: sprites.Lanes) -> Iterator[_Part]:
        tier, facing = colours.tier_colour(kind), entity.direction
        if kind.type == "splitter":
            priority = {"left": -1, None: 0, "right": 1}[entity.output_priority]
            yield Layer.FLOOR, sprites.splitter(facing, lanes, tier, priority), 0, 0
        elif kind.type == "underground-belt":
            self.symbols[entity.name] = sprites.tunnel_end(Direction.EAST, True, (), tier)
            yield Layer.FLOOR, sprites.tunnel_end(facing, entity.tunnel != "output", lanes, tier), 0, 0
            if entity.tunnel != "output":
                yield from self._tunnel(entity, facing, kind.max_distance, lanes)
        else:
            self.symbols[entity.name] = sprites.belt(Direction.EAST, 0, (), tier)
            yield Layer.FLOOR, sprites.belt(facing, self._joints.bend(entity), lanes, tier), 0, 0

    def _pipe(self, entity: Entity, kind: Pipe, look: ItemLook) -> Iterator[_Part]:
        if kind.type != "pipe-to-ground":
            self.symbols[entity.name] = sprites.pipe((1, 3), _BARE_PIPE)
            yield Layer.FLOOR, sprites.pipe(self._joints.pipe_sides(entity), look), 0, 0
            return
        self.symbols[entity.name] = sprites.pipe_to_ground(Direction.WEST, _BARE_PIPE)
        yield Layer.FLOOR, sprites.pipe_to_ground(entity.direction, look), 0, 0
        if entity.direction in (Direction.NORTH, Direction.WEST):  # one end draws the dashes for both
            yield from self._tunnel(entity, entity.direction.opposite, kind.max_distance, (look,))

    def _tunnel(self, end: Entity, heading: Direction, longest: int, load: sprites.Lanes) -> Iterator[_Part]:
        distance = self._joints.tunnel_length(end, heading, longest)
        if distance > 1:
            dx, dy = heading.step
            yield Layer.THREADS, sprites.buried_run(heading, distance, load), dx * distance / 2, dy * distance / 2

    def _building(self, entity: Entity, kind: Prototype | None, load: sprites.Lanes) -> Iterator[_Part]:
        colour = load[0].colour if load else _PLANTS.get(kind.type if kind else "", colours.STEEL)
        if entity.recipe:
            colour = item_colour(main_product(entity.recipe, self._game))
        elif entity.marker:
            colour = item_colour(entity.marker[0])
        modules = tuple(self._module_colour(module) for module in entity.modules[:8])
        yield Layer.BUILDINGS, sprites.building(entity.width, entity.height, colour, modules), 0, 0
        if isinstance(kind, Pump):
            flow = entity.direction.opposite if kind.type == "offshore-pump" else entity.direction
            yield Layer.ARMS, sprites.outlet(flow, colours.INK), 0, 0
            return
        if isinstance(kind, Drill | Machine) and kind.drop and any(kind.drop):
            dx, dy = turn((kind.drop[0], -kind.height / 2), entity.direction, entity.mirror)
            yield Layer.ARMS, sprites.outlet(entity.direction, colours.INK), dx, dy
        name = entity.recipe or entity.name
        if entity.width == 1:
            name = "i" if entity.marker else "".join(word[:1] for word in name.split("-")).upper()
            self.symbols[entity.name] = sprites.caption(name, 1, 1)
        yield Layer.CAPTIONS, sprites.caption(name, entity.width, entity.height), 0, 0

    def _module_colour(self, name: str) -> Colour:
        module = self._game.modules.get(name)
        return _MODULES.get(module.category if module else "", colours.INK)


def _gates(layout: Layout, game: Game, bounds: Rect, inputs: Sequence[Port], outputs: Sequence[Port]) -> Iterator[Gate]:
    left, top, right, bottom = bounds
    facings = {(entity.x, entity.y): entity.direction for entity in layout.entities if entity.name in game.belts}
    labelled = [(str(i + 1), port, True) for i, port in enumerate(inputs)]
    labelled += [(chr(ord("A") + i % 26) + str(i // 26 or ""), port, False) for i, port in enumerate(outputs)]
    for label, port, is_input in labelled:
        on_edge = (port.y == top, port.x == right, port.y == bottom, port.x == left)
        sides = [side for side in Direction if on_edge[side]]
        facing = facings.get((port.x, port.y), Direction.EAST)
        outwards = facing.opposite if is_input else facing
        yield Gate(label, port, is_input, outwards if outwards in sides else next(iter(sides), None))


def port_tags(gates: Sequence[Gate]) -> Iterator[tuple[Gate, Stamp]]:
    by_tile: dict[Tile, list[Gate]] = {}  # the two lanes of a belt share a tag
    for gate in gates:
        tile = gate.port.x, gate.port.y
        by_tile.setdefault(tile if gate.side is None else gate.side.ahead(tile), []).append(gate)
    for (x, y), (gate, *others) in by_tile.items():
        label = ",".join(shown.label for shown in (gate, *others[:1]))
        flow = gate.side.opposite if gate.is_input and gate.side is not None else gate.side
        yield gate, Stamp(Layer.MARKS, sprites.port(label, flow, item_colour(gate.port.item)), x + 0.5, y + 0.5)


def fault_stamps(faults: Sequence[Finding]) -> list[Stamp]:
    stamps = [
        Stamp(Layer.MARKS, sprites.fault(number if number <= NUMBERED_FAULTS else None), fault.x + 0.5, fault.y + 0.5)
        for number, fault in enumerate(faults, 1)
    ]
    return stamps[::-1]  # where two share a tile, the first shows


def _standing(site: Site, game: Game) -> list[Rect]:
    rects = [entity.bounds for entity in read_blueprint(site.blueprint, game).entities] if site.blueprint else []
    for entity in site.existing:
        kind = game.entities.get(entity.name, entity)
        width, height = (kind.height, kind.width) if entity.direction % 2 else (kind.width, kind.height)
        rects.append((entity.x, entity.y, entity.x + width - 1, entity.y + height - 1))
    return rects


def _ground(site: Site, standing: Sequence[Rect], view: Rect) -> Iterator[Polygon]:
    areas = [(rect, colours.WATER) for rect in site.water]
    for patch in site.resources:
        colour = colours.mix(item_colour(patch.name), colours.GROUND, 0.68)
        areas += [(rect, colour) for rect in (*patch.rects, *((x, y, x, y) for x, y in patch.tiles))]
    areas += [(rect, colours.BLOCKED) for rect in site.blocked] + [(rect, colours.STANDING) for rect in standing]
    for rect, colour in areas:
        left, top = max(rect[0], view[0]), max(rect[1], view[1])
        right, bottom = min(rect[2], view[2]), min(rect[3], view[3])
        if left <= right and top <= bottom:
            yield box(left, top, right + 1, bottom + 1, colour)
