"""Fluid boxes by recipe, and the segments that pipes make."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from networkx.utils import UnionFind

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Amount, Connection, Machine, Prototype, Recipe
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.grid import ahead, point_of, tile_of
from layoutkit.verify.topology.ground import Deposit


class FluidPort(NamedTuple):
    """One opening of anything but a pipe or a tank."""

    entity: int
    box: int
    tile: Tile  # inside the entity
    outside: Tile  # where a pipe must stand
    flow: Literal["input", "output"]  # as seen by the entity
    fluid: str | None  # None where any will do, as for a pump
    segment: int | None  # None where nothing is joined


class Segment(NamedTuple):
    """Pipes, tanks and boxes that share one body of fluid. Two machines that touch make one without pipes."""

    entities: tuple[int, ...]  # the pipes and tanks, and whatever else the fluid passes through
    ports: tuple[FluidPort, ...]
    volume: float
    extent: int  # the longer side of its bounding box
    suppliers: frozenset[str]  # the names of the entities that fill it


class Fluids(NamedTuple):
    segments: tuple[Segment, ...]
    segment_of: Mapping[int, int]  # for each pipe, pipe-to-ground and tank
    ports: Mapping[int, list[FluidPort]]  # by entity; the boxes that a recipe leaves shut are left out
    partners: Mapping[int, int]  # both ends of each pair of pipes-to-ground


class _Opening(NamedTuple):
    entity: int
    box: int
    tile: Tile
    direction: int
    flow: str
    fluid: str | None
    categories: tuple[str, ...]
    body: object  # the two-way openings of one body of fluid are joined inside the entity


def read_fluids(
    layout: Layout, game: Game, recipes: Mapping[int, Recipe], deposits: Mapping[int, list[Deposit]]
) -> Fluids:
    openings: list[_Opening] = []
    for index, entity in enumerate(layout.entities):
        kind = game.entities.get(entity.name)
        if kind and kind.fluid_boxes:
            openings += _openings(
                index, entity, kind, _open_boxes(kind, game, recipes.get(index), deposits.get(index, ()))
            )
    partners = _pair_pipes(layout, game)
    groups = _join(openings, partners)
    members: dict[int, list[_Opening]] = {}
    for number, opening in enumerate(openings):
        members.setdefault(groups[number], []).append(opening)

    segments: list[Segment] = []
    segment_of: dict[int, int] = {}
    ports: dict[int, list[FluidPort]] = {}
    for group in members.values():
        pipes = [opening.entity for opening in group if layout.entities[opening.entity].name in game.pipes]
        joined = bool(pipes) or any(opening.entity != group[0].entity for opening in group)
        own = _ports(group, layout, game, len(segments) if joined else None)
        for port in own:
            ports.setdefault(port.entity, []).append(port)
        if joined:
            segment_of.update(dict.fromkeys(pipes, len(segments)))
            segments.append(_segment(group, own, layout, game))
    return Fluids(tuple(segments), segment_of, ports, partners)


def _open_boxes(kind: Prototype, game: Game, recipe: Recipe | None, under: Sequence[Deposit]) -> dict[int, str | None]:
    """The fluid of each box that is open."""
    boxes = kind.fluid_boxes
    if kind.name in game.drills:
        used = [deposit.resource.fluid.item for deposit in under if deposit.resource.fluid]
        pumped = [product.item for deposit in under for product in deposit.resource.products]
        outputs = {n: next(iter(pumped), None) for n, box in enumerate(boxes) if box.role == "output"}
        return outputs | {n: used[0] for n, box in enumerate(boxes) if used and box.role != "output"}
    if kind.name not in game.machines:
        return {number: box.filter for number, box in enumerate(boxes)}
    fluids: dict[int, str | None] = {}
    if recipe:
        for role, amounts in (("input", recipe.ingredients), ("output", recipe.products)):
            numbers = [number for number, box in enumerate(boxes) if box.role == role]
            fluids.update(_share_boxes(numbers, [amount for amount in amounts if game.items[amount.item].fluid]))
    return fluids


def _share_boxes(boxes: Sequence[int], amounts: Sequence[Amount]) -> dict[int, str]:
    """Fluids that name no box divide the rest in recipe order, and the earlier ones get what is left over."""
    named = {boxes[a.box]: a.item for a in amounts if a.box is not None and a.box < len(boxes)}
    free, fluids = [box for box in boxes if box not in named], [a.item for a in amounts if a.box is None]
    sharing = min(len(fluids), len(free))
    return named | {box: fluids[place * sharing // len(free)] for place, box in enumerate(free) if sharing}


def _openings(index: int, entity: Entity, kind: Prototype, fluids: Mapping[int, str | None]) -> Iterator[_Opening]:
    for box, fluid in fluids.items():
        # The boxes that one fluid of a recipe takes become one.
        body = (kind.fluid_boxes[box].role, fluid) if isinstance(kind, Machine) else box
        for connection in kind.fluid_boxes[box].connections:
            if kind.type == "pipe-to-ground" and connection.direction != 0:
                continue
            side = -connection.direction if entity.mirror else connection.direction
            tile, direction = _inside(entity, connection), (side + entity.direction) % 4
            yield _Opening(index, box, tile, direction, connection.flow, fluid, connection.categories, body)


def _inside(entity: Entity, connection: Connection) -> Tile:
    if entity.width == entity.height == 1:
        return entity.x, entity.y
    if not connection.offsets:
        return tile_of(point_of(entity, connection.offset))
    (x, y), (dx, dy) = entity.centre, connection.offsets[entity.direction]
    if entity.mirror:
        dx, dy = (dx, -dy) if entity.direction % 2 else (-dx, dy)
    return tile_of((x + dx, y + dy))


def _pair_pipes(layout: Layout, game: Game) -> dict[int, int]:
    ends = {
        (entity.x, entity.y): index
        for index, entity in enumerate(layout.entities)
        if entity.name in game.pipes and game.pipes[entity.name].type == "pipe-to-ground"
    }
    partners: dict[int, int] = {}
    for tile, index in ends.items():
        entity = layout.entities[index]
        for distance in range(1, game.pipes[entity.name].max_distance + 1):
            other = ends.get(ahead(tile, entity.direction + 2, distance))
            if other is not None and layout.entities[other].direction % 2 == entity.direction % 2:
                if layout.entities[other].direction != entity.direction:
                    partners[index], partners[other] = other, index
                break
    return partners


def _join(openings: Sequence[_Opening], partners: Mapping[int, int]) -> UnionFind:
    groups = UnionFind()
    facing = {(opening.tile, opening.direction): number for number, opening in enumerate(openings)}
    through: dict[tuple[int, object], int] = {}
    for number, opening in enumerate(openings):
        if opening.flow == "input-output":
            groups.union(number, through.setdefault((opening.entity, opening.body), number))
        other = facing.get((ahead(opening.tile, opening.direction), (opening.direction + 2) % 4))
        if other is not None and _fit(opening, openings[other]):
            groups.union(number, other)
    for a, b in partners.items():
        groups.union(through[a, 0], through[b, 0])
    return groups


def _fit(a: _Opening, b: _Opening) -> bool:
    return (a.flow == "input-output" or a.flow != b.flow) and any(kind in b.categories for kind in a.categories)


def _ports(group: Sequence[_Opening], layout: Layout, game: Game, segment: int | None) -> list[FluidPort]:
    ports = []
    for entity, box, tile, direction, flow, fluid, _, _ in group:
        name = layout.entities[entity].name
        if name not in game.pipes:
            gives = flow == "output" or game.entities[name].fluid_boxes[box].role == "output"
            outside = ahead(tile, direction)
            ports.append(FluidPort(entity, box, tile, outside, "output" if gives else "input", fluid, segment))
    return ports


def _segment(group: Sequence[_Opening], ports: Sequence[FluidPort], layout: Layout, game: Game) -> Segment:
    boxes = dict.fromkeys((opening.entity, opening.box) for opening in group if opening.flow == "input-output")
    volume = sum(game.entities[layout.entities[entity].name].fluid_boxes[box].volume for entity, box in boxes)
    tiles = [opening.tile for opening in group if opening.flow == "input-output"] or [group[0].tile]
    extent = max(max(values) - min(values) + 1 for values in zip(*tiles, strict=True))
    suppliers = frozenset(layout.entities[port.entity].name for port in ports if port.flow == "output")
    return Segment(tuple(dict.fromkeys(entity for entity, _ in boxes)), tuple(ports), volume, extent, suppliers)
